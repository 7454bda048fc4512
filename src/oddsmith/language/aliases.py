"""A check that setting an item of a list means here what it means in Python.

Here a list is a value: `b[0] = 1` gives `b` a new list. In Python it changes the list itself, and so changes
`a` too after `b = a`. The two agree unless the script goes on to read the list by another way, and a script
that may do so is refused.

This is a may-alias analysis of the syntax tree. A **holder** is a name, or a value on its way to one, and a
**place** is the lists at one depth of a holder: depth 0 is the list itself, and depth 1 its rows. The
analysis follows the control flow, and keeps the pairs of places that may have a list in common. Setting an
item makes the other holders of that list **stale** until they are set again.

A param is a constant, so it is no holder: each read of it gives a list of its own.
"""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from oddsmith.errors import GameError, Span, pointing_at
from oddsmith.language.syntax import Snippet, assigned_names, changed_lists, path_of
from oddsmith.limits import meter


class _Place(NamedTuple):
    holder: Hashable
    depth: int = 0

    def below(self, levels: int = 1) -> _Place:
        return _Place(self.holder, self.depth + levels)


class _Alias(NamedTuple):
    """These places may have a list in common. It is kept both ways round."""

    one: _Place
    other: _Place


class _Stale(NamedTuple):
    holder: Hashable
    change: Span


_Facts = frozenset[_Alias | _Stale]
_NONE: _Facts = frozenset()


class _Function(NamedTuple):
    node: ast.FunctionDef
    snippet: Snippet
    above: Mapping[str, _Function]


@dataclass
class Aliases:
    """The analysis of one game. It does nothing unless the round sets an item."""

    lists: set[ast.expr] = field(default_factory=set)
    """The expressions that can give a list or group. Lowering adds them."""
    _round: _Walker | None = None

    def check_round(self, script: list[ast.stmt], snippet: Snippet) -> None:
        if any(map(changed_lists, script)):
            self._round = _Walker(self.lists, snippet, {name.id: name.id for name in assigned_names(script)})
            self._round.run(script)

    def check_after(self, node: ast.expr, snippet: Snippet) -> None:
        """Check an expression that is worked out after the round, such as a measure."""
        if self._round:
            replace(self._round, snippet=snippet).flow(node)


@dataclass
class _Walker:
    """Follows the round, or one call of a function."""

    lists: set[ast.expr]
    snippet: Snippet
    holders: Mapping[str, Hashable]
    """For each name in sight, its holder."""
    functions: dict[str, _Function] = field(default_factory=dict)
    facts: _Facts = _NONE
    result: _Place | None = None
    """Where a `return` puts its value."""
    jumps: dict[type[ast.stmt], _Facts] = field(default_factory=dict)
    """The facts where `break`, `continue` and `return` lead."""

    # Statements

    def run(self, body: list[ast.stmt]) -> None:
        for node in body:
            with pointing_at(self.snippet.span(node)):
                self._statement(node)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.FunctionDef(name):
                self.functions[name] = _Function(node, self.snippet, dict(self.functions))
            case ast.Assign(targets, value):
                self._assign([pair for target in targets for pair in _paired(target, value)])
            case ast.AugAssign(target, symbol, value):
                if target in self.lists:
                    self._change(target, levels=1)  # In Python, += changes a list where it stands.
                whole = ast.copy_location(ast.BinOp(target, symbol, value), node)
                self.lists |= {whole} if target in self.lists else set()
                self._assign([(target, whole)])
            case ast.If(test, then, otherwise):
                self.flow(test)
                before = self.facts
                self.run(then)
                if_so, self.facts = self.facts, before
                self.run(otherwise)
                self.facts |= if_so
            case ast.While(test, body):
                for _ in self._passes():
                    self.flow(test)
                    self.run(body)
            case ast.For(target, items, body):
                with self._holding(items) as (held,):
                    for _ in self._passes():
                        self._read(held.holder, items, "Go by position: for i in range(len(items)).")
                        self._bind(target, held.below())
                        self.run(body)
            case ast.Break() | ast.Continue() | ast.Return():
                if isinstance(node, ast.Return) and node.value:
                    self.flow(node.value, self.result)
                self.jumps[type(node)], self.facts = self.jumps.get(type(node), _NONE) | self.facts, _NONE

    def _passes(self) -> Iterator[None]:
        """Yield for one pass of a loop after another, until the facts at its top stop growing."""
        around = {jump: self.jumps.pop(jump, _NONE) for jump in (ast.Break, ast.Continue)}
        at_top = None
        while at_top != self.facts:
            at_top = self.facts
            yield
            self.facts |= at_top | self.jumps.get(ast.Continue, _NONE)
        self.facts |= self.jumps.get(ast.Break, _NONE)
        self.jumps.update(around.items())

    def _assign(self, pairs: list[tuple[ast.expr, ast.expr]]) -> None:
        values = list(dict.fromkeys(value for _, value in pairs))
        with self._holding(*values) as held:
            for target, value in pairs:
                self._bind(target, held[values.index(value)])

    def _bind(self, target: ast.expr, value: _Place) -> None:
        match target:
            case ast.Name(name):
                self._forget(self.holders[name])
                self._link(_Place(self.holders[name]), value)
            case ast.Tuple(targets) | ast.List(targets):
                for inner in targets:
                    self._bind(inner, value.below())
            case ast.Subscript():
                self.flow(target)
                if changed := self._change(target):
                    self._link(changed.below(), value)

    def _change(self, target: ast.expr, levels: int = 0) -> _Place | None:
        """Note a change to the list that `target` is an item of, or `levels` below that. Give its place."""
        name, keys = path_of(target)
        if not isinstance(name, ast.Name) or name.id not in self.holders:
            return None
        changed, span = _Place(self.holders[name.id], len(keys) - 1 + levels), self.snippet.span(target)
        for own, other in self._aliases_of(changed.holder):
            if own.depth <= changed.depth and other.holder == changed.holder:
                raise GameError(
                    f'"{name.id}" may hold one list in several places, and Python would change them all',
                    "Make each on its own, as in [[0] * 3 for _ in range(3)], or copy it with list().",
                    span,
                )
            if own.depth <= changed.depth:
                self.facts |= {_Stale(other.holder, span)}
        return changed

    # Expressions

    def flow(self, node: ast.expr, into: _Place | None = None, depth: int = 0) -> None:
        """Check `node`. The lists at `depth` of its value go `into` that place."""
        meter().spend(20 + len(self.facts))
        into = into if node in self.lists else None
        parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
        match node:
            case ast.Name(name) if name in self.holders:
                self._read(self.holders[name], node)
                self._link(into, _Place(self.holders[name], depth))
            case ast.Subscript(whole, key):
                self.flow(whole, into, depth + 1)
                self.flow(key)
            case ast.IfExp(test, yes, no):
                self.flow(test)
                self.flow(yes, into, depth)
                self.flow(no, into, depth)
            case ast.List() | ast.Tuple():
                for item in parts:
                    self.flow(item, *_inside(into, depth))
            case ast.BinOp(_, symbol):
                self._gather(parts, into, depth, repeats=isinstance(symbol, ast.Mult))
            case ast.ListComp(item, clauses) | ast.GeneratorExp(item, clauses):
                self._comprehension(item, clauses, *_inside(into, depth))
                return
            case ast.Call(callee, arguments):
                self._call(callee, arguments, into, depth)
                return
            case _:
                for part in parts:
                    self.flow(part)
        # A list that is an earlier operand may have been changed by a call in a later one.
        for root, _ in map(path_of, filter(self.lists.__contains__, parts)):
            if isinstance(root, ast.Name):
                self._read(self.holders.get(root.id), root)

    def _gather(self, parts: list[ast.expr], into: _Place | None, depth: int, *, repeats: bool) -> None:
        """Follow a new list that is made of the items of `parts`. If it `repeats`, one may come twice."""
        place, depth = _inside(into, depth)
        with self._holding(*parts) as held:
            for part in held * (1 + repeats):
                self._link(place, part.below(1 + depth))

    def _comprehension(
        self, item: ast.expr, clauses: list[ast.comprehension], into: _Place | None, depth: int
    ) -> None:
        if not clauses:
            self.flow(item, into, depth)
            return
        clause, around = clauses[0], self.holders
        own = {name.id: name for name in ast.walk(clause.target) if isinstance(name, ast.Name)}
        with self._holding(clause.iter) as (held,):
            self.holders = {**around, **own}
            for _ in self._passes():
                self._read(held.holder, clause.iter)
                self._bind(clause.target, held.below())
                for test in clause.ifs:
                    self.flow(test)
                self._comprehension(item, clauses[1:], into, depth)
        self.holders = around
        self._forget(*own.values())

    def _call(self, callee: ast.expr, arguments: list[ast.expr], into: _Place | None, depth: int) -> None:
        match callee, arguments:
            case ast.Name(name), _ if name in self.functions:
                self._follow(self.functions[name], arguments, into, depth)
            case ast.Name("roll"), [ast.Name(name), *count] if name in self.functions:
                self._gather(count, None, 0, repeats=False)
                self._follow(self.functions[name], [], *(_inside(into, depth) if count else (into, depth)))
            case (ast.Name("roll" | "min" | "max"), [source]):
                self.flow(source, into, depth + 1)
            case (ast.Name("min" | "max") | ast.Attribute(), _):
                with self._holding(*arguments) as held:
                    for part in held:
                        self._link(into, part.below(depth))
            case _:
                self._gather(arguments, into, depth, repeats=getattr(callee, "id", "") == "roll")

    def _follow(
        self, function: _Function, arguments: list[ast.expr], into: _Place | None, depth: int
    ) -> None:
        """Follow a call of one of the script's functions."""
        node, names = function.node, [argument.arg for argument in function.node.args.args]
        own = {name: (node, name) for name in [*names, *(name.id for name in assigned_names(node.body))]}
        with self._holding(*arguments) as held:
            for name, value in zip(names, held, strict=False):
                self._link(_Place(own[name]), value)
        inner = _Walker(self.lists, function.snippet, own, dict(function.above), self.facts, _Place(node))
        inner.run(node.body)
        self.facts = inner.jumps.get(ast.Return, _NONE)
        self._link(into, _Place(node, depth))
        self._forget(node, *own.values())

    # Facts

    @contextmanager
    def _holding(self, *nodes: ast.expr) -> Iterator[list[_Place]]:
        """Work out each of `nodes` in turn, and hold their values for what is done inside."""
        held = [_Place(node) for node in nodes]
        for node, place in zip(nodes, held, strict=True):
            self.flow(node, place)
        for node, place in zip(nodes, held, strict=True):
            self._read(place.holder, node)
        yield held
        self._forget(*(place.holder for place in held))

    def _read(self, holder: Hashable, node: ast.expr, hint: str = "") -> None:
        changes = [fact.change for fact in self.facts if isinstance(fact, _Stale) and fact.holder == holder]
        if changes:
            raise GameError(
                f"this may hold the list that {min(change.quote() for change in changes)} changes",
                "In Python it would change too, but here only the name that is set does. "
                + (hint or "Set the item through this name, or work on a copy: b = list(a)."),
                self.snippet.span(node),
            )

    def _aliases_of(self, holder: Hashable) -> list[_Alias]:
        return [fact for fact in self.facts if isinstance(fact, _Alias) and fact.one.holder == holder]

    def _link(self, into: _Place | None, source: _Place) -> None:
        """Note that the lists at `source` are now at `into` as well, with whatever they were shared with."""
        if into is None:
            return
        meter().check("nesting", max(into.depth, source.depth), "a list here is nested {} deep")

        def moved(place: _Place) -> _Place:
            return into.below(max(place.depth - source.depth, 0))

        pairs = [(into, source)]
        for own, other in self._aliases_of(source.holder):
            pairs.append((moved(own), other.below(max(source.depth - own.depth, 0))))
            if other.holder == source.holder and moved(own).depth and moved(other).depth:
                pairs.append((moved(own), moved(other)))
        # A list is not in several places by being itself.
        pairs = [
            (one, other) for one, other in pairs if one.holder != other.holder or min(one.depth, other.depth)
        ]
        self.facts |= {_Alias(*pair[::way]) for pair in pairs for way in (1, -1)}

    def _forget(self, *holders: Hashable) -> None:
        self.facts = frozenset(
            fact
            for fact in self.facts
            if all(place.holder not in holders for place in (fact if isinstance(fact, _Alias) else [fact]))
        )


def _inside(into: _Place | None, depth: int) -> tuple[_Place | None, int]:
    """The arguments of `flow` for an item, given those for the new list that it is in."""
    return (into, depth - 1) if depth else (into and into.below(), 0)


def _paired(target: ast.expr, value: ast.expr) -> list[tuple[ast.expr, ast.expr]]:
    """Each part of a target with its own value, where both are written out, as in `a, b = b, a`."""
    match target, value:
        case (ast.Tuple(targets) | ast.List(targets), ast.Tuple(values) | ast.List(values)) if len(
            targets
        ) == len(values):
            return [pair for parts in zip(targets, values, strict=True) for pair in _paired(*parts)]
    return [(target, value)]
