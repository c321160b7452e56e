"""The timing of paths, against toppra, Ruckig and closed forms."""

import numpy as np
import pinocchio as pin
import pytest
import robsim
import ruckig
import toppra
from peer import UR5
from rigs import ARM_JOINTS, arm, rig
from scipy.interpolate import CubicSpline

pytestmark = pytest.mark.filterwarnings("ignore::robsim.InputWarning")
MODEL = pin.buildModelFromUrdf(str(UR5))


def ur5(scenario, **limits):
    rows = [{key: float(values[joint]) for key, values in limits.items()} for joint in range(6)]
    keys = {
        f"robots.arm.joints.{name}.limits.{key}": own
        for name, row in zip(MODEL.names[1:], rows, strict=True)
        for key, own in row.items()
    }
    return robsim.Planner.load(scenario(f"robots.arm = {{ model = '{UR5}', self_collision = false }}"), set=keys)


def samples(trajectory, count=20_000):
    return trajectory.at(np.linspace(0, trajectory.duration, count))


def efforts(q, v, a, data=MODEL.createData()):  # noqa: B008
    return np.array([pin.rnea(MODEL, data, *own) for own in zip(q, v, a, strict=True)]).reshape(np.shape(q))


@pytest.mark.parametrize("seed", range(8))
def test_it_is_as_fast_as_toppra_and_breaks_no_limit(scenario, seed):
    random = np.random.default_rng(seed)
    points, speed, effort = random.uniform(-2, 2, (5, 6)), random.uniform(1.5, 4, 6), MODEL.effortLimit * 0.5
    acceleration = random.uniform(3, 12, 6) * (1, 1000)[seed % 2]
    knots = np.linspace(0, 1, len(points))
    # So many points make our spline theirs, whose ends are of another kind.
    same = CubicSpline(knots, points)(np.linspace(0, 1, 41))
    ours = ur5(scenario, speed=speed, acceleration=acceleration, effort=effort).trajectory(same, spline=True)
    constraints = [
        toppra.constraint.JointVelocityConstraint(speed),
        toppra.constraint.JointAccelerationConstraint(acceleration),
        toppra.constraint.JointTorqueConstraint(
            lambda *own: efforts(*np.atleast_2d(*own))[0], np.column_stack([-effort, effort]), np.zeros(6)
        ),
    ]
    path = toppra.SplineInterpolator(knots, points)
    theirs = toppra.algorithm.TOPPRA(constraints, path, gridpoints=np.linspace(0, 1, 1000)).compute_trajectory(0, 0)
    assert ours.duration == pytest.approx(theirs.duration, rel=0.01)
    q, v, a = samples(ours)
    curve = CubicSpline(knots, points)(np.linspace(0, 1, 20_000))
    assert max(np.linalg.norm(curve - own, axis=1).min() for own in q[::500]) < 2e-3
    used = [
        np.abs(values / limits).max() for values, limits in [(v, speed), (a, acceleration), (efforts(q, v, a), effort)]
    ]
    assert 0.999 < max(used) <= 1


def test_a_trajectory_is_consistent_and_starts_and_ends_at_rest(scenario):
    way = np.random.default_rng(0).uniform(-1, 1, (4, 6))
    for options in ({}, {"jerk": 200}, {"profile": "least_energy", "time": 4}):
        trajectory = ur5(scenario).trajectory(way, **options)
        (q, v, a), step = samples(trajectory, 50_001), trajectory.duration / 50_000
        assert q[[0, -1]] == pytest.approx(way[[0, -1]], abs=1e-9)
        assert np.abs(v[[0, -1]]).max() < 1e-12
        assert q[0] + np.cumsum(v[1:] + v[:-1], axis=0) * step / 2 == pytest.approx(q[1:], abs=1e-4)
        assert np.cumsum(a[1:] + a[:-1], axis=0) * step / 2 == pytest.approx(v[1:], abs=0.03)


@pytest.mark.parametrize(("distance", "jerk"), [(3, 20), (3, 500), (0.5, 20), (0.05, 100), (1, 3)])
def test_with_a_limit_of_jerk_a_line_takes_what_ruckig_needs(scenario, distance, jerk):
    ours = ur5(scenario, speed=[2] * 6, acceleration=[5] * 6).trajectory(
        np.outer([0, distance], np.eye(6)[5]), jerk=jerk
    )
    wanted, theirs = ruckig.InputParameter(1), ruckig.Trajectory(1)
    wanted.current_position, wanted.target_position = [0], [distance]
    wanted.max_velocity, wanted.max_acceleration, wanted.max_jerk = [2], [5], [jerk]
    ruckig.Ruckig(1).calculate(wanted, theirs)
    assert theirs.duration <= ours.duration < 1.02 * theirs.duration


@pytest.mark.parametrize("seed", range(3))
def test_jerk_is_limited_along_corners(scenario, seed):
    planner, way = ur5(scenario, acceleration=[10] * 6), np.random.default_rng(seed).uniform(-1.5, 1.5, (4, 6))
    smooth = planner.trajectory(way, jerk=60)
    q, v, a = samples(smooth)
    assert np.abs(np.diff(a, axis=0)).max() / (smooth.duration / 19_999) <= 60
    assert np.abs(a).max() <= 10
    assert np.abs(v / MODEL.velocityLimit).max() <= 1
    assert np.abs(efforts(q, v, a) / MODEL.effortLimit).max() <= 1
    assert 1 < smooth.duration / planner.trajectory(way).duration < 1.6


def test_the_least_heat_for_a_flywheel_is_a_cubic(scenario):
    trajectory = robsim.Planner.load(rig(scenario, "", "")).trajectory([[0], [2]], "least_energy", time=4)
    x = np.linspace(0, 1, 50)
    assert trajectory.at(4 * x)[0][:, 0] == pytest.approx(2 * x**2 * (3 - 2 * x), abs=1e-4)


def test_against_gravity_least_energy_beats_other_profiles(scenario):
    def heat(profile):
        move = f"task = [{{ do = 'move_joints', to.shaft = 1.5, time = 2, profile = '{profile}' }}]"
        return (
            robsim.size(rig(scenario, "", move, lever=0.5, robot="start.shaft = -1.5")).summary["robots"]["rig"][
                "joints"
            ]["shaft"]["rms_effort"]
            ** 2
        )

    assert heat("least_energy") < 0.9 * min(heat("quintic"), heat("trapezoid"))


def test_least_disturbance_asks_least_of_the_base(scenario):
    def torque(profile):
        move = f"{{ do = 'move_joints', to = {{ waist = 1.5, elbow = -0.2 }}, time = 8, profile = '{profile}' }}"
        bus = "robots.bus = { model = 'satellite', base = 'free' }"
        run = robsim.size(
            arm(scenario, "base.on = 'bus/deck'\npayload.mass = 5", f"world.gravity = 0\ntask = [{move}]\n{bus}")
        )
        return np.sum(np.diff(run["bus/base/momentum_to_store"], axis=0) ** 2)

    assert torque("least_disturbance") < min(0.75 * torque("quintic"), 0.9 * torque("trapezoid"))


def test_the_fastest_move_of_a_task_runs_within_the_limits_with_friction_and_a_load(scenario):
    robot = (
        "[robots.arm]\nmodel = 'puma560'\npayload.mass = 4\nstart = { shoulder = 1, elbow = -2.8, wrist_bend = -1.4 }\n"
    )
    moves = [
        "do = 'move_joints'\nby = { waist = 2, shoulder = -0.8, wrist_roll = 1 }",
        "do = 'move_tool'\nby.position = [0, 0, 0.3]\nspeed = 0.25",
    ]
    run = robsim.run(scenario(robot + "".join(f"[[task]]\n{own}\n" for own in moves)))
    joints = run.summary["robots"]["arm"]["joints"]
    assert run.summary["passed"], run.summary["failures"]
    assert max(joints[own]["peak_effort"] / joints[own]["effort_limit"] for own in ARM_JOINTS[:3]) > 0.99
    assert run["arm/tool/velocity/linear"][run.time > run.summary["steps"][1]["start"]].max() == pytest.approx(
        0.25, rel=1e-3
    )


@pytest.mark.parametrize(
    ("limits", "options", "words"),
    [
        ("{ speed = 1 }", {}, "no limit that bounds its acceleration"),
        ("{ effort = 2 }", {}, "needs 4.905 N·m just for its load"),
        ("{ effort = 20 }", {"profile": "least_energy", "time": 0.1}, "takes .* at least"),
        ("{ effort = 20 }", {"profile": "least_disturbance", "time": 1}, "no free base"),
    ],
)
def test_what_cannot_be_timed_is_told(scenario, limits, options, words):
    planner = robsim.Planner.load(rig(scenario, "", "", lever=0.5, robot=f"joints.shaft.limits = {limits}"))
    with pytest.raises(robsim.PlanningError, match=words):
        planner.trajectory([[0], [1]], **options)


def test_with_no_blend_it_stops_at_each_waypoint(scenario):
    planner, way = ur5(scenario, speed=[2] * 6, acceleration=[5] * 6), np.outer([0, 0.5, 0], np.eye(6)[5])
    assert samples(planner.trajectory(way))[0].max() < 0.4
    exact = planner.trajectory(way, blend=0)
    q, _, a = samples(exact)
    assert (q.max(), exact.duration) == pytest.approx((0.5, 4 * np.sqrt(0.5 / 5)), rel=0.02)
    assert np.abs(a).max() <= 5
