"""Choices, goals and strategies as they are read, and the mistakes that are found before any play."""

import pickle

import pytest
from test_mistakes import test_mistake as check_mistake

import oddsmith
from oddsmith.language.loader import source_of
from oddsmith.model.game import program_of
from oddsmith.model.traversal import choices

ASK = "def ask():\n    x = choose([1, 2])\n    return x\n"


def game(script, *keys, top='maximize = "m"'):
    return f'{top or "# No goal"}\nround = """\n{script}\n"""\n' + "".join(
        f"{key}\n" for key in keys or ['measures.m = "1"']
    )


def advised(script, answers):
    return game(script, 'measures.m = "1"', "equipment.deck.decks = 1", f"strategies.mine = {answers}")


MISTAKES = [
    (game("x = «choose([1, 2])»", top=""), 'as in maximize = "m"'),
    (
        game(
            "x = «choose([1, 2])»", "wagers.a.pays = [{ net = 1 }]", "wagers.b.pays = [{ net = 1 }]", top=""
        ),
        "no goal",
    ),
    (game("x = choose([1, 2])", top='maximize = «"mm"»'), 'Did you mean "m"?'),
    (game("x = choose(['a', 1])", 'measures.m = "x"', top='maximize = «"m"»'), "maximize needs a number"),
    (game("x = keep(roll(d6, 2))", 'measures.m = "x"', top='minimize = «"m"»'), "is a group"),
    (game("x = choose([1])", top='maximize = "m"\n«minimize» = "m"'), "both maximize and minimize"),
    (
        game("x = choose([1])", 'measures.m = "x"', "wagers.m.pays = [{ net = 1 }]", top='maximize = «"m"»'),
        "both a wager",
    ),
    (game("x = choose([1])", '[measures]\nm = "x"\n«maximize» = "m"', top=""), "above the first"),
    (game("x = 1 + «choose([1, 2])»"), "to one name"),
    (game("x = y = «keep(roll(d6, 2))»"), "keep must be"),
    (game("x = 0\nx += «choose([1, 2])»"), "whole right side"),
    (game("«choose([1, 2])»"), "choose must be"),
    (game("def f():\n    return «choose([1, 2])»"), "to one name"),
    (game("x = 1", 'measures.m = "«choose([1, 2])»"'), "to one name"),
    (game(ASK, 'measures.m = "«ask()»"'), "a pay rule or a measure"),
    (game(ASK + "y = «hidden(ask())»"), "choose cannot be used in hidden"),
    (game(ASK + "y = «[ask() for i in range(2)]»"), "in a comprehension"),
    (game(ASK + "y = «roll(ask, 2)»"), "a function that is rolled"),
    (game("x = «choose(1, 2)»"), "cannot take 2 values"),
    (game("x = choose(«3»)"), "needs a list or group"),
    (game("x = choose(«[[[1]], [[2]]]»)"), "lists of numbers and texts"),
    (game("x = keep(«[[1], [2]]»)"), "numbers, texts or cards"),
    (game("x = choose([1], «showing=[2]»)"), "seeing="),
    (game("def keep(x):\n    return x\ny = keep(1, «seeing=[2]»)"), "a named argument"),
    (game("x = roll(d6)\ny = «hidden(x)»"), "no draw here to hide"),
    (advised("move = choose([1, 2])", '{ «moves» = "1" }'), 'Did you mean "move"?'),
    (advised("move = choose([1, 2])\nlater = 1", '{ move = "1 + «lateer»" }'), "unknown name"),
    (advised("move = choose([1, 2])", '{ move = "«roll(d2)»" }'), "in a strategy"),
    (advised("move = choose([1, 2])", '{ move = "1 «$» 2" }'), "cannot read"),
    (advised("card = choose(deal(deck, 2))", '{ card = "«8»" }'), '"mine" gives a number or text'),
    (advised("held = keep(roll(d6, 2))", '{ held = "«6»" }'), "a strategy for keep needs"),
]


@pytest.mark.parametrize(("marked", "advice"), MISTAKES, ids=[advice for _, advice in MISTAKES])
def test_a_mistake_shows_its_line(run, marked, advice):
    check_mistake(run, marked, advice)


PICK = {
    "round": "first = roll(d6)\nmove = choose(['low', 'high'])",
    "maximize": "m",
    "params": {"bar": 3},
    "measures": {"m": "first if move == 'high' else 7 - first"},
    "strategies": {"by_bar": {"move": "'high' if first > bar else 'low'"}},
}


def mean(game, name="m"):
    return oddsmith.analyze(game).measures[name].mean


def test_the_strategy_is_kept_with_other_params_and_in_another_process():
    loaded = oddsmith.load(PICK, strategy="by_bar")
    assert (loaded.strategies, loaded.strategy, mean(loaded)) == (("by_bar",), "by_bar", 5)
    assert mean(pickle.loads(pickle.dumps(program_of(loaded).reload({"bar": 0})))) == 3.5


def test_an_unknown_strategy():
    with pytest.raises(oddsmith.UsageError, match='Did you mean "by_bar"'):
        oddsmith.load(PICK, strategy="bybar")


def test_a_misspelt_option_in_the_selected_strategy():
    slip = PICK | {"strategies": {"slip": {"move": "[m for m in options if m != 'hihg']"}}}
    with pytest.raises(oddsmith.GameError, match='Did you mean "high"'):
        oddsmith.load(slip, strategy="slip")


def test_an_option_that_other_params_would_offer_needs_no_warning():
    script = "move = choose(['low', 'high'] + (['pass'] if bar > 3 else []))\nfirst = roll(d6)"
    careful = {"careful": {"move": "'pass' if 'pass' in options else 'low'"}}
    assert oddsmith.load(PICK | {"round": script, "strategies": careful}, strategy="careful").warnings == ()


def test_a_files_own_names_hide_the_new_ones():
    own = {
        "round": "def keep(x):\n    return x + choose\n"
        "def hidden(x):\n    return 2 * x\ny = keep(hidden(roll(d2)))",
        "params": {"choose": 10, "strategy": 100, "maximize": "m", "seeing": 0},
        "measures": {"m": "y + strategy + seeing"},
    }
    assert (mean(own), mean(oddsmith.load(own, strategy=200))) == (113, 213)
    shadowed = {"params": {"options": ["high"]}, "strategies": {"own": {"move": "options[0]"}}}
    assert mean(oddsmith.load(PICK | shadowed, strategy="own")) == 3.5


def test_a_chart_is_sorted_by_names_in_scope():
    charted = source_of(oddsmith.load(PICK)).charted("move", ["first + bar", "len(options)"])
    assert [shown.value.reads for shown in choices(program_of(charted).round)[0].by] == [{"first"}, set()]
    with pytest.raises(oddsmith.GameError, match='unknown name "frist"'):
        source_of(charted).charted("move", ["frist"])
