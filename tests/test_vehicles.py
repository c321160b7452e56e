"""Vehicles, their sensors and their worlds, against closed forms and MuJoCo."""

import numpy as np
import pytest
import robsim
from mobile import ray_rivals

BOTH = pytest.mark.parametrize("physics", ["kinematic", "contact"])
WALL = "objects.wall = { shape.box = [0.2, 40, 2], position = [3.1, 0, 1], fixed = true }\n"


@pytest.fixture
def car(scenario):
    def load(model="p2at", physics="kinematic", more="", **keys):
        text = f"duration = 600\nrobots.car.model = '{model}'\nrobots.car.vehicle.physics = '{physics}'\n{more}"
        own = {f"robots.car.{key.replace('__', '.')}": value for key, value in keys.items()}
        return robsim.Simulation.load(scenario(text), set=own)

    return load


def heading(sim):
    *_, z, w = sim["car/base/quaternion"]
    return 2 * np.arctan2(z, w)


def motion(sim):
    """Forward, to the left, and the rate of turning."""
    x, y, *_, turn = sim["car/base/velocity"]
    own = complex(x, y) * np.exp(-1j * heading(sim))
    return [own.real, own.imag, turn]


def samples(sim, path, count):
    return np.array([sim.step(10) or sim[f"car/sensors/{path}"] for _ in range(count)])


@BOTH
@pytest.mark.parametrize(
    ("model", "asked"),
    [("p2at", [0.4, 0, 0.3]), ("p2dx", [0.4, 0, 0.8]), ("buggy", [1, 0, 0.5]), ("omni", [0.3, -0.4, 0.5])],
)
def test_each_kind_moves_as_it_is_asked_to(car, model, asked, physics):
    sim = car(model, physics)
    sim["car/drive/velocity"] = asked
    sim.step(400)
    forward, left, turn = motion(sim)
    # A car's middle is ahead of the axle that it turns about.
    expected = [asked[0], 0.25 * asked[2] if model == "buggy" else asked[1], asked[2]]
    assert [forward, left, turn] == pytest.approx(expected, abs=1e-3 if physics == "kinematic" else 0.04)


@BOTH
def test_skid_steering_turns_less_than_its_wheels_say(car, physics):
    """Where the moments of Coulomb friction at four wheels cancel."""
    sim, track, base = car("p2at", physics), 0.4712, 0.2884
    sim["car/drive/wheels"] = [-2, 2, -2, 2]
    sim.step(200)
    assert motion(sim)[2] == pytest.approx(4 * 0.13 / track * track**2 / (track**2 + base**2), rel=0.03)


def test_both_physics_have_the_same_signals_to_drive_by(car):
    kinematic, contact = (set(car("p2at", physics).signals) for physics in ("kinematic", "contact"))
    assert {own for own in kinematic ^ contact if own.startswith("car/") and "contact" not in own} == set()


@BOTH
def test_a_wall_stops_it_and_counts_once(car, physics):
    sim = car("p2dx", physics, WALL)
    sim["car/drive/velocity"] = [0.4, 0, 0]
    sim.step(1000)
    assert 2.7 < sim["car/base/position"][0] < 2.9
    assert (sim["car/collisions"], np.max(sim["car/sensors/bumpers/pressed"])) == (1, 1)
    assert sim["car/sensors/odometry/pose"][0] > 3.5


@pytest.mark.parametrize(("friction", "climbs"), [(0.3, True), (0.15, False)])
def test_wheels_climb_a_slope_only_if_friction_exceeds_its_tangent(car, friction, climbs):
    angle = np.arctan(0.22)
    world = f"world = {{ gravity = {[-9.81 * np.sin(angle).item(), 0, -9.81 * np.cos(angle).item()]} }}\n"
    links = {f"links__{a}_{b}_wheel__friction": friction for a in ("front", "rear") for b in ("left", "right")}
    sim = car("p2at", "contact", world, **links)
    sim["car/drive/velocity"] = [0.4, 0, 0]
    sim.step(300)
    assert (sim["car/base/position"][0] > 0.5) == climbs
    assert climbs or sim["car/base/position"][0] < 0


def test_the_battery_pays_for_standing_for_rolling_and_for_the_light(car):
    sim = car(vehicle__battery={"capacity": 1000, "idle": 5, "efficiency": 0.5, "rolling_resistance": 0.04})
    sim["car/drive/velocity"], sim["car/drive/light"] = [0.5, 0, 0], 1
    sim.step(200)
    power, charge = 5 + 10 + 0.04 * 14 * 9.81 * 0.5 / 0.5, sim["car/battery/charge"]
    sim.step(1000)
    assert charge - sim["car/battery/charge"] == pytest.approx(10 * power, rel=1e-6)
    sim.step(5000)
    assert (sim["car/battery/charge"], sim["car/is_on"], motion(sim)[0]) == (0, 0, pytest.approx(0))


@BOTH
def test_an_arm_rides_on_a_vehicle(car, physics):
    arm = "robots.arm = { model = 'arm6', base = { on = 'car/deck' } }\n"
    sim = car("omni", physics, arm)
    sim.step(500)
    before = sim["arm/tool/position"] - sim["car/base/position"]
    sim["car/drive/velocity"] = [0, 0.3, 0]
    sim.step(4000)
    assert sim["car/base/position"][1] > 0.8
    assert sim["arm/tool/position"] - sim["car/base/position"] == pytest.approx(before, abs=0.03)


def test_a_scanner_reads_a_wall_and_its_flaws_come_at_their_rates(car):
    angles = np.radians(np.arange(-60, 61))
    exact = car(more=WALL, sensors__scanner__noise=0)
    assert samples(exact, "scanner/ranges", 1)[0, 30:151] == pytest.approx(2.86 / np.cos(angles), rel=1e-5)
    flaws = {"noise": 0.01, "dropouts": 0.05, "false_detections": 0.02}
    ranges = samples(car(more=WALL, sensors__scanner=flaws), "scanner/ranges", 200)[:, 30:151]
    errors = ranges - 2.86 / np.cos(angles)
    assert [np.mean(ranges == 20), np.mean(errors < -0.05)] == pytest.approx([0.05, 0.02], rel=0.12)
    assert errors[abs(errors) < 0.05].std() == pytest.approx(0.01, rel=0.03)


def test_a_scanner_with_rows_sees_the_floor(car):
    lidar = {"type": "scanner", "position": [0.5, 0, 0.84], "beams": [3, 5], "field_of_view": ["20 deg", "80 deg"]}
    ranges = samples(car(sensors__lidar=lidar), "lidar/ranges", 1).reshape(5, 3)
    assert ranges[:, 1] == pytest.approx([1 / np.sin(np.radians(40)), 1 / np.sin(np.radians(20)), 20, 20, 20], 1e-5)


def test_fog_blinds_a_scanner_but_not_a_sonar(car):
    sim = car(more=WALL + "light.visibility = '2 m'\n", sensors__sonar__noise=0)
    assert samples(sim, "scanner/ranges", 1).min() == 20
    assert samples(sim, "sonar/ranges", 1)[0, 3] == pytest.approx(3 - 0.245, abs=0.01)


def test_odometry_drifts_with_the_root_of_the_distance_and_an_ins_with_that_of_the_time(scenario):
    text = """
    duration = 16
    [robots.car]
    model = "p2dx"
    count = 200
    vehicle.physics = "kinematic"
    [robots.car.sensors]
    scanner = "none"
    odometry.drift = [0.03, 0]
    ins = { noise = [0, 0], drift = [0.02, 0] }
    """
    sim, names = robsim.Simulation.load(scenario(text)), [f"car{n + 1}" for n in range(200)]
    starts = {own: sim[f"{own}/base/position"] for own in names}
    for own in names:
        sim[f"{own}/drive/velocity"] = [0.25, 0, 0]
    sim.step(1600)
    odometry = [
        sim[f"{own}/sensors/odometry/pose"][0] - (sim[f"{own}/base/position"] - starts[own])[0] for own in names
    ]
    ins = [sim[f"{own}/sensors/ins/position"][1] - sim[f"{own}/base/position"][1] for own in names]
    assert [np.std(odometry), np.std(ins)] == pytest.approx([0.03 * 4**0.5, 0.02 * 16**0.5], rel=0.15)


def test_gps_is_on_the_ellipsoid_and_needs_the_sky(car):
    """At 45° a degree of latitude is 111,132 m on WGS 84, and one of longitude is 78,847 m."""
    origin = "arena.origin = { latitude = '45 deg', longitude = '10 deg' }\n"
    keys = {"vehicle__start": [200, 300, 0], "sensors__gps": {"type": "gps"}}
    place = [samples(car(more=origin, **keys), f"gps/{own}", 1)[0] for own in ("latitude", "longitude")]
    assert np.degrees(place) - [45, 10] == pytest.approx([300 / 111_132, 200 / 78_847], rel=1e-4)
    roof = "objects.roof = { shape.box = [50, 50, 0.1], position = [200, 300, 2], fixed = true }\n"
    with pytest.warns(robsim.InputWarning, match="on top of something"):
        car(more=origin + roof, **keys)
    keys["vehicle__start"] = {"position": [200, 300, 0.2]}
    assert samples(car(more=origin + roof, **keys), "gps/has_fix", 1) == 0


def test_victims_are_seen_only_in_the_open_and_in_light(car):
    def parts(more):
        sim = car(more="arena.victims = [[4, 0, '180 deg']]\n" + more, sensors__victims={"type": "victim"})
        return samples(sim, "victims/count", 5).sum()

    assert parts("") > 20
    assert parts(WALL) == parts("light = { ambient = 0, intensity = 0 }\n") == 0


def test_an_obstacle_goes_along_its_path(car):
    more = "arena.obstacles.cart = { shape.box = [0.4, 4, 1], path = [[5, 0, 0.5], [2, 0, 0.5]], speed = 1 }\n"
    ranges = samples(car(more=more, sensors__scanner__noise=0), "scanner/ranges", 50)[:, 90]
    assert ranges[[9, 19, 49]] == pytest.approx(np.array([4, 3, 4]) - 0.2 - 0.14, abs=0.02)


def test_a_ros_map_becomes_walls(car, tmp_path):
    pixels = np.full((20, 40), 254, np.uint8)
    pixels[:, 35], pixels[2], pixels[17] = 0, 0, 205
    (tmp_path / "map.pgm").write_bytes(b"P5\n# made here\n40 20\n255\n" + pixels.tobytes())
    lines = ["image: map.pgm", "resolution: 0.1", "origin: [-1.0, -1.0, 0.0]", "negate: 0"]
    (tmp_path / "map.yaml").write_text("\n".join([*lines, "occupied_thresh: 0.65", "free_thresh: 0.196"]))
    more = "objects.map = { shape.occupancy_map = 'map.yaml', fixed = true }\n"
    sim = car(more=more, sensors__scanner__noise=0, vehicle__start=[0, 0, 0])
    assert samples(sim, "scanner/ranges", 1)[0, [0, 90, 180]] == pytest.approx([20, 2.5 - 0.14, 0.7], abs=1e-5)


@BOTH
def test_it_drives_up_a_height_map(car, tmp_path, physics):
    (tmp_path / "hill.pgm").write_bytes(b"P5 3 2 255\n" + bytes([0, 0, 255] * 2))
    more = "objects.hill = { shape.terrain = { heights = 'hill.pgm', size = [8, 4], white = 1 }, fixed = true }\n"
    sim = car("p2at", physics, more + "world.floor = false\n", vehicle__start=[-1, 0, 0])
    sim["car/drive/velocity"] = [0.5, 0, 0]
    sim.step(700)
    x, _, z = sim["car/base/position"]
    assert x > 2
    assert z == pytest.approx(x / 4 + 0.16 * np.hypot(1, 0.25), abs=0.005)


@pytest.mark.parametrize("level", ["yellow", "orange", "red"])
def test_rays_in_an_arena_agree_with_mujocos(level):
    ours, theirs = ray_rivals(level)
    assert np.mean(abs(ours() - theirs()) < 1e-4) > 0.999


def test_an_arena_comes_from_its_seed():
    def ranges(**keys):
        around = [[np.cos(own), np.sin(own), 0] for own in np.arange(0, 6, 0.1)]
        return robsim.Simulation.load("yellow-arena", set=keys).rays([3, 3, 0.2], around).tolist()

    assert ranges(seed=1) == ranges(seed=1) == ranges(**{"seed": 2, "arena.seed": 1}) != ranges(seed=2)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"vehicle__steering": "ackermann"}, "steer"),
        ({"vehicle__start": "Nowhere"}, "Nowhere"),
        ({"sensors__scanner__beams": 0}, "beams"),
        ({"sensors__odometry__drift": 0.1}, "two values"),
        ({"sensors__scanner__link": "front_left_wheel"}, "chassis"),
        ({"sensors__scanner": "none", "autonomy": "vehicle"}, "scanner"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(car, keys, cause):
    with pytest.raises(robsim.InputError, match=cause):
        car(**keys)


def test_convert_says_that_it_leaves_out_the_vehicle(robsim_cli, tmp_path):
    assert "without its [vehicle] and [sensors]" in robsim_cli("convert", "p2at", tmp_path / "p2at.urdf").stderr
