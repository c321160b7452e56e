"""A vehicle node of your own, for robsim's hierarchy. Run it with: python THIS_FILE.py

It keeps the camera sweeping when there is nothing else to look at. The bundled node still charts and plans the routes.
With keep_baseline=False the bundled node is gone, and this one must write all outputs.
docs/autonomy.md lists the inputs and the outputs. Units are SI, and poses are x, y and heading.
"""

from typing import Any

import numpy as np
import robsim
from numpy.typing import NDArray

Array = NDArray[np.float64]
Signals = dict[str, Array]
UNKNOWN, FREE, SEARCHED, OBSTACLE, DRIVEN = range(5)


class Vehicle:
    """One is made for each vehicle, and is called 10 times a second."""

    def __init__(self, figures: dict[str, Any]) -> None:
        self.grid = figures["chart"]
        self.unknown = np.zeros((0, 2))

    def __call__(self, time: float, inputs: Signals, outputs: Signals) -> None:
        self.model(self.sense(inputs, outputs))
        self.behave(self.judge(inputs["mobility/pose"]), outputs)

    def sense(self, inputs: Signals, outputs: Signals) -> Array:
        """What it has charted itself, and what its team has, row by row from the south-west."""
        return np.maximum(outputs["chart"], inputs["team/chart"]).reshape(self.grid["rows"], self.grid["columns"])

    def model(self, marks: Array) -> None:
        """Which places are not yet known?"""
        self.unknown = self.grid["origin"] + (np.argwhere(marks == UNKNOWN)[:, ::-1] + 0.5) * self.grid["cell"]

    def judge(self, pose: Array) -> bool:
        """Are any of them near?"""
        return bool((np.linalg.norm(self.unknown - pose[:2], axis=1) < 2).any())

    def behave(self, is_worth_a_look: bool, outputs: Signals) -> None:
        """Changes the command to the mobility level. Its route is in outputs["orders/route"]."""
        route = outputs["orders/route"].reshape(-1, 2)[: int(outputs["orders/count"][0])]
        if is_worth_a_look and len(route) > 1 and outputs["orders/sweep"][2] == 0:
            x, y = route[1] - route[0]
            outputs["orders/sweep"][:] = np.arctan2(y, x) - 0.8, np.arctan2(y, x) + 0.8, 3


if __name__ == "__main__":
    node = robsim.Node("*/vehicle", Vehicle, keep_baseline=True)
    run = robsim.run("search-and-rescue", blocks=[node], set={"seed": 0}, out="robsim-out/vehicle-node")
    print(run)
