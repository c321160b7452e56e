"""Starting a robot with `robsim new`, and refining one with shapes, densities and a scenario's changes."""

import json
import subprocess

import numpy as np
import pytest
import robsim
from conftest import SCENARIOS
from peer import EXAMPLE_ROBOTS, Peer, assert_close

JOINTS = ["swivel, 20 cm, 4 kg", "hinge, 50 cm, 3 kg, 1,5 kg", "slide, 12 in, 2 lb"]
FLAGS = [word for joint in JOINTS for word in ("--joint", joint)]
ARM = '[robots.arm]\nmodel = "arm3.urdf"\n'


def test_a_sketch_runs_and_has_the_stated_masses_and_lengths(robsim_cli, tmp_path):
    assert robsim_cli("new", "arm", *FLAGS, "--payload", "2 kg", cwd=tmp_path).returncode == 0
    result = robsim_cli("run", "arm.toml", cwd=tmp_path)
    assert result.returncode == 0
    assert "warning" not in result.stderr
    robot, slide = robsim.Robot.load(tmp_path / "arm.toml"), 0.907185
    assert robot.mass == pytest.approx(4 + 3 + 1.5 + slide + 2)
    level = robot.inverse_dynamics([0, np.pi / 2, 0], [0] * 3, [0] * 3)[1]
    assert level == pytest.approx(-9.81 * (3 * 0.25 + slide * (0.5 + 0.1524) + 2 * 0.8048), rel=1e-6)
    assert "exists already" in robsim_cli("new", "arm.toml", *FLAGS, cwd=tmp_path).stderr


def test_answers_give_the_same_file_as_flags_and_slips_are_asked_again(robsim_cli, robsim_command, tmp_path):
    answers = "many\n\n" + "\n20 kg\n20 cm\n4 kg\n\n" + "?\nh\n50 cm\n3\n1.5 kg\n" + "s\nslide\n12 in\n2 lb\n\n" + "\n"
    command = [*robsim_command, "new", tmp_path / "asked/arm.toml"]
    result = subprocess.run(command, input=answers, capture_output=True, text=True, check=False)
    assert result.returncode == 0
    assert "as an elbow does" in result.stderr
    assert "`kg` measures a mass" in result.stderr
    robsim_cli("new", tmp_path / "arm.toml", *FLAGS)
    assert (tmp_path / "asked/arm.toml").read_text() == (tmp_path / "arm.toml").read_text()
    cut_short = subprocess.run([*command[:-1], tmp_path / "b.toml"], input=b"2\n", capture_output=True, check=False)
    assert cut_short.returncode == 2


@pytest.mark.parametrize("name", ["panda.urdf", "ur5_robot.urdf", "xarm7.urdf"])
def test_a_new_scenario_for_a_vendors_robot_passes(robsim_cli, tmp_path, name):
    assert robsim_cli("new", tmp_path / "job.toml", "--robot", next(EXAMPLE_ROBOTS.rglob(name))).returncode == 0
    summary = json.loads(robsim_cli("size", tmp_path / "job.toml", "--json").stdout)
    assert summary["passed"]
    assert all(joint["peak_speed"] > 0 for joint in summary["robots"]["arm"]["joints"].values())


def test_shapes_and_densities_give_mass_centre_and_inertia(tmp_path):
    corners = [(x, y, z) for x in (0, 100) for y in (0, 200) for z in (0, 300)]
    faces = ["1 2 4 3", "5 7 8 6", "1 5 6 2", "3 4 8 7", "1 3 7 5", "2 6 8 4"]
    lines = [f"v {x} {y} {z}" for x, y, z in corners] + [f"f {face}" for face in faces]
    (tmp_path / "block.obj").write_text("\n".join(lines))
    mesh, box = 'mesh = { file = "block.obj", unit = "mm" }', "box = [0.1, 0.2, 0.3], position = [0.05, 0.1, 0.15]"
    links = [
        "mass = 6, center = [0.05, 0.1, 0.15], inertia = [0.065, 0.05, 0.025]",
        f'density = "1 g/cm^3", shapes = [{{ {mesh} }}]',
        f"mass = 6, shapes = [{{ {box} }}]",
        f"shapes = [{{ {mesh}, mass = 2 }}, {{ {box}, density = {4000 / 6} }}]",
    ]
    matrices = []
    for link in links:
        (tmp_path / "body.toml").write_text(f'format = 1\n[[joints]]\ntype = "floating"\nlink = {{ {link} }}')
        robot = robsim.Robot.load(tmp_path / "body.toml")
        matrices.append(robot.mass_matrix(robot.neutral))
        assert_close(matrices[-1], matrices[0], 1e-13)
    (tmp_path / "block.obj").write_text("\n".join(lines[:-1]))
    with pytest.warns(robsim.InputWarning, match="not closed"):
        robsim.Robot.load(tmp_path / "body.toml")


def test_a_scenario_changes_links_and_joints_as_editing_the_file_would(scenario, tmp_path):
    edited = (SCENARIOS / "arm3.urdf").read_text().replace('"2.4"', '"4.8"').replace("0.45 -0.08", "0.6 -0.08")
    edited = edited.replace(
        '"0.003" iyy="0.033" izz="0.032" ixy="0" ixz="0.001"', '"0.006" iyy="0.066" izz="0.064" ixy="0" ixz="0.002"'
    )
    (tmp_path / "edited.urdf").write_text(edited)
    changes = "links.forearm.mass = 4.8\njoints.elbow.position = [0.6, -0.08, 0]\n"
    run = robsim.size(scenario(ARM + changes + '[[task]]\ndo = "move_joints"\nto = { waist = 1, elbow = 1 }\ntime = 1'))
    q, v, a, tau = (
        np.array([run[f"arm/joints/{joint}/{signal}"][300] for joint in ("waist", "shoulder", "elbow")])
        for signal in ("position", "velocity", "acceleration", "effort")
    )
    assert_close(tau, Peer(tmp_path / "edited.urdf").inverse_dynamics(q, v, a))


@pytest.mark.parametrize(("side", "through_elbow"), [("child", 2), ("parent", 0)])
def test_a_joints_own_mass_weighs_on_the_joints_before_it(scenario, side, through_elbow):
    bare = robsim.Simulation.load(scenario(ARM))
    laden = robsim.Simulation.load(scenario(ARM + f'joints.elbow.mass = {{ mass = "2 kg", on = "{side}" }}'))
    for path, more in [("shoulder/effort", 2 * 0.45), ("elbow/effort", 0), ("elbow/reaction/fz", through_elbow)]:
        assert laden[f"arm/joints/{path}"] - bare[f"arm/joints/{path}"] == pytest.approx(9.81 * more, abs=1e-12)


def test_a_first_move_starts_where_the_robot_does(robsim_cli, scenario, tmp_path):
    joint = "name = 'j'\naxis = [0, 0, 1]\nstart = '-170 deg'\nlink = { mass = 1, inertia = [1, 1, 1] }"
    robot = scenario(f"[[joints]]\n{joint}\nlimits = {{ position = [-3, 3], speed = 1 }}", "r.toml")
    (tmp_path / "parts.csv").write_text("name,torque_constant,resistance\nown,0.1,1")
    robsim_cli("new", tmp_path / "job.toml", "--robot", robot, "--catalog", tmp_path / "parts.csv")
    run = robsim.run(tmp_path / "job.toml", set={"robots.arm.drives.j.motor": "own"})
    assert np.degrees(run["arm/joints/j/position"][[0, -1]]) == pytest.approx([-170, -140])
    refusal = robsim_cli("new", tmp_path / "other.toml", "--robot", robot, "--package", tmp_path)
    assert (refusal.returncode, "NAME=DIR" in refusal.stderr) == (2, True)


PANDA = EXAMPLE_ROBOTS / "panda_description/urdf/panda.urdf"


def test_where_zero_is_no_pose_a_first_move_starts_in_the_middle_and_a_bare_scenario_is_warned(
    robsim_cli, scenario, tmp_path
):
    robsim_cli("new", tmp_path / "job.toml", "--robot", PANDA)
    assert 'panda_joint4 = "-90 deg", panda_joint6 = "107 deg"' in (tmp_path / "job.toml").read_text(encoding="utf-8")
    checked = robsim_cli("check", tmp_path / "job.toml")
    assert (checked.returncode, "overlap" in checked.stderr, "outside" in checked.stderr) == (0, False, False)
    bare = scenario(f"duration = 1\nrobots.arm.model = '{PANDA}'")
    assert "start outside their ranges: `panda_joint4`\n" in robsim_cli("check", bare).stderr
    assert "outside" not in robsim_cli("check", PANDA).stderr


def test_a_joint_that_the_drive_for_all_does_not_suit_is_named_with_a_way_out(robsim_cli, scenario):
    text = ARM + 'drives."*" = { controller.kp = 1, amplifier.voltage_limit = 48 }\n'
    names = robsim.Robot.load(SCENARIOS / "arm3.urdf").joint_names
    text += "".join(f'drives.{name}.motor = "generic brushless 1.5 Nm"\n' for name in names[:2])
    refusal = robsim_cli("check", scenario(text)).stderr
    assert f"the motor of `{names[2]}` needs its `torque_constant`" in refusal
    remedy = refusal.partition("leave it out with: ")[2].splitlines()[0]
    assert robsim_cli("check", scenario(text + remedy)).returncode == 0
