"""The options of a run: checked once, and written back as the command that repeats it."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any, TypeAlias, TypedDict

from lsvee_checked.errors import UsageError
from lsvee_checked.learner import SUBROUTINES, Subroutine
from lsvee_checked.numerals import read_number, read_whole
from lsvee_checked.runs.user_code import reference_to
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.protocol import Shape
from lsvee_contracts.schedules.adaptive import Adaptive
from lsvee_contracts.schedules.base import Schedule
from lsvee_contracts.schedules.paper import Constants, Paper
from lsvee_contracts.schedules.tight import Tight

Numeric: TypeAlias = float | str | Fraction | Q
SCHEDULES: dict[str, type[Schedule]] = {"paper": Paper, "tight": Tight, "adaptive": Adaptive}
SMALLEST = Q(1, 10**60)
STEPPED_EPISODES = 10**7
MAX_CALLS = 10**7
_TENTH = Q(1, 10)


class OptionArguments(TypedDict, total=False):
    """The keywords of `run` and `Session`; `Options` explains them."""

    epsilon: Numeric
    delta: Numeric
    seed: int
    schedule: str
    sample_scale: Numeric
    force: bool
    replace: Mapping[str, Subroutine]
    constants: Mapping[str, Numeric]
    theorems_only: bool
    contracts: bool
    max_episodes: int | None
    max_calls: int


def read_accuracy(value: object, what: str) -> Q:
    """An ε or a δ."""
    number = read_number(value, what)
    if not SMALLEST <= number < 1:
        reason = "at least 1e-60" if 0 < number < 1 else "strictly between 0 and 1"
        raise UsageError(f"{what} must be {reason}, not {value}")
    return number


@dataclass(frozen=True)
class Options:
    epsilon: Q = _TENTH
    delta: Q = _TENTH
    seed: int = 0
    schedule: str = "paper"
    sample_scale: Q = ONE
    """Below 1, shrinks every sample and voids the guarantee."""
    force: bool = False
    """Run a problem that breaks an assumption, without the guarantee."""
    replace: Mapping[str, Subroutine] = field(default_factory=dict)
    """Your own subroutines, by name. They get the contracts of those they replace."""
    constants: Mapping[str, Q] = field(default_factory=dict)
    """Your own values for the constants of the `paper` schedule. The claims stay the paper's."""
    theorems_only: bool = False
    """Leave "it did what the pseudocode says" unchecked, to see whether a variant keeps the theorems."""
    contracts: bool = True
    max_episodes: int | None = None
    """None is 10^7 for a stepped environment, and no limit for a counted one."""
    max_calls: int = MAX_CALLS
    """Of TD-ELIM."""

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Options:
        """Options from values as a user gives them."""
        known = [option.name for option in fields(cls)]
        for name in given.keys() - known:
            raise UsageError(f"there is no option {name!r}; there are {', '.join(known)}")
        values = {**vars(cls()), **given}
        for name in ("epsilon", "delta"):
            values[name] = read_accuracy(values[name], name)
        values["seed"] = read_whole(values["seed"], "seed", 0)
        values["max_calls"] = read_whole(values["max_calls"], "max-calls", 1)
        if values["max_episodes"] is not None:
            values["max_episodes"] = read_whole(values["max_episodes"], "max-episodes", 1)
        scale = values["sample_scale"] = read_number(values["sample_scale"], "sample-scale")
        if not 0 < scale <= 1:
            raise UsageError(f"sample-scale must be above 0 and at most 1, not {given['sample_scale']}")
        if values["schedule"] not in SCHEDULES:
            raise UsageError(f"there is no schedule {values['schedule']!r}; there are {', '.join(SCHEDULES)}")
        values["constants"] = {name: _constant(name, value) for name, value in values["constants"].items()}
        if values["constants"] and values["schedule"] != "paper":
            raise UsageError("only the constants of the paper schedule can be changed")
        for name, function in values["replace"].items():
            _check_replacement(name, function)
        return cls(**values)

    def schedule_for(self, shape: Shape) -> Schedule:
        if self.constants:
            return Paper(shape, self.sample_scale, Constants(**self.constants))
        return SCHEDULES[self.schedule](shape, self.sample_scale)

    def arguments(self) -> list[str]:
        """The flags of `lsvee run` that give these options."""
        words = ["--seed", str(self.seed)]
        plain = Options()
        for name in ("epsilon", "delta", "schedule", "sample_scale", "max_episodes", "max_calls"):
            if getattr(self, name) != getattr(plain, name):
                words += [f"--{name.replace('_', '-')}", str(getattr(self, name))]
        words += ["--force"] * self.force + ["--theorems-only"] * self.theorems_only
        for name, value in self.constants.items():
            words += ["--constant", f"{name}={value}"]
        for name, function in self.replace.items():
            words += ["--replace", f"{name}={reference_to(function)}"]
        return words


def _constant(name: str, value: object) -> Q:
    known = [constant.name for constant in fields(Constants)]
    if name not in known:
        raise UsageError(f"there is no constant {name!r}; there are {', '.join(known)}")
    number = read_number(value, name)
    may_vanish = name.startswith(("margin", "test"))
    if not (Q(1, 10**12) <= number <= 10**12 or (may_vanish and number == 0)):
        raise UsageError(f"{name} must be {'0 or ' * may_vanish}between 1e-12 and 1e12, not {value}")
    return number


def _check_replacement(name: str, function: Subroutine) -> None:
    if name not in SUBROUTINES:
        raise UsageError(f"there is no subroutine {name!r}; there are {', '.join(SUBROUTINES)}")
    parameters = inspect.signature(SUBROUTINES[name]).parameters
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError:
        raise UsageError(
            f"a replacement for {name} must be a function of ({', '.join(parameters)})"
        ) from None
