"""The options of a run that its algorithm and its claims may read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_number
from lsvee_contracts.exact import ONE, ZERO, Q

Status = Literal["checked", "false", "assumed", "unchecked"]
"""Of an assumption in a run."""
ASSUMABLE = ("realizable", "deterministic", "stationary")
SMALLEST = Q(1, 10**60)
MAX_CALLS = 10**7
_TENTH = Q(1, 10)


def read_accuracy(value: object, what: str) -> Q:
    """An ε or a δ."""
    number = read_number(value, what)
    if not SMALLEST <= number < 1:
        reason = "at least 1e-60" if 0 < number < 1 else "strictly between 0 and 1"
        raise UsageError(f"{what} must be {reason}, not {value}")
    return number


@dataclass(frozen=True, kw_only=True)
class Settings:
    epsilon: Q = _TENTH
    delta: Q = _TENTH
    seed: int = 0
    sample_scale: Q = ONE
    """Below 1, shrinks every sample and voids the guarantee."""
    constants: Mapping[str, Q] = field(default_factory=dict)
    """Your own values for the constants of the `paper` schedule. The claims stay the paper's."""
    misspecification: Q = ZERO
    """ζ: some regressor is within ζ of Q* everywhere."""
    assume: tuple[str, ...] = ()
    """What you vouch for where no model can decide it. A bound on V* rests on nothing else."""
    max_episodes: int | None = None
    """None is 10^7 where episodes are played one by one, and no limit where they are counted."""
    max_calls: int = MAX_CALLS
    """Of TD-ELIM under LSVEE's schedules, and otherwise of the requests for episodes."""
