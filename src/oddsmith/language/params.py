"""Reading `[params]`, and applying settings to them.

A setting replaces a param or a part of one, as `--set prizes.6=50` does. Its dotted name is resolved to a
path of keys, and its value is read as the same kind of value as the one that it replaces.
"""

import keyword
import re
import unicodedata
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from functools import reduce
from operator import getitem
from typing import Any, TypeAlias

import tomli

from oddsmith.advice import Text, Tip
from oddsmith.errors import GameError, UsageError, listed, suggest
from oddsmith.language.document import Document, Entry
from oddsmith.language.literals import TRUTHS, spelled, ungrouped, value_of
from oddsmith.model.game import Range
from oddsmith.model.values import Table, Value, brief, spelling
from oddsmith.probability.numbers import is_number

ParamPath: TypeAlias = tuple[Value, ...]
"""The name of a param, and then the keys and positions that lead inside it."""

_RANGE = {"value", "min", "max"}


def script_name(entry: Entry) -> str:
    """The key of `entry` as a name in a script, normalised as Python does. Refused if it cannot be one."""
    name = unicodedata.normalize("NFKC", str(entry.path[-1]))
    if name == "stake":
        raise GameError(
            '"stake" is reserved for the stake of a wager', 'Rename it, say to "price".', entry.key
        )
    if not name.isidentifier() or keyword.iskeyword(name):
        raise GameError(
            f'a script could not use "{name}" as a name',
            "Use letters, digits and _, start with a letter, and avoid words such as if, in and pass.",
            entry.key,
        )
    return name


def read_params(section: Entry, raw: Mapping[str, Any]) -> dict[str, Value]:
    """The value of each param. One written as `{ value, min, max }` gives its `value`."""
    return {script_name(section / name): _param(section / name) for name in raw}


def read_ranges(section: Entry, raw: Mapping[str, Any]) -> dict[str, Range]:
    """The range of each param that is written as `{ value, min, max }`."""
    entries = (section / name for name, written in raw.items() if _has_range(written))
    tables = {script_name(entry): value_of(entry.value, entry) for entry in entries}
    return {name: Range(table["min"], table["max"], table.get("step")) for name, table in tables.items()}


def _has_range(param: Any) -> bool:
    return isinstance(param, Mapping) and param.keys() >= _RANGE


def _param(entry: Entry) -> Value:
    if not _has_range(param := value_of(entry.value, entry)):
        return param
    for key in entry.value:
        if key not in {*_RANGE, "step"}:
            hint = suggest(str(key), ["step"], "A range has value, min, max and step.")
            raise GameError(f'unknown key "{key}"', hint, (entry / key).key)
        if not is_number(param[key]):
            raise GameError(f'"{key}" must be a number', "A range is for a number.", entry / key)
    if param["min"] > param["max"] or param.get("step", 1) <= 0:
        raise GameError("this range is empty", "Make min at most max, and step above 0.", entry)
    return param["value"]


def parse_setting(text: str) -> tuple[str, Any]:
    """`name=value` from the command line. The value is TOML, or else text."""
    name, equals, written = (part.strip() for part in text.partition("="))
    if not equals or not name or not written:
        raise UsageError(f'"{text}" is not of the form name=value', Text(Tip.FORM_OF_A_SETTING))
    try:
        (value,) = tomli.loads(f"value = {written}", parse_float=Decimal).values()
    except (ValueError, ArithmeticError, RecursionError):
        return name, written
    return name, written if isinstance(value, date | time) else value


def with_settings(
    params: dict[str, Value], settings: Mapping[str, Any], warnings: list[str]
) -> dict[str, Value]:
    """`params` with each setting applied. A dot in a setting's name reaches inside."""
    changed = params
    for path, raw in settings.items():
        keys = keys_to(changed, str(path))
        new = value_of(raw, setting_entry(path, raw))
        is_added = isinstance(owner := value_at(changed, keys[:-1]), dict) and keys[-1] not in owner
        if is_added:
            warnings.append(f"{dotted(keys[:-1])} had no key {dotted(keys[-1:])}, so the setting adds it")
        old = next(iter(owner.values()), None) if is_added else owner[keys[-1]]
        changed = replaced(changed, keys, fitted(path, old, new))
    return dict(changed)


def setting_entry(path: str, raw: Any) -> Entry:
    """An entry for errors to point at, since a setting is in no file."""
    return Entry(Document("the setting", {path: raw})) / path


def head_of(path: str) -> str:
    """The first part of a dotted name: "prizes" for "prizes.6.5"."""
    return unicodedata.normalize("NFKC", str(path)).partition(".")[0]


def keys_to(params: Mapping[str, Value], path: str) -> ParamPath:
    """The path of keys for a dotted name. The last key may be a number that its table does not have yet.

    >>> keys_to({"prizes": {6: {5: 100}}}, "prizes.6.5")
    ('prizes', 6, 5)
    """
    name, *parts = unicodedata.normalize("NFKC", path).split(".")
    if name not in params:
        known = f"Its params are {listed(params)}." if params else "It has none."
        raise UsageError(f'the game has no param "{name}"', suggest(name, params, known))
    keys: ParamPath = (name,)
    while parts:
        key, parts = _next_key(value_at(params, keys), dotted(keys), parts)
        keys += (key,)
    return keys


def _next_key(owner: Value, name: str, parts: list[str]) -> tuple[Value, list[str]]:
    """The first key in `parts`, and the parts after it. Two parts may be one decimal key, such as 1.5."""
    key, rest = spelled(parts[0]), parts[1:]
    if isinstance(owner, tuple):
        if type(key) is not int or not -len(owner) <= key < len(owner):
            raise UsageError(f"{name} has no item {parts[0]}", f"Its {len(owner)} items count from 0.")
        return key % len(owner), rest
    if not isinstance(owner, dict):
        raise UsageError(f"{name} is not a table or list", f"Set {name} itself.")
    if (
        rest
        and not isinstance(owner.get(key), dict | tuple)
        and spelled(both := ".".join(parts[:2])) in owner
    ):
        key, rest = spelled(both), parts[2:]
    if key not in owner and (rest or isinstance(key, str)):
        names = [brief(known).strip('"') for known in owner]
        raise UsageError(
            f'{name} has no key "{parts[0]}"', suggest(parts[0], names, f"Its keys are {listed(names)}.")
        )
    return key, rest


def dotted(keys: ParamPath) -> str:
    return ".".join(map(spelling, keys))


def value_at(whole: Value, keys: ParamPath) -> Value:
    return reduce(getitem, keys, whole)


def holds(whole: Value, keys: ParamPath) -> bool:
    """Whether there is a value at the end of `keys`."""
    try:
        value_at(whole, keys)
    except (LookupError, TypeError):
        return False
    return True


def replaced(whole: Value, keys: ParamPath, new: Value) -> Value:
    """A copy of a table or list, with `new` at the end of `keys`."""
    key, rest = keys[0], keys[1:]
    item = replaced(whole[key], rest, new) if rest else new
    return (
        (*whole[:key], item, *whole[key + 1 :]) if isinstance(whole, tuple) else Table({**whole, key: item})
    )


_WITH_COMMAS = re.compile(r"[+-]?[\d.]*(?:,[\d.]*)+%?")


def fitted(path: str, old: Value, new: Value) -> Value:
    """`new` as the same kind of value as `old`, if it spells one, as "True" and "1,000" do."""
    if not is_number(old):
        return new
    if isinstance(new, str):
        if new.casefold() in (TRUTHS if isinstance(old, bool) else ("true", "false")):
            new = TRUTHS[new.casefold()]
        elif isinstance(new := ungrouped(new), str) and _WITH_COMMAS.fullmatch(new):
            raise UsageError(
                f"{path} is a number, and the commas of {new} do not mark thousands",
                "Write 1.5 with a point, and a thousand as 1000 or 1,000.",
            )
    if new is True and old not in (0, 1):
        raise UsageError(f"{path} must be a number, not true", f"Give one, as in {path}={brief(old)}.")
    return new


def check_percent(path: str, written: Entry, raw: Any) -> None:
    """Refuse 5 for a param that the game writes as "2%". `raw` is the new value, as it was typed."""
    old = written.nearest("value").value
    if not isinstance(old, str) or not old.endswith("%") or not is_number(share := ungrouped(old)):
        return
    if "%" not in str(raw) and is_number(new := ungrouped(str(raw))) and abs(share) <= 1 < abs(new):
        raise UsageError(
            f"{path} is {old} in the game, and {raw} would be {brief(100 * new)}%",
            f"Write {raw}%, or {brief(100 * new)}% if you mean that.",
        )
