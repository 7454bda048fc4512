"""Lowering expressions: from Python's syntax tree to core nodes, with kinds checked and constants folded.

Each draw is hoisted into a statement of its own, so the expression that is left is pure.
`sum(roll(d6, 2)) + 1` becomes, in effect, `t = roll(d6, 2)` and then `sum(t) + 1`.
"""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise, product

from oddsmith.errors import GameError, Span, pointing_at
from oddsmith.language import operations
from oddsmith.language.choices import lower_hidden, misplaced
from oddsmith.language.comprehensions import Comprehension
from oddsmith.language.document import Entry
from oddsmith.language.draws import lower_draw, lower_read
from oddsmith.language.functions import BUILT_IN, Call, get
from oddsmith.language.kinds import NUMBER, Kind, Shape
from oddsmith.language.literals import value_of
from oddsmith.language.scope import CHOICES, DRAWS, FRESH, READ, Scope, ScriptFunction
from oddsmith.language.syntax import Snippet, literal, named_argument, parse_expression
from oddsmith.language.terms import (
    Term,
    conditional,
    constant,
    either,
    negation,
    truth,
)
from oddsmith.limits import meter
from oddsmith.model.nodes import Const, If, Let, Name
from oddsmith.probability.numbers import is_number

Lazy = Callable[[], Term]


@dataclass
class Expressions(ABC):
    """Lowers the expressions of one snippet, and emits into `scope` any statements that they need."""

    scope: Scope
    snippet: Snippet
    assigning: frozenset[str] = frozenset()
    """The names that the current statement sets."""
    kinds: dict[ast.expr, Kind] = field(default_factory=dict, kw_only=True)
    """The kind of each piece of syntax, as it was last lowered."""
    summarised: set[ast.expr] = field(default_factory=set, kw_only=True)
    """The arguments of the built-in functions that take no notice of a list's order."""

    @abstractmethod
    def inline(self, function: ScriptFunction, arguments: list[Term], span: Span) -> Term:
        """Lower a call of one of the script's own functions."""

    @abstractmethod
    def branch(self, test: Term, yes: Callable[[], None], no: Callable[[], None]) -> None:
        """Lower an `if`."""

    @abstractmethod
    def for_each(
        self, items: Term, one_pass: Callable[[Term], None], nodes: list[ast.expr], changed: str, span: Span
    ) -> None:
        """Lower a loop over a list, whose passes work out `nodes` and set the name `changed`."""

    def lower(self, node: ast.expr) -> Term:
        """The term for `node`. It counts towards the limit on the size of the lowered script."""
        span = self.snippet.span(node)
        self.scope.shared.size += 1
        with pointing_at(span):
            if self.scope.shared.size > meter().limits.code:
                raise meter().refusal(
                    "code", "with its functions and loops written out, the script has more parts"
                )
            return self.noted(node, replace(self._lower(node, span), span=span))

    def noted(self, node: ast.expr, lowered: Term) -> Term:
        """`lowered`, once its kind is recorded as that of `node`."""
        self.kinds[node] = lowered.kind
        if lowered.shape in (Shape.LIST, Shape.GROUP, Shape.MIXED):
            self.scope.shared.aliases.lists.add(node)
        return lowered

    def _lower(self, node: ast.expr, span: Span) -> Term:
        match node:
            case ast.Constant():
                return constant(literal(node, self.snippet))
            case ast.Name(name):
                return self.scope.read(name, span)
            case ast.List(items) | ast.Tuple(items):
                return operations.list_of(self.operands(items), span)
            case ast.BinOp(left, symbol, right):
                first, second = self.operands([left, right])
                return operations.arithmetic(symbol, first, second, span)
            case ast.UnaryOp(ast.Not(), operand):
                return negation(self.test(operand))
            case ast.UnaryOp(sign, operand):
                symbol = ast.Sub() if isinstance(sign, ast.USub) else ast.Add()
                return operations.arithmetic(symbol, constant(0), self.lower(operand), span)
            case ast.BoolOp(symbol, values):
                self._check_alternatives(node)
                connected = self._connect(values, settles=isinstance(symbol, ast.Or), span=span)
                self._check_faces(values)
                return connected
            case ast.Compare(left, symbols, others):
                first, second = self.operands([left, others[0]])
                self._check_compared(left, second)
                self._check_compared(others[0], first)
                return self._compare(first, second, symbols, others[1:], span)
            case ast.IfExp(test, yes, no):
                return self._choose(self.test(test), lambda: self.lower(yes), lambda: self.lower(no), span)
            case ast.Subscript(whole, key):
                first, second = self.operands([whole, key])
                self._note_look_up(first, second, is_quiet=False)
                return operations.index(first, second, span)
            case ast.Attribute(value, name):
                return operations.attribute(self.lower(value), name, span)
            case ast.ListComp(item, clauses) | ast.GeneratorExp(item, clauses):
                return Comprehension(self, item, clauses, span, node in self.summarised).lowered()
            case ast.Call(ast.Name(name), _, [keyword]) if not self.scope.is_built_in(name):
                raise named_argument(self.snippet.span(keyword))
            case ast.Call(ast.Name(name) as callee, arguments):
                return self._call(name, arguments, self.snippet.span(callee), span)
            case ast.Call(ast.Attribute(table, "get"), [key, default]):
                first, second, third = self.operands([table, key, default])
                self._note_look_up(first, second, is_quiet=True)
                return get(first, second, third, span)
        raise GameError(
            "this cannot be called",
            "The only method is table.get(key, default). To add to a list, write items += [x].",
            span,
        )

    def aside(
        self,
        entry: Entry,
        what: str,
        names: dict[str, Term],
        *,
        is_used: bool = True,
        convert: Callable[[Term], Term] = lambda term: term,
    ) -> Term:
        """Lower an entry from outside the script as if it stood here, with these `names` in sight too.

        It may not draw, and messages call it `what`. Unless it `is_used`, it is only checked. `convert` is
        applied to its value or, in `a if test else b`, to each side, so the sides may differ in kind.
        """
        if not isinstance(entry.value, str):
            return convert(constant(value_of(entry.value, entry), entry))
        scope = self.scope
        beside = replace(
            scope, no_draws=what, flow=scope.flow | names, live=scope.live and is_used, lowered=[]
        )
        node, snippet = parse_expression(entry, entry.value)
        return replace(self, scope=beside, snippet=snippet)._converted(node, convert)

    def _converted(self, node: ast.expr, convert: Callable[[Term], Term]) -> Term:
        if not isinstance(node, ast.IfExp):
            return convert(self.lower(node))
        yes, no = (partial(self._converted, side, convert) for side in (node.body, node.orelse))
        span = self.snippet.span(node)
        return replace(self._choose(self.test(node.test), yes, no, span), span=span)

    def test(self, node: ast.expr) -> Term:
        """Lower `node` as a condition."""
        return truth(self.lower(node))

    def all_of(self, tests: list[ast.expr], span: Span) -> Term:
        """Lower conditions that must all hold."""
        return self._connect(tests, settles=False, span=span)

    def operands(self, nodes: Sequence[ast.expr]) -> list[Term]:
        """Lower operands from left to right.

        If one draws, those before it are first stored in temporaries. The exact engine then carries their
        values through the draw, and not all the names that they read, so it has fewer states.
        """
        scope = self.scope
        terms: list[Term] = []
        for node in nodes:
            mark, value = len(scope.lowered), self.lower(node)
            for position, earlier in enumerate(terms if len(scope.lowered) > mark else ()):
                # Not what is being assigned: in `x = x + roll(d6)`, a loop must still see an accumulator.
                if not earlier.is_atom and not earlier.expr.reads & self.assigning:
                    name = scope.temporary()
                    scope.lowered.insert(mark, Let(name, earlier.expr, span=earlier.span))
                    terms[position] = replace(earlier, expr=Name(name))
            terms.append(value)
        return terms

    def _choose(self, test: Term, yes: Lazy, no: Lazy, span: Span) -> Term:
        """Lower `yes if test else no`. Only the side that is taken makes its draws."""
        scope = self.scope
        if isinstance(test.expr, Const):
            taken, skipped = (yes, no) if test.expr.value else (no, yes)
            with scope.capture(live=False):
                unused = skipped()
            value = taken()
            scope.lint.allow(unused.kind)
            scope.lint.note_alternatives(unused.kind, value.kind)
            spare = unused.kind.item
            if value.expr == Const(()) and spare.shape is Shape.PLAIN and not spare.is_text:
                # In `faces + ([0] if zero else [])`, what this is joined to may hold numbers.
                return replace(value, kind=replace(value.kind, inner=NUMBER))
            return value
        with scope.capture() as then:
            first = yes()
        with scope.capture() as otherwise:
            second = no()
        if not then and not otherwise:
            return conditional(test, first, second, span)
        name = scope.temporary(FRESH)
        for body, value in ((then, first), (otherwise, second)):
            with scope.capture() as branch:
                scope.emit(*body)
                scope.store(name, value)
            body[:] = branch
        scope.emit(If(test.expr, tuple(then), tuple(otherwise), span=span))
        return Term(Name(name), either(first, second, span))

    def _note_look_up(self, whole: Term, key: Term, *, is_quiet: bool) -> None:
        """Tell the lint of `whole[key]`. `is_quiet` means that a missing key is no error, as with `.get`."""
        lint = self.scope.lint
        if whole.shape is Shape.TABLE:
            lint.note(whole, key, is_quiet=is_quiet)
        if isinstance(whole.expr, Const) and isinstance(key.expr, Const):
            lint.allow(whole.kind)
            lint.note_alternatives(whole.kind)

    def _check_alternatives(self, node: ast.BoolOp) -> None:
        """Refuse `x == first or second`, where both are params and the second is a number but not 0 or 1."""
        params = self.scope.shared.params
        for pair in pairwise(node.values if isinstance(node.op, ast.Or) else ()):
            match pair:
                case ast.Compare(_, [ast.Eq()], [ast.Name(first)]), ast.Name(second) as bare:
                    if first not in params or second not in params or second in self.scope.flow:
                        continue
                    value = params[second].expr
                    if isinstance(value, Const) and is_number(value.value) and value.value not in (0, 1):
                        hint = f"Write x in ({first}, {second}), or test it: {second} > 0."
                        raise GameError("this is a value, not a test", hint, self.snippet.span(bare))

    def _check_faces(self, operands: list[ast.expr]) -> None:
        """Refuse `x or y == 6`, where x and y are two draws of the same sort."""
        compared = [operand.left for operand in operands if isinstance(operand, ast.Compare)]
        for bare, other in product(operands, compared):
            origins = self.kinds[bare].origins
            is_alike = len(origins) == 1 and "" not in origins and origins == self.kinds[other].origins
            if is_alike and ast.dump(bare) != ast.dump(other):
                hint = "Test each in full, as in x == 6 or y == 6. To test that it is not 0, write x != 0."
                raise GameError("this is a value, not a test", hint, self.snippet.span(bare))

    def _check_compared(self, side: ast.expr, other: Term) -> None:
        """Refuse `(x or y) == 6`, which compares 6 with true or false."""
        if not isinstance(side, ast.BoolOp) or any(self.kinds[value].is_truth for value in side.values):
            return
        if not other.kind.is_truth and other.expr not in (Const(0), Const(1)):
            hint = "Test each in full, as in x == 6 or y == 6."
            raise GameError("this is true or false, not one of these values", hint, self.snippet.span(side))

    def _connect(self, nodes: list[ast.expr], settles: bool, span: Span) -> Term:
        """Lower `or` (`settles` is True) or `and` (False). The first test equal to `settles` ends it."""
        first = self.test(nodes[0])
        if len(nodes) == 1:
            return first
        return self._choose(
            first if settles else negation(first),
            lambda: constant(settles),
            lambda: self._connect(nodes[1:], settles, span),
            span,
        )

    def _compare(
        self, left: Term, right: Term, symbols: list[ast.cmpop], more: list[ast.expr], span: Span
    ) -> Term:
        """Lower a comparison, or a chain such as `a < b < c`, which stops at the first that is false."""
        test = operations.comparison(symbols[0], left, right, span, self.scope.lint)
        if not more:
            return test
        return self._choose(
            negation(test),
            lambda: constant(False),
            lambda: self._compare(right, self.lower(more[0]), symbols[1:], more[1:], span),
            span,
        )

    def bind(self, target: ast.expr, value: Term) -> None:
        """Let the names of a comprehension stand for the parts of `value`."""
        for name, part in self.destructured(target, value):
            if not isinstance(name, ast.Name):
                raise GameError("a comprehension can set only names", "Write for x in ...", part.span)
            self.scope.flow[name.id] = part

    def destructured(self, target: ast.expr, value: Term) -> list[tuple[ast.Name | ast.Subscript, Term]]:
        """Each name or item in `target`, with its part of `value`."""
        span = self.snippet.span(target)
        if isinstance(target, ast.Name):
            if target.id == "stake":
                raise GameError('"stake" is reserved for the stake of a wager', "Use another name.", span)
            return [(target, value)]
        if isinstance(target, ast.Subscript):
            return [(target, value)]
        if not isinstance(target, ast.Tuple | ast.List):
            raise GameError("an attribute cannot be set", "Keep the new value in a name of its own.", span)
        parts = zip(target.elts, operations.unpacked(value, len(target.elts), span), strict=True)
        return [pair for inner, part in parts for pair in self.destructured(inner, part)]

    def _call(self, name: str, nodes: list[ast.expr], name_span: Span, span: Span) -> Term:
        scope = self.scope
        if scope.holds_value(name) or name in scope.shared.equipment or name in scope.shared.reels:
            hides = (
                " It hides the built-in function of that name." if name in (*BUILT_IN, *DRAWS, READ) else ""
            )
            raise GameError(
                f'"{name}" is not a function here', f"It is one of this game's own names.{hides}", name_span
            )
        if name in scope.functions:
            return self.inline(scope.functions[name], self.operands(nodes), span)
        if name in CHOICES:
            raise misplaced(name, span)
        if name == "hidden" and not scope.no_draws:
            return lower_hidden(self, nodes, span)
        if name in DRAWS:
            return lower_draw(self, name, nodes, span)
        if name == READ:
            return lower_read(self, nodes, span)
        if name not in BUILT_IN:
            raise scope.unknown(name, name_span)
        built_in = BUILT_IN[name]
        if not built_in.fewest <= len(nodes) <= (built_in.most or len(nodes)):
            raise GameError(f"{name} cannot take {len(nodes)} values", f"Write {name}{built_in.usage}.", span)
        if built_in.ignores_order(len(nodes)):
            self.summarised.add(nodes[0])
        return built_in.lower(Call(name, self.operands(nodes), span, scope.lint))
