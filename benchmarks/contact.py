"""Scenes with contact, beside the same in MuJoCo at its defaults, on one thread and with no body asleep."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import mujoco
import mujoco.rollout
import numpy as np
import robsim
from timing import duration, side_by_side, table

STEPS = 100
HEAPS = 10
OPTIONS = "<option timestep='0.001'/>"
# Each link's place on the last, its axis and its mass.
ARM = [
    (0.1, "0 0 1", 3),
    (0.15, "0 1 0", 3),
    (0.4, "0 1 0", 2),
    (0.3, "0 0 1", 1),
    (0.1, "0 1 0", 0.5),
    (0.08, "0 0 1", 0.3),
]
REACH = sum(link[0] for link in ARM) + 0.06

Rivals = tuple[Callable[[], object], Callable[[], object]]


def load(text: str, folder: Path) -> robsim.Simulation:
    (folder / "scene.toml").write_text("format = 1\n" + text)
    return robsim.Simulation.load(folder / "scene.toml")


def boxes(stacks: int, height: int, folder: Path) -> Rivals:
    across = int(np.ceil(np.sqrt(stacks)))
    places = [(0.3 * (n % across), 0.3 * (n // across), 0.05 + 0.1 * up) for n in range(stacks) for up in range(height)]
    text = "world.floor = true\n"
    text += "".join(
        f"objects.b{n} = {{ shape.box = [0.1, 0.1, 0.1], mass = 1, position = {list(own)} }}\n"
        for n, own in enumerate(places)
    )
    bodies = "".join(
        f"<body pos='{x} {y} {z}'><freejoint/><geom type='box' size='0.05 0.05 0.05' mass='1'/></body>"
        for x, y, z in places
    )
    model = mujoco.MjModel.from_xml_string(
        f"<mujoco>{OPTIONS}<worldbody><geom type='plane' size='9 9 1'/>{bodies}</worldbody></mujoco>"
    )
    sim, data = load(text, folder), mujoco.MjData(model)
    sim.step(1000)
    mujoco.mj_step(model, data, 1000)
    if not np.allclose(sim[f"b{len(places) - 1}/position"], data.qpos[-7:-4], atol=0.02):
        raise RuntimeError("the two sides disagree")
    return (lambda: sim.step(STEPS)), (lambda: mujoco.mj_step(model, data, STEPS))


def heap(count: int, seed: int, folder: Path) -> Rivals:
    """Boxes that fall on each other, from the drop for one second."""
    random = np.random.default_rng(seed)
    places = [[*random.uniform(-0.15, 0.15, 2).tolist(), 0.1 + 0.18 * n] for n in range(count)]
    turns = [(own / np.linalg.norm(own)).tolist() for own in random.normal(size=(count, 4))]
    text = "world = { floor = true, contact.friction = 1 }\n" + "".join(
        f"objects.b{n} = {{ shape.box = [0.1, 0.1, 0.1], mass = 1, position = {place}, quaternion = {turn} }}\n"
        for n, (place, turn) in enumerate(zip(places, turns, strict=True))
    )
    bodies = "".join(
        f"<body pos='{x} {y} {z}' quat='{w} {a} {b} {c}'><freejoint/>"
        "<geom type='box' size='0.05 0.05 0.05' mass='1'/></body>"
        for (x, y, z), (a, b, c, w) in zip(places, turns, strict=True)
    )
    model = mujoco.MjModel.from_xml_string(
        f"<mujoco>{OPTIONS}<worldbody><geom type='plane' size='9 9 1'/>{bodies}</worldbody></mujoco>"
    )
    sim, data = load(text, folder), mujoco.MjData(model)
    start = sim.snapshot()

    def ours() -> None:
        sim.restore(start)
        sim.step(1000)

    def theirs() -> None:
        mujoco.mj_resetData(model, data)
        mujoco.mj_step(model, data, 1000)

    return ours, theirs


def heaps(count: int, folder: Path) -> Rivals:
    """How a heap falls is chaotic, and one takes half as long again as another. So this has several."""
    ours, theirs = zip(*(heap(count, seed, folder) for seed in range(HEAPS)), strict=True)
    return (lambda: [own() for own in ours]), (lambda: [own() for own in theirs])


def arm(folder: Path, has_servos: bool) -> Rivals:
    """Six joints swing a box that two fingers hold by friction. Both sides read the same MJCF."""
    links = "".join(
        f"<body name='l{n}' pos='0 0 {rise}'><joint name='j{n}' axis='{axis}' armature='0.1'/>"
        f"<geom type='capsule' size='0.025' "
        f"fromto='0 0 0 0 0 {0.6 * ARM[n + 1][0] if n < 5 else 0.005}' mass='{mass}'/>"
        for n, (rise, axis, mass) in enumerate(ARM)
    )
    fingers = "".join(
        f"<body name='{name}' pos='0 {0.025 * side} 0.06'>"
        f"<joint name='{name}' type='slide' axis='0 {-side} 0' armature='0.1'/>"
        "<geom type='box' size='0.015 0.005 0.015' mass='0.05' friction='1'/></body>"
        for name, side in [("left", 1), ("right", -1)]
    )
    robot = links + fingers + "</body>" * 6
    couple = "<equality><joint joint1='right' joint2='left'/></equality>"
    (folder / "arm.xml").write_text(f"<mujoco><worldbody>{robot}</worldbody>{couple}</mujoco>")
    drive = "controller = { kp = 400, kd = 30 }" if has_servos else "actuator = 'ideal'"
    drives = "".join(f"drives.j{n}.{drive}\n" for n in range(6))
    goal = ", ".join(f"j{n} = 0.2" for n in range(6))
    task = f"[[task]]\ndo = 'move_joints'\nto = {{ {goal} }}\ntime = 1\n"
    box = f"[objects.box]\nshape.box = [0.04, 0.04, 0.04]\nmass = 0.3\nposition = [0, 0, {REACH}]"
    sim = load(f"[robots.arm]\nmodel = 'arm.xml'\ndrives.left = 'none'\n{drives}{task}{box}", folder)
    held = f"<body pos='0 0 {REACH}'><freejoint/><geom type='box' size='0.02 0.02 0.02' mass='0.3'/></body>"
    servos = "".join(f"<position joint='j{n}' kp='400' kv='30'/>" for n in range(6)) + "<motor joint='left'/>"
    model = mujoco.MjModel.from_xml_string(
        f"<mujoco>{OPTIONS}<worldbody>{robot}{held}</worldbody>{couple}<actuator>{servos}</actuator></mujoco>"
    )
    data = mujoco.MjData(model)
    sim["arm/joints/left/command/effort"] = 60
    share = np.arange(1000) / 1000
    controls = np.column_stack([0.2 * share**3 * (10 - 15 * share + 6 * share**2)] * 6 + [np.full(1000, 60)])
    state = np.zeros(mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_FULLPHYSICS))
    mujoco.mj_getState(model, data, state, mujoco.mjtState.mjSTATE_FULLPHYSICS)
    start = sim.snapshot()

    def ours() -> None:
        sim.restore(start)
        sim.step(1000)

    def theirs() -> None:
        mujoco.rollout.rollout(model, data, state, controls[None])

    ours()
    theirs()
    # The servos sag by 3 cm, and ideal joints do not. A box that was dropped is metres away.
    if not np.allclose(sim["box/position"], data.qpos[-7:-4], atol=0.05):
        raise RuntimeError(f"the two sides disagree: {sim['box/position']} and {data.qpos[-7:-4]}")
    return ours, theirs


def contact_table() -> str:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for scene, rivals, steps in [
            ("A stack of ten boxes", boxes(1, 10, folder), STEPS),
            ("100 boxes in 25 stacks", boxes(25, 4, folder), STEPS),
            ("1,000 boxes in 250 stacks", boxes(250, 4, folder), STEPS),
            ("An arm swings a box between its fingers", arm(folder, False), 1000),
            ("The same with a simulated PD servo in each joint", arm(folder, True), 1000),
            (f"20 boxes fall in a heap, in {HEAPS} ways", heaps(20, folder), 1000 * HEAPS),
        ]:
            ours, theirs = side_by_side(*rivals, rounds=10)
            rows.append([scene, duration(ours / steps), duration(theirs / steps), f"**{theirs / ours:.1f}×**"])
    return table(["Scene", "robsim", "MuJoCo", "Ratio"], rows)
