"""What a mutant is."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from lsvee_checked.learner import Subroutine
from lsvee_checked.verification.editing import Edit


@dataclass(frozen=True)
class Mutant:
    """A plausible `bug` under one `schedule`: subroutines to `replace`, or an `edit` of the source.

    `contract` is the first claim that is known to catch it, and `theorem` the first with the pseudocode's
    claims off. `costs` are later ones that it breaks then. They serve the ledger and the choice by id, and
    never decide a result.
    """

    id: str
    bug: str
    edit: Edit | None = None
    contract: str | None = None
    theorem: str | None = None
    schedule: str = "paper"
    replace: Mapping[str, Subroutine] = field(default_factory=dict, hash=False)
    costs: tuple[str, ...] = ()

    @property
    def claims(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.contract, self.theorem, *self.costs))))

    @property
    def scope(self) -> str:
        return f"violated by a planted bug under {self.schedule}: {self.bug}"

    @property
    def where(self) -> str:
        return self.edit.where if self.edit else f"in place of {' and '.join(self.replace)}"

    def lines(self) -> list[str]:
        """The edit as a diff, or the body of each of our own replacements."""
        functions = filter(inspect.isfunction, self.replace.values())
        own = [function for function in functions if function.__module__.startswith(__package__)]
        bodies = [inspect.getsource(function).rpartition('"""')[2] for function in own]
        lines = [f"+ {line.removeprefix('    ')}" for body in bodies for line in body.splitlines() if line]
        return [*(self.edit.diff() if self.edit else ()), *lines]

    @contextmanager
    def planted(self) -> Iterator[Mapping[str, Subroutine]]:
        """The bug is in force inside the block, for a run that is given these replacements."""
        with self.edit.applied() if self.edit else nullcontext():
            yield self.replace


class Changed:
    """`original` with some attributes in place of its own. It lets a mutant lie to the real subroutine."""

    def __init__(self, original: Any, **changes: Any) -> None:
        vars(self).update(changes, _original=original)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)


def changed(original: Any, **changes: Any) -> Any:
    return Changed(original, **changes)


class Group:
    """Collects replacements as mutants. A function's name gives the id, and its docstring the bug."""

    def __init__(self, name: str, schedule: str = "paper") -> None:
        self.name, self.schedule = name, schedule
        self.mutants: list[Mutant] = []

    def __call__(
        self, contract: str, theorems: str = "", *, of: str | None = None
    ) -> Callable[[Subroutine], Subroutine]:
        """Mark a replacement for the subroutine `of`, which defaults to the group's name."""

        def add(function: Subroutine) -> Subroutine:
            bug = (inspect.getdoc(function) or "").removesuffix(".")
            self._add(function.__name__, bug, None, contract, theorems, {of or self.name: function})
            return function

        return add

    def edit(self, name: str, bug: str, edit: Edit, contract: str, theorems: str = "") -> None:
        """Add a bug that lies below the subroutines, where no replacement reaches."""
        self._add(name, bug, edit, contract, theorems, {})

    def _add(
        self,
        name: str,
        bug: str,
        edit: Edit | None,
        contract: str,
        theorems: str,
        replace: dict[str, Subroutine],
    ) -> None:
        id, (theorem, *costs) = f"{self.name}.{name.replace('_', '-')}", theorems.split() or [""]
        self.mutants.append(
            Mutant(id, bug, edit, contract, theorem or None, self.schedule, replace, tuple(costs))
        )
