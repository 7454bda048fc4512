"""One round of a wager as a table of results, for play that also needs its state or the money wagered."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from typing import cast

from oddsmith.errors import Fault
from oddsmith.exact.bounds.affine_forms import linear
from oddsmith.exact.engine import Engine
from oddsmith.exact.state.rounds import Rounds
from oddsmith.forecasting.plans import best_of, worst_of
from oddsmith.model import operators as op
from oddsmith.model.game import Play, Program, Rule, Wager
from oddsmith.model.nodes import Apply, Expr
from oddsmith.model.round_tables import RoundResult, RoundResults, RoundTable
from oddsmith.model.stakings import WAGERED
from oddsmith.model.values import Names
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.numbers import Bound, Number
from oddsmith.questions.analyze.measures import count_values
from oddsmith.questions.nets.counts import expressions

_AT_ONCE = 1_000


def names_read(play: Play) -> frozenset[str]:
    """All that the staking, the stops and the tracks read."""
    scripts = [*play.stops.values(), *(track.value for track in play.tracks.values())]
    return frozenset(play.staking.reads if play.staking else ()).union(*(expr.reads for expr in scripts))


def counted_round(
    program: Program, wager: Wager, play: Play, count_net: Callable[[], Distribution]
) -> tuple[Distribution, RoundTable | None]:
    """The distribution of the first round's net, and a table of rounds if this play needs more than that.

    `count_net` counts the net, and is called only if the game has no state.
    """
    if program.state:
        table = _RoundsWithState(program, wager, names_read(play))
        return table.first_net, table
    net = count_net()
    if not wager.has_raises or WAGERED not in names_read(play):
        return net, None
    engine = Engine(program.round)
    pairs = count_values(engine.question(_net_and_wagered(wager)), engine)
    listed = [RoundResult(gain, risk, None, (), weight) for (gain, risk), weight in pairs.weights.items()]
    return net, _AlikeRounds(RoundResults(listed, pairs.denominator), worst_of(net), best_of(net))


def _net_and_wagered(wager: Wager) -> Expr:
    return Apply(op.LIST, (wager.net, expressions(wager)[1]))


@dataclass(frozen=True)
class _AlikeRounds:
    """The table of a game with no state."""

    _results: RoundResults
    worst: Bound
    best: Bound
    has_state: bool = False
    start: Hashable = None
    tallies: Mapping[str, Number] = field(default_factory=dict)

    def names(self, state: Hashable) -> Names:
        return {}

    def results(self, state: Hashable) -> RoundResults:
        return self._results


class _RoundsWithState:
    """The table of a game with state. It keeps only what the net depends on, or play `reads`."""

    has_state = True

    def __init__(self, program: Program, wager: Wager, reads: Collection[str]) -> None:
        pair = _net_and_wagered(wager if WAGERED in reads else replace(wager, rules=_without_raises(wager)))
        self._rounds, self._counted = Rounds(program, pair, reads), 0
        self.start: Hashable = self._rounds.start
        self.tallies = {name: program.state.start[name] for name in self._rounds.tallies}

    @cached_property
    def worst(self) -> Bound:
        return self._rounds.least(itemgetter(0))

    @cached_property
    def best(self) -> Bound:
        return -self._rounds.least(lambda pair: linear((-1, pair[0])))

    @property
    def first_net(self) -> Distribution:
        listed, denominator = self.results(self.start)
        weights = Counter[Number]()
        for result in listed:
            weights[result.net] += result.weight
        return Distribution(dict(weights), denominator)

    def names(self, state: Hashable) -> Names:
        return self._rounds.values(cast(int, state))

    def results(self, state: Hashable) -> RoundResults:
        """The results from one state. Later states are counted along with it, which is far quicker."""
        if (number := cast(int, state)) >= self._counted:
            last = min(number + _AT_ONCE, len(self._rounds.states))
            with suppress(Fault):  # Play may be over before it gets to the state that has the fault.
                self._rounds.moves(range(number, last))
            self._counted = last
        (found,) = self._rounds.moves([number])
        listed = [
            RoundResult(net, wagered, after, gains, weight)
            for (after, (net, wagered), gains), weight in found.ways.items()
        ]
        return RoundResults(listed, found.over)


def _without_raises(wager: Wager) -> tuple[Rule, ...]:
    return tuple(replace(rule, wagered=None) for rule in wager.rules)
