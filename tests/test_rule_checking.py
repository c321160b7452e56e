"""`robsim check` on rules."""

import itertools
import json
import random
import subprocess
import sys

import pytest
import robsim


@pytest.fixture
def check(robsim_cli, tmp_path):
    """Gives each finding as (line, cause and remedy), and the exit status."""

    def run(text):
        (tmp_path / "rules.pl").write_text(text)
        done = robsim_cli("check", tmp_path / "rules.pl", "--json")
        found = json.loads(done.stdout)
        return sorted(
            (own["line"], f"{own['cause']} | {own['remedy']}") for own in found["errors"] + found["warnings"]
        ), done.returncode

    return run


COOLING = """\
:- dynamic temperature/1, leaking/0.
:- one_of(fan/1, [off, slow, fast]).
cold @ temperature(T), T < 40 ==> fan(off).
warm @ temperature(T), T >= 40, T =< 80 ==> fan(slow).
hot @ temperature(T), T > 80 ==> fan(fast).
"""


def test_sound_rules_have_no_findings(check):
    assert check(COOLING) == ([], 0)


@pytest.mark.parametrize(
    ("more", "words", "status"),
    [
        (
            "leak @ leaking, temperature(T), T > 90 ==> fan(off).",
            "gives `fan(off)`, and the rule `hot` on line 5 gives `fan(fast)`, when `temperature(X), leaking, X > 90`",
            1,
        ),
        (
            "quiet @ leaking ==> \\+ fan(slow).",
            "denies `fan(slow)`, which holds when `leaking, temperature(X), X >= 40, X =< 80`",
            1,
        ),
        ("never @ leaking, fan(fast) ==> false.", "`never` is broken when", 1),
        (
            "boiling @ temperature(T), T > 100, leaking ==> fan(fast).",
            "is redundant: whenever it fires, the rule `hot` on line 5 gives",
            0,
        ),
        ("odd @ temperature(T), T > 90, fan(slow) ==> alarm.", "`odd` can never fire", 0),
        ("odd @ leaking, \\+ leaking ==> alarm.", "`odd` can never fire", 0),
        ("odd @ fan(turbo) ==> alarm.", "`odd` can never fire", 0),
        ("alarm :- temperature(T), D is T - 20, D > 5, D < 3.", "the rule for `alarm` can never fire", 0),
        ("odd @ leeking ==> alarm.", "nothing defines `leeking/0`, so it never holds | did you mean `leaking/0`?", 0),
        ("flip @ leaking, \\+ alarm ==> alarm.", "depends on its own negation", 0),
    ],
)
def test_a_faulty_rule_is_named_with_its_line(check, more, words, status):
    findings, code = check(COOLING + more)
    assert [(line, words in text) for line, text in findings] == [(6, True)], findings
    assert code == status


def test_a_cut_or_a_rule_set_that_keeps_rules_apart_is_no_contradiction(check):
    head = ":- dynamic t/1, night/0.\n:- one_of(m/1, [a, b]).\n"
    assert check(head + "m(M) :- t(T), T > 1, !, M = a.\nm(b).") == ([], 0)
    assert check(
        head
        + "night ==> enabled(n), disabled(d).\n:- rule_set(n, off).\ntrue ==> m(a).\n:- rule_set(d).\ntrue ==> m(b)."
    ) == ([], 0)


def test_findings_are_those_of_trying_every_situation(check):
    """On random rules over three flags and a number, whose every case can be run."""
    situations = list(itertools.product([False, True], [False, True], [False, True], [0, 1, 1.5, 2, 3]))
    seen = set()
    for seed in range(25):
        rng = random.Random(seed)
        tests = ["a", "b", "c", "\\+ a", "\\+ b", "\\+ c", "X > 1", "X =< 1", "X >= 2", "X < 2"]
        rules = [(rng.sample(tests, rng.randint(1, 3)), rng.choice("uv")) for _ in range(5)]
        text = ":- dynamic a/0, b/0, c/0, x/1.\n:- one_of(m/1, [u, v]).\n"
        text += "".join(
            f"x(X), number(X), {', '.join(own)} ==> m({value}).\n".replace("number(X)", "X > -9")
            for own, value in rules
        )

        def holds(test, situation):
            return eval(test.replace("\\+", "not").replace("=<", "<="), dict(zip("abcX", situation, strict=True)))

        fires = [{own for own in situations if all(holds(test, own) for test in tests)} for tests, _ in rules]
        expected, kept = set(), set(range(5))
        for n in reversed(range(5)):
            same = [fires[own] for own in kept if own != n and rules[own][1] == rules[n][1]]
            if any(fires[n] & fires[own] and rules[own][1] != rules[n][1] for own in range(n)):
                expected.add((n + 3, "contradiction"))
            if fires[n] <= set().union(*same):
                expected.add((n + 3, "redundant" if fires[n] else "never fire"))
                kept.remove(n)
        kinds = ["contradiction", "redundant", "never fire"]
        findings = check(text)[0]
        assert {(line, kind) for line, words in findings for kind in kinds if kind in words} == expected, text
        assert any("no rule gives" in words and "X =< -9" not in words for _, words in findings) == (
            set().union(*fires) != set(situations)
        ), text
        seen |= {kind for _, kind in expected}
    assert len(seen) == 3


GAPS = """\
:- dynamic load/2.
:- one_of(light/1, [red, green]).
:- one_of(action/2, [go, wait, unload]).
cart(c1).
cart(C), light(green), load(C, L), L < 50 ==> action(C, go).
cart(C), load(C, L), L > 70 ==> action(C, unload).
"""


def test_the_expert_is_asked_about_each_gap_and_the_answers_become_rules(check, tmp_path):
    findings, _ = check(GAPS)
    assert len(findings) == 2
    assert "no rule gives `action(c1, ?)` when `light(green), load(c1, X), X >= 50, X =< 70`" in findings[0][1]
    file = tmp_path / "rules.pl"
    command = [sys.executable, "-m", "robsim", "check", "--interactive", file]
    done = subprocess.run(command, input="fly\n2\ngo\n", capture_output=True, text=True, check=True)
    assert "Give one of these" in done.stderr
    assert done.stdout.endswith("0 errors, 0 warnings.\n")
    assert file.read_text().startswith(GAPS)
    for light, load, action in [("green", 60, "go"), ("red", 10, "wait"), ("red", 70, "wait"), ("red", 71, "unload")]:
        rules = robsim.Rules.load(file)
        rules.tell(f"light({light}), load(c1, {load})")
        assert rules.query("action(c1, A)") == [{"A": action}]


PUMP = """\
:- dynamic temperature/1, pressure/1, running/0.
hot @ temperature(T), T > 80 ==> hot.
dry @ pressure(P), P < 1 ==> dry.
stop_hot @ hot, running ==> shut_down.
stop_dry @ dry, running ==> shut_down.
warn @ hot ==> lamp.
case(fine, [temperature(60), pressure(3), running], [\\+ shut_down, \\+ lamp]).
case(warm, [temperature(85), pressure(3), running], [shut_down, lamp]).
case(idle, [temperature(99), pressure(0.5)], [\\+ shut_down, lamp]).
case(empty, [temperature(20), pressure(0.5), running], [shut_down, \\+ lamp]).
"""


@pytest.mark.parametrize(
    ("right", "wrong", "line", "words"),
    [
        ("T > 80", "T > 90", 2, "in the place of `T > 90`, every case comes out right"),
        ("P < 1", "P > 1", 3, "in the place of `P > 1`"),
        ("dry, running", "dry, \\+ running", 5, "with `running` in the place of `\\+ running`"),
        ("hot ==> lamp", "hot, running ==> lamp", 6, "without `running`"),
        ("warn @", "oops @ dry ==> lamp.\nwarn @", 6, "without this rule"),
    ],
)
def test_cases_point_at_the_rule_that_was_spoilt(check, right, wrong, line, words):
    assert check(PUMP) == ([], 0)
    findings, status = check(PUMP.replace(right, wrong))
    assert status == 1
    assert {own for own, text in findings if "at fault" in text} == {line}, findings
    assert any(words in text for _, text in findings), findings


@pytest.mark.parametrize(
    "rules",
    [
        "v(V), abs(V) < 0.1 ==> s(a).  v(V), V >= 0.1 ==> s(b).  v(V), V =< -0.1 ==> s(b).",
        "v(T), T < 40 ==> s(a).  v(T), F is T * 9 / 5 + 32, F >= 104 ==> s(b).",
        "v(T), 10 - T > 3 ==> s(a).  v(T), T >= 7 ==> s(b).",
        "v(0) ==> s(a).  v(N), N > 0 ==> s(b).  v(N), N < 0 ==> s(a).",
        "aggregate_all(count, v(_), N), N >= 3 ==> s(a).  \\+ (aggregate_all(count, v(_), N), N >= 3) ==> s(b).",
    ],
)
def test_sound_rules_in_other_terms_raise_no_alarm(robsim_cli, tmp_path, rules):
    (file := tmp_path / "sound.pl").write_text(":- dynamic v/1.  :- one_of(s/1, [a, b]).\n" + rules)
    found = json.loads(robsim_cli("check", file, "--json").stdout)
    assert (found["errors"], found["warnings"]) == ([], [])


def test_a_slip_in_a_case_is_not_blamed_on_a_rule(robsim_cli, tmp_path):
    (file := tmp_path / "cases.pl").write_text(
        ":- dynamic t/1.  :- one_of(fan/1, [off, fast]).\nt(T), T < 40 ==> fan(off).  t(T), T >= 40 ==> fan(fast).\n"
        "case(x, [temp(50)], [fan(fast)]).  case(y, [t(50)], [fan(fsat)])."
    )
    assert [own["cause"] for own in json.loads(robsim_cli("check", file, "--json").stdout)["errors"]] == [
        "in the case `x`, no rule speaks of `temp/1`",
        "in the case `y`, `fsat` is none of the values of `fan/1`",
    ]
