"""What a loop's statements show of each of its names, before any pass is run.

- An **accumulator** is only added to.
- A **linear name** is never tested, and a pass sets it to a linear function of such names.
- The **count** of a countdown is tested, and may move both ways.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from oddsmith.model import operators as op
from oddsmith.model.nodes import Apply, Body, Cond, Const, Do, Draw, Expr, Fold, If, Let, Loop, Name
from oddsmith.model.traversal import can_fail, statements, walk


def accumulators(body: Body) -> frozenset[str]:
    """The names that `body` only adds to, and never otherwise reads. They stay out of a loop's state."""
    others: set[str] = set()
    for statement in statements(body):
        match statement:
            case Let(name, value):
                others |= value.reads - {name} if adds_to(name, value) else value.reads | {name}
            case Draw():
                others |= statement.reads | statement.writes
            case If(test):
                others |= test.reads
    lets = (let for let in statements(body) if isinstance(let, Let))
    return frozenset(let.name for let in lets if has_sum(let.value)) - others


def has_sum(value: Expr) -> bool:
    """Whether a value that `adds_to` a name really adds. `x = x` need not be about a number."""
    return any(map(has_sum, value.values)) if isinstance(value, Cond) else isinstance(value, Apply)


def adds_to(name: str, value: Expr) -> bool:
    """Whether `value` is `name` plus something that does not depend on it."""
    match value:
        case Apply(op.ADD | op.SUBTRACT as operator, (left, right)):
            if name not in right.reads:
                return adds_to(name, left)
            return operator is op.ADD and name not in left.reads and adds_to(name, right)
        case Cond(tests, values):
            return not any(name in test.reads for test in tests) and all(adds_to(name, v) for v in values)
    return value == Name(name)


def lets_of(body: Body) -> list[Let]:
    return [statement for statement in statements(body) if isinstance(statement, Let)]


def computed_from(names: Collection[str], body: Body) -> frozenset[str]:
    """The names that `body` computes from `names`, directly or not."""
    lets, found = lets_of(body), frozenset[str]()
    while more := {let.name for let in lets if let.reads & found.union(names)} - found:
        found |= more
    return found


def is_tested(name: str, body: Body) -> bool:
    """Whether a test or a draw depends on `name`."""
    names = computed_from([name], body) | {name}
    return any(
        names & (statement.test.reads if isinstance(statement, If) else statement.reads)
        for statement in statements(body)
        if isinstance(statement, If | Draw)
    )


def _growing(loop: Loop) -> list[str]:
    """The names that a pass computes from their own last values, and that can so take ever new ones."""
    return [name for name in sorted(loop.keep & loop.writes) if name in computed_from([name], loop.body)]


def linear_names(loop: Loop, *, jointly: bool = True) -> frozenset[str]:
    """The linear names, with those computed from them. They include the accumulators.

    In `pot *= times; times += 1`, each name is linear if the other is taken as given, but not `jointly`.
    """
    lets, found = lets_of(loop.body), frozenset[str]()
    drawn = {name for draw in statements(loop.body) if isinstance(draw, Draw) for name in draw.writes}
    for name in _growing(loop):
        own = computed_from([name], loop.body)
        names = own | found if jointly else own
        values = [let.value for let in lets if let.name in names]
        if (
            not own & drawn
            and not is_tested(name, loop.body)
            and all(is_linear(value, names) for value in values)
            and any(isinstance(x, Apply) and x.reads & own for value in values for x in value.walk())
        ):
            found |= own
    return found


def is_linear(value: Expr, names: frozenset[str]) -> bool:
    """Whether `value` is a sum of multiples of `names`, and of something else that does not read them."""
    match value:
        case Apply(op.ADD | op.SUBTRACT, parts):
            return all(is_linear(part, names) for part in parts)
        case Apply(op.MULTIPLY | op.DIVIDE, (part, factor)) if not factor.reads & names:
            return is_linear(part, names)
        case Apply(op.MULTIPLY, (factor, part)) if not factor.reads & names:
            return is_linear(part, names)
        case Cond(tests, parts) if not any(test.reads & names for test in tests):
            return all(is_linear(part, names) for part in parts)
    return isinstance(value, Name) or not value.reads & names


def multiples(value: Expr, names: frozenset[str]) -> Expr:
    """A value that is linear in `names`, without the terms that do not read them."""
    match value:
        case _ if not value.reads & names:
            return Const(0)
        case Cond():
            return replace(value, values=tuple(multiples(part, names) for part in value.values))
        case Apply(op.MULTIPLY | op.DIVIDE):
            return value.map(lambda part: multiples(part, names) if part.reads & names else part)
    return value.map(lambda part: multiples(part, names))


def possible_counts(loop: Loop) -> list[str]:
    """The names that could be the count of a countdown that can also go up.

    Nothing that could fail may depend on one, since most of its values will never be tried.
    """

    def could_count(name: str) -> bool:
        names = computed_from([name], loop.body)
        steps = {_direction(let) for let in lets_of(loop.body) if let.name == name}
        risks = (
            node
            for node in walk(loop.body)
            if isinstance(node, Draw)
            or (isinstance(node, Apply) and node.operator.can_fail)
            or (isinstance(node, Fold | Do) and can_fail(node))
        )
        return steps not in ({1}, {-1}) and not any(node.reads & names for node in risks)

    return [name for name in _growing(loop) if is_tested(name, loop.body) and could_count(name)]


def _direction(let: Let) -> int:
    """1 if `let` adds a constant above 0 to its name, −1 if it takes one away, and otherwise 0."""
    match let.value:
        case Apply(op.ADD | op.SUBTRACT as operator, (Name(let.name), Const(by))) if by > 0:
            return 1 if operator is op.ADD else -1
    return 0
