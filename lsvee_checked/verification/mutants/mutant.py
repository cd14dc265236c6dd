"""What a mutant is."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field

from lsvee_checked.learner import Subroutine
from lsvee_checked.verification.editing import Edit


@dataclass(frozen=True)
class Mutant:
    """A plausible `bug` under one `schedule`: subroutines to `replace`, or an `edit` of the source.

    `caught_by` has the first claim that is known to catch it, and then those that it breaks with the
    pseudocode's claims off. They serve the ledger and the choice by id, and never decide a result.
    """

    id: str
    bug: str
    edit: Edit | None = None
    caught_by: tuple[str, ...] = ()
    schedule: str = "paper"
    replace: Mapping[str, Subroutine] = field(default_factory=dict, hash=False)

    @property
    def claims(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.caught_by))

    @property
    def scope(self) -> str:
        return f"violated by a planted bug under {self.schedule}: {self.bug}"

    @property
    def where(self) -> str:
        return self.edit.where if self.edit else f"in place of {' and '.join(self.replace)}"

    @contextmanager
    def planted(self) -> Iterator[Mapping[str, Subroutine]]:
        """The bug is in force inside the block, for a run that is given these replacements."""
        with self.edit.applied() if self.edit else nullcontext():
            yield self.replace


class MutantGroup(list[Mutant]):
    """The mutants of one file of the catalogue. Their ids start with its `name`."""

    def __init__(self, name: str, schedule: str = "paper") -> None:
        self.name, self.schedule = name, schedule

    def at(self, where: str, caught_by: str) -> Callable[..., None]:
        """Make a function that adds a bug as an edit of `where`. `theorems` has the rest of `caught_by`."""

        def add(name: str, bug: str, old: str, new: str, theorems: str = "") -> None:
            edit, claims = Edit(where, old, new), (caught_by, *theorems.split())
            self.append(Mutant(f"{self.name}.{name}", bug, edit, claims, self.schedule))

        return add
