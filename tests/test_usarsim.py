"""The USARSim server, over real sockets."""

import json
import re
import socket
import struct
import threading
from contextlib import suppress

import numpy as np
import pytest
import robsim
from live_client import Client, wait_for
from usarsim_client import Usar, groups, image, numbers, ports_of

# A wall 3 m ahead, and a red one 1 m to the right.
YARD = """
objects.ahead = { shape.box = [0.2, 8, 1], position = [3.1, 0, 0.5], fixed = true }
objects.right = { shape.box = [6, 0.2, 1], color = "#ff0000", position = [0, -1.1, 0.5], fixed = true }
[arena]
area = [[-4, -4], [4, 4]]
starts = { Gate = [1.5, 2, "-90 deg"], Dock = [-2, 3, 0] }
victims = [[2.5, 0, "180 deg"]]
tags = [{ id = 31, position = [0.8, 0.2, 0.1], data = "north" }]
origin = { latitude = "42.673 deg", longitude = "-83.215 deg" }
[usarsim.classes.Full]
model = "p2at"
sensors.scanner.noise = 0
sensors.bumper = { type = "touch", elements = [{ name = "Bumper1", position = [0.27, 0, 0] }] }
sensors.ir = { type = "infrared", elements = [{ name = "IR1", position = [0, -0.3, 0], rpy = [0, 0, "-90 deg"] }] }
sensors.ticks.type = "wheel_encoders"
sensors.gps = { type = "gps", usarsim = "GPS", rate = "5 Hz" }
sensors.tags = { type = "rfid", usarsim = "RFID" }
sensors.victims = { type = "victim", usarsim = "VictSensor", link = "head", position = [0.045, 0, 0] }
"""
FORMS = {
    "STA": "STA {Type GroundVehicle} {Time T} {FrontSteer F} {RearSteer F} {LightToggle False} {LightIntensity 0} "
    "{Battery I} {View 0}",
    "MISSTA": "MISSTA {Time T} {Name CameraPanTilt} {Link 1} {Value F} {Torque T} {Link 2} {Value F} {Torque T}",
    "RangeScanner": "SEN {Time F} {Type RangeScanner} {Name Scanner1} {Resolution 0.0175} {FOV 3.1416} "
    "{Range " + ",".join("F" * 181) + "}",
    "Sonar": "SEN {Time F} {Type Sonar}" + "".join(f" {{Name {a}{n} Range F}}" for a in "FR" for n in range(1, 9)),
    "IR": "SEN {Time F} {Type IR} {Name IR1 Range 0.7000}",
    "Odometry": "SEN {Time F} {Type Odometry} {Name Odometry} {Pose F,F,F}",
    "INS": "SEN {Type INS} {Name INS} {Location F,F,F} {Orientation F,F,F}",
    "GroundTruth": "SEN {Time F} {Type GroundTruth} {Name GroundTruth} {Location 0.0000,0.0000,-0.1600} "
    "{Orientation 0.0000,0.0000,0.0000}",
    "GPS": "SEN {Type GPS} {Name GPS} {Latitude 42,40.3800,N} {Longitude 83,12.9000,W} {Fix 1} {Satellites I}",
    "Encoder": r"SEN {Type Encoder}( {Name \w+} {Tick 0})+",
    "Touch": "SEN {Type Touch} {Name Bumper1 Touch False}",
    "RFID": "SEN {Type RFID} {Name RFID} {ID 31} {Location 0.8000,-0.2000,0.0600} {Mem north}",
    "VictSensor": "SEN {Type VictSensor} {Name VictSensor}"
    "( {PartName (Head|Arm|Hand|Chest|Pelvis|Leg|Foot)} {Location F,F,F})+",
}
ANSWERS = {
    "GETGEO {Type Robot}": "GEO {Type GroundVehicle} {Name P2AT} {Dimensions 0.5238,0.4968,0.2913} "
    "{COG 0.0000,0.0000,0.0000} {WheelRadius 0.1300} {WheelSeparation 0.4712} {WheelBase 0.2884}",
    "GETCONF {Type Robot} {Name any}": "CONF {Type GroundVehicle} {Name P2AT} {SteeringType SkidSteered} "
    "{Mass 14.0000} {MaxSpeed 5.3850} {MaxTorque 60.0000} {MaxFrontSteer 0.0000} {MaxRearSteer 0.0000}",
    "GETGEO {Type RangeScanner}": "GEO {Type RangeScanner} {Name Scanner1 Location 0.1400,0.0000,-0.0900 "
    "Orientation 0.0000,0.0000,0.0000 Mount HARD}",
    "GETCONF {Type RangeScanner} {Name Scanner1}": "CONF {Type RangeScanner} {Name Scanner1} {MaxRange 20.0000} "
    "{MinRange 0.1000} {Resolution 0.0175} {Fov 3.1416} {Paning True} {Tilting False}",
    "getgeo {type sonar}{name f1}": "GEO {Type Sonar} {Name F1 Location 0.1470,-0.1360,-0.0400 "
    "Orientation 0.0000,0.0000,-1.5708 Mount HARD}",
    "GETCONF {Type Sonar} {Name R8}": "CONF {Type Sonar} {Name R8} {MaxRange 5.0000} {MinRange 0.1000} {BeamAngle F}",
    "GETGEO {Type MisPkg}": "GEO {Type MisPkg} {Name CameraPanTilt} {Link 1} {ParentLink -1} "
    "{Location 0.1200,0.0000,-0.2000} {Orientation 0.0000,0.0000,0.0000} {Link 2} {ParentLink 1} "
    "{Location 0.0000,0.0000,-0.0500} {Orientation 1.5708,0.0000,0.0000}",
    "GETCONF {Type MisPkg}": "CONF {Type MisPkg} {Name CameraPanTilt}( {Link [12]} {JointType Revolute} "
    "{MaxSpeed 2.00} {MaxTorque 20.00} {MinRange -1.57} {MaxRange 1.57})+",
    "GETCONF {Type Actuator} {Name CameraPanTilt}": "CONF {Type Actuator} {Name CameraPanTilt}( {Link [12]} "
    "{JointType Revolute} {MaxSpeed 2.00} {MaxTorque 20.00} {MinValue -1.57} {MaxValue 1.57})+",
    "GETGEO {Type Actuator}": "GEO {Type Actuator} {Name CameraPanTilt} {Location F,F,F} {Orientation F,F,F} "
    "{Mount HARD}( {Link [12]} {Parent [01]} {Location F,F,F} {Orientation F,F,F})+ {Tip F,F,F}",
    "GETGEO {Type Camera}": "GEO {Type Camera} {Name Camera Location F,F,F Orientation F,F,F "
    "Mount CameraPanTilt_Link2}",
    "GETCONF {Type INS}": "CONF {Type INS} {Name INS} {ScanInterval F}",
    "SET {Type Odometry} {Name Odometry} {Opcode RESET}": "RES {Time T} {Type Odometry} {Name Odometry} {Status OK}",
    "SET {Type Odometry} {Name Other} {Opcode RESET}": "RES {Time T} {Type Odometry} {Name Other} {Status Failed}",
}


def has_form(line, form):
    """In a form, F is a number with four places, T one with two, and I a whole one."""
    for letter, pattern in {"F": r"-?\\d+\\.\\d\\d\\d\\d", "T": r"-?\\d+\\.\\d\\d", "I": r"\\d+"}.items():
        form = re.sub(rf"(?<=[ ,]){letter}(?=[ ,}}])", pattern, form)
    return re.fullmatch(form.replace("{", r"\{"), line)


@pytest.fixture
def yard(live, scenario):
    """Starts a server, and gives a function that connects a client, with a robot if it is given a class."""
    clients = []

    def start(*arguments, more=""):
        served = live(scenario(more + YARD), "--usarsim", 0, *arguments)
        port, served.images = ports_of(served)

        def connect(kind=None, place="{Location 0,0,-0.2}", name="scout"):
            clients.append(Usar(port))
            return clients[-1].send(f"INIT {{ClassName USARBot.{kind}}} {{Name {name}}} {place}" if kind else "")

        connect.served, connect.port = served, port
        return connect

    yield start
    for client in clients:
        client.close()


def test_the_opening_exchange(yard):
    client = yard("--lock-step")()
    assert client.greeting == "NFO {Gametype BotDeathMatch} {Level scenario} {TimeLimit 0}"
    client.send("DRIVE {Left 1} {Right 1}", "NONSENSE {a b}", "INIT {ClassName USARBot.Zerg}", "GETCONF {Type Robot}")
    poses = "NFO {StartPoses 2} {Gate 1.50,-2.00,T 0.00,0.00,1.57 Dock -2.00,-3.00,T 0.00,0.00,0.00}"
    # As usarsim_inf and Player do: in one write, with no waiting, and with the other ending of a line.
    client.socket.sendall(b"GETSTARTPOSES\n\rInit {Classname usarbot.p2at}{Start gate}\n\rGETCONF {Type Robot}\n\r")
    assert has_form(client.line(), poses)
    assert client.line().startswith("CONF {Type GroundVehicle} {Name P2AT}")
    truth = client.last("GroundTruth")
    assert numbers(truth, "Location") + numbers(truth, "Orientation") == [1.5, -2, -0.16, 0, 0, 1.5708]


def test_every_periodic_line_has_its_form(yard):
    client = yard("--lock-step")("Full")
    lines = client.step(0.4)[:-1]
    kind = lambda line: dict(groups(line))["Type"] if line.startswith("SEN") else line.split()[0]  # noqa: E731
    assert {kind(line) for line in lines} == set(FORMS)
    assert [line for line in lines if not has_form(line, FORMS[kind(line)])] == []
    client.send("MISPKG {Name CameraPanTilt} {Link 1} {Value -1.5} {Order 0}")
    assert has_form(client.last("VictSensor", 2), "SEN {Time F} {Type VictSensor} {Status NoVictims}")


def test_every_answer_has_its_form(yard):
    client = yard("--lock-step")("P2AT")
    for question, form in ANSWERS.items():
        (answer,) = client.ask(question)
        assert has_form(answer, form), answer
    (all_sonars,) = client.ask("GETGEO {Type Sonar}")
    assert len(groups(all_sonars)) == 17
    assert client.ask("GETCONF {Type RFID}", "GETGEO {Type RFID}") == []


@pytest.mark.parametrize("kind", ["P2AT", "P2DX", "Buggy", "Omni", "Full"])
def test_whatever_is_heard_of_is_described_alone_when_asked_for_by_name(yard, kind):
    client = yard("--lock-step")(kind)
    heard = {
        (dict(groups(line))["Type"], value.split()[0])
        for line in client.step(1)
        if line.startswith("SEN")
        for key, value in groups(line)
        if key == "Name"
    }
    assert len(heard) > 5
    for sensor, name in heard:
        for head in ("GEO", "CONF"):
            (answer,) = client.ask(f"GET{head} {{Type {sensor}}} {{Name {name}}}")
            assert re.match(rf"{head} \{{Type {sensor}\}} \{{Name {name}[ }}]", answer)
            assert answer.count("{Name ") == 1


def test_axes_are_sae_and_scans_go_from_right_to_left(yard):
    client = yard("--lock-step")("Full", "{Location 0 0 -0.2} {Rotation 0 0 0}")
    ranges = numbers(client.last("RangeScanner"), "Range")
    assert [ranges[0], ranges[45], ranges[120], ranges[180]] == pytest.approx(
        [1, 2**0.5, 2.86 / 0.75**0.5, 20], abs=1e-3
    )
    client.send("DRIVE {Left 2} {Right 2}").step(1)
    before = numbers(client.last("GroundTruth"), "Location")
    assert numbers(client.last("GroundTruth", 1), "Location")[0] - before[0] == pytest.approx(2 * 0.13, abs=1e-3)
    client.send("DRIVE {Left 40} {Right 20} {Normalized True} {Light true}").step(2)
    truth, odometry = client.last("GroundTruth"), client.last("Odometry", 0.2)
    assert min(numbers(truth, "Location")[1], numbers(odometry, "Pose")[1]) > 0.05
    assert min(numbers(truth, "Orientation")[2], numbers(odometry, "Pose")[2]) > 0.3
    assert "{LightToggle True}" in client.last("GroundVehicle")
    client.send("DRIVE {Left 0} {Right 0}").step(1)
    client.ask("SET {Type Odometry} {Opcode RESET}", "SET {Type INS} {Opcode POSE} {Params 5,6,-1,0,0,1}")
    assert numbers(client.last("Odometry"), "Pose") == pytest.approx([0, 0, 0], abs=1e-3)
    assert numbers(client.last("INS"), "Location") == pytest.approx([5, 6, -1], abs=0.05)


def test_a_car_takes_wheel_spin_and_does_not_crab_when_the_rear_is_steered_too(yard):
    client = yard("--lock-step")("Buggy", "{Location -3,-2,-0.2}")
    (geometry,) = client.ask("GETGEO {Type Robot}")
    client.send("DRIVE {Speed 3} {FrontSteer 0.3} {RearSteer 0.3}").step(2)
    assert "{FrontSteer 0.3000} {RearSteer 0.0000}" in client.last("GroundVehicle")
    first, second = (numbers(client.last("GroundTruth", 1), "Orientation")[2] for _ in range(2))
    turn = 3 * numbers(geometry, "WheelRadius")[0] * np.tan(0.3) / numbers(geometry, "WheelBase")[0]
    assert first - second == pytest.approx(turn, rel=0.01)


def test_mispkg_counts_links_from_one_and_act_from_zero(yard):
    client = yard("--lock-step")("P2AT")

    def values(command):
        status = [own for own in client.send(command).step(2) if own.startswith("MISSTA")][-1]
        return [float(value) for key, value in groups(status) if key == "Value"]

    assert values("MISPKG {Name CameraPanTilt} {Link 1} {Value 0.5} {Order 0} {Link 2} {Value -0.2}") == [0.5, -0.2]
    assert values("ACT {Name CameraPanTilt} {Link 0} {Value -9} {Link 1} {Value 0.1}") == pytest.approx(
        [-1.57, 0.1], abs=1e-3
    )
    assert values("MISPKG {Name CameraPanTilt} {Link 2} {Value 0.2} {Order 1}")[1] == pytest.approx(0.5, abs=0.02)


def test_tags_are_written_and_read(yard):
    client = yard("--lock-step")("Full")
    client.step()
    assert client.ask("SET {Type RFID} {Name RFID} {Opcode Write} {Params 31 been here}")[0].endswith("{Status OK}")
    assert client.ask("SET {Type RFID} {Opcode Read} {Params 31}")[0].endswith("{Status OK} {ID 31} {Mem been here}")
    assert client.ask("SET {Type RFID} {Opcode Read} {Params 32}")[0].endswith("{Status Failed}")


def test_images(yard):
    connect = yard("--lock-step", more="usarsim.images = 'raw'\n")
    client = connect("P2AT")
    client.send("MISPKG {Name CameraPanTilt} {Link 1} {Value 1.5}").step(2)
    kind, body = image(connect.served.images)
    assert (kind, *struct.unpack_from(">HH", body), len(body)) == (0, 320, 240, 4 + 320 * 240 * 3)
    pixels = np.frombuffer(body, np.uint8, offset=4).reshape(240, 320, 3)
    blue, green, red = pixels[120, 160].astype(int)
    assert red > 60 + max(blue, green)
    part = image(connect.served.images, b"U" + struct.pack(">4I", 100, 50, 8, 4))[1]
    assert part == struct.pack(">HH", 8, 4) + pixels[50:54, 100:108].tobytes()


def test_a_browser_decodes_the_jpeg_with_a_tile_for_each_robot(yard, browser):
    connect = yard()
    views = [dict(groups(connect("P2AT", f"{{Location {x},0,-0.2}}").next("STA")))["View"] for x in (0, 1)]
    kind, body = image(connect.served.images)
    decode = "async (bytes) => { const { width, height } = await createImageBitmap(new Blob([new Uint8Array(bytes)]));"
    with browser.new_page() as page:
        assert page.evaluate(decode + "return [width, height]; }", list(body)) == [640, 240]
    assert (views, 1 <= kind <= 5) == (["0", "1"], True)


def test_robots_come_and_go_with_their_connections(yard):
    connect = yard("--lock-step")
    watcher = connect("Full")
    ahead = lambda: numbers(watcher.last("RangeScanner"), "Range")[90]  # noqa: E731
    alone = ahead()
    other = connect("P2AT", "{Location 1.2,0,-0.2}")
    other.ask()
    other.send("STEP {Time 0.2}")
    assert ahead() < 1.1 < alone
    other.close()
    wait_for(lambda: ahead() == alone)
    assert connect.served.end() == 0
    summary = json.loads((connect.served.out / "summary.json").read_text())
    assert set(summary["vehicles"]) == {"scout", "scout-2"}


@pytest.mark.parametrize("physics", ["kinematic", "contact"])
def test_a_run_in_lock_step_repeats_exactly(yard, physics):
    def run():
        connect = yard("--lock-step", 2, more=f"usarsim.physics = '{physics}'\n")
        clients, heard = [], []
        for y in (0, 2):
            clients.append(connect("P2AT", f"{{Location 0,{-y},-0.2}}", f"r{y}"))
            # The same bytes need the same order of joining, and two connections race.
            clients[-1].ask()
        for _ in range(20):
            for client, line in zip(clients, heard[-2:] or [None] * 2, strict=True):
                speed = numbers(next(own for own in line if "Scanner1" in own), "Range")[90] if line else 1
                client.send(f"DRIVE {{Left {speed}}} {{Right 1}}", "STEP {Time 0.2}")
            heard += [client.until("STEP") for client in clients]
        assert connect.served.end() == 0
        return heard

    first = run()
    assert first == run()
    assert first[-1][-1] == "STEP {Time 4.0000}"


def test_an_empty_battery_ends_the_driving(yard):
    more = "usarsim.classes.Weak = { model = 'p2at', vehicle.battery = '60 J' }\n"
    client = yard("--lock-step", more=more)("Weak")
    assert numbers(client.last("GroundVehicle"), "Battery") == [3]
    client.send("DRIVE {Left 2} {Right 2}").step(4)
    assert numbers(client.last("GroundVehicle"), "Battery") == [0]
    assert client.ask("SET {Type Odometry} {Opcode RESET}") == []


def test_of_64_clients_those_that_misbehave_harm_no_other(yard):
    connect = yard()
    clients = [connect("P2DX", f"{{Location {-20 + n % 8},{-20 + n // 8},-0.2}}", f"r{n}") for n in range(64)]
    _stalled, *bad = clients[:5]
    with socket.create_connection(("127.0.0.1", connect.port), timeout=60) as one_too_many:
        assert one_too_many.recv(100) == b""
    junk = np.random.default_rng(0).bytes(1 << 16)
    odd = b"DRIVE {Left NaN} {Right 1e999}\r\nMISPKG {Link -1} {Value\r\nSET {{{\r\nINIT {ClassName USARBot.P2AT}\r\n"

    def pester(client, data):
        with suppress(OSError):
            while True:
                client.socket.sendall(data)

    memory = connect.served.memory()
    for client, data in zip(bad, [b"GETGEO {Type Touch}\r\n" * 999, junk, b"DRIVE {Left 1" * 999, odd], strict=True):
        threading.Thread(target=pester, args=(client, data), daemon=True).start()
    times = [[] for _ in clients[5:]]
    for client in clients[5:]:
        client.send("DRIVE {Left 0.5} {Right 0.5}")
    for _ in range(30):
        for client, own in zip(clients[5:], times, strict=True):
            own += numbers(client.next("{Type GroundTruth}"), "Time")
    assert all(np.ptp(np.diff(own)) < 1e-6 for own in times)
    assert all(numbers(client.next("{Type Odometry}"), "Pose")[0] > 0.03 for client in clients[5:])
    assert connect.served.memory() < memory + 200e6
    for client in bad:
        client.socket.shutdown(socket.SHUT_RDWR)
    assert connect.served.end() == 0


def test_in_lock_step_one_that_stalls_is_sent_away(yard):
    connect = yard("--lock-step", 2, more="usarsim.patience = '0.3 s'\n")
    stalled, other = connect("P2AT").send("STEP"), connect("P2AT", "{Start Dock}")
    assert other.step(1)[-1] == "STEP {Time 1.0000}"
    assert stalled.stream.read().endswith(b"STEP {Time 0.1000}\r\n")


def test_a_guests_run_is_replayed_from_its_recording(yard):
    connect = yard("--lock-step")
    truth = connect("P2AT").send("DRIVE {Left 2} {Right 3}").last("GroundTruth", 2)
    assert connect.served.end() == 0
    x, y, _ = robsim.Run.load(connect.served.out / "run.mcap")["scout/base/position"][-1]
    assert [x, -y] == pytest.approx(numbers(truth, "Location")[:2], abs=1e-4)


def test_the_hierarchy_drives_a_robot_on_an_outside_server(live, scenario, robsim_cli, tmp_path):
    server = live("yellow-arena", "--usarsim", 0, "--lock-step", "--set", "arena.size=[4, 4]")
    text = """
    arena.area = [[-1.3, -1.3], [3.7, 3.7]]
    robots.scout = { model = "p2at", autonomy.pose = "odometry", vehicle.start = [0.6, 0.6, 0] }
    task = [{ do = "command", node = "scout/vehicle", go_to = [3, 3], timeout = "2 min" }]
    """
    arguments = ["--connect", ports_of(server)[0], "--lock-step", "--port", 0, "--out", tmp_path / "brain"]
    result = robsim_cli("live", scenario(text), *arguments)
    assert result.returncode == 0, result.stderr
    assert server.end() == 0, server.said
    (robot,) = json.loads((server.out / "summary.json").read_text())["vehicles"].values()
    assert (robot["final_pose"][:2], robot["collisions"]) == (pytest.approx([3, 3], abs=0.2), 0)


def test_a_sensor_that_the_outside_server_lacks_is_named(yard, scenario, robsim_cli, tmp_path):
    brain = scenario("robots.r = { model = 'p2at', autonomy = 'vehicle', sensors.scanner.usarsim = 'Laser' }", "b.toml")
    port = yard("--lock-step").port
    result = robsim_cli("live", brain, "--connect", port, "--lock-step", "--port", 0, "--out", tmp_path / "brain")
    assert (result.returncode, "no RangeScanner `Laser`" in result.stderr) == (2, True)


def test_the_cockpit_sees_a_clients_robot(yard):
    connect = yard()
    watcher = Client(connect.served)
    connect("P2AT").send("DRIVE {Left 3} {Right 3}")
    wait_for(lambda: "scout/base/position" in watcher._places and any(watcher["scout/base/position"][:1] > 0.1))
    assert abs(watcher["scout/base/position"][1]) < 1e-6
