"""Who gets into the cockpit's server, and what ends a connection."""

import http.client
import json
import socket
from contextlib import ExitStack, closing, suppress

import pytest
from live_client import Client, wait_for
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect


def get(served, path="/", method="GET", **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", served.port, timeout=20)) as connection:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


def bare(served, query="", **options):
    return connect(f"ws://127.0.0.1:{served.port}/socket{query}", proxy=None, max_size=None, **options)


def test_by_default_it_listens_on_loopback_and_serves_only_its_own_pages(live):
    served = live("puma560")
    assert served.url == f"http://127.0.0.1:{served.port}/"
    with open("/proc/net/tcp") as table:
        listening = [line.split()[1] for line in table if line.split()[3] == "0A"]
    assert [own for own in listening if own.endswith(f":{served.port:04X}")] == [f"0100007F:{served.port:04X}"]
    assert get(served)[0] == get(served, Host="localhost:1234")[0] == 200
    assert [get(served, path)[0] for path in ("/report", "/../Cargo.toml", "/socket")] == [404, 404, 400]
    assert get(served, method="POST")[0] == 405


def test_foreign_hosts_and_origins_are_refused(live):
    served = live("puma560")
    for host in ("elsewhere.example", f"localhost.example:{served.port}", "127.0.0.1.example"):
        assert get(served, Host=host)[0] == get(served, Host=host, Origin=f"http://{host}")[0] == 403
    for origin in ("http://elsewhere.example", "null", f"http://127.0.0.1:{served.port + 1}"):
        with pytest.raises(InvalidStatus, match="403"), bare(served, origin=origin):
            pass
    with bare(served, origin=served.url.rstrip("/")) as own:
        assert json.loads(own.recv())["type"] == "hello"


def test_any_other_address_needs_a_token(live, robsim_cli):
    served = live("puma560", "--host", "0.0.0.0")
    query = "?" + served.url.split("?")[1]
    assert len(query) == len("?token=") + 32
    assert [get(served, path)[0] for path in ("/", "/report", "/?token=", f"/{query}0", f"/{query}")] == [403] * 4 + [
        200
    ]
    with pytest.raises(InvalidStatus, match="403"), bare(served):
        pass
    assert Client(served).frames > 0
    refusal = robsim_cli("live", "puma560", "--port", "0", "--token", "1")
    assert refusal.returncode == 2
    assert "at least 8" in refusal.stderr


def test_a_port_in_use_is_named(live, robsim_cli, tmp_path):
    port = live("puma560").port
    refusal = robsim_cli("live", "puma560", "--port", port, cwd=tmp_path)
    assert refusal.returncode == 2
    assert f"port {port} is in use" in refusal.stderr
    assert "--port" in refusal.stderr
    assert not (tmp_path / "robsim-out").exists()


@pytest.mark.parametrize(
    ("messages", "code"),
    [
        (["{"], 1007),
        (['{"type": "explode"}'], 1007),
        (['{"type": "speed", "times": "fast"}'], 1007),
        (['{"type": "fly", "epoch": 1, "axes": 0, "rates": [1], "joints": []}'], 1007),
        (["[" * 50_000], 1007),
        ([b"\0"], 1003),
        ([" " * 70_000], 1009),
        (['{"type": "seen", "frames": 1}'] * 5_000, 1008),
    ],
    ids=range(8),
)
def test_a_bad_message_or_a_flood_ends_that_connection_alone(live, messages, code):
    served = live("puma560")
    pilot = Client(served, "puma560")
    with bare(served, max_queue=None) as rogue:
        with suppress(ConnectionClosed):
            for message in messages:
                rogue.send(message)
        with pytest.raises(ConnectionClosed) as ending:
            list(iter(lambda: rogue.recv(timeout=20), None))
    assert ending.value.rcvd.code == code
    pilot.let_pass(0.1)
    wait_for(lambda: pilot.status["people"] == 1)
    assert "puma560" in pilot.status["seats"]


def test_extreme_but_well_formed_requests_do_no_harm(live):
    served = live("puma560")
    pilot = Client(served, "puma560")
    for times in (-1, 0, 1e308, 1):
        pilot.send("speed", times=times)
    pilot.send("seen", frames=2**64 - 1)
    pilot.send("fly", epoch=1, axes=255, rates=[1e308] * 6, joints=[1e308] * 99)
    assert "1e30" in pilot.ask("reference", point=[1e308, 0, 0]).replace("+", "")
    for moment in (1e308, -5):
        pilot.send("rewind", time=moment)
    wait_for(lambda: pilot.status["phase"] == "paused")
    pilot.send("run", on=True)
    pilot.let_pass(0.2)
    assert served.end() == 0


def test_stalled_and_silent_connections_hold_nothing_up_and_get_no_backlog(live):
    served = live("puma560")
    with ExitStack() as stack:
        for start in (b"", b"GET / HT", b"\xff" * 100):
            stack.enter_context(socket.create_connection(("127.0.0.1", served.port))).sendall(start)
        stalled, pilot = stack.enter_context(bare(served, max_queue=None)), Client(served, "puma560")
        wait_for(lambda: pilot.frames > 100)
        stalled.close()
        assert sum(isinstance(own, bytes) for own in stalled) == 24
