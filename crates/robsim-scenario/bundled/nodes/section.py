"""A section node of your own, for robsim's hierarchy. Run it with: python THIS_FILE.py

It gives each place to the vehicle that is nearest as the crow flies. The bundled node still starts and ends the search.
With keep_baseline=False the bundled node is gone, and this one must write all outputs.
docs/autonomy.md lists the inputs and the outputs. Units are SI, and poses are x, y and heading.
"""

from typing import Any

import numpy as np
import robsim
from numpy.typing import NDArray

Array = NDArray[np.float64]
Signals = dict[str, Array]
LOST, SEARCHING, IDLE = range(3)


class Section:
    """It is called twice a second."""

    def __init__(self, figures: dict[str, Any]) -> None:
        self.names = [member["robot"] for member in figures["members"]]
        grid = figures["chart"]
        rows, columns = np.divmod(np.arange(grid["rows"] * grid["columns"]), grid["columns"])
        self.cells = grid["origin"] + (np.column_stack([columns, rows]) + 0.5) * grid["cell"]
        self.places = np.zeros((len(self.names), 2))

    def __call__(self, time: float, inputs: Signals, outputs: Signals) -> None:
        self.model(self.sense(inputs), outputs["members"])
        self.behave(self.judge(), outputs)

    def sense(self, inputs: Signals) -> Array:
        """For each vehicle: whether it is heard, x, y, its radius, and the x and y of its target."""
        return inputs["knowledge/vehicles"].reshape(-1, 6)

    def model(self, vehicles: Array, members: Array) -> None:
        """Where are those that can still search? One that is lost is nowhere."""
        self.places = np.where((members != LOST)[:, None], vehicles[:, 1:3], 1e9)

    def judge(self) -> Array:
        """How far is each cell from each vehicle?"""
        return np.asarray(np.linalg.norm(self.cells - self.places[:, None], axis=2))

    def behave(self, distances: Array, outputs: Signals) -> None:
        """Gives each its share."""
        for index, name in enumerate(self.names):
            outputs[f"orders/{name}/share"][:] = distances.argmin(axis=0) == index


if __name__ == "__main__":
    node = robsim.Node("section", Section, keep_baseline=True)
    run = robsim.run("search-and-rescue", blocks=[node], set={"seed": 0}, out="robsim-out/section-node")
    print(run)
