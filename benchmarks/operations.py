"""How near the batch kernels are to the most that the processor can multiply."""

import json
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from peers import ROBOTS, bare_links, contests, urdf_of
from timing import duration, side_by_side, table

COUNTER = ["cargo", "run", "--quiet", "--release", "--package=robsim-dynamics", "--example=operations"]


def operations_table() -> str:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{name}.urdf") for name in ROBOTS]
        for name, file in zip(ROBOTS, files, strict=True):
            file.write_text(bare_links(urdf_of(name)), encoding="utf-8")
        lines = subprocess.check_output([*COUNTER, *files], cwd=Path(__file__).parent, text=True).splitlines()
    peak, *counts = map(json.loads, lines)
    rows = []
    for name, own in zip(ROBOTS, counts, strict=True):
        for (multiplications, *others), contest in zip(own, contests(urdf_of(name)), strict=False):
            (whole,) = side_by_side(partial(contest.ours, 1))
            least, taken = multiplications / peak, whole / contest.units
            figures = [f"{count:,}" for count in (multiplications, *others)]
            rows.append(
                [contest.work, name, *figures, duration(least), duration(taken), f"**{100 * least / taken:.0f} %**"]
            )
    return table(["Work", "Robot", "Multiplications", "Additions", "Divisions", "At the limit", "Taken", "Share"], rows)
