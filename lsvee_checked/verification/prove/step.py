"""What a step is, and what it takes on trust."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from lsvee_checked.verification.prove.symbols import Symbols

TRUSTED = {
    "hoeffding": "Hoeffding's inequality and lemma",
    "bernstein": "Bernstein's inequality",
    "chernoff": "Chernoff's bounds",
    "pinsker": "Pinsker's inequality",
    "chain-rule": "the chain rule for divergence",
    "union": "union bounds",
    "averaging": "taking expectations",
    "induction": "the inductions",
    "counting": "the counting of calls",
}
"""What supplies a step's hypotheses or carries its conclusion on. See proofs_notes/trusted-base.md."""


class Argument(NamedTuple):
    """All that is `given` implies all of the `conclusion`, and not the `neighbour`."""

    given: Sequence[Any]
    conclusion: Sequence[Any]
    neighbour: Any


@dataclass(frozen=True)
class Step:
    id: str
    claims: tuple[str, ...]
    statement: str
    neighbour: str
    trusts: tuple[str, ...]
    argue: Callable[[Symbols], Argument]

    @property
    def scope(self) -> str:
        rest = "; ".join(TRUSTED[name] for name in self.trusts)
        return f"one step, for all sizes: {self.statement}" + (f" Trusted: {rest}." if rest else "")


def step(id: str, claims: str, *, false: str, trusts: str = "") -> Callable[[Callable[..., Argument]], Step]:
    """Make a function a step. Its docstring is the statement, and `false` describes its neighbour."""

    def make(argue: Callable[[Symbols], Argument]) -> Step:
        statement = " ".join((inspect.getdoc(argue) or "").split("\n\n")[0].split())
        return Step(id, tuple(claims.split()), statement, false, tuple(trusts.split()), argue)

    return make
