"""Pinocchio, with robsim's coordinates: one angle for a continuous joint, and no entry for a mimic joint."""

import warnings
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pinocchio as pin
import robsim

PREFIX = next(folder for folder in Path(pin.__file__).parents if folder.name == "cmeel.prefix")
EXAMPLE_ROBOTS = PREFIX / "share/example-robot-data/robots"
UR5 = EXAMPLE_ROBOTS / "ur_description/urdf/ur5_robot.urdf"


def load_quietly(file, base="fixed", **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", robsim.InputWarning)
        return robsim.Robot.load(file, base=base, **options)


def assert_close(ours, theirs, tolerance=1e-9):
    """Within the tolerance of the largest entry."""
    assert np.shape(ours) == np.shape(theirs)
    assert np.abs(ours - theirs).max(initial=0) <= tolerance * np.abs(theirs).max(initial=0)


class Peer:
    def __init__(self, urdf, base="fixed"):
        self.free = base == "free"
        root = [pin.JointModelFreeFlyer()] if self.free else []
        self.model = pin.buildModelFromUrdf(str(urdf), *root)
        self.data = self.model.createData()
        self.names = list(self.model.names)[1 + self.free :]
        mimics = {}
        for joint in ET.parse(urdf).getroot().findall("joint"):
            mimic = joint.find("mimic")
            if mimic is not None and joint.get("name") in self.names and mimic.get("joint") in self.names:
                mimics[joint.get("name")] = mimic
        self.joint_names = [name for name in self.names if name not in mimics]

        # Pinocchio's velocity is gearing @ v, and its joint positions are gearing @ q + offsets.
        first = 6 * self.free
        self.gearing = np.zeros((self.model.nv, first + len(self.joint_names)))
        self.gearing[:first, :first] = np.eye(first)
        self.offsets = np.zeros(self.model.nv)
        for row, name in enumerate(self.names, first):
            multiplier = 1.0
            while name in mimics:
                self.offsets[row] += multiplier * float(mimics[name].get("offset", 0))
                multiplier *= float(mimics[name].get("multiplier", 1))
                name = mimics[name].get("joint")
            self.gearing[row, first + self.joint_names.index(name)] = multiplier

    def random_state(self, rng):
        q, v, a = rng.uniform(-2, 2, (3, self.gearing.shape[1]))
        if self.free:
            quaternion = rng.normal(size=4)
            q = np.concatenate([q[:3], quaternion / np.linalg.norm(quaternion), q[6:]])
        return q, v, a

    def configuration(self, q):
        tangent = np.concatenate([np.zeros(6), q[7:]]) if self.free else q
        full = pin.integrate(self.model, pin.neutral(self.model), self.gearing @ tangent + self.offsets)
        full[: 7 * self.free] = q[: 7 * self.free]
        return full

    def inverse_dynamics(self, q, v, a):
        return self.gearing.T @ pin.rnea(
            self.model, self.data, self.configuration(q), self.gearing @ v, self.gearing @ a
        )

    def reactions(self, q, v, a):
        self.inverse_dynamics(q, v, a)
        return {name: self.data.f[self.model.getJointId(name)].vector.copy() for name in self.names}

    def mass_matrix(self, q):
        upper = np.triu(pin.crba(self.model, self.data, self.configuration(q)))
        return self.gearing.T @ (upper + np.triu(upper, 1).T) @ self.gearing

    def pose(self, q, link):
        pin.framesForwardKinematics(self.model, self.data, self.configuration(q))
        return self.data.oMf[self.model.getFrameId(link, pin.BODY)].homogeneous

    def jacobian(self, q, link):
        frame = self.model.getFrameId(link, pin.BODY)
        full = pin.computeFrameJacobian(self.model, self.data, self.configuration(q), frame, pin.LOCAL_WORLD_ALIGNED)
        return full.reshape(6, -1) @ self.gearing
