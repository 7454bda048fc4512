"""Translating the core's operators. To add one, add a row to `OPERATORS`.

Each function takes the `Writer` and the operands, writes lines of source, and returns the result's operand.
"""

from collections.abc import Callable
from dataclasses import replace

from oddsmith.compiler.runtime import cards, lists, numbers, tables
from oddsmith.compiler.runtime.halts import FAULT
from oddsmith.compiler.translation import arithmetic, forms, screens
from oddsmith.compiler.translation.forms import WHOLE, Fields, Items, Lookup, Plain, UncompilableError
from oddsmith.compiler.translation.operands import NOTHING, Operand, Writer, constant, item_form
from oddsmith.model import operators as op
from oddsmith.model.poker import CATEGORIES
from oddsmith.model.prices import NOT_A_PRICE
from oddsmith.model.strategies import NOT_OFFERED
from oddsmith.model.values import Table

_FEW, _MOST_LISTED = 8, 1_024
"""`in` scans a constant list of up to `_FEW`. Keys that span up to `_MOST_LISTED` are not hashed."""


def _comparison(symbol: str) -> Callable[[Writer, Operand, Operand], Operand]:
    return lambda to, a, b: to.made(WHOLE, to.compared(a, symbol, b))


def _fail(to: Writer, *_: Operand) -> Operand:
    to.halt(FAULT)
    return NOTHING


def either(to: Writer, test: str, yes: Operand, no: Operand) -> Operand:
    form = forms.shared(yes.form, no.form)
    return to.made(form, f"{to.word(yes, form)} if {test} else {to.word(no, form)}")


# Lists


def list_of(to: Writer, *items: Operand) -> Operand:
    items = tuple(map(to.settled, items))
    form = forms.list_form([item.form for item in items])
    wanted = form.item if isinstance(form, Items) else None
    return Operand(form, to.stored([to.word(item, wanted) for item in items]))


def _concatenate(to: Writer, *parts: Operand) -> Operand:
    """Join lists end to end. An unsorted group among the parts is copied as it is, without sorting."""
    lengths = [part.form.length if isinstance(part.form, Items) else None for part in parts]
    form = Items(
        forms.shared_by(map(item_form, parts)), None if None in lengths else sum(filter(None, lengths))
    )
    sizes, start = list(map(to.length, parts)), "1"
    made = to.let(to.call(lists.new_list, "memory", " + ".join(["0", *sizes])))
    for part, size in zip(parts, sizes, strict=True):
        with to.each(part) as (index, item):
            to.line(f"memory[{made} + {start} + {index}] = {to.word(item, form.item)}")
        start = to.let(f"{start} + {size}")
    return Operand(form, made)


def as_group(members: Operand) -> Operand:
    """A list as a group, which will be sorted when its order is needed."""
    assert isinstance(members.form, Items)
    return replace(members, form=replace(members.form, is_unsorted=True))


def range_ends(to: Writer, *given: Operand) -> list[str]:
    """Code for the start, stop and step of a `range`."""
    return (["0"] * (len(given) == 1) + list(map(to.whole, given)) + ["1"])[:3]


def _range(to: Writer, *given: Operand) -> Operand:
    return to.made(Items(WHOLE), to.call(lists.range_of, "memory", *range_ends(to, *given)))


def _length(to: Writer, whole: Operand) -> Operand:
    return to.made(WHOLE, to.length(whole))


def _unpack(to: Writer, items: Operand, wanted: Operand) -> Operand:
    to.halt(FAULT, when=f"{to.length(items)} != {to.word(wanted)}")
    return items


def _index(to: Writer, items: Operand, position: Operand) -> Operand:
    if isinstance(items.form, Fields):
        return _field(to, items, position)
    code = to.call(lists.item_at, "memory", to.word(items), to.length(items), to.whole(position))
    return to.made(item_form(items), code)


def copy_of(to: Writer, items: Operand) -> Operand:
    return to.made(items.form, to.call(lists.part_of, "memory", to.word(items), 0, to.length(items)))


def with_item(
    to: Writer, items: Operand, position: Operand, item: Operand, *, is_own: bool = False
) -> Operand:
    """`items` with one item set. If nothing else holds the list, it `is_own`, and is changed where it is."""
    if isinstance(items.form, Fields):
        if _field(to, items, position) is NOTHING:
            return NOTHING
        fields = to.fields(items)
        fields[int(position.value)] = item
        return list_of(to, *fields)
    items, item = items if is_own else copy_of(to, items), to.settled(item)
    form = Items(forms.shared(item_form(items), item.form), getattr(items.form, "length", None))
    words = to.word(items, form), to.length(items), to.whole(position), to.word(item, form.item)
    return to.made(form, to.call(lists.set_item, "memory", *words))


def _field(to: Writer, whole: Operand, key: Operand, default: Operand | None = None) -> Operand:
    """An item of a record. The key must be a constant, since the item's form depends on it."""
    assert isinstance(whole.form, Fields)
    if key.name:
        raise UncompilableError("it picks in play from a list or table that holds different kinds of value")
    fields = to.fields(whole)
    keys = whole.form.keys or range(-len(fields), len(fields))
    if found := dict(zip(keys, fields * 2, strict=False)).get(key.value, default):
        return found
    to.halt(FAULT)
    return NOTHING


def _contains(to: Writer, whole: Operand, part: Operand) -> Operand:
    if isinstance(whole.form, Fields) and whole.form.keys:
        whole = constant(whole.form.keys)
    if not whole.name and len(whole.value) > _FEW and isinstance(item_form(whole), Plain):
        whole = constant(Table(dict.fromkeys(whole.value, 0)))
    if isinstance(whole.form, Lookup):
        return to.made(WHOLE, _find(to, whole, part)[0])
    found, part = to.let("0"), to.settled(part)
    with to.each(whole) as (_, item):
        to.line(f"{found} |= {to.compared(item, '==', part)}")
    return Operand(WHOLE, found)


# Tables


def _find(to: Writer, table: Operand, key: Operand) -> tuple[str, Operand]:
    """Code for whether the key is there, and its value if so."""
    assert isinstance(table.form, Lookup)
    if not table.name and key.form == table.form.key == WHOLE and 0 < _span(table.value) <= _MOST_LISTED:
        return _find_by_position(to, table.value, to.word(key))
    numerator, denominator = to.parts(key)
    word = to.call(numbers.rescaled, numerator, denominator, table.form.key.denominator)
    if isinstance(key.form, Plain) and key.form.has_text:
        word = f"{numerator} if {numerator} >= {numbers.TEXT} else {word}"
    slot = to.let(to.call(tables.slot_of, "memory", to.word(table), word))
    return f"memory[{slot}] != EMPTY", to.made(table.form.value, f"memory[{slot} + 1]")


def _span(keys: Table) -> int:
    return max(keys, default=0) - min(keys, default=1) + 1


def _find_by_position(to: Writer, table: Table, key: str) -> tuple[str, Operand]:
    """Look up integer keys that lie close together in an array. One extra cell at each end means "absent"."""
    keys = range(min(table) - 1, max(table) + 2)
    position = to.let(f"min(max({key}, {keys[0]}), {keys[-1]}) - {keys[0]}")
    is_there = item_of(to, tuple(each in table for each in keys), position)
    return is_there.name, item_of(to, tuple(table.get(each, table[keys[1]]) for each in keys), position)


def _look_up(to: Writer, table: Operand, key: Operand) -> Operand:
    if isinstance(table.form, Fields):
        return _field(to, table, key)
    is_there, value = _find(to, table, key)
    to.halt(FAULT, when=f"not {is_there}")
    return value


def _get(to: Writer, table: Operand, key: Operand, default: Operand) -> Operand:
    if isinstance(table.form, Fields):
        return _field(to, table, key, default)
    is_there, value = _find(to, table, key)
    form = forms.shared(value.form, default.form)
    found = to.let(to.word(default, form))
    with to.under(f"if {is_there}"):
        to.line(f"{found} = {to.word(value, form)}")
    return Operand(form, found)


# Faces and cards


def item_of(to: Writer, values: tuple[object, ...], position: str) -> Operand:
    """One of these constants, by a position that is known to be in range."""
    items = constant(values)
    return to.made(item_form(items), f"memory[{to.word(items)} + 1 + ({position})]")


def attribute(to: Writer, table: Table, face: Operand) -> Operand:
    """A face's attribute, such as a card's rank.

    Small whole faces index an array, other numbers and texts are hashed, and lists are searched for.
    """
    if face.form == forms.NEVER:
        return NOTHING
    if all(type(key) is int and 0 <= key <= _MOST_LISTED for key in table):
        filler = next(iter(table.values()))
        return item_of(to, tuple(table.get(each, filler) for each in range(max(table) + 1)), to.whole(face))
    if isinstance(face.form, Plain):
        return _look_up(to, constant(table), face)
    position = to.let("0")
    with to.each(constant(tuple(table))) as (index, each):
        to.line(f"if {to.compared(each, '==', face)}: {position} = {index}")
    return item_of(to, tuple(table.values()), position)


OPERATORS: dict[op.Operator, Callable[..., Operand]] = {
    op.ADD: arithmetic.add,
    op.SUBTRACT: arithmetic.subtract,
    op.MULTIPLY: arithmetic.multiply,
    op.DIVIDE: arithmetic.divide,
    op.QUOTIENT: arithmetic.quotient,
    op.MODULO: arithmetic.modulo,
    op.POWER: arithmetic.power,
    op.ABS: arithmetic.size,
    op.FLOOR: arithmetic.floor,
    op.CEIL: arithmetic.ceil,
    op.NUMBERS: arithmetic.without_text,
    op.EQUAL: _comparison("=="),
    op.LESS: _comparison("<"),
    op.AT_MOST: _comparison("<="),
    op.NOT: lambda to, test: to.made(WHOLE, f"not {to.truth(test)}"),
    op.LEAST: lambda to, a, b: either(to, to.compared(b, "<", a), b, a),
    op.GREATEST: lambda to, a, b: either(to, to.compared(a, "<", b), b, a),
    op.CONTAINS: _contains,
    op.LIST: list_of,
    op.CONCATENATE: _concatenate,
    op.JOIN: lambda to, *parts: as_group(_concatenate(to, *parts)),
    op.RANGE: _range,
    op.LENGTH: _length,
    op.INDEX: _index,
    op.WITH_ITEM: with_item,
    op.UNPACK: _unpack,
    op.LOOK_UP: _look_up,
    op.GET: _get,
    op.CATEGORY: lambda to, hand: item_of(to, CATEGORIES, f"{hand.name} >> {2 * cards.FIELD}"),
    op.RANKS: lambda to, hand: to.made(Items(WHOLE), to.call(cards.ranks_of, "memory", hand.name)),
    op.WIN: screens.win,
    op.LINE_WIN: screens.line_win,
    op.SCATTER_WIN: screens.scatter_win,
    op.SHOWING: screens.showing,
    NOT_OFFERED: _fail,
    NOT_A_PRICE: _fail,
}
