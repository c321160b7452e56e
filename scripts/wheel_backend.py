"""Builds the wheel with maturin, and puts into it the library that goes into each FMU."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import maturin

ROOT = Path(__file__).parent.parent
LIBRARY_FOLDER = ROOT / "python" / "robsim" / "fmu-library"


def __getattr__(hook: str) -> Any:
    return getattr(maturin, hook)


def build_fmu_library() -> None:
    # Built together, the two libraries share every crate. Apart, their features would differ, and all be built twice.
    command = ["cargo", "build", "--release", "--lib", "--package=robsim-fmu", "--package=robsim-python"]
    features = ",".join(f"robsim-python/{own}" for own in maturin.get_config()["features"])
    command += [f"--features={features}", "--message-format=json-render-diagnostics"]
    environment = {**os.environ, "PYO3_PYTHON": sys.executable, "PYO3_BUILD_EXTENSION_MODULE": "1"}
    lines = subprocess.run(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
    for message in map(json.loads, lines.splitlines()):
        if message["reason"] == "compiler-artifact" and message["target"]["name"] == "robsim_fmu":
            LIBRARY_FOLDER.mkdir(exist_ok=True)
            shutil.copy(message["filenames"][0], LIBRARY_FOLDER)


def build_wheel(*arguments: Any, **keywords: Any) -> Any:
    build_fmu_library()
    return maturin.build_wheel(*arguments, **keywords)


def build_editable(*arguments: Any, **keywords: Any) -> Any:
    build_fmu_library()
    return maturin.build_editable(*arguments, **keywords)
