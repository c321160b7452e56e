"""A mobility node of your own, for robsim's hierarchy. Run it with: python THIS_FILE.py

It slows down where its map is crowded. The bundled node still localises, maps and chooses the arcs.
With keep_baseline=False the bundled node is gone, and this one must write all outputs.
docs/autonomy.md lists the inputs and the outputs. Units are SI, and poses are x, y and heading.
"""

from typing import Any

import numpy as np
import robsim
from numpy.typing import NDArray

Array = NDArray[np.float64]
Signals = dict[str, Array]


class Mobility:
    """One is made for each vehicle, and is called 10 times a second."""

    def __init__(self, figures: dict[str, Any]) -> None:
        self.figures = figures
        self.obstacles = np.zeros((0, 2))

    def __call__(self, time: float, inputs: Signals, outputs: Signals) -> None:
        self.model(*self.sense(outputs))
        self.behave(self.judge(outputs["pose"]), outputs)

    def sense(self, outputs: Signals) -> tuple[Array, Array]:
        """The bundled node has laid inputs["primitive/scan/points"] into a map, row by row from the south-west."""
        cells = self.figures["map_cells"]
        return outputs["map/origin"], outputs["map/obstacle"].reshape(cells, cells)

    def model(self, origin: Array, chances: Array) -> None:
        """Where are the obstacles?"""
        self.obstacles = origin + (np.argwhere(chances > 0.65)[:, ::-1] + 0.5) * self.figures["map_cell"]

    def judge(self, pose: Array) -> float:
        """How much room is there around the vehicle?"""
        return float(np.linalg.norm(self.obstacles - pose[:2], axis=1).min(initial=10) - self.figures["radius"])

    def behave(self, room: float, outputs: Signals) -> None:
        """Changes the command to the primitive level. Its arcs are in outputs["orders/arcs"]."""
        outputs["orders/speed"][0] = min(outputs["orders/speed"][0], 0.3 + max(room, 0))


if __name__ == "__main__":
    node = robsim.Node("*/mobility", Mobility, keep_baseline=True)
    run = robsim.run("search-and-rescue", blocks=[node], set={"seed": 0}, out="robsim-out/mobility-node")
    print(run)
