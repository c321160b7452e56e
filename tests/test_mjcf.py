"""MJCF models against MuJoCo itself."""

import random
import re
import warnings
import xml.etree.ElementTree as ET
from importlib.metadata import distribution
from pathlib import Path

import mujoco
import numpy as np
import pytest
import robsim
from peer import assert_close, load_quietly
from scipy.spatial.transform import Rotation

FREE, BALL = int(mujoco.mjtJoint.mjJNT_FREE), int(mujoco.mjtJoint.mjJNT_BALL)
INEXACT = pytest.mark.xfail(
    raises=AssertionError, reason="off by 1.1e-9: MuJoCo drops a mesh's products of inertia below 1e-7 of its moments"
)
MARKS = {"drosophila_fused": INEXACT}


@pytest.fixture(autouse=True)
def elsewhere(monkeypatch, tmp_path):
    """MuJoCo writes a log in the working folder."""
    monkeypatch.chdir(tmp_path)


def models_of(package):
    files = (Path(file.locate()) for file in distribution(package).files if file.suffix == ".xml")
    models = (file for file in sorted(files) if re.search(r"<mujoco[\s>]", file.read_text(encoding="utf-8")))
    return [
        pytest.param(file, id=f"{package}-{file.parent.name}-{file.stem}", marks=MARKS.get(file.stem, ()))
        for file in models
    ]


def sizes(model, joint):
    return {FREE: (7, 6), BALL: (4, 3)}.get(int(model.jnt_type[joint]), (1, 1))


def joint_name(model, joint):
    """As robsim names it."""
    body = model.jnt_bodyid[joint]
    is_last = joint == model.body_jntadr[body] + model.body_jntnum[body] - 1
    link = (model.body(body).name or f"body{body}") if is_last else f"body{body}_link"
    return model.joint(joint).name or f"{link}_joint"


def joint_order(model):
    """Depth first, with siblings by the names of their first joints."""

    def key(body):
        fixed = f"{model.body(body).name or f'body{body}'}_fixed"
        return joint_name(model, model.body_jntadr[body]) if model.body_jntnum[body] else fixed

    def below(body):
        yield from range(model.body_jntadr[body], model.body_jntadr[body] + model.body_jntnum[body])
        for child in sorted(np.flatnonzero(model.body_parentid[1:] == body) + 1, key=key):
            yield from below(child)

    return list(below(0))


def compare(file, tolerance=1e-9):
    """Mass, mass matrix, bias forces and poses, at random states."""
    robot, model = load_quietly(file), mujoco.MjModel.from_xml_path(str(file))
    model.opt.gravity, model.opt.disableflags = (0, 0, -9.81), 0
    data, rng = mujoco.MjData(model), np.random.default_rng(1)
    assert robot.mass == pytest.approx(model.body_mass[1:].sum(), rel=tolerance, abs=0)
    coupled = (model.eq_type == mujoco.mjtEq.mjEQ_JOINT) & (model.eq_active0 != 0)
    followers = {model.eq_obj1id[index]: index for index in np.flatnonzero(coupled)}
    for _ in range(3):
        # MuJoCo's velocity is gearing @ v, and its acceleration is drift while ours is zero.
        q, v = [], rng.uniform(-2, 2, robot.nv)
        gearing, drift, column = np.zeros((model.nv, robot.nv)), np.zeros(model.nv), 0
        for joint in (joint for joint in joint_order(model) if joint not in followers):
            (nq, nv), at, row = sizes(model, joint), model.jnt_qposadr[joint], model.jnt_dofadr[joint]
            gearing[row : row + nv, column : column + nv] = np.eye(nv)
            turn, shift = Rotation.random(rng=rng), rng.uniform(-1, 1, 3)
            if nv == 1:
                own = data.qpos[at : at + 1] = shift[:1]
            elif nv == 3:
                own, data.qpos[at : at + nq] = turn.as_quat(), turn.as_quat(scalar_first=True)
            else:
                own, drawn = [*shift, *turn.as_quat()], model.qpos0[at : at + nq]
                start = Rotation.from_quat(drawn[3:], scalar_first=True)
                data.qpos[at : at + nq] = [*drawn[:3] + start.apply(shift), *(start * turn).as_quat(scalar_first=True)]
                gearing[row : row + 3, column : column + 3] = (start * turn).as_matrix()
                drift[row : row + 3] = (start * turn).apply(
                    np.cross(v[column + 3 : column + 6], v[column : column + 3])
                )
            q.extend(own)
            column += nv
        for follower, index in followers.items():
            joints, (offset, multiplier) = [follower, model.eq_obj2id[index]], model.eq_data[index, :2]
            (at, source), rows = model.jnt_qposadr[joints], model.jnt_dofadr[joints]
            data.qpos[at] = model.qpos0[at] + offset + multiplier * (data.qpos[source] - model.qpos0[source])
            gearing[rows[0]] = multiplier * gearing[rows[1]]
        data.qvel, data.qacc = gearing @ v, drift
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_tendon, mujoco.mj_makeM, mujoco.mj_comVel):
            stage(model, data)
        for body in (model.body(index) for index in range(model.nbody) if model.body(index).name):
            pose = robot.pose(q, body.name)
            np.testing.assert_allclose(pose[:3, 3], data.xpos[body.id], rtol=0, atol=1e-11)
            np.testing.assert_allclose(pose[:3, :3].ravel(), data.xmat[body.id], rtol=0, atol=1e-11)
        if model.nv:
            columns, bias = np.zeros((robot.nv, model.nv)), np.zeros(model.nv)
            for result, direction in zip(columns, gearing.T.copy(), strict=True):
                mujoco.mj_mulM(model, data, result, direction)
            mujoco.mj_rne(model, data, 1, bias)
            assert_close(robot.mass_matrix(q, drives=True), columns @ gearing, tolerance)
            assert_close(robot.inverse_dynamics(q, v, np.zeros(robot.nv)), gearing.T @ bias, tolerance)
    return robot, data, q


@pytest.mark.parametrize("file", models_of("dm_control") + models_of("gymnasium"))
def test_public_model(file):
    try:
        mujoco.MjModel.from_xml_path(str(file))
    except ValueError as refusal:
        pytest.skip(f"MuJoCo itself refuses it: {refusal}")
    compare(file)


@pytest.fixture
def write(tmp_path):
    def write(text, name="model.xml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"<mujoco>\n{text}\n</mujoco>", encoding="utf-8")
        return tmp_path / name

    return write


# An L-shaped prism, on which MuJoCo's rules for the mass of a mesh differ.
CORNERS = [(0, 0), (1, 0), (1, 0.125), (0.25, 0.125), (0.25, 0.75), (0, 0.75)]
VERTICES = " ".join(f"{x} {y} {z}" for z in (0, 0.5) for x, y in CORNERS)
FACES = " ".join(
    [f"0 {i + 1} {i} 6 {i + 6} {i + 7}" for i in range(1, 5)]
    + [f"{i} {(i + 1) % 6} {(i + 1) % 6 + 6} {i} {(i + 1) % 6 + 6} {i + 6}" for i in range(6)]
)
ARM = """
<default>
  <geom density="700" size=".03 .05 .07"/><joint armature=".02"/>
  <default class="outer"><geom type="box" size=".04" euler="5 6 7"/>
    <default class="inner"><joint axis="1 1 0" armature=".3"/><geom mass=".4"/></default>
  </default>
</default>
<worldbody>
  <body name="base" pos=".1 .2 .3" euler="10 20 30">
    <freejoint/><geom type="ellipsoid" fromto="0 0 0 .1 .2 .3"/><geom type="box" fromto="0 .1 0 .3 .2 -.1" group="3"/>
    <body name="upper" pos=".2 0 .1" axisangle="1 2 3 40" childclass="outer">
      <joint name="slide" type="slide" axis="1 0 2" ref=".2" pos="1 2 3"/>
      <joint name="swing" pos=".1 -.1 .05" ref="25" class="inner"/>
      <joint name="ball" type="ball" pos="0 .1 0"/>
      <geom quat="1 2 3 4"/><geom class="inner" pos=".1 0 0" zaxis="1 2 -3"/>
      <frame pos=".1 .1 0" xyaxes="1 1 0 0 1 1" childclass="inner">
        <frame zaxis="0 0 -1" pos="0 0 .1">
          <geom type="cylinder" fromto="0 0 0 0 .1 .2"/>
          <body name="fore" pos="0 .3 0" quat="2 1 0 1">
            <frame euler="20 0 50" pos=".1 0 0"><joint name="elbow" pos="0 .1 0" ref="-10"/></frame>
            <frame euler="0 30 5" pos="0 .1 0"><inertial pos=".1 0 0" mass="2" diaginertia=".1 .2 .25"/></frame>
            <geom type="capsule" group="2"/><site name="tip" pos=".1 .2 0" euler="0 40 0"/>
          </body>
        </frame>
      </frame>
    </body>
    <body pos="0 -.2 0"><joint name="finger" ref="5"/><inertial pos="0 .1 0" mass="1" fullinertia="3 4 5 .1 .2 .3"/>
      <body name="marker" pos=".3 .1 0" euler="9 8 7"/>
    </body>
  </body>
</worldbody>
<equality><joint joint1="finger" joint2="elbow" polycoef=".1 -2"/></equality>
<actuator><motor joint="swing" gear="3" armature=".01"/></actuator>
<contact><exclude body1="base" body2="fore"/></contact>
"""


@pytest.mark.parametrize(
    "settings",
    [
        "",
        'angle="radian"',
        'eulerseq="ZYX"',
        'eulerseq="zXz"',
        'inertiafromgeom="true"',
        'inertiafromgeom="true" inertiagrouprange="0 1"',
        'settotalmass="11"',
        'boundmass="1.5" boundinertia=".15"',
        'boundmass="1.5" settotalmass="3"',
    ],
)
def test_compiler_settings(write, settings):
    robot, data, q = compare(write(f"<compiler {settings}/>{ARM}"))
    assert_close(robot.pose(q, "tip")[:3, 3], data.site("tip").xpos)
    assert_close(robot.pose(q, "tip")[:3, :3].ravel(), data.site("tip").xmat)


def test_balanced_inertia(write):
    compare(write('<compiler balanceinertia="true"/>' + ARM.replace(".1 .2 .25", ".1 .2 .9")))


@pytest.mark.parametrize("kind", ["mesh", "sphere", "capsule", "cylinder", "ellipsoid", "box"])
@pytest.mark.parametrize("rule", ["legacy", "exact", "shell"])
def test_mass_from_a_mesh(write, rule, kind):
    asset = f'<mesh name="l" vertex="{VERTICES}" face="{FACES}" inertia="{rule}" scale="1 -2 3" refpos="1 0 .5"/>'
    geom = f'<geom type="{kind}" mesh="l" pos=".1 .2 0" euler="10 0 20" fitscale=".8"/>'
    compare(write(f"<asset>{asset}</asset><worldbody><body><freejoint/>{geom}</body></worldbody>"))


def test_includes(write):
    write('<geom size=".1" pos=".3 0 0"/>', "parts/geom.xml")
    write('<body name="arm" euler="1 0 0"><joint/><include file="geom.xml"/></body>', "parts/arm.xml")
    write('<compiler angle="radian"/>', "parts/settings.xml")
    compare(write('<include file="parts/settings.xml"/><worldbody><include file="parts/arm.xml"/></worldbody>'))


def pendulum(joint="", body="", rest=""):
    return f'<worldbody><body name="b"><joint name="j" {joint}/><geom size=".1"/>\n{body}</body></worldbody>{rest}'


def test_friction(write):
    motor = '<actuator><motor joint="j" gear="2" damping=".25"/></actuator>'
    robot = robsim.Robot.load(write(pendulum('damping="2" frictionloss="3"', rest=motor)))
    assert robot.inverse_dynamics([0], [5], [0], drives=True) == pytest.approx([(2 + 0.25 * 2**2) * 5 + 3])


@pytest.mark.parametrize(
    ("joint", "actuators", "effort"),
    [
        ("", '<motor joint="j" gear="-30" ctrlrange="-2 2"/>', 60),
        ("", '<general joint="j" gainprm="4" ctrlrange="-2 2" forcerange="-5 5" gear="2"/>', 10),
        ("", '<position joint="j" kp="9" ctrlrange="-1 1" forcerange="-7 7"/>', 7),
        ("", '<motor joint="j" ctrlrange="0 4"/><motor joint="j" ctrlrange="0 4" gear="-1"/>', 4),
        ('actuatorfrcrange="-3 3"', '<motor joint="j" ctrlrange="-9 9"/>', 3),
        ("", '<motor joint="j" ctrlrange="-9 9" ctrllimited="false"/>', None),
    ],
)
def test_limits(write, robsim_cli, joint, actuators, effort):
    file = write(pendulum(f'range="-90 45" {joint}', rest=f"<actuator>{actuators}</actuator>"))
    assert robsim_cli("convert", file, file.with_suffix(".urdf")).returncode == 0
    limit = {key: float(value) for key, value in ET.parse(file.with_suffix(".urdf")).find("joint/limit").items()}
    assert [limit["lower"], limit["upper"]] == pytest.approx([-np.pi / 2, np.pi / 4])
    assert (limit.get("effort") or None) == effort


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (pendulum('stiffness="3"'), "joint springs"),
        (pendulum('dampnig="3"'), "did you mean `damping`"),
        (pendulum(body='<body gravcomp="1"/><body gravcomp="1"/>'), "gravcomp"),
        (pendulum(body='<goem size="1"/>'), "did you mean `geom`"),
        (pendulum(rest='<option gravity="0 0 -1"/>'), "gravity"),
        (pendulum(rest='<option viscosity=".1"/>'), "fluid"),
        (pendulum(rest='<tendon><fixed><joint joint="j" coef="1"/></fixed></tendon>'), "tendons"),
        (pendulum(rest='<equality><weld body1="b"/><joint joint1="j"/></equality>'), "equality"),
        (pendulum(body='<geom type="mesh" mesh="m" mass="0"/>', rest='<asset><mesh file="m.stl"/></asset>'), "m.stl"),
    ],
)
def test_one_warning_for_what_is_not_used(write, text, words):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        robsim.Robot.load(write(text))
    assert [words in str(warning.message) for warning in caught] == [True]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('<replicate count="2"/>', "<replicate> is not supported"),
        ('<geom class="mian" size="1"/>', "did you mean `main`"),
        ('<geom size="1 cm"/>', "`cm` is not a number"),
        ('<geom type="box" size="1"/>', "has no size"),
        ('<geom type="mesh" mesh="m"/>', "depends on the mesh `m`"),
        ('<body quat="1 0 0 0" euler="0 0 0"/>', "each give an orientation"),
        ("<body><freejoint/></body>", "directly under the world"),
        ('<include file="model.xml"/>', "already part of this model"),
        ('<include file="https://example.invalid/arm.xml"/>', "only local files"),
    ],
)
def test_a_fault_names_its_line(write, body, words):
    with pytest.raises(robsim.InputError, match=rf"(?s)model.xml:3:.*{re.escape(words)}"):
        load_quietly(write(pendulum(body=body, rest='<asset><mesh file="m.stl"/></asset>')))


@pytest.mark.parametrize(
    "text",
    [
        lambda: pendulum(body="<body/>" * 10_001),
        lambda: pendulum(body="<geom/>" * 500_001),
        lambda: pendulum(body=f'<body name="{"n" * 1001}"/>'),
        lambda: "".join(f'<default class="c{depth}">' for depth in range(40)) + "</default>" * 40,
    ],
)
def test_a_limit_is_refused_at_once(write, text):
    file = write(text())
    with pytest.raises(robsim.InputError, match="limit"):
        load_quietly(file)


def test_no_mutation_panics(write):
    rng, outcomes = random.Random(0), set()
    mesh = f'<asset><mesh name="l" vertex="{VERTICES}" face="{FACES}"/></asset>'
    good = '<compiler boundinertia="1e-3" settotalmass="5"/>' + mesh + ARM.replace('group="2"', 'mesh="l"')
    pieces = re.split(r'([\s"<>]+)', good)
    words = [*pieces[::2], "", "0", "-1", "1e30", "1e-300", "nan", "inf", "é"]
    for _ in range(1500):
        mutant = list(pieces)
        for _ in range(rng.randint(1, 3)):
            mutant[rng.randrange(0, len(pieces), 2)] = rng.choice(words[-8:] if rng.random() < 0.6 else words)
        try:
            outcomes.add(type(load_quietly(write("".join(mutant)))))
        except robsim.InputError as refusal:
            outcomes.add(type(refusal))
    assert outcomes == {robsim.Robot, robsim.InputError}


def test_a_run_starts_at_ref_even_after_conversion(robsim_cli, tmp_path):
    body = '<body><joint name="lift" ref="30" range="20 40"/><geom size=".1"/></body>'
    (tmp_path / "m.xml").write_text(f'<mujoco model="m"><worldbody>{body}</worldbody></mujoco>')
    robsim_cli("convert", "m.xml", "m.toml")
    for file in ("m.xml", "m.toml"):
        start = robsim.Simulation.load(file)["m/joints/lift/position"]
        assert start == pytest.approx(mujoco.MjModel.from_xml_path("m.xml").qpos0[0], rel=1e-12)
