"""Design robots and rehearse their work. Units are SI, and angles are radians."""

from robsim._native import (
    InputError,
    InputWarning,
    Robot,
    Run,
    Simulation,
    SimulationError,
    Snapshot,
    __version__,
    instruction_set,
    run,
    size,
)

__all__ = [
    "InputError",
    "InputWarning",
    "Robot",
    "Run",
    "Simulation",
    "SimulationError",
    "Snapshot",
    "__version__",
    "instruction_set",
    "run",
    "size",
]
