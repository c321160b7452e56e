"""Paths. Pinocchio with Coal judges them, far more densely than any search looks."""

import itertools
import warnings

import coal
import numpy as np
import pinocchio as pin
import pytest
import robsim
import trimesh
from scenes import body, fixed, turned
from scipy.spatial.transform import Rotation

ARM = "[robots.arm]\nmodel = 'arm6'\n"
LEFT, RIGHT = np.array([1.0, 0.3, -0.5, 0, 0.2, 0]), np.array([-1.0, 0.3, -0.5, 0, 0.2, 0])
POST = fixed("post", "{ box = [0.1, 0.1, 1] }", [0.7, 0, 0.3])


@pytest.fixture(scope="module")
def urdf(tmp_path_factory, robsim_cli):
    file = tmp_path_factory.mktemp("arm") / "arm6.urdf"
    assert robsim_cli("convert", "arm6", file).returncode == 0
    return str(file)


class Judge:
    def __init__(self, urdf, obstacles, held=None):
        self.model = pin.buildModelFromUrdf(urdf)
        self.shapes = pin.buildGeomFromUrdf(self.model, urdf, pin.GeometryType.COLLISION)
        if held:
            self.shapes.addGeometryObject(pin.GeometryObject("held", 6, held[1], held[0]))
        joints = [own.parentJoint for own in self.shapes.geometryObjects]
        own = [
            pair for pair in itertools.combinations(range(len(joints)), 2) if abs(joints[pair[0]] - joints[pair[1]]) > 1
        ]
        added = [
            self.shapes.addGeometryObject(pin.GeometryObject(str(n), 0, pose, solid))
            for n, (solid, pose) in enumerate(obstacles)
        ]
        self.own = len(own)
        for pair in [*own, *itertools.product(range(1, len(joints)), added)]:
            self.shapes.addCollisionPair(pin.CollisionPair(*pair))
        self.data, self.placed = self.model.createData(), self.shapes.createData()

    def gaps(self, poses):
        """The least of the arm from itself, and from the obstacles."""
        least = np.full(2, np.inf)
        for q in poses:
            pin.computeDistances(self.model, self.data, self.shapes, self.placed, q)
            gaps = [own.min_distance for own in self.placed.distanceResults]
            least = np.minimum(least, [min(gaps[: self.own]), min(gaps[self.own :])])
        return least


def dense(way, density=150):
    edges = itertools.pairwise(way)
    return np.vstack([np.linspace(a, b, 2 + int(density * np.linalg.norm(b - a))) for a, b in edges])


def at(position, turn=(0, 0, 0)):
    return pin.SE3(Rotation.from_rotvec(turn).as_matrix(), np.array(position, float))


def clutter(random):
    """Boxes, rods, balls and sheets of 1 mm."""
    text, obstacles = "", []
    for number in range(10):
        a, b, c = random.uniform(0.05, 0.3, 3)
        shape, solid = [
            (f"{{ box = [{a}, {b}, {c}] }}", coal.Box(a, b, c)),
            (f"{{ cylinder = {{ radius = 0.002, length = {4 * b} }} }}", coal.Cylinder(0.002, 4 * b)),
            (f"{{ sphere.radius = {a / 2} }}", coal.Sphere(a / 2)),
            (f"{{ box = [{2 * a}, {2 * b}, 0.001] }}", coal.Box(2 * a, 2 * b, 0.001)),
        ][number % 4]
        way, turn = random.normal(size=(2, 3))
        position = way / np.linalg.norm(way) * random.uniform(0.7, 0.95) + [0, 0, 0.25]
        text += fixed(f"thing{number}", shape, position, turned(turn))
        obstacles.append((solid, at(position, turn)))
    return text, obstacles


@pytest.mark.parametrize("seed", range(12))
def test_paths_through_clutter_keep_their_clearance_all_along(scenario, urdf, seed):
    random, clearance = np.random.default_rng(seed), 0.02 * (seed % 2)
    text, obstacles = clutter(random)
    planner, judge = robsim.Planner.load(scenario(ARM + text), clearance=clearance), Judge(urdf, obstacles)
    poses = (random.uniform(-1, 1, 6) * [3, 1.5, 0.8, 3, 2, 3] for _ in itertools.count())
    free = (q for q in poses if np.all(judge.gaps([q]) > [0.001, clearance + 0.001]))
    start, goal = next(own for own in itertools.pairwise(free) if judge.gaps(dense(own, 20))[1] < 0)
    for shortcuts in (0, 50):
        way = planner.plan(start, goal, shortcuts=shortcuts, seed=seed)
        assert np.array_equal(way[[0, -1]], [start, goal])
        assert np.all(judge.gaps(dense(way)) > [-1e-6, clearance - 1e-6])
    assert np.array_equal(way, planner.plan(start, goal, shortcuts=shortcuts, seed=seed))
    rounded = planner.trajectory(way, "least_energy", time=10)
    assert np.all(judge.gaps(rounded.at(np.linspace(0, 10, 1000))[0]) > [-1e-6, clearance - 1e-6])


def test_collisions_are_those_of_coal(scenario, urdf):
    random = np.random.default_rng(1)
    text, obstacles = clutter(random)
    planner, judge, seen = robsim.Planner.load(scenario(ARM + text)), Judge(urdf, obstacles), 0
    for q in random.uniform(-2.8, 2.8, (1000, 6)):
        gap = judge.gaps([q]).min()
        seen += gap < 0
        assert bool(planner.collisions(q)) == (gap < 0) or abs(gap) < 1e-4
    assert 200 < seen < 800


def test_a_wire_between_two_samples_is_not_missed(scenario):
    robot = (
        "[[joints]]\nname = 'swing'\nlink = { mass = 1, shapes = [{ sphere.radius = 0.001, position = [2, 0, 0] }] }"
    )
    scenario(robot, "needle.toml")
    wire = fixed("wire", "{ cylinder = { radius = 0.0005, length = 1 } }", [2 * np.cos(0.3217), 2 * np.sin(0.3217), 0])
    text = "robots.arm = { model = 'needle.toml', joints.swing.limits.position = [-1, 1] }\n" + wire
    with pytest.raises(robsim.PlanningError, match=r"no path was found in 2000 samples.*meets `wire`"):
        robsim.Planner.load(scenario(text)).plan([-0.9], [0.9], budget=2000)


def test_a_load_that_is_held_keeps_clear_too(scenario, urdf):
    rod = body("rod", "{ box = [0.5, 0.04, 0.04] }", [1.35, 0, 0.25]) + "[world]\ngravity = 0\n"
    sim = robsim.Simulation.load(scenario(ARM + rod + fixed("post", "{ box = [0.1, 0.1, 2] }", [1.2, 0.6, 0.3])))
    sim.do({"do": "grasp", "object": "rod"})
    way = sim.planner(clearance=0.01).plan(np.zeros(6), [1.2, 0, 0, 0, 0, 0])
    judge = Judge(urdf, [(coal.Box(0.1, 0.1, 2), at([1.2, 0.6, 0.3]))], (coal.Box(0.5, 0.04, 0.04), at([0.28, 0, 0])))
    assert judge.gaps(dense(way[[0, -1]]))[1] < 0
    assert judge.gaps(dense(way))[1] > 0.01 - 1e-6


def test_two_arms_are_planned_as_one(scenario):
    other = (
        "[robots.other]\nmodel = 'arm6'\nbase = { position = [1.4, 0, 0], rpy = [0, 0, '180 deg'] }\nstart.waist = 1\n"
    )
    file = scenario(ARM + "start.waist = 1\n" + other)
    planner = robsim.Planner.load(file, robots=["arm", "other"], clearance=0.03)
    assert planner.joint_names[5:7] == ["arm/flange_roll", "other/waist"]
    way = planner.plan(planner.start, -planner.start)

    def distance(q):
        starts = [dict(zip(robsim.Robot.load("arm6").joint_names, own, strict=True)) for own in q.reshape(2, 6)]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", robsim.InputWarning)
            sim = robsim.Simulation.load(file, set={"robots.arm.start": starts[0], "robots.other.start": starts[1]})
        return sim.distance("arm", "other")

    assert distance(np.zeros(12)) < 0
    assert min(map(distance, dense(way, 20))) > 0.03 - 1e-6


def test_a_path_keeps_from_singularities(scenario, urdf):
    model = pin.buildModelFromUrdf(urdf)
    data, lengths = model.createData(), np.array([1.25] * 3 + [1] * 3)[:, None]

    def margin(q):
        jacobian = pin.computeFrameJacobian(model, data, q, model.getFrameId("flange"), pin.LOCAL_WORLD_ALIGNED)
        return np.linalg.svd(jacobian / lengths)[1][-1]

    ends = np.array([[-0.6, 0.4, -2.1, 1.8, 0.6, 0], [-0.5, 0.3, -2.1, 0.4, 0.3, 0]])
    least = 0.98 * min(map(margin, ends))
    assert min(map(margin, dense(ends))) < 0.9 * least
    planner = robsim.Planner.load(scenario(ARM), singularity_margin=least)
    assert min(map(margin, dense(planner.plan(*ends)))) > least - 1e-6
    with pytest.raises(robsim.PlanningError, match="too near to a singularity"):
        planner.plan(ends[0], ends[0] * [1, 1, 1, 1, -1, 1], budget=500)


def test_meshes_are_kept_from_as_they_are(scenario, tmp_path):
    trimesh.creation.annulus(0.12, 1.5, 0.01).export(tmp_path / "ring.stl")
    ring = fixed("ring", "{ mesh = 'ring.stl' }", [0.75, 0, 0.25], turned([0, np.pi / 2, 0]))
    file = scenario(ARM + "start = { shoulder = 1.5, elbow = -1 }\n" + ring)
    planner = robsim.Planner.load(file)
    assert planner.collisions(np.zeros(6)) == []
    assert planner.collisions([0.3, 0, 0, 0, 0, 0])[0][1] == "ring"
    assert not any(planner.collisions(q) for q in dense(planner.plan(planner.start, np.zeros(6))))


def test_it_gives_up_and_names_the_bodies(scenario):
    planner = robsim.Planner.load(scenario(ARM + "start.waist = 1\n" + POST))
    middle = (LEFT + RIGHT) / 2
    with pytest.raises(robsim.PlanningError, match=r"the goal is in collision: `arm/forearm` is .* into `post`"):
        planner.plan(LEFT, middle)
    with pytest.raises(robsim.PlanningError, match="the start is in collision"):
        planner.plan(middle, LEFT)
    with pytest.raises(robsim.PlanningError, match="`goal` is beyond the limits of `shoulder`"):
        planner.plan(LEFT, [0, 3, 0, 0, 0, 0])
    with pytest.raises(robsim.PlanningError, match=r"between waypoints 0 and 1, `arm/.*` meets `post`"):
        planner.trajectory([LEFT, RIGHT])
    walls = "".join(fixed(f"wall{n}", "{ box = [3, 0.01, 3] }", [x, 0, 0]) for n, x in enumerate([1.58, -1.58]))
    planner = robsim.Planner.load(scenario(ARM + "start.waist = 1\n" + walls), joints=["waist", "elbow"])
    with pytest.raises(robsim.PlanningError, match=r"no path was found in 3000 samples: around the .* meets `wall"):
        planner.plan([1, 0], [-1, 0], budget=3000)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"joints": "wast"}, "did you mean `waist`"),
        ({"clearance": -1}, "negative"),
        ({"robots": ["arm", "arm"]}, "twice"),
    ],
)
def test_bad_options(scenario, options, words):
    with pytest.raises(robsim.InputError, match=words):
        robsim.Planner.load(scenario(ARM), **options)


def test_an_end_near_one_body_costs_no_clearance_from_another(scenario, urdf):
    table = fixed("table", "{ box = [0.2, 3, 0.1] }", [0.59, 0, 0.21])
    ends, post = (
        np.array([[0.9, 0.3, -0.3, 0, 0, 0], [-0.9, 0.3, -0.3, 0, 0, 0]]),
        (coal.Box(0.1, 0.1, 1), at([0.7, 0, 0.3])),
    )
    planner = robsim.Planner.load(scenario(ARM + "start.shoulder = 1.5\n" + POST + table), clearance=0.12)
    assert 0 < Judge(urdf, [(coal.Box(0.2, 3, 0.1), at([0.59, 0, 0.21]))]).gaps(ends)[1] < 0.1
    assert Judge(urdf, [post]).gaps(dense(planner.plan(*ends, shortcuts=500)))[1] > 0.12 - 1e-6


def test_links_that_cannot_leave_their_table_need_no_clearance_from_it(scenario):
    planner = robsim.Planner.load(scenario("world.floor = true\n" + ARM), clearance=0.3)
    assert len(planner.plan([0, 1.2, 0, 0, 0, 0], [2.5, 1.2, 0, 0, 0, 0])) == 2


def test_asking_for_more_clearance_never_gives_less(scenario):
    def least(clearance):
        file = scenario(
            "robots.arm = { model = 'arm6', start = { waist = -1, shoulder = 1.2, elbow = -0.6 } }\n"
            "objects.post = { shape.box = [0.05, 0.05, 3], position = [0.55, 0, 0], fixed = true }\n"
            "pairs.gap.between = ['arm', 'post']\n"
            f"task = [{{ do = 'move_joints', to.waist = 1, path = 'planned', clearance = {clearance}, time = 2 }}]"
        )
        try:
            return robsim.run(file)["gap/distance"].min()
        except robsim.InputError as refusal:
            assert "path" in str(refusal)  # noqa: PT017
            return np.inf

    assert 0.05 - 1e-6 < least(0.05) < least(3)
