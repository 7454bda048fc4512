"""Finding the numbers that a request names among a game's params, such as `prize` or an entry of `pays`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from oddsmith.advice import Text, Tip
from oddsmith.errors import UsageError, listed
from oddsmith.language.params import ParamPath, dotted, keys_to, replaced, value_at
from oddsmith.model.game import Game, Range, program_of
from oddsmith.model.values import Value, brief, spelling
from oddsmith.probability.numbers import Number, is_number

MEANT_AS_PERCENT = 5
"""A return to player of this or more, with no % sign, is a percentage that has lost it."""


@dataclass(frozen=True)
class Param:
    """One number: a param, or an entry at any depth inside one."""

    keys: ParamPath
    """The param's name, and then the key or position at each depth."""
    value: Number
    range: Range | None = None
    """The range that the game's file suggests, if any."""

    @property
    def name(self) -> str:
        return dotted(self.keys)


def settable(game: Game) -> Mapping[str, Value]:
    """All that can be given a new value, by name: the params, and the pays of each set of reels."""
    return program_of(game).settable


def one_param(game: Game, name: str) -> Param:
    """The number of this name. A table or a list is refused."""
    found = params_in(game, name)
    if found[0].keys != keys_to(settable(game), name):
        raise UsageError(f'"{name}" is not one number', f"Name an entry of it, such as {found[-1].name}.")
    return found[0]


def params_in(game: Game, name: str) -> list[Param]:
    """The number of this name, or all those in the table or list of this name."""
    keys = keys_to(settable(game), name)
    if isinstance(owner := value_at(settable(game), keys[:-1]), dict) and keys[-1] not in owner:
        known = f"Its keys are {listed(map(spelling, owner))}."
        raise UsageError(f"{dotted(keys[:-1])} has no key {spelling(keys[-1])}", known)
    value, suggested = value_at(settable(game), keys), program_of(game).ranges.get(keys[0])
    if found := [Param(at, number, None if at[1:] else suggested) for at, number in numbers_in(value, keys)]:
        return found
    shown = spelling(value, True) if isinstance(value, bool) else brief(value)
    raise UsageError(f'"{name}" is {shown}, and only a number can be set this way', Text(Tip.SWEEP_INSTEAD))


def numbers_in(value: Value, keys: ParamPath) -> Iterator[tuple[ParamPath, Number]]:
    """Every number at any depth in `value`, with its keys. `keys` are those of `value` itself."""
    if is_number(value) and not isinstance(value, bool):
        yield keys, value
    for key, item in entries(value):
        yield from numbers_in(item, (*keys, key))


def entries(value: Value) -> list[tuple[Value, Value]]:
    """The keys or positions of a table or list, each with its item. Anything else has none."""
    if isinstance(value, dict):
        return list(value.items())
    return list(enumerate(value)) if isinstance(value, tuple) else []


def settings_for(game: Game, values: Mapping[Param, Value]) -> dict[str, Value]:
    """Settings that give these numbers new values.

    Each is a whole param, with its other entries as they were.
    """
    params = settable(game)
    for param, value in values.items():
        params = replaced(params, param.keys, value)
    return {param.keys[0]: params[param.keys[0]] for param in values}
