"""Fits to data that MuJoCo or a closed form made."""

import json

import mujoco
import numpy as np
import pytest
import robsim
import scipy
from rigs import JOINT, move, rig

JOINTS = ["waist", "shoulder", "elbow"]
VISCOUS, COULOMB = [1.5, 2.5, 0.8], [2.0, 3.0, 1.2]
MASS, CENTER = 1.7, [0.03, -0.02, 0.05]


def model(is_true):
    losses = [f'damping="{b}" frictionloss="{c}"' if is_true else "" for b, c in zip(VISCOUS, COULOMB, strict=True)]
    load = f'<body><inertial mass="{MASS}" pos="{" ".join(map(str, CENTER))}" diaginertia="1e-9 1e-9 1e-9"/></body>'
    return f"""<mujoco><option timestep="0.0001" integrator="RK4"/>
    <default><joint solreffriction="0.0004 1" solimpfriction="0.9999 0.9999 0.001"/></default><worldbody>
    <body name="turret"><joint name="waist" axis="0 0 1" {losses[0]}/>
    <inertial mass="3" pos="0 0 0.1" diaginertia="0.03 0.03 0.02"/>
    <body name="upper" pos="0 0 0.3"><joint name="shoulder" axis="0 1 0" {losses[1]}/>
    <inertial mass="2.5" pos="0.2 0 0" diaginertia="0.005 0.04 0.04"/>
    <body name="fore" pos="0.45 0 0"><joint name="elbow" axis="0 1 0" {losses[2]}/>
    <inertial mass="1.5" pos="0.17 0 0" diaginertia="0.002 0.02 0.02"/>
    <body name="hand" pos="0.4 0 0">{load if is_true else ""}</body></body></body></body></worldbody></mujoco>"""


@pytest.fixture(scope="module")
def measured():
    """Time, positions and efforts at 500 Hz, while a PD law drags the arm along sums of sines."""
    own = mujoco.MjModel.from_xml_string(model(True))
    data, rows, rates = mujoco.MjData(own), [], np.array([[0.9, 3.1], [1.3, 2.3], [1.7, 4.1]])
    for tick in range(100_001):
        wanted = 0.5 * (1 - np.cos(rates * data.time)).sum(axis=1) * [1, -0.6, 1]
        data.qfrc_applied = [600, 900, 300] * (wanted - data.qpos) - [50, 70, 20] * data.qvel
        if tick % 20 == 0:
            rows.append([tick * 1e-4, *data.qpos, *data.qfrc_applied])
        mujoco.mj_step(own, data)
    return np.array(rows)[250:]


def save(file, header, rows):
    np.savetxt(file, rows, delimiter=",", header=",".join(header), comments="")
    return file


@pytest.fixture
def bench(scenario, tmp_path, measured):
    (tmp_path / "arm.xml").write_text(
        model(False).replace('solreffriction="0.0004 1" solimpfriction="0.9999 0.9999 0.001"', "")
    )

    def noisy(seed):
        noise = np.random.default_rng(seed).normal(size=measured.shape) * np.repeat([0, 1e-4, 0.5], [1, 3, 3])
        header = ["time", *JOINTS, *(f"{joint}/effort [N*m]" for joint in JOINTS)]
        return scenario("robots.arm = { model = 'arm.xml', tool = 'hand' }"), save(
            tmp_path / "data.csv", header, measured + noise
        )

    return noisy


TRUTH = {"payload.mass": MASS} | {f"payload.center.{axis}": own for axis, own in zip("xyz", CENTER, strict=True)}
TRUTH |= {f"drives.{joint}.friction.viscous": own for joint, own in zip(JOINTS, VISCOUS, strict=True)}
TRUTH |= {f"drives.{joint}.friction.coulomb": own for joint, own in zip(JOINTS, COULOMB, strict=True)}
FIT = ["payload.mass", "payload.center", "friction"]


def test_a_payload_and_friction_are_recovered_within_their_intervals(bench):
    misses = []
    for seed in range(12):
        summary = robsim.identify(*bench(seed), fit=FIT).summary
        assert summary["passed"]
        assert set(summary["parameters"]) == {f"robots.arm.{key}" for key in TRUTH}
        for key, truth in TRUTH.items():
            own = summary["parameters"][f"robots.arm.{key}"]
            assert own["within"] < (0.01 if "center" in key else 0.08 * truth), key
            misses.append(abs(own["value"] - truth) / own["within"])
        assert all(own["noise"] == pytest.approx(0.5, rel=0.1) for own in summary["signals"].values())
    # Of 120 intervals at 95 %, more than 14 miss once in a thousand times. Nor are they needlessly wide.
    assert np.sum(np.array(misses) > 1) <= 14
    assert np.median(misses) > 0.2
    assert max(misses) < 2


def test_the_command_gives_plots_and_figures_to_paste(bench, robsim_cli, scenario, tmp_path):
    file, data = bench(0)
    result = robsim_cli("identify", file, data, "--fit", ",".join(FIT), "--json", "--out", tmp_path / "out")
    summary = json.loads(result.stdout)
    assert result.returncode == 0
    assert (tmp_path / "out/report.html").read_text(encoding="utf-8").count("<b>Residual</b>") == 3
    pasted = scenario("[robots.arm]\nmodel = 'arm.xml'\ntool = 'hand'\n" + summary["toml"])
    for path, own in robsim.identify(pasted, data, fit=FIT).summary["signals"].items():
        assert own["residual_before"] == pytest.approx(summary["signals"][path]["residual"], rel=1e-4)


def test_what_the_data_cannot_determine_is_named_and_all_stays_physical(bench):
    run = robsim.identify(*bench(0), fit=["payload", "friction", "links.turret.center.z", "links.fore"])
    own = {key.removeprefix("robots.arm."): own for key, own in run.summary["parameters"].items()}
    assert own["links.turret.center.z"]["within"] is None
    assert own["links.turret.center.z"]["confused_with"] == []
    assert own["payload.mass"]["within"] is None
    assert "robots.arm.links.fore.mass" in own["payload.mass"]["confused_with"]
    for path, determined in robsim.identify(*bench(0), fit=FIT).summary["signals"].items():
        assert run.summary["signals"][path]["residual"] == pytest.approx(determined["residual"], rel=0.05), path
    friction = own["drives.elbow.friction.coulomb"]
    assert abs(friction["value"] - COULOMB[2]) < friction["within"] < COULOMB[2] / 5
    assert "not determined: acts like" in str(run)
    xx, yy, zz, xy, xz, yz = (own[f"payload.inertia.{axes}"]["value"] for axes in ["xx", "yy", "zz", "xy", "xz", "yz"])
    least, middle, most = np.linalg.eigvalsh([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
    assert least + middle >= most - 1e-12


def test_a_model_that_lacks_something_is_said_to(bench):
    assert "More than noise remains in 3 signals" in str(robsim.identify(*bench(0), fit="payload.mass"))


def test_a_motor_is_found_from_its_voltage_current_and_speed(scenario, tmp_path):
    time, rng = np.arange(3000) * 1e-3, np.random.default_rng(0)
    voltage = np.repeat(rng.uniform(-12, 12, 30), 100)
    plant = ([[-0.02 / 0.01, 0.3 / 0.01], [-0.3 / 0.015, -1.8 / 0.015]], [[0], [1 / 0.015]], np.eye(2), [[0], [0]])
    outputs = scipy.signal.lsim(plant, voltage, time, interp=False)[1] + rng.normal(size=(3000, 2)) * [0.1, 0.05]
    header = ["time", "shaft/controller/output [V]", "shaft speed [rad/s]", "shaft current [A]"]
    drive = (
        "controller.law = 'open_loop'\nmotor = { resistance = 1, inductance = '5 mH', torque_constant = '0.2 N*m/A' }"
    )
    data = save(tmp_path / "data.csv", header, np.column_stack([time, voltage, outputs]))
    found = robsim.identify(rig(scenario, drive, "", inertia=0.01), data, fit=["motor", "viscous"]).summary[
        "parameters"
    ]
    for key, truth in {
        "motor.resistance": 1.8,
        "motor.inductance": 0.015,
        "motor.torque_constant": 0.3,
        "friction.viscous": 0.02,
    }.items():
        own = found[f"robots.rig.drives.shaft.{key}"]
        assert abs(own["value"] - truth) < 2 * own["within"] < 0.1 * truth, key


def test_a_pendulum_that_swings_down_gives_its_friction(scenario, tmp_path):
    def rates(_, state):
        return [state[1], -4.905 * np.cos(state[0]) - 0.15 * state[1]]

    time = np.arange(1000) * 0.01
    angle = scipy.integrate.solve_ivp(rates, [0, 10], [-0.5, 0.4], t_eval=time, rtol=1e-10, atol=1e-10).y[0]
    noisy = np.degrees(angle) + np.random.default_rng(1).normal(size=1000) * 0.5
    data = save(tmp_path / "data.csv", ["t", "shaft [deg]"], np.column_stack([time + 1.7e9, noisy]))
    found = robsim.identify(rig(scenario, "actuator = 'none'", "", lever=0.5), data, fit="viscous").summary[
        "parameters"
    ]
    own = found["robots.rig.drives.shaft.friction.viscous"]
    assert abs(own["value"] - 0.15) < 1.5 * own["within"] < 0.005


def test_a_servo_is_found_from_an_export_of_its_run(scenario, robsim_cli, tmp_path):
    drive = "controller = { kp = 3, kd = 0.3 }\nmotor.rotor_inertia = 1e-4\n"
    drive += "gear = { ratio = 100, stiffness = STIFF, damping = 2 }"
    robsim.run(rig(scenario, drive.replace("STIFF", "3000"), move(1, 0.5, wait=1)), out=tmp_path)
    robsim_cli(
        "export", tmp_path, JOINT + "command", JOINT + "position", JOINT + "motor/speed", "--out", tmp_path / "data.csv"
    )
    found = robsim.identify(rig(scenario, drive.replace("STIFF", "2000"), ""), tmp_path / "data.csv", fit="stiffness")
    assert found.summary["parameters"]["robots.rig.drives.shaft.gear.stiffness"]["value"] == pytest.approx(
        3000, rel=1e-3
    )


@pytest.mark.parametrize(
    ("header", "fit", "words"),
    [
        ("shaft,shaft/effort", None, "which figures to fit"),
        ("shaft,shaft/effort", "payload.mas", "did you mean `payload.mass`"),
        ("shaft,shaft/effort", "gear.stiffness", "needs a first guess"),
        ("shaft,shaft/velocity", "friction", "no column is left"),
        ("shaft,shaft/position", "friction", "two columns"),
        ("shaft [kg],shaft/effort", "friction", "column `shaft`"),
    ],
)
def test_faulty_requests_are_refused(scenario, tmp_path, header, fit, words):
    time = np.arange(100) * 0.01
    data = save(tmp_path / "data.csv", ["time", header], np.column_stack([time, np.sin(time), time]))
    with pytest.raises(robsim.InputError, match=words):
        robsim.identify(rig(scenario, "", ""), data, fit=fit)
