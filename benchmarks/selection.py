"""The time to choose a six-joint arm's drives from a large catalogue."""

import tempfile
import time
from pathlib import Path

import numpy as np
import robsim
from timing import duration, table

PARTS = 100
MOTOR = (
    "name,voltage,torque_constant,resistance,inductance,rotor_inertia,max_speed,continuous_current,peak_current,"
    "winding_thermal_resistance,housing_thermal_resistance,winding_time_constant,housing_time_constant,"
    "max_temperature,mass"
)
GEAR = "name,ratio,efficiency,inertia,peak_torque,mean_torque,max_speed,rated_torque,rated_speed,rated_life,mass"


def catalogues(folder: Path) -> list[str]:
    """Parts that scatter by a fifth about the scaling laws of the bundled ones."""
    rng, motors, gears = np.random.default_rng(0), [MOTOR], [GEAR]
    for index, size in enumerate(np.geomspace(0.02, 7, PARTS)):
        a, b, c, d = rng.uniform(0.8, 1.2, 4)
        constant, current = 0.107 * size**0.18 * a, 9.6 * size**0.82 / a
        winding = [constant, 0.23 * size**-1.1 * b * a**2, 4.6e-4 * size**-0.6, 8.6e-5 * size**1.4 * c]
        heat = [0.87 * size**-0.53, 3.1 * size**-0.53, 50, 1200, 155]
        figures = [48, *winding, 660 * size**-0.15, current, 3 * current, *heat, 1.2 * size**0.8 * d]
        motors.append(",".join(map(str, [f"m{index}", *figures])))
    for index, size in enumerate(np.geomspace(2, 600, PARTS)):
        a, b = rng.uniform(0.8, 1.2, 2)
        ratings = [2.4 * size, 1.5 * size, 570, size, 209, 2.5e7]
        figures = [rng.choice([50, 80, 100, 120, 160]), 0.7 * a, 9e-8 * size**1.5, *ratings, 0.07 * size**0.75 * b]
        gears.append(",".join(map(str, [f"g{index}", *figures])))
    for name, rows in (("motors", motors), ("gears", gears)):
        (folder / f"{name}.csv").write_text("\n".join(rows))
    return [str(folder / f"{name}.csv") for name in ("motors", "gears")]


def selection_table() -> str:
    def seconds(changes: dict[str, object], threads: int, passes: bool) -> float:
        start = time.perf_counter()
        summary = robsim.size("size-drives", set=changes, threads=threads).summary
        if (summary["selection"]["pairs"], summary["passed"]) != (PARTS**2, passes):
            raise RuntimeError(f"this is not the work that was to be timed: {summary['failures']}")
        return time.perf_counter() - start

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        files = catalogues(Path(folder))
        for case, supply, passes in (("Every joint finds its parts", 48, True), ("No pair passes", 0.1, False)):
            changes: dict[str, object] = {"catalogs": files, "sizing.supply": supply}
            times = (min(seconds(changes, threads, passes) for _ in range(3)) for threads in (1, 2))
            rows.append([case, *map(duration, times)])
    return table(["Case", "One thread", "Two threads"], rows)
