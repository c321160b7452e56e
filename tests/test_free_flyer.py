"""Wheels, thrusters and the attitude hold, against the laws of momentum."""

import numpy as np
import pytest
import robsim
from rigs import move

WHEELS = "\n".join(
    f"wheels.{name} = {{ axis = {axis}, LIMITS }}" for name, axis in zip("xyz", np.eye(3).tolist(), strict=True)
)
PAIRS = [("a", 1, 1), ("b", -1, -1), ("c", 1, -1), ("d", -1, 1)]
THRUSTERS = "\n".join(
    f"thrusters.{name} = {{ position = [{x}, 0, 0], direction = [0, {y}, 0], force = 2, specific_impulse = 200 }}"
    for name, x, y in PAIRS
)


@pytest.fixture
def flyer(scenario):
    """A hull of 50 kg·m² that turns a rotor of 2 kg·m², both about z through their one centre."""

    def write(equipment, rest, limits="torque = 10, momentum = 10"):
        hull = "base = { mass = 100, inertia = [40, 40, 50] }\n"
        scenario(hull + "joints = [{ name = 'shaft', link = { mass = 5, inertia = [1, 1, 2] } }]", "flyer.toml")
        robot = "[robots.sat]\nmodel = 'flyer.toml'\nbase = 'free'\n" + equipment.replace("LIMITS", limits)
        return scenario(f"world.gravity = 'zero'\n{rest}\n{robot}")

    return write


def base_of(run):
    return run.summary["robots"]["sat"]["base"]


def test_the_disturbance_and_what_wheels_would_have_to_take(flyer):
    base = base_of(robsim.size(flyer("", move(1, 2))))
    assert base["motion"]["final_turn"] == pytest.approx(2 / 52)
    assert base["attitude"]["momentum_by_axis"] == pytest.approx([0, 0, 2 * 1.875 / 2], abs=1e-9)
    assert base["attitude"]["torque_to_hold"]["peak"] == pytest.approx(2 * 10 / np.sqrt(3) / 4, rel=1e-4)


def test_wheels_hold_the_attitude_by_storing_that_momentum(flyer):
    run = robsim.run(flyer(WHEELS + "\nattitude_hold.bandwidth = '2 Hz'", move(1, 10, wait=2)))
    assert run["sat/wheels/z/momentum"] == pytest.approx(-2 * run["sat/joints/shaft/velocity"], abs=2e-3)
    assert base_of(run)["motion"]["peak_turn"] == pytest.approx(
        2 * 10 / np.sqrt(3) / 100 / 52 / (4 * np.pi) ** 2, rel=0.02
    )
    assert np.abs(run["world/momentum"]).max() < 1e-10
    assert run.summary["passed"]


@pytest.mark.parametrize(("limits", "word"), [("torque = 10, momentum = 0.2", "momentum"), ("torque = 0.05", "torque")])
def test_a_wheel_at_its_limit_lets_the_attitude_go_and_fails(flyer, limits, word):
    file = flyer(WHEELS + "\nattitude_hold.bandwidth = '1 Hz'", move(1, 10), limits)
    run, limit = robsim.run(file), float(limits.split()[-1])
    assert np.abs(run[f"sat/wheels/z/{word}"]).max() == pytest.approx(limit, rel=1e-4)
    assert base_of(run)["motion"]["peak_turn"] > 2e-3
    assert f"reaches its {word} limit" in run.summary["failures"][0]
    assert "needs" in robsim.size(file).summary["failures"][0]


def test_thrusters_cancel_a_steady_torque_with_its_impulse(flyer):
    rest = "duration = 100\nforces.drag = { on = 'sat', torque = [0, 0, 0.4] }"
    run = robsim.run(flyer(THRUSTERS + "\nattitude_hold = { bandwidth = '0.2 Hz', deadband = '0.1 deg' }", rest))
    thrusters = base_of(run)["attitude"]["thrusters"]
    assert [thrusters[name]["impulse"] for name in "abcd"] == pytest.approx([0, 0, 20, 20], abs=0.3)
    assert thrusters["c"]["propellant"] == pytest.approx(thrusters["c"]["impulse"] / 200 / 9.80665)
    assert base_of(run)["motion"]["peak_turn"] < np.radians(0.5)
    assert run.summary["audit"]["angular_momentum"]["error"] < 1e-6


def test_a_program_fires_a_thruster_and_spins_a_wheel(flyer):
    sim = robsim.Simulation.load(flyer(f"{WHEELS}\n{THRUSTERS}", "duration = 1"))
    sim["sat/wheels/z/command"], sim["sat/thrusters/a/command"] = 2, 1
    sim.step(1000)
    assert sim["sat/wheels/z/momentum"] == pytest.approx(2, rel=1e-6)
    assert sim["sat/base/velocity"] == pytest.approx([0, 2 / 105, 0, 0, 0, 0], abs=1e-8)


def test_the_audit_sees_a_step_that_is_too_long():
    own = {
        "robots.bus.attitude_hold": "none",
        "task.0.time": 1,
        "task.1.time": 1,
        "task.2.time": 0.1,
        "recording.period": 0.05,
    }
    fine, coarse = (
        robsim.run("free-flyer", set={**own, **more}).summary for more in ({}, {"step": 0.05, "integrator": "euler"})
    )
    for balance in ("energy", "angular_momentum"):
        assert fine["audit"][balance]["error"] < 1e-4 * fine["audit"][balance]["scale"]
        assert coarse["audit"][balance]["error"] > 1e-2 * coarse["audit"][balance]["scale"]
    assert any("in doubt" in note for note in coarse["assumptions"])
    assert not fine["assumptions"]


def test_the_bundled_satellite_is_held_by_wheels_and_thrusters_together():
    held, loose = (robsim.run("free-flyer", set=own).summary for own in ({}, {"robots.bus.attitude_hold": "none"}))
    turns = [np.degrees(own["robots"]["bus"]["base"]["motion"]["peak_turn"]) for own in (held, loose)]
    assert held["passed"]
    assert turns[0] < 0.5
    assert turns[1] > 5
    attitude = held["robots"]["bus"]["base"]["attitude"]
    assert attitude["wheels"]["z"]["saturates"]
    assert attitude["thrusters"]["yaw_plus"]["pulses"] > 0


def test_a_hold_with_no_means_about_one_axis_fails(flyer):
    run = robsim.run(flyer(WHEELS.rpartition("\n")[0] + "\nattitude_hold.bandwidth = '1 Hz'", move(1, 2)))
    assert "lets it turn by 2.2" in run.summary["failures"][0]


def test_letting_go_of_an_object_is_booked_and_takes_no_torque(flyer):
    steps = "{ do = 'grasp', object = 'box', time = 0.1 }, { do = 'release', time = 0.1 }"
    rest = f"task = [{steps}]\nobjects.box = {{ shape.box = [1, 1, 1], mass = 60 }}"
    summary = robsim.run(
        flyer("", rest), set={"robots.sat.base": {"free": True, "angular_velocity": [0, 0, 9e-4]}}
    ).summary
    assert summary["robots"]["sat"]["base"]["attitude"]["torque_to_hold"]["peak"] < 1e-9
    assert summary["audit"]["angular_momentum"]["error"] < 1e-12
