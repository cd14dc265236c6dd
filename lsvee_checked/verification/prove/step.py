"""What a step is, and what it takes on trust."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple, overload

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
"""What supplies a step's hypotheses or carries its conclusion on. See proofs_notes/solver-steps.md."""


class Argument(NamedTuple):
    """All that is `given` implies all of the `conclusion`, and not the `neighbour`, if there is one."""

    given: Sequence[Any]
    conclusion: Sequence[Any]
    neighbour: Any = None


@dataclass(frozen=True)
class ProofStep:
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


Argue = Callable[[Symbols], Argument]


@overload
def step(id: Argue) -> ProofStep: ...
@overload
def step(
    id: str = "", claims: str = "", *, false: str = "", trusts: str = ""
) -> Callable[[Argue], ProofStep]: ...
def step(id: Argue | str = "", claims: str = "", *, false: str = "", trusts: str = "") -> Any:
    """Make a function a step. Its docstring is the statement, and `false` describes its neighbour."""
    if callable(id):
        return step()(id)
    if unknown := set(trusts.split()) - TRUSTED.keys():
        raise ValueError(f"a step trusts some of {', '.join(TRUSTED)}, not {min(unknown)!r}")

    def make(argue: Argue) -> ProofStep:
        name = id or argue.__name__
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise ValueError(f"a step's id has letters, digits, dots and hyphens only, unlike {name!r}")
        statement = " ".join((inspect.getdoc(argue) or "").split("\n\n")[0].split())
        neighbour = " ".join(false.split()) or "the one given"
        made = ProofStep(name, tuple(claims.split()), statement, neighbour, tuple(trusts.split()), argue)
        MADE.get([]).append(made)
        return made

    return make


MADE: ContextVar[list[ProofStep]] = ContextVar("MADE")
"""Where a user's file leaves its steps, so that none is lost to a later one of the same name."""
