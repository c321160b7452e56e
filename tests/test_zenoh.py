"""Signals and blocks in other processes, with robsim and with a plain program at the other end."""

import json
import queue
import re
import struct
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import robsim
import zenoh
from test_docs import ROOT


@pytest.fixture
def endpoint(free_port):
    return f"tcp/127.0.0.1:{free_port}"


def connect(endpoint):
    config = {
        "mode": "client",
        "connect": {"endpoints": [endpoint], "timeout_ms": 30000, "retry": {"period_init_ms": 50}},
    }
    return zenoh.open(zenoh.Config.from_json5(json.dumps({**config, "scouting": {"multicast": {"enabled": False}}})))


def numbers(sample):
    return np.frombuffer(sample.payload.to_bytes(), "<f8")


@pytest.mark.parametrize(
    ("file", "processes", "more"),
    [
        ("arc-following", {"brain": ["*/primitive/status"]}, []),
        ("servo", {"rig": "plant"}, ["task.0.time=1"]),
        ("noisy-sensor", {"rig": "plant", "rest": "*"}, ["duration=0.5", "checks=[]"]),
        ("pick-and-place", {"rig": "plant"}, []),
        ("search-and-rescue", {"nodes": ["*/mobility", "*/vehicle"], "senses": "*/sensors"}, ["duration=4"]),
    ],
)
def test_blocks_in_other_processes_give_the_same_bits(
    background, robsim_cli, endpoint, tmp_path, file, processes, more
):
    sets = [f"--set={own}" for own in more]
    alone = robsim_cli("run", file, *sets, "--out", tmp_path / "alone", "--json")
    sets += [
        f"--set=zenoh.listen='{endpoint}'",
        *(f"--set=zenoh.processes.{key}={json.dumps(own)}" for key, own in processes.items()),
    ]
    children = [background("run", file, *sets, "--process", own) for own in processes]
    apart = robsim_cli("run", file, *sets, "--out", tmp_path / "apart", "--json")
    assert json.loads(apart.stdout) == json.loads(alone.stdout)
    assert robsim_cli("export", tmp_path / "apart").stdout == robsim_cli("export", tmp_path / "alone").stdout
    assert [own.wait(30) for own in children] == [0] * len(children)


def test_a_process_in_real_time_over_a_unix_socket_follows_and_its_loss_ends_the_run(background, tmp_path_factory):
    sets = {
        "zenoh.listen": f"unixsock-stream/{tmp_path_factory.mktemp('z')}/bus",
        "zenoh.real_time": True,
        "zenoh.processes.brain": "cutoff30/primitive/status",
    }
    child = background(
        "run", "arc-following", *(f"--set={key}={json.dumps(own)}" for key, own in sets.items()), "--process=brain"
    )
    sim, start = robsim.Simulation.load("arc-following", set=sets), time.monotonic()
    sim.step(150)
    assert time.monotonic() - start >= 1.5
    assert sim["cutoff30/distance"] > 0.3
    child.kill()
    with pytest.raises(robsim.SimulationError, match="the process `brain` is lost"):
        sim.step(2000)


def test_a_process_with_other_settings_is_refused(background, robsim_cli, endpoint, tmp_path):
    sets = ["servo", f"--set=zenoh.listen='{endpoint}'", "--set=zenoh.processes.rig=plant"]
    run = background("run", *sets, "--out", tmp_path)
    refusal = robsim_cli("run", *sets, "--set=seed=2", "--process=rig")
    assert (refusal.returncode, "other settings" in refusal.stderr) == (2, True)
    assert run.stderr.readline() == "Waiting for the process `rig`\n"


def test_the_plain_program_of_the_docs_closes_the_loop(robsim_cli, endpoint, tmp_path):
    page = (ROOT / "docs/zenoh.md").read_text(encoding="utf-8").replace("tcp/127.0.0.1:7447", endpoint)
    for name in ("rig.toml", "control.py"):
        (tmp_path / name).write_text(re.search(f"```\\w+\n(# {name}.*?)```", page, re.DOTALL).group(1))
    with subprocess.Popen([sys.executable, tmp_path / "control.py"]) as program:
        try:
            run = robsim.run(tmp_path / "rig.toml", set={"zenoh.listen": endpoint})
            assert program.wait(30) == 0
        finally:
            program.kill()
    angle, speed, torque = (
        run[f"rig/joints/shaft/{own}"][:-1:10] for own in ("position", "velocity", "controller/output")
    )
    assert torque == pytest.approx(20 * (1 - angle) - 8 * speed, abs=1e-12)
    assert (angle[-1], run.summary["passed"]) == (pytest.approx(1, abs=0.01), True)


BALL = """
duration = 1
step = 0.1
world.gravity = "zero"
objects."a#1" = { shape.sphere.radius = 0.1, mass = 1, position = [0, 0, 0] }
zenoh = { publish = "a#1/position", prefix = "lab/one", subscribe.%s }
"""


@pytest.mark.parametrize(("keep", "expected"), [("queue", [0, 1, 2, 3]), ("latest", [0, 3, 3, 3])])
def test_an_input_keeps_a_queue_or_its_latest_value(scenario, endpoint, keep, expected):
    text = BALL % f"x = {{ keep = '{keep}' }}, subscribe.go.read = 'wait'"
    sim, seen = robsim.Simulation.load(scenario(text), set={"zenoh.listen": endpoint}), []
    with connect(endpoint) as session:
        about = json.loads(next(iter(session.get("lab/one/about"))).ok.payload.to_bytes())
        assert [own["key"] for own in about["signals"]] == ["lab/one/signals/a%231/position"]
        for step in range(4):
            for value in (1, 2, 3) if step == 1 else ():
                session.put("lab/one/inputs/zenoh/x", struct.pack("<dd", 0, value))
            session.put("lab/one/inputs/zenoh/go", struct.pack("<dd", 0.1 * step, 1))
            sim.step(min(step, 1))
            seen.append(sim["zenoh/x"])
        session.put("lab/one/inputs/zenoh/go", b"short")
        with pytest.raises(robsim.SimulationError, match="has got 5 bytes, and it takes 16"):
            sim.step()
    assert seen == expected


def test_a_program_stands_in_for_the_plant(endpoint):
    joint = "rig/joints/shaft"
    terms = {
        "listen": endpoint,
        "replace": "plant",
        "publish": f"{joint}/controller/output",
        "subscribe": {f"{joint}/motor/position": {"read": "wait"}},
    }
    with pytest.warns(robsim.InputWarning, match=f"other blocks read .*`{joint}/motor/position`"):
        robsim.Simulation.load("servo", set={"zenoh": {**terms, "subscribe": []}})
    terms["subscribe"] |= {f"{joint}/position": {}, f"{joint}/motor/speed": {}}
    samples = queue.Queue()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(robsim.run, "servo", set={"zenoh": terms, "duration": 0.05, "task.0.time": 0.05})
        with connect(endpoint) as session:
            session.declare_subscriber("robsim/time", lambda own: samples.put(numbers(own)[0]))
            while (now := samples.get(timeout=30)) < 0.0505:
                session.put(f"robsim/inputs/{joint}/motor/position", struct.pack("<dd", now, 4 * now))
                if now == 0.05:
                    break
            run = running.result()
    assert f"Nothing has come at the key `robsim/inputs/{joint}/position`." in run.summary["assumptions"]
    assert run[f"{joint}/motor/position"] == pytest.approx(4 * run.time)
    assert run[f"{joint}/controller/output"][2:] == pytest.approx(1 - 4 * run.time[1:-1])


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_by_default_it_listens_at_loopback_alone_and_has_no_multicast(background, scenario, endpoint, tmp_path):
    child = background(
        "run", scenario(BALL % "x.read = 'wait'"), f"--set=zenoh.listen='{endpoint}'", "--out", tmp_path / "out"
    )
    assert "Waiting for a value" in child.stderr.readline()
    own = {
        re.sub(r"\D", "", str(each.readlink()))
        for each in Path(f"/proc/{child.pid}/fd").iterdir()
        if "socket" in str(each.readlink())
    }
    rows = {
        kind: Path("/proc/net", kind).read_text().splitlines()[1:]
        for kind in ("tcp", "udp", "tcp6", "udp6")
        if Path("/proc/net", kind).exists()
    }
    found = [(kind, line.split()[1]) for kind, lines in rows.items() for line in lines if line.split()[9] in own]
    assert found == [("tcp", f"0100007F:{int(endpoint.rsplit(':')[-1]):04X}")]


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("listen", "udp/1.2.3.4:5", "no endpoint"),
        ("publish", "rig/joints/shaft/positon", "did you mean"),
        ("subscribe", "rig/joints/shaft/position", "because the plant sets it"),
        ("processes", {"a": "rig/tool/nothing"}, "no block that can move"),
        ("processes", {"a": "plant", "b": "plant"}, "is given two places"),
    ],
)
def test_a_fault_is_refused_and_named(key, value, words):
    with pytest.raises(robsim.InputError, match=words):
        robsim.Simulation.load("servo", set={f"zenoh.{key}": value})
