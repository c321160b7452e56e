"""Catalogues, and the choice of the lightest parts, against trying them all."""

import itertools
import json

import numpy as np
import pytest
import robsim
import tomli
from rigs import drive_of, move, rig


def random_catalogues(folder, seed, count=7):
    """Motors and gears whose figures scatter, so that the lightest of each is seldom the best."""
    rng = np.random.default_rng(seed)
    motors = ["name,torque_constant,resistance,inductance,rotor_inertia,continuous_current,peak_current,voltage,mass"]
    gears = ["name,ratio,efficiency,peak_torque,max_speed,mass"]
    for index in range(count):
        size, (a, b, c, d) = 1.5**index, rng.uniform(0.6, 1.6, 4)
        motors.append(
            f"m{index},{0.06 * a},{2 * b / size},1e-3,{1e-5 * size * c},{size * d},{3 * size * d},24,{0.1 * size * b}"
        )
        size, (a, b, c, d) = 1.3**index, rng.uniform(0.6, 1.4, 4)
        gears.append(f"g{index},{90 * a},{0.65 * b},{12 * size * c},600,{0.2 * size * d}")
    (folder / "motors.csv").write_text("\n".join(motors))
    (folder / "gears.csv").write_text("\n".join(gears))
    return "catalogs = ['motors.csv', 'gears.csv']\n"


@pytest.mark.parametrize("seed", range(6))
def test_the_choice_is_the_lightest_of_all_pairs_that_pass(scenario, tmp_path, seed):
    rest = random_catalogues(tmp_path, seed) + move(2, 1.2, wait=0.3)
    passing = {}
    for motor, gear in itertools.product(range(7), repeat=2):
        run = robsim.size(rig(scenario, f"motor = 'm{motor}'\ngear = 'g{gear}'", rest, lever=0.7))
        if run.summary["passed"]:
            passing[f"m{motor}", f"g{gear}"] = drive_of(run)["mass"]
    chosen = robsim.size(rig(scenario, "", rest, lever=0.7), select=True)
    assert 0 < len(passing) < 49
    assert chosen.summary["passed"]
    assert tuple(drive_of(chosen)[part]["name"] for part in ("motor", "gear")) == min(passing, key=passing.get)


def drives_of(summary):
    return {name: joint["drive"] for name, joint in summary["robots"]["arm"]["joints"].items()}


def test_the_bundled_parts_serve_from_1_to_20_kg():
    masses = []
    for payload in (1, 2, 5, 10, 20):
        summary = robsim.size("size-drives", set={"robots.arm.payload.mass": payload}).summary
        assert summary["passed"], summary["failures"]
        masses.append(sum(drive["mass"] for drive in drives_of(summary).values()))
    assert masses == sorted(set(masses))


def test_the_printed_choice_gives_the_same_verdict_with_its_masses_on_the_arm():
    chosen = robsim.size("size-drives").summary
    parts = tomli.loads(chosen["selection"]["toml"])["robots"]["arm"]["drives"]
    stated = robsim.size("size-drives", set={"sizing.select": False, "robots.arm.drives": parts}).summary
    assert stated["robots"] == chosen["robots"]
    bare = robsim.size("size-drives", set={"sizing.select": False}).summary["robots"]["arm"]
    added = sum(drive["mass"] for drive in drives_of(chosen).values())
    assert chosen["robots"]["arm"]["mass"] == pytest.approx(bare["mass"] + added)
    assert (
        chosen["robots"]["arm"]["joints"]["shoulder"]["peak_link_effort"]
        > 1.1 * bare["joints"]["shoulder"]["peak_link_effort"]
    )
    assert robsim.size("size-drives", threads=1).summary == chosen


def test_the_printed_choice_keeps_masses_that_the_links_count(scenario):
    plain, counted = (
        robsim.size(rig(scenario, drive, move(2, 1.2), lever=0.7), select=True).summary
        for drive in ("", "mass_included = true")
    )
    assert tomli.loads(counted["selection"]["toml"])["robots"]["rig"]["drives"]["shaft"]["mass_included"]
    assert "mass_included" not in plain["selection"]["toml"]
    assert ["mass_included" in " ".join(own["assumptions"]) for own in (plain, counted)] == [True, False]


def test_a_kept_joint_keeps_its_parts_and_may_fail():
    own = {"sizing.keep": ["elbow"], "robots.arm.drives.elbow": {"motor": "RE 30", "gear": "CSG-14-100"}}
    summary = robsim.size("size-drives", set=own).summary
    assert drives_of(summary)["elbow"]["motor"]["name"] == "maxon RE 30"
    assert ["`elbow`" in failure for failure in summary["failures"]] == [True]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("robots.arm.payload.mass=400 kg", ["joint `shoulder`", "no gear passes", "gear peak torque"]),
        ("sizing.supply=1 V", ["no motor passes", "voltage"]),
        ("robots.arm.payload.mass=100 kg", ["`shoulder`", "no motor passes", "generic brushless 6.5 Nm"]),
    ],
)
def test_where_nothing_passes_the_limit_is_named(robsim_cli, change, words):
    result = robsim_cli("size", "size-drives", "--set", change, "--json")
    assert result.returncode == 1
    assert any(all(word in failure for word in words) for failure in json.loads(result.stdout)["failures"])


CATALOGUES = {
    "parts.toml": """format = 1
        motors = [{ name = "M 1", torque_constant = "90 mNm/A", resistance = "0.4 ohm", rotor_inertia = "300 g*cm^2" }]
        gears = [{ name = "G/7", ratio = "100:1", efficiency = "72.5 %" }]""",
    "brackets.csv": """Name,Torque constant [mNm/A],Resistance (Ω),rotor_inertia [g*cm^2],Ratio,Efficiency [%]
        M 1,90,0.4,300,,
        G/7,,,,100,72.5""",
    "continental.csv": "\ufeffkind;name;torque_constant;resistance;rotor_inertia;ratio;efficiency\r\n"
    ";;mNm/A;ohm;g*cm^2;;%\r\nMotor;M 1;90;0,4;300;;\r\n\r\nGears\r\nGear;G/7;;;;100;72,5\r\n;Total;90;0,4\r\n",
    "cells.tsv": "name\ttorque_constant\tresistance\trotor_inertia\tratio\tefficiency\n"
    "M 1\t90 mNm/A\t400 mohm\t3e-5\t\t\nG/7\t\t\t\t100:1\t72.5%\n",
}


@pytest.mark.parametrize("name", CATALOGUES)
def test_a_catalogue_is_read_as_people_write_it(robsim_cli, scenario, tmp_path, name):
    (tmp_path / name).write_bytes(CATALOGUES[name].encode())
    inline = """motor = { torque_constant = 0.09, resistance = 0.4, rotor_inertia = 3e-5 }
        gear = { ratio = 100, efficiency = 0.725 }"""
    expected = drive_of(robsim.size(rig(scenario, inline, move(1, 1))))
    result = robsim_cli(
        "size", rig(scenario, "motor = 'm-1'\ngear = 'G/7'", move(1, 1)), "--catalog", tmp_path / name, "--json"
    )
    drive = json.loads(result.stdout)["robots"]["rig"]["joints"]["shaft"]["drive"]
    assert "warning" not in result.stderr
    assert name in drive["motor"]["source"]
    assert [drive[key] for key in ("peak_current", "peak_voltage")] == pytest.approx(
        [expected[key] for key in ("peak_current", "peak_voltage")]
    )
    assert "1 motor" in robsim_cli("check", tmp_path / name).stdout


def test_faults_of_a_catalogue_come_with_their_lines(robsim_cli, tmp_path):
    rows = "name,resistance,ratio,efficiency,price\nA,-2,,,9\nB,,50,1.3,9\nC,1,,,9\nc,1,,,9\n"
    (tmp_path / "parts.csv").write_text(rows)
    findings = json.loads(robsim_cli("check", tmp_path / "parts.csv", "--json").stdout)
    assert [own["line"] for own in findings["errors"]] == [2, 3, 5]
    assert "`price`" in findings["warnings"][0]["cause"]


def test_a_part_does_not_win_by_lacking_figures(scenario, tmp_path):
    (tmp_path / "parts.csv").write_text("name,torque_constant,resistance,mass\nFeather,0.1,1,0.01\n")
    run = robsim.size(rig(scenario, "", "catalogs = ['parts.csv', 'bundled']\n" + move(1, 1)), select=True)
    assert drive_of(run)["motor"]["name"] != "Feather"
    assert "`Feather` has no" in run.summary["assumptions"][0]
    (tmp_path / "parts.csv").write_text("name,ratio,efficiency,peak_torque,mass\nBlank,100,0.8,50,0.01\n")
    run = robsim.size(rig(scenario, "", "catalogs = ['parts.csv', 'bundled']\n" + move(1, 1)), select=True)
    assert {own["result"] for own in drive_of(run)["checks"].values()} == {"passed"}
    assert any("`Blank` is lighter" in note for note in run.summary["assumptions"])


def test_the_rotor_keeps_the_joint_within_its_effort_limit(scenario):
    free = robsim.size(rig(scenario, "", move(1, 0.6)), select=True).summary["robots"]["rig"]["joints"]["shaft"]
    limit = f"joints.shaft.limits.effort = {(free['peak_effort'] + 2 * free['peak_link_effort']) / 3}"
    rest = move(1, 0.6) + "\nsizing.inertia_ratio = 'none'"
    assert robsim.size(rig(scenario, "", rest, robot=limit), select=True).summary["passed"]
