"""URDF's rarer joints, the files that a robot names, and the limits on size."""

import re

import numpy as np
import pinocchio as pin
import pytest
import robsim
from conftest import SCENARIOS
from peer import EXAMPLE_ROBOTS, assert_close, load_quietly

ARM3 = (SCENARIOS / "arm3.urdf").read_text()
BOX = '<box size="0.4 0.06 0.06"/></geometry></visual>'
TETRAHEDRON = "v 0 0 0\nv {0} 0 0\nv 0 {0} 0\nv 0 0 {0}\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def with_mesh(address):
    return ARM3.replace(BOX, f'{BOX}<collision><geometry><mesh filename="{address}"/></geometry></collision>')


def with_waist(kind):
    limit = '<axis xyz="0 0 1"/>\n    <limit lower="-3" upper="3" effort="150" velocity="2.5"/>'
    return ARM3.replace('"waist" type="revolute"', f'"waist" type="{kind}"').replace(limit, '<axis xyz="0 0 1"/>')


def test_a_floating_joint_is_pinocchios(tmp_path):
    urdf = write(tmp_path / "arm.urdf", with_waist("floating"))
    model, rng = pin.buildModelFromUrdf(str(urdf)), np.random.default_rng(0)
    q, (v, a) = pin.normalize(model, rng.normal(size=9)), rng.normal(size=(2, 8))
    assert_close(robsim.Robot.load(urdf).inverse_dynamics(q, v, a), pin.rnea(model, model.createData(), q, v, a))


def test_a_planar_joint_is_two_slides_and_a_turn(tmp_path):
    urdf = write(tmp_path / "arm.urdf", with_waist("planar"))
    robot, model, (x, y, angle) = robsim.Robot.load(urdf), pin.buildModelFromUrdf(str(urdf)), (0.3, -0.2, 0.7)
    assert robot.joint_names[:3] == ["waist_x", "waist_y", "waist_angle"]
    # Pinocchio's velocity is in the moving axes.
    to_own = np.eye(5)
    to_own[:2, :2] = [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    theirs = pin.crba(model, model.createData(), np.array([x, y, np.cos(angle), np.sin(angle), 0.4, 0.5]))
    assert_close(robot.mass_matrix([x, y, angle, 0.4, 0.5]), to_own.T @ theirs @ to_own)


def test_a_ball_joint_swings_as_a_conical_pendulum(scenario, tmp_path):
    link = "link = { mass = 1, center = [0.6, 0, -0.8], inertia = [1e-9, 1e-9, 1e-9] }"
    write(tmp_path / "cone.toml", f'format = 1\n[[joints]]\ntype = "ball"\n{link}')
    robot, rate = robsim.Robot.load(tmp_path / "cone.toml"), np.sqrt(9.81 / 0.8)
    q, _ = robot.rollout(robot.neutral, [0, 0, rate], [0, 0, 0], integrator="rk4")
    assert robot.pose(q, "link1")[:3, :3] @ [0.6, 0, -0.8] == pytest.approx(
        [0.6 * np.cos(rate), 0.6 * np.sin(rate), -0.8]
    )

    write(tmp_path / "cone.toml", f'format = 1\n[[joints]]\ntype = "ball"\ndrive.friction.viscous = 2\n{link}')
    run = robsim.run(
        scenario(
            'duration = 20\nstep = 0.01\n[robots.cone]\nmodel = "cone.toml"\nlinks.link1.inertia = [0.1, 0.1, 0.1]'
        )
    )
    assert run["world/potential_energy"][-1] == pytest.approx(-9.81, abs=1e-6)


@pytest.mark.parametrize("place", ["around", "workspace", "ROS_PACKAGE_PATH", "AMENT_PREFIX_PATH", "stated"])
def test_packages_are_found_with_no_ros(tmp_path, monkeypatch, place):
    folders = {
        "around": "ws/src/arm/renamed",
        "workspace": "ws/src/vendor/robots/renamed",
        "AMENT_PREFIX_PATH": "far/opt/share/parts",
    }
    package = tmp_path / folders.get(place, "far/opt/renamed")
    write(package / "package.xml", "<package><!-- <name>old</name> --><name> parts </name></package>")
    write(package / "meshes/tip.obj", TETRAHEDRON.format(0.1))
    urdf = write(tmp_path / "ws/src/arm/description/urdf/arm.urdf", with_mesh("package://parts/meshes/tip.obj"))
    if place.isupper():
        monkeypatch.setenv(place, f"{tmp_path / 'nowhere'}:{tmp_path / 'far/opt'}")
    robot = robsim.Robot.load(urdf, packages={"parts": package} if place == "stated" else None)
    assert robot.collision_bounds("forearm")[1] == pytest.approx([0.1] * 3)


@pytest.mark.parametrize(
    ("address", "size", "words"),
    [
        ("package://renamed/meshes/tip.obj", 0.1, "does not exist, so"),
        ("C:\\Users\\cad\\arm\\meshes\\tip.obj", 0.1, "does not exist, so"),
        ("MESHES/Tip.OBJ", 0.1, "does not exist, so"),
        ("meshes/tip.obj", 100, "a mesh of link `forearm` is 173.2 m across"),
        ("meshes/tip.obj", 1e-4, "remove its scale"),
    ],
)
def test_a_mesh_that_is_not_quite_right_is_used_with_a_warning(tmp_path, address, size, words):
    write(tmp_path / "meshes/tip.obj", TETRAHEDRON.format(size))
    with pytest.warns(robsim.InputWarning, match=words):
        robot = robsim.Robot.load(write(tmp_path / "arm.urdf", with_mesh(address)))
    assert robot.collision_bounds("forearm")[1] == pytest.approx([size] * 3)


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ('<axis xyz="0 0 1"/>', "<axis><xyz>0 0 1</xyz></axis>", "inside <axis> is not used"),
        ('<origin xyz="0.17 0 0.01"/>', "<pose>0.17 0 0.01 0 0 0</pose>", "URDF has <origin"),
        ('<link name="flange"/>', '<link name="flange"><joint name="j" type="fixed"/></link>', "no part of the robot"),
        ('ixx="0.003" iyy="0.033" izz="0.032"', 'ixx="3000" iyy="33000" izz="32000"', "`forearm` has an inertia far"),
        ("0.17 0 0.01", "170 0 10", "`forearm` has its centre of mass far"),
        ("0.45 -0.08 0", "450 -80 0", "`forearm` is very far"),
        ('"2.4"', '"0"', "`forearm` has inertia but no mass"),
        ('rpy="0 1.5707963267948966 0"', 'rpy="0 90 0"', "90 radians"),
    ],
)
def test_slips_that_change_the_physics_get_a_warning(tmp_path, right, wrong, words):
    with pytest.warns(robsim.InputWarning, match=words):
        robsim.Robot.load(write(tmp_path / "arm.urdf", ARM3.replace(right, wrong)))


def test_a_declared_encoding_empty_attributes_and_commas_are_taken(tmp_path):
    text = ARM3.replace('"1.0"?>', '"1.0" encoding="GB2312"?>').replace('"elbow"', '"肘关节"')
    text = text.replace('xyz="0.45 -0.08 0"', 'xyz="0.45,-0.08,0" rpy=""') + "\x1a"
    (tmp_path / "arm.urdf").write_bytes(text.encode("gb2312"))
    robot, clean = robsim.Robot.load(tmp_path / "arm.urdf"), robsim.Robot.load(SCENARIOS / "arm3.urdf")
    assert robot.joint_names[2] == "肘关节"
    assert np.array_equal(robot.mass_matrix([1, 2, 3]), clean.mass_matrix([1, 2, 3]))


def test_a_network_address_is_not_opened(tmp_path):
    with pytest.warns(robsim.InputWarning, match="only local files are read"):
        robsim.Robot.load(write(tmp_path / "arm.urdf", with_mesh("http://127.0.0.1:1/tip.obj")))


def test_srdf_exclusions_are_pinocchios():
    urdf, srdf = next(EXAMPLE_ROBOTS.rglob("panda.urdf")), next(EXAMPLE_ROBOTS.rglob("panda.srdf"))
    model = pin.buildModelFromUrdf(str(urdf))
    shapes = pin.buildGeomFromUrdf(model, str(urdf), pin.COLLISION, package_dirs=[str(EXAMPLE_ROBOTS.parents[1])])
    links = [model.frames[shape.parentFrame].name for shape in shapes.geometryObjects]
    shapes.addAllCollisionPairs()
    before = {frozenset([links[pair.first], links[pair.second]]) for pair in shapes.collisionPairs}
    pin.removeCollisionPairs(model, shapes, str(srdf))
    removed = before - {frozenset([links[pair.first], links[pair.second]]) for pair in shapes.collisionPairs}
    assert len(removed) > 10
    assert set(map(frozenset, load_quietly(urdf, srdf=srdf).collision_exclusions)) & before == removed


def test_check_lists_a_robots_faults_together(robsim_cli, tmp_path):
    text = ARM3
    for right, wrong in [
        ('"4.2"', '"-4.2"'),
        ('"0 0.12 0.12"', '"0 0.12"'),
        ('<parent link="upper_arm"', '<parent link="uper_arm"'),
    ]:
        text = text.replace(right, wrong)
    result = robsim_cli("check", write(tmp_path / "arm.urdf", text))
    assert (result.returncode, result.stdout) == (2, "3 errors, 0 warnings.\n")
    assert "did you mean `upper_arm`?" in result.stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<robot>" + "<a>" * 100_000, "nest deeper"),
        ("<robot>" + "".join(f'<link name="{index}"/>' for index in range(10_001)) + "</robot>", "10000 links"),
        ("format = 1\nbase = " + "[" * 100_000, "recurs"),
        ("<robot>" + "<a/>" * 2_100_000 + "</robot>", "more elements"),
        ("<robot>" + " " * (65 << 20), "larger than the limit"),
    ],
    ids=["nesting", "links", "toml", "elements", "size"],
)
def test_limits_are_refused(tmp_path, text, words):
    with pytest.raises(robsim.InputError, match=words):
        robsim.Robot.load(write(tmp_path / "robot", text))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (with_waist("revolute"), "`waist` has no <limit>"),
        (ARM3.replace('velocity="2.5"', 'velocity="180"'), "looks like degrees a second"),
        (
            re.sub('(name="elbow" type=)"revolute"(.*?upper=)"[^"]*"', r'\1"prismatic"\2"400"', ARM3, flags=re.DOTALL),
            "looks like millimetres",
        ),
    ],
)
def test_limits_in_the_wrong_unit_or_left_out_get_a_warning(tmp_path, text, words):
    with pytest.warns(robsim.InputWarning, match=words):
        robsim.Robot.load(write(tmp_path / "arm.urdf", text))


def test_masses_that_a_scenario_gives_end_the_warning_of_none(scenario, tmp_path):
    joint = "<joint name='j' type='continuous'><parent link='a'/><child link='b'/></joint>"
    write(tmp_path / "r.urdf", f"<robot name='r'><link name='a'/><link name='b'/>{joint}</robot>")
    with pytest.warns(robsim.InputWarning, match="has any mass"):
        robsim.Simulation.load(scenario("robots.r.model = 'r.urdf'"))
    given = "duration = 0.01\nrobots.r = { model = 'r.urdf', links.b = { mass = 1, inertia = [1, 1, 1] } }"
    assert robsim.run(scenario(given)).summary["warnings"] == []
