"""What sensors read, beside the true signals and closed forms."""

import numpy as np
import pytest
import robsim
from rigs import JOINT, move, rig

ONE_MOVE = move(1, 1)
MOTOR = "motor = { torque_constant = 0.1, resistance = 2, rotor_inertia = 1e-4 }\ngear.ratio = 20"


def sensed(scenario, sensors, rest=ONE_MOVE, drive=MOTOR, **options):
    robot = "\n".join(f"sensors.{name} = {{ {keys} }}" for name, keys in sensors.items())
    run = robsim.run(rig(scenario, drive, rest, robot=robot, **options))
    return run, *(run[f"rig/sensors/{name}"] for name in sensors)


def test_sound_sensors_read_the_truth(scenario):
    truths = {
        "type = 'encoder'": "position",
        "type = 'encoder', side = 'motor'": "motor/position",
        "type = 'tachometer'": "velocity",
        "type = 'tachometer', side = 'motor'": "motor/speed",
        "type = 'current'": "motor/current",
        "type = 'torque'": "gear/torque",
    }
    run, *readings = sensed(scenario, {f"s{n}": keys + ", joint = 'shaft'" for n, keys in enumerate(truths)}, lever=0.5)
    for reading, truth in zip(readings, truths.values(), strict=True):
        assert np.ptp(reading) > 0
        assert reading == pytest.approx(run[JOINT + truth], abs=1e-12)


def test_a_reading_is_sampled_biased_rounded_and_delayed(scenario):
    keys = "type = 'encoder', joint = 'shaft', counts = 1024, bias = '1 deg', rate = '100 Hz', delay = '25 ms'"
    run, reading = sensed(scenario, {"angle": keys})
    rows, count = np.maximum(np.arange(len(run.time)) - 25, 0) // 10 * 10, 2 * np.pi / 1024
    assert reading == pytest.approx(
        np.round((run[JOINT + "position"][rows] + np.radians(1)) / count) * count, abs=1e-12
    )


def test_noise_is_normal_and_follows_the_seed_and_the_sensors_own_name(scenario):
    keys = "type = 'tachometer', joint = 'shaft', noise = 0.5"
    _, alone = sensed(scenario, {"b": keys}, "duration = 20")
    _, other, beside = sensed(scenario, {"a": keys, "b": keys}, "duration = 20")
    _, reseeded = sensed(scenario, {"b": keys}, "duration = 20\nseed = 1")
    assert (alone.std(), np.mean(np.abs(alone) > 1)) == pytest.approx((0.5, 0.0455), rel=0.08)
    assert np.array_equal(alone, beside)
    assert np.abs(np.corrcoef([alone, other, reseeded, np.roll(alone, 1)]) - np.eye(4)).max() < 0.03


def test_an_imu_and_a_force_sensor_feel_gravity_and_motion(scenario):
    sensors = {"imu": "type = 'imu', link = 'load', position = [0.5, 0, 0]", "wrist": "type = 'force', link = 'load'"}
    run, imu, wrench = sensed(scenario, sensors, lever=0.5)
    angle, speed, acceleration = (run[JOINT + name] for name in ("position", "velocity", "acceleration"))
    felt = np.stack([9.81 * np.sin(angle) - 0.5 * speed**2, 0 * angle, 9.81 * np.cos(angle) + 0.5 * acceleration], 1)
    assert imu == pytest.approx(np.hstack([felt, np.outer(speed, [0, -1, 0])]), abs=1e-9)
    assert wrench[:, :3] == pytest.approx(-felt, abs=1e-9)
    assert wrench[:, 4] == pytest.approx(acceleration + 9.81 * 0.5 * np.cos(angle), abs=1e-9)


def test_faults_hold_a_reading_or_make_it_noisy_for_their_time(scenario):
    faults = """faults = [
        { type = 'stuck', on = 'rig/sensors/angle', from = 0.2, until = 0.3 },
        { type = 'stuck', on = 'rig/sensors/angle', from = 0.4, until = 0.5, value = '-90 deg' },
        { type = 'noisy', on = 'rig/sensors/angle', from = 0.6, until = 0.9, noise = 0.1 }]"""
    run, reading = sensed(scenario, {"angle": "type = 'encoder', joint = 'shaft'"}, f"{move(1, 1)}\n{faults}")
    truth = run[JOINT + "position"]
    assert set(reading[200:300]) == {truth[199]}
    assert set(reading[400:500]) == {-np.pi / 2}
    assert (reading - truth)[600:900].std() == pytest.approx(0.1, rel=0.15)
    sound = np.r_[:200, 300:400, 500:600, 900:1000]
    assert np.array_equal(reading[sound], truth[sound])
    assert "`rig/sensors/angle` is noisy from 0.6 s until 0.9 s." in run.summary["assumptions"]


def test_a_servo_believes_its_encoder(scenario):
    encoder = {"angle": "type = 'encoder', joint = 'shaft', bias = 0.05"}
    run, _ = sensed(scenario, encoder, move(1, 1, wait=3), "controller = { kp = 400, kd = 40 }")
    assert run[JOINT + "position"][-1] == pytest.approx(0.95, abs=1e-6)


@pytest.mark.parametrize(("share", "grows"), [(0.9, False), (1.1, True)])
def test_a_delay_beyond_the_margin_makes_a_servo_swing_up(scenario, share, grows):
    crossover = np.sqrt((np.sqrt(4**4 + 4 * 25**2) - 4**2) / 2)
    margin = np.arctan(4 / crossover) / crossover
    encoder = {"angle": f"type = 'encoder', joint = 'shaft', delay = {round(share * margin, 3)}"}
    run, _ = sensed(scenario, encoder, move(0.01, 20, "step"), "controller.kp = 25\nfriction.viscous = 4")
    swings = [np.ptp(part) for part in np.array_split(run[JOINT + "position"], 4)]
    assert (swings[3] > swings[1]) == grows


def test_noise_on_a_temperature_is_a_difference(scenario):
    file = scenario(
        "duration = 2\nobjects.b = { shape.sphere.radius = 0.1, fixed = true, telemetry.t = '20 degC' }\n"
        "faults = [{ type = 'noisy', on = 'b/telemetry/t', noise = '5 K' }]"
    )
    assert robsim.run(file)["b/telemetry/t"].std() == pytest.approx(5, rel=0.05)
