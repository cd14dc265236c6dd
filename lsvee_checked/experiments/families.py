"""Problems that are built from their sizes: by a built-in, or by a user's function."""

from __future__ import annotations

import inspect
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from lsvee_checked.environments.catalogue import (
    defaults,
    find_task,
    join_name,
    split_name,
    split_options,
    split_pomdp,
)
from lsvee_checked.environments.stepped import stepped
from lsvee_checked.environments.task import Task, counted
from lsvee_checked.errors import UsageError
from lsvee_checked.guard import UserCodeError, guarding
from lsvee_checked.numerals import read_number
from lsvee_checked.runs.user_code import load_function, reference_to
from lsvee_contracts.model import Problem

Family: TypeAlias = Callable[..., Problem | Task]
"""From whole numbers, by keyword, to a problem."""

_CALL = re.compile(r"(?P<function>.+\.py:\w+)(?::(?P<values>.*))?")


@dataclass(frozen=True)
class Member:
    """The problem that a built-in or a `function` gives for `values`.

    `family` is the built-in's name, a .pomdp file, or the function's FILE.py:NAME if it has one.
    """

    family: str
    function: Family | None
    values: Mapping[str, Any]
    stepped: bool

    def at(self, **values: Any) -> Member:
        return replace(self, values={**self.values, **values})

    @property
    def name(self) -> str:
        return join_name(self.family, self.values)

    @property
    def takes_seed(self) -> bool:
        """Whether it has a seed that is still to be chosen."""
        if not self.function and split_pomdp(self.family):
            return False
        known = inspect.signature(self.function).parameters if self.function else defaults(self.family)
        return "seed" in known and "seed" not in self.values

    def arguments(self) -> tuple[str, ...]:
        return (self.name, "--stepped") if self.stepped else (self.name,)

    def task(self) -> Task:
        if self.function is None:
            return find_task(self.name, self.stepped)
        sizes = ", ".join(f"{name}={value}" for name, value in self.values.items())
        call = f"{self.family or getattr(self.function, '__name__', 'your function')}({sizes})"
        try:
            with guarding(call):
                built = self.function(**self.values)
        except UserCodeError:
            raise
        except UsageError as error:
            raise UsageError(f"{call}: {error}") from error
        if isinstance(built, Problem):
            built = stepped(built) if self.stepped else counted(built)
        elif not isinstance(built, Task):
            raise UsageError(f"{call} must return a problem or a task, not {built!r:.80}")
        elif self.stepped and not built.stepped:
            raise UsageError(f"{call} returned a task, and only a problem can be stepped")
        return replace(built, arguments=self.arguments() if self.family else ())


def member_of(source: object, stepped: bool) -> Member | None:
    """From a function, a built-in's name, or FILE.py:NAME with values after it as for a built-in."""
    if callable(source):
        reference = reference_to(source)
        named = _CALL.fullmatch(reference) and reference != "FILE.py:NAME"
        return Member(reference if named else "", source, {}, stepped)
    if not isinstance(source, str):
        return None
    if builtin := split_name(source) or split_pomdp(source):
        return Member(builtin[0], None, builtin[1], stepped)
    if os.path.exists(source) or not (call := _CALL.fullmatch(source)):  # noqa: PTH110 (a long name)
        return None
    values: dict[str, int] = {}
    for name, value in split_options(call["values"] or "", source).items():
        if (number := read_number(value, name)).denominator != 1:
            raise UsageError(f"{name} in {source!r} must be a whole number, not {value}")
        values[name] = int(number)
    return Member(call["function"], load_function(call["function"]), values, stepped)


def task_named(text: str, stepped: bool) -> Task:
    """Where `lsvee run TEXT` runs."""
    member = member_of(text, stepped)
    return member.task() if member else find_task(text, stepped)
