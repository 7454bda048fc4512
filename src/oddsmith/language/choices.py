"""Lowering the player's choices, `choose` and `keep`, and `hidden`, which keeps draws from the player.

A choice becomes a `Draw` from a `Choice`. A named strategy's expression and a chart's `--by` expressions are
written outside the script, but read the names in scope at the choice, so they are lowered here with it.
"""

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Protocol

from oddsmith.errors import GameError, Span
from oddsmith.language.document import Entry
from oddsmith.language.kinds import Kind, Shape
from oddsmith.language.operations import list_of
from oddsmith.language.scope import FRESH, Scope
from oddsmith.language.terms import Term, collected, expect, fold, number
from oddsmith.model import reducers
from oddsmith.model.nodes import DRAWN, Body, Choice, Draw, Let, Name, Shown, Statement
from oddsmith.model.traversal import with_each_replaced

_USAGE = {"choose": 'move = choose(["stand", "hit"])', "keep": "held = keep(dice), or keep(dice, 2)"}
_MANY = (Shape.LIST, Shape.GROUP)
_OPTIONS = (Shape.PLAIN, Shape.CARD, Shape.NEVER)


class ChoiceLowerer(Protocol):
    """What a choice needs of `Expressions`, which imports this module."""

    scope: Scope

    def lower(self, node: ast.expr) -> Term: ...

    def operands(self, nodes: list[ast.expr]) -> list[Term]: ...

    def aside(
        self,
        entry: Entry,
        what: str,
        names: dict[str, Term],
        *,
        is_used: bool = ...,
        convert: Callable[[Term], Term] = ...,
    ) -> Term: ...


def misplaced(verb: str, span: Span) -> GameError:
    """The error for a choice that is anything but the whole right side of an assignment."""
    return GameError(
        f"{verb} must be the whole right side of an assignment to one name",
        f"The name is the question that the player is asked. In the round, write {_USAGE[verb]}.",
        span,
    )


def lower_choice(lowerer: ChoiceLowerer, name: str, verb: str, call: ast.Call, span: Span) -> Term:
    """Emit the statements for `name = choose(...)` or `keep(...)`, and return what is chosen."""
    scope, keeps = lowerer.scope, verb == "keep"
    if not 1 <= len(call.args) <= 1 + keeps:
        raise GameError(f"{verb} cannot take {len(call.args)} values", f"Write {_USAGE[verb]}.", span)
    offered, *others = lowerer.operands([*call.args, *_seeing(call)])
    sizes, seeing = others[: len(call.args) - 1], others[len(call.args) - 1 :]
    option = offered.kind.item
    is_tuple = not keeps and option.shape is Shape.LIST and option.item.shape is Shape.PLAIN
    if offered.shape not in (*_MANY, Shape.NEVER) or not (is_tuple or option.shape in _OPTIONS):
        kinds = "numbers, texts or cards" if keeps else "numbers, texts, cards, or lists of numbers and texts"
        raise GameError(f"{verb} needs a list or group of {kinds}", f"Write {_USAGE[verb]}.", offered.span)
    offered = _as_group(offered) if keeps else offered
    scope.lint.note_labels(offered.kind)
    choice = Choice(
        name,
        _shown(offered),
        keeps,
        size=number(sizes[0], "the number to keep").expr if sizes else None,
        seeing=tuple(map(_shown, seeing)),
        span=span,
    )
    chosen = scope.temporary(FRESH)
    scope.emit(
        Draw(_with_strategy(lowerer, choice, offered), None, False, (Let(chosen, Name(DRAWN)),), span=span)
    )
    return Term(Name(chosen), offered.kind if keeps else option, span)


def _seeing(call: ast.Call) -> list[ast.expr]:
    """The values after `seeing=`, which is the one named argument that `syntax` lets through."""
    match call.keywords:
        case [ast.keyword(_, ast.List(values) | ast.Tuple(values))]:
            return values
    return [keyword.value for keyword in call.keywords]


def _shown(value: Term) -> Shown:
    for kind in value.kind.within():
        if kind.shape in (Shape.SCREEN, Shape.TABLE):
            hint = "Show the numbers, texts or cards that matter."
            raise GameError(f"{kind.shape.value} cannot be shown at a choice", hint, value.span)
    kind = value.kind
    return Shown(value.expr, kind.is_of_cards, kind.shape is Shape.GROUP, kind.is_truth, span=value.span)


def _as_group(members: Term) -> Term:
    if members.shape is not Shape.LIST:
        return members
    return fold(reducers.GROUP, members, "keep", lambda member: member, collected(Shape.GROUP))


def _with_strategy(lowerer: ChoiceLowerer, choice: Choice, offered: Term) -> Choice:
    """`choice`, with what the selected strategy allows and what a chart sorts it by.

    The other strategies are lowered too, only to check them.
    """
    scope = lowerer.scope
    player, names = scope.shared.player, {}
    scope.shared.choices.add(choice.name)
    if not choice.keeps and scope.is_built_in("options"):
        names["options"] = offered
    for strategy, entry in scope.shared.strategies.items():
        if choice.name in entry.value:
            is_used = strategy == player.strategy
            as_list = partial(_allowed, strategy, offered, choice.keeps)
            allowed = lowerer.aside(
                entry / choice.name, "a strategy", names, is_used=is_used, convert=as_list
            )
            if is_used:
                choice = replace(choice, allowed=replace(allowed.expr, span=allowed.span), strategy=strategy)
    if choice.name == player.charted:
        choice = replace(choice, by=tuple(_shown(lowerer.aside(by, "a chart", names)) for by in player.by))
    return choice


def _allowed(strategy: str, offered: Term, keeps: bool, given: Term) -> Term:
    """The list of options that a strategy allows, from the one option or the several that it has `given`."""
    wanted = offered.kind.item
    allowed = _parts_allowed(given) if keeps else _options_allowed(given, wanted)
    found = allowed.kind.item.item if keeps else allowed.kind.item
    if Shape.NEVER not in (found.shape, wanted.shape) and found.shape is not wanted.shape:
        raise GameError(
            f'the strategy "{strategy}" gives {found.shape.value}, which is not offered',
            f"Each of the {'members' if keeps else 'options'} here is {wanted.shape.value}.",
            given.span,
        )
    return replace(allowed, span=given.span)


def _options_allowed(given: Term, option: Kind) -> Term:
    """What a strategy gives at a `choose`, as a list. If options are lists, a flat one is one option."""
    if given.shape is Shape.GROUP:
        return fold(reducers.SORTED, given, "a strategy", lambda member: member, collected(Shape.LIST))
    is_one = given.shape is option.shape and given.kind.item.shape is Shape.PLAIN
    is_several = given.shape in (Shape.LIST, Shape.NEVER) and not is_one
    return given if is_several else list_of([given], given.span)


def _parts_allowed(given: Term) -> Term:
    """What a strategy gives at a `keep`, as a list of groups."""
    if given.shape is Shape.LIST and given.kind.item.shape in _MANY:
        return fold(reducers.LIST, given, "a strategy", _as_group, collected(Shape.LIST))
    return list_of([_as_group(expect(given, "a strategy for keep", *_MANY))], given.span)


def lower_hidden(lowerer: ChoiceLowerer, nodes: list[ast.expr], span: Span) -> Term:
    """Emit the statements for `hidden(...)`, whose draws the player does not see, and return its value."""
    scope = lowerer.scope
    if len(nodes) != 1:
        raise GameError(f"hidden cannot take {len(nodes)} values", "Write hidden(deal(deck)).", span)
    scope.refuse_choices(nodes, "hidden", span)
    if not scope.draws_in(nodes[0]) - {"hidden", "shuffle", "take"}:
        hint = "It hides only the draws that are made inside it. Put it round the draw: hidden(deal(deck))."
        raise GameError("there is no draw here to hide", hint, span)
    with scope.capture() as body:
        value = lowerer.lower(nodes[0])
    scope.emit(*unseen(tuple(body)))
    return value


def unseen(body: Body) -> Body:
    """`body`, with all its draws hidden."""

    def hide(statement: Statement) -> Body | None:
        return (replace(statement, is_hidden=True),) if isinstance(statement, Draw) else None

    return with_each_replaced(body, hide)
