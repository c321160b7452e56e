"""Time and memory against the number of joints."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import robsim
from timing import duration, side_by_side, table

JOINTS = (10, 100, 1000)
STATES = 128
COPIES = 100_000

# In a process of its own, since memory that was freed would hide what the next robot takes. Many copies lift a small
# robot above the size of a page.
MEMORY_PROBE = """
import resource, sys, robsim
def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
def started():
    simulation = robsim.Simulation.load(sys.argv[1])
    simulation.step(2)
    return simulation
kept = [started() for _ in range(int(sys.argv[2]))]
before = peak()
kept += [started() for _ in range(int(sys.argv[2]))]
print((peak() - before) / int(sys.argv[2]))
"""


def chain(folder: Path, joints: int) -> Path:
    """A snake whose axes lie at odd angles to each other."""
    joint = (
        "[[joints]]\ndh = {{ a = 0.1, d = 0.02, alpha = {} }}\nlink = {{ mass = 1, inertia = [0.01, 0.01, 0.01] }}\n"
    )
    file = folder / f"chain{joints}.toml"
    file.write_text('format = 1\ndh = "standard"\n' + "".join(joint.format(1 + index % 3) for index in range(joints)))
    return file


def row(file: Path, joints: int) -> list[str]:
    robot, simulation = robsim.Robot.load(file), robsim.Simulation.load(file)
    q, v, a = np.random.default_rng(0).uniform(-1, 1, (3, STATES, joints))
    inverse, forward, step, load = side_by_side(
        lambda: robot.inverse_dynamics(q, v, a, threads=1),
        lambda: robot.forward_dynamics(q, v, a, threads=1),
        lambda: simulation.step(STATES),
        lambda: robsim.Robot.load(file),
    )
    command = [sys.executable, "-c", MEMORY_PROBE, str(file), str(COPIES // joints // 4)]
    memory = float(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    per_joint = [duration(seconds / STATES / joints) for seconds in (inverse, forward, step)]
    return [str(joints), *per_joint, duration(load / joints), f"{memory / joints / 1000:.1f} kB"]


def scaling_table() -> str:
    with tempfile.TemporaryDirectory() as folder:
        rows = [row(chain(Path(folder), joints), joints) for joints in JOINTS]
    return table(
        [
            "Joints",
            "Inverse dynamics",
            "Forward dynamics",
            "A simulation's step",
            "Reading its file",
            "A simulation's memory",
        ],
        rows,
    )
