"""Writing a game back with new params, and all else as its author left it."""

from __future__ import annotations

import re
from collections.abc import Mapping

from oddsmith.errors import GameError, UsageError
from oddsmith.language.document import BOM, Document, Entry, parse
from oddsmith.language.params import read_params
from oddsmith.model.values import Value

_LINE_END = re.compile(r"\r\n?|\n")


def rewritten(document: Document, params: Mapping[str, Value]) -> bytes:
    """The file of `document` with these params. Only the values that differ from its own are touched."""
    try:
        if document.saved is None:
            document = _written_out(document)
        saved = _edited(document, params)
        _check(parse(saved, document.name), document.data, params)
        return saved.encode()
    except (GameError, ValueError) as error:
        why = error.message if isinstance(error, GameError) else error
        raise UsageError(
            f"cannot write {document.name} with its new params: {why}",
            "Leave out --out, and copy the new values into the game.",
        ) from None


def _written_out(document: Document) -> Document:
    """A game that was given as a dict, as a file."""
    from oddsmith.language.writing import afresh, plain  # Only writing pays for importing tomlkit.

    data = plain(document.data)
    _check(written := parse(afresh(data), document.name), data, _params(document))
    return written


def _edited(document: Document, params: Mapping[str, Value]) -> str:
    """Lines that are added end as all the others do, if those agree."""
    from oddsmith.language.patching import patched, same

    saved = document.saved or ""
    if not document.data.get("params") or same(_params(document), dict(params)):
        return saved
    ends = set(_LINE_END.findall(saved))
    end = ends.pop() if len(ends) == 1 else "\n"
    text = patched(saved.removeprefix(BOM).replace(end, "\n"), Entry(document) / "params", params)
    return BOM * saved.startswith(BOM) + text.replace("\n", end)


def _check(result: Document, data: Mapping[str, object], params: Mapping[str, Value]) -> None:
    """Make sure that `result` has these params, and is otherwise `data`."""
    from oddsmith.language.patching import same

    if not same({**result.data, "params": _params(result)}, {**data, "params": dict(params)}):
        raise GameError("it would not read back as the same game")


def _params(document: Document) -> dict[str, Value]:
    return read_params(Entry(document) / "params", document.data.get("params", {}))
