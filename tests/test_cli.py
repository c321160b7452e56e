"""The commands, their files and their exit status."""

import csv
import io
import json
import subprocess
import time

import numpy as np
import pytest
import robsim
from conftest import SCENARIOS
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory

FILES = ["report.html", "run.mcap", "summary.json"]
LOADS = SCENARIOS / "arm-loads.toml"


def test_run_writes_its_three_files_and_the_same_bytes_each_time(robsim_cli, tmp_path):
    result, out = robsim_cli("run", "pick-and-place", cwd=tmp_path), tmp_path / "robsim-out" / "pick-and-place"
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines()[-1].startswith("Passed")
    first = {file.name: file.read_bytes() for file in out.iterdir()}
    assert sorted(first) == FILES
    again = robsim_cli("run", "pick-and-place", "--json", "--threads", 1, cwd=tmp_path)
    assert json.loads(again.stdout) == json.loads(first["summary.json"])
    assert {file.name: file.read_bytes() for file in out.iterdir()} == first


def test_other_programs_read_the_recording(tmp_path):
    run = robsim.run(LOADS, out=tmp_path)
    with (tmp_path / "run.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        assert reader.get_summary().statistics.message_count == 3001
        decoded = list(reader.iter_decoded_messages())
    assert [message.log_time / 1e9 for _, _, message, _ in decoded] == run.time.tolist()
    assert [row.arm_joints_elbow_effort for *_, row in decoded] == run["arm/joints/elbow/effort"].tolist()
    assert [row.arm_tool_position_z for *_, row in decoded] == run["arm/tool/position"][:, 2].tolist()
    loaded = robsim.Run.load(tmp_path)
    assert loaded.summary == run.summary
    assert all(np.array_equal(loaded[path], run[path]) for path in run.signals)


def test_a_sparser_recording_changes_no_figure():
    sparse = robsim.run(LOADS, set={"recording.period": "0.4 s"})
    assert sparse.time.tolist() == [0, 0.4, 0.8, 1.2, 1.6, 2, 2.4, 2.8, 3]
    assert sparse.summary == robsim.run(LOADS).summary


def kill_half_way(robsim_command, out, recording):
    long = ["--set", "duration=100000 s", "--set", "recording.period=20 ms"]
    command = [*robsim_command, "run", SCENARIOS / "free-flyer.toml", "--out", out, *long]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr.readline().startswith("Running: ")
            while recording.stat().st_size < 100_000:
                time.sleep(0.01)
            rival = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
            assert "another run is writing there" in rival.stderr
        finally:
            process.kill()


def test_a_killed_run_leaves_a_recording_that_opens(robsim_command, robsim_cli, tmp_path):
    kill_half_way(robsim_command, tmp_path, tmp_path / "run.mcap")
    result = robsim_cli("report", tmp_path / "run.mcap", "--json")
    assert result.returncode == 0, result.stderr
    summary = json.loads(result.stdout)
    assert (summary["outcome"], summary["passed"]) == ("incomplete", False)
    assert summary["duration"] > 1
    assert "cut short" in result.stderr
    assert "Incomplete" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_killed_run_leaves_earlier_results_whole(robsim_command, robsim_cli, tmp_path):
    robsim.run(LOADS, out=tmp_path)
    earlier = {name: (tmp_path / name).read_bytes() for name in FILES}
    kill_half_way(robsim_command, tmp_path, tmp_path / "run.partial.mcap")
    assert robsim_cli("report", tmp_path / "run.partial.mcap").returncode == 0
    assert (tmp_path / "run.partial.html").exists()
    assert {name: (tmp_path / name).read_bytes() for name in FILES} == earlier


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ([], 0),
        (["robots.arm.payload.mass=10 kg"], 1),
        (["task[0].time=0.5"], 1),
        (["robots.arm.payload.mas=1"], 2),
        (
            ["task=[]", "duration=99", "step=1", "robots.arm.drives.elbow=none", "robots.arm.start_velocity.waist=1e9"],
            3,
        ),
    ],
)
def test_exit_status(robsim_cli, tmp_path, settings, status):
    result = robsim_cli("run", LOADS, "--out", tmp_path, *[word for setting in settings for word in ("--set", setting)])
    assert result.returncode == status, result.stderr
    assert (tmp_path / "report.html").exists() == (status != 2)


def test_check_lists_all_faults_at_once(robsim_cli, scenario):
    text = LOADS.read_text().split("format = 1\n")[1]
    for right, wrong in [("payload", "paylod"), ('"2 s"', '"2 kg"'), ('"wait"', '"wiat"'), ("shoulder/e", "sholder/e")]:
        text = text.replace(right, wrong)
    result = robsim_cli("check", scenario(text), "--json")
    assert result.returncode == 2
    assert [error["line"] for error in json.loads(result.stdout)["errors"]] == [8, 13, 16, 20]


@pytest.mark.parametrize("name", ["station-arm", "orange-arena", "red-arena"])
def test_the_bundled_scenarios_with_no_task_run(name):
    run = robsim.run(name, set={"duration": "1 s"})
    assert (run.summary["passed"], run.time[-1]) == (True, 1)


def test_everything_listed_is_sound_and_can_be_copied(robsim_cli, tmp_path):
    listed = json.loads(robsim_cli("list", "--json").stdout)["bundled"]
    assert {"pick-and-place", "puma560"} <= {entry["name"] for entry in listed}
    assert all(entry["title"] for entry in listed)
    for entry in (own for own in listed if own["kind"] != "fom"):
        copy = tmp_path / ("copy.csv" if entry["kind"] == "parts" else "copy.toml")
        copy.write_text(robsim_cli("list", entry["name"]).stdout, encoding="utf-8")
        assert robsim_cli("check", copy).stdout.endswith("0 errors, 0 warnings.\n")
        command = "margins" if entry["name"] in ("servo", "noisy-sensor") else "size"
        has_no_joints = entry["name"] in ("satellite", "truss-node", "orbiter", "station") or "arena" in entry["name"]
        has_no_joints |= entry["name"] == "hla-observer"
        is_too_weak_for_earth = entry["name"] in ("srms", "ssrms")
        status = 2 if has_no_joints or entry["kind"] in ("parts", "lesson") else int(is_too_weak_for_earth)
        assert robsim_cli(command, copy).returncode == status, entry["name"]


def test_export_keeps_every_digit_and_keeps_names_from_being_formulas(robsim_cli, scenario, tmp_path):
    run = robsim.run(scenario("duration = 0.01\n[robots.'=SUM(A1,\"x\")']\nmodel = 'puma560'"), out=tmp_path / "out")
    rows = list(csv.reader(io.StringIO(robsim_cli("export", tmp_path / "out", "*/shoulder/effort").stdout)))
    assert rows[0] == ["time [s]", '\'=SUM(A1,"x")/joints/shoulder/effort [N*m]']
    assert [float(row[1]) for row in rows[1:]] == run['=SUM(A1,"x")/joints/shoulder/effort'].tolist()


def test_plot_writes_svg_and_png(robsim_cli, tmp_path):
    robsim.run(LOADS, out=tmp_path)
    assert robsim_cli("plot", tmp_path, "*/effort").returncode == 0
    assert "N·m" in (tmp_path / "plot.svg").read_text(encoding="utf-8")
    assert robsim_cli("plot", tmp_path, "--out", tmp_path / "all.png").returncode == 0
    assert (tmp_path / "all.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("robsim mar", ["margins"]),
        ("robsim study job.toml --sh", ["--shard"]),
        ("robsim plot out --format ''", ["svg", "png"]),
        ("robsim run job.toml --out res", ["results"]),
        ("robsim run pick", ["pick-and-place", "pick.toml"]),
        ("robsim list pum", ["puma560"]),
        ("robsim run --rep", ["--replay"]),
    ],
)
def test_bash_completes_commands_options_and_files(robsim_cli, tmp_path, typed, offered):
    (tmp_path / "results").mkdir()
    (tmp_path / "pick.toml").touch()
    (tmp_path / "script").write_text(robsim_cli("completion", "bash").stdout)
    press_tab = f"""
        source ./script; COMP_WORDS=({typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        $(complete -p robsim | sed 's/.*-F //') "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}"
    """
    shell = subprocess.run(["bash", "-c", press_tab], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert shell.stdout.split() == offered


def test_a_folder_with_no_recording_and_a_step_beyond_the_last_are_named(robsim_cli, tmp_path):
    assert "holds no recording" in robsim_cli("report", tmp_path).stderr
    assert "it has 8, counted from 0" in robsim_cli("check", "pick-and-place", "--set", "task.8.time=1").stderr
    added = robsim_cli("check", "pick-and-place", "--set", "task.8={ do = 'wait', time = 1 }").stdout
    assert "9 steps" in added


def test_a_plain_plot_has_the_joints_and_not_their_motors(robsim_cli, tmp_path):
    robsim_cli("run", "servo", "--out", tmp_path)
    robsim_cli("plot", tmp_path)
    picture = (tmp_path / "plot.svg").read_text(encoding="utf-8")
    assert ("position" in picture, "motor" in picture) == (True, False)


def test_a_limit_at_one_end_is_drawn_alone(robsim_cli, scenario, tmp_path):
    joint = "<parent>a</parent><child>b</child><axis><xyz>0 0 1</xyz><limit><lower>-0.2</lower></limit></axis>"
    links = "<link name='a'/><link name='b'><inertial><mass>1</mass></inertial></link>"
    model = f"<model name='m'>{links}<joint name='j' type='revolute'>{joint}</joint></model>"
    (tmp_path / "m.sdf").write_text(f"<sdf version='1.7'>{model}</sdf>")
    robsim_cli("run", scenario("duration = 0.1\nrobots.arm.model = 'm.sdf'"), "--out", tmp_path / "out")
    assert "limit -11.46 deg" in (tmp_path / "out/report.html").read_text(encoding="utf-8").replace("−", "-")
