"""Keeping only what is read of a list or group that grows.

After `tosses += [roll(coin)]` has run 200 times, the list has 2^200 values. If all that is read of it is
`count(tosses, "heads")`, then a running count can take its place. Each way of reading the list gets a name of
its own, a **digest**, which can be brought up to date from its old value and the new members alone:

| What is read | The digest |
| --- | --- |
| `sum`, `count`, `len`, `prod`, `any`, `all` | The result so far |
| `max`, `min`, `highest`, `lowest` | The best members |
| `distinct`, `longest_run`, `in` | The different members |
| A fixed position | The members up to there, from that end |
| Anything else that ignores order | The members, as a group |
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.nodes import (
    NO_EXITS,
    Apply,
    Block,
    Body,
    Const,
    Draw,
    Equipment,
    Expr,
    Fold,
    Let,
    Name,
    Node,
    Statement,
    drawn_group,
    writes,
)
from oddsmith.model.traversal import can_fail, statements, walk, with_member, with_part_replaced
from oddsmith.model.values import group

_FEW_DIGESTS, _MOST_UPDATES = 4, 500
"""Each append becomes an update of every digest. A list that would need too many of those is kept whole."""
_MEMBER = "#member"
_WHOLE = Name("#whole")
_RUNNING = {
    reducers.SUM: op.ADD,
    reducers.PRODUCT: op.MULTIPLY,
    reducers.ANY: op.GREATEST,
    reducers.ALL: op.LEAST,
}
_BLIND_TO_COPIES = (
    reducers.DISTINCT,
    reducers.LONGEST_RUN,
    reducers.ANY,
    reducers.ALL,
    reducers.MIN,
    reducers.MAX,
)
_DIFFERENT = op.Operator("different", lambda members: group(set(members)))
_END = op.Operator("end", lambda items, size: items[:size] if size > 0 else items[size:])
_MEMBERS = Fold(reducers.GROUP, _WHOLE, _MEMBER, Name(_MEMBER))


class _Digest(NamedTuple):
    """What is kept of a list for one way of reading it."""

    of: Expr
    """The digest of the list `_WHOLE`."""
    combine: op.Operator
    """Puts together the digests of two lists, as those are laid end to end."""
    trim: Expr = _WHOLE
    """Cuts that result, as `_WHOLE`, down to a digest again."""


def with_lists_digested(body: Body) -> Body:
    """`body`, with digests in place of each list that grows, if every read of it allows that."""
    lets = [statement for statement in statements(body) if isinstance(statement, Let)]
    appends = Counter(let.name for let in lets if _is_append(let))
    if not appends:
        return body
    body = tuple(_with_sums_added(statement, appends) for statement in body)
    reads, found = Counter[str](), defaultdict[str, Counter[_Digest]](Counter)
    for node in walk(body):
        if isinstance(node, Name):
            reads[node.name] += 1
        elif (read := _read(node)) and read[0] in appends:
            found[read[0]][read[1]] += 1
    digests = {
        name: {digest: f"{name}#{i}'" for i, digest in enumerate(found[name])}
        for name in appends.keys() - {let.name for let in lets if let.pinned}
        if reads[name] == appends[name] + found[name].total()
        if len(found[name]) <= max(_FEW_DIGESTS, _MOST_UPDATES // appends[name])
    }

    def rewrite(node: Any) -> Any:
        if isinstance(node, Draw):
            return _redirected(node, digests, rewrite)
        if isinstance(node := node.map(rewrite), Let) and node.name in digests:
            return Block(NO_EXITS, tuple(_updates(node, digests[node.name])))
        if (read := _read(node)) and read[0] in digests:
            return read[2](Name(digests[read[0]][read[1]]))
        return node

    return tuple(map(rewrite, body)) if digests else body


def with_like_draws_pooled(body: Body) -> Body:
    """`body`, with a pool in place of a list that like draws fill one by one, if its order is not read."""
    for start, (draw, let) in enumerate(pairwise(body)):
        if isinstance(let, Let) and (one := _appended_draw(draw, let, to=Const(()))):
            end = start + 2
            while end + 1 < len(body) and body[end + 1].writes == let.writes:
                if _appended_draw(body[end], body[end + 1], to=Name(let.name)) != one:
                    break
                end += 2
            others = (*body[:start], *body[end:])
            if let.name not in writes(others) and _is_unordered(let.name, others):
                pool = replace(one, count=Const((end - start) // 2), lets=(Let(let.name, drawn_group()),))
                return with_like_draws_pooled(
                    (*body[:start], pool, *(_as_folds(s, let.name) for s in body[end:]))
                )
    return body


def _appended_draw(draw: Statement, let: Statement, to: Expr) -> Draw | None:
    """`draw` with no names, if it draws one face only for `let` to add it to the list `to`."""
    match draw, let:
        case Draw(Equipment(), None, lets=(Let(face),)) as one, Let(value=value, pinned=False):
            if _parts(value) == (to, Apply(op.LIST, (Name(face),))) and face not in let.keep:
                return replace(one, lets=(), keep=frozenset())
    return None


def _as_folds(node: Any, name: str) -> Any:
    """`node`, with `len` and `in` of a list written as the folds that they are for a group."""
    match node := node.map(lambda child: _as_folds(child, name)):
        case Apply(op.LENGTH, (items,)) if items == Name(name):
            return Fold(reducers.SUM, items, _MEMBER, Const(1))
        case Apply(op.CONTAINS, (items, part)) if items == Name(name) and _MEMBER not in part.reads:
            return Fold(reducers.ANY, items, _MEMBER, Apply(op.EQUAL, (Name(_MEMBER), part)))
    return node


def _is_unordered(name: str, body: Body) -> bool:
    """Whether every read of a list is blind to its order."""
    reads = (read for node in walk(body) if (read := _read(node)) and read[0] == name)
    blind = sum(digest.combine is not op.CONCATENATE for _, digest, _ in reads)
    return blind == sum(node == Name(name) for node in walk(body))


def _with_sums_added(node: Any, lists: Container[str]) -> Any:
    """`2 * count(items, 6) + count(items, 8)` as one sum over `items`, which then needs only one digest."""
    node = node.map(lambda child: _with_sums_added(child, lists))
    if not isinstance(node, Apply) or node.operator not in (op.ADD, op.SUBTRACT, op.MULTIPLY):
        return node
    match sorted(node.arguments, key=lambda side: isinstance(side, Const)):
        case [Fold(source=Name(name)) as one, other] if name in lists and _is_plain_sum(one):
            is_like = isinstance(other, Fold) and other.source == one.source and _is_plain_sum(other)
            if isinstance(other, Const) if node.operator is op.MULTIPLY else is_like:
                items = (with_member(s, _MEMBER).item if isinstance(s, Fold) else s for s in node.arguments)
                return replace(one, member=_MEMBER, item=replace(node, arguments=tuple(items)))
    return node


def _is_plain_sum(fold: Fold) -> bool:
    return fold.reducer is reducers.SUM and not (fold.where or fold.best or fold.item.reads - {fold.member})


def _redirected(draw: Draw, digests: dict[str, Any], rewrite: Callable[[Any], Any]) -> Node:
    """A draw that starts such a list sets a name of its own, from which the digests are then made."""
    lets, draw = draw.lets, replace(draw, lets=()).map(rewrite)
    if not lets or (name := lets[0].name) not in digests:
        return replace(draw, lets=lets)
    own = f"{name}#drawn"
    return Block(NO_EXITS, (replace(draw, lets=(replace(lets[0], name=own),)), rewrite(Let(name, Name(own)))))


def _parts(value: Expr) -> tuple[Expr, ...]:
    """The lists that are laid end to end to make `value`, or else the groups that are joined, or itself."""

    def taken_apart(part: Expr, by: op.Operator) -> tuple[Expr, ...]:
        if isinstance(part, Apply) and part.operator is by and part.arguments:
            return tuple(inner for each in part.arguments for inner in taken_apart(each, by))
        return (part,)

    return max(taken_apart(value, op.CONCATENATE), taken_apart(value, op.JOIN), key=len)


def _is_append(let: Let) -> bool:
    return isinstance(let.value, Apply) and Name(let.name) in _parts(let.value)


def _read(node: Node) -> tuple[str, _Digest, Callable[[Expr], Expr]] | None:
    """If `node` reads a list in a way that has a digest: the list's name, the digest, and its read."""
    match node:
        case Apply(op.LENGTH, (Name(name),)):
            return name, _Digest(replace(_MEMBERS, reducer=reducers.SUM, item=Const(1)), op.ADD), lambda x: x
        case Apply(op.INDEX, (Name(name), Const(int(position)) as key)):
            end = Apply(_END, (_WHOLE, Const(position + (position >= 0))))
            return name, _Digest(end, op.CONCATENATE, end), lambda x: replace(node, arguments=(x, key))
        case Apply(op.CONTAINS, (Name(name), part)):
            different = Apply(_DIFFERENT, (_WHOLE,))
            return name, _Digest(different, op.JOIN, different), lambda x: replace(node, arguments=(x, part))
        case Fold(reducer, Name(name)) if reducer not in (reducers.LIST, reducers.FLATTEN):
            return name, *_of_fold(node)
    return None


def _of_fold(fold: Fold) -> tuple[_Digest, Callable[[Expr], Expr]]:
    own = replace(fold, source=_WHOLE, span=None)
    inside = [part for part in (fold.where, fold.item) if part]
    if own.reads != _WHOLE.reads or any(map(can_fail, inside)):
        # The items cannot be worked out until the list is read, so the members themselves are kept.
        items, read = _MEMBERS, fold
    elif fold.reducer in _RUNNING and not fold.best:
        return _Digest(with_member(own, _MEMBER), _RUNNING[fold.reducer]), lambda digest: digest
    else:
        items = replace(with_member(own, _MEMBER), reducer=reducers.GROUP, best=None)
        read = replace(fold, item=Name(fold.member), where=None)
    trim: Expr = _WHOLE
    if read is not fold and isinstance(fold.best, Const) and not can_fail(replace(items, best=fold.best)):
        trim = replace(_MEMBERS, best=fold.best, highest=fold.highest)
    elif read is not fold and not fold.best and fold.reducer in (reducers.MIN, reducers.MAX):
        trim = replace(_MEMBERS, best=Const(1), highest=fold.reducer is reducers.MAX)
    elif not fold.best and fold.reducer in _BLIND_TO_COPIES:
        trim = Apply(_DIFFERENT, (_WHOLE,))
    return _Digest(_of(trim, items), op.JOIN, trim), lambda digest: replace(read, source=digest)


def _updates(let: Let, digests: dict[_Digest, str]) -> Iterator[Let]:
    """The statements that do to each digest what `let` does to its list."""
    parts = list(_parts(let.value) if _is_append(let) else (let.value,))
    for i, part in enumerate(parts):
        if part.reads.intersection(digests.values()):  # It must see them all as they were.
            yield Let(new := f"{let.name}#new {i}", part, span=let.span)
            parts[i] = Name(new)
    for digest, name in digests.items():
        whole, *more = (Name(name) if part == Name(let.name) else _of(digest.of, part) for part in parts)
        for other in more:
            whole = _of(digest.trim, Apply(digest.combine, (whole, other)))
        yield Let(name, whole, span=let.span)


def _of(function: Any, whole: Expr) -> Any:
    return with_part_replaced(function, _WHOLE, whole)
