"""An audit as a sheet."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import ROUND_CEILING, Context

from oddsmith.presentation.document import Answer, Block, Column, Grid, Note, Sheet
from oddsmith.presentation.numbers import Money, counted, decimal, read
from oddsmith.questions.audit.results import AuditFigures
from oddsmith.questions.audit.sentences import as_logged, expected, findings, level, nets, points

_MOST_SHOWN = 10


def explain(audit: AuditFigures) -> Sheet:
    money = Money(audit.currency)
    return [
        *map(Answer, findings(audit, money)),
        *_impossible(audit, money),
        *_prizes(audit, money),
        *_tests(audit),
        *map(Note, _money(audit, money)),
        *_finer(audit),
    ]


def _impossible(audit: AuditFigures, money: Money) -> Iterator[Block]:
    if not (rows := audit.impossible[:_MOST_SHOWN]):
        return
    has_raises = audit._has_raises or any(row.wagered != row.stake for row in rows)
    yield Grid.of(
        Column("First at", [f"{row.file}:{row.line}" for row in rows], "<"),
        Column("Stake", [as_logged(row.stake, money) for row in rows]),
        Column("Wagered", [as_logged(row.wagered, money) * has_raises for row in rows]),
        Column("Impossible payout", [as_logged(row.payout, money) for row in rows]),
        Column("Rounds", [f"{row.count:,}" for row in rows]),
    )
    if audit.impossible[_MOST_SHOWN:]:
        yield Note("For more of these, use --csv impossible.")
    if any(row.payout and not row.stake for row in rows) and audit._stake:
        yield Note("What a free round wins belongs in the payout of the round that earned it.")
    if audit._is_scaled and any(row.stake not in (0, audit._stake) for row in rows):
        yield Note(
            f"The game's prizes are for a stake of {money(audit._stake)}, and grow with the stake. "
            'Write one that is the same at every stake like this: prize = "50 + 0 * stake".'
        )
    yield Note(
        "A payout is all that came back, stake included: for a profit, use --net-column. "
        "Check --wager, --set and --rounding too."
    )


def _prizes(audit: AuditFigures, money: Money) -> Iterator[Block]:
    if rows := audit.prizes:
        yield Grid.of(
            Column(
                f"Net on a stake of {money(audit._stake)}" if audit._stake else "Net",
                [nets(x, money) for x in rows],
            ),
            Column("Rounds", [f"{row.count:,}" for row in rows]),
            Column("Expected", [expected(row) for row in rows]),
            Column("p-value", [_p(row.p_value) for row in rows]),
            Column("", ["differs" * row.differs for row in rows], "<"),
        )


def _tests(audit: AuditFigures) -> Iterator[Block]:
    if audit.rtp_p_value is None or audit.mix_p_value is None:
        return
    method = "the distribution of the total" if audit.rtp_method == "exact" else "a bound on the total"
    doubled = "twice the smaller, and it fails below " + decimal(1 - audit.confidence)
    rows = [
        ("RTP" if audit._stake else "Total net", _p(audit.rtp_p_value), method),
        ("Mix of prizes", _p(audit.mix_p_value), "the least above, each allowing for the number of rows"),
        ("Both", _p(audit.p_value), "a payout is impossible" if audit.impossible else doubled),
    ]
    yield Grid(["Test", "p-value", "From"], rows, "<><")


def _p(p_value: float) -> str:
    """Two digits, rounded up so that a bound stays one. Digits past the ninth are noise."""
    if 0 < p_value < 1e-12:
        return "<1e-12"
    return f"{float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(f'{p_value:.9g}')):g}"


def _money(audit: AuditFigures, money: Money) -> Iterator[str]:
    raised = f", wagered {money(audit.total_wagered)} in all," * (audit.total_wagered != audit.total_stake)
    if audit.total_stake:
        yield f"Players staked {money(audit.total_stake)}{raised} and were paid {money(audit.total_payout)}."
    if not audit._is_scaled:
        yield "The wager is not proportional to its stake, so it was worked out at each stake in the log."
    if audit.rounded_rounds:
        gain = money(float(f"{audit._rounding_gain:.6g}"), signed=True)
        yield (
            f"Rounding changed {counted(audit.rounded_rounds, 'payout')}, by about {gain} in all. "
            "The tests count each as the prize before rounding."
        )
    if audit._unclear_rounds:
        yield (
            f"{counted(audit._unclear_rounds, 'payout')} could each be more than one prize. "
            "The table counts the nearest, and the tests allow for any."
        )
    if audit.tolerance is not None:
        tolerance = points(read(audit, "tolerance"))
        yield f"The trade's tolerance at {level(audit)} is ±{tolerance}. The verdict does not rest on it."


def _finer(audit: AuditFigures) -> Iterator[Block]:
    if not audit.finer:
        return
    rows = [(points(x.gap), f"≈{decimal(x.more_rounds)}") for x in audit.finer]
    yield Grid(
        ["To catch an RTP off by", "More rounds"], [(f"≈{points(audit.detectable_gap)}", "0"), *rows], ">>"
    )
    yield Note(
        "That is, nine times in ten. These are by the normal curve, and rough while top prizes are few."
    )
