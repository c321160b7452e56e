"""Bad input gets an error that names its cause, and never a panic."""

import contextlib
import random
import re
import warnings

import numpy as np
import pytest
import robsim
from conftest import SCENARIOS

ARM = '[robots.arm]\nmodel = "arm3.urdf"\n'
STEP = ARM + "[[task]]\ntime = 1\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (ARM + "strat = {}", "scenario.toml:4:1: error: unknown key `strat`\n  help: did you mean `start`?"),
        (ARM + "start.elbwo = 1", "did you mean `elbow`?"),
        (ARM + "start.mount = 1", "joint `mount` is fixed"),
        (ARM + 'start.elbow = "3 kg"', "`kg` measures a mass, but an angle is needed"),
        (ARM + "start.elbow = 30 deg", "goes in quotes"),
        (ARM + "start.elbow = nan", "NaN is not a finite number"),
        (ARM + "payload.mass = -1", "cannot be negative"),
        (ARM + "[[tasks]]\ndo = 'wait'", "for a step, write [[task]]"),
        (ARM + "payload = { mass = 1, center = [0, 0] }", "needs 3 values, but has 2"),
        (ARM + 'base.on = "arm/flange"', "in a circle"),
        (ARM + "base.quaternion = [0, 0, 0, 0]", "a quaternion has length 1"),
        ('[robots.arm]\nmodel = "arm4.urdf"', "did you mean `arm3.urdf`?"),
        ("step = 0\n" + ARM, "`step` must be above zero"),
        ("duration = 1e9\n" + ARM, "beyond the limit"),
        (ARM, "nothing to run"),
        (STEP + 'do = "move_tool"\nto.position = [2, 0, 0]', "cannot reach this pose"),
        (STEP + 'do = "move_tool"\nby.rpy = [1, 0, 0]', "with only 3 joints"),
        (STEP + 'do = "move_joints"\nto.waist = 1\nby.waist = 1', "exclude each other"),
        (STEP + 'do = "move_joints"\nto.waist = 1\nprofile = "trapezoid"\nramp = 0.6', "at most half"),
        (STEP + 'do = "release"', "holds nothing"),
        (ARM + 'base = "free"\n[[task]]\ntime = 1\ndo = "tool_rates"\nrates.x = 1', 'axes = "base"'),
        (ARM + 'drives.waist = "none"\n[[task]]\ntime = 1\ndo = "move_joints"\nto.waist = 1', "has no actuator"),
        (STEP + 'do = "wait"\n[[checks]]\nsignal = "arm/tool/position"\nbelow = 1', "`x`, `y`, `z`, `norm`"),
        (STEP + 'do = "wait"\n[[checks]]\nsignal = "arm/tool/position/z"\nbelow = 1\nat = 2', "never be made"),
    ],
)
def test_faults_in_a_scenario(scenario, text, words):
    with pytest.raises(robsim.InputError, match=re.escape(words)):
        robsim.run(scenario(text))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("step = 0.5\n" + STEP + 'do = "move_joints"\nto.waist = 1', "too brief for a time step of 0.5 s"),
        (ARM + "base.rpy = [180, 0, 0]", "a bare 180 is in radians"),
        (ARM + "start.waist = 90", "a bare number is in radians"),
        ("duration = 1\n" + ARM + 'base = "free"', "it falls"),
        ("duration = 1\n" + ARM + '[forces.tap]\non = "arm"\nfrom = 0.5002\nuntil = 0.5008', "less than one time step"),
        ("duration = 1\n" + ARM + '[forces.tap]\non = "arm"\nfrom = 2', "after the run has ended"),
        (
            ARM
            + 'joints.waist.limits = "none"\n[[task]]\ndo = "move_joints"\nto.waist = 1\nprofile = "step"\ntime = 1',
            "only reflect the time step",
        ),
    ],
)
def test_likely_slips_get_a_warning(scenario, text, words):
    with pytest.warns(robsim.InputWarning, match=words):
        robsim.Simulation.load(scenario(text))


def test_a_jump_in_rate_cannot_be_sized(scenario):
    file = scenario(STEP + 'do = "wait"\n[[task]]\ndo = "joint_rates"\nrates.waist = "10 deg/s"\ntime = 1')
    with pytest.raises(robsim.InputError, match="at 1 s the rate of joint `waist` of `arm` jumps from 0 to 10 deg/s"):
        robsim.size(file)
    assert robsim.run(file)["arm/joints/waist/position"][-1] == pytest.approx(np.radians(10))


Z = np.zeros(3)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda robot: robot.inverse_dynamics(Z, Z, np.zeros(4)), "`a` has shape (4,), but this robot needs (3,)"),
        (lambda robot: robot.inverse_dynamics(np.zeros((3, 5)), Z, Z), "`q` has shape (3, 5)"),
        (lambda robot: robot.inverse_dynamics(np.zeros((2, 3)), np.zeros((5, 3)), Z), "`q` has 2 rows, but `v` has 5"),
        (lambda robot: robot.forward_dynamics(Z, [Z, [0, np.nan, 0]], Z), "v[1, 1] is NaN"),
        (lambda robot: robot.mass_matrix([0, np.inf, 0]), "q[1] is inf"),
        (lambda robot: robot.mass_matrix(["a", "b", "c"]), "must be an array of real numbers"),
        (lambda robot: robot.mass_matrix([[0, 0, 0], [0]]), "must be an array of real numbers"),
        (lambda robot: robot.mass_matrix(Z + 1j), "it holds complex128"),
        (lambda robot: robot.mass_matrix(None), "must be an array of real numbers"),
        (lambda robot: robot.pose(Z, "flang"), "did you mean `flange`?"),
        (lambda robot: robot.rollout(Z, Z, Z, step=-1), "`step` must be a time above zero"),
        (lambda robot: robot.rollout(Z, Z, Z, integrator="rk5"), '"euler" or "rk4"'),
        (lambda robot: robot.inverse_dynamics(Z, Z, Z, threads=0), "`threads` must be 1 or more"),
    ],
)
def test_faults_in_arguments(call, words):
    with pytest.raises(robsim.InputError, match=re.escape(words)):
        call(robsim.Robot.load(SCENARIOS / "arm3.urdf"))


def test_results_that_do_not_exist_are_not_returned_as_nan():
    free = robsim.Robot.load(SCENARIOS / "arm3.urdf", base="free")
    with pytest.raises(robsim.InputError, match=re.escape("q[3:7] is all zeros")):
        free.pose(np.zeros(10), "flange")
    with pytest.raises(robsim.SimulationError, match="diverged"):
        free.rollout(free.neutral, np.full(9, 50.0), np.zeros(9), step=0.5)
    with pytest.warns(robsim.InputWarning):
        weightless = robsim.Robot.load(SCENARIOS.parent / "robot-files/inertial-zero-mass-leaf/robot.urdf")
    with pytest.raises(robsim.InputError, match="link `pointer` can move with no mass"):
        weightless.forward_dynamics(Z, Z, Z)


def test_any_layout_of_array_gives_the_same_result():
    robot, q = robsim.Robot.load("puma560"), np.arange(60.0).reshape(10, 6)
    expected = np.array([robot.inverse_dynamics(row, q[0], q[1]) for row in q])
    for same in (np.asfortranarray(q), q.astype(int), q.astype(">f8"), q.tolist(), np.repeat(q, 2, axis=1)[:, ::2]):
        assert np.array_equal(robot.inverse_dynamics(same, q[0], q[1]), expected)
    assert robot.mass_matrix(q[:0]).shape == (0, 6, 6)
    assert robot.reactions(q[:1], q[0], q[0])["elbow"].shape == (1, 6)


HOSTILE = ["nan", "-1", "0", "1e30", "1e-300", '""', "[]", "{}", "true", '"é"', "99999999999999999999", "<", '"1 m"']


def mutated(rng, text):
    """The text with a few of its words replaced, repeated or dropped."""
    words = re.findall(r'"[^"\n]*"|[\w.+-]+|\s+|.', re.sub(r" +# .*", "", text))
    for _ in range(rng.randint(1, 2)):
        place = rng.choice([index for index, word in enumerate(words) if len(word.strip()) > 1 or word.isdigit()])
        hostile = rng.choice(HOSTILE)
        words[place] = rng.choice([hostile, '"' + hostile.strip('"') + '"', rng.choice(words), ""])
    return "".join(words)


@pytest.mark.parametrize("sample", ["pick-and-place", "puma560", "free-flyer.toml", "arm3.urdf"])
def test_mutated_files_load_or_are_refused(robsim_cli, scenario, tmp_path, sample):
    text = (SCENARIOS / sample).read_text() if "." in sample else robsim_cli("list", sample).stdout
    rng, loaded = random.Random(sample), 0
    for _ in range(400):
        (tmp_path / "mutant").write_text(mutated(rng, text), encoding="utf-8")
        # A panic is a BaseException, and would pass through.
        with warnings.catch_warnings(), contextlib.suppress(robsim.InputError, robsim.SimulationError):
            warnings.simplefilter("ignore")
            sim = robsim.Simulation.load(tmp_path / "mutant")
            sim.step(20)
            assert all(np.isfinite(sim[path]).all() for path in sim.signals)
            loaded += 1
    assert 0 < loaded < 400


def test_a_damaged_recording_opens_or_is_refused(tmp_path):
    robsim.run(SCENARIOS / "arm-loads.toml", out=tmp_path, set={"recording.period": 0.1})
    whole, rng, opened = (tmp_path / "run.mcap").read_bytes(), random.Random(0), 0
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] = rng.randrange(256)
        (tmp_path / "run.mcap").write_bytes(damaged)
        with warnings.catch_warnings(), contextlib.suppress(robsim.InputError):
            warnings.simplefilter("ignore")
            opened += len(robsim.Run.load(tmp_path).time) > 0
    assert 0 < opened < 300
