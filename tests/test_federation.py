"""HLA: the paper's two examples however they are spread out, the nodes and queries, and what becomes of a loss."""

import itertools
import json
import os
import shutil
import struct
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import robsim
from live_client import Client, wait_for
from playwright.sync_api import expect

EXAMPLES = {"hla-obstacles": ["vehicle", "obstacles", "planner"], "hla-convoy": ["leader", "follower", "obstacles"]}


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


@pytest.fixture(scope="module")
def together(robsim_cli, tmp_path_factory):
    """All signals of each federate of an example, from its run in one process."""
    found = {}

    def run(example, *more):
        if (example, more) not in found:
            out = tmp_path_factory.mktemp(example)
            robsim_cli("run", example, "--out", out, *more)
            folders = [out, *(out / own for own in EXAMPLES[example][1:])]
            found[example, more] = [robsim_cli("export", own).stdout for own in folders]
            assert all(own.count("\n") > 200 for own in found[example, more])
        return found[example, more]

    return run


def test_the_planner_takes_the_vehicle_round_the_rocks_by_the_papers_kinematics(tmp_path):
    run = robsim.run("hla-obstacles", out=tmp_path, set={"recording.period": "10 ms"})
    assert run.summary["passed"]
    assert summary(tmp_path / "planner")["checks"][0]["passed"]
    assert sorted(run.summary["federation"]["federates"]) == sorted(EXAMPLES["hla-obstacles"])
    assert not run["federation/T1/owns/Speed"].any()
    place, velocity = run["T1/base/position"], run["T1/base/velocity"]
    assert np.abs(place[:, 1]).max() > 1

    def integral(rate):
        return np.concatenate([[0], np.cumsum((rate[1:] + rate[:-1]) / 2 * np.diff(run.time))])

    # Equation 1.1, with the speed and the steering that it has reached.
    heading, speed = integral(velocity[:, 5]), np.hypot(velocity[:, 0], velocity[:, 1])
    assert integral(speed * np.cos(heading)) == pytest.approx(place[:, 0], abs=0.05)
    assert integral(speed * np.sin(heading)) == pytest.approx(place[:, 1], abs=0.05)


def test_a_vehicle_publishes_table_one_with_its_wheels_at_ackermanns_angles(scenario, rti):
    file = scenario(f"duration = 6\nrobots.T1.model = 't1'\nfederation = {{ rti = '{rti.address}', share = 'T1' }}")
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(robsim.run, file, set={"federation.wait_for": "driver"})
        with robsim.Federate("driver", rti=rti.address, wait_for="scenario") as driver:
            driver.acquire("T1", "UGV", ["Speed", "Steering"])
            driver.set("T1", Speed=0.8, Steering=0.5)
            driver.advance(3)
            before = driver["T1"]
            driver.advance(4)
            after = driver["T1"]
            driver.release("T1", ["Speed", "Steering"])
            driver.advance(6)
            assert driver["T1"]["Speed"] == pytest.approx(0, abs=1e-9)
            assert driver.models["scenario"]["fidelity"] == "robots with kinematic motion, in steps of 0.01 s"
        run = running.result()
    assert (after["Mass"], after["Orientation"][2] - before["Orientation"][2]) == pytest.approx((43.2, 0.5))
    assert 0.99 < after["Readiness"] < 1
    wheels, spun = after["Articulation"].reshape(10, 3), (after["Articulation"] - before["Articulation"])[1:18:3]
    x, y = np.array([(x, y) for x in (0.27, 0, -0.27) for y in (0.2, -0.2)]).T
    assert wheels[:6, 2] == pytest.approx(np.arctan2(x, 0.8 / 0.5 - y), abs=1e-6)
    assert spun == pytest.approx(0.5 * np.hypot(x, 0.8 / 0.5 - y) / 0.1, rel=1e-6)
    assert not wheels[6:].any()
    assert [own["text"] for own in run.summary["federation"]["events"]] == [
        "`scenario` takes `Steering`, `Speed` of `T1`"
    ]


def test_the_follower_keeps_up_and_clear():
    assert robsim.run("hla-convoy").summary["passed"]


@pytest.mark.parametrize("example", EXAMPLES)
@pytest.mark.parametrize("order", list(itertools.permutations(range(3))), ids=str)
def test_three_processes_give_the_bits_of_one_in_any_order(
    background, robsim_cli, together, free_port, tmp_path, example, order
):
    """The first to come starts the RTI."""
    names, children = EXAMPLES[example], []
    for name in (names[own] for own in order):
        children.append(background("run", example, "--federate", name, "--rti", free_port, "--out", tmp_path / name))
        time.sleep(0.3)
    assert [(own.communicate(timeout=120), own.returncode)[1] for own in children] == [0] * 3
    assert [robsim_cli("export", tmp_path / own).stdout for own in names] == together(example)


@pytest.fixture
def namespaces():
    """A hub, and three more that each reach only that. Each comes as what runs a command within it."""
    names = [f"robsim{os.getpid()}-{own}" for own in range(4)]
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", names[0]], capture_output=True).returncode:
        pytest.skip("network namespaces cannot be made here")
    commands = [f"-n {names[0]} link set lo up"]
    for index, name in enumerate(names[1:]):
        commands += [f"netns add {name}", f"-n {names[0]} link add v{index} type veth peer name hub netns {name}"]
        for space, link, host in [(names[0], f"v{index}", 1), (name, "hub", 2)]:
            commands += [f"-n {space} addr add 10.9.{index}.{host}/24 dev {link}", f"-n {space} link set {link} up"]
    try:
        for command in commands:
            subprocess.run(["ip", *command.split()], check=True)
        yield [["ip", "netns", "exec", own] for own in names]
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], capture_output=True)


@pytest.mark.parametrize("example", EXAMPLES)
def test_namespaces_with_delay_give_the_same_bits(background, robsim_cli, together, namespaces, tmp_path, example):
    (hub, *spaces), names, short = namespaces, EXAMPLES[example], "--set=duration=12"
    background("rti", within=hub).stderr.readline()
    relay = [*hub, sys.executable, Path(__file__).parent / "delay_line.py", "2000", "15164"]
    with subprocess.Popen(relay, stdout=subprocess.PIPE) as line:
        try:
            line.stdout.readline()
            arguments = [
                [f"--federate={own}", f"--rti=10.9.{at}.1:2000", f"--out={tmp_path / own}"]
                for at, own in enumerate(names)
            ]
            children = [
                background("run", example, short, *own, within=space)
                for own, space in zip(arguments, spaces, strict=True)
            ]
            for own in children:
                own.communicate(timeout=120)
        finally:
            line.kill()
    assert [robsim_cli("export", tmp_path / own).stdout for own in names] == together(example, short)


def start_apart(background, rti, out, *more):
    """`hla-obstacles` in real time, once it is under way."""
    arguments = ["hla-obstacles", "--rti", rti.address, "--set=federation.real_time=true", *more]
    children = {
        own: background("run", *arguments, "--federate", own, "--out", out / own) for own in EXAMPLES["hla-obstacles"]
    }
    with robsim.Federate("eye", rti=rti.address, lookahead=None) as eye:
        while eye.time < 1.5:
            assert all(own.poll() is None for own in children.values())
            eye.advance(0)
            time.sleep(0.02)
    return children


def test_when_a_federate_is_killed_the_others_go_on_and_its_attributes_are_released(
    background, robsim_cli, rti, tmp_path
):
    children = start_apart(background, rti, tmp_path, "--set=duration=7")
    children["planner"].kill()
    assert children["obstacles"].wait(60) == 0
    children["vehicle"].wait(60)
    found = summary(tmp_path / "vehicle")
    assert (found["outcome"], found["duration"]) == ("completed", 7)
    assert {own["text"] for own in found["federation"]["events"]} == {
        "`planner` is lost",
        "`vehicle` takes `Steering`, `Speed` of `T1`",
    }
    rows = robsim_cli("export", tmp_path / "vehicle", "T1/base/velocity/vx", "*/owns/Speed").stdout.splitlines()[1:]
    _, speed, is_owned = np.array([own.split(",") for own in rows], dtype=float).T
    assert (speed.max() > 0.5, abs(speed[-1]) < 1e-9, is_owned[0], is_owned[-1]) == (True, True, 0, 1)


def test_when_the_rti_is_lost_each_federate_says_so_and_keeps_its_recording(background, robsim_cli, rti, tmp_path):
    children = start_apart(background, rti, tmp_path)
    rti.kill()
    for name, child in children.items():
        assert f"the RTI at {rti.address} is lost" in child.communicate(timeout=60)[1]
        assert (child.returncode, summary(tmp_path / name)["outcome"]) == (3, "broke_down")
        assert robsim_cli("export", tmp_path / name, "federation/time").stdout.count("\n") > 25


QUERIES = """
duration = 0.1

[federates.car]
robots.car = { model = "t1", vehicle.start = [1, 1, "90 deg"] }
federation.share = "car"
federation.queries.all = { from = "car", nearest = 2 }
federation.queries.left = { from = "car", bearing = [0, "45 deg"] }
federation.queries.behind = { from = "car", bearing = ["150 deg", "-150 deg"], within = "5 m" }
federation.queries.edge = { from = "car", bearing = ["-10 deg", "26 deg"] }
federation.queries.ahead = { from = "car", bearing = ["-10 deg", "25 deg"] }

[federates.things.federation]
share = "wall"
objects.a = { class = "Obstacle", output = { Location = [1, -3, 0], BoundingRadius = ["50 cm", 0.2, 9] } }
objects.b = { class = "Obstacle", output = { Location = [-2, 5, 7], BoundingRadius = [1, 1, 1] } }
objects.c = { class = "Obstacle", output = { Location = [1, -9, 0], BoundingRadius = [1, 1, 1] } }

[federates.things.objects]
wall = { shape.box = [2, 4, 1], position = [21, 1, 0.5], fixed = true }
"""


def test_queries_give_obstacles_by_distance_and_by_bearing(scenario):
    run = robsim.run(scenario(QUERIES))

    def answer(query):
        count = int(run[f"federation/{query}/count"][0])
        return np.array([run[f"federation/{query}/{own}"][0, :count] for own in ("distances", "bearings", "radii")]).T

    assert np.abs(answer("all")) == pytest.approx(np.array([[4, np.pi, 0.5], [5, np.arctan2(3, 4), 1]]))
    assert answer("left") == pytest.approx(np.array([[5, np.arctan2(3, 4), 1]]))
    assert (len(answer("edge")), len(answer("ahead"))) == (1, 0)
    assert answer("behind")[:, 0] == pytest.approx([4])
    assert run["federation/shown/obstacles/3"][0] == pytest.approx([21, 1, 0.5, 0, 0, 0, 1, 2, 0.5])


FOM = """<objectModel xmlns="http://standards.ieee.org/IEEE1516-2025"><objects><objectClass><name>HLAobjectRoot</name>
<objectClass><name>Rig</name>
  <attribute><name>Angle</name><dataType>Degrees</dataType><order>TimeStamp</order></attribute>
  <attribute><name>Aim</name><dataType>Degrees</dataType><order>TimeStamp</order></attribute>
  <attribute><name>Push</name><dataType>Lengths</dataType><order>TimeStamp</order></attribute>
  <attribute><name>Gain</name><dataType>HLAinteger32BE</dataType><order>TimeStamp</order></attribute>
  <attribute><name>Label</name><dataType>HLAunicodeString</dataType><order>TimeStamp</order></attribute>
</objectClass></objectClass></objects><dataTypes><simpleDataTypes><simpleData>
<name>Degrees</name><representation>HLAfloat64BE</representation><units>degree (deg)</units>
</simpleData></simpleDataTypes></dataTypes></objectModel>"""


def test_a_fom_of_ones_own_maps_signals_by_input_output_and_through_nodes(scenario, rti, tmp_path):
    (tmp_path / "rig.xml").write_text(FOM)
    file = scenario(f"""
        robots.rig = {{ model = "rotor", start.shaft = "30 deg" }}
        [federation]
        rti = "{rti.address}"
        period = "10 ms"
        fom = "rig.xml"
        validity."federation/R/Gain" = [0, 5]
        [federation.objects.R]
        class = "Rig"
        output = {{ Angle = "rig/joints/shaft/position", Label = "bench <1>" }}
        input = ["Push", "Aim"]
        through = "Gain"
    """)
    (tmp_path / "plain.xml").write_text(FOM.replace("degree (deg)", "NA"))

    def lead():
        sim = robsim.Simulation.load(file, set={"federation.wait_for": "tool"})
        sim["federation/R/Gain"] = 3
        seen = [(sim.step(10), sim["federation/R/Gain"], sim["federation/R/Push/y"])[1:] for _ in range(40)]
        with pytest.raises(robsim.InputError, match="cannot be copied"):
            sim.snapshot()
        assert sim["federation/R/Aim"] == pytest.approx(np.pi / 2)
        sim.leave()
        return [own for own, _ in itertools.groupby(seen)]

    with (
        ThreadPoolExecutor(1) as pool,
        robsim.Federate(
            "tool", rti=rti.address, fom=tmp_path / "rig.xml", wait_for="scenario", lookahead=0.004
        ) as tool,
    ):
        leading = pool.submit(lead)
        with pytest.raises(robsim.InputError, match="another data type `Degrees`"):
            robsim.Federate("other", rti=rti.address, fom=tmp_path / "plain.xml")
        tool.acquire("R", "Rig", ["Push", "Aim"])
        tool.set("R", Push=[0, 2, 0], Aim=struct.pack(">d", 90))
        tool.advance(0.1)
        assert {key: tool["R"][key] for key in ("Angle", "Label", "Gain")} == {
            "Angle": pytest.approx(np.pi / 6),
            "Label": "bench <1>",
            "Gain": 3,
        }
        with pytest.raises(robsim.InputError, match="keeps `Angle` of `R`"):
            tool.acquire("R", "Rig", "Angle")
        tool.acquire("R", "Rig", "Gain")
        tool.set("R", Gain=7)
        tool.advance(0.2)
        assert (tool.owned("R"), tool.models["scenario"]["was_valid"]) == (["Aim", "Push", "Gain"], False)
        tool.release("R", "Gain")
        tool.advance(0.4)
        assert tool["R"]["Gain"] == 3
        tool.leave()
        assert leading.result() == [(3, 2), (7, 2), (3, 2)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("federation.share = 'cat'", "did you mean `car`"),
        ("federation.rti = 'here:there'", "no address of an RTI"),
        ("federation.objects.x.class = 'UVG'", "did you mean `UGV`"),
        ("federation.objects.x = { class = 'UGV', input = 'Sped' }", "did you mean `Speed`"),
        (
            "federation.objects.x = { class = 'UGV', output.Position = 'car/distance' }",
            "has 3 numbers, and this gives 1",
        ),
        ("federation.objects.x = { class = 'UGV', output.Speed = 'car/distance' }", "is in m, and `Speed` in m/s"),
        ("federation.objects.x = { class = 'UGV', input.BoundingRadius = 'car/distance' }", "cannot be an input"),
        ("federation = { share = 'car', observer = true }", "an observer sends nothing"),
        ("federation.pilots.car.goals = [[1, 1]]", "must be in `federation.share`"),
        ("federation.queries.q.from = 'car'", "must be in `federation.share`"),
        ("federation.fom = 'scenario.toml'", "scenario.toml"),
        ("federates.a = {}\nfederates.b.federation.share = 'nothing'", "no vehicle or object `nothing`"),
        ("federates.a = {}\nfederation.federate = 'b'", "no federate `b`"),
        ("federates.a.federation.share = 'car'\nfederates.b.federation.share = 'car'", "`car`"),
        (
            "federates.a = {}\nfederates.b.federation = { wait_for = 'c', patience = 0.2 }",
            "in vain for the federate `c`",
        ),
    ],
)
def test_a_fault_is_refused_and_named(robsim_cli, scenario, tmp_path, text, words):
    result = robsim_cli("run", scenario("duration = 1\nrobots.car.model = 't1'\n" + text), "--out", tmp_path / "out")
    assert (result.returncode, words in result.stderr, (tmp_path / "out/summary.json").exists()) == (2, True, False), (
        result.stderr
    )


def test_an_object_that_is_never_there_is_a_failure(scenario):
    run = robsim.run(scenario("duration = 0.1\nfederates.a = {}\nfederates.b.federation.queries.q.from = 'typo'"))
    assert run.summary["failures"] == [
        "in the federate `b`, the federation has never had an object `typo` of the class `UGV`"
    ]


def test_a_companions_failure_is_the_runs():
    run = robsim.run("hla-obstacles", set={"duration": 3, "federates.vehicle.checks": []})
    assert [own.split(",")[0] for own in run.summary["failures"]] == ["in the federate `planner`"]


def test_a_person_leads_the_convoy_and_the_run_replays_with_no_federation(board, robsim_cli, tmp_path):
    page, watcher, served = board("hla-convoy", "--set=federates.leader.federation.pilots={}")
    page.keyboard.down("w")
    wait_for(lambda: watcher["federation/shown/vehicles/0"][0] > -3)
    page.keyboard.up("w")
    served.end()
    assert sorted(summary(tmp_path / "live")["federation"]["federates"]) == sorted(EXAMPLES["hla-convoy"])
    again = robsim_cli("run", "hla-convoy", "--replay", tmp_path / "live", "--out", tmp_path / "again")
    assert "warning" not in again.stderr
    assert robsim_cli("export", tmp_path / "again").stdout == robsim_cli("export", tmp_path / "live").stdout


def test_the_cockpit_looks_on_as_an_observer_and_changes_nothing(
    background, browser, live, robsim_cli, together, rti, tmp_path
):
    served, page = live("hla-observer", "--rti", rti.address), browser.new_page()
    page.goto(served.url)
    watcher, short = Client(served), "--set=duration=12"
    run = background(
        "run", "hla-obstacles", short, "--set=federation.real_time=true", "--rti", rti.address, "--out", tmp_path
    )
    wait_for(lambda: watcher["federation/shown/vehicles/0"][0] > 1)
    assert watcher["federation/shown/obstacles/0"] == pytest.approx([4, 0.2, 0, 0, 0, 0, 0.8, 0.8, 0.8])
    expect(page.locator("#view canvas")).to_be_visible()
    page.close()
    run.communicate(timeout=120)
    assert robsim_cli("export", tmp_path).stdout == together("hla-obstacles", short)[0]
