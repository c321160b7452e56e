"""Runs robsim and its peers side by side, and prints the tables of docs/performance.md."""

import argparse
import os
import platform
import re
from functools import partial
from pathlib import Path

import mujoco
import pinocchio as pin
import robsim
from cockpit import cockpit_table
from contact import contact_table
from federation import federation_table
from kinematics import kinematics_table
from margins import margins_table
from mobile import fleet_table, rays_table, search_table
from operations import operations_table
from peers import BATCH, ROBOTS, contests, urdf_of
from planning import planning_table
from rules import decisions_table, rules_table
from scaling import scaling_table
from selection import selection_table
from studies import memory_table, study_table
from task_planning import task_planning_table
from timing import ROUNDS, duration, side_by_side, table
from whole_step import whole_step_table

DOC = Path(__file__).parent.parent / "docs" / "performance.md"


def machine() -> str:
    about = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", about.read_text()) if about.exists() else None
    processor = named.group(1) if named else platform.processor()
    peers = f"Pinocchio {pin.__version__}, MuJoCo {mujoco.__version__}"
    return (
        f"{processor}, {os.cpu_count()} cores, {robsim.instruction_set()}; Python {platform.python_version()}, {peers}."
    )


def peer_table() -> str:
    rows = []
    for name in ROBOTS:
        for contest in contests(urdf_of(name)):
            rivals = partial(contest.ours, 1), partial(contest.ours, 2), contest.theirs
            one, two, theirs = side_by_side(*rivals, rounds=10 if name == "Talos" else ROUNDS)
            times = [duration(seconds / contest.units) for seconds in (one, theirs)]
            threads = f"{one / two:.2f}×" if contest.units >= BATCH else ""
            rows.append([contest.work, name, contest.peer, *times, f"**{theirs / one:.1f}×**", threads])
    return table(["Work", "Robot", "Peer", "robsim", "The peer", "Ratio", "Two threads"], rows)


TABLES = {
    "machine": machine,
    "peers": peer_table,
    "operations": operations_table,
    "whole-step": whole_step_table,
    "scaling": scaling_table,
    "contact": contact_table,
    "selection": selection_table,
    "margins": margins_table,
    "kinematics": kinematics_table,
    "cockpit": cockpit_table,
    "fleet": fleet_table,
    "federation": federation_table,
    "rays": rays_table,
    "search": search_table,
    "rules": rules_table,
    "decisions": decisions_table,
    "studies": study_table,
    "study-memory": memory_table,
}
# Tables of problems that are kept elsewhere, each with the option that names their folder.
OF_PROBLEMS = {"planning": ("problems", planning_table), "task-planning": ("pddl", task_planning_table)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="also put the tables into docs/performance.md")
    parser.add_argument("--only", action="append", choices=[*TABLES, *OF_PROBLEMS], help="measure just this table")
    parser.add_argument("--problems", type=Path, help="the folder of the planning problems, which that table needs")
    parser.add_argument("--pddl", type=Path, help="the folder of the competitions' domains, for task-planning")
    arguments = parser.parse_args()
    tables = dict(TABLES)
    for name, (option, measure) in OF_PROBLEMS.items():
        if folder := getattr(arguments, option):
            tables[name] = partial(measure, folder)
        elif name in (arguments.only or []):
            parser.error(f"the table of {name} needs --{option}")
    for name in arguments.only or tables:
        text = tables[name]()
        print(text, end="\n\n", flush=True)
        if arguments.write:
            before, _, after = DOC.read_text(encoding="utf-8").split(f"<!-- {name} -->")
            DOC.write_text(f"{before}<!-- {name} -->\n{text}\n<!-- {name} -->{after}", encoding="utf-8")


if __name__ == "__main__":
    main()
