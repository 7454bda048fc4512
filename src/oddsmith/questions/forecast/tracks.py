"""The tracks of a forecast: their figures, and the sentences and tables that show them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction

from oddsmith.advice import Text
from oddsmith.errors import LimitError
from oddsmith.forecasting import players
from oddsmith.forecasting.endings import ExactTotal
from oddsmith.forecasting.outlooks import ADVICE, LEVELS, QUANTILES, Outlook, out_of_reach
from oddsmith.model.game import Measure
from oddsmith.model.values import Table
from oddsmith.presentation.document import Column, Grid, Note
from oddsmith.presentation.estimates import float_fields, within_tolerance
from oddsmith.presentation.json_form import Json
from oddsmith.presentation.numbers import Money, Shown, central, chance, counted, decimal, percent, read
from oddsmith.presentation.records import merged, record_fields
from oddsmith.presentation.rows import Rows
from oddsmith.probability.distribution import Distribution, Remainder
from oddsmith.probability.figures import Missing
from oddsmith.probability.floats.listings import FloatDistribution
from oddsmith.questions.forecast.results import Setting, TrackResult

MONEY = ("net", "wealth", "wagered", "drawdown")
"""The tracks that are shown as money."""

_ONE = 2**128
_RAREST = 1e-17
"""A value with less chance has no row."""
_MOST_UNKNOWN = 1e-4


def track_result(of_the_net: Outlook, track: Measure) -> TrackResult:
    outlook = of_the_net.of_track(track)
    figures = players.of_track(outlook)
    groups = (["mean", "sd"], ["variance"], ["median", *QUANTILES])
    kept = [within_tolerance({name: figures[name] for name in names}, ADVICE) for names in groups]
    made = [float_fields(group, exact=outlook.is_exact, judged=True) for group in kept]
    if isinstance(values := _values(outlook), Missing):
        listed = record_fields(distribution=values, unresolved=values)
    else:
        listed = record_fields(distribution=Rows(values, None), unresolved=float(values.unresolved))
    fields = merged(*made, listed)
    quantiles = Table({level: fields.pop(f"quantiles.{level}") for level in LEVELS})
    return TrackResult(**fields, quantiles=quantiles, is_truth=track.is_truth)


def _values(outlook: Outlook) -> Distribution | Missing:
    if (ending := outlook.ending) is None:
        return outlook.failure
    if isinstance(ending.total, ExactTotal):
        return ending.total.distribution
    try:
        listing = ending.total.listing
    except LimitError as error:
        return out_of_reach(error)
    if listing.absolute_error > _MOST_UNKNOWN:
        return Missing.out_of_reach("too many of the plays could not be followed to their end. " + ADVICE)
    return _in_weights(listing.above(_RAREST))


def _in_weights(listing: FloatDistribution) -> Distribution:
    """The same distribution with whole weights, each a lower bound, and remainders for all that they lack."""
    error = 2 * listing.relative_error

    def weight(chance: float) -> int:
        return math.floor(chance * (1 - error) * _ONE)

    weights = dict(zip(listing.values(), map(weight, listing.chances.tolist()), strict=True))
    rest = [Remainder(weight(tail.chance), tail.low, tail.high) for tail in listing.tail_masses]
    if listing.absolute_error:
        rest.append(
            Remainder(math.ceil(listing.absolute_error * _ONE), listing.least, listing.most, certain=False)
        )
    return Distribution(weights, _ONE, rest).widened(Fraction(2 * error))


def written(setting: Setting, text: str, figure: Shown) -> str:
    """A value of the track `text`, for people."""
    return Money(setting.currency)(figure) if text.strip() in MONEY else decimal(figure)


def track_sentences(setting: Setting, tracks: Mapping[str, TrackResult]) -> Iterator[str]:
    """What each track says, as far as its figures are known."""
    for text, track in tracks.items():
        if said := " ".join(_sentences(setting, text, track)):
            yield said


def _sentences(setting: Setting, text: str, track: TrackResult) -> Iterator[str]:
    mean, low, median, high = (read(track, x) for x in ("mean", "quantiles.0.05", "median", "quantiles.0.95"))

    def show(figure: Shown) -> str:
        return written(setting, text, figure)

    if track.is_truth:
        if mean is not None:
            yield f"The chance that {text} at the end is {chance(mean)}."
    elif text.strip() == "played":
        if median is not None and central(median) == setting.rounds:
            yield f"Most players play all {counted(setting.rounds or 0, 'round')}."
        elif median is not None:
            is_early = high is not None and central(high) != setting.rounds
            nearly_all = f", and 19 in 20 within {show(high)}" * is_early
            within = f"{show(median)} round{'s' * (median != 1)}"
            yield f"Half of all players are done within {within}{nearly_all}."
        if mean is not None:
            yield f"On average a play lasts {show(mean)} round{'s' * (mean != 1)}."
    else:
        subject = {"wagered": "the total wagered", "drawdown": "the greatest fall from a peak"}.get(
            text.strip(), text
        )
        if low is not None and low == high and track.sd == 0:
            yield f"For every player, {subject} is {show(low)}."
        elif mean is not None:
            has_range = low is not None and high is not None and low != high
            usual = f", and for nine players in ten it is between {show(low)} and {show(high)}" * has_range
            yield f"On average {subject} is {show(mean)}{usual}."
        elif median is not None:
            yield f"For half of all players, {subject} is at most {show(median)}."


def level_label(level: str) -> str:
    return "median" if level == "0.5" else f"{percent(Fraction(level))} quantile"


def track_grid(setting: Setting, tracks: Mapping[str, TrackResult]) -> Grid:
    """A column for each track."""
    names = {"mean": "mean", "sd": "standard deviation"}
    names |= {f"quantiles.{level}": level_label(level) for level in LEVELS}
    columns = [
        Column(text, [written(setting, text, read(track, name)) for name in names])
        for text, track in tracks.items()
    ]
    return Grid.of(Column("Tracked", list(names.values()), "<"), *columns)


def track_notes(tracks: Mapping[str, TrackResult]) -> Iterator[Note]:
    """Why figures of each track are missing."""
    for text, track in tracks.items():
        reasons: dict[str, str] = {}
        for name, subject in (
            ("mean", "The mean"),
            ("sd", "The standard deviation"),
            ("distribution", "The distribution"),
        ):
            if name in track.notes:
                reasons.setdefault(track.notes[name], subject)
        if "distribution" not in track.notes:
            for name in (name for name in QUANTILES if name in track.notes):
                reasons.setdefault(track.notes[name], "A quantile")
        for note, subject in reasons.items():
            verb = " " if note.startswith("does not") else " is "
            yield Note(Text(f"{subject} of {text}{verb}", note, "." * (not note.endswith("."))))


def track_rows(whole: Json) -> Iterator[tuple[Json, Json]]:
    """The rows of the table `tracks`, from the JSON of a forecast or a simulation."""
    for text, track in whole["tracks"].items():
        for row in track["distribution"] or ():
            shown = {key: x for key, x in row.items() if not key.startswith("ways")}
            notes = {key: note for key, note in row.get("notes", {}).items() if key != "ways"}
            yield {"track": text}, shown | {"notes": notes}
