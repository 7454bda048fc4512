"""Whether the money wagered in a round goes with its net."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from oddsmith.errors import LimitError, pointing_at
from oddsmith.exact.engine import Engine
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model.game import Program, Wager
from oddsmith.model.nodes import Apply, Const
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.numbers import is_number
from oddsmith.questions.analyze.measures import is_fine
from oddsmith.questions.analyze.nets import expressions
from oddsmith.questions.audit.prizes import Flags, Ranges, may_be_unlisted

_COUNTING_SHARE = 1.0


def check_raises(
    program: Program, wager: Wager, net: Distribution, wagered: Ranges, nets: Ranges, warnings: list[str]
) -> Flags:
    """Which rounds may pair their money wagered with their net. Any may, where that cannot be known."""
    every = np.ones(len(nets.lows), bool)
    if not wager.has_raises:
        is_stake = wagered.hold([wager.stake])
        if is_stake.all() or not net.below(-wager.stake)[1]:
            return is_stake
        warnings.append(_only_the_net('this wager can lose more than its stake, but has no "wagered"'))
        return every
    with suppress(LimitError), meter().on_the_side(_COUNTING_SHARE):
        is_listed, is_unlisted = _paired(program, wager, wagered, nets)
        if (is_unlisted & ~is_listed).any():
            warnings.append(_only_the_net("some rounds lie past the raises that could be listed"))
        return is_listed | is_unlisted
    warnings.append(_only_the_net("this wager's raises are too many to count"))
    return every


def _paired(program: Program, wager: Wager, wagered: Ranges, nets: Ranges) -> tuple[Flags, Flags]:
    """The rounds that are a listed pair, and those that could be an unlisted one."""
    engine, line = Engine(program.round), Apply(op.LIST, (Const(0), expressions(wager)[1], wager.net))
    with pointing_at(wager.rules[0].span):
        counted = engine.count(engine.question(line), lambda counted: is_fine(counted.by_line(1)[0]))
    is_listed, is_unlisted = np.zeros((2, len(nets.lows)), bool)
    for (_, amount), part in counted.by_line(1)[1].items():
        meter().spend(100 + len(is_listed) // 10)
        rows = wagered.hold([amount]) if is_number(amount) else ~is_listed
        is_listed[rows] |= nets.only(rows).hold([net for net in part.values if part.weights[net]])
        is_unlisted[rows] |= may_be_unlisted(part, nets.only(rows))
    return is_listed, is_unlisted


def _only_the_net(why: str) -> str:
    return f"{why}, so the net was checked but not the money wagered."
