"""Margins and linear models, against python-control and against the simulation itself."""

import json

import control
import numpy as np
import pytest
import robsim
import tomli
from conftest import SCENARIOS
from rigs import ARM_JOINTS, JOINT, arm, of_joints, rig

GAIN = "robots.rig.drives.shaft.amplifier.gain"
OUTPUT = JOINT + "controller/output"


def shaft(file, **options):
    return robsim.margins(file, **options).summary["robots"]["rig"]["joints"]["shaft"]


def response(model, frequencies):
    """Outputs by inputs by frequencies, which are in rad/s."""
    each = [np.exp(1j * omega * model.dt) * np.eye(len(model.A)) - model.A for omega in frequencies]
    return np.stack([model.C @ np.linalg.solve(own, model.B) + model.D for own in each], axis=-1)


@pytest.mark.parametrize("file", [SCENARIOS / "servo.toml", "servo"])
def test_the_servo_has_its_published_margins(file, robsim_cli):
    result = robsim_cli("margins", file, "--json")
    own = json.loads(result.stdout)["robots"]["rig"]["joints"]["shaft"]
    assert result.returncode == 0
    assert own["gain_margin_db"] == pytest.approx(15.307, abs=0.01)
    assert own["phase_margin_deg"] == pytest.approx(57.14, abs=0.01)
    assert own["delay_margin"] == pytest.approx(np.radians(57.14) / 1.844, rel=1e-3)
    assert 20 * 10 ** (own["gain_margin_db"] / 20) == pytest.approx(116.5, abs=0.05)


@pytest.mark.parametrize(("gain", "is_stable"), [(110, True), (116.4, True), (116.6, False), (125, False)])
def test_the_servo_settles_below_its_limit_and_grows_above(gain, is_stable, robsim_cli):
    error = np.abs(robsim.run("servo", set={GAIN: gain, "task.0.time": 80})[JOINT + "error"])
    assert (error[-5000:].max() < error[10_000:15_000].max()) == is_stable
    assert (error[-5000:].max() < 0.01) == (gain == 110)
    result = robsim_cli("margins", "servo", "--set", f"{GAIN}={gain}")
    assert (result.returncode, "a vibration at 0.98" in result.stdout or gain == 125) == (1 - is_stable, not is_stable)


def test_python_control_takes_the_linear_model_as_it_is():
    model, plant = robsim.linearize("servo", loop=OUTPUT), control.tf([5000], [1, 65, 800, 2500, 0])
    ours = control.ss(model.A, model.B, model.C, model.D, model.dt, states=model.states, inputs=model.inputs)
    theirs, frequencies = control.c2d(control.ss(plant), 1e-3), np.logspace(-1, 1.5, 9)
    assert ours(np.exp(1j * frequencies * 1e-3)) == pytest.approx(theirs(np.exp(1j * frequencies * 1e-3)), rel=1e-3)
    assert {JOINT + "position", JOINT + "velocity"} < set(model.states)
    assert len(model.states) == 4

    closed = robsim.linearize("servo")
    assert (closed.inputs, closed.outputs) == ([JOINT + "command/position"], [JOINT + "position"])
    run = robsim.run("servo")
    step = control.step_response(control.ss(closed.A, closed.B, closed.C, closed.D, closed.dt), run.time).outputs
    assert np.abs(step - run[JOINT + "position"]).max() < 1e-9
    opened = robsim.linearize("servo", OUTPUT, JOINT + "position", cut=OUTPUT)
    assert response(opened, frequencies) == pytest.approx(response(model, frequencies))
    assert shaft("servo")["bandwidth"] == pytest.approx(
        control.bandwidth(control.feedback(plant)) / 2 / np.pi, rel=2e-3
    )


@pytest.mark.parametrize(
    ("side", "kp", "kd", "delay", "is_stable"),
    [("motor", 900, 60, 2, True), ("link", 20, 1, 0, True), ("link", 100, 8, 0, False), ("link", 100, 8, 3, False)],
)
def test_a_gear_mode_at_30_hz_has_the_margins_of_a_two_mass_model(scenario, side, kp, kd, delay, is_stable):
    load, rotor, omega = 1.0, 0.5, 2 * np.pi * 30
    stiffness, damping = np.array([omega**2, 2 * 0.01 * omega]) * load * rotor / (load + rotor)
    drive = (
        f"controller = {{ kp = {kp}, kd = {kd}, feedback = '{side}', delay = {delay * 1e-3} }}\n"
        f"gear = {{ ratio = 100, stiffness = {stiffness}, damping = {damping} }}\nmotor.rotor_inertia = {rotor / 1e4}\n"
        "amplifier.gain = 0.01"
    )
    summary = robsim.margins(rig(scenario, drive)).summary

    spring = np.array([[-1 / rotor, 1 / rotor], [1 / load, -1 / load]])
    a = np.block([[np.zeros((2, 2)), np.eye(2)], [stiffness * spring, damping * spring]])
    c = np.kron([kp, kd], [side == "motor", side == "link"])
    loop = control.c2d(control.ss(a, [0, 0, 1 / rotor, 0], c, 0), 1e-3) * control.tf([1], [1] + [0] * delay, 1e-3)
    frequencies = np.logspace(-1, np.log10(3100), 6000)
    gains, phases, _, at_gains, at_phases, _ = control.stability_margins(control.frd(loop, frequencies), returnall=True)
    if loop(-1).real < 0:
        gains, at_gains = np.append(gains, -1 / loop(-1).real), np.append(at_gains, np.pi / 1e-3)
    assert summary["stable"] == summary["passed"] == is_stable == (np.abs(control.feedback(loop).poles()).max() < 1)
    ours = summary["loops"][OUTPUT]
    for key, margins, at in [
        ("gain_margin_db", 20 * np.log10(gains), at_gains),
        ("phase_margin_deg", phases, at_phases),
    ]:
        found = [(own["frequency"] * 2 * np.pi, own[key]) for own in ours["crossovers"] if key in own]
        assert [own for own in found if abs(own[1]) < 50 or key[0] == "p"] == [
            (pytest.approx(omega, rel=5e-3), pytest.approx(own, abs=0.2 if key[0] == "g" else 0.5))
            for omega, own in zip(at, margins, strict=True)
            if abs(own) < 50 or key[0] == "p"
        ]
        assert ours[key] == pytest.approx(min(margins, key=abs), abs=0.2)


ROTORS = dict(zip(ARM_JOINTS, [1.0, 1.0, 0.4, 0.05, 0.05, 0.02], strict=True))


def flexible(joint):
    size = ROTORS[joint]
    return (
        f"controller = {{ kp = {12 * size}, ki = {10 * size}, kd = {1.1 * size}, delay = '2 ms' }}\n"
        f"gear = {{ ratio = 100, stiffness = {3e4 * size}, damping = {10 * size} }}\n"
        f"motor.rotor_inertia = {size / 1e4}\namplifier.bandwidth = '500 Hz'"
    )


def grows(file, changes):
    """Whether a nudge of the simulated arm is larger after 6 s than after 3 s."""
    nudge = {"robots.arm.start_velocity": dict.fromkeys(ARM_JOINTS, 1e-7), "duration": 6}
    try:
        speeds = np.abs(of_joints(robsim.run(file, set=nudge | changes), "motor/speed")).max(axis=1)
    except robsim.SimulationError:
        return True
    return speeds[-len(speeds) // 10 :].max() > max(speeds[len(speeds) // 2 :][: len(speeds) // 10].max(), 1e-6)


@pytest.mark.parametrize("joint", ["shoulder", "wrist_bend"])
def test_a_flexible_arm_goes_unstable_where_its_margins_say(scenario, joint):
    file = arm(scenario, rest="duration = 1\nstep = '0.125 ms'\nrecording.period = '1 ms'", drive=flexible)
    rates = {f"robots.arm.drives.{own}.controller.rate": 1000 for own in ARM_JOINTS}
    own = robsim.margins(file, set=rates).summary["robots"]["arm"]["joints"][joint]
    gain, delay, key = 10 ** (own["upper_gain_margin_db"] / 20), own["delay_margin"], f"robots.arm.drives.{joint}"
    for share, inwards in [(0.97, np.ceil), (1.03, np.floor)]:
        assert grows(file, rates | {f"{key}.amplifier.gain": share * gain}) == (share > 1)
        longer = 2e-3 + inwards(share * delay / 125e-6) * 125e-6
        assert grows(file, rates | {f"{key}.controller.delay": longer}) == (share > 1)


def test_the_frequency_response_is_that_of_a_sine_sweep(scenario):
    file, frequencies = arm(scenario, drive=flexible), 2 * np.pi * np.array([0.5, 2, 6, 15, 25, 40, 80])
    model = robsim.linearize(file, "arm/joints/elbow/command/position", "arm/joints/*/motor/position")
    start = robsim.Simulation.load(file)["arm/joints/elbow/position"]
    for omega, expected in zip(frequencies, response(model, frequencies)[:, 0].T, strict=True):
        sweep = robsim.Block(lambda time, _, omega=omega: start + 1e-5 * np.sin(omega * time), [], model.inputs)
        run = robsim.run(file, set={"duration": 12}, blocks=[sweep])
        time = run.time[8000:]
        waves = np.column_stack([np.sin(omega * time), np.cos(omega * time), np.ones_like(time), time])
        sine, cosine, *_ = np.linalg.lstsq(waves, of_joints(run, "motor/position")[8000:])[0] / 1e-5
        assert np.abs(sine + 1j * cosine - expected).max() < 1e-3 * np.abs(expected).max()


def test_stability_comes_from_the_poles_and_not_from_the_signs_of_the_margins(scenario):
    upright = {"robots.rig.start.shaft": "90 deg"}
    held = robsim.margins(rig(scenario, "controller = { kp = 19.62, kd = 5 }", lever=0.5), set=upright).summary
    assert held["stable"]
    assert held["loops"][OUTPUT]["gain_margin_db"] == pytest.approx(20 * np.log10(0.25), abs=0.01)
    weak = robsim.margins(rig(scenario, "controller = { kp = 1, kd = 1 }", lever=0.5), set=upright).summary
    assert weak["loops"][OUTPUT]["gain_margin_db"] > 10
    assert not weak["stable"]
    assert weak["poles"][0] == pytest.approx([max(np.roots([1, 1, 1 - 4.905])), 0], rel=2e-3)
    assert "without vibrating" in weak["failures"][0]


def test_each_loop_of_a_cascade_with_two_rates_is_where_the_simulation_has_it(scenario):
    file = rig(
        scenario, "controller = { kp = 30, rate = 100, delay = 0.002, speed = { kp = 150, ki = 1000, rate = 500 } }"
    )
    loops = robsim.margins(file).summary["loops"]
    assert list(loops) == [OUTPUT, JOINT + "controller/speed"]
    for loop, key, gain in [(OUTPUT, "amplifier.gain", 1), (JOINT + "controller/speed", "controller.kp", 30)]:
        for share in (0.97, 1.03):
            changes = {
                f"robots.rig.drives.shaft.{key}": share * gain * 10 ** (loops[loop]["upper_gain_margin_db"] / 20)
            }
            nudge = {"robots.rig.start_velocity.shaft": 1e-9, "duration": 2}
            speed = np.abs(robsim.run(file, set=changes | nudge)[JOINT + "velocity"])
            assert (speed[-300:].max() > speed[700:1000].max()) == (share > 1)


def test_the_worst_pose_and_payload_are_named_and_judged(scenario, robsim_cli):
    file = arm(scenario, drive=flexible)
    options = {"workspace": 30, "payloads": [0, "4 kg"]}
    summary = robsim.margins(file, phase_margin="80 deg", **options).summary
    assert (summary["cases"], summary["stable"], summary["passed"]) == (62, True, False)
    assert summary == robsim.margins(file, phase_margin="80 deg", threads=1, **options).summary
    waist = summary["loops"]["arm/joints/waist/controller/output"]
    name = waist["worst_cases"]["bandwidth"]
    case = summary["named_cases"][name]
    assert name.endswith("with 4 kg")
    assert any(own.startswith("the phase margin of `waist`") for own in summary["failures"])
    there = {"robots.arm.start": case["position"]["arm"], "robots.arm.payload": case["payload"]}
    alone = robsim.margins(file, set=there).summary["robots"]["arm"]["joints"]["waist"]
    assert alone["bandwidth"] == pytest.approx(waist["bandwidth"], rel=1e-6)
    assert robsim_cli("margins", file, "--delay-margin", "1 s").returncode == 1


def test_a_singularity_is_neared_and_a_tool_space_law_feels_it(scenario):
    summary = robsim.margins(arm(scenario, "control = { law = 'operational_space', bandwidth = '3 Hz' }")).summary
    robot, rows = robsim.Robot.load("arm6"), summary["singularities"]
    assert [row["dexterity"] for row in rows] == [0.1, 0.03, 0.01, 0.001]
    for row in rows:
        jacobian = robot.jacobian(list(row["position"]["arm"].values()), "flange")
        assert 1 / np.linalg.cond(jacobian / np.repeat([1.25, 1], 3)[:, None]) == pytest.approx(
            row["dexterity"], rel=1e-3
        )
    stiff = "control = { law = 'impedance', stiffness = [2000, 20] }"
    rows = robsim.margins(arm(scenario, stiff, "duration = 1\nstep = '0.1 ms'")).summary["singularities"]
    assert rows[-1]["peak_sensitivity_db"] != pytest.approx(rows[0]["peak_sensitivity_db"], rel=0.01)


def test_what_is_not_linear_is_named(scenario):
    drive = "controller = { kp = 100, kd = 10, limit = 5 }\nfriction.coulomb = 1\nmotor.rotor_inertia = 1e-4\n"
    summary = robsim.margins(rig(scenario, drive + "gear = { ratio = 50, stiffness = 1e4, backlash = 0.01 }")).summary
    assert summary["left_out"] == ["Coulomb friction", "backlash", "saturation"]
    with pytest.raises(robsim.InputError, match="no loop to break"):
        robsim.margins("pick-and-place")


def test_proposed_gains_hold_in_every_pose_when_pasted(scenario, robsim_cli):
    file, options = arm(scenario, drive=flexible), ["--workspace", 40, "--payloads", "0 kg,2 kg", "--json"]
    options += ["--bandwidth", "4 Hz", "--phase-margin", "50 deg"]
    tuned = json.loads(robsim_cli("margins", file, "--tune", *options).stdout)
    assert tuned["passed"], tuned["failures"]
    drives = tomli.loads(tuned["tuning"]["toml"])["robots"]["arm"]["drives"]
    assert list(drives) == ARM_JOINTS
    assert all(own["controller"]["delay"] == 0.002 for own in drives.values())
    lines = dict(zip(ARM_JOINTS, tuned["tuning"]["toml"].split("\n")[1::3], strict=True))
    pasted = arm(scenario, drive=lambda joint: lines[joint] + "\n" + flexible(joint).split("\n", 1)[1])
    assert json.loads(robsim_cli("margins", pasted, *options).stdout)["robots"] == tuned["robots"]
    for own in tuned["robots"]["arm"]["joints"].values():
        assert own["bandwidth"] >= 4
        assert own["phase_margin_deg"] >= 50
        assert abs(own["gain_margin_db"]) >= 6
    assert np.median([own["bandwidth"] for own in tuned["robots"]["arm"]["joints"].values()]) < 5
    assert not grows(pasted, {})


def test_a_bandwidth_too_low_to_bear_the_weight_is_exceeded(scenario):
    summary = robsim.margins(arm(scenario, drive=flexible), tune=True, workspace=20, bandwidth="1 Hz").summary
    assert summary["passed"], summary["failures"]
    assert summary["stable"]


def test_a_bandwidth_that_the_delay_forbids_fails_with_the_best_that_holds(scenario):
    run = robsim.margins(rig(scenario, "controller = { kp = 1, delay = '20 ms' }"), tune=True, bandwidth="50 Hz")
    own = run.summary["loops"][OUTPUT]
    assert run.summary["stable"]
    assert own["phase_margin_deg"] >= 45
    assert 5 < own["bandwidth"] < 20
    assert [own.split(" is ")[0] for own in run.summary["failures"]] == ["the bandwidth of `shaft`"]


def test_the_report_has_the_four_plots(tmp_path):
    robsim.margins("servo", out=tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(f"<b>{title}</b>" in page for title in ["Bode: gain", "Bode: phase", "Nyquist", "Root locus", "Step"])
    assert "peak 1.105 at 1.43" in page


@pytest.mark.parametrize("kind", ["type = 'kalman', joint = 'shaft'", "type = 'extended'"])
@pytest.mark.parametrize("timing", ["", ", delay = '2 ms'", ", rate = 250"])
def test_an_estimator_is_not_told_of_the_break(scenario, kind, timing):
    robot = "sensors.e = { type = 'encoder', joint = 'shaft', noise = 1e-3 }\n"
    robot += f"estimator = {{ {kind}, effort_noise = 0.5 }}"
    file = rig(scenario, f"controller = {{ kp = 2000, kd = 100{timing} }}", inertia=30, robot=robot)
    at_input = robsim.margins(file).summary["loops"][OUTPUT]
    at_sensor = robsim.margins(file, loops=["rig/sensors/e"]).summary["loops"]["rig/sensors/e"]
    assert at_input["phase_margin_deg"] == pytest.approx(at_sensor["phase_margin_deg"], abs=0.2)
    assert at_input["gain_margin_db"] == pytest.approx(at_sensor["gain_margin_db"], abs=0.1)


def test_what_is_no_loop_does_not_pass(scenario):
    with pytest.raises(robsim.InputError, match="nothing reads `rig/joints/shaft/effort`"):
        robsim.margins("servo", loops=[JOINT + "effort"])
    with pytest.raises(robsim.InputError, match="nothing reads"):
        robsim.linearize("servo", JOINT + "motor/voltage", JOINT + "position")
    clipped = robsim.Block(lambda _, read: min(2000 * (1 - read[0]), 50), JOINT + "position", OUTPUT, state=[])
    failures = robsim.margins(rig(scenario, "controller.law = 'external'"), blocks=[clipped]).summary["failures"]
    assert "has no gain at all" in failures[0]
    assert not robsim.margins(rig(scenario, "controller.kp = 1"), tune=True, bandwidth="5000 Hz").summary["passed"]


def test_proposed_gains_take_away_a_filter_that_they_do_without():
    own = {"robots.rig.drives.shaft.controller.filter": 30, "margins.bandwidth": "0.3 Hz"}
    tuning = robsim.margins("servo", set=own, tune=True).summary["tuning"]
    (gains,) = tuning["gains"].values()
    printed = tomli.loads(tuning["toml"])["robots"]["rig"]["drives"]["shaft"]["controller"]
    assert (gains["filter"], printed["filter"]) == (None, "none")


def test_a_bare_bandwidth_and_a_gear_with_no_damping_are_pointed_out(scenario):
    drive = "controller = { kp = 100, kd = 20 }\nmotor.rotor_inertia = 1\ngear.ratio = 1\ngear.stiffness = 1e4"
    with pytest.warns(robsim.InputWarning, match="is in rad/s"):
        bare = robsim.margins(rig(scenario, drive), bandwidth=1).summary
    damped = robsim.margins(rig(scenario, drive + "\ngear.damping = 1")).summary
    assert ["gear.damping" in " ".join(own["assumptions"]) for own in (bare, damped)] == [True, False]


def test_the_gain_margin_is_called_the_upper_only_beside_a_lower(robsim_cli, scenario):
    file = arm(scenario, drive=flexible)
    joints = robsim.margins(file).summary["robots"]["arm"]["joints"].values()
    assert any(own["lower_gain_margin_db"] is not None for own in joints)
    assert "Upper" in robsim_cli("margins", file).stdout
    assert "Upper" not in robsim_cli("margins", "servo").stdout
