"""The guard around every call of a user's code, so that no way out of it can pass for a verdict."""

from __future__ import annotations

import sysconfig
import traceback
from pathlib import Path
from types import TracebackType

import lsvee_contracts
from lsvee_checked.errors import LsveeError, UsageError
from lsvee_contracts.claims.registry import Unknown
from lsvee_contracts.exact import Undecided
from lsvee_contracts.protocol import Stopped

_LIBRARIES: tuple[str | Path, ...] = (
    sysconfig.get_path("stdlib"),
    Path(__file__).parent,
    *lsvee_contracts.__path__,
)


class Breach(BaseException):
    """Unwinds a run at a violation. Code that catches it meets it again at its next step."""


class UserCodeError(UsageError):
    """A user's code raised or exited. What it raised is the `__cause__`."""


_OURS = (LsveeError, Breach, Stopped, Unknown, Undecided, KeyboardInterrupt)
"""These are raised by us, and only pass through a user's code."""


class guarding:
    """Turn a crash or an exit in the block into one line, which names `what` was running and where."""

    def __init__(self, what: str) -> None:
        self._what = what

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if error is None or isinstance(error, _OURS):
            return
        message = f"{self._what} raised {type(error).__name__}: {error}".removesuffix(": ")
        if own := [frame for frame in traceback.extract_tb(trace) if is_users(frame.filename)]:
            message += f" ({own[-1].filename!r}, line {own[-1].lineno}, in {own[-1].name})"
        raise UserCodeError(" ".join(message.split())) from error


def is_library(file: str) -> bool:
    """Tell our source files, Python's and an installed library's from a user's files and notebook cells."""
    path = Path(file)
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return installed or file.startswith("<frozen") or any(map(path.is_relative_to, _LIBRARIES))


def is_ours(module: str | None) -> bool:
    return (module or "").partition(".")[0] in ("lsvee_checked", "lsvee_contracts")


def is_users(file: str) -> bool:
    """Tell whether it is a source file of the user's own."""
    return Path(file).is_file() and not is_library(file)
