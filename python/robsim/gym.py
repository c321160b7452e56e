"""Any scenario as a Gymnasium environment. It needs the extra `robsim[gym]`."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robsim._native import InputError, Simulation, SimulationError

try:
    import gymnasium
except ImportError:
    raise ImportError("robsim.gym needs Gymnasium: pip install 'robsim[gym]'") from None

Observation = NDArray[np.float64]


class Env(gymnasium.Env[Observation, NDArray[np.float32]]):
    """Observes the signals `observe`, one after the other, and writes those of `drive`.

    An action is from -1 to 1, which stand for the two values that `drive` gives for each signal. It holds for `steps`
    of the scenario's. `reward` and `done` are given the simulation after that. Each episode has a seed of its own.
    """

    def __init__(
        self,
        file: str | os.PathLike[str],
        *,
        observe: Sequence[str],
        drive: Mapping[str, tuple[ArrayLike, ArrayLike]],
        reward: Callable[[Simulation], float] | None = None,
        done: Callable[[Simulation], bool] | None = None,
        steps: int = 1,
        set: Mapping[str, Any] | None = None,
    ) -> None:
        if not observe or isinstance(observe, str) or not drive or steps < 1:
            raise InputError(
                "an environment needs a list of signals to observe, some to drive, and `steps` of 1 or more"
            )
        self._file, self._set, self._observed = file, dict(set or {}), list(observe)
        self._reward, self._done, self._steps = reward, done, steps
        self.simulation = Simulation.load(file, set=self._set)
        self._driven: list[tuple[str, slice]] = []
        ends: list[Observation] = []
        for path, both in drive.items():
            value, first = self.simulation[path], sum(own.shape[1] for own in ends)
            # This refuses a signal that something else drives.
            self.simulation[path] = value
            try:
                low, high = (np.broadcast_to(np.asarray(own, dtype=np.float64), np.size(value)) for own in both)
            except (TypeError, ValueError):
                raise InputError(f"`{path}` needs its lowest and its highest value, as numbers in SI units") from None
            ends.append(np.array([low, high]))
            self._driven.append((path, slice(first, first + np.size(value))))
        self._low, self._high = np.concatenate(ends, axis=1)
        if not (np.isfinite(self._high - self._low) & (self._low < self._high)).all():
            raise InputError("each signal to drive needs a finite range, with the lower value first")
        self._observation = self._observe()
        self.action_space = gymnasium.spaces.Box(-1.0, 1.0, self._low.shape, np.float32)
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, self._observation.shape, np.float64)

    def _observe(self) -> Observation:
        return np.hstack([self.simulation[path] for path in self._observed], dtype=np.float64)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options` may have `set`, with more keys for this episode."""
        super().reset(seed=seed)
        changes = {**self._set, "seed": int(self.np_random.integers(2**48)), **(options or {}).get("set", {})}
        self.simulation = Simulation.load(self._file, set=changes)
        self._observation = self._observe()
        return self._observation.copy(), {"seed": changes["seed"]}

    def step(self, action: NDArray[np.float32]) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if np.size(action) != self._low.size:
            raise InputError(f"an action has {self._low.size} numbers, but this one has {np.size(action)}")
        share = (np.clip(np.ravel(action).astype(np.float64), -1.0, 1.0) + 1.0) / 2.0
        values, simulation = self._low + share * (self._high - self._low), self.simulation
        try:
            for path, part in self._driven:
                simulation[path] = values[part]
            left = round((simulation.duration - simulation.time) / simulation.time_step)
            simulation.step(left if 0 < left < self._steps else self._steps)
        except SimulationError as error:
            return self._observation.copy(), 0.0, True, False, {"failure": str(error)}
        self._observation = self._observe()
        reward = float(self._reward(simulation)) if self._reward else 0.0
        is_done = bool(self._done and self._done(simulation))
        return self._observation.copy(), reward, is_done, 0 < simulation.duration <= simulation.time, {}


class VectorEnv(gymnasium.vector.SyncVectorEnv):
    """`count` of `Env`, which takes the other arguments. Each starts anew in the step after its episode has ended."""

    def __init__(self, file: str | os.PathLike[str], count: int, **arguments: Any) -> None:
        super().__init__([partial(Env, file, **arguments)] * count)

    def step(self, actions: Any) -> Any:
        if np.shape(actions)[:1] != (self.num_envs,):
            raise InputError(f"each of the {self.num_envs} environments needs an action")
        return super().step(actions)
