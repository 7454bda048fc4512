"""The table `paths`: the money of each player at the first table, after every round.

A run records only a sample of the rounds, so that table is played again from the same seed.
"""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache
from itertools import starmap
from typing import Any

from oddsmith.advice import Text, Tip
from oddsmith.compiler.runtime.seats import FULL_DETAIL
from oddsmith.files import Destination, File, OutputKind, encoded, path_of
from oddsmith.language.edits import inputs_of
from oddsmith.limits import meter
from oddsmith.model.game import Game
from oddsmith.presentation.json_form import as_float
from oddsmith.probability.numbers import WIDE, real
from oddsmith.questions.simulate.players import SHOWN
from oddsmith.questions.simulate.results import no_players
from oddsmith.questions.simulate.scene import LastPoint
from oddsmith.sampling.arrays import ExactArray
from oddsmith.sampling.jobs import Job
from oddsmith.sampling.scheduler import run_job
from oddsmith.sampling.totals import RunTotals


def check_size(job: Job, rounds: int | None = None) -> None:
    """Refuse paths that have no players, or more entries than the limit on items."""
    if not job.script.wagers:
        raise no_players()
    cells = job.bankrolls.terms.players * (job.rounds or rounds or 0)
    hint = Text("Ask for fewer rounds or players. ", Tip.PLOT_INSTEAD)
    meter().check("items", cells, "the paths would have at least {} entries", hint)


def paths_of(job: Job) -> list[dict[str, Any]]:
    """A row for each round, with a column for each player. A player who has stopped keeps the last amount."""
    check_size(job)
    players = job.bankrolls.terms.players
    rounds = job.rounds or meter().limits.items // players + 1
    totals = run_job(replace(job, rounds=rounds, repeats=1, followed=players, detail=FULL_DETAIL), threads=1)
    if totals.is_partial:
        raise KeyboardInterrupt
    trails = totals.trails()
    check_size(job, rounds := job.rounds or max(map(len, trails)) - 1)
    cell = cache(lambda *held: _cell(_money(totals, *held)))
    columns: dict[str, Any] = {"round": range(rounds + 1)}
    with localcontext(WIDE):
        for player, rows in enumerate(trails, 1):
            path = list(starmap(cell, _held(job, rows)))
            columns[f"player_{player}"] = path + path[-1:] * (rounds + 1 - len(path))
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def last_points(totals: RunTotals) -> list[LastPoint]:
    """Where the path of each followed player ends."""
    with localcontext(WIDE):
        return [
            LastPoint(int(rows[-1, 0]), _money(totals, *held))
            for rows in totals.trails()
            for held in _held(totals.job, rows[-1:])
        ]


def _held(job: Job, rows: ExactArray) -> Iterator[tuple[int, bool]]:
    """For each row of a trail, the key of the player's money, and whether there is any."""
    keys = job.bankrolls.keys(rows[:, 1], rows[:, 2])
    return zip(keys.tolist(), (rows[:, 1] != 0).tolist(), strict=True)


def _money(totals: RunTotals, key: int, has_some: bool) -> Fraction | Decimal:
    bankrolls = totals.job.bankrolls
    if bankrolls.terms.share is None:
        amount = Fraction(bankrolls.worth(key)) + (bankrolls.terms.bankroll or 0)
        return SHOWN.plus(real(amount)) if totals.endings.slacks[0] else amount
    return SHOWN.plus(real(bankrolls.worth(key))) if has_some else Fraction(0)


def _cell(amount: Fraction | Decimal) -> float | Decimal:
    """An amount as a float, or as a decimal if it is outside a float's range."""
    if amount and abs(real(amount).adjusted()) > 300:
        return SHOWN.plus(real(amount))
    return as_float(*amount.as_integer_ratio())[0] or 0


def destination(file: File, game: Game, force: bool) -> Destination:
    return Destination(path_of(file), OutputKind("the CSV of paths", (".csv",)), inputs_of(game), force)


def write(place: Destination, rows: list[dict[str, Any]]) -> None:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows([rows[0], *map(dict.values, rows)])
    place.write(encoded(text.getvalue()))
