"""Translating what happens between a player's rounds: the staking, the stops and the tracks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from oddsmith.compiler.runtime import bankrolls, lists, outcome_counts, seats
from oddsmith.compiler.runtime.halts import FAULT
from oddsmith.compiler.translation import arithmetic
from oddsmith.compiler.translation.forms import WHOLE, Plain
from oddsmith.compiler.translation.kept import Kept
from oddsmith.compiler.translation.operands import NOTHING, Operand, Writer, constant
from oddsmith.compiler.translation.outcomes import Outcomes
from oddsmith.compiler.translation.selects import SelectingTranslator
from oddsmith.compiler.translation.translator import Translator
from oddsmith.compiler.words import scratch
from oddsmith.model.nodes import Body, Const, Expr, Name, Node, writes
from oddsmith.model.stakings import BET, PLAYED, RESULT
from oddsmith.model.state import Refill
from oddsmith.model.values import Names
from oddsmith.probability.numbers import Number, tidy

NET, AT_RISK = 1, 2
"""Positions in a wager's outcome, which is (rule, net, money wagered, value of `by`)."""
FATE = "#fate"
"""The seat's field of that name."""
STAKES_WON, STAKES_RISKED = "#stakes won", "#stakes risked"
"""The round's net, and the money that it put at risk, in stakes."""
TICKS = "#ticks"
"""Under proportional staking, the seat's wealth as a whole number: see `in_ticks`."""


@dataclass(frozen=True, kw_only=True)
class PlayScript:
    """What runs after each round has been settled. `sampling.plays` writes it.

    `body` reads the kept names, `PLAYED`, `FATE`, `RESULT`, `STAKES_WON` and `STAKES_RISKED`. It sets `FATE`
    if a stop holds, and otherwise the next `BET`.
    """

    start: Names
    """Each name that is kept from round to round, with its value before the first."""
    refills: Sequence[Refill]
    """The decks whose stocks are among those names: see `runtime.equipment`."""
    body: Body
    tracks: Sequence[Expr]
    """The values that are counted when the play ends."""
    rounds: int | None
    stake: Number
    """What a round's net is divided by, to be in stakes. It is not 0."""
    sets_bets: bool
    """Whether the seat takes each bet from the script, or else knows them by itself."""
    levels: Mapping[str, list[int]]
    """More names that `body` reads, under proportional staking. Each is the `side_of` a level of wealth."""
    ticks: int
    """The bankroll in ticks, if `body` reads `TICKS`. Otherwise it is 0."""
    opening: Names
    """All the names, after the checks that come before the first round."""

    @property
    def nodes(self) -> list[Node]:
        return [*map(Const, self.start.values()), *self.body, *self.tracks]


def start_round(within: Translator, play: PlayScript) -> Kept:
    """Write the start of a round: read what the player has kept, and refill each deck that has run low."""
    kept = Kept.loaded(within, play.start)
    for deck, below in play.refills:
        with within.to.under(f"if memory[{within.stocks[deck.stock]}] < {below}"):
            within.shuffle(deck.stock)
    return kept


def note_result(to: Writer, play: PlayScript | None, outcome: Sequence[Const | Operand]) -> None:
    """Set the names that a play reads of the staked wager's outcome. A constant keeps its narrowest form."""
    if not play:
        return
    reads = frozenset().union(*(statement.reads for statement in play.body))
    for name, at, unit in (
        (RESULT, NET, 1),
        (STAKES_WON, NET, play.stake),
        (STAKES_RISKED, AT_RISK, play.stake),
    ):
        if name not in reads:
            continue
        if isinstance(part := outcome[at], Const):
            to.store(name, constant(tidy(Fraction(part.value) / unit)))
        else:
            to.store(name, arithmetic.divide(to, part, constant(unit)))


def end_round(
    within: Translator, play: PlayScript, kept: Kept, step: str, outcomes: Outcomes, first_track: int
) -> int:
    """Write the end of a round. It works on a copy of the seat, so that a halt leaves the player as before.

    Return the denominator of the bets, as in `Plain`.
    """
    to = within.to
    seat = to.let(to.call(scratch, bankrolls.SEAT))
    fate, played = f"{seat}[{bankrolls.FATE}]", f"{seat}[{bankrolls.PLAYED}]"
    to.line(to.call(lists.copy, "seat", seat, bankrolls.SEAT))
    to.line(to.call(seats.end_round, seat, step, "rules", "settle"))
    to.store(FATE, to.made(WHOLE, fate))
    to.store(PLAYED, to.made(WHOLE, played))
    for name, level in play.levels.items():
        to.store(name, to.made(WHOLE, to.call(bankrolls.side_of, seat, to.array(level))))
    if play.ticks:
        to.store(TICKS, to.made(WHOLE, to.call(bankrolls.in_ticks, seat, play.ticks)))
    for name in sorted(writes(play.body) - {*play.start, FATE}):
        to.store(name, NOTHING)  # A select may read a name that no branch has set.
    SelectingTranslator(**vars(within)).script(play.body)
    to.line(f"{fate} = {within.value(Name(FATE)).name}")
    bet = within.value(Name(BET))
    if play.sets_bets:
        with to.under(f"if not {fate}"):
            chips = to.let(to.call(bankrolls.in_chips, "rules", *to.parts(bet)))
            to.halt(FAULT, when=f"{chips} < 0")
            to.line(to.call(bankrolls.place_bet, seat, "rules", chips))
    keeping = kept.staged(within)
    with to.under(f"if {fate} or {played} == {play.rounds or 0}"):
        entries = [outcomes.entry(within, at, track) for at, track in enumerate(play.tracks, first_track)]
        for entry in entries:
            to.line(f"counts[{entry.name} + {outcome_counts.COUNT}] += 1")
    for line in [*keeping, to.call(lists.copy, seat, "seat", bankrolls.SEAT)]:
        to.line(line)
    return bet.form.denominator if isinstance(bet.form, Plain) else 1
