"""The other commands on a small slot, against a count over every stop."""

import math
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from every_stop import game_of, screens_by, win

import oddsmith

STAKE, CYCLE = 2, 4 * 5 * 4
WAGERS = {"spin": {"stake": STAKE, "pays": [{"prize": "win"}], "parts": {"lines": "screen.line_win"}}}


def machine(a=10, k=4):
    return {
        "reels": [list("AKS-"), list("KWA-S"), list("A-KS")],
        "rows": 2,
        "lines": [[1, 1, 1], [2, 2, 2], [1, 2, 1]],
        "wild": {"W": 2},
        "scatter": "S",
        "pays": {"A": {"3": a}, "K": {"3": k}, "S": {"3": 3}},
    }


def chances(*pays):
    """{win: chance}"""
    own = machine(*pays)
    return {x: Fraction(n, CYCLE) for x, n in screens_by(own, lambda screen: win(own, screen)).items()}


def rtp(*pays):
    return sum(x * p for x, p in chances(*pays).items()) / STAKE


def volatility(*pays):
    return 1.645 * math.sqrt(
        sum(p * (Fraction(x, STAKE) - rtp(*pays)) ** 2 for x, p in chances(*pays).items())
    )


GAME = game_of(machine(), wagers=WAGERS)


def test_forecast():
    ends = Counter()
    for spins in product(chances().items(), repeat=3):
        ends[sum(x - STAKE for x, _ in spins)] += math.prod(p for _, p in spins)
    player = oddsmith.forecast(GAME, rounds=3, exact=True).player
    assert player.p_ahead == sum(p for net, p in ends.items() if net > 0)
    assert player.mean_net == sum(net * p for net, p in ends.items())


@pytest.mark.parametrize(
    ("show", "truth"),
    [
        ("rtp", rtp),
        ("parts.lines.rtp", lambda a: rtp(a) - rtp(0, 0)),
        ("volatility_index", lambda a: pytest.approx(volatility(a))),
        ("slots.spin.top_award", lambda a: max(chances(a))),
        ("slots.spin.bands.0.probability", lambda a: chances(a)[0]),
        ("reels.base.rtp", rtp),
        ("reels.base.wins.0.mean", lambda a: STAKE * (rtp(a, 0) - rtp(0, 0))),
    ],
)
def test_sweep(show, truth):
    rows = oddsmith.sweep(GAME, vary="base.pays.A.3=10,25", show=show).rows
    assert [row.value for row in rows] == [truth(10), truth(25)]


@pytest.mark.parametrize("show", ["volatility_index", "slots.six.z", "reels.base.rtp"])
def test_a_game_without_reels_has_no_such_figures(show):
    with pytest.raises(oddsmith.UsageError, match=r"depends on no spin|names none"):
        oddsmith.sweep("die-stall", vary="price=1,2", show=show)


def test_solve():
    assert rtp(oddsmith.solve(GAME, "base.pays.A.3", edge="4%").value) == Fraction(96, 100)
    least = oddsmith.solve(GAME, "base.pays.A.3", until="volatility_index >= 8").value
    assert volatility(least - 1) < 8 <= volatility(least)


def test_design_frees_every_pay_of_the_reels():
    result = oddsmith.design(GAME, free="base.pays", rtp="95%..97%")
    assert [change.param for change in result.changes] == [f"base.pays.{x}.3" for x in "AKS"]
    own = machine() | {"pays": result.params["base"]["pays"]}
    paid = sum(x * n for x, n in screens_by(own, lambda screen: win(own, screen)).items())
    assert Fraction(95, 100) <= result.wager.rtp == Fraction(paid, CYCLE * STAKE) <= Fraction(97, 100)


def test_audit(tmp_path):
    cycle = "".join(f"{STAKE},{x}\n" * int(p * CYCLE) for x, p in chances().items())
    (log := tmp_path / "log.csv").write_text("stake,payout\n" + cycle)
    result = oddsmith.audit(GAME, log)
    assert (result.verdict, result.observed_rtp, result.expected_rtp) == ("consistent", rtp(), rtp())
    assert 1 not in chances()
    log.write_text(f"stake,payout\n{cycle}{STAKE},1\n")
    assert oddsmith.audit(GAME, log).impossible_rounds == 1


def test_play_that_goes_on_for_ever_is_noted_once():
    assert str(oddsmith.forecast("die-stall", rounds="inf", target=30)).count("for ever") == 1


def bars_of(chart):
    return [mark for mark in chart._description.panels[0].marks if hasattr(mark, "width")]


@pytest.mark.parametrize("step", [3, 7])
def test_a_rare_prize_off_the_usual_step_makes_no_false_spikes(step):
    prizes = {"x == 1": 1, "x > 900": step, "x > 500": 2 * step}
    pays = [{"when": when, "prize": prize} for when, prize in prizes.items()]
    game = {"round": "x = roll(d1000)", "wagers": {"it": {"stake": step, "pays": pays}}}
    drawn = bars_of(oddsmith.forecast(game, rounds=300).plot())
    drawn += bars_of(oddsmith.simulate(game, rounds=300, players=2000, seed=1).plot(chart="histogram"))
    assert [bars.width % step for bars in drawn] == [0, 0, 0]
