"""Loose bodies against closed forms, at the default settings unless a test says otherwise."""

import numpy as np
import pytest
import robsim
from conftest import SCENARIOS
from scenes import CUBE, FLOOR, G, body, energy, fixed, listed, slope, turned, unsolved
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

SLAB = "{ box = [8, 8, 0.2] }"
ROUND = {
    "sphere": "{ sphere.radius = 0.05 }",
    "cylinder": "{ cylinder = { radius = 0.05, length = 0.08 } }",
    "capsule": "{ capsule = { radius = 0.05, length = 0.08 } }",
}
SHAPES = [CUBE, "{ box = [0.15, 0.06, 0.03] }", "{ ellipsoid = [0.07, 0.05, 0.03] }", *ROUND.values()]
GROUNDS = {
    "floor": FLOOR + "\n",
    "box": fixed("ground", SLAB, [0, 0, -0.1]),
    "terrain": fixed("ground", f"{{ terrain = {{ size = [8, 8], heights = {[[0] * 41] * 41} }} }}", [0, 0, 0]),
}


@pytest.mark.parametrize("heading", [None, 0.3, np.pi / 4, 2.0, 4.1])
def test_one_block_stays_on_the_slope_and_the_other_slides(heading):
    gravity, down = slope(20, heading or 0)
    changes = {} if heading is None else {"world.gravity": gravity, "objects.slick.position": [*down[:2] * 0.2, 0.05]}
    run = robsim.run(SCENARIOS / "incline.toml", set=changes)
    grippy, slick = (run[f"{name}/position"] - run[f"{name}/position"][0] for name in ("grippy", "slick"))
    assert np.linalg.norm(grippy, axis=1).max() < 0.05e-3
    assert slick[-1] @ down == pytest.approx(3.0231, rel=0.005)
    assert np.linalg.norm(np.cross(slick[-1], down)) < 1e-5
    assert slick[:, 2].max() < 10e-6
    assert run["slick/contact"][-1, :3] == pytest.approx(-0.2 * 9.218385 * down + [0, 0, 9.218385], abs=1e-4)


def test_a_stack_of_ten_stands_for_a_minute(scenario):
    boxes = "".join(body(f"b{own}", position=[0, 0, 0.05 + 0.1 * own]) for own in range(10))
    sim, lowest = robsim.Simulation.load(scenario(f"{FLOOR}\n{boxes}")), 1
    for _ in range(600):
        sim.step(100)
        lowest = min(lowest, sim["b9/position/z"])
    assert 0.95 - lowest < 0.5e-3
    assert sim["b9/position"] == pytest.approx([0, 0, 0.95 - 55 * G / 4e7], abs=1e-8)
    assert sim["world/unsolved_steps"] == 0


def test_a_crooked_stack_stands_too(scenario):
    random = np.random.default_rng(0)
    places = [[*random.uniform(-0.01, 0.01, 2), 0.05 + 0.1 * own] for own in range(10)]
    boxes = [
        body(f"b{n}", CUBE, own, f"mass = 1\n{turned([0, 0, random.uniform(0, 3)])}") for n, own in enumerate(places)
    ]
    run = robsim.run(scenario(f"duration = 10\n{FLOOR}\n" + "".join(boxes)))
    assert np.abs(run["b9/position"] - places[9]).max() < 0.1e-3
    assert np.abs(run["b9/position"][-1] - run["b9/position"][5000]).max() < 1e-7


def test_a_tonne_on_a_kilogram_sinks_by_the_stiffness(scenario):
    boxes = body("light", position=[0, 0, 0.05]) + body("heavy", CUBE, [0, 0, 0.15], "mass = 1000")
    run = robsim.run(scenario(f"duration = 3\n{FLOOR}\n{boxes}"))
    assert (0.15 - run["heavy/position/z"]).max() < 1e-3
    assert 0.15 - run["heavy/position/z"][-1] == pytest.approx(2001 * G / 4e7, rel=1e-4)


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize(("shape", "share"), [("cylinder", 2 / 3), ("sphere", 5 / 7)])
def test_round_bodies_roll_down_a_slope(scenario, ground, shape, share):
    gravity, down = slope(15, 0.4)
    axis = np.cross([0, 0, 1], down)
    roller = body("roller", ROUND[shape], [0, 0, 0.05], f"mass = 1\n{turned(np.cross([0, 0, 1], axis) * np.pi / 2)}")
    run = robsim.run(scenario(f"duration = 2\nworld.gravity = {gravity}\n{GROUNDS[ground]}{roller}"))
    assert run["roller/position"][-1] @ down == pytest.approx(2 * share * G * np.sin(np.radians(15)), rel=0.001)
    assert run["roller/velocity"][-1, 3:] @ axis * 0.05 == pytest.approx(
        run["roller/velocity"][-1, :3] @ down, rel=0.001
    )
    assert np.abs(run["roller/position/z"] - 0.05).max() < 10e-6


@pytest.mark.parametrize("ground", ["tiles", "terrain"])
def test_a_block_slides_over_seams(scenario, ground):
    tiles = "".join(fixed(f"t{own}", "{ box = [0.25, 1, 0.1] }", [0.25 * own, 0, -0.05]) for own in range(8))
    block = body("block", CUBE, [0, 0, 0.05], "mass = 1\nfriction = 0.3\nvelocity = [3, 0, 0]")
    run = robsim.run(scenario(f"duration = 1.2\n{tiles if ground == 'tiles' else GROUNDS[ground]}{block}"))
    assert run["block/position"][-1] == pytest.approx([9 / (2 * 0.3 * G), 0, 0.05], abs=2e-3)
    assert np.abs(run["block/position/z"] - 0.05).max() < 10e-6


@pytest.mark.parametrize("seed", range(9))
def test_a_heap_never_gains_energy(scenario, seed):
    random = np.random.default_rng(seed)
    heap = [
        body(
            f"b{own}",
            SHAPES[(own + seed) % len(SHAPES)],
            [*random.uniform(-0.05, 0.05, 2), 0.12 + 0.2 * own],
            f"mass = {10 ** random.uniform(-1, 1)}\nfriction = {random.uniform(0, 1)}\n"
            f"{turned(random.normal(size=3))}\n"
            f"angular_velocity = {listed(random.normal(0, 3, 3))}",
        )
        for own in range(8)
    ]
    run = robsim.run(scenario("duration = 2.5\n" + list(GROUNDS.values())[seed % 3] + "".join(heap)))
    held = energy(run)
    assert (held - np.minimum.accumulate(held)).max() < 1e-4 * held[0]
    assert held[-1] < 0.5 * held[0]
    ends = np.array([run[f"b{own}/position"][-1] for own in range(8)])
    assert ends[np.abs(ends).max(axis=1) < 4, 2].min() > 0.0149
    assert unsolved(run) == 0


@pytest.mark.parametrize("friction", [0, 1])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_body_that_spins_on_the_floor_neither_gains_energy_nor_sinks(scenario, shape, friction):
    top = f"mass = 1\nfriction = {friction}\nangular_velocity = [20, 5, 30]\n{turned([0.3, 0.4, 0.1])}"
    top = body("top", shape, [0, 0, 0.1], top) + "[pairs.gap]\nbetween = ['top', 'floor']"
    run = robsim.run(scenario(f"duration = 20\n{FLOOR}\n{top}"))
    assert energy(run)[2000:].max() < energy(run)[1000:2000].max() + 1e-6
    assert run["gap/distance"].min() > -1e-3


@pytest.mark.parametrize("wall", ["box", "terrain"])
@pytest.mark.parametrize("shape", ["{ box = [0.01, 0.01, 0.01] }", "{ sphere.radius = 0.005 }"])
@pytest.mark.parametrize("seed", range(5))
def test_a_fast_part_does_not_pass_through_a_thin_wall(scenario, wall, shape, seed):
    random = np.random.default_rng(seed)
    velocity = listed([*random.uniform(-3, 3, 2), -10])
    part = body("part", shape, [0, 0, random.uniform(0.1, 0.11)], f"mass = 0.008\nvelocity = {velocity}\n")
    sheet = fixed("sheet", "{ box = [2, 2, 0.0005] }", [0, 0, -0.00025]) if wall == "box" else GROUNDS[wall]
    run = robsim.run(scenario(f"duration = 0.1\nworld.gravity = 0\n{sheet}{part}{turned(random.normal(size=3))}"))
    assert run["part/position/z"].min() > 0.003


def test_a_part_that_is_struck_does_not_pass_through_either(scenario):
    parts = body("part", "{ sphere.radius = 0.005 }", [0, 0, 0.008], "mass = 0.008")
    parts += body("hammer", "{ sphere.radius = 0.05 }", [0, 0, 0.1], "mass = 0.05\nvelocity = [0, 0, -10]")
    run = robsim.run(scenario(f"duration = 0.05\nworld.gravity = 0\n{GROUNDS['terrain']}{parts}"))
    assert run["part/position/z"].min() > 0.0049


def test_a_fast_part_that_just_misses_is_not_touched(scenario):
    part = body("part", "{ box = [0.01, 0.01, 0.01] }", [-0.203, 0, 0.0552], "mass = 0.008\nvelocity = [10, 0, 0]")
    run = robsim.run(scenario(f"duration = 0.05\nworld.gravity = 0\n{fixed('block', CUBE, [0, 0, 0])}{part}"))
    assert run["part/velocity"][-1] == pytest.approx([10, 0, 0, 0, 0, 0], abs=1e-9)


@pytest.mark.parametrize("step", [1e-4, 1e-3, 1e-2])
@pytest.mark.parametrize("mass", [1e-3, 1, 300])
def test_stiffness_is_the_same_at_any_mass_and_step(scenario, step, mass):
    ball = body("ball", ROUND["sphere"], [0, 0, 0.05], f"mass = {mass}\nstiffness = 2e6\ndamping = 4e4")
    run = robsim.run(scenario(f"duration = 1\nstep = {step}\n{FLOOR}\n{ball}"))
    assert 0.05 - run["ball/position/z"][-1] == pytest.approx(mass * G / 2e6, rel=1e-5)


def test_a_bounce_is_that_of_the_spring_and_the_damper(scenario):
    stiffness, damping = 1e5, 60
    ball = f"mass = 1\nstiffness = {stiffness}\ndamping = {damping}\nvelocity = [0, 0, -1]"
    run = robsim.run(
        scenario(
            f"duration = 0.02\nstep = 1e-5\nworld.gravity = 0\n{FLOOR}\n"
            + body("ball", ROUND["sphere"], [0, 0, 0.051], ball)
        )
    )
    exact = solve_ivp(
        lambda _, y: [y[1], max(-stiffness * y[0] - damping * y[1], 0)], [0, 0.015], [0, -1], max_step=1e-5
    )
    assert run["ball/velocity/vz"][-1] == pytest.approx(exact.y[1, -1], rel=0.002)
    assert run["ball/contact/fz"].max() == pytest.approx(
        (-stiffness * exact.y[0] - damping * exact.y[1]).max(), rel=0.002
    )


def test_a_damping_that_the_step_cannot_give_is_warned_of(scenario):
    with pytest.warns(robsim.InputWarning, match="set `step` to 1e-5 s"):
        robsim.run(scenario(f"duration = 0.1\n{FLOOR}\n" + body("box", CUBE, [0, 0, 0.05], "mass = 1\ndamping = 100")))


def test_a_blow_between_two_bodies_keeps_their_momentum(scenario):
    first = body("a", CUBE, [-0.3, 0.03, 0.01], f"mass = 2\nvelocity = [2, 0, 0]\n{turned([0.3, 0.5, 0.1])}")
    second = body("b", SHAPES[1], [0, 0, 0], "mass = 0.5\nangular_velocity = [1, 5, -3]")
    run = robsim.run(scenario(f"duration = 1\nworld.gravity = 0\n{first}{second}"))
    assert run["b/velocity/vx"][-1] > 1
    assert np.abs(run["world/momentum"] - run["world/momentum"][0]).max() < 1e-7


def test_a_body_tumbles_as_euler_says(scenario):
    inertia, start = np.array([1.0, 2.0, 2.5]), [0.1, 6, 0.1]
    tumbler = body("top", more=f"mass = 1\ninertia = {listed(inertia)}\nangular_velocity = {start}")
    run = robsim.run(scenario(f"duration = 5\nworld.gravity = 0\n{tumbler}"))
    exact = solve_ivp(lambda _, w: np.cross(inertia * w, w) / inertia, [0, 5], start, rtol=1e-12, atol=1e-12)
    own = Rotation.from_quat(run["top/quaternion"][-1]).inv().apply(run["top/velocity"][-1, 3:])
    assert own == pytest.approx(exact.y[:, -1], abs=1e-7)


@pytest.mark.parametrize(("overhang", "falls"), [(0.049, False), (0.051, True)])
@pytest.mark.parametrize("shape", [CUBE, "{ cylinder = { radius = 0.05, length = 0.1 } }"])
def test_a_body_tips_over_an_edge_when_its_centre_is_beyond(scenario, shape, overhang, falls):
    table = fixed("table", "{ box = [1, 1, 0.2] }", [-0.5, 0, -0.1])
    own = body("own", shape, [overhang - 0.05, 0, 0.05], f"mass = 1\n{turned([0, 0, 0.2])}")
    assert (robsim.run(scenario(f"duration = 1.5\n{table}{own}"))["own/position/z"][-1] < 0.049) == falls


def test_bodies_that_start_overlapping_are_named_and_stay(scenario):
    boxes = body("low", position=[0, 0, 0.04]) + body("high", position=[0.01, 0, 0.11])
    with pytest.warns(robsim.InputWarning, match="`floor` and `low` by 0.01 m; `low` and `high` by 0.03 m"):
        run = robsim.run(scenario(f"duration = 2\n{FLOOR}\n{boxes}"))
    assert np.abs(run["high/position"] - [0.01, 0, 0.11]).max() < 1e-5
    assert run["world/kinetic_energy"].max() < 1e-6


def test_a_force_on_an_object_moves_it_once_friction_is_overcome(scenario):
    text = f"duration = 1\n{FLOOR}\n{body('box', position=[0, 0, 0.05])}[forces.push]\non = 'box'\nforce = "
    for force, distance in [(4.8, 0), (6, (6 - 0.5 * G) / 2)]:
        run = robsim.run(scenario(text + f"[{force}, 0, 0]"))
        assert run["box/position/x"][-1] == pytest.approx(distance, abs=1e-3)
        assert run.summary["audit"]["outside_work"] == pytest.approx(force * distance, abs=1e-2)


def test_a_snapshot_carries_the_contacts(scenario):
    heap = "".join(body(f"b{n}", own, [0.01 * n, 0, 0.1 + 0.2 * n]) for n, own in enumerate(SHAPES))
    sim = robsim.Simulation.load(scenario(f"{FLOOR}\n{heap}"))
    sim.step(450)
    snapshot = sim.snapshot()
    sim.step(500)
    first = sim["b5/velocity"]
    sim.restore(snapshot)
    sim.step(500)
    assert (sim["b5/velocity"] == first).all()
