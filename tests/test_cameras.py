"""Pictures against the geometry of a pinhole, and a target's pose against the truth."""

import numpy as np
import pytest
import robsim
from scipy.spatial.transform import Rotation

BALL = """
light = { towards = [0, 0, -1], intensity = 0.6, ambient = 0.2 }
objects.ball = { shape.sphere.radius = 0.1, position = [0.1, -0.05, 1], color = "#ff8000", fixed = true }
[cameras.eye]
size = [121, 91]
field_of_view = "40 deg"
"""
FOCAL = 60.5 / np.tan(np.radians(20))


def test_colour_and_depth_are_those_of_a_lit_sphere_through_a_pinhole(scenario):
    colours, depths = robsim.Simulation.load(scenario(BALL)).picture("eye")
    across, down = np.meshgrid(np.arange(121) - 60, np.arange(91) - 45)
    rays, center = np.dstack([across / FOCAL, down / FOCAL, np.ones_like(down)]), np.array([0.1, -0.05, 1])
    along, square = rays @ center, np.sum(rays**2, axis=2)
    room = along**2 - square * (center @ center - 0.01)
    hits = room > 0
    wanted = ((along - np.sqrt(np.abs(room))) / square)[hits]
    assert np.array_equal(np.isfinite(depths), hits)
    assert depths[hits] == pytest.approx(wanted, rel=1e-6)
    shade = 0.2 + 0.6 * np.maximum(0, (1 - wanted) / 0.1)
    assert abs(colours[hits] - np.outer(shade, [255, 128, 0])).max() <= 0.51
    assert not colours[~hits].any()


def test_two_eyes_differ_by_the_disparity_and_a_camera_keeps_pointing(scenario):
    sim = robsim.Simulation.load(scenario(BALL + "stereo = '10 cm'"))
    left, right = (np.nonzero(np.isfinite(sim.picture(f"eye/{own}")[1]))[1].mean() for own in ("left", "right"))
    assert left - right == pytest.approx(FOCAL * 0.1 / (1 - 0.01), abs=0.2)
    moving = BALL.replace("fixed = true", "mass = 1, velocity = [1, 2, 0]") + "look_at = 'ball'"
    sim = robsim.Simulation.load(scenario("world.gravity = 'zero'\n" + moving))
    sim.step(700)
    rows, columns = np.nonzero(np.isfinite(sim.picture("eye")[1]))
    assert (rows.mean(), columns.mean()) == pytest.approx((45, 60), abs=0.1)


def test_pixels_are_signals_a_period_late_and_noise_has_its_size(scenario):
    sim = robsim.Simulation.load(scenario(BALL + "pixel_signals = true\nrate = 20"))
    colours, depths = sim.picture("eye")
    sim.step(49)
    assert not sim["eye/color"].any()
    sim.step()
    assert np.array_equal(sim["eye/color"], colours.ravel())
    assert np.array_equal(sim["eye/depth"], np.nan_to_num(depths, posinf=0).ravel())
    noisy = robsim.Simulation.load(scenario(BALL + "noise = '3 %'")).picture("eye")[0]
    grain = (noisy.astype(float) - colours)[np.isfinite(depths)][:, :2]
    assert grain.std() == pytest.approx(0.03 * 255, rel=0.06)
    assert abs(np.corrcoef(grain.T)[0, 1]) < 0.1


def sighting(scenario, position, turn, more=""):
    pose = f"position = {list(map(float, position))}\nquaternion = {turn.as_quat().tolist()}\n"
    text = f"[targets.lights]\n{pose}[cameras.eye]\nfinds = 'lights'\nnoise = '1 %'\n{more}"
    sim = robsim.Simulation.load(
        scenario("objects.far = { shape.box = [9, 9, 1], position = [0, 0, 2], fixed = true }\n" + text)
    )
    sim.step(100)
    return sim


def test_a_target_at_half_a_metre_is_found_within_2_mm_and_1_deg(scenario):
    rng, worst = np.random.default_rng(8), np.zeros(2)
    for _ in range(200):
        position = np.array([*rng.uniform(-0.12, 0.12, 2), 1])
        position *= 0.5 / np.linalg.norm(position)
        turn = Rotation.from_euler(
            "zxy", [rng.uniform(-180, 180), 180 + rng.uniform(-30, 30), rng.uniform(-30, 30)], True
        )
        sim = sighting(scenario, position, turn)
        assert sim["eye/target/found"] == 1
        shift, found = sim["eye/target/position"] - position, Rotation.from_quat(sim["eye/target/quaternion"])
        worst = np.maximum(worst, [np.linalg.norm(shift), np.degrees((found * turn.inv()).magnitude())])
    assert 0 < worst[0] < 0.002
    assert worst[1] < 1


def test_a_target_with_a_light_hidden_or_out_of_the_picture_is_not_found(scenario):
    facing = Rotation.from_euler("x", np.pi)
    screen = "[objects.screen]\nshape.box = [0.03, 0.03, 0.01]\nposition = [0.04, 0.028, 0.4]\nfixed = true"
    found = [sighting(scenario, [x, 0, 0.5], facing, more) for x, more in [(0, ""), (0, screen), (0.2, "")]]
    assert [own["eye/target/found"] for own in found] == [1, 0, 0]


def test_the_arm_servos_on_what_its_camera_sees_wherever_the_module_is():
    offset = np.array([0.02, -0.03, 0.025])
    sim = robsim.Simulation.load(
        "ross-servicing", set={"targets.lights.position": [-0.045, 0, 0.02] + offset * [-1, 1, 1]}
    )
    while sim["wrist/target/found"] == 0 or sim["right/guidance/mode"] != 1:
        sim.step(100)
    while sim["right/guidance/miss"] > 1 or sim["right/guidance/miss"] == 0:
        sim.step(10)
    over_bolt = sim["module/position"] + [-0.345, -0.13, 0.1]
    assert sim["right/tool/position"] - over_bolt == pytest.approx(offset * [-1, 1, 1], abs=0.004)


def test_a_step_whose_camera_finds_nothing_says_so():
    run = robsim.run("ross-servicing", set={"targets.lights.rpy": [0, 1.6, 0], "tasks.go_to.steps.0.timeout": 0.5})
    assert "its camera has not found its target" in run.summary["failures"][0]
