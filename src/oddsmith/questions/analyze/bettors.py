"""Text for a bettor: the members of a set with their Kelly shares, and whether a wager can be counted."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from statistics import NormalDist

from oddsmith.advice import SeeTable, Text
from oddsmith.errors import listed
from oddsmith.model.values import spelling
from oddsmith.presentation.document import Answer, Column, Grid, Note, SheetBlock, bounds_note
from oddsmith.presentation.numbers import MOST_ROWS, Money, clipped, decimal, fraction, percent, read
from oddsmith.presentation.records import Figure
from oddsmith.probability.figures import enclosure
from oddsmith.questions.analyze.results import MemberResult, RemovalResult, WagerResult

_FEW = 6
"""The most members, or wagers, that get a column each."""
_DEALT = Fraction(3, 4)
"""How far into a deck the worth of counting is judged."""
_OFTEN, _EVER = 0.05, 0.001


def of_set(wager: WagerResult, money: Money) -> Iterator[SheetBlock]:
    """What follows the working of a set of bets. For any other wager it is nothing."""
    if not (wager.members and wager.kelly and wager.covariance):
        return
    members, labels = wager.members.values(), [clipped(x.label) for x in wager.members.values()]
    yield Answer(_kelly_sentence(wager, wager.members, wager.kelly))
    is_backed = any(wager.kelly.values())
    yield Grid.of(
        Column("Bet", labels, "<"),
        Column("Amount", [money(member.amount) for member in members]),
        Column("Expectation", [money(read(member, "expected_value"), signed=True) for member in members]),
        Column("Kelly share", [percent(share) * is_backed for share in wager.kelly.values()]),
    )
    if len(members) > _FEW:
        yield Note(Text("The covariance of each pair is left out. ", SeeTable("bets")))
    elif len(members) > 1:
        columns = zip(labels, wager.covariance.values(), strict=True)
        yield Grid.of(
            Column("Covariance", labels, "<"),
            *(Column(label, list(map(decimal, row.values()))) for label, row in columns),
        )
        yield Note(
            "Two bets with a covariance below 0 tend to win at different times, so each hedges the other."
        )


def _kelly_sentence(
    wager: WagerResult, members: Mapping[str, MemberResult], kelly: Mapping[str, Figure]
) -> str:
    if wager.kelly_rate is None:
        return f"No Kelly shares are given ({wager.notes['kelly_rate']})."
    if not (backed := [name for name, share in kelly.items() if enclosure(share or 0).low]):
        return "None of these bets gains on average, so wealth grows fastest with nothing on any of them."
    bets = listed((f"{percent(kelly[name])} on {members[name].label}" for name in backed), most=_FEW)
    sentence = f"Wealth grows fastest with {bets}, at a compound rate of {percent(wager.kelly_rate)} a round."
    if hedges := [members[x].label for x in backed if enclosure(members[x].expected_value or 0).high < 0]:
        sentence += f" The money on {listed(hedges, most=_FEW)} loses on average, but it hedges the rest."
    return sentence


def of_removal(
    wagers: Sequence[WagerResult], removed: str, money: Money, exact: bool
) -> Iterator[SheetBlock]:
    """Whether each wager can be counted, and the effects of removal."""
    tables = [(wager, wager.removal) for wager in wagers[:_FEW] if wager.removal]
    if not tables:
        return
    deck, _, attribute = removed.partition(".")
    alike = defaultdict(list)
    for wager, rows in tables:
        alike[_verdict(wager, rows, deck)].append(f'"{clipped(wager.label)}"')
    count = f"A running count by {attribute}" if attribute else "A running count"
    for (verdict, reason), labels in alike.items():
        yield Answer(f"{count} {verdict} {listed(labels)}: {reason}.")
    values = tables[0][1][:MOST_ROWS]
    columns = [
        Column("Removed", [clipped(spelling(x.value, isinstance(x.value, bool))) for x in values], "<"),
        Column("Count", [f"{row.count:,}" for row in values]),
    ]
    for wager, rows in tables:
        means, effects = ([read(x, name) for x in rows[:MOST_ROWS]] for name in ("expected_value", "effect"))
        heading = f"Effect on {clipped(wager.label)}" if tables[1:] else "Effect"
        columns += [Column("Expectation", [money(mean, signed=True) for mean in means])] * (not tables[1:])
        columns.append(Column(heading, [money(effect, signed=True) for effect in effects]))
        columns.append(Column("Exactly", [fraction(effect, long=True) * exact for effect in effects]))
    yield Grid.of(*columns)
    yield Note(
        "An effect is the change in the expectation when one such item is dealt before the round. How often "
        "a wager gains is a rough estimate, which adds effects up and takes their sum to be normal."
    )
    if len(values) < len(tables[0][1]) or len(tables) < len(wagers):
        yield Note(Text("Some effects are left out. ", SeeTable("removal")))
    yield from bounds_note(*(row for _, rows in tables for row in rows))


def _verdict(wager: WagerResult, rows: Sequence[RemovalResult], deck: str) -> tuple[str, str]:
    """What counting does to a wager, in words that go before its name, and the reason."""
    if wager.expected_value is None or any(row.effect is None for row in rows):
        return "may or may not beat", "its mean is not known closely enough"
    if (often := _favourable((mean := enclosure(wager.expected_value)).value, rows)) is None:
        return "does not help on", "every removal has the same effect"
    share = f"about {often:.0%} of" if often >= 0.01 else "under 1% of" if often >= _EVER else "next to no"
    reason = f'with three quarters of "{deck}" dealt, the player has the edge in {share} rounds'
    if mean.low > 0:
        return "is not needed to beat", reason
    return "can beat" if often >= _OFTEN else "can seldom beat" if often >= _EVER else "does not beat", reason


def _favourable(mean: Fraction, rows: Sequence[RemovalResult]) -> float | None:
    """About the chance that what is left of the deck favours the player. None if the effects do not vary.

    In Griffin's linear model, dealing m of N items moves the mean by (N − 1) / (N − m) times the sum of
    their effects. That has a variance of m (N − 1) / (N − m) times that of one effect.
    """
    size = sum(row.count for row in rows)
    effects = [(enclosure(row.effect or 0), Fraction(row.count, size)) for row in rows]
    if max(effect.low for effect, _ in effects) <= min(effect.high for effect, _ in effects):
        return None
    centre = sum(share * effect.value for effect, share in effects)
    variance = sum(share * (effect.value - centre) ** 2 for effect, share in effects)
    dealt = math.floor(size * _DEALT)
    score = math.sqrt(min(mean**2 * (size - dealt) / (variance * dealt * (size - 1)), Fraction(100)))
    return NormalDist().cdf(score if mean > 0 else -score)
