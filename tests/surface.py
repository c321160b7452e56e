"""All that a user's program can name, a line for each. `python tests/surface.py` adds what is new to the snapshot."""

import ast
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import robsim

ROOT = Path(__file__).parent.parent
SNAPSHOT = ROOT / "tests" / "data" / "surface.txt"
STORED = ROOT / "tests" / "data" / "stored"
# Between them they have most kinds of block.
SIGNALS_OF = ["access-panel", "servo", "noisy-sensor", "free-flyer", "ross-servicing", "shuttle-arm", "arc-following"]
SUMMARIES_OF = [
    (robsim.run, "pick-and-place"),
    (robsim.run, "free-flyer"),
    (robsim.run, "delay-alignment"),
    (robsim.run, "arc-following"),
    (robsim.size, "size-drives"),
    (robsim.size, "puma560"),
    (robsim.margins, "servo"),
    (robsim.reach, "access-panel", {"cells": 8}),
    (robsim.study, "tolerance-study", {"cases": 16}),
    (robsim.run, "fault-diagnosis"),
    (robsim.run, "hla-obstacles"),
]
# Their keys are users' own names.
NAMED = (
    "robots", "joints", "bodies", "pairs", "vehicles", "wheels", "thrusters", "loops", "named_cases", "position",
    "velocity", "acceleration", "holding_position", "values", "random", "parameters", "signals", "federates",
)  # fmt: skip


def output_of(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "robsim", *arguments], capture_output=True, text=True, check=True
    ).stdout


def commands():
    listed = output_of("-h").split("Commands:\n")[1].split("\n\n")[0]
    for command in set(re.findall(r"^  (\w+)", listed, re.MULTILINE)) - {"help"}:
        yield command
        for short, long in re.findall(r"^  (?:(-\w), |    )(--[\w-]+)", output_of(command, "-h"), re.MULTILINE):
            yield from (f"{command} {flag}" for flag in (short, long) if flag)


def keys(path, schema):
    if not isinstance(schema, dict):
        return
    yield from (f"{path} = {json.dumps(value)}" for value in schema.get("enum", []))
    if "const" in schema:
        yield f"{path} = {json.dumps(schema['const'])}"
    for name, own in schema.get("properties", {}).items():
        yield f"{path}.{name}"
        yield from keys(f"{path}.{name}", own)
    for inner in ("items", "additionalProperties"):
        yield from keys(f"{path}.*", schema.get(inner))
    for own in [*(own for kind in ("anyOf", "oneOf", "allOf") for own in schema.get(kind, [])), schema.get("then")]:
        yield from keys(path, own)


def file_keys():
    for name, schema in json.loads(output_of("new", "--schema"))["definitions"].items():
        # An extension has a scenario's keys.
        if name != "extension":
            yield from keys(name, schema)


def python_names(prefix, body):
    for node in body:
        name = node.target.id if isinstance(node, ast.AnnAssign) else getattr(node, "name", "_")
        if re.fullmatch(r"_(?!_).*", name):
            continue
        yield f"{prefix}.{name}"
        if isinstance(node, ast.ClassDef):
            yield from python_names(f"{prefix}.{name}", node.body)
        elif isinstance(node, ast.FunctionDef):
            places = [own.arg for own in node.args.posonlyargs + node.args.args if own.arg not in ("self", "cls")]
            yield from (f"{prefix}.{name}({place}: {own})" for place, own in enumerate(places))
            yield from (f"{prefix}.{name}({own.arg}=)" for own in node.args.kwonlyargs)


def python():
    for module, file in (("robsim", "_native.pyi"), ("robsim.gym", "gym.py")):
        body = ast.parse((ROOT / "python" / "robsim" / file).read_text(encoding="utf-8")).body
        offered = [own for own in body if module != "robsim" or getattr(own, "name", None) in robsim.__all__]
        yield from python_names(module, offered)


def rust():
    def found(pattern, text):
        return re.findall(r"(?<!#\[doc\(hidden\)\]\n)^" + pattern, text, re.MULTILINE | re.DOTALL)

    folder = ROOT / "crates" / "robsim" / "src"
    names = set(re.findall(r"\w+", " ".join(found(r"pub use \w+::(.*?);", (folder / "lib.rs").read_text("utf-8")))))
    yield from names
    for text in (file.read_text("utf-8") for file in folder.rglob("*.rs")):
        for name, rest in found(r"pub fn (\w+)(.*?)\s*\{\n", text):
            if name in names or name == "instruction_set":
                yield name + rust_types(rest)
        for owner, block in found(r"pub (?:enum|trait|struct) (\w+)[^\n;]* \{\n(.*?)^\}", text):
            if owner in names:
                members = found(r"    ((?:[A-Z]|pub \w|fn |type )[^\n]*?)[,;]\n", block)
                yield from (f"{owner}::{own}" for own in members)
        for owner, block in found(r"impl(?:<[^>]*>)? (\w+)(?:<[^>]*>)? \{\n(.*?)^\}", text):
            if owner in names:
                yield from (
                    f"{owner}::{name}{rust_types(rest)}"
                    for name, rest in found(r"    pub (?:const )?fn (\w+)(.*?)\s*\{\n", block)
                )
                yield from (f"{owner}::{name}" for name in found(r"    pub const ([A-Z_]+):", block))


def rust_types(signature):
    """Without what callers do not see: its layout, and the names and patterns of its parameters."""
    text = re.sub(r"(?<=\() |, (?=\))|(?<!&)mut ", "", " ".join(signature.split()))
    return re.sub(r"(\b[a-z_]\w*|\w+ \{.*?\}|\w+\(\w+\)|\[[\w, ]+\]): ", "", text)


def signals():
    for name in SIGNALS_OF:
        for path in robsim.Simulation.load(name).signals:
            yield f"{name} " + re.sub(r"/joints/[^/]+", "/joints/*", path)


def summary_keys(path, value):
    if isinstance(value, dict):
        for name, own in value.items():
            inner = f"{path}.{'*' if path.rpartition('.')[2] in NAMED else name}"
            yield inner
            yield from summary_keys(inner, own)
    elif isinstance(value, list):
        for own in value:
            yield from summary_keys(f"{path}.*", own)


def fitted():
    with tempfile.TemporaryDirectory() as folder:
        output_of("export", str(STORED / "run"), "arm/joints/*/position", "arm/joints/*/effort", "--out", folder)
        return robsim.identify(STORED / "job.toml", next(Path(folder).glob("*.csv")), fit="payload.mass")


def summaries():
    for work, name, *terms in SUMMARIES_OF:
        yield from summary_keys(work.__name__, work(name, **dict(*terms)).summary)
    yield from summary_keys("identify", fitted().summary)


def offered():
    kinds = {
        "command": commands,
        "key": file_keys,
        "python": python,
        "rust": rust,
        "signal": signals,
        "summary": summaries,
    }
    return {f"{kind} {line}" for kind, lines in kinds.items() for line in lines()}


def pinned():
    return set(SNAPSHOT.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(pinned() | offered())), encoding="utf-8")
