"""The PUMA 560's check values, from Corke's Robotics Toolbox, to the four decimals published."""

import numpy as np
import pytest
import robsim

QN = np.radians([0, 45, 180, 0, 45, 0])
ZERO, ONE = np.zeros(6), np.ones(6)


@pytest.fixture(scope="module")
def puma():
    return robsim.Robot.load("puma560")


def assert_published(values, published):
    assert np.abs(np.asarray(values) - published).max() <= 0.5e-4 + 1e-12


@pytest.mark.parametrize(
    ("q", "v", "a", "published"),
    [
        (QN, ZERO, ZERO, [0, 31.6399, 6.0351, 0, 0.0283, 0]),
        (QN, ZERO, ONE, [3.3531, 36.0025, 7.4260, 0.1900, 0.2034, 0.1941]),
        (QN, ONE, ZERO, [29.1421, 56.5044, 16.3528, 1.2645, 1.1239, 0.5196]),
        (QN, ONE, ONE, [32.4952, 60.8670, 17.7436, 1.4545, 1.2991, 0.7138]),
        (ZERO, ZERO, ZERO, [0, 37.4837, 0.2489, 0, 0, 0]),
        (np.radians([0, 0, -90, 0, 0, 0]), ZERO, ZERO, [0, 46.0069, 8.7722, 0, 0.0283, 0]),
    ],
)
def test_torques(puma, q, v, a, published):
    assert_published(puma.inverse_dynamics(q, v, a, drives=True), published)


def test_mass_matrix(puma):
    matrix = puma.mass_matrix(QN, drives=True)
    assert_published(np.diag(matrix), [3.6594, 4.4137, 0.9378, 0.1925, 0.1713, 0.1941])
    assert_published(matrix[[0, 0, 0, 1, 1, 2], [1, 2, 3, 2, 4, 4]], [-0.4044, 0.1006, -0.0025, 0.3509, 0.0024, 0.0015])
    assert puma.mass_matrix(QN)[5, 5] == pytest.approx(0.00004)


def test_acceleration(puma):
    a = puma.forward_dynamics(QN, [0.1, 0.2, 0.8, 0.2, 0.5, 1], [1, 3.2, 1.8, 0.1, 0.7, 4.6], drives=True)
    assert_published(a, [-7.4102, -9.8432, -10.9694, -4.4314, -0.9881, 21.0228])


def test_kinematics(puma):
    assert_published(puma.pose(QN, "link6")[:3, 3], [0.5963, -0.15005, -0.0144])
    assert_published(puma.pose(ZERO, "link6")[:3, 3], [0.4521, -0.15005, 0.4318])
    assert np.linalg.det(puma.jacobian(QN, "link6")) == pytest.approx(-0.078617, abs=5e-7)


def test_the_modified_table_of_armstrong_khatib_and_burdick(tmp_path):
    rows = [
        (0, 0, 0, 0, [0, 0, 0]),
        (-90, 0, 0.2435, 17.4, [0.068, 0.006, -0.016]),
        (0, 0.4318, -0.0934, 4.8, [0, -0.070, 0.014]),
        (90, -0.0203, 0.4331, 0.82, [0, 0, -0.019]),
        (-90, 0, 0, 0.34, [0, 0, 0]),
        (90, 0, 0, 0.09, [0, 0, 0.032]),
    ]
    joint = '[[joints]]\ndh = {{ alpha = "{} deg", a = {}, d = {} }}\nlink = {{ mass = {}, center = {} }}\n'
    (tmp_path / "akb.toml").write_text('format = 1\ndh = "modified"\n' + "".join(joint.format(*row) for row in rows))
    robot = robsim.Robot.load(tmp_path / "akb.toml")
    assert_published(robot.pose(ZERO, "link6")[:3, 3], [0.4115, 0.1501, 0.4331])
    assert_published(robot.inverse_dynamics(ZERO, ZERO, ZERO), [0, -36.9858, 0.2489, 0, 0, 0])
