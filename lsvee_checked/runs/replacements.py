"""A user's own subroutines: checked before the run, and made to return what the originals return."""

from __future__ import annotations

import inspect
import reprlib
from collections.abc import Mapping
from typing import Any

from lsvee_checked.errors import LsveeError, UsageError
from lsvee_checked.guard import guarding
from lsvee_checked.learner import Subroutine
from lsvee_checked.learner.forms import RESULTS
from lsvee_checked.runs.algorithms import ALGORITHMS


def check_replacement(name: str, function: Subroutine) -> None:
    originals = {name: s for algorithm in ALGORITHMS.values() for name, s in algorithm.subroutines.items()}
    if name not in originals:
        raise UsageError(f"there is no subroutine {name!r}; there are {', '.join(originals)}")
    parameters = inspect.signature(originals[name]).parameters
    try:
        inspect.signature(function).bind(*parameters)
    except (TypeError, ValueError):
        raise UsageError(
            f"a replacement for {name} must be a function of ({', '.join(parameters)})"
        ) from None


class Replacements:
    """`subroutines` stand in for the originals. `uncalled` has the names of those that have not run."""

    def __init__(self, functions: Mapping[str, Subroutine]) -> None:
        self.uncalled = dict.fromkeys(functions)
        self.subroutines = {name: self._stand_in(name, function) for name, function in functions.items()}

    def _stand_in(self, name: str, function: Subroutine) -> Subroutine:
        what, (shape, read) = f"the replacement for {name}", RESULTS[name]

        def replacement(run: object, *arguments: Any) -> Any:
            self.uncalled.pop(name, None)
            with guarding(what):
                returned = function(run, *arguments)
                try:
                    return read(returned, *arguments)
                except LsveeError:
                    raise
                except (TypeError, ValueError, ArithmeticError) as error:
                    raise UsageError(
                        f"{what} must return {shape}, and returned {reprlib.repr(returned)}: {error}"
                    ) from error

        return replacement
