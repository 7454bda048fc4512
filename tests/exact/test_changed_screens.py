"""Screens that a script changes or looks across: each method of the exact engine, against every stop."""

import os
import random
import textwrap
from collections import Counter
from fractions import Fraction as F  # noqa: N817
from math import comb

import every_stop
import pytest
from helpers import chances
from random_slots import DICE, random_reels, random_slot

import oddsmith
from oddsmith.exact.loops import unsolved
from oddsmith.exact.reels import outcomes, scans, spins, visits
from oddsmith.exact.reels.memory import Memory
from oddsmith.exact.reels.screen_counts import totals
from oddsmith.limits import meter

SCALE = int(os.environ.get("ODDSMITH_TEST_SCALE", "1"))
CASCADE = """
while screen.line_win > 0:
    win += screen.line_win
    screen = tumble(screen, screen.winners)
"""
GROWN = """
def grown(s):
    if count(s, 'W') == 0:
        return s
    return put(s, 'W', column(s, where(s, 'W')))"""
TUMBLING = {
    "reels": ["A K Q S K Q J A", "K Q J A W Q S K J", "Q A K J S Q K", "J K Q A Q"],
    "rows": 3,
    "lines": [[1, 1, 1, 1], [2, 2, 2, 2], [3, 3, 3, 3], [1, 2, 2, 1], [3, 2, 2, 3]],
    "wild": "W",
    "scatter": "S",
    "pays": {
        "A": {"3": 20, "4": 60},
        "K": {"3": 10, "4": 25},
        "Q": {"3": 5, "4": 15},
        "J": {"3": 4, "4": 10},
    },
}
TUMBLING["reels"] = [strip.split() for strip in TUMBLING["reels"]]


def slot(script, base, **equipment):
    game = every_stop.game_of(base, textwrap.dedent(script).strip(), measures={"win": "win"})
    return game | {"equipment": {"base": base, **DICE, **equipment}}


def counted(game):
    return chances(oddsmith.analyze(game, measure="win").measures["win"])


def refuse(*_):
    raise meter().refusal("states", "this is too large")


@pytest.fixture
def use(monkeypatch):
    """Make the engine count by one method, wherever that can be used."""

    def only(method):
        monkeypatch.setattr(outcomes, "_memory", Memory())
        if method != "folding":
            monkeypatch.setattr(spins, "folded", lambda *_: None)
        if method == "listing":
            monkeypatch.setattr(spins, "visited", lambda *_: None)
        if method == "machine code":
            monkeypatch.setattr(visits, "_WORTH_COMPILING", 0)
            monkeypatch.setattr(scans, "_STEPS_AT_A_TIME", 2)
            monkeypatch.setattr(scans, "_PROBES", 50)

    return only


@pytest.mark.parametrize("seed", range(12 * SCALE))
def test_random_slots_by_each_method(seed, use):
    game = random_slot(seed, most_screens=40)
    expected = every_stop.outcomes(game)
    for method in ("folding", "visiting", "listing"):
        use(method)
        assert counted(game) == expected, method


def branching_script(rng, width):
    """Changes that act on each reel alone, under every kind of test and in every kind of place."""

    def symbol():
        return rng.choice(["'A'", "'B'", "'W'", "'S'", "pick", "pick"])

    def area():
        of = rng.choice(["screen", "screen", "first"])
        where = f"where({of}, {symbol()})"
        return rng.choice([where, f"column({of}, {where})", f"(held | {where})", f"row({of}, 1) - {where}"])

    def test():
        return rng.choice(
            [
                f"len({area()}) > 1",
                f"count(screen, {symbol()}) > 0",
                "screen.line_win > 0",
                "pick == 'B'",
                "win > 2",
            ]
        )

    def changed():
        return rng.choice([f"put(screen, {symbol()}, {area()})", "grown(screen)", "put(screen, first, held)"])

    def step(depth):
        steps = [
            lambda: f"screen = {changed()}",
            lambda: f"screen = {changed()} if {test()} else screen",
            lambda: f"held = {area()}",
            lambda: f"win += {changed()}.win if {test()} else len(held)",
            lambda: f"win += sum(count(screen, s) for s in ['A', 'W'] if s != pick) + ({area()} == held)",
            lambda: "pick = roll(reveal)" if depth else "pick = 'B' if count(screen, 'S') else 'C'",
            lambda: f"screen = reroll(screen, reveal, {area()} & column(screen, {width}) & row(screen, 1))",
        ]
        nested = [
            lambda: f"if {rng.choice([test(), test(), 'chance(0.25)'])}:\n{block(depth)}",
            lambda: f"if {test()}:\n{block(depth)}\nelse:\n{block(depth)}",
            lambda: f"for _ in range(2):\n    if {test()}:\n        break\n    screen = {changed()}",
        ]
        return rng.choice(steps + nested * (depth < 2))()

    def block(depth):
        return textwrap.indent("\n".join(step(depth + 1) for _ in range(rng.randint(1, 2))), "    ")

    start = "screen = spin(base)\nfirst = screen\nheld = where(screen, 'A')\npick = 'A'\nwin = 0"
    steps = (step(0) for _ in range(rng.randint(1, 3)))
    return "\n".join([GROWN, start, *steps, "win += screen.win + 100 * count(screen, pick)"])


@pytest.mark.parametrize("seed", range(16 * SCALE))
def test_changes_under_tests(seed):
    rng = random.Random(seed)
    base = random_reels(rng, most_screens=24)
    base |= {"wilds_alone": False} if base["lines"] == "ways" else {}
    game = slot(branching_script(rng, len(base["reels"])), base)
    assert counted(game) == every_stop.outcomes(game)


@pytest.mark.parametrize("seed", range(3 * SCALE))
def test_random_cascades_in_machine_code(seed, use):
    rng = random.Random(seed)
    base = random_reels(rng, most_screens=200)
    base |= {"wilds_alone": False} if base["lines"] == "ways" else {}
    last = rng.choice(["", "", "if falls == 1: screen = put(screen, 'S', row(screen, 1))"])
    script = f"""
        screen = spin(base)
        win = 0
        falls = 0
        while falls < 4 and screen.line_win > 0:
            falls += 1
            win += falls * screen.line_win + len(screen.winners)
            screen = tumble(screen, screen.winners)
            {last}
        win += screen.scatter_win + 1000 * count(screen, "G")
    """
    use("machine code")
    game = slot(script, base)
    assert counted(game) == every_stop.outcomes(game)


def test_a_lazy_visit_in_machine_code(use, monkeypatch):
    """Most runs end by the second reel, and the scatters on the others must still be counted."""
    weights = [[1 + stop % 3 for stop in range(len(strip))] for strip in TUMBLING["reels"]]
    script = f"screen = spin(base)\nwin = 0{CASCADE}win += 1000 * count(screen, 'S')"
    game = slot(script, TUMBLING | {"weights": weights})
    use("machine code")
    monkeypatch.setattr(visits, "on_the_evaluator", refuse)
    assert counted(game) == every_stop.outcomes(game)


SMALL = {
    **TUMBLING,
    "reels": [list("AKQS"), list("KQAW"), list("QAK")],
    "rows": 2,
    "lines": [[1, 1, 1], [2, 2, 1]],
}
SMALL["pays"] = {"A": {"2": 1, "3": 20}, "K": {"3": 10}, "Q": {"3": F(1, 2)}, "S": {"1": 3}}
SPELLINGS = {
    "a multiplier that outlasts the spin": """
        win = roll([0, 1])
        times = roll([1, 5])
        screen = spin(base)
        falls = 0
        while falls < 3 and screen.line_win > 0:
            win += times * screen.line_win
            times = 2 * times + 1
            falls += 1
            screen = tumble(screen, screen.winners)
        win += 1000 * times
    """,
    "a multiplier that is tested": """
        win = 0
        times = roll([1, 2])
        screen = spin(base)
        while times < 4 and screen.line_win > 0:
            win += times * screen.line_win
            times += 1
            screen = tumble(screen, screen.winners)
    """,
    "reels chosen by a test": """
        if chance(0.25):
            screen = spin(base)
        else:
            screen = put(spin(base), "W", where(spin(one), "A"))
        screen = tumble(screen, screen.winners)
        win = screen.win
    """,
    "a draw among the tumbles": """
        screen = spin(base)
        win = 0
        falls = 0
        while falls < 2 and screen.line_win > 0:
            win += roll([1, 3]) * screen.line_win
            screen = tumble(screen, screen.winners)
            falls += 1
    """,
    "screens in a list": """
        first = spin(base)
        both = [first, put(first, "W", row(first, 1))]
        win = sum(each.win for each in both) + count(both[1], "A")
    """,
    "an earlier screen read in a cascade": """
        first = spin(one)
        screen = spin(base)
        screen = tumble(screen, screen.winners if count(first, "A") else where(screen, "Q"))
        win = screen.win
    """,
    "a function that is rolled": """
        def grown():
            screen = spin(base)
            return put(screen, "W", column(screen, where(screen, "W")))
        win = roll(grown).win
    """,
    "a fault that a test rules out": """
        screen = spin(base)
        reel = roll([0, 2])
        if reel > 0:
            screen = put(screen, "W", column(screen, reel))
        win = screen.win
    """,
    "coins that are kept by their counts": """
        screen = spin(base)
        win = screen.win
        left = 2
        while left > 0:
            empty = column(screen, [1, 2, 3]) - where(screen, ["A", "K", "Q", "B"])
            screen = reroll(screen, reveal, empty)
            left = 2 if len(empty & where(screen, "B")) > 0 else left - 1
        win += 100 * count(screen, "B") + 1000 * count(screen, "K") + screen.scatter_win
    """,
}
SPELLINGS["coins whose places matter"] = SPELLINGS["coins that are kept by their counts"].replace(
    'count(screen, "K")', 'len(where(screen, "B") & row(screen, 1))'
)
SPELLINGS["coins that are paid on lines"] = SPELLINGS["coins that are kept by their counts"].replace(
    "screen.scatter_win", 'put(screen, "A", where(screen, "B")).win'
)


@pytest.mark.parametrize("script", SPELLINGS.values(), ids=SPELLINGS)
def test_spellings(script):
    game = slot(
        script, SMALL, one={"reels": [["A", "K"]], "rows": 1, "lines": [[1]], "pays": {"A": {"1": 1}}}
    )
    assert counted(game) == every_stop.outcomes(game)


def test_a_full_screen_of_coins_is_rerolled_by_counts():
    """Each of 40 cells gets up to three tries at one chance in ten, so the coins are binomial."""
    reels = {"reels": [["-"]] * 8, "rows": 5, "lines": [[1] * 8], "pays": {"C": {"8": 1}}}
    script = """
        screen = spin(base)
        left = 3
        while left > 0:
            screen = reroll(screen, cell, where(screen, "-"))
            left -= 1
        win = count(screen, "C")
    """
    p = 1 - F(9, 10) ** 3
    expected = {k: comb(40, k) * p**k * (1 - p) ** (40 - k) for k in range(41)}
    assert counted(slot(script, reels, cell={"faces": {"C": 1, "-": 9}})) == expected


def ways_machines(count):
    machines = (random_reels(random.Random(seed), most_screens=100) for seed in range(20 * count))
    return [machine for machine in machines if machine["lines"] == "ways"][:count]


@pytest.mark.parametrize("base", ways_machines(12 * SCALE))
def test_ways_that_are_too_large_to_fold_keep_exact_moments(base, monkeypatch, use):
    use("folding")
    monkeypatch.setattr(outcomes, "_listed", refuse)
    game = slot("screen = spin(base)\nwin = screen.win * (1 + count(screen, 'B'))", base)
    expected, wager = every_stop.outcomes(game), oddsmith.analyze(game).wagers["spin"]
    mean = sum(win * p for win, p in expected.items())
    assert wager.rtp == mean
    assert wager.variance == sum((win - mean) ** 2 * p for win, p in expected.items())
    assert wager.hit_frequency == 1 - expected.get(0, 0)


def test_wins_that_keep_only_their_moments_have_no_bands(monkeypatch, use):
    use("folding")
    monkeypatch.setattr(outcomes, "_listed", refuse)
    result = oddsmith.analyze(
        slot("win = spin(base).line_win", SMALL | {"lines": "ways", "wilds_alone": False})
    )
    nothing, small, *_ = result.to_dict()["slots"]["spin"]["bands"]
    assert nothing["probability"] == pytest.approx(1 - result.wagers["spin"].hit_frequency)
    assert small["probability"] is None
    assert "too many different sizes" in small["notes"]["probability"]
    assert "no table of wins by size" in str(result)


def test_two_spins_that_keep_only_their_moments_are_independent(monkeypatch, use):
    use("folding")
    monkeypatch.setattr(outcomes, "_listed", refuse)
    ways = SMALL | {"lines": "ways", "wilds_alone": False}
    game = slot("win = spin(base).line_win + 2 * spin(base).line_win", ways)
    expected = every_stop.outcomes(game)
    mean = sum(win * p for win, p in expected.items())
    variance = sum((win - mean) ** 2 * p for win, p in expected.items())
    assert oddsmith.analyze(game).wagers["spin"].variance == variance


@pytest.fixture
def visited(monkeypatch, use):
    """A list that gains an item at each visit of the stops."""
    use("visiting")
    made, plain = [], visits.on_the_evaluator
    monkeypatch.setattr(visits, "on_the_evaluator", lambda *given: made.append(1) or plain(*given))
    return made


def test_spins_that_tumble_alike_share_one_visit(visited):
    script = """
        win = 0
        first = spin(base)
        falls = 0
        while falls < 3 and first.line_win > 0:
            win += first.line_win
            first = tumble(first, first.winners)
            falls += 1
        if count(first, "S") > 0:
            again = spin(base)
            turn = 0
            while turn < 3 and again.line_win > 0:
                win += (turn + 2) * again.line_win
                again = tumble(again, again.winners)
                turn += 1
    """
    game = slot(script, SMALL)
    assert counted(game) == every_stop.outcomes(game)
    assert len(visited) == 1


def test_the_values_of_a_multiplier_with_a_top_share_one_visit(visited):
    script = """
        win = 0
        times = roll([1, 2, 3, 4])
        screen = spin(base)
        falls = 0
        while falls < 3 and screen.line_win > 0:
            win += times * screen.line_win
            times = min(times + 1, 4)
            screen = tumble(screen, screen.winners)
            falls += 1
    """
    game = slot(script, SMALL)
    assert counted(game) == every_stop.outcomes(game)
    assert len(visited) == 1


@pytest.mark.parametrize("cap", [2, 20, 39])
def test_a_cap_on_a_win_that_keeps_only_its_moments_has_true_bounds(cap, monkeypatch, use):
    use("folding")
    monkeypatch.setattr(outcomes, "_listed", refuse)
    ways = SMALL | {"lines": "ways", "wilds_alone": False}
    game = slot(f"whole = spin(base).line_win\nwin = min(whole, {cap})", ways)
    wager = oddsmith.analyze(game).wagers["spin"]
    capped, whole = (sum(x * p for x, p in every_stop.outcomes(game, of).items()) for of in ("win", "whole"))
    bounds = wager.rtp or wager.bounds["rtp"]
    assert bounds.low <= capped <= bounds.high <= whole


@pytest.mark.parametrize("seed", range(4 * SCALE))
def test_a_fold_that_is_refused_gives_way_to_a_visit(seed, monkeypatch, use):
    rng = random.Random(seed)
    base = random_reels(rng, most_screens=24)
    base |= {"wilds_alone": False} if base["lines"] == "ways" else {}
    game = slot(branching_script(rng, len(base["reels"])), base)
    use("folding")
    monkeypatch.setattr(visits, "_WORTH_COMPILING", 0)
    monkeypatch.setattr(outcomes, "_listed", refuse)
    monkeypatch.setattr(outcomes, "_by_moments", lambda windows: totals(windows.paid_by, windows.results))
    assert counted(game) == every_stop.outcomes(game)


def test_a_growing_multiplier_in_a_cascade_keeps_exact_moments(monkeypatch):
    """With three spins that never retrigger, the moments follow from those of one spin, by recursion."""
    monkeypatch.setattr("oddsmith.exact.reels.sums._MOST_ROWS", 0)
    monkeypatch.setattr("oddsmith.exact.reels.sums._FEW_VALUES", 6)
    one_spin = """
screen = spin(base)
while screen.line_win > 0:
    win += times * screen.line_win
    won += screen.line_win
    screen = tumble(screen, screen.winners)
    times += 1"""
    base = TUMBLING | {"reels": [strip[:6] for strip in TUMBLING["reels"]]}
    start = "win = 0\nwon = 0\ntimes = 0"
    spin = every_stop.outcomes(slot(start + one_spin, base), "(won, win, times)")
    # Sums over the cases with each multiplier: of their chance, and of that times the total and its square.
    sums = {1: (F(1), 0, 0)}
    for _ in range(3):
        after = {}
        for times, (p, first, second) in sums.items():
            for (won, extra, falls), q in spin.items():
                gain, (a, b, c) = times * won + extra, after.get(times + falls, (0, 0, 0))
                more = second + 2 * gain * first + gain**2 * p
                after[times + falls] = a + q * p, b + q * (first + gain * p), c + q * more
        sums = after
    _, mean, square = map(sum, zip(*sums.values(), strict=True))
    script = "win = 0\nwon = 0\ntimes = 1\nleft = 3\nwhile left > 0:\n    left -= 1" + textwrap.indent(
        one_spin, "    "
    )
    wager = oddsmith.analyze(every_stop.game_of(base, script)).wagers["spin"]
    assert (wager.rtp, wager.variance) == (mean, square - mean**2)


def test_a_growing_multiplier_in_cascades_that_retrigger_has_an_exact_mean():
    """A spin with all that it leads to pays a × multiplier + b on average, and raises the multiplier by c."""
    one_spin = """
screen = spin(base)
while screen.line_win > 0:
    win += times * screen.line_win
    won += screen.line_win
    screen = tumble(screen, screen.winners)
    times += 1
more = count(screen, "S") >= 3"""
    base = TUMBLING | {"reels": [strip[:7] for strip in TUMBLING["reels"]]}
    start = "win = 0\nwon = 0\ntimes = 0"
    spin = every_stop.outcomes(slot(start + one_spin, base), "(won, win, times, more, times * more)")
    won, extra, falls, p, falls_before_more = (sum(x[i] * q for x, q in spin.items()) for i in range(5))
    a, c = won / (1 - 2 * p), falls / (1 - 2 * p)
    b = (extra + 2 * falls_before_more * a + p * c * a) / (1 - 2 * p)
    passes = textwrap.indent(f"{one_spin}\nleft += 1 if more else -1", "    ")
    game = every_stop.game_of(base, f"{start}\nleft = 1\nwhile left > 0:{passes}")
    assert p > 0
    assert (
        oddsmith.analyze(oddsmith.load(game, limits=oddsmith.Limits(steps=3 * 10**6))).wagers["spin"].rtp == b
    )


@pytest.mark.parametrize("seed", range(16 * SCALE))
def test_the_table_of_wins_counts_every_hit(seed):
    base = random_reels(random.Random(seed))
    game = slot("screen = spin(base)\nwin = screen.win", base)
    reels = oddsmith.analyze(game, measure="win").reels["base"]
    assert reels.mean == sum(win * p for win, p in every_stop.outcomes(game).items())


@pytest.mark.parametrize("method", ["visiting", "machine code", "listing"])
def test_a_cascade_that_never_ends_names_its_stops(method, use):
    """Only where all three reels stop level do they win, and then they go on winning."""
    pays = {symbol: {"3": 1} for symbol in "AKQ"}
    level = {"reels": [list("AKQ")] * 3, "rows": 1, "lines": [[1, 1, 1]], "pays": pays}
    use(method)
    with pytest.raises(oddsmith.GameError, match=r'never end from the stops (\d), \1, \1 of "base"'):
        oddsmith.analyze(slot(f"screen = spin(base)\nwin = 0{CASCADE}", level))


def test_a_cascade_that_never_repeats_is_refused_by_its_own_limit():
    """The one screen always wins, so the cascade goes on until 60 is won."""
    script = f"screen = spin(base)\nwin = 0{CASCADE}".replace("> 0:", "> 0 and win < 60:")
    game = slot(script, {"reels": [["A"]] * 2, "rows": 1, "lines": [[1, 1]], "pays": {"A": {"2": 1}}})
    with pytest.raises(oddsmith.LimitError, match=r"(?s)never end from the stops 1, 1 .*tumbles="):
        counted(oddsmith.load(game, limits=oddsmith.Limits(tumbles=59)))
    assert counted(oddsmith.load(game, limits=oddsmith.Limits(tumbles=60))) == {60: 1}


def test_a_wild_where_ways_start_is_a_fault_only_if_it_is_paid():
    ways = {"reels": [list("AKQ")] * 3, "rows": 1, "lines": "ways", "wild": "W", "pays": {"A": {"3": 5}}}
    script = "s = spin(base)\ns = put(s, 'W', where(s, 'K'))\nwin = 0\nif {}:\n    win = s.win"
    guarded = slot(script.format("len(where(s, 'W') & column(s, 1)) == 0"), ways)
    assert counted(guarded) == {5: F(4, 27), 0: F(23, 27)}
    with pytest.raises(oddsmith.GameError, match="wilds_alone"):
        counted(slot(script.format("count(s, 'A') > 0"), ways))


def test_too_many_stops_are_refused_before_they_are_visited():
    rng = random.Random(0)
    strips = [rng.choices("ABCDEFG", k=100) for _ in range(6)]
    clusters = {"reels": strips, "rows": 5, "lines": "clusters", "pays": {s: {"6": 1} for s in "ABCDEFG"}}
    with pytest.raises(oddsmith.LimitError, match=r"(?s)visiting the stops .*simulate"):
        oddsmith.analyze(slot(f"screen = spin(base)\nwin = 0{CASCADE}", clusters))


def test_the_table_of_wins_says_when_the_script_changes_the_screen():
    changed = oddsmith.analyze(slot("screen = spin(base)\nwin = put(screen, 'W', row(screen, 1)).win", SMALL))
    assert "unchanged screen" in str(changed)
    assert "before the script changes it" in changed.to_dict()["reels"]["base"]["notes"]["wins"]
    assert "unchanged screen" not in str(oddsmith.analyze(slot("win = spin(base).win", SMALL)))


def test_with_weights_the_cycle_is_the_product_of_their_totals():
    """The line is the second row, so an A is on it when the stop before it comes up: 3 in 6, and 4 in 5."""
    reels = {"reels": [list("xAy"), list("Ax")], "rows": 2, "lines": [[2, 2]], "pays": {"A": {"2": 10}}}
    found = oddsmith.analyze(slot("win = spin(base).win", reels | {"weights": [[3, 2, 1], [1, 4]]})).reels[
        "base"
    ]
    assert (found.cycle, found.wins[0].hits, found.mean) == (30, 12, 4)


def test_sticky_wilds_that_are_too_many_are_refused_after_a_few_counts(monkeypatch):
    """One spin leaves any of 64 areas stuck."""
    areas, fold = set(), outcomes._folded
    monkeypatch.setattr(outcomes, "_folded", lambda *given: areas.update(given[2].values()) or fold(*given))
    script = """
    stuck, win = where(spin(base), []), 0
    for i in range(50):
        screen = put(spin(base), "W", stuck)
        stuck = where(screen, "W")
        win += screen.win
    """
    wager = {"stake": 1, "pays": [{"when": "win > 0", "prize": "win"}]}
    machine = TUMBLING | {"reels": ["A K Q S K Q J A", *["K Q J A W Q S K J"] * 3]}
    game = {"round": textwrap.dedent(script), "equipment": {"base": machine}, "wagers": {"spin": wager}}
    with pytest.raises(oddsmith.LimitError, match=r'(?s)too large to solve.*"stuck".*use simulate'):
        oddsmith.analyze(oddsmith.load(game, limits=oddsmith.Limits(steps=1_000_000)))
    assert len(areas) <= 8


CAPPED_IN_ITS_TEST = """
screen = spin(base)
win, spins = screen.win, 3 * (count(screen, "S") >= 2)
while spins > 0 and win < CAP:
    screen = spin(base)
    win += screen.win
    spins += 1 if count(screen, "S") >= 2 else -1
"""
SMALL_SLOT = {
    "reels": [list("AKQSKQAJJJJJJJJJ")] * 3,
    "rows": 2,
    "lines": [[1, 1, 1], [2, 2, 2], [1, 2, 1]],
    "scatter": "S",
    "pays": {"A": {"2": 3, "3": 17}, "K": {"2": 2, "3": 11}, "Q": {"3": 7}, "S": {"3": 5}},
}


def capped_in_its_test(cap, **limits):
    wagers = {"spin": {"pays": [{"when": "win > 0", "prize": "win"}]}}
    game = {
        "round": CAPPED_IN_ITS_TEST.replace("CAP", cap),
        "equipment": {"base": SMALL_SLOT},
        "wagers": wagers,
    }
    return oddsmith.load(game, limits=oddsmith.Limits(**limits))


def test_the_ranges_of_an_unsolved_loop_are_not_sought_without_end(monkeypatch):
    """Each win of the first spin starts the loop anew. At a 25th of the steps each, a quarter pays for 6."""
    tried, found, ranges = Counter(), Counter(), unsolved.ranges_at_exits

    def costly(passes, start):
        tried[passes] += 1
        meter().spend(meter().limits.steps // 25)
        found[passes] += 1
        return ranges(passes, start)

    monkeypatch.setattr(unsolved, "ranges_at_exits", costly)
    script = CAPPED_IN_ITS_TEST.replace("CAP", "300").replace("while", "first = win\nwhile")
    machine = SMALL_SLOT | {"reels": [list("AAKKQSAKSQAS")] * 3}
    game = {"round": script, "equipment": {"base": machine}, "measures": {"free": "win - first"}}
    analysis = oddsmith.analyze(oddsmith.load(game, limits=oddsmith.Limits(steps=3_000_000)))
    assert max(found.values()) <= 6 < max(tried.values())
    assert "Cap a win after the loop" in analysis.warnings[0]


def test_rare_free_spins_that_can_be_neither_solved_nor_listed_are_bounded_by_a_cap_on_the_prize():
    """They come in under one round in 10^7, and then add from 0 to 300 to what the first spin pays."""
    script = CAPPED_IN_ITS_TEST.replace("CAP", "300").replace("3 * (", "3 * chance(1 / 10**7) * (")
    wagers = {"spin": {"pays": [{"when": "win > 0", "prize": "min(win, 300)"}]}}
    game = {"round": script, "equipment": {"base": SMALL_SLOT}, "wagers": wagers}
    screens = [every_stop.screen_at(SMALL_SLOT, stops) for stops in every_stop.every_stop(SMALL_SLOT)]
    first = sum(every_stop.win(SMALL_SLOT, screen) for screen in screens) / len(screens)
    found = oddsmith.analyze(oddsmith.load(game, limits=oddsmith.Limits(steps=3_000_000)))
    assert "too large to solve" in found.warnings[0]
    assert float(found.wagers["spin"].rtp) == pytest.approx(first, abs=300 / 10**7)


def test_free_spins_that_are_too_many_to_solve_may_still_be_listed():
    """A free spin and all that it leads to win nothing with a chance q = last + again × q²."""
    screens = [every_stop.screen_at(SMALL_SLOT, stops) for stops in every_stop.every_stop(SMALL_SLOT)]
    losing = [every_stop.count(x, "S") >= 2 for x in screens if not every_stop.win(SMALL_SLOT, x)]
    last, again = (losing.count(each) / len(screens) for each in (False, True))
    q = (1 - (1 - 4 * last * again) ** 0.5) / (2 * again)
    found = oddsmith.analyze(capped_in_its_test("10**6", loop_states=700))
    assert "too large to solve" in found.warnings[0]
    assert float(found.wagers["spin"].p_lose) == pytest.approx(last + again * q**3, rel=1e-6)
