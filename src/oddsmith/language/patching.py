"""Changing params in the text of a game file, by the smallest edits."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Item

from oddsmith.errors import GameError
from oddsmith.language.document import Entry
from oddsmith.language.literals import scalar, value_of
from oddsmith.language.params import read_params, script_name
from oddsmith.language.writing import item_of, key_text, plain
from oddsmith.model.values import Value
from oddsmith.probability.numbers import is_number

_SCATTERED = "other sections stand among the [[sections]] of one list, and could not be kept in their order"


def patched(text: str, section: Entry, params: Mapping[str, Value]) -> str:
    """`text`, with `params` in its `section`."""
    ended = f"{text}\n"  # Or else a new section would run on from the last line.
    try:
        toml = tomlkit.parse(ended)
        if toml.as_string() != ended:
            raise GameError(_SCATTERED)
        _set_params(toml, section, params)
    except TOMLKitError:
        raise GameError(_SCATTERED) from None
    return toml.as_string().removesuffix("\n")


def _set_params(toml: Any, section: Entry, params: Mapping[str, Value]) -> None:
    old = read_params(section, section.value)
    for entry in (section / written for written in section.value):
        new = params.get(name := script_name(entry), old[name])
        is_ranged = isinstance(entry.value, dict) and is_number(old[name])
        _set(toml, entry / "value" if is_ranged and is_number(new) else entry, new)


def _set(toml: Any, entry: Entry, new: Value) -> None:
    """Make what is written at `entry` mean `new`, by the smallest changes."""
    if same(value_of(entry.value, entry), new):
        return
    old = _at(toml, entry.path)
    if isinstance(entry.value, dict) and isinstance(new, dict) and new:
        _set_table(toml, entry, new)
    elif isinstance(entry.value, list) and isinstance(new, tuple) and _can_hold(old, new):
        _set_list(toml, entry, new)
    else:
        like = old.as_string() if isinstance(old, Item) and is_number(value_of(entry.value, entry)) else ""
        _at(toml, entry.path[:-1])[entry.path[-1]] = item_of(plain(new, like), like)


def _set_table(toml: Any, entry: Entry, new: Mapping[Value, Value]) -> None:
    written = {scalar(key): key for key in entry.value}
    for key, value in new.items():
        if key in written:
            _set(toml, entry / written[key], value)
        else:
            _at(toml, entry.path)[key_text(key)] = item_of(plain(value))
    for key in (key for key in written if key not in new):
        del _at(toml, entry.path)[written[key]]


def _set_list(toml: Any, entry: Entry, new: tuple[Value, ...]) -> None:
    for index, value in enumerate(new[: len(entry.value)]):
        _set(toml, entry / index, value)
    items = _at(toml, entry.path)
    for value in map(plain, new[len(entry.value) :]):
        items.append(
            {key: item_of(x) for key, x in value.items()} if isinstance(items, AoT) else item_of(value)
        )
    while len(items) > len(new):
        del items[len(items) - 1]


def _can_hold(old: Any, new: tuple[Value, ...]) -> bool:
    """A list of [[sections]] holds only tables, and at least one."""
    return not isinstance(old, AoT) or (bool(new) and all(isinstance(x, dict) and x for x in new))


def _at(toml: Any, path: tuple[str | int, ...]) -> Any:
    """Looked up afresh each time, since tomlkit's view of a scattered table does not follow changes."""
    for key in path:
        toml = toml[key]
    return toml


def same(old: Value, new: Value) -> bool:
    """Equal, where true is not 1."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(same(old[key], new[key]) for key in old)
    if isinstance(old, tuple) and isinstance(new, tuple):
        return len(old) == len(new) and all(map(same, old, new))
    return bool(old == new) and isinstance(old, bool) == isinstance(new, bool)
