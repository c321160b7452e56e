"""`robsim live` as a client sees it: the clock, the link, the seats, the records and their replay."""

import json
import time

import numpy as np
import pytest
import robsim
from live_client import STILL, Client, wait_for

FORWARD = (1, 0, 0, 0, 0, 0)
ARM = """
[robots.arm]
model = "puma560"
start = { shoulder = "45 deg", elbow = "-165 deg", wrist_bend = "-60 deg" }
"""


def pause(client):
    client.send("run", on=False)
    wait_for(lambda: client.status["phase"] == "paused" and client.now == client.status["time"])


def assert_replays(file, served):
    served.end()
    flown, again = robsim.Run.load(served.out), robsim.run(file, replay=served.out)
    assert flown.summary == again.summary
    for path in flown.signals:
        assert np.asarray(flown[path]).tobytes() == np.asarray(again[path]).tobytes(), path
    return flown


@pytest.mark.parametrize("name", ["delay-alignment", "dual-arm-truss", "docking", "ross-servicing"])
def test_each_bundled_job_is_flown_to_its_end_and_replays_to_the_same_bits(live, name):
    served = live(name)
    pilot = Client(served)
    pilot.send("speed", times=3)
    pilot.do_task()
    assert pilot.status["verdict"] == {"passed": True, "failures": []}
    flight = assert_replays(name, served).summary["teleoperation"]
    assert served.end() == 0
    assert not flight["modeled_operator"]
    assert flight["task_time"] == pilot.status["time"]
    assert sum(own["control_time"] for own in flight["robots"].values()) > 1


def test_every_other_bundled_scenario_passes_with_nobody_at_its_controls(live, robsim_cli):
    for name in ["pick-and-place", "peg-in-hole", "access-panel", "free-flyer", "servo", "noisy-sensor"]:
        served = live(name)
        watcher = Client(served)
        watcher.send("speed", times=100)
        wait_for(lambda watcher=watcher: watcher.status["verdict"])
        assert watcher.status["verdict"]["failures"] == [], name
        assert served.end() == 0


def test_a_joint_whose_range_leaves_out_zero_starts_within_it(live, scenario):
    served = live(scenario(ARM + "joints.waist.limits.position = [0.2, 1.2]"))
    client = Client(served)
    client.let_pass(0.05)
    assert client["arm/joints/waist/position"][0] == pytest.approx(0.7)
    assert served.end() == 0


def test_the_clock_waits_for_a_browser_and_never_runs_ahead_of_the_wall(live):
    served = live("puma560")
    time.sleep(0.3)
    assert list(served.out.iterdir()) == []
    start, client = time.monotonic(), Client(served)
    client.let_pass(0.5)
    pause(client)
    assert 0.5 <= client.now <= time.monotonic() - start
    before = client.now
    client.send("step", count=7)
    wait_for(lambda: client.now >= before + 0.0065)
    time.sleep(0.1)
    assert client.now == pytest.approx(before + 0.007, abs=1e-9)


def test_the_operator_sees_only_what_has_arrived_and_the_ghost_leads(live, scenario):
    served = live(scenario(ARM + "[teleoperation]\ndelay = { up = '0.6 s', down = '0.9 s' }"))
    pilot = Client(served, "arm")
    pilot.let_pass(1.0)
    start, joints = pilot["arm/tool/position"].copy(), pilot["arm/predicted"].copy()
    pause(pilot)
    pilot.fly(FORWARD)
    pilot.send("step", count=1400)
    pilot.let_pass(1.3995)
    assert pilot.now - pilot.time == pytest.approx(0.9, abs=0.0101)
    assert list(pilot["arm/tool/position"]) == list(start)
    assert pilot["arm/controls/rates"][0] == 1
    assert abs(pilot["arm/predicted"] - joints).max() > 0.1
    pilot.send("step", count=500)
    pilot.let_pass(0.4995)
    assert pilot["arm/tool/position"][0] - start[0] == pytest.approx(0.1 * (0.4 - 0.08), abs=0.003)


@pytest.mark.parametrize("goes_away", [False, True])
def test_the_arm_stops_when_its_operator_falls_silent(live, scenario, goes_away):
    served = live(scenario(ARM))
    pilot, watcher = Client(served, "arm"), Client(served)
    pilot.fly((0, 0.3, 0, 0, 0, 0))
    wait_for(lambda: watcher["arm/tool/velocity"][1] > 0.025)
    pilot.rates = None
    if goes_away:
        pilot.socket.close()
    wait_for(lambda: not watcher["arm/tool/velocity"].any())
    assert not watcher["arm/controls/rates"].any()
    assert abs(watcher["arm/tool/position"][1] + 0.15) < 0.1
    assert ("arm" in watcher.status["seats"]) != goes_away


def test_a_shared_step_waits_while_its_operator_is_silent(live, scenario):
    step = "[[task]]\ndo = 'steer'\nmode = 'shared'\nby.position = [0, 0.3, 0]\nspeed = '5 cm/s'"
    pilot = Client(live(scenario(ARM + step)), "arm")
    wait_for(lambda: pilot["arm/tool/velocity"][1] > 0.04)
    pilot.rates = None
    wait_for(lambda: not pilot["arm/tool/velocity"].any())
    assert pilot.status["verdict"] is None
    assert pilot["arm/controls/takes_over"][0] == 1
    pilot.fly(STILL)
    pilot.send("speed", times=3)
    wait_for(lambda: pilot.status["verdict"])
    assert pilot.status["verdict"]["passed"]


def test_each_arm_has_one_operator_and_the_others_watch(live):
    served = live("dual-arm-truss")
    first, second = Client(served, "left"), Client(served)
    pause(first)
    assert second.ask("sit", robot="left") == "another person flies `left`"
    for kind, more in [("run", {"on": True}), ("reset", {}), ("rewind", {"time": 0}), ("takeOver", {"on": True})]:
        assert "only watching" in second.ask(kind, **more)
    second.fly(FORWARD)
    second.sit("right")
    assert "another person" in second.ask("write", path="left/controls/takes_over", values=[1])
    assert "another person" in second.ask("do", steps="{ do = 'wait', time = 1 }")
    assert "did you mean" in second.ask("sit", robot="rihgt")
    assert not second["left/controls/rates"].any()
    assert second.status["phase"] == "paused"
    first.socket.close()
    wait_for(lambda: "left" not in second.status["seats"])
    second.sit("left")
    assert list(second.status["seats"]) == ["left"]


def test_a_rewind_forgets_what_came_after_and_the_record_still_replays(live, scenario):
    file = scenario(ARM + "[teleoperation]\ndelay = '0.2 s'\njitter = '30 ms'\nloss = '10 %'")
    served = live(file, "--payload", "1 kg", "--set", "seed=5")
    pilot = Client(served, "arm")
    pilot.fly(FORWARD)
    pilot.let_pass(1.2)
    pause(pilot)
    moment, shown, seen = pilot.now, pilot.time, pilot["arm/tool/position"].copy()
    pilot.fly((0, 0, -1, 0, 0, 0))
    pilot.send("run", on=True)
    pilot.let_pass(1.5)
    pilot.fly(STILL)
    pilot.send("rewind", time=moment)
    wait_for(lambda: pilot.now == moment)
    assert (pilot.time, list(pilot["arm/tool/position"])) == (shown, list(seen))
    pilot.send("run", on=True)
    pilot.let_pass(1.0)
    flown = assert_replays(file, served)
    assert not np.asarray(flown["arm/controls/rates"])[:, 2].any()
    assert np.all(np.diff(flown.time) > 0)
    assert flown.summary["robots"]["arm"]["payload"] == 1
    with pytest.warns(robsim.InputWarning, match="no longer those of the live run"):
        robsim.run(file, replay=served.out, set={"teleoperation.speed": [0.2, 0.3]})


def test_a_reset_keeps_the_run_before_it_and_a_killed_run_replays(live, scenario):
    served = live(file := scenario(ARM))
    pilot = Client(served, "arm")
    pilot.fly(FORWARD)
    pilot.let_pass(0.5)
    pilot.fly(STILL)
    pilot.send("reset")
    wait_for(lambda: pilot.now == 0 and pilot.status["phase"] == "paused")
    pilot.send("run", on=True)
    pilot.fly((0, 1, 0, 0, 0, 0))
    pilot.let_pass(1.0)
    served.process.kill()
    served.process.communicate()
    with (served.out / "inputs.jsonl").open("a") as journal:
        journal.write('{"time": 9, "wri')
    for folder, axis in [(served.out / "earlier" / "1", 0), (served.out, 1)]:
        way = np.ptp(robsim.run(file, replay=folder)["arm/tool/position"], axis=0)
        assert way[axis] > 0.02 > 10 * way[1 - axis]
    assert robsim.Run.load(served.out / "earlier" / "1").summary["passed"]


def test_commands_write_free_signals_and_begin_steps(live, scenario):
    served = live(file := scenario(ARM + "[forces.push]\non = 'arm/flange'\nforce = [0, 0, 0]"))
    pilot = Client(served, "arm")
    start = pilot["arm/tool/position"].copy()
    assert "is set" in pilot.ask("write", path="push/force", values=[0, 0, 5])
    assert "takes 3 numbers" in pilot.ask("write", path="push/force", values=[1])
    assert "sets it" in pilot.ask("write", path="arm/tool/position", values=[1, 2, 3])
    assert "hand controllers" in pilot.ask("write", path="arm/controls/rates", values=FORWARD)
    assert "hand controllers" in pilot.ask("write", path="arm/controls/rates/vx", values=[1])
    assert "move_tool" in pilot.ask("do", steps="{ do = 'move_tol' }")
    assert "begun" in pilot.ask("do", steps="{ do = 'move_tool', by.position = [0, 0, 0.05], time = 0.5 }")
    wait_for(lambda: [own["outcome"] for own in pilot.status["steps"]] == ["done"])
    pilot.let_pass(0.05)
    assert pilot["arm/tool/position"] - start == pytest.approx([0, 0, 0.05], abs=1e-5)
    assert assert_replays(file, served).summary["forces"]["push"]["peak_force"] == 5


def test_a_task_that_fails_ends_in_a_report_and_can_be_rewound(live, scenario):
    served = live(scenario(ARM + "[[task]]\ndo = 'steer'\nmode = 'manual'\nby.position = [0.1, 0, 0]\ntimeout = 0.5"))
    pilot = Client(served, "arm")
    wait_for(lambda: pilot.status["phase"] == "stopped")
    assert "timeout" in pilot.status["verdict"]["failures"][0]
    assert "has stopped" in pilot.ask("run", on=True)
    pilot.send("rewind", time=0.2)
    wait_for(lambda: pilot.now == 0.2 and pilot.status["verdict"] is None)
    pilot.send("run", on=True)
    wait_for(lambda: pilot.status["phase"] == "stopped")
    assert served.end() == 1
    assert json.loads((served.out / "summary.json").read_text())["outcome"] == "task_failed"


def test_an_edit_of_any_file_that_was_read_is_loaded_and_a_bad_one_is_told(live, scenario, robsim_cli, tmp_path):
    robot = tmp_path / "mine.toml"
    robot.write_text(text := robsim_cli("list", "arm6").stdout)
    client = Client(live(scenario("robots.arm.model = 'mine.toml'")), "arm")
    robot.write_text(text.replace("position = [0.35", "positon = [0.35"))
    wait_for(lambda: client.status["fault"])
    assert "mine.toml" in client.status["fault"]
    assert "positon" in client.status["fault"]
    reach = client["arm/tool/position"][0]
    robot.write_text(text.replace("position = [0.35", "position = [0.55"))
    wait_for(lambda: client["arm/tool/position"][0] == pytest.approx(reach + 0.2))
    assert client.status["fault"] is None
    assert "arm" in client.status["seats"]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("", "does not hold the inputs"),
        ('{"format": 2}', "format 2"),
        ('{"format": 1}\n{"time": 1}\n{"time": 0.5}', "line 3 .* times only rise"),
        ('{"format": 1}\n{"time": 1e9}', "line 2 .* times only rise"),
        ('{"format": 1}\n{"tmie": 1}\n', "line 2 .* `tmie`"),
        ('{"format": 1}\n{"time": 0, "write": "a"}', "go together"),
        ('{"format": 1}\n{"time": 0, "write": "a", "values": [1]}', "line 2 .* no signal `a`"),
    ],
)
def test_bad_inputs_are_refused_by_their_line(tmp_path, lines, words):
    (tmp_path / "inputs.jsonl").write_text(lines)
    with pytest.raises(robsim.InputError, match=words):
        robsim.run("puma560", replay=tmp_path)
