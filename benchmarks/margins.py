"""Margins of a flexible six-joint arm over many poses, beside the same found with Pinocchio and python-control."""

import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import control
import numpy as np
import pinocchio as pin
import robsim
from numpy.typing import NDArray
from peers import urdf_of
from timing import duration, table

POSES, STEP, DELAY = 1000, 1e-3, 2
ROTORS = np.array([1.0, 1.0, 0.5, 0.1, 0.1, 0.1])
KP, KI, KD, STIFFNESS, DAMPING = (size * ROTORS for size in (1200, 1000, 110, 3e4, 10))


def scenario(model: pin.Model, folder: Path) -> Path:
    text = f"format = 1\nduration = 1\n[robots.arm]\nmodel = '{urdf_of('UR5')}'\n"
    for own, joint in enumerate(model.names[1:]):
        text += (
            f"[robots.arm.drives.{joint}]\nmotor.rotor_inertia = {ROTORS[own]}\n"
            f"gear = {{ ratio = 1, stiffness = {STIFFNESS[own]}, damping = {DAMPING[own]} }}\n"
            f"controller = {{ kp = {KP[own]}, ki = {KI[own]}, kd = {KD[own]}, delay = {DELAY * STEP} }}\n"
        )
    (folder / "arm.toml").write_text(text)
    return folder / "arm.toml"


def by_hand(model: pin.Model, q: NDArray[np.float64]) -> list[float]:
    """Each loop's phase margin with the others closed, in one pose. It finds the poles and the gain margins too."""
    data, eye, zeros = model.createData(), np.eye(6), np.zeros((6, 6))
    upper = np.triu(pin.crba(model, data, q))
    inverse = np.linalg.inv(np.block([[upper + np.triu(upper, 1).T, zeros], [zeros, np.diag(ROTORS)]]))
    springs, dampers = (np.kron([[1, -1], [-1, 1]], np.diag(own)) for own in (STIFFNESS, DAMPING))
    springs[:6, :6] += pin.computeGeneralizedGravityDerivatives(model, data, q)
    a = np.block([[np.zeros((12, 12)), np.eye(12)], [-inverse @ springs, -inverse @ dampers]])
    plant = control.ss(a, np.vstack([np.zeros((12, 6)), inverse[:, 6:]]), np.eye(24)[np.r_[6:12, 18:24]], 0)
    late = control.ss(np.eye(6 * DELAY, k=6), np.eye(6 * DELAY)[:, -6:], np.eye(6 * DELAY)[:6], 0, STEP)
    pid = control.ss(eye, np.hstack([np.diag(KI * STEP), zeros]), eye, np.hstack([np.diag(KP), np.diag(KD)]), STEP)
    closed = control.feedback(pid * control.c2d(plant, STEP) * late, eye)
    closed.poles()
    frequencies = np.logspace(-1, 3.49, 300)
    returned = np.diagonal(closed.frequency_response(frequencies).complex).T
    return [control.stability_margins(control.frd(own / (1 - own), frequencies))[1] for own in returned]


def fastest(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(3))


def margins_table() -> str:
    model = pin.buildModelFromUrdf(str(urdf_of("UR5")))
    poses = np.random.default_rng(0).uniform(-3, 3, (20, 6))
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        file = scenario(model, Path(folder))
        start = {"robots.arm.start": dict(zip(model.names[1:], poses[0], strict=True))}
        ours = [own["phase_margin_deg"] for own in robsim.margins(file, set=start).summary["loops"].values()]
        if not np.allclose(ours, by_hand(model, poses[0]), atol=1):
            raise RuntimeError(f"the two sides disagree: {ours} and {by_hand(model, poses[0])}")
        one = fastest(lambda: robsim.margins(file, workspace=POSES - 1, threads=1))
        two = fastest(lambda: robsim.margins(file, workspace=POSES - 1, threads=2))
        theirs = fastest(lambda: [by_hand(model, q) for q in poses]) * POSES / len(poses)
    row = [*map(duration, (one, two, theirs)), f"**{theirs / one:.0f}×**"]
    return table(["One thread", "Two threads", "Pinocchio and python-control", "Ratio"], [row])
