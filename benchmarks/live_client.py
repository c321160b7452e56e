"""Starts `robsim live`, and talks to it as the cockpit does. The tests use this too."""

import json
import re
import signal
import struct
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

STILL = (0.0,) * 6


def wait_for(condition: Callable[[], Any], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not so after {seconds} s")
        time.sleep(0.005)


class Served:
    """The process, on a free port."""

    def __init__(self, command: Sequence[str], out: Path, *arguments: object) -> None:
        self.out = out
        words = [*command, "live", *map(str, arguments), "--port", "0", "--out", str(out)]
        self.process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.said = ""
        for line in self.process.stderr or []:
            self.said += line
            if found := re.search(r"http://\S+:(\d+)/\S*", line):
                self.url, self.port = found[0], int(found[1])
                return
        self.process.communicate()
        raise RuntimeError(self.said)

    def end(self) -> int:
        """As with Ctrl-C. It gives the exit status."""
        if self.process.returncode is None:
            self.process.send_signal(signal.SIGINT)
            self.said += self.process.communicate(timeout=120)[1]
        return self.process.returncode

    def memory(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(status.split("VmRSS:")[1].split()[0])


class Client:
    """A thread takes in all that comes, and while `rates` is not None, keeps sending them."""

    def __init__(self, served: Served, robot: str | None = None) -> None:
        address = served.url.replace("http", "ws", 1).replace(f":{served.port}/", f":{served.port}/socket")
        self.socket = connect(address, max_size=None, proxy=None).__enter__()
        self.news: dict[str, Any] = {}
        self.answers: list[str] = []
        self.frames = 0
        self.now = self.time = 0.0
        self.row: NDArray[np.float32] = np.zeros(0, np.float32)
        self.rates: Sequence[float] | None = None
        self._places: dict[str, slice] = {}
        self._sent = 0.0
        threading.Thread(target=self._listen, daemon=True).start()
        wait_for(lambda: self.frames)
        if robot is not None:
            self.sit(robot)

    @property
    def status(self) -> dict[str, Any]:
        return dict(self.news["status"])

    def __getitem__(self, path: str) -> NDArray[np.float32]:
        return self.row[self._places[path]]

    def send(self, kind: str, **more: object) -> None:
        self.socket.send(json.dumps({"type": kind, **more}))

    def sit(self, robot: str) -> None:
        self.rates = STILL
        self.send("sit", robot=robot)
        wait_for(lambda: self.status["seats"].get(robot) == self.news["hello"]["you"])

    def fly(self, rates: Sequence[float]) -> None:
        self.rates, self._sent = rates, time.monotonic()
        self.send("fly", epoch=self.status["epoch"], axes=0, rates=[float(own) for own in rates], joints=[])

    def ask(self, kind: str, **more: object) -> str:
        """For a request that gets an answer."""
        count = len(self.answers)
        self.send(kind, **more)
        wait_for(lambda: len(self.answers) > count)
        return self.answers[-1]

    def let_pass(self, seconds: float) -> None:
        """Of simulated time."""
        until = self.now + seconds
        wait_for(lambda: self.now >= until)

    def do_task(self, seconds: float = 240) -> None:
        """Flies each manual step towards its goal, by what has come down the link, until the run has a verdict."""
        deadline, gain = time.monotonic() + seconds, 1 / (0.5 + 2.7 * sum(self.news["setup"]["link"]["delays"]))
        while self.status["verdict"] is None and time.monotonic() < deadline:
            arms = [arm["robot"] for arm in self.news["setup"]["arms"] if self[arm["robot"] + "/guidance/miss"][0]]
            arm = next((own for own in arms if self[own + "/guidance/mode"][0] == 2), None)
            if arm is not None and arm not in self.status["seats"]:
                self.sit(arm)
            way = [self[f"{arm}/guidance/shift"] / 0.1, self[f"{arm}/guidance/turn"] / 0.3] if arm else [STILL]
            self.fly(np.clip(gain * np.concatenate(way), -1, 1).tolist())
            time.sleep(1 / 60)

    def _listen(self) -> None:
        with suppress(ConnectionClosed):
            for message in self.socket:
                if isinstance(message, str):
                    self._hear(json.loads(message))
                else:
                    self.row = np.frombuffer(message, "<f4", offset=16)
                    self.now, self.time = struct.unpack_from("<dd", message)
                    self.frames += 1
                    if self.frames % 4 == 0:
                        self.send("seen", frames=self.frames)
                if self.rates is not None and time.monotonic() > self._sent + 0.1:
                    self.fly(self.rates)

    def _hear(self, news: dict[str, Any]) -> None:
        if news["type"] == "answer":
            self.answers.append(news["text"])
        if news["type"] == "setup":
            self._places = {
                own["path"]: slice(own["start"], own["start"] + len(own["components"])) for own in news["signals"]
            }
        self.news[news["type"]] = news
