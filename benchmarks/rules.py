"""Forward rules beside CLIPS, and the two scenarios that decide for themselves over many seeds."""

import itertools
import statistics
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import clips
import robsim
from timing import duration, side_by_side, table

SEEDS = 200


def ours(count: int) -> Callable[[int, int], int]:
    """Each rule joins a reading of its own kind with that sensor's zone and the zone's limit."""
    text = ":- dynamic reading/3, zone/2, limit/2.\n"
    text += "".join(f"reading(k{n}, S, V), zone(S, Z), limit(Z, L), V > L ==> alarm(k{n}, S).\n" for n in range(count))
    text += "".join(f"reading(k{n % count}, s{n}, {n % 100}). zone(s{n}, z{n // 10}).\n" for n in range(5 * count))
    rules = robsim.Rules(text + "".join(f"limit(z{n}, 50).\n" for n in range(count // 2)))
    rules.query("true")

    def change(sensor: int, limit: int) -> int:
        fact = f"limit(z{sensor // 10}, {limit})" if limit else f"reading(k{sensor % count}, s{sensor}, 999)"
        fired = len(rules.tell(fact))
        rules.forget(fact)
        return fired

    return change


def theirs(count: int) -> Callable[[int, int], int]:
    engine = clips.Environment()
    for n in range(count):
        patterns = f"(reading k{n} ?s ?v) (zone ?s ?z) (limit ?z ?l&:(> ?v ?l))"
        engine.build(f"(defrule r{n} (logical {patterns}) => (assert (alarm k{n} ?s)))")
    for n in range(5 * count):
        engine.assert_string(f"(reading k{n % count} s{n} {n % 100})")
        engine.assert_string(f"(zone s{n} z{n // 10})")
    for n in range(count // 2):
        engine.assert_string(f"(limit z{n} 50)")
    engine.run()

    def change(sensor: int, limit: int) -> int:
        fact = engine.assert_string(
            f"(limit z{sensor // 10} {limit})" if limit else f"(reading k{sensor % count} s{sensor} 999)"
        )
        fired = int(engine.run())
        fact.retract()
        engine.run()
        return fired

    return change


def cycling(change: Callable[[int, int], int], sensors: list[int], limit: int) -> Callable[[], int]:
    turns = itertools.cycle(sensors)
    return lambda: change(next(turns), limit)


def rules_table() -> str:
    rows = []
    for count in (100, 1000, 10_000):
        rivals = [ours(count), theirs(count)]
        # Their readings are within their limits, so each change fires rules in both engines alike.
        sensors = [own for own in range(0, 5 * count, 7) if 20 <= own % 100 < 50]
        for work, limit, fired in [("A reading", 0, 1), ("A limit", 1, 10)]:
            if any(change(own, limit) != fired for change in rivals for own in sensors[:20]):
                raise RuntimeError("the engines do not fire the same rules")
            times = side_by_side(*(cycling(change, sensors, limit) for change in rivals), rounds=20)
            sizes = [f"{own:,}" for own in (count, 21 * count // 2, fired)]
            rows.append([work, *sizes, *map(duration, times), f"**{times[1] / times[0]:.1f}×**"])
    return table(["Change", "Rules", "Facts", "Firings", "robsim", "CLIPS", "Ratio"], rows)


def decisions_table() -> str:
    def run(name: str, seed: int) -> dict[str, Any]:
        return robsim.run(name, set={"seed": seed}).summary

    with ThreadPoolExecutor() as pool:
        servicing, diagnosis = (
            list(pool.map(run, [name] * SEEDS, range(SEEDS))) for name in ("autonomous-servicing", "fault-diagnosis")
        )
    delays = [
        next(own["time"] for own in summary["decisions"]) - float(summary["random"]["onset"].split()[0])
        for summary in diagnosis
        if summary["passed"] and summary["random"]["kind"] != "collision"
    ]
    typical, longest = duration(statistics.median(delays)), duration(max(delays))
    lengths = [summary["duration"] for summary in servicing]
    figures = [
        ("autonomous-servicing", servicing, f"A run takes {min(lengths):.0f} to {max(lengths):.0f} s."),
        (
            "fault-diagnosis",
            diagnosis,
            f"A joint's fault is named after a median of {typical}, and at most {longest}.",
        ),
    ]
    return table(
        ["Scenario", "Passed", ""],
        [[f"`{name}`", f"{sum(own['passed'] for own in runs)} of {SEEDS}", words] for name, runs, words in figures],
    )
