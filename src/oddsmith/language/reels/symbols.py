"""Reading a slot's symbols and their roles: which are wild, which are scatters, and what each pays."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple, cast, get_args

from oddsmith.errors import GameError, Span, pointing_at
from oddsmith.language.data_files import read_once
from oddsmith.language.document import Entry
from oddsmith.language.literals import scalar
from oddsmith.language.params import head_of, setting_entry, with_settings
from oddsmith.language.reader import Reader
from oddsmith.model.reels import Multipliers, Symbol
from oddsmith.model.values import Table, Value, brief
from oddsmith.probability.numbers import Number, is_number, tidy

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


_EXAMPLE = "For example: pays = { A = { 3 = 10, 4 = 50 } }."
_FILE = re.compile(r"\.(?:csv|tsv|txt|xls[xm]?)\s*$", re.IGNORECASE)


def is_pay_file(raw: Any) -> bool:
    """Whether the value of `pays` names a file. A symbol called "file" would have a table of counts."""
    return isinstance(raw, Mapping) and isinstance(name := raw.get("file"), str) and bool(_FILE.search(name))


def written_pays(entry: Entry, reader: Reader) -> Value:
    """The value of `pays`, or of a part of it. It is not yet checked."""
    if isinstance(entry.value, str) and _FILE.search(entry.value):
        hint = f'Write pays = {{ file = "{entry.value}" }}, and in a workbook add sheet = "...".'
        raise GameError("pays that are in a file need its name in a table", hint, entry)
    if not is_pay_file(entry.value):
        return reader.value(entry)
    from oddsmith.language.reels.pay_files import pays_in  # Only games with a file pay for the import.

    for name, raw in entry.value.items():
        if name not in ("file", "sheet", "key") or not isinstance(raw, str):
            hint = "Put every symbol in the file. A row of dashes declares a blank."
            raise GameError(
                "pays from a file take only the texts file, sheet and key", hint, (entry / name).key
            )
    key = entry.value.get("key")
    headings = (key or "symbol", "3", "4", "5")
    return read_once(entry / "file", entry.value.get("sheet"), headings, partial(pays_in, key=key))


def stages_of_pays(
    name: str, entry: Entry, reader: Reader, settings: Mapping[str, Any], warnings: list[str]
) -> Iterator[tuple[Table, Entry]]:
    """The pays of the reels `name` as written, then after each setting. Each comes with its place."""
    yield (pays := _checked(written_pays(entry, reader), entry)), entry
    for path, raw in settings.items():
        if head_of(path) == name:
            place = setting_entry(path, raw)
            whole = with_settings({name: Table(pays=pays)}, {path: raw}, warnings)[name]
            if not isinstance(whole, dict) or list(whole) != ["pays"]:
                raise GameError(f'only the pays of "{name}" can be set', f"Set {name}.pays.", place)
            yield (pays := _checked(whole["pays"], place)), place


def _checked(pays: Value, entry: Entry) -> Table:
    if not isinstance(pays, Table):
        raise GameError("pays must be a table of symbols", _EXAMPLE, entry)
    checked = {}
    for symbol, by_count in pays.items():
        with pointing_at(entry.nearest(symbol)):
            if not isinstance(by_count, Table):
                raise GameError(f"the pays of {brief(symbol)} must be a table of counts", _EXAMPLE)
            if (name := symbol_of(symbol)) in checked:
                raise GameError(f"the symbol {brief(name)} is given twice", "Keep one.")
        checked[name] = by_count
        for count, pay in by_count.items():
            if type(count) is not int or count < 1:
                raise GameError(
                    f"a count must be a whole number, 1 or more, and this is {brief(count)}",
                    _EXAMPLE,
                    entry.nearest(symbol, count).key,
                )
            if not is_number(pay) or isinstance(pay, bool) or pay < 0:
                raise GameError(
                    f"a pay must be a number, 0 or more, and this is {brief(pay)}",
                    f"It is the money that is paid for {count} of {brief(symbol)}.",
                    entry.nearest(symbol, count),
                )
    return Table(checked)
