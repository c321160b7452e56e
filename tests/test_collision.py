"""Distances and rays against coal and closed forms, and what meshes collide as."""

import coal
import numpy as np
import pytest
import robsim
import trimesh
from peer import EXAMPLE_ROBOTS
from scenes import CUBE, FLOOR, G, body, fixed, turned, unsolved
from scipy.spatial.transform import Rotation

HOLE = "{ hole = { block = [0.06, 0.06, 0.04], diameter = 0.02, depth = 0.03, chamfer = 0.002 } }"


def random_shape(random, folder):
    a, b, c = random.uniform(0.02, 0.1, 3)
    kind = random.integers(6)
    if kind == 5:
        hull, file = (
            trimesh.convex.convex_hull(random.normal(size=(60, 3)) * [a, b, c] / 2),
            f"{random.integers(1e9)}.obj",
        )
        hull.export(folder / file, digits=15)
        points = coal.StdVec_Vec3s()
        points.extend(list(hull.vertices))
        triangles = coal.StdVec_Triangle()
        triangles.extend([coal.Triangle(*map(int, own)) for own in hull.faces])
        return f"{{ mesh = '{file}' }}\ncollides_as = 'hull'", coal.Convex(points, triangles)
    return [
        (f"{{ box = [{a}, {b}, {c}] }}", coal.Box(a, b, c)),
        (f"{{ sphere.radius = {a} }}", coal.Sphere(a)),
        (f"{{ cylinder = {{ radius = {a}, length = {b} }} }}", coal.Cylinder(a, b)),
        (f"{{ capsule = {{ radius = {a}, length = {b} }} }}", coal.Capsule(a, b)),
        (f"{{ ellipsoid = [{a}, {b}, {c}] }}", coal.Ellipsoid(a, b, c)),
    ][kind]


def test_distances_and_shallow_depths_are_those_of_coal(scenario, tmp_path):
    random, count = np.random.default_rng(0), 60
    shapes = [random_shape(random, tmp_path) for _ in range(count)]
    places, turns = random.uniform(-0.2, 0.2, (count, 3)), random.normal(size=(count, 3))
    text = "".join(fixed(f"s{n}", shapes[n][0], places[n], turned(turns[n])) for n in range(count))
    sim, request, shallow = robsim.Simulation.load(scenario(text)), coal.DistanceRequest(), 0
    request.gjk_tolerance = request.epa_tolerance = 1e-9
    request.epa_max_iterations = 400
    poses = [
        coal.Transform3s(Rotation.from_rotvec(turn).as_matrix(), at) for turn, at in zip(turns, places, strict=True)
    ]
    for a, b in zip(*np.triu_indices(count, 1), strict=True):
        theirs = coal.distance(shapes[a][1], poses[a], shapes[b][1], poses[b], request, coal.DistanceResult())
        ours = sim.distance(f"s{a}", f"s{b}")
        shallow += -0.01 < theirs < 0
        # Coal's way out is not the shortest for a ball whose centre is inside a cylinder.
        is_inside = {type(shapes[a][1]), type(shapes[b][1])} == {coal.Sphere, coal.Cylinder} and theirs < -0.03
        if theirs == -np.finfo(float).max:
            assert ours < 0, "Coal has found an overlap, and no depth"
        elif is_inside:
            assert 1.02 * theirs <= ours <= -0.03
        else:
            assert ours == pytest.approx(theirs, abs=2e-6 if theirs > -0.01 else 0.02 * -theirs), (a, b)
    assert shallow > 20


def test_rays_hit_what_trimesh_says(scenario, tmp_path):
    random, ring = np.random.default_rng(1), trimesh.creation.torus(0.1, 0.03)
    ring.export(tmp_path / "ring.obj", digits=15)
    block = trimesh.creation.box([0.1, 0.1, 0.1], trimesh.transformations.translation_matrix([0, 0, 0.1]))
    text = fixed("ring", "{ mesh = 'ring.obj' }", [0, 0, 0]) + fixed("block", CUBE, [0, 0, 0.1])
    sim, triangles, hits = robsim.Simulation.load(scenario(text)), np.vstack([ring.triangles, block.triangles]), 0
    for _ in range(200):
        origin = 0.5 * Rotation.random(rng=random).apply([1, 0, 0])
        way = random.uniform(-0.1, 0.1, 3) - origin
        edges = np.stack(
            [triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0], np.tile(-way, (len(triangles), 1))],
            2,
        )
        u, v, along = np.linalg.solve(edges, (origin - triangles[:, 0])[..., None])[..., 0].T
        inside, hit = along[(u >= 0) & (v >= 0) & (u + v <= 1)], sim.ray(origin, way)
        assert (hit is None) == (inside.size == 0)
        if hit:
            hits += 1
            assert hit.point == pytest.approx(origin + way * inside.min(), abs=1e-9)
            assert hit.normal @ way < 0
    assert hits > 100


def test_rays_and_distances_see_a_hole_as_it_is(scenario):
    ball = fixed("ball", "{ sphere.radius = 0.004 }", [0.001, 0, 0.005])
    sim = robsim.Simulation.load(scenario(f"{fixed('block', HOLE, [0, 0, 0])}{ball}"))
    assert sim.distance("block", "ball") == pytest.approx(0.005)
    half = np.sqrt(0.5)
    for origin, way, distance, normal in [
        ([0.02, 0, 1], [0, 0, -1], 0.98, [0, 0, 1]),
        ([0, 0.011, 1], [0, 0, -1], 0.981, [0, -half, half]),
        ([0, 0.008, 1], [0, 0, -1], 1.01, [0, 0, 1]),
        ([0, 0.006, 0.015], [-1, 0, 0], 0.008, [0.8, -0.6, 0]),
        ([0.001, 0, 1], [0, 0, -3], 0.991, [0, 0, 1]),
    ]:
        hit = sim.ray(origin, way)
        assert [hit.distance, *hit.normal] == pytest.approx([distance, *normal], abs=1e-7)
    assert hit.body == "ball"
    assert sim.ray([0, 0, 1], [0, 0, 1]) is None
    with pytest.raises(robsim.InputError, match="did you mean `ball`"):
        sim.distance("block", "bal")


def test_the_points_of_contact_add_up_to_the_signal(scenario):
    sim = robsim.Simulation.load(
        scenario(
            f"{FLOOR}\n"
            + body("box", CUBE, [1, 2, 0.05], "mass = 2\ncenter = [0.025, 0, 0]\ninertia = [0.003, 0.003, 0.003]")
        )
    )
    sim.step(200)
    contacts = sim.contacts()
    assert {own.bodies for own in contacts} == {("floor", "box")}
    assert sorted(own.force[2] / G for own in contacts) == pytest.approx([0.25, 0.25, 0.75, 0.75], rel=1e-4)
    assert [own.depth for own in contacts] == pytest.approx([own.force[2] / 1e7 for own in contacts], rel=1e-4)
    assert sim["box/contact_point"] == pytest.approx([1.025, 2, 0], abs=1e-6)


@pytest.mark.parametrize("bowl", ["fixed = true", "mass = 2"])
def test_a_hollow_mesh_holds_a_ball(scenario, tmp_path, monkeypatch, bowl):
    monkeypatch.setenv("ROBSIM_CACHE", str(tmp_path / "cache"))
    outline = [[0, 0], [0.1, 0], [0.1, 0.08], [0.085, 0.08], [0.085, 0.02], [0, 0.02]]
    trimesh.creation.revolve(outline, sections=16).export(tmp_path / "cup.stl")
    ball = body("ball", "{ sphere.radius = 0.02 }", [0, 0, 0.15], "mass = 0.1\nvelocity = [0.2, 0.1, 0]")
    file = scenario(f"duration = 2\n{FLOOR}\n{body('cup', '{ mesh = ' + repr('cup.stl') + ' }', more=bowl)}{ball}")
    run = robsim.run(file)
    assert run["ball/position/z"][-1] == pytest.approx(0.04, abs=1e-5 if "fixed" in bowl else 4e-3)
    assert np.linalg.norm(run["ball/position"][:, :2], axis=1).max() < 0.07
    kept = list((tmp_path / "cache").glob("*.pieces"))
    assert len(kept) == ("mass" in bowl)
    assert (robsim.run(file)["ball/position"] == run["ball/position"]).all()
    assert robsim.run(file, set={"objects.cup.collides_as": "hull"})["ball/position/z"][400] > 0.099


@pytest.mark.parametrize("shape", [CUBE, "{ sphere.radius = 0.05 }", "{ cylinder = { radius = 0.05, length = 0.1 } }"])
def test_bodies_stay_on_a_rough_terrain(scenario, tmp_path, shape):
    x, y = np.meshgrid(np.linspace(-2, 2, 61), np.linspace(2, -2, 61))
    heights = 0.25 * (x**2 + y**2) + 0.1 * y + np.random.default_rng(0).uniform(0, 0.02, x.shape)
    np.savetxt(tmp_path / "heights.csv", 100 * heights, delimiter=",")
    ground = fixed("ground", "{ terrain = { heights = 'heights.csv', unit = 'cm', size = [4, 4] } }", [0, 0, 0])
    file = scenario(f"duration = 4\n{ground}{body('own', shape, [1, 0.7, 1])}[pairs.gap]\nbetween = ['own', 'ground']")
    assert robsim.Simulation.load(file).ray([x[10, 5], y[10, 5], 9], [0, 0, -1]).point[2] == pytest.approx(
        heights[10, 5]
    )
    run = robsim.run(file)
    assert -1e-3 < run["gap/distance"].min() < 0
    assert abs(run["gap/distance"][-1]) < 0.01
    assert unsolved(run) == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (body("a", more=""), "needs a `mass`"),
        (body("a", more="mass = 1\ninertia = [0, 0, 0]"), "inertia about every axis"),
        (fixed("a", CUBE, [0, 0, 0], "velocity = [1, 0, 0]"), "a fixed object has no `velocity`"),
        (fixed("a", HOLE.replace("0.02,", "0.07,"), [0, 0, 0]), "do not fit in the block"),
        (fixed("a", "{ terrain = { size = [1, 1], heights = [[0, 0], [0]] } }", [0, 0, 0]), "row 2 has 1 heights"),
        (body("a", more="mass = 1\ncollides_as = 'surface'"), "cannot collide as a `surface`"),
        (body("a") + "[pairs.p]\nbetween = ['a', 'floor']", "`floor` has no shape"),
        (body("a") + "[[task]]\ndo = 'grasp'\nobject = 'a'", "needs a robot"),
        (
            body("a")
            + (
                "[robots.r]\nmodel = 'arm6'\nstart = {shoulder = 1, elbow = -1, wrist_bend = 1}\n[[task]]\n"
                "do = 'insert'\ndepth = 0.01\ntime = 1\nforce = 5"
            ),
            "needs a force sensor",
        ),
    ],
)
def test_bad_input_is_named(scenario, text, words):
    with pytest.raises(robsim.InputError, match=words):
        robsim.Simulation.load(scenario(text))


def test_links_whose_hulls_overlap_touch_only_where_their_meshes_do(scenario):
    # By Coal, the forearm's mesh stays 15 mm from the wrist's. Their hulls overlap by 3.5 mm.
    model = next(EXAMPLE_ROBOTS.rglob("ur5_robot.urdf"))
    start = ", ".join(f"{own} = '30 deg'" for own in robsim.Robot.load(model).joint_names)
    sim = robsim.Simulation.load(scenario(f"duration = 1\n[robots.ur]\nmodel = '{model}'\nstart = {{ {start} }}"))
    assert sim.distance("ur/forearm_link", "ur/wrist_2_link") == pytest.approx(0.01516, abs=0.002)


def test_a_body_within_a_closed_mesh_overlaps_it(scenario, tmp_path):
    trimesh.creation.box([1, 1, 1]).export(tmp_path / "block.stl")
    with pytest.warns(robsim.InputWarning, match="overlap"):
        sim = robsim.Simulation.load(
            scenario("duration = 1\n" + fixed("block", "{ mesh = 'block.stl' }", [0, 0, 0]) + body("part"))
        )
    assert sim.distance("part", "block") < -0.1


@pytest.mark.parametrize("scale", [[1, 1, 1], [1, -1, 1]])
def test_a_closed_mesh_is_solid_in_a_mirror_too(scenario, tmp_path, scale):
    trimesh.creation.box([2, 2, 2]).export(tmp_path / "cube.obj")
    rock = f"{{ shape.mesh = {{ file = 'cube.obj', scale = {scale} }}, fixed = true, collides_as = 'surface' }}"
    with pytest.warns(robsim.InputWarning, match="overlap"):
        robsim.run(
            scenario(f"duration = 0.01\nobjects.rock = {rock}\nobjects.b = {{ shape.sphere.radius = 0.1, mass = 1 }}")
        )
