"""However a study's cases are run, its table is the same: on lanes, threads, shards, executors and Dask."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
import robsim
from distributed import Client
from studies import peak_memory

ARM = """
task = [
  {{ do = "move_joints", to = {{ waist = 0.5, shoulder = 0.7, elbow = -0.9 }}, time = 0.4 }},
  {{ do = "wait", time = 0.2 }},
]
checks = [{{ name = "lag", signal = "arm/joints/shoulder/position", below = 1 }}]
{top}

[robots.arm]
model = "arm6"
start = {{ shoulder = 0.9, elbow = -1.2 }}
payload = 1
joints.elbow.position = [0.5, 0, 0]
{arm}

[study]
cases = 13
measures.reach = {{ signal = "arm/tool/position", take = "rms" }}
measures.effort = {{ signal = "arm/joints/shoulder/effort", take = "mean" }}
vary.mass = {{ key = "robots.arm.links.forearm.mass", between = [1, 2] }}
vary.length = {{ key = "robots.arm.joints.elbow.position.0", between = [0.45, 0.55] }}
{study}
"""
JOINTS = ["waist", "shoulder", "elbow", "wrist_roll", "wrist_bend", "flange_roll"]


def drives(more="", controller="kp = 4000, ki = 9000, kd = 150"):
    return "\n".join(
        f"drives.{own} = {{ motor.rotor_inertia = 2, controller = {{ law = 'pid', {controller} }}{more} }}"
        for own in JOINTS
    )


GEARED = """drives.shoulder.motor = { torque_constant = 0.1, resistance = 1, inductance = 1e-3, rotor_inertia = 1e-4 }
drives.shoulder.gear = { ratio = 100, efficiency = 0.8 }
drives.shoulder.amplifier = { voltage_limit = 48 }
drives.shoulder.controller = { law = "pid", kp = 900, ki = 900, kd = 20 }
"""
KINDS = {
    "ideal": ("", "", 'vary."task.0.time" = { between = [0.3, 0.5] }'),
    "saturated": ("", "joints.shoulder.limits.effort = 45", 'vary."robots.arm.payload" = { between = [0.1, 4] }'),
    "servos": (
        'integrator = "euler"',
        drives(),
        'vary."robots.arm.drives.elbow.controller.kp" = { between = [1e3, 5e3] }',
    ),
    "friction": ("", drives(", friction.coulomb = 2"), 'vary."robots.arm.drives.waist.friction.coulomb" = [0, 1, 9]'),
    "noise": (
        "",
        drives(controller="kp = 900, kd = 40, filter = '40 Hz'")
        + "\nsensors.e = { type = 'encoder', joint = 'elbow', noise = 1e-5, delay = '2 ms' }",
        'vary."robots.arm.sensors.e.bias" = { mean = 0, deviation = 1e-3 }\n'
        'vary."robots.arm.sensors.e.delay" = ["1 ms", "2 ms"]',
    ),
    "motor": ("", GEARED, 'vary."robots.arm.drives.shoulder.gear.efficiency" = [0.7, 0.9, 1]'),
    "sprung": (
        "",
        GEARED.replace("efficiency = 0.8", "stiffness = 2e4"),
        'vary."robots.arm.drives.shoulder.gear.stiffness" = { between = [1e4, 9e4] }',
    ),
    "law": (
        "",
        "control = { law = 'computed_torque', bandwidth = '5 Hz' }",
        "measures.load = 'arm/joints/waist/reaction/fz'",
    ),
    "other laws": (
        "",
        "control = { law = 'computed_torque', bandwidth = 30 }",
        'vary."robots.arm.control.bandwidth" = [20, 40]',
    ),
    "free": ('world.gravity = "zero"', "base = 'free'", "measures.energy = 'world/kinetic_energy'"),
    "stop": (
        "",
        drives(),
        'vary."robots.arm.drives.waist.controller.kd" = [20, 300]\nvary."task.0.to.waist" = [0.5, 3.14]',
    ),
    "wall": (
        "objects.wall = { shape.box = [2, 0.1, 2], position = [0.6, 0.6, 0.5], fixed = true }",
        drives(),
        'vary."objects.wall.position.1" = { between = [0.4, 0.8] }\nmeasures.blow = "arm/links/plate/contact/force"',
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_case_on_a_lane_has_the_bits_and_the_verdict_of_its_own_run(scenario, kind):
    top, arm, study = KINDS[kind]
    study = robsim.study(scenario(ARM.format(top=top, arm=arm, study=study)))
    cases = study.cases
    assert len(set(cases["reach [m]"])) == 13
    assert kind != "wall" or 0 < np.count_nonzero(cases["blow [N]"]) < 13
    for case in range(13):
        run = study.run(case)
        assert run.summary["case"] == {name: own[case] for name, own in cases.items()}
        assert run.summary["failures"][:1] == [cases["failure"][case]][: not cases["passed"][case]]
        assert cases["effort [N*m]"][case] == pytest.approx(run["arm/joints/shoulder/effort"].mean(), rel=1e-12)


CASES = ["--cases=600", "--set=task.1.time=1"]


@pytest.fixture
def file(robsim_cli, scenario, tmp_path):
    """With a robot file of its own, in another folder."""
    text = ARM.format(top="", arm=KINDS["noise"][1], study=KINDS["noise"][2])
    own = scenario(text.replace('"arm6"', '"parts/../parts/my arm.toml"'))
    (own.parent / "parts").mkdir()
    (own.parent / "parts/my arm.toml").write_text(robsim_cli("list", "arm6").stdout)
    return own


def results(folder):
    return [(folder / name).read_bytes() for name in ("cases.csv", "cases.parquet", "summary.json")]


def wait_for(condition, child):
    while not condition():
        assert child.poll() is None
        time.sleep(0.005)


def saved(folder):
    return sum(own.read_bytes().count(b"\n") for own in folder.glob("cases/*.jsonl"))


def started(*arguments):
    command = [sys.executable, "-m", "robsim", "study", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def test_threads_shards_and_a_kill_make_no_difference(robsim_cli, file, tmp_path):
    def study(out, *more):
        return robsim_cli("study", file, *CASES, "--out", tmp_path / out, *more)

    study("one", "--threads=1")
    study("two", "--threads=2")
    assert [study(out, "--shard", own).returncode for out, own in [("a", "0/3"), ("a", "1/3"), ("b", "2/3")]] == [0] * 3
    assert "Cases run now: 0" in study("a", "--merge", tmp_path / "b").stderr
    with started(file, *CASES, "--out", tmp_path / "killed", "--threads=1") as child:
        wait_for(lambda: saved(tmp_path / "killed") > 100, child)
        child.kill()
    journal = tmp_path / "killed/cases/all.jsonl"
    journal.write_bytes(journal.read_bytes()[:-20])
    left = 600 - (saved(tmp_path / "killed") - 1)
    assert 0 < left < 510
    assert f"Cases run now: {left}\n" in study("killed").stderr
    assert all(results(tmp_path / own) == results(tmp_path / "one") for own in ("two", "a", "killed"))


def test_a_changed_scenario_is_noticed_and_nothing_is_lost(robsim_cli, file, tmp_path):
    robsim_cli("study", file, "--out", tmp_path / "out")
    before, robot = results(tmp_path / "out"), file.parent / "parts/my arm.toml"
    robot.write_text(robot.read_text().replace('"2.4 kg"', '"2.5 kg"'))
    refusal = robsim_cli("study", file, "--out", tmp_path / "out")
    assert (refusal.returncode, "have changed" in refusal.stderr, results(tmp_path / "out")) == (2, True, before)
    assert "Cases run now: 13" in robsim_cli("study", file, "--out", tmp_path / "out", "--restart").stderr
    assert (saved(tmp_path / "out/earlier/1"), results(tmp_path / "out") != before) == (14, True)


@pytest.mark.parametrize("terms", [{"cases": 50}, {"cases": 50, "minimize": "reach"}])
def test_any_executor_gives_the_same_table(file, tmp_path, terms):
    robsim.study(file, out=tmp_path / "here", **terms)
    for name, executor in [
        ("threads", ThreadPoolExecutor(2)),
        ("processes", ProcessPoolExecutor(2, get_context("spawn"))),
    ]:
        with executor:
            robsim.study(file, out=tmp_path / name, executor=executor, **terms)
        assert results(tmp_path / name) == results(tmp_path / "here")
    with pytest.raises(RuntimeError, match="after shutdown"):
        robsim.study(file, executor=executor)


def test_a_dask_cluster_gives_the_same_table_though_a_worker_dies_and_the_files_are_gone(robsim_cli, file, tmp_path):
    many, out, contact = ["--cases=2000", *CASES[1:]], tmp_path / "dask", tmp_path / "scheduler.json"
    robsim_cli("study", file, *many, "--out", tmp_path / "here")

    def dask(*arguments):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--scheduler-file",
            contact,
            "--host=127.0.0.1",
            "--no-dashboard",
        ]
        return subprocess.Popen(
            [*command, "--dashboard-address=127.0.0.1:0"], cwd=tmp_path / "here", stderr=subprocess.DEVNULL
        )

    cluster = [dask("scheduler", "--port=0"), *(dask("worker", "--no-nanny", "--nthreads=1") for _ in range(2))]
    try:
        with Client(scheduler_file=str(contact), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            with started(file, *many, "--out", out, "--dask", client.scheduler.address) as child:
                wait_for(lambda: saved(out) > 1, child)
                shutil.rmtree(file.parent / "parts")
                wait_for(lambda: saved(out) > 700, child)
                os.kill(cluster[1].pid, signal.SIGKILL)
                assert saved(out) < 2000
                assert "Cases run now: 2000" in child.communicate(timeout=120)[1]
            assert len(client.nthreads()) == 1
    finally:
        for own in cluster:
            own.kill()
            own.wait()
    assert results(out) == results(tmp_path / "here")


def test_memory_stays_flat(scenario):
    file = scenario("""
        duration = 0.002
        robots.rig.model = "rotor"
        study.vary."robots.rig.start.shaft".between = [0, 1]
        study.measures.angle = "rig/joints/shaft/position"
    """)
    few, many = (peak_memory(str(file), f"--cases={own}") for own in (1_000, 100_000))
    assert many - few < 6e6


def test_a_file_that_is_edited_while_a_study_runs_is_taken_as_it_was(file, tmp_path):
    robsim.study(file, out=tmp_path / "calm", cases=600, set={"task.1.time": 1})
    robot = file.parent / "parts/my arm.toml"
    with started(file, *CASES, "--out", tmp_path / "edited", "--threads=1") as child:
        wait_for(lambda: saved(tmp_path / "edited") > 1, child)
        robot.write_text(robot.read_text().replace('"2.4 kg"', '"2.5 kg"'))
        file.write_text(file.read_text().replace("payload = 1", "payload = 2"))
        assert saved(tmp_path / "edited") < 500
    assert results(tmp_path / "edited")[:2] == results(tmp_path / "calm")[:2]


def test_a_file_that_xacro_includes_is_part_of_the_study(scenario, tmp_path):
    def write(name, body):
        (tmp_path / name).write_text(f"<robot name='r' xmlns:xacro='http://www.ros.org/wiki/xacro'>{body}</robot>")

    link = "<link name='a'><inertial><mass value='{}'/><inertia ixx='1' iyy='1' izz='1'/></inertial></link>".format
    write("r.xacro", "<xacro:include filename='part.xacro'/>")
    write("part.xacro", link(1))
    file = scenario("duration = 0.01\nrobots.r.model = 'r.xacro'\nstudy.cases = 2")
    assert len(robsim.study(file, out=tmp_path / "out").cases["case"]) == 2
    write("part.xacro", link(2))
    with pytest.raises(robsim.InputError, match="restart"):
        robsim.study(file, out=tmp_path / "out")
