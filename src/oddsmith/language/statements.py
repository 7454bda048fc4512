"""Lowering statements to the core's `Let`, `If`, `Block`, `Loop` and `Exit`.

Calls of the script's own functions are inlined, and short `for` loops over constants are unrolled.
`break`, `continue` and `return` all become an `Exit` from a labelled `Block`.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import pairwise
from typing import cast

from oddsmith.errors import GameError, Span, pointing_at
from oddsmith.language import operations
from oddsmith.language.choices import lower_choice, misplaced
from oddsmith.language.draws import lower_shuffle
from oddsmith.language.expressions import Expressions
from oddsmith.language.kinds import NEVER, NUMBER, TRUTH, Shape
from oddsmith.language.scope import CHOICES, Flow, JumpTarget, Scope, ScriptFunction, widened
from oddsmith.language.syntax import assigned_names, changed_lists, path_of
from oddsmith.language.terms import Term, apply, constant, either, expect, length, term
from oddsmith.model import operators as op
from oddsmith.model.nodes import Block, Const, Do, If, Loop, Name, Statement
from oddsmith.model.traversal import choices, draws, shuffles

_MOST_UNROLLED = 100
_MOST_ALIKE_UNROLLED = 24
"""Past this many passes that are all alike, the exact engine is quicker with the loop."""
_SEES = "A function sees its arguments, the params, the equipment and the functions above it."


@dataclass
class Statements(Expressions):
    """Lowers the statements of the round, or of one inlined call."""

    loops: list[tuple[JumpTarget, JumpTarget]] = field(default_factory=list)
    """For each loop around this point, where `break` and `continue` go."""
    returns: JumpTarget | None = None
    returned: Term | None = None
    copies: int = 1
    """How many copies of this point the unrolled `for` loops around it make."""

    def script(self, body: list[ast.stmt]) -> None:
        """Lower the round itself, the one place where functions may be defined."""
        for node in body:
            if isinstance(node, ast.FunctionDef):
                self._define(node)
            else:
                self._run([node])
        self.scope.shared.aliases.check_round(body, self.snippet)

    def _run(self, body: list[ast.stmt]) -> None:
        for node in body:
            with pointing_at(span := self.snippet.span(node)):
                self._statement(node, span)

    def _statement(self, node: ast.stmt, span: Span) -> None:
        self.assigning = frozenset()
        match node:
            case ast.Assign([ast.Name(name) as target], ast.Call(ast.Name(verb)) as call) if (
                verb in CHOICES and self.scope.is_built_in(verb)
            ):
                chosen = lower_choice(self, name, verb, call, self.snippet.span(call))
                self._assign([target], self.noted(call, chosen))
            case ast.Assign(targets, value):
                self.assigning = frozenset(name.id + self.scope.suffix for name in assigned_names([node]))
                self._assign(targets, self.lower(value))
            case ast.AugAssign(ast.Subscript() as target, symbol, value):
                whole, keys = self._path(target)
                old = self.noted(target, reduce(partial(operations.index, span=span), keys, whole))
                self._set_item(target, keys, operations.arithmetic(symbol, old, self.lower(value), span))
            case ast.AugAssign(target, symbol, value):
                old, change = self.lower(target), self.lower(value)
                self._assign([target], operations.arithmetic(symbol, old, change, span))
            case ast.If(test, then, otherwise):
                self.branch(self.test(test), lambda: self._run(then), lambda: self._run(otherwise))
            case ast.While(orelse=[]):
                self._while(node, span)
            case ast.For(orelse=[]):
                self._for(node, span)
            case ast.Break() | ast.Continue() if self.loops:
                self.scope.jump(self.loops[-1][isinstance(node, ast.Continue)])
            case ast.Return(ast.expr() as value) if self.returns:
                self._return(self.lower(value), self.returns, span)
            case ast.Expr(ast.Call(ast.Name("shuffle"), arguments)) if self.scope.is_built_in("shuffle"):
                lower_shuffle(self.scope, arguments, span)
            case ast.Expr(ast.Call(ast.Name(verb))) if verb in CHOICES and self.scope.is_built_in(verb):
                raise misplaced(verb, span)
            case ast.Expr(ast.Call(ast.Name("take")) as call) if self.scope.is_built_in("take"):
                self.lower(call)
            case ast.Pass() | ast.Expr(ast.Constant(str())):
                pass
            case _:
                raise GameError(*_MISPLACED[type(node)])

    def _assign(self, targets: list[ast.expr], value: Term) -> None:
        """Set each target. In `a, b = b, a` the values go through temporaries, so that neither is lost."""
        scope = self.scope
        if len(targets) > 1 and not isinstance(value.expr, Const):
            value = scope.store(scope.temporary(), value)
        pairs = [pair for target in targets for pair in self.destructured(target, value)]
        names = [getattr(path_of(target)[0], "id", "") + scope.suffix for target, _ in pairs]
        if any(part.expr.reads.intersection(names[:i]) for i, (_, part) in enumerate(pairs)):
            pairs = [(target, scope.store(scope.temporary(), part, alone=False)) for target, part in pairs]
        for target, part in pairs:
            if isinstance(target, ast.Name):
                scope.assign(target.id, part, self.snippet.span(target), alone=len(pairs) == 1)
            else:
                self._set_item(target, self._path(target)[1], part)

    def _path(self, target: ast.Subscript) -> tuple[Term, list[Term]]:
        """The list of which `target` is an item at some depth, and the keys to it, each worked out once."""
        scope, span, (name, nodes) = self.scope, self.snippet.span(target), path_of(target)
        if not isinstance(name, ast.Name):
            raise GameError("only an item of a named list can be set", "Give the list a name first.", span)
        whole = operations.changeable(self.lower(name), span)
        if name.id not in {*scope.flow, *scope.own} and name.id in scope.shared.params:
            hint = f"Start from a copy, items = {name.id}, and set the items of that."
            raise GameError(f'"{name.id}" is a param, and a param never changes', hint, span)
        keys = self.operands(nodes)
        return whole, [key if key.is_atom else scope.store(scope.temporary(), key) for key in keys]

    def _set_item(self, target: ast.Subscript, keys: list[Term], item: Term) -> None:
        """Give the name in `target` a new list, which differs in the item that `keys` lead to."""
        name, span = cast(ast.Name, path_of(target)[0]).id, self.snippet.span(target)
        self.scope.assign(name, operations.with_item(self.scope.read(name, span), keys, item, span), span)

    def branch(self, test: Term, yes: Callable[[], None], no: Callable[[], None]) -> None:
        """Lower an `if`. With a constant test, both sides are checked and only one is kept."""
        scope, before = self.scope, self.scope.flow
        known = bool(test.expr.value) if isinstance(test.expr, Const) else None
        bodies, flows = {}, []
        for holds, lower in ((True, yes), (False, no)):
            scope.flow = dict(before)
            with scope.capture(live=known in (None, holds)) as bodies[holds]:
                lower()
                flows += scope.reached()
        if known is None:
            scope.emit(If(test.expr, tuple(bodies[True]), tuple(bodies[False]), span=test.span))
        else:
            scope.emit(*bodies[known])
        scope.resume(flows)

    @contextmanager
    def _block(self, target: JumpTarget) -> Iterator[JumpTarget]:
        """Wrap what is lowered inside in a `Block` that ends at `target`, if anything jumps there."""
        scope = self.scope
        with scope.capture() as body:
            yield target
            flows = scope.reached()
        scope.emit(*([Block(target.label, tuple(body))] if target.flows else body))
        scope.resume(target.flows + flows)

    # Loops. Each is tested before it starts and then after every pass, so that a name which
    # every pass sets afresh is not carried from one pass to the next.

    def _while(self, node: ast.While, span: Span) -> None:
        with self._block(self.scope.target()) as end:
            self._repeat(
                lambda: self.test(node.test), lambda: self._one_pass(node, end), _changed(node), end, span
            )

    def _for(self, node: ast.For, span: Span) -> None:
        items = expect(self.lower(node.iter), "for", Shape.LIST)
        with self._block(self.scope.target()) as end:

            def one_pass(item: Term, move_on: Callable[[], None]) -> None:
                self._assign([node.target], item)
                move_on()
                self._one_pass(node, end)

            self._over(items, one_pass, [node], _changed(node), end, span)

    def for_each(
        self, items: Term, one_pass: Callable[[Term], None], nodes: list[ast.expr], changed: str, span: Span
    ) -> None:
        def take(item: Term, move_on: Callable[[], None]) -> None:
            item = item if item.is_atom else self.scope.store(self.scope.temporary(), item)
            move_on()
            one_pass(item)

        with self._block(self.scope.target()) as end:
            self._over(items, take, nodes, {changed}, end, span)

    def _over(
        self,
        items: Term,
        one_pass: Callable[[Term, Callable[[], None]], None],
        nodes: Sequence[ast.AST],
        changed: set[str],
        end: JumpTarget,
        span: Span,
    ) -> None:
        """Unroll a short loop over a constant list. Lower any other as a loop with an index.

        `one_pass` gets the item, and a function that moves the index on, to call once the item is stored.
        A loop that spins is not unrolled, so that the exact engine can treat its wins as one accumulator.
        """
        scope = self.scope
        count = len(items.expr.value) if isinstance(items.expr, Const) else 0
        is_short = 0 < count * self.copies <= _MOST_UNROLLED and (
            count <= _MOST_ALIKE_UNROLLED or not all(map(self._has_simple_passes, nodes))
        )
        if is_short and not any("spin" in scope.draws_in(x) for x in nodes):
            self.copies *= count
            for position in range(count):
                one_pass(operations.index(items, constant(position), span), lambda: None)
            self.copies //= count
            return
        if not isinstance(items.expr, Const):
            items = scope.store(scope.temporary(), items)
        index = scope.temporary()
        scope.assign(index, constant(0), span)

        def next_pass() -> None:
            taken = scope.read(index, span)
            following = apply(op.ADD, [taken, constant(1)], NUMBER, span)
            one_pass(_item(items, taken, span), lambda: scope.assign(index, following, span))

        def more() -> Term:
            return apply(op.LESS, [scope.read(index, span), length(items)], TRUTH, span)

        self._repeat(more, next_pass, {*changed, index}, end, span)

    def _has_simple_passes(self, node: ast.AST) -> bool:
        """Whether this is a `for` that ignores its item, deals nothing, changes only numbers and texts, and
        cannot hold a `while`. Unrolling it would show the engines nothing more.
        """
        if not isinstance(node, ast.For):
            return False
        scope, inner = self.scope, [part for statement in node.body for part in ast.walk(statement)]
        used = {part.id for part in inner if isinstance(part, ast.Name)}
        items = {part.id for part in ast.walk(node.target) if isinstance(part, ast.Name)}
        return (
            used.isdisjoint([*items, *scope.functions])
            and "deal" not in scope.draws_in(node)
            and not any(isinstance(part, ast.While) for part in inner)
            and all(scope.flow[name].kind.shape is Shape.PLAIN for name in _changed(node) & scope.flow.keys())
        )

    def _one_pass(self, node: ast.While | ast.For, end: JumpTarget) -> None:
        with self._block(self.scope.target()) as end_of_pass:
            self.loops.append((end, end_of_pass))
            self._run(node.body)
            self.loops.pop()

    def _repeat(
        self,
        test: Callable[[], Term],
        one_pass: Callable[[], None],
        changed: set[str],
        end: JumpTarget,
        span: Span,
    ) -> None:
        """Lower a loop that sets the names `changed`, and goes to `end` once `test` fails."""
        scope = self.scope
        self.branch(test(), lambda: None, lambda: scope.jump(end))
        start: Flow = {
            name: Term(Name(name + scope.suffix), held.kind) if name in changed else held
            for name, held in scope.flow.items()
        }
        body: list[Statement] = []

        def lower(flow: Flow) -> list[Flow]:
            nonlocal body
            scope.flow = flow
            with scope.capture() as body:
                one_pass()
                self.branch(test(), lambda: None, lambda: scope.jump(end))
                return scope.reached()

        widened(start, lower, "this loop")
        loop = Loop(tuple(body), span=span)
        if scope.live and not loop.exits:
            raise GameError("this loop can never end", "Give it a condition that can fail, or a break.")
        scope.emit(loop)
        scope.live = False

    # Functions

    def _define(self, node: ast.FunctionDef) -> None:
        span, given = self.snippet.span(node), node.args
        extras = [given.posonlyargs, given.kwonlyargs, given.defaults, given.vararg, given.kwarg]
        names = [argument.arg for argument in given.args]
        if any([*extras, node.decorator_list]) or len(set(names)) < len(names) or "stake" in names:
            raise GameError(
                "a function's arguments must be plain names, all different",
                'Write def name(a, b):, with no defaults. "stake" is reserved.',
                span,
            )
        function = ScriptFunction(node, self.snippet, dict(self.scope.functions), self.scope.draws_in(node))
        result, _ = self._expand(function, [Term(Name(name), NEVER) for name in names], live=False)
        self.scope.lint.allow(result.kind)
        self.scope.functions[node.name] = function

    def inline(self, function: ScriptFunction, arguments: list[Term], span: Span) -> Term:
        scope, name, wanted = self.scope, function.node.name, len(function.node.args.args)
        if len(arguments) != wanted:
            usage = f"{name}({', '.join(argument.arg for argument in function.node.args.args)})"
            raise GameError(
                f"{name} takes {wanted} values, and is given {len(arguments)}", f"Write {usage}.", span
            )
        if not scope.live:
            scope.lint.allow(*(argument.kind for argument in arguments))
            return Term(Name(scope.temporary()), NEVER)
        result, inner = self._expand(function, arguments, live=True)
        body = tuple(inner.lowered)
        if not draws(body) and not shuffles(body):
            return term(Do(body, result.expr) if body else result.expr, result.kind, span)
        if scope.no_draws:
            hint = "Call it in the round, and name the result."
            does = "uses choose or keep" if choices(body) else "draws"
            raise GameError(f"{name} {does}, so it cannot be used in {scope.no_draws}", hint, span)
        scope.emit(*body)
        return result

    def _expand(self, function: ScriptFunction, arguments: list[Term], live: bool) -> tuple[Term, Scope]:
        """Lower the body of a function for these arguments, in a scope of its own."""
        outer, node = self.scope, function.node
        given = {argument.arg for argument in node.args.args}
        scope = Scope(
            outer.shared,
            functions=dict(function.above),
            own=frozenset(name.id for name in assigned_names(node.body)) | changed_lists(node) & given,
            unseen={**dict.fromkeys(outer.own, _SEES), **outer.unseen},
            suffix=outer.temporary(),
            live=live,
        )
        for argument, value in zip(node.args.args, arguments, strict=True):
            if value.is_atom and argument.arg not in scope.own:
                scope.flow[argument.arg] = value
            else:
                scope.assign(argument.arg, value, function.snippet.span(argument))
        return Statements(scope, function.snippet, copies=self.copies)._function_body(node), scope

    def _function_body(self, node: ast.FunctionDef) -> Term:
        scope, (*before, last) = self.scope, node.body
        early = any(isinstance(inner, ast.Return) for statement in before for inner in ast.walk(statement))
        if isinstance(last, ast.Return) and last.value and not early:
            self._run(before)
            return self.lower(last.value)
        with self._block(scope.target()) as self.returns:
            self._run(node.body)
            if scope.live:
                raise GameError(
                    f"{node.name} can end without returning a value",
                    "End it with a return.",
                    self.snippet.span(node),
                )
        return self.returned or Term(Name(scope.temporary()), NEVER)

    def _return(self, value: Term, target: JumpTarget, span: Span) -> None:
        self.scope.note_value(f"·result{target.label}", value.kind)
        if self.scope.live:
            kind = either(self.returned, value, span) if self.returned else value.kind
            self.returned = replace(self.scope.store(f"·result{target.label}", value), kind=kind)
        self.scope.jump(target)


def _item(items: Term, index: Term, span: Span) -> Term:
    """The item that a `for` takes. That of a range is worked out, so the engines see that it cannot fail."""
    values, kind = list(items.expr.value) if isinstance(items.expr, Const) else [], items.kind.item
    if set(map(type, values)) != {int} or len({b - a for a, b in pairwise(values)}) != 1:
        return apply(op.INDEX, [items, index], kind, span)
    if (step := values[1] - values[0]) != 1:
        index = apply(op.MULTIPLY, [index, constant(step)], kind, span)
    return apply(op.ADD, [index, constant(values[0])], kind, span)


def _changed(loop: ast.While | ast.For) -> set[str]:
    """The names that a loop sets, whole or an item at a time."""
    return {name.id for name in assigned_names([loop])} | changed_lists(loop)


_MISPLACED = {
    ast.Break: ("break is outside a loop", "Use it inside while or for."),
    ast.Continue: ("continue is outside a loop", "Use it inside while or for."),
    ast.Return: ("return needs a value, and a function to return from", "Use it inside def: return x."),
    ast.FunctionDef: ("a function cannot be defined here", "Move it to the top of the round."),
    ast.While: ("a loop cannot have an else", "Set a name before break, and test it afterwards."),
    ast.For: ("a loop cannot have an else", "Set a name before break, and test it afterwards."),
    ast.Expr: ("this value is not used", "Give it a name: x = ... To add to a list, write items += [x]."),
}
