"""Inverse kinematics. Pinocchio judges every answer."""

import numpy as np
import pinocchio as pin
import pytest
import robsim
from peer import EXAMPLE_ROBOTS, UR5, load_quietly
from scenes import fixed
from scipy.optimize import minimize

PANDA = EXAMPLE_ROBOTS / "panda_description/urdf/panda.urdf"


class Arm:
    def __init__(self, urdf, tool):
        self.robot, self.tool, self.model = load_quietly(urdf), tool, pin.buildModelFromUrdf(str(urdf))
        self.data, count = self.model.createData(), self.robot.nq
        self.lower, self.upper = self.model.lowerPositionLimit[:count], self.model.upperPositionLimit[:count]

    def pose(self, q):
        pin.framesForwardKinematics(self.model, self.data, np.resize(q, self.model.nq))
        return self.data.oMf[self.model.getFrameId(self.tool)].homogeneous

    def miss(self, q, pose):
        own = np.linalg.inv(pose) @ self.pose(q)
        return max(np.linalg.norm(own[:3, 3]), np.linalg.norm(pin.log3(own[:3, :3])))

    def allows(self, q):
        return np.all((self.lower <= q) & (q <= self.upper))

    def random(self, count):
        return np.random.default_rng(0).uniform(self.lower, self.upper, (count, len(self.lower)))


@pytest.fixture(scope="module")
def arms(tmp_path_factory, robsim_cli):
    puma = tmp_path_factory.mktemp("puma") / "puma.urdf"
    assert robsim_cli("convert", "puma560", puma).returncode == 0
    return {"UR5": Arm(UR5, "tool0"), "Panda": Arm(PANDA, "panda_hand"), "PUMA": Arm(puma, "flange")}


@pytest.mark.parametrize("name", ["UR5", "Panda", "PUMA"])
def test_nearly_all_reachable_poses_are_solved(arms, name):
    arm, solved = arms[name], 0
    for pose in map(arm.pose, arm.random(10_000)):
        q = arm.robot.inverse_kinematics(pose, arm.tool)
        assert q is None or (arm.allows(q) and arm.miss(q, pose) < 1e-6)
        solved += q is not None
    assert solved >= 9990


def test_a_spherical_wrist_has_eight_solutions_the_nearest_first(arms):
    arm, near = arms["UR5"], np.array([0.3, -1.2, 1.4, -1.0, 1.1, 0.5])
    found = arm.robot.inverse_kinematics_solutions(arm.pose(near + 0.02), arm.tool, near=near, count=20)
    assert len(found) == 8
    assert found[0] == pytest.approx(near + 0.02, abs=1e-5)
    assert np.all(np.diff(np.linalg.norm(found - near, axis=1)) >= 0)
    assert max(arm.miss(q, arm.pose(near + 0.02)) for q in found) < 1e-6


def test_a_redundant_arm_comes_as_near_as_an_optimiser_gets_it(arms):
    arm = arms["Panda"]
    for q in arm.random(12):
        pose, near = arm.pose(q), np.clip(q + np.r_[np.cos(np.arange(7)) * 0.3, 0], arm.lower, arm.upper)
        still = {"type": "eq", "fun": lambda own, pose=pose: pin.log6(np.linalg.inv(pose) @ arm.pose(own)).vector}
        bounds = np.column_stack([arm.lower, arm.upper])
        best = minimize(
            lambda own, near=near: np.sum((own - near) ** 2), q, constraints=still, bounds=bounds, tol=1e-12
        )
        ours = arm.robot.inverse_kinematics(pose, arm.tool, near=near)
        assert arm.miss(ours, pose) < 1e-6
        assert np.linalg.norm(ours - near) <= np.sqrt(best.fun) + 1e-3


def test_what_is_left_free_is_not_held(arms):
    arm, near = arms["UR5"], np.array([0.3, -1.2, 1.4, -1.0, 1.1, 0.5])
    pose = arm.pose(np.add(near, [0, 0, 0, 0, 0, 1]))
    assert arm.robot.inverse_kinematics(pose, arm.tool, near=near, free="rz") == pytest.approx(near, abs=1e-5)
    for q in arm.random(50):
        pose = arm.pose(q)
        reached = arm.pose(arm.robot.inverse_kinematics(pose, arm.tool, free=["z", "rz"]))
        assert (np.linalg.inv(pose) @ reached)[:2, 2:] == pytest.approx(np.zeros((2, 2)), abs=1e-6)
        assert arm.pose(arm.robot.inverse_kinematics(pose[:3, 3], arm.tool))[:3, 3] == pytest.approx(
            pose[:3, 3], abs=1e-6
        )


def test_slides_mimic_joints_and_a_free_base(scenario):
    joints = [
        ("rail", "type = 'prismatic'\naxis = [0, 1, 0]"),
        ("a", ""),
        ("b", "mimic = { joint = 'a', multiplier = -0.5 }"),
        ("c", ""),
    ]
    text = "".join(
        f"[[joints]]\nname = '{name}'\nposition = [0.3, 0, 0.1]\nlink.name = '{name}_link'\nlink.mass = 1\n{more}\n"
        for name, more in joints
    )
    robot = load_quietly(scenario("base.mass = 1\n" + text), "free")
    q = np.r_[1, 2, 3, 0.5, 0.5, 0.5, 0.5, 0.4, 2.5, -1]
    pose = robot.pose(q, "c_link")
    assert robot.inverse_kinematics(pose, "c_link", near=np.r_[q[:7], q[7:] + 0.3]) == pytest.approx(q, abs=1e-5)


@pytest.mark.parametrize(
    ("pose", "words"),
    [
        ([2, 0, 0.25], "the position is out of its reach, and it comes within 0.9 m"),
        ([1.05, 0, 0.25, 0, 0, 1, 0], "it can reach the position, but not with that orientation"),
        ([1.05 - 0.13, 0, 0.25 + 0.05, 0, -np.sin(1.2), 0, np.cos(1.2)], "it comes within"),
    ],
)
def test_a_failure_says_how_near_it_came(pose, words):
    robot = robsim.Robot.load("arm6")
    assert robot.inverse_kinematics(pose, "flange") is None
    with pytest.raises(robsim.PlanningError, match=words):
        robot.inverse_kinematics_solutions(pose, "flange")


def test_a_failure_names_the_limit_that_stops_it(scenario):
    planner = robsim.Planner.load(
        scenario("robots.arm = { model = 'arm6', joints.waist.limits.position = [-0.5, 0.5] }")
    )
    with pytest.raises(robsim.PlanningError, match="the limit of `waist` stops it"):
        planner.inverse_kinematics([0.3, 0.95, 0.3])


def test_solutions_touch_nothing_on_request(scenario):
    robot, pose = "robots.arm.model = 'arm6'\n", [1, 0, 0.25, 0, 0, 0, 1]
    elbows = [
        robsim.Planner.load(scenario(robot + more)).inverse_kinematics(pose)[:, 1]
        for more in ("", fixed("beam", "{ box = [0.3, 0.3, 0.2] }", [0.4, 0, 0.5]))
    ]
    assert elbows[0].max() > 0.1
    assert elbows[1].max() < -0.1
    with pytest.raises(robsim.PlanningError, match=r"collides in every pose.*`arm/\w+` is .* into `beam`"):
        robsim.Planner.load(scenario(robot + fixed("beam", "{ box = [0.1, 0.1, 0.1] }", pose[:3]))).inverse_kinematics(
            pose
        )


@pytest.mark.parametrize(
    ("pose", "options", "words"),
    [
        (np.ones((4, 4)), {}, "is no pose"),
        (np.diag([1, 1, -1, 1]), {}, "is no pose"),
        ([1, 2], {}, "has 2 numbers"),
        ([0, 0, np.nan], {}, "number"),
        ([0, 0, 1, 0, 0, 0, 2], {}, "unit length"),
        ([0, 0, 1], {"free": "roll"}, "cannot be left free"),
        ([0, 0, 1], {"near": [0]}, "`near` has 1 numbers"),
    ],
)
def test_bad_arguments(pose, options, words):
    with pytest.raises(robsim.InputError, match=words):
        robsim.Robot.load("arm6").inverse_kinematics(pose, "flange", **options)
