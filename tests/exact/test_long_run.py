"""Games with state: the table of their rounds, and their long run, against the chains of `every_state`."""

import os
from collections import Counter
from fractions import Fraction

import every_state
import pytest
from helpers import chances, covers

import oddsmith
from oddsmith.exact.state.rounds import Rounds
from oddsmith.model.game import program_of

SEEDS = range(30 * int(os.environ.get("ODDSMITH_TEST_SCALE", "1")))


def game_of(script, net, state, **sections):
    return {"round": script, "state": state, "wagers": {"it": {"pays": [{"net": net}]}}, **sections}


def wager_of(game, **limits):
    return oddsmith.analyze(oddsmith.load(game, limits=oddsmith.Limits(**limits))).wagers["it"]


def floats(result):
    return {value: float(chance) for value, chance in chances(result).items()}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_game_has_the_long_run_of_its_chain(seed):
    game = every_state.random_game(seed)
    values, rate = every_state.long_run(game, game["measures"]["it"])
    analysis = oddsmith.analyze(game)
    wager = analysis.wagers["it"]
    assert floats(wager) == floats(analysis.measures["it"]) == pytest.approx(values, abs=1e-9)
    assert isinstance(wager.expected_value, Fraction)
    if wager.long_run_sd is None:
        assert rate is None
        assert any("sets of states" in warning for warning in analysis.warnings)
    elif rate is not None:  # State that the wager does not depend on may still have several classes.
        assert float(wager.long_run_sd) ** 2 == pytest.approx(rate, abs=1e-8)


@pytest.mark.parametrize(
    "script",
    [
        "secret = hidden(roll(d2))\nlook = choose([0], seeing=[secret * peek])\nguess = choose([1, 2])",
        "secret = hidden(roll(d2))\nif peek and secret == 1:\n    x = roll(d6)\nguess = choose([1, 2])",
        "burnt = deal(urn, peek)\nguess = choose([1, 2])\nsecret = deal(urn)",
    ],
)
def test_state_that_only_decides_what_the_player_sees(script):
    """In every other round the player learns the secret, though by nothing that the wager reads."""
    game = game_of(script + "\npeek = 1 - peek", "guess == secret", {"peek": 0})
    assert wager_of(game | {"equipment": {"urn": {"faces": [1, 2]}}}).expected_value == Fraction(3, 4)


def test_a_count_that_earns_a_glimpse_is_no_tally():
    script = (
        "secret = hidden(roll(d2))\nlook = choose([0], seeing=[secret * (n > 0)])\nguess = choose([1, 2])"
    )
    game = game_of(script + "\nn += 1", "guess == secret", {"n": 0})
    assert oddsmith.forecast(game, rounds=3, exact=True).player.mean_net == Fraction(1, 2) + 1 + 1


def test_a_choice_after_a_long_run_of_luck():
    script = "bet = choose([0, 1])\nwin = bet * (run == 40)\nrun = min(run + 1, 40) if chance(1/2) else 0"
    assert wager_of(game_of(script, "win", {"run": 0})).expected_value == Fraction(1, 2**40)


GLIMPSE = """
secret, card = hidden(roll(d2)), deal(urn)
look = choose([0], seeing=[secret * (card == 1)])
guess = choose([1, 2])
"""
"""One card of three shows the secret."""


def test_cards_that_differ_only_in_what_they_show():
    game = game_of(GLIMPSE, "guess == secret", {}, equipment={"urn": {"faces": [1, 2, 3], "refill_below": 1}})
    assert wager_of(game).expected_value == (1 + Fraction(1, 2) + Fraction(1, 2)) / 3
    game["equipment"] = {"urn": {"faces": [1, 2, 3]}}
    rows = oddsmith.analyze(game, removal="urn").wagers["it"].removal
    assert [row.expected_value for row in rows] == [Fraction(1, 2), Fraction(3, 4), Fraction(3, 4)]


def three_rounds(start, moves_of):
    paths = {(start, (), 0): Fraction(1)}
    for _ in range(3):
        before, paths = paths, Counter()
        for (state, results, won), chance in before.items():
            for after, result, gain, p in moves_of(state):
                paths[after, (*results, result), won + gain] += chance * p
    found = Counter()
    for (_, *seen), chance in paths.items():
        found[*seen] += chance
    return found


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_the_table_of_rounds_gives_every_path(seed):
    game = every_state.random_game(seed)
    program = program_of(oddsmith.load(game))
    rounds = Rounds(program, program.measures["it"].value, ["won"])

    def of_the_table(state):
        (moves,) = rounds.moves([state])
        return [(x.after, x.result, sum(x.gains), Fraction(w, moves.over)) for x, w in moves.ways.items()]

    def by_playing(state):
        moves = every_state.moves_from(game, state, game["measures"]["it"])
        return [(to, x, to[0][-1] - state[0][-1], p) for (to, x), p in moves.items()]

    assert three_rounds(rounds.start, of_the_table) == three_rounds(every_state.start_of(game), by_playing)


METERS = {
    "paid at a random time": (
        "m += 1\nwin = 0\nif roll(d2) == 1:\n    win = m\n    m = 3",
        "win - 2",
        {"m": 0},
    ),
    "fed at random, and paid by a tested count": (
        "win = 0\nif roll(d2) == 1:\n    m += 2\nn = (n + roll(d2)) % 3\nif n == 0 and roll(d3) > 1:\n"
        "    win = m\n    m = 0",
        "win if win > 0 else 0",
        {"m": 0, "n": 0},
    ),
    "tested against 0 in the script": (
        "win = m if roll(d2) == 1 else 0\nm += 1\nif win > 0:\n    m = 1",
        "2 * win",
        {"m": 4},
    ),
    "with a reserve that seeds it": (
        "m += 2\nspare += 1\nwin = 0\nif roll(d3) > 1:\n    win = m\n    m = spare\n    spare = 0",
        "win - spare",
        {"m": 0, "spare": 0},
    ),
    "two that are won apart": (
        "m += 1\nbig += 2\nx = roll(d3)\nwin = (m if x != 1 else 0) + (big if x != 2 else 0)\n"
        "m = m if x == 1 else 0\nbig = big if x == 2 else 5",
        "win",
        {"m": 0, "big": 5},
    ),
    "that falls": ("m -= 1\nif roll(d2) == 1:\n    m = 2", "m", {"m": 0}),
}


@pytest.mark.parametrize("name", METERS)
def test_a_meter_has_exact_moments(name):
    script, net, state = METERS[name]
    wager = wager_of(game := game_of(script, net, state), steps=5_000_000)
    values, rate = every_state.after_many_rounds(game, net, 40)
    mean = sum(x * p for x, p in values.items())
    assert {type(wager.expected_value), type(wager.variance)} == {Fraction}
    assert float(wager.expected_value) == pytest.approx(mean, rel=1e-5)
    assert float(wager.variance) == pytest.approx(
        sum((x - mean) ** 2 * p for x, p in values.items()), rel=1e-4
    )
    assert float(wager.long_run_sd) ** 2 == pytest.approx(rate, rel=1e-3, abs=1e-8)
    if state.keys() <= {"m", "n"}:  # Several meters are listed only from rounds that reset them all.
        assert wager.unresolved < 1e-11
        listed = {row.value: float(row.probability) for row in wager.distribution[:5]}
        assert listed == pytest.approx({value: values[value] for value in listed}, abs=1e-6)


def test_the_rounds_of_a_meter_are_listed_value_by_value():
    script, net, state = METERS["with a reserve that seeds it"]
    program = program_of(oddsmith.load(game := game_of(script, net, state)))
    rounds, level = Rounds(program, program.wagers["it"].net), [0]
    for _ in range(4):
        for start, moves in zip(level, found := rounds.moves(level), strict=True):
            own = {
                ((tuple(rounds.values(x.after).values()), ()), x.result): Fraction(weight, moves.over)
                for x, weight in moves.ways.items()
            }
            assert own == every_state.moves_from(game, (tuple(rounds.values(start).values()), ()), net)
        level = list({move.after for moves in found for move in moves.ways})


def test_a_measure_may_test_a_meter():
    game = {"round": "m = 0 if chance(1/4) else m + 1", "state": {"m": 0}, "measures": {"high": "m >= 3"}}
    assert covers(oddsmith.analyze(game).measures["high"].mean, Fraction(27, 64))


def test_a_number_that_is_reset_in_time_is_plain_state():
    script = "pot += roll(d2)\nn = (n + 1) % 2\nwin = pot if n == 0 else 0\npot -= win"
    found = chances(wager_of(game_of(script, "win", {"pot": 0, "n": 0})))
    assert found == {0: Fraction(1, 2), 2: Fraction(1, 8), 3: Fraction(1, 4), 4: Fraction(1, 8)}


def test_several_closed_classes_are_weighted():
    game = game_of("if side == 0:\n    side = 1 if chance(1/3) else 2", "side", {"side": 0})
    analysis = oddsmith.analyze(game)
    assert chances(wager := analysis.wagers["it"]) == {1: Fraction(1, 3), 2: Fraction(2, 3)}
    assert wager.long_run_sd is None
    assert "2 sets of states" in analysis.warnings[0]


@pytest.mark.parametrize("up", [Fraction(1, 2), Fraction(1, 10**6)])
def test_a_long_cycle_is_solved_in_floats_with_true_bounds(up):
    """A walk between two walls has a geometric long run."""
    game = game_of(f"x = min(x + 1, 30) if chance({up}) else max(x - 1, 0)", "x", {"x": 0})
    exact, rough = wager_of(game), wager_of(game, cycle=10)
    weights = [(up / (1 - up)) ** x for x in range(31)]
    assert exact.expected_value == sum(x * weight for x, weight in enumerate(weights)) / sum(weights)
    assert isinstance(rough.expected_value, oddsmith.Approximate)
    assert covers(rough.expected_value, exact.expected_value)
    assert covers(rough.long_run_sd, Fraction(exact.long_run_sd), slack=1e-13)
    with pytest.raises(oddsmith.LimitError, match="in fractions"):
        oddsmith.analyze(oddsmith.load(game, limits=oddsmith.Limits(cycle=10)), exact=True)


def test_a_measure_of_a_tally_is_null():
    game = game_of("hit = chance(1/2)\nhits += hit", "hit", {"hits": 0}, measures={"hits": "hits >= 3"})
    analysis = oddsmith.analyze(game)
    assert analysis.wagers["it"].expected_value == Fraction(1, 2)
    assert analysis.to_dict()["measures"]["hits"]["mean"] is None
    assert "tally" in analysis.measures["hits"].notes["mean"]
    assert not analysis.warnings
    assert "hits: the long run does not apply" in str(analysis)


@pytest.mark.parametrize(
    ("script", "net"),
    [
        ("n += 1", "n"),
        ("n = n + 1 if chance(1/2) else 0\nwin = 0\nif n > 3:\n    win = 1", "win"),
        ("n = 2 * n + 1 if chance(1/2) else 0", "n"),
        ("n += roll(d2)\nwin = roll(d6) if n > 20 else 0", "win"),
        ("n += 1\nwin = n // 2 if chance(1/6) else 0\nn -= win\nif chance(1/2):\n    n += 1", "win"),
    ],
)
def test_other_endless_state_is_refused_by_name(script, net):
    with pytest.raises(oddsmith.LimitError, match='"n" can take endlessly many values'):
        wager_of(game_of(script, net, {"n": 0}))


def test_cards_that_cannot_be_told_apart_are_one_kind():
    deck = {"deck": {"decks": 1, "refill_below": 1}}
    wager = wager_of(
        game_of("red = deal(deck).color == 'red'", "2 * red - 1", {}, equipment=deck), loop_states=800
    )
    assert (wager.expected_value, wager.sd, wager.long_run_sd) == (0, 1, 0)


def test_a_deck_that_nothing_reads_can_still_run_out():
    urn = {"urn": {"faces": [1, 2, 3], "refill_below": 1}}
    with pytest.raises(oddsmith.GameError, match=r'(?s)"urn" can run out.*refill_below'):
        wager_of(game_of("burnt = deal(urn, 2)\nx = roll(d2)", "x", {}, equipment=urn))


def test_an_endless_loop_within_the_round():
    script = "n = 1\nwhile chance(1/2):\n    n += 1\ndouble = not double"
    wager = wager_of(game_of(script, "n * 2 if double else n", {"double": False}))
    assert wager.expected_value == 3
    assert wager.long_run_sd == pytest.approx(5**0.5)  # The variances are 2 and 8, in turn.


def test_the_player_knows_the_state():
    script = "guess = choose([0, 1])\nif chance(1/4):\n    side = 1 - side"
    assert wager_of(game_of(script, "guess == side", {"side": 0})).expected_value == Fraction(3, 4)


def test_the_player_knows_the_cards_that_are_gone():
    """Guessing each of two red and two black cards gets 17/6 right."""
    script, urn = "guess = choose([0, 1])\ncard = deal(urn)", {"faces": [0, 0, 1, 1], "refill_below": 1}
    game = game_of(script, "guess == card", {}, equipment={"urn": urn}, strategies={"one": {"guess": "1"}})
    assert wager_of(game).expected_value == Fraction(17, 24)
    hiding = game | {"round": f"burnt = hidden(deal(urn))\n{script}"}
    with pytest.raises(oddsmith.LimitError, match=r"(?s)--fresh.*strategy"):
        wager_of(hiding)
    assert oddsmith.analyze(oddsmith.load(hiding, strategy="one")).wagers["it"].expected_value == Fraction(
        1, 2
    )


def test_a_slot_with_a_meter_and_a_collection():
    """Each of 3 reels shows S one time in three. Two or more give a coin. The third coin wins the meter."""
    reels = {"reels": [["A", "S", "B"]] * 3, "rows": 1, "lines": [[1, 1, 1]], "pays": {"A": {3: 9}}}
    script = """
screen = spin(base)
meter += 1/2
win = screen.win
if count(screen, "S") >= 2:
    coins += 1
    if coins == 3:
        win += meter
        coins, meter = 0, 6
"""
    wager = wager_of(game_of(script, "win", {"coins": 0, "meter": 6}, equipment={"base": reels}))
    assert wager.expected_value == Fraction(9, 27) + Fraction(1, 2) + 6 * Fraction(7, 27) / 3
