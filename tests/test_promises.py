"""What a program could name stays, and what a user has stored opens."""

import csv
import json
import shutil
from pathlib import Path

import pytest
import robsim
import surface


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(Path(__file__).parent / "data" / "stored", tmp_path / "stored"))


def joints_in(summary):
    joints = summary["robots"]["arm"]["joints"]
    return {(name, key): joints[name][key] for name in joints for key in ("peak_effort", "rms_effort", "peak_speed")}


def test_the_surface_is_that_of_the_snapshot():
    offered, pinned = surface.offered(), surface.pinned()
    assert sorted(pinned - offered) == [], "programs may use these"
    assert sorted(offered - pinned) == [], "if these are to stay for good, run `python tests/surface.py`"


def test_a_stored_robot_opens(stored):
    arm = robsim.Robot.load(stored / "arm.toml")
    assert (arm.joint_names, arm.mass) == (["joint1", "joint2"], pytest.approx(8.5))
    assert arm.pose(arm.neutral, "tool")[:3, 3] == pytest.approx([0, 0, 0.735])


def test_a_stored_scenario_runs_as_it_did(stored):
    then, now = json.loads((stored / "run/summary.json").read_text()), robsim.run(stored / "job.toml").summary
    assert joints_in(now) == pytest.approx(joints_in(then), rel=1e-9)
    assert [check["name"] for check in now["checks"]] == ["Torque"]


def test_a_stored_recording_opens_whole(stored, robsim_cli):
    then = robsim.Run.load(stored / "run/run.mcap")
    assert joints_in(then.summary) == joints_in(json.loads((stored / "run/summary.json").read_text()))
    assert (len(then.time), len(then.signals)) == (71, 49)
    now = robsim.run(stored / "job.toml")
    for path in then.signals:
        assert then[path] == pytest.approx(now[path], rel=1e-6, abs=1e-9), path
    assert robsim_cli("report", stored / "run").returncode == 0
    assert "A job in format 1" in (stored / "run/report.html").read_text(encoding="utf-8")


def test_a_stored_study_goes_on_where_it_stopped(stored, robsim_cli):
    def torques():
        with (stored / "study/cases.csv").open(encoding="utf-8") as file:
            return [float(row["torque [N*m]"]) for row in csv.DictReader(file)]

    then, cases = torques(), stored / "study/cases/all.jsonl"
    cases.write_text("".join(cases.read_text().splitlines(keepends=True)[:-2]))
    assert "Cases run now: 2" in robsim_cli("study", stored / "job.toml", "--out", stored / "study").stderr
    assert torques() == pytest.approx(then, rel=1e-9)
