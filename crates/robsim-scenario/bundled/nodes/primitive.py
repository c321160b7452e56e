"""A primitive node of your own, for robsim's hierarchy. Run it with: python THIS_FILE.py

It follows arcs by pure pursuit. The bundled node still reckons the pose and turns scans into points.
With keep_baseline=False the bundled node is gone, and this one must write all outputs.
docs/autonomy.md lists the inputs and the outputs. Units are SI, and poses are x, y and heading.
"""

from typing import Any

import numpy as np
import robsim
from numpy.typing import NDArray

Array = NDArray[np.float64]
Signals = dict[str, Array]
IDLE, EXECUTING, DONE = range(3)


class Primitive:
    """One is made for each vehicle, and is called 50 times a second."""

    LOOKAHEAD = 0.35

    def __init__(self, figures: dict[str, Any]) -> None:
        self.figures = figures
        self.number = 0.0
        self.points = np.zeros((0, 2))

    def __call__(self, time: float, inputs: Signals, outputs: Signals) -> None:
        pose = self.sense(outputs)
        self.model(inputs, pose)
        self.behave(self.judge(pose), inputs, outputs)

    def sense(self, outputs: Signals) -> Array:
        """Where is the vehicle? The bundled node has just worked that out from inputs["sensors/..."]."""
        return outputs["pose"]

    def model(self, inputs: Signals, pose: Array) -> None:
        """What is left of the way? A new command becomes points, and those that are passed are dropped."""
        if inputs["command/number"][0] != self.number:
            self.number, at, points = inputs["command/number"][0], inputs["command/start"].copy(), []
            for length, turn, _tolerance in inputs["command/arcs"].reshape(-1, 3)[: int(inputs["command/count"][0])]:
                count = max(1, int(abs(length) / 0.02))
                for _ in range(count):
                    heading = at[2] + turn / count / 2
                    at += np.array([length * np.cos(heading), length * np.sin(heading), turn]) / count
                    points.append(at[:2].copy())
            self.points = np.array(points).reshape(-1, 2)
        if len(self.points):
            self.points = self.points[np.argmin(np.linalg.norm(self.points[:50] - pose[:2], axis=1)) :]

    def judge(self, pose: Array) -> float | None:
        """At what bearing is the point to aim for? None at the end of the way."""
        if len(self.points) < 2:
            return None
        x, y = self.points[min(int(self.LOOKAHEAD / 0.02), len(self.points) - 1)] - pose[:2]
        return float((np.arctan2(y, x) - pose[2] + np.pi) % (2 * np.pi) - np.pi)

    def behave(self, bearing: float | None, inputs: Signals, outputs: Signals) -> None:
        """Drives, and tells its superior how the command stands."""
        if bearing is None:
            outputs["drive/velocity"][:] = 0
            outputs["status"][:] = self.number, DONE if inputs["command/kind"][0] else IDLE
            return
        speed = inputs["command/speed"][0] or self.figures["speed"]
        turn = np.clip(2 * speed * bearing / self.LOOKAHEAD, -self.figures["turn_rate"], self.figures["turn_rate"])
        outputs["drive/velocity"][:] = speed * max(0.0, np.cos(2 * min(abs(bearing), 1))), 0, turn
        outputs["status"][:] = self.number, EXECUTING


if __name__ == "__main__":
    node = robsim.Node("*/primitive", Primitive, keep_baseline=True)
    run = robsim.run("arc-following", blocks=[node], set={"seed": 0}, out="robsim-out/primitive-node")
    print(run)
