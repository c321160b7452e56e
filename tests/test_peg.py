"""A round peg in a round hole."""

import numpy as np
import pytest
import robsim
from scenes import body, fixed, listed
from scipy.spatial.transform import Rotation

HOLE = "{ hole = { block = [0.06, 0.06, 0.04], diameter = 0.0201, chamfer = 0.001 } }"
PEG = "{ cylinder = { radius = 0.01, length = 0.06 } }"
THROAT = 0.019


def misaligned(seed):
    """The hole's mouth is up to 0.8 mm aside, and its axis up to 2° askew. Each fifth case has the most of both."""
    random = np.random.default_rng(seed)
    (shift, tilt), (aside, about) = random.uniform(0, 1, 2) ** (0.5 * (seed % 5 > 0)), random.uniform(0, 2 * np.pi, 2)
    rotation = Rotation.from_rotvec(np.radians(2 * tilt) * np.array([np.cos(about), np.sin(about), 0]))
    mouth = [0.6 + 0.8e-3 * shift * np.cos(aside), -0.1 + 0.8e-3 * shift * np.sin(aside), 0.44]
    position = mouth - rotation.apply([0, 0, 0.02])
    return {
        "seed": seed,
        "objects.block.position": listed(position),
        "objects.block.rpy": listed(rotation.as_euler("xyz")),
    }


def test_the_peg_goes_in_from_fifty_misalignments():
    for seed in range(50):
        summary = robsim.run("peg-in-hole", set=misaligned(seed)).summary
        assert summary["passed"], (seed, summary["failures"])
        assert summary["contact"]["bodies"]["peg"]["depth"]["peak"] < 10e-6, seed


def test_the_depth_that_is_reported_is_that_of_the_shapes():
    assert robsim.run("peg-in-hole", set=misaligned(0))["fit/distance"].min() > -10e-6


def test_a_peg_that_misses_the_chamfer_fails_without_pushing_harder():
    run = robsim.run("peg-in-hole", set={"objects.block.position": [0.62, -0.1, 0.42]})
    assert "into an insertion of 0.028 m" in run.summary["failures"][0]
    assert run["fit/force/z"].max() < 25


def cocked(scenario, force, heading=0.0, mass=0.148):
    """With 9 mm of it past the throat, and leaning as far as it can."""
    axis, lean = np.array([np.cos(heading), np.sin(heading), 0]), 0.1e-3 / 0.009
    rotation = Rotation.from_rotvec(lean * axis)
    center = rotation.apply([0, 0, 0.03 - 0.0045]) + np.array([0, 0, THROAT - 0.0045 - 0.01 * lean])
    peg = body("peg", PEG, center, f"mass = {mass}\nquaternion = {listed(rotation.as_quat())}")
    loads = f"[forces.turn]\non = 'peg'\ntorque = {listed(0.5 * axis)}\n"
    loads += f"[forces.push]\non = 'peg'\nforce = [0, 0, {-force}]\npoint = [0, 0, -0.0255]\nfrom = 0.1\n"
    world = "world = { gravity = 0, contact.friction = 0.3 }"
    return scenario(f"duration = 0.6\n{world}\n{fixed('block', HOLE, [0, 0, 0])}{peg}{loads}")


@pytest.mark.parametrize("heading", [0, 0.2, 1.0, 4.0])
def test_under_a_moment_it_sticks_at_30_newtons_and_slides_at_37(scenario, heading):
    for force, slides in [(30, False), (32.8, False), (33.9, True), (37, True)]:
        run = robsim.run(cocked(scenario, force, heading))
        travel = run["peg/position/z"][99] - run["peg/position/z"]
        assert travel[-1] > 0.005 if slides else travel[-1] < 50e-6 and abs(travel[-1] - travel[-100]) < 1e-12, force
        assert run["peg/contact_depth"][50:99].max() < 10e-6


@pytest.mark.parametrize("speed", [0.002, 0.05])
def test_its_sliding_force_is_smooth_and_as_theory_says(scenario, speed):
    sim = robsim.Simulation.load(cocked(scenario, 0), set={"forces.push.from": 0})
    sim.step(100)
    found, push = [], 33.3
    for _ in range(round(0.01 / speed * 1000)):
        engaged = THROAT - sim["peg/position/z"] + 0.03 - 1e-6 / (THROAT + 0.03 - sim["peg/position/z"])
        lack = speed + sim["peg/velocity/vz"]
        push += 20 * lack
        sim["push/force"] = [0, 0, -push - 60 * lack]
        found.append(sim["peg/contact/fz"] * engaged / 0.3)
        sim.step()
    assert engaged > 0.015
    assert np.abs(np.array(found[30:]) - 1).max() < 0.02


@pytest.mark.parametrize(
    ("shape", "height"),
    [
        ("{ sphere.radius = 0.01 }", 0),
        ("{ sphere.radius = 0.015 }", THROAT + 0.015 * np.sqrt(2) - 0.01005),
        ("{ capsule = { radius = 0.01, length = 0.04 } }", 0.02),
        ("{ box = [0.014, 0.014, 0.05] }", 0.015),
        ("{ box = [0.03, 0.03, 0.01] }", 0.025),
        (PEG, 0.02),
        ("{ cylinder = { radius = 0.0105, length = 0.01 } }", 0.02445),
    ],
)
def test_other_shapes_come_to_rest_where_they_fit(scenario, shape, height):
    block = fixed("block", HOLE.replace("chamfer", "depth = 0.03, chamfer"), [0, 0, 0])
    part = body("part", shape, [1e-5, 2e-5, 0.052], "mass = 0.05\nfriction = 0.1")
    run = robsim.run(scenario(f"duration = 1.5\n{block}{part}"))
    assert run["part/position/z"][-1] == pytest.approx(height, abs=2e-5)
