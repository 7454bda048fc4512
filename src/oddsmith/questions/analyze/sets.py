"""The figures that only a set of bets has: its members' means, their covariance and their Kelly shares.

Nearly always the set's pay table lists every outcome, and all of them follow from that. If it is endless,
means and covariances come from counts of the members alone and in pairs.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from oddsmith.errors import LimitError
from oddsmith.exact.engine import Engine
from oddsmith.limits import MUCH, meter
from oddsmith.model import operators as op
from oddsmith.model.game import Wager
from oddsmith.model.nodes import Apply
from oddsmith.model.values import Table
from oddsmith.presentation.records import record_fields
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import Missing, Quantity, enclosure, minus, plus, times
from oddsmith.probability.portfolios import Joint, kelly_shares, means_and_covariance
from oddsmith.questions.analyze.measures import count_moments
from oddsmith.questions.analyze.results import MemberResult, PayResult

_OF_STATE = Missing("does not apply: the game has state, so its rounds are not alike")
_TOO_COSTLY = Missing.out_of_reach("it needs more steps of work than the limit allows")


class _Moments(NamedTuple):
    means: Sequence[Quantity]
    covariance: Sequence[Sequence[Quantity]]


def set_figures(wager: Wager, pays: Sequence[PayResult], engine: Engine, has_state: bool) -> dict[str, Any]:
    """The fields of a `WagerResult` that only a set has, with their notes and bounds."""
    if not (names := list(wager.members)):
        return {}
    joint = _joint(pays)
    means, covariance = means_and_covariance(joint) if joint else _counted(wager, engine)
    shares, rate = ([_OF_STATE] * len(names), _OF_STATE) if has_state else _kelly(wager, joint, means)
    pairs = product(enumerate(names), repeat=2)
    made = record_fields(
        **{f"covariance.{a}.{b}": covariance[i][j] for (i, a), (j, b) in pairs},
        **{f"kelly.{name}": share for name, share in zip(names, shares, strict=True)},
        kelly_rate=rate,
    )
    members = {
        name: MemberResult(**record_fields(expected_value=mean), label=own.wager.label, amount=own.amount)
        for (name, own), mean in zip(wager.members.items(), means, strict=True)
    }
    return {key: made[key] for key in ("kelly_rate", "notes", "bounds")} | {
        "members": Table(members),
        "covariance": Table({a: Table({b: made[f"covariance.{a}.{b}"] for b in names}) for a in names}),
        "kelly": Table({name: made[f"kelly.{name}"] for name in names}),
    }


def _joint(pays: Sequence[PayResult]) -> Joint | None:
    """None unless the pay table has every outcome, with its exact chance."""
    listed = ((pay.nets, pay.probability) for pay in pays if pay.probability)
    joint = {tuple(nets.values()): chance for nets, chance in listed if nets and isinstance(chance, Fraction)}
    return joint if sum(joint.values()) == 1 else None


def _counted(wager: Wager, engine: Engine) -> _Moments:
    """By 2 Cov(A, B) = Var(A + B) − Var A − Var B, since an endless net still has exact moments."""
    nets = [member.net for member in wager.members.values()]
    places = range(len(nets))

    @cache
    def total(*chosen: int) -> Distribution:
        own = tuple(nets[i] for i in chosen)
        return count_moments(engine.question(Apply(op.ADD, own) if own[1:] else own[0]), engine)

    def covariance(i: int, j: int) -> Quantity:
        if i == j:
            return total(i).variance
        apart = plus(total(i).variance, total(j).variance)
        return times(minus(total(*sorted([i, j])).variance, apart), Fraction(1, 2))

    try:
        with meter().on_the_side(1):
            return _Moments(
                [total(i).mean for i in places], [[covariance(i, j) for j in places] for i in places]
            )
    except LimitError:
        return _Moments([_TOO_COSTLY] * len(nets), [[_TOO_COSTLY] * len(nets)] * len(nets))


def _kelly(
    wager: Wager, joint: Joint | None, means: Sequence[Quantity]
) -> tuple[Sequence[Quantity], Quantity]:
    """The Kelly shares and their rate. By Jensen's inequality, they are 0 unless some member gains."""
    if all(not isinstance(mean, Missing) and enclosure(mean).high <= 0 for mean in means):
        return [Fraction(0)] * len(means), Fraction(0)
    missing = Missing.out_of_reach("not every result of these bets can be listed")
    if joint:
        amounts = [member.amount for member in wager.members.values()]
        returns = {tuple(map(Fraction.__truediv__, nets, amounts)): chance for nets, chance in joint.items()}
        try:
            with meter().on_the_side(MUCH):
                return kelly_shares(returns)
        except LimitError:
            missing = _TOO_COSTLY
    return [missing] * len(means), missing
