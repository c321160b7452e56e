"""A study of an arm under PID control with varied masses, beside MuJoCo's rollouts of varied models."""

import subprocess
import sys
import tempfile
import time
from copy import copy
from pathlib import Path
from typing import Any

import mujoco
import mujoco.rollout
import numpy as np
import robsim
from peers import agree, bare_links, stripped, urdf_of
from timing import duration, table
from whole_step import KD, KI, KP, MOVES, ROTOR, servoed_move

CASES = 10_000
STEPS = 4_000
THREADS = 2
# The peer keeps every state, which would be 4 GB for all cases at once.
AT_ONCE = 250
LINKS = {"upper_arm_link": 8.393, "forearm_link": 2.275, "wrist_1_link": 1.219}
START, GOAL = MOVES["UR5"]


def scenario(urdf: Path, joints: list[str], ki: float) -> str:
    lines = [
        servoed_move(urdf, joints, (START, GOAL), STEPS, ki=ki),
        f'[study]\nmeasures.error = "arm/joints/{joints[1]}/error"',
        *(
            f'vary.{name} = {{ key = "robots.arm.links.{name}.mass", between = [{0.8 * mass}, {1.2 * mass}] }}'
            for name, mass in LINKS.items()
        ),
    ]
    return "\n".join(lines)


def peer_model(urdf: Path, joints: list[str]) -> Any:
    """With rotors and position actuators."""
    spec = mujoco.MjSpec.from_string(bare_links(urdf))
    for name in joints:
        spec.joint(name).armature = ROTOR
        spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT).set_to_position(kp=KP, kv=KD)
    return stripped(spec.compile())


def study_table(cases: int = CASES) -> str:
    urdf = urdf_of("UR5")
    joints = robsim.Robot.load(urdf).joint_names
    model, initial = peer_model(urdf, joints), np.array([[0.0, *START, *[0.0] * 6]])
    data, runner = [mujoco.MjData(model) for _ in range(THREADS)], mujoco.rollout.Rollout(nthread=THREADS)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "arm.toml")
        # With no integral, and the commanded speed put into the peer's set point, the two are one controller.
        file.write_text(scenario(urdf, joints, 0.0), encoding="utf-8")
        run = robsim.run(file)
        position, command, speed = (
            np.column_stack([run[f"arm/joints/{name}/{part}"] for name in joints])
            for part in ("position", "command/position", "command/velocity")
        )
        control = (command + KD / KP * speed)[None, :-1]
        agree(position[1:], runner.rollout(model, data, initial, control)[0][0, :, 1:7], 1e-3)

        file.write_text(scenario(urdf, joints, KI), encoding="utf-8")
        start = time.perf_counter()
        study = robsim.study(file, cases=cases, threads=THREADS, out=Path(folder, "out"))
        ours, masses = time.perf_counter() - start, study.cases
        if not masses["passed"].all():
            raise SystemExit(f"the study has failed: {study}")
    states, theirs = np.empty((AT_ONCE, STEPS, initial.shape[1])), 0.0
    controls, initials = np.repeat(control, AT_ONCE, axis=0), np.repeat(initial, AT_ONCE, axis=0)
    for first in range(0, cases, AT_ONCE):
        models = [copy(model) for _ in range(AT_ONCE)]
        for case, own in enumerate(models, first):
            for name, mass in LINKS.items():
                own.body(name).mass *= masses[name][case] / mass
                own.body(name).inertia *= masses[name][case] / mass
        start = time.perf_counter()
        runner.rollout(models, data, initials, controls, nstep=STEPS, state=states, skip_checks=True)
        theirs += time.perf_counter() - start
    rates = [f"{duration(own)}, {cases * STEPS / own / 1e6:.2f} million steps a second" for own in (ours, theirs)]
    return table(
        ["Cases", "robsim", "`mujoco.rollout`", "Ratio"], [[f"{cases:,}", *rates, f"**{theirs / ours:.1f}×**"]]
    )


def peak_memory(*arguments: str) -> int:
    """Of `robsim study` with these arguments, in bytes. A child's `ru_maxrss` would count its parent's memory too."""
    program = "from robsim.__main__ import main; main(); print(open('/proc/self/status').read())"
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", program, "study", *arguments, "--out", folder]
        child = subprocess.run(command, capture_output=True, text=True, check=True)
        if not Path(folder, "cases.parquet").exists():
            raise SystemExit(f"the study has failed: {child.stderr}")
    return int(child.stdout.split("VmHWM:")[1].split()[0]) * 1024


def memory_table() -> str:
    short = ["servo", "--set=task.0.time=0.05", "--vary=robots.rig.drives.shaft.amplifier.gain=10..30"]
    short.append("--set=study.measures.angle=rig/joints/shaft/position")
    sizes = (1_000, 10_000, 100_000)
    return table(
        ["Cases", "Peak memory"],
        [[f"{own:,}", f"{peak_memory(*short, f'--cases={own}') / 1e6:.0f} MB"] for own in sizes],
    )
