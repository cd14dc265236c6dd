"""What the answer on one harness or claim can be."""

from __future__ import annotations

from enum import StrEnum
from typing import Any, Literal, NamedTuple, TypeAlias

Tool: TypeAlias = Literal["crosshair", "z3"]


class Status(StrEnum):
    CONFIRMED = "confirmed over all paths"
    REFUTED = "refuted"
    """With a counterexample that fails in plain Python too."""
    NOT_CONFIRMED = "not confirmed"
    UNMET = "precondition not met"
    REFUSED = "refused"
    """It is written so that part of it would go unchecked."""
    CRASHED = "crashed"
    NOT_REPRODUCED = "not reproduced"
    """A symbolic path fails, and plain Python does not."""


class Verdict(NamedTuple):
    """`paths` counts those tried, or is None if the count was lost. `call` is the failing call, as code."""

    status: Status
    detail: str = ""
    paths: int | None = None
    call: str | None = None
    out_of_budget: bool = False
    counterexample: Any = None
    """For a conjecture or a replacement: the case, as `falsify` stores one."""
    tool: Tool = "crosshair"


def out_of_time(seconds: float, paths: int | None = None, status: Status = Status.NOT_CONFIRMED) -> Verdict:
    detail = f"no answer within {seconds:g} s of CPU time; raise --seconds, or make the harness smaller"
    return Verdict(status, detail, paths, out_of_budget=True)
