"""The options of a run: checked once, and written back as the command that repeats it."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any, TypeAlias, TypedDict

import numpy as np

from lsvee_checked.core.algorithm import Algorithm
from lsvee_checked.core.claims import Statement, several
from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_number, read_whole
from lsvee_checked.runs.algorithms import SCHEDULES, algorithm_named
from lsvee_checked.runs.own_claims import all_claims, check_replacement, own_claims
from lsvee_checked.runs.user_code import load_function, reference_to
from lsvee_checked.settings import ASSUMABLE, Settings, read_accuracy
from lsvee_contracts.claims.registry import Claim, Kind
from lsvee_contracts.exact import Q
from lsvee_contracts.units import Units

Numeric: TypeAlias = float | str | Fraction | Q
STEPPED_EPISODES = 10**7


class OptionArguments(TypedDict, total=False):
    """The keywords of `run` and `Session`; `Options` explains them."""

    epsilon: Numeric
    own_epsilon: Numeric | None
    delta: Numeric
    seed: int
    schedule: str
    algorithm: str | Callable[..., Any] | Algorithm | None
    sample_scale: Numeric
    force: bool
    replace: Mapping[str, Callable[..., Any]] | None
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


@dataclass(frozen=True, kw_only=True)
class Options(Settings):
    schedule: str = "paper"
    """The name of the algorithm."""
    own_epsilon: Q | None = None
    """ε in the environment's own units, until `for_units` has converted it."""
    own_algorithm: Algorithm | None = None
    own_reference: str = ""
    """How the command line names the `own_algorithm`."""
    force: bool = False
    """Run a problem that breaks an assumption, without the guarantee."""
    replace: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """Your own subroutines, by name. They get the contracts of those they replace."""
    theorems_only: bool = False
    """Leave "it did what the pseudocode says" unchecked, to see whether a variant keeps the theorems."""
    contracts: bool = True
    conjectures: tuple[Statement, ...] = ()
    """Your own claims, checked at every call of the subroutine that each is about."""
    waive: tuple[str, ...] = ()
    """Claims of the pseudocode from which your replacements depart on purpose. They go unchecked there."""
    strict: bool = False
    """Fail also at a claim that is excused, or unchecked without being waived."""

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Options:
        """Options from values as a user gives them."""
        known = [option.name for option in fields(cls)]
        if unknown := given.keys() - {*known, "algorithm"}:
            listed = ", ".join(OptionArguments.__annotations__)
            raise UsageError(f"there is no option {min(unknown)!r}; there are {listed}")
        values = {**vars(cls()), **given}
        if (algorithm := values.pop("algorithm", None)) is not None:
            values |= _algorithm(algorithm, values["schedule"])
        for name in ("epsilon", "delta"):
            values[name] = read_accuracy(values[name], name)
        if values["own_epsilon"] is not None:
            values["own_epsilon"] = read_number(values["own_epsilon"], "own-epsilon")
            if values["epsilon"] != cls.epsilon:
                raise UsageError("give epsilon or own-epsilon, not both")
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
        constant = (values["own_algorithm"] or algorithm_named(values["schedule"])).constant
        values["constants"] = {name: constant(name, v) for name, v in _by_name(values, "constants").items()}
        values["replace"] = _by_name(values, "replace")
        for name in ("conjectures", "waive"):
            values[name] = tuple(dict.fromkeys(several(values[name], name)))
        assumed = several(values.pop("assume"), "assume")
        options = cls(**values)
        assumable = dict.fromkeys((*ASSUMABLE, *options.upper_needs.values()))
        for name in assumed:
            if not isinstance(name, str) or name not in assumable:
                raise UsageError(f"cannot assume {name!r:.80}, only {', '.join(assumable)}")
        options._check_variant()
        return cls(**values, assume=tuple(name for name in assumable if name in assumed))

    def for_units(self, units: Units) -> Options:
        if self.own_epsilon is None:
            return self
        epsilon = read_accuracy(
            self.own_epsilon / units.scale, f"own-epsilon over the scale of {units.scale}"
        )
        return dataclasses.replace(self, epsilon=epsilon, own_epsilon=None)

    def _check_variant(self) -> None:
        algorithm = self.algorithm
        for name, refusal in _REFUSALS.items():
            if getattr(self, name) != getattr(Settings(), name) and name not in algorithm.takes:
                raise UsageError(refusal.format(algorithm.name))
        for name, function in self.replace.items():
            check_replacement(name, function, algorithm)
        if not self.contracts and (self.conjectures or self.strict):
            raise UsageError("with contracts=False nothing is checked, so it takes no conjectures or strict")
        listing = [id for id, claim in self.claims().items() if claim.kind is Kind.PSEUDOCODE]
        for id in self.waive:
            if id not in listing:
                raise UsageError(f"cannot waive {id!r:.80}, only the pseudocode's {', '.join(listing)}")
        if self.waive and not self.replace:
            raise UsageError("a claim is waived for the subroutines that you replace, and you replace none")

    @property
    def algorithm(self) -> Algorithm:
        return self.own_algorithm or algorithm_named(self.schedule)

    @property
    def upper_needs(self) -> dict[str, str]:
        """The assumptions of the algorithm's bound on V*, each with the name by which `assume` takes it.

        Bounded returns are held to at every step, and a realizable class shows that the problem is reactive.
        """
        names = {claim.id: claim.of_model for claim in reversed(self.algorithm.assumptions(self))}
        needless = ("bounded", "reactive") if "realizable" in names.values() else ("bounded",)
        return {id: name for id, name in names.items() if name not in needless}

    def own_claims(self) -> list[Claim]:
        """The `conjectures`, after the good events and other conjectures that they rest on."""
        return own_claims(self.conjectures, self.algorithm)

    def claims(self) -> dict[str, Claim]:
        """Every claim of a run with these options that is known before it, by id."""
        claims = all_claims(self.algorithm.claims(self), self.own_claims())
        return claims | {claim.id: claim for claim in self.algorithm.unattached if claim.id not in claims}

    def arguments(self) -> list[str]:
        """The flags of `lsvee run` that give these options."""
        words, plain = ["--seed", str(self.seed)], Options()
        if own := self.own_reference or ("" if self.schedule in SCHEDULES else self.schedule):
            words += ["--algorithm", own]
        for name in _FLAGS:
            flag, value = f"--{name.replace('_', '-')}", getattr(self, name)
            if value != getattr(plain, name) and not (own and name == "schedule"):
                words += [flag] if value is True else [flag, str(value)]
        repeated = {
            "--assume": self.assume,
            "--waive": self.waive,
            "--conjecture": map(reference_to, self.conjectures),
            "--constant": (f"{name}={value}" for name, value in self.constants.items()),
            "--replace": (f"{name}={reference_to(function)}" for name, function in self.replace.items()),
        }
        return words + [word for flag, each in repeated.items() for value in each for word in (flag, value)]


_FLAGS = (
    *("epsilon", "own_epsilon", "delta", "schedule", "sample_scale", "misspecification"),
    *("max_episodes", "max_calls", "force", "theorems_only", "strict"),
)
"""A results file holds a digest of the flags, so their order must stay."""
_REFUSALS = {
    "constants": "only the constants of the paper schedule can be changed",
    "misspecification": "only --schedule betting allows for a misspecification",
    "sample_scale": "{} has no sample sizes for sample-scale to shrink; raise epsilon or delta",
}


def _algorithm(algorithm: Any, schedule: str) -> dict[str, Any]:
    """Read the option `algorithm`: a built-in's name, FILE.py:NAME, a function or a record."""
    if isinstance(algorithm, str) and (":" in algorithm or algorithm.endswith(".py")):
        algorithm = load_function(algorithm, also=Algorithm)
    own = None if isinstance(algorithm, str) else algorithm
    own = own if isinstance(own, Algorithm | None) else Algorithm.of(own)
    name = own.name if own else algorithm
    if schedule not in (Options.schedule, name):
        raise UsageError(f"give one of --schedule {schedule} and --algorithm {name}, not both")
    return {"schedule": name, "own_algorithm": own, "own_reference": reference_to(algorithm) if own else ""}


def _by_name(values: Mapping[str, Any], option: str) -> dict[str, Any]:
    if not isinstance(values[option], Mapping | None):
        raise UsageError(f"{option} must be a dict by name, not {values[option]!r:.80}")
    return dict(values[option] or {})
