"""The hand controllers, shared control, two arms, the link, and the modelled operator."""

import json

import numpy as np
import pytest
import robsim
from scipy.spatial.transform import Rotation
from test_live import ARM

REMOTE = "[teleoperation]\noperator = 'none'\nspeed = [0.1, 0.2]\n"
CAMERA = "[cameras.eye]\nposition = [0.5, 2, 0]\nlook_at = [0.5, 0, 0]\n"


def attitude(sim, stem="arm/tool"):
    return Rotation.from_quat(sim[stem + "/quaternion"])


def hold(sim, rates, steps=1000, robot="arm"):
    """Holds the hand controllers, and then lets the arm come to rest."""
    sim[robot + "/controls/rates"] = rates
    sim.step(steps)
    sim[robot + "/controls/rates"] = [0] * 6
    sim.step(1500)


@pytest.mark.parametrize("axes", ["base", "tool", "camera", "task"])
def test_the_tool_moves_at_the_rates_of_the_chosen_axes(scenario, axes):
    goal = "[[task]]\ndo = 'steer'\nmode = 'manual'\nto = { position = [0.5, 0, 0], rpy = [0.3, 0, 1] }"
    sim = robsim.Simulation.load(scenario(ARM + "base.rpy = [0, 0, 0.4]\n" + REMOTE + CAMERA + goal))
    frames = {
        "base": Rotation.from_euler("z", 0.4),
        "tool": attitude(sim),
        "camera": Rotation.from_euler("z", -np.pi / 2),
        "task": Rotation.from_euler("xyz", [0.3, 0, 1]),
    }
    sim["arm/controls/axes"], start, turned = list(frames).index(axes), sim["arm/tool/position"], attitude(sim)
    hold(sim, [0.5, -0.3, 0.2, 0, 0, 0])
    assert sim["arm/tool/position"] - start == pytest.approx(frames[axes].apply([0.05, -0.03, 0.02]), abs=5e-5)
    hold(sim, [0, 0, 0, 0.5, 0, -1])
    assert (attitude(sim) * turned.inv()).as_rotvec() == pytest.approx(frames[axes].apply([0.1, 0, -0.2]), abs=2e-4)


def test_a_joint_is_flown_up_to_its_limit_which_is_announced_first(scenario):
    sim = robsim.Simulation.load(scenario(ARM + "joints.waist.limits.position = [-1, 0.7]\n" + REMOTE))
    sim["arm/controls/axes"], sim["arm/controls/joints"] = 4, [1, 0, 0, 0, 0, 0]
    sim.step(1000)
    assert sim["arm/warnings/limit_of"] == -1
    sim.step(1000)
    assert sim["arm/warnings/limit_of"] == 0
    assert sim["arm/warnings/limit"] == pytest.approx((0.7 - 0.2 * (2 - 0.08)) / 0.2, abs=0.02)
    sim.step(4000)
    assert 0.699 < sim["arm/joints/waist/position"] < 0.7


def test_a_collision_is_announced_about_as_long_before_as_it_is(scenario):
    table = "[objects.table]\nshape.box = [0.3, 0.3, 0.1]\nposition = [0.6, -0.15, -0.25]\nfixed = true\n"
    sim = robsim.Simulation.load(scenario(ARM + REMOTE + table))
    sim["arm/controls/rates"], told = [0, 0, -1, 0, 0, 0], []
    while not sim["arm/links/link6/contact"].any() and sim.time < 6:
        sim.step(10)
        told += [(sim.time, sim["arm/warnings/collision"])] * (sim["arm/warnings/collision_with"] == 1)
    assert sim.time - told[0][0] > 1.5
    assert max(abs(then + left - sim.time) for then, left in told) < 0.35


def test_in_a_shared_step_the_operators_rates_add_to_the_loops(scenario):
    step = "[[task]]\ndo = 'steer'\nmode = '{}'\nby.position = [0, 0.3, 0]\nspeed = 0.05"
    for mode, wanted in [("automatic", [0, 0.05]), ("shared", [0.03, 0.05]), ("manual", [0.03, 0])]:
        sim = robsim.Simulation.load(scenario(ARM + REMOTE + step.format(mode)))
        sim["arm/controls/rates"] = [0.3, 0, 0, 0, 0, 0]
        sim.step(500)
        assert sim["arm/tool/velocity"][:2] == pytest.approx(wanted, abs=0.003), mode


def test_the_operator_takes_over_from_a_move_which_then_still_comes_to_its_goal(scenario):
    move = "[[task]]\ndo = 'move_joints'\nto = { waist = 1, shoulder = 0.7 }\ntime = 2"
    sim = robsim.Simulation.load(scenario(ARM + REMOTE + move))
    sim.step(800)
    sim["arm/controls/takes_over"] = 1
    sim.step(1500)
    start = sim["arm/tool/position"]
    assert 0.2 < sim["arm/joints/waist/position"] < 0.9
    hold(sim, [0, 0, 1, 0, 0, 0], 500)
    assert sim["arm/tool/position"] - start == pytest.approx([0, 0, 0.05], abs=1e-4)
    sim["arm/controls/takes_over"] = 0
    sim.step(3000)
    assert [sim[f"arm/joints/{own}/position"] for own in ("waist", "shoulder")] == pytest.approx([1, 0.7])


def test_a_manual_step_with_no_goal_waits_for_the_operators_word(scenario):
    file = scenario(ARM + REMOTE + "[[task]]\ndo = 'move_joints'\nmode = 'manual'\nto.waist = 1\ntime = 1")
    sim = robsim.Simulation.load(file)
    sim.step(2000)
    assert (sim["arm/guidance/awaits"], sim["arm/joints/waist/position"]) == (1, 0)
    sim["arm/controls/proceed"] = 1
    sim.step(1100)
    assert sim["arm/joints/waist/position"] == pytest.approx(1)
    with pytest.raises(robsim.InputError, match="needs an operator"):
        robsim.run(file)


def test_two_arms_turn_their_load_about_the_reference_point():
    sim = robsim.Simulation.load("dual-arm-truss", set={"teleoperation.operator": "none"})
    sim.step(6000)
    assert sim["left/guidance/mode"] == 2
    point = np.array([0, 0.3, 0.05])
    sim["right/controls/reference"], turned = point, attitude(sim, "strut")
    pivot = sim["strut/position"] + turned.apply(point)
    hold(sim, [0, 0, 0, 0, 0, 1], robot="right")
    assert (attitude(sim, "strut") * turned.inv()).as_rotvec(degrees=True) == pytest.approx([0, 0, 10], abs=0.1)
    assert sim["strut/position"] + attitude(sim, "strut").apply(point) == pytest.approx(pivot, abs=1e-3)


def test_force_control_cuts_the_strain_of_a_2_mm_error_at_least_fivefold():
    exact = {"robots.right.joints.wrist_roll.position": [0, 0, 0]}
    tools = [robsim.Simulation.load("dual-arm-truss", set=own)["right/tool/position"] for own in ({}, exact)]
    assert np.linalg.norm(tools[0] - tools[1]) == pytest.approx(0.002)
    runs = [robsim.run("dual-arm-truss", set={"teleoperation.relieve_strain": own}) for own in (True, False)]
    relieved, strained = (own.summary["teleoperation"]["robots"]["left"]["strain"]["peak"] for own in runs)
    assert runs[0].summary["passed"]
    assert strained > 5 * relieved > 0


def test_a_free_flyer_is_pushed_and_turned_by_its_thrusters():
    sim = robsim.Simulation.load(
        "docking", set={"teleoperation.operator": "none", "objects.client.position": [9, 0, 0]}
    )
    mass = robsim.Robot.load("satellite").mass + robsim.Robot.load("arm6").mass
    sim["bus/controls/rates"] = [-1, 0, 0, 0, 0, 0]
    sim.step(4000)
    assert sim["bus/base/velocity"][0] == pytest.approx(-4 * 10 / mass, rel=0.1)
    sim["bus/controls/rates"] = [0, 0, 0, 0, 0, 1]
    sim.step(12000)
    assert np.degrees(sim["bus/base/velocity"][5]) == pytest.approx(1, abs=0.15)


def test_the_link_delays_loses_and_limits_as_it_is_told(scenario):
    def ages(link, steps=20_000):
        sim = robsim.Simulation.load(scenario(ARM + REMOTE + link))
        stamp = robsim.Block(lambda time, _: [time, 0, 0], [], "arm/controls/reference")
        sim.add_block(stamp)
        sim.step(1500)
        return np.array([sim.step() or sim.time - sim["arm/received/reference"][0] for _ in range(steps)])

    plain = ages("delay = 0.3\nrate = 20", 1000)
    assert (plain.min(), plain.max()) == pytest.approx((0.3, 0.35), abs=0.0011)
    lossy = ages("delay = 0.3\nloss = '30 %'")
    assert np.mean(lossy > 0.3105) == pytest.approx(0.3, abs=0.03)
    uneven = ages("delay = 0.3\njitter = 0.04\nrate = 10")
    arrivals = uneven[1:][np.diff(uneven) < 0]
    assert arrivals.min() >= 0.3
    assert arrivals.max() <= 0.3421
    assert arrivals.mean() == pytest.approx(0.321, abs=0.003)


def test_ten_seconds_each_way_and_the_prediction_is_where_the_arm_ends(scenario):
    sim = robsim.Simulation.load(scenario(ARM + REMOTE + "delay = '10 s'"))
    joints = [f"arm/joints/{own}/position" for own in robsim.Robot.load("puma560").joint_names]
    start = [sim[own] for own in joints]
    sim.step(10_100)
    hold(sim, [0.5, 1, 0, 0, 0, 0.5])
    predicted = sim["arm/predicted"]
    assert [sim[own] for own in joints] == start
    assert abs(predicted - start).max() > 0.1
    sim.step(20_000)
    assert [sim[own] for own in joints] == pytest.approx(predicted, abs=3e-3)


def test_task_time_grows_linearly_with_delay_and_accuracy_holds():
    delays, times, misses = np.array([0.25, 0.5, 1, 1.5, 2]), [], []
    for delay in delays:
        runs = [robsim.run("delay-alignment", set={"teleoperation.delay": delay / 2, "seed": own}) for own in range(4)]
        assert all(run.summary["passed"] and run.summary["teleoperation"]["modeled_operator"] for run in runs)
        times.append(np.mean([run.summary["teleoperation"]["task_time"] for run in runs]))
        ends = [(run, np.searchsorted(run.time, step["end"]) - 2) for run in runs for step in run.summary["steps"]]
        misses.append(np.mean([np.linalg.norm(run["arm/guidance/shift"][row]) for run, row in ends]))
    assert np.corrcoef(delays, times)[0, 1] ** 2 > 0.99
    assert times[-1] > 1.5 * times[0]
    assert max(misses) < 0.003
    assert max(misses) < 1.5 * min(misses)


def test_a_continuous_operator_is_slower_through_a_long_delay_than_one_who_moves_and_waits():
    def task_time(strategy):
        changes = {"teleoperation.delay": 1, "teleoperation.operator.strategy": strategy}
        return robsim.run("delay-alignment", set=changes).summary["teleoperation"]["task_time"]

    assert task_time("continuous") > 1.5 * task_time("move_and_wait")


def test_a_goal_out_of_reach_fails_an_unattended_run_in_the_end(scenario):
    run = robsim.run(
        scenario("step = '10 ms'\n" + ARM + "[[task]]\ndo = 'steer'\nmode = 'manual'\nto.position = [3, 0, 0]")
    )
    assert "`timeout` of 120 s" in run.summary["failures"][0]


def test_a_collision_is_counted_with_its_force(scenario):
    table = "[objects.table]\nshape.box = [0.3, 0.3, 0.1]\nposition = [0.6, -0.15, -0.2]\nfixed = true\n"
    bump = (
        "{ do = 'steer', by.position = [0, 0, -0.3], until = { signal = 'arm/links/link6/contact/force', above = 1 } }"
    )
    task = f"[[task]]\ndo = 'repeat'\ntimes = 2\nsteps = [{bump}, {{ do = 'steer', by.position = [0, 0, 0.05] }}]"
    run = robsim.run(scenario(ARM + table + task))
    flight = run.summary["teleoperation"]["robots"]["arm"]
    assert flight["collisions"] == 2
    assert flight["collision_force"]["peak"] == pytest.approx(run["arm/links/link6/contact/force"].max())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("teleoperation.delay = '11 s'", "at most 10 s"),
        ("teleoperation.loss = 5", "at most 1"),
        ("teleoperation.operator.strategy = 'waits'", "move_and_wait"),
        ("teleoperation.robots.amr.camera = 'x'", "did you mean `arm`"),
        ("teleoperation.robots.arm.camera = 'x'", "no camera `x`"),
        ("teleoperation = 'none'\ntask = [{ do = 'steer', time = 1 }]", "needs teleoperation"),
        ("teleoperation.robots.arm = 'none'\ntask = [{ do = 'steer', time = 1 }]", "needs `arm` to be flown"),
        ("task = [{ do = 'steer' }]", "nothing would end"),
        ("task = [{ do = 'steer', time = 1, push = [1, 0, 0] }]", "force sensor"),
    ],
)
def test_bad_input_is_named(scenario, text, words):
    with pytest.raises(robsim.InputError, match=words):
        robsim.Simulation.load(scenario(text + "\n" + ARM))


@pytest.mark.parametrize("way", [[1, 0, 0], [0, 1, 0], [0.6, 0, 0.8]])
def test_at_full_reach_the_tool_stops_on_its_line_and_backs_out(scenario, way):
    sim = robsim.Simulation.load(scenario(ARM + REMOTE))
    start = sim["arm/tool/position"]
    sim["arm/controls/rates"] = [*way, 0, 0, 0]
    sim.step(15_000)
    end = sim["arm/tool/position"]
    assert np.linalg.norm(np.cross(end - start, way)) < 0.001
    assert abs(sim["arm/tool/velocity"]).max() < 1e-5
    hold(sim, [*-np.array(way), 0, 0, 0], 2000)
    assert (end - sim["arm/tool/position"]) @ way == pytest.approx(0.18, abs=0.02)


def test_the_ghost_is_right_before_anything_has_come_down(scenario):
    sim = robsim.Simulation.load(scenario(ARM + REMOTE + "delay = '4 s'"))
    hold(sim, [0, 1, 0, 0, 0, 0])
    predicted = sim["arm/predicted"][0]
    sim.step(4000)
    assert 0.1 < predicted == pytest.approx(sim["arm/joints/waist/position"], abs=3e-3)


def with_inputs(folder, name, writes, end):
    lines = [{"time": time, "write": "arm/controls/" + path, "values": [own]} for time, path, own in writes]
    (folder / "inputs.jsonl").write_text("\n".join(map(json.dumps, [{"format": 1}, *lines, {"time": end}])))
    return robsim.run(name, replay=folder).summary


@pytest.mark.parametrize("name", ["pick-and-place", "peg-in-hole", "access-panel"])
def test_a_task_passes_wherever_it_is_taken_over_and_handed_back(tmp_path, name):
    for moment in [0.3, 1.0, 1.5, 2.6, 3.5, 4.9, 6.0, 8.0]:
        summary = with_inputs(tmp_path, name, [(moment, "takes_over", 1), (moment + 2, "takes_over", 0)], 22)
        assert summary["failures"] == [], moment


def test_a_step_that_is_ended_short_of_its_goal_fails_the_run(tmp_path):
    summary = with_inputs(tmp_path, "delay-alignment", [(own, "proceed", own) for own in (1, 2, 3)], 4)
    assert [own["outcome"] for own in summary["steps"]] == ["skipped"] * 3
    assert "from its goal" in summary["failures"][0]


def test_arms_that_hold_a_load_still_have_steady_efforts():
    sim = robsim.Simulation.load("dual-arm-truss", set={"teleoperation.operator": "none"})
    sim.step(9000)
    assert np.ptp([sim.step() or sim["left/joints/shoulder/effort"] for _ in range(1000)]) < 0.01
