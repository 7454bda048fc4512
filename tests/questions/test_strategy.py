"""`strategy`: the worth of each option in a spot, and the chart of the best play."""

import csv
import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

import oddsmith
from oddsmith.presentation.charts.chart import description_of

STOP_OR_THROW = {
    "round": """
face, used = roll(d6), 1
while used < 3:
    move = choose(["stop", "throw"])
    if move == "stop":
        break
    face, used = roll(d6), used + 1
""",
    "maximize": "face",
    "measures": {"face": "face"},
    "strategies": {"sixes": {"move": "'stop' if face == 6 else 'throw'"}},
}
"""One more throw is worth 7/2, and two more are worth (4 + 5 + 6 + 3 × 7/2) / 6 = 17/4."""


def game_of(script, goal, direction="maximize", **sections):
    return {"round": script, direction: "goal", "measures": {"goal": goal}, **sections}


def values(result):
    return [(each.option, each.mean, each.cost) for each in result.options]


def by_place(result):
    return {tuple(cell.at.values()): cell for cell in result.cells}


def test_monty_hall(run):
    found = json.loads(run("strategy", "monty-hall-choice", "--after", "1", "--after", "3", "--json").out)
    assert found["choice"] == "final"
    assert [(each["option"], each["exact"]["mean"], each["exact"]["cost"]) for each in found["options"]] == [
        (2, "2/3", "0"),
        (1, "1/3", "1/3"),
    ]
    first, _, seen, *_ = run("strategy", "monty-hall-choice").out.splitlines()
    assert 'all 3 options for "pick" are equally good' in first
    assert "does not see what is hidden in car" in seen


def test_a_mean_that_is_minimized_keeps_its_sign_and_what_is_already_spent():
    """To a goal of 2, a turn fails only on a first 1, so it takes 6/5 turns. To 3, it is as below."""
    pig = oddsmith.load("pig-solitaire", goal=3)
    from_nothing = Fraction(1) / (Fraction(4, 6) + Fraction(1, 6) * Fraction(5, 6))
    throw, hold = 2 + from_nothing / 6, 2 + Fraction(6, 5)
    assert values(oddsmith.strategy(pig, after=[1, 2])) == [("throw", throw, 0), ("hold", hold, hold - throw)]


def test_a_hand_of_blackjack():
    """The figures are an independent program's, for a dealer who is known to have no natural."""
    stand, hit = oddsmith.strategy("blackjack", after=["Ts 2h", "Kd", "hit", "4c"]).options
    assert (stand.option, hit.option) == ("stand", "hit")
    assert [float(stand.mean), float(hit.mean)] == pytest.approx(
        [-0.541189013400266, -0.541322844408977], 1e-12
    )


def test_groups_are_written_falling_and_read_in_any_order():
    game = game_of("held = keep(roll(d6, 2))\ntotal = sum(join(held, roll(d6, 2 - len(held))))", "total")
    expected = [
        ("5", Fraction(17, 2), 0),
        ("5 2", 7, Fraction(3, 2)),
        ("nothing", 7, Fraction(3, 2)),
        ("2", Fraction(11, 2), 3),
    ]
    assert values(oddsmith.strategy(game, after="2, 5")) == expected


def test_every_open_draw_is_part_of_a_history_even_if_it_changes_nothing():
    game = game_of("idle = roll(d6)\nface = roll(d6)\nside = choose([0, 1])", "side * (face - 3)")
    assert values(oddsmith.strategy(game, after=[1, 6])) == [(1, 3, 0), (0, 0, 3)]


def test_a_list_that_is_shown_is_read_in_its_own_order():
    script = "a, b = hidden(roll(d2)), hidden(roll(d2))\nguess = choose([1, 2], seeing=[[a, b]])"
    for first, second in [(1, 2), (2, 1)]:
        best, _ = oddsmith.strategy(game_of(script, "guess == a"), after=f"{first} {second}").options
        assert (best.option, best.mean) == (first, 1)


def test_the_usual_chart_is_sorted_by_what_steers_the_round():
    chart = oddsmith.strategy(STOP_OR_THROW)
    assert set(chart.by) == {"face", "used"}
    for cell in chart.cells:
        face, used = cell.at["face"], cell.at["used"]
        assert cell.option == ("stop" if face > {1: Fraction(17, 4), 2: Fraction(7, 2)}[used] else "throw")
        assert (cell.share, cell.cost, cell.times) == (1, 0, {1: Fraction(1, 6), 2: Fraction(4, 36)}[used])
    assert oddsmith.strategy(oddsmith.load("pig-solitaire", goal=8)).by == ("score", "pot")


def test_a_cell_weighs_its_situations_by_how_often_they_are_met():
    """A first 4 has chance 1/6, and stopping loses 1/4. A second has 1/9, and throwing loses 1/2."""
    four = by_place(oddsmith.strategy(STOP_OR_THROW, by="face"))[4,]
    assert (four.option, four.times, four.share, four.p_mistake) == (
        "stop",
        Fraction(5, 18),
        Fraction(2, 5),
        Fraction(3, 5),
    )
    assert four.cost == Fraction(3, 5) * Fraction(1, 4)


def test_a_chart_follows_a_named_strategy():
    chart = oddsmith.strategy(oddsmith.load(STOP_OR_THROW, strategy="sixes"), by="face")
    assert [cell.option for cell in chart.cells] == ["throw"] * 5 + ["stop"]
    assert "that the strategy allows" in str(chart)


def test_a_cell_whose_options_vary_has_a_list_of_plays():
    """A double is offered on 4 faces of 6, and a split on one. Each is the best where it is offered."""
    script = """
face = roll(d6)
move = choose(["stand", "hit"] + (["double"] if face <= 4 else []) + (["split"] if face == 1 else []))
"""
    game = game_of(script, "worth[move]", params={"worth": {"stand": 0, "hit": 1, "double": 2, "split": 3}})
    chart = oddsmith.strategy(game, by="face > 0")
    [cell] = chart.cells
    assert (cell.at["face > 0"], cell.plays) == (True, ("split", "double", "hit"))
    assert (cell.option, cell.share, cell.p_mistake, cell.cost) == ("double", Fraction(1, 2), 0, 0)
    assert "double / hit*" in str(chart)
    assert "* But split where that is offered." in str(chart)


def test_an_option_is_judged_only_against_the_situations_that_offer_it():
    """Raising is offered only on a 6, where anything has a high mean, but it is the worse option there."""
    game = game_of(
        'face = roll(d6)\nmove = choose(["call"] + (["raise"] if face == 6 else []))',
        "face - (move == 'raise')",
    )
    [cell] = oddsmith.strategy(game, by="1").cells
    assert (cell.plays, cell.share) == (("call",), 1)


def test_keeps_from_different_groups_are_told_by_their_size():
    game = game_of(
        "dice = roll(d6, 2)\nheld = keep(dice)\nnew = roll(d6, 2 - len(held))", "sum(held) + sum(new)"
    )
    chart = oddsmith.strategy(game, by="sum(x >= 4 for x in dice)")
    assert [(cell.option, cell.share) for cell in chart.cells] == [(f"keep {n}", 1) for n in range(3)]
    assert by_place(oddsmith.strategy(game, by="dice"))["5 2",].option == "5"


def test_keeps_from_different_hands_of_cards_are_pooled_by_their_size():
    """Keep the aces. Of the 22 hands with any, 6 have two, and keeping one of those gives up 1 − 2/6."""
    game = game_of(
        "cards = deal(deck, 2)\nheld = keep(cards)\nnew = deal(deck, 2 - len(held))",
        "count(join(held, new).rank, 14)",
        equipment={"deck": {"decks": 1, "ranks": "13..14"}},
    )
    chart = oddsmith.strategy(game, by="count(cards.rank, 14) > 0")
    assert [(cell.option, cell.share, cell.cost, cell.times) for cell in chart.cells] == [
        ("keep 0", 1, 0, Fraction(6, 28)),
        ("keep 1", Fraction(16, 22), Fraction(6, 22) * Fraction(2, 3), Fraction(22, 28)),
    ]


def test_a_rolled_function_is_one_step_of_a_history():
    script = "def two():\n    return roll(d6) + roll(d6)\nt = roll(two)\nmove = choose(['stay', 'again'])"
    game = game_of(script + "\nif move == 'again':\n    t = roll(two)", "t")
    assert values(oddsmith.strategy(game, after=["9"])) == [("stay", 9, 0), ("again", 7, 2)]


def test_the_usual_chart_has_the_count_of_a_loop():
    """The secretary problem: of five, let two go by."""
    script = """
won = False
for i in range(1, 6):
    if chance(1 / i):
        move = choose(["pass", "hire"])
        if move == "hire":
            won = chance(i / 5)
            break
"""
    cells = oddsmith.strategy(game_of(script, "won")).cells
    assert {cell.at["i"]: cell.option for cell in cells} == {
        1: "pass",
        2: "pass",
        3: "hire",
        4: "hire",
        5: "hire",
    }


def test_options_that_give_a_hidden_draw_away_are_said_to_be_seen():
    game = game_of("n = hidden(roll(d4))\nfirst = choose(range(n))\nguess = choose(range(5))", "guess == n")
    result = oddsmith.analyze(game)
    assert result.measures["goal"].mean == 1
    assert [view.is_shown for view in result.choices.knowledge] == [("range(n)",)] * 2


def test_the_draws_that_lead_to_a_fault_are_of_real_cards():
    script = "move = 'go'\nwhile move == 'go':\n    rank = deal(deck).rank\n    move = choose(['stop', 'go'])"
    game = game_of(script, "rank", equipment={"deck": {"decks": 1, "ranks": "14..14"}})
    with pytest.raises(oddsmith.GameError, match="run out") as caught:
        oddsmith.analyze(game)
    assert len(set(re.findall(r"ace of \w+", str(caught.value)))) == 4


def test_with_a_hidden_card_the_usual_chart_is_sorted_by_what_was_seen():
    """The hole card is one of the two that are left of five, which total 15."""
    script = """
hand = deal(shoe, 2)
up = deal(shoe)
hole = hidden(deal(shoe))
move = choose(["fold", "play"])
"""
    game = game_of(
        script, "0 if move == 'fold' else sum(hand) - up - hole", equipment={"shoe": {"faces": "1..5"}}
    )
    chart = oddsmith.strategy(game)
    assert chart.by == ("hand", "up")
    for (hand, up), cell in by_place(chart).items():
        total = sum(map(int, hand.split()))
        assert cell.option == ("play" if total - up > Fraction(15 - total - up, 2) else "fold")


def test_the_picture_has_a_grid_for_each_first_value_and_words_in_its_cells(run):
    chart = oddsmith.strategy(STOP_OR_THROW, by=["face > 3", "used", "face"])
    low, high = description_of(chart.plot()).panels
    assert (high.title, list(high.x.categories)) == ("Where face > 3 is true", ["4", "5", "6"])
    rows = dict(zip(high.y.categories, high.marks[0].texts, strict=True))
    assert rows == {"1": ["throw", "stop", "stop"], "2": ["stop"] * 3}
    colours = [dict(zip(x.z.categories, x.marks[0].colours, strict=True)) for x in (low, high)]
    assert colours[0]["throw"] == colours[1]["throw"] != colours[1]["stop"]
    assert run("strategy", "monty-hall-choice", "--plot", "costs.html").status == 0
    assert "What each option costs at the start" in Path("costs.html").read_text("utf-8")


def test_a_wide_chart_is_told_in_runs():
    game = game_of(
        "a = roll(d2)\nb = roll(d100)\nside = choose(['no', 'yes'])", "(side == 'yes') * (b - 30 * a)"
    )
    assert "1 to 30: no; 31 to 100: yes" in str(oddsmith.strategy(game))
    assert re.search(r"1 to 45 +no\n +46 to 100 +yes", str(oddsmith.strategy(game, by="b")))


def test_a_run_does_not_span_values_that_are_never_met():
    game = game_of("a = roll(d20)\nb = a + 50 * roll(d2)\nside = choose([0, 1])", "side * b")
    assert re.search(r"51 to 70 +1\n +101 to 120 +1", str(oddsmith.strategy(game)))


def test_three_card_poker_is_played_from_queen_six_four():
    """The published rule."""
    cells = oddsmith.strategy("three-card-poker").cells
    turn = next(position for position, cell in enumerate(cells) if cell.option == "play")
    assert cells[turn].at == {"mine": "high card (12, 6, 4)"}
    assert {cell.option for cell in cells[turn:]} == {"play"}


def test_a_table_keeps_a_name_that_is_also_a_figure_s(run):
    game = """
        round = "cost = roll(d2); buy = choose([0, 1])"
        minimize = "paid"
        measures.paid = "buy * (2 * cost - 3)"
        """
    rows = list(csv.DictReader(run("strategy", "game.toml", "--csv", "cells", game=game).out.splitlines()))
    assert [(row["at.cost"], row["option"], row["cost"]) for row in rows] == [
        ("1", "1", "0"),
        ("2", "0", "0"),
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("monty-hall-choice --after 1 --after 1", '"1" cannot happen'),
        ("monty-hall-choice --after 1", 'such as "2" or "3"'),
        ("monty-hall-choice --after 1 --after 3 --after 2", "no choice to make"),
        ("monty-hall-choice --after 1 --after 3 --choice pick", 'next is "final"'),
        ("monty-hall-choice --by car --choice final", "hidden"),
        ("monty-hall-choice --by 1", "--choice with pick or final"),
        ("monty-hall-choice --by opend", 'Did you mean "opened"'),
        ("monty-hall-choice --by pick --by pick", "one to three different"),
        ("monty-hall-choice --by pick --after 1", "cannot be used together"),
        ("monty-hall-choice --choice finale", 'Did you mean "final"'),
        ("blackjack --after Ts --after 2h", "A whole group goes in one --after"),
        ("blackjack --after T2", "a suit"),
        ("jacks-or-better", "knows dealt"),
        ("craps", "no choices"),
    ],
)
def test_mistakes(run, words, message):
    result = run("strategy", *words.split())
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_strategy_may_give_one_option_in_one_case_and_leave_the_rest_open():
    """Stopping on a first 4, and not throwing for 17/4, gives up 1/4 one time in six, from 14/3."""
    habit = {"habit": {"move": "'stop' if face == 4 else options"}}
    game = oddsmith.load(STOP_OR_THROW | {"strategies": habit}, strategy="habit")
    assert oddsmith.analyze(game).measures["face"].mean == Fraction(14, 3) - Fraction(1, 24)


@pytest.mark.parametrize(
    ("answer", "mean"), [("options", 11), ("(1, 2)", 4.5), ("[(1, 2)] if die > 3 else (2, 1)", 5)]
)
def test_options_that_are_lists_keep_their_order(answer, mean):
    script = "die = roll(d6)\npair = choose([(1, 2), (2, 1), (4, 3)])\nlast = choose([0])"
    game = game_of(script, "2 * pair[0] + pair[1] + (pair[0] == 1) * (die > 3) + last")
    chosen = oddsmith.load(game | {"strategies": {"it": {"pair": answer}}}, strategy="it")
    assert oddsmith.analyze(chosen).measures["goal"].mean == mean
    assert values(oddsmith.strategy(game, after=1)) == [("4 3", 11, 0), ("2 1", 5, 6), ("1 2", 4, 7)]
    assert oddsmith.strategy(game, after=[1, "2 1"]).options[0].mean == 5


def test_a_suit_need_not_be_given_where_it_makes_no_difference():
    script = "hand = deal(deck, 2)\nbet = choose([0, 1])\nlast = deal(deck)"
    game = game_of(script, "bet * (last.rank in hand.rank)", equipment={"deck": {"decks": 1}})
    assert oddsmith.strategy(game, after="k K").options[0].mean == Fraction(2, 50)
    assert oddsmith.strategy(game, after="10, Tc").options[0].mean == Fraction(2, 50)
    game["measures"]["goal"] = "bet * (last.suit in hand.suit)"
    with pytest.raises(oddsmith.UsageError, match="a suit"):
        oddsmith.strategy(game, after="K Q")


def test_a_deal_that_leads_to_too_many_situations_is_refused_before_it_is_made():
    game = oddsmith.load("blackjack", limits=oddsmith.Limits(states=5_000))
    with pytest.raises(oddsmith.LimitError, match=r"(?s)the cards dealt here.*blackjack-quick"):
        oddsmith.analyze(game)


def test_an_expression_may_have_a_heading():
    chart = oddsmith.strategy(STOP_OR_THROW, by=["left = 3 - used", "face == 4"])
    assert chart.by == ("left", "face == 4")
    assert [by_place(chart)[left, True].option for left in (1, 2)] == ["stop", "throw"]
