"""Playing a game. A page keeps only a seed and two counts, and has it all played again from them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from oddsmith import api
from oddsmith.advice import RaiseLimit, Text
from oddsmith.errors import LimitError
from oddsmith.model.game import Game, program_of
from oddsmith.presentation.answers import with_ranges
from oddsmith.presentation.document import Answer, Column, Grid, Note, SheetBlock
from oddsmith.presentation.json_form import Json
from oddsmith.presentation.numbers import Money, Shown, counted, read
from oddsmith.probability.sampled import Sampling
from oddsmith.questions.report.sampled import sampled_nets, sampled_wager
from oddsmith.questions.report.sections.headline import of_returns
from oddsmith.questions.simulate import counts
from oddsmith.questions.simulate.answer import Simulation
from oddsmith.questions.simulate.text import of_tracks
from oddsmith.web.replies import Look, chart_block, reply
from oddsmith.web.source import HeldGame

_SAMPLE = 200_000
_OF_A_SAMPLE = (
    'A range is a 95% confidence interval. "Give or take" and ± are one standard error. Only a range allows '
    "for a prize that never came up, and only if the pay table states its size."
)


class Options(TypedDict, total=False):
    """The boxes of Play and Many rounds, as they were typed."""

    rounds: str
    players: str
    bankroll: str
    staking: str
    max_bet: str
    target: str
    bet: str
    stop: str
    track: str
    """Each of these three may hold several, with semicolons between them."""


def keywords(wager: str | None, options: Options) -> dict[str, Any]:
    """The boxes as the API takes them. Any bets take the place of the wager."""
    found: dict[str, Any] = dict(options)
    for name, between in (("bet", r";|,(?!\d)"), ("stop", ";"), ("track", ";")):
        if name in found:
            parts = map(str.strip, re.split(between, found[name]))
            found[name] = [part for part in parts if part.casefold() not in ("", "none")]
    return found | {"wager": () if found.get("bet") else wager or ()}


@dataclass(frozen=True)
class Sitting:
    """With one seed, more rounds or more players leave what was played before as it was."""

    seed: int
    rounds: int
    players: Annotated[int, Field(le=50)]


@dataclass(frozen=True)
class Throws:
    """All the rounds of one wager at one table, each counted at the game's own stake."""

    wager: str
    label: str
    currency: str
    count: int
    total: Fraction
    """Of the nets."""
    expected_value: Shown
    counted_at: str = ""
    """Words that give that stake, if the bets themselves were of other sizes."""


def played(
    source: HeldGame,
    wager: str | None,
    table: Sitting,
    chart: str,
    look: Look,
    options: Options | None = None,
) -> tuple[Json, Throws | None]:
    """The page's answer, and what a class would pool."""
    game = source.game()
    asked = keywords(wager, options if options and game.wagers else {})
    run = with_ranges(api.simulate(game, threads=1, exact=True, **vars(table), **asked))
    if not game.wagers:
        return reply(counts.of_rounds(run), run.warnings), None
    blocks = [chart_block(run.plot(chart=chart), look), *_endings(run), *of_tracks(run), *_counts(run)]
    # Sets of bets have one name whatever is in them, and so cannot be pooled.
    return reply(blocks, run.warnings), None if asked.get("bet") else _throws(run)


def in_place_of_a_count(game: Game, wager: str | None, refusal: LimitError) -> Json:
    """What a sample says of one round, for a game that is too large to count. It always has the seed 1."""
    program = program_of(game)
    on_credit = {"bankroll": "none", "max_bet": "none", "target": "none", "stop": (), "track": ()}
    flat: dict[str, Any] = {"wager": wager or list(program.wagers), "staking": "flat", **on_credit}
    run = api.simulate(game, rounds=_SAMPLE, players=1, seed=1, threads=1, **(flat if game.wagers else {}))
    said = [f"{game.name} is too large to count, so it was played {_SAMPLE:,} times."]
    warnings = list(run.warnings)
    if run.wagers and not program.state:  # A sample's intervals need independent rounds.
        sampling = Sampling(run.rounds_played, run.seed)
        nets = {x: sampled_nets(x, program.wagers[x], run, sampling, warnings) for x in run.wagers}
        wagers = [sampled_wager(name, program.wagers[name], nets[name], run, None) for name in nets]
        said.append(of_returns("From that sample", wagers, Money(game.currency)))
    why = Note(Text("Why it was not counted: ", refusal.message, ". ", RaiseLimit(refusal.limit)))
    return reply([Answer(" ".join(said)), *counts.of_rounds(run), Note(_OF_A_SAMPLE), why], warnings)


def _endings(run: Simulation) -> Iterator[SheetBlock]:
    """How each player ended."""
    money, ends = Money(run.currency), run._scene.last_points if run._scene else ()
    start = Fraction(run._job.bankrolls.terms.bankroll or 0)
    wealths = [Fraction(end.money) for end in ends]
    nets = [wealth - start for wealth in wealths]
    if len(ends) == 1:
        holding = f", and has {money(wealths[0])}" * bool(start)
        outcome = f"{'ahead' if nets[0] > 0 else 'behind'} by {money(abs(nets[0]))}" if nets[0] else "even"
        yield Answer(f"After {counted(ends[0].rounds, 'round')} the player is {outcome}{holding}.")
        return
    ahead, behind = sum(net > 0 for net in nets), sum(net < 0 for net in nets)
    even = f", {len(nets) - ahead - behind} even" * (0 in nets)
    yield Answer(f"Of {len(ends)} players, {ahead} ended ahead{even} and {behind} behind.")
    yield Grid.of(
        Column("Player", [str(number) for number in range(1, len(ends) + 1)], "<"),
        Column("Rounds", [f"{end.rounds:,}" for end in ends]),
        Column("Net", [money(net, signed=True) for net in nets]),
        Column("Has", [money(wealth) if start else "" for wealth in wealths]),
    )


def _counts(run: Simulation) -> Iterator[SheetBlock]:
    """What came up, without the sentence about one player's total that opens it in a terminal."""
    whose = " of all the players" * (run.players > 1)
    yield Note(f"What came up in the {counted(run.rounds_played, 'round')}{whose}{_counted_at(run)}:")
    yield from islice(counts.of_rounds(run), 1, None)


def _counted_at(run: Simulation) -> str:
    [wager] = run.wagers.values()
    is_flat = run.staking == "flat" and not run.max_bet
    return "" if is_flat else f", with each net counted at a stake of {Money(run.currency)(wager.stake)}"


def _throws(run: Simulation) -> Throws | None:
    [(name, wager)] = run.wagers.items()
    if not isinstance(wager.expected_value, Fraction):
        return None
    expected = read(run.analysis.wagers[name], "expected_value") if run.analysis else None
    total = wager.expected_value * run.rounds_played
    return Throws(name, wager.label, run.currency, run.rounds_played, total, expected, _counted_at(run))
