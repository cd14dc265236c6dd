"""Problems as they are named: `lock:H=10,K=4`, `doors.json`, `tiger.pomdp:H=4` or `mine.py:faint:N=16`."""

from __future__ import annotations

import inspect
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from lsvee_checked.environments.catalogue import BUILTINS, builtin, join_name, split_name, split_options
from lsvee_checked.environments.reader import load_problem
from lsvee_checked.environments.stepped import stepped
from lsvee_checked.environments.task import Task, counted
from lsvee_checked.errors import UsageError
from lsvee_checked.guard import UserCodeError, guarding
from lsvee_checked.numerals import read_number
from lsvee_checked.runs.user_code import NAMELESS, load_function, reference_to
from lsvee_contracts.model import Problem

Family: TypeAlias = Callable[..., Problem | Task]
"""From whole numbers, by keyword, to a problem."""

ProblemSource: TypeAlias = "str | os.PathLike[str] | Problem | Task | Recipe"
"""A problem, or what `lsvee run` would take as its name."""

_POMDP = re.compile(r"(.*\.(?:po)?mdp)(?::(\w+=[^:]*))?", re.IGNORECASE | re.DOTALL)
_FUNCTION = re.compile(r"(.+\.py:\w+)(?::(.*))?")


@dataclass(frozen=True)
class Recipe:
    """How to make a task from `values`.

    `family` names a built-in, a file, or a user's function if that has a name. `own` is that function, or
    a problem or task that is ready made.
    """

    family: str
    values: Mapping[str, Any]
    stepped: bool
    own: Family | Problem | Task | None = None

    def at(self, **values: Any) -> Recipe:
        return replace(self, values={**self.values, **values})

    @property
    def name(self) -> str:
        return join_name(self.family, self.values)

    @property
    def function(self) -> Family | None:
        return self.own if callable(self.own) else None

    @property
    def has_sizes(self) -> bool:
        return bool(self.function or self.family in BUILTINS or _POMDP.fullmatch(self.family))

    @property
    def takes_seed(self) -> bool:
        """Whether it has a seed that is still to be chosen."""
        make = self.function or BUILTINS.get(self.family)
        return make is not None and "seed" in inspect.signature(make).parameters.keys() - self.values.keys()

    def problem(self) -> Problem:
        if not isinstance(made := self._make(), Problem):
            why = "is a task" if self.own else "has too many observations to list, so it has no model"
            raise UsageError(f"{self.name!r} {why}; it can only be run")
        return made

    def task(self) -> Task:
        if isinstance(made := self._make(), Problem):
            made = stepped(made) if self.stepped else counted(made)
        if not self.function:
            return made
        if self.stepped and not made.stepped:
            raise UsageError(f"{self.name} returned a task, and only a problem can be stepped")
        arguments = (self.name, "--stepped") if self.stepped else (self.name,)
        return replace(made, arguments=arguments if self.family else ())

    def _make(self) -> Problem | Task:
        if self.own is not None:
            return self._call(self.own) if callable(self.own) else self.own
        if self.family in BUILTINS:
            return builtin(self.family, stepped=self.stepped, **self.values)
        if self.values.keys() - {"H", "discount"}:
            raise UsageError(
                f"{self.name!r}: a .pomdp file takes only its horizon and discount, as in "
                f"{self.family}:H=4,discount=1"
            )
        return load_problem(self.family, horizon=self.values.get("H"), discount=self.values.get("discount"))

    def _call(self, function: Family) -> Problem | Task:
        sizes = ", ".join(f"{name}={value}" for name, value in self.values.items())
        call = f"{self.family or getattr(function, '__name__', 'your function')}({sizes})"
        try:
            with guarding(call):
                made = function(**self.values)
        except UserCodeError:
            raise
        except UsageError as error:
            raise UsageError(f"{call}: {error}") from error
        if not isinstance(made, Problem | Task):
            raise UsageError(f"{call} must return a problem or a task, not {made!r:.80}")
        return made


def recipe_of(
    source: ProblemSource | Family, stepped: bool = False, horizon: int | None = None, discount: object = None
) -> Recipe:
    """Read a name, to which flags may add a `horizon` and a `discount`, or take what Python gives."""
    if isinstance(source, Recipe):
        return source
    if callable(source):
        named = (reference := reference_to(source)) != NAMELESS and _FUNCTION.fullmatch(reference)
        return Recipe(reference if named else "", {}, stepped, source)
    if isinstance(source, Problem | Task):
        if stepped:
            raise UsageError("`stepped` goes with a problem's name or file; otherwise pass a stepped task")
        return Recipe("", {}, False, source)
    if not isinstance(source, str | os.PathLike):
        raise UsageError(f"expected a problem or the name of one, not {source!r:.80}")
    recipe = _named(text := os.fspath(source), stepped)
    flags = {key: value for key, value in (("H", horizon), ("discount", discount)) if value is not None}
    if discount is not None and not _POMDP.fullmatch(recipe.family):
        raise UsageError(f"--discount goes with a .pomdp or .mdp file, and {text!r} is neither")
    if flags and not recipe.has_sizes:
        raise UsageError(f"--horizon goes with a .pomdp file or a built-in, and {text!r} is neither")
    if twice := flags.keys() & recipe.values.keys():
        raise UsageError(f"{min(twice)} is given twice: in {text!r}, and by a flag")
    return recipe.at(**flags)


def _named(text: str, stepped: bool) -> Recipe:
    """A built-in's name comes before a file's; write ./lock for a file of that name."""
    if named := split_name(text):
        return Recipe(*named, stepped)
    if pomdp := _POMDP.fullmatch(text):
        return Recipe(pomdp[1], split_options(pomdp[2] or "", text), stepped)
    if os.path.exists(text):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return Recipe(text, {}, stepped)
    if not (call := _FUNCTION.fullmatch(text)):
        raise UsageError(f"{text!r} is neither a file nor a built-in problem ({', '.join(BUILTINS)})")
    numbers = {key: read_number(value, key) for key, value in split_options(call[2] or "", text).items()}
    if broken := [key for key, number in numbers.items() if number.denominator != 1]:
        raise UsageError(f"{broken[0]} in {text!r} must be a whole number")
    values = {key: int(number) for key, number in numbers.items()}
    return Recipe(call[1], values, stepped, load_function(call[1]))
