"""A whole scenario, with its controllers and its recording, beside MuJoCo's bare step."""

import json
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import mujoco
import robsim
from peers import STEP, bare_links, load, mujoco_model, urdf_of
from timing import duration, side_by_side, table

STEPS = 20_000
ROTOR = 1.0
KP, KI, KD = 4000.0, 20000.0, 120.0
MOVES = {
    "UR5": ([0.0, -1.2, 1.4, -1.0, -1.2, 0.0], [1.0, -0.8, 0.9, -0.4, -0.6, 0.8]),
    "xArm7": ([0.0, -0.5, 0.0, 1.0, 0.0, 1.0, 0.0], [1.0, 0.2, -0.4, 1.4, 0.5, 0.6, 0.8]),
}
INTEGRATORS = {"euler": mujoco.mjtIntegrator.mjINT_EULER, "rk4": mujoco.mjtIntegrator.mjINT_RK4}


def servoed_move(
    urdf: Path,
    joints: list[str],
    move: tuple[list[float], list[float]],
    steps: int,
    ki: float = KI,
    integrator: str = "euler",
) -> str:
    """A scenario in which each joint has a rotor and a PID controller."""
    start, goal = (", ".join(f"{name} = {angle}" for name, angle in zip(joints, own, strict=True)) for own in move)
    drive = f'{{ motor.rotor_inertia = {ROTOR}, controller = {{ law = "pid", kp = {KP}, ki = {ki}, kd = {KD} }} }}'
    lines = [
        f'format = 1\nintegrator = "{integrator}"\nstep = {STEP}\nduration = {steps * STEP}',
        f'task = [{{ do = "move_joints", to = {{ {goal} }}, time = {0.75 * steps * STEP} }}]',
        f"[robots.arm]\nmodel = {json.dumps(str(urdf))}\nself_collision = false\nstart = {{ {start} }}",
        *(f"drives.{name} = {drive}" for name in joints),
    ]
    return "\n".join(lines)


def bare_steps(model: mujoco.MjModel, data: mujoco.MjData, start: list[float]) -> None:
    mujoco.mj_resetData(model, data)
    data.qpos[:] = start
    mujoco.mj_step(model, data, STEPS)


def stepped(simulation: robsim.Simulation, start: robsim.Snapshot) -> None:
    simulation.restore(start)
    simulation.step(STEPS)


def whole_step_table() -> str:
    rows = []
    for (name, move), integrator in product(MOVES.items(), INTEGRATORS):
        urdf = urdf_of(name)
        model = mujoco_model(urdf)
        model.dof_armature[:], model.opt.integrator = ROTOR, INTEGRATORS[integrator]
        with tempfile.TemporaryDirectory() as folder:
            file, bare = Path(folder, "arm.toml"), Path(folder, "arm.urdf")
            bare.write_text(bare_links(urdf, ("visual", "collision", "dynamics")), encoding="utf-8")
            file.write_text(servoed_move(bare, load(urdf).joint_names, move, STEPS, KI, integrator), encoding="utf-8")
            if not (run := robsim.run(file)).summary["passed"]:
                raise SystemExit(f"the scenario has failed: {run}")
            simulation = robsim.Simulation.load(file)
            *ours, theirs = side_by_side(
                partial(stepped, simulation, simulation.snapshot()),
                partial(robsim.run, file, threads=1),
                partial(bare_steps, model, mujoco.MjData(model), move[0]),
                rounds=10,
            )
        cells = [f"{duration(own / STEPS)}, **{theirs / own:.1f}×**" for own in ours]
        rows.append([name, f"`{integrator}`", duration(theirs / STEPS), *cells])
    return table(["Robot", "Integrator", "`mj_step`", "`Simulation.step`", "`robsim.run`"], rows)
