"""One joint on a bench, for the tests of drives."""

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
