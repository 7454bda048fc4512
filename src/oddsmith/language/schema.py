"""The keys that a game file may have, as pydantic models, and plain messages for a file that breaks them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from oddsmith.errors import GameError, listed, suggest
from oddsmith.language.document import Entry

FORMAT = 1
_Short = Annotated[str, Field(max_length=200)]
_Heading = Annotated[str, Field(pattern=r"[^\s_-]")]


class _Section(BaseModel):
    """`Any` marks a value that may be a number or an expression, which is checked as it is read."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class EquipmentSection(_Section):
    faces: Any = None
    decks: Any = None
    ranks: Any = None
    jokers: Any = None
    refill_below: Any = None
    attributes: dict[str, Any] | None = None
    reels: Any = None
    sheet: str | None = None
    rows: Any = None
    lines: Any = None
    wild: Any = None
    scatter: Any = None
    multipliers: str | None = None
    runs: str | None = None
    wilds_alone: Any = None
    groups: dict[str, Any] | None = None
    weights: Any = None
    pays: Any = None
    like: str | None = None


class TableSection(_Section):
    file: str
    sheet: str | None = None
    key: _Heading | None = None
    value: _Heading


class RuleSection(_Section):
    label: _Short | None = None
    when: str | bool | None = None
    by: str | None = None
    odds: Any = None
    prize: Any = None
    net: Any = None
    wagered: Any = None


class WagerSection(_Section):
    label: _Short | None = None
    stake: Any = None
    each: dict[str, Any] | None = None
    pays: list[RuleSection] = []
    bets: dict[str, Any] | None = None
    wagered: Any = None
    parts: dict[str, Any] = {}
    sides: list[_Short] | None = None


class PlaySection(_Section):
    wager: str | None = None
    bet: dict[str, Any] | None = None
    rounds: Any = None
    players: Any = None
    bankroll: Any = None
    staking: Any = None
    target: Any = None
    max_bet: Any = None
    stop: list[str] | str = []
    track: list[str] | str = []


class StakingSection(_Section):
    state: dict[str, Any] = {}
    bet: Any
    after: str = ""


class GameFile(_Section):
    format: int = FORMAT
    name: _Short = ""
    description: str = ""
    currency: _Short = ""
    round: str = ""
    require: list[str] = []
    params: dict[str, Any] = {}
    tables: dict[str, TableSection] = {}
    state: dict[str, Any] = {}
    equipment: dict[str, EquipmentSection] = {}
    wagers: dict[str, WagerSection] = {}
    measures: dict[str, Any] = {}
    maximize: str = ""
    minimize: str = ""
    strategies: dict[str, dict[str, Any]] = {}
    stakings: dict[str, StakingSection] = {}
    play: PlaySection = PlaySection()


_SECTIONS: dict[tuple[Any, int], type[_Section]] = {
    ("equipment", 3): EquipmentSection,
    ("tables", 3): TableSection,
    ("wagers", 3): WagerSection,
    ("wagers", 5): RuleSection,
    ("stakings", 3): StakingSection,
    ("play", 2): PlaySection,
}
_WANTED = {
    "string_type": 'text, in quotes: "..."',
    "list_type": "a list, in square brackets: [ ... ]",
    "dict_type": "a table: { key = value }",
    "model_type": "a table: { key = value }",
    "string_too_long": "at most 200 characters long",
    "string_pattern_mismatch": "the heading of a column",
    "int_type": "a whole number",
}
_NEEDED = {
    "bet": 'Add bet = "stake".',
    "file": 'Name a CSV or .xlsx file, as in file = "prizes.csv".',
    "value": 'Give the heading of the column of values, as in value = "count".',
}
_TOP_LEVEL = {
    "round": str,
    "require": list,
    "play": dict,
    "measures": dict,
    "wagers": dict,
    "equipment": dict,
}
MOVE_UP = "A key belongs to the [section] above it. Move this one above the first [section]."


def checked(root: Entry) -> GameFile:
    """The file's contents, or an error at the first key that is wrong."""
    version = root.value.get("format", FORMAT)
    if type(version) is int and version != FORMAT:
        raise GameError(
            f"this file is in format {version}, and this version of Oddsmith reads format {FORMAT}",
            "Install a newer Oddsmith." if version > FORMAT else f"Write format = {FORMAT}.",
            root / "format",
        )
    _refuse_strays(root)
    try:
        file = GameFile.model_validate(root.value)
    except ValidationError as error:
        problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise _explained(problems[0], root) from None
    if not file.wagers and not file.measures:
        raise GameError(
            "a game needs at least one wager or measure",
            "Add [wagers.NAME] with its pays, or [measures] with something to count.",
            root,
        )
    return file


def _refuse_strays(root: Entry) -> None:
    """Refuse a top-level key written below a section's heading, where TOML puts it in that section."""
    for section in ("params", "state", "measures", "equipment", "wagers"):
        inside = root.value.get(section)
        for key, form in _TOP_LEVEL.items():
            stray = inside.get(key) if isinstance(inside, dict) and key not in root.value else None
            if isinstance(stray, form) and not (form is dict and section in ("equipment", "wagers")):
                entry = (root / section / key).key
                raise GameError(f'"{key}" is inside [{section}]', MOVE_UP, entry)


def _explained(problem: Mapping[str, Any], root: Entry) -> GameError:
    """One of pydantic's errors, as a message with a place and a hint."""
    entry, path = root, problem["loc"]
    for key in path:  # It also names the kinds that a value was tried as.
        whole = entry.value
        if isinstance(key, int) if isinstance(whole, list) else isinstance(whole, dict) and key in whole:
            entry /= key
    key = next((part for part in reversed(entry.path) if isinstance(part, str)), "")
    if problem["type"] == "missing":
        return GameError(f'"{key}" has no "{path[-1]}"', _NEEDED[path[-1]], entry.key)
    if problem["type"] != "extra_forbidden":
        subject = f'each item of "{key}"' if isinstance(entry.path[-1], int) else f'"{key}"'
        wanted = _WANTED.get(problem["type"], "keyed by text")
        return GameError(f"{subject} has the wrong form", f"It must be {wanted}", entry)
    if key in GameFile.model_fields and key != "name":
        return GameError(f'"{key}" is inside [{".".join(map(str, path[:-1]))}]', MOVE_UP, entry.key)
    keys = _SECTIONS.get((path[0], len(path)), GameFile).model_fields
    hint = suggest(key, keys, f"The keys here are {listed(keys)}.")
    return GameError(f'unknown key "{key}"', hint, entry.key)
