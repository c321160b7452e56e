"""The Kalman filters, against SciPy and against the statistics of many runs."""

import numpy as np
import pytest
import robsim
import scipy
from rigs import ARM_JOINTS, JOINT, arm, of_joints, rig, rms

H = 1e-3


def servo_model():
    """The joint of `noisy-sensor`, written by hand: angle, speed, current and the amplifier's voltage."""
    a = np.array([[0, 1, 0, 0], [0, -4, 0.5, 0], [0, -12, -11, 10], [0, 0, 0, -50]])
    inputs = np.array([[0, 0, 0, 1000], [0, 0, 10, 0], [0, 1 / 2.4, 0, 0]]).T
    a, inputs, *_ = scipy.signal.cont2discrete((a, inputs, np.eye(4), 0), H)
    return a, inputs[:, :1], inputs[:, 1:] @ inputs[:, 1:].T


def gain_of(a, c, q, r):
    before = scipy.linalg.solve_discrete_are(a.T, c.T, q, r)
    return before @ c.T @ np.linalg.inv(c @ before @ c.T + r)


def test_the_gain_is_scipys(scenario):
    sensors = "sensors.angle = { type = 'encoder', joint = 'shaft', noise = 0.01 }\n"
    sensors += "sensors.speed = { type = 'tachometer', joint = 'shaft', noise = 0.2 }\n"
    drive = "controller = { kp = 100, kd = 10 }\nnoise.joint = 3"
    file = rig(scenario, drive, robot=sensors + "estimator = { type = 'kalman', joint = 'shaft' }")
    a, b, *_ = scipy.signal.cont2discrete((np.array([[0, 1], [0, 0.0]]), np.array([[0], [1.0]]), np.eye(2), 0), H)
    expected = gain_of(a, np.eye(2), 9 * b @ b.T, np.diag([1e-4, 0.04]))
    assert np.array(robsim.run(file).summary["designs"][0]["gain"]) == pytest.approx(expected, rel=1e-8)

    design = robsim.run("noisy-sensor").summary["designs"][0]
    expected = gain_of(*(np.array(design[key]) for key in "acqr"))
    assert np.abs(design["gain"] - expected).max() < 1e-8 * np.abs(expected).max()


def seeded(file, count, changes=None):
    return [robsim.run(file, set={"seed": seed} | (changes or {})) for seed in range(count)]


def assert_chi_square(squares):
    """Both tails, at 0.1 % each."""
    low, high = scipy.stats.chi2.ppf([0.001, 0.999], np.size(squares))
    assert low < np.sum(squares) < high, np.mean(squares)


def test_the_filters_errors_are_as_large_as_it_says():
    runs = seeded("noisy-sensor", 40, {"task.0.time": 90, "recording.period": 15})
    for part in ["position", "velocity"]:
        errors = [
            (run[f"{JOINT}estimate/{part}"] - run[JOINT + part]) / run[f"{JOINT}estimate/{part}_deviation"]
            for run in runs
        ]
        assert_chi_square(np.square(errors)[:, 2:])
    assert_chi_square(np.array([run[JOINT + "estimate/surprise"] for run in runs])[:, 1:])


@pytest.mark.parametrize("feedback", ["raw", "filtered"])
def test_the_true_error_is_what_the_lyapunov_equation_predicts(feedback):
    (a, b, q), c, eye = servo_model(), np.eye(1, 4), np.eye(4)
    powers = [np.linalg.matrix_power(a, count) for count in range(11)]
    whole_q = sum(power @ q @ power.T for power in powers[:10])
    if feedback == "raw":
        held = sum(powers[:10]) @ b
        covariance = scipy.linalg.solve_discrete_lyapunov(powers[10] - held @ c, whole_q + held @ held.T)
    else:
        # The state and the estimate: a correction, and then ten steps in which the controller reads the estimate.
        gain, step = gain_of(powers[10], c, whole_q, np.eye(1)), np.block([[a, -b @ c], [0 * eye, a - b @ c]])
        correct, noise = np.block([[eye, 0 * eye], [gain @ c, eye - gain @ c]]), np.vstack([0 * gain, gain])
        whole = np.linalg.matrix_power(step, 10)
        added = whole @ noise @ noise.T @ whole.T + scipy.linalg.block_diag(whole_q, 0 * eye)
        covariance = scipy.linalg.solve_discrete_lyapunov(whole @ correct, added)
    changes = {"robots.rig.estimator.feedback": feedback, "task.0.time": 300, "recording.period": 0.1}
    runs = seeded("noisy-sensor", 8, changes)
    assert rms([run[JOINT + "error"][500:] for run in runs]) == pytest.approx(np.sqrt(covariance[0, 0]), rel=0.1)
    assert robsim.run("noisy-sensor", set={"robots.rig.estimator.feedback": feedback}).summary["passed"] == (
        feedback != "raw"
    )


def test_a_filter_with_a_late_sensor_finds_a_steady_load(scenario):
    sensor = "sensors.angle = { type = 'encoder', joint = 'shaft', noise = 1e-4, rate = 200, delay = 0.01 }\n"
    estimator = "estimator = { type = 'kalman', joint = 'shaft', load_drift = 1 }"
    load = "duration = 4\nforces.load = { on = 'rig', torque = [0, -5, 0], from = 1 }"
    file = rig(scenario, "controller = { kp = 400, kd = 30 }", load, robot=sensor + estimator)
    assert robsim.run(file)[JOINT + "estimate/load"][3000:].mean() == pytest.approx(5, rel=0.01)
    assert robsim.margins(file).summary["stable"]


def test_the_extended_filter_of_a_moving_arm_is_consistent_and_beats_its_sensors(scenario):
    sensors = "".join(f"sensors.{own} = {{ type = 'encoder', joint = '{own}', noise = 2e-3 }}\n" for own in ARM_JOINTS)
    laws = "control = { law = 'computed_torque', bandwidth = '3 Hz' }\nestimator.type = 'extended'"
    task = "task = [{ do = 'move_joints', by = { waist = 1.5, shoulder = 0.6, elbow = 1, wrist_bend = -1 }, time = 2 }]"
    file = arm(
        scenario, sensors + laws, task, lambda _: "gear.ratio = 100\nmotor.rotor_inertia = 2e-5\nnoise.joint = 0.5"
    )
    runs = seeded(file, 25, {"recording.period": 0.5})
    for part in ["position", "velocity"]:
        errors = np.array([of_joints(run, f"estimate/{part}") - of_joints(run, part) for run in runs])[:, 2:]
        assert_chi_square(
            np.square(errors / np.array([of_joints(run, f"estimate/{part}_deviation") for run in runs])[:, 2:])
        )
        assert rms(errors) < {"position": 5e-4, "velocity": 0.02}[part]
    assert robsim.margins(file).summary["stable"]


@pytest.mark.parametrize(
    "changes",
    [
        {"task": [{"do": "wait", "until": {"signal": "rig/joints/shaft/position", "below": 1}}]},
        {"executive": {"rules": "a(1).", "signals": {"x": "a(X)"}}},
        {"robots.rig.base": "free", "robots.rig.links.bench": {"mass": 1e9, "inertia": [1e9] * 3}},
    ],
    ids=["a condition", "an executive", "a free base"],
)
def test_a_joints_filter_is_designed_whatever_else_the_scenario_has(changes):
    plain, changed = (robsim.run("noisy-sensor", set=own).summary for own in ({}, changes))
    assert np.ravel(changed["designs"][0]["gain"]) == pytest.approx(np.ravel(plain["designs"][0]["gain"]))
