"""Queries and forward rules, against SWI-Prolog on seeded random programs, and their budgets and explanations."""

import itertools
import json
import os
import random
import subprocess

import pytest
import robsim

PROGRAMS = int(os.environ.get("ROBSIM_TEST_CASES", "150"))
THINGS = ["a", "b", "c", "d", "1", "2", "3"]
AS_JSON = """
:- style_check(-singleton), style_check(-discontiguous).
j(X) :- var(X), !, write(null).
j(X) :- number(X), !, write(X).
j(X) :- is_list(X), !, write('['), js(X), write(']').
j(X) :- atom(X), !, format('"~w"', [X]).
j(X) :- X =.. L, write('{"t":'), j(L), write('}').
js([]).
js([X]) :- !, j(X).
js([X|T]) :- j(X), write(','), js(T).
show(Names, Goal) :- catch((findall(Names, Goal, All), j(All)), _, write('"error"')), nl.
"""


def swi(tmp_path, programs):
    """For each program and each of its (setup, variables, goal): SWI-Prolog's solutions, or "error"."""
    lines = [AS_JSON]
    for number, (text, questions) in enumerate(programs):
        (tmp_path / f"p{number}.pl").write_text(f":- module(p{number}, []).\n:- style_check(-singleton).\n{text}")
        lines.append(f":- use_module(p{number}).")
        lines += [
            f":- p{number}:({setup}), show([{', '.join(names)}], p{number}:({goal}))."
            for setup, names, goal in questions
        ]
    (tmp_path / "main.pl").write_text("\n".join(lines))
    done = subprocess.run(
        ["swipl", "-q", "-g", "halt", "main.pl"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    found = iter(json.loads(line, object_hook=lambda own: tuple(own["t"])) for line in done.stdout.splitlines())
    return [[next(found) for _ in questions] for _, questions in programs]


def ours(rules, names, goal):
    try:
        return [[solution[name] for name in names] for solution in rules.query(goal)]
    except robsim.InputError:
        return "error"


def load(text):
    with pytest.warns(robsim.InputWarning, match="only once"):
        return robsim.Rules(text + "\nlone(Singleton).")


def term(rng, depth=0):
    kind = rng.random()
    if kind < 0.55:
        return rng.choice("XYZW")
    if kind < 0.88 or depth:
        return rng.choice(THINGS)
    return rng.choice(["f({}, {})", "[{}, {}]"]).format(rng.choice(THINGS), rng.choice(THINGS))


def goal(rng, level, depth=0):
    """It calls only predicates below `level`, so that it ends."""
    kind, x, y = rng.random(), term(rng), term(rng)
    if kind < 0.5 or depth > 1:
        return f"p{rng.randrange(level)}({x}, {y})"
    first, second, third = (goal(rng, level, depth + 1) for _ in range(3))
    return rng.choice(
        [
            "!",
            f"\\+ {first}",
            f"({first} ; {second})",
            f"({first} -> {second} ; {third})",
            f"({first}, ! ; {second})",
            f"once({first})",
            f"call(({first}, !))",
            f"forall({first}, {second})",
            f"{x} = {y}",
            f"{x} \\= {y}",
            f"{x} == {y}",
            f"(ground({x} - {y}), {x} @< {y})",
            f"member({x}, [a, 2, f(b, 1)])",
            f"(findall(X, {first}, L), length(L, {y}))",
            f"aggregate_all(count, {first}, {y})",
            f"(integer({x}), Z is ({x} * 7 - 9) mod 4 // 2)",
            f"between(1, 3, {rng.choice('XYZW')})",
        ]
    )


def test_queries_give_the_answers_of_swi_prolog_in_its_order(tmp_path):
    programs = []
    for seed in range(PROGRAMS):
        rng = random.Random(seed)
        lines = [
            f"p{n}({rng.choice(THINGS)}, {term(rng) if rng.random() < 0.2 else rng.choice(THINGS)})."
            for n in (0, 1)
            for _ in range(9)
        ]
        for level in (2, 3, 4):
            for _ in range(rng.randint(1, 3)):
                body = ", ".join(goal(rng, level) for _ in range(rng.randint(1, 3)))
                lines.append(f"p{level}({term(rng)}, {term(rng)}) :- {body}.")
        questions = [("true", "XY", f"p{level}(X, Y)") for level in (2, 3, 4)] + [
            ("true", "X", f"p4({rng.choice(THINGS)}, X)")
        ]
        programs.append(("\n".join(lines), questions))
    answered = 0
    for (text, questions), expected in zip(programs, swi(tmp_path, programs), strict=True):
        rules = load(text)
        assert [ours(rules, names, goal) for _, names, goal in questions] == expected, text
        answered += sum(bool(own) and own != "error" for own in expected)
    assert answered > PROGRAMS


def datalog(rng):
    """Rules in three strata, as (head, body), with circles in each and negation of those below."""
    strata, rules = [["e", "f"], ["p", "q", "r"], ["s", "t"]], []
    for level in (1, 2):
        below = [name for names in strata[:level] for name in names]
        for head in strata[level] * 2:
            chain = rng.choice([["X", "Y"], ["Y", "X"], ["X", "Z", "Y"], ["X", "Z", "Y"], ["X", "Z", "W", "Y"]])
            body = [f"{rng.choice(below + strata[level])}({a}, {b})" for a, b in itertools.pairwise(chain)]
            extra = [
                f"\\+ {rng.choice(below)}({rng.choice(chain)}, {rng.choice([*chain, '_'])})",
                "X \\== Y",
                "(e(X, _) ; f(_, Y))",
            ]
            rules.append((f"{head}(X, Y)", ", ".join(body + rng.sample(extra, rng.choice([0, 0, 1, 2])))))
        rules.append((f"{strata[level][0]}(X, Y)", f"{below[-1]}(X, Y)"))
    return rules


def edge(rng):
    return f"{rng.choice('ef')}({rng.choice('abcde')}, {rng.choice('abcde')})"


def as_tabled(rules):
    return ":- dynamic e/2, f/2.\n:- table p/2, q/2, r/2, s/2, t/2.\n" + "".join(
        f"{head} :- {body}.\n" for head, body in sorted(rules)
    )


def test_tabled_queries_with_negation_give_the_answers_of_swi_prolog(tmp_path):
    programs = []
    for seed in range(PROGRAMS):
        rng = random.Random(seed)
        text = as_tabled(datalog(rng)) + "".join(f"{own}.\n" for own in sorted({edge(rng) for _ in range(12)}))
        questions = [("true", "XY", f"{name}(X, Y)") for name in "pqrst"] + [
            ("true", "X", f"{name}(b, X)") for name in "qt"
        ]
        programs.append((text, questions))
    sizes = []
    for (text, questions), expected in zip(programs, swi(tmp_path, programs), strict=True):
        rules = robsim.Rules(text)
        assert [sorted(ours(rules, names, goal)) for _, names, goal in questions] == [
            sorted(own) for own in expected
        ], text
        sizes += map(len, expected)
    assert sum(sizes) > 20 * PROGRAMS


def test_forward_rules_hold_what_swi_prolog_derives_after_every_change(tmp_path):
    """Some rules run forward and some backward, so circles of support pass through both kinds."""
    everything, programs, engines = "member(P, [p, q, r, s, t]), call(P, X, Y)", [], []
    for seed in range(PROGRAMS):
        rng = random.Random(seed)
        rules, facts, changes = datalog(rng), set(), []
        for _ in range(25):
            fact = rng.choice(sorted(facts)) if facts and rng.random() < 0.35 else edge(rng)
            changes.append((fact, fact not in facts))
            facts ^= {fact}
        setups = [f"{'assertz' if is_added else 'retract'}({fact}), abolish_all_tables" for fact, is_added in changes]
        programs.append((as_tabled(rules), [(own, "PXY", everything) for own in setups]))
        backward = rng.choice(["", "", "q", "t"])
        texts = [f"{head} :- {body}." if head[0] == backward else f"{body} ==> {head}." for head, body in rules]
        engines.append(
            (":- dynamic e/2, f/2.\n" + (f":- table {backward}/2.\n" if backward else "") + "\n".join(texts), changes)
        )
    for (text, changes), expected in zip(engines, swi(tmp_path, programs), strict=True):
        rules = robsim.Rules(text)
        for (fact, is_added), answers in zip(changes, expected, strict=True):
            (rules.tell if is_added else rules.forget)(fact)
            assert sorted(ours(rules, "PXY", everything)) == sorted(answers), (text, fact)


def test_the_library_and_arithmetic_agree_with_swi_prolog(tmp_path):
    sums = "7 / 2; 8 / 2; -7 // 2; -7 mod 2; -7 rem 2; -7 div 2; 2 ** 3; 2 ** -1; 2.0 ** 3; 2 ^ 5; max(1, 2.5);"
    sums += "min(3, 2); abs(-4); 5 /\\ 3;"
    sums += "sign(-2.5); round(2.5); round(-2.5); truncate(-2.7); floor(-2.2); ceiling(2.2); sqrt(16); atan2(1, 2);"
    sums += "1 << 4; - (3) - -2; 2 - 3 - 4; 2 * 3 + 4; pi; 1 / 0; foo + 1; _ + 1; 1.5 mod 2; sqrt(-1); 0x1f; 1.0e3"
    goals = [f"X is {own}" for own in sums.split(";")] + [
        "append(X, _, [1, 2])",
        "select(_, [a, b, c], X)",
        "reverse([1, 2, 3], X)",
        "nth0(X, [a, b, a], a)",
        "nth1(2, [a, b], X)",
        "last([a, b], X)",
        "length(X, 2)",
        "msort([b, 2, f(x), a, 1.5, 2, g(a, b), [1], 2.0], X)",
        "sort([c, a, b, a], X)",
        "keysort([b-1, a-2, b-0], X)",
        "sum_list([1, 2.5], X)",
        "max_list([1, 3, 2], X)",
        "numlist(2, 4, X)",
        "subtract([1, 2, 3], [2], X)",
        "delete([a, b, a], a, X)",
        "delete([f(A), b], b, X), A = 1",
        "member(X, [0, 3]), between(1, inf, X)",
        "exclude(integer, [1, a], X)",
        "maplist(succ, [1, 2], X)",
        "setof(A, B^member(A-B, [b-1, a-2, b-3]), X)",
        "bagof(A, member(A-_B, [b-1, a-2, c-1]), X)",
        "setof(A, member(A, []), X)",
        "aggregate_all(max(A, B), member(A-B, [1-a, 3-b, 2-c]), X)",
        "aggregate_all(sum(A), member(A, [1, 2]), X)",
        "f(a, b) =.. X",
        "X =.. [g, 1]",
        "functor(X, f, 2)",
        "arg(_, f(a, b), X)",
        "copy_term(f(A, A, _), X)",
        "compare(X, 1, a)",
        "atomic_list_concat([a, 1], '-', X)",
        "atomic_list_concat(X, ',', 'a,b')",
        "atom_length('it''s', X)",
        "assertz(n(1)), asserta(n(0)), n(X), assertz(n(9))",
        "retract(n(9)), findall(A, n(A), X)",
        "retractall(n(_)), findall(A, n(A), X)",
        "assertz((m(A) :- A > 1, !)), clause(m(2), X)",
        "nothing(X)",
    ]
    questions = [("true", "X", own) for own in goals]
    rules = robsim.Rules(":- dynamic n/1, m/1.")
    for goal, expected in zip(goals, swi(tmp_path, [(":- dynamic n/1, m/1.", questions)])[0], strict=True):
        assert repr(ours(rules, "X", goal)) == repr(expected), goal


def test_long_chains_and_lists_take_no_room_on_the_stack():
    rules = robsim.Rules("""
        :- table path/2.
        path(X, Y) :- step(X, Y).
        path(X, Y) :- step(X, Z), path(Z, Y).
        step(X, Y) :- X < 20000, Y is X + 1.
        count(0) :- !.
        count(N) :- M is N - 1, count(M).""")
    assert rules.query("path(0, 20000), count(300000), numlist(1, 200000, _L), reverse(_L, [X|_])") == [{"X": 200000}]


def test_a_priority_and_then_the_order_of_the_file_say_which_rule_fires_first():
    rules = robsim.Rules("""
        :- dynamic go/0, log/1.
        first @ go ==> assert(log(1)).
        second @ go ==> assert(log(2)).
        urgent @ go ==> assert(log(0)) pragma priority(5).
        hasty @ go, \\+ ready ==> assert(log(wrong)).
        prepare @ go ==> ready.""")
    assert rules.tell("go") == ["urgent", "prepare", "first", "second"]
    assert rules.tell("go") == []
    assert rules.forget("go") == []
    assert rules.query("ready") == []
    assert len(rules.tell("go")) == 4


def test_meta_rules_switch_sets_and_their_conclusions_go_with_them():
    rules = robsim.Rules("""
        :- dynamic phase/1, hot/0.
        phase(landing) ==> enabled(landing), disabled(cruise).
        :- rule_set(cruise).
        hot ==> advice(slow_down).
        :- rule_set(landing, off).
        hot ==> advice(go_around).""")
    rules.tell("hot")
    assert rules.query("advice(X)") == [{"X": "slow_down"}]
    rules.tell("phase(landing)")
    assert rules.query("advice(X)") == [{"X": "go_around"}]
    rules.forget("phase(_)")
    assert rules.query("advice(X)") == [{"X": "slow_down"}]


def test_rules_are_data_that_rules_can_change():
    rules = robsim.Rules("""
        :- dynamic level/1, strict/0.
        high @ level(X), X > 10 ==> alarm pragma priority(3).
        tighten @ strict ==> retract((high @ _ ==> _)), assert((high @ level(Y), Y > 5 ==> alarm)).""")
    assert rules.query("forward_rule(high, Set, Priority, _, Then)") == [
        {"Set": "main", "Priority": 3, "Then": "alarm"}
    ]
    assert rules.tell("level(7)") == []
    assert rules.tell("strict") == ["tighten", "high"]
    rules.forget("high @ _ ==> _")
    assert rules.query("alarm") == []


def test_a_query_does_not_care_whether_facts_or_a_function_answer():
    readings, text = {"pump": 20}, ":- dynamic temperature/2.\ntemperature(Part, T), T > 80 ==> hot(Part)."
    stored, computed = robsim.Rules(text), robsim.Rules(text)
    computed.define("temperature", 2, lambda part, value: list(readings.items()))
    computed.define("even", 1, lambda number: number % 2 == 0)
    for value in (95, 96, 40):
        readings["pump"] = value
        stored.forget("temperature(_, _)")
        stored.tell(f"temperature(pump, {value})")
        assert stored.query("hot(X)") == computed.query("hot(X)") == [{"X": "pump"}] * (value > 80)
    assert computed.query("between(1, 4, N), even(N)") == [{"N": 2}, {"N": 4}]
    with pytest.raises(TypeError):
        computed.query("even(_)")


def test_a_change_takes_as_few_steps_among_1000_rules_and_10000_facts_as_among_10():
    """The budget counts the work, so one that is too small for the least more than the change needs shows its cost."""
    asked = []
    rules = robsim.Rules(
        ":- dynamic reading/3.\n"
        + "".join(f"reading(k{n}, S, V), seen(S), V > 50 ==> alarm(k{n}, S).\n" for n in range(1000))
        + ":- dynamic seen/1."
    )
    rules.define("seen", 1, lambda sensor: asked.append(sensor) or True)
    for n in range(10000):
        rules.tell(f"reading(k{n % 1000}, s{n}, {n % 100})")
    assert len(asked) == 10000
    assert rules.tell("reading(k7, extra, 99)") == ["==> alarm(k7, S)"]
    rules.forget("reading(k7, extra, _)")
    assert asked[10000:] == ["extra"]
    assert rules.query("aggregate_all(count, alarm(_, _), N)") == [{"N": 4900}]


@pytest.mark.parametrize(
    ("text", "goal", "words"),
    [
        ("p(X) :- p(X).", "p(1)", "budget of 100000 steps"),
        (":- table n/1.\nn(0).\nn(Y) :- n(X), Y is X + 1.", "n(_)", "budget of 100000 steps"),
        ("", "between(1, inf, X), X < 0", "budget of 100000 steps"),
        (
            "n(0).\ncount @ n(X), Y is X + 1 ==> n(Y).",
            "true",
            "not come to rest within their budget of 100000 steps.*`count`",
        ),
        ("flip @ \\+ on ==> on.", "true", "not come to rest.*`flip`"),
        (":- table win/1.\nwin(X) :- member(X-Y, [a-b, b-a]), \\+ win(Y).", "win(a)", "depends on its own negation"),
        ("", "X = f(X)", "contains itself"),
        ("", "X = [a|X], Y = [a|Y], X = Y", "contains itself"),
        ("d(0, a) :- !.\nd(N, f(T, T)) :- M is N - 1, d(M, T).", "d(60, T)", "beyond the limit"),
        ("", "X is 2 ** 80", "overflows"),
    ],
)
def test_a_runaway_stops_with_a_message(text, goal, words):
    rules = robsim.Rules(text, budget=100_000)
    with pytest.raises(robsim.InputError, match=words):
        rules.query(goal)


def test_endless_recursion_stops_before_the_memory_is_full():
    with pytest.raises(robsim.InputError, match="open goals and variables"):
        robsim.Rules("p(X) :- p(f(X, _, _, _, _, _, _, _)), q.\nq.", budget=10**12).query("p(1)")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a.\nb :- a\nc.", "3:1.*`c` stands where an operator or a full stop should\n.*lack a comma or its full stop"),
        ("a :- 1 <= 2.", "spells it `=<`"),
        ("a :- 3 > 5 deg.", "goes in quotes"),
        ("a('b).", "quote is not closed"),
        ("a :- b", "the text ends"),
        ("a => b.", "arrow of a forward rule"),
        ("a, b.", "full stop, not a comma"),
        ("\n:- op(700, xfx, likes).", "2:1.*directive .* is not supported"),
        ("s --> [a].", "grammar rules are not supported"),
        ("a(" * 3000 + "b" + ")" * 3000 + ".", "500 levels"),
    ],
    ids=lambda own: own[:20],
)
def test_a_fault_in_a_file_is_named_with_its_place(text, words):
    with pytest.raises(robsim.InputError, match=words):
        robsim.Rules(text)


PLANT = """\
:- dynamic temperature/2, running/1.
pump(p1).  pump(p2).
temperature(p1, 95).  temperature(p2, 60).
running(p1).  running(p2).
hot(P) :- temperature(P, T), T > 80.
overheat @ pump(P), hot(P), \\+ cooled(P) ==> shut_down(P).
cooled(p3).
"""


def test_why_gives_a_proof_tree_and_why_not_the_condition_that_fails(robsim_cli, tmp_path):
    (file := tmp_path / "plant.pl").write_text(PLANT)
    assert robsim_cli("ask", file, "why shut_down(p1)").stdout.replace(f"{file}", "F").splitlines() == [
        "It holds:",
        "shut_down(p1)  (by the rule `overheat`, F:6)",
        "├─ pump(p1)  (a fact, F:2)",
        "├─ hot(p1)  (by a rule, F:5)",
        "│  ├─ temperature(p1, 95)  (a fact, F:3)",
        "│  └─ 95 > 80",
        "└─ \\+ cooled(p1)  (nothing shows otherwise)",
    ]
    proof = json.loads(robsim_cli("ask", file, "why not shut_down(p2)", "--json").stdout)["proof"]
    assert [line["text"] for line in proof if not line["holds"]][-1] == "60 > 80"
    told = robsim_cli("ask", file, "why", "not", "shut_down(p1)", "--given", "cooled(p1)").stdout
    assert "✗ \\+ cooled(p1)  (since this holds)" in told
    assert [robsim_cli("ask", file, own).returncode for own in ("hot(p1)", "hot(p2)", "hto(p1)")] == [0, 1, 2]


def test_a_proof_does_not_go_round_a_circle_of_rules():
    rules = robsim.Rules(":- dynamic a/0, b/0.\nq ==> p.\np ==> q.\na ==> p.\nb ==> q.")
    rules.tell("a")
    rules.tell("b")
    rules.forget("a")
    assert [line.strip(" └─")[0] for line in rules.ask("why p").splitlines()[1:]] == ["p", "q", "b"]
    assert rules.ask("why p").endswith("└─ b  (given)")


@pytest.mark.parametrize(
    ("question", "meaning"),
    [
        ("Is p1 hot?", "hot(p1)"),
        ("which pumps are hot", "pump(Pump), hot(Pump)"),
        ("What is the temperature of P2?", "temperature(p2, What)"),
        ("is the pump p2 not running", "\\+ running(p2)"),
        ("why isn’t p2 shut down?", "shut_down(p2)"),  # noqa: RUF001
        ("is p 1 hot and is p2 cooled", "hot(p1), cooled(p2)"),
        ("how warm is p2", "temperature(p2, What)"),
    ],
)
def test_plain_questions_are_understood(robsim_cli, tmp_path, question, meaning):
    (file := tmp_path / "plant.pl").write_text(PLANT + "means([how, warm, is, P], temperature(P, _)).")
    assert json.loads(robsim_cli("ask", file, question, "--json").stdout)["question"] == meaning


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("is p1 running fast", "did not understand `fast`"),
        ("what is the temprature of p1", "did not understand `temprature`.*\n.*did you mean `temperature`"),
        ("is p1 p2", "did not understand what .* is about"),
        ("is p1 hot p2", "too many things"),
        ("make p1 hot", "is no question"),
    ],
)
def test_what_is_not_understood_is_named(question, words):
    with pytest.raises(robsim.InputError, match=words):
        robsim.Rules(PLANT).ask(question)


@pytest.mark.parametrize(
    ("sentence", "goal"),
    [
        ("what feeds p2", "feeds(What, p2)"),
        ("what does p2 feed", "feeds(p2, What)"),
        ("what is p1 feeding", "feeds(p1, What)"),
        ("which pumps are hot and not running", "pump(Pump), hot(Pump), \\+ running(Pump)"),
        ("is p1 hot and running", "hot(p1), running(p1)"),
        ("which pumps are hot and feed p2", "pump(Pump), hot(Pump), feeds(Pump, p2)"),
        ("can you tell me where p1 is", "in(p1, Where)"),
        ("is a pump hot", "pump(Pump), hot(Pump)"),
    ],
)
def test_a_sentence_keeps_its_subject_and_its_object_apart(sentence, goal):
    rules = robsim.Rules("pump(p1). pump(p2). hot(p1). running(p2). feeds(p1, p2). feeds(p2, p1). in(p1, hall).")
    assert rules.ask(sentence) == rules.ask(goal)


def test_why_not_names_the_exception_to_a_forall():
    rules = robsim.Rules("pump(p1). pump(p2). hot(p2). cool :- forall(pump(P), \\+ hot(P)).")
    assert "✗ \\+ hot(p2)" in rules.ask("why not cool")


def test_plain_questions_take_accents_and_contractions():
    rules = robsim.Rules("élément(b). heavy(b). bird(pingu). penguin(pingu). fly(X) :- bird(X), \\+ penguin(X).")
    assert "b" in rules.ask("which élément is heavy").split()
    assert {rules.ask(f"why {own} pingu fly") for own in ("can't", "won't", "cannot")} == {
        rules.ask("why not fly(pingu)")
    }


def test_a_forward_rule_does_not_lose_that_two_variables_are_one():
    facts = "p(1). p(2). q(1). q(2).\n"
    assert robsim.Rules(facts + "p(X), X = Y, q(Y) ==> r(X, Y).").query("r(1, Y)") == [{"Y": 1}]
    with pytest.raises(robsim.InputError, match="two variables one"):
        robsim.Rules(facts + "X = Y, p(X), q(Y) ==> r(X, Y).").query("r(1, Y)")
