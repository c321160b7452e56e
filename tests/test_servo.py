"""The drive chain in a run, against python-control, catalogue figures and closed forms."""

import control
import numpy as np
import pytest
import robsim
from conftest import SCENARIOS
from rigs import JOINT, drive_of, frequency, move, rig
from scipy.integrate import solve_ivp

RPM = np.pi / 30
S = control.tf("s")


def sampled_step(plant, law, time):
    """The step response of a continuous plant under a controller that is sampled as the run is."""
    loop = control.feedback(control.c2d(control.ss(plant), time[1]) * law)
    return control.step_response(loop, time).outputs


def test_the_papers_servo_steps_as_python_control_has_it():
    run = robsim.run(SCENARIOS / "servo.toml")
    open_loop = control.tf(20 * 250, [1, 65, 800, 2500, 0])
    position = run[JOINT + "position"]
    assert np.abs(position - control.step_response(control.feedback(open_loop), run.time).outputs).max() < 0.002
    assert np.abs(position - sampled_step(open_loop, 1, run.time)).max() < 1e-5
    assert run.summary["passed"]


def test_a_cold_re_40_does_what_its_catalogue_says(scenario):
    drive = "motor = 'RE 40'\ncontroller = { law = 'open_loop', output = '48 V' }"
    free = robsim.run(rig(scenario, drive, "duration = 0.1", inertia=1e-12))
    speed = free[JOINT + "motor/speed"]
    assert speed[-1] == pytest.approx(7590 * RPM, rel=0.02)
    assert np.interp(0.632 * speed[-1], speed[:20], free.time[:20]) == pytest.approx(4.28e-3, rel=0.02)
    assert free[JOINT + "motor/current"][-1] == pytest.approx(0.0686, rel=0.01)
    stalled = robsim.run(
        rig(scenario, drive, "duration = 0.01\nfaults = [{ type = 'frozen', on = 'rig/joints/shaft' }]")
    )
    assert stalled[JOINT + "motor/torque"].max() == pytest.approx(2.56, rel=0.02)


@pytest.mark.parametrize("stiffness", [2e2, 1e4, 3e5])
def test_an_undamped_gear_rings_at_its_frequency_and_does_not_decay(scenario, stiffness):
    drive = (
        f"controller.law = 'open_loop'\nmotor.rotor_inertia = 5e-5\ngear = {{ ratio = 100, stiffness = {stiffness} }}"
    )
    kick = "duration = 20\nforces.kick = { on = 'rig', torque = [0, 50, 0], until = '2 ms' }"
    run = robsim.run(rig(scenario, drive, kick, inertia=2))
    torque = run[JOINT + "gear/torque"][10:]
    assert frequency(run.time[10:], torque) == pytest.approx(
        np.sqrt(stiffness * (1 / 2 + 1 / 0.5)) / 2 / np.pi, rel=0.003
    )
    assert np.abs(torque[-3000:]).max() == pytest.approx(np.abs(torque[:3000]).max(), rel=1e-3)
    energy = run["world/kinetic_energy"] + run["world/stored_energy"]
    assert energy[-1] == pytest.approx(energy[10], rel=1e-9)


@pytest.mark.parametrize("feedback", ["motor", "link"])
def test_a_servo_through_a_flexible_gear_is_the_two_mass_model(scenario, feedback):
    drive = f"""controller = {{ kp = 3, feedback = '{feedback}' }}
        amplifier = {{ mode = 'current', gain = '2 A/V', bandwidth = '300 Hz' }}
        motor = {{ torque_constant = 0.1, rotor_inertia = 1e-4, friction.viscous = 2e-3 }}
        gear = {{ ratio = 50, stiffness = 2000, damping = 4 }}"""
    run = robsim.run(rig(scenario, drive, move(1, 3, "step")))
    gear = 4 * S + 2000
    link = gear / (S**2 + gear)
    rotor = 2 * 0.1 * 50 / (S / (600 * np.pi) + 1) / (0.25 * S**2 + 5 * S + S**2 * link)
    watched = run[JOINT + "position"] if feedback == "link" else run[JOINT + "motor/position"] / 50
    plant = control.minreal(rotor * link if feedback == "link" else rotor, verbose=False)
    assert np.abs(watched - sampled_step(plant, 3, run.time)).max() < 2e-4


@pytest.mark.parametrize(
    "stage",
    [
        "{ numerator = [900, 9000], denominator = [1, 90, 9000] }",
        "{ a = [[0, 1], [-9000, -90]], b = [[0], [1]], c = [[9000, 900]], d = 0 }",
    ],
)
def test_a_users_stage_is_in_the_loop(scenario, stage):
    run = robsim.run(rig(scenario, f"controller.kp = 40\nstage = {stage}\nfriction.viscous = 3", move(1, 3, "step")))
    plant = (900 * S + 9000) / (S**2 + 90 * S + 9000) / (S**2 + 3 * S)
    assert np.abs(run[JOINT + "position"] - sampled_step(plant, 40, run.time)).max() < 2e-4


def test_a_pid_is_sampled_at_its_own_rate(scenario):
    drive = "controller = { kp = 100, ki = 150, kd = 12, filter = '60 rad/s', rate = '50 Hz' }"
    run = robsim.run(rig(scenario, drive, move(1, 2, "step")))
    position = speed = integral = rate = 0
    for row in range(0, 2000, 20):
        assert run[JOINT + "position"][row] == pytest.approx(position, abs=1e-9)
        rate += (1 - np.exp(-60 * 0.02)) * (-speed - rate)
        torque = 100 * (1 - position) + integral + 12 * rate
        integral += 150 * 0.02 * (1 - position)
        position, speed = position + 0.02 * speed + 0.0002 * torque, speed + 0.02 * torque


def test_the_amplifiers_limits_shape_a_start_as_scipy_finds(scenario):
    drive = """controller = { law = 'open_loop', output = '60 V' }
        amplifier = { voltage_limit = '24 V', current_limit = '4 A' }
        motor = { torque_constant = 0.1, resistance = 2, rotor_inertia = 1e-4 }"""
    run = robsim.run(rig(scenario, drive, "duration = 0.5", inertia=1e-4))
    rates = lambda _, speed: 0.1 * np.minimum(4, (24 - 0.1 * speed) / 2) / 2e-4  # noqa: E731
    expected = solve_ivp(rates, (0, 0.5), [0], t_eval=run.time, rtol=1e-10).y[0]
    assert run[JOINT + "velocity"] == pytest.approx(expected, abs=0.01)
    assert (run[JOINT + "motor/current"].max(), run[JOINT + "motor/voltage"].max()) == pytest.approx((4, 24))
    assert drive_of(run)["checks"]["peak_current"]["result"] == "failed"


WHOLE = """controller = { kp = 900, ki = 3000, kd = 25 }
    amplifier = { bandwidth = '200 Hz', voltage_limit = '48 V' }
    motor = 'RE 40'
    friction = { viscous = 0.4, coulomb = 0.5 }
    gear = { ratio = 100, efficiency = 0.75, reverse_efficiency = 0.6, FLEX }"""


@pytest.mark.parametrize("flex", ["inertia = 0", "stiffness = 8000, damping = 3"])
def test_electrical_energy_is_work_plus_losses(scenario, flex):
    """Each term is worked out here from the signals, apart from the engine's own books."""
    task = (
        "task = [{ do = 'move_joints', to.shaft = 1.2, time = 1 }, { do = 'move_joints', to.shaft = -0.5, time = 1.5 }]"
    )
    run = robsim.run(rig(scenario, WHOLE.replace("FLEX", flex), task, lever=0.8))
    names = [
        "position",
        "velocity",
        "motor/speed",
        "motor/current",
        "motor/voltage",
        "motor/temperature",
        "gear/torque",
    ]
    angle, speed, rotor, current, voltage, temperature, torque = (run[JOINT + name] for name in names)
    output, wind = torque * rotor / 100, run[JOINT + "motor/position"] / 100 - angle
    losses = (
        1.13 * (1 + 0.0039 * (temperature - 25)) * current**2
        + 0.0603 * 0.0686 * np.abs(rotor)
        + np.where(output > 0, output * (1 / 0.75 - 1), -output * (1 - 0.6))
        + 3 * (rotor / 100 - speed) ** 2
        + (0.4 * speed**2 + 0.5 * np.abs(speed))
    )
    held = 9.81 * 0.8 * np.sin(angle) + (speed**2 + 137e-7 * rotor**2 + 0.33e-3 * current**2 + 8000 * wind**2) / 2
    supplied = np.trapezoid(voltage * current, run.time)
    assert held[-1] - held[0] + np.trapezoid(losses, run.time) == pytest.approx(supplied, rel=1e-3)
    audit, energy = run.summary["audit"], drive_of(run)["energy"]
    assert audit["supplied_energy"] == pytest.approx(supplied, rel=1e-3)
    assert audit["energy"]["error"] < 1e-3 * supplied
    assert energy["regenerated"] == pytest.approx(np.trapezoid(np.maximum(0, -voltage * current), run.time), rel=0.01)


@pytest.mark.parametrize(
    "holder",
    [
        "friction.coulomb = HOLDS",
        "gear.ratio = 1\nmotor.friction.coulomb = HOLDS",
        "gear = { ratio = 1, stiffness = 1e4 }\nmotor = { rotor_inertia = 0.1, friction.coulomb = HOLDS }",
        "brake = { torque = HOLDS, applied = 'always' }",
    ],
)
def test_a_load_below_breakaway_stays_and_one_above_slips(scenario, holder):
    def drift(share, duration):
        drive = "controller.law = 'open_loop'\n" + holder.replace("HOLDS", str(9.81 * 0.5 / share))
        return np.ptp(robsim.run(rig(scenario, drive, f"duration = {duration}", lever=0.5))[JOINT + "position"])

    assert drift(0.99, 60) < 1e-6
    assert drift(1.01, 1) > 0.01


@pytest.mark.parametrize(
    ("motor", "expected"),
    [(1, (0.8 * 10 - 2) / (1 + 0.8 * 0.1)), (0.21, 0), (0.11, 0), (0.05, (0.5 / 0.5 - 2) / (1 + 0.1 / 0.5))],
)
def test_a_gear_loses_by_which_side_drives_and_holds_in_between(scenario, motor, expected):
    drive = f"""controller = {{ law = 'open_loop', output = {motor} }}
        motor.rotor_inertia = 1e-3
        gear = {{ ratio = 10, efficiency = 0.8, reverse_efficiency = 0.5 }}"""
    run = robsim.run(rig(scenario, drive, "duration = 1\nforces.load = { on = 'rig', torque = [0, 2, 0] }"))
    assert run[JOINT + "velocity"][-1] == pytest.approx(expected, rel=1e-6, abs=1e-12)


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(("motor", "effort"), [(0.15, 1.5), (0.21, 2), (0.249, 2)])
def test_what_a_standing_gear_takes_is_no_effort_of_the_joint(scenario, side, motor, effort):
    drive = f"""controller = {{ law = 'open_loop', output = {side * motor} }}
        gear = {{ ratio = 10, efficiency = 0.8, reverse_efficiency = 0.5 }}"""
    run = robsim.run(
        rig(scenario, drive, f"duration = 0.1\nforces.load = {{ on = 'rig', torque = [0, {side * 2}, 0] }}")
    )
    assert run[JOINT + "velocity"][-1] == pytest.approx(0, abs=1e-12)
    assert run[JOINT + "effort"][-1] == pytest.approx(side * effort)


def test_a_self_locking_screw_holds_and_still_lifts(scenario):
    drive = """controller = { law = 'open_loop', output = OUT }
        gear = { lead = '5 mm', efficiency = 0.4, reverse_efficiency = 0 }"""
    load = "duration = 0.1\nforces.load = { on = 'rig', force = [0, 500, 0] }"
    ends = [
        robsim.run(rig(scenario, drive.replace("OUT", output), load, kind="prismatic"))[JOINT + "velocity"][-1]
        for output in ("0", "1")
    ]
    assert ends == pytest.approx([0, 0.1 * (0.4 * 2 * np.pi / 0.005 - 500)], rel=1e-4, abs=1e-12)


def test_a_link_stands_until_the_backlash_is_taken_up(scenario):
    drive = """controller = { law = 'open_loop', output = 1e-3 }
        motor.rotor_inertia = 1e-3
        gear = { ratio = 10, stiffness = 1e4, damping = 30, backlash = 0.02 }"""
    run = robsim.run(rig(scenario, drive))
    first_moved = run.time[np.argmax(run[JOINT + "velocity"] > 0)]
    assert first_moved == pytest.approx(np.sqrt(2 * 0.01 / 0.1), abs=1.5e-3)
    momentum = run[JOINT + "velocity"] + 0.1 * run[JOINT + "motor/speed"] / 10
    assert momentum == pytest.approx(0.01 * run.time, abs=1e-12)


def test_a_stalled_winding_warms_as_its_two_bodies_say(scenario):
    drive = "motor = 'RE 40'\ncontroller = { law = 'open_loop', output = '4 A' }\namplifier.mode = 'current'"
    rest = """duration = 300\nstep = 0.01\nworld.temperature = '104 degF'
        faults = [{ type = 'frozen', on = 'rig/joints/shaft' }]"""
    run = robsim.run(rig(scenario, drive, rest))

    def rates(_, both):
        passed = (both[0] - both[1]) / 1.93
        heat = 16 * 1.13 * (1 + 0.0039 * (both[0] - 25))
        return [(heat - passed) * 1.93 / 41.5, (passed - (both[1] - 40) / 4.65) * 4.65 / 809]

    expected = solve_ivp(rates, (0, 300), [40, 40], t_eval=run.time, rtol=1e-9).y[0]
    assert run[JOINT + "motor/temperature"] == pytest.approx(expected, abs=0.02)


def test_a_brake_catches_a_limp_joint_after_its_delay(scenario):
    drive = "controller = { kp = 500, ki = 500, kd = 50 }\ngear.ratio = 10\nbrake = { torque = 0.6, delay = '50 ms' }"
    rest = """duration = 1\nforces.load = { on = 'rig', torque = [0, 2, 0] }
        faults = [{ type = 'limp', on = 'rig/joints/shaft', from = 0.2 }]"""
    run = robsim.run(rig(scenario, drive, rest))
    position, speed = run[JOINT + "position"], 2 * 0.05
    assert np.ptp(position[:200]) < 1e-12
    assert position[-1] == pytest.approx(-(speed**2) / 2 * (1 / 2 + 1 / (6 - 2)), rel=1e-3)
    assert run[JOINT + "velocity"][-1] == 0


@pytest.mark.parametrize("drive", ["actuator = 'ideal'", "controller = { kp = 2000, kd = 100 }"])
def test_a_frozen_joint_stands_while_its_fault_lasts_and_fails_the_run_if_that_is_to_the_end(scenario, drive):
    def run(until):
        fault = f"faults = [{{ type = 'frozen', on = 'rig/joints/shaft', from = 0.3, until = {until} }}]"
        return robsim.run(
            rig(scenario, drive, move(1, 1, wait=1) + "\n" + fault, robot="joints.shaft.limits.acceleration = 900")
        )

    thawed, frozen = run(0.6), run(5)
    assert np.ptp(thawed[JOINT + "position"][302:600]) == 0
    assert not any("its command" in failure for failure in thawed.summary["failures"])
    assert thawed[JOINT + "position"][-1] == pytest.approx(1, abs=1e-3)
    assert "from its command when the" in frozen.summary["failures"][-1]


@pytest.mark.parametrize("step", ["1 ms", "0.25 ms", "4 ms"])
def test_process_noise_has_one_density_whatever_the_step(scenario, step):
    drive = "controller.law = 'open_loop'\nfriction.viscous = 50\nnoise = { motor = 3, joint = 4 }"
    run = robsim.run(rig(scenario, drive, f"duration = 60\nstep = '{step}'"))
    assert run[JOINT + "velocity"].var() == pytest.approx(5**2 * 1e-3 / (2 * 50), rel=0.1)


def test_a_program_drives_an_open_loop_and_a_snapshot_repeats_its_noise(scenario):
    drive = "controller.law = 'open_loop'\nmotor = { torque_constant = 0.1, resistance = 2 }\nnoise.amplifier = '0.1 V'"
    sim = robsim.Simulation.load(rig(scenario, drive, inertia=1e-4))
    sim[JOINT + "controller/output"] = 12
    start, ends = sim.snapshot(), []
    for _ in range(2):
        sim.step(500)
        ends.append(sim[JOINT + "velocity"])
        sim.restore(start)
    assert ends[0] == ends[1] == pytest.approx(120, rel=0.01)
    assert abs(ends[0] - 120) > 1e-6


@pytest.mark.parametrize(
    ("drive", "task", "words"),
    [
        (
            "controller = { kp = 1, kd = 1 }\nfriction.coulomb = 9",
            [1, None, 0],
            "57.3 deg from its command when the step",
        ),
        ("controller = { kp = 5000, limit = 50 }", [0.01, None], "still swings"),
    ],
)
def test_a_servo_that_is_not_there_when_the_task_rests_fails(scenario, drive, task, words):
    steps = [
        "do = 'wait'" if to is None else f"do = 'move_joints', to.shaft = {to}, profile = 'PROFILE'" for to in task
    ]
    text = "task = [" + ", ".join(f"{{ {step}, time = 1 }}" for step in steps) + "]"
    (failure,) = robsim.run(rig(scenario, drive, text.replace("PROFILE", "step"))).summary["failures"]
    assert words in failure


@pytest.mark.parametrize(
    "stage", ["numerator = [1, 4, 9e3], denominator = [1, 130, 9e3]", "numerator = 900, denominator = [1, 300]"]
)
def test_an_integrating_servo_starts_with_its_load_held_through_a_stage(scenario, stage):
    run = robsim.run(rig(scenario, f"controller = {{ kp = 100, ki = 100, kd = 10 }}\nstage = {{ {stage} }}", lever=0.5))
    assert np.ptp(run[JOINT + "position"]) < 1e-10


def test_a_brake_at_rest_waits_for_its_servo(scenario):
    drive = "controller = { kp = 400, kd = 40 }\nbrake = { torque = 1000, applied = 'at_rest' }"
    run = robsim.run(rig(scenario, drive, move(0.5, 2, "step")))
    assert (run[JOINT + "position"][-1], run[JOINT + "brake"][-1]) == pytest.approx((0.5, 1), abs=1e-3)


@pytest.mark.parametrize(
    ("more", "rest"), [("actuator = 'none'", ""), ("", "faults = [{ type = 'limp', on = 'rig/joints/shaft' }]")]
)
def test_a_locking_gear_holds_with_no_controller(scenario, more, rest):
    drive = f"gear = {{ ratio = 40, efficiency = 0.4, reverse_efficiency = 0 }}\n{more}"
    assert np.ptp(robsim.run(rig(scenario, drive, f"duration = 1\n{rest}", lever=0.5))[JOINT + "position"]) == 0
