"""Reading a slot's symbols and their roles: which are wild, which are scatters, and which are in groups."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple, cast, get_args

from oddsmith.errors import GameError, Span, pointing_at
from oddsmith.language.document import Entry
from oddsmith.language.literals import scalar
from oddsmith.language.reader import Reader
from oddsmith.model.reels import Multipliers, Symbol
from oddsmith.model.values import Table, brief
from oddsmith.probability.numbers import Number, tidy

_INVISIBLE = re.compile(
    r"[\x1a\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
    r"|(?<![^ -~])[\u200c\u200d]+|[\u200c\u200d]+(?![^ -~])"  # Joiners matter in emoji and some scripts.
)

WRITE_OUT = "If they are real stops, write the strips out in reels, where they are taken as they stand."
"""The hint for stops in a file that look like something else, and that no entry in the pays can confirm."""


class Strip(NamedTuple):
    """The stops of one reel, as they are written."""

    stops: tuple[Symbol, ...]
    at: Callable[[int], Span]
    """Where the stop at a position is written."""


def visible(text: str) -> str:
    """`text` without the zero-width characters that come along when text is copied."""
    return _INVISIBLE.sub("", text)


def symbol_of(raw: object) -> Symbol:
    if isinstance(raw, Mapping | list | tuple):
        raise GameError("a symbol cannot be a list or a table", 'Write its name, such as "A" or 7.')
    if isinstance(symbol := scalar(visible(raw) if isinstance(raw, str) else raw), bool):
        raise GameError("a symbol cannot be true or false", "Put its name in quotes.")
    if isinstance(symbol, str) and not symbol.strip():
        raise GameError("a symbol needs a name", 'Give a blank stop one too, such as "-".')
    return symbol


def read_symbols(entry: Entry | None) -> dict[Symbol, Entry]:
    """One symbol, or a list of them, or the keys of a table. Each comes with its place."""
    if entry is None:
        return {}
    if isinstance(entry.value, Mapping):
        written = [(key, (entry / key).key) for key in entry.value]
    elif isinstance(entry.value, list | tuple):
        written = [(raw, entry / position) for position, raw in enumerate(entry.value)]
    else:
        written = [(entry.value, entry)]
    symbols = {}
    for raw, place in written:
        with pointing_at(place):
            if (symbol := symbol_of(raw)) in symbols:
                raise GameError(f"the symbol {brief(symbol)} is given twice", "Keep one.")
        symbols[symbol] = place
    return symbols


def read_scatters(entry: Entry | None) -> tuple[Symbol, ...]:
    if entry and isinstance(entry.value, Mapping):
        raise GameError("scatter must be a symbol or a list of them", "What it pays goes in pays.", entry)
    return tuple(read_symbols(entry))


def read_wilds(entry: Entry | None, reader: Reader) -> Table:
    """A table from each wild to its multiplier, which is 1 unless it is given."""
    wilds = dict.fromkeys(read_symbols(entry), 1)
    if not entry or not isinstance(entry.value, Mapping):
        return Table(wilds)
    return Table(zip(wilds, (_multiplier(entry / key, reader) for key in entry.value), strict=True))


def _multiplier(entry: Entry, reader: Reader) -> Number:
    if (multiplier := tidy(reader.number(entry, "a multiplier"))) < 1:
        raise GameError(
            f"a multiplier must be 1 or more, and this is {brief(multiplier)}",
            "Write 1 for a wild that does not multiply.",
            entry,
        )
    return multiplier


def read_multipliers(entry: Entry | None) -> Multipliers:
    """How the multipliers of several wilds in one win combine."""
    if entry and entry.value not in get_args(Multipliers):
        hint = "Each wild's own goes in wild."
        raise GameError('multipliers must be "highest", "product" or "sum"', hint, entry)
    return cast(Multipliers, entry.value) if entry else "highest"


def read_wilds_alone(entry: Entry | None, reader: Reader) -> bool:
    if (allowed := reader.value(entry) if entry else True) not in (True, False):
        raise GameError(
            "wilds_alone must be true or false", "Write wilds_alone = false, or remove it.", entry
        )
    return bool(allowed)


def read_groups(entry: Entry | None) -> Table:
    """The members of each group of symbols, by its name."""
    groups = {}
    for name, place in read_symbols(entry).items():
        members = Entry(place.document, place.path)
        if not isinstance(members.value, list | tuple) or not members.value:
            hint = 'For example: groups = { BARS = ["B1", "B2"] }.'
            raise GameError(f"the group {brief(name)} must be a list of one or more symbols", hint, members)
        groups[name] = read_symbols(members)
    for name, places in groups.items():
        for inner in filter(groups.__contains__, places):
            hint = "List its symbols, and give each group a name that no symbol has."
            raise GameError(
                f"the group {brief(name)} cannot hold the group {brief(inner)}", hint, places[inner]
            )
    return Table({name: tuple(members) for name, members in groups.items()})
