"""Signals and blocks that come and go while a simulation runs."""

import pytest
import robsim


@pytest.fixture
def sim():
    sim = robsim.Simulation.load("pick-and-place")
    sim.step(105)
    return sim


def test_a_block_runs_once_periodically_or_at_its_time(sim):
    calls = {name: [] for name in ("once", "timed", "periodic", "always")}
    schedules = [{"at": sim.time}, {"at": 0.25}, {"rate": 20}, {}]
    for (name, times), schedule in zip(calls.items(), schedules, strict=True):
        sim.add_block(robsim.Block(lambda time, _, own=times: own.append(time) or 1, [], "out", name=name, **schedule))
    sim.step(200)
    assert (calls["once"], calls["timed"]) == ([0.106], [0.25])
    assert calls["periodic"] == [0.15, 0.2, 0.25, 0.3]
    assert len(calls["always"]) == 200


def test_blocks_and_signals_are_added_replaced_and_removed(sim):
    def gain(factor):
        return robsim.Block(lambda _, own: factor * own, "mine/in", "out", name="gain")

    sim.add_signal("mine/in", 3)
    sim.add_block(gain(2))
    sim.step()
    assert sim["blocks/gain/out"] == 6
    sim.replace_block(gain(5))
    sim["mine/in"] = 4
    sim.step()
    assert sim["blocks/gain/out"] == 20
    with pytest.raises(robsim.InputError, match="the block `gain` has it"):
        del sim["mine/in"]
    sim.remove_block("gain")
    del sim["mine/in"]
    sim.step()
    assert "mine/in" not in sim
    assert sim["blocks/gain/out"] == 20


def test_what_is_refused_changes_nothing_and_a_snapshot_brings_the_old_wiring_back(sim):
    untouched, before = robsim.Simulation.load("pick-and-place"), sim.snapshot()
    sim.add_block(robsim.Block(lambda *_: 7, [], "out", name="own"))
    for attempt, words in [
        (lambda: sim.replace_block(robsim.Block(lambda *_: 0, "nowhere", "out", name="own")), "no signal `nowhere`"),
        (lambda: sim.add_block(robsim.Block(lambda *_: 0, [], "arm/joints/elbow/position")), "write"),
        (lambda: sim.remove_block("onw"), "did you mean `own`"),
        (lambda: sim.add_signal("arm/tool", 0), "there is a signal"),
        (lambda: sim.__delitem__("arm/tool/position"), "scenario's own"),
    ]:
        with pytest.raises(robsim.InputError, match=words):
            attempt()
    sim.step(395)
    untouched.step(500)
    assert sim["blocks/own/out"] == 7
    assert list(sim["arm/tool/position"]) == list(untouched["arm/tool/position"])
    sim.restore(before)
    assert "blocks/own/out" not in sim
