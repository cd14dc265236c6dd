"""Reading JSON within limits, and writing files whole or not at all."""

from __future__ import annotations

import json
import os
import re
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

from lsvee_checked.errors import UsageError

Name: TypeAlias = str | os.PathLike[str]
MAX_FILE_BYTES = 64 * 2**20

_KINDS = {
    "results": rb'{"format": \d+, "arguments": "',
    "a transcript": rb'{"format":\d+,"kind":"transcript"',
    "a policy": rb'{\s*"format": \d+,\s*"kind": "policy"',
    "a counterexample": rb'{\s*"format": \d+,\s*"claim":',
    "a trace": rb'{"format": \d+, [^\n]*"subroutine":',
    "a problem": rb'{.*"(actions|levels|regressors|factors)"\s*:\s*[\[{]',
    "a table": rb"format,run,",
    "a page": rb"(?i:<!DOCTYPE html)",
    "a picture": rb"\x89PNG|%PDF|<\?xml.*<svg",
}
"""How each kind of file opens. The first that fits counts."""


def read_bytes(path: str | os.PathLike[str], most: int) -> bytes:
    name = repr(os.fspath(path))
    try:
        with Path(path).open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from None
    if len(data) > most:
        raise UsageError(f"{name} is larger than the limit of {most >> 20} MiB")
    return data


def read_json(path: str | os.PathLike[str], **hooks: Any) -> Any:
    """The JSON value in a file of UTF-8, UTF-16 or UTF-32. `hooks` go to `json.loads`."""
    name, data = repr(os.fspath(path)), read_bytes(path, MAX_FILE_BYTES)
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


def stem_of(path: Name) -> str:
    """Give a file's name without its folder and ending, as text that can be printed."""
    return os.fsencode(Path(path).stem).decode(errors="replace")


@contextmanager
def replacing(path: Name) -> Iterator[Path]:
    """A scratch file that becomes `path` if the block ends well. A bad `path` is refused on entry.

    A file that is replaced keeps its permissions. One of another kind is not replaced.
    """
    check_outputs(path)
    target = Path(os.path.realpath(path))
    scratch = target.parent / f".lsvee-{uuid.uuid4().hex}.part"
    try:
        try:
            scratch.touch()
            if target.exists():
                shutil.copymode(target, scratch)
            yield scratch
            if kind := _kind_of(scratch):
                check_kind(path, kind)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        if error.filename is not None and str(error.filename) not in (str(scratch), str(target)):
            raise  # the caller's own error, about another file
        raise _cannot_write(path, error.strerror) from None


def check_outputs(*outputs: Name | None, inputs: Iterable[Name | None] = ()) -> None:
    """Refuse, before any work, an output that cannot be written or would overwrite something in use."""
    taken = set(map(_identity, filter(None, inputs)))
    for path in (path for path in outputs if path is not None):
        target = Path(os.path.realpath(path))
        if {target.suffix.lower(), Path(path).suffix.lower()} & {".py", ".pomdp", ".mdp"}:
            raise _cannot_write(path, "that names Python code or a POMDP, which an output never is")
        try:
            with suppress(FileNotFoundError):
                if not stat.S_ISREG(Path(path).stat().st_mode):
                    raise _cannot_write(path, "it is not a regular file")
                if not os.access(target, os.W_OK):
                    raise _cannot_write(path, "it is read-only")
            tempfile.TemporaryFile(dir=target.parent).close()
        except OSError as error:
            raise _cannot_write(path, error.strerror) from None
        if _identity(path) in taken:
            raise UsageError(f"{os.fspath(path)!r} is named twice, and one use would overwrite the other")
        taken.add(_identity(path))


def check_kind(path: Name | None, kind: str) -> None:
    """Refuse to put one `kind` of file in the place of another."""
    if path is not None and (found := _kind_of(path)) not in (None, kind):
        raise _cannot_write(path, f"it holds {found}, not {kind}; name another file, or delete it")


def _kind_of(path: Name) -> str | None:
    try:
        with Path(path).open("rb") as file:
            data = file.read(2**16)
    except OSError:
        return None
    opening = data.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")  # the ASCII in any UTF
    return next((kind for kind, sign in _KINDS.items() if re.match(sign, opening, re.DOTALL)), None)


def _identity(path: Name) -> object:
    """The same for every name of one file."""
    try:
        status = Path(path).stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def _cannot_write(path: Name, reason: str | None) -> UsageError:
    return UsageError(f"cannot write {os.fspath(path)!r}: {reason}")
