import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from live_client import Served
from playwright.sync_api import sync_playwright

SCENARIOS = Path(__file__).parent / "data" / "scenarios"


@pytest.fixture(scope="session")
def robsim_command():
    """The command that the wheel installs, unless ROBSIM_BIN names another build."""
    return [os.environ["ROBSIM_BIN"]] if "ROBSIM_BIN" in os.environ else [sys.executable, "-m", "robsim"]


@pytest.fixture(scope="session")
def robsim_cli(robsim_command):
    def call(*arguments, cwd=None):
        command = [*robsim_command, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, cwd=cwd, timeout=300, check=False)

    return call


@pytest.fixture
def scenario(tmp_path):
    """Writes a scenario beside a copy of the sample robots, and returns its path."""
    for robot in SCENARIOS.glob("*.urdf"):
        shutil.copy(robot, tmp_path)

    def write(text, name="scenario.toml"):
        (tmp_path / name).write_text("format = 1\n" + text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("ROBSIM_CHROMIUM") or shutil.which("chromium")
    if path is None:
        pytest.skip("no `chromium` is on the path, and ROBSIM_CHROMIUM is not set")
    with sync_playwright() as playwright:
        # The first flag gives WebGL on a machine with no graphics card.
        yield playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader", "--disable-quic"])


@pytest.fixture
def live(robsim_command, tmp_path):
    """Starts `robsim live`, and ends it after the test."""
    started = []

    def start(*arguments):
        started.append(Served(robsim_command, tmp_path / "live", *arguments))
        return started[-1]

    yield start
    for served in started:
        served.end()
