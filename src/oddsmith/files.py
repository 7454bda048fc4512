"""Saving output files atomically, and never over one that the user would miss.

A file is written under a temporary name and then renamed, so it is there whole or not at all. Commands save
through a `Destination`, which also refuses to replace the run's inputs, Oddsmith's own files and, unless
forced, any game, CSV file or workbook.
"""

from __future__ import annotations

import os
import secrets
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeAlias

from oddsmith.advice import Text, Tip
from oddsmith.errors import UsageError, listed

File: TypeAlias = str | os.PathLike[str]

_ENDINGS_THAT_WE_READ = (".toml", ".csv", ".xlsx")
"""Such a file may hold the user's own work, whereas a picture or a page can be made again."""
_PACKAGE = Path(__file__).parent
_ANOTHER_NAME = "Choose another name."


class OutputKind(NamedTuple):
    """A kind of output: what messages call it, and the endings that its file's name may have."""

    name: str
    endings: tuple[str, ...]
    advice: str = ""


class Input(NamedTuple):
    """A file that the run reads, and what messages call its contents."""

    path: Path
    contents: str


@dataclass(frozen=True)
class Destination:
    """A checked path for an output. A bad path is refused when this is made, so make it before the work."""

    path: Path
    kind: OutputKind
    inputs: Sequence[Input] = ()
    force: bool = False
    original: bytes | None = None
    """For a file that is edited in place, its contents as they were read.

    While it still has them, it may be replaced without `force`.
    """

    def __post_init__(self) -> None:
        self._check()

    @property
    def ending(self) -> str:
        return self.path.suffix.lower()

    def write(self, content: bytes, companions: AbstractContextManager[None] | None = None) -> None:
        """Save `content`.

        If the path became unusable during the work, save it under a spare name and raise an error that gives
        that name.

        `companions` is a context manager that writes any files that belong with this one, and removes them if
        this one cannot be saved at all.
        """
        with companions or nullcontext():
            try:
                self._check()
                write_bytes(self.path, content, overwrite=self._may_replace())
                return
            except UsageError as error:
                if (spare := _write_beside(self.path, content)) is None:
                    raise
                cause = error.message
        raise UsageError(
            cause, f"That came about during the run, so {self.kind.name} went to {spare} instead."
        )

    def _may_replace(self) -> bool:
        is_unedited = self.original is not None and holds(self.path, self.original)
        return self.force or is_unedited or self.ending not in _ENDINGS_THAT_WE_READ

    def _check(self) -> None:
        path, kind = self.path, self.kind
        check_place(path)
        for source in self.inputs:
            if is_same(path, source.path):
                raise UsageError(f"cannot write {path}: it holds {source.contents}", _ANOTHER_NAME)
        if self.ending not in kind.endings:
            raise UsageError(
                f"cannot write {path}: that is the wrong ending for {kind.name}",
                f"End its name with {listed(kind.endings, 'or')}. {kind.advice}".strip(),
            )
        if (target := _real(path)).suffix.lower() != self.ending:
            raise UsageError(
                f"cannot write {path}: it is a link to another kind of file, {target}", _ANOTHER_NAME
            )
        if path.exists() and not self._may_replace():
            state = "already exists" if self.original is None else "has changed since it was read"
            raise UsageError(f"{path} {state}", Text("Choose another name. ", Tip.FORCE))


def path_of(file: File) -> Path:
    if not isinstance(file, str | os.PathLike):
        raise UsageError(f"an output is saved under a file's name, not in a {type(file).__name__}")
    return Path(file)


def encoded(text: str) -> bytes:
    """As UTF-8, with this system's line ends."""
    return text.replace("\n", os.linesep).encode()


def write_bytes(path: Path, content: bytes, *, overwrite: bool) -> None:
    """Write beside `path`, then move into place, so that a failure leaves nothing half done.

    A file that is replaced keeps its permissions.
    """
    if overwrite:
        check_place(path)
    with _explained(path):
        _write(_real(path), content, overwrite)


def check_place(path: Path) -> None:
    """Refuse a path that cannot be written, or a file that is never replaced."""
    with _explained(path):
        if obstacle := _obstacle(path):
            raise UsageError(f"cannot write {path}: {obstacle}", _ANOTHER_NAME)


def _obstacle(path: Path) -> str | None:
    """Why `path` may not be written, or None. A missing folder raises `OSError`."""
    path.parent.stat()
    target = _real(path)
    with suppress(FileNotFoundError):
        if not stat.S_ISREG(mode := path.stat().st_mode):
            return "it is not an ordinary file"
        if any(is_same(folder, _PACKAGE) for folder in target.parents):
            return "it comes with Oddsmith"
        if not (mode & stat.S_IWUSR and os.access(path, os.W_OK)):  # `access` lets root write anything.
            return "it is read-only"
    target.parent.stat()
    return None if os.access(target.parent, os.W_OK) else "its folder is read-only"


def is_same(path: Path, other: Path) -> bool:
    """Whether both lead to one file, by any link or spelling."""
    with suppress(OSError, ValueError):
        return path.samefile(other)
    return False


def holds(path: Path, content: bytes) -> bool:
    """Whether the file exists and has exactly this content."""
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
    """Turn the system's errors in writing `path` into a `UsageError`."""
    try:
        yield
    except FileExistsError:
        raise UsageError(f"{path} already exists", _ANOTHER_NAME) from None
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    except ValueError:
        raise UsageError(f"cannot write {path}: no file can have that name") from None


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _write_beside(path: Path, content: bytes) -> Path | None:
    """Write to the first free name such as paths-2.csv. None if that fails too."""
    names = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    with suppress(UsageError):
        write_bytes(spare := next(x for x in names if not os.path.lexists(x)), content, overwrite=False)
        return spare
    return None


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
