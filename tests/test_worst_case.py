"""Sizing a robot that has no task."""

import json

import numpy as np
import pinocchio as pin
import pytest
import robsim
from peer import EXAMPLE_ROBOTS, UR5, Peer
from scipy.optimize import minimize

TWO_LINKS = """format = 1
name = "planar"
dh = "standard"
[[joints]]
dh = { a = 0.5 }
limits = { speed = 2, acceleration = 3 }
link.mass = 4
[[joints]]
dh = { a = 0.3 }
limits = { speed = 5, acceleration = 7, effort = 6 }
link.mass = 1
"""


def test_a_planar_arm_has_the_closed_form(tmp_path):
    (tmp_path / "planar.toml").write_text(TWO_LINKS)
    summary = robsim.size(tmp_path / "planar.toml", payload="1 kg").summary["robots"]["planar"]
    # With m at the tip: τ₂ = m b² (α₁ + α₂) + m a b (α₁ cos θ + ω₁² sin θ), greatest at tan θ = ω₁² / α₁.
    elbow = summary["joints"]["joint2"]
    assert elbow["peak_effort"] == pytest.approx(2 * 0.09 * 10 + 2 * 0.15 * np.hypot(3, 4), rel=1e-8)
    assert abs(elbow["worst_case"]["position"]["joint2"]) == pytest.approx(np.arctan2(4, 3), abs=1e-3)
    assert elbow["peak_axial_force"] == pytest.approx(2 * 9.81)
    assert summary["joints"]["joint1"]["peak_moment"] == pytest.approx(9.81 * (4 * 0.5 + 2 * 0.8), rel=1e-8)

    upright = robsim.size(tmp_path / "planar.toml", payload=2, set={"world.gravity": [0, -9.81, 0]}).summary
    assert upright["robots"]["planar"]["joints"]["joint2"]["worst_case"]["holding_effort"] == pytest.approx(
        3 * 9.81 * 0.3
    )
    assert not upright["passed"]


def test_the_ur5s_peaks_are_real_and_an_optimiser_finds_no_higher(robsim_cli):
    results = [robsim_cli("size", UR5, "--payload", "3 kg", "--json", "--threads", threads) for threads in (1, 2)]
    assert results[0].returncode == 0
    assert results[0].stdout == results[1].stdout
    joints = json.loads(results[0].stdout)["robots"]["ur5"]["joints"]

    peer = Peer(UR5)
    tool = peer.model.frames[peer.model.getFrameId("tool0")]
    peer.model.appendBodyToJoint(tool.parentJoint, pin.Inertia(3.0, np.zeros(3), np.zeros((3, 3))), tool.placement)
    speeds = peer.model.velocityLimit
    scale, rng = np.concatenate([np.full(6, np.pi), speeds, speeds / 0.5]), np.random.default_rng(0)
    for index, joint in enumerate(joints.values()):
        state = np.array([list(joint["worst_case"][key].values()) for key in ("position", "velocity", "acceleration")])
        assert np.all(np.abs(state.ravel()) <= scale * (1 + 1e-12))
        assert abs(peer.inverse_dynamics(*state)[index]) == pytest.approx(joint["peak_effort"], rel=1e-9)

        def loss(x, index=index):
            return -abs(peer.inverse_dynamics(*(x * scale).reshape(3, 6))[index])

        rivals = [-minimize(loss, rng.uniform(-1, 1, 18), bounds=[(-1, 1)] * 18).fun for _ in range(8)]
        assert joint["peak_effort"] > max(rivals) * (1 - 1e-4)


@pytest.mark.filterwarnings("ignore::robsim.InputWarning")
@pytest.mark.parametrize(
    ("file", "tool"),
    [("panda.urdf", "panda_hand_tcp"), ("kinova.urdf", "j2s6s200_end_effector"), ("z1.urdf", "gripperStator")],
)
def test_the_payload_is_not_put_on_a_finger(file, tool):
    run = robsim.run(next(EXAMPLE_ROBOTS.rglob(file)), set={"duration": 0.001})
    assert [robot["tool"] for robot in run.summary["robots"].values()] == [tool]
