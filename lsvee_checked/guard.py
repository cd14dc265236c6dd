"""Every call of a user's function goes through here, so that no way out of it can pass for a verdict."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from lsvee_checked.errors import UsageError

_T = TypeVar("_T")


class Breach(BaseException):
    """Unwinds a run at a violation. Code that catches it meets it again at its next step."""


def call_user(what: str, function: Callable[..., _T], *arguments: Any) -> _T:
    """`function(*arguments)`. `sys.exit` and its like become an error that names `what` was running."""
    try:
        return function(*arguments)
    except (Exception, Breach, KeyboardInterrupt):
        raise
    except BaseException as error:
        raise UsageError(f"{what} raised {error!r:.80} and gave no result, so nothing was checked") from error
