"""Design robots and rehearse their work. Units are SI, and angles are radians."""

from robsim._native import (
    Block,
    InputError,
    InputWarning,
    LinearModel,
    Robot,
    Run,
    Simulation,
    SimulationError,
    Snapshot,
    __version__,
    identify,
    instruction_set,
    linearize,
    margins,
    run,
    size,
)

__all__ = [
    "Block",
    "InputError",
    "InputWarning",
    "LinearModel",
    "Robot",
    "Run",
    "Simulation",
    "SimulationError",
    "Snapshot",
    "__version__",
    "identify",
    "instruction_set",
    "linearize",
    "margins",
    "run",
    "size",
]
