"""Handing the parts of a round that are pure chance to the engine for rounds without choices.

The solver lists a draw's results one by one. That will not do for a spin of the reels, forty dice, or free
spins that can be won again without end. A **plain part** is a run of statements that holds such a thing, and
has no choice or deal. The solver sees it as one draw, of the names that it leaves set.

The player then sees only those names, so the part's own draws must have nothing more to tell. That is so if
they are all hidden, if no choice comes after them, or if they are all open and the part touches no secret.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any, TypeAlias, TypeGuard

from oddsmith.advice import Tip, joined
from oddsmith.errors import LimitError
from oddsmith.exact.loops.shapes import possible_counts
from oddsmith.exact.reels.views import seen_whole
from oddsmith.exact.results import Counted
from oddsmith.model import operators as op
from oddsmith.model.nodes import (
    DRAWN,
    GOAL,
    Apply,
    Block,
    Body,
    Chance,
    Choice,
    Const,
    Draw,
    Equipment,
    Expr,
    If,
    Let,
    Loop,
    Name,
    Node,
    Pick,
    Statement,
)
from oddsmith.model.secrecy import secrets_before
from oddsmith.model.slices import Live, sliced_for
from oddsmith.model.traversal import (
    can_fail,
    choices,
    deals,
    draws,
    hides,
    statements,
    walk,
    with_each_replaced,
)
from oddsmith.model.values import Table, Value
from oddsmith.probability.numbers import tidy

CountPart: TypeAlias = Callable[[Body, Expr, bool], Counted]
"""Counts an expression after statements that have no choice: in full, or else just enough for its mean."""
_LABELS = -(2**32)
"""The labels of the blocks that hold plain parts run down from here."""
_MOST_LISTED = 5_000
_MEAN = "mean gain"


def is_plain_part(node: Node) -> TypeGuard[Block]:
    return isinstance(node, Block) and node.label <= _LABELS and bool(draws(node.body))


def has_plain_parts(body: Body) -> bool:
    return any(map(is_plain_part, statements(body)))


def with_plain_parts(round_: Body) -> Body:
    """`round_`, with each plain part in a block of its own."""
    if not any(map(_is_too_large, statements(round_))):
        return round_
    round_, labels = _with_readings_at_once(round_), itertools.count(_LABELS, -1)
    secrets = secrets_before(round_)

    def marked(body: Body, choice_follows: bool) -> Iterator[Statement]:
        last = max((i for i, statement in enumerate(body) if choices((statement,))), default=-1)
        kinds = list(_kinds(body, len(body) if choice_follows else last, secrets))
        for kind, group in itertools.groupby(range(len(body)), kinds.__getitem__):
            run = {position: body[position] for position in group}
            if kind and any(map(_is_too_large, statements(whole := tuple(run.values())))):
                yield Block(next(labels), whole, span=draws(whole)[0].span)
                continue
            for position, statement in run.items():
                follows = choice_follows or position < last + isinstance(statement, Loop)
                parts = {If: ("then", "otherwise"), Block: ("body",), Loop: ("body",)}.get(
                    type(statement), ()
                )
                inner: dict[str, Any] = {x: tuple(marked(getattr(statement, x), follows)) for x in parts}
                yield replace(statement, **inner)

    return tuple(marked(round_, False))


def _kinds(body: Body, last_choice: int, secrets: Mapping[int, Live]) -> Iterator[str | None]:
    """For each statement, the kind of plain part that it could be in, or None if there is none."""
    kind: str | None = None
    for position, statement in enumerate(body):
        own, touched = draws((statement,)), statement.reads | statement.writes
        if choices((statement,)) or deals((statement,)) or statement.exits:
            kind = None
        elif position > last_choice:
            kind = "after the last choice"
        elif (own or kind == "hidden") and all(draw.is_hidden for draw in own):
            kind = "hidden"
        elif id(statement) in secrets and secrets[id(statement)].isdisjoint(touched):
            kind = None if any(draw.is_hidden for draw in own) else "open"
        else:
            kind = None
        yield kind


def _is_too_large(statement: Statement) -> bool:
    """Whether a statement has too many results for the solver to list, or may loop without end."""
    match statement:
        case Loop(body) if draws(body) and not choices(body) and not deals(body):
            around = sliced_for((statement,), statement.writes, dict.fromkeys(statement.exits, frozenset()))[
                0
            ][0]
            assert isinstance(around, Loop)
            return all(draw.is_hidden for draw in draws(body)) or bool(possible_counts(around))
        case Draw(Equipment(faces=faces) | Pick(Const(faces)), Const(number), deals=False):
            return (
                number > _MOST_LISTED
                or math.comb(len(faces) + abs(int(number)), len(faces)) > 4 * _MOST_LISTED
            )
        case Draw(source):
            return not isinstance(source, Equipment | Pick | Chance | Choice)
    return False


def _with_readings_at_once(round_: Body) -> Body:
    """`round_`, with what is read of each large draw, such as a screen's win, worked out just after it.

    Those readings then fall inside the draw's plain part, which need not give the whole screen.
    """
    large = [let.name for draw in draws(round_) if _is_too_large(draw) for let in draw.lets]
    others = Counter(let.name for let in walk(round_) if isinstance(let, Let)) - Counter(large)
    readings: dict[str, dict[Expr, Name]] = {name: {} for name in large if name not in others}

    def read(node: Any) -> Any:
        is_reading = isinstance(node, Expr) and not isinstance(node, Name) and len(node.reads) == 1
        if is_reading and (name := min(node.reads)) in readings and not can_fail(node):
            return readings[name].setdefault(node, Name(f"{name}#read {len(readings[name])}"))
        return node.map(read)

    def followed(statement: Statement) -> Body | None:
        if not isinstance(statement, Draw):
            return None
        own = (each for let in statement.lets for each in readings.get(let.name, {}).items())
        return statement, *(Let(name.name, reading) for reading, name in own)

    return with_each_replaced(tuple(map(read, round_)), followed)


def results_of(part: Block) -> Expr:
    """What a plain part of a slice gives: the one name that it leaves set, or a list of them."""
    names = tuple(map(Name, sorted(part.writes & part.keep - {GOAL})))
    return names[0] if len(names) == 1 else Apply(op.LIST, names)


def as_draw(part: Block, round_: Body, count: CountPart) -> Body:
    """Statements that do what a plain part of a slice does. To `GOAL` they add only the mean of its gains."""
    results = results_of(part)
    needs = sorted(sliced_for(part.body, part.writes & part.keep)[1] - {GOAL})

    def counted(expr: Expr, values: tuple[Value, ...], in_full: bool) -> Counted:
        given = (Let(name, Const(value)) for name, value in zip([GOAL, *needs], (0, *values), strict=True))
        return count((*given, *part.body), expr, in_full)

    def mean(*values: Value) -> Value:
        if not isinstance(gain := counted(Name(GOAL), values, in_full=False).distribution.mean, Fraction):
            raise _refusal("the best play needs an exact mean from here on, which cannot be had", part)
        return tidy(gain)

    def weights(*values: Value) -> Table:
        if (found := counted(seen_whole(results, round_), values, in_full=True)).is_endless:
            raise _refusal("the best play depends on a result here that has too many values to list", part)
        return Table(found.distribution.weights)

    def of_needs(name: str, function: Callable[..., Value]) -> Expr:
        return Apply(op.Operator(name, cache(function), can_fail=True), tuple(map(Name, needs)))

    gains = (Let(GOAL, Apply(op.ADD, (Name(GOAL), of_needs(_MEAN, mean)))),) * (GOAL in part.writes)
    # Where something is hidden, just seeing the part played may tell the player which way a test went.
    if not results.reads and not (part.has_pin and hides(round_)):
        return gains
    lets = tuple(
        Let(name, Name(DRAWN) if isinstance(results, Name) else Apply(op.INDEX, (Name(DRAWN), Const(i))))
        for i, name in enumerate(sorted(results.reads))
    )
    draw = Draw(Pick(of_needs("results", weights)), None, False, lets, pinned=True, span=part.span)
    return *gains, replace(draw, is_hidden=all(own.is_hidden for own in draws(part.body)))


def averages(body: Body) -> bool:
    """Whether these statements add the mean of a plain part's gains, and not what it really gained."""
    return any(isinstance(node, Apply) and node.operator.name == _MEAN for node in walk(body))


def _refusal(message: str, part: Block) -> LimitError:
    advice = "Limit the loop, or let the goal only add up what it wins."
    return LimitError(message, joined("\n", [advice, Tip.SIMULATE_A_STRATEGY]), part.span)
