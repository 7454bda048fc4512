"""Translating the core's statements and expressions into source, by a recursive walk of their tree.

`Translator` handles each kind of node. Draws and folds have a section each below it, and call back into it
for the expressions that they contain. Operators are in `operators`, and reducers in `reducers`.

`sampling.replay` must use the random numbers exactly as the draws here do.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple, assert_never

from oddsmith.compiler.runtime import lists, numbers
from oddsmith.compiler.runtime.crowds import share_out
from oddsmith.compiler.runtime.equipment import (
    deal_counted,
    face_of,
    full_stock,
    shuffle,
    start_deal,
    take_item,
)
from oddsmith.compiler.runtime.halts import ENDLESS, FAULT, NO_ROOM
from oddsmith.compiler.runtime.lists import TOP
from oddsmith.compiler.runtime.randomness import below, digit
from oddsmith.compiler.translation import grids, screens
from oddsmith.compiler.translation.digits import Digits
from oddsmith.compiler.translation.forms import NEVER, WHOLE, Items, takes_room
from oddsmith.compiler.translation.operands import NOTHING, Operand, Writer, constant, item_form
from oddsmith.compiler.translation.operators import (
    OPERATORS,
    attribute,
    copy_of,
    item_of,
    range_ends,
    with_item,
)
from oddsmith.compiler.translation.reducers import OF_ALL, RUNNING
from oddsmith.compiler.words import unsigned_quotient
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.nodes import (
    DRAWN,
    Apply,
    Block,
    Body,
    Chance,
    Choice,
    Cond,
    Const,
    Do,
    Draw,
    Equipment,
    Exit,
    Expr,
    Fold,
    If,
    Let,
    Loop,
    Name,
    Pick,
    Reroll,
    Spin,
    Statement,
    Trial,
)

_MOST_LISTED = 2**16
"""Equipment with no more items than this gets a table of the face of each. Larger equipment is searched."""
_FEW_MEMBERS = 16
"""A fold that is known to have no more members than this is not counted against `limit_folds`."""


@dataclass
class Translator:
    """Writes the source for nodes within one scope. An inner scope is a copy of it."""

    to: Writer
    stocks: dict[str, int]
    """Where each deck's stock is in memory, by its name."""
    counted: Mapping[str, Equipment] = field(default_factory=dict)
    """The decks that are not refilled for each round, by the names of their stocks."""
    digits: Digits = field(default_factory=Digits)
    loops: list[Loop] = field(default_factory=list)
    """The loops written so far. A halt for an endless one gives its position here."""
    members: Mapping[str, Operand] = field(default_factory=dict)
    """The names bound by the enclosing folds or draw."""
    variables: dict[str, Hashable] = field(default_factory=dict)
    """The key in `Writer.held` of each name that `script` has set. Other names are their own keys."""
    exits: dict[int, str] = field(default_factory=dict)
    """For each block's label, the statement that leaves it."""
    is_sliced: bool = True
    """Whether slicing has noted the live names (`keep`) of the statements. In a function it has not."""
    own_lists: frozenset[str] = frozenset()
    """The names whose lists nothing else holds here, so that an item can be set without a copy."""

    def seeing(self, name: str, value: Operand) -> Translator:
        """An inner scope, in which `name` is bound to `value`."""
        return replace(self, members={**self.members, name: value})

    def limit_folds(self) -> None:
        """Start the count of the members that a round's folds may go through.

        Folds within folds could otherwise run for days, and machine code cannot be interrupted in a round.
        The evaluator spends a step or more on each member, so it refuses a round that halts for this.
        """
        self.to.line(f"members_left = {meter().limits.steps}")

    # Statements

    def script(self, body: Body) -> None:
        """Write a round's top-level statements, where each assignment makes a new variable.

        As in static single assignment, `x = x / 2` then has a fixed form, not one that widens with every
        pass.
        """
        for statement in body:
            if isinstance(statement, Let) and not statement.shuffles:
                value = self.value(statement.value)
                self.variables[statement.name] = id(statement)
                self.to.store(id(statement), value)
            else:
                self.run([statement])

    def run(self, body: Sequence[Statement]) -> None:
        """Write statements that assign to their names' existing variables."""
        to = self.to
        for statement in body:
            match statement:
                case Let(name) if statement.shuffles:
                    self.shuffle(name)
                case Let(name, value):
                    to.store(self.variables.get(name, name), self.value(value))
                case Draw(lets=lets):
                    self.seeing(DRAWN, drawn(self, statement)).run(lets)
                case If():
                    self._branches(statement)
                case Block(label, inner):
                    with to.block() as self.exits[label]:
                        self.run(inner)
                case Exit(label):
                    to.line(self.exits[label])
                case Loop():
                    self._loop(statement)
                case _:
                    assert_never(statement)

    def shuffle(self, stock: str) -> None:
        to = self.to
        if stock in self.counted:
            full = full_stock(self.counted[stock].faces.values())
            to.line(to.call(lists.copy, to.array(full), f"memory[{self.stocks[stock]}:]", len(full)))
        elif stock in self.stocks:
            to.line(to.call(shuffle, f"memory[{self.stocks[stock]}:]"))

    def _branches(self, first: If) -> None:
        """Write a chain of `elif` without nesting, since Python parses only a hundred levels."""
        rest: Body = (first,)
        with self.to.block() as leave:
            while len(rest) == 1 and isinstance(branch := rest[0], If):
                with self.to.under(f"if {self.to.truth(self.value(branch.test))}"):
                    self.run(branch.then)
                    self.to.line(leave)
                rest = branch.otherwise
            self.run(rest)

    def _loop(self, loop: Loop) -> None:
        """Each pass frees what the last one allocated, unless a live variable may point there.

        A list whose items the loop sets is copied once before it, and not for each item.
        """
        to, own = self.to, set(self.own_lists)
        for name in sorted(_lists_kept_within(loop) - own):
            if isinstance((items := self.value(Name(name))).form, Items):
                to.store(self.variables.get(name, name), copy_of(to, items))
                own.add(name)
        start = to.let(f"memory[{TOP}]")
        held = {name: to.held.get(self.variables.get(name, name), NEVER) for name in loop.keep & loop.writes}
        carried = (item_form(Operand(form)) if name in own else form for name, form in held.items())
        with to.under("while True"):
            if self.is_sliced and not any(map(takes_room, carried)):
                to.line(f"memory[{TOP}] = {start}")
            to.line("steps -= 1")
            to.halt(ENDLESS + len(self.loops), when="steps < 0")
            self.loops.append(loop)
            replace(self, own_lists=frozenset(own)).run(loop.body)

    # Expressions

    def value(self, expr: Expr) -> Operand:
        """Write the code that evaluates `expr`, and return its result."""
        match expr:
            case Const(value):
                return constant(value)
            case Name(name):
                return self.members.get(name) or self.to.load(self.variables.get(name, name))
            case Apply(op.ATTRIBUTE, (Const(table), face)):
                return attribute(self.to, table, self.value(face))
            case Apply(op.READ, (screen, Const(other))):
                shown = self.value(screen)
                return shown if shown.form == NEVER else grids.read(self.to, shown, other)
            case Apply(operator, arguments):
                operands = list(map(self.value, arguments))
                if all(operand.form != NEVER for operand in operands):
                    if operator is op.WITH_ITEM and arguments[0] in [Name(x) for x in self.own_lists]:
                        return with_item(self.to, *operands, is_own=True)
                    return (grids.OPERATORS if self.to.constants.board else OPERATORS)[operator](
                        self.to, *operands
                    )
                self.to.halt(FAULT)
                return NOTHING
            case Cond():
                return self.first_that_holds(expr, self.value)
            case Fold():
                return fold(self, expr)
            case Do(body, result):
                return self.result_of(body, result)

    def first_that_holds(self, cond: Cond, value_of: Callable[[Expr], Operand]) -> Operand:
        """Write a conditional expression. `value_of` writes each branch."""
        to, key = self.to, (id(cond), value_of.__name__)
        with to.block() as leave:
            for test, value in zip(cond.tests, cond.values, strict=False):
                with to.under(f"if {to.truth(self.value(test))}"):
                    to.store(key, value_of(value))
                    to.line(leave)
            to.store(key, value_of(cond.values[-1]))
        return to.load(key)

    def result_of(self, body: Body, result: Expr) -> Operand:
        (inside := replace(self, is_sliced=False)).run(body)
        return inside.value(result)


def _lists_kept_within(loop: Loop) -> set[str]:
    """The names whose items `loop` sets, if it neither gives them another list nor hands their list on."""
    changed, uses = set(), Counter[str]()
    for node in loop.walk():
        match node:
            case Let(name, Apply(op.WITH_ITEM, (Name(whole), _, _))) if whole == name:
                changed.add(name)
                uses[name] -= 1
            case Let(name) | Name(name):
                uses[name] += 1
            case Apply(op.INDEX | op.LENGTH | op.CONTAINS, (Name(name), *_)):
                uses[name] -= 1
            case Fold(reducer, Name(name)) if reducer in RUNNING:
                uses[name] -= 1
    return {name for name in changed if not uses[name]}


# Draws


def drawn(within: Translator, draw: Draw) -> Operand:
    """Write a draw. Its result is one face, or a list of them in the order in which they came."""
    to = within.to
    if draw.count is None:
        return _drawer(within, draw)()
    count = within.value(draw.count)
    if draw.by_face:
        return _by_face(within, draw, to.whole(count))
    times, one_face = to.whole(count), _drawer(within, draw)
    to.halt(FAULT, when=f"not 0 <= {times} <= {meter().limits.dice}")
    to.line(f"steps -= {times}")
    faces = to.let(to.call(lists.new_list, "memory", times))
    with to.counting(times) as index:
        face = to.settled(one_face())
        to.line(f"memory[{faces} + 1 + {index}] = {to.word(face)}")
    return Operand(Items(face.form, None if count.name else int(count.value)), faces)


def _by_face(within: Translator, draw: Draw, times: str) -> Operand:
    """Write a draw of how many of a crowd show each face. A chance has two faces: true, then false."""
    to, source = within.to, draw.source
    to.halt(FAULT, when=f"not 0 <= {times} <= {meter().limits.crowd}")
    if isinstance(source, Chance):
        hit, cases = _in_lowest_terms(to, within.value(source.probability))
        weights, faces = to.stored([hit, f"{cases} - {hit}"]), 2
    else:
        assert isinstance(source, Equipment)
        weights, faces = to.word(constant(tuple(source.faces.values()))), len(source.faces)
    copies = to.let(to.call(lists.new_list, "memory", faces))
    arrays = f"memory[{weights} + 1:], {faces}, memory[{copies} + 1:]"
    to.line(f"steps -= {to.call(share_out, 'random', to.named(below), times, arrays)}")
    return Operand(Items(WHOLE, faces), copies)


def _drawer(within: Translator, draw: Draw) -> Callable[[], Operand]:
    """Write what a draw needs once, and return a function that writes the drawing of one face."""
    to = within.to
    match draw.source:
        case Trial(body, result):
            return lambda: within.result_of(body, result)
        case Chance() as chance:
            return lambda: _chance(within, chance)
        case Choice():
            raise AssertionError("a strategy is written into a round before it is compiled")
        case Reroll(screen, die, area):
            given, one_face = (
                list(map(within.value, (screen, area))),
                _drawer(within, replace(draw, source=die)),
            )
            if any(operand.form == NEVER for operand in given):
                return lambda: NOTHING
            return lambda: grids.reroll(to, given[0], given[1], one_face)
        case Spin(reels):
            return lambda: (grids if to.constants.board else screens).spin(to, reels)
        case Pick(options):
            items = to.settled(within.value(options))
            word, length = to.word(items), to.length(items)
            to.halt(FAULT, when=f"not {length}")
            return lambda: to.made(
                item_form(items), f"memory[{word} + 1 + {to.call(below, 'random', length)}]"
            )
        case Equipment() as equipment:
            item = _item(within, equipment, to.word(constant(equipment.size)))
            if not draw.deals:
                return lambda: _face(to, equipment, item)
            stock = f"memory[{within.stocks[equipment.stock]}:]"
            if equipment.stock in within.counted:
                faces = tuple(equipment.faces)
                return lambda: item_of(to, faces, to.call(deal_counted, "random", stock, len(faces)))
            return lambda: _face(to, equipment, _dealt(to, equipment, stock, item))


def _item(within: Translator, source: Equipment | Chance, size: str) -> str:
    """Code that draws the number of an item: from a digit if it can, or else from a word of its own."""
    to = within.to
    if each := within.digits.for_each_item(source):
        return to.call(unsigned_quotient, to.call(digit, "random", *within.digits.arguments), each)
    return to.call(below, "random", size)


def _dealt(to: Writer, deck: Equipment, stock: str, any_item: str) -> str:
    """Write a deal, which draws until it finds an item that is still in the deck."""
    to.line(to.call(start_deal, stock, slots_for(deck), deck.size))
    with to.under("while True"):
        item = to.let(any_item)
        to.line(f"if {to.call(take_item, stock, slots_for(deck), item)}: break")
    return item


def _face(to: Writer, equipment: Equipment, item: str) -> Operand:
    """The face of a numbered item: by addition for a plain die, or else by a table or a binary search."""
    faces, first = equipment.faces, next(iter(equipment.faces))
    if isinstance(first, int) and list(faces.items()) == [(first + i, 1) for i in range(len(faces))]:
        return to.made(WHOLE, f"{to.word(constant(first))} + {item}")
    if equipment.size <= max(_MOST_LISTED, len(faces)):
        return item_of(to, tuple(face for face, weight in faces.items() for _ in range(weight)), item)
    firsts = to.word(constant((0, *accumulate(faces.values()))))
    return item_of(to, tuple(faces), to.call(face_of, f"memory[{firsts} + 1:]", len(faces), item))


def _chance(within: Translator, chance: Chance) -> Operand:
    """Write a Bernoulli trial."""
    hit, cases = _in_lowest_terms(within.to, within.value(chance.probability))
    return within.to.made(WHOLE, f"{_item(within, chance, cases)} < {hit}")


def _in_lowest_terms(to: Writer, probability: Operand) -> tuple[str, str]:
    """Code for the numerator and denominator of a chance, as the evaluator has them."""
    numerator, denominator = to.parts(probability)
    to.halt(FAULT, when=f"not 0 <= {numerator} <= {denominator}")
    shared = to.let(to.call(numbers.gcd, numerator, denominator)) if probability.name else 1
    return f"{numerator} // {shared}", f"{denominator} // {shared}"


def slots_for(deck: Equipment) -> int:
    """The size of the hash table that records a deck's dealt items: a power of two."""
    return 1 << min(deck.size, 2 * _MOST_LISTED).bit_length()


# Folds


def fold(within: Translator, node: Fold) -> Operand:
    """Write a fold: a reducer, such as `sum` or `poker`, over the items of a list or group."""
    to = within.to
    if node.reducer in RUNNING:
        return _running(within, node)
    if node.best is None:
        return OF_ALL[node.reducer](to, _collected(within, node))
    rising, count = to.sorted(_collected(within, node)), to.whole(within.value(node.best))
    best = to.call(lists.best_of, "memory", to.word(rising), to.length(rising), count, int(node.highest))
    return to.made(Items(item_form(rising)), best)


def _running(within: Translator, node: Fold) -> Operand:
    """Write a fold that keeps an accumulator, and stores no items. `min` or `max` of nothing halts."""
    to, stages, key = within.to, _stages(node), id(node)
    members, start = _members(within, stages[0].source), node.reducer.start
    is_first = to.let(str(int(start is None)))
    to.store(key, NOTHING if start is None else constant(start))
    with _items(within, stages, members) as item:
        if start is None:
            with to.under(f"if {is_first}"):
                to.store(key, item)
                to.line(f"{is_first} = 0")
        if item.form != NEVER:
            to.store(key, RUNNING[node.reducer](to, to.load(key), item))
    to.halt(FAULT, when=is_first)
    return to.load(key)


def _collected(within: Translator, node: Fold) -> Operand:
    """Write the list of a fold's items. If they are just the members of its source, that list is reused."""
    to, stages = within.to, _stages(node)
    is_filtered = any(stage.where for stage in stages)
    if not is_filtered and all(stage.item == Name(stage.member) for stage in stages):
        same = within.value(stages[0].source)
        return to.made(Items(item_form(same), getattr(same.form, "length", None)), to.word(same))
    members = _members(within, stages[0].source)
    made, count = to.let(to.call(lists.new_list, "memory", members.length)), to.let("0")
    with _items(within, stages, members) as item:
        item = to.settled(item)
        to.line(f"memory[{made} + 1 + {count}] = {to.word(item)}")
        to.line(f"{count} += 1")
    to.line(f"memory[{made}] = {count}")
    return Operand(Items(item.form, None if is_filtered else members.fixed_length), made)


class _Members(NamedTuple):
    """What a fold goes through: code for their number, and a function that writes the one at a position."""

    length: str
    at: Callable[[str], Operand]
    fixed_length: int | None = None


def _members(within: Translator, source: Expr) -> _Members:
    """Write the source of a fold. The numbers of a `range` are worked out one by one, and never listed."""
    to = within.to
    if isinstance(source, Apply) and source.operator is op.RANGE:
        start, stop, step = range_ends(to, *map(within.value, source.arguments))
        length = to.let(to.call(lists.length_of_range, start, stop, step))
        return _Members(length, lambda at: to.made(WHOLE, f"{start} + {at} * {step}"))
    items = within.value(source)
    form, word = item_form(items), to.word(items)
    return _Members(
        to.length(items),
        lambda at: to.made(form, f"memory[{word} + 1 + {at}]"),
        getattr(items.form, "length", None),
    )


def _stages(node: Fold) -> list[Fold]:
    """The comprehensions that feed a fold, and then the fold. They are fused into one loop."""
    match node.source:
        case Fold(reducers.LIST | reducers.GROUP, best=None) as inner:
            return [*_stages(inner), node]
    return [node]


@contextmanager
def _items(within: Translator, stages: list[Fold], members: _Members) -> Iterator[Operand]:
    """The fused loop. The lines written inside run for each item that passes every stage's filter."""
    to = within.to
    if members.fixed_length is None or members.fixed_length > _FEW_MEMBERS:
        to.line(f"members_left -= {members.length}")
        to.halt(NO_ROOM, when="members_left < 0")
    with to.counting(members.length) as position, ExitStack() as filters:
        item = members.at(position)
        for stage in stages:
            inside = within.seeing(stage.member, item)
            if stage.where:
                filters.enter_context(to.under(f"if {to.truth(inside.value(stage.where))}"))
            item = inside.value(stage.item)
        yield item
