"""A scripted student of the trainer. Run as a program, it records the inputs in data/lessons again."""

import json
from pathlib import Path

import numpy as np
import robsim
from scipy.spatial.transform import Rotation

INCH = 0.0254
RECORDED = Path(__file__).parent / "data" / "lessons"
MODES = [
    "opr_cmd",
    "auto_1",
    "auto_2",
    "auto_3",
    "auto_4",
    "orb_unl",
    "end_eff",
    "orb_ld",
    "pl",
    "single",
    "direct",
    "test",
]
JOINTS = ["shoulder_yaw", "shoulder_pitch", "elbow_pitch", "wrist_pitch", "wrist_yaw", "wrist_roll"]
FLIP = np.array([1, -1, -1])


def attitude(degrees):
    """In the rotation axes: aft, port and down."""
    return Rotation.from_euler("YZX", degrees, degrees=True)


class Student:
    def __init__(self, file="shuttle-arm", start=None, **changes):
        if start is not None:
            changes["robots.port.start"] = dict(zip(JOINTS, np.radians(start).tolist(), strict=True))
        self.sim, self.lines = robsim.Simulation.load(file, set=changes), [{"format": 1}]
        self.step = changes.get("step", 0.002 if "dynamic" in str(file) else 0.01)

    def __getitem__(self, path):
        return self.sim["trainer/" + path]

    @property
    def position(self):
        return self["position"] / INCH

    @property
    def angles(self):
        return np.degrees([self.sim[f"port/joints/{own}/position"] for own in JOINTS])

    def set(self, **controls):
        for name, value in controls.items():
            path, values = "trainer/controls/" + name, np.atleast_1d(value).astype(float).tolist()
            if values != np.atleast_1d(self.sim[path]).tolist():
                self.sim[path] = values
                self.lines.append({"time": self.sim.time, "write": path, "values": values})

    def wait(self, seconds):
        self.sim.step(round(seconds / self.step))

    def until(self, condition, most=600):
        start = self.sim.time
        while not condition():
            assert self.sim.time < start + most
            self.wait(0.08)

    def press(self, button):
        self.set(**{button: self["controls/" + button] + 1})
        self.wait(0.08)

    def item(self, number, *values):
        self.set(item=[number, len(values), *values, *[0] * (7 - len(values))])
        self.press("execute")

    def enter(self, mode):
        self.set(mode=MODES.index(mode) + 1, brakes=0)
        self.press("enter")

    def rest(self):
        self.set(rates=[0] * 6, drive=0)
        self.wait(0.16)
        self.until(lambda: self["lights/at_rest"])
        self.wait(0.16)

    def hold(self, rates, seconds):
        self.set(rates=rates)
        self.wait(seconds)
        self.rest()

    def ram_down(self):
        self.set(rates=[0, 0, -1, 0, 0, 0])
        self.until(lambda: self["contacts"])
        self.rest()

    def drive(self, joint, degrees):
        """It lets go as early as the joint coasts."""
        index = JOINTS.index(joint)
        way = np.sign(degrees - self.angles[index])
        self.set(joint=index + 1, drive=way)
        self.until(
            lambda: (
                way * (degrees - self.angles[index]) < 0.35 * abs(np.degrees(self.sim[f"port/joints/{joint}/velocity"]))
            )
        )
        self.rest()

    def steer(self, error, within, stops):
        """`error` gives metres and radians along the controls, and `stops` how much of each takes a full one."""
        start = self.sim.time
        while np.any(
            np.linalg.norm(way := np.reshape(error(), (2, 3)), axis=1) > [within * INCH, np.radians(within / 2)]
        ):
            assert self.sim.time < start + 900
            rates = way / np.reshape(stops, (2, 1))
            self.set(rates=np.round(rates / max(1, *np.linalg.norm(rates, axis=1)), 3).ravel() + 0.0)
            self.wait(0.96)

    def fly_to(self, position, degrees, within=0.5, stops=(1.2, 0.17)):
        def error():
            now = attitude(np.degrees(self["attitude"]))
            shift = (np.array(position) * INCH - self["position"]) * [-1, -1, 1]
            way = np.array([shift, (attitude(degrees) * now.inv()).as_rotvec()])
            return (now.inv().apply(way) if self["modes/end_eff"] or self["modes/pl"] else way) * FLIP

        self.steer(error, within, stops)
        self.rest()

    def carry_to(self, position, degrees, within=0.3):
        self.fly_to(position, degrees, within, stops=(0.25, 0.035))

    def close_in(self, inches, within=1.0):
        def error():
            pitch, yaw, roll = self["fixture/turn"]
            return np.array([self["fixture/shift"] - [inches * INCH, 0, 0], [roll, pitch, yaw]]) * FLIP

        self.steer(error, within, (0.4 if self["controls/vernier"] else 1.2, 0.17))

    def capture(self):
        self.set(rates=[0] * 6)
        self.wait(0.08)
        self.press("capture")
        self.until(lambda: self["end_effector/rigid"], 20)
        self.rest()

    def berth(self, payload):
        self.set(**{"latches/" + payload: 1})
        self.until(lambda: self[f"payloads/{payload}/latches"] == 1, 90)
        self.wait(0.5)
        self.press("release")
        self.until(lambda: self["end_effector/open"])

    def save(self, file):
        self.wait(1)
        file.write_text("".join(json.dumps(own) + "\n" for own in [*self.lines, {"time": self.sim.time}]))


def uncradle(student, is_good):
    student.set(arm_latches=0)
    student.wait(8.1)
    student.enter("single")
    for joint, degrees in (
        [("shoulder_pitch", 25), ("elbow_pitch", -25), ("wrist_pitch", 5)] if is_good else [("elbow_pitch", -12)]
    ):
        student.drive(joint, degrees)
    student.set(brakes=1)


def single(student, is_good):
    student.enter("single")
    if not is_good:
        return student.drive("elbow_pitch", -130)
    student.drive("shoulder_yaw", -20)
    student.set(vernier=1)
    student.drive("wrist_pitch", -10)
    student.set(mode=11)
    return student.drive("wrist_roll", 10)


def orb_unl(student, is_good):
    student.enter("orb_unl")
    if not is_good:
        return student.ram_down()
    student.fly_to([-1060, 0, -700], [300, 0, 0])
    student.fly_to([-1060, -60, -640], [300, 0, 0])
    return student.fly_to([-1060, -60, -640], [280, 0, 0])


def end_eff(student, is_good):
    student.enter("end_eff")
    student.close_in(80)
    student.rest()
    student.set(vernier=1)
    student.close_in(24)
    student.hold([0 if is_good else 1, 0, 0, 0, 0, 0], 1 if is_good else 12)


def reach_limit(student, is_good):
    student.enter("orb_unl")
    student.set(rates=[0, 0, 0, 0, 1, 0])
    student.until(lambda: student["lights/software_stop"])
    student.rest()
    student.press("master_alarm")
    student.enter("single")
    if is_good:
        student.drive("wrist_pitch", -100)
    else:
        student.set(joint=4, drive=-1)
        student.wait(5)
    student.enter("orb_unl")


def grapple(student, is_good):
    student.enter("end_eff")
    student.set(vernier=1)
    student.close_in(2)
    student.rest()
    if is_good:
        student.capture()
    else:
        student.press("capture")
        student.wait(4)
        student.hold([-1, 0, 0, 0, 0, 0], 4)
    student.set(brakes=1)


def unberth(student, is_good):
    student.item(3, 1)
    student.set(**{"latches/telescope": 0})
    student.wait(30.1 if is_good else 5)
    student.enter("orb_ld")
    student.set(vernier=1)
    student.hold([0, 0, 1, 0, 0, 0], 36 if is_good else 5)
    if is_good:
        student.set(vernier=0)
        student.carry_to([-1000, 0, -560], [0, 0, 0], 2)


def orb_ld(student, is_good):
    student.item(3, 1)
    student.enter("orb_ld")
    student.carry_to([-960, -30, -600], [0, 0, 0], 1)
    if is_good:
        student.carry_to([-960, -30, -600], [0, 15, 0], 1)
    else:
        student.ram_down()


def pl(student, is_good):
    student.item(3, 1)
    student.enter("pl")
    if not is_good:
        return student.ram_down()
    student.carry_to([-1047, 0, -637], [20, 0, 0], 1)
    return student.carry_to([-1047, 0, -637], [20, 0, 10], 1)


def berth(student, is_good):
    student.item(3, 1)
    student.enter("orb_ld")
    if not is_good:
        return student.ram_down()
    student.carry_to([-1000, 0, -520], [0, 0, 0], 0.2)
    student.carry_to([-1000, 0, -460], [0, 0, 0], 0.2)
    student.set(vernier=1)
    student.fly_to([-1000, 0, -400], [0, 0, 0], 0.1, stops=(0.12, 0.017))
    return student.berth("telescope")


def catch(student, is_good):
    student.enter("end_eff")
    student.close_in(40, 3)
    student.close_in(1 if is_good else -20, 2 if is_good else 12)
    if is_good:
        student.capture()


def station(student, is_good):
    student.item(3, 1)
    student.enter("orb_ld")
    student.fly_to([-236.2, 0, -140], [0, 0, 0], 0.2, stops=(0.08, 0.017))
    student.set(vernier=1)
    if not is_good:
        return student.ram_down()
    student.fly_to([-236.2, 0, -110.8], [0, 0, 0], 0.1, stops=(0.08, 0.017))
    return student.berth("module")


LESSONS = [uncradle, single, orb_unl, end_eff, reach_limit, grapple, unberth, orb_ld, pl, berth, catch, station]

if __name__ == "__main__":
    RECORDED.mkdir(exist_ok=True)
    for lesson in LESSONS:
        for kind in ("good", "bad"):
            name = "lesson-" + lesson.__name__.replace("_", "-")
            lesson(own := Student(name), kind == "good")
            own.save(RECORDED / f"{name}-{kind}.jsonl")
