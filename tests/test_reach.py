"""`robsim reach`, against envelopes whose size is known."""

import json

import numpy as np
import pytest
import robsim
import tomli
from scenes import G, fixed

ARM = "[robots.arm]\nmodel = 'arm6'\n"


def elbow_arm(scenario, more="", upper=0.6, fore=0.35, limits=("", "", ""), shape=""):
    """It has no shapes unless its tip is given one, and no mass to speak of."""
    axes, places = ["[0, 0, 1]", "[0, -1, 0]", "[0, -1, 0]"], [0, 0, upper]
    link = "link = { mass = 1e-6, inertia = [1e-9, 1e-9, 1e-9] }"
    joints = [f"name = 'j{n}'\naxis = {axes[n]}\nposition = [{places[n]}, 0, 0]\n{link}\n{limits[n]}" for n in range(3)]
    joints.append(f"name = 'end'\ntype = 'fixed'\nposition = [{fore}, 0, 0]\nlink.name = 'tip'\n{shape}")
    scenario("tool = 'tip'\n" + "".join(f"[[joints]]\n{own}\n" for own in joints), "elbow.toml")
    return scenario("robots.arm.model = 'elbow.toml'\n" + more)


def ball(radius):
    return 4 / 3 * np.pi * radius**3


def assert_volume(summary, exact):
    assert abs(summary["volume"] - exact) <= summary["volume_error"] < 0.01 * exact


@pytest.mark.parametrize(("upper", "fore"), [(0.6, 0.35), (0.5, 0.5), (1, 0.2), (12, 30)])
def test_a_spherical_shell(scenario, upper, fore):
    summary = robsim.reach(elbow_arm(scenario, "", upper, fore)).summary
    assert_volume(summary, ball(upper + fore) - ball(abs(upper - fore)))
    assert np.abs(summary["extent"]) == pytest.approx(np.full((2, 3), upper + fore), rel=0.01)


def test_limits_and_obstacles_take_their_share(scenario):
    limits = ("limits.position = [0, 1]", "", "limits.position = [0, '90 deg']")
    assert_volume(
        robsim.reach(elbow_arm(scenario, limits=limits)).summary, (ball(0.95) - ball(np.hypot(0.6, 0.35))) / np.pi
    )
    rock, tip = fixed("rock", "{ sphere.radius = 0.25 }", [0, 0.6, 0]), "link.shapes = [{ sphere.radius = 0.05 }]"
    assert_volume(robsim.reach(elbow_arm(scenario, rock, shape=tip)).summary, ball(0.95) - ball(0.25) - ball(0.3))


def test_with_one_orientation_the_envelope_is_that_of_the_wrist(scenario):
    free = "".join(f"joints.{own}.limits = 'none'\n" for own in robsim.Robot.load("arm6").joint_names)
    summary = robsim.reach(scenario(ARM + "self_collision = false\n" + free), orientation={"rpy": [0, 1, 0]}).summary
    assert_volume(summary, ball(0.97) - ball(0.03))


def test_some_joints_give_a_curve_or_a_surface(scenario, tmp_path):
    for joints, radii in [(["j0"], [0.95, 0.95]), (["j1", "j2"], [0.25, 0.95])]:
        summary = robsim.reach(elbow_arm(scenario), joints=joints, out=tmp_path / "out").summary
        points = np.loadtxt(tmp_path / "out/envelope.csv", delimiter=",", skiprows=1)[:, :3]
        assert (summary["volume"], summary["joints"]) == (0, joints)
        assert np.percentile(np.linalg.norm(points, axis=1), [0, 100]) == pytest.approx(radii, abs=0.005)
        assert np.linalg.matrix_rank(points, 1e-3) == 2


def test_the_colours_are_those_of_the_closed_form(scenario, tmp_path):
    robsim.reach(
        elbow_arm(scenario, limits=("", "limits.effort = 30", "limits.effort = 1000")), out=tmp_path / "out", cells=16
    )
    x, y, z, dexterity, margin, payload = np.loadtxt(tmp_path / "out/envelope.csv", delimiter=",", skiprows=1).T
    out = np.hypot(x, y)
    assert payload[out > 0.1] == pytest.approx(30 / G / out[out > 0.1], rel=1e-4)
    bend = np.arccos(np.clip((out**2 + z**2 - 0.6**2 - 0.35**2) / (2 * 0.6 * 0.35), -1, 1))
    fore = 0.35 * np.column_stack([np.cos(bend), np.sin(bend)])
    values = np.column_stack([out, np.linalg.svd(np.stack([np.add(fore, [0.6, 0]), fore], axis=1))[1]])
    assert margin == pytest.approx(values.min(axis=1) / 0.95, abs=2e-3)
    assert dexterity == pytest.approx(values.min(axis=1) / values.max(axis=1), abs=2e-3)


def test_each_target_that_is_not_reached_says_why(scenario, robsim_cli, tmp_path):
    poses = {"near": "[0.5, 0.3, 0.5]", "far": "[2, 0, 0.25]", "inside": "[0, -0.7, 0.3]", "caged": "[0.7, 0, 0.1]"}
    text = "".join(f"poses.{name}.position = {own}\n" for name, own in poses.items())
    text += "poses.backwards = { position = [0, 1.05, 0.25], rpy = [0, 0, '-90 deg'] }\n"
    file = scenario(text + ARM + fixed("block", "{ box = [0.2, 0.2, 0.2] }", [0, -0.7, 0.3]))
    result = robsim_cli("reach", file, "--cells", 8, "--json", "--out", tmp_path / "out")
    causes = {name: own["cause"] for name, own in json.loads(result.stdout)["targets"].items()}
    assert (result.returncode, causes["near"], causes["caged"]) == (1, None, None)
    assert "out of its reach, and it comes within 0.9 m" in causes["far"]
    assert "into `block`" in causes["inside"]
    assert "not with that orientation" in causes["backwards"]
    assert (
        robsim_cli("reach", file, "--cells", 8, "--target", "near", "--target", "-0.5,0,40 cm", cwd=tmp_path).returncode
        == 0
    )


def test_a_target_with_no_way_to_it_is_not_reached(scenario):
    walls = "".join(fixed(f"wall{n}", "{ box = [3, 0.01, 3] }", [x, 0, 0]) for n, x in enumerate([1.58, -1.58]))
    file = scenario(ARM + "start.waist = 1\n" + walls)
    summary = robsim.reach(file, joints=["waist", "elbow"], targets=[{"position": [0, -1.1, 0.25]}], cells=8).summary
    assert "it can be there, but no path was found" in summary["failures"][0]


def test_from_the_suggested_base_every_target_is_reached(scenario):
    targets = "reach.targets = [{ position = [2, 1, 0.4] }, { position = [2.9, 0.3, 0.2], rpy = [0, '90 deg', 0] }]\n"
    file = scenario(
        targets + "world.floor = true\n" + ARM + fixed("pillar", "{ box = [0.5, 0.5, 0.15] }", [2.4, 0.6, 0])
    )
    run = robsim.reach(file, cells=8)
    assert (run.summary["passed"], run.summary["base"]["targets"], run.summary["base"]["present_targets"]) == (
        False,
        2,
        0,
    )
    pasted = tomli.loads(next(line for line in str(run).splitlines() if line.startswith("base =")))["base"]
    assert robsim.reach(file, cells=8, set={"robots.arm.base": pasted}).summary["passed"]
    assert robsim.Simulation.load(file, set={"robots.arm.base": pasted}).distance("arm", "pillar") > 0
    bounded = robsim.reach(file, cells=8, base={"x": [0, 1.5], "y": [1, 1]}).summary["base"]
    assert (bounded["targets"], bounded["position"][1:], bounded["yaw"]) == (1, [1, 0], 0)


def test_threads_change_nothing():
    assert (
        robsim.reach("access-panel", cells=10, threads=1).summary
        == robsim.reach("access-panel", cells=10, threads=2).summary
    )


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        ({"cells": 1000}, "from 8 to 150"),
        ({"joints": "elbo"}, "did you mean `elbow`"),
        ({"targets": "x"}, "no pose `x`"),
        ({"robot": "r"}, "no robot"),
    ],
)
def test_bad_terms(terms, words):
    with pytest.raises(robsim.InputError, match=words):
        robsim.reach("arm6", **terms)
