"""A figure that is known too roughly to use is None or null, with its bounds beside it."""

import pickle
from decimal import Decimal
from fractions import Fraction

import pytest
from growing_slot import GROWING, HITS, growing, holds

import oddsmith
from oddsmith.presentation.bounds import Bounds
from oddsmith.presentation.estimates import within_tolerance
from oddsmith.presentation.numbers import Gauge, Money, percent
from oddsmith.presentation.records import record_fields
from oddsmith.probability.figures import Approximate, between


@pytest.fixture(scope="module")
def analysis():
    return oddsmith.analyze(growing())


def objects(json):
    if isinstance(json, dict):
        yield json
    for part in json.values() if isinstance(json, dict) else json if isinstance(json, list) else ():
        yield from objects(part)


def test_python_gives_none_and_the_bounds(analysis):
    wager, slot = analysis.wagers["spin"], analysis.slots["spin"]
    row = wager.distribution[0]
    for record, name, truth in [
        (wager, "hit_frequency", HITS),
        (wager.pays[0], "probability", HITS),
        (slot, "hit_one_in", 1 / HITS),
        (slot.bands[0], "probability", 1 - HITS),
        (row, "at_most", 1 - HITS),
        (pickle.loads(pickle.dumps(analysis.wagers["any"])), "rtp", 3 * HITS),
    ]:
        assert getattr(record, name) is None
        assert holds(record.bounds[name], truth)
        assert "lies between" in record.notes[name]


def test_json_and_csv_give_null_and_the_bounds(analysis):
    whole = analysis.to_dict()
    wager = whole["wagers"]["spin"]
    assert (wager["hit_frequency"], holds(wager["bounds"]["hit_frequency"], HITS)) == (None, True)
    bounded = [(x[name], *ends) for x in objects(whole) for name, ends in x.get("bounds", {}).items()]
    assert len(bounded) > 50
    assert [x for x in bounded if x[0] is not None and x[2] - x[1] > 0.02 * abs(x[0]) + 1e-9] == []
    for table, name, truth in [("wagers", "hit_frequency", HITS), ("distribution", "probability", 1 - HITS)]:
        row = analysis.table(table)[0]
        assert (row[name], holds((row[f"{name}_low"], row[f"{name}_high"]), truth)) == (None, True)


def test_people_are_shown_the_range_and_the_result_is_unchanged(analysis):
    assert "24% to 34%" in str(analysis)
    assert analysis.wagers["spin"].pays[0].probability is None


def test_the_rows_of_a_measure_are_printed_as_ranges():
    game = growing(wagers={}, measures={"hit": "win > 0"})
    assert "24% to 34%" in str(oddsmith.analyze(game)).splitlines()[4]


def test_a_forecast_has_the_bounds_too():
    forecast = oddsmith.forecast(growing(), wager="any", rounds=1, exact=True)
    assert (forecast.player.p_ahead, forecast.normal) == (None, None)
    assert holds(forecast.player.bounds["p_ahead"], HITS)
    assert holds(forecast.to_dict()["player"]["bounds"]["p_ahead"], HITS)


def test_wagers_whose_bounds_overlap_do_not_tie():
    """The first returns 3 × 85/252, which is over 1, and the second exactly 1."""
    wagers = {"even": {"pays": [{"net": 0}]}, "any": GROWING["wagers"]["any"]}
    comparison = oddsmith.compare(growing(3_000_000, wagers=wagers), wealth=100)
    assert (comparison.best_by_average, comparison.wagers["any"].expected_value) == (None, None)
    assert "no verdict" in str(comparison)


@pytest.mark.parametrize(
    ("name", "low", "high", "is_given"),
    [
        ("hit_frequency", "0.3851", "0.3856", False),
        ("hit_frequency", "0.3851", "0.38515", True),
        ("rtp", "0.96", "0.961", False),
        ("top_award_probability", "5e-8", "5e-6", False),
        ("probability", "1e-13", "1e-12", True),
        ("variance", "80", "81", True),
        ("variance", "80", "83", False),
        ("expected_value", "-1e-13", "1e-13", True),
    ],
)
def test_where_the_line_is_drawn(name, low, high, is_given):
    figure = between(Fraction(low), Fraction(high))
    assert record_fields(**{name: figure})[name] == (figure if is_given else None)


def test_a_narrow_range_has_enough_digits():
    assert percent(Bounds(Fraction("0.96312"), Fraction("0.96348")).figure) == "96.31% to 96.35%"


@pytest.mark.parametrize("show", ["p_win", "wagers.any.distribution.at_least.0", "player.p_ahead"])
def test_a_sweep_has_the_bounds_too(show):
    game = growing(params={"unused": 1}, wagers={"any": GROWING["wagers"]["any"]})
    sweep = oddsmith.sweep(game, vary={"unused": [1]}, show=show, rounds=1)
    (row,) = sweep.table("rows")
    assert (row["value"], sweep.rows[0].value) == (None, None)
    assert holds((row["value_low"], row["value_high"]), HITS)
    assert "24% to 34%" in str(sweep)


def test_a_figure_beside_a_sample_has_only_the_digits_that_its_bounds_support():
    gauge = Gauge(0.000_02, Money("$"))
    close, wide = between(Fraction("0.4311"), Fraction("0.4325")), between(Fraction("0.3"), Fraction("0.5"))
    assert (gauge.amount(Fraction("0.4318")), gauge.share(Fraction("0.4318"))) == ("$0.431800", "43.1800%")
    assert (gauge.amount(close), gauge.share(close)) == ("≈$0.432", "≈43.2%")
    assert (gauge.amount(-close), gauge.share(-close)) == ("≈−$0.432", "≈−43.2%")
    assert (gauge.amount(wide), gauge.share(wide)) == ("$0.30 to $0.50", "30% to 50%")


def test_the_range_in_a_note_is_rounded_outwards():
    rough = Approximate(Decimal("0.2"), Decimal("0.12349"), Decimal("0.30001"))
    assert "between 0.1234 and 0.3001." in within_tolerance({"p_ruin": rough}, "")["p_ruin"].reason
