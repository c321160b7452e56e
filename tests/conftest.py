import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from live_client import Client, Served
from playwright.sync_api import expect, sync_playwright

SCENARIOS = Path(__file__).parent / "data" / "scenarios"
expect.set_options(timeout=30_000)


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


@pytest.fixture
def background(robsim_command):
    """Starts a command of robsim's, and ends it after the test. `within` is what it is run by."""
    started = []

    def start(*arguments, within=()):
        command = [*within, *robsim_command, *map(str, arguments)]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for own in started:
        own.kill()
        own.communicate()


@pytest.fixture
def rti(background):
    """`robsim rti`, with its `address`."""
    own = background("rti", "--port=0")
    own.address = own.stderr.readline().split()[-1]
    return own


@pytest.fixture
def free_port():
    with socket.create_server(("127.0.0.1", 0)) as own:
        return own.getsockname()[1]


@pytest.fixture
def board(browser, live):
    """Opens a run's cockpit. The test fails if the page logs an error or asks anyone else for anything."""
    pages, faults = [], []

    def start(*arguments, first_script=""):
        served, page = live(*arguments), browser.new_page(viewport={"width": 1000, "height": 700})
        pages.append(page)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url != served.url and faults.append(request.url))
        page.add_init_script(first_script or "0")
        page.goto(served.url)
        watcher = Client(served)
        expect(page.locator("#seat")).not_to_have_value("")
        return page, watcher, served

    yield start
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def visit(browser):
    """Opens the report in a folder. The test fails if a page logs an error or asks for anything but itself."""
    pages, faults = [], []

    def open_report(folder, first_script="", **options):
        address = (folder / "report.html").as_uri()
        page = browser.new_page(**{"viewport": {"width": 1400, "height": 900}, **options})
        pages.append(page)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url != address and faults.append(request.url))
        if first_script:
            page.add_init_script(first_script)
        page.goto(address)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert faults == []
