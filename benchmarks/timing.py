"""Times rivals in turn, so that a change in the machine's pace falls on all of them."""

import time
from collections.abc import Callable

ROUNDS = 100
SECONDS_PER_TURN = 0.02


def side_by_side(*rivals: Callable[[], object], rounds: int = ROUNDS) -> list[float]:
    """The time of one call of each, in its fastest turn: others on the machine can only add to it."""
    calls = [max(1, round(SECONDS_PER_TURN / _turn(rival, 2))) for rival in rivals]
    turns = [[_turn(rival, count) for rival, count in zip(rivals, calls, strict=True)] for _ in range(rounds)]
    return [min(times) for times in zip(*turns, strict=True)]


def _turn(rival: Callable[[], object], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        rival()
    return (time.perf_counter() - start) / calls


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join("| " + " | ".join(cells) + " |" for cells in [header, ["---"] * len(header), *rows])
