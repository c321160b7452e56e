"""Each lesson, with recorded inputs. `python tests/student.py` records them again."""

import json

import pytest
import robsim
from student import RECORDED, Student, catch, grapple

HIT, ALARM = "Nothing is hit", "No alarm sounds"
# The check that its bad inputs break.
LESSONS = {
    "uncradle": HIT,
    "single": HIT,
    "orb-unl": HIT,
    "end-eff": HIT,
    "reach-limit": "No joint meets its hard stop",
    "grapple": "The arm is left alone during a capture or a release",
    "unberth": ALARM,
    "orb-ld": HIT,
    "pl": HIT,
    "berth": HIT,
    "catch": HIT,
    "station": HIT,
}


def flown(name, kind):
    return robsim.run(f"lesson-{name}", replay=RECORDED / f"lesson-{name}-{kind}.jsonl").summary


def test_these_are_all_the_lessons(robsim_cli):
    listed = json.loads(robsim_cli("list", "--json").stdout)["bundled"]
    assert [own["name"] for own in listed if own["kind"] == "lesson"] == [f"lesson-{own}" for own in LESSONS]


@pytest.mark.parametrize("name", LESSONS)
def test_good_inputs_pass(name):
    summary = flown(name, "good")
    assert summary["failures"] == []
    assert summary["debrief"]["contacts"] == 0
    assert summary["debrief"]["closest_approach"]["distance"] > 0


@pytest.mark.parametrize(("name", "check"), LESSONS.items())
def test_bad_inputs_break_a_check_and_the_debrief_tells_of_it(name, check):
    summary = flown(name, "bad")
    broken = {own["name"]: own["first_failure_time"] for own in summary["checks"] if own["first_failure_time"]}
    assert broken[check] in [own["time"] for own in summary["debrief"]["incidents"]]
    assert (summary["debrief"]["closest_approach"]["distance"] == 0) == (check == HIT)


@pytest.mark.parametrize("lesson", [grapple, catch], ids=lambda own: own.__name__)
def test_a_lesson_can_be_flown_with_the_dynamic_arm(lesson, tmp_path):
    name, changes = f"lesson-{lesson.__name__}", {"extends": "shuttle-arm-dynamic"}
    lesson(student := Student(name, step=0.002, **changes), is_good=True)
    student.save(tmp_path / "inputs.jsonl")
    run = robsim.run(name, set=changes, replay=tmp_path / "inputs.jsonl")
    assert run.summary["failures"] == []
    assert abs(run["port/tool/deflection"]).max() > 1e-3


def test_a_lesson_needs_a_student():
    with pytest.raises(robsim.InputError, match="waits for a person"):
        robsim.run("lesson-grapple")


def test_a_scenario_is_laid_over_the_one_that_it_extends(scenario):
    scenario("extends = 'pick-and-place'\nrobots.arm.payload.mass = 1\ntitle = 'Parent'", "parent.toml")
    child = "extends = 'parent.toml'\nobjects.casting = 'none'\nchecks = []\ntask = [{ do = 'wait', time = 0.1 }]"
    run = robsim.run(scenario(child))
    assert (run.summary["title"], run.summary["robots"]["arm"]["payload"], run.time[-1]) == ("Parent", 1, 0.1)
    assert "casting/position" not in run.signals
    for text, words in [("extends = 'scenario.toml'", "in a ring"), ("extends = '../x.toml'", "its own folder")]:
        with pytest.raises(robsim.InputError, match=words):
            robsim.run(scenario(text))
