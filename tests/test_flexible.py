"""Flexible links, against beam theory."""

import numpy as np
import pytest
import robsim
from rigs import frequency
from scipy.optimize import brentq

LENGTH, MASS, EI, GJ = 2.0, 6.0, 5000.0, 3000.0


@pytest.fixture
def cantilever(scenario):
    def write(rest, flexible=f"ei = {EI}, gj = {GJ}", robot=""):
        across = MASS * LENGTH**2 / 12
        beam = f"""[[joints]]\nname = 'root'\naxis = [0, 1, 0]
            [joints.link]\nname = 'boom'\nmass = {MASS}\ncenter = [{LENGTH / 2}, 0, 0]
            inertia = [1e-6, {across}, {across}]\nflexible = {{ {flexible} }}
            [[joints]]\ntype = 'fixed'\nposition = [{LENGTH}, 0, 0]\nlink.name = 'tool'"""
        scenario(beam, "beam.toml")
        return scenario(f"{rest}\n[robots.arm]\nmodel = 'beam.toml'\n{robot}")

    return write


@pytest.mark.parametrize(
    ("load", "expected"),
    [
        ("world.gravity = 'earth'", [0, -9.81 * MASS * LENGTH**3 / 8 / EI]),
        (
            "world.gravity = 'zero'\nforces.f = { on = 'arm', force = [0, 20, -30] }",
            np.array([20, -30]) * LENGTH**3 / 3 / EI,
        ),
        ("world.gravity = 'zero'\nforces.f = { on = 'arm', torque = [0, 0, 40] }", [40 * LENGTH**2 / 2 / EI, 0]),
    ],
)
def test_the_tip_deflects_as_beam_theory_has_it(cantilever, load, expected):
    run = robsim.run(cantilever("duration = 0.5\n" + load))
    for row in (0, -1):
        assert run["arm/tool/position"][row, 1:] == pytest.approx(expected, rel=1e-3, abs=1e-9)
    assert run.summary["robots"]["arm"]["tool_deflection"]["peak"] == pytest.approx(np.linalg.norm(expected), rel=1e-3)
    assert run.summary["poses"][0]["tools"][0]["stiffness"] == pytest.approx(3 * EI / LENGTH**3)


def test_it_twists_and_has_a_stiff_and_a_soft_way(cantilever):
    load = "duration = 0.1\nworld.gravity = 'zero'\nforces.f = { on = 'arm', FORCE }"
    twisted = robsim.run(cantilever(load.replace("FORCE", "torque = [60, 0, 0]")))
    assert 2 * np.arcsin(twisted["arm/tool/quaternion"][-1, 0]) == pytest.approx(60 * LENGTH / GJ)
    pushed = robsim.run(cantilever(load.replace("FORCE", "force = [0, 9, 9]"), "ei = [1000, 4000]"))
    assert pushed["arm/tool/position"][-1, 1:] == pytest.approx(9 * LENGTH**3 / 3 / np.array([4000, 1000]), rel=1e-3)


@pytest.mark.parametrize("tip_mass", [0, 3, 30])
def test_the_first_frequency_is_listed_and_rings(cantilever, tip_mass):
    def determinant(x):
        return 1 + np.cos(x) * np.cosh(x) + tip_mass / MASS * x * (np.cos(x) * np.sinh(x) - np.sin(x) * np.cosh(x))

    first, second = (
        brentq(determinant, *ends) ** 2 * np.sqrt(EI / MASS / LENGTH**3) / 2 / np.pi for ends in [(0.1, 2), (3, 5)]
    )
    pluck = "duration = 6\nworld.gravity = 'zero'\nforces.f = { on = 'arm', force = [0, 0, 5], until = 0.1 }"
    run = robsim.run(cantilever(pluck, f"ei = {EI}, damping = 0", f"payload = {tip_mass}"))
    listed = run.summary["poses"][0]["frequencies"]
    assert listed[0] == pytest.approx(first, rel=0.002)
    assert listed[2] == pytest.approx(second, rel=0.02)
    tip = run["arm/tool/position"][100:, 2]
    assert frequency(run.time[100:], tip) == pytest.approx(first, rel=0.005)
    assert tip[-2000:].std() == pytest.approx(tip[:2000].std(), rel=0.05)


def test_the_damping_ratio_is_that_of_the_first_mode(cantilever):
    pluck = "duration = 3\nworld.gravity = 'zero'\nforces.f = { on = 'arm', force = [0, 0, 5], until = 0.1 }"
    run = robsim.run(cantilever(pluck, f"ei = {EI}, damping = '2 %'", "payload = 10"))
    energy = run["world/kinetic_energy"] + run["world/stored_energy"]
    decay = -np.polyfit(run.time[500:], np.log(energy[500:]), 1)[0]
    assert decay / (4 * np.pi * run.summary["poses"][0]["frequencies"][0]) == pytest.approx(0.02, rel=0.05)
    assert run.summary["audit"]["energy"]["error"] < 1e-3 * energy[0]


def test_a_very_stiff_link_gives_the_rigid_arms_loads():
    links = {f"robots.arm.links.{name}.flexible": {"ei": 1e8, "gj": 1e8} for name in ("upper_arm", "forearm")}
    rigid, stiff = (robsim.size("size-drives", set={"sizing.select": False, **own}) for own in ({}, links))
    for joint in ("waist", "shoulder", "elbow"):
        path = f"arm/joints/{joint}/effort"
        assert stiff[path] == pytest.approx(rigid[path], abs=2e-3 * np.abs(rigid[path]).max())


def test_frequencies_fall_as_the_arm_reaches_out():
    own = {"sizing.select": False, "robots.arm.links.upper_arm.flexible": {"ei": 2e4, "gj": 1.5e4}}
    poses = {pose["after"]: pose["frequencies"][0] for pose in robsim.size("size-drives", set=own).summary["poses"]}
    assert poses["Swing and reach out"] < 0.95 * poses["Lift"]
    assert poses["Return"] == pytest.approx(poses[None])


@pytest.mark.parametrize(("share", "buckles"), [(0.95, False), (1.05, True)])
def test_an_upright_beam_buckles_at_eulers_load(cantilever, share, buckles):
    payload = share * np.pi**2 * EI / 4 / LENGTH**2 / 9.81
    run = robsim.size(cantilever("duration = 0.01", robot=f"start.root = '-90 deg'\npayload = {payload}"))
    assert run.summary["poses"][0]["buckles"] == buckles != run.summary["passed"]


def test_an_exclusion_holds_for_every_piece_of_a_flexible_link(scenario):
    def link(name, size, at, more=""):
        return f"link = {{ name = '{name}', mass = 1, shapes = [{{ box = {size}, position = {at} }}]{more} }}"

    joints = [
        link("a", [1, 0.05, 0.05], [0.5, 0, 0], ", flexible.ei = 2000"),
        "position = [1, 0, 0]\n" + link("b", [0.05] * 3, [0, 0.2, 0]),
        "position = [0, 0.2, 0]\n" + link("c", [0.1] * 3, [-0.2, -0.2, 0]),
    ]
    robot, job = "".join(f"\n[[joints]]\n{own}" for own in joints), "duration = 0.01\nrobots.arm.model = 'r.toml'"
    scenario(robot, "r.toml")
    with pytest.warns(robsim.InputWarning, match="overlap"):
        robsim.run(scenario(job))
    scenario("exclusions = [['a', 'c']]" + robot, "r.toml")
    assert robsim.run(scenario(job)).summary["warnings"] == []
