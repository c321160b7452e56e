"""Scenes of loose bodies, for the tests of contact."""

import numpy as np
from scipy.spatial.transform import Rotation

G = 9.81
CUBE = "{ box = [0.1, 0.1, 0.1] }"
FLOOR = "world.floor = true"


def listed(values):
    return [float(own) for own in values]


def body(name, shape=CUBE, position=(0, 0, 0), more="mass = 1"):
    return f"[objects.{name}]\nshape = {shape}\nposition = {listed(position)}\n{more}\n"


def fixed(name, shape, position, more=""):
    return body(name, shape, position, f"fixed = true\n{more}")


def slope(degrees, heading=0.0):
    """Gravity on a floor that falls by this angle, and the way down."""
    down = np.array([np.cos(heading), np.sin(heading), 0])
    return listed(G * (np.sin(np.radians(degrees)) * down - [0, 0, np.cos(np.radians(degrees))])), down


def turned(rotation):
    return f"quaternion = {listed(Rotation.from_rotvec(rotation).as_quat())}"


def energy(run):
    return run["world/kinetic_energy"] + run["world/potential_energy"] + run["world/stored_energy"]


def unsolved(run):
    return run["world/unsolved_steps"][-1]
