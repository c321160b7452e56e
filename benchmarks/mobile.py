"""Fleets of vehicles against the clock, rays beside MuJoCo's, and the search over many seeds."""

import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import robsim
from mcap.reader import make_reader
from numpy.typing import NDArray
from timing import duration, side_by_side, table

SEEDS = 20
RANGE = 20.0
Rays = Callable[[], NDArray[np.float64]]
FLEET = """
format = 1
duration = "1 h"
step = "{step} ms"
arena = {{ level = "yellow", size = [{cells}, {cells}] }}
[robots.car]
model = "p2at"
count = {count}
vehicle.physics = "{physics}"
sensors = {{ sonar = "none", ins = "none", truth = "none", camera = "none" }}
"""


def fleet_pace(count: int, physics: str, step: int, cells: int) -> float:
    """Over 20 s in which each goes on, or turns from what its scanner shows, as it is told twice a second."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "fleet.toml").write_text(FLEET.format(**locals()))
        sim = robsim.Simulation.load(file)
    start, names = sim.snapshot(), [f"car{n + 1}" for n in range(count)]

    def drive() -> float:
        sim.restore(start)
        seconds = 0.0
        for _ in range(40):
            for own in names:
                is_clear = sim[own + "/sensors/scanner/ranges"][55:126].min() > 0.55
                sim[own + "/drive/velocity"] = (0.4, 0, 0) if is_clear else (0, 0, 1)
            before = time.perf_counter()
            sim.step(500 // step)
            seconds += time.perf_counter() - before
        return seconds

    seconds = min(drive() for _ in range(10))
    if np.mean([sim[own + "/distance"] for own in names]) < 1:
        raise RuntimeError("they have hardly moved")
    return 20 / seconds


def fleet_table() -> str:
    fleets = [(100, "kinematic", 20, 24), (10, "contact", 10, 8)]
    rows = [[str(own[0]), own[1], f"{own[2]} ms", f"**{fleet_pace(*own):.0f}×**"] for own in fleets]
    return table(["Robots", "Physics", "Step", "Faster than real time"], rows)


def geom(shape: dict[str, Any]) -> str:
    solid, (x, y, z, *axis, w) = shape["solid"], shape["pose"]
    size = [own / 2 for own in solid["size"]] if "size" in solid else [solid["radius"], solid.get("length", 0) / 2]
    size_text, turn = (" ".join(map(str, own)) for own in (size, [w, *axis]))
    kind = solid["type"] if size[1] else "sphere"
    return f"<geom type='{kind}' size='{size_text}' pos='{x} {y} {z}' quat='{turn}'/>"


def ray_rivals(level: str) -> tuple[Rays, Rays]:
    """Fans of 181 beams from the middle of each cell of an arena, which MuJoCo has shape for shape."""
    with tempfile.TemporaryDirectory() as folder:
        robsim.run(f"{level}-arena", set={"duration": 0.01}, out=folder)
        with open(Path(folder) / "run.mcap", "rb") as file:
            about = next(json.loads(own.data) for own in make_reader(file).iter_attachments() if "scenario" in own.name)
    geoms = "".join(geom(shape) for node in about["scene"] for shape in node["shapes"] if node["name"] != "floor")
    model = mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{geoms}</worldbody></mujoco>")
    sim, data = robsim.Simulation.load(f"{level}-arena"), mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    origins = [np.array([1.2 * (n % 8) - 0.6, 1.2 * (n // 8) - 0.6, 0.42]) for n in range(64)]
    angles = np.radians(np.arange(181)) + np.random.default_rng(0).uniform(0, 2 * np.pi, (64, 1))
    fans = np.stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)], axis=2)
    ranges, hits = np.zeros((64, 181)), np.zeros(181, np.int32)

    def ours() -> NDArray[np.float64]:
        return np.array([sim.rays(origin, fan, RANGE) for origin, fan in zip(origins, fans, strict=True)])

    def theirs() -> NDArray[np.float64]:
        for origin, fan, own in zip(origins, fans, ranges, strict=True):
            mujoco.mj_multiRay(model, data, origin, fan.ravel(), None, True, -1, hits, own, None, 181, RANGE)
        return ranges

    return ours, theirs


def rays_table() -> str:
    rows = []
    for level in ("yellow", "orange", "red"):
        ours, theirs = (own / (64 * 181) for own in side_by_side(*ray_rivals(level), rounds=20))
        rows.append([level, duration(ours), duration(theirs), f"**{theirs / ours:.1f}×**"])
    return table(["Arena", "robsim, a ray", "`mj_multiRay`", "Ratio"], rows)


def search(seed: int, physics: str = "kinematic") -> tuple[robsim.Run, robsim.Run]:
    """The bundled search, and the same with one robot disabled half way through the time that that took."""
    keys = {"seed": seed, "robots.scout.vehicle.physics": physics}
    whole = robsim.run("search-and-rescue", set=keys)
    fault = {"type": "disabled", "on": "scout2", "from": round(whole.time[-1] / 2)}
    return whole, robsim.run("search-and-rescue", set=keys | {"faults": [fault]})


def search_row(summaries: list[dict[str, Any]]) -> list[str]:
    scores, vehicles = [own["score"] for own in summaries], [v for own in summaries for v in own["vehicles"].values()]
    found, victims, alarms, collisions = (
        sum(own[key] for own in scores) for key in ("victims_found", "victims", "false_alarms", "collisions")
    )
    return [
        f"{sum(own['steps'][0]['outcome'] == 'done' for own in summaries)} of {len(summaries)}",
        f"{np.mean([own['duration'] for own in summaries]):.0f} s",
        f"{100 * min(own['covered'] for own in scores):.1f} %",
        f"{found} of {victims}",
        str(alarms),
        str(collisions),
        f"{max(own['stuck']['peak'] for own in vehicles):.0f} s",
    ]


def search_table() -> str:
    rows = []
    for physics in ("kinematic", "contact"):
        both = zip(*([run.summary for run in search(seed, physics)] for seed in range(SEEDS)), strict=True)
        names = ["three", "one disabled"]
        rows += [[physics, name, *search_row(list(own))] for name, own in zip(names, both, strict=True)]
    results = ["Finished", "Mean time", "Least covered", "Victims found", "False alarms", "Collisions", "Longest halt"]
    return table(["Physics", "Robots", *results], rows)
