"""The standard error of a mean in a game with state, where the players are too few to show it.

Batch means then compare stretches of one play. They miss whatever lasts as long as the play does, such as a
mode that is drawn once and kept. So they are used only where the game's memory is known not to do that:

- The figure depends on no state but the cards dealt, whose effect on later rounds only evens out.
- Or its long run can be counted, is the same for every play, and is soon reached. The exact error of so many
  rounds of the long run is then a floor, which allows for whatever is too slow for the batches to show.
"""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from functools import cached_property

from oddsmith.advice import Option, Text
from oddsmith.exact.state.endings import Dependence, script_of
from oddsmith.exact.state.long_run import LongRun
from oddsmith.exact.state.search import EndlessError
from oddsmith.limits import briefly
from oddsmith.model.game import program_of
from oddsmith.model.nodes import Expr
from oddsmith.probability.balls import precisely
from oddsmith.probability.figures import Missing, enclosure
from oddsmith.sampling.batches import MANY_PLAYERS
from oddsmith.sampling.scripts import Observable
from oddsmith.sampling.totals import RunTotals

TOO_FEW_PLAYS = Missing(
    Text(
        "so few plays cannot show how much one differs from another. For a standard error, use ",
        Option("repeats", str(MANY_PLAYERS)),
        " or more",
    )
)
_SHARE = 0.07
"""The share of the limit on steps for counting one long run."""
_SOON = 1 / 32
"""The share of a play that may pass, on average, before it is in its long run."""


class StateErrors:
    """Gives the variance of each observable's mean. Unless it `may_count`, no long run is tried."""

    def __init__(self, totals: RunTotals, *, may_count: bool) -> None:
        self._totals, self._may_count = totals, may_count
        self._program = program_of(totals.job.script.game)

    def variance_of_mean(self, observable: Observable) -> Fraction | Missing:
        if (seen := self._totals.variance_of_mean(observable)) is None:
            return Missing("one batch shows no spread")
        program, expr = self._program, self._expression(observable)
        if (
            self._totals.job.players >= MANY_PLAYERS
            or not Dependence.of(script_of(program), program.state, expr.reads).names
        ):
            return seen
        rate = self._variance_rate(expr) if self._may_count else None
        return TOO_FEW_PLAYS if rate is None else max(seen, rate / self._totals.rounds)

    @cached_property
    def _long_run(self) -> LongRun:
        return LongRun(self._program)

    def _expression(self, observable: Observable) -> Expr:
        kind, name, part = observable
        if kind == "measure":
            return self._program.measures[name].value
        return self._program.wagers[name].parts[part] if part else self._program.wagers[name].net

    def _variance_rate(self, expr: Expr) -> Fraction | None:
        """The limit of Var(total) / rounds, if it is quick to count and describes these plays."""
        rounds = self._totals.rounds / self._totals.job.players
        with briefly(_SHARE), suppress(EndlessError):
            question = self._long_run.question(expr)
            rate = question.variance_rate(lambda value: value, question.unlisted.distribution.variance)
            with precisely():
                settling = float(question.chain.stationary.steps_to_settle())
            if not isinstance(rate, Missing) and settling <= _SOON * rounds:
                return enclosure(rate).value
        return None
