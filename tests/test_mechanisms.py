"""Robots under constraints: closed chains, stops, grippers, wheels and bolts."""

import mujoco
import numpy as np
import pytest
import robsim
from rigs import JOINT, move, rig
from scenes import CUBE, FLOOR, G, body, energy, fixed, unsolved
from scipy.optimize import brentq

CRANK, COUPLER, ROCKER, GROUND = 0.1, 0.35, 0.25, 0.3
PUMA = """
[robots.arm]
model = "puma560"
base.position = [0, 0, 0.6718]
start = { shoulder = "60 deg", elbow = "-160 deg", wrist_bend = "-80 deg" }
"""
JAWS = "gripper = { type = 'jaws', opening = '8 cm', force = '20 N', friction = 0.6 }\n"


def bar(name, parent, at, length, drive="drive = 'none'", start=0):
    shapes = f"[{{ box = [{length}, 0.01, 0.02], position = [{length / 2}, 0, 0] }}]"
    link = f"{{ name = '{name}', mass = {2 * length}, shapes = {shapes} }}"
    return (
        f"[[joints]]\nname = '{name}'\nparent = '{parent}'\nposition = [{at}, 0, 0]\naxis = [0, -1, 0]\n"
        f"start = {start}\n{drive}\nlink = {link}\n"
    )


def four_bar(scenario, rest, drive="drive = 'none'", robot=""):
    bars = bar("crank", "base", 0, CRANK, drive, 1) + bar("coupler", "crank", CRANK, COUPLER, start=-0.5)
    bars += bar("rocker", "base", GROUND, ROCKER, start=1.2)
    pin = (
        f"between = ['coupler', 'rocker']\nposition = [{COUPLER}, 0, 0]\n"
        f"other_position = [{ROCKER}, 0, 0]\naxis = [0, 1, 0]"
    )
    scenario(f"{bars}[closures.pin]\n{pin}", "linkage.toml")
    return scenario(f"{rest}\n[robots.m]\nmodel = 'linkage.toml'\nself_collision = false\n{robot}")


def ends(run):
    crank, coupler, rocker = (run[f"m/joints/{own}/position"] for own in ("crank", "coupler", "rocker"))
    return CRANK * np.exp(1j * crank) + COUPLER * np.exp(1j * (crank + coupler)), GROUND + ROCKER * np.exp(1j * rocker)


@pytest.mark.parametrize("speed", [0, 12])
def test_a_swinging_four_bar_stays_closed_for_a_minute(scenario, speed):
    run = robsim.run(four_bar(scenario, "duration = 60", robot=f"start_velocity.crank = {speed}"))
    assert np.abs(np.subtract(*ends(run))).max() < 1e-6
    assert run["m/closures/pin/gap"] == pytest.approx(np.abs(np.subtract(*ends(run))), abs=1e-12)
    gained = (energy(run) - energy(run)[0]) / run["world/kinetic_energy"].max()
    assert -0.005 < gained.min() < gained.max() < 5e-4
    assert np.ptp(run["m/joints/crank/position"]) > 3


def test_a_driven_four_bar_takes_the_torque_that_its_energy_says(scenario):
    task = "task = [{ do = 'joint_rates', rates.crank = 10, time = 2 }]"
    run = robsim.run(four_bar(scenario, task, drive=""))
    power = np.diff(energy(run)) / 1e-3
    assert run["m/joints/crank/effort"][:-1] * 10 == pytest.approx(power, abs=0.002 * np.abs(power).max())
    assert np.abs(np.subtract(*ends(run))).max() < 1e-6
    crank = CRANK * np.exp(1j * run["m/joints/crank/position"][-1])
    rocker = brentq(lambda own: abs(GROUND + ROCKER * np.exp(1j * own) - crank) - COUPLER, 0.3, 2.8)
    assert run["m/joints/rocker/position"][-1] == pytest.approx(rocker, abs=1e-5)


def test_a_chain_that_cannot_close_and_analyses_that_cannot_have_one_are_refused(scenario):
    with pytest.raises(robsim.InputError, match="cannot be closed"):
        robsim.run(four_bar(scenario, "duration = 1", robot="joints.rocker.position = [1, 0, 0]"))
    file = four_bar(scenario, "", drive="drive.controller.kp = 10")
    for analysis in (robsim.margins, robsim.size):
        with pytest.raises(robsim.InputError, match="closed chain"):
            analysis(file)


def test_a_chain_from_mjcf_moves_as_in_mujoco(scenario, tmp_path, robsim_cli):
    rod = (
        "<joint name='{}' axis='0 1 0'/>"
        "<geom type='capsule' size='0.01' fromto='0 0 0 {}' contype='0' conaffinity='0'/>"
    )
    xml = f"""<mujoco><option timestep='2e-5' integrator='RK4'/><worldbody>
    <body name='a'>{rod.format("a", "0.1 0 -0.2")}
    <body name='b' pos='0.1 0 -0.2'>{rod.format("b", "0.3 0 0.02")}</body></body>
    <body name='c' pos='0.25 0 0'>{rod.format("c", "0.15 0 -0.18")}</body></worldbody>
    <equality><connect body1='b' body2='c' anchor='0.3 0 0.02' solref='4e-4 1' solimp='0.999 0.999 1'/>
    </equality></mujoco>"""
    (tmp_path / "chain.xml").write_text(xml)
    model = mujoco.MjModel.from_xml_string(xml)
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, 50_000)
    assert robsim_cli("convert", tmp_path / "chain.xml", tmp_path / "chain.toml").returncode == 0
    for file in ("chain.xml", "chain.toml"):
        passive = "drives = { a = 'none', b = 'none', c = 'none' }"
        run = robsim.run(scenario(f"duration = 1\n[robots.m]\nmodel = '{file}'\n{passive}"))
        assert [run[f"m/joints/{own}/position"][-1] for own in "abc"] == pytest.approx(data.qpos, abs=1e-3)


def test_a_passive_joint_comes_to_rest_on_its_stop(scenario):
    robot = "joints.shaft.limits.position = [-0.5, 1]\ndrives.shaft = 'none'"
    file = rig(scenario, "", "duration = 2", lever=0.5, robot=robot)
    file.write_text(file.read_text().replace("[robots.rig.drives.shaft]", ""))
    run = robsim.run(file)
    assert run.summary["passed"]
    assert run[JOINT + "position"].min() == pytest.approx(-0.5, abs=1e-8)
    assert run[JOINT + "position"][-1] == pytest.approx(-0.5, abs=1e-8)
    assert abs(run[JOINT + "reaction/ty"][-1]) == pytest.approx(G * 0.5 * np.cos(0.5), rel=1e-6)
    assert run[JOINT + "effort"][-1] == 0


def test_a_servo_that_overshoots_meets_its_stop_and_fails(scenario):
    run = robsim.run(
        rig(
            scenario,
            "controller = { kp = 100, kd = 6 }",
            move(0.9, 3, "step"),
            robot="joints.shaft.limits.position = [0, 1]",
        )
    )
    assert run[JOINT + "position"].max() == pytest.approx(1, abs=1e-8)
    assert ["meets its stop at 57.3 deg" in own for own in run.summary["failures"]] == [True]
    assert run.summary["audit"]["energy"]["error"] < 1e-9 * run.summary["audit"]["energy"]["scale"]


def picking(scenario, mass, gripper=JAWS, more=""):
    part = body("part", "{ box = [0.04, 0.04, 0.04] }", [0.6, -0.25, 0.42], f"mass = {mass}")
    steps = [
        "do = 'move_tool'\nto.position = [0.6, -0.25, 0.42]\ntime = 1.5",
        "do = 'grasp'\nobject = 'part'\ntime = 0.6",
        "do = 'move_tool'\nby.position = [0, 0, 0.1]\ntime = 1.5",
        "do = 'move_joints'\nby.waist = 0.5\ntime = 1",
        "do = 'wait'\ntime = 0.3",
        "do = 'move_tool'\nby.position = [0, 0, -0.1]\ntime = 1.5",
        "do = 'release'\ntime = 0.5",
        "do = 'move_tool'\nby.position = [0, 0, 0.1]\ntime = 0.5",
    ]
    sensor = "sensors.wrist = { type = 'force', link = 'flange' }\n"
    table = fixed("table", "{ box = [0.4, 1, 0.4] }", [0.65, 0, 0.2])
    return scenario(PUMA + gripper + sensor + more + table + part + "".join(f"[[task]]\n{own}\n" for own in steps))


@pytest.mark.parametrize("analysis", [robsim.run, robsim.size])
def test_jaws_carry_a_part_by_friction(scenario, analysis):
    summary = analysis(picking(scenario, 1.5)).summary
    assert summary["passed"], summary["failures"]
    assert summary["robots"]["arm"]["joints"]["jaw"]["peak_effort"] == pytest.approx(40)


def test_the_fingers_the_wrist_and_the_base_feel_the_part(scenario):
    run, held = robsim.run(picking(scenario, 1.5)), 4850
    finger = run["arm/links/left_finger/contact"][held]
    assert np.hypot(*finger[:2]) == pytest.approx(20, rel=1e-3)
    assert finger[2] == pytest.approx(-0.75 * G, rel=0.02)
    for signal in ("arm/sensors/wrist/fz", "arm/base/reaction/fz"):
        assert run[signal][held] - run[signal][1520] == pytest.approx(1.5 * G, rel=2e-3)
    slip = (run["part/position"] - run["arm/tool/position"])[2100:6300]
    assert np.abs(slip).max() < 5e-6
    assert run["part/position"][-1] == pytest.approx(
        [*np.array([[np.cos(0.5), -np.sin(0.5)], [np.sin(0.5), np.cos(0.5)]]) @ [0.6, -0.25], 0.42], abs=1e-4
    )


@pytest.mark.parametrize(("mass", "words"), [(2.5, "has lost its grip on `part`")])
def test_a_part_that_is_too_heavy_slips_out(scenario, mass, words):
    assert words in robsim.run(picking(scenario, mass)).summary["failures"][0]
    missed = robsim.run(picking(scenario, 1), set={"objects.part.position": [0.7, 0, 0.42]})
    assert "closed without gripping `part`" in missed.summary["failures"][0]


def test_servos_with_flexible_gears_carry_it_too(scenario):
    law = "control = { law = 'computed_torque', bandwidth = '8 Hz', integral = 10 }\n"
    gears = "".join(
        f"drives.{own}.gear = {{ stiffness = 2e5, damping = 100 }}\n" for own in ("waist", "shoulder", "elbow")
    )
    run = robsim.run(picking(scenario, 0.5, more=law + gears))
    assert run.summary["passed"], run.summary["failures"]
    assert run["part/position/z"].max() > 0.515
    assert run.summary["audit"]["energy"]["error"] < 1e-3 * run.summary["audit"]["energy"]["scale"]


def test_the_casting_is_set_on_the_shelf_which_then_bears_it():
    run = robsim.run("pick-and-place")
    assert run.summary["passed"]
    assert run.summary["contact"]["bodies"]["casting"]["touched"][-1] == "shelf"
    assert run["casting/contact/fz"][[500, 4000, -1]] == pytest.approx([2 * G, 0, 2 * G], abs=1e-4)


def test_what_a_latch_picks_up_askew_stays_where_it_is(scenario):
    file = scenario(
        PUMA.replace("-80 deg", "-50 deg") + "[[task]]\ndo = 'grasp'\nobject = 'part'\ntime = 0.1\n" + body("part")
    )
    tool = robsim.Simulation.load(file, set={"objects.part.position": [2, 0, 0], "task": []})["arm/tool/position"]
    run = robsim.run(
        file,
        set={
            "objects.part.position": [float(own) for own in tool + np.array([0.05, 0, -0.055])],
            "robots.arm.links.link6.shapes": [],
        },
    )
    assert np.ptp(run["part/position"], axis=0).max() < 1e-12
    assert np.ptp(run["part/quaternion"], axis=0).max() < 1e-12


@pytest.mark.parametrize("speed", [5e-4, 0.05])
@pytest.mark.parametrize("target", ["object", "robot"])
def test_capturing_a_free_flyer_conserves_momentum(scenario, speed, target):
    chaser = (
        "world.gravity = 0\n[robots.bus]\nmodel = 'satellite'\nbase = 'free'\n[robots.arm]\n"
        "model = 'arm6'\nbase.on = 'bus/deck'\nstart.shoulder = 0.6\n"
    )
    tool = robsim.Simulation.load(scenario(chaser))["arm/tool/position"]
    place = (
        f"position = {[float(own) for own in tool + np.array([0.065, 0, 0.045])]}\n"
        f"velocity = [0, {speed}, 0]\nangular_velocity = [{speed}, 0, {speed}]"
    )
    scenario("[base]\nmass = 200\ninertia = [20, 25, 30]\nshapes = [{ sphere.radius = 0.075 }]", "target.toml")
    other = f"[objects.sat]\nshape.sphere.radius = 0.075\nmass = 200\ninertia = [20, 25, 30]\n{place}"
    other = (
        other if target == "object" else f"[robots.sat]\nmodel = 'target.toml'\n[robots.sat.base]\nfree = true\n{place}"
    )
    run = robsim.run(scenario(f"{chaser}{other}\n[[task]]\ndo = 'grasp'\nobject = 'sat'\ntime = 6"))
    momentum = run["world/momentum"]
    assert np.abs(momentum - momentum[0]).max() < 1e-5 * np.abs(momentum[0]).max()
    spin = run["sat/velocity" if target == "object" else "sat/base/velocity"][-1, 3:]
    assert spin == pytest.approx(run["bus/base/velocity"][-1, 3:], abs=0.1 * speed)
    assert np.linalg.norm(run["bus/base/velocity"][-1]) > 0.1 * speed


def test_two_arms_share_a_load_and_strain_it_when_they_disagree(scenario):
    slide = "[[joints]]\nname = 'lift'\ntype = 'prismatic'\nlink = { name = 'tool', mass = 1 }"
    scenario(slide, "lift.toml")
    arms = "".join(
        f"[robots.{name}]\nmodel = 'lift.toml'\nbase.position = [{x}, 0, 0]\n"
        f"gripper = {{ type = 'latch', stiffness = [1e5, 1e-3] }}\n"
        f"[[task]]\ndo = 'grasp'\nrobot = '{name}'\nobject = 'beam'\n"
        for name, x in [("left", -0.25), ("right", 0.75)]
    )
    beam = body("beam", "{ box = [1.5, 0.05, 0.05] }", more="mass = 10")
    run = robsim.run(scenario(f"duration = 3\n{beam}{arms}"))
    assert [run[f"{own}/joints/lift/effort"][-1] / G - 1 for own in ("left", "right")] == pytest.approx(
        [7.5, 2.5], rel=1e-4
    )
    rigid = {f"robots.{own}.gripper": {"type": "latch"} for own in ("left", "right")}
    file = scenario(
        f"duration = 3\n{beam}{arms.replace(', stiffness = [1e5, 1e-3]', '')}[[task]]\n"
        "do = 'move_joints'\nrobot = 'right'\nby.lift = 1e-5\ntime = 1"
    )
    assert robsim.run(file, set=rigid)["right/joints/lift/effort"][-1] == pytest.approx(G + 100, rel=1e-4)


def cart(scenario, rest, drive=""):
    shape = "[{ cylinder = { radius = 0.1, length = 0.04 }, rpy = ['90 deg', 0, 0] }]"
    wheels = "".join(
        f"[[joints]]\nname = '{name}'\nparent = 'base'\nposition = [{x}, {y}, 0]\naxis = [0, 1, 0]\n"
        f"{drive}\nlink = {{ mass = 1, shapes = {shape} }}\n"
        for name, x, y in [("fl", 0.2, 0.2), ("fr", 0.2, -0.2), ("rl", -0.2, 0.2), ("rr", -0.2, -0.2)]
    )
    scenario(f"[base]\nmass = 16\nshapes = [{{ box = [0.5, 0.3, 0.1] }}]\n{wheels}", "cart.toml")
    return scenario(f"{rest}\n[robots.cart]\nmodel = 'cart.toml'\nbase = {{ free = true, position = [0, 0, 0.1] }}")


def test_wheels_drive_a_cart_until_they_spin(scenario):
    for gain, acceleration in [(20, 2), (100, 0.5 * G)]:
        rates = ", ".join(f"{own} = [0, {gain}]" for own in ("fl", "fr", "rl", "rr"))
        run = robsim.run(cart(scenario, f"{FLOOR}\ntask = [{{ do = 'joint_rates', time = 1, rates = {{ {rates} }} }}]"))
        assert run["cart/base/position"][-1] == pytest.approx([acceleration / 2, 0, 0.1], abs=3e-3)
        torque = sum(run[f"cart/joints/{own}/effort"][500] for own in ("fl", "fr", "rl", "rr"))
        assert torque == pytest.approx(20 * acceleration * 0.1 + 4 * 0.005 * gain, rel=1e-3)
        assert unsolved(run) == 0


def test_a_cart_rolls_down_a_slope_unless_its_wheels_have_friction(scenario):
    world = f"duration = 2\nworld = {{ floor = true, gravity = [1, 0, {-G}] }}"
    run = robsim.run(cart(scenario, world, "drive = 'none'"))
    assert run["cart/base/position/x"][-1] == pytest.approx(2 * 20 / 22, rel=1e-3)
    run = robsim.run(cart(scenario, world, "drive = { actuator = 'none', friction.coulomb = 0.55 }"))
    assert abs(run["cart/base/position/x"][-1]) < 1e-5


def bolted(scenario, step, wrench=40):
    scenario("[[joints]]\nname = 'roll'\nlink = { name = 'tool', mass = 1, inertia = [0.01, 0.01, 0.01] }", "post.toml")
    bolt = (
        "position = [0, 0, 0.05]\naxis = [0, 0, -1]\nholds = 'lid'\ndiameter = '8 mm'\n"
        "pitch = '1.25 mm'\npreload = '10 kN'\nbreakaway = '25 N*m'\nrunning_torque = 0.5"
    )
    robot = f"model = 'post.toml'\nbase.position = [0, 0, 0.05]\nwrench = {{ torque = {wrench}, speed = '120 rpm' }}"
    task = f"[[task]]\ndo = 'wait'\ntime = 0.1\n[[task]]\nbolt = 'b'\n{step}\n[[task]]\ndo = 'wait'\ntime = 0.1"
    return scenario(f"[robots.r]\n{robot}\n{body('lid', CUBE, [0, 0, 0.1])}[bolts.b]\n{bolt}\n{task}")


def test_a_bolt_breaks_away_backs_out_and_lets_go(scenario):
    run = robsim.run(bolted(scenario, "do = 'unscrew'"))
    assert run.summary["passed"], run.summary["failures"]
    assert run["b/torque"].max() == pytest.approx(25)
    assert np.abs(run["r/joints/roll/effort"]).max() == pytest.approx(25)
    assert (run["b/preload"][0], run["b/preload"][1000], run["b/torque"][1000]) == pytest.approx((1e4, 0, 0.5))
    out = np.argmax(run["b/travel"] >= 0.008)
    assert run.time[out] == pytest.approx(0.1 + 8 / 1.25 / 2, abs=0.005)
    assert run["lid/position/z"][out - 1] == pytest.approx(0.1, abs=1e-6)
    assert run["lid/velocity/vz"][out + 50] == pytest.approx(-0.05 * G, abs=0.02)
    assert "its wrench stalls at 20 N·m" in robsim.run(bolted(scenario, "do = 'unscrew'", 20)).summary["failures"][0]


def test_a_bolt_is_tightened_to_the_preload_of_the_handbooks(scenario):
    run = robsim.run(bolted(scenario, "do = 'tighten'\ntorque = 30"))
    assert run.summary["passed"], run.summary["failures"]
    # T = F (0.16 P + 0.58 µ d2 + µ r), with the pitch diameter of an M8 and the mean radius under its head.
    assert run["b/preload"][-1] == pytest.approx(29.5 / (0.16 * 1.25e-3 + 0.14 * (0.58 * 7.188e-3 + 5.2e-3)), rel=0.03)


def test_an_arm_that_is_driven_into_a_table_or_itself_fails_and_says_where(scenario):
    task = "[[task]]\ndo = 'move_tool'\nto.position = [0.6, -0.25, 0.39]\ntime = 2\n"
    file = scenario(PUMA + fixed("table", "{ box = [0.4, 1, 0.4] }", [0.65, 0, 0.2]) + task)
    assert any("`arm/link6` is pressed 0.01 m into `table`" in own for own in robsim.size(file).summary["failures"])
    assert any("held back by its effort limit" in own for own in robsim.run(file).summary["failures"])
    fold = (
        "[robots.arm]\nmodel = 'arm6'\n{}\n[[task]]\ndo = 'move_joints'\n"
        "to = {{ shoulder = 0.5, elbow = -2.75, wrist_bend = -1.5 }}\ntime = 2"
    )
    assert "is pressed" in robsim.run(scenario(fold.format(""))).summary["failures"][0]
    assert robsim.run(scenario(fold.format("self_collision = false"))).summary["passed"]
    assert robsim.run(
        scenario(
            "exclusions = [['arm', 'arm/turret'], ['arm/base', 'arm'], ['arm/upper_arm', 'arm']]\n" + fold.format("")
        )
    ).summary["passed"]


def test_a_closure_that_is_pulled_apart_fails_the_run(scenario):
    steps = (
        "task = [{ do = 'move_joints', by.waist = 0.01, time = 0.1 }]\n"
        "closures.pin = { between = ['arm/flange', 'wall'], type = 'ball' }\n"
    )
    summary = robsim.size(scenario(steps + "robots.arm.model = 'arm6'\n" + fixed("wall", CUBE, [2, 0, 0]))).summary
    assert any("the closure `pin` is pulled" in own for own in summary["failures"])


def test_a_limit_that_a_collision_breaks_names_it(scenario):
    steps = "task = [{ do = 'move_joints', by.waist = 0.6, time = 1 }]\n"
    run = robsim.run(scenario(steps + PUMA + fixed("post", "{ box = [0.1, 0.1, 2] }", [0.55, 0.15, 1])))
    assert any("held back by its effort limit" in own and "meets `post`" in own for own in run.summary["failures"])


def test_a_part_that_is_pressed_into_a_soft_sheet_fails_the_run(scenario):
    sheet = fixed("sheet", "{ box = [1, 1, 0.006] }", [0, 0, -0.003], "stiffness = 500")
    summary = robsim.run(scenario("duration = 0.5\n" + sheet + body("block", CUBE, [0, 0, 0.05]))).summary
    assert "`block` is pressed" in summary["failures"][0]


def test_the_slip_that_jaws_allow_can_be_set(scenario):
    lost = [
        robsim.run(picking(scenario, 2.5), set={"robots.arm.gripper.slip": own}).summary["duration"]
        for own in (0.001, 0.01)
    ]
    assert lost[0] < lost[1] < 4


def test_a_bolt_that_is_out_or_would_get_no_preload_is_not_tightened(scenario):
    with pytest.raises(robsim.InputError, match="just to turn"):
        robsim.run(bolted(scenario, "do = 'tighten'\ntorque = 0.4"))
    run = robsim.run(
        bolted(
            scenario,
            (
                "do = 'tighten'\ntorque = 20\n[[task]]\ndo = 'unscrew'\n"
                "bolt = 'b'\n[[task]]\nbolt = 'b'\ndo = 'tighten'\ntorque = 20"
            ),
        )
    )
    assert (run.summary["outcome"], run.summary["steps"][-1]["outcome"]) == ("task_failed", "failed")
