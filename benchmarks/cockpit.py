"""Whether `ross-servicing` holds real time while it is watched, and how soon a key shows on the screen."""

import os
import shutil
import statistics
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from live_client import Client, Served, wait_for
from playwright.sync_api import sync_playwright
from timing import duration, table
from websockets.sync.client import connect

COMMAND = [sys.executable, "-m", "robsim"]
LONG_RUN = 1800
PRESSES = 40

# From the key until the first picture that differs is begun, and until its pixels are there.
TIME_A_KEY = """async (code) => {
    const context = document.querySelector("#view > canvas").getContext("webgl2");
    const { drawingBufferWidth, drawingBufferHeight, clear } = context;
    const picture = (width = drawingBufferWidth, height = drawingBufferHeight) => {
        const pixels = new Uint32Array(width * height);
        context.readPixels(0, 0, width, height, context.RGBA, context.UNSIGNED_BYTE, new Uint8Array(pixels.buffer));
        return pixels;
    };
    let [before, begun, done] = [picture()];
    context.clear = (mask) => [(begun ??= performance.now()), clear.call(context, mask)];
    await new Promise((wake) => setTimeout(wake, 50 + 17 * Math.random()));
    const start = performance.now();
    dispatchEvent(new KeyboardEvent("keydown", { code }));
    do {
        for (begun = undefined; !begun; ) await new Promise(requestAnimationFrame);
        picture(1, 1);
        done = performance.now();
    } while (picture().every((pixel, index) => pixel === before[index]));
    dispatchEvent(new KeyboardEvent("keyup", { code }));
    context.clear = clear;
    return [begun, done].map((time) => (time - start) / 1000);
}"""


def on_one_core(folder: Path) -> Served:
    """All its threads share the first core, and this program keeps off that."""
    return Served(["taskset", "--cpu-list", "0", *COMMAND], folder, "ross-servicing")


def lateness(folder: Path, stalled: int) -> list[str]:
    served = on_one_core(folder)
    with ExitStack() as stack:
        for _ in range(stalled):
            stack.enter_context(
                connect(f"ws://127.0.0.1:{served.port}/socket", proxy=None, max_queue=1, ping_interval=None)
            )
        pilot, *_ = [Client(served) for _ in range(5)]
        start = time.monotonic() - pilot.now
        threading.Thread(target=pilot.do_task, daemon=True).start()
        wait_for(lambda: pilot.status["phase"] != "running", 200)
        speed, timing = pilot.status["time"] / (time.monotonic() - start), pilot.status["timing"]
        wait_for(lambda: pilot.status["verdict"])
        assert served.end() == 0
    case = "Five connections" + (f", and {stalled} that have stalled" if stalled else "")
    work = sum(block[0] for block in timing["blocks"])
    late = f"{100 * timing['overruns'] / timing['ticks']:.2f} %"
    return [case, f"{speed:.3f}×", duration(work), *map(duration, timing["lateness"]), late]


def memory(folder: Path) -> list[str]:
    served = Served(COMMAND, folder, "ross-servicing", "--set", "recording.period=0.1")
    pilot, *_ = [Client(served) for _ in range(5)]
    pilot.sit("right")
    pilot.send("speed", times=100)
    sizes = []
    for until in (60, LONG_RUN / 2, LONG_RUN):
        while pilot.now < until:
            pilot.fly([0.05 if pilot.now % 8 < 4 else -0.05, 0, 0, 0, 0, 0])
            time.sleep(0.02)
        sizes.append(f"{served.memory() / 1e6:.1f} MB after {until / 60:.0f} min")
    served.process.kill()
    return sizes


def key_to_motion(folder: Path) -> list[str]:
    served, scripted, shown = Served(COMMAND, folder, "ross-servicing"), [], []
    pilot = Client(served, "right")
    wait_for(lambda: pilot["right/guidance/mode"][0] == 2)
    for press in range(PRESSES):
        wait_for(lambda: not pilot["right/joints/elbow/velocity"].any())
        time.sleep(0.01 * press / PRESSES)
        start = time.perf_counter()
        pilot.fly([(-1) ** press, 0, 0, 0, 0, 0])
        while not pilot["right/joints/elbow/velocity"].any():
            time.sleep(1e-4)
        scripted.append(time.perf_counter() - start)
        pilot.fly([0] * 6)
    pilot.socket.close()
    served.end()

    served = Served(COMMAND, folder, "delay-alignment", "--set", "teleoperation.delay=0")
    with sync_playwright() as playwright:
        path = os.environ.get("ROBSIM_CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader"])
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(served.url)
        page.click("[data-tab=plots]")
        for press in range(PRESSES):
            time.sleep(1.5)
            shown.append(page.evaluate(TIME_A_KEY, ["KeyA", "KeyD"][press % 2]))
    served.end()
    every = [scripted, *zip(*shown, strict=True)]
    return [f"{duration(statistics.median(own))}, and {duration(max(own))} at worst" for own in every]


def cockpit_table() -> str:
    cores = os.sched_getaffinity(0)
    with tempfile.TemporaryDirectory() as name:
        os.sched_setaffinity(0, cores - {0})
        rows = [lateness(Path(name), stalled) for stalled in (0, 3)]
        os.sched_setaffinity(0, cores)
        (answered, begun, shown), sizes = key_to_motion(Path(name)), memory(Path(name))
    header = ["Case", "Speed", "A step's work", "Median lateness", "99th percentile", "Worst", "A step late or more"]
    others = [
        ["From a command to the first frame with motion", answered],
        ["From a key until a picture with motion is begun", begun],
        ["From a key until that is drawn, with no graphics card", shown],
        ["The server's memory", ", ".join(sizes)],
    ]
    return table(header, rows) + "\n\n" + table(["Measure", "Found"], others)
