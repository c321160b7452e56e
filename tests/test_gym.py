"""The Gymnasium environments."""

import numpy as np
import pytest
import robsim
from gymnasium.utils.env_checker import check_env
from robsim.gym import Env, VectorEnv

BALL = """
duration = 1
step = 0.05
world.gravity = "zero"
random.start.between = [-1, 1]
objects.ball = { shape.sphere.radius = 0.1, mass = 2, position = ["$start", 0, 0] }
forces.push = { on = "ball", force = [0, 0, 0] }
"""
TERMS = {"observe": ["ball/position", "world/kinetic_energy"], "drive": {"push/force": ([0, -1, -1], 4)}, "steps": 5}


@pytest.mark.filterwarnings("ignore:.*infinity")
def test_the_environment_passes_gymnasiums_check(scenario):
    check_env(Env(scenario(BALL), **TERMS, reward=lambda sim: -sim["ball/position"][0]), skip_render_check=True)


def test_each_of_a_vector_follows_newtons_law_and_starts_anew_at_its_end(scenario):
    envs = VectorEnv(scenario(BALL), 3, **TERMS, reward=lambda sim: sim.time)
    first, _ = envs.reset(seed=1)
    assert len(set(first[:, 0])) == 3
    for _ in range(4):
        last, rewards, terminated, truncated, _ = envs.step(np.array([[own, -0.6, -0.6] for own in (-1, 0, 1)]))
    assert last[:, 0] - first[:, 0] == pytest.approx(np.array([0, 2, 4]) / 2 / 2)
    assert (rewards.tolist(), terminated.any(), truncated.all()) == ([1, 1, 1], False, True)
    assert envs.step(envs.action_space.sample())[0][:, 3].tolist() == [0, 0, 0]


def test_a_signal_that_cannot_be_driven_is_refused():
    with pytest.raises(robsim.InputError, match="cannot be written"):
        Env("servo", observe=["rig/joints/shaft/position"], drive={"rig/joints/shaft/position": (0, 1)})


def test_an_episode_ends_at_the_duration_and_a_wrong_action_is_refused(scenario):
    env = Env(scenario(BALL), **{**TERMS, "steps": 15})
    assert [env.step(np.zeros(3))[3] for _ in range(2)] == [False, True]
    assert env.simulation.time == 1
    with pytest.raises(robsim.InputError, match="has 3 numbers"):
        env.step(np.zeros(1))
