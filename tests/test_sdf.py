"""SDFormat models against Pinocchio, which reads the same robots as URDF, and against closed forms."""

import random
import re
import warnings
import xml.etree.ElementTree as ET

import numpy as np
import pinocchio as pin
import pytest
import robsim
from peer import EXAMPLE_ROBOTS, UR5, Peer, assert_close, load_quietly
from scipy.spatial.transform import Rotation

ROBOTS = [
    UR5,
    EXAMPLE_ROBOTS / "panda_description/urdf/panda.urdf",
    EXAMPLE_ROBOTS / "solo_description/robots/solo12.urdf",
]


def words(numbers):
    return " ".join(repr(float(number)) for number in numbers)


def origin(element):
    stated = {} if element.find("origin") is None else element.find("origin").attrib
    xyz, rpy = (np.array(stated.get(key, "0 0 0").split(), float) for key in ("xyz", "rpy"))
    return pin.SE3(pin.rpy.rpyToMatrix(rpy), xyz)


def pose(placement, version, relative_to=None):
    turn, frame = pin.rpy.matrixToRpy(placement.rotation), f' relative_to="{relative_to}"' if relative_to else ""
    if version == "1.9":
        return f'<pose degrees="true"{frame}>{words([*placement.translation, *np.degrees(turn)])}</pose>'
    if version == "1.11":
        return f'<pose rotation_format="quat_xyzw"{frame}>{words(pin.SE3ToXYZQUAT(placement))}</pose>'
    return f"<pose{frame}>{words([*placement.translation, *turn])}</pose>"


def as_sdf(urdf, version):
    """The same robot in the manner of that version, with each link's frame moved off its joint."""
    robot, rng, text = ET.parse(urdf).getroot(), np.random.default_rng(0), ""
    carriers = {joint.find("child").get("link"): joint for joint in robot.findall("joint")}
    has_frames = version not in ("1.4", "1.6")

    def at_rest(link):
        return (
            at_rest(carriers[link].find("parent").get("link")) * origin(carriers[link])
            if link in carriers
            else pin.SE3(1)
        )

    for link in (link for link in robot.findall("link") if link.get("name") != "world"):
        name, inertial = link.get("name"), link.find("inertial")
        offset = pin.exp6(rng.uniform(-1, 1, 6))
        tensor = dict.fromkeys(["ixx", "iyy", "izz"], 0) if inertial is None else inertial.find("inertia").attrib
        entries = "".join(f"<{key}>{value}</{key}>" for key, value in tensor.items())
        joint = carriers.get(name)
        is_relative = has_frames and joint is not None
        text += f"""<link name="{name}">
            {pose(offset, version, joint.get("name")) if is_relative else pose(at_rest(name) * offset, version)}
            <inertial>{pose(offset.inverse() * origin(link if inertial is None else inertial), version)}
            <mass>{0 if inertial is None else inertial.find("mass").get("value")}</mass>
            <inertia>{entries}</inertia></inertial></link>"""
        if joint is None:
            continue
        axis = np.array(("1 0 0" if joint.find("axis") is None else joint.find("axis").get("xyz")).split(), float)
        in_model = words(at_rest(name).rotation @ axis)
        xyz = {
            "1.4": f"<xyz>{in_model}</xyz>",
            "1.6": f"<xyz>{in_model}</xyz><use_parent_model_frame>1</use_parent_model_frame>",
            "1.9": f'<xyz expressed_in="__model__">{in_model}</xyz>',
        }.get(version, f"<xyz>{words(axis)}</xyz>")
        xyz += "".join(f'<mimic joint="{mimic.get("joint")}"/>' for mimic in joint.findall("mimic"))
        text += f"""<joint name="{joint.get("name")}" type="{joint.get("type")}">
            {pose(at_rest(name), version, "__model__") if has_frames else pose(offset.inverse(), version)}
            <parent>{joint.find("parent").get("link")}</parent><child>{name}</child><axis>{xyz}</axis></joint>"""
    return f'<model name="robot">{text}</model>'


@pytest.fixture
def write(tmp_path):
    def write(text, version="1.11", name="robot.sdf"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f'<sdf version="{version}">\n{text}\n</sdf>', encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize("version", ["1.4", "1.6", "1.7", "1.9", "1.11"])
@pytest.mark.parametrize("urdf", ROBOTS, ids=lambda urdf: urdf.stem)
def test_dynamics_are_those_of_the_urdf(write, urdf, version):
    robot, peer = load_quietly(write(as_sdf(urdf, version), version)), Peer(urdf)
    q, v, a = peer.random_state(np.random.default_rng(1))
    assert robot.joint_names == peer.joint_names
    assert_close(robot.mass_matrix(q), peer.mass_matrix(q))
    assert_close(robot.inverse_dynamics(q, v, a), peer.inverse_dynamics(q, v, a))


def link(name, inside=""):
    ball = "<collision name='c'><geometry><sphere><radius>.1</radius></sphere></geometry></collision>"
    return f'<link name="{name}"><inertial auto="true"/>{ball}{inside}</link>'


def joint(name, parent, child, kind="revolute", inside=""):
    return f'<joint name="{name}" type="{kind}"><parent>{parent}</parent><child>{child}</child>{inside}</joint>'


def model(*parts, name="m"):
    return f'<model name="{name}">{"".join(parts)}</model>'


ARM = model(
    link("base"),
    link("hand", "<pose>1 0 0 0 0 0</pose>"),
    joint("wrist", "base", "hand"),
    '<frame name="tip" attached_to="hand"><pose>0 2 0 0 0 0</pose></frame>',
    '<frame name="foot"><pose>0 0 -3 0 0 0</pose></frame>',
)


def test_a_world_of_included_models(write, tmp_path):
    write(ARM, name="arm/new.sdf")
    config = '<model><sdf version="1.4">old.sdf</sdf><sdf version="1.11">new.sdf</sdf></model>'
    (tmp_path / "arm/model.config").write_text(config, encoding="utf-8")
    world = f"""<world name="w">
        <include><uri>model://arm</uri><name>left</name><placement_frame>foot</placement_frame>
          <pose relative_to="table" degrees="true">0 0 1 0 0 90</pose></include>
        {model("<static>true</static><pose>5 0 0 0 0 0</pose><link name='top'/>", name="table")}
        {model("<include merge='true'><uri>arm</uri><pose>0 7 0 0 0 0</pose></include>", name="right")}
        {joint("mount", "table::top", "left", "fixed")}</world>"""
    robot = robsim.Robot.load(write(world))
    assert (robot.nq, robot.nv) == (9, 8)
    assert_close(robot.pose(robot.neutral, "left::tip")[:3, 3], np.array([3, 1, 4]))
    assert_close(robot.pose(robot.neutral, "right::tip")[:3, 3], np.array([1, 9, 0]))


def test_an_old_model_may_share_its_name_with_a_frame(write):
    frame = '<frame name="m"><pose>0 0 3 0 0 0</pose></frame>'
    robot = robsim.Robot.load(
        write(f'<world name="w">{model("<pose>0 2 0 0 0 0</pose>", link("a"))}{frame}</world>', "1.6")
    )
    assert_close(robot.pose(robot.neutral, "m::a")[:3, 3], np.array([0, 2, 0]))


@pytest.mark.parametrize("kind", ["universal", "revolute2"])
def test_two_axes_turn_one_after_the_other(write, kind):
    axes = "<pose>0 0 1 0 0 0</pose><axis><xyz>1 0 0</xyz></axis><axis2><xyz>0 1 0</xyz></axis2>"
    robot = robsim.Robot.load(write(model(link("bob"), joint("j", "world", "bob", kind, axes))))
    assert robot.joint_names == ["j", "j_axis2"]
    expected = Rotation.from_euler("XY", [0.3, 0.7]).apply([0, 0, -1]) + np.array([0, 0, 1])
    assert_close(robot.pose([0.3, 0.7], "bob")[:3, 3], expected)


def test_auto_inertia_on_a_ball_joint(write):
    box = "<geometry><box><size>1 2 3</size></box></geometry><pose>0 0 4 0 0 0</pose><density>2</density>"
    block = f'<link name="l"><inertial auto="true"/><collision name="c">{box}</collision></link>'
    robot = robsim.Robot.load(write(model(block, joint("j", "world", "l", "ball"))))
    assert_close(robot.mass_matrix(robot.neutral), np.diag([13 + 12 * 16, 10 + 12 * 16, 5]))


def test_mimic_and_friction(write):
    mimic = '<mimic joint="a"><multiplier>2</multiplier><offset>.5</offset><reference>3</reference></mimic>'
    dynamics = "<axis><dynamics><damping>2</damping><friction>3</friction></dynamics></axis>"
    joints = joint("a", "world", "x", inside=dynamics), joint("b", "world", "y", "prismatic", f"<axis>{mimic}</axis>")
    robot = robsim.Robot.load(write(model(link("x"), link("y"), *joints)))
    assert robot.pose([1], "y")[2, 3] == pytest.approx(2 * (1 - 3) + 0.5)
    state = [0], [5], [0]
    assert robot.inverse_dynamics(*state, drives=True) - robot.inverse_dynamics(*state) == pytest.approx([13])


@pytest.mark.parametrize(
    ("part", "said"),
    [
        ('<link name="b"/>', "1 kg"),
        (link("b", "<gravity>0</gravity>"), "gravity"),
        (link("b", "<psoe/>"), "did you mean `pose`"),
        ('<plugin name="p" filename="p"/>' * 2, "plugins"),
        (link("b", "<visual name='v'><geometry><mesh><uri>gone.stl</uri></mesh></geometry></visual>"), "gone.stl"),
    ],
)
def test_one_warning_for_what_is_not_used(write, part, said):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        robsim.Robot.load(write(model(link("a"), part)))
    assert [said in str(warning.message) for warning in caught] == [True]


@pytest.mark.parametrize(
    ("part", "said"),
    [
        (joint("j", "world", "a") + link("b") + joint("k", "b", "a"), "closed chain, which is not supported"),
        (joint("j", "world", "a", "screw"), "`screw`, which is not supported"),
        (link("b", '<pose relative_to="c"/>') + link("c", '<pose relative_to="b"/>'), "in a circle"),
        (link("base") + joint("j", "bsae", "a"), "did you mean `base`"),
        (link("b", "<pose>1 2 3</pose>"), "needs 6 numbers"),
        ("<include><uri>robot.sdf</uri></include>", "includes itself"),
        ("<include><uri>https://example.invalid/models/arm</uri></include>", "only local files"),
    ],
)
def test_a_fault_names_its_line(write, part, said):
    with pytest.raises(robsim.InputError, match=rf"(?s)robot.sdf:3:.*{re.escape(said)}"):
        load_quietly(write(model(link("a"), "\n", part)))


@pytest.mark.parametrize(("levels", "copies"), [(9, 10), (40, 1)])
def test_a_limit_is_refused_at_once(write, levels, copies):
    file = write(model(link("a")), name="0.sdf")
    for level in range(levels):
        includes = (f"<include><uri>{level}.sdf</uri><name>n{copy}</name></include>" for copy in range(copies))
        file = write(model(*includes), name=f"{level + 1}.sdf")
    with pytest.raises(robsim.InputError, match="limit"):
        load_quietly(file)


def test_no_mutation_panics(write):
    rng, outcomes = random.Random(0), set()
    write(ARM, name="arm.sdf")
    include = "<include><uri>arm.sdf</uri><name>n</name><placement_frame>tip</placement_frame></include>"
    axis = "<axis><xyz expressed_in='m::tip'>1 0 0</xyz><limit><lower>-1</lower></limit></axis>"
    pieces = re.split(r"""([\s"'<>]+)""", model(ARM, include, joint("j", "m::tip", "n", "universal", axis)))
    odd = ["", "0", "-1", "1e30", "1e-300", "nan", "world", "__model__", "é"]
    for _ in range(1500):
        mutant = list(pieces)
        for _ in range(rng.randint(1, 2)):
            mutant[rng.randrange(0, len(pieces), 2)] = rng.choice(odd if rng.random() < 0.5 else pieces[::2])
        try:
            outcomes.add(type(load_quietly(write("".join(mutant)))))
        except robsim.InputError as refusal:
            outcomes.add(type(refusal))
    assert outcomes == {robsim.Robot, robsim.InputError}


def two_links(joint, kind="revolute"):
    link = "<inertial><mass>2</mass><inertia><ixx>1</ixx><iyy>1</iyy><izz>1</izz></inertia></inertial>"
    links = f'<link name="a">{link}</link><link name="b">{link}</link>'
    joint = f'<joint name="j" type="{kind}"><parent>a</parent><child>b</child>{joint}</joint>'
    return f'<sdf version="1.9"><model name="m">{links}{joint}</model></sdf>'


@pytest.mark.parametrize(
    ("joint", "words"),
    [
        ('<axis xyz="0 1 0"/>', "`xyz` means nothing in <axis>"),
        ("<axis>0 1 0</axis>", "text in this axis"),
        ('<origin xyz="0 0 1"/>', "SDFormat has <pose>"),
        ('<pose xyz="0 0 1"/>', "`xyz` means nothing in <pose>"),
        ("<limit><effort>5</effort></limit>", "`limit` means nothing in <joint>"),
        ("<pose>0 0 1 90 0 0</pose>", "angle of 90 radians"),
        ("<axis><limit><lower>-90</lower><upper>90</upper></limit></axis>", "angle of -90 radians"),
        ("<axis><use_parent_model_frame>1</use_parent_model_frame></axis>", "Gazebo ignores it"),
    ],
)
def test_habits_of_other_formats_get_a_warning(tmp_path, joint, words):
    (tmp_path / "m.sdf").write_text(two_links(joint))
    with pytest.warns(robsim.InputWarning, match=words):
        robsim.Robot.load(tmp_path / "m.sdf")


def test_a_range_with_one_end_is_sized_from_that_end(tmp_path):
    (tmp_path / "m.sdf").write_text(two_links("<axis><limit><lower>2</lower></limit></axis>", "prismatic"))
    assert robsim.size(tmp_path / "m.sdf").summary["robots"]["m"]["joints"]["j"]["position_range"] == [2, 3]
