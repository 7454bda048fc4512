"""The built-in functions that do not draw. To add one, add a row to `BUILT_IN`.

A row says how to check a call's arguments and lower it to an operator (`model/operators.py`) or to a fold
with a reducer (`model/reducers.py`). What the function computes is defined there.
A new operator or reducer also needs a row in `compiler/translation/`, to be simulated in machine code.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

from oddsmith.errors import GameError, Span
from oddsmith.language import screens
from oddsmith.language.kinds import NEVER, NUMBER, NUMBERS, TRUTH, Kind, Shape, common, total_of
from oddsmith.language.lint import Lint
from oddsmith.language.operations import alike, equality, list_of
from oddsmith.language.terms import (
    Term,
    apply,
    as_options,
    collected,
    expect,
    fold,
    length,
    member_of,
    number,
    ordered,
    term,
    truth,
    visible,
)
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.cards import JOKER, RANKS, cards_of
from oddsmith.model.nodes import Apply, Const, Equipment, Fold
from oddsmith.model.poker import FIVES, OF_FIVE, OF_THREE
from oddsmith.model.values import Table


@dataclass(frozen=True)
class Call:
    """A call of a built-in function, with its arguments already lowered."""

    name: str
    arguments: list[Term]
    span: Span
    lint: Lint

    @property
    def first(self) -> Term:
        return self.arguments[0]


@dataclass(frozen=True)
class BuiltIn:
    """How to lower a call, its arguments as a hint shows them, and how many it takes (None: any number)."""

    lower: Callable[[Call], Term]
    usage: str
    fewest: int = 1
    most: int | None = 1

    def ignores_order(self, arguments: int) -> bool:
        """Whether, in a call with so many arguments, the first could as well be a group as a list.

        That is so just if its `usage` calls it one.
        """
        return self.usage.startswith("(group") and arguments == self.fewest


def _summary(reducer: reducers.Reducer, check: Callable[[Term, str], Term], kind: Kind) -> BuiltIn:
    """A function of a list or group, each member of which must pass `check`."""

    def lower(call: Call) -> Term:
        return fold(reducer, call.first, call.name, lambda member: check(member, call.name), kind)

    return BuiltIn(lower, "(group)")


def _sum(call: Call) -> Term:
    total = fold(reducers.SUM, call.first, call.name, lambda member: number(member, call.name), NUMBER)
    return replace(total, kind=total_of(call.first.kind.item))


def _by_value(reducer: reducers.Reducer, kind: Kind) -> BuiltIn:
    """A function that depends only on which members of a list or group are equal, such as `distinct`."""

    def lower(call: Call) -> Term:
        call.lint.note_labels(call.first.kind)
        return fold(reducer, call.first, call.name, lambda member: visible(member, "counted by value"), kind)

    return BuiltIn(lower, "(group)")


def _of_number(operator: op.Operator) -> BuiltIn:
    """A function from one number to a number, such as `abs`."""
    return BuiltIn(lambda call: apply(operator, [number(call.first, call.name)], NUMBER, call.span), "(x)")


def _extreme(reducer: reducers.Reducer, operator: op.Operator) -> BuiltIn:
    """`min` or `max`: a fold over one list or group, or else `operator` between several values."""

    def lower(call: Call) -> Term:
        if len(call.arguments) == 1:
            return fold(reducer, call.first, call.name, lambda x: ordered(x, call.name), lambda kind: kind)
        values = [ordered(value, call.name) for value in call.arguments]
        for value in values[1:]:
            alike(values[0], value, call.span)
        return reduce(lambda a, b: apply(operator, [a, b], common([a.kind, b.kind]), call.span), values)

    return BuiltIn(lower, "(group) or (a, b, ...)", most=None)


def _best(call: Call) -> Term:
    """`highest(group, n)` and `lowest(group, n)`."""
    source, count = call.arguments
    member = member_of(source, call.name, "·best")
    item, keep = ordered(member, call.name), number(count, "the number to keep").expr
    highest = call.name == "highest"
    expr = Fold(reducers.GROUP, source.expr, "·best", item.expr, best=keep, highest=highest, span=call.span)
    return term(expr, Kind(Shape.GROUP, inner=item.kind), call.span)


def _count(call: Call) -> Term:
    source, value = call.arguments
    if source.shape is Shape.SCREEN and value.shape in (Shape.LIST, Shape.GROUP):
        hint = "For several, write len(where(screen, symbols))."
        raise GameError("count takes one symbol of a screen, or one group's name", hint, value.span)
    if source.shape is Shape.SCREEN:
        call.lint.symbols.note_sought(
            source, expect(value, "counting a symbol", Shape.PLAIN), call.lint.is_live
        )
        return apply(op.SHOWING, [source, value], NUMBER, call.span)
    source = as_options(source)
    return fold(reducers.SUM, source, "count", lambda x: equality(x, value, call.span, call.lint), NUMBER)


def _sorted(call: Call) -> Term:
    return fold(reducers.SORTED, call.first, "sorted", lambda x: ordered(x, "sorted"), collected(Shape.LIST))


def _list(call: Call) -> Term:
    """A copy of a list, which is the list itself, since lists are values. `language.aliases` heeds it."""
    return expect(call.first, "list", Shape.LIST) if call.arguments else list_of([], call.span)


def _join(call: Call) -> Term:
    many = (Shape.LIST, Shape.GROUP, Shape.NEVER)
    parts = [part if part.shape in many else list_of([part], part.span) for part in call.arguments]
    item = common(part.kind.item for part in parts)
    if item.shape is Shape.MIXED:
        raise GameError(
            "the members of a group must be of one kind", "Join cards only with cards.", call.span
        )
    return apply(op.JOIN, parts, Kind(Shape.GROUP, inner=item), call.span)


def _range(call: Call) -> Term:
    return apply(op.RANGE, [number(end, "range") for end in call.arguments], NUMBERS, call.span)


def _poker(reducer: reducers.Reducer, shape: Shape, categories: tuple[str, ...]) -> BuiltIn:
    """`poker` or `poker3`. The reducer is given a joker in place of each wild card."""

    def lower(call: Call) -> Term:
        deck = _poker_deck(call)
        is_tame = deck is not None and not deck.wilds
        kind = Kind(shape, categories=frozenset(categories) - ({OF_FIVE[FIVES]} if is_tame else set()))

        def played(card: Term) -> Term:
            if deck is None or deck.wilds <= {JOKER}:
                return card
            table = Table({face: JOKER if face in deck.wilds else face for face in deck.faces})
            return replace(card, expr=Apply(op.ATTRIBUTE, (Const(table), card.expr)))

        return fold(reducer, replace(call.first, span=call.span), call.name, played, kind)

    return BuiltIn(lower, "(group of cards)")


def _poker_deck(call: Call) -> Equipment | None:
    """The one deck that a poker hand's cards come from. It is None in code that is only checked."""
    name, card = call.name, member_of(call.first, call.name)
    if card.shape not in (Shape.CARD, Shape.NEVER):
        raise GameError(
            f"{name} needs the cards themselves", f"For example: {name}(deal(deck, 5)).", call.span
        )
    for deck in card.kind.equipment:
        copies = [deck.faces.get(face, 0) for rank in RANKS for face in cards_of(rank)]
        if not all(copies):
            raise GameError(
                f'{name} needs all 13 ranks, and "{deck.name}" lacks some',
                "Short decks have other rules. Write them with pattern(), longest_run() and distinct().",
                call.span,
            )
        if max(copies) > 1 or len(card.kind.equipment) > 1:
            raise GameError(
                f"{name} needs cards from one deck",
                "For several decks, write the hands with pattern(), longest_run() and distinct().",
                call.span,
            )
    return next(iter(card.kind.equipment), None)


def _of_screen(lower: Callable[..., Term], usage: str) -> BuiltIn:
    """A function of `language.screens`, which takes a screen, the other arguments, the lint and the span."""

    def checked(call: Call) -> Term:
        return lower(screens.with_areas(call.first, call.name), *call.arguments[1:], call.lint, call.span)

    return BuiltIn(checked, usage, usage.count(",") + 1, usage.count(",") + 1)


def get(table: Term, key: Term, default: Term, span: Span) -> Term:
    """`table.get(key, default)`."""
    kind = common([expect(table, ".get", Shape.TABLE).kind.item, default.kind])
    arguments = [table, expect(key, "a table's key", Shape.PLAIN), default]
    return apply(op.GET, arguments, NEVER if table.shape is Shape.NEVER else kind, span)


BUILT_IN = {
    "sum": BuiltIn(_sum, "(group)"),
    "prod": _summary(reducers.PRODUCT, number, NUMBER),
    "any": _summary(reducers.ANY, lambda member, _: truth(member), TRUTH),
    "all": _summary(reducers.ALL, lambda member, _: truth(member), TRUTH),
    "distinct": _by_value(reducers.DISTINCT, NUMBER),
    "pattern": _by_value(reducers.PATTERN, replace(NUMBERS, is_pattern=True)),
    "longest_run": _summary(reducers.LONGEST_RUN, number, NUMBER),
    "min": _extreme(reducers.MIN, op.LEAST),
    "max": _extreme(reducers.MAX, op.GREATEST),
    "abs": _of_number(op.ABS),
    "floor": _of_number(op.FLOOR),
    "ceil": _of_number(op.CEIL),
    "len": BuiltIn(lambda call: length(call.first), "(group)"),
    "count": BuiltIn(_count, "(group, value)", 2, 2),
    "highest": BuiltIn(_best, "(group, how_many)", 2, 2),
    "lowest": BuiltIn(_best, "(group, how_many)", 2, 2),
    "sorted": BuiltIn(_sorted, "(group)"),
    "list": BuiltIn(_list, "(items)", 0),
    "join": BuiltIn(_join, "(a, b, ...)", 0, None),
    "range": BuiltIn(_range, "(stop) or (start, stop, step)", 1, 3),
    "where": _of_screen(screens.where, "(screen, symbol)"),
    "column": _of_screen(screens.column, "(screen, reels)"),
    "row": _of_screen(screens.row, "(screen, rows)"),
    "shift": _of_screen(screens.shift, "(screen, area, right, down)"),
    "put": _of_screen(screens.put, "(screen, symbol, area)"),
    "tumble": _of_screen(screens.tumble, "(screen, area)"),
    "poker": _poker(reducers.POKER, Shape.HAND, OF_FIVE),
    "poker3": _poker(reducers.POKER3, Shape.HAND_OF_THREE, OF_THREE),
}
