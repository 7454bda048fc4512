"""Opening a file as pages. Its first bytes, and not its name, tell a workbook from text."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from oddsmith.errors import UsageError
from oddsmith.tables.pages import Page, TableFile

_ZIP, _OLD_OR_LOCKED = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@contextmanager
def opened(path: TableFile, names: Collection[str] = ()) -> Iterator[list[Page]]:
    """The one page of a text file, or a page for each sheet. `names` are headings to expect, if any."""
    try:
        if isinstance(path, Path) and path.exists() and not path.is_file():
            raise UsageError(f"cannot read {path}: it is not an ordinary file", "Give a CSV or .xlsx file.")
        with path.open("rb") as file:
            signature = file.read(len(_ZIP))
            if signature == _OLD_OR_LOCKED:
                raise UsageError(
                    f"{path} is an old .xls workbook, or has a password", "Save it as CSV or plain .xlsx."
                )
            if signature == _ZIP:
                from oddsmith.tables.workbooks import workbook_pages

                with workbook_pages(file, str(path)) as pages:
                    yield pages
            else:
                from oddsmith.tables.text import text_page

                yield [text_page(path, names)]
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
