"""Scenarios as FMUs, by FMPy."""

import shutil

import fmpy
import numpy as np
import pytest
import robsim
from fmpy.fmi1 import FMICallException
from fmpy.validation import validate_fmu


@pytest.fixture
def convert(robsim_cli, tmp_path):
    def write(file, *arguments):
        result = robsim_cli("convert", file, tmp_path / "unit.fmu", *arguments)
        assert result.returncode == 0, result.stderr
        assert validate_fmu(str(tmp_path / "unit.fmu")) == []
        return str(tmp_path / "unit.fmu")

    return write


def test_an_fmu_gives_the_bits_of_a_direct_run(convert):
    unit, run = (
        convert("pick-and-place", "--outputs=arm/joints/*/effort,arm/tool/position"),
        robsim.run("pick-and-place"),
    )
    result = fmpy.simulate_fmu(unit, output_interval=0.01)
    rows = np.round(result["time"] * 1000).astype(int)
    assert rows[-1] == len(run.time) - 1
    for path in ("arm/joints/elbow/effort", "arm/tool/position/z"):
        assert np.array_equal(result[path], run[path][rows])
    units = {own.name: own.unit for own in fmpy.read_model_description(unit).modelVariables}
    assert units["arm/joints/elbow/effort"] == "N.m"


def test_inputs_act_and_states_are_restored_with_the_files_gone(convert, robsim_cli, scenario, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/r.toml").write_text(robsim_cli("list", "rotor").stdout)
    file = scenario("""
        title = "<A> & \\"B\\""
        robots."r&d" = { model = "parts/r.toml", drives.shaft.controller.law = "external" }
    """)
    torque, speed = "r&d/joints/shaft/controller/output", "r&d/joints/shaft/velocity"
    sim, unit = robsim.Simulation.load(file), convert(file, "--inputs", torque, "--outputs", speed)
    shutil.rmtree(tmp_path / "parts")
    file.unlink()
    errors = []
    own = fmpy.instantiate_fmu(
        fmpy.extract(unit, tmp_path / "open"),
        fmpy.read_model_description(unit),
        logger=lambda *all: errors.append(all[-1]),
    )
    own.enterInitializationMode(startTime=5)
    own.exitInitializationMode()
    for step, value in enumerate([2.0, -0.5, 1.0]):
        own.setFloat64([1], [value])
        state = own.getFMUState()
        own.doStep(5 + 0.1 * step, 0.5)
        own.setFMUState(state)
        own.freeFMUState(state)
        own.doStep(5 + 0.1 * step, 0.1)
        sim[torque] = value
        sim.step(100)
        assert own.getFloat64([0, 2]) == [pytest.approx(5 + sim.time), sim[speed]]
        assert sim[speed] > 0
    with pytest.raises(FMICallException):
        own.setFloat64([1], [np.nan])
    assert len(errors) == 1
    own.reset()
    assert own.getFloat64([0, 2]) == [0, 0]
    own.freeInstance()


@pytest.mark.parametrize("is_alone", [False, True])
def test_an_fmu_joins_its_federation(background, convert, rti, tmp_path, is_alone):
    sets = ["--set=duration=8", f"--rti={rti.address}"]
    unit = convert(
        "hla-obstacles", "--outputs=T1/base/position", *(["--federate=vehicle", *sets] if is_alone else sets[:1])
    )
    others = [
        background("run", "hla-obstacles", *sets, "--federate", own, "--out", tmp_path / own)
        for own in ("obstacles", "planner")
        if is_alone
    ]
    result, run = fmpy.simulate_fmu(unit, output_interval=0.05), robsim.run("hla-obstacles", set={"duration": 8})
    assert np.array_equal(result["T1/base/position/y"], run["T1/base/position/y"])
    assert np.ptp(run["T1/base/position/y"]) > 1
    assert all("Wrote" in own.communicate(timeout=60)[1] for own in others)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "needs outputs"),
        (["--outputs=rig/joints/shaft/speed"], "did you mean"),
        (["--outputs=rig/tool", "--inputs=rig/joints/shaft/position"], "cannot be written"),
    ],
)
def test_a_fault_is_refused_and_named(robsim_cli, tmp_path, arguments, words):
    result = robsim_cli("convert", "servo", tmp_path / "unit.fmu", *arguments)
    assert (result.returncode, words in result.stderr, (tmp_path / "unit.fmu").exists()) == (2, True, False), (
        result.stderr
    )
