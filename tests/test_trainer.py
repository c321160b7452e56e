"""The Shuttle arm against its published figures, and its modes against their geometry."""

import numpy as np
import pytest
import robsim
from scipy.spatial.transform import Rotation
from student import FLIP, INCH, JOINTS, Student, attitude

AWAY = [-20, 85, -95, -25, 10, 20]
# The arm holds the telescope's first fixture, well above the bay.
LOADED = {"trainer.payloads.telescope.starts": "held"}


@pytest.mark.parametrize(
    ("joints", "position", "angles"),
    [
        ([0, 0, 0, 0, 0, 0], [-1282.5, -108.0, -444.765], [0, 0, 0]),
        ([0, 25, -25, 5, 0, 0], [-1261.23, -145.72, -551.40], [4.72, 1.67, 359.93]),
        ([-90, 90, -90, 0, 0, 0], [-679.5, 143.74, -806.47], [90, 289.48, 70.52]),
    ],
)
def test_the_check_poses_appear_on_the_readouts(joints, position, angles):
    student = Student(start=joints)
    for parameter, wanted in [(1, position), (2, angles), (3, [joints[0], 0, 0])]:
        student.set(parameter=parameter)
        student.wait(0.01)
        assert student["readouts"] == pytest.approx(wanted, abs=0.01)


def test_the_two_arms_have_their_published_masses_and_the_stations_its_tip():
    assert [robsim.Robot.load(own).mass for own in ("srms", "ssrms")] == pytest.approx([421.8, 1505], abs=0.5)
    tip = robsim.Robot.load("ssrms").pose(np.zeros(7), "end_effector")
    assert tip[:3] == pytest.approx(np.column_stack([np.eye(3), [-1.6134, 0, 16.9378]]), abs=1e-4)


def true_point(student, is_loaded):
    """From the simulated bodies, and not from the computer: in inches, and in the rotation axes."""
    stem = "telescope" if is_loaded else "port/tool"
    turn = Rotation.from_quat(student.sim[stem + "/quaternion"]) * Rotation.from_euler("x", np.pi * is_loaded)
    return student.sim[stem + "/position"] * FLIP / INCH, Rotation.from_euler("x", np.pi) * turn


@pytest.mark.parametrize("axis", range(6))
@pytest.mark.parametrize("mode", ["orb_unl", "end_eff", "orb_ld", "pl"])
def test_each_input_moves_the_point_of_resolution_along_or_about_its_axis(mode, axis):
    is_loaded = mode in ("orb_ld", "pl")
    student = Student(start=AWAY, **(LOADED if is_loaded else {}))
    student.item(3, int(is_loaded))
    student.enter(mode)
    (start, turned), places = true_point(student, is_loaded), []
    way = (turned if mode in ("end_eff", "pl") else Rotation.identity()).apply(np.eye(3)[axis % 3] * FLIP)
    student.set(rates=np.eye(6)[axis])

    def has_gone_far():
        place, now = true_point(student, is_loaded)
        places.append([place - start, (now * turned.inv()).as_rotvec(degrees=True)])
        return places[-1][axis // 3] @ way > [100, 20][axis // 3]

    student.until(has_gone_far, 200)
    student.rest()
    has_gone_far()
    moved, still = np.array(places).transpose(1, 0, 2)[:: 1 if axis < 3 else -1]
    assert np.linalg.norm(np.cross(moved, way), axis=1).max() < (0.1 if axis < 3 else 0.02)
    assert np.linalg.norm(still, axis=1).max() < (0.02 if axis < 3 else 0.1)


@pytest.mark.parametrize(("vernier", "limits"), [(0, [1.27, 1.78, 2.64]), (1, [0.42, 0.59, 0.88])])
def test_when_one_joint_is_at_its_rate_limit_all_slow_together(vernier, limits):
    def rates(share):
        student = Student(start=AWAY)
        student.enter("orb_unl")
        student.set(vernier=vernier, rates=[share, 0, 0, 0, 0, 0])
        student.until(lambda: student.position[0] < start - 10)
        return np.degrees([student.sim[f"port/joints/{own}/velocity"] for own in JOINTS]), student["velocity"][0]

    start, limits = Student(start=AWAY).position[0], np.repeat(limits, [2, 1, 3])
    (slow, gentle), (fast, speed) = rates(0.1), rates(1)
    assert gentle == pytest.approx(-0.1 * [24, 7.32][vernier] * INCH, rel=1e-3)
    assert max(abs(fast) / limits) == pytest.approx(1, abs=1e-3)
    assert abs(speed) < 9 * abs(gentle)
    assert fast / speed == pytest.approx(slow / gentle, rel=0.02, abs=0.05)


def with_fixture_at(axis, amount):
    """The pallet floats so that its fixture is off the tip by `amount`, in inches or degrees."""
    tip = Student(start=AWAY).sim
    turn, offset = Rotation.from_quat(tip["port/tool/quaternion"]), amount * np.eye(6)[axis]
    place, turn = tip["port/tool/position"] + turn.apply(offset[:3] * INCH), turn * attitude(offset[3:])
    body = turn * Rotation.from_euler("xyz", [180, 90, 0], degrees=True).inv()
    pose = {
        "position": (place - body.apply([0, -35 * INCH, 38 * INCH])).tolist(),
        "quaternion": body.as_quat().tolist(),
    }
    changes = {f"objects.pallet.{key}": own for key, own in pose.items()}
    return Student(start=AWAY, **{"trainer.payloads.pallet.starts": "free"}, **changes)


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize("axis", range(6))
def test_capture_succeeds_just_inside_the_envelope_and_not_just_outside(axis, sign):
    inside, outside = (with_fixture_at(axis, sign * ([4, 15][axis // 3] + own)) for own in (-0.02, 0.02))
    where = inside.sim["pallet/position"]
    for student in (inside, outside):
        student.press("capture")
        student.wait(15)
    flags = ["end_effector/closed", "end_effector/captured", "end_effector/rigid", "fixture/held", "contacts"]
    assert [[own[flag] for flag in flags] for own in (inside, outside)] == [[1, 1, 1, 3, 0], [1, 0, 0, 0, 0]]
    assert np.linalg.norm(inside["fixture/shift"]) < 0.02 * INCH
    assert inside.sim["pallet/position"] == pytest.approx(where, abs=0.1 * INCH)


def test_capture_and_release_take_their_time_and_the_payload_goes_with_the_arm_between():
    student = with_fixture_at(1, 2)
    student.enter("orb_unl")
    for button, flags in [
        ("capture", {"captured": 2.5, "rigid": 13.5}),
        ("release", {"derigidized": 4, "extended": 11, "open": 13.5}),
    ]:
        start = student.sim.time
        student.press(button)
        for flag, time in flags.items():
            student.until(lambda flag=flag: student["end_effector/" + flag])
            assert student.sim.time - start == pytest.approx(time, abs=0.1)
        before = [student.sim[own + "/position"] for own in ("port/tool", "pallet")]
        student.hold([0, 0, 1, 0, 0, 0], 8)
        arm, load = (
            student.sim[own + "/position"] - was for own, was in zip(("port/tool", "pallet"), before, strict=True)
        )
        assert arm[2] > 0.2
        assert load == pytest.approx(arm * (button == "capture"), abs=0.003)
    assert student["haste"] == student["alarms/count"] == 0


def test_moving_too_soon_loses_the_fixture_or_the_rigid_hold_or_throws_the_payload():
    students = [with_fixture_at(0, 1) for _ in range(3)]
    for student, pause in zip(students, [4, 11, 14], strict=True):
        student.enter("end_eff")
        student.press("capture")
        student.wait(pause)
    students[2].press("release")
    for student, seconds in zip(students, [3, 1, 15], strict=True):
        student.hold([-0.5, 0, 0, 0, 0, 0], seconds)
    lost, loosened, thrown = students
    assert (lost["alarms/release"], lost["end_effector/captured"], lost["alarms/master"]) == (1, 0, 1)
    assert (loosened["alarms/derigidize"], loosened["end_effector/rigid"]) == (1, 0)
    assert np.linalg.norm(thrown.sim["pallet/velocity"][:3]) > 0.02
    assert [own["haste"] for own in students] == [1, 1, 1]


@pytest.mark.parametrize(
    ("start", "joint", "way", "number", "edge"),
    [
        ([0, 110, -70, 0, 0, 0], 2, 1, 1, None),
        ([0, 60, -15, 0, 0, 0], 3, 1, 2, -7.6),
        ([0, 60, -60, 0, -65, 0], 5, -1, 3, -75),
    ],
)
def test_each_singularity_raises_its_alarm_before_the_arm_is_in_it(start, joint, way, number, edge):
    student, arm = Student(start=start), robsim.Robot.load("srms")
    student.enter("single")
    assert student["alarms/singular"] == 0
    student.set(joint=joint, drive=way)
    student.until(lambda: student["alarms/singular"])
    assert (student["singularity"], student["alarms/master"]) == (number, 1)
    if edge is None:
        assert np.hypot(*arm.pose(np.radians(student.angles), "forehand")[:2, 3]) / INCH == pytest.approx(36, abs=1)
    else:
        assert student.angles[joint - 1] == pytest.approx(edge, abs=0.25)
    side = np.sign(np.linalg.det(arm.jacobian(np.radians(student.angles), "tip")))
    student.until(lambda: np.linalg.det(arm.jacobian(np.radians(student.angles), "tip")) * side < 0, 8)
    assert student["alarms/singular"] == 1


def test_the_reach_alarm_the_soft_stop_and_the_hard_stop_come_in_turn_and_direct_drives_out():
    student = Student(start=[0, 70, -70, -105, 0, 0])
    student.enter("orb_unl")
    student.set(rates=[0, 0, 0, 0, 1, 0])
    for alarm, angle in [("reach_limit", -114.4), ("soft_stop", -116.4)]:
        student.until(lambda alarm=alarm: student["alarms/" + alarm])
        assert student.angles[3] == pytest.approx(angle, abs=0.25)
    student.wait(5)
    student.enter("end_eff")
    assert (student["mode"], student["lights/at_rest"], student["reach"][3]) == (0, 1, -1)
    assert student.angles[3] > -118.5
    student.set(mode=11, joint=4, drive=-1, brakes=1)
    student.wait(10)
    assert (student["alarms/hard_stop"], student["alarms/count"]) == (1, 3)
    assert -121.4 < student.angles[3] < -121.39
    student.drive("wrist_pitch", -110)
    student.enter("end_eff")
    assert student["modes/end_eff"] == 1


def test_brakes_safing_and_rate_hold():
    student = Student(start=AWAY)
    student.set(mode=6)
    student.press("enter")
    assert student["mode"] == 0
    student.enter("orb_unl")
    student.set(rates=[0, 0, 0.1, 0, 0, 0])
    student.wait(0.2)
    student.press("rate_hold")
    student.set(rates=[0] * 6)
    student.wait(3)
    assert student["velocity"][2] == pytest.approx(-2.4 * INCH, rel=1e-3)
    student.set(safing=1)
    student.wait(2)
    student.set(safing=0)
    student.enter("orb_unl")
    assert (student["mode"], student["lights/at_rest"], student["lights/rate_hold"]) == (0, 1, 0)
    student.set(safing=-1)
    student.enter("orb_unl")
    assert student["mode"] == 6


def test_a_typed_pose_is_checked_and_then_reached_on_a_straight_line():
    student, goal = Student(start=AWAY), [-1000, -40, -640, 280, 10, 350]
    student.item(18, -2000, *goal[1:])
    student.item(25)
    student.enter("opr_cmd")
    assert (student["display/items"][25], student["lights/ready"]) == (-1, 0)
    student.item(18, goal[0])
    student.item(25)
    start, places = student.position, []
    student.press("proceed")
    student.wait(5)
    student.press("stop")
    student.rest()
    assert student["lights/ready"] == 1
    student.press("proceed")
    student.until(lambda: places.append(student.position) or not student["lights/in_progress"])
    student.rest()
    way = (goal[:3] - start) / np.linalg.norm(goal[:3] - start)
    assert np.linalg.norm(np.cross(places - start, way), axis=1).max() < 0.1
    assert [*student.position, *np.degrees(student["attitude"])] == pytest.approx(goal, abs=0.01)


def test_a_stored_sequence_begins_near_its_first_point_and_waits_at_a_pause():
    for start, is_ready in [(AWAY, 0), ([0, 25, -25, 5, 0, 0], 1)]:
        student = Student(start=start)
        student.item(14, 1)
        student.enter("auto_2")
        assert student["lights/ready"] == is_ready
    for point, place in [(3, [-1000, -40, -640]), (4, [-960, 0, -540])]:
        student.press("proceed")
        student.until(lambda: not student["lights/in_progress"])
        student.rest()
        assert (student["display/last_point"], student["lights/ready"]) == (point, point == 3)
        assert student.position == pytest.approx(place, abs=0.01)
    assert student["contacts"] == student["alarms/count"] == 0


@pytest.mark.parametrize(
    "entry",
    [
        (3, 3),
        (3, 1.5),
        (3,),
        (99, 1),
        (-1,),
        (7, 1),
        (13, 2),
        (17, 0),
        (21, 360),
        (22, 180),
        (18, 1, 2, 3, 400),
        (24, 1, 1),
        (25, 1),
    ],
    ids=str,
)
def test_a_wrong_entry_gets_the_error_line_and_changes_nothing(entry):
    student = Student(start=AWAY)
    student.item(18, -1000, -40, -640, 280, 0, 0)
    student.item(25)
    before = student["display/items"]
    student.item(*entry)
    assert (student["display/error"], list(student["display/items"])) == (1, list(before))
    student.item(8)
    assert (student["display/error"], *student["display/items"][7:9]) == (0, 0, 1)


def test_the_coarse_rate_counts_as_speeding_only_near_a_berth_and_the_point_stays_while_it_moves():
    student = Student("lesson-berth")
    student.item(3, 1)
    student.enter("orb_ld")
    student.carry_to([-1000, 0, -520], [0, 0, 0])
    student.set(**{"latches/telescope": 1}, rates=[0, 0, -1, 0, 0, 0])
    student.until(lambda: student["speeding"])
    assert student.position[2] == pytest.approx(-424, abs=0.3)
    student.item(3, 2)
    assert (student["display/error"], student["display/items"][3]) == (1, 1)
    student.carry_to([-1000, 0, -400], [0, 0, 0])
    student.wait(5)
    assert (student["payloads/telescope/ready"], student["payloads/telescope/latches"]) == (5, 0)


def test_the_signed_attitude_does_not_wrap_at_zero():
    assert np.degrees(Student(start=[0, 25, -25, 5, 0, 0])["signed_attitude"]) == pytest.approx(
        [4.72, 1.67, -0.07], abs=0.01
    )


def test_each_of_two_arms_is_flown_when_it_is_selected():
    student = Student("shuttle-two-arms")
    student.set(arm=2, arm_latches=0)
    student.wait(8.1)
    assert [*student.position, *student["attitude"]] == pytest.approx([-1282.5, 108, -444.765, 0, 0, 0], abs=0.01)
    student.enter("single")
    student.set(joint=2, drive=1)
    student.wait(5)
    assert student.sim["starboard/joints/shoulder_pitch/position"] > 0.1
    assert not student.angles.any()


def test_the_dynamic_arm_sways_at_its_frequency_and_turns_its_orbiter():
    student = Student("shuttle-arm-dynamic", start=[0, 30, -8, 0, 0, 0])
    student.enter("single")
    student.drive("shoulder_pitch", 40)
    sway = np.array([student.wait(0.02) or student.sim["port/tool/deflection"][2] for _ in range(1000)])
    assert np.count_nonzero(np.diff(np.sign(sway))) / 40 == pytest.approx(0.346, abs=0.05)
    assert abs(sway).max() > 0.003
    assert Rotation.from_quat(student.sim["orbiter/base/quaternion"]).magnitude() > 3e-4
    assert student["alarms/count"] == 0


def test_a_load_that_overpowers_the_dynamic_arm_is_brought_to_rest_and_not_swung_back():
    student = Student("shuttle-arm-dynamic", start=AWAY, **LOADED, **{"objects.telescope.velocity": [0, 0, 0.12]})
    student.wait(30)
    forced = student.angles
    student.wait(20)
    assert abs(forced - AWAY).max() > 1
    assert student.angles == pytest.approx(forced, abs=0.1)
    assert student["alarms/count"] == 1
