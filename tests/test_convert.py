"""Robots written out as URDF and as TOML, read back by Pinocchio and by robsim."""

import numpy as np
import pinocchio as pin
import pytest
import robsim
from peer import EXAMPLE_ROBOTS, Peer, assert_close, load_quietly

NAMES = ["ur5_robot", "panda", "pr2", "kinova", "talos_reduced", "icub", "solo12", "baxter", "human"]
ODD = """format = 1
name = 'a "<&>" ${name}'
exclusions = [["base", "hand"]]
[[joints]]
type = "prismatic"
rpy = [0.3, "90 deg", 0.1]
axis = [1, 2, 3]
link = { position = [0.1, 0, 0], rpy = [1, 2, 3], density = 900, shapes = [{ ellipsoid = [0.1, 0.2, 0.3] }] }
[[joints]]
name = "ball"
type = "ball"
position = [0, 0.2, 0.3]
link = { name = "hand", mass = 2, shapes = [{ capsule = { radius = 0.05, length = 0.3 }, position = [0.1, 0.1, 0] }] }
"""


def assert_same_robot(ours, original, **options):
    assert ours.joint_names == original.joint_names
    q, v, a = (np.random.default_rng(0).uniform(-1, 1, size) for size in (original.nq, original.nv, original.nv))
    assert_close(ours.inverse_dynamics(q, v, a, **options), original.inverse_dynamics(q, v, a, **options), 1e-12)
    for link in original.link_names:
        assert_close(ours.pose(q, link), original.pose(q, link), 1e-12)
        try:
            bounds = original.collision_bounds(link)
        except robsim.InputError:
            continue
        assert_close(ours.collision_bounds(link), bounds, 1e-12)


@pytest.mark.parametrize("name", NAMES)
def test_a_round_trip_through_both_formats_changes_nothing(robsim_cli, tmp_path, name):
    urdf, toml, again = next(EXAMPLE_ROBOTS.rglob(f"{name}.urdf")), tmp_path / "a/robot.toml", tmp_path / "robot.urdf"
    assert robsim_cli("convert", urdf, toml).returncode == 0
    assert robsim_cli("convert", toml, "--to", "urdf", "--out", tmp_path).returncode == 0
    for written in (toml, again):
        assert_same_robot(load_quietly(written), load_quietly(urdf), drives=True)
    before, after = Peer(urdf), Peer(again)
    state = before.random_state(np.random.default_rng(1))
    assert_close(after.inverse_dynamics(*state), before.inverse_dynamics(*state))
    assert_close(after.model.effortLimit, before.model.effortLimit)


def test_a_dh_robot_becomes_a_urdf_and_is_told_what_it_loses(robsim_cli, tmp_path):
    result, puma = robsim_cli("convert", "puma560", tmp_path / "puma.urdf"), robsim.Robot.load("puma560")
    assert "no rotor inertia" in result.stderr
    assert "one friction for both directions" in result.stderr
    peer = Peer(tmp_path / "puma.urdf")
    q, v, a = peer.random_state(np.random.default_rng(0))
    assert_close(peer.inverse_dynamics(q, v, a), puma.inverse_dynamics(q, v, a))
    assert_close(peer.pose(q, "link3"), puma.pose(q, "link3"))
    assert robsim_cli("convert", "puma560", tmp_path / "puma.toml").returncode == 0
    assert_same_robot(load_quietly(tmp_path / "puma.toml"), puma, drives=True)


def test_what_urdf_lacks_is_made_of_what_it_has(robsim_cli, tmp_path):
    (tmp_path / "odd.toml").write_text(ODD)
    robot = robsim.Robot.load(tmp_path / "odd.toml")
    assert robsim_cli("convert", tmp_path / "odd.toml", tmp_path / "copy.toml").returncode == 0
    copy = robsim.Robot.load(tmp_path / "copy.toml")
    assert_same_robot(copy, robot)
    assert copy.collision_exclusions == [("base", "hand")]

    assert "three hinges" in robsim_cli("convert", tmp_path / "odd.toml", tmp_path / "odd.urdf").stderr
    peer, written = Peer(tmp_path / "odd.urdf"), load_quietly(tmp_path / "odd.urdf")
    assert peer.model.name == written.name == robot.name
    assert_close(peer.mass_matrix(np.zeros(4)), robot.mass_matrix(robot.neutral))
    for link in ("link1", "hand"):
        assert_close(written.collision_bounds(link), robot.collision_bounds(link))
    shapes = pin.buildGeomFromUrdf(peer.model, str(tmp_path / "odd.urdf"), pin.COLLISION, package_dirs=[str(tmp_path)])
    assert shapes.ngeoms == 4


def test_the_source_is_never_replaced(robsim_cli, tmp_path):
    (tmp_path / "odd.toml").write_text(ODD)
    assert robsim_cli("convert", "odd.toml", "--to", "toml", cwd=tmp_path).returncode == 2
    assert (tmp_path / "odd.toml").read_text() == ODD


def test_nothing_is_lost_without_a_word(robsim_cli, tmp_path):
    robsim_cli("new", tmp_path / "arm.toml", "--joint", "hinge, 1, 1")
    (tmp_path / "arm.urdf").write_text("mine")
    result = robsim_cli("convert", tmp_path / "arm.toml", tmp_path / "arm.urdf")
    assert "without its [[task]]" in result.stderr
    assert "arm.urdf.bak" in result.stderr
    assert (tmp_path / "arm.urdf.bak").read_text() == "mine"


def test_a_urdf_says_what_it_leaves_out_and_toml_needs_no_warning(robsim_cli, scenario, tmp_path):
    link = "link = {{ name = '{}', mass = 1, inertia = [1, 1, 1] }}".format
    drive = "drive = { controller.kp = 100, gear.ratio = 50, motor.mass = '120 kg' }"
    robot = scenario(f"tool = 'a'\n[[joints]]\nstart = 0.5\n{drive}\n{link('a')}\n[[joints]]\n{link('b')}")
    warnings = robsim_cli("convert", robot, tmp_path / "out.urdf").stderr
    assert [own for own in ("controller", "starting position", "the tool is `a`") if own not in warnings] == []
    robsim_cli("convert", robot, tmp_path / "out.toml", "--to", "urdf")
    assert robsim.Robot.load(tmp_path / "out.toml").mass == pytest.approx(122)
