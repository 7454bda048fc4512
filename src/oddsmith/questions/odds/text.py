"""The printed form of a market: its margin, the fair chances and how they were found, and what to stake."""

from collections.abc import Iterator
from fractions import Fraction

from oddsmith.errors import listed
from oddsmith.presentation.document import Answer, Column, Grid, Note, Sheet, SheetBlock
from oddsmith.presentation.numbers import chance, decimal, error_bound, percent
from oddsmith.probability.figures import Approximate
from oddsmith.questions.odds.results import MarketFigures

_LONGEST_FRACTION = 1_000


def explain(market: MarketFigures) -> Sheet:
    rows = market.outcomes.values()
    grid = Grid.of(
        Column("Outcome", list(market.outcomes), "<"),
        Column("Decimal", [_decimal(row.decimal) for row in rows]),
        Column("Fractional", [_fractional(row.fractional) for row in rows]),
        Column("American", ["+" * (row.american > 0) + decimal(row.american, places=1) for row in rows]),
        Column("Implied", [chance(row.implied) for row in rows]),
        Column("Fair", [chance(row.fair) for row in rows]),
        Column("Fair decimal", [decimal(row.fair_decimal) for row in rows]),
    )
    return [Answer(_verdict(market)), grid, *map(Note, _notes(market)), *_bets(market)]


def _bets(market: MarketFigures) -> Iterator[SheetBlock]:
    """What to stake at the bettor's own chances, if those were given."""
    if market.kelly_rate is None:
        return
    rows = market.outcomes.values()
    if backed := {name: row for name, row in market.outcomes.items() if row.kelly}:
        stakes = listed((f"{percent(row.kelly)} on {name}" for name, row in backed.items()), most=6)
        yield Answer(f"At your chances, wealth grows fastest with {stakes}.")
    else:
        yield Answer("At your chances no bet gains on average, so wealth grows fastest with none.")
    yield Grid.of(
        Column("Outcome", list(market.outcomes), "<"),
        Column("Your chance", [chance(row.chance) for row in rows]),
        Column("Edge", [percent(row.edge) for row in rows]),
        Column("Kelly share", [percent(row.kelly) if row.kelly else "" for row in rows]),
    )
    yield Note("An edge is what a bet gains on average, as a share of its stake.")
    if hedges := [name for name, row in backed.items() if row.edge and row.edge < 0]:
        yield Note(f"The money on {listed(hedges, most=6)} loses on average, but it hedges the rest.")


def _verdict(market: MarketFigures) -> str:
    if not market.margin:
        return "The bookmaker has no margin: the implied chances total 100%."
    total = f"The implied chances total {percent(1 + market.overround)}"
    if market.margin < 0:
        return f"{total}. If one of these must happen, backing them all gains {percent(-market.margin)}."
    margin, overround = percent(market.margin), percent(market.overround)
    return f"The bookmaker's margin is {margin}. {total}, an overround of {overround}."


def _notes(market: MarketFigures) -> Iterator[str]:
    if market.margin > 0:
        yield "The margin is the share of all stakes that is kept, if they follow the implied chances."
    if market.method == "proportional":
        yield "Fair chances are the implied ones, each divided by their total."
        return
    yield f"Fair chances are the implied ones, each raised to the power {decimal(market.power, digits=6)}."
    if bounded := [row.fair for row in market.outcomes.values() if isinstance(row.fair, Approximate)]:
        yield f"They are approximate, and off by at most {error_bound(*bounded)}."


def _decimal(price: Fraction) -> str:
    """With enough digits to show what is gained: 1.0005 is not 1."""
    return decimal(price, digits=3 + len(str(int(1 / (price - 1)))))


def _fractional(gain: Fraction) -> str:
    if gain.denominator > _LONGEST_FRACTION and gain.numerator > 1:
        return f"{decimal(gain)}/1"
    return f"{gain.numerator}/{gain.denominator}"
