"""Reading JSON within limits, and writing files whole or not at all."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lsvee_checked.errors import UsageError

MAX_FILE_BYTES = 64 * 2**20


def read_json(path: str | os.PathLike[str], **hooks: Any) -> Any:
    """The JSON value in a file of UTF-8, UTF-16 or UTF-32. `hooks` go to `json.loads`."""
    name = repr(os.fspath(path))
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise UsageError(f"{name} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    try:
        return json.loads(data, **hooks)
    except json.JSONDecodeError as error:
        rest = error.doc[error.pos :][:20]
        where = f"at {rest!r}" if rest else "at the end of the file"
        raise UsageError(
            f"{name}, line {error.lineno}, column {error.colno}: not JSON {where}: {error.msg}"
        ) from None
    except UnicodeDecodeError as error:
        raise UsageError(f"{name}, byte {error.start}: not {error.encoding} text; save it as UTF-8") from None
    except RecursionError:
        raise UsageError(f"{name} is nested too deeply, far past the limit of 9 levels") from None


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A scratch file that becomes `path` if the block ends well. A bad `path` is refused on entry."""
    target = Path(path).resolve()
    scratch = target.parent / f".{os.getpid()}.{target.name}"
    try:
        refuse_irregular(path)
        scratch.touch()
        try:
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        if error.filename is not None and str(error.filename) not in (str(scratch), str(target)):
            raise  # the caller's own error, about another file
        raise UsageError(f"cannot write {os.fspath(path)!r}: {error.strerror}") from None


def refuse_irregular(path: str | os.PathLike[str]) -> None:
    """So that an output never replaces a folder, a pipe or a device."""
    if Path(path).exists() and not Path(path).is_file():
        raise UsageError(f"cannot write {os.fspath(path)!r}: it is not a regular file")


def refuse_unwritable(path: str | os.PathLike[str]) -> None:
    """For an output that is written only after long work."""
    try:
        refuse_irregular(path)
        tempfile.TemporaryFile(dir=Path(path).resolve().parent).close()
    except OSError as error:
        raise UsageError(f"cannot write {os.fspath(path)!r}: {error.strerror}") from None


def refuse_same_files(*paths: str | os.PathLike[str] | None) -> None:
    """So that an output never replaces an input or another output."""
    seen: set[str] = set()
    for path in filter(None, paths):
        if (real := os.path.realpath(path)) in seen:
            raise UsageError(f"{os.fspath(path)!r} is named twice, and one use would overwrite the other")
        seen.add(real)
