"""Forecasts, audits and PAR sheets from a sample.

The game is a wheel whose chances are written here, under limits too low to count it. Experiments that need
many samples draw them with NumPy, in the sampler's place.
"""

import json
import math
import re
from fractions import Fraction

import numpy as np
import openpyxl
import pandas
import pytest
from growing_slot import GROWING, growing
from helpers import figure

import oddsmith
from oddsmith.model.game import Play
from oddsmith.presentation.charts.chart import description_of
from oddsmith.presentation.document import Note
from oddsmith.probability.distribution import Distribution, KnownFigures, Remainder
from oddsmith.probability.floats import sum_methods
from oddsmith.probability.sampled import Sampling
from oddsmith.probability.samples import Sample, chance_of
from oddsmith.questions.forecast.sampled import SampledSections
from oddsmith.questions.nets import sampled
from oddsmith.questions.nets.checked import checked_nets
from oddsmith.questions.report import many_rounds
from oddsmith.web import questions
from oddsmith.web.replies import Look
from oddsmith.web.source import HeldGame

WAYS = {0: 7_000, 1: 1_200, 2: 900, 5: 700, 10: 180, 50: 19, 400: 1}
PRIZES, CHANCES = np.array(list(WAYS)), np.array(list(WAYS.values())) / 10_000
RTP = float(PRIZES @ CHANCES)
VARIANCE = float(PRIZES**2 @ CHANCES) - RTP**2
WHEEL = {
    "name": "Wheel",
    "round": "win = roll(wheel)",
    "equipment": {"wheel": {"faces": WAYS}},
    "wagers": {"spin": {"pays": [{"label": "a win", "when": "win > 0", "prize": "win"}]}},
}
TIGHT = oddsmith.Limits(states=3)


@pytest.fixture(scope="module")
def wheel():
    return oddsmith.load(WHEEL, limits=TIGHT)


@pytest.fixture
def uncounted(monkeypatch):
    """The wheel under the usual limits, which a long log or a martingale needs, but refused a count."""

    def count(game, *others):
        if game.name == "Wheel":
            raise oddsmith.LimitError("too many states")
        return checked_nets(game, *others)

    monkeypatch.setattr(sampled, "checked_nets", count)
    return oddsmith.load(WHEEL)


@pytest.fixture
def by_numpy(monkeypatch):
    def played(game, name, request, at_least, warnings):
        return drawn(request.rounds, request.running.seed)

    monkeypatch.setattr(sampled, "_played", played)


def drawn(rounds, seed):
    counts = np.random.default_rng([seed, 7]).multinomial(rounds, CHANCES).tolist()
    seen = {prize - 1: count for prize, count in zip(WAYS, counts, strict=True) if count}
    return Sample(Distribution(seen, rounds), Sampling(rounds, seed))


def holds(found, truth):
    return found.low <= truth <= found.high


def total_of(rounds):
    """The chance of each total prize, by convolution."""
    once = np.bincount(PRIZES, CHANCES)
    return np.fft.irfft(np.fft.rfft(once, 2**15) ** rounds)


def log_of(prizes, stakes=1):
    return pandas.DataFrame({"stake": stakes * np.ones(len(prizes)), "payout": stakes * np.array(prizes)})


def audited(game, prizes, stakes=1, **options):
    return oddsmith.audit(game, log_of(prizes, stakes), last_row="round", **options)


# Intervals


def test_the_interval_of_a_chance_is_clopper_and_pearsons():
    found = chance_of(5, Sampling(20, 1))
    tails = [
        sum(math.comb(20, k) * p**k * (1 - p) ** (20 - k) for k in counts)
        for p, counts in [(found.low, range(5, 21)), (found.high, range(6))]
    ]
    assert tails == pytest.approx([0.025, 0.025])


def test_intervals_of_a_skewed_mean_and_variance_hold_the_truth_as_often_as_they_say():
    samples = [drawn(100_000, seed) for seed in range(1_000)]
    assert 930 <= sum(holds(x.mean, RTP - 1) for x in samples) <= 975
    assert 930 <= sum(holds(x.variance, VARIANCE) for x in samples) <= 985


# Forecasts


def test_a_forecast_says_in_every_form_that_it_is_sampled(wheel):
    result = oddsmith.forecast(wheel, rounds=20, bankroll=10, sample=20_000, seed=3)
    ahead, whole = result.player.p_ahead, result.to_dict()
    assert isinstance(ahead, oddsmith.Sampled)
    assert not isinstance(ahead, oddsmith.Approximate | float | Fraction)
    assert (whole["sample"], whole["error_bound"]) == ({"rounds": 20_000, "seed": 3}, None)
    for section in (whole["player"], whole["player"]["quantiles"], whole["house"]):
        numbers = {name for name, x in section.items() if isinstance(x, int | float)}
        assert numbers == set(section["sampled"])
        assert not {"exact", "bounds"} & section.keys()
    assert whole["player"]["sampled"]["p_ahead"] == {"low": ahead.low, "high": ahead.high, **whole["sample"]}
    assert "Sampled, from 20,000 rounds with the seed 3" in str(result)
    assert "no chance is off by" not in str(result)
    assert "too large to count, so it was sampled" in result.warnings[0]
    row = next(row for row in result.table("figures") if row["figure"] == "p_ahead")
    assert (row["value_sampled_low"], row["value_sampled_high"], row["sample_seed"]) == (
        ahead.low,
        ahead.high,
        3,
    )
    for row in result.table("distribution"):
        assert row["at_most_sampled_low"] <= row["at_most"] <= row["at_most_sampled_high"]
        assert "error_bound" not in row
    chart = description_of(result.plot())
    assert "(sampled)" in chart.title
    assert any("seed 3" in note for note in chart.notes)
    json.dumps(whole, allow_nan=False)


def test_the_workbench_samples_a_forecast(monkeypatch, wheel):
    monkeypatch.setattr(HeldGame, "game", lambda _: wheel)
    answer = questions.forecast(
        HeldGame.__new__(HeldGame), None, {"rounds": "1"}, Look(800, False), "2,000", "7"
    )
    notes = " ".join(block.get("text", "") for block in answer["blocks"])
    assert answer["is_sampled"]
    assert ("2,000 rounds with the seed 7" in notes, "box for Sample" in notes, "--" in notes) == (
        True,
        True,
        False,
    )


def test_a_seed_repeats_a_sample_and_a_countable_game_is_never_sampled(wheel):
    first, again, other = (oddsmith.forecast(wheel, rounds=2, sample=5_000, seed=x) for x in (1, 1, 2))
    assert first.to_dict() == again.to_dict()
    assert first.player.mean_net.value != other.player.mean_net.value
    counted = oddsmith.forecast(WHEEL, rounds=2, sample=5_000, seed=1)
    assert (counted.sample, counted.player.mean_net) == (None, pytest.approx(2 * (RTP - 1)))


@pytest.mark.parametrize(
    ("play", "truths"),
    [
        ({"rounds": 1}, {"player": -1, "house": 1}),
        ({"rounds": 1, "bankroll": 8, "staking": "25%"}, {"player": -2, "house": 2}),
        ({"rounds": "inf", "bankroll": 1, "target": 2}, {"player": -1, "house": 1}),
    ],
)
def test_a_quantile_in_doubt_between_two_values_has_both_in_its_interval(wheel, monkeypatch, play, truths):
    """If 50.1% of rounds lose, this sample with 48.9% is only 1.7 standard errors off."""
    seen = Distribution({-1: 2_445, 1: 2_555}, 5_000)
    monkeypatch.setattr(sampled, "_played", lambda *_: Sample(seen, Sampling(5_000, 1)))
    result = oddsmith.forecast(wheel, **play)
    for side, truth in truths.items():
        quantiles = getattr(result, side).quantiles
        assert (quantiles["0.5"].value, holds(quantiles["0.5"], truth)) == (-truth, True)
        assert quantiles["0.25"].low == quantiles["0.25"].high


def test_quantiles_of_one_round_hold_the_truth_where_the_shape_decides():
    """The mean hardly depends on whether the lowest of these values has more than a quarter."""
    chances, held = {-1: 0.252, 0: 0.738, 100: 0.01}, 0
    for seed in range(20):
        counts = np.random.default_rng(seed).multinomial(5_000, list(chances.values())).tolist()
        sample = Sample(Distribution(dict(zip(chances, counts, strict=True)), 5_000), Sampling(5_000, seed))
        plan = sampled.SampledNet(sample), Fraction(1), Play(rounds=1), []
        held += holds(SampledSections(*plan).fields("player", "median_net")["quantiles.0.25"], -1)
    assert held >= 19


def test_forecast_intervals_hold_the_truth(wheel, by_numpy):
    total = total_of(30)
    truths = {
        "player.p_ahead": total[31:].sum(),
        "player.p_even": total[30],
        "player.mean_net": 30 * (RTP - 1),
        "player.sd_net": (30 * VARIANCE) ** 0.5,
        "player.quantiles.0.95": int(total.cumsum().searchsorted(0.95)) - 30,
    }
    forecasts = [oddsmith.forecast(wheel, rounds=30, sample=100_000, seed=seed) for seed in range(10)]
    for name, truth in truths.items():
        assert sum(holds(figure(x, name), truth) for x in forecasts) >= 8, name
    assert all(x.player.p_ahead.high - x.player.p_ahead.low < 0.05 for x in forecasts)


def test_an_error_in_the_mean_grows_with_the_rounds(wheel, by_numpy):
    """After far more rounds than were sampled, even the side on which a player ends is in doubt."""
    player = oddsmith.forecast(wheel, rounds=10**7, sample=50_000, seed=1).player
    width = 2 * 1.96 * (VARIANCE / 50_000) ** 0.5 * 10**7
    assert 0.6 * width < player.median_net.high - player.median_net.low < 1.6 * width
    assert holds(player.median_net, 10**7 * (RTP - 1))
    assert (player.p_ahead.low, player.p_ahead.high) == (0, 1)


@pytest.mark.parametrize("staking", ["martingale", "2%"])
def test_other_stakings_are_forecast_from_a_sample(uncounted, by_numpy, staking):
    play = {"rounds": 2, "bankroll": 40, "staking": staking}
    found, truth = (
        oddsmith.forecast(uncounted, **play, sample=10**6, seed=1),
        oddsmith.forecast(WHEEL | {"name": "Counted"}, **play),
    )
    for name in ("player.p_ahead", "player.mean_wealth"):
        assert holds(figure(found, name), float(figure(truth, name)))
    assert found.growth.kelly_fraction is None


def test_what_a_sample_cannot_answer_is_refused(wheel):
    with pytest.raises(oddsmith.UsageError, match="Kelly fraction needs the exact chances"):
        oddsmith.forecast(wheel, bankroll=100, staking="kelly")
    with pytest.raises(oddsmith.LimitError, match="states"):
        oddsmith.forecast(wheel, exact=True)
    with pytest.raises(oddsmith.UsageError, match="a sample must have from 1,000"):
        oddsmith.forecast(wheel, sample=10)


def test_a_sample_that_one_round_sways_has_a_warning(wheel, by_numpy):
    seed = next(seed for seed in range(99) if drawn(10_000, seed).seen.weights.get(399) == 1)
    few, many = (oddsmith.forecast(wheel, rounds=1, sample=x, seed=seed) for x in (10_000, 10**7))
    assert ["one round made" in "".join(x.warnings) for x in (few, many)] == [True, False]


def with_rule(limits=TIGHT, **pay):
    """The wheel, with one more rule that has a chance of 1 in 100,000."""
    pays = [{"label": "rare", "when": "extra == 1", **pay}, *WHEEL["wagers"]["spin"]["pays"]]
    script = "win = roll(wheel)\nextra = roll(d1000) if chance(1/100) else 0"
    return oddsmith.load(WHEEL | {"round": script, "wagers": {"spin": {"pays": pays}}}, limits=limits)


def test_intervals_allow_for_a_jackpot_that_never_came_up(uncounted):
    result = oddsmith.forecast(with_rule(None, prize=10**6), rounds=3, sample=1_000, seed=1)
    assert holds(result.player.mean_net, 3 * (RTP - 1 + 10))
    assert result.player.p_ahead.high - result.player.p_ahead.low < 0.15
    assert all(
        x["at_most_sampled_high"] - x["at_most_sampled_low"] < 0.15 for x in result.table("distribution")
    )


def test_a_rule_that_never_came_up_and_cannot_be_allowed_for():
    result = oddsmith.forecast(with_rule(prize="1000 * win"), rounds=1, sample=1_000, seed=1)
    assert '"rare" never came up in the sample of "spin"' in result.warnings[1]
    with pytest.raises(oddsmith.UsageError, match="worst result in the pay table"):
        oddsmith.forecast(with_rule(net=-50), rounds=1, bankroll=20, sample=1_000, seed=1)


def test_a_counted_mean_is_not_forced_on_a_sample_that_lacks_the_top_award():
    """100,000 once in a million rounds adds 0.1 to the mean, and next to nothing to the chance of a win."""
    moments = KnownFigures(Fraction(1, 10), Fraction(10_001))
    counted = Distribution({}, 1, [Remainder(1, -1, math.inf)], moments)
    net = sampled.SampledNet(
        Sample(Distribution({-1: 5_000, 1: 5_000}, 10_000), Sampling(10_000, 1)), counted
    )
    assert holds(SampledSections(net, Fraction(1), Play(rounds=1), []).fields("player")["p_ahead"], 0.5)


def test_a_game_that_is_slow_to_play_gets_a_smaller_sample(wheel, monkeypatch):
    monkeypatch.setattr(sampled, "_TRIAL", -1)
    monkeypatch.setattr(sampled, "_PATIENCE", -1)
    result = oddsmith.forecast(wheel, rounds=1, seed=1)
    assert result.sample.rounds == 1_000
    assert "1,000 rounds were sampled, and not 10,000,000" in "".join(result.warnings)


def test_long_play_on_a_fine_lattice_holds_the_truth_by_way_of_a_grid(monkeypatch):
    """The stake is 100 and the prizes end in 1, so the rivals, and a sheet's estimates, are put on grids."""
    nets = {100 * prize + (prize > 0) - 100: ways for prize, ways in WAYS.items()}
    counts = np.random.default_rng(1).multinomial(10**6, CHANCES).tolist()
    sample = Sample(Distribution(dict(zip(nets, counts, strict=True)), 10**6), Sampling(10**6, 1))
    wealths, ruin = np.eye(1, 2_600, 500)[0], 0
    once = np.bincount([net + 100 for net in nets], CHANCES)[:2_600]
    for _ in range(25):
        wealths = np.convolve(wealths[100:], once)[:2_600]
        ruin += wealths[:100].sum()
    monkeypatch.setattr(many_rounds, "RUIN_ROUNDS", (25,))
    monkeypatch.setattr(many_rounds, "BANKROLLS", (5,))
    (row,) = many_rounds.FlatPlay(sampled.SampledNet(sample), Fraction(100)).ruin
    assert holds(row.p_ruin, ruin)
    assert row.p_ruin.high - row.p_ruin.low < 0.03


# Audits


def test_a_payout_that_was_not_sampled_is_not_impossible(uncounted):
    result = audited(
        uncounted, [0] * 700 + [1] * 120 + [2] * 90 + [5] * 70 + [10] * 19 + [77.5], sample=2_000, seed=1
    )
    assert (result.verdict, result.impossible_rounds) == ("consistent", 0)
    assert sum(row.count for row in result.prizes) == 1_000
    whole = result.to_dict()
    assert set(whole["sampled"]) == {"expected_net", "expected_rtp", "tolerance"}
    assert whole["prizes"][0]["sampled"]["expected_count"]["seed"] == 1
    assert "The game was sampled, for 2,000 rounds with the seed 1" in str(result)


def test_a_payout_with_no_stake_is_still_impossible(uncounted, by_numpy):
    assert audited(uncounted, [0, 0], sample=2_000).impossible_rounds == 0
    free = pandas.DataFrame({"stake": [1, 0, 1], "payout": [0, 5, 0]})
    assert oddsmith.audit(uncounted, free, sample=2_000).impossible_rounds == 1


@pytest.mark.parametrize(("rounds", "sample"), [(300, 100_000), (2_000, 1_000)])
def test_honest_logs_fail_no_more_often_than_stated(uncounted, by_numpy, rounds, sample):
    """With a sample smaller than the log, a test that took it for the game would fail most of them."""
    random, alarms = np.random.default_rng(1), 0
    for seed in range(30):
        prizes, stakes = random.choice(PRIZES, rounds, p=CHANCES), random.choice([1, 2, 5], rounds)
        found = audited(
            uncounted, prizes, stakes if seed % 2 else 1, sample=sample, seed=seed, confidence=0.8
        )
        alarms += found.verdict == "inconsistent"
    assert alarms <= 6


def test_a_shaved_game_is_caught(uncounted, by_numpy):
    prizes = np.random.default_rng(2).choice(PRIZES, 20_000, p=CHANCES)
    halved = audited(uncounted, np.where(prizes >= 10, prizes // 2, prizes), sample=10**6, seed=1)
    assert (halved.verdict, halved.rtp_p_value < 0.001, halved.impossible) == ("inconsistent", True, ())
    assert audited(uncounted, prizes, sample=10**6, seed=1).verdict == "consistent"


def test_a_wager_that_is_not_proportional_is_sampled_at_the_logs_one_stake():
    capped = WHEEL | {"wagers": {"spin": {"pays": [{"prize": "min(win * stake, 20)"}]}}}
    game = oddsmith.load(capped, limits=TIGHT)
    result = audited(game, [0, 0, 1], 10, sample=200_000, seed=1)
    assert holds(result.expected_rtp, float(np.minimum(PRIZES, 2) @ CHANCES))
    with pytest.raises(oddsmith.LimitError, match="only for a log of one stake"):
        audited(game, [0, 0], np.array([2, 10]))


# PAR sheets


@pytest.fixture
def short(monkeypatch):
    monkeypatch.setattr("oddsmith.questions.report.sections.simulation.drawn", lambda *_: Note(""))
    monkeypatch.setattr("oddsmith.questions.report.sections.charts._MOST_SAMPLED", 0)
    monkeypatch.setattr(many_rounds, "ROUNDS", (30,))
    monkeypatch.setattr(many_rounds, "RUIN_ROUNDS", (25,))
    monkeypatch.setattr(many_rounds, "BANKROLLS", (20,))


def test_a_sampled_sheet_holds_the_truth_and_says_what_it_is(wheel, short, tmp_path):
    report = oddsmith.report(wheel, rounds=400_000, seed=1, min_rtp="50%", max_top_odds=1e9)
    wager, counted = report.wagers["spin"], oddsmith.report(WHEEL, rounds=1).wagers["spin"]
    pairs = [
        (wager.rtp, RTP),
        (wager.volatility_index, 1.645 * VARIANCE**0.5),
        (wager.one_round.hit_frequency, 0.3),
        (wager.one_round.pays[0].prize, RTP / 0.3),
        (wager.one_round.bands[-1].rtp, 0.04),
        (wager.confidence[0].true_high, float(counted.confidence[0].true_high)),
        (wager.confidence[0].low, RTP - 1.645 * (VARIANCE / 30) ** 0.5),
        (wager.ruin[0].p_ruin, counted.ruin[0].p_ruin),
    ]
    for found, truth in pairs:
        assert abs(found.value - truth) <= found.high - found.low + 1e-12 < abs(truth)
    assert (report.verdict, wager.top_award, wager.one_round.greatest_prize_seen) == (
        "not checked",
        None,
        400,
    )
    assert [each.verdict for each in report.requirements] == ["met", "undecided"]
    assert report.to_dict()["wagers"]["spin"]["sampled"]["rtp"]["seed"] == 1
    assert "Cross-check: not checked" in str(report)

    report.save(tmp_path / "sheet.html")
    page = (tmp_path / "sheet.html").read_text("utf-8")
    shown = re.search(r"Return to player</td><td>~([\d.]+)%<small>([\d.]+)% to ([\d.]+)%", page)
    assert float(shown[2]) <= 100 * wager.rtp.low < float(shown[1]) < 100 * wager.rtp.high <= float(shown[3])
    assert "Sampled, from 400,000 rounds with the seed 1" in page
    report.save(tmp_path / "sheet.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "sheet.xlsx")["3 Wager spin"]
    cell = next(row[1] for row in sheet.rows if row[0].value == "Return to player")
    assert (cell.value, cell.number_format[:3]) == (pytest.approx(wager.rtp.value), '"~"')
    assert cell.offset(1).value == f"{shown[2]}% to {shown[3]}%"


def test_a_requirement_near_a_sampled_rtp_is_undecided(wheel, monkeypatch):
    monkeypatch.setattr(many_rounds, "ROUNDS", ())
    monkeypatch.setattr(many_rounds, "RUIN_ROUNDS", ())
    report = oddsmith.report(wheel, rounds=100_000, seed=2, min_rtp=RTP)
    assert (report.requirements[0].verdict, report.passed) == ("undecided", False)
    rare = WHEEL | {"round": "win = roll(wheel) * roll(d9999)"}
    rare["wagers"] = {"spin": {"pays": [{"when": "win == 400 * 9999", "prize": 10**8}]}}
    report = oddsmith.report(oddsmith.load(rare, limits=TIGHT), rounds=1_000, seed=1, min_rtp="90%")
    assert (report.wagers["spin"].rtp.value, report.requirements[0].verdict) == (0, "undecided")


def test_only_the_wagers_that_cannot_be_counted_are_sampled(short):
    side = {"side": {"pays": [{"when": "face == 2", "prize": 2}]}}
    game = WHEEL | {"round": "win = roll(wheel)\nface = roll(d2)", "wagers": WHEEL["wagers"] | side}
    report = oddsmith.report(oddsmith.load(game, limits=TIGHT), rounds=2_000, seed=1)
    assert (type(report.wagers["spin"].rtp), report.wagers["side"].rtp) == (oddsmith.Sampled, 1)
    assert [check.verdict for check in report.checks] == ["not checked", "agrees"]


def test_exact_moments_are_kept_and_only_the_rest_is_sampled(wheel, by_numpy, monkeypatch):
    mean, square = (Fraction(sum((x - 1) ** power * n for x, n in WAYS.items()), 10_000) for power in (1, 2))
    moments = Distribution({-1: 7}, 10, [Remainder(3, 0, math.inf)], KnownFigures(mean, square))
    monkeypatch.setattr(sampled, "checked_nets", lambda *_: {"spin": moments})
    player = oddsmith.forecast(wheel, rounds=10**4, sample=50_000, seed=1).player
    assert (player.mean_net, player.sd_net) == pytest.approx((10**4 * mean, 100 * VARIANCE**0.5))
    assert abs(player.median_net.value - 10**4 * mean) < 50 > player.median_net.high - player.median_net.low
    assert audited(wheel, [0, 1], sample=2_000).expected_rtp == mean + 1


def test_only_the_estimate_of_a_share_of_the_wealth_is_found_on_a_finer_grid(monkeypatch):
    sizes, blurred = [], sum_methods.by_blurring
    monkeypatch.setattr(sum_methods, "by_blurring", lambda *given: sizes.append(given[2]) or blurred(*given))
    slot = oddsmith.load("night-sky", limits=oddsmith.Limits(states=300, totals=2**17))
    oddsmith.forecast(slot, rounds=200, bankroll=2_000, staking="1%", sample=2_000, seed=1)
    assert sizes.count(2**17) <= 2 < sizes.count(2**16)


def test_the_counted_mean_of_a_sampled_wager_is_cross_checked(short):
    script = GROWING["round"].replace("sum([screen.win for i in range(times)])", "times * screen.win")
    report = oddsmith.report(growing(round=script), wager="spin", rounds=2_000, seed=1)
    (check,) = report.checks
    assert report.wagers["spin"].one_round
    assert (type(check.computed), check.verdict) == (Fraction, "agrees")
