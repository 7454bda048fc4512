"""What an audit found, in words."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from oddsmith.presentation.charts.units import in_currency
from oddsmith.presentation.numbers import Money, Shown, central, counted, decimal, percent
from oddsmith.questions.audit.results import AuditedPrize, AuditFigures, ImpossiblePayout

_MOST_TOLD = 3


def findings(audit: AuditFigures, money: Money) -> Iterator[str]:
    rounds = counted(audit.rounds, "round")
    yield f"{audit.name}: the log is {audit.verdict} with the game ({rounds}, {level(audit)} confidence)."
    if audit.impossible:
        yield from _impossible(audit, money)
    yield _total(audit, money)
    if audit._rounding_shift:
        yield f"The rounding of payouts {moved(audit._rounding_shift)}."
    odd = sorted((prize for prize in audit.prizes if prize.differs), key=lambda prize: prize.p_value)
    yield from (_prize(prize, audit, money) for prize in odd[:_MOST_TOLD])
    if audit.prizes and not odd:
        yield "No prize came up more or less often than chance explains."
    if audit.verdict == "consistent" and audit.finer:
        gap, more = points(audit.finer[0].gap), counted(audit.finer[0].more_rounds, "more round")
        yield f"An RTP that is off by {gap} could still pass. Catching that would take about {more}."


def level(audit: AuditFigures) -> str:
    return f"{decimal(100 * audit.confidence, digits=14)}%"


def points(gap: Shown) -> str:
    """A difference between two RTPs."""
    text = percent(gap).replace(">99.99", "100").removesuffix("%")
    return f"{text} point{'s' * (text != '1')}"


def moved(shift: float) -> str:
    return f"{'raised' if shift > 0 else 'lowered'} the RTP by about {points(abs(shift))}"


def nets(prize: AuditedPrize, money: Money) -> str:
    ends = dict.fromkeys(money(net, signed=True) for net in (prize.least_net, prize.greatest_net))
    return "too rare to list" if prize.least_net is None else " to ".join(ends)


def as_logged(amount: Fraction, money: Money) -> str:
    """With every digit, since the last may be what is wrong with it."""
    if (amount * 10_000).denominator == 1:
        return money(amount)
    digits = f"{Decimal(abs(amount.numerator)) / amount.denominator:,f}"
    return "−" * (amount < 0) + in_currency(money.currency, digits)


def _impossible(audit: AuditFigures, money: Money) -> Iterator[str]:
    first, rounds = audit.impossible[0], audit.impossible_rounds
    yield f"The game cannot pay {_payout(first, audit, money)}, as it does at {first.file}:{first.line}."
    if rounds > 1:
        yield f"In all, {rounds:,} rounds have a payout that it cannot make."


def _payout(row: ImpossiblePayout, audit: AuditFigures, money: Money) -> str:
    raised = f" with {as_logged(row.wagered, money)} wagered" * (
        audit._has_raises or row.wagered != row.stake
    )
    return f"{as_logged(row.payout, money)} on a stake of {as_logged(row.stake, money)}{raised}"


def _total(audit: AuditFigures, money: Money) -> str:
    stated = _against_the_game(audit, money)
    if audit.rtp_p_value is None:
        return f"{stated}."
    unrounded = "Before rounding it" if audit.rounded_rounds else "That"
    subject = "In the rounds with a stake it" if audit._free_rounds else unrounded
    if audit.rtp_p_value >= (1 - audit.confidence) / 2:
        return f"{stated}. {subject} is within what chance explains."
    if audit._is_low or audit.expected_net is None or audit.observed_net > central(audit.expected_net):
        return f"{stated}. {subject} is too {'low' if audit._is_low else 'high'} to be chance."
    return f"{stated}. {subject} is too high to be chance, as so short a log seldom has the top prizes."


def _against_the_game(audit: AuditFigures, money: Money) -> str:
    seen, due = f"The RTP is {percent(audit.observed_rtp)}", percent(audit.expected_rtp)
    if audit.observed_rtp is None:
        seen, due = (
            f"The net is {money(audit.observed_net, signed=True)}",
            money(audit.expected_net, signed=True),
        )
    return seen if audit.expected_net is None else f"{seen}, against the game's {due}"


def _prize(prize: AuditedPrize, audit: AuditFigures, money: Money) -> str:
    how = "often" if prize.count > central(prize.expected_count) else "seldom"
    what = nets(prize, money)
    if prize.least_net is not None:
        what = f"of {what}" + f" on a stake of {money(audit._stake)}" * bool(audit._stake)
    times = counted(prize.count, "time")
    return f"A net {what} came up too {how}: {times}, where {expected(prize)} would be expected."


def expected(prize: AuditedPrize) -> str:
    return "almost none" if prize.least_net is None else decimal(prize.expected_count, digits=3, places=1)
