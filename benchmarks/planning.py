"""The problems of MotionBenchMaker, beside OMPL's RRT-Connect. Pinocchio and Coal check for OMPL, and judge both."""

import json
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import coal
import numpy as np
import pinocchio as pin
import robsim
from ompl import base, geometric, util
from peers import Array
from robsim._toml import to_toml
from timing import duration, table

DENSITY, JUDGED_DENSITY = 32, 512
SEEDS = 5
LONGEST_WAIT = 60.0


class Checker:
    def __init__(self, folder: Path, obstacles: list[dict[str, Any]]) -> None:
        urdf = str(folder / "panda_spherized.urdf")
        self.model = pin.buildModelFromUrdf(urdf)
        self.shapes = pin.buildGeomFromUrdf(self.model, urdf, pin.GeometryType.COLLISION)
        self.shapes.addAllCollisionPairs()
        pin.removeCollisionPairs(self.model, self.shapes, str(folder / "panda.srdf"))
        spheres = range(self.shapes.ngeoms)
        for number, own in enumerate(obstacles):
            shape = own["shape"]
            solid = (
                coal.Box(*shape["box"])
                if "box" in shape
                else coal.Cylinder(shape["cylinder"]["radius"], shape["cylinder"]["length"])
            )
            pose = pin.XYZQUATToSE3([*own["position"], *own["quaternion"]])
            added = self.shapes.addGeometryObject(pin.GeometryObject(f"obstacle{number}", 0, pose, solid))
            for sphere in spheres:
                self.shapes.addCollisionPair(pin.CollisionPair(sphere, added))
        self.data, self.placed = self.model.createData(), self.shapes.createData()

    def is_free(self, q: Array) -> bool:
        return not pin.computeCollisions(self.model, self.data, self.shapes, self.placed, q, True)

    def passes(self, way: Array) -> bool:
        counts = np.ceil(np.linalg.norm(np.diff(way, axis=0), axis=1) * JUDGED_DENSITY).astype(int) + 1
        edges = zip(way[:-1], way[1:], counts, strict=True)
        return all(self.is_free(q) for start, end, count in edges for q in np.linspace(start, end, count))


@dataclass
class Results:
    times: list[float] = field(default_factory=list)
    lengths: list[float] = field(default_factory=list)
    solved: int = 0
    free: int = 0

    def add(self, seconds: float, way: Array | None, checker: Checker) -> None:
        self.times.append(seconds)
        if way is not None:
            self.lengths.append(float(np.linalg.norm(np.diff(way, axis=0), axis=1).sum()))
            self.solved += 1
            self.free += checker.passes(way)


def our_planner(folder: Path, obstacles: list[dict[str, Any]]) -> robsim.Planner:
    robot = {"model": folder / "panda_spherized.urdf", "srdf": folder / "panda.srdf", "tool": "panda_hand"}
    objects = {f"obstacle{number}": {**own, "fixed": True} for number, own in enumerate(obstacles)}
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore", robsim.InputWarning)
        file = Path(scratch) / "problem.toml"
        file.write_text(f"format = 1\nrobots.arm = {to_toml(robot)}\nobjects = {to_toml(objects)}\n")
        return robsim.Planner.load(file)


def ours(planner: robsim.Planner, ends: Array, **options: int) -> tuple[float, Array]:
    """The median time of several seeds, and the path of that one."""

    start, goal = ends

    def once(seed: int) -> tuple[float, Array]:
        began = time.perf_counter()
        way = planner.plan(start, goal, seed=seed, **options)
        return time.perf_counter() - began, way

    return sorted(map(once, range(SEEDS)), key=lambda own: own[0])[SEEDS // 2]


def theirs(checker: Checker, ends: Array) -> tuple[float, Array | None]:
    count = checker.model.nq
    space, bounds = base.RealVectorStateSpace(count), base.RealVectorBounds(count)
    for joint in range(count):
        bounds.setLow(joint, checker.model.lowerPositionLimit[joint])
        bounds.setHigh(joint, checker.model.upperPositionLimit[joint])
    space.setBounds(bounds)
    setup, states = geometric.SimpleSetup(space), [space.allocState() for _ in ends]
    numbers: Callable[[Any], Array] = lambda state: np.array(state[0:count])  # noqa: E731
    setup.setStateValidityChecker(lambda state: checker.is_free(numbers(state)))
    setup.getSpaceInformation().setStateValidityCheckingResolution(1 / DENSITY / space.getMaximumExtent())
    for state, q in zip(states, ends, strict=True):
        state[0:count] = q.tolist()
    setup.setStartAndGoalStates(*states)
    setup.setPlanner(geometric.RRTConnect(setup.getSpaceInformation()))
    setup.setup()
    began = time.perf_counter()
    setup.solve(LONGEST_WAIT)
    seconds = time.perf_counter() - began
    if not setup.haveExactSolutionPath():
        return seconds, None
    return seconds, np.array([numbers(state) for state in setup.getSolutionPath().getStates()])


def planning_table(folder: Path) -> str:
    util.setLogLevel(util.LogLevel.LOG_ERROR)
    found, shortened, peer, folder = Results(), Results(), Results(), folder.resolve()
    for line in (folder / "panda-problems.jsonl").read_text().splitlines():
        problem = json.loads(line)
        checker, ends = Checker(folder, problem["obstacles"]), np.array([problem["start"], problem["goal"]], float)
        if all(map(checker.is_free, ends)):
            planner = our_planner(folder, problem["obstacles"])
            found.add(*ours(planner, ends, shortcuts=0), checker)
            shortened.add(*ours(planner, ends), checker)
            peer.add(*theirs(checker, ends), checker)
    rows = [
        [
            name,
            f"{own.solved} of {len(own.times)}",
            str(own.free),
            *(duration(seconds) for seconds in np.percentile(own.times, [50, 95])),
            f"{np.median(own.lengths):.2f} rad",
            "" if own is peer else f"**{np.median(peer.times) / np.median(own.times):.0f}×**",
        ]
        for name, own in [("robsim, first path", found), ("robsim, with shortcuts", shortened), ("OMPL", peer)]
    ]
    return table(["Planner", "Solved", "Judged free", "Median", "95th percentile", "Median length", "Ratio"], rows)
