"""The executive in a scenario: goals, plans, surprises, the operator, and the two bundled scenarios."""

import json

import numpy as np
import pytest
import robsim

CELL = """
step = "4 ms"

[executive]
{keys}
rules = '''
arm(arm).  part(block).  slot(home).  slot(near).  slot(far).
in(block, home).
free(Arm) :- \\+ holding(Arm, _).
effort(home, 1).  effort(near, 1).  effort(far, 5).
{rules}
'''
domain = '''
(define (domain cell)
  (:requirements :typing :action-costs)
  (:types arm part slot)
  (:predicates (in ?p - part ?s - slot) (holding ?a - arm ?p - part) (free ?a - arm))
  (:functions (effort ?s - slot) (total-cost))
  (:action pick-up
    :parameters (?robot - arm ?part - part ?slot - slot)
    :precondition (and (free ?robot) (in ?part ?slot))
    :effect (and (holding ?robot ?part) (not (free ?robot)) (not (in ?part ?slot)) (increase (total-cost) 1)))
  (:action put-down
    :parameters (?robot - arm ?part - part ?slot - slot)
    :precondition (holding ?robot ?part)
    :effect (and (in ?part ?slot) (free ?robot) (not (holding ?robot ?part)) (increase (total-cost) (effort ?slot)))))
'''

[tasks.go]
parameters = ["slot"]
[[tasks.go.steps]]
do = "move_tool"
to = {{ on = "$slot", position = [0, 0, "181 mm"], rpy = [0, "90 deg", 0] }}
path = "planned"
time = 1
budget = 2000

[tasks.pick_up]
parameters = ["part", "slot"]
steps = [{{ do = "go", slot = "$slot" }}, {{ do = "grasp", object = "$part" }}]

[tasks.put_down]
parameters = ["slot"]
steps = [{{ do = "go", slot = "$slot" }}, {{ do = "release", time = 0.2 }}]

[robots.arm]
model = "arm6"
start = {{ shoulder = "100 deg", elbow = "-110 deg", wrist_bend = "-80 deg" }}

[objects]
home = {{ shape.box = [0.14, 0.14, 0.2], position = [0.6, 0, 0.1], fixed = true }}
near = {{ shape.box = [0.14, 0.14, 0.2], position = [0.5, 0.3, 0.1], fixed = true }}
far = {{ shape.box = [0.14, 0.14, 0.2], position = [0.2, -0.6, 0.1], fixed = true }}
block = {{ shape.box = [0.1, 0.1, 0.08], mass = 1, position = [0.6, 0, 0.24] }}
{more}
"""
ANYWHERE = 'goal = "in(block, near) ; in(block, far)"'
LID = "lid = { shape.box = [0.14, 0.14, 0.02], position = [0.5, 0.3, 0.24], fixed = true }"


@pytest.fixture
def cell(scenario):
    return lambda keys="", rules="", more="": scenario(CELL.format(keys=keys, rules=rules, more=more))


def plans(summary):
    return [[step["action"] for step in own.get("steps", [])] for own in summary["decisions"] if own["kind"] == "plan"]


def told(summary, kind):
    return [own["text"] for own in summary["decisions"] if own["kind"] == kind]


def test_a_goal_is_reached_by_the_cheapest_plan(cell):
    run = robsim.run(cell(ANYWHERE))
    assert run.summary["passed"]
    assert plans(run.summary) == [["pick_up(arm, block, home)", "put_down(arm, block, near)"]]
    assert run["block/position"][-1] == pytest.approx([0.5, 0.3, 0.24], abs=2e-3)


@pytest.mark.parametrize(("more", "overrides"), [(LID, {}), ("", {"objects.near.position": [1.5, 0.3, 0.1]})])
def test_a_step_that_is_blocked_or_out_of_reach_leads_to_another_plan(cell, more, overrides):
    run = robsim.run(cell(ANYWHERE, more=more), set=overrides)
    assert run.summary["passed"]
    assert told(run.summary, "failure")[0].startswith("`put_down(arm, block, near)` has failed")
    assert plans(run.summary)[1:] == [["put_down(arm, block, far)"]]
    assert run["block/position"][-1] == pytest.approx([0.2, -0.6, 0.24], abs=2e-3)


def test_a_goal_that_cannot_be_reached_is_given_up_and_fails_the_run(cell):
    summary = robsim.run(cell('goal = "in(block, near)"', more=LID)).summary
    assert not summary["passed"]
    assert "the goal `in(block, near)` was given up: there is no plan" in summary["failures"][0]
    assert "`put_down(arm, block, near)` has failed" in summary["failures"][0]


def test_rules_can_forbid_an_action(cell):
    assert (
        plans(robsim.run(cell(ANYWHERE, "forbidden(put_down(_, _, near)).")).summary)[0][1]
        == "put_down(arm, block, far)"
    )


def test_a_run_that_ends_before_its_goal_fails(cell):
    failures = robsim.run(cell(ANYWHERE), set={"duration": 1}).summary["failures"]
    assert failures[-1] == "the goal `in(block, near) ; in(block, far)` is not reached when the run ends"


CHORES = """
[executive]
rules = '''
:- dynamic clean/0.
{rules}
'''
domain = '''
(define (domain chores)
  (:predicates (clean) (primed) (painted))
  (:action wash :effect (clean))
  (:action prime :effect (primed))
  (:action paint :precondition (and (clean) (primed)) :effect (painted)))
'''
[tasks]
wash.steps = [{{ do = "wait", time = 1 }}]
prime.steps = [{{ do = "wait", time = 3 }}]
paint.steps = [{{ do = "wait", time = 1 }}]
[robots.arm]
model = "rotor"
"""


def test_a_surprise_that_undoes_a_step_has_the_plan_repaired(scenario):
    summary = robsim.run(scenario(CHORES.format(rules="goal(painted).\nnow(T), T >= 2 ==> retract(clean)."))).summary
    assert told(summary, "surprise") == ["`paint` would need `(clean)`, which is not so"]
    assert told(summary, "plan")[1] == "The plan is repaired, with 2 steps"
    assert plans(summary)[1] == ["wash", "paint"]
    assert [(own["name"], round(own["start"])) for own in summary["steps"]][2:] == [
        ("wash: Wait", 2),
        ("paint: Wait", 3),
    ]


def test_a_goal_that_a_rule_upholds_is_kept_up_and_goes_with_its_grounds(scenario):
    rules = (
        "now(T), T < 4 ==> goal(clean).\nnow(T), T >= 2 ==> retract(clean).\nnow(T), T >= 5 ==> retract(clean), true."
    )
    summary = robsim.run(scenario("duration = 7\n" + CHORES.format(rules=rules))).summary
    assert [round(own["start"]) for own in summary["steps"]] == [0, 2]
    assert summary["passed"]


def test_a_goal_that_never_stays_reached_is_given_up(scenario):
    summary = robsim.run(
        scenario(CHORES.format(rules="goal(clean).\nclean ==> retract(clean).")), set={"step": 0.05}
    ).summary
    assert "50 plans have not reached it" in summary["failures"][0]


def test_a_loop_of_rules_stops_the_run_with_its_budget(scenario):
    summary = robsim.run(scenario(CHORES.format(rules="flip @ now(T), T >= 0.5, \\+ on ==> on."))).summary
    assert summary["failures"][0].startswith("at 0.5 s, the rules have not come to rest within their budget of 1000000")
    assert "`flip`" in summary["failures"][0]


def test_an_operator_sets_a_goal_in_plain_words_and_approves_its_plan(cell):
    sim = robsim.Simulation.load(cell("approval = true"))
    assert sim.say("Put the block in far, please.") == "The goal is in(block, far)."
    sim.step(200)
    assert sim.say("status").splitlines()[-2:] == ["Then: put_down(arm, block, far)", "The plan waits for approval."]
    assert sim.query("doing(What)") == []
    assert sim.say("reject").startswith("The plan is rejected")
    sim.say("I want the block in near")
    sim.step(20)
    sim.say("approve")
    sim.step(700)
    assert sim["block/position"] == pytest.approx([0.5, 0.3, 0.24], abs=2e-3)
    assert sim.say("what is in near?").splitlines() == ["?- in(What, near).", "What = block"]
    assert "believed since `put_down(arm, block, near)` was done" in sim.say("why is the block in near")
    for sentence, words in [
        ("put the blok in far", "did you mean `block`"),
        ("approve", "no plan waits"),
        ("make effort(far, 1)", "nothing that the domain can speak of"),
    ]:
        with pytest.raises(robsim.InputError, match=words):
            sim.say(sentence)


def test_stop_brings_the_arm_to_rest_and_drops_the_goal(cell):
    sim = robsim.Simulation.load(cell(ANYWHERE))
    sim.step(100)
    sim.say("stop")
    sim.step(100)
    before = sim["arm/tool/position"]
    sim.step(500)
    assert sim["arm/tool/position"] == pytest.approx(before, abs=1e-9)
    assert sim.say("status") == "There is nothing to do."


def test_a_plan_that_needs_approval_cannot_run_unattended(cell):
    with pytest.raises(robsim.InputError, match="waits for a person's approval"):
        robsim.run(cell(ANYWHERE + "\napproval = true"))


def test_a_snapshot_goes_on_as_the_run_does_whatever_the_size_of_its_steps():
    first = robsim.Simulation.load("autonomous-servicing")
    first.step(1500)
    snapshot = first.snapshot()
    first.step(3000)
    expected = first["right/tool/position"], first["left/tool/position"]
    first.restore(snapshot)
    for _ in range(3000):
        first.step()
    assert np.array_equal(expected, (first["right/tool/position"], first["left/tool/position"]))


def test_rules_read_signals_and_geometry_as_they_read_facts(cell):
    sim = robsim.Simulation.load(cell())
    assert sim.query("signal(arm/joints/J/position, V), V > 1") == [
        {"J": "shoulder", "V": pytest.approx(np.radians(100))}
    ]
    assert sim.query("distance(home, near, D)") == [{"D": pytest.approx(sim.distance("home", "near"))}]
    assert sim.query("separation(home, X, _D), _D < 0.4") == [{"X": "near"}, {"X": "block"}]
    assert list(sim.query("position(arm/tool, X, Y, Z)")[0].values()) == pytest.approx(sim["arm/tool/position"])


def test_rules_read_the_vehicles_store_and_send_a_vehicle(scenario):
    sim = robsim.Simulation.load(
        scenario("""
        arena.area = [[-4, -4], [4, 4]]
        robots.scout = { model = "p2at", autonomy = "vehicle" }
        executive.rules = "feature(N, beacon, X, Y), property(N, urgency, U), U > 1 ==> do(visit(X, Y))."
        tasks.visit = { parameters = ["x", "y"], steps = [{ do = "command", node = "scout", go_to = ["$x", "$y"] }] }
        """)
    )
    for place, urgency in [([-2, 0], 1), ([2, 1], 2)]:
        sim.add_knowledge(
            {
                "type": "Feature",
                "geometry": {"type": "Point", "coordinates": place},
                "properties": {"kind": "beacon", "urgency": urgency},
            }
        )
    sim.step(2500)
    assert sim.query("done(What)") == [{"What": ("visit", 2, 1)}]
    assert sim["scout/base/position"][:2] == pytest.approx([2, 1], abs=0.4)


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        (
            "effort(home, 1).",
            "signal(arm/joints/elbwo/position, V), V > 1 ==> x.",
            "did you mean `arm/joints/elbow/position`",
        ),
        ("effort(home, 1).", "signal(arm/J/heat, V), V > 1 ==> x(J).", "no signal's path is like"),
        ("effort(home, 1).", "true ==> do(dance).", "there is no sub-task `dance`"),
        ("effort(home, 1).", "true ==> do(go).", "takes 1 argument"),
        ("effort(home, 1).", "true ==> goal(on(block, far)).", "nothing that the domain can speak of"),
        ("effort(home, 1).", "effort(home 1).", "stands where"),
        ("(:action pick-up", "(:action lift", "there is no sub-task `lift`"),
        ("(:action pick-up", "(:durative-action pick-up", "durative"),
        ('{ do = "release", time = 0.2 }', '{ do = "release", tiem = 0.2 }', "in `put_down(arm, block, home)`.*tiem"),
    ],
)
def test_a_fault_in_rules_or_domain_is_found_at_load_with_its_line(robsim_cli, cell, right, wrong, words):
    file = cell()
    file.write_text(text := file.read_text().replace(right, wrong))
    first = json.loads(robsim_cli("check", file, "--json").stdout)["errors"][0]
    assert first["line"] == text[: text.index(wrong)].count("\n") + 1
    assert all(part in f"{first['cause']} {first['remedy']}" for part in words.split(".*"))


def test_random_values_follow_the_seed_and_can_be_pinned(scenario):
    file = scenario("""
        duration = 0.002
        world.gravity = 9.81
        random.weight.between = ["1 kg", "3000 g"]
        random.spot.one_of = [{ x = 1, y = "$weight" }, { x = 2, y = "$weight" }]
        objects.box = { shape.sphere.radius = 0.1, mass = "$y", position = ["$x", 0, 0] }
        """)
    runs = [robsim.run(file, set={"seed": own}) for own in [*range(30), 0]]
    weights = [float(own.summary["random"]["weight"].removesuffix(" kg")) for own in runs]
    assert weights[0] == weights[-1]
    assert 1 <= min(weights) < 1.4 < 2.6 < max(weights) <= 3
    assert {own["box/position"][0, 0] for own in runs} == {1, 2}
    assert runs[1]["world/momentum"][-1, 2] == pytest.approx(-9.81 * 0.002 * weights[1])
    assert robsim.run(file, set={"random.weight": "7 kg"}).summary["random"]["y"] == "7 kg"


def test_servicing_succeeds_on_20_seeds():
    seen = set()
    for seed in range(20):
        run = robsim.run("autonomous-servicing", set={"seed": seed})
        summary, drawn = run.summary, run.summary["random"]
        assert summary["passed"], (seed, summary["failures"])
        bay = {"m1": -0.25, "m2": 0, "m3": 0.25}[drawn["module"]]
        assert run["spare/position"][-1] == pytest.approx([bay, 0, 0.24], abs=3e-3)
        assert run[f"{drawn['module']}/position"][-1] == pytest.approx([-0.55, -0.6, 0.24], abs=3e-3)
        assert summary["steps"][0]["start"] > float(drawn["onset"].split()[0])
        assert len(told(summary, "failure")) == 1 + (float(drawn["tightness"].split()[0]) > 25)
        assert len(told(summary, "surprise")) == 1 + ("0.85" in drawn["spare_at"])
        moving = [np.abs(run[f"{own}/tool/velocity"]).max(axis=1) > 0.01 for own in ("left", "right")]
        assert np.sum(moving[0] & moving[1]) * 0.02 > 3
        seen |= {drawn["module"], drawn["symptom"], drawn["spare_at"], len(told(summary, "failure"))}
    assert len(seen) == 3 + 2 + 2 + 2


def changed(robsim_cli, tmp_path, name, right, wrong):
    text = robsim_cli("list", name).stdout
    assert right in text
    (file := tmp_path / "changed.toml").write_text(text.replace(right, wrong))
    return file


def test_servicing_does_what_its_rules_and_its_tree_say(robsim_cli, tmp_path):
    assert robsim.run("autonomous-servicing", set={"faults": []}).summary["steps"] == []
    hopeless = changed(robsim_cli, tmp_path, "autonomous-servicing", "effort(25, 0.55, 0.01)", "effort(25, 0.02, 0.01)")
    assert told(robsim.run(hopeless).summary, "action") == ["`force_bolt(left, m2, 40)` is asked for"]
    seized = robsim.run("autonomous-servicing", set={"random.tightness": "50 N*m"}).summary
    assert [own["trees"][0]["tree"]["children"][0]["label"] for own in seized["decisions"] if "trees" in own][
        -1
    ] == "give_up"
    assert "was given up" in seized["failures"][0]


def test_diagnosis_is_right_and_makes_the_arm_safe_on_20_seeds():
    seen = set()
    for seed in range(20):
        run = robsim.run("fault-diagnosis", set={"seed": seed})
        summary, drawn = run.summary, run.summary["random"]
        assert summary["passed"], (seed, summary["failures"])
        said, explained = (own for own in summary["decisions"] if own["kind"] == "remark")
        assert said["text"] == f"The fault is: {drawn['part']}, {drawn['kind']}."
        assert any(line["text"].startswith("signal(arm/sensors/") for line in explained["proof"])
        assert drawn["kind"] == "collision" or 0 < said["time"] - float(drawn["onset"].split()[0]) < 0.15
        assert np.abs(run["arm/tool/velocity"][-1]).max() < 5e-3
        assert np.abs(run["arm/links/hand/contact"][-1]).max() == 0
        seen.add(drawn["kind"])
    assert len(seen) == 3
    sound = robsim.run("fault-diagnosis", set={"faults": []}).summary
    assert ("decisions" in sound, sound["steps"][0]["outcome"]) == (False, "done")


def test_ask_explains_a_run_at_any_moment(robsim_cli):
    why = robsim_cli("ask", "fault-diagnosis", "why is there a fault").stdout
    assert "fault(elbow, encoder)  (asserted by the rule `blind`" in why
    why_not = robsim_cli("ask", "fault-diagnosis", "why not fault(elbow, frozen)", "--at", "0.9 s").stdout
    assert "✗ behind(elbow)" in why_not
    assert robsim_cli("ask", "pick-and-place", "true").returncode == 2


@pytest.mark.parametrize(("rule", "place"), [("holding(arm, _)", "far"), ("done(pick_up(_, _, _)), free(arm)", "near")])
def test_an_action_that_is_stopped_after_its_work_is_believed(cell, rule, place):
    file = cell(f'goal = "in(block, {place})"', f"{rule} ==> stop.")
    file.write_text(file.read_text().replace(" }]\n", ' }, { do = "wait", time = 1 }]\n'))
    sim = robsim.Simulation.load(file)
    sim.step(2500)
    assert sim.query("in(block, Slot)") == [{"Slot": place}]
    assert sim.say("status") == "There is nothing to do."


def test_no_step_begins_while_the_rules_say_paused(scenario):
    rules = "goal(painted).\nnow(T), T >= 0.5, T < 6 ==> paused, stop."
    summary = robsim.run(scenario(CHORES.format(rules=rules))).summary
    assert summary["passed"]
    assert sorted({round(own["start"]) for own in summary["steps"]}) == [0, 6, 9]


def test_rejecting_a_plan_keeps_the_goals_that_were_approved_before(scenario):
    sim = robsim.Simulation.load(scenario(CHORES.format(rules="")), set={"executive.approval": True})
    for sentence in ["make primed", "approve", "make clean", "reject"]:
        sim.say(sentence)
        sim.step(200)
    assert sim.query("goal(G)") == [{"G": "primed"}]
    assert "it is a step of the plan for `primed`" in sim.say("why doing(prime)")
    with pytest.raises(robsim.InputError, match="nonsense"):
        sim.say("assume (true ==> call(nonsense))")
    sim.step(4000)
    assert sim.query("primed") == [{}]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("now(T), T > 1 ==> stpo.", "did you mean `stop`"),
        ("now(T), T > 1 ==> forbidden(go(_)).", "with a variable in it"),
        ("position(arm/tol, X, _, _), X > 1 ==> stop.", "`arm/tol`"),
    ],
)
def test_check_finds_a_guard_that_could_not_work(robsim_cli, cell, rule, words):
    result = robsim_cli("check", cell(rules=rule))
    assert words in result.stdout + result.stderr


def test_what_is_sensed_cannot_be_assumed():
    sim = robsim.Simulation.load("fault-diagnosis")
    with pytest.raises(robsim.InputError, match="cannot be assumed"):
        sim.say("assume now(5)")
    sim.step(100)
    assert sim.query("now(T)") == [{"T": pytest.approx(sim.time)}]


def test_a_concluded_goal_lapses_though_a_wider_one_was_reached(scenario):
    rules = "part(a). slot(s). in(a, s).\nnow(T), T < 0.5 ==> goal(in(a, s)).\npart(a) ==> assertz(goal(in(_, s)))."
    domain = "(define (domain d) (:types part slot) (:predicates (in ?p - part ?s - slot)))"
    sim = robsim.Simulation.load(
        scenario(f"duration = 2\nrobots.rig.model = 'rotor'\n[executive]\nrules = '''{rules}'''\ndomain = '{domain}'")
    )
    assert sim.query("goal(G)") != []
    sim.step(1500)
    assert sim.query("goal(G)") == []
