"""Reading what a slot's symbols pay: from the game or a file that it names, and then from any settings."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from oddsmith.errors import GameError, pointing_at
from oddsmith.language.data_files import read_once
from oddsmith.language.document import Entry
from oddsmith.language.params import head_of, setting_entry, with_settings
from oddsmith.language.reader import Reader
from oddsmith.language.reels.symbols import symbol_of
from oddsmith.model.values import Table, Value, brief
from oddsmith.probability.numbers import is_number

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
