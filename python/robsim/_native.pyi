from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from typing import Any, Literal, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = [
    "Block",
    "Contact",
    "Federate",
    "InputError",
    "InputWarning",
    "LinearModel",
    "Node",
    "Outlook",
    "Planner",
    "PlanningError",
    "RayHit",
    "Robot",
    "Rules",
    "Run",
    "Simulation",
    "SimulationError",
    "Snapshot",
    "Study",
    "TaskPlan",
    "Trajectory",
    "_Worker",
    "__version__",
    "command_line",
    "identify",
    "instruction_set",
    "linearize",
    "look_ahead",
    "margins",
    "plan",
    "reach",
    "run",
    "size",
    "study",
]

_Path: TypeAlias = str | PathLike[str]
_Paths: TypeAlias = str | Sequence[str]
_Array: TypeAlias = NDArray[np.float64]

__version__: str

class InputError(ValueError): ...
class InputWarning(UserWarning): ...
class PlanningError(RuntimeError): ...

class SimulationError(RuntimeError):
    run: Run
    """From `run` and `size`: what there was until then."""

@final
class Robot:
    @staticmethod
    def load(
        file: _Path,
        base: Literal["fixed", "free"] = "fixed",
        *,
        gravity: ArrayLike | None = None,
        packages: dict[str, _Path] | None = None,
        args: dict[str, Any] | None = None,
        srdf: _Path | None = None,
    ) -> Robot: ...
    @property
    def name(self) -> str: ...
    @property
    def joint_names(self) -> list[str]: ...
    @property
    def link_names(self) -> list[str]: ...
    @property
    def nq(self) -> int: ...
    @property
    def nv(self) -> int: ...
    @property
    def mass(self) -> float: ...
    @property
    def neutral(self) -> _Array: ...
    def collision_bounds(self, link: str) -> _Array: ...
    @property
    def collision_exclusions(self) -> list[tuple[str, str]]: ...
    def pose(self, q: ArrayLike, link: str, *, threads: int | None = None) -> _Array: ...
    def inverse_kinematics(
        self, pose: ArrayLike, link: str, *, near: ArrayLike | None = None, free: _Paths | None = None
    ) -> _Array | None: ...
    def inverse_kinematics_solutions(
        self, pose: ArrayLike, link: str, *, near: ArrayLike | None = None, free: _Paths | None = None, count: int = 8
    ) -> _Array: ...
    def jacobian(self, q: ArrayLike, link: str, *, threads: int | None = None) -> _Array: ...
    def inverse_dynamics(
        self, q: ArrayLike, v: ArrayLike, a: ArrayLike, *, drives: bool = False, threads: int | None = None
    ) -> _Array: ...
    def forward_dynamics(
        self, q: ArrayLike, v: ArrayLike, tau: ArrayLike, *, drives: bool = False, threads: int | None = None
    ) -> _Array: ...
    def inverse_dynamics_derivatives(
        self, q: ArrayLike, v: ArrayLike, a: ArrayLike, *, drives: bool = False, threads: int | None = None
    ) -> _Array: ...
    def forward_dynamics_derivatives(
        self, q: ArrayLike, v: ArrayLike, tau: ArrayLike, *, drives: bool = False, threads: int | None = None
    ) -> _Array: ...
    def mass_matrix(self, q: ArrayLike, *, drives: bool = False, threads: int | None = None) -> _Array: ...
    def reactions(
        self,
        q: ArrayLike,
        v: ArrayLike,
        a: ArrayLike,
        *,
        fixed: bool = False,
        drives: bool = False,
        threads: int | None = None,
    ) -> dict[str, _Array]: ...
    def base_reaction(self, q: ArrayLike, v: ArrayLike, a: ArrayLike, *, threads: int | None = None) -> _Array: ...
    def momentum(self, q: ArrayLike, v: ArrayLike, *, threads: int | None = None) -> _Array: ...
    def energy(self, q: ArrayLike, v: ArrayLike, *, drives: bool = False, threads: int | None = None) -> _Array: ...
    def rollout(
        self,
        q: ArrayLike,
        v: ArrayLike,
        tau: ArrayLike,
        step: float = 1e-3,
        steps: int = 1000,
        integrator: Literal["euler", "rk4"] = "euler",
        *,
        drives: bool = False,
        threads: int | None = None,
    ) -> tuple[_Array, _Array]: ...

@final
class Run:
    @staticmethod
    def load(recording: _Path) -> Run: ...
    @property
    def summary(self) -> dict[str, Any]: ...
    @property
    def time(self) -> _Array: ...
    @property
    def signals(self) -> list[str]: ...
    def __getitem__(self, path: str, /) -> _Array: ...
    def __contains__(self, path: str, /) -> bool: ...

@final
class Block:
    def __new__(
        cls,
        update: Callable[..., ArrayLike | None],
        inputs: _Paths,
        outputs: _Paths,
        *,
        name: str | None = None,
        rate: float | None = None,
        at: float | None = None,
        state: ArrayLike | None = None,
    ) -> Block: ...

_Signals = dict[str, NDArray[np.float64]]

@final
class Node:
    def __new__(
        cls,
        path: str,
        make: Callable[[dict[str, Any]], Callable[[float, _Signals, _Signals], object]],
        *,
        keep_baseline: bool = False,
    ) -> Node: ...

@final
class LinearModel:
    @property
    def A(self) -> _Array: ...
    @property
    def B(self) -> _Array: ...
    @property
    def C(self) -> _Array: ...
    @property
    def D(self) -> _Array: ...
    @property
    def dt(self) -> float: ...
    @property
    def states(self) -> list[str]: ...
    @property
    def inputs(self) -> list[str]: ...
    @property
    def outputs(self) -> list[str]: ...
    @property
    def left_out(self) -> list[str]: ...

@final
class Snapshot: ...

@final
class Contact:
    @property
    def bodies(self) -> tuple[str, str]: ...
    @property
    def point(self) -> _Array: ...
    @property
    def normal(self) -> _Array: ...
    @property
    def force(self) -> _Array: ...
    @property
    def depth(self) -> float: ...

@final
class RayHit:
    @property
    def body(self) -> str: ...
    @property
    def distance(self) -> float: ...
    @property
    def point(self) -> _Array: ...
    @property
    def normal(self) -> _Array: ...

@final
class TaskPlan:
    @property
    def actions(self) -> list[str]: ...
    @property
    def cost(self) -> float: ...

@final
class Trajectory:
    @property
    def duration(self) -> float: ...
    def at(self, time: ArrayLike) -> tuple[_Array, _Array, _Array]: ...

@final
class Planner:
    @staticmethod
    def load(
        file: _Path,
        *,
        robots: _Paths | None = None,
        joints: _Paths | None = None,
        clearance: float = 0.0,
        singularity_margin: float = 0.0,
        set: dict[str, Any] | None = None,
    ) -> Planner: ...
    @property
    def joint_names(self) -> list[str]: ...
    @property
    def start(self) -> _Array: ...
    def collisions(self, q: ArrayLike) -> list[tuple[str, str, float]]: ...
    def inverse_kinematics(
        self, pose: ArrayLike, *, near: ArrayLike | None = None, free: _Paths | None = None, count: int = 8
    ) -> _Array: ...
    def plan(
        self, start: ArrayLike, goal: ArrayLike, *, budget: int = 100000, shortcuts: int = 20, seed: int = 0
    ) -> _Array: ...
    def trajectory(
        self,
        waypoints: ArrayLike,
        profile: Literal["fastest", "least_energy", "least_disturbance"] = "fastest",
        *,
        time: float | None = None,
        share: float = 1.0,
        speed: float | None = None,
        jerk: ArrayLike | None = None,
        blend: float | None = None,
        spline: bool = False,
    ) -> Trajectory: ...

@final
class Simulation:
    @staticmethod
    def load(
        file: _Path, *, set: dict[str, Any] | None = None, blocks: Sequence[Block | Node] | None = None
    ) -> Simulation: ...
    def add_block(self, block: Block) -> None: ...
    def replace_block(self, block: Block) -> None: ...
    def remove_block(self, name: str) -> None: ...
    def add_signal(self, path: str, value: ArrayLike) -> None: ...
    def picture(self, camera: str) -> tuple[NDArray[np.uint8], NDArray[np.float32]]: ...
    def say(self, sentence: str) -> str: ...
    def query(self, goal: str, *, limit: int | None = None) -> list[dict[str, Any]]: ...
    def step(self, steps: int = 1) -> None: ...
    def leave(self) -> None: ...
    def do(self, steps: dict[str, Any] | Sequence[Any]) -> None: ...
    def planner(
        self,
        *,
        robots: _Paths | None = None,
        joints: _Paths | None = None,
        clearance: float = 0.0,
        singularity_margin: float = 0.0,
    ) -> Planner: ...
    @property
    def time(self) -> float: ...
    @property
    def time_step(self) -> float: ...
    @property
    def duration(self) -> float: ...
    @property
    def signals(self) -> list[str]: ...
    def contacts(self) -> list[Contact]: ...
    def distance(self, first: str, second: str) -> float: ...
    def ray(self, origin: ArrayLike, direction: ArrayLike) -> RayHit | None: ...
    def rays(self, origin: ArrayLike, directions: ArrayLike, range: float = 100.0) -> NDArray[np.float64]: ...
    def command(self, node: str, **keys: Any) -> None: ...
    def knowledge(self) -> dict[str, Any]: ...
    def add_knowledge(self, geojson: dict[str, Any] | str) -> None: ...
    def snapshot(self) -> Snapshot: ...
    def restore(self, snapshot: Snapshot) -> None: ...
    def __getitem__(self, path: str, /) -> Any:
        """A float for a signal of one number, and else an array."""

    def __setitem__(self, path: str, value: ArrayLike, /) -> None: ...
    def __delitem__(self, path: str, /) -> None: ...
    def __contains__(self, path: str, /) -> bool: ...

def run(
    file: _Path,
    *,
    out: _Path | None = None,
    set: dict[str, Any] | None = None,
    blocks: Sequence[Block | Node] | None = None,
    threads: int | None = None,
    replay: _Path | None = None,
) -> Run: ...

@final
class Study:
    @property
    def summary(self) -> Any: ...
    @property
    def cases(self) -> dict[str, NDArray[Any]]: ...
    def run(self, case: int, *, out: _Path | None = None) -> Run: ...

@final
class _Worker:
    def __new__(cls, parcel: bytes) -> _Worker: ...
    def run(self, job: str) -> str: ...

def study(
    file: _Path,
    *,
    out: _Path | None = None,
    set: dict[str, Any] | None = None,
    threads: int | None = None,
    executor: Any = None,
    shard: tuple[int, int] | None = None,
    merge: Sequence[_Path] | None = None,
    restart: bool = False,
    **terms: Any,
) -> Study: ...
def margins(
    file: _Path,
    *,
    out: _Path | None = None,
    set: dict[str, Any] | None = None,
    blocks: Sequence[Block | Node] | None = None,
    threads: int | None = None,
    **terms: Any,
) -> Run: ...
def reach(
    file: _Path,
    *,
    out: _Path | None = None,
    set: dict[str, Any] | None = None,
    threads: int | None = None,
    **terms: Any,
) -> Run: ...
def identify(
    file: _Path,
    data: _Path,
    *,
    fit: _Paths | None = None,
    out: _Path | None = None,
    set: dict[str, Any] | None = None,
    blocks: Sequence[Block | Node] | None = None,
    threads: int | None = None,
) -> Run: ...
def linearize(
    file: _Path,
    inputs: _Paths | None = None,
    outputs: _Paths | None = None,
    *,
    cut: _Paths | None = None,
    loop: str | None = None,
    time: float = 0.0,
    set: dict[str, Any] | None = None,
    blocks: Sequence[Block | Node] | None = None,
) -> LinearModel: ...
def size(
    file: _Path,
    *,
    payload: float | str | None = None,
    tool: str | None = None,
    acceleration: float | str | list[str] | None = None,
    select: bool = False,
    out: _Path | None = None,
    set: dict[str, Any] | None = None,
    threads: int | None = None,
) -> Run: ...
def plan(domain: _Path, problem: _Path, *, optimal: bool = False, budget: int | None = None) -> TaskPlan | None: ...
def instruction_set() -> str: ...
def command_line(arguments: list[str], folder: _Path) -> int: ...

@final
class Federate:
    def __new__(
        cls,
        name: str,
        *,
        rti: str | int | None = None,
        federation: str = "robsim",
        lookahead: float | None = ...,
        wait_for: _Paths | None = None,
        synchronize: _Paths | None = None,
        fom: _Path | Sequence[_Path] | None = None,
        fidelity: str = "",
        validity: str = "",
        patience: float = 60.0,
    ) -> Federate: ...
    def create(self, name: str, object_class: str, /, **values: ArrayLike) -> None: ...
    def acquire(self, name: str, object_class: str, attributes: _Paths, *, through: bool = False) -> None: ...
    def release(self, name: str, attributes: _Paths) -> None: ...
    def set(self, name: str, /, **values: ArrayLike) -> None: ...
    def delete(self, name: str) -> None: ...
    def set_valid(self, is_valid: bool) -> None: ...
    def start(self) -> None: ...
    def advance(self, time: float) -> None: ...
    @property
    def time(self) -> float: ...
    @property
    def objects(self) -> dict[str, str]: ...
    def owned(self, name: str) -> list[str]: ...
    @property
    def models(self) -> dict[str, dict[str, Any]]: ...
    def leave(self) -> None: ...
    def __getitem__(self, name: str, /) -> dict[str, Any]: ...
    def __contains__(self, name: str, /) -> bool: ...
    def __enter__(self) -> Federate: ...
    def __exit__(self, *_exception: object) -> None: ...

@final
class Rules:
    def __new__(cls, text: str = "", *, budget: int | None = None) -> Rules: ...
    @staticmethod
    def load(file: _Path, *, budget: int | None = None) -> Rules: ...
    def define(self, name: str, arity: int, function: Callable[..., Any]) -> None: ...
    def tell(self, clause: str) -> list[str]: ...
    def forget(self, pattern: str) -> list[str]: ...
    def query(self, goal: str, *, limit: int | None = None) -> list[dict[str, Any]]: ...
    def ask(self, question: str) -> str: ...

@final
class Outlook:
    @property
    def choice(self) -> Any: ...
    @property
    def value(self) -> float: ...
    @property
    def nodes(self) -> int: ...
    @property
    def leaves(self) -> int: ...
    @property
    def tree(self) -> dict[str, Any]: ...

def look_ahead(
    state: Any,
    branches: Callable[[Any], tuple[str, Iterable[tuple[Any, ...]]] | None],
    value: Callable[[Any], float],
    *,
    depth: int | None = None,
    prune: bool = True,
    budget: int | None = None,
) -> Outlook: ...
