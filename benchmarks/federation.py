"""Rounds of lock-step in a federation, and steps with a block in another process."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import robsim
from timing import table

FEDERATE = """
[federates.f{0}.federation.objects.o{0}]
class = "UGV"
output.Readiness = "federation/time"
"""


def rounds_a_second(federates: int) -> float:
    """In each round, every federate sends one attribute to all others."""
    rounds = 20_000 // federates**2 + 200
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "federation.toml")
        file.write_text("format = 1\nstep = 0.05\n" + "".join(map(FEDERATE.format, range(federates))), encoding="utf-8")
        simulation, times = robsim.Simulation.load(file), []
        simulation.step(10)
        for _ in range(3):
            start = time.perf_counter()
            simulation.step(rounds)
            times.append(time.perf_counter() - start)
        simulation.leave()
    return rounds / min(times)


def steps_a_second() -> float:
    """Of `servo`, with its plant in a second process."""
    steps = 3000
    with tempfile.TemporaryDirectory() as folder:
        keys = {"zenoh.listen": f"unixsock-stream/{folder}/bus", "zenoh.processes.rig": "plant"}
        command = [sys.executable, "-m", "robsim", "run", "servo", "--process=rig"]
        with subprocess.Popen(
            [*command, *(f'--set={key}="{own}"' for key, own in keys.items())], stderr=subprocess.DEVNULL
        ):
            simulation = robsim.Simulation.load("servo", set=keys)
            simulation.step(100)
            start = time.perf_counter()
            simulation.step(steps)
            taken = time.perf_counter() - start
            simulation.leave()
    return steps / taken


def federation_table() -> str:
    rows = [[f"{own} federates", f"{rounds_a_second(own):,.0f}"] for own in (2, 10, 50)]
    return table(
        ["In lock-step", "Rounds a second"], [*rows, ["A plant in a second process", f"{steps_a_second():,.0f}"]]
    )
