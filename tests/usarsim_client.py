"""A client of USARSim's, written from the protocol's description and with none of robsim's code."""

import re
import socket
import struct

LINE = re.compile(r"[A-Z]+( \{[^ {}]+ [^ {}]+( [^ {}]+)*\})+\r\n")


def ports_of(served):
    """Those of commands and of images, which `robsim live` names after its cockpit."""
    said = served.process.stderr.readline()
    assert said.count("127.0.0.1:") == 2
    return [int(port) for port in re.findall(r"127\.0\.0\.1:(\d+)", said)]


def groups(line):
    return [tuple(own.split(" ", 1)) for own in re.findall(r"\{([^}]*)\}", line)]


def numbers(line, key):
    return [float(own) for own in dict(groups(line))[key].split(",")]


class Usar:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = self.socket.makefile("rb")
        self.greeting = self.line()

    def line(self):
        """Every line that is read is held to the grammar, and to the length that Player takes."""
        text = self.stream.readline().decode("ascii")
        assert LINE.fullmatch(text), text
        assert len(text) < 4096
        return text[:-2]

    def send(self, *lines):
        self.socket.sendall("".join(own + "\r\n" for own in lines).encode())
        return self

    def until(self, start):
        lines = [self.line()]
        while not lines[-1].startswith(start):
            lines.append(self.line())
        return lines

    def next(self, text):
        while text not in (line := self.line()):
            pass
        return line

    def ask(self, *lines):
        """In lock-step: all that these are answered with."""
        return self.send(*lines, "GETSTARTPOSES").until("NFO {StartPoses")[:-1]

    def step(self, seconds=0.2):
        """In lock-step: what has come meanwhile."""
        return self.send(f"STEP {{Time {seconds}}}").until("STEP")

    def last(self, kind, seconds=0.2):
        return [own for own in self.step(seconds) if f"{{Type {kind}}}" in own][-1]

    def close(self):
        self.stream.close()
        self.socket.close()


def image(port, request=b"OK"):
    """Its type and its bytes."""
    with socket.create_connection(("127.0.0.1", port), timeout=60) as own, own.makefile("rb") as stream:
        own.sendall(request)
        kind, length = struct.unpack(">BI", stream.read(5))
        return kind, stream.read(length)
