"""The embedded RTI, by the bytes of the Federate Protocol, and the federate class."""

import io
import random
import socket
import struct
import zipfile
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
import robsim

# As Pitch's client sends them.
NEW_SESSION = bytes.fromhex("0000001c 00000000 0000000000000000 80000000 00000001 00000001")
DESTROY_CHAT_ROOM = bytes.fromhex("62 0a 0a 08 43 68 61 74 52 6f 6f 6d")


class Line:
    def __init__(self, rti):
        host, port = rti.address.split(":")
        self.socket, self.number = socket.create_connection((host, int(port)), timeout=30), 0
        self.socket.sendall(NEW_SESSION)
        self.session, kind, payload = self.receive()
        assert (kind, payload) == (2, bytes(4))

    def receive(self):
        size, _, session, _, kind = struct.unpack(">IIQII", self.socket.recv(24, socket.MSG_WAITALL))
        return session, kind, self.socket.recv(size - 24, socket.MSG_WAITALL) if size > 24 else b""

    def frame(self, kind, payload=b"", size=None):
        self.number += 1
        return struct.pack(">IIQII", size or 24 + len(payload), self.number, self.session, 1 << 31, kind) + payload

    def call(self, payload):
        self.socket.sendall(self.frame(20, payload))
        _, kind, answer = self.receive()
        assert (kind, answer[:4]) == (21, struct.pack(">I", self.number))
        return answer[4:]

    def is_closed(self):
        with self.socket:
            try:
                return self.socket.recv(1) == b""
            except ConnectionResetError:
                return True


def test_calls_get_the_standards_exceptions_and_other_services_a_proper_one(rti):
    line = Line(rti)
    assert b"NotConnected" in line.call(DESTROY_CHAT_ROOM)
    assert line.call(b"\x0a\x00")[0] == 2 << 3 | 2
    assert b"FederationExecutionDoesNotExist" in line.call(DESTROY_CHAT_ROOM)
    request_federation_save = bytes([0x80 | (23 << 3 | 2) & 0x7F, (23 << 3) >> 7, 0])
    assert b"RTIinternalError" in line.call(request_federation_save)
    line.socket.sendall(line.frame(3) + line.frame(5))
    assert [line.receive()[1] for _ in range(2)] == [4, 6]
    assert line.is_closed()


def test_a_module_may_come_as_an_archive(rti, robsim_cli):
    def field(number, content):
        size = [len(content) & 0x7F | 0x80, len(content) >> 7]
        return bytes([number << 3 | 2, *size]) + content

    line, archive = Line(rti), io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as own:
        own.writestr("ugv.xml", robsim_cli("list", "robsim-ugv").stdout)
    with line.socket:
        line.call(b"\x0a\x00")
        answers = [
            line.call(field(6, field(1, b"F") + field(2, field(2, own)))) for own in (b"no zip", archive.getvalue())
        ]
    assert (b"CouldNotOpenFOM" in answers[0], answers[1]) == (True, bytes([7 << 3 | 2, 0]))


def test_a_malformed_or_oversized_frame_ends_that_connection_alone(rti):
    with robsim.Federate("steady", rti=rti.address) as steady:
        frames = [
            lambda own: own.frame(20, size=23),
            lambda own: own.frame(20, size=1 << 30),
            lambda own: own.frame(77),
            lambda own: own.frame(20, b"\xff" * 9),
            lambda own: own.frame(20, b"\x62\x7f\x0a"),
            lambda own: b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n",
        ]
        for step, frame in enumerate(frames, 1):
            line = Line(rti)
            line.socket.sendall(frame(line))
            assert line.is_closed(), step
            steady.advance(step)
        draws = random.Random(1)
        for _ in range(200):
            line = Line(rti)
            with line.socket:
                line.call(b"\x0a\x00")
                body = draws.randbytes(draws.randrange(12))
                line.socket.sendall(line.frame(20, bytes([draws.randrange(1, 16) << 3 | 2, len(body)]) + body))
        steady.advance(10)
        assert (steady.time, rti.poll()) == (10, None)


def test_updates_come_at_their_time_and_objects_go_with_their_owner(free_port):
    def send():
        with robsim.Federate("a", rti=free_port, wait_for="b", lookahead=0.25, fidelity="crude", validity="dry") as own:
            own.create("rock", "Obstacle", Location=[0, 0, 0], BoundingRadius=[1, 1, 1])
            for second in range(1, 4):
                own.advance(second)
                own.set("rock", Location=[second, 0, 0])

    with ThreadPoolExecutor(1) as pool, robsim.Federate("b", rti=free_port, wait_for="a") as own:
        sending, seen = pool.submit(send), []
        for time in (1.2, 1.25, 2.2, 2.3):
            own.advance(time)
            seen.append(own["rock"]["Location"][0])
        assert (seen, own.objects) == ([0, 1, 1, 2], {"rock": "Obstacle"})
        own.advance(9)
        assert "rock" not in own
        assert own.models["a"] == {"fidelity": "crude", "validity": "dry", "step": 0, "was_valid": True}
        own.leave()
        sending.result()


def test_a_federates_mistakes_are_named(rti):
    with robsim.Federate("a", rti=rti.address) as own:
        own.create("rock", "Obstacle", Location=[0, 0, 0])
        own.advance(1)
        for mistake, words in [
            (lambda: robsim.Federate("a", rti=rti.address), "has a federate `a` already"),
            (lambda: robsim.Federate("b", rti=rti.address, lookahead=0), "above zero"),
            (lambda: own.advance(0.5), "goes on from 1 s"),
            (lambda: own.set("rock", Location=[1, 2]), "takes 3 numbers"),
            (lambda: own.set("rock", BoundingRadius=[1, 2, 3]), "has not acquired"),
            (lambda: own.set("rokc", Location=[1, 2, 3]), "did you mean `rock`"),
            (lambda: own.create("car", "Car"), "no class `Car`"),
        ]:
            with pytest.raises(robsim.InputError, match=words):
                mistake()
        rti.kill()
        with pytest.raises(robsim.SimulationError, match="is lost"):
            own.advance(2)


def test_the_fom_has_the_papers_table_one(robsim_cli):
    classes = ElementTree.fromstring(robsim_cli("list", "robsim-ugv").stdout).iterfind(".//{*}objectClass")
    found = {own.findtext("{*}name"): [each.text for each in own.iterfind("{*}attribute/{*}name")] for own in classes}
    assert found["Obstacle"] == ["Location", "BoundingRadius"]
    assert " ".join(found["UGV"]) == "Position Orientation Articulation Steering Speed BoundingRadius Mass Readiness"
