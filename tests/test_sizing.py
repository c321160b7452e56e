"""Verdicts on drives, against the one that the docs work by hand, and against closed forms."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import robsim
from rigs import JOINT, drive_of, move, rig

PAGE = (Path(__file__).parent.parent / "docs" / "sizing.md").read_text(encoding="utf-8")
BY_HAND = PAGE.split("## One drive by hand")[1].split("\n## ")[0]
UNITS = {"rpm": np.pi / 30, "h": 3600}


@pytest.fixture
def table(tmp_path):
    for name, text in zip(["table.toml", "job.toml"], re.findall("```toml\n(.*?)```", BY_HAND, re.DOTALL), strict=True):
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / "job.toml"


def indexing(table, analysis=robsim.size, **changes):
    run = analysis(table, set={key.replace("__", "."): value for key, value in changes.items()})
    return run.summary["robots"]["table"]["joints"]["turn"]["drive"]


def in_si(cell):
    number, _, unit = cell.partition(" ")
    return pytest.approx(float(number) * UNITS.get(unit, 1), rel=0.003) if number else None


@pytest.mark.parametrize("analysis", [robsim.size, robsim.run])
def test_the_verdict_is_the_one_worked_by_hand(table, analysis):
    rows = [[cell.strip() for cell in line.split("|")] for line in BY_HAND.splitlines() if line.startswith("| `")]
    expected = {row[1].strip("`"): (in_si(row[3]), in_si(row[4]), row[5].replace(" ", "_")) for row in rows}
    drive = indexing(table, analysis)
    assert {name: (own["value"], own["limit"], own["result"]) for name, own in drive["checks"].items()} == expected
    shares = {"static": 0, "inertial": 0.09425, "rotor": 0.01068, "friction": 0.02414, "gear_loss": 0.04443}
    assert drive["peak_shares"] == pytest.approx(shares, abs=1e-5)
    assert drive["checks"]["voltage"]["time"] == pytest.approx(0.5, abs=0.002)
    assert drive["checks"]["gear_peak"]["margin"] == pytest.approx(36 / 11.425 - 1, rel=1e-3)


def test_the_energy_of_that_cycle(table):
    currents, emf = np.array([2.8773, 0.52926, -0.99507]), 0.0603 * 100 * np.pi
    back = emf + 1.13 * currents[2]
    regenerated = -currents[2] * back**2 / emf * 0.5 / 2
    net = 0.5 * (1.13 * currents @ currents + emf * currents @ [0.5, 1, 0.5])
    assert indexing(table)["energy"] == pytest.approx(
        {"used": net + regenerated, "regenerated": regenerated}, rel=0.003
    )


@pytest.mark.parametrize(
    ("name", "value", "needed"),
    [
        ("nasa", "acceptance", 2 * 0.06857 + 1.1 * 0.10493),
        ("nasa", {"variable": 4}, 4 * 0.06857 + 1.25 * 0.10493),
        ("ecss", True, 2 * 3 * 0.06857 + 1.25 * 0.10493),
    ],
)
def test_the_standards_factors(table, name, value, needed):
    verdict = indexing(table, **{f"sizing__{name}": value})["checks"][name]
    assert (verdict["value"], verdict["margin"]) == pytest.approx((needed, 0.603 / needed - 1), rel=1e-3)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("sizing.life=30000 h", "gear life"),
        ("sizing.inertia_ratio=5", "inertia ratio (8.824 against 5"),
        ("sizing.static_safety=4", "bearing static safety"),
        ("world.temperature=140 degC", "winding temperature"),
        ("robots.table.drives.turn.amplifier.voltage_limit=24 V", "voltage (22.4"),
        ("robots.table.drives.turn.motor.max_speed=2900 rpm", "motor speed (3000 rpm against 2900 rpm at 0.5 s)"),
    ],
)
def test_a_failure_is_named_and_sets_the_exit_status(robsim_cli, table, change, words):
    result = robsim_cli("size", table, "--set", change, "--json")
    (failure,) = json.loads(result.stdout)["failures"]
    assert result.returncode == 1
    assert words in failure


@pytest.mark.parametrize(
    ("figure", "checks"),
    [
        ("motor.continuous_current", {"rms_current"}),
        ("motor.inductance", {"voltage"}),
        ("motor.max_temperature", {"winding_temperature"}),
        ("motor.housing_thermal_resistance", {"winding_temperature"}),
        ("motor.resistance", {"voltage", "winding_temperature", "nasa"}),
        ("gear.efficiency", {"peak_current", "rms_current", "voltage", "winding_temperature", "nasa"}),
        ("gear.rated_life", {"gear_life"}),
        ("bearing.pitch_diameter", {"bearing_safety", "bearing_life"}),
    ],
)
def test_a_missing_figure_is_not_checked_and_never_passed(robsim_cli, table, figure, checks):
    drive = indexing(table, **{f"robots__table__drives__turn__{figure}": "none"})
    unchecked = {name: own for name, own in drive["checks"].items() if own["result"] == "not_checked"}
    assert set(unchecked) == checks | {"motor_speed"}
    assert all(figure in unchecked[name]["note"] and unchecked[name]["margin"] is None for name in checks)
    assert drive[figure.split(".")[0]]["name"].endswith("(changed)")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("motor.resistance = '-1 ohm'", "resistance"),
        ("gear = { ratio = 50, efficiency = 1.2 }", "cannot be above 1"),
        ("gear = { ratio = 0 }", "cannot be zero"),
        ("gear = { ratio = 50, peak_torque = 20, momentary_torque = 10 }", "cannot be below"),
        ("motor.inductance = '1 ohm'", "inductance"),
        ("motor = 'RE 41'", "did you mean `maxon RE 40`"),
        ("amplifier.current_limit = 0", "current_limit"),
        ("stage = { numerator = [1, 0, 0], denominator = [1, 5] }", "more zeros than poles"),
    ],
)
def test_an_impossible_part_is_refused_with_its_line(robsim_cli, scenario, line, words):
    file = rig(scenario, line)
    result = robsim_cli("size", file)
    assert result.returncode == 2
    assert words in result.stderr
    assert f"scenario.toml:{len(file.read_text().splitlines())}:" in result.stderr


HOLDER = "motor = 'RE 40'\ngear = 'CSG-14-100'"


def test_a_joint_that_only_holds_has_a_mean_torque_and_no_endless_life(scenario):
    checks = drive_of(robsim.size(rig(scenario, HOLDER, lever=0.9)))["checks"]
    heat = 6.58 * (9.81 * 0.9 / 6.03) ** 2 * 1.13
    assert checks["gear_mean"]["value"] == pytest.approx(9.81 * 0.9)
    assert checks["winding_temperature"]["value"] == pytest.approx(25 + heat / (1 - 0.0039 * heat), abs=0.01)
    assert (checks["gear_life"]["result"], checks["gear_life"]["value"]) == ("not_checked", None)


def test_a_winding_that_runs_away_fails_but_not_in_one_short_task(scenario):
    load = "duration = 2\nforces.load = { on = 'rig', torque = [0, 36, 0] }\n"
    again, once = (drive_of(robsim.size(rig(scenario, HOLDER, load + more))) for more in ("", "sizing.repeat = false"))
    assert (again["checks"]["winding_temperature"]["result"], again["checks"]["winding_temperature"]["value"]) == (
        "failed",
        None,
    )
    rise = (36 / 6.03) ** 2 * 1.13 * 1.93 * (1 - np.exp(-2 / 41.5))
    assert once["checks"]["winding_temperature"]["value"] == pytest.approx(25 + rise, abs=0.05)


def test_a_brake_at_rest_takes_the_load_off_the_motor(scenario):
    drive = HOLDER + "\nbrake = { torque = 0.2, applied = 'at_rest' }"
    run = robsim.size(rig(scenario, drive, move(0.5, 1, wait=1), lever=0.9))
    assert np.abs(run[JOINT + "motor/current"][1010:]).max() == 0
    assert drive_of(run)["checks"]["brake"]["value"] == pytest.approx(9.81 * 0.9 / 100)


def test_a_well_tuned_servo_draws_what_sizing_says(scenario):
    file = rig(scenario, HOLDER + "\ncontroller = { kp = 3000, ki = 20000, kd = 40 }", move(1, 2), lever=0.9)
    sized, simulated = (drive_of(analysis(file)) for analysis in (robsim.size, robsim.run))
    for figure in ("peak_current", "rms_current", "peak_voltage"):
        assert simulated[figure] == pytest.approx(sized[figure], rel=0.03)


def test_a_robot_with_no_task_must_lift_its_worst_pose(scenario):
    run = robsim.size(rig(scenario, HOLDER, "", lever=0.9, robot="joints.shaft.limits.speed = 1"), payload=0)
    assert drive_of(run)["checks"]["rms_current"]["value"] == pytest.approx(9.81 * 0.9 / 0.72 / 6.03 + 0.0686, rel=1e-6)


def test_parts_weigh_on_the_arm_unless_the_links_hold_them_already(scenario):
    masses = [
        robsim.size(rig(scenario, HOLDER + more)).summary["robots"]["rig"]["mass"]
        for more in ("", "\nmass_included = true")
    ]
    assert masses == pytest.approx([1 + 0.48 + 0.52, 1])


def test_a_star_changes_every_drive_under_a_joints_own_entry(scenario):
    arm = "duration = 0.01\n[robots.arm]\nmodel = 'puma560'\ndrives.elbow.motor.mass = 5\n"
    plain = robsim.Robot.load("puma560").mass
    file = scenario(arm + "drives.'*'.motor.mass = 1\ndrives.elbow.mass_included = false")
    assert robsim.size(file).summary["robots"]["arm"]["mass"] == pytest.approx(plain + 5 + 5)
    counted = robsim.size(file, set={"robots.arm.drives.*.mass_included": True})
    assert counted.summary["robots"]["arm"]["mass"] == pytest.approx(plain + 5)
    with pytest.raises(robsim.InputError) as refusal:
        robsim.size(scenario(arm + "drives.'*'.motor.mas = 1"))
    assert str(refusal.value).count("did you mean `mass`") == 1


def test_a_move_at_full_effort_says_so_until_it_has_a_limit(scenario):
    def notes(limits):
        task = "task = [{ do = 'move_joints', to.shaft = 1 }]"
        run = robsim.size(rig(scenario, "", task, robot=f"joints.shaft.limits = {{ effort = 10{limits} }}"))
        return " ".join(run.summary["assumptions"])

    assert "`shaft` has no limit of acceleration" in notes("")
    assert "acceleration" not in notes(", acceleration = 2")


def test_a_recording_gives_the_same_verdict(table, tmp_path):
    assert robsim.size(table, out=tmp_path / "out").summary == robsim.Run.load(tmp_path / "out").summary


def test_a_converted_robot_keeps_its_whole_drive(robsim_cli, scenario, tmp_path):
    robot = """[[joints]]
        name = 'shaft'
        axis = [0, 1, 0]
        [joints.link]
        mass = 2
        center = [0.3, 0, 0]
        inertia = [0.01, 0.06, 0.06]
        flexible = { ei = [900, 700], gj = 500, to = [0.6, 0, 0] }
        [joints.drive]
        controller = { kp = 200, ki = 300, kd = 5, filter = '80 Hz', rate = '500 Hz', feedback = 'link', limit = 9 }
        stage = { numerator = [2000], denominator = [1, 2000] }
        amplifier = { mode = 'current', gain = '0.5 A/V', bandwidth = '1 kHz', voltage_limit = 48 }
        motor = { part = 'RE 40', max_speed = '12000 rpm' }
        gear = { part = 'generic planetary 62-100', damping = 5 }
        bearing = 'generic cross-roller 35'
        brake = { torque = 0.4, delay = 0.02, applied = 'at_rest' }
        noise.motor = 1e-3"""
    assert robsim_cli("convert", scenario(robot, "first.toml"), tmp_path / "copy.toml").returncode == 0
    first, copy = (
        robsim.run(scenario(f"robots.rig.model = '{name}.toml'\n" + move(1, 1, wait=0.2))) for name in ("first", "copy")
    )
    assert drive_of(first)["motor"] == drive_of(copy)["motor"]
    assert first.signals == copy.signals
    assert copy[JOINT + "motor/current"] == pytest.approx(first[JOINT + "motor/current"], abs=1e-6)


@pytest.mark.parametrize(("rest", "more"), [("", ""), ("duration = 0.1", ""), ("duration = 0.1", "actuator = 'none'")])
def test_an_overloaded_bearing_fails_with_no_task_and_on_a_passive_joint(scenario, rest, more):
    robot = "links.load.center = [0, 2, 0]\njoints.shaft.limits.speed = 1"
    run = robsim.size(rig(scenario, f"bearing = 'generic cross-roller 27'\n{more}", rest, robot=robot))
    moment = drive_of(run)["checks"]["bearing_moment"]
    assert (moment["result"], moment["value"]) == ("failed", pytest.approx(2 * 9.81))


def test_a_winding_with_no_time_constant_passes_only_what_it_could_bear_for_good(scenario):
    def verdict(torque):
        load = f"duration = 100\nstep = 0.1\nforces.load = {{ on = 'rig', torque = [0, {torque}, 0], until = 5 }}"
        drive = "motor = 'EC-i 40 100 W'\ngear = 'CSG-20-100'"
        return drive_of(robsim.size(rig(scenario, drive, load)))["checks"]["winding_temperature"]["result"]

    assert [verdict(20), verdict(60)] == ["passed", "not_checked"]


def test_of_a_current_and_a_torque_rating_the_lesser_counts(table):
    rated = indexing(table, robots__table__drives__turn__motor__continuous_torque=0.06)["checks"]["rms_current"]
    assert (rated["result"], rated["limit"]) == ("failed", pytest.approx(0.06 / 0.0603 + 0.0686))


def test_a_mimic_joint_adds_its_coupling_to_the_inertia(scenario):
    link = "link = { mass = 2, center = [0.3, 0, 0], inertia = [0.1, 0.1, 0.1] }"
    first = f"{{ name = 'a', drive.gear.ratio = 9, {link} }}"
    second = f"{{ position = [0.5, 0, 0], mimic = {{ joint = 'a', multiplier = 2 }}, {link} }}"
    file = scenario(f"name = 'r'\njoints = [{first}, {second}]")
    expected = robsim.Robot.load(file).mass_matrix([0])[0, 0]
    assert robsim.Simulation.load(file)["r/joints/a/inertia"] == pytest.approx(expected)


def test_a_star_is_judged_with_each_joints_own_parts(scenario):
    shared = "drives.'*' = { amplifier.mode = 'current', controller.kp = '10 A/rad' }"
    own = "motor = { torque_constant = 2 }"
    run = robsim.run(rig(scenario, own, move(1, 0.001, "step"), robot=shared))
    assert run["rig/joints/shaft/effort"][0] == pytest.approx(20)


def test_a_task_that_is_done_once_does_not_fail_on_a_steady_state(scenario):
    motor = "torque_constant = 0.1, resistance = 1, rotor_inertia = 1e-5, max_temperature = 125"
    drive = f"motor = {{ {motor}, winding_thermal_resistance = 5, housing_thermal_resistance = 5 }}"
    file = rig(scenario, drive, move(0.002, 0.1))
    results = [drive_of(robsim.size(file, set={"sizing.repeat": own}))["checks"] for own in (True, False)]
    assert [own["winding_temperature"]["result"] for own in results] == ["failed", "not_checked"]
