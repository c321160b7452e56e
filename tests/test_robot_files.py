"""Robot files as people really have them. Each folder's expected.json gives its right outcome."""

import json
import warnings
from pathlib import Path

import numpy as np
import pytest
import robsim

CASES = sorted((Path(__file__).parent / "data" / "robot-files").iterdir())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_outcome(case):
    expected, file = json.loads((case / "expected.json").read_text(encoding="utf-8")), next(case.glob("robot.*"))
    if expected["outcome"] == "refused":
        with pytest.raises(robsim.InputError) as refusal:
            robsim.Robot.load(file)
        assert all(word in str(refusal.value) for word in expected["mentions"])
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        robot = robsim.Robot.load(file)
    messages = "\n".join(str(warning.message) for warning in caught)
    assert bool(messages) == (expected["outcome"] == "loads-with-warning"), messages
    assert all(word in messages for word in expected["mentions"])
    assert robot.joint_names == expected["joints"]
    tau = robot.inverse_dynamics(expected["q"], expected["v"], expected["a"])
    np.testing.assert_allclose(tau, expected["tau"], rtol=0, atol=1e-8)
    for link, bounds in expected.get("bounds", {}).items():
        np.testing.assert_allclose(robot.collision_bounds(link), bounds, rtol=0, atol=1e-6)
