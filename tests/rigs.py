"""One joint on a bench, and a whole arm, for the tests of drives and of control."""

import numpy as np

JOINT = "rig/joints/shaft/"


def rig(scenario, drive, rest="duration = 1", inertia=1.0, lever=0.0, kind="revolute", robot=""):
    """A load of `inertia` about a level axis. A `lever` is 1 kg at that distance, which gravity turns back."""
    own = inertia - lever**2
    link = f"{{ name = 'load', mass = 1, center = [{lever}, 0, 0], inertia = [{own}, {own}, {own}] }}"
    scenario(f"[[joints]]\nname = 'shaft'\ntype = '{kind}'\naxis = [0, -1, 0]\nlink = {link}", "rig.toml")
    return scenario(f"{rest}\n[robots.rig]\nmodel = 'rig.toml'\n{robot}\n[robots.rig.drives.shaft]\n{drive}")


def move(to, time, profile="quintic", wait=0):
    steps = [f"{{ do = 'move_joints', to.shaft = {to}, time = {time}, profile = '{profile}' }}"]
    return "task = [" + ", ".join(steps + [f"{{ do = 'wait', time = {wait} }}"] * (wait > 0)) + "]"


def drive_of(run):
    return run.summary["robots"]["rig"]["joints"]["shaft"]["drive"]


def frequency(time, values):
    """In hertz, from the first and the last time that `values` rise through their mean."""
    values = values - values.mean()
    before = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    crossings = time[before] + (time[1] - time[0]) * values[before] / (values[before] - values[before + 1])
    return (len(crossings) - 1) / (crossings[-1] - crossings[0])


ARM_JOINTS = ["waist", "shoulder", "elbow", "wrist_roll", "wrist_bend", "flange_roll"]
ARM_START = [0.2, 0.7, -1.3, 0.3, -0.8, 0.1]


def arm(scenario, robot="", rest="duration = 1", drive=lambda joint: ""):
    """The bundled six-joint arm in a pose that is in no way special. `drive` gives the keys of a joint's drive."""
    start = ", ".join(f"{joint} = {position}" for joint, position in zip(ARM_JOINTS, ARM_START, strict=True))
    drives = "".join(f"[robots.arm.drives.{joint}]\n{drive(joint)}\n" for joint in ARM_JOINTS if drive(joint))
    return scenario(f"{rest}\n[robots.arm]\nmodel = 'arm6'\nstart = {{ {start} }}\n{robot}\n{drives}")


def of_joints(run, signal, joints=ARM_JOINTS):
    return np.column_stack([run[f"arm/joints/{joint}/{signal}"] for joint in joints])


def rms(values):
    return np.sqrt(np.mean(np.square(values)))
