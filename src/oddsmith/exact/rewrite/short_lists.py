"""Splitting a short list whose items are set into a name for each item (scalar replacement).

After `wins[roll(d2) - 1] += 1`, each item is then a name that is only added to, so a loop keeps it out of its
state, and slicing drops the items that nothing reads. That gains nothing if the list is read whole as it
changes, so such a list is left as it is.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, assert_never

from oddsmith.model import operators as op
from oddsmith.model.nodes import (
    Apply,
    Block,
    Body,
    Cond,
    Const,
    Draw,
    Exit,
    Expr,
    If,
    Let,
    Loop,
    Name,
    Statement,
)
from oddsmith.model.slices import sliced
from oddsmith.model.traversal import can_fail, statements, walk

_LONGEST = 32


def with_short_lists_split(body: Body) -> Body:
    """The slice `body`, with each such list split. The result is a slice too."""
    lets: dict[str, list[Let]] = defaultdict(list)
    for let in (node for node in walk(body) if isinstance(node, Let)):
        lets[let.name].append(let)
    for name, own in lets.items():
        if not any(isinstance(let.value, Apply) and let.value.operator is op.WITH_ITEM for let in own):
            continue
        length, *others = {_length(let.value, name) for let in own} - {None} or {0}
        are_statements = sum(isinstance(s, Let) and s.name == name for s in statements(body)) == len(own)
        if length and length <= _LONGEST and not others and are_statements:
            split = _Split(name, length)
            parts = split.body(body)
            loops = tuple(
                s for s in statements(parts) if isinstance(s, Loop) and s.writes & split.whole.reads
            )
            if split.whole not in walk(loops or parts):
                body = sliced(parts)
    return body


def _length(value: Expr, name: str) -> int | None:
    """The length of a value for the list `name`: None if it stays the same, and 0 if it is not known."""
    match value:
        case Const(tuple(items)) | Apply(op.LIST, items):
            return len(items)
        case Apply(op.WITH_ITEM, (whole, _, _)):
            return None if whole == Name(name) else _length(whole, name) if isinstance(whole, Const) else 0
    return 0


@dataclass(frozen=True)
class _Split:
    name: str
    length: int

    def item(self, at: int) -> Name:
        return Name(f"{self.name}·item {at % self.length}")

    @property
    def whole(self) -> Apply:
        return Apply(op.LIST, tuple(map(self.item, range(self.length))))

    def body(self, body: Body) -> Body:
        return tuple(new for statement in body for new in self._statement(statement))

    def _statement(self, statement: Statement) -> Iterator[Statement]:
        match statement:
            case Let(self.name, value):
                # What could fail must still run if the item that it is for is dropped.
                for name, part in self._settings(value):
                    yield Let(name, part, pinned=can_fail(part), span=statement.span)
            case Let() | Draw() | Exit():
                yield self._read(statement)
            case If(test, then, otherwise):
                yield replace(
                    statement, test=self._read(test), then=self.body(then), otherwise=self.body(otherwise)
                )
            case Block(body=body) | Loop(body=body):
                yield replace(statement, body=self.body(body))
            case _:
                assert_never(statement)

    def _settings(self, value: Any) -> Iterator[tuple[str, Expr]]:
        """The names to set in turn, each with its value, for the list to be given `value`."""
        if isinstance(value, Const):
            yield from ((self.item(at).name, Const(item)) for at, item in enumerate(value.value))
        elif value.operator is op.LIST:
            yield from ((f"#new {at}", self._read(item)) for at, item in enumerate(value.arguments))
            yield from ((self.item(at).name, Name(f"#new {at}")) for at in range(self.length))
        else:
            yield from self._one_item(value)

    def _one_item(self, value: Apply) -> Iterator[tuple[str, Expr]]:
        whole, key, new = value.arguments
        if isinstance(whole, Const):
            yield from self._settings(whole)
        change = None
        match new:
            case Apply(op.ADD | op.SUBTRACT, (Apply(op.INDEX, place), amount)) if place == (whole, key):
                change, new = new.operator, amount
        yield "#new", self._read(new)

        def changed(item: Name) -> Expr:
            return Apply(change, (item, Name("#new"))) if change else Name("#new")

        if isinstance(item := self._read(Apply(op.INDEX, (Name(self.name), key))), Name):
            yield item.name, changed(item)
            return
        yield "#at", Apply(op.INDEX, (Const(tuple(range(self.length))), self._read(key)), span=value.span)
        for at, item in enumerate(map(self.item, range(self.length))):
            yield item.name, Cond((Apply(op.EQUAL, (Name("#at"), Const(at))),), (changed(item), item))

    def _read(self, node: Any) -> Any:
        match node:
            case Apply(op.INDEX, (Name(self.name), Const(int(at)))) if -self.length <= at < self.length:
                return self.item(at)
            case Name(self.name):
                return self.whole
        return node.map(self._read) if self.name in node.reads else node
