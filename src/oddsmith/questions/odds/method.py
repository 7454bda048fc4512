"""A market's margin and its fair chances, and what a bettor with other chances should stake.

A price implies a chance of 1 / decimal, and a bookmaker's chances total more than 1. The proportional method
divides them by that total. The power method raises them to the one power at which they total 1, which takes
more from long shots than from favourites.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from oddsmith.errors import UsageError, listed, suggest
from oddsmith.limits import meter
from oddsmith.model.values import Table
from oddsmith.presentation.records import record_fields
from oddsmith.probability.figures import Approximate, Missing, Quantity, ratio
from oddsmith.questions.odds.answer import Market
from oddsmith.questions.odds.prices import read_chances, read_market
from oddsmith.questions.odds.results import METHODS, MarketOutcome

_UNDER_ONE = "the implied chances total under 100%: an outcome is missing, or backing them all must gain."


def price_market(pairs: Iterable[tuple[str, Any]], method: str, own_chances: Any = None) -> Market:
    if method not in METHODS:
        hint = suggest(str(method), METHODS, f"The methods are {listed(METHODS)}.")
        raise UsageError(f'there is no method "{method}"', hint)
    warnings: list[str] = []
    prices = read_market(pairs, warnings)
    implied = [1 / price for price in prices.values()]
    digits = sum(len(str(denominator)) for denominator in {chance.denominator for chance in implied})
    meter().spend(len(implied) * digits)
    total = sum(implied, Fraction(0))
    power: Quantity = Missing("does not apply: the method is proportional")
    fair: list[Fraction] | list[Approximate] = [chance / total for chance in implied]
    if method == "power" and total == 1:
        power = Fraction(1)
    elif method == "power":
        from oddsmith.probability.powers import raised_to_total_one  # It needs FLINT.

        power, raised = raised_to_total_one(implied)
        fair = raised if len(set(implied)) > 1 else fair
    bets: list[dict[str, Quantity]] = [{}] * len(prices)
    growth = {}
    if own_chances is not None:
        bets, growth["kelly_rate"] = _best_bets(
            list(prices.values()), read_chances(own_chances, list(prices))
        )
    return Market(
        method=method,
        overround=total - 1,
        margin=1 - 1 / total,
        outcomes=Table(zip(prices, map(_outcome, prices.values(), fair, bets), strict=True)),
        warnings=(*warnings, *[_UNDER_ONE] * (total < 1)),
        **record_fields(power=power, **growth),
    )


def _best_bets(
    prices: Sequence[Fraction], chances: Sequence[Fraction]
) -> tuple[list[dict[str, Quantity]], Quantity]:
    """The bettor's figures for each outcome, and the rate at which the Kelly shares make wealth grow."""
    from oddsmith.probability.portfolios import kelly_shares  # It needs FLINT.

    meter().spend(10 * len(prices) ** 2)
    nets = [tuple(price * (i == won) - 1 for i, price in enumerate(prices)) for won in range(len(prices))]
    shares, rate = kelly_shares({net: chance for net, chance in zip(nets, chances, strict=True) if chance})
    each = zip(prices, chances, shares, strict=True)
    return [{"chance": p, "edge": p * price - 1, "kelly": share} for price, p, share in each], rate


def _outcome(price: Fraction, fair: Quantity, bet: dict[str, Quantity]) -> MarketOutcome:
    gain = price - 1
    return MarketOutcome(
        decimal=price,
        fractional=gain,
        american=100 * gain if gain >= 1 else -100 / gain,
        implied=1 / price,
        **record_fields(fair=fair, fair_decimal=ratio(Fraction(1), fair, "it cannot happen"), **bet),
    )
