"""Searching and rewriting the core's syntax trees."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any, assert_never, cast

from oddsmith.model.nodes import (
    Apply,
    Block,
    Body,
    Choice,
    Const,
    Draw,
    Equipment,
    Exit,
    Expr,
    Fold,
    If,
    Let,
    Loop,
    Name,
    Node,
    Spin,
    Statement,
    Trial,
)
from oddsmith.model.operators import ATTRIBUTE, DIVIDE, MODULO, QUOTIENT
from oddsmith.model.reducers import OF_CARDS
from oddsmith.model.values import Value


def walk(body: Body) -> Iterator[Node]:
    """Every node of `body`, at any depth, in the order written."""
    for statement in body:
        yield from statement.walk()


def walk_with_trials(nodes: Iterable[Node]) -> Iterator[Node]:
    """These nodes and all below them, with those inside the functions that they roll."""
    for node in (inner for outer in nodes for inner in outer.walk()):
        yield node
        if isinstance(node, Draw) and isinstance(node.source, Trial):
            yield from walk_with_trials([*node.source.body, node.source.result])


def statements(body: Body) -> Iterator[Statement]:
    """The statements at every depth, but not those inside expressions and draws."""
    for statement in body:
        yield statement
        match statement:
            case If() | Block() | Loop():
                yield from statements(statement.inner)
            case Let() | Draw() | Exit():
                pass
            case _:
                assert_never(statement)


def with_each_replaced(body: Body, replacement: Callable[[Statement], Body | None]) -> Body:
    """`body`, with other statements in place of some at any depth. None keeps one, and goes on inside it."""

    def replaced(statement: Statement) -> Body:
        if (others := replacement(statement)) is not None:
            return others
        match statement:
            case If(_, then, otherwise):
                then, otherwise = (with_each_replaced(side, replacement) for side in (then, otherwise))
                return (replace(statement, then=then, otherwise=otherwise),)
            case Block() | Loop():
                return (replace(statement, body=with_each_replaced(statement.body, replacement)),)
            case Let() | Draw() | Exit():
                return (statement,)
            case _:
                assert_never(statement)

    return tuple(new for statement in body for new in replaced(statement))


def draws(body: Body) -> list[Draw]:
    return [statement for statement in statements(body) if isinstance(statement, Draw)]


def choices(body: Body) -> list[Choice]:
    return [draw.source for draw in draws(body) if isinstance(draw.source, Choice)]


def hides(body: Body) -> bool:
    """Whether some draw is hidden from the player."""
    return any(draw.is_hidden for draw in draws(body))


def spins(body: Body) -> list[Spin]:
    """The spins of reels in `body`, with those inside functions that are rolled like dice."""
    sources = [draw.source for draw in draws(body)]
    inside = [spin for source in sources if isinstance(source, Trial) for spin in spins(source.body)]
    return [source for source in sources if isinstance(source, Spin)] + inside


def repeats_spins(body: Body) -> bool:
    """Whether one spin may be made again and again."""
    repeated = (s for s in statements(body) if isinstance(s, Loop) or (isinstance(s, Draw) and s.count))
    return any(spins((statement,)) for statement in repeated)


def shuffles(body: Body) -> list[Let]:
    return [statement for statement in statements(body) if isinstance(statement, Let) and statement.shuffles]


def deals(body: Body) -> bool:
    """Whether `body` can change what is left in a deck, by a deal or by a shuffle."""
    return any(draw.deals for draw in draws(body)) or bool(shuffles(body))


def faces_alike(equipment: Equipment, body: Body) -> dict[Value, Value]:
    """For each face, the first that looks the same. A card is seen only by its attributes, and by `poker`."""
    tables, is_seen_whole = set(), not equipment.is_cards
    for node in walk(body):
        if isinstance(node, Apply) and node.operator is ATTRIBUTE:
            tables.add(cast(Const, node.arguments[0]).value)
        is_seen_whole |= isinstance(node, Fold) and node.reducer in OF_CARDS
    first: dict[Value, Value] = {}
    return {
        face: face if is_seen_whole else first.setdefault(tuple(x.get(face) for x in tables), face)
        for face in equipment.faces
    }


def can_fail(expr: Node) -> bool:
    """Whether evaluating `expr` might raise a fault or never end. It errs towards yes."""
    return any(
        isinstance(node, Loop)
        or (isinstance(node, Apply) and node.operator.can_fail and not _is_safe_division(node))
        or (isinstance(node, Fold) and (node.reducer.can_fail or not _is_count(node.best or Const(0))))
        for node in expr.walk()
    )


def _is_safe_division(node: Apply) -> bool:
    divisor = node.arguments[-1]
    return node.operator in (DIVIDE, QUOTIENT, MODULO) and isinstance(divisor, Const) and divisor.value != 0


def _is_count(expr: Expr) -> bool:
    return isinstance(expr, Const) and type(expr.value) is int and expr.value >= 0


def substitute(node: Any, name: str, value: Expr) -> Any:
    """`node` with `value` wherever it reads `name`. A fold's member is renamed to avoid capture."""
    if name not in node.reads:
        return node
    if isinstance(node, Name):
        return value
    if isinstance(node, Fold) and node.member in (name, *value.reads):
        taken = {name, *value.reads, *node.reads}
        node = with_member(node, next(fresh for i in count() if (fresh := f"·{i}'") not in taken))
    return node.map(lambda child: substitute(child, name, value))


def with_part_replaced(node: Any, old: Expr, new: Expr) -> Any:
    """`node` with `new` in place of each expression that equals `old`."""
    return new if node == old else node.map(lambda child: with_part_replaced(child, old, new))


def with_member(fold: Fold, member: str) -> Fold:
    """The same fold, with another name for its member. The fold must not read that name."""
    if member == fold.member:
        return fold
    where = fold.where and substitute(fold.where, fold.member, Name(member))
    return replace(fold, member=member, item=substitute(fold.item, fold.member, Name(member)), where=where)
