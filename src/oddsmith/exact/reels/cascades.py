"""Moving into a spin the statements that look across its screen, as a cascade does, to be run for every stop.

They become the body of a `Look`, whose views are what they hand on. That is costly, so it should be done
once, and not for each value of a running total or a growing multiplier. If the statements change such names
linearly and never test them, the `Look` gives the coefficients instead:

    screen = spin(base)                             won, extra, falls = look(base)
    while screen.line_win > 0:                →     win += extra + won * times
        win += times * screen.line_win              times += falls
        screen = tumble(screen, screen.winners)
        times += 1
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from typing import Any

from oddsmith.exact.loops import shapes
from oddsmith.exact.reels.looks import SPUN, Look, given, reading_summaries
from oddsmith.exact.reels.reelwise import can_be_early
from oddsmith.exact.reels.views import Holds, View, ViewAnalysis, Wanted, summary
from oddsmith.model import operators as op
from oddsmith.model.nodes import Apply, Body, Cond, Const, Draw, Expr, Let, Name, Spin, Statement, writes
from oddsmith.model.reels import Reels
from oddsmith.model.slices import sliced_for
from oddsmith.model.traversal import deals, draws, substitute, walk, with_each_replaced
from oddsmith.probability.numbers import is_number

_ARITHMETIC = (op.ADD, op.SUBTRACT, op.MULTIPLY, op.DIVIDE)


def visited(spin: Draw, rest: Body, analysis: ViewAnalysis, tag: str) -> tuple[Body, Body] | None:
    """Statements to stand for `spin` and the start of `rest`, and the rest of that.

    None unless the cells are done with before `rest` ends, and with no draw or exit on the way. The names
    that it makes up start with `tag`.
    """
    early: Body = ()
    inside: Body = tuple(Let(name, Name(SPUN)) for name in spin.writes)
    for at, statement in enumerate(rest, 1):
        touched = writes(inside).union(*(x.reads for x in inside))
        if isinstance(statement, Draw) and not statement.writes & touched:
            if not can_be_early(statement, writes(inside), is_sure=True):
                return None
            early += (statement,)
        elif statement.exits or draws((statement,)) or deals((statement,)):
            return None
        else:
            inside += (statement,)
        if not analysis.opened(wanted := analysis.after(statement)) & writes(inside):
            return (*early, *_Visit(spin, inside, analysis, tag).statements(wanted)), rest[at:]
    return None


class _Visit:
    """Makes the `Look` for `spin`, whose body stands for the statements `inside`."""

    def __init__(self, spin: Draw, inside: Body, analysis: ViewAnalysis, tag: str) -> None:
        assert isinstance(spin.source, Spin)
        self._spin, self._reels, self._inside = spin, spin.source.reels, inside
        self._holds, self._tag = analysis.holds, tag
        self._views: dict[Expr, str] = {}

    def statements(self, wanted: Wanted) -> Body:
        """The draw, and then statements that set each name that is `wanted` from its views."""
        results = writes(self._inside).intersection(wanted)
        inside, inputs = sliced_for(self._inside, results)
        sources = _linear_sources(inside, inputs - {SPUN})
        if any(x.symbol and x.symbol.reads & sources.keys() for name in results for x in wanted[name]):
            sources = {}
        meets_others = any(Holds.SCREEN in self._holds[name] for name in inputs)
        is_read = any(isinstance(node, Apply) and node.operator is op.READ for node in walk(inside))
        paid_by = None if meets_others or is_read else self._reels
        # A name is set before those that it is computed from.
        order = sorted(results, key=lambda name: (-len(sources.get(name, set()) - {name}), name))
        after = [
            Let(x, self._sum(x, sources[x], inside) if x in sources else self._value(x, wanted[x], paid_by))
            for x in order
        ]
        needed = frozenset().union(*(view.reads for view in self._views))
        body, inputs = sliced_for(_on_copies(inside, sources, inputs), needed)
        names = sorted(inputs - {SPUN})
        body = (*(Let(name, Name(given(i))) for i, name in enumerate(names)), *body)
        seeing = reading_summaries if meets_others else lambda node: node
        look = Look(
            self._reels, tuple(map(Name, names)), tuple(map(seeing, body)), tuple(map(seeing, self._views))
        )
        return look.setting(self._views.values(), self._spin), *after

    def _view(self, expr: Expr) -> Expr:
        return Name(self._views.setdefault(expr, f"{self._tag} seen {len(self._views)}"))

    def _sum(self, name: str, sources: set[str], inside: Body) -> Expr:
        """A linear name after the statements, from its coefficients."""
        is_added_to = all(shapes.adds_to(name, x.value) for x in shapes.lets_of(inside) if x.name == name)
        terms = (
            Name(name)
            if source == name and is_added_to
            else _times(self._view(Name(_copy(name, source))), source)
            for source in sorted(sources)
        )
        return _total(self._view(Name(name)), terms)

    def _value(self, name: str, views: frozenset[View], paid_by: Reels | None) -> Expr:
        """Any other name after them. A screen is handed on as its summary, whose parts are views."""
        if self._holds[name] != Holds.SCREEN:
            return self._view(Name(name))

        def seen(node: Any) -> Any:
            match node:
                case Apply(op.WIN, screen):
                    return Apply(
                        op.ADD, (seen(Apply(op.LINE_WIN, screen)), seen(Apply(op.SCATTER_WIN, screen)))
                    )
                case Apply(op.SCATTER_WIN, (screen,)) if paid_by:
                    return seen(_scatter_win(screen, paid_by))
                case Apply(_, (Name(screen), *_)) if screen == name:
                    return self._view(node)
                case Name(symbol) if symbol in writes(self._inside):
                    return self._view(node)
            return node.map(seen)

        whole: Expr = seen(summary(Name(name), views))
        return whole


def _scatter_win(screen: Expr, reels: Reels) -> Expr:
    """The scatters' win in terms of their counts, which can be added up over reels that are never visited."""
    counts = range(reels.rows * len(reels.strips) + 1)
    pays = (
        Apply(
            op.INDEX, (Const(tuple(reels.pay(x, n) for n in counts)), Apply(op.SHOWING, (screen, Const(x))))
        )
        for x in reels.scatters
    )
    return _total(Const(0), pays)


def _total(first: Expr, others: Iterable[Expr]) -> Expr:
    return reduce(lambda total, term: Apply(op.ADD, (total, term)), others, first)


def _times(coefficient: Expr, name: str) -> Expr:
    return Apply(op.MULTIPLY, (coefficient, Name(name)))


def _copy(name: str, source: str) -> str:
    """The name that holds the coefficient of `source` in `name`."""
    return f"{name}#per {source}"


def _linear_sources(body: Body, inputs: frozenset[str]) -> dict[str, set[str]]:
    """For each name that `body` makes a linear function of some untested `inputs`, those inputs."""
    lets, sources = shapes.lets_of(body), dict[str, set[str]]()
    for source in sorted(inputs, key=lambda name: (name not in shapes.accumulators(body), name)):
        own = shapes.computed_from([source], body) | {source}
        names = own.union(sources)
        changes = [let for let in lets if let.name in names]
        if (
            not shapes.is_tested(source, body)
            and any(source in let.reads for let in changes if let.value != Name(source))
            and all(
                _is_arithmetic(let.value, let.name) and shapes.is_linear(let.value, names) for let in changes
            )
            and not any(name != source in shapes.computed_from([name], body) for name in own)
        ):
            for name in own:
                sources.setdefault(name, set()).add(source)
    # A name that is computed from a source may itself have a value before, which it may keep.
    is_whole = all(name in own for name, own in sources.items() if name in inputs)
    return sources if is_whole else {}


def _is_arithmetic(value: Expr, name: str) -> bool:
    """Whether `value` is sure to be a number, if `name` is."""
    match value:
        case Cond(_, values):
            return all(_is_arithmetic(each, name) for each in values)
        case Const(constant):
            return is_number(constant)
    return value == Name(name) or (isinstance(value, Apply) and value.operator in _ARITHMETIC)


def _on_copies(body: Body, sources: dict[str, set[str]], inputs: frozenset[str]) -> Body:
    """`body`, with each linear name holding its constant term, and a copy for each coefficient."""
    names = frozenset(sources)

    def with_copies(let: Statement) -> Body | None:
        if not isinstance(let, Let) or let.name not in sources:
            return None
        return *(_coefficient(let, source) for source in sorted(sources[let.name])), let

    def _coefficient(let: Let, source: str) -> Let:
        value = shapes.multiples(let.value, names)
        for name in value.reads & names:
            value = substitute(
                value, name, Name(_copy(name, source)) if source in sources[name] else Const(0)
            )
        return replace(let, name=_copy(let.name, source), value=value)

    def starts() -> Iterator[Let]:
        for name in sorted(names & inputs):
            yield Let(name, Const(0))
            yield from (
                Let(_copy(name, source), Const(int(source == name))) for source in sorted(sources[name])
            )

    return *starts(), *with_each_replaced(body, with_copies)
