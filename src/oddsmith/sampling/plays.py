"""Writing a play's staking, stops and tracks as one script, in the order of `model.stakings`.

The seat keeps the player's money, and knows the target and ruin. So the script keeps a name of play, such as
the exact net, only if something reads it.
"""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

from oddsmith.compiler.runtime.bankrolls import ON_TARGET, PLAYING, STOPPED
from oddsmith.compiler.runtime.equipment import full_stock
from oddsmith.compiler.translation.plays import FATE, STAKES_RISKED, STAKES_WON, TICKS, PlayScript
from oddsmith.model import operators as op
from oddsmith.model.evaluator import action
from oddsmith.model.game import Play
from oddsmith.model.nodes import Apply, Body, Cond, Const, Expr, If, Let, Name
from oddsmith.model.slices import sliced_for
from oddsmith.model.stakings import BET, DRAWDOWN, NET, PLAYED, WAGERED, WEALTH
from oddsmith.model.state import State
from oddsmith.model.values import Names
from oddsmith.probability.numbers import is_number, real, tidy
from oddsmith.sampling.bankrolls.floating_point import real_words

_CHANGE, _FALL = "#change", "#fall"
"""What the last round did to the net, and how far that is below its peak."""
_PEAK, _DEEPEST = "#peak", "#deepest"
"""Under proportional staking, the most that the wealth has been and its greatest fall, in ticks."""
_TICK_DIGITS = 11


def play_script(
    state: State, play: Play, stake: Fraction, *, sets_bets: bool, is_share: bool
) -> PlayScript | None:
    """The script, or None if a seat can play by itself. The staking must have been `given` its stake."""
    if not (state or sets_bets or play.stops or play.tracks):
        return None
    staking = play.staking if stake else None
    start: Names = {
        **state.start,
        **{deck.stock: full_stock(deck.faces.values()) for deck, _ in state.refills},
        **(staking.start if staking else {}),
        **dict.fromkeys([BET, NET, WAGERED, DRAWDOWN, _FALL], 0),
    }
    levels: dict[str, Fraction] = {}
    names_of_play, ticks = _names_of_play(play), 0
    if is_share and (bankroll := play.bankroll):
        ticks = round(bankroll * Fraction(10) ** (_TICK_DIGITS - real(bankroll).adjusted()))
        names_of_play += _drawdown_in_ticks(bankroll / ticks)
        start |= {_PEAK: ticks, _DEEPEST: 0}
        play = replace(play, stops={text: _by_levels(x, bankroll, levels) for text, x in play.stops.items()})
    checks = _checks(play, staking.bet if staking else Const(1))
    whole = (*names_of_play, *(staking.after if staking else ()), *checks)
    tracks = [track.value for track in play.tracks.values()]
    needed = frozenset([FATE, *[BET] * sets_bets, *state.start]).union(*(track.reads for track in tracks))
    body, reads = sliced_for(whole, needed)
    while not (kept := reads.intersection(start)) <= needed:
        body, reads = sliced_for(whole, needed := needed | kept)
    opening = start | {PLAYED: 0, WEALTH: tidy(play.bankroll or 0), FATE: PLAYING}
    opening |= {name: 1 - level for name, level in levels.items()}
    action(checks)(opening)
    if staking and opening[BET] < 0:
        raise staking.negative_bet(opening[BET], [])
    stocks = {deck.stock for deck, _ in state.refills}
    return PlayScript(
        start={name: opening[name] for name in start if name in kept | stocks},
        refills=state.refills,
        body=body,
        tracks=tracks,
        rounds=None if play.rounds in (None, math.inf) else int(play.rounds or 0),
        stake=tidy(stake or 1),
        sets_bets=sets_bets,
        levels={name: real_words(level) for name, level in levels.items()},
        ticks=ticks * (TICKS in reads),
        opening=opening,
    )


def _of(operator: op.Operator, *arguments: Expr | str) -> Expr:
    return Apply(operator, tuple(Name(x) if isinstance(x, str) else x for x in arguments))


def _by_levels(node: Any, bankroll: Fraction, levels: dict[str, Fraction]) -> Any:
    """`node`, asking the seat on which side of an amount the money is. `levels` gains those, in bankrolls.

    A wealth that compounds has ever more digits, so it is best not kept exactly.
    """
    match node:
        case Apply(
            op.LESS | op.AT_MOST | op.EQUAL, [Name(name), Const(amount)] | [Const(amount), Name(name)]
        ) if name in (NET, WEALTH) and is_number(amount) and (level := amount / bankroll + (name == NET)) > 0:
            levels[side := f"#side of {level}"] = level
            return node.map(lambda part: Name(side) if isinstance(part, Name) else Const(0))
    return node.map(lambda part: _by_levels(part, bankroll, levels))


def _names_of_play(play: Play) -> Body:
    return (
        Let(_CHANGE, _of(op.MULTIPLY, STAKES_WON, BET)),
        Let(NET, _of(op.ADD, NET, _CHANGE)),
        Let(WEALTH, _of(op.ADD, NET, Const(tidy(play.bankroll or 0)))),
        Let(WAGERED, _of(op.ADD, WAGERED, _of(op.MULTIPLY, STAKES_RISKED, BET))),
        Let(_FALL, _of(op.GREATEST, _of(op.SUBTRACT, _FALL, _CHANGE), Const(0))),
        Let(DRAWDOWN, _of(op.GREATEST, DRAWDOWN, _FALL)),
    )


def _drawdown_in_ticks(tick: Fraction) -> Body:
    """The drawdown from the seat's wealth, to 12 digits of the bankroll. Kept exactly, it would compound."""
    return (
        Let(_PEAK, _of(op.GREATEST, _PEAK, TICKS)),
        Let(_DEEPEST, _of(op.GREATEST, _DEEPEST, _of(op.SUBTRACT, _PEAK, TICKS))),
        Let(DRAWDOWN, _of(op.MULTIPLY, _DEEPEST, Const(tidy(tick)))),
    )


def _checks(play: Play, bet: Expr) -> Body:
    """A stop comes after the target and before ruin. Only a player who goes on has a next bet."""
    tests = (_of(op.EQUAL, FATE, Const(ON_TARGET)), *play.stops.values())
    fate = Cond(tests, (Const(ON_TARGET), *[Const(STOPPED)] * len(play.stops), Name(FATE)))
    capped = bet if play.max_bet is None else _of(op.LEAST, bet, Const(tidy(play.max_bet)))
    return *[Let(FATE, fate)] * bool(play.stops), If(Name(FATE), (), (Let(BET, capped),))
