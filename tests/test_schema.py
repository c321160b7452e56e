"""The JSON Schema agrees with the readers."""

import json
import re

import jsonschema
import pytest
import robsim
import tomli
from conftest import SCENARIOS
from test_docs import examples


@pytest.fixture(scope="module")
def schema(robsim_cli):
    schema = json.loads(robsim_cli("new", "--schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return schema


def test_sound_files_are_valid_and_a_typo_is_not(schema, robsim_cli, tmp_path):
    robsim_cli("new", tmp_path / "new.toml", "--joint", "hinge, 1, 1")
    robsim_cli("new", tmp_path / "job.toml", "--robot", "puma560")
    robsim_cli("convert", "puma560", tmp_path / "converted.toml")
    assert json.loads((tmp_path / "robsim.schema.json").read_text(encoding="utf-8")) == schema
    texts = [file.read_text(encoding="utf-8") for file in [*SCENARIOS.glob("*.toml"), *tmp_path.glob("*.toml")]]
    listed = json.loads(robsim_cli("list", "--json").stdout)["bundled"]
    texts += [robsim_cli("list", entry["name"]).stdout for entry in listed if entry["kind"] not in ("parts", "fom")]
    for text in texts + [example.values[0] for example in examples("toml")]:
        jsonschema.validate(tomli.loads(text), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(tomli.loads(texts[0].replace("time =", "tmie =")), schema)


def keys_at(schema, node, path):
    """The keys that the schema offers at a path, in which * stands for a name or an item."""
    if "$ref" in node:
        return keys_at(schema, schema["definitions"][node["$ref"].split("/")[-1]], path)
    if "properties" not in node and (choices := node.get("anyOf") or node.get("allOf")):
        return set().union(*(keys_at(schema, choice, path) for choice in choices))
    if not path:
        return set(node.get("properties", ()))
    inner = (
        node.get("items") or node.get("additionalProperties")
        if path[0] == "*"
        else node.get("properties", {}).get(path[0])
    )
    return keys_at(schema, inner, path[1:]) if inner else set()


def keys_read(tmp_path, text):
    """The keys that a reader lists when it meets the key `qqqq`."""
    (tmp_path / "probe.toml").write_text("format = 1\n" + text)
    with pytest.raises(robsim.InputError) as refusal:
        robsim.Simulation.load(tmp_path / "probe.toml")
    return set(re.findall(r"`(\w+)`", re.search("`qqqq`\n  help: choose from (.*)", str(refusal.value)).group(1)))


ARM = "robots.arm.model = 'puma560'\n"
CAR = "robots.car.model = 'p2at'\n"
PLACES = [
    ("scenario", ARM + "qqqq = 1"),
    *[(f"scenario.{key}", ARM + f"{key}.qqqq = 1") for key in ("federation", "federation.shown", "zenoh")],
    *[
        (f"scenario.{key}.*", ARM + f"{key}.x.qqqq = 1")
        for key in ("federation.objects", "federation.queries", "federation.pilots", "zenoh.subscribe")
    ],
    ("scenario.world", ARM + "world.qqqq = 1"),
    ("scenario.recording", ARM + "recording.qqqq = 1"),
    *[(f"scenario.{key}.*", ARM + f"{key}.x.qqqq = 1") for key in ("objects", "forces")],
    ("scenario.objects.*.shape", ARM + "objects.x.shape.qqqq = 1"),
    ("scenario.checks.*", ARM + "checks = [{ qqqq = 1 }]"),
    *[
        (f"scenario.task.*.{key}", ARM + f"task = [{{ do = 'wait', {key}.qqqq = 1 }}]")
        for key in ("until", "on_failure")
    ],
    ("scenario.robots.*", ARM + "robots.arm.qqqq = 1"),
    *[(f"scenario.robots.*.{key}", ARM + f"robots.arm.{key}.qqqq = 1") for key in ("base", "payload")],
    *[
        (f"scenario.robots.*.{key}.*", ARM + f"robots.arm.{key}.{name}.qqqq = 1")
        for key, name in [("links", "link1"), ("joints", "waist"), ("drives", "waist")]
    ],
    *[(f"scenario.{key}", ARM + f"{key}.qqqq = 1") for key in ("sizing", "sizing.nasa", "sizing.ecss")],
    *[
        (f"scenario.robots.*.{key}", ARM + f"robots.arm.base = 'free'\nrobots.arm.{key.replace('*', 'x')}.qqqq = 1")
        for key in ("wheels.*", "thrusters.*", "attitude_hold")
    ],
    *[
        (f"scenario.{key}", ARM + f"{key.replace('*', 'x')}.qqqq = 1")
        for key in (
            "margins",
            "identify",
            "executive",
            "study",
            "study.measures.*",
            "objects.*.telemetry.*",
            "blocks.*",
            "reach",
            "reach.base",
            "poses.*",
            "tasks.*",
        )
    ],
    *[
        (f"scenario.robots.*.control.{key}", ARM + f"robots.arm.control = {{ law = '{law}', {key}.qqqq = 1 }}")
        for law, key in [("gravity", "model"), ("lqr", "weights"), ("resolved_rate", "null_space")]
    ],
    *[
        (f"scenario.{key}", ARM + f"{key.replace('*', 'arm' if 'robots' in key else 'x')}.qqqq = 1")
        for key in (
            "cameras.*",
            "targets.*",
            "light",
            "teleoperation",
            *tuple(f"teleoperation.{own}" for own in ("operator", "delay", "robots.*")),
        )
    ],
    *[
        (f"scenario.trainer{key}", f"extends = 'shuttle-arm'\ntrainer{key.replace('*', 'pallet')}.qqqq = 1")
        for key in ("", ".payloads.*", ".payloads.*.berth")
    ],
    *[
        (f"scenario.{key}", CAR + f"{key.replace('*', 'car' if 'robots' in key else 'x')}.qqqq = 1")
        for key in (
            *("arena", "arena.radio", "arena.obstacles.*", "usarsim", "robots.*.autonomy", "robots.*.vehicle"),
            *("robots.*.vehicle.battery", "robots.*.vehicle.usarsim"),
        )
    ],
    *[
        (f"scenario.objects.*.shape.{key}", ARM + f"objects.x.shape.{key}.qqqq = 1")
        for key in ("terrain", "occupancy_map")
    ],
    ("robot", "joints = []\nqqqq = 1"),
    ("robot.base", "base.qqqq = 1"),
    ("robot.joints.*", "[[joints]]\nqqqq = 1"),
    *[
        (f"robot.joints.*.{key}", f"[[joints]]\n{key}.qqqq = 1")
        for key in (
            "link",
            "link.inertia",
            "dh",
            "limits",
            "mimic",
            "mass",
            "drive.motor",
            "drive.gear",
            "drive.friction",
            "drive.bearing",
            "drive.controller",
            "drive.controller.speed",
            "drive.controller.feedforward",
            "drive.stage",
            "drive.amplifier",
            "drive.brake",
            "drive.noise",
            "link.flexible",
        )
    ],
    ("robot.base.shapes.*", "base.shapes = [{ qqqq = 1 }]"),
    ("robot.base.shapes.*.mesh", "base.shapes = [{ mesh.qqqq = 1 }]"),
]


@pytest.mark.parametrize(("path", "text"), PLACES, ids=[path for path, _ in PLACES])
def test_the_schema_offers_exactly_the_keys_that_are_read(schema, tmp_path, path, text):
    first, *rest = path.split(".")
    assert keys_at(schema, schema["definitions"][first], rest) == keys_read(tmp_path, text)


@pytest.mark.parametrize(
    ("path", "text", "tags"),
    [
        (
            "task.*",
            "[[task]]\ndo",
            "move_joints move_tool joint_rates tool_rates follow grasp release insert unscrew tighten steer "
            "command wait prompt parallel repeat",
        ),
        ("robots.*.estimator", "[robots.arm.estimator]\ntype", "kalman extended"),
        (
            "robots.*.control",
            "[robots.arm.control]\nlaw",
            "gravity computed_torque lqr operational_space impedance hybrid adaptive external resolved_rate admittance",
        ),
        ("faults.*", "[[faults]]\ntype", "frozen limp stuck noisy disabled silent"),
        (
            "robots.*.sensors.*",
            CAR + "[robots.car.sensors.x]\ntype",
            "encoder tachometer current torque force imu scanner sonar infrared touch odometry wheel_encoders ins gps "
            "ground_truth rfid victim camera",
        ),
    ],
)
def test_the_schema_offers_the_keys_of_every_kind(schema, tmp_path, path, text, tags):
    read = [keys_read(tmp_path, ARM + f"{text} = '{tag}'\nqqqq = 1") for tag in tags.split()]
    assert set().union(*read) == keys_at(schema, schema["definitions"]["scenario"], path.split("."))
    assert json.dumps(tags.split()) in json.dumps(schema)
