"""The task planner, beside Fast Downward. Each plan goes through unified-planning's validator."""

import json
import random
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import robsim
from task_planning import DOWNWARD, judged_cost

DATA = Path(__file__).parent / "data" / "pddl"
SERVICING, SWAP = ((DATA / name).read_text(encoding="utf-8") for name in ("servicing.pddl", "swap.pddl"))
PROVED_UNSOLVABLE = (10, 11)
pytestmark = pytest.mark.filterwarnings("ignore:.parseString. deprecated")


@pytest.fixture
def files(tmp_path):
    def write(domain=SERVICING, problem=SWAP):
        paths = tmp_path / "domain.pddl", tmp_path / "problem.pddl"
        for path, text in zip(paths, (domain, problem), strict=True):
            path.write_text(text, encoding="utf-8")
        return paths

    return write


def least_cost(domain, problem):
    """By Fast Downward's blind search, which shares no heuristic with ours. None if there is no plan."""
    command = [*DOWNWARD, domain, problem, "--search", "astar(blind())"]
    result = subprocess.run(command, cwd=domain.parent, capture_output=True, text=True, check=False)
    if result.returncode in PROVED_UNSOLVABLE:
        return None
    assert result.returncode == 0, result.stdout + result.stderr
    return int(re.search(r"Plan cost: (\d+)", result.stdout).group(1))


def agree(paths):
    """Compares both modes with the peers, and gives the least cost."""
    least = least_cost(*paths)
    quick, best = robsim.plan(*paths), robsim.plan(*paths, optimal=True)
    if least is None:
        assert (quick, best) == (None, None)
    else:
        assert judged_cost(*paths, str(best)) == best.cost == least
        assert quick.actions == best.actions or judged_cost(*paths, str(quick)) == quick.cost >= least
    return least


ARITIES = {"flag": 0, "p": 1, "q": 1, "r": 2, "fixed": 2}


class RandomTask:
    """A small domain that uses all of ADL, and a goal that does not hold at first."""

    def __init__(self, seed):
        self.rng = random.Random(seed)

    def atom(self, terms, names=("flag", "p", "p", "q", "q", "r")):
        name = self.rng.choice(names)
        return f"({' '.join([name, *self.rng.choices(terms, k=ARITIES[name])])})"

    def quantified(self, word, terms, body):
        variable = f"?v{len(terms)}"
        return (
            f"({word} ({variable} - {self.rng.choice(['big', 'small', 'thing'])}) {body([*terms, variable, variable])})"
        )

    def condition(self, terms, depth):
        word = self.rng.choice(["", "", "not", "and", "or", "imply", "forall", "exists", "="]) if depth else ""
        if word in ("forall", "exists"):
            return self.quantified(word, terms, lambda more: self.condition(more, depth - 1))
        if word == "=":
            return f"(not (= {' '.join(self.rng.sample(terms, 2))}))"
        if word:
            parts = [self.condition(terms, depth - 1) for _ in range(1 if word == "not" else 2)]
            return f"({word} {' '.join(parts)})"
        return self.atom(terms, list(ARITIES))

    def effect(self, terms):
        def literal(terms):
            return self.rng.choice(["{}", "(not {})"]).format(self.atom(terms))

        def when(terms):
            return f"(when {self.condition(terms, 1)} {literal(terms)})"

        return self.rng.choice([literal, literal, when, lambda own: self.quantified("forall", own, when)])(terms)

    def action(self, number):
        terms, (first, second) = ["?a", "?b", "c"], self.rng.choices(["big", "small", "thing", "thing"], k=2)
        return f"""(:action act{number} :parameters (?a - {first} ?b - {second})
            :precondition (or {self.condition(terms, 2)} {self.atom(terms)})
            :effect (and {" ".join(self.effect(terms) for _ in range(4))}
                (increase (total-cost) {self.rng.choice([0, 1, 3, 7, "(price ?a)", "(price ?b)"])})))"""

    def domain(self):
        return f"""(define (domain random) (:requirements :adl :action-costs)
            (:types thing - object big small - thing) (:constants c - big)
            (:predicates (flag) (p ?a - thing) (q ?a - thing) (r ?a ?b - thing) (fixed ?a ?b - thing))
            (:functions (total-cost) - number (price ?a - thing) - number)
            {" ".join(self.action(number) for number in range(10))})"""

    def problem(self):
        things = ["c", "o1", "o2"]
        start = sorted({self.atom(things, ["p", "q", "r", "fixed", "fixed"]) for _ in range(9)})
        prices = [f"(= (price {thing}) {self.rng.randrange(1, 6)})" for thing in things]
        flipped = sorted({self.atom(things, ["flag", "p", "q", "p", "q", "p", "q", "r"]) for _ in range(4)})
        goals = [f"(not {atom})" if atom in start else atom for atom in flipped]
        return f"""(define (problem random) (:domain random) (:objects o1 - big o2 - small)
            (:init {" ".join(start + prices)} (= (total-cost) 0))
            (:goal (and {" ".join(goals)} (or {self.condition(things, 2)} {self.condition(things, 2)})))
            (:metric minimize (total-cost)))"""


def test_random_adl_tasks_have_the_peers_answers(files):
    costs = []
    for seed in range(20):
        task = RandomTask(seed)
        print("seed", seed)
        costs.append(agree(files(task.domain(), task.problem())))
    assert costs.count(None) >= 3
    assert len(set(costs)) >= 8


CRATES = """(define (domain crates) (:requirements :strips :negative-preconditions :equality)
  (:predicates (on ?a ?b) (clear ?a))
  (:action shift :parameters (?crate ?from ?to)
    :precondition (and (on ?crate ?from) (clear ?crate) (clear ?to) (not (= ?crate ?to)))
    :effect (and (on ?crate ?to) (clear ?from) (not (on ?crate ?from)) (not (clear ?to)))))"""


def crates(count, seed=0, goal=None):
    """Crates in three piles, which are to be piled in another way."""
    rng, names = random.Random(seed), [f"c{number}" for number in range(count)]

    def piles():
        tops, facts = ["left", "middle", "right"], []
        for name in rng.sample(names, count):
            pile = rng.randrange(3)
            facts.append(f"(on {name} {tops[pile]})")
            tops[pile] = name
        return " ".join(facts), " ".join(f"(clear {top})" for top in tops)

    return f"""(define (problem piles) (:domain crates) (:objects left middle right {" ".join(names)})
        (:init {" ".join(piles())}) (:goal (and {goal or piles()[0]})))"""


@pytest.mark.parametrize("seed", range(4))
def test_random_strips_problems_have_the_peers_answers(files, seed):
    assert agree(files(CRATES, crates(6, seed))) >= 5


def test_a_problem_too_large_for_the_optimal_mode_gets_a_valid_plan_and_always_the_same(files):
    paths = files(CRATES, crates(20))
    plan = robsim.plan(*paths)
    assert judged_cost(*paths, str(plan)) == plan.cost == len(plan.actions)
    assert robsim.plan(*paths).actions == plan.actions


def test_the_command_prints_a_plan_as_the_competitions_do(files, robsim_cli):
    paths = files()
    result = robsim_cli("plan", *paths, "--optimal")
    assert (result.returncode, result.stderr) == (0, "")
    *actions, last = result.stdout.splitlines()
    assert (actions[0], last) == ("(move rack slot)", "; cost = 19 (general cost)")
    assert judged_cost(*paths, result.stdout) == agree(paths) == 19
    summary = json.loads(robsim_cli("plan", *paths, "--optimal", "--json").stdout)
    assert (summary["outcome"], summary["actions"], summary["cost"]) == ("plan", actions, 19)


def test_costs_need_not_be_whole(files):
    def solve(way_round):
        problem = SWAP.replace("(distance slot bin) 9", f"(distance slot bin) {way_round}")
        return robsim.plan(*files(problem=problem), optimal=True)

    assert (solve("3.999").cost, solve("4.001").cost) == (18.999, 19)


def test_with_no_metric_each_action_costs_one(files):
    with pytest.warns(robsim.InputWarning, match="costs are not used"):
        plan = robsim.plan(*files(problem=SWAP.replace("(:metric minimize (total-cost))", "")), optimal=True)
    assert str(plan).endswith("; cost = 10 (unit cost)")


def test_letter_case_either_and_a_hidden_variable(files):
    domain = """(DEFINE (DOMAIN Marks) (:types a b c) (:predicates (Ready ?x) (marked ?x))
        (:action Mark :parameters (?X - (either a b))
          :effect (when (ready ?x) (forall (?x - c) (marked ?x)))))"""
    problem = "(define (problem p) (:domain marks) (:objects A1 - a B1 - b C1 - c) (:init {}) (:goal (MARKED c1)))"
    assert robsim.plan(*files(domain, problem.format("(ready b1)"))).actions == ["(mark b1)"]
    assert robsim.plan(*files(domain, problem.format("(ready c1)"))) is None


def test_effects_that_happen_together_are_paid_for_once(files):
    domain = """(define (domain d) (:predicates (armed) (x) (y) (z)) (:functions (total-cost))
        (:action arm :effect (and (armed) (increase (total-cost) 1)))
        (:action fire :effect (and (when (armed) (x)) (when (not (x)) (y)) (z) (increase (total-cost) 4)))
        (:action by-hand :effect (and (x) (y) (z) (increase (total-cost) 6))))"""
    problem = "(define (problem p) (:domain d) (:init) (:goal (and (x) (y) (z))) (:metric minimize (total-cost)))"
    assert robsim.plan(*files(domain, problem), optimal=True).actions == ["(arm)", "(fire)"]


@pytest.mark.parametrize(
    ("domain", "problem", "why"),
    [
        (SERVICING, SWAP.replace("(working spare)", ""), "no actions lead to the goal `(powered slot)`"),
        (SERVICING, re.sub(r"\(= \(distance \w+ bin\) \d\)", "", SWAP), "cost has no value, such as `(distance"),
        (CRATES, crates(4, goal="(on c0 c1) (on c1 c0)"), "no state that can be reached meets the whole goal"),
    ],
    ids=["unreachable", "no value", "conflicting"],
)
def test_no_plan_is_explained(files, robsim_cli, domain, problem, why):
    paths = files(domain, problem)
    result = robsim_cli("plan", *paths)
    assert (result.returncode, result.stdout) == (1, "")
    assert why in result.stderr
    assert robsim.plan(*paths, optimal=True) is None


@pytest.mark.parametrize("optimal", [False, True])
def test_a_search_stops_at_its_budget(files, robsim_cli, optimal):
    paths = files(CRATES, crates(14))
    with pytest.raises(robsim.PlanningError, match="its budget of 20 states"):
        robsim.plan(*paths, optimal=optimal, budget=20)
    result = robsim_cli("plan", *paths, "--budget", 20, "--json", *["--optimal"] * optimal)
    assert (result.returncode, json.loads(result.stdout)["outcome"]) == (1, "out_of_budget")


@pytest.mark.parametrize(
    ("precondition", "budget"), [("()", "2000000 actions"), ("(not (= ?f ?f))", "100000000 steps")]
)
def test_grounding_stops_at_its_budgets(files, precondition, budget):
    domain = f"""(define (domain d) (:predicates (done))
        (:action wide :parameters (?a ?b ?c ?d ?e ?f) :precondition {precondition} :effect (done)))"""
    problem = f"(define (problem p) (:domain d) (:objects {' '.join(f'o{n}' for n in range(100))}) (:goal (done)))"
    with pytest.raises(robsim.PlanningError, match=rf"domain.pddl:2:.*budget of {budget}.* the action `wide`"):
        robsim.plan(*files(domain, problem))


def test_ctrl_c_ends_a_search(files, robsim_command):
    paths = files(CRATES, crates(30))
    # The interrupt comes from a second thread, which runs only if the search has let go of the GIL.
    script = """import _thread, signal, sys, threading, robsim
signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts without it
threading.Timer(0.2, _thread.interrupt_main).start()
robsim.plan(*sys.argv[1:], optimal=True)"""
    with subprocess.Popen([*robsim_command, "plan", *paths, "--optimal"], stderr=subprocess.PIPE, text=True) as command:
        try:
            result = subprocess.run(
                [sys.executable, "-c", script, *paths], capture_output=True, timeout=20, check=False
            )
            assert b"KeyboardInterrupt" in result.stderr
            assert "still at work" in command.stderr.readline()
            command.send_signal(signal.SIGINT)
            assert command.wait(10) == -signal.SIGINT
        finally:
            command.kill()


LAST_ACTION = "(:action insert"
METRIC = "(:metric minimize (total-cost))"
FAULTS = [
    (LAST_ACTION, "(:durative-action insert", "durative actions (`:durative-action`) are not supported"),
    (LAST_ACTION, f"(:derived (at ?b) (bolted ?b)) {LAST_ACTION}", "derived predicates (`:derived`) are not"),
    ("(not (= ?from ?to))", "(< (distance ?from ?to) 5)", "numeric fluents (`<`) are not supported"),
    ("(not (= ?from ?to))", "(= (distance ?from ?to) 5)", "numeric fluents (`=`) are not supported"),
    ("(increase (total-cost) (distance ?from ?to))", "(increase (distance ?to ?to) 1)", "numeric fluents (`increase`)"),
    ("(total-cost) (distance ?from ?to)", "(total-cost) (* 2 (distance ?from ?to))", "numeric expressions (`*`)"),
    ("(working ?m)) (powered ?b))", "(working ?m)) (increase (total-cost) 1))", "costs within `when` or `forall`"),
    ("?to - bay) - number", "?to - bay) - bay", "functions whose values are objects"),
    ("(powered slot)", "(preference lit (powered slot))", "preferences (`preference`) are not supported"),
    (METRIC, "(:constraints (always (at rack)))", "constraints (`:constraints`) are not supported"),
    (METRIC, "(:metric maximize (total-cost))", "other metrics than the least total cost"),
    ("(at rack)", "(at 10 (bolted rack))", "timed initial literals (`at`) are not supported"),
    ("(at ?b) (bolted ?b))", "(at ?b) (boltd ?b))", "`boltd` is not declared\n  help: did you mean `bolted`?"),
    ("(at ?b) (bolted ?b))", "(at ?b) (bolted ?c))", "the variable `?c` is not declared"),
    ("(at ?b) (bolted ?b))", "(at ?b) (bolted b))", "did you mean `?b`?"),
    ("(at ?b) (bolted ?b))", "(at ?b) (in ?b))", "`in` takes 2 arguments, not 1"),
    ("(holding ?m - module)", "(holding ?m - modul)", "the type `modul` is not declared"),
    ("(:types bay module)", "(:types bay - module module - bay)", "lies below itself"),
    (":precondition (and (at ?from)", ":preconditions (and (at ?from)", "did you mean `:precondition`?"),
    (LAST_ACTION, "(:action take", "`take` is declared twice"),
    ("(:types bay module)", "(:types bay module", "this `(` is never closed"),
    ("(:types bay module)", "(:types bay module))", "this `)` ends the definition"),
    ("(in failed bin)", "(in failed bim)", "the object `bim` is not declared"),
    ("(distance rack bin) 1", "(distance rack bin) -1", "a cost must be from 0"),
    ("(distance rack bin) 1", "(distance rack bin) 1,5", "expected a number, not `1,5`"),
    ("(and (powered slot) (in failed bin))", "(powered slot) (in failed bin)", "`:goal` takes 1 part, not 2"),
    ("(powered slot)", "(not " * 100_000 + "(powered slot)" + ")" * 100_000, "nested deeper than the limit of 100"),
]


@pytest.mark.parametrize(("good", "bad", "cause"), FAULTS, ids=[cause[:40] for _, _, cause in FAULTS])
def test_a_fault_is_named_with_its_line(files, good, bad, cause):
    name, text = ("domain", SERVICING) if good in SERVICING else ("problem", SWAP)
    line = text[: text.index(good)].count("\n") + 1
    with pytest.raises(robsim.InputError, match=rf"{name}\.pddl:{line}:\d+: error: ") as caught:
        robsim.plan(*files(**{name: text.replace(good, bad, 1)}))
    assert cause in str(caught.value)


def test_swapped_files_are_recognised(files, robsim_cli):
    result = robsim_cli("plan", *reversed(files()))
    assert result.returncode == 2
    assert "this is a problem, where a domain is expected" in result.stderr


def test_swapped_arguments_get_a_warning(files):
    with pytest.warns(robsim.InputWarning, match=r"problem.pddl:12:.*`in` takes `\w+` here"):
        assert robsim.plan(*files(problem=SWAP.replace("(in failed bin)", "(in bin failed)"))) is None
