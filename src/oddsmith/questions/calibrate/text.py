"""The text of `calibrate`: a verdict, the odds of each wager, the σ table, and notes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from oddsmith.advice import Text, Tip
from oddsmith.presentation.document import Answer, Column, Grid, Note, Sheet, bounds_note
from oddsmith.presentation.numbers import Money, Shown, central, chance, decimal, fraction, read
from oddsmith.questions.calibrate.phrases import (
    any_odds_are_safe,
    digits_for,
    is_affordable,
    kinds,
    safe_odds,
    setting,
    to_one,
)
from oddsmith.questions.calibrate.results import CalibratedWager, CalibrationFigures

Kinds: TypeAlias = Sequence[tuple[str, CalibratedWager]]

_ROOM = 12


def explain(calibration: CalibrationFigures) -> Sheet:
    shown, wagers = kinds(calibration, _ROOM), calibration.wagers.values()
    if len(shown) == 1:
        head: Sheet = [*map(Answer, _verdict_on_one(calibration, *shown[0]))]
    else:
        head = [Answer(_verdict_on_several(calibration)), _odds_grid(calibration, shown)]
    return [
        *head,
        _sigma_grid(calibration, shown),
        *map(Note, _notes(calibration, shown)),
        *bounds_note(*wagers, *(row for wager in wagers for row in wager.sigma)),
    ]


def _verdict_on_one(calibration: CalibrationFigures, name: str, wager: CalibratedWager) -> Iterator[str]:
    rounds, exactly = calibration.rounds, fraction(wager.safe_odds, long=True)
    afforded = safe_odds(wager, rounds) + f" (exactly {exactly})" * bool(exactly)
    yield f"{calibration.name}: {setting(calibration)}, the house can afford {afforded}."
    yield (
        f'"{name}" pays {to_one(wager.odds, rounds)} now, '
        f"which is {'safe' if is_affordable(wager, calibration.risk) else 'too much'}. "
        f"It breaks even at {to_one(wager.break_even_odds, rounds)}."
    )
    yield f"At the present odds, the house's chance of being behind is {_behind(wager)}."


def _verdict_on_several(calibration: CalibrationFigures) -> str:
    wagers = calibration.wagers.values()
    safe = sum(is_affordable(wager, calibration.risk) for wager in wagers)
    some = "all" if safe == len(wagers) else f"{safe:,} of the" if safe else "none of the"
    return (
        f"{calibration.name}: {setting(calibration)}, "
        f"the house can afford the odds on {some} {len(wagers):,} wagers."
    )


def _odds_grid(calibration: CalibrationFigures, shown: Kinds) -> Grid:
    rounds, wagers = calibration.rounds, [wager for _, wager in shown]
    return Grid.of(
        Column("Wager", [name for name, _ in shown], "<"),
        Column("Can afford", [safe_odds(wager, rounds) for wager in wagers]),
        Column("Pays now", [to_one(wager.odds, rounds) for wager in wagers]),
        Column("Breaks even at", [to_one(wager.break_even_odds, rounds) for wager in wagers]),
        Column("House behind", [_behind(wager) for wager in wagers]),
        Column("", ["" if is_affordable(w, calibration.risk) else "pays too much" for w in wagers], "<"),
    )


def _sigma_grid(calibration: CalibrationFigures, shown: Kinds) -> Grid:
    headings = ("Wager", "Luck", "Share of wins", "Breaks even at", "Player's average", "Chance beyond", "")
    rows = [
        (name * (len(shown) > 1 and not position), *cells)
        for name, wager in shown
        for position, cells in enumerate(_sigma_cells(calibration, wager))
    ]
    return Grid.of(*map(Column, headings, zip(*rows, strict=True), "<<>>>><"))


def _sigma_cells(calibration: CalibrationFigures, wager: CalibratedWager) -> Iterator[tuple[str, ...]]:
    rounds, money = calibration.rounds, Money(calibration.currency)

    def cells(share: Shown, odds: Shown, average: Shown) -> tuple[str, ...]:
        return decimal(share, digits_for(rounds)), to_one(odds, rounds), money(average, signed=True)

    yield "average", *cells(wager.p_win, wager.break_even_odds, wager.expected_value), "", ""
    for row in wager.sigma:
        figures = (read(row, name) for name in ("probability", "break_even_odds", "expected_value"))
        flaw = "" if row.valid else "not a probability"
        yield f"+{row.k}σ", *cells(*figures), chance(read(row, "p_beyond")), flaw


def _behind(wager: CalibratedWager) -> str:
    return chance(read(wager, "p_house_behind"))


def _notes(calibration: CalibrationFigures, shown: Kinds) -> Iterator[str]:
    wagers = calibration.wagers.values()
    yield "σ is √(p(1−p)/N), the usual swing in the share of wins over N rounds."
    yield "Beyond is the true chance of a higher share. A normal curve gives 15.9%, 2.3% and 0.13%."
    if not all(row.valid for wager in wagers for row in wager.sigma):
        yield "A share above 1 is not a probability, and the negative odds beside it mean nothing."
    if calibration.rounds == 1:
        yield "This table is often worked for one round and then used to set odds, which is a mistake:"
        yield Text("the swing shrinks as 1/√N. ", Tip.GIVE_THE_HOUSES_ROUNDS)
    if any(wager.safe_odds == 0 for wager in wagers):
        yield "No odds are safe where the chance that the player wins and never loses is above the risk."
    if any(map(any_odds_are_safe, wagers)):
        yield "Any odds are safe where the chance of even one win is within the risk."
    if any(central(wager.p_push) for wager in wagers):
        yield "Pushes count as rounds. In the σ rows, the rounds not won are lost and pushed as usual."
    if any(wager.losing_net != -wager.stake for wager in wagers):
        yield "A loss is not the stake here, so odds are what a win gains for each 1 that a loss costs."
    if len(shown) < len(wagers):
        yield Text("Wagers with the same chances and pays are shown once. ", Tip.SEE_EACH_WAGER)
