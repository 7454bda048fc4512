"""Lazy draws and digests of growing lists, each on and off, against the naive interpreter and formulas."""

import os
import random
import re
from collections import Counter
from fractions import Fraction as F  # noqa: N817
from math import comb, perm

import pytest
import random_scripts
from brute_force import Equipment, Interpreter
from helpers import DECK, chances, measure, wager
from random_scripts import options

import oddsmith
from oddsmith.exact.engine import Engine
from oddsmith.exact.lazy.step import LazyStep
from oddsmith.exact.rewrite import fusion, lazy_blocks

SCALE = int(os.environ.get("ODDSMITH_TEST_SCALE", "1"))
BAG = {"bag": {"faces": [0, 1, 1]}}
CONSTANTS = random_scripts.CONSTANTS | {"bag": Equipment([0, 1, 1])}
PLAY_ERRORS = (ArithmeticError, LookupError, TypeError, ValueError)

# <G> is a group, <L> a list, <N> a number, <T> a test, <F> a face and <I> a position.
DRAWS = options("""
    a, b, s = roll(d3, 2), roll(d3, 3), roll(d2)
    a, b, s = roll(urn, 3), roll(d2, 2), deal(urn)
    a, s, b = deal(urn, 2), deal(urn), deal(urn, 2)
    s, a, b = deal(pack).points, deal(pack, 2).points, [c.rank - 12 for c in deal(pack, 1)]
    a, b, s = join(deal(urn), deal(urn), deal(urn)), roll(long_die, 2), roll(d2)
    a, s = roll(d3, 2), roll(d2) | b = roll(d3, count(a, 1) + s - 1)
    a, s = roll(d2, 2), roll(d2) | b = join(roll(d2, sum(a) - 2), roll(d3))
    s = roll(d3) - 1 | a, b = roll(d3, s), roll([0, 2, 2], 2)
""")
FORMS = {
    "F": options("0; 1; 2; 3; s"),
    "I": options("0; 0; 1; -1; -1; -2"),
    "G": options("""
        a; a; a; b; b; b; join(<G>, <G>); join(<G>, <N>); highest(<G>, 2); lowest(<G>, 2); join(<L>)
        [x for x in <G> if x > <F>]; [x % 2 for x in <G>]; [3 - x for x in <G>]; (<G> if <T> else <G>)
        [x for x in <G> if x in <G>]; [x * y for x in <G> for y in b]; [x + <N> for x in <G>]
    """),
    "L": options("""
        sorted(<G>); sorted(<G>); sorted(<G>); (<L> + [<N>]); pattern(<G>); [2 * x for x in <L>]
        [v for v in range(4) if count(<G>, v) > 0]; [count(<G>, v) for v in (1, 2, 3)]; (<L> if <T> else <L>)
        [x for x in <L> if x != <F>]; [x + y for x in <L> for y in (0, 1)]
    """),
    "N": options("""
        s; n; n; 1; <T>; (<N> + <N>); (<N> - <N>); (<N> * <N>); (<N> / 2); (<N> % 2); max(<N>, <N>)
        min(<N>, 2); (<N> if <T> else <N>); count(<G>, <F>); count(<G>, <F>); count(<G>, <N>); sum(<G>)
        len(<G>); len(<L>); prod(<G>); distinct(<G>); longest_run(<G>); sorted(<G>)[<I>]; <L>[<I>]; max(<G>)
        min(<L>); sum(<L>); sum(highest(<G>, 2)); sum(lowest(<L>, 1)); twice(<N>); spread(<G>); (6 / <N>)
        max(count(<G>, v) * v for v in range(1, 4)); sum(x > y for x in <G> for y in <G>); pays[<N>]
        sum(sorted(a)[i] > sorted(b)[i] for i in range(min(len(a), len(b)))); sum(2 // x for x in <G> if x)
    """),
    "T": options("""
        (<N> < <N>); (<N> >= <N>); (<N> == <N>); (<F> in <G>); (<N> in <L>); (<T> and <T>); (<T> or <T>)
        (not <T>); (<G> == <G>); (<L> < <L>); (<L> == <L>); (<L> <= (1, 2)); all(x > <F> for x in <G>)
        any(count(<G>, x) > 1 for x in <G>)
    """),
}
STATEMENTS = options("""
    n += <N>
    if <T>: |     n += 1 | elif <T>: |     n = <N>
    if <T>: |     n -= roll(d2)
    for v in range(1, 4): |     if count(<G>, v) > count(<G>, v): |         n = v |         break
    for v in <L>: |     if <T>: |         continue |     n = 2 * n + v
    for v in (1, 2): |     if <T>: |         a = join(a, v)
    for v in (1, 2): |     if deal(bag) and <T>: |         break | n += deal(bag)
    if <T>: |     shuffle(urn) |     n += sum(deal(urn, 4))
    i = 0 | while i < len(a) and sorted(a)[i] < <N>: |     i += 1 | n += i
""")
GROWING = options("""
    items += [roll(d3)]; items = [roll(d2)] + items; items += [len(items), n]; items = [n]
    items += sorted(roll(d2, 2)); items += [items[-1] + roll(d2)]; n += sum(items) % 2; n += 2 in items
""")
READS = options("""
    sum(items); count(items, 2); len(items); prod(items); max(items); min(x % 2 for x in items); items[0]
    items[-2]; items[1]; sum(highest(items, 2)); sum(lowest(items, n % 3)); distinct(items); pattern(items)
    longest_run(items); (n in items); count(items, n); len([x for x in items if x > 1]); sorted(items)
    2 * count(items, 1) - sum(items) * 3 + count(items, 2)
    any(x > 2 for x in items); all(x > n for x in items); sum(6 / (x - 3) for x in items)
""")


def filled(template, chooser, depth):
    leaves = {"G": "a", "L": "sorted(b)", "N": "s", "T": "(s > 1)", "F": "2", "I": "0"}

    def form(slot):
        return filled(chooser.choice(FORMS[slot[1]]), chooser, depth - 1) if depth else leaves[slot[1]]

    return re.sub(r"<(\w)>", form, template)


def pool_script(seed):
    chooser = random.Random(seed)
    lines = [chooser.choice(DRAWS), "n = 0", *chooser.sample(STATEMENTS, chooser.randint(0, 2))]
    script = filled("\n".join(lines).replace(" | ", "\n"), chooser, 2)
    return script, filled(chooser.choice(["n + <N>", "[n, <N>]", "n + <T>"]), chooser, 3)


def growing_script(seed):
    chooser = random.Random(seed)
    start = chooser.choice(["[1]", "[roll(d2), 2]", "sorted(roll(d2, 2))"])
    loop = chooser.choice(["for i in range(2):", "for i in range(roll(d2)):"])
    script = "\n    ".join([f"n, items = roll(d2), {start}\n{loop}", *chooser.sample(GROWING, 2)])
    if (kind := chooser.random()) < 0.2:
        script = f"n = roll(d2)\nitems = [{chooser.choice(['roll(d3)', 'deal(urn)'])} for i in range(3)]"
    elif kind < 0.45:
        script = f"n, items = roll(d2), roll(d3, 2)\n{loop}\n    items = join(items, roll(d3, n))"
    reads = [read for read in READS if "join" not in script or "items[" not in read]
    return script, f"[{', '.join(chooser.sample(reads, 2))}]"


def outcome(script, expression):
    sections = {"params": random_scripts.PARAMS, "equipment": random_scripts.EQUIPMENT | BAG}
    try:
        return chances(measure(script, expression, **sections))
    except oddsmith.GameError as error:
        return error


def agrees(script, expression, switch_on, switch_off):
    """Whether the script can be played, once the engine has given the truth both ways."""
    script = random_scripts.FUNCTIONS + script
    try:
        truth = Interpreter(CONSTANTS, 10**6).distributions(script, {"it": expression})["it"]
    except PLAY_ERRORS:
        truth = None
    for switch in (switch_on, switch_off):
        with pytest.MonkeyPatch.context() as patch:
            switch(patch)
            found = outcome(script, expression)
        assert found == truth if truth else isinstance(found, Exception), f"{expression} after\n{script}"
    return bool(truth)


def always_lazy(patch):
    for name, value in {"MANY": 2, "_FEW": 1, "_MOST_SUMS": 0}.items():
        patch.setattr(lazy_blocks, name, value)
    patch.setattr("oddsmith.exact.lazy.step._STEPS_PER_COMBINATION", 10**6)


def never_lazy(patch):
    patch.setattr(LazyStep, "leaving", lambda *_: None)


@pytest.mark.parametrize("batch", range(SCALE))
def test_random_questions_about_pools(batch, monkeypatch):
    seen, leaving = Counter(), LazyStep.leaving

    def counting(step, states):
        seen["lazy" if (found := leaving(step, states)) else "listed"] += 1
        return found

    monkeypatch.setattr(LazyStep, "leaving", counting)
    for seed in range(20 * batch, 20 * batch + 20):
        seen["played"] += agrees(*pool_script(seed), always_lazy, never_lazy)
    assert seen["played"] >= 6
    assert seen["lazy"] >= 6


@pytest.mark.parametrize("batch", range(SCALE))
def test_random_growing_lists(batch):
    def undigested(patch):
        patch.setattr(fusion, "with_lists_digested", lambda body: body)

    seeds = range(25 * batch, 25 * batch + 25)
    assert sum(agrees(*growing_script(seed), lambda _: None, undigested) for seed in seeds) >= 12


FEW_STATES = oddsmith.Limits(states=20_000, steps=20_000_000)
PAIRED = "a = sorted(roll(d6, 8))\nb = sorted(roll(d6, 8))\n"
CANCELLED = "action = roll(d6, 11)\ndanger = roll(d6, 11)\n"
EXTRA = " + max(0, count(action, 6) - count(danger, 6) - 1)"
SCORES = "def score():\n    return sum(highest(roll(d6, 4), 3))\n"


@pytest.mark.parametrize(
    ("script", "expression", "mean"),
    [
        (PAIRED, "sum(a[i] > b[i] for i in range(8))", F(287582032547, 117546246144)),
        (PAIRED, "len([i for i in range(1, 9) if b[-i] < a[-i]])", F(287582032547, 117546246144)),
        (
            PAIRED + "wins = 0\nfor i in range(len(a)):\n    if a[i] > b[i]:\n        wins += 1",
            "wins",
            F(287582032547, 117546246144),
        ),
        (
            CANCELLED,
            "max(v if count(action, v) > count(danger, v) else 0 for v in range(1, 7))" + EXTRA,
            F(1300338837448345, 257073640316928),
        ),
        (
            CANCELLED
            + "best = 0\nfor v in range(1, 7):\n    if count(action, v) > count(danger, v): best = v",
            "best" + EXTRA,
            F(1300338837448345, 257073640316928),
        ),
        (
            SCORES + "a = sorted(roll(score, 6))\nb = sorted(roll(score, 6))",
            "all(a[i] >= b[i] for i in range(6))",
            F(4701686587522549409131102629348356111, 22452257707354557240087211123792674816),
        ),
    ],
)
def test_opposed_pools(script, expression, mean):
    """The means are icepool's."""
    assert measure(script, expression, FEW_STATES).mean == mean


def test_the_ranks_that_two_hands_share():
    script = "a = deal(deck, 5)\nb = deal(deck, 5)"
    shared = "sum(count(a.rank, r) > 0 and count(b.rank, r) > 0 for r in range(2, 15))"
    both = 1 - 2 * F(comb(48, 5), comb(52, 5)) + F(comb(48, 10), comb(52, 10))
    assert measure(script, shared, FEW_STATES, equipment=DECK).mean == 13 * both


@pytest.mark.parametrize(
    ("ticket", "matches"),
    [
        ("[3, 17, 23, 38, 41, 49]", "sum([x in drawn for x in ticket])"),
        ("[3, 17, 23, 38, 41, 49]", "len([x for x in drawn if x in ticket])"),
        ("deal(slip, 6)", "sum(x in drawn for x in ticket)"),
    ],
)
def test_a_lottery_ticket(ticket, matches):
    script, equipment = f"drawn = deal(balls, 6)\nticket = {ticket}", {"faces": "1..49"}
    found = chances(measure(script, matches, equipment={"balls": equipment, "slip": equipment}))
    assert found == {k: F(comb(6, k) * comb(43, 6 - k), comb(49, 6)) for k in range(7)}


@pytest.mark.parametrize(("order", "top"), [("abcd", "qq and bj"), ("cadb", "bj and qq")])
def test_lucky_ladies_with_every_card_dealt_first(order, top):
    """The published house edge for six decks is 24.71%."""
    script = "".join(f"{name} = deal(shoe)\n" for name in order)
    script += "t = a.points + b.points\nbj = c.points + d.points == 21\n"
    script += "qq = a.rank == 12 and b.rank == 12 and a.suit == 'hearts' and b.suit == 'hearts'"
    suited = "t == 20 and a.suit == b.suit"
    odds = {top: 1000, "qq": 125, f"{suited} and a.rank == b.rank": 19, suited: 9, "t == 20": 4}
    shoe = {"decks": 6, "attributes": {"points": "11 if rank == 14 else min(rank, 10)"}}
    pays = [{"when": when, "odds": f"{to_one} to 1"} for when, to_one in odds.items()]
    assert wager(script, pays, {"equipment": {"shoe": shoe}}).house_edge == F(6379493, 25818598)


def test_cards_that_are_each_looked_at_in_their_own_way():
    """Nine cards are turned while calling "two" to "ten". The chance is by inclusion and exclusion."""
    script = "matches = 0\nfor called in range(2, 11):\n    matches += deal(deck).rank == called"
    none = sum(F((-4) ** k * comb(9, k), perm(52, k)) for k in range(10))
    assert measure(script, "matches == 0", FEW_STATES, equipment=DECK).mean == none


def test_pools_that_are_each_scored_and_then_compared():
    score = "max(count({0}, v) * 100 + v for v in range(1, 11))"
    a, b = (chances(measure(f"g = roll(d10, {n})", score.format("g"))) for n in (3, 9))
    wins = f"{score.format('a')} > {score.format('b')}"
    expected = sum(p * q for x, p in a.items() for y, q in b.items() if x > y)
    assert measure("a, b = roll(d10, 3), roll(d10, 9)", wins, FEW_STATES).mean == expected


def test_a_pool_whose_misses_are_rolled_again():
    script = "kept = [x for x in roll(d6, 20) if x >= 4]\nfinal = join(kept, roll(d6, 20 - len(kept)))"
    assert measure(script, "sorted(final)[-2] == 6", FEW_STATES).mean == 1 - F(3**20 + 20 * 3**19, 4**20)


@pytest.mark.parametrize("tosses", [20, 120])
def test_tosses_kept_in_a_list(tosses):
    script = f"s = []\nfor i in range({tosses}):\n    s = s + [roll(coin)]"
    found = chances(measure(script, "count(s, 'heads')", FEW_STATES))
    assert found == {k: F(comb(tosses, k), 2**tosses) for k in range(tosses + 1)}


@pytest.mark.parametrize(
    "script",
    [
        "days = [roll(d365) for person in range(23)]",
        "days = []\nfor person in range(23):\n    day = roll(d365)\n    days += [day]",
        "days = join()\nfor person in range(23):\n    days = join(days, roll(d365))",
    ],
)
def test_birthdays_one_at_a_time(script):
    assert measure(script, "distinct(days) == len(days)", FEW_STATES).mean == F(perm(365, 23), 365**23)


def test_a_list_whose_order_is_read_is_no_pool():
    assert measure("x = [roll(d6) for i in range(3)]", "x[0] + max(x)").mean == F(7, 2) + F(119, 24)


def test_an_endless_list_that_is_only_summed():
    script = "throws = [roll(d6)]\nwhile throws[-1] == 6:\n    throws += [roll(d6)]"
    assert measure(script, "sum(throws)").mean == F(21, 5)


def test_a_fault_among_lazy_draws_is_shown_where_it_is():
    with pytest.raises(oddsmith.GameError, match=r"(?s)division by zero.*1 / \(a\[0\] - b\[7\] \+ 5\)"):
        measure(PAIRED + "x = 1 / (a[0] - b[7] + 5)", "x", FEW_STATES)


def test_lazy_draws_keep_to_the_limit_on_states():
    """The result has only two values, but on the way there are many partial sums."""
    with pytest.raises(oddsmith.LimitError, match=r"past the limit of 50\b"):
        measure(PAIRED, "sum(a[i] * b[i] for i in range(8)) % 2", oddsmith.Limits(states=50))


@pytest.mark.parametrize(
    ("script", "mean"),
    [
        ("a, b = sorted(roll(d6, 7)), sorted(roll(d6, 7))\nx = roll(a)\ny = roll(b)", 7),
        ("a, b = sorted(roll(d2, 3000)), sorted(roll(d3, 4))\nx = min(a[0], 1)\ny = roll(b)", 3),
        (
            "p, q = roll(d150), roll(d150)\na = sorted(roll(d6, 11))\nx = p % 2\ny = q + 1\nx += a[5]",
            F(161, 2),
        ),
    ],
)
def test_independent_draws_stay_apart_where_they_are_listed(script, mean):
    assert measure(script, "x + y", FEW_STATES).mean == mean


def test_a_hand_of_which_only_the_ranks_are_listed_is_not_worth_lazy_draws(monkeypatch):
    monkeypatch.delattr(LazyStep, "leaving")
    royal = "sorted(hand.rank) == (12, 13, 14) and distinct(hand.suit) == 1"
    assert measure("hand = deal(deck, 3)", royal, equipment=DECK).mean == F(4, comb(52, 3))


def test_the_lower_of_two_dice_with_very_many_faces():
    assert measure("a = sorted(roll(d4500, 2))", "a[0]").mean == F(4501 * 9001, 6 * 4500)


def test_a_residual_too_deep_to_follow_is_listed(monkeypatch):
    def too_deep(*_):
        raise RecursionError

    monkeypatch.setattr("oddsmith.exact.lazy.reveals.Revealer.count", too_deep)
    assert measure("a = sorted(roll(d6, 11))", "a[5]").mean == F(7, 2)


def test_dice_far_too_large_for_lazy_draws_are_refused_before_they_fill_the_memory():
    with pytest.raises(oddsmith.LimitError, match="must be listed"):
        measure("a = sorted(roll(d40000, 3))", "a[1]", oddsmith.Limits(steps=20_000_000, memory=300))


@pytest.mark.parametrize(("start", "read"), [("0, 1", "a"), ("[], [2]", "len(a)")])
def test_many_swaps_that_each_depend_on_the_dice(start, read):
    """There is a swap for each die that shows 1 to 10, and an odd number of those is as likely as not."""
    swap = "if count(g, {}) > {}:\n    c = a\n    a = b\n    b = c\n"
    swaps = "".join(swap.format(face, copies) for face in range(1, 11) for copies in range(4))
    assert measure(f"a, b = {start}\ng = roll(d20, 4)\n{swaps}", read).mean == F(1, 2)


def test_questions_share_what_comes_before_their_lazy_draws(monkeypatch):
    openings, run = [], Engine._run_opening
    monkeypatch.setattr(Engine, "_run_opening", lambda *given: openings.append(given[1]) or run(*given))
    script = "s = sum(roll(d6, 2))\na = sorted(deal(balls, 7))"
    game = {"round": script, "equipment": {"balls": {"faces": "1..23"}}}
    found = oddsmith.analyze(game | {"measures": {f"m{i}": f"a[{i}] + s" for i in range(3)}})
    assert [each.mean for each in found.measures.values()] == [3 + 7, 6 + 7, 9 + 7]
    assert len([opening for opening in openings if opening]) == 1


def test_a_pool_that_turns_out_to_be_small_is_listed(monkeypatch):
    """A function that is rolled like a die is guessed to have many faces, and this one has two."""
    found, leaving = [], LazyStep.leaving
    monkeypatch.setattr(LazyStep, "leaving", lambda *given: found.append(leaving(*given)))
    script = "def toss():\n    return roll(d2)\nt = roll(d100)\na = sorted(roll(toss, 5))"
    assert measure(script, "t * a[2]").mean == F(101, 2) * F(3, 2)
    assert found == [None]
