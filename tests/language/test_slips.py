"""Scripts, settings and options as people mistype them. Each is read as it was meant, or refused."""

import json
import random
import re
from fractions import Fraction as F  # noqa: N817

import pytest

import oddsmith
from oddsmith.language import document
from oddsmith.language.edits import rewritten
from oddsmith.language.literals import count_of, ungrouped
from oddsmith.model.game import program_of
from oddsmith.questions.options import option

COIN, DIE, CARD = "x = roll(coin)", "x = roll(d6)", "x = deal(deck)"
TWO = "x = roll(d6)\ny = roll(d6)"
HAND, WHEEL = "x = poker(deal(deck, 5)).category", "x = roll(wheel)"


def game(script, when, faces=(1,), each=None, **params):
    """It pays 1 for a stake of 1 if `when` holds, so its RTP is the chance of that."""
    wager = {"pays": [{"when": when, "prize": 1}], **({"each": each} if each else {})}
    equipment = {"deck": {"decks": 1}, "wheel": {"faces": faces}}
    return {"round": script, "params": params, "equipment": equipment, "wagers": {"w": wager}}


def rtp(written, **settings):
    return next(iter(oddsmith.analyze(oddsmith.load(written, set=settings)).wagers.values())).rtp


def name_of(value):
    return value["wagers"]["w"]["pays"][0]["when"] if isinstance(value, dict) and "wagers" in value else ""


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        (game(COIN, "x == 'Heads'"), 'Did you mean "heads"'),
        (game(COIN, "x != 'haeds'"), 'Did you mean "heads"'),
        (game(COIN, "x == 'H'"), 'Did you mean "heads"'),
        (game(COIN, "x == 1"), '"heads" or "tails"'),
        (game(COIN, "x in (0, 1)"), '"heads" or "tails"'),
        (game(COIN, "x == pick", pick="Heads"), 'Did you mean "heads"'),
        (game(COIN, "x == s", each={"s": ["heads", "Tails"]}), 'Did you mean "tails"'),
        (game(f"{COIN}\ny = roll(coin)", "(x, y) == ('heads', 'Tails')"), 'Did you mean "tails"'),
        (game(f"{COIN}\ny = roll(coin)", "x in (y, 'Tails')"), 'Did you mean "tails"'),
        (game("x = roll(coin, 3)", "count(x, 'head') == 3"), 'Did you mean "heads"'),
        (game(f"def won(c):\n    return c == 'Heads'\n{COIN}", "won(x)"), 'Did you mean "heads"'),
        (game(CARD, "x.suit == 'red' or x.color == 'red'"), '"clubs"'),
        (game(CARD, "x.rank == 'A'"), "always a number"),
        (game(CARD, "x.rank == pick", pick="K"), "always a number"),
        (game(CARD, "x.rank == 1"), "ace is 14"),
        (game(HAND, "x in t", t={"Full House": 9}), 'Did you mean "full house"'),
        (game(HAND, "t.get(x, 0) > 0", t={"full_house": 9}), 'Did you mean "full house"'),
        (game(HAND, "t.get(x, 0) > 0", t={"flush": 6, "trips": 3}), '"trips" can never occur'),
        (game(COIN, "t[x] > 1", t={"Heads": 2, "tails": 1}), "heads"),
        (game(DIE, "x in t", t={"1-3": 2}), "always a number"),
        (game(WHEEL, "x == 'Bell'", "symbols", symbols=["bell", "bar"]), 'Did you mean "bell"'),
        (game(DIE, "mode == 'hard'", mode="Hard"), "not the same"),
        (game(DIE, "mode == 'hard' and mode == 'Hard'", mode="hard"), "not the same"),
        (game(DIE, "t.get(mode, 0) > x", mode="Hard", t={"hard": 3}), "not the same"),
        (game(DIE, "t.get('Hard', 0) > x", t={"hard": 3}), "not the same"),
        (game(DIE, "bonus == True", bonus="true"), "not the same"),
        (game(DIE, "bonus == 'true'", bonus=True), "not the same"),
        (game(DIE, "x == 5 or 6"), "not a test"),
        (game(DIE, "x == 5 and 6"), "not a test"),
        (game(DIE, "x == (5 or 6)"), "not a test"),
        (game(DIE, "x - 3 == -1 or -2"), "not a test"),
        (game(DIE, "x == a or b", a=5, b=6), "not a test"),
        (game(DIE, "x == 5 or 2*3"), "not a test"),
        (game(DIE, "x == 6 and 5 or 0"), "not a test"),
        *((game(TWO, when), "not a test") for when in ("x or y == 6", "x and y > 4", "x == 6 or y")),
        (game("a = sum(roll(d6, 2))\nb = roll(d6) + roll(d6)", "a or b == 7"), "not a test"),
        (game(f"{CARD}\ny = deal(deck)", "x.rank or y.rank == 14"), "not a test"),
        (game(f"{WHEEL}\ny = roll(wheel)", "x or y == 6", "0..36"), "not a test"),
        (game(f"{TWO}\nwon = (x or y) == 6", "won or x == 1"), "true or false"),
        (game(CARD, "t.get(x.rank, 0) > 0", t={"1": 10, "13": 2}), "ace is 14"),
        (game(CARD, "x.rank in low", low=[1, 2]), "ace is 14"),
        (game("x = pattern(roll(d6, 5))", "x in [(5,), (2, 3)]"), "Write (3, 2)"),
        (game(WHEEL, "x == 0", ["0", "1:36"]), '"1..36"'),
        *((game(WHEEL, "x == 0", ["0", text]), "several numbers") for text in ("1,2,3", "1 2 3")),
        (game(f"{WHEEL}\ny = roll(wheel)", "x == y", ["1/1", "2/2", "1/2"]), '"1/1" and "2/2"'),
        (game("x = roll(wheel, 2)", "distinct(x) > 1", ["1/1", "2/2", "1/2"]), '"1/1" and "2/2"'),
        (game(WHEEL, "x > 0", ["1/1", "2/2"]) | {"measures": {"result": "x"}}, '"1/1" and "2/2"'),
        (game(DIE, "x == 5, 6"), "not a test"),
        (game(DIE, "6"), "not a test"),
        (game(DIE, "x in [1-3]"), "not a range"),
        (game(DIE, "x < 100 - 5% - 1"), "percentage"),
        (game(DIE, "x < 100 * 5%-1"), "percentage"),
        (game(DIE, "x < rate% + 1", rate=5), "percentage"),
        (game(DIE, "x < 95% stake"), "percentage"),
        (game(DIE, "min(x, 1,500) == 6"), "comma"),
        (game(DIE, "min(x,1,500) == 1"), "comma"),
        *((game(WHEEL, "x == 0", ["0", text]), '"1..36"') for text in ("1-36", "1 - 36", "1–36", "1 to 36")),
        (game(WHEEL, "x == '00'", ["00", "0...36"]), '"0..36"'),
        (game(WHEEL, "x == '1-18'", ["0", "1-18", "19-36"]), '"1..18"'),
        (game(WHEEL, "x == 0", {"0": 1, "1-36": 1}), '"1..36"'),
        (game(WHEEL, "x == 0", "pockets", pockets=[0, "1-36"]), '"1..36"'),
        (game(WHEEL, "x == 1000", [500, "1,000"]), "no commas"),
        (game(WHEEL, "x == '1/1'", ["1/1", "1/2", "2/1", "2/2"]), '"1/1" and "2/2"'),
        (game(WHEEL, "x == '1.1'", {"1.1": 1, "1.10": 1}), '"1.1" and "1.10"'),
        (game(WHEEL, "x == '1/1'", "results", results=["1/1", "2/2", "1/2"]), '"1/1" and "2/2"'),
        (game("x = roll(['1/2', '2/4', '1/4'])", "x == '1/2'"), '"1/2" and "2/4"'),
        (game(DIE, "x in t", t={"1/1": 1, "2/2": 2}), '"1/1" and "2/2"'),
    ],
    ids=name_of,
)
def test_a_slip_is_refused_with_its_cause(written, cause):
    with pytest.raises(oddsmith.GameError, match=re.escape(cause)):
        oddsmith.analyze(written)


@pytest.mark.parametrize(
    ("written", "chance"),
    [
        (game(WHEEL, "x == '1-2'", ["1-0", "0-1", "1-2", "draw"]), F(1, 4)),
        (game(WHEEL, "x == 'draw'", ["1-2", "1-3", "draw"]), F(1, 3)),
        (game(WHEEL, "x == '1-18'", ["1-18", "19-36"]), F(1, 2)),
        (game(WHEEL, "x == 0", {"0": 1, "1-36": 36}), F(1, 37)),
        (game(WHEEL, "x == '1-2'", {"0": 1, "1-2": 1}), F(1, 2)),
        (game(WHEEL, "x == 3", ["1..6", "3", 3]), F(3, 8)),
        (game(WHEEL, "x == '00' or x == 0", "[0, 1, 2] + (['00'] if double else [])", double=False), F(1, 3)),
        (game(WHEEL, "x == 'a' or x == 0", "['a', 'b'] + ([0] if zero else [])", zero=False), F(1, 2)),
        (game(WHEEL, "x in ('a', 'c')", "[['a', 'b', 'c'][i] for i in range(n)]", n=2), F(1, 2)),
        (game(WHEEL, "x in ('bar', 'gold')", {"bar": 1, "blank": 3, "gold": "n"}, n=0), F(1, 4)),
        (game(WHEEL, "x in ('bar', 'gold')", "symbols", symbols=["bar", "blank"]), F(1, 2)),
        (game(WHEEL, "x in (0, '00')", "pockets", pockets=[0, 1]), F(1, 2)),
        (game(f"{COIN}\nif thick:\n    x = 'edge'", "x in ('heads', 'edge')", thick=False), F(1, 2)),
        (game("if off:\n    x = 0\nelse:\n    x = roll(coin)", "x != 0", off=False), 1),
        (
            game(
                "def f():\n    if n:\n        return 'edge'\n    return roll(coin)\nx = f()",
                "x != 'edge'",
                n=0,
            ),
            1,
        ),
        (game(COIN, "x == 'heads' or x == wild", wild="none"), F(1, 2)),
        (game(COIN, "t.get(x, 0) > 1", t={"heads": 2, "tails": 1, "edge": 9}), F(1, 2)),
        (game(COIN, "t.get(x, 0) > t['fee']", t={"heads": 2, "fee": 1}), F(1, 2)),
        (game(COIN, "t.get(x, 0) > 0", ["gold"], t={"heads": 2, "gold": 9}), F(1, 2)),
        (
            game(CARD, "x.color == bet or x.suit == bet or x.rank == bet", each={"bet": ["red", "clubs", 7]}),
            F(1, 2),
        ),
        (game(CARD, "x.rank == 1 or x.rank == 14"), F(1, 13)),
        (game(f"last = 'start'\n{COIN}", "x != last"), 1),
        (game(DIE, "x == 6 or mode == 'plan_b'", mode="plan_a"), F(1, 6)),
        (game(DIE, "x == 6 or bet == 'seven'", bet="even"), F(1, 6)),
        (game(DIE, "x == 6 or any(m == mode for m in ['a', 'b'])", mode="easy"), F(1, 6)),
        (game(DIE, "x == a or always", a=6, always=0), F(1, 6)),
        (game(DIE, "x%2 == 0 and 12%x == 0 and 7 % -2 == x%-2 - 1"), F(1, 2)),
        (game(TWO, "x == 6 or y == 6"), F(11, 36)),
        (game(f"{TWO}\nkept = x if x > 4 else 0", "kept or y == 6"), F(4, 9)),
        (game(TWO, "((x > 5) or (y > 5)) == 1"), F(11, 36)),
        (game("x = roll([0, 1])\ny = roll([0, 1])", "x or y == 1"), F(3, 4)),
        (game(WHEEL, "x and x <= 18", "0..36"), F(18, 37)),
        (game("x = pattern(roll(d6, 5))", "x == (3, 2)"), F(300, 6**5)),
        (game(CARD, "t.get(x.rank, 0) > 0", t={"1": 10, "14": 10, "13": 2}), F(2, 13)),
        (game(WHEEL, "x == 0", ["0", "1:1", "2:1"]), F(1, 3)),
        (game(WHEEL, "x == '1,2'", ["0", "1,2"]), F(1, 2)),
        (game(WHEEL, "x == 'late'", ["10:30", "11:45", "late"]), F(1, 3)),
        (game(DIE, "x in (1,500) or x == 7-1"), F(1, 3)),
    ],
    ids=name_of,
)
def test_what_only_looks_like_a_slip_still_opens(written, chance):
    assert rtp(written) == chance


@pytest.mark.parametrize(
    ("script", "faces", "prize", "mean"),
    [
        (DIE, [1], "x == 6 and 1 or 0", F(1, 6)),
        (DIE, [1], "max(x, 1, 100)", 100),
        (WHEEL, ["1/2", "50%", 1], "x", F(2, 3)),
        (WHEEL, ["1/2", "2/2", "3/2", "1"], "x", 1),
        ("x = roll(['1/2', '50%', 2])", [1], "2 * x", 2),
    ],
)
def test_a_prize_with_one_meaning_opens(script, faces, prize, mean):
    assert rtp(game(script, "", faces) | {"wagers": {"w": {"pays": [{"prize": prize}]}}}) == mean


def test_a_symbol_that_the_game_lacks_cannot_be_counted():
    def slot(symbol):
        reels = {
            "reels": ["A S", "A S"],
            "rows": 1,
            "lines": [[1, 1]],
            "pays": {"A": {"2": 1}},
            "scatter": "S",
        }
        return game("x = spin(base)", f"count(x, '{symbol}') == 2") | {"equipment": {"base": reels}}

    assert rtp(slot("S")) == F(1, 4)
    with pytest.raises(oddsmith.GameError, match='"scatter" is on no strip'):
        oddsmith.load(slot("scatter"))


def test_a_rule_hidden_by_one_above_is_refused_unless_params_decide():
    def rules(first, second, **params):
        pays = [{"when": first, "prize": 1}, {"when": "x == 6", "prize": second}]
        return {"round": DIE, "params": {"top": 9, **params}, "wagers": {"w": {"pays": pays}}}

    with pytest.raises(oddsmith.GameError, match='because "x > 4" above it'):
        rtp(rules("x > 4", "top"))
    assert rtp(rules("x > need", "top", need=4)) == F(1, 3)


def ruled(*tests, script=DIE, **wager):
    pays = [{"when": when, "prize": "top"} for when in tests]
    return game(script, "", "1..sides", top=2, need=7, sides=6) | {"wagers": {"w": {"pays": pays, **wager}}}


QUESTIONS = {
    "analyze": oddsmith.analyze,
    "forecast": lambda written: oddsmith.forecast(written, rounds=3),
    "compare": lambda written: oddsmith.compare(written, wealth=10),
    "calibrate": oddsmith.calibrate,
    "solve": lambda written: oddsmith.solve(written, "top"),
    "until": lambda written: oddsmith.solve(written, "top", until="rtp >= 100%"),
    "design": lambda written: oddsmith.design(written, free="top", rtp="99%..101%"),
    "sweep": lambda written: oddsmith.sweep(written, vary="top=1,2", show="rtp"),
    "sweep of play": lambda written: oddsmith.sweep(written, vary="rounds=1,2", show="player.p_ahead"),
}


@pytest.mark.parametrize("ask", QUESTIONS.values(), ids=QUESTIONS)
def test_every_question_gives_one_verdict_on_an_idle_rule(ask):
    with pytest.raises(oddsmith.GameError, match='"x > 4" above it'):
        ask(ruled("x > 4", "x == 6"))
    with pytest.raises(oddsmith.GameError, match="never holds"):
        ask(ruled("x >= need - 2", "x == 7"))
    assert ask(ruled("x > 4", "x == need")).name == "game"


@pytest.mark.parametrize(
    ("written", "deciding"),
    [
        (ruled("x > 4", "x == need"), "need"),
        (ruled("x > need - 3", "x == 6"), "need"),
        (ruled("x > 4", "x == 7", script=WHEEL), "sides"),
        (ruled("x > 4", "x == 7", script="def f():\n    return roll(wheel)\nx = max(roll(f, 1))"), "sides"),
    ],
)
def test_an_idle_rule_that_a_param_decides_gets_a_warning_that_names_it(written, deciding):
    assert rtp(written) == F(2, 3)
    for result in (oddsmith.analyze(written), oddsmith.forecast(written, rounds=1)):
        assert [f"depends on {deciding}." in warning for warning in result.warnings] == [True]


def test_a_rule_is_not_refused_if_each_a_pay_or_a_long_run_could_reach_it():
    family = ruled("x > 4", "x == n", each={"n": [7, 8]})
    assert "depends on n." in oddsmith.analyze(family).warnings[0]
    reels = {"reels": ["A B", "A B"], "rows": 1, "lines": [[1, 1]], "pays": {"A": {"2": 1}, "B": {"2": 2}}}
    slot = ruled("x.win > 5", script="x = spin(base)") | {"equipment": {"base": reels}}
    assert "depends on base.pays." in oddsmith.analyze(slot).warnings[0]
    assert rtp(slot, **{"base.pays.A.2": 6}) == F(1, 2)
    run = ruled("x == 500", "x == 0", script="x = 0\nwhile chance(1 / 2):\n    x += 1")
    assert not oddsmith.analyze(run).warnings


def test_a_sweep_passes_through_values_at_which_a_rule_is_idle():
    rows = oddsmith.sweep(ruled("x > 4", "x == need"), vary="need=7..4", show="rtp").rows
    assert [row.value for row in rows] == [F(2, 3), F(2, 3), F(2, 3), 1]


# Settings

SWITCH = game(DIE, "x > (3 if bonus == True else 5)", bonus=False)
MODES = game(DIE, "x > (5 if mode == 'hard' else 3)", mode="easy")
BETS = game(WHEEL, "x == pick", ["00", "0..2"], pick=1)
PRIZES = game(DIE, "prizes.get(x, 0) > 0", prizes={"6": 50})


@pytest.mark.parametrize(
    ("written", "settings", "chance"),
    [
        *((SWITCH, {"bonus": word}, F(1, 2)) for word in ("True", "TRUE", "yes", "on", 1)),
        *((SWITCH, {"bonus": word}, F(1, 6)) for word in ("False", "no", "Off", 0)),
        (MODES, {"mode": "hard"}, F(1, 6)),
        (game(DIE, "x > (3 if mode == 'easy' else 5)", mode="easy"), {"mode": "hard"}, F(1, 6)),
        (game(DIE, "cap == 'none' or x <= cap", cap="none"), {"cap": 2}, F(1, 3)),
        (game(WHEEL, "x in ('a', 'A')", "symbols", symbols=["a", "A"]), {"symbols": ["a", "c"]}, F(1, 2)),
        (BETS, {"pick": "00"}, F(1, 4)),
        (game(DIE, "1000 * x <= cap", cap=1), {"cap": "2,500.50"}, F(1, 3)),
        (game(DIE, "x <= 6 * p", p="2%"), {"p": "150%"}, 1),
        (game(DIE, "x <= 6 * p", p="2%"), {"p": 0.5}, F(1, 2)),
    ],
)
def test_a_setting_is_read_as_it_was_meant(written, settings, chance):
    assert rtp(written, **settings) == chance


@pytest.mark.parametrize(
    ("written", "settings", "cause"),
    [
        (MODES, {"mode": "Hard"}, 'Did you mean "hard"'),
        (MODES, {"mode": "expert"}, "easy and hard"),
        (MODES, {"mode": 2}, "easy and hard"),
        (game(DIE, "mode == 'easy' or mode == 'hard'", mode="easy"), {"mode": "hrad"}, "not the same"),
        (SWITCH, {"bonus": "ture"}, 'Did you mean "true"'),
        (BETS, {"pick": "one"}, "can never occur"),
        (BETS, {"pick": "1,5"}, "commas"),
        (game(DIE, "x < n", n=4), {"n": True}, "must be a number"),
        (game(DIE, "x < 6 * p", p="2%"), {"p": 5}, "Write 5%"),
    ],
)
def test_a_setting_that_does_not_fit_is_refused(written, settings, cause):
    with pytest.raises(oddsmith.OddsmithError, match=cause):
        rtp(written, **settings)


def test_a_setting_adds_only_a_key_that_is_looked_up():
    assert rtp(PRIZES, **{"prizes.5": 9}) == F(1, 3)
    for value in (9, 0):
        assert oddsmith.load(PRIZES, set={"prizes.5": value}).params["prizes"][5] == value
    with pytest.raises(oddsmith.UsageError, match="no key 66"):
        oddsmith.load(PRIZES, set={"prizes.66": 9})
    with pytest.raises(oddsmith.UsageError, match="no key 66"):
        oddsmith.sweep(PRIZES, vary="prizes.66=1,2", show="rtp")


def test_params_that_remove_a_face_can_be_swept_and_solved():
    wheel = game(WHEEL, "x == 'gold' or x == 'bar'", {"bar": 1, "blank": 3, "gold": "n"}, n=2)
    assert [row.value for row in oddsmith.sweep(wheel, vary="n=0..2", show="rtp").rows] == [
        F(1, 4),
        F(2, 5),
        F(1, 2),
    ]
    assert oddsmith.solve(wheel, "n", edge="75%").value == 0


# Options


def test_numbers_are_read_as_they_are_printed():
    draws = random.Random(1)
    for number in (draws.randrange(1, 10 ** draws.randint(1, 15)) for _ in range(200)):
        assert count_of(f"{number:,}", "rounds") == number
        assert ungrouped(f"-{number:,}.25") == -number - F(1, 4)
    assert ungrouped("12,34,567") == 1234567


@pytest.mark.parametrize("text", ["1,5", "1,50", "0,500", "1,0000", "1000,000", ",100", "1,", "1.000"])
def test_a_count_with_other_separators_is_refused(text):
    with pytest.raises(oddsmith.UsageError, match=re.escape(text)):
        count_of(text, "rounds")


def test_options_and_play_take_thousands_and_any_case(run):
    options = "forecast die-stall --rounds 1,000 --bankroll 1,500.50 --target 2,000 --staking Flat --json"
    play = {"rounds": "1,000", "bankroll": "1,500.50", "target": "2,000", "staking": "FLAT"}
    for found in (
        json.loads(run(*options.split()).out),
        oddsmith.forecast(SWITCH | {"play": play}).to_dict(),
    ):
        assert [found[key] for key in play] == [1000, 1500.5, 2000, "flat"]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("100,200,300", (100, 200, 300)),
        ("1,000", (1000,)),
        ("500, 1,500, 2,000", (500, 1500, 2000)),
        ("1,000..3,000:3", (1000, 2000, 3000)),
        ("1,500..2,500:3", (1500, 2000, 2500)),
        ("500..1,500:3", (500, 1000, 1500)),
        ("1, 500", (1, 500)),
        ("50,100", (50, 100)),
        ("10,100,1000", (10, 100, 1000)),
        ("50,100,200", (50, 100, 200)),
        ("1,2, 3", (1, 2, 3)),
    ],
)
def test_commas_in_a_sweep(text, values):
    assert oddsmith.sweep("die-stall", vary=f"prize={text}", show="rtp").vary["prize"] == values


def test_a_sweep_reads_a_switch_in_any_case():
    rows = oddsmith.sweep(SWITCH, vary="bonus=True,False", show="rtp").rows
    assert [row.value for row in rows] == [F(1, 2), F(1, 6)]


def test_a_sweep_may_take_the_bankroll_to_the_target():
    fair = oddsmith.bet({1: "1/2", -1: "1/2"})
    rows = oddsmith.sweep(fair, vary="bankroll=1..4", show="player.p_target", target=4, rounds="inf").rows
    assert [row.value for row in rows] == pytest.approx([1 / 4, 2 / 4, 3 / 4, 1])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("solve die-stall prize --edge 5", "Write 5%"),
        ("solve die-stall prize --edge 1", "Write 1%"),
        ("solve die-stall prize --until house_edge<=5", "Write 5%"),
        ("solve die-stall prize --until house_edge<=1", "Write 1%"),
        ("solve die-stall prize --until rtp>=105", "Write 105%"),
        ("solve die-stall bankroll --until player.p_ruin<=1", "Write 1%"),
        ("design die-stall --free prize --rtp 5", "Write 5%"),
        ("calibrate die-stall --risk 5", "2.5%"),
        ("report die-stall --out par.html --min-rtp 5", "85%"),
        ("forecast die-stall --bankroll 100 --staking 5", "25%"),
        ("forecast die-stall --bankroll 100 --staking 1", "Write 1%"),
        ("forecast die-stall --bankroll 1,5", "amount of money"),
        ("forecast die-stall --bankroll 100 --target 50", "add the bankroll"),
        ("simulate die-stall --bankroll 100 --target 100", "add the bankroll"),
        (
            "sweep die-stall --vary prize=1,2 --show player.p_target --bankroll 100 --target 50",
            "add the bankroll",
        ),
        ("forecast dice-product --staking martingale", "no bet to raise"),
        ("sweep die-stall --vary prize=1,000,2,000 --show rtp", "commas"),
        ("sweep die-stall --vary prize=1,500,2,500 --show rtp", "commas"),
        ("sweep die-stall --vary prize=500,1,500 --show rtp", "commas"),
        ("sweep die-stall --vary prize=1..2,500 --show rtp", '"1..2500" or "1..2, 500"'),
        ("sweep die-stall --vary bankroll=1.000..2.000:2 --show player.p_ruin", "1 or 1,000"),
        ("forecast die-stall --bankroll 1.000", "1 or 1,000"),
        ("compare die-stall --wealth 12.500", "12.5 or 12,500"),
    ],
)
def test_an_option_that_could_mislead_is_refused(run, arguments, cause):
    result = run(*arguments.split())
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


def test_a_table_on_several_lines_is_read_exactly_and_edited():
    text = "[params]\nx = {\n  1 = 0.1, # one\n  2 = 6,\n}\n"
    edited = rewritten(document.parse(text, "game.toml"), {"x": {1: F(1, 10), 2: 8}})
    assert edited.decode() == text.replace("6", "8")


def test_a_rule_for_larger_stakes_is_no_slip():
    rules = [{"when": "x == 6 and stake >= 100", "odds": "6 to 1"}, {"when": "x == 6", "odds": "4 to 1"}]
    analysis = oddsmith.analyze({"round": "x = roll(d6)", "wagers": {"w": {"stake": 10, "pays": rules}}})
    assert analysis.wagers["w"].rtp == F(5, 6)
    assert "depends on the stake" in analysis.warnings[0]


@pytest.mark.parametrize(
    ("written", "meant"),
    [("Kelly", "kelly"), ("25%", 0.25), (0.5, 0.5), ("kely", 'Did you mean "kelly"'), (2, "at most 100%")],
)
def test_a_staking_reads_the_same_in_a_file_and_in_an_option(written, meant):
    game = {"wagers": {"bet": {"pays": [{"net": 1}]}}, "play": {"staking": written}}
    for read, error in [
        (lambda: program_of(oddsmith.load(game)).play.staking, oddsmith.GameError),
        (lambda: option("staking", written, program_of(oddsmith.load("craps")).play), oddsmith.UsageError),
    ]:
        if written in ("kely", 2):
            with pytest.raises(error, match=meant):
                read()
        else:
            assert meant in (read().name, read().share)
