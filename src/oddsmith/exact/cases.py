"""Counting a slice's equally likely cases, for working such as "6 ways in 36".

There is such a number only if every round makes the same draws, from things whose items are equally likely.
"""

import math
from collections import Counter
from typing import assert_never

from oddsmith.exact.draws.methods import COMBINATIONS
from oddsmith.limits import meter
from oddsmith.model.nodes import Block, Body, Const, Draw, Equipment, Exit, If, Let, Loop, Pick, Spin, Trial
from oddsmith.model.traversal import draws, shuffles


def equally_likely_cases(body: Body) -> int | None:
    """The product of the cases of all the draws, or None if there is no such number."""
    certain = _certain(body)
    if len(certain) < len(draws(body)) + len(shuffles(body)):
        return None
    cases, dealt = 1, Counter[str]()
    for draw in certain:
        if isinstance(draw, Let):
            dealt[draw.name] = 0
            continue
        count, faces = draw.count or Const(1), _faces(draw)
        if not isinstance(count, Const) or faces is None or count.value > meter().limits.dice:
            return None
        if draw.deck:
            cases *= math.comb(faces - dealt[draw.deck.stock], int(count.value))
            dealt[draw.deck.stock] += int(count.value)
        else:
            cases *= faces ** int(count.value)
    return cases


def _certain(body: Body) -> list[Draw | Let]:
    """The draws and shuffles that no test can skip."""
    certain: list[Draw | Let] = []
    for statement in body:
        match statement:
            case Draw() | Let(shuffles=True):
                certain.append(statement)
            case Block(_, inner):
                certain += _certain(inner)
            case Let() | If() | Loop() | Exit():
                pass
            case _:
                assert_never(statement)
        if statement.exits:
            break
    return certain


def _faces(draw: Draw) -> int | None:
    """The number of equally likely items that a draw chooses among, if that is fixed."""
    match draw.source:
        case Equipment(countable=True):
            return draw.source.size
        case Spin(reels):
            return reels.cycle
        case Pick(Const(options)):
            return len(options)
        case Trial(body):
            return equally_likely_cases(body)
    return None


def combinations(body: Body) -> int | None:
    """If the one draw is `roll(x, n)`, the number of its results without regard to order."""
    match draws(body):
        case [Draw(source, Const(count), deals=False)] if _certain(body) and count <= meter().limits.dice:
            match source:
                case Equipment(faces=faces) | Pick(Const(faces)):
                    return COMBINATIONS.ways(len(set(faces)), int(count))
    return None
