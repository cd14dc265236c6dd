"""What a mutant is."""

from __future__ import annotations

from dataclasses import dataclass

from lsvee_checked.verification.editing import Edit


@dataclass(frozen=True)
class Mutant:
    """A plausible `bug`, as an `edit` of the source, to be run under one `schedule`.

    `contract` is the claim that is known to catch it, and `theorem` the one that does with the
    pseudocode's claims off. They serve the ledger and the choice by id, and never decide a result.
    """

    id: str
    bug: str
    edit: Edit
    contract: str | None = None
    theorem: str | None = None
    schedule: str = "paper"

    @property
    def claims(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.contract, self.theorem))))

    @property
    def scope(self) -> str:
        return f"violated by a planted bug under {self.schedule}: {self.bug}"
