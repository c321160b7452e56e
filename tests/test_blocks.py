"""The user's own blocks, in a scenario and in Python."""

import numpy as np
import pytest
import robsim
from rigs import ARM_JOINTS, JOINT, arm, move, of_joints, rig

OUTPUT = JOINT + "controller/output"
EXTERNAL = "controller.law = 'external'"
ERROR = f"input = {{ '{JOINT}command/position' = 1, '{JOINT}position' = -1 }}\n"
READ = [JOINT + "command/position", JOINT + "position", JOINT + "velocity"]


def pid(time, inputs, state):
    error = inputs[0] - inputs[1]
    output = 100 * error + state[0] - 15 * inputs[2]
    state[0] += 200 * 0.005 * error
    return output


def test_a_law_in_python_runs_and_has_margins_as_the_built_in_one(scenario):
    task, blocks = move(1, 2, "step"), [robsim.Block(pid, READ, OUTPUT, rate=200, state=[0])]
    file = rig(scenario, "controller = { kp = 100, ki = 200, kd = 15, rate = 200 }", task)
    expected, margins = robsim.run(file), robsim.margins(file).summary["robots"]["rig"]["joints"]["shaft"]
    file = rig(scenario, EXTERNAL, task)
    assert robsim.run(file, blocks=blocks)[JOINT + "position"] == pytest.approx(expected[JOINT + "position"], abs=1e-12)
    summary = robsim.margins(file, blocks=blocks).summary
    assert summary["robots"]["rig"]["joints"]["shaft"] == pytest.approx(margins, rel=1e-6)
    assert "`pid`" in summary["assumptions"][-1]


def test_a_law_of_the_whole_arm_in_python_gives_efforts(scenario):
    robot, rest = robsim.Robot.load("arm6"), np.zeros(6)
    paths = [[f"arm/joints/{joint}/{end}" for joint in ARM_JOINTS] for end in ("position", "control/effort")]
    law = robsim.Block(lambda _, q: robot.inverse_dynamics(q, rest, rest), *paths)
    run = robsim.run(arm(scenario, "control.law = 'external'"), blocks=[law])
    assert np.abs(of_joints(run, "error")).max() < 1e-9


def test_a_linear_block_closes_a_loop_with_its_own_rate_and_delay(scenario):
    lead = f"[blocks.lead]\n{ERROR}numerator = [200, 600]\ndenominator = [1, 30]\nrate = 500\ndelay = 0.004\n"
    file = rig(scenario, EXTERNAL, move(1, 5, "step") + f"\n{lead}output = '{OUTPUT}'")
    margin = robsim.margins(file).summary["loops"][OUTPUT]["delay_margin"]
    assert robsim.run(file).summary["passed"]
    for share in (0.97, 1.03):
        changes = {"blocks.lead.delay": 0.004 + round(share * margin, 3), "task.0.time": 20}
        error = np.abs(robsim.run(file, set=changes)[JOINT + "error"])
        assert (error[-3000:].max() > error[3000:6000].max()) == (share > 1)


def test_an_algebraic_loop_is_refused_with_its_signals_named(scenario, robsim_cli):
    blocks = f"duration = 1\n[blocks.a]\ninput = '{JOINT}effort'\n[blocks.b]\ninput = 'blocks/a'\noutput = '{OUTPUT}'"
    result = robsim_cli("run", rig(scenario, EXTERNAL, blocks))
    assert result.returncode == 2
    assert all(words in result.stderr for words in ["algebraic loop", f"`{JOINT}effort`", "`blocks/a`", f"`{OUTPUT}`"])
    assert robsim.run(rig(scenario, EXTERNAL, blocks), set={"blocks.a.delay": "1 ms"}).summary["passed"]


@pytest.mark.parametrize("command", ["run", "margins", "check"])
def test_an_input_that_nothing_feeds_is_refused_with_its_signal_named(scenario, robsim_cli, command, tmp_path):
    result = robsim_cli(command, rig(scenario, EXTERNAL), cwd=tmp_path)
    assert result.returncode == 2
    assert f"nothing feeds `{OUTPUT}`" in result.stderr
    result = robsim_cli(command, rig(scenario, "", "duration = 1\nblocks.a.input = 'blocks/b'"), cwd=tmp_path)
    assert result.returncode == 2
    assert "no signal `blocks/b`" in result.stderr


def test_two_writers_of_one_signal_are_refused():
    with pytest.raises(robsim.InputError, match=f"both .* write `{OUTPUT}`"):
        robsim.run("servo", blocks=[robsim.Block(pid, READ, OUTPUT, state=[0])])


def test_a_block_joins_a_running_simulation_and_a_snapshot_holds_its_state(scenario):
    simulation = robsim.Simulation.load(rig(scenario, EXTERNAL, move(1, 2, "step")))
    simulation.step(100)
    simulation.add_block(robsim.Block(pid, READ, OUTPUT, rate=200, state=[0]))
    simulation.step(100)
    snapshot = simulation.snapshot()
    simulation.step(300)
    position = simulation[JOINT + "position"]
    simulation.restore(snapshot)
    simulation.step(300)
    assert simulation[JOINT + "position"] == position > 0.5

    simulation.add_block(robsim.Block(lambda *_: None, READ, [], name="logger"))
    with pytest.raises(robsim.InputError, match="`logger` cannot be copied"):
        simulation.snapshot()


def test_a_new_signal_is_recorded_and_can_be_checked():
    block = robsim.Block(lambda time, inputs: [time, inputs.sum()], "rig/tool/position", ["clock", "sum"], name="own")
    run = robsim.run("servo", blocks=[block], set={"checks": [{"signal": "blocks/own/clock", "below": 5}]})
    assert np.array_equal(run["blocks/own/clock"], run.time)
    assert not run.summary["passed"]


@pytest.mark.parametrize("analysis", [robsim.run, robsim.margins, robsim.linearize])
def test_what_goes_wrong_in_a_block_reaches_the_caller(scenario, analysis):
    file = rig(scenario, EXTERNAL)
    with pytest.raises(ZeroDivisionError):
        analysis(file, blocks=[robsim.Block(lambda *_: 1 / 0, READ, OUTPUT, state=[])])
    with pytest.raises(robsim.InputError, match="returned 3 numbers, but its outputs take 1"):
        analysis(file, blocks=[robsim.Block(lambda _, inputs: inputs, READ, OUTPUT, state=[])])
    with pytest.raises((robsim.SimulationError, robsim.InputError), match="`broken` gave NaN"):
        analysis(file, blocks=[robsim.Block(lambda *_: np.nan, READ, OUTPUT, name="broken", state=[])])
