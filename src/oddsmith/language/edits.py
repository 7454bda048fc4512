"""Saving a game with new params or pays. Its comments, layout and line ends are kept.

`toml_writer` edits the text. The result is parsed again and compared with what was meant before it is saved.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oddsmith import files
from oddsmith.advice import Text, Tip
from oddsmith.errors import GameError, UsageError
from oddsmith.files import Destination, Input, OutputKind
from oddsmith.language.data_copies import copies_needed, with_data_files
from oddsmith.language.document import BOM, Document, Entry, parse
from oddsmith.language.literals import value_of
from oddsmith.language.loader import source_of
from oddsmith.language.params import read_params, replaced
from oddsmith.language.reader import Reader
from oddsmith.language.reels.pays import written_pays
from oddsmith.language.reels.sections import pay_tables, reel_sections
from oddsmith.language.schema import checked
from oddsmith.language.scope import Scope, Shared
from oddsmith.language.state import state_entries
from oddsmith.language.table_edits import new_tables
from oddsmith.language.table_params import table_entries, written_params
from oddsmith.model.game import Game
from oddsmith.model.values import Table, Value

if TYPE_CHECKING:
    from oddsmith.language.toml_writer import ValueEdit

GAME = OutputKind("the game", (".toml",))

_DIFFERENT = "it would not read back as the same game"
_LINE_END = re.compile(r"\r\n?|\n")


def inputs_of(game: Game) -> list[Input]:
    """The files that a game was read from: its own, and its data files."""
    document = source_of(game).document
    return [*_own_file(document), *_data_files(document)]


def destination(document: Document, path: Path, *, force: bool) -> Destination:
    """The checked place to save a game with new params. It may be the game's own file."""
    is_own = any(files.is_same(path, own.path) for own in _own_file(document))
    original = document.saved.encode() if is_own and document.saved is not None else None
    place = Destination(path, GAME, _data_files(document), force, original)
    copies_needed(document, path)
    return place


def save(document: Document, settable: Mapping[str, Value], place: Destination | Path) -> None:
    """Write the game with these params and pays, and beside it any data file that it would lack.

    A bare path is one that the user has agreed to replace.
    """
    if isinstance(place, Path):
        place = destination(document, place, force=True)
    new = to_save(document, settable, place.path)
    place.write((new.saved or "").encode(), with_data_files(new, place.path))


def to_save(document: Document, settable: Mapping[str, Value], path: Path) -> Document:
    """The game with these params and pays, holding the data files that it needs if it is saved at `path`."""
    from oddsmith.language.toml_writer import ValueEdit

    held = {name: file.content for name, file in document.data_files.items()}
    new = replace(parse(rewritten(document, settable).decode(), document.name), held=held)
    with _explained(document):
        sections, contents = new_tables(new, settable, path)
        saved = with_edits(new, [ValueEdit(entry, value_of(raw, entry)) for entry, raw in sections.items()])
        new = replace(parse(saved, document.name), held=held | contents)
        params = written_params(new)
        if any(params[name] != settable.get(name, params[name]) for name in table_entries(new)):
            raise GameError(_DIFFERENT)
    return new


def copy(document: Document, path: Path, *, force: bool = False) -> None:
    """Write the game as it is to another file, and its data files beside that."""
    files.check_place(path)
    copies_needed(document, path)  # This reads the files of a game that has not been loaded.
    place = Destination(path, GAME, [*_own_file(document), *_data_files(document)], force)
    place.write(files.encoded(document.text or ""), with_data_files(document, path))


def _own_file(document: Document) -> list[Input]:
    return [Input(document.file, "the game")] if document.file else []


def _data_files(document: Document) -> list[Input]:
    folder = document.file and document.file.parent
    what = "the game's strips or tables"
    return [Input(folder / name, what) for name in document.data_files] if folder else []


def settable_in(document: Document) -> dict[str, Value]:
    """The params and the pays of reels, as `rewritten` takes them. The rest of the game may have mistakes."""
    checked(Entry(document))
    params, reader = _params(document), _reader(document, {})
    pays = {name: written_pays(entry, reader) for name, entry in pay_tables_in(document).items()}
    return params | {name: Table(pays=table) for name, table in pays.items()}


def rewritten(document: Document, settable: Mapping[str, Value]) -> bytes:
    """The file of `document` with these params and pays. Only values that differ from its own are touched.

    The params of `[tables]` are not in that file. `to_save` sees to them.
    """
    with _explained(document):
        if document.saved is None:
            document = _written_out(document)
        tables, state = pay_tables_in(document), state_entries(Entry(document))
        params = {
            name: value
            for name, value in settable.items()
            if name not in {*tables, *state, *table_entries(document)}
        }
        pays = {entry: settable[name]["pays"] for name, entry in tables.items() if name in settable}
        saved = _edited(document, params, pays, _reader(document, settable))
        _check(_with_files_of(document, saved), document.data, params, pays, _reader(document, settable))
        return saved.encode()


def _with_files_of(document: Document, saved: str) -> Document:
    """The game in the text `saved`, which finds its data files where `document` does."""
    new = parse(saved, document.name)
    return replace(document, data=new.data, text=new.text, saved=new.saved)


@contextmanager
def _explained(document: Document) -> Iterator[None]:
    try:
        yield
    except (GameError, UsageError, ValueError) as error:
        why = error if isinstance(error, ValueError) else error.message
        raise UsageError(
            f"cannot write {document.name} with its new params: {why}",
            Text(Tip.COPY_THE_VALUES),
        ) from None


def _written_out(document: Document) -> Document:
    """A game that was given as a dict, as a file."""
    from oddsmith.language.toml_writer import afresh, plain  # Only writing pays for importing tomlkit.

    data = plain(document.data)
    _check(
        written := _with_files_of(document, afresh(data)), data, _params(document), {}, _reader(document, {})
    )
    return written


def _edited(
    document: Document, params: Mapping[str, Value], pays: Mapping[Entry, Value], reader: Reader
) -> str:
    """The saved text with the new values in it, or unchanged if none differs."""
    from oddsmith.language.toml_writer import ValueEdit, param_changes

    changes = [
        *param_changes(Entry(document) / "params", params),
        *(ValueEdit(entry, new, partial(written_pays, reader=reader)) for entry, new in pays.items()),
    ]
    return with_edits(document, changes)


def with_edits(document: Document, changes: Sequence[ValueEdit]) -> str:
    """The saved text after these edits, with its own line ends."""
    from oddsmith.language.toml_writer import patched, same

    saved = document.saved or ""
    if all(same(change.meaning(change.entry), change.new) for change in changes):
        return saved
    return saved_like(saved, patched(saved.removeprefix(BOM).replace(_line_end(saved), "\n"), changes))


def saved_like(saved: str, text: str) -> str:
    """`text` with the byte order mark of `saved`, and with its line ends if those agree."""
    return BOM * saved.startswith(BOM) + text.replace("\n", _line_end(saved))


def _line_end(saved: str) -> str:
    ends = set(_LINE_END.findall(saved))
    return str(ends.pop()) if len(ends) == 1 else "\n"


def _check(
    result: Document,
    data: Mapping[str, Any],
    params: Mapping[str, Value],
    pays: Mapping[Entry, Value],
    reader: Reader,
) -> None:
    """Make sure that `result` has these params and pays, and is otherwise `data`."""
    from oddsmith.language.toml_writer import same

    found: Value = {**result.data, "params": _params(result)}
    wanted: Value = {**data, "params": dict(params)}
    for entry, new in pays.items():
        found = replaced(found, entry.path, written_pays(Entry(result, entry.path), reader))
        wanted = replaced(wanted, entry.path, new)
    if not same(found, wanted):
        raise GameError(_DIFFERENT)


def _params(document: Document) -> dict[str, Value]:
    return read_params(Entry(document) / "params", document.data.get("params", {}))


def pay_tables_in(document: Document) -> dict[str, Entry]:
    """Where the pays are written, for each set of reels that has its own."""
    return pay_tables(reel_sections(Entry(document)))


def _reader(document: Document, settable: Mapping[str, Value]) -> Reader:
    """A reader of pays, which sees the document's params with any new values from `settable`."""
    params = {name: settable.get(name, value) for name, value in written_params(document).items()}
    return Reader(Scope(Shared.of(params), no_draws="pays"))
