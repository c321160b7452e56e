"""The task language."""

import numpy as np
import pytest
import robsim
from rigs import ARM_JOINTS, JOINT, rig
from robsim._toml import to_toml
from scenes import body, fixed

LIMITS = "".join(f"joints.{own}.limits = {{ speed = 2, acceleration = 8 }}\n" for own in ARM_JOINTS)
DOWN = [0, np.pi / 2, 0]


def robot(name="arm", more=""):
    start = "start = { shoulder = 1, elbow = -1.5, wrist_bend = '-61.352 deg' }\n"
    return f"[robots.{name}]\nmodel = 'arm6'\n{start}{LIMITS}{more}\n"


def task(*steps):
    return f"task = {to_toml(steps)}\n"


def turn(by, time=0.5, **more):
    return {"do": "move_joints", "by": {"waist": by}, "time": time, **more}


def wait(time):
    return {"do": "wait", "time": time}


def never(timeout=0.2, **more):
    return {"do": "wait", "until": {"signal": "arm/tool/position/z", "above": 5}, "timeout": timeout, **more}


def timeline(run):
    return [(own["name"], round(own["start"], 3), round(own["end"], 3), own["outcome"]) for own in run.summary["steps"]]


def test_access_panel_takes_its_module_out_and_touches_nothing():
    run = robsim.run("access-panel")
    assert run.summary["passed"], run.summary["failures"]
    assert {name: own["touched"] for name, own in run.summary["contact"]["bodies"].items()} == {
        "module": ["rack", "bench"]
    }
    assert run["module/position"][-1] == pytest.approx([0, 0.75, 0.35], abs=2e-3)


@pytest.mark.parametrize("seed", range(1, 6))
def test_access_panel_does_not_depend_on_its_seed_or_on_where_the_module_is(seed):
    place = [0.96, 0.05 - 0.02 * seed, 0.49]
    summary = robsim.run("access-panel", set={"seed": seed, "objects.module.position": place}).summary
    assert summary["passed"], summary["failures"]
    assert summary["contact"]["bodies"]["module"]["force"]["peak"] < 20


def test_a_pose_on_an_object_follows_it(scenario):
    poses = (
        f"poses.top = {{ on = 'puck', position = [0, 0, 0.1], rpy = {DOWN} }}\n"
        "poses.over = { on = 'top', position = [-0.05, 0, 0] }\n"
    )
    puck = body("puck", "{ box = [0.1, 0.1, 0.04] }", [0.6, -0.2, 0.02], "mass = 1\nvelocity = [0, 1.5, 0]")
    run = robsim.run(
        scenario(
            task(wait(0.5), {"do": "move_tool", "to": "over", "time": 1})
            + poses
            + "world.floor = true\n"
            + robot()
            + puck
        )
    )
    assert run["puck/position"][-1, 1] > 0
    assert run["arm/tool/position"][-1] == pytest.approx(run["puck/position"][-1] + [0, 0, 0.15], abs=1e-5)
    assert run.summary["steps"][1]["name"] == "Move tool to over"


def test_a_guarded_move_stops_at_its_force(scenario):
    def probe(depth):
        steps = task(
            {"do": "move_tool", "by": {"position": [0, 0, -depth]}, "speed": 0.01, "until": {"force": 10}}, wait(0.1)
        )
        pad = fixed("pad", "{ box = [0.3, 0.3, 0.1] }", [0.68, 0, 0.25], "stiffness = 2000")
        return robsim.run(
            scenario(steps + robot(more="sensors.wrist = { type = 'force', link = 'plate', delay = 0.001 }") + pad)
        )

    run = probe(0.03)
    assert run.summary["passed"], run.summary["failures"]
    assert 10 < run["arm/links/plate/contact/force"][-1] < 11.5
    assert run.summary["duration"] == pytest.approx(run.summary["steps"][0]["end"] + 0.1)
    short = probe(0.005)
    assert short.summary["outcome"] == "task_failed"
    assert "it has come to its end without a force of 10 N" in short.summary["steps"][0]["cause"]


def test_a_move_that_ends_at_a_signal_brakes_within_its_limits(scenario):
    until = {"signal": "arm/joints/waist/position", "above": 0.5}
    run = robsim.run(
        scenario(task({"do": "move_joints", "to": {"waist": 3}, "share": 0.5, "until": until}, turn(-0.1)) + robot())
    )
    assert run.summary["passed"], run.summary["failures"]
    assert 0.5 < run["arm/joints/waist/position"].max() < 0.7
    assert run["arm/joints/waist/position"][-1] == pytest.approx(run["arm/joints/waist/position"].max() - 0.1)


def test_a_wait_lasts_until_its_condition_and_checks_follow(scenario):
    steps = task({"do": "wait", "until": {"signal": "ball/position/z", "below": 0}}, turn(0.3))
    checks = "checks = [{ signal = 'arm/joints/waist/position', at = 'end', above = 0.29 }]\n"
    file = scenario(steps + checks + robot() + body("ball", position=[3, 0, 4.905]))
    run = robsim.run(file)
    assert run.summary["passed"], run.summary["failures"]
    assert run.time[-1] == pytest.approx(1.5, abs=0.003)
    assert run.summary["checks"][0]["worst_time"] == run.time[-1]
    assert "never made" in robsim.run(file, set={"checks.0.at": 5}).summary["failures"][0]
    assert "`Wait` is still going on" in robsim.run(file, set={"duration": 0.5, "checks": []}).summary["failures"][0]


def test_a_motor_is_judged_over_the_time_that_an_open_task_takes(scenario):
    def heat(pause):
        steps = task({"do": "move_joints", "to": {"shaft": 1.5}, "time": 0.5}, pause)
        file = rig(
            scenario, "motor = 'RE 40'\ngear.ratio = 100", steps + body("ball", position=[3, 0, 19.62]), lever=0.5
        )
        run = robsim.size(file)
        return run.time[-1], run.summary["robots"]["rig"]["joints"]["shaft"]["drive"]["checks"]["winding_temperature"][
            "value"
        ]

    end, found = heat({"do": "wait", "until": {"signal": "ball/position/z", "below": 0}})
    assert found == pytest.approx(heat(wait(end - 0.5))[1], rel=1e-3)


def test_repeats_and_sub_tasks_with_parameters(scenario):
    tasks = (
        "[tasks.nod]\nparameters = ['angle']\ndefaults.pause = 0.1\n"
        f"steps = {to_toml([turn('$angle'), wait('$pause')])}\n"
    )
    until = {"signal": "arm/joints/waist/position", "below": -0.05}
    steps = [
        {"do": "repeat", "times": 2, "steps": {"do": "nod", "angle": "0.1 rad"}},
        {
            "do": "repeat",
            "times": 9,
            "until": until,
            "steps": {"do": "nod", "name": "Back", "angle": -0.15, "pause": 0.2},
        },
    ]
    run = robsim.run(scenario(task(*steps) + robot() + tasks))
    assert run["arm/joints/waist/position"][-1] == pytest.approx(-0.1)
    assert timeline(run)[3:5] == [("Nod: Wait", 1.1, 1.2, "done"), ("Back: Move joints", 1.2, 1.7, "done")]
    assert run.time[-1] == pytest.approx(2.6)


@pytest.mark.parametrize(
    ("on_failure", "outcomes", "passed"),
    [
        ("stop", "failed", False),
        ("continue", "failed done", True),
        ({"retries": 2}, "failed failed failed", False),
        ({"steps": wait(0.1), "retries": 1, "then": "continue"}, "failed done failed done done", True),
    ],
)
def test_what_is_done_on_failure(scenario, on_failure, outcomes, passed):
    run = robsim.run(scenario(task(never(on_failure=on_failure), turn(0.1)) + robot()))
    assert ([own[3] for own in timeline(run)], run.summary["passed"]) == (outcomes.split(), passed)
    assert (
        "`timeout` of 0.2 s has passed without `arm/tool/position/z` being above 5 m"
        in run.summary["steps"][0]["cause"]
    )
    assert "FAILED: its timeout" in str(run)


def test_a_missed_grasp_is_tried_again_after_a_recovery(scenario):
    nearer = {"do": "move_tool", "by": {"position": [0, 0, -0.02]}, "time": 0.3}
    grasp = {"do": "grasp", "object": "part", "on_failure": {"steps": nearer, "retries": 5}}
    part = fixed("table", "{ box = [0.3, 0.3, 0.2] }", [0.68, 0, 0.1]) + body(
        "part", "{ box = [0.1, 0.1, 0.07] }", [0.68, 0, 0.235]
    )
    run = robsim.run(
        scenario(task(grasp, {"do": "move_tool", "by": {"position": [0, 0, 0.1]}, "time": 1}) + robot() + part)
    )
    assert [own["outcome"] for own in run.summary["steps"] if own["do"] == "grasp"] == ["failed", "failed", "done"]
    assert run["part/position"][-1, 2] == pytest.approx(0.335, abs=1e-4)
    assert "The task went on after 2 failed steps" in str(run)


def facing(scenario, *branches, **more):
    other = robot("other", "base = { position = [1.2, 0, 0], rpy = [0, 0, '180 deg'] }")
    text = (
        task({"do": "parallel", "steps": branches, **more})
        + "pairs.arms.between = ['arm', 'other']\n"
        + robot()
        + other
    )
    return robsim.run(scenario(text), set={"robots.arm.start.waist": 1, "robots.other.start.waist": 1})


def test_arms_work_side_by_side_and_one_failure_stops_both(scenario):
    run = facing(scenario, [turn(0.2, robot="arm"), turn(0.2, robot="arm")], turn(0.5, 0.7, robot="other"))
    assert [own[1:3] for own in timeline(run)] == [(0, 0.5), (0, 0.7), (0.5, 1)]
    run = facing(scenario, never(0.5), turn(1, 2, robot="other"))
    assert ([own[3] for own in timeline(run)], run.summary["outcome"]) == (["failed", "stopped"], "task_failed")
    assert not run.summary["breaches"]


@pytest.mark.parametrize("first", [[], [wait(0.2)]], ids=["as one", "one after the other"])
def test_planned_moves_of_two_arms_keep_apart(scenario, first):
    across = [
        {"do": "move_joints", "robot": own, "to": {"waist": -1}, "path": "planned", "clearance": 0.03}
        for own in ("arm", "other")
    ]
    run = facing(scenario, across[0], [*first, across[1]] if first else across[1])
    assert run.summary["passed"], run.summary["failures"]
    assert run["arms/distance"].min() > 0.03 - 1e-5
    assert [run[f"{own}/joints/waist/position"][-1] for own in ("arm", "other")] == pytest.approx([-1, -1])
    assert run.summary["steps"][-1]["start"] <= 0.2


def test_python_calls_each_part(scenario):
    sim = robsim.Simulation.load(
        scenario(
            "poses.side.position = [0, 0.6, 0.4]\n"
            + robot()
            + fixed("post", "{ box = [0.1, 0.1, 1] }", [0.45, 0.45, 0])
        )
    )
    sim.do({"do": "move_tool", "to": "side", "path": "planned"})
    assert sim["arm/tool/position"] == pytest.approx([0, 0.6, 0.4], abs=1e-6)
    with pytest.raises(robsim.SimulationError, match="cannot reach this pose"):
        sim.do({"do": "move_tool", "to": {"position": [3, 0, 0]}, "path": "joints"})
    with pytest.raises(robsim.InputError, match="did you mean `wait`"):
        sim.do({"do": "wiat"})
    waist, time = sim["arm/joints/waist/position"], sim.time
    sim.do([turn(0.2), wait(0.1)])
    assert (sim["arm/joints/waist/position"], sim.time) == pytest.approx((waist + 0.2, time + 0.601))
    assert sim.planner().start[0] == pytest.approx(waist + 0.2)
    sim["arm/joints/waist/command/position"] = waist + 0.201
    sim.step(200)
    assert sim["arm/joints/waist/position"] == pytest.approx(waist + 0.201)


def test_a_snapshot_in_the_midst_of_an_open_task_repeats_itself(scenario):
    until = {"signal": JOINT + "position", "above": 0.3}
    steps = task(
        {"do": "move_joints", "to": {"shaft": 1}, "time": 1, "until": until},
        {"do": "move_joints", "by": {"shaft": 1}, "time": 1},
    )
    sim = robsim.Simulation.load(rig(scenario, "", steps))
    sim.step(200)
    snapshot, ends = sim.snapshot(), []
    for _ in range(2):
        sim.restore(snapshot)
        sim.step(1500)
        ends.append(sim[JOINT + "position"])
    assert ends[0] == ends[1] == pytest.approx(1.31, abs=0.01)


@pytest.mark.parametrize(
    ("step", "more", "words"),
    [
        ({"do": "move_tool", "to": "nowhere"}, "", "there is no pose `nowhere`"),
        ({"do": "move_tool", "to": {"position": [3, 0, 0]}, "path": "planned"}, "", "out of its reach"),
        ({"do": "move_joints", "to": {"waist": 1}, "clearance": 0.1}, "", "only a planned move has a `clearance`"),
        ({"do": "loop"}, "tasks.loop.steps = [{ do = 'loop' }]", "calls itself"),
        (
            {"do": "go"},
            "tasks.go = { parameters = ['t'], steps = { do = 'wait', time = '$t' } }",
            "needs its parameter `t`",
        ),
        ({"do": "go"}, "tasks.go.steps = { do = 'wait', time = '$t' }", "`\\$?t`"),
        ({"do": "parallel", "steps": [turn(1), turn(1)]}, "", "in two branches at once"),
        (
            {"do": "repeat", "times": 1000, "steps": {"do": "repeat", "times": 1000, "steps": wait(0)}},
            "",
            "limited to 200000 steps",
        ),
        (turn(1, until={"force": 3}), "", "needs a force sensor"),
        ({"do": "move_joints", "by": {"waist": 1}, "until": {"force": 3}}, "", "give it a `speed`"),
        (turn(1, timeout=0.1), "", "`timeout` of 0.1 s has passed"),
        ({"do": "wait", "until": {"signal": "arm/tool/hight", "above": 1}}, "", "no signal"),
    ],
)
def test_faults_are_found_when_the_file_loads(scenario, step, more, words):
    with pytest.raises(robsim.InputError, match=words):
        robsim.Simulation.load(scenario(f"{task(step)}{more}\n{robot()}"))


def test_a_move_that_a_drifting_base_makes_miss_fails(scenario):
    steps = task({"do": "move_tool", "to": {"on": "rock", "position": [0, 0, 0.2]}, "time": 4})
    text = steps + "world.gravity = 0\nrobots.bus = { model = 'satellite', base = 'free' }\n"
    file = scenario(
        text + robot(more="base.on = 'bus/deck'\npayload.mass = 20") + body("rock", position=[0.8, 0.5, 0.8])
    )
    assert "the base of `arm` has moved too" in robsim.run(file).summary["failures"][0]
    assert robsim.run(file, set={"robots.bus.links.hull.mass": 1e6}).summary["passed"]


def test_check_warns_of_limits_and_collisions_on_the_way(scenario, robsim_cli):
    crash = robsim_cli(
        "check", scenario(task(turn(1)) + robot() + fixed("post", "{ box = [0.1, 0.1, 2] }", [0.5, 0.3, 0]))
    )
    assert "in step `Move joints`" in crash.stderr
    assert "into `post`" in crash.stderr
    beyond = robsim_cli("check", scenario(task(turn(2), turn(2)) + robot()))
    assert (beyond.returncode, "joint `waist` passes its limit" in beyond.stderr) == (0, True)


def test_what_is_not_done_does_not_pass_in_silence(scenario):
    with pytest.raises(robsim.SimulationError, match=r"`waist` of `puma560` is still .* from its command"):
        robsim.Simulation.load("puma560").do(turn(2, 0.05))
    with pytest.warns(robsim.InputWarning, match="its task goes on"):
        assert "The run ends before its task does" in str(
            robsim.run(scenario("duration = 0.2\n" + task(turn(0.1)) + robot()))
        )
