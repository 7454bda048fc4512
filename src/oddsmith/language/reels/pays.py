"""Reading what each symbol pays, and the settings that change it."""

from collections.abc import Iterator, Mapping
from typing import Any

from oddsmith.errors import GameError, pointing_at
from oddsmith.language.document import Entry
from oddsmith.language.params import head_of, setting_entry, with_settings
from oddsmith.language.reader import Reader
from oddsmith.language.reels.symbols import symbol_of
from oddsmith.model.values import Table, Value, brief
from oddsmith.probability.numbers import is_number

_EXAMPLE = "For example: pays = { A = { 3 = 10, 4 = 50 } }."


def stages_of_pays(
    name: str, entry: Entry, reader: Reader, settings: Mapping[str, Any], warnings: list[str]
) -> Iterator[tuple[Table, Entry]]:
    """The pays of the reels `name` as written, then after each setting. Each comes with its place."""
    yield (pays := _checked(reader.value(entry), entry)), entry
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
