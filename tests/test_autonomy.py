"""The hierarchy, its scores, and the ways to command and to replace its nodes."""

import json
import subprocess
import sys

import numpy as np
import pytest
import robsim
from live_client import Client, wait_for
from mobile import search
from playwright.sync_api import expect

SCOUT = (
    "robots.scout = { model = 'p2at', vehicle = { physics = 'kinematic', start = [0, 0, 0] }, autonomy = 'vehicle' }\n"
)
FIELD = "duration = 300\narena.area = [[-2, -4], [8, 4]]\n"


def square(x, y, half, **properties):
    ring = [[x + half * a, y + half * b] for a, b in [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]]
    return {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [ring]}, "properties": properties}


@pytest.mark.parametrize("seed", range(3))
def test_three_robots_search_a_maze_and_two_finish_when_one_fails(seed):
    for run in search(seed):
        score = run.summary["score"]
        assert (run.summary["passed"], score["false_alarms"]) == (True, 0)
        assert score["covered"] > 0.95
        assert score["map_accuracy"] > 0.95
        assert max(own["stuck"]["peak"] for own in run.summary["vehicles"].values()) < 30
        assert not any("truth" in own for own in run.signals)
    assert run["section/members"][-2, 1] == 0


def test_a_search_repeats_exactly_and_its_report_has_the_scores(tmp_path):
    keys = {"arena.size": [4, 4], "arena.victims": 2, "robots.scout.vehicle.physics": "contact"}
    first, second = (robsim.run("search-and-rescue", set=keys, out=own) for own in (tmp_path, None))
    assert first["scout1/base/position"].tolist() == second["scout1/base/position"].tolist()
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(own in report for own in ("Covered", "False alarms", "Map accuracy", "Collisions", "own chart"))
    features = json.loads((tmp_path / "knowledge.geojson").read_text())["features"]
    assert (
        sum(own["properties"]["kind"] == "victim" for own in features) == first.summary["score"]["victims_found"] == 2
    )


def test_scan_matching_mends_odometry_that_drifts():
    keys = {"arena.size": [5, 5], "arena.victims": 2, "robots.scout.sensors.odometry.drift": ["5 cm", "5 deg"]}
    run = robsim.run("search-and-rescue", set=keys)
    errors = [
        max(np.linalg.norm(run[f"scout{n}/mobility/pose"][:, :2] - run[f"scout{n}/base/position"][:, :2], axis=1))
        for n in (1, 2, 3)
    ]
    turned = max(abs(run[f"scout{n}/mobility/correction"][:, 2]).max() for n in (1, 2, 3))
    assert max(errors) < 0.25
    assert turned > np.radians(8)


def test_arcs_are_held_within_their_corridor_and_a_wide_cutoff_swings_wider(tmp_path):
    run = robsim.run("arc-following", out=tmp_path)
    arcs = {name: own["arcs"] for name, own in run.summary["vehicles"].items()}
    assert arcs["cutoff30"]["deviation"]["peak"] < arcs["cutoff60"]["deviation"]["peak"]
    assert arcs["cutoff60"]["deviation"]["peak"] < arcs["cutoff90"]["deviation"]["peak"] < 0.25
    # The sum of the arcs, by hand.
    assert run["cutoff30/base/position"][-1, :2] == pytest.approx(
        [1.5 + 1 + 1.6 + 0.6 + 1.5, 4 + 1 - 0.5 - 0.6], abs=0.05
    )
    assert "corridor" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_leaving_the_corridor_fails_the_step():
    run = robsim.run("arc-following", set={"task.0.tolerance": "3 cm"})
    assert not run.summary["passed"]
    assert run.summary["vehicles"]["cutoff90"]["arcs"]["time_outside"] > 0


@pytest.mark.parametrize("model", ["p2at", "p2dx", "buggy", "omni"])
def test_each_kind_finds_its_way_round_a_wall(scenario, model):
    wall = "objects.wall = { shape.box = [0.2, 3, 1], position = [3, 0, 0.5], fixed = true }\n"
    task = "task = [{ do = 'command', node = 'scout', go_to = [6, 0], timeout = 60 }]\n"
    summary = robsim.run(scenario(FIELD.split("\n")[1] + "\n" + SCOUT.replace("p2at", model) + wall + task)).summary
    assert (summary["passed"], summary["vehicles"]["scout"]["collisions"]) == (True, 0)
    assert summary["vehicles"]["scout"]["final_pose"][:2] == pytest.approx([6, 0], abs=0.4)


@pytest.mark.parametrize(
    ("known", "order", "goes_round"),
    [
        ({"risk": 5}, {}, True),
        ({"risk": 5}, {"caution": 0}, False),
        ({"risk": 5}, {"deadline": 12.5}, False),
        ({"kind": "keep_out"}, {"caution": 0}, True),
    ],
)
def test_a_route_trades_time_against_known_risk(scenario, known, order, goes_round):
    sim, nearest = robsim.Simulation.load(scenario(FIELD + SCOUT)), 9
    sim.add_knowledge(square(3, 0, 1.5, name="=pit", **known))
    sim.step(200)
    sim.command("scout/vehicle", go_to=[6, 0], **order)
    for _ in range(60):
        sim.step(50)
        nearest = min(nearest, abs(sim["scout/base/position"][:2] - [3, 0]).max())
    assert sim["scout/base/position"][:2] == pytest.approx([6, 0], abs=0.3)
    assert (nearest > 1.3) == goes_round
    assert "=pit" in [own["properties"].get("name") for own in sim.knowledge()["features"]]


def test_a_cart_that_passes_does_not_drag_the_pose_along(scenario):
    cart = "arena.obstacles.cart = { shape.box = [0.5, 0.5, 0.6], path = [[3, -2, 0.3], [3, 2, 0.3]] }\n"
    task = "task = [{ do = 'command', node = 'scout', go_to = [6, 0] }]\n"
    summary = robsim.run(scenario(FIELD + SCOUT + cart + task), set={"duration": 40}).summary
    assert summary["passed"]
    assert summary["vehicles"]["scout"]["position_error"]["peak"] < 0.3


def test_a_search_that_is_stopped_from_outside_goes_on_when_it_is_resumed():
    sim = robsim.Simulation.load("search-and-rescue")
    sim.step(800)
    sim.command("section", stop=True)
    sim.step(300)
    distance = sum(sim[f"scout{n}/distance"] for n in (1, 2, 3))
    sim.step(500)
    assert sum(sim[f"scout{n}/distance"] for n in (1, 2, 3)) == pytest.approx(distance)
    sim.command("section", resume=True)
    sim.step(1500)
    assert sum(sim[f"scout{n}/distance"] for n in (1, 2, 3)) > distance + 3


def claim_done(figures):
    def node(time, inputs, outputs):
        outputs["status"][:] = inputs["command/number"][0], 2

    return node


@pytest.mark.parametrize(
    ("order", "own", "reason"),
    [
        ("arcs = [{ length = 3 }]", "primitive", "takes itself to be there"),
        ("go_to = [3, 0]", "vehicle", "takes itself to be there"),
        ("go_to = [3, 0], deadline = 2", None, "after its deadline"),
        ("go_to = [1, 3]", None, "no way there"),
    ],
)
def test_a_command_is_judged_by_the_truth_and_a_failure_has_its_reason(scenario, tmp_path, order, own, reason):
    (tmp_path / "known.geojson").write_text(json.dumps(square(1, 3, 0.8, kind="Keep out")))
    task = f"arena.knowledge = 'known.geojson'\ntask = [{{ do = 'command', node = 'scout', {order} }}]\n"
    nodes = [robsim.Node(f"scout/{own}", claim_done)] if own else []
    assert reason in robsim.run(scenario(FIELD + SCOUT + task), blocks=nodes).summary["failures"][0]


def test_floor_in_fog_or_in_the_dark_is_not_covered(scenario):
    def area(**keys):
        return robsim.run(scenario(FIELD + SCOUT), set={"duration": 1, **keys}).summary["score"]["covered_area"]

    dark = {"light": {"ambient": 0, "intensity": 0}}
    assert area(**dark) < 0.05 < area(light={"visibility": 2}) < 0.2 * area()
    assert area(**dark, **{"robots.scout.vehicle.headlight": True}) == area()


def test_a_sweep_keeps_its_bearings_while_the_vehicle_turns(scenario):
    sim = robsim.Simulation.load(scenario(FIELD + SCOUT))
    sweep = {"from": 0.2, "to": 0.8, "period": 2}
    sim.command("scout/mobility", route=[[2, 0], [3, 1], [3, 3]], sweep=sweep, speed=0.4)
    sim.step(200)
    poses = np.array([sim.step(5) or sim["scout/sensors/camera/quaternion"] for _ in range(220)])
    x, y, z, w = poses.T
    bearings = np.arctan2(y * z - w * x, x * z + w * y)
    assert [bearings.min(), bearings.max()] == pytest.approx([0.2, 0.8], abs=0.12)
    assert sim["scout/mobility/pose"][2] > 1.3


def test_the_map_scrolls_and_has_its_layers(scenario):
    wall = "objects.wall = { shape.box = [0.2, 3, 1], position = [7.15, 0, 0.5], fixed = true }\n"
    sim = robsim.Simulation.load(scenario(FIELD + SCOUT + wall), set={"robots.scout.autonomy": {"pose": "truth"}})
    sim.command("scout/mobility", route=[[5, 0]])
    sim.step(1300)
    origin = sim["scout/mobility/map/origin"]
    column, row = ((np.array([7.05, 0.05]) - origin) // 0.1).astype(int)
    cell = {
        own: sim[f"scout/mobility/map/{own}"][100 * row + column] for own in ("obstacle", "hits", "range", "elevation")
    }
    assert origin[0] > -1
    assert cell == pytest.approx({"obstacle": 0.97, "hits": 16, "range": 1.95, "elevation": 0.25}, abs=0.08)


def test_a_vehicle_out_of_radio_range_is_lost_to_its_section(scenario):
    sim = robsim.Simulation.load(scenario(FIELD + SCOUT + "arena.radio = { range = 3, station = [0, 0] }\n"))
    sim.command("scout", go_to=[6, 0])
    sim.step(300)
    assert (sim["scout/team/is_linked"], sim["section/members"] != 0) == (1, True)
    sim.step(1200)
    assert (sim["scout/team/is_linked"], sim["section/members"], sim["scout/base/position"][0] > 5.8) == (0, 0, True)


@pytest.mark.parametrize("level", ["primitive", "mobility", "vehicle", "section"])
def test_the_skeleton_of_each_node_does_the_job(robsim_cli, tmp_path, level):
    assert robsim_cli("new", "own.py", "--node", level, cwd=tmp_path).returncode == 0
    subprocess.run([sys.executable, "own.py"], cwd=tmp_path, check=True, capture_output=True)
    (summary,) = tmp_path.glob("robsim-out/*/summary.json")
    assert json.loads(summary.read_text())["passed"]


def test_a_node_of_ones_own_takes_the_place_of_ours(scenario):
    def make(figures):
        def node(time, inputs, outputs):
            outputs["drive/velocity"][:] = 0.1 * figures["speed"], 0, 0
            if time > 5:
                raise ValueError("enough")

        return node

    sim = robsim.Simulation.load(scenario(FIELD + SCOUT), blocks=[robsim.Node("scout/primitive", make)])
    sim.step(400)
    assert sim["scout/base/velocity"][0] == pytest.approx(0.08 * 0.7, rel=0.01)
    with pytest.raises(ValueError, match="enough"):
        sim.step(400)
    with pytest.raises(robsim.InputError, match="scout/primitive"):
        robsim.Simulation.load(scenario(FIELD + SCOUT), blocks=[robsim.Node("scout/primitiv", make)])


def test_a_shell_commands_a_node(live, scenario, robsim_cli):
    served = live(scenario(FIELD + SCOUT))
    watcher = Client(served)
    assert robsim_cli("send", "scout", "go_to = [1, 0]", "--port", served.port).returncode == 0
    wait_for(lambda: watcher["scout/base/position"][0] > 0.8)
    refusal = robsim_cli("send", "scout/primitive", "go_to = [1, 0]", "--port", served.port)
    assert (refusal.returncode, "go_to" in refusal.stderr) == (2, True)


def test_the_cockpit_shows_and_commands_the_hierarchy_and_a_person_takes_over(board, scenario):
    page, watcher, _ = board(scenario(FIELD + SCOUT))
    node = page.locator(".node[data-node='scout/vehicle']")
    node.click()
    page.fill("#hierarchy input", "go_to = [1.5, 0]")
    page.press("#hierarchy input", "Enter")
    expect(node).to_contain_text("go to (1.5, 0.0)")
    expect(node).to_contain_text("done")
    expect(page.locator("#map canvas")).to_be_visible()
    page.locator("#view > canvas").click()
    page.keyboard.down("s")
    wait_for(lambda: watcher["scout/base/position"][0] < 1)


def test_a_car_that_looks_less_than_a_foot_ahead_gets_there(scenario):
    def joint(name, parent, at, keys):
        return f"[[joints]]\nname = '{name}'\nparent = '{parent}'\nposition = {at}\n{keys}\n"

    tyre = "shapes = [{ cylinder = { radius = 0.025, length = 0.015 }, rpy = ['90 deg', 0, 0] }]"
    wheel = f"type = 'continuous'\naxis = [0, 1, 0]\nlimits.speed = 12\nlink = {{ mass = 0.02, {tyre} }}"
    car = "vehicle = { steering = 'ackermann', physics = 'kinematic' }\n"
    car += "sensors = { scanner = { type = 'scanner', position = [0, 0, 0.06] }, truth.type = 'ground_truth' }\n"
    car += "base = { name = 'body', mass = 0.5, shapes = [{ box = [0.16, 0.07, 0.03] }] }\n"
    for side, y in (("left", 0.05), ("right", -0.05)):
        knuckle = (
            f"limits.position = [-0.6, 0.6]\nlink = {{ name = '{side}', mass = 0.01, inertia = [1e-5, 1e-5, 1e-5] }}"
        )
        car += joint(f"steer_{side}", "body", [0.06, y, 0], knuckle) + joint(f"front_{side}", side, [0, 0, 0], wheel)
        car += joint(f"rear_{side}", "body", [-0.06, y, 0], wheel)
    scenario(car, "car.toml")
    job = "arena.area = [[-2, -3], [6, 3]]\nrobots.car = { model = 'car.toml', autonomy = 'vehicle' }\n"
    run = robsim.run(scenario(job + "task = [{ do = 'command', node = 'car', go_to = [2, 0] }]"))
    assert run["car/base/position"][-1][:2] == pytest.approx([2, 0], abs=0.4)
