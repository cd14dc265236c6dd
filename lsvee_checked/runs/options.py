"""The options of a run: checked once, and written back as the command that repeats it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any, TypeAlias, TypedDict

import numpy as np

from lsvee_checked.errors import UsageError
from lsvee_checked.learner import Subroutine
from lsvee_checked.monitor.conjectures import Conjecture, Statement, conjecture_of, with_premises
from lsvee_checked.monitor.rules import Rules
from lsvee_checked.numerals import read_number, read_whole
from lsvee_checked.runs.algorithms import Algorithm, algorithm_named
from lsvee_checked.runs.certificates import ASSUMABLE
from lsvee_checked.runs.lemmas import several
from lsvee_checked.runs.replacements import check_replacement
from lsvee_checked.runs.user_code import reference_to
from lsvee_contracts.claims.registry import Claim, Kind
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.protocol import Shape
from lsvee_contracts.schedules.base import Schedule
from lsvee_contracts.schedules.paper import Constants

Numeric: TypeAlias = float | str | Fraction | Q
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
    replace: Mapping[str, Subroutine] | None
    constants: Mapping[str, Numeric] | None
    conjectures: Iterable[Statement] | None
    theorems_only: bool
    waive: Iterable[str] | None
    strict: bool
    contracts: bool
    max_episodes: int | None
    max_calls: int
    misspecification: Numeric
    assume: Iterable[str] | None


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
    """None is 10^7 where episodes are played one by one, and no limit where they are counted."""
    max_calls: int = MAX_CALLS
    """Of TD-ELIM."""
    conjectures: tuple[Statement, ...] = ()
    """Your own claims, checked at every call of the subroutine that each is about."""
    waive: tuple[str, ...] = ()
    """Claims of the pseudocode from which your replacements depart on purpose. They go unchecked there."""
    strict: bool = False
    """Fail also at a claim that is excused, or unchecked without being waived."""
    misspecification: Q = ZERO
    """ζ, under `betting`: some regressor is within ζ of Q* everywhere."""
    assume: tuple[str, ...] = ()
    """What you vouch for where no model can decide it. A bound on V* rests on nothing else."""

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
        zeta = values["misspecification"] = read_number(values["misspecification"], "misspecification")
        if not 0 <= zeta <= 1:
            raise UsageError(f"misspecification must be from 0 to 1, not {given['misspecification']}")
        for name in ("force", "theorems_only", "contracts", "strict"):
            if not isinstance(values[name], int | np.bool_ | None):
                raise UsageError(f"{name} must be True or False, not {values[name]!r:.80}")
            values[name] = bool(values[name])
        values["constants"] = {name: _constant(name, v) for name, v in _by_name(values, "constants").items()}
        values["replace"] = _by_name(values, "replace")
        for name in ("conjectures", "waive"):
            values[name] = tuple(dict.fromkeys(several(values[name], name)))
        assumed = list(several(values["assume"], "assume"))
        for name in assumed:
            if name not in ASSUMABLE:
                raise UsageError(f"cannot assume {name!r:.80}, only {', '.join(ASSUMABLE)}")
        values["assume"] = tuple(name for name in ASSUMABLE if name in assumed)
        options = cls(**values)
        options._check_variant()
        return options

    def _check_variant(self) -> None:
        algorithm = self.algorithm
        if self.constants and not algorithm.has_constants:
            raise UsageError("only the constants of the paper schedule can be changed")
        if self.misspecification and not algorithm.bets:
            raise UsageError("only --schedule betting allows for a misspecification")
        if self.sample_scale != 1 and algorithm.bets:
            raise UsageError("betting has no sample sizes for sample-scale to shrink; raise epsilon or delta")
        for name, function in self.replace.items():
            check_replacement(name, function)
        own = self.own_claims()
        if not self.contracts and (own or self.strict):
            raise UsageError("with contracts=False nothing is checked, so it takes no conjectures or strict")
        listing = [id for id, claim in algorithm.claims.items() if claim.kind is Kind.PSEUDOCODE]
        for id in self.waive:
            if id not in listing:
                raise UsageError(f"cannot waive {id!r:.80}, only the pseudocode's {', '.join(listing)}")
        if self.waive and not self.replace:
            raise UsageError("a claim is waived for the subroutines that you replace, and you replace none")

    @property
    def algorithm(self) -> Algorithm:
        return algorithm_named(self.schedule)

    @property
    def upper_needs(self) -> tuple[str, ...]:
        """The assumptions of the algorithm's bound on V*."""
        return ("assumption.close",) if self.misspecification else self.algorithm.upper_needs

    def own_claims(self) -> list[Conjecture]:
        """The `conjectures`, after the good events and other conjectures that they rest on."""
        return with_premises(map(conjecture_of, self.conjectures))

    def claims(self) -> dict[str, Claim]:
        """Every claim of a run with these options, by id."""
        return {**self.algorithm.claims, **{own.id: own.claim() for own in self.own_claims()}}

    def schedule_for(self, shape: Shape) -> Schedule:
        changed = [Constants(**self.constants)] if self.constants else []
        return self.algorithm.schedule(shape, self.sample_scale, *changed)

    def rules_for(self, shape: Shape) -> Rules:
        return self.algorithm.rules(shape, self.sample_scale, dict(self.constants))

    def arguments(self) -> list[str]:
        """The flags of `lsvee run` that give these options."""
        words = ["--seed", str(self.seed)]
        plain = Options()
        for name in (
            "epsilon",
            "delta",
            "schedule",
            "sample_scale",
            "misspecification",
            "max_episodes",
            "max_calls",
        ):
            if getattr(self, name) != getattr(plain, name):
                words += [f"--{name.replace('_', '-')}", str(getattr(self, name))]
        words += (
            ["--force"] * self.force + ["--theorems-only"] * self.theorems_only + ["--strict"] * self.strict
        )
        for name in self.assume:
            words += ["--assume", name]
        for id in self.waive:
            words += ["--waive", id]
        for statement in self.conjectures:
            words += ["--conjecture", reference_to(statement)]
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


def _by_name(values: Mapping[str, Any], option: str) -> dict[str, Any]:
    if not isinstance(values[option], Mapping | None):
        raise UsageError(f"{option} must be a dict by name, not {values[option]!r:.80}")
    return dict(values[option] or {})
