"""The printed form of a comparison: the verdict, a table of the wagers, and notes on reading it."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from functools import partial

from oddsmith.advice import Text, Tip
from oddsmith.errors import listed
from oddsmith.presentation.document import Answer, Column, Grid, Note, Sheet
from oddsmith.presentation.numbers import Money, read
from oddsmith.probability.figures import Missing, minus
from oddsmith.questions.compare.results import ComparisonFigures

_WIDTH = 100


def explain(comparison: ComparisonFigures) -> Sheet:
    money, wagers = Money(comparison.currency), comparison.wagers.values()
    signed = partial(money, signed=True)
    grid = Grid.of(
        Column("Wager", [wager.label for wager in wagers], "<"),
        Column("Average", [signed(wager.expected_value) for wager in wagers]),
        Column("Worst", [signed(wager.worst_net) for wager in wagers]),
        Column("As good as a sure", [signed(read(wager, "certainty_equivalent")) for wager in wagers]),
        Column("Cost of the risk", [money(read(wager, "risk_premium")) for wager in wagers]),
    )
    notes = [
        "Risk is weighed by the logarithm of wealth, so losing half counts as much as doubling.",
        "The sure amount is as good on that measure. The cost of the risk is the average less that amount.",
        *(
            f"The sure amount for {wager.label} is {wager.notes['certainty_equivalent']}."
            for wager in wagers
            if wager.certainty_equivalent is None
        ),
    ]
    if len(wagers) > 2:
        notes += textwrap.wrap(comparison._about, _WIDTH)
        notes.append(Text(Tip.CHOOSE_TWO_WAGERS))
    verdict, *reasons = _verdict(comparison, money)
    answers = [f"{comparison.name}: {verdict}", *reasons, *_by_wealth(comparison, money)]
    return [*map(Answer, answers), grid, *map(Note, notes)]


def _verdict(comparison: ComparisonFigures, money: Money) -> Iterator[str]:
    """The sentences that say which wager is best on average, and which when risk is allowed for."""
    wagers, given = comparison.wagers, f"with a wealth of {money(comparison.wealth)}"
    if comparison.best_by_average is None or comparison.best_by_utility is None:
        yield "no verdict, because some figures are out of reach."
        return
    richest, wisest = wagers[comparison.best_by_average], wagers[comparison.best_by_utility]
    if len(wagers) == 1:
        sure = money(read(wisest, "certainty_equivalent"), signed=True)
        yield f"{given}, the wager is as good as a sure {sure}."
    elif comparison._richest[1:] or comparison._wisest[1:]:
        yield f"on average {_leading(comparison, comparison._richest)}."
        yield f"Allowing for risk {given}, {_leading(comparison, comparison._wisest)}."
    elif richest is wisest:
        yield f'"{wisest.label}" is best on average, and {given} it is the wisest choice too.'
    else:
        yield f'"{richest.label}" is best on average, but {given} it is wiser to choose "{wisest.label}".'
        gap = minus(richest.expected_value or 0, wisest.expected_value or 0)
        assert not isinstance(gap, Missing)
        costs = " to ".join(money(read(wager, "risk_premium")) for wager in (richest, wisest))
        yield f"That gives up {money(gap)} on average, to cut the cost of the risk from {costs}."


def _leading(comparison: ComparisonFigures, names: tuple[str, ...]) -> str:
    """A phrase that names the best wager, or those that tie for best."""
    if len(names) == len(comparison.wagers):
        return "they are equally good"
    labels = listed((f'"{comparison.wagers[name].label}"' for name in names), most=4)
    return f"{labels} {'tie for' if names[1:] else 'is'} best"


def _by_wealth(comparison: ComparisonFigures, money: Money) -> Iterator[str]:
    """For two wagers, the sentence that says how the better choice depends on wealth."""
    match [f'"{comparison.wagers[name].label}"' for name in comparison._by_wealth]:
        case [always]:
            yield f"At every wealth that covers the losses, the wiser choice is {always}."
        case [below, above, *more]:
            turn, again = money(read(comparison, "indifference_wealth")), ", for a while" if more else ""
            yield f"Below a wealth of {turn} the wiser choice is {below}. Above that it is {above}{again}."
