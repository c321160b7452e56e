"""xacro against Python's own: a file and that program's expansion of it must be the same robot."""

import json
import os
import random
import subprocess
import sys
import warnings
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pytest
import robsim
import xacro
import xacro.substitution_args

SAMPLES = sorted((Path(__file__).parent / "data" / "robot-files").glob("xacro-*"))
BODY = '<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>'


def document(body):
    return f'<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">\n{body}\n</robot>'


def write(folder, body, name="robot.xacro"):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(document(body), encoding="utf-8")
    return folder / name


def load(file, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return robsim.Robot.load(file, **options)


def expanded_by_peer(file, folder):
    plain = folder / "plain.urdf"
    plain.write_text(xacro.process_file(str(file)).toxml(), encoding="utf-8")
    return plain


def links_named(texts):
    """Names carry text through the product unchanged."""
    joint = '<joint name="j{0}" type="fixed"><parent link="base"/><child link="{0}=[{1}]"/></joint>'
    parts = [f'<link name="{i}=[{text}]"/>' + joint.format(i, text) for i, text in enumerate(texts)]
    return f'<link name="base">{BODY}</link>\n' + "\n".join(parts)


def assert_same_names(folder, body, args=None):
    file = write(folder, body)
    links = xacro.process_file(str(file), mappings=dict(args or {})).getElementsByTagName("link")
    assert set(load(file, args=args).link_names) == {link.getAttribute("name") for link in links}


def refusal(file, **options):
    with pytest.raises(robsim.InputError) as caught:
        load(file, **options)
    return str(caught.value)


@pytest.mark.parametrize("case", SAMPLES, ids=lambda case: case.name)
def test_a_sample_is_the_robot_that_the_peer_makes(case, tmp_path, monkeypatch, robsim_cli):
    monkeypatch.setattr(xacro.substitution_args, "_eval_find", lambda _: str(case))
    file = case / "robot.urdf.xacro"
    plain = expanded_by_peer(file, tmp_path)
    ours, theirs = load(file), load(plain, packages={package_name(case): case})
    assert (ours.link_names, ours.joint_names) == (theirs.link_names, theirs.joint_names)
    state = [json.loads((case / "expected.json").read_text())[key] for key in "qva"]
    np.testing.assert_array_equal(ours.inverse_dynamics(*state), theirs.inverse_dynamics(*state))
    shown = [robsim_cli("check", one, "--package", f"{package_name(case)}={case}") for one in (file, plain)]
    assert shown[0].returncode == 0
    assert shown[0].stdout.replace(str(file), "") == shown[1].stdout.replace(str(plain), "")


def package_name(case):
    manifest = case / "package.xml"
    return manifest.read_text().split("<name>")[1].split("<")[0] if manifest.exists() else "none"


EXPRESSIONS = """
-n**2; 2**-1; 2**3**2; -7%3; 7%-3; -7//2; 7.5//-2; -7.5%2; 7/2; 6/3; 2**100; True+True; 0x1f|0b1; ~5^3; 1_000
1e16; 1e15; 1e-4; 1e-5; 0.1+0.2; -0.0; 1.5e300; inf; -inf; nan; 5e-324; 123456789012345678.0; 1.; .5
1 < n <= 2; 1 == 1.0; 'a' != 'b'; not n; n and 'x'; 0 or None; n is None; n is not None; (1, 2) < (1, 3)
'y' if n > 1 else 'n'; 'a' in 'cat'; 3 not in [1, 2]; 'k' in dict(k=1); not 1 == 2; 1, 2; (1,); (); []
s + '_x'; s * 2; s[1]; s[-1]; s[1:3]; s[::-1]; s[-100:100:2]; s.upper(); s.title(); s.capitalize(); 'a' 'b'
s.split('_'); ' a  b '.split(); 'a b c'.rsplit(None, 1); 'a,b,c'.split(',', maxsplit=1); '-'.join(['a', 'b'])
s.replace('_', ''); s.strip('lm'); s.startswith(('x', 'le')); s.find('arm'); s.count('t'); '-7'.zfill(4)
s.partition('_'); s.rpartition('x'); s.ljust(10, '.'); '12'.isdigit(); s.removeprefix('left'); python.repr('a\\n')
'%d %5.2f %-4s| %03d %e %g %g %x %%' % (2.7, pi, 'a', -4, 1234.5, 1e-5, 100000, 255); '%(a)s' % dict(a=[1])
form.format(1, 2.5, 'x', 1234.5678, w=7); '%.3g %+.0f' % (1234.5, 2.5)
[x * x for x in range(5) if x % 2]; [(a, b) for a in 'ab' for b in (1, 2)]; [b for a, b in dict(x=1).items()]
python.sum(x for x in [0.5, 1]); list(map(float, '1 2'.split())); list(python.zip('ab', [1, 2])); [1] + [2] * 2
sorted([3, 1, 2], reverse=True); sorted(['bb', 'a'], key=lambda x: len(x)); list(python.enumerate('ab', 1))
min(3, 1.5); max([1, 4]); max([], default=0); round(2.5); round(2.675, 2); round(1234, -2); int(-2.7); int('7')
float('1e3'); str(1.0); bool(''); len(s); python.abs(-2); python.divmod(-7, 2); python.isinstance(n, (int, str))
dict(a=1, b=dict(c=[2])); dict([(1, 2)]).get(3, 4); python.type(n) == int; [1, 2, 3].index(2); max(*[1, 2])
list(python.filter(None, [0, 1])); python.any([0, 1]); list(python.reversed([1, 2])); list(map(str.upper, 'ab'))
radians(90); degrees(1); math.pi; sqrt(2); atan2(1, 2); sin(1) + cos(1) + tan(1); pow(2, 3); floor(-1.5); ceil(1.2)
log(8, 2); exp(1); hypot(3, 4); fabs(-1); copysign(1, -2); fmod(-7, 3); gcd(12, 18); factorial(20); comb(6, 2)
isclose(1, 1 + 1e-12); modf(1.5); fsum([0.1] * 10); prod([2, 3]); tau; e; xacro.tokenize('a, b c')
"""


def test_expressions_mean_what_they_mean_in_python(tmp_path):
    expressions = [one for line in EXPRESSIONS.strip().splitlines() for one in line.split("; ")]
    properties = """<xacro:property name="n" value="2"/><xacro:property name="s" value="left_arm"/>
        <xacro:property name="form" value="{0:03d} {1:&gt;8.3f} {2!r} {3:.2} {w:+} {{}}"/>"""
    assert_same_names(tmp_path, properties + links_named(f"${{{escape(one)}}}" for one in expressions))


def test_random_arithmetic_prints_the_same_digits(tmp_path):
    rng = random.Random(1)

    def term(depth):
        if depth == 0:
            return rng.choice([str(rng.randint(1, 99)), repr(rng.uniform(1, 9) * 10.0 ** rng.randint(-9, 9))])
        text = f"{rng.choice(['', '-'])}{term(depth - 1)} {rng.choice(['+', '-', '*', '/', '//', '%'])} {term(0)}"
        return rng.choice([text, f"({text})", f"({text})**2"])

    assert_same_names(tmp_path, links_named(f"${{{term(2)}}}" for _ in range(2000)))


def test_properties_and_substitutions(tmp_path, monkeypatch):
    monkeypatch.setenv("ARM_SIDE", "left")
    body = """<xacro:arg name="given" default="no"/><xacro:arg name="size" default="2.5"/>
        <xacro:property name="late" value="${early * 2}"/><xacro:property name="early" value="4"/>
        <xacro:property name="early" default="9"/><xacro:property name="quoted" value="'1_0'"/>
        <xacro:property name="count" value="1"/><xacro:property name="count" value="${count + 1}" lazy_eval="false"/>
        <xacro:property name="gone" value="1"/><xacro:property name="gone" remove="true"/>
        <xacro:property name="gone" default="007"/><xacro:property name="truth" value="true"/>
        <xacro:macro name="inner"><xacro:property name="up" value="${x}" scope="parent"/>
          <xacro:property name="top" value="${x + 1}" scope="global"/></xacro:macro>
        <xacro:macro name="outer" params="x"><xacro:inner/><xacro:property name="up" value="${up}" scope="parent"/>
        </xacro:macro><xacro:outer x="5"/>"""
    texts = ["${late} ${quoted} ${count} ${gone} ${truth} ${up} ${top}", "$${x} $$$(y) a$b$", "$(cwd)"]
    texts += ["$(arg given)", "${$(arg size) * 2}", "$(eval size * 2)", "$(env ARM_SIDE)", "$(optenv NOT_SET a b)"]
    assert_same_names(tmp_path, body + links_named(texts), {"given": "yes"})


def test_macros_blocks_and_includes(tmp_path):
    part = """<xacro:macro name="part" params="name:=^ tag:=^|'a b' n:=${1 + 1} *first **rest">
        <link name="${name} ${tag} ${n}"/><joint type="fixed"><xacro:attribute name="name" value="${name}"/>
        <xacro:insert_block name="first"/><xacro:insert_block name="rest"/>
        <xacro:element xacro:name="${'chi' + 'ld'}" link="${name} ${tag} ${n}"/></joint></xacro:macro>"""
    write(tmp_path, part + '<xacro:include filename="more/?_[a-c]*.xacro"/>', "parts.xacro")
    for name in ["1_a", "2_b", "3_d"]:
        write(tmp_path, f'<xacro:property name="last" value="{name}"/>', f"more/{name}.xacro")
    body = """<xacro:include filename="parts.xacro" ns="lib"/><xacro:include filename="no.xacro" optional="true"/>
        <xacro:property name="on_base"><parent link="base"/></xacro:property>
        <xacro:macro name="loop" params="items"><xacro:if value="${items}">
          <xacro:call macro="lib.${'part'}" name="${items.pop(0)}${lib.last}"><origin xyz="0 0 ${len(items)}"/>
            <all><xacro:unless value="0"><xacro:insert_block name="on_base"/></xacro:unless></all></xacro:call>
          <xacro:loop items="${items}"/></xacro:if></xacro:macro><xacro:loop items="${list('xyz')}"/>"""
    file = write(tmp_path, body + links_named([]))
    ours, theirs = load(file), load(expanded_by_peer(file, tmp_path))
    assert ours.link_names == theirs.link_names == ["base", "x2_b a b 2", "y2_b a b 2", "z2_b a b 2"]
    for link in ours.link_names:
        np.testing.assert_array_equal(ours.pose([], link), theirs.pose([], link))


def test_yaml_is_read_as_pyyaml_reads_it(tmp_path):
    scalars = "1e3 1.0e3 1.0e+3 -.5 .5 1. +1 010 08 0x1F 0b11 1_000 1:30 1:30.5 -.inf .nan yes Off y ~ null '1' 1.2.3"
    tagged = ["!degrees 90", "!radians pi/2", "!millimeters 5", "!inches 2", "!foot 1", "!meters 1", "!!str 1", ""]
    data = "base: &base {a: 1, b: [1, 2]}\nmore:\n  <<: *base\n  a: 2\n  a: 3\n  5: five\nwide: [\n  1, 2\n]\nall:\n"
    (tmp_path / "data.yaml").write_text(data + "".join(f"- {one}\n" for one in scalars.split() + tagged))
    texts = ["${d.all}", "${d.more}", "${d['more'][5]}", "${d.base.b.pop()} ${d.base.b}", "${d.wide}"]
    body = """<xacro:property name="d" value="${xacro.load_yaml('data.yaml')}"/>"""
    assert_same_names(tmp_path, body + links_named(texts))


def test_a_fault_in_the_result_points_at_what_was_written(tmp_path):
    macro = '<xacro:macro name="m">\n<link name="a"><inertial>\n<mass value="${1}kg"/></inertial></link></xacro:macro>'
    write(tmp_path, macro, "parts.xacro")
    message = refusal(write(tmp_path, '<xacro:include filename="parts.xacro"/>\n<xacro:m/>', "robot.urdf"))
    assert "parts.xacro:4:14: error: `1kg` is not a number" in message


def test_every_fault_is_listed_with_its_remedy(tmp_path):
    body = """<xacro:property name="length" value="1"/><xacro:macro name="leg" params="side"/>
        <link name="${lenght}"/>
        <link name="$(arg prefix)"/>
        <link name="$(find absent_package)"/>
        <xacro:lag/>
        <xacro:leg sied="1"/>
        <link name="${1 / 0}"/>"""
    faults = refusal(write(tmp_path, body)).split("robot.xacro:")[1:]
    wanted = ["`length`", "--arg prefix=VALUE", "--package absent_package=", "`leg`", "`side`", "divides by zero"]
    assert [fault.split(":")[0] for fault in faults] == list("345678")
    assert all(words in fault for words, fault in zip(wanted, faults, strict=True))


def test_a_file_of_macros_says_so(tmp_path):
    assert "only defines macros (`arm`)" in refusal(write(tmp_path, '<xacro:macro name="arm"><link/></xacro:macro>'))


def test_an_argument_that_nothing_uses_is_a_warning(tmp_path):
    file = write(tmp_path, '<xacro:arg name="prefix" default=""/>' + links_named([]))
    with pytest.warns(robsim.InputWarning, match="did you mean `prefix`"):
        robsim.Robot.load(file, args={"prefx": "a"})


def test_a_missing_file_names_the_arguments_that_are_empty(tmp_path):
    file = write(tmp_path, '<xacro:arg name="dof" default=""/><xacro:include filename="$(arg dof)dof/arm.xacro"/>')
    with pytest.raises(robsim.InputError, match="these are empty: `dof`"):
        robsim.Robot.load(file)


def test_entities_and_bare_ampersands(tmp_path):
    entities = f"""<!DOCTYPE robot [ <!-- ] > --> <!ENTITY a 'R"D'> <!ENTITY b "&a;>"> <!ENTITY body '{BODY}'> ]>\n"""
    file = tmp_path / "robot.urdf"
    file.write_text(entities + '<robot name="r"><link name="&b; & &amp; x&y">&body;</link></robot>')
    robot = load(file, base="free")
    assert (robot.link_names, robot.mass) == (['R"D> & & x&y'], 1)
    file.write_text(entities + '<robot name="&b;&">\n<link/></robot>')
    assert "robot.urdf:3:1" in refusal(file)
    file.write_text('<!DOCTYPE r [<!ENTITY a SYSTEM "other.xml">]><robot name="r">&a;</robot>')
    assert "another file, which is not read" in refusal(file)


def doubling(leaf):
    macros = [f'<xacro:macro name="m{i + 1}"><xacro:m{i}/><xacro:m{i}/></xacro:macro>' for i in range(60)]
    return document(f'<xacro:macro name="m0">{leaf}</xacro:macro>{"".join(macros)}<xacro:m60/>')


def showing(expression):
    return document(f'<link name="${{{expression}}}"/>')


def regrowing(first, step):
    again = f'<xacro:property name="x" value="{step}" lazy_eval="false"/>'
    return document(f'<xacro:property name="x" value="{first}"/>{again * 60}<link name="${{x}}"/>')


ENTITIES = "".join(f'<!ENTITY e{i + 1} "&e{i};&e{i};">' for i in range(60))
EXCESSIVE = {
    "calls": doubling(""),
    "elements": doubling('<link name="a"/>'),
    "output": doubling(f"<a>{'x' * 100_000}</a>"),
    "faults": doubling('<link name="${unknown}"/>'),
    "includes": doubling('<xacro:include filename="absent" optional="1"/>'),
    "recursion": document('<xacro:macro name="m"><xacro:m/></xacro:macro><xacro:m/>'),
    "cycle": document('<xacro:include filename="robot.xacro"/>'),
    "power": showing("9**9**9"),
    "repeat": showing("'x' * 10**12"),
    "list": showing("[0] * 10**12"),
    "range": showing("range(10**12)"),
    "loops": showing("[0 for a in range(9999) for b in range(9999) if 0]"),
    "padding": showing("'%9999999999999d' % 1"),
    "brackets": showing("(" * 30_000),
    "sum": showing("1+" * 30_000 + "1"),
    "lambda": showing("(lambda f: f(f))(lambda f: f(f))"),
    "text": regrowing("ab", "${x}${x}"),
    "shared": regrowing("1", "${[x, x]}"),
    "aliases": showing("load_yaml('aliases.yaml')"),
    "entities": f'<!DOCTYPE r [<!ENTITY e0 "">{ENTITIES}]><robot name="&e60;"/>',
    "entity-cycle": '<!DOCTYPE r [<!ENTITY e "&e;">]><robot name="&e;"/>',
    "attributes": "<robot " + " ".join(f'a{i}=""' for i in range(100_000)) + "/>",
}


# A child's peak memory starts from its parent's, so a small process stands between it and pytest.
METER = """
import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(os.waitstatus_to_exitcode(status), usage.ru_maxrss)
"""


@pytest.mark.skipif(not hasattr(os, "wait4"), reason="needs the memory use of a process")
@pytest.mark.parametrize("kind", EXCESSIVE)
def test_excess_is_refused_in_little_memory(kind, tmp_path, robsim_command):
    aliases = "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))
    (tmp_path / "aliases.yaml").write_text("a0: &a0 1\n" + aliases)
    (tmp_path / "robot.xacro").write_text(EXCESSIVE[kind])
    command = [sys.executable, "-c", METER, *robsim_command, "check", tmp_path / "robot.xacro"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    status, kilobytes = map(float, result.stdout.split())
    assert status == 2
    assert "the limit of" in result.stderr
    assert kilobytes < 500_000
