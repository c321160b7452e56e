"""The forward simulation: free bases, passive joints, actuators at their limits, and stepping from Python."""

import subprocess
import sys

import numpy as np
import pytest
import robsim
from conftest import SCENARIOS
from scipy.spatial.transform import Rotation

JOINTS = ["waist", "shoulder", "elbow"]
ARM = '[robots.arm]\nmodel = "arm3.urdf"\n'
PASSIVE = "".join(f'drives.{name} = "none"\njoints.{name}.limits = "none"\n' for name in JOINTS)
WHEEL = 'format = 1\n[[joints]]\nname = "shaft"\nlink = { mass = 1, inertia = [1.5, 1.5, 2] }\n'


@pytest.fixture
def wheel(scenario, tmp_path):
    """A scenario around a flywheel of 2 kg m² on an upright shaft."""
    (tmp_path / "wheel.toml").write_text(WHEEL)
    return lambda top, rest: scenario(f'{top}\n[robots.rig]\nmodel = "wheel.toml"\n{rest}')


@pytest.mark.parametrize("analyse", [robsim.run, robsim.size])
def test_free_flyer_gives_its_stated_answer(analyse):
    run = analyse(SCENARIOS / "free-flyer.toml")
    stated = Rotation.from_quat([0.035054, 0.015359, 0.060694, 0.997422])
    assert np.degrees((Rotation.from_quat(run["bus/base/quaternion"][-1]) * stated.inv()).magnitude()) < 0.01
    assert run["bus/base/position"][-1] == pytest.approx([-0.003254, -0.002907, 0.002615], abs=1e-6)
    assert np.degrees(run.summary["robots"]["bus"]["base"]["motion"]["final_turn"]) == pytest.approx(8.229, abs=0.01)
    assert np.abs(run["world/momentum"]).max() < 1e-9


@pytest.mark.parametrize("seed", range(12))
def test_a_tumbling_passive_arm_keeps_its_momentum_for_a_minute(scenario, seed):
    rng = np.random.default_rng(seed)
    rates = rng.uniform(-1, 1, 9) if seed % 2 else rng.choice([-1.0, 1.0], 9)
    named = lambda values: ", ".join(f"{name} = {value}" for name, value in zip(JOINTS, values, strict=True))  # noqa: E731
    base = f"base = {{ free = true, velocity = {rates[:3].tolist()}, angular_velocity = {rates[3:6].tolist()} }}\n"
    start = f"start = {{ {named(rng.uniform(-3, 3, 3))} }}\nstart_velocity = {{ {named(rates[6:])} }}\n"
    run = robsim.run(scenario('duration = "60 s"\nworld.gravity = "zero"\n' + ARM + base + start + PASSIVE))
    for part in np.hsplit(run["world/momentum"], 2):
        assert np.linalg.norm(part - part[0], axis=1).max() < 1e-10 * np.linalg.norm(part[0])
    assert np.ptp(run["arm/joints/elbow/position"]) > 0.5
    # Nothing corrects the energy, so it shows that the joints' motion is right too.
    assert np.ptp(run["world/kinetic_energy"]) < 1e-7 * run["world/kinetic_energy"][0]


def test_one_arm_is_felt_by_the_other_on_a_common_free_base(scenario):
    arms = "".join(
        f'[robots.{name}]\nmodel = "arm3.urdf"\nbase = {{ on = "bus/hull", rpy = ["{roll} deg", 0, 0] }}\n'
        for name, roll in [("upper", 0), ("lower", 180)]
    )
    task = '[[task]]\ndo = "move_joints"\nrobot = "upper"\nto = { waist = 1 }\ntime = 2\n'
    run = robsim.run(scenario(f'world.gravity = "zero"\n{arms}[robots.bus]\nmodel = "bus.urdf"\nbase = "free"\n{task}'))
    assert np.abs(run["world/momentum"]).max() < 1e-10
    assert run["bus/base/quaternion/z"][-1] < -0.005
    assert np.all(run["lower/joints/waist/position"] == 0)
    assert np.abs(run["lower/joints/waist/effort"]).max() > 0.01


def test_an_actuator_at_its_limit_applies_the_limit(wheel):
    task = '[[task]]\ndo = "joint_rates"\nrates = { shaft = [0, 10] }\ntime = 1'
    file = wheel("", "joints.shaft.limits.effort = 6\n" + task)
    run, size = robsim.run(file), robsim.size(file)
    assert np.all(run["rig/joints/shaft/effort"] == 6)
    assert run["rig/joints/shaft/position"] == pytest.approx(1.5 * run.time**2, abs=1e-12)
    assert "held back by its effort limit of 6 N·m from 0 s" in run.summary["failures"][0]
    assert size.summary["robots"]["rig"]["joints"]["shaft"]["peak_effort"] == pytest.approx(20)
    assert not size.summary["passed"]


@pytest.mark.parametrize("integrator", ["rk4", "euler"])
def test_a_step_is_run_within_the_limits_and_settles_exactly(scenario, integrator):
    task = '[[task]]\ndo = "move_joints"\nto = { waist = 1, shoulder = 1, elbow = -1 }\nprofile = "step"\ntime = 2'
    file = scenario(f'integrator = "{integrator}"\n' + ARM + task)
    run = robsim.run(file)
    for name, goal, limit in zip(JOINTS, [1, 1, -1], [150, 150, 60], strict=True):
        position = run[f"arm/joints/{name}/position"]
        assert np.abs(run[f"arm/joints/{name}/effort"]).max() == limit
        assert position[-1] == goal
        assert np.abs(position).max() < 1.001
    assert run.summary["failures"] == []
    with pytest.raises(robsim.InputError, match="can be run but not sized"):
        robsim.size(file)


def test_friction_stops_a_wheel_as_the_closed_form_says_and_then_holds_it(wheel):
    drive = 'drives.shaft = { actuator = "none", friction = { viscous = 1, coulomb = { positive = 9, negative = 3 } } }'
    run = robsim.run(wheel("duration = 3", f"start_velocity.shaft = -5\n{drive}"))
    speed, stop = run["rig/joints/shaft/velocity"], 2 * np.log(8 / 3)
    assert speed == pytest.approx(np.minimum(3 - 8 * np.exp(-run.time / 2), 0), abs=1e-10)
    assert np.ptp(run["rig/joints/shaft/position"][run.time > stop + 1e-3]) == 0


def test_heavy_damping_on_a_light_joint_stays_stable_and_right(wheel):
    drive = 'drives.shaft = { actuator = "none", friction.viscous = 1e5 }'
    run = robsim.run(wheel("duration = 0.1", f"start_velocity.shaft = 1\n{drive}"))
    assert run["rig/joints/shaft/position"][-1] == pytest.approx(2 / 1e5, rel=1e-9)


def test_every_breach_is_listed_with_its_time(wheel):
    limits = "joints.shaft.limits = { position = [-1, 1.5], speed = 1.5 }\n"
    steps = [("[0, 2]", 1), ("[2, -2]", 2), ("[-2, 2]", 1)]
    task = "".join(f'[[task]]\ndo = "joint_rates"\nrates.shaft = {rate}\ntime = {time}\n' for rate, time in steps)
    breaches = robsim.size(wheel("", limits + task)).summary["breaches"]
    assert [breach["limit"] for breach in breaches] == ["speed", "position", "speed"]
    found = np.array([[breach[key] for key in ("start", "end", "worst", "worst_time")] for breach in breaches])
    expected = [[0.75, 1.25, 2, 1], [2 - 0.5**0.5, 2 + 0.5**0.5, 2, 2], [2.75, 3.25, -2, 3]]
    assert np.abs(found - expected).max() < 1.001e-3


def test_checks_hold_or_fail_within_their_times(wheel):
    task = '[[task]]\ndo = "move_joints"\nto.shaft = "90 deg"\ntime = 2\n'
    bounds = [
        'within = [0, "90 deg"]',
        'below = "45 deg"',
        'below = "45 deg"\nuntil = 1',
        'above = "90 deg"\nat = "end"',
    ]
    checks = "".join(f'[[checks]]\nsignal = "rig/joints/shaft/position"\n{bound}\n' for bound in bounds)
    summary = robsim.run(wheel("", task + checks)).summary
    assert [check["passed"] for check in summary["checks"]] == [True, False, True, True]
    assert summary["checks"][1]["first_failure_time"] == 1.001
    assert summary["checks"][1]["margin"] == pytest.approx(-np.pi / 4)
    assert not summary["passed"]


def test_a_grasp_from_too_far_fails_the_task():
    summary = robsim.run("pick-and-place", set={"task.1.by.position": [0, 0, "-10 cm"]}).summary
    assert summary["outcome"] == "task_failed"
    assert "cannot grasp `casting`: its tool is 0.05 m away" in summary["failures"][0]
    assert [check["passed"] for check in summary["checks"]] == [False] * 3


def test_a_diverging_run_names_the_time_and_the_joint_and_keeps_its_signals(scenario):
    file = scenario("step = 0.5\nduration = 100\n" + ARM + "start_velocity = { waist = 90, elbow = 70 }\n" + PASSIVE)
    with pytest.raises(robsim.SimulationError, match=r"at [\d.]+ s, the motion of joint `\w+` of `arm`") as raised:
        robsim.run(file)
    assert raised.value.run.summary["outcome"] == "broke_down"
    assert np.isfinite(raised.value.run["arm/joints/elbow/reaction"]).all()


def test_stepping_gives_the_bits_of_a_run_and_a_snapshot_repeats_them():
    run, sim = robsim.run("pick-and-place"), robsim.Simulation.load("pick-and-place")
    sim.step(1000)
    snapshot = sim.snapshot()
    for _ in range(2):
        sim.step(2500)
        assert sim.time == 3.5
        assert all(np.array_equal(sim[path], run[path][3500]) for path in run.signals)
        sim.restore(snapshot)


def test_a_program_can_drive_what_the_task_leaves_alone(wheel):
    sim = robsim.Simulation.load(wheel("", 'drives.shaft = "none"\n[forces.brake]\non = "rig"'))
    sim["rig/joints/shaft/command/effort"] = 5
    sim["brake/torque"] = [0, 0, -1]
    assert sim["rig/joints/shaft/acceleration"] == pytest.approx(2)
    sim.step(1000)
    assert sim["rig/joints/shaft/position"] == pytest.approx(1, abs=1e-12)
    with pytest.raises(robsim.InputError, match="the plant sets it"):
        sim["rig/joints/shaft/position"] = 0

    sim = robsim.Simulation.load("puma560")
    sim["puma560/joints/waist/command/position"] = 0.5
    sim.step(1000)
    assert sim["puma560/joints/waist/position"] == 0.5


def test_a_streamed_command_gives_the_right_loads_after_each_step(wheel):
    sim = robsim.Simulation.load(wheel("", ""))
    for _ in range(500):
        motion = {"position": 1 - np.cos(sim.time), "velocity": np.sin(sim.time), "acceleration": np.cos(sim.time)}
        for name, value in motion.items():
            sim[f"rig/joints/shaft/command/{name}"] = value
        sim.step()
    assert sim["rig/joints/shaft/effort"] == pytest.approx(2 * np.cos(0.5), rel=1e-3)


def test_a_rate_command_keeps_the_joint_moving(wheel):
    sim = robsim.Simulation.load(wheel("", "joints.shaft.limits.effort = 50"))
    sim["rig/joints/shaft/command/velocity"] = 1
    sim.step(1000)
    assert (sim["rig/joints/shaft/position"], sim["rig/joints/shaft/effort"]) == pytest.approx((1, 0), abs=1e-9)


def test_a_step_keeps_to_the_acceleration_limit_and_fails_if_it_does_not_arrive(wheel):
    task = 'joints.shaft.limits = { acceleration = 4, speed = 1 }\n[[task]]\ndo = "move_joints"\nprofile = "step"\n'
    assert robsim.run(wheel("", task + "to.shaft = 1\ntime = 2")).summary["failures"] == []
    (failure,) = robsim.run(wheel("", task + "to.shaft = 3\ntime = 2")).summary["failures"]
    assert "from its command when the step ends at 2 s" in failure


def test_only_the_joint_that_steps_is_excused_for_saturating(scenario):
    task = 'joints.elbow.limits.effort = 5\n[[task]]\ndo = "move_joints"\nto.shoulder = 1\nprofile = "step"\ntime = 2'
    assert {breach["joint"] for breach in robsim.run(scenario(ARM + task)).summary["breaches"]} == {"elbow"}


@pytest.mark.parametrize("name", ["pick-and-place", "peg-in-hole", "unknown-payload", "noisy-sensor", "free-flyer"])
def test_many_steps_at_once_give_the_bits_of_a_run(name):
    sim, run = robsim.Simulation.load(name), robsim.run(name, set={"recording.period": "0.5 s"})
    sim.step(4000)
    assert all(np.array_equal(sim[own], run[own][8]) for own in run.signals)


def test_a_stepped_simulation_has_the_parts_that_a_run_selects():
    run, sim = robsim.run("size-drives"), robsim.Simulation.load("size-drives")
    sim.step(500)
    assert sim["arm/joints/shoulder/motor/current"] == run["arm/joints/shoulder/motor/current"][500]


def test_a_step_is_refused_while_the_task_waits_for_a_person():
    with pytest.raises(robsim.InputError, match="waits for a person"):
        robsim.Simulation.load("lesson-single").do({"do": "wait", "time": 0.1})


def test_no_arena_brings_no_floor(scenario):
    file = scenario(
        "duration = 1\nworld.gravity = 'earth'\narena = 'none'\nobjects.b = { shape.sphere.radius = 0.1, mass = 1 }"
    )
    assert robsim.run(file)["b/position/z"][-1] == pytest.approx(-9.81 / 2)


@pytest.mark.parametrize(("given", "meant"), [("speed", "velocity"), ("torque", "effort")])
def test_another_word_for_a_signal_gets_ours(given, meant):
    with pytest.raises((robsim.InputError, KeyError), match=f"did you mean `rig/joints/shaft/{meant}`"):
        robsim.Simulation.load("servo")[f"rig/joints/shaft/{given}"]


@pytest.mark.skipif(sys.platform != "linux", reason="the setting is Linux's")
def test_the_package_leaves_huge_pages_to_the_process():
    show = "print([line for line in open('/proc/self/status') if 'THP' in line])"
    program = f"{show}\nimport robsim\n{show}"
    # This process has imported it already, and a child would inherit what that has done.
    allow = "import ctypes; ctypes.CDLL(None).prctl(41, 0, 0, 0, 0)\n"
    printed = subprocess.run([sys.executable, "-c", allow + program], capture_output=True, text=True, check=True)
    before, after = printed.stdout.splitlines()
    assert after == before
