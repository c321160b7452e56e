"""The same work in robsim, Pinocchio and MuJoCo. Each result is compared before it is timed."""

import warnings
import xml.etree.ElementTree as ET
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import mujoco
import mujoco.rollout
import numpy as np
import pinocchio as pin
import robsim
from numpy.typing import NDArray

BATCH = 4096
STEP = 1e-3
Array = NDArray[np.float64]
ROBOTS = {
    "UR5": "ur_description/urdf/ur5_robot.urdf",
    "xArm7": "xarm_description/urdf/xarm7.urdf",
    "Talos": "talos_data/robots/talos_reduced.urdf",
}


@dataclass
class Contest:
    work: str
    peer: str
    units: int
    """States or steps in one call."""
    ours: Callable[[int], object]
    """Takes the number of threads."""
    theirs: Callable[[], object]


def urdf_of(name: str) -> Path:
    prefix = next(folder for folder in Path(pin.__file__).parents if folder.name == "cmeel.prefix")
    return prefix / "share/example-robot-data/robots" / ROBOTS[name]


def load(urdf: Path) -> robsim.Robot:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", robsim.InputWarning)
        return robsim.Robot.load(urdf)


def contests(urdf: Path) -> Iterator[Contest]:
    robot = load(urdf)
    q, v, a = np.random.default_rng(0).uniform(-1, 1, (3, BATCH, robot.nv))
    tau = robot.inverse_dynamics(q, v, a)
    model = pin.buildModelFromUrdf(str(urdf))
    pool = pin.ModelPool(model, 1)
    order = [robot.joint_names.index(name) for name in model.names[1:]]
    # Pinocchio takes one state a column.
    columns = [np.asfortranarray(own[:, order].T) for own in (q, v, a, tau)]
    agree(tau[:, order], pin.rneaInParallel(1, pool, *columns[:3]).T)
    yield Contest(
        "Batch inverse dynamics",
        "`pin.rneaInParallel`",
        BATCH,
        lambda threads: robot.inverse_dynamics(q, v, a, threads=threads),
        lambda: pin.rneaInParallel(1, pool, columns[0], columns[1], columns[2]),
    )
    agree(robot.forward_dynamics(q, v, tau)[:, order], pin.abaInParallel(1, pool, *columns[:2], columns[3]).T)
    yield Contest(
        "Batch forward dynamics",
        "`pin.abaInParallel`",
        BATCH,
        lambda threads: robot.forward_dynamics(q, v, tau, threads=threads),
        lambda: pin.abaInParallel(1, pool, columns[0], columns[1], columns[3]),
    )
    yield rollouts("Batch Euler rollout", robot, urdf, (q, v, tau), steps=25)
    # Under random efforts, a humanoid's light links spin up without bound within a second.
    yield rollouts("One Euler rollout", robot, urdf, (q[:1], v[:1], tau[:1]), steps=1000 if robot.nv < 10 else 100)


def rollouts(work: str, robot: robsim.Robot, urdf: Path, start: tuple[Array, Array, Array], steps: int) -> Contest:
    q, v, tau = start
    model = mujoco_model(urdf)
    models, data, runner = [model] * len(q), [mujoco.MjData(model)], mujoco.rollout.Rollout(nthread=0)
    order = [robot.joint_names.index(model.joint(index).name) for index in range(model.njnt)]
    initial = np.ascontiguousarray(np.hstack([np.zeros((len(q), 1)), q[:, order], v[:, order]]))
    control = np.ascontiguousarray(np.repeat(tau[:, None, order], steps, axis=1))
    states = np.empty((len(q), steps, initial.shape[1]))
    spec = mujoco.mjtState.mjSTATE_QFRC_APPLIED.value

    def theirs() -> None:
        runner.rollout(models, data, initial, control, control_spec=spec, nstep=steps, state=states, skip_checks=True)

    def ours(threads: int) -> tuple[Array, Array]:
        return robot.rollout(q, v, tau, step=STEP, steps=steps, threads=threads)

    theirs()
    # MuJoCo diagonalises each inertia to about seven digits, and a long rollout magnifies that.
    agree(np.hstack([own[:, order] for own in ours(1)]), states[:, -1, 1:], tolerance=1e-3)
    return Contest(work, "`mujoco.rollout`", len(q) * steps, ours, theirs)


def bare_links(urdf: Path, left_out: tuple[str, ...] = ("visual", "collision", "dynamics", "limit")) -> str:
    root = ET.parse(urdf).getroot()
    for parent in root:
        for child in [child for child in parent if child.tag in left_out]:
            parent.remove(child)
    return ET.tostring(root, encoding="unicode")


def stripped(model: mujoco.MjModel) -> mujoco.MjModel:
    """With everything switched off that robsim's side does not do."""
    model.opt.timestep = STEP
    off = mujoco.mjtDisableBit
    model.opt.disableflags |= off.mjDSBL_CONSTRAINT | off.mjDSBL_CONTACT | off.mjDSBL_SENSOR | off.mjDSBL_EULERDAMP
    return model


def mujoco_model(urdf: Path) -> mujoco.MjModel:
    return stripped(mujoco.MjModel.from_xml_string(bare_links(urdf)))


def agree(ours: Array, theirs: Array, tolerance: float = 1e-9) -> None:
    error = np.abs(ours - theirs).max() / np.abs(theirs).max()
    if not error < tolerance:
        raise SystemExit(f"the two sides do not do the same work: their results differ by {error:.1e}")
