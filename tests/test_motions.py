"""Each kind of step: the motion that it commands, and the loads that follow."""

import numpy as np
import pytest
import robsim
from conftest import SCENARIOS
from peer import Peer, assert_close
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

JOINTS = ["waist", "shoulder", "elbow"]
ARM = '[robots.arm]\nmodel = "arm3.urdf"\nstart = { shoulder = "60 deg", elbow = "-90 deg" }\n'
PUMA = (
    '[robots.arm]\nmodel = "puma560"\nstart = { shoulder = 0.9, elbow = -2.6, wrist_roll = 0.3, wrist_bend = -1.1 }\n'
)


def joints(run, signal, names=JOINTS):
    return np.stack([run[f"arm/joints/{name}/{signal}"] for name in names], axis=1)


def assert_consistent(run, names, tolerance):
    """Position, velocity and acceleration are each other's derivatives."""
    q, v, a = (joints(run, signal, names) for signal in ("position", "velocity", "acceleration"))
    assert_close((q[2:] - q[:-2]) / 2e-3, v[1:-1], tolerance)
    assert_close((v[2:] - v[:-2]) / 2e-3, a[1:-1], tolerance)


@pytest.mark.parametrize("analyse", [robsim.size, robsim.run])
def test_arm_loads_gives_its_stated_answers(analyse):
    summary = analyse(SCENARIOS / "arm-loads.toml").summary
    stated = {
        "peak_effort": [8.0137, 52.4999, 17.6411],
        "rms_effort": [4.0518, 46.6655, 16.4574],
        "peak_speed": [1.4726, 0.8181, 1.2272],
    }
    for key, values in stated.items():
        assert [summary["robots"]["arm"]["joints"][name][key] for name in JOINTS] == pytest.approx(values, rel=1e-3)
    assert summary["format"] == 1
    assert summary["passed"]


def test_efforts_and_reactions_are_pinocchios_in_link_and_world_axes(scenario):
    task = '[[task]]\ndo = "move_joints"\nby = { waist = 1, elbow = 0.8 }\ntime = 1.5\n'
    task += 'profile = "trapezoid"\nramp = 0.3333'
    run, peer = robsim.size(scenario('reaction_axes = "world"\n' + ARM + task)), Peer(SCENARIOS / "arm3.urdf")
    q, v, a, tau = (joints(run, signal) for signal in ("position", "velocity", "acceleration", "effort"))
    for tick in range(0, 1501, 50):
        assert_close(tau[tick], peer.inverse_dynamics(q[tick], v[tick], a[tick]))
        own = peer.reactions(q[tick], v[tick], a[tick])["elbow"]
        assert_close(run["arm/joints/elbow/reaction"][tick], own)
        to_world = peer.pose(q[tick], "forearm")[:3, :3]
        assert_close(
            run["arm/joints/elbow/world_reaction"][tick], np.concatenate([to_world @ own[:3], to_world @ own[3:]])
        )
    # The corners of this trapezoid fall between steps, and must not show as spikes.
    assert np.abs(a[:, 0]).max() == pytest.approx(1 / (1.5 - 0.3333) / 0.3333, rel=1e-12)
    assert np.array_equal(q, joints(run, "command/position"))
    elbow = run.summary["robots"]["arm"]["joints"]["elbow"]
    assert elbow["peak_reaction"] == np.abs(run["arm/joints/elbow/world_reaction"]).max(axis=0).tolist()
    assert elbow["peak_power"] == np.abs(tau[:, 2] * v[:, 2]).max()
    assert elbow["peak_radial_force"] == pytest.approx(np.hypot(*run["arm/joints/elbow/reaction"][:, [0, 2]].T).max())


def test_a_tool_move_is_straight_and_turns_about_one_axis(scenario):
    task = '[[task]]\ndo = "move_tool"\nby = { position = [-0.1, 0.3, 0.1], rpy = [0.4, 0, 0.5] }\ntime = 2'
    run = robsim.size(scenario(PUMA + task))
    x = run.time / 2
    progress = (10 * x**3 - 15 * x**4 + 6 * x**5)[:, None]
    position, turn = run["arm/tool/position"], Rotation.from_quat(run["arm/tool/quaternion"])
    assert np.abs(position - position[0] - progress * [-0.1, 0.3, 0.1]).max() < 1e-9
    whole_turn = Rotation.from_euler("xyz", [0.4, 0, 0.5]).as_rotvec()
    assert np.abs((turn * turn[0].inv()).as_rotvec() - progress * whole_turn).max() < 1e-8
    assert_consistent(run, run.summary["robots"]["arm"]["joints"], 3e-3)


def test_a_joint_that_a_tool_move_does_not_need_feels_no_friction():
    wrist_roll = robsim.size("pick-and-place").summary["robots"]["arm"]["joints"]["wrist_roll"]
    assert wrist_roll["peak_speed"] == 0
    assert wrist_roll["peak_effort"] == pytest.approx(wrist_roll["peak_link_effort"])


def test_three_joints_place_the_tool_and_leave_its_orientation(scenario):
    run = robsim.size(scenario(ARM + '[[task]]\ndo = "move_tool"\nto = { position = [0.4, 0.4, 0.3] }\ntime = 2'))
    assert run["arm/tool/position"][-1] == pytest.approx([0.4, 0.4, 0.3], abs=1e-9)


def test_rate_profiles_integrate_exactly(scenario):
    profiles = ['[0, "40 deg/s^2"]', '"40 deg/s"', '["40 deg/s", 0, "-40 deg/s^3"]']
    task = "".join(f'[[task]]\ndo = "joint_rates"\nrates = {{ waist = {rate} }}\ntime = 1\n' for rate in profiles)
    run = robsim.size(scenario(ARM + task))
    assert np.degrees(run["arm/joints/waist/position"][-1]) == pytest.approx(20 + 40 + 40 - 40 / 3, abs=1e-9)
    assert np.degrees(run.summary["robots"]["arm"]["joints"]["waist"]["peak_acceleration"]) == pytest.approx(80 * 0.999)


@pytest.mark.parametrize("axes", ["world", "tool"])
def test_tool_rates_are_met(scenario, axes):
    task = f'[[task]]\ndo = "tool_rates"\naxes = "{axes}"\nrates = {{ y = [0, 0.4, -0.4], rz = [0, 1, -1] }}\ntime = 1'
    run = robsim.size(scenario(PUMA + task))
    twist, shape = run["arm/tool/velocity"], (run.time - run.time**2)[:, None]
    if axes == "tool":
        back = Rotation.from_quat(run["arm/tool/quaternion"]).inv()
        twist = np.hstack([back.apply(twist[:, :3]), back.apply(twist[:, 3:])])
    assert np.abs(twist - shape * [0, 0.4, 0, 0, 0, 1]).max() < 1e-8


def test_tool_rates_give_way_smoothly_at_the_edge_of_reach(scenario):
    task = '[[task]]\ndo = "tool_rates"\nrates = { x = "5 cm/s" }\ntime = 10'
    with pytest.warns(robsim.InputWarning, match="does not get the whole rate"):
        run = robsim.size(scenario(ARM + task))
    assert abs(run["arm/joints/elbow/position"][-1]) < 1e-3
    assert np.abs(joints(run, "velocity")).max() < 2.5
    assert run["arm/joints/elbow/position"].max() < 1e-3


def test_way_points_from_csv_follow_the_clamped_cubic_spline(scenario, tmp_path):
    times, waist = [0, 0.7, 1.5, 2, 3], [10, 30, 25, 60, 40]
    (tmp_path / "path.csv").write_text(
        "time,waist [deg]\n" + "".join(f"{t},{q}\n" for t, q in zip(times, waist, strict=True))
    )
    run = robsim.size(scenario(ARM + '[[task]]\ndo = "follow"\nfile = "path.csv"'))
    spline = CubicSpline(times, np.radians(waist), bc_type="clamped")
    for order, signal in enumerate(["position", "velocity", "acceleration"]):
        assert_close(run[f"arm/joints/waist/{signal}"][:-1], spline(run.time[:-1], order))


def test_an_exported_run_can_be_followed_and_gives_the_same_loads(scenario, tmp_path, robsim_cli):
    first = robsim.run(SCENARIOS / "arm-loads.toml", out=tmp_path / "first")
    paths = [f"arm/joints/{name}/position" for name in JOINTS]
    assert robsim_cli("export", tmp_path / "first", *paths, "--out", tmp_path / "path.csv").returncode == 0
    payload = 'payload = { mass = "3 kg", center = [0, 0, "5 cm"] }\n'
    second = robsim.size(scenario(ARM + payload + '[[task]]\ndo = "follow"\nfile = "path.csv"'))
    assert_close(joints(second, "effort"), joints(first, "effort"), 1e-4)


@pytest.mark.parametrize(
    ("digits", "wave", "words"), [(4, lambda t: 1 - np.cos(np.pi * t), "rough"), (12, np.sin, "not at rest")]
)
def test_samples_that_would_inflate_the_loads_get_a_warning(scenario, tmp_path, digits, wave, words):
    rows = "".join(f"{t:.3f},{wave(t):.{digits}f}\n" for t in np.arange(2001) / 1000)
    (tmp_path / "path.csv").write_text("t,waist\n" + rows)
    with pytest.warns(robsim.InputWarning, match=words):
        robsim.size(scenario(ARM + '[[task]]\ndo = "follow"\nfile = "path.csv"'))


def test_a_cut_from_a_longer_motion_starts_and_ends_moving(scenario, tmp_path):
    (tmp_path / "path.csv").write_text("t,waist\n" + "".join(f"{t},{np.sin(t)}\n" for t in np.arange(201) / 100))
    run = robsim.size(scenario(ARM + '[[task]]\ndo = "follow"\nfile = "path.csv"\nends = "moving"'))
    assert np.abs(run["arm/joints/waist/acceleration"] + np.sin(run.time)).max() < 1e-4


def test_a_load_weighs_on_the_arm_only_while_it_is_held():
    run = robsim.size("pick-and-place")
    steps = {step["name"]: step for step in run.summary["steps"]}
    support = run["arm/base/reaction/fz"]
    for step, load in [("Lift", 2), ("Release casting", 0)]:
        assert support[round(1000 * steps[step]["end"]) - 1] == pytest.approx(
            9.81 * (23.45 + load), rel=1e-3 if load else 1e-6
        )
    assert run["casting/position"][-1] == pytest.approx([0.15, 0.62, 0.59 - 2 * 9.81 / 4e7], abs=1e-7)
    assert run.summary["passed"]


def test_an_outside_force_acts_through_the_jacobian_while_it_is_on(scenario):
    force = '[forces.push]\non = "arm/flange"\nforce = [10, -20, 30]\ntorque = [1, 2, 3]\nfrom = 0.2\nuntil = 0.4\n'
    run = robsim.size(scenario("duration = 0.5\n" + ARM + force))
    tau, q = joints(run, "effort"), joints(run, "position")[0]
    pushed = -Peer(SCENARIOS / "arm3.urdf").jacobian(q, "flange").T @ [10, -20, 30, 1, 2, 3]
    assert_close(tau[200] - tau[199], pushed)
    assert_close(tau[399] - tau[400], pushed)
    assert run.summary["forces"]["push"]["peak_force"] == pytest.approx(np.sqrt(1400))


@pytest.mark.parametrize("degrees", [-180, 200, 360])
def test_a_long_turn_of_the_tool_is_made_as_written(scenario, degrees):
    task = f'[[task]]\ndo = "move_tool"\naxes = "tool"\nby.rpy = [0, 0, "{degrees} deg"]\ntime = 4'
    assert np.degrees(robsim.size(scenario(PUMA + task))["arm/joints/flange_roll/position"][-1]) == pytest.approx(
        degrees
    )
