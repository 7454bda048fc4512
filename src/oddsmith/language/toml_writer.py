"""Writing exact values as TOML, with tomlkit, which keeps comments and layout.

`patched` changes values in a file's text by the smallest edits, and `afresh` writes a whole game from a dict.
A new number keeps the style of the old one: a percentage, a fraction, or digits grouped with underscores.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Item

from oddsmith.errors import GameError
from oddsmith.language.document import Entry
from oddsmith.language.literals import scalar, value_of
from oddsmith.language.params import read_params, script_name
from oddsmith.model.values import Value
from oddsmith.probability.numbers import Number, decimal_text, is_number, number_text

_PLACES = 12
_LARGEST = 2**63
"""TOML promises no larger whole numbers."""
_THOUSANDS, _LAKHS = r"(?<=\d)(?=(?:\d{3})+$)", r"(?<=\d)(?=(?:\d\d)*\d{3}$)"


def plain(raw: Any, like: str = "") -> Any:
    """`raw` as a TOML reader would give it. A number keeps the style of `like`, the text that it replaces."""
    if isinstance(raw, Mapping):
        return {key_text(key): plain(item) for key, item in raw.items() if item is not None}
    if isinstance(raw, list | tuple | range):
        return list(map(plain, raw))
    if isinstance(raw, str):
        return str(raw)
    if raw == math.inf:
        return Decimal("inf")
    return value if isinstance(value := scalar(raw), bool) else _number(value, like)


def key_text(key: Value) -> str:
    return str(key) if isinstance(key, str) else _decimal(number := scalar(key)) or number_text(number)


def _number(number: Number, like: str) -> int | Decimal | str:
    if "%" in like and (share := _decimal(number * 100)):
        return f"{share}%"
    if number.denominator == 1 and -_LARGEST <= number < _LARGEST:
        return int(number)
    decimal = "" if "/" in like else decimal_text(number, _PLACES)
    return Decimal(decimal) if decimal else number_text(number)


def _decimal(number: Number) -> str:
    """In full, or "" if it has no short decimal."""
    return number_text(number) if number.denominator == 1 else decimal_text(number, _PLACES)


def item_of(value: Any, like: str = "") -> Item:
    """A result of `plain` as TOML on one line. A number has its digits grouped if `like` has."""
    if isinstance(value, list):
        return tomlkit.value(f"[{', '.join(item_of(item).as_string() for item in value)}]")
    if isinstance(value, dict):
        pairs = [f"{tomlkit.key(key).as_string()} = {item_of(x).as_string()}" for key, x in value.items()]
        return tomlkit.value(f"{{ {', '.join(pairs)} }}" if pairs else "{}")
    if isinstance(value, bool | str):
        return tomlkit.item(value)
    return tomlkit.value("inf" if value == math.inf else _grouped(f"{Decimal(value):f}", like))


def _grouped(digits: str, like: str) -> str:
    whole, point, part = digits.partition(".")
    if "_" in (model := like.partition(".")[0]):
        whole = re.sub(_LAKHS if re.search(r"_\d\d_", model) else _THOUSANDS, "_", whole)
    return whole + point + part


def afresh(game: Mapping[str, Any]) -> str:
    """The text of a new file, for a game that has been through `plain`."""
    sections = {key: value for key, value in game.items() if isinstance(value, dict) and value}
    top: dict[str, Any] = {key: _spread(value) for key, value in game.items() if key not in sections}
    for key, section in sections.items():
        has_sections = key in ("wagers", "equipment")
        top[key] = {name: _section(x) if has_sections else _spread(x) for name, x in section.items()}
    return tomlkit.dumps(top)


def _section(table: Mapping[str, Any]) -> dict[str, Item]:
    return {key: _spread(value) for key, value in table.items()}


def _spread(value: Any) -> Item:
    """A value as TOML. A script, or a list of tables such as a pay table, goes on several lines."""
    if isinstance(value, str) and "\n" in value:
        lines = (item_of(line).as_string()[1:-1] for line in value.split("\n"))
        return tomlkit.value("\n".join(['"""', *lines]) + '"""')
    if isinstance(value, list) and value[1:] and all(isinstance(item, dict) for item in value):
        return tomlkit.value("".join(["[\n", *(f"  {item_of(x).as_string()},\n" for x in value), "]"]))
    return item_of(value)


_SCATTERED = "other sections stand among the [[sections]] of one list, and could not be kept in their order"


def _literally(entry: Entry) -> Value:
    return value_of(entry.value, entry)


@dataclass(frozen=True)
class ValueEdit:
    """A request that the value at `entry` become `new`.

    `meaning` evaluates what is written there, so that an expression which already gives `new` is left alone.
    """

    entry: Entry
    new: Value
    meaning: Callable[[Entry], Value] = _literally

    def within(self, key: str | int, new: Value) -> ValueEdit:
        return ValueEdit(self.entry / key, new, self.meaning)


def param_changes(section: Entry, params: Mapping[str, Value]) -> Iterator[ValueEdit]:
    """An edit for each param in the file. One with a range keeps it, and only its `value` changes."""
    old = read_params(section, raw := section.document.data.get("params", {}))
    for entry in (section / written for written in raw):
        new = params.get(name := script_name(entry), old[name])
        is_ranged = isinstance(entry.value, dict) and is_number(old[name])
        yield ValueEdit(entry / "value" if is_ranged and is_number(new) else entry, new)


def patched(text: str, changes: Iterable[ValueEdit]) -> str:
    """`text` with these edits made."""
    ended = f"{text}\n"  # Or else a new section would run on from the last line.
    try:
        toml = tomlkit.parse(ended)
        if toml.as_string() != ended:
            raise GameError(_SCATTERED)
        for change in changes:
            _set(toml, change)
    except TOMLKitError:
        raise GameError(_SCATTERED) from None
    return toml.as_string().removesuffix("\n")


def _set(toml: Any, change: ValueEdit) -> None:
    entry, new = change.entry, change.new
    if same(change.meaning(entry), new):
        return
    old = _at(toml, entry.path)
    if isinstance(entry.value, dict) and isinstance(new, dict) and new:
        _set_table(toml, change)
    elif isinstance(entry.value, list) and isinstance(new, tuple) and _can_hold(old, new):
        _set_list(toml, change)
    else:
        like = old.as_string() if isinstance(old, Item) and is_number(_literally(entry)) else ""
        _at(toml, entry.path[:-1])[entry.path[-1]] = item_of(plain(new, like), like)


def _set_table(toml: Any, change: ValueEdit) -> None:
    entry, new = change.entry, change.new
    written = {scalar(key): key for key in entry.value}
    for key, value in new.items():
        if key in written:
            _set(toml, change.within(written[key], value))
        else:
            _at(toml, entry.path)[key_text(key)] = item_of(plain(value))
    for key in (key for key in written if key not in new):
        del _at(toml, entry.path)[written[key]]


def _set_list(toml: Any, change: ValueEdit) -> None:
    entry, new = change.entry, change.new
    for index, value in enumerate(new[: len(entry.value)]):
        _set(toml, change.within(index, value))
    items = _at(toml, entry.path)
    for value in map(plain, new[len(entry.value) :]):
        items.append(
            {key: item_of(x) for key, x in value.items()} if isinstance(items, AoT) else item_of(value)
        )
    while len(items) > len(new):
        del items[len(items) - 1]


def _can_hold(old: Any, new: tuple[Value, ...]) -> bool:
    """Whether the list `old` can be edited into `new`. A list of [[sections]] needs one or more tables."""
    return not isinstance(old, AoT) or (bool(new) and all(isinstance(x, dict) and x for x in new))


def _at(toml: Any, path: tuple[str | int, ...]) -> Any:
    """Looked up afresh each time, since tomlkit's view of a scattered table does not follow changes."""
    for key in path:
        toml = toml[key]
    return toml


def same(old: Value, new: Value) -> bool:
    """Whether two values are equal at every depth, counting true as different from 1."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(same(old[key], new[key]) for key in old)
    if isinstance(old, tuple) and isinstance(new, tuple):
        return len(old) == len(new) and all(map(same, old, new))
    return bool(old == new) and isinstance(old, bool) == isinstance(new, bool)
