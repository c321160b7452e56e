"""Problems of the planning competitions, beside Fast Downward. unified-planning's validator judges robsim's plans."""

import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

from timing import duration, table
from unified_planning.engines import SequentialPlanValidator, ValidationResultStatus
from unified_planning.io import PDDLReader

DOMAINS = ["blocks", "gripper", "logistics98", "rovers", "depot", "satellite"]
TIME_LIMIT = 30.0
SLOW = 1.0
SMALLEST = 3
DOWNWARD = [
    sys.executable,
    str(distribution("up-fast-downward").locate_file("up_fast_downward/downward/fast-downward.py")),
]


@dataclass
class Attempt:
    seconds: float
    # In the competitions' format, or None if there was none in time.
    plan: str | None

    @property
    def cost(self) -> float | None:
        stated = re.search(r"; cost = (\S+)", self.plan or "")
        return float(stated.group(1)) if stated else None


def judged_cost(domain: Path, problem: Path, plan: str) -> float | None:
    """The cost of a plan by the validator, or None if it is not valid."""
    reader = PDDLReader()
    task = reader.parse_problem(str(domain), str(problem))
    steps = reader.parse_plan_string(task, plan)
    verdict = SequentialPlanValidator().validate(task, steps)
    if verdict.status != ValidationResultStatus.VALID:
        return None
    return float(next(iter((verdict.metric_evaluations or {}).values()), len(steps.actions)))


def attempt(command: list[str | Path]) -> Attempt:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        # Fast Downward starts processes of its own, which must end with it.
        with subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, start_new_session=True
        ) as process:
            try:
                printed, _ = process.communicate(timeout=TIME_LIMIT)
            except subprocess.TimeoutExpired:
                return Attempt(TIME_LIMIT, None)
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        seconds, saved = time.perf_counter() - start, Path(folder) / "sas_plan"
        plan = saved.read_text(encoding="utf-8") if saved.exists() else printed
        return Attempt(seconds, plan if process.returncode == 0 else None)


@dataclass
class Contest:
    ours: Attempt
    theirs: Attempt
    is_valid: bool


def contest(problem: Path, is_optimal: bool) -> Contest:
    files = [problem.parent / "domain.pddl", problem]
    ours = attempt([sys.executable, "-m", "robsim", "plan", *files, *["--optimal"] * is_optimal])
    theirs = attempt([*DOWNWARD, "--alias", "seq-opt-lmcut" if is_optimal else "lama-first", *files])
    return Contest(ours, theirs, ours.plan is not None and judged_cost(files[0], problem, ours.plan) == ours.cost)


def row(name: str, quick: list[Contest], optimal: list[Contest]) -> list[str]:
    peer_solved = [own for own in quick if own.theirs.plan]
    slow = [own for own in peer_solved if own.theirs.seconds > SLOW]
    timings = ["", "", ""]
    if slow:
        ratio = statistics.median(own.theirs.seconds / own.ours.seconds if own.is_valid else 0 for own in slow)
        ours, theirs = [own.ours.seconds for own in slow], [own.theirs.seconds for own in slow]
        timings = [duration(statistics.median(ours)), duration(statistics.median(theirs)), f"**{ratio:.1f}×**"]
    lengths = [own.ours.cost / own.theirs.cost for own in quick if own.ours.cost and own.theirs.cost]
    equal = sum(own.is_valid and own.ours.cost == own.theirs.cost for own in optimal)
    return [
        name,
        str(len(quick)),
        str(sum(own.ours.plan is not None for own in quick)),
        str(sum(own.is_valid for own in quick)),
        str(len(peer_solved)),
        str(len(slow)),
        *timings,
        f"{statistics.geometric_mean(lengths):.2f}",
        f"{equal} of {sum(own.theirs.plan is not None for own in optimal)}",
    ]


def task_planning_table(folder: Path) -> str:
    rows, all_quick, all_optimal = [], [], []
    for name in DOMAINS:
        problems = sorted((folder.resolve() / name).glob("p*.pddl"))
        if not problems:
            raise SystemExit(f"there are no problems in {folder / name}")
        # Every third is left out for the time that it takes, whatever its size.
        quick = [contest(problem, False) for number, problem in enumerate(problems) if number % 3 != 2]
        smallest = sorted(problems, key=lambda problem: problem.read_bytes().count(b"("))[:SMALLEST]
        optimal = [contest(problem, True) for problem in smallest]
        rows.append(row(name, quick, optimal))
        all_quick += quick
        all_optimal += optimal
    header = ["Domain", "Problems", "robsim solves", "Valid", "The peer solves", f"In over {SLOW:g} s"]
    header += ["robsim", "The peer", "Ratio", "Length", "Optimal cost equal"]
    return table(header, [*rows, row("All", all_quick, all_optimal)])
