"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from oddsmith.errors import UsageError


def write_text(path: Path, text: str, *, overwrite: bool) -> None:
    write_bytes(path, text.replace("\n", os.linesep).encode(), overwrite=overwrite)


def write_bytes(path: Path, content: bytes, *, overwrite: bool) -> None:
    """Write beside `path`, then move into place, so that a failure leaves nothing half done.

    A file that is replaced keeps its permissions.
    """
    if overwrite:
        check_place(path)
    with _explained(path):
        _write(Path(os.path.realpath(path)), content, overwrite)


def check_place(path: Path) -> None:
    """Refuse a path that plainly cannot be written. It is cheap, so ask before long work."""
    with _explained(path):
        path.parent.stat()
        if path.exists() and not path.is_file():
            raise UsageError(f"cannot write {path}: it is not an ordinary file", "Choose another name.")


def check_free(path: Path) -> None:
    with _explained(path):
        if os.path.lexists(path):
            raise FileExistsError


def holds(path: Path, content: bytes) -> bool:
    with suppress(OSError):
        return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
    return False


@contextmanager
def provisional(path: Path, content: bytes) -> Iterator[None]:
    """A new file, with any folders that it needs. It stays only if what is done inside succeeds."""
    with ExitStack() as undo:
        with _explained(path):
            for folder in (folder for folder in reversed(path.parents) if not folder.exists()):
                folder.mkdir()
                undo.callback(folder.rmdir)
        write_bytes(path, content, overwrite=False)
        undo.callback(path.unlink)
        yield
        undo.pop_all()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise UsageError(f"{path} already exists", "Choose another name.") from None
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def _write(path: Path, content: bytes, overwrite: bool) -> None:
    draft = path.parent / f".{secrets.token_hex(8)}.tmp"
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # There may be no old file, and some disks have no permissions.
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if not overwrite:
            path.touch(exist_ok=False)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
