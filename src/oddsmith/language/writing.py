"""From exact values to TOML, written as a person would."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import tomlkit
from tomlkit.items import Item

from oddsmith.language.literals import scalar
from oddsmith.model.values import Value
from oddsmith.probability.numbers import Number, decimal_text, number_text

_PLACES = 12
_LARGEST = 2**63
"""TOML promises no larger whole numbers."""
_THOUSANDS, _LAKHS = r"(?<=\d)(?=(?:\d{3})+$)", r"(?<=\d)(?=(?:\d\d)*\d{3}$)"


def plain(raw: Any, like: str = "") -> Any:
    """`raw` as a TOML reader would give it. A number keeps the form of `like`, the one that it replaces."""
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
    """Something `plain`, on one line. A number has its digits grouped if `like` has."""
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
    """The file of a game that is `plain`."""
    sections = {key: value for key, value in game.items() if isinstance(value, dict) and value}
    top: dict[str, Any] = {key: _spread(value) for key, value in game.items() if key not in sections}
    for key, section in sections.items():
        has_sections = key in ("wagers", "equipment")
        top[key] = {name: _section(x) if has_sections else _spread(x) for name, x in section.items()}
    return tomlkit.dumps(top)


def _section(table: Mapping[str, Any]) -> dict[str, Item]:
    return {key: _spread(value) for key, value in table.items()}


def _spread(value: Any) -> Item:
    """A script, or a list of tables such as a pay table, goes on several lines."""
    if isinstance(value, str) and "\n" in value:
        lines = (item_of(line).as_string()[1:-1] for line in value.split("\n"))
        return tomlkit.value("\n".join(['"""', *lines]) + '"""')
    if isinstance(value, list) and value[1:] and all(isinstance(item, dict) for item in value):
        return tomlkit.value("".join(["[\n", *(f"  {item_of(x).as_string()},\n" for x in value), "]"]))
    return item_of(value)
