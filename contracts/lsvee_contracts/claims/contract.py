"""The contract that stands above a subroutine. It only attaches claims; the monitor evaluates them."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from lsvee_contracts.claims.registry import EVERY, Claim, claim_of

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Predicates = Iterable[Any]
"""Functions under `@claim`."""


@dataclass(frozen=True)
class Contract:
    """What is checked as a call begins, at each moment of a kind that `during` names, and as it ends."""

    requires: tuple[Claim, ...]
    during: Mapping[str, tuple[Claim, ...]]
    ensures: tuple[Claim, ...]

    def sections(self) -> list[tuple[str, tuple[Claim, ...]]]:
        """The claims under their headings, in the order in which they are evaluated."""
        moments = [(f"At each {moment}", claims) for moment, claims in self.during.items()]
        sections = [("Requires", self.requires), *moments, ("Ensures", self.ensures)]
        return [(heading, claims) for heading, claims in sections if claims]

    def __str__(self) -> str:
        def entry(claim: Claim) -> str:
            only = "" if set(EVERY) <= set(claim.schedules) else f" ({', '.join(claim.schedules)})"
            line = f"{claim.id}{only}: {claim.statement}"
            return textwrap.fill(line, 100, initial_indent="    ", subsequent_indent="        ")

        return "\n\n".join(
            "\n".join([f"{heading}:", *map(entry, claims)]) for heading, claims in self.sections()
        )


def contract(
    *, requires: _Predicates = (), during: Mapping[str, _Predicates] | None = None, ensures: _Predicates
) -> Callable[[_Function], _Function]:
    """Attach claims to a subroutine, and add their statements to its `help()`."""
    terms = Contract(
        tuple(map(claim_of, requires)),
        {moment: tuple(map(claim_of, predicates)) for moment, predicates in (during or {}).items()},
        tuple(map(claim_of, ensures)),
    )

    def attach(subroutine: _Function) -> _Function:
        vars(subroutine)["contract"] = terms
        subroutine.__doc__ = f"{inspect.getdoc(subroutine) or ''}\n\n{terms}"
        return subroutine

    return attach


def contract_of(subroutine: Callable[..., Any]) -> Contract:
    terms: Contract = vars(subroutine)["contract"]
    return terms
