"""Each control law does what its equations say."""

import control
import numpy as np
import pytest
import robsim
import scipy
from rigs import ARM_JOINTS, ARM_START, JOINT, arm, move, of_joints, rig, rms

SWING = (
    "task = [{ do = 'move_joints', by = { waist = 0.8, shoulder = 0.4, elbow = 0.6, wrist_bend = -0.5 }, time = 1 }]"
)
FINE = "step = '0.2 ms'\n"


def push(force, rest=""):
    return f"forces.push = {{ on = 'arm', force = {force}{rest} }}\n"


def shift(run):
    return run["arm/tool/position"] - run["arm/tool/position"][0]


def test_feed_forward_takes_away_the_lag(scenario):
    drive, task = "friction.viscous = 3\ncontroller = { kp = 100, kd = 20", move(1, 1)
    plain = robsim.run(rig(scenario, drive + " }", task))
    ahead = robsim.run(rig(scenario, drive + ", feedforward = { velocity = 3, acceleration = 1 } }", task))
    assert np.abs(ahead[JOINT + "error"]).max() < 0.01 * np.abs(plain[JOINT + "error"]).max()


def test_a_cascade_is_its_transfer_function_and_keeps_its_speed_limit(scenario):
    drive = "controller = { kp = 5, speed = { kp = 30, ki = 100 } }"
    run, s = robsim.run(rig(scenario, drive, FINE + move(0.1, 2, "step"))), control.tf("s")
    expected = control.step_response(control.feedback(5 * control.feedback((30 + 100 / s) / s) / s), run.time).outputs
    assert np.abs(run[JOINT + "position"] - 0.1 * expected).max() < 1e-4
    run = robsim.run(rig(scenario, drive.replace("100", "100, limit = 0.5"), move(1, 4, "step")))
    assert run[JOINT + "velocity"][1500] == pytest.approx(0.5, rel=0.01)
    assert run.summary["passed"]


def test_gravity_compensation_holds_the_arm_and_a_wrong_model_does_not(scenario):
    file = arm(scenario, "payload = 2\ncontrol.law = 'gravity'")
    assert np.abs(shift(robsim.run(file))).max() < 1e-9
    assert shift(robsim.run(file, set={"robots.arm.control.model.payload": 1.9, "duration": 0.2}))[-1, 2] < -1e-3


def test_computed_torque_gives_each_joint_its_own_second_order_error(scenario):
    law = "control = { law = 'computed_torque', bandwidth = '10 rad/s', damping = 0.5 }"
    run = robsim.run(arm(scenario, law, FINE + SWING.replace("time = 1", "time = 1, profile = 'step'")))
    expected = 1 - control.step_response(control.tf([100], [1, 10, 100]), run.time).outputs
    assert np.abs(of_joints(run, "error") - np.outer(expected, [0.8, 0.4, 0.6, 0, -0.5, 0])).max() < 5e-3
    assert np.abs(of_joints(robsim.run(arm(scenario, law, FINE + SWING)), "error")).max() < 2e-4


def test_computed_torque_with_a_wrong_model_droops_as_predicted_unless_it_integrates(scenario):
    file = arm(scenario, "payload = 0.01\ncontrol = { law = 'computed_torque', bandwidth = 40, model.payload = 0 }")
    robot = robsim.Robot.load("arm6")
    weight = robot.jacobian(ARM_START, "flange")[2] * 0.01 * 9.81
    expected = np.linalg.solve(1600 * robot.mass_matrix(ARM_START), weight)
    assert of_joints(robsim.run(file), "error")[-1] == pytest.approx(expected, abs=0.01 * np.abs(expected).max())
    assert np.abs(of_joints(robsim.run(file, set={"robots.arm.control.integral": 20}), "error")[-1]).max() < 1e-8


def test_the_lqr_gain_is_scipys(scenario):
    law = "control = { law = 'lqr', rate = 500, weights = { position = 1e4, velocity = 1, effort = { waist = 3 } } }"
    rotors = "gear.ratio = 100\nmotor.rotor_inertia = 1e-5"
    run = robsim.run(arm(scenario, law, SWING, lambda _: rotors))
    robot, rest = robsim.Robot.load("arm6"), np.zeros(6)
    by_position, _, mass = robot.inverse_dynamics_derivatives(ARM_START, rest, rest)
    inverse, zeros = np.linalg.inv(mass + 0.1 * np.eye(6)), np.zeros((6, 6))
    a, b = np.block([[zeros, np.eye(6)], [-inverse @ by_position, zeros]]), np.vstack([zeros, inverse])
    a, b, *_ = scipy.signal.cont2discrete((a, b, np.eye(12), 0), 0.002)
    q, r = np.diag([1e4] * 6 + [1.0] * 6), np.diag([3.0] + [1.0] * 5)
    x = scipy.linalg.solve_discrete_are(a, b, q, r)
    expected = np.linalg.solve(r + b.T @ x @ b, b.T @ x @ a)
    assert np.abs(np.array(run.summary["designs"][0]["gain"]) - expected).max() < 1e-8 * np.abs(expected).max()
    assert np.abs(of_joints(run, "error")).max() < 1e-3


def test_an_lqr_balances_a_pole_on_a_cart(scenario):
    joints = (
        "[[joints]]\nname = 'cart'\ntype = 'prismatic'\naxis = [1, 0, 0]\nlink.mass = 1\nlink.inertia = [1, 1, 1]\n"
    )
    joints += "[[joints]]\nname = 'pole'\naxis = [0, 1, 0]\ndrive = 'none'\n"
    scenario(joints + "link = { mass = 0.3, center = [0, 0, 0.5], inertia = [0.02, 0.02, 0.001] }", "cart.toml")
    law = "control = { law = 'lqr', weights = { position = 100, velocity = 1 } }"
    file = scenario(f"duration = 8\n[robots.arm]\nmodel = 'cart.toml'\nstart_velocity.pole = 0.5\n{law}")
    angle = np.abs(robsim.run(file)["arm/joints/pole/position"])
    assert angle.max() > 0.01
    assert angle[-500:].max() < 1e-4
    summary = robsim.margins(file).summary
    assert summary["stable"]
    assert summary["robots"]["arm"]["joints"]["cart"]["phase_margin_deg"] > 59


def test_operational_space_control_decouples_the_tool(scenario):
    start = {
        "robots.arm.start_velocity": dict(
            zip(
                ARM_JOINTS,
                np.linalg.solve(robsim.Robot.load("arm6").jacobian(ARM_START, "flange"), [0.3, 0, 0, 0, 0, 0]),
                strict=True,
            )
        )
    }
    run = robsim.run(
        arm(scenario, "control = { law = 'operational_space', bandwidth = 10 }", FINE + "duration = 1"), set=start
    )
    expected = np.outer(0.3 * run.time * np.exp(-10 * run.time), [1, 0, 0])
    assert np.abs(shift(run) - expected).max() < 3e-5


def test_impedance_gives_way_by_force_over_stiffness(scenario):
    law = "control = { law = 'impedance', stiffness = [500, 1000, 2000, 5, 5, 5] }"
    run = robsim.run(arm(scenario, law, FINE + "duration = 8\n" + push([10, 10, -10])))
    assert shift(run)[-1] == pytest.approx([0.02, 0.01, -0.005], rel=1e-3)
    assert run.summary["passed"]


WRIST = "sensors.wrist = { type = 'force', link = 'flange', delay = '1 ms' }\n"


def test_admittance_moves_the_tool_as_its_mass_damper_and_spring(scenario):
    law = "control = { law = 'admittance', sensor = 'wrist', mass = [5, 'none'], "
    law += "viscosity = [20, 0], stiffness = [200, 0] }"
    run = robsim.run(arm(scenario, WRIST + law, "duration = 3\n" + push([0, 10, 0])))
    expected = control.step_response(control.tf([10], [5, 20, 200]), run.time).outputs
    assert np.abs(shift(run) - np.outer(expected, [0, 1, 0])).max() < 5e-4
    assert run["arm/control/force"][-1] == pytest.approx([0, 10, 0, 0, 0, 0], abs=1e-6)


def test_hybrid_control_presses_on_a_table_while_it_slides_over_it(scenario):
    height = robsim.Robot.load("arm6").pose(ARM_START, "flange")[2, 3] - 0.001
    table = (
        f"[blocks.table]\ninput = {{ 'arm/tool/position/z' = -1e4, 'arm/tool/velocity/vz' = -50 }}\n"
        f"offset = {1e4 * height}\nlimits = [0, 'none']\noutput = 'push/force/z'\n"
    )
    law = "control = { law = 'hybrid', sensor = 'wrist', force.z = '-20 N', bandwidth = '4 Hz' }"
    task = "task = [{ do = 'wait', time = 2 }, { do = 'move_tool', by.position = [-0.1, 0.1, 0], time = 2 }]\n"
    file = arm(
        scenario, WRIST + law, task + push([0, 0, 0]) + table, lambda _: "gear.ratio = 100\nmotor.rotor_inertia = 3e-5"
    )
    run = robsim.run(file)
    assert np.abs(run["push/force/z"][2000:] - 20).max() < 0.2
    assert shift(run)[-1, :2] == pytest.approx([-0.1, 0.1], abs=2e-3)


def redundant(scenario, goals):
    """A planar arm of four joints, whose tool holds still."""
    joint = "[[joints]]\nname = 'j{}'\nposition = [{}, 0, 0]\nlimits.position = [-2, 2]\n"
    joint += "link = {{ mass = 1, inertia = [1, 1, 1] }}\n"
    tool = "[[joints]]\nname = 'end'\ntype = 'fixed'\nposition = [0.3, 0, 0]\nlink.name = 'tip'"
    model = scenario("".join(joint.format(index, 0.3 * (index > 0)) for index in range(4)) + tool, "planar.toml")
    start = "start = { j0 = -0.6, j1 = 0.1, j2 = 1.9, j3 = 0.1 }"
    law = f"control = {{ law = 'resolved_rate', null_space = {{ {goals} }} }}"
    run = robsim.run(scenario(f"duration = 8\n[robots.arm]\nmodel = 'planar.toml'\ntool = 'tip'\n{start}\n{law}"))
    assert np.abs(shift(run)).max() < 1e-4
    return robsim.Robot.load(model), of_joints(run, "position", ["j0", "j1", "j2", "j3"])


def test_resolved_rate_control_pursues_goals_that_leave_the_tool_where_it_is(scenario):
    assert np.ptp(redundant(scenario, "")[1], axis=0).max() < 1e-12
    assert redundant(scenario, "posture.j3 = 0.8")[1][-1, 3] == pytest.approx(0.8, abs=0.01)
    assert np.abs(redundant(scenario, "avoid_limits = true")[1][-1]).max() < 1.4
    robot, q = redundant(scenario, "avoid_singularities = true, rate = 10")

    def cost(q):
        return -np.prod(np.linalg.svd(robot.jacobian(q, "tip")[:2], compute_uv=False))

    holds = {"type": "eq", "fun": lambda own: (robot.pose(own, "tip") - robot.pose(q[0], "tip"))[:2, 3]}
    best = scipy.optimize.minimize(cost, q[-1], constraints=holds).fun
    assert cost(q[-1]) < 1.02 * cost(q[0])
    assert cost(q[-1]) == pytest.approx(best, rel=2e-3)


def square_wave(cycles):
    steps = [
        f"{{ do = 'move_joints', to.shaft = {0.1 * (index % 2 == 0)}, time = 1, profile = 'step' }}"
        for index in range(2 * cycles)
    ]
    return f"task = [{', '.join(steps)}]"


def test_a_self_tuning_controller_learns_its_plant_and_follows_its_reference_model(scenario):
    drive = "friction.viscous = 4\n"
    drive += "controller = { law = 'self_tuning', rate = 50, weight = 0, reference = { bandwidth = 10 } }"
    run = robsim.run(rig(scenario, drive, square_wave(3)))
    plant = control.c2d(control.tf([1], [1, 4, 0]), 0.02)
    found = [run[f"{JOINT}controller/{name}"][-1] for name in ["a1", "a2", "b0", "b1"]]
    assert found == pytest.approx([*-plant.den[0][0][1:], *plant.num[0][0]], rel=1e-3)
    pole = np.exp(-0.2)
    wanted = control.step_response(control.tf([(1 - pole) ** 2, 0], np.poly([pole, pole]), 0.02), np.arange(50) * 0.02)
    assert run[JOINT + "position"][4000:5000:20] == pytest.approx(0.1 * wanted.outputs, abs=2e-4)


def test_one_step_ahead_control_tracks_through_an_unannounced_load(scenario):
    drive = "friction.viscous = 4\ncontroller = { law = 'self_tuning', rate = 100 }"
    load = "forces.load = { on = 'rig', torque = [0, 5, 0], from = 1 }\n"
    file = rig(scenario, drive, load + move(1, 3))
    error = np.abs(robsim.run(file)[JOINT + "error"])
    assert error.max() < 2e-3
    assert error[1500:].max() < 1e-4
    assert "what a self-tuning controller learns" in robsim.margins(file).summary["left_out"]


def test_the_adaptive_law_learns_an_unannounced_payload():
    adaptive = robsim.run("unknown-payload")
    fixed = robsim.run("unknown-payload", set={"robots.arm.control.adaptation": 0})
    assert adaptive.summary["passed"]
    assert not fixed.summary["passed"]
    errors = [of_joints(run, "error")[-3000:] for run in (adaptive, fixed)]
    assert rms(errors[0]) < 0.1 * rms(errors[1])
    assert np.abs(errors[0]).max() < 0.1 * np.abs(errors[1]).max()
    assert adaptive["arm/control/payload"][[400, -1]] == pytest.approx([0, 2], abs=0.02)


@pytest.mark.parametrize(
    ("law", "words"),
    [
        ("law = 'computed_torqe'", "computed_torque"),
        ("law = 'computed_torque'", "bandwidth"),
        ("law = 'gravity', joints = ['elbo']", "elbow"),
        ("law = 'lqr', weights = { position = 1, effort = 0 }", "no gain holds"),
        ("law = 'impedance', stiffness = [1, 2, 3]", "two values"),
        ("law = 'admittance', sensor = 'none', mass = [1, 1]", "no force sensor"),
    ],
)
def test_a_faulty_law_is_refused(scenario, law, words):
    with pytest.raises(robsim.InputError, match=words):
        robsim.run(arm(scenario, f"control = {{ {law} }}"))
