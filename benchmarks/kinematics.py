"""Inverse kinematics for poses that the joints can reach, beside TRAC-IK. Pinocchio judges both."""

import time
from collections.abc import Callable

import numpy as np
import pinocchio as pin
import pytracik
from peers import Array, load, urdf_of
from timing import duration, table

POSES, TOLERANCE = 10_000, 1e-6
TRAC_IK_TIMEOUT = 0.005


def kinematics_table() -> str:
    urdf, tool = urdf_of("UR5"), "tool0"
    robot, model = load(urdf), pin.buildModelFromUrdf(str(urdf))
    data, lower, upper = model.createData(), model.lowerPositionLimit, model.upperPositionLimit
    peer = pytracik.TRAC_IK(
        "base_link", tool, urdf.read_text(), TRAC_IK_TIMEOUT, TOLERANCE / 2, pytracik.SolveType.Speed
    )

    def pose_of(q: Array) -> pin.SE3:
        pin.framesForwardKinematics(model, data, q)
        return data.oMf[model.getFrameId(tool)].copy()

    def is_solved(q: Array | None, pose: pin.SE3) -> bool:
        if q is None or np.any(q < lower) or np.any(q > upper):
            return False
        miss = pose.actInv(pose_of(q))
        return bool(max(np.linalg.norm(miss.translation), np.linalg.norm(pin.log3(miss.rotation))) <= TOLERANCE)

    def ours(numbers: Array) -> Array | None:
        return robot.inverse_kinematics(numbers, tool)

    def theirs(numbers: Array) -> Array | None:
        answer = pytracik.ik(peer, middle, *numbers)
        return None if answer[0] < 0 else np.asarray(answer[1:])

    poses, middle = (
        [pose_of(q) for q in np.random.default_rng(0).uniform(lower, upper, (POSES, 6))],
        (lower + upper) / 2,
    )
    rivals: list[Callable[[Array], Array | None]] = [ours, theirs]
    times, solved = np.zeros(2), np.zeros(2)
    for batch in np.split(np.arange(POSES), 100):
        targets = [pin.SE3ToXYZQUAT(poses[own]) for own in batch]
        for side, rival in enumerate(rivals):
            began = time.perf_counter()
            answers = [rival(own) for own in targets]
            times[side] += time.perf_counter() - began
            solved[side] += sum(is_solved(q, poses[own]) for q, own in zip(answers, batch, strict=True))
    ratios = [f"**{times[1] / times[0]:.0f}×**", ""]
    rows = [
        [name, f"{100 * solved[side] / POSES:.2f} %", duration(times[side] / POSES), ratios[side]]
        for side, name in enumerate(["robsim", "TRAC-IK"])
    ]
    return table(["Solver", "Solved", "Mean time", "Ratio"], rows)
