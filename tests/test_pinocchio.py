"""The kernels against Pinocchio, on every URDF of example-robot-data that Pinocchio loads."""

import numpy as np
import pinocchio as pin
import pytest
import robsim
from peer import EXAMPLE_ROBOTS, UR5, Peer, assert_close, load_quietly


def pinocchio_loads(urdf):
    try:
        pin.buildModelFromUrdf(str(urdf))
    except (ValueError, RuntimeError):
        return False
    return True


URDFS = [urdf for urdf in sorted(EXAMPLE_ROBOTS.rglob("*.urdf")) if pinocchio_loads(urdf)]


def test_the_collection_is_there():
    assert len(URDFS) > 60


@pytest.mark.parametrize("base", ["fixed", "free"])
@pytest.mark.parametrize("urdf", URDFS, ids=lambda urdf: f"{urdf.parts[-3]}/{urdf.name}")
def test_dynamics_agree(urdf, base):
    robot, peer, rng = load_quietly(urdf, base), Peer(urdf, base), np.random.default_rng(1)
    assert robot.joint_names == peer.joint_names
    if peer.model.nv == 0:
        assert robot.inverse_dynamics([], [], []).shape == (0,)
        return
    for _ in range(3):
        q, v, a = peer.random_state(rng)
        tau, matrix = peer.inverse_dynamics(q, v, a), peer.mass_matrix(q)
        assert_close(robot.inverse_dynamics(q, v, a), tau)
        assert_close(robot.mass_matrix(q), matrix)
        ours, theirs = robot.reactions(q, v, a), peer.reactions(q, v, a)
        assert list(ours) == list(theirs)
        for name in theirs:
            assert_close(ours[name], theirs[name])
        link = rng.choice(robot.link_names)
        assert_close(robot.pose(q, link), peer.pose(q, link))
        assert_close(robot.jacobian(q, link), peer.jacobian(q, link))
        # The residual is the fair measure, since some of these mass matrices are all but singular.
        if np.linalg.cond(matrix) < 1e13:
            assert_close(peer.inverse_dynamics(q, v, robot.forward_dynamics(q, v, tau)), tau)


def test_momentum_energy_and_the_base_reaction_agree():
    robot, peer = load_quietly(UR5, "free"), Peer(UR5, "free")
    q, v, a = peer.random_state(np.random.default_rng(2))
    model, data = peer.model, peer.data
    about_center = pin.computeCentroidalMomentum(model, data, q, v)
    about_origin = pin.SE3(np.eye(3), pin.centerOfMass(model, data, q)).act(about_center)
    assert_close(robot.momentum(q, v), about_origin.vector)
    energies = [pin.computeKineticEnergy(model, data, q, v), pin.computePotentialEnergy(model, data, q)]
    assert_close(robot.energy(q, v), np.array(energies))
    assert robot.mass == pytest.approx(pin.computeTotalMass(model), rel=1e-14)

    # A fixed base bears what it would take to hold a free one still, its own weight included.
    q[:7], v[:6], a[:6] = robot.neutral[:7], 0, 0
    assert_close(load_quietly(UR5).base_reaction(q[7:], v[6:], a[6:]), peer.inverse_dynamics(q, v, a)[:6])


@pytest.mark.parametrize("base", ["fixed", "free"])
def test_an_euler_rollout_is_pinocchios(base):
    robot, peer = load_quietly(UR5, base), Peer(UR5, base)
    q, v, tau = peer.random_state(np.random.default_rng(3))
    ours = robot.rollout(q, v, tau, step=2e-3, steps=200)
    for _ in range(200):
        v = v + 2e-3 * pin.aba(peer.model, peer.data, q, v, tau)
        q = pin.integrate(peer.model, q, 2e-3 * v)
    assert_close(np.concatenate(ours), np.concatenate([q, v]))


def test_a_mimic_joint_with_no_source_is_freed_with_a_warning(tmp_path):
    text = UR5.read_text().replace('<child link="forearm_link"/>', '<child link="forearm_link"/><mimic joint="gone"/>')
    (tmp_path / "arm.urdf").write_text(text)
    with pytest.warns(robsim.InputWarning) as caught:
        robot = robsim.Robot.load(tmp_path / "arm.urdf")
    assert robot.nv == 6
    assert any("`elbow_joint` mimics `gone`" in str(warning.message) for warning in caught)


@pytest.mark.parametrize("base", ["fixed", "free"])
@pytest.mark.parametrize("name", ["ur5_robot.urdf", "talos_reduced.urdf", "kinova.urdf", "solo12.urdf", "panda.urdf"])
def test_the_derivatives_agree(name, base):
    urdf = next(urdf for urdf in URDFS if urdf.name == name)
    robot, peer, rng = load_quietly(urdf, base), Peer(urdf, base), np.random.default_rng(4)
    states = [peer.random_state(rng) for _ in range(3)]
    batch = robot.inverse_dynamics_derivatives(*map(np.array, zip(*states, strict=True)))
    for (q, v, a), ours in zip(states, batch, strict=True):
        full = peer.configuration(q), peer.gearing @ v
        theirs = pin.computeRNEADerivatives(peer.model, peer.data, *full, peer.gearing @ a)
        theirs = [peer.gearing.T @ matrix @ peer.gearing for matrix in theirs[:2]] + [peer.mass_matrix(q)]
        for own, other in zip(ours, theirs, strict=True):
            assert_close(own, other)
        if robot.nv == peer.model.nv:
            tau = peer.inverse_dynamics(q, v, a)
            theirs = pin.computeABADerivatives(peer.model, peer.data, *full, tau)
            for own, other in zip(robot.forward_dynamics_derivatives(q, v, tau), theirs, strict=True):
                assert_close(own, other)
