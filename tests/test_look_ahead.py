"""Decision trees."""

import random

import pytest
import robsim

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def tic_tac_toe():
    """The two functions, by tables that are filled as they go."""
    scores, moves = {}, {}

    def score(board):
        if board not in scores:
            scores[board] = next(
                ({"x": 1, "o": -1}[board[a]] for a, b, c in LINES if "." != board[a] == board[b] == board[c]), 0
            )
        return scores[board]

    def branches(board):
        if board not in moves:
            mark = "x" if board.count(".") % 2 else "o"
            free = [] if score(board) else [own for own in range(9) if board[own] == "."]
            moves[board] = (
                "max" if mark == "x" else "min",
                [(own, board[:own] + mark + board[own + 1 :]) for own in free],
            )
        return moves[board]

    return branches, score


def test_tic_tac_toe_has_its_known_size_and_is_a_draw_that_pruning_finds_in_under_a_tenth():
    whole, pruned = (robsim.look_ahead("." * 9, *tic_tac_toe(), prune=own) for own in (False, True))
    assert (whole.leaves, whole.nodes, whole.value) == (255_168, 549_946, 0)
    assert pruned.value == 0
    assert pruned.nodes < whole.nodes / 10
    assert robsim.look_ahead("xx.oo....", *tic_tac_toe()).choice == 2
    assert robsim.look_ahead("x...o...x", *tic_tac_toe()).choice in (1, 3, 5, 7)


def tree(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.randint(-9, 9)
    return (rng.choice(["max", "min", "chance"]), [tree(rng, depth - 1) for _ in range(rng.randint(1, 4))])


def expectiminimax(node):
    if isinstance(node, int):
        return node
    values = [expectiminimax(own) for own in node[1]]
    return {"max": max, "min": min, "chance": lambda own: sum(own) / len(own)}[node[0]](values)


def branches(node):
    if isinstance(node, int):
        return None
    turn, children = node
    return turn, [(n, 1 / len(children), own) if turn == "chance" else (n, own) for n, own in enumerate(children)]


def test_pruning_changes_neither_the_value_nor_the_choice_where_there_is_chance():
    saved = 0
    for seed in range(300):
        rng = random.Random(seed)
        root = ("max", [tree(rng, 4) for _ in range(3)])
        whole, pruned = (robsim.look_ahead(root, branches, float, prune=own) for own in (False, True))
        assert pruned.value == whole.value == pytest.approx(expectiminimax(root), abs=1e-12)
        assert pruned.choice == whole.choice
        assert [own["chosen"] for own in pruned.tree["children"]].index(True) == pruned.choice
        saved += whole.nodes - pruned.nodes
    assert saved > 3000


def test_rules_look_ahead_through_their_own_choices_threats_and_chances():
    rules = robsim.Rules("""
        choice(start, safe, end(4)).  choice(start, gamble, toss).  choice(start, provoke, reply).
        chance(toss, heads, 0.25, end(20)).  chance(toss, tails, 0.75, end(0)).
        threat(reply, mild, end(50)).  threat(reply, harsh, end(1)).
        worth(end(X), X).  worth(toss, 0).  worth(reply, 9).""")
    assert rules.query("look_ahead(start, 2, Best, Value)") == [{"Best": "gamble", "Value": 5}]
    assert rules.query("look_ahead(start, 1, Best, Value)") == [{"Best": "provoke", "Value": 9}]


@pytest.mark.parametrize(
    ("follow", "terms", "words"),
    [
        (lambda n: ("max", [("on", n + 1)]), {}, "limited to 100 levels"),
        (
            lambda n: ("max", [("a", n), ("b", n)]),
            {"depth": 50, "prune": False, "budget": 1000},
            "budget of 1000 nodes",
        ),
        (lambda n: ("chance", [("a", 0.5, n), ("b", 0.4, n)]), {"depth": 1}, "add up to 1, and come to 0.9"),
        (lambda n: [("a", n)], {}, "`branches` must return"),
    ],
)
def test_a_faulty_game_is_refused(follow, terms, words):
    with pytest.raises(robsim.InputError, match=words):
        robsim.look_ahead(0, follow, float, **terms)
