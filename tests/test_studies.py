"""What a study asks and answers: samples, chances, causes, thresholds and optima, against closed forms."""

import csv
import json
import re

import numpy as np
import pyarrow.parquet
import pytest
import robsim
from scipy import stats

PUSHED = """
duration = 1
step = 0.25
world.gravity = "zero"
objects.ball = { shape.sphere.radius = 0.1, mass = 1, position = [0, 0, 0] }
forces.push = { on = "ball", force = [1, 0, 0] }
checks = [{ name = "near", signal = "ball/position/x", below = 1 }]

[study]
measures.travel = { signal = "ball/position/x", take = "end" }
vary.force = { key = "forces.push.force.0", between = ["0 N", "4 N"] }
"""


@pytest.fixture
def pushed(scenario):
    """A force moves a ball by x = x0 + F t² / 2m."""
    return lambda more="": scenario(PUSHED + more)


def response(study, name):
    return next(own for own in study.summary["responses"] if own["name"] == name)


@pytest.mark.parametrize("method", ["random", "latin", "sobol"])
def test_samples_follow_their_distributions_and_the_chance_is_in_its_interval(pushed, method):
    more = """
        vary."objects.ball.position.1" = { mean = "5 cm", deviation = "2 mm" }
        vary.objects.ball.position.2 = { between = [1, 100], logarithmic = true }
    """
    study = robsim.study(pushed(more), method=method, cases=1024)
    cases = study.cases
    assert len(set(cases["seed"])) == 1024
    shares = [
        cases["force [N]"] / 4,
        stats.norm(5, 0.2).cdf(cases["objects.ball.position.1 [cm]"]),
        np.log(cases["objects.ball.position.2"]) / np.log(100),
    ]
    assert all(stats.kstest(own, "uniform").pvalue > 0.01 for own in shares)
    assert np.abs(np.corrcoef(shares) - np.eye(3)).max() < 0.1
    assert (len(set((shares[0] * 1024).astype(int))) == 1024) == (method != "random")
    assert cases["travel [m]"] == pytest.approx(cases["force [N]"] / 2, abs=1e-12)
    assert np.array_equal(cases["passed"], cases["force [N]"] <= 2)
    chance = study.summary["chances"][1]
    wilson = stats.binomtest(chance["passes"], 1024).proportion_ci(method="wilson")
    assert chance["interval"] == pytest.approx([wilson.low, wilson.high])
    assert wilson.low < 0.5 < wilson.high
    travel = response(study, "travel")
    assert travel["deviation"] == pytest.approx(cases["travel [m]"].std(ddof=1))
    assert travel["percentiles"]["95"] == pytest.approx(np.percentile(cases["travel [m]"], 95))
    assert [own["case"] for own in travel["worst"]] == list(np.argsort(-cases["travel [m]"])[:3])
    band = study.summary["bands"][0]
    assert np.array(band["levels"]) == pytest.approx(np.outer(np.square(band["time"]), [0, 0.1, 1, 1.9, 2]), abs=0.12)


@pytest.mark.parametrize("method", ["random", "latin", "sobol"])
def test_sensitivities_match_the_closed_form_within_their_stated_error(pushed, method):
    more = """
        vary.mass = { key = "objects.ball.mass", between = [0.2, 2] }
        vary.start = { key = "objects.ball.position.0", mean = 0, deviation = 0.5 }
        vary.idle = { key = "objects.ball.position.1", between = [0, 1] }
    """
    study = robsim.study(pushed(more), method=method, cases=4096, totals=True)
    # The travel is the start, plus a product of a = F / 2 and b = 1 / m.
    (a, of_a), b = (1, 1 / 3), np.log(10) / 1.8
    of_b = 1 / (0.2 * 2) - b**2
    alone = {"force": of_a * b**2, "mass": of_b * a**2, "start": 0.25, "idle": 0}
    whole = sum(alone.values()) + of_a * of_b
    causes = response(study, "travel")["causes"]
    assert [own["name"] for own in causes] == ["mass", "force", "start", "idle"]
    for own in causes:
        total = alone[own["name"]] + (of_a * of_b if own["name"] in ("force", "mass") else 0)
        for index, expected in [(own["alone"], alone[own["name"]]), (own["total"], total)]:
            assert abs(index["share"] - expected / whole) <= index["error"] < 0.07, own


def test_a_grid_has_each_combination_and_exact_shares(pushed):
    file = pushed('vary."objects.ball.mass" = ["1 kg", "2 kg"]\nvary.integrator.one_of = ["rk4"]')
    study = robsim.study(file, repeats=2, set={"study.vary.force.count": 3})
    cases = study.cases
    rows = list(zip(cases["force [N]"], cases["objects.ball.mass [kg]"], cases["integrator"], strict=True))
    assert rows == [(force, mass, "rk4") for force in (0, 2, 4) for mass in (1, 2) for _ in range(2)]
    travel = cases["travel [m]"].reshape(3, 4)
    first = response(study, "travel")["causes"][0]
    assert first["alone"] == pytest.approx({"share": travel.mean(axis=1).var() / travel.var(), "error": 0})


def test_a_threshold_is_found_for_each_key(pushed):
    file = pushed('vary.mass = { key = "objects.ball.mass", between = ["100 g", "1 kg"] }')
    force, mass = robsim.study(file, method="threshold", check="near", tolerance=1e-5).summary["thresholds"]
    assert 2 - 4e-5 < force["passes"]["value"] <= 2 < force["fails"]["value"] < 2 + 4e-5
    assert 500 - 9e-3 < mass["fails"]["value"] < 500 <= mass["passes"]["value"] < 500 + 9e-3


def test_a_small_sweep_lists_each_result_beside_its_value(robsim_cli, scenario, tmp_path):
    file = scenario(
        "duration = 1\nworld.gravity = 'zero'\nobjects.ball = { shape.sphere.radius = 0.1, mass = 1 }\n"
        "forces.push = { on = 'ball', force = [2, 0, 0] }\n"
        "study.measures.travel = { signal = 'ball/position/x', take = 'end', below = 0.75 }"
    )
    text = robsim_cli("study", file, "--vary", "objects.ball.mass=1,2,4 kg", "--out", tmp_path / "out").stdout
    rows = re.findall(r"(\d) kg +([\d.]+) +(\w+)", text)
    assert [(mass, float(travel), result) for mass, travel, result in rows] == [
        ("1", 1, "FAILED"),
        ("2", 0.5, "passed"),
        ("4", 0.25, "passed"),
    ]


@pytest.mark.parametrize(
    ("durations", "shown"), [("1,1.0002,1.0004", ["1.000200", "1.000400"]), ("1,2,4", ["2.333", "4.000"])]
)
def test_times_are_shown_as_finely_as_they_spread(robsim_cli, scenario, tmp_path, durations, shown):
    file = scenario("step = 0.0002\ntask = [{ do = 'wait', time = 1 }]\nrobots.arm.model = 'arm3.urdf'")
    text = robsim_cli("study", file, "--vary", f"task.0.time={durations} s", "--out", tmp_path / "out").stdout
    assert set(shown) <= set(text.split())


def test_the_threshold_of_the_servo_is_its_gain_margin(robsim_cli, tmp_path):
    gain = "robots.rig.drives.shaft.amplifier.gain"
    measure = 'study.measures.swing={ signal = "rig/joints/shaft/error", from = "59 s", below = 1 }'
    arguments = ["--vary", f"{gain}=20..130", "--method=threshold", "--set", measure, "--set=study.check=swing"]
    result = robsim_cli("study", "servo", *arguments, "--set=task.0.time=60", "--out", tmp_path, "--json")
    found = json.loads(result.stdout)["thresholds"][0]
    assert found["passes"]["value"] == pytest.approx((65 * 800 - 2500) * 2500 / 65**2 / 250, rel=0.01)
    assert f"Case by {gain}" in (tmp_path / "report.html").read_text(encoding="utf-8")
    again = robsim_cli(
        "study",
        "servo",
        *arguments,
        "--set=task.0.time=60",
        "--out",
        tmp_path,
        "--json",
        "--case",
        found["fails"]["case"],
    )
    assert (again.returncode, json.loads(again.stdout)["case"][gain]) == (1, found["fails"]["value"])


def test_an_optimum_is_found_on_the_edge_of_a_check(pushed):
    more = """
        vary.mass = { key = "objects.ball.mass", between = [0.5, 1.5] }
        measures.push = "push/force/x"
    """
    study = robsim.study(pushed(more), maximize="push", cases=800)
    assert study.summary["best"]["values"] == pytest.approx({"force": 3, "mass": 1.5}, rel=2e-3)
    assert study.run(study.summary["best"]["case"]).summary["passed"]
    assert not robsim.study(pushed(more), maximize="push", cases=40, set={"checks.0.below": -1}).summary["passed"]


def test_a_case_that_diverges_or_cannot_load_is_recorded_and_the_others_go_on(scenario):
    file = scenario("""
        extends = "servo"
        study.vary."robots.rig.drives.shaft.amplifier.gain" = [20, 1e6]
        study.vary."task.0.time" = ["10 s", "1 s"]
        checks = [{ signal = "rig/joints/shaft/position", at = "9 s", above = 0.9 }]
    """)
    study = robsim.study(file)
    assert list(study.cases["outcome"]) == ["completed", "refused", "broke_down", "refused"]
    assert "grew without bound" in study.cases["failure"][2]
    assert study.summary["outcomes"] == {"completed": 1, "refused": 2, "broke_down": 1}
    assert [(own["passes"], own["cases"]) for own in study.summary["chances"]] == [(1, 4), (1, 2)]


def test_a_case_that_fails_by_a_measure_fails_in_all_its_files(robsim_cli, pushed, tmp_path):
    command = ["study", pushed("measures.any = { signal = 'ball/position/x', below = 1e-9 }"), "--out", tmp_path]
    command += ["--set=checks=[]", "--cases=8"]
    robsim_cli(*command)
    assert robsim_cli(*command, "--case=3").returncode == 1
    again = json.loads(robsim_cli("report", tmp_path / "case-3", "--json").stdout)
    assert again == json.loads((tmp_path / "case-3/summary.json").read_text())
    assert (again["passed"], again["case"]["passed any"]) == (False, False)
    assert "settings that the study had" in robsim_cli(*command[:-1], "--case=3").stderr
    assert "holds a study" in robsim_cli("report", tmp_path).stderr
    robsim_cli(*command, "--restart")
    assert (tmp_path / "earlier/1/case-3/run.mcap").exists()


def test_units_in_lists_and_random_draws_are_in_the_table(robsim_cli, scenario, tmp_path):
    file = scenario("random.x.between = ['1 cm', '9 cm']" + PUSHED.replace("[0, 0, 0]", "['$x', 0, 0]"))
    varied = ["--vary=objects.ball.mass=500,2000 g", "--vary=duration=['1 s', '1500 ms']"]
    robsim_cli("study", file, *varied, "--cases=12", "--out", tmp_path)
    table = {
        key: np.array(own) for key, own in pyarrow.parquet.read_table(tmp_path / "cases.parquet").to_pydict().items()
    }
    mass, time = table["objects.ball.mass [g]"] / 1000, table["duration [s]"]
    assert (set(mass), set(time)) == ({0.5, 2}, {1, 1.5})
    assert table["travel [m]"] == pytest.approx(table["$x [cm]"] / 100 + table["force [N]"] * time**2 / 2 / mass)


def test_the_nominal_course_is_interpolated_for_a_case_with_another_step(scenario):
    file = scenario("""
        duration = 1
        step = 0.25
        world.gravity = "zero"
        objects.ball = { shape.sphere.radius = 0.1, mass = 1, position = [0, 0, 0], velocity = [3, 0, 0] }
        study = { vary.step = [0.1, 0.5], measures.off = { signal = "ball/position", against = "nominal" } }
    """)
    assert robsim.study(file).cases["off [m]"] == pytest.approx([0, 0], abs=1e-12)


def test_an_objective_that_is_never_measured_is_a_failure(pushed):
    study = robsim.study(pushed("measures.late = { signal = 'ball/position/x', from = 5 }"), minimize="late", cases=16)
    assert (study.summary["passed"], "`late` was never measured" in str(study)) == (False, True)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('vary."objects.ball.mas" = [1, 2]', "did you mean `mass`"),
        ('vary."objects.bal.mass" = [1, 2]', "objects.bal.mass"),
        ('vary."objects.ball.mass" = { between = [-1, 2] }', "at -1,"),
        ('vary."objects.ball.mass" = { mean = 1, deviation = 0.5 }', "at -1,"),
        ('vary."objects.ball.mass" = { between = [2, 1] }', "the lower value first"),
        ('vary."objects.ball.mass" = { between = ["1 m", "2 m"] }', "a mass is needed"),
        ('vary."objects.ball.mass" = { between = ["1 kg", "2 m"] }', "not the unit"),
        ('vary."objects.ball.mass" = { betwen = [1, 2] }', "did you mean `between`"),
        ('vary."objects.ball.mass" = []', "lists nothing"),
        ('vary."forces.push.force.0" = [1]', "varied twice"),
        ('vary."forces.push.force.7" = [1]', "no item `7`"),
        ("vary.seed = [1, 2]", "cannot be varied"),
        ('method = "grid"', "needs `one_of`"),
        ('minimize = "travle"', "did you mean `travel`"),
        ('measures.speed = "ball/velocty/vx"', "did you mean"),
        ('vary."objects.ball.mass" = [1, nan]', "not a number"),
        ("cases = 0", "is from 1"),
        ("cases = 9000000\ntotals = true", "limited to"),
    ],
)
def test_a_fault_is_refused_before_the_first_case(robsim_cli, pushed, tmp_path, line, words):
    result = robsim_cli("study", pushed(line), "--out", tmp_path / "out")
    assert (result.returncode, words in result.stderr, (tmp_path / "out").exists()) == (2, True, False), result.stderr


def test_csv_and_parquet_hold_the_same_table_and_text_stays_text(pushed, tmp_path):
    file = pushed("vary.title = ['=1+1', 'b, \"c\"']\nvary.duration = [1, 0.25]")
    file.write_text(file.read_text().replace("below = 1 }", "below = 1, at = 0.5 }"))
    study = robsim.study(file, cases=2100, out=tmp_path)
    rows = list(csv.DictReader((tmp_path / "cases.csv").read_text().splitlines()))
    table = pyarrow.parquet.read_table(tmp_path / "cases.parquet").to_pydict()
    assert list(rows[0]) == list(table) == list(study.cases)
    assert {own["title"] for own in rows} == {"'=1+1", 'b, "c"'}
    assert set(table["title"]) == {"=1+1", 'b, "c"'}
    assert [float(own["travel [m]"]) if own["travel [m]"] else None for own in rows] == table["travel [m]"]
    assert table["travel [m]"].count(None) == 1050
    assert table["passed near"] == list(study.cases["passed near"])


def test_the_tolerance_study_gives_the_budget_that_the_jacobian_does():
    study = robsim.study("tolerance-study", cases=2000)
    arm, q = robsim.Robot.load("arm6"), np.radians([40, 35, -50, 0, -40, 0])
    levers = np.linalg.norm(arm.jacobian(q, "flange")[:3, :3], axis=0)
    expected = 1e-4**2 + 5e-5**2 + np.sum((levers * np.radians([0.01, 0.015, 0.01])) ** 2)
    assert np.mean(study.cases["error [m]"] ** 2) == pytest.approx(expected, rel=0.05)
    assert response(study, "error")["causes"][0]["name"] == "shoulder_encoder"
    assert study.summary["passed"]


def test_the_delay_study_shows_the_time_growing_with_the_delay():
    cases = robsim.study("delay-study", repeats=1).cases
    assert cases["passed"].all()
    assert (np.diff(cases["duration [s]"]) > 0).all()


def test_a_report_compares_runs(robsim_cli, tmp_path):
    names = [tmp_path / "light", tmp_path / "<b>heavy"]
    runs = [robsim.run("servo", out=own, set={"task.0.to.shaft": 1 + index}) for index, own in enumerate(names)]
    result = robsim_cli("report", *names, "--out", tmp_path)
    peaks = [own.summary["robots"]["rig"]["joints"]["shaft"]["peak_effort"] for own in runs]
    row = next(line for line in result.stdout.splitlines() if "rig/shaft" in line).split()
    assert [float(own) for own in row[1:]] == pytest.approx([*peaks, 100], rel=1e-3)
    page = (tmp_path / "comparison.html").read_text()
    assert (page.count("<svg") >= 2, "<b>heavy" in page) == (True, False)


def test_the_nominal_case_has_no_noisy_fault(scenario):
    file = scenario(
        "duration = 1\nrobots.rig = { model = 'rotor', sensors.a = { type = 'encoder', joint = 'shaft' } }\n"
        "faults = [{ type = 'noisy', on = 'rig/sensors/a', noise = '1 rad' }]\n"
        "study = { cases = 8, measures.off = { signal = 'rig/sensors/a', against = 'nominal', take = 'rms' } }"
    )
    assert robsim.study(file).cases["off [rad]"].mean() == pytest.approx(1, abs=0.03)


def test_temperatures_may_be_varied_in_two_units(scenario):
    vary = "study.vary.t = { key = 'world.temperature', between = ['20 °C', '313.15 K'], count = 3 }"
    file = scenario(f"duration = 0.01\nrobots.rig.model = 'rotor'\n{vary}")
    assert robsim.study(file).cases["t [°C]"] == pytest.approx([20, 30, 40])
