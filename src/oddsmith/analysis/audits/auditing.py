"""Working out an audit."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from oddsmith.analysis.audits.logs import Entry, Totals, check_sums, read_logs
from oddsmith.analysis.audits.matching import Matched, match
from oddsmith.analysis.audits.mix import audit_mix
from oddsmith.analysis.audits.options import Layout, confidence_of, rounding_of
from oddsmith.analysis.audits.precision import precision
from oddsmith.analysis.audits.prizes import Prizes
from oddsmith.analysis.audits.raises import check_raises
from oddsmith.analysis.audits.results import Audit, ImpossiblePayout
from oddsmith.analysis.audits.sentences import points
from oddsmith.analysis.audits.total import smaller_tail
from oddsmith.analysis.choosing import one_wager
from oddsmith.analysis.nets import count_nets
from oddsmith.analysis.pay_tables import NO_STAKE
from oddsmith.analysis.records import merged, settled
from oddsmith.analysis.wording import percent
from oddsmith.errors import TRY_SIMULATE, LimitError
from oddsmith.model.game import Game, Program, program_of
from oddsmith.probability.figures import Missing, plus, ratio, times

_MOST_NAMED = 1_000
_TELLING = Fraction(1, 1_000)
"""Rounding that moves the RTP by more than this gets a warning."""
_NOTHING_TO_TEST = Missing("does not apply: no round has a stake")


def audit_logs(
    game: Game, logs: Iterable[object], chosen: Sequence[str], layout: Layout, level: Any, rounding: Any
) -> Audit:
    program, warnings = program_of(game), list(game.warnings)
    confidence, coin = confidence_of(level), rounding_of(rounding)
    wager = program.wagers[name := one_wager(program, chosen, warnings)]
    prizes = _prizes(program, name, warnings)
    log = read_logs(logs, layout, wager, warnings)
    go_together = partial(check_raises, program, wager, prizes.net, warnings=warnings)
    bets, impossible = match(log.entries, prizes, coin, go_together)
    check_sums(log, impossible, warnings)
    totals, risk = Totals.of(log.entries), 1 - confidence
    warnings += _cautions(totals, bets, prizes, risk)
    tests = _tests(bets, prizes, risk)
    p_value = 0.0 if impossible else min(2 * min(tests["rtp_p_value"], tests["mix_p_value"]), 1.0)
    return Audit(
        **merged(_money(totals, prizes), tests, precision(totals, prizes, risk)),
        name=game.name,
        currency=log.currency or game.currency,
        wager=name,
        verdict="inconsistent" if p_value < risk else "consistent",
        confidence=confidence,
        p_value=p_value,
        impossible_rounds=sum(entry.rounds for entry in impossible),
        impossible=tuple(map(_impossible, impossible[:_MOST_NAMED])),
        rounded_rounds=bets.only(bets.rounding != 0).rounds,
        warnings=tuple(warnings),
        _stake=wager.stake,
        _has_raises=wager.has_raises,
        _free_rounds=totals.rounds - bets.rounds,
        _rounding_gain=bets.rounding_gain,
        _unclear_rounds=bets.only(bets.first != bets.last).rounds,
    )


def _prizes(program: Program, name: str, warnings: list[str]) -> Prizes:
    try:
        return Prizes(count_nets(program, [name], warnings)[name], program.wagers[name].stake)
    except LimitError as error:
        error.hint = error.hint.replace(TRY_SIMULATE, "An audit needs the wager to be counted in full.")
        raise


def _cautions(totals: Totals, log: Matched, prizes: Prizes, risk: Fraction) -> Iterator[str]:
    """What could pass the tests unnoticed."""
    if totals.rounds * prizes.unlisted > risk / 100:
        yield f"{percent(prizes.unlisted)} of this wager's results are not listed, which blunts the tests."
    if totals.stake and abs(shift := log.rounding_gain / totals.stake) > _TELLING:
        moved = f"{'raised' if shift > 0 else 'lowered'} the RTP by about {points(abs(shift))}"
        yield f"the rounding of payouts {moved}. The tests excuse that, unless you give --rounding 0."


def _money(totals: Totals, prizes: Prizes) -> dict[str, Any]:
    """As in `analyze`, the RTP is 1 plus the net over the first stake."""
    net, mean = totals.payout - totals.wagered, prizes.net.mean
    return settled(
        rounds=totals.rounds,
        total_stake=totals.stake,
        total_wagered=totals.wagered,
        total_payout=totals.payout,
        observed_net=net,
        expected_net=times(mean, totals.stake / prizes.stake if prizes.stake else totals.rounds),
        observed_rtp=plus(ratio(net, totals.stake, NO_STAKE), 1),
        expected_rtp=plus(ratio(mean, prizes.stake, NO_STAKE), 1),
    )


def _tests(log: Matched, prizes: Prizes, risk: Fraction) -> dict[str, Any]:
    """Each of the two has half the risk."""
    if not log.rounds:
        missing = dict.fromkeys(("rtp_p_value", "rtp_method", "mix_p_value"), _NOTHING_TO_TEST)
        return settled(**missing, prizes=(), _is_low=False)
    tail, mix = smaller_tail(log, prizes), audit_mix(log, prizes, risk / 2)
    return settled(
        rtp_p_value=tail.p_value,
        rtp_method="exact" if tail.is_exact else "bound",
        mix_p_value=min(prize.p_value for prize in mix),
        prizes=mix,
        _is_low=tail.is_low,
    )


def _impossible(entry: Entry) -> ImpossiblePayout:
    return ImpossiblePayout(
        file=entry.file,
        line=entry.line,
        stake=Fraction(entry.stake),
        wagered=Fraction(entry.wagered),
        payout=Fraction(entry.payout),
        count=entry.rounds,
    )
