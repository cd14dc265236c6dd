"""What a run gives back."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from lsvee_checked.core.scoreboard import Tally
from lsvee_checked.errors import AssumptionError, LsveeError
from lsvee_checked.numerals import as_fraction, show
from lsvee_checked.runs.algorithms import RACE
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.policies import LearnedPolicy
from lsvee_checked.settings import Status
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Claim, Kind
from lsvee_contracts.exact import rational
from lsvee_contracts.protocol import Shape
from lsvee_contracts.units import UNCHANGED, Units

FORMAT = 1
VERDICTS = ("held", "violated", "excused", "unchecked")


class Finding(NamedTuple):
    """The first time that a claim was false. `because` is the premise that fell before it, if one did."""

    claim: str
    verdict: str
    call: int
    subroutine: str
    path: tuple[str, ...] | None
    regressors: tuple[str, ...]
    measured: str | None
    relation: str
    bound: str | None
    witness: str
    because: str | None

    def __str__(self) -> str:
        where = f" in {self.subroutine} (call {self.call})" if self.subroutine else ""
        if self.path is not None:
            where += f" at path {list(self.path)}"
        if self.regressors:
            where += f" for {' and '.join(map(repr, self.regressors))}"
        sides = f"needs {self.measured} {self.relation} {self.bound}" if self.measured is not None else ""
        cause = f"follows {self.because}" if self.because else ""
        return f"{self.claim} {self.verdict}{where}: {'; '.join(filter(None, (self.witness, sides, cause)))}"


@dataclass(frozen=True)
class Result:
    """The end of a run. The true values are None without a model, and `regressor` if it ended early.

    `stopped` says which loop was capped, if one was. `certificate` is (Lo, U) from `adaptive` or
    `betting`: Lo ≤ V(π) and V* ≤ U. U is 1 if `refuted`, or if it needs what was neither checked nor assumed.
    `replay` is the command that repeats the run. Of a product's `survivor_count`, `survivors` lists the first
    1,000, and `factors` names the parts of `regressor`. `uncalled` has the replacements that never ran.
    `attainable` says whether some policy earns V*, if that is known.
    """

    problem: str
    shape: Shape
    options: Options
    regressor: str | None
    survivors: tuple[str, ...]
    optimal_value: Fraction | None
    policy_value: Fraction | None
    episodes: int
    iterations: int
    calls: Mapping[str, int]
    sample_sizes: Mapping[str, int]
    claims: Mapping[str, Tally]
    findings: tuple[Finding, ...]
    stopped: str | None
    certificate: tuple[Fraction, Fraction] | None
    replay: str
    stepped: bool
    survivor_count: int | None
    """None if the algorithm names no survivors."""
    factors: tuple[str, ...] | None = None
    optimal_return: Fraction | None = None
    attainable: bool | None = None
    uncalled: tuple[str, ...] = ()
    waived: tuple[str, ...] = ()
    f_star: str | None = None
    """A regressor that equals Q*, if there is a model and one does: the first alive, or else the first."""
    f_star_survived: bool | None = None
    factors_left: tuple[tuple[str, ...], ...] | None = None
    """Of a product, by level: the factors that some survivor has."""
    refuted: bool = False
    gap_open: bool = False
    """Whether the algorithm stopped with its own two bounds more than ε apart, or its `class_gap` above ε."""
    class_upper: Fraction | None = None
    class_gap: Fraction | None = None
    """From `race`: bounds on the value of the class's best policy, and on how far `policy` is behind that."""
    assumptions: Mapping[str, Status] = field(default_factory=dict)
    rests_on_model: bool = False
    """Whether the true values and U hold only if a real environment follows its model, as tested."""
    definitions: Mapping[str, Claim] = field(default_factory=dict, compare=False)
    claimed_nothing: bool = False
    """Whether the run ended with no claim of the algorithm's own having said anything."""
    policy: LearnedPolicy | None = field(default=None, compare=False)
    """From the level and an observation to an action. None if the run ended early."""
    units: Units = UNCHANGED

    def claim(self, id: str) -> Claim:
        """The definition of one of the `claims`, the paper's or the user's."""
        return CLAIMS.get(id) or self.definitions[id]

    def bound_used(self, id: str) -> float | None:
        """The largest share of its bound that a claim used. One that only follows a listing has none."""
        return None if self.claim(id).kind is Kind.PSEUDOCODE else self.claims[id].share

    @property
    def outcome(self) -> Literal["held", "open", "excused", "violated", "unchecked"]:
        """The worst verdict on a claim that could be checked; "unchecked" if there was none to check.

        A run that would be "held" is "excused" if it was refuted, and "open" if its gap is.
        """
        if any(tally.violated for tally in self.claims.values()):
            return "violated"
        if self.claims and (self.refuted or any(tally.excused for tally in self.claims.values())):
            return "excused"
        if not self.claims or self.claimed_nothing:
            return "unchecked"
        return "open" if self.gap_open else "held"

    @property
    def unchecked(self) -> tuple[str, ...]:
        """The claims that applied at some point and were not evaluated there."""
        return tuple(id for id, tally in self.claims.items() if tally.unchecked)

    @property
    def complete(self) -> bool:
        """Whether every claim that applied was evaluated, and every replacement called."""
        return bool(self.claims) and not (self.unchecked or self.uncalled or self.claimed_nothing)

    @property
    def heading(self) -> str:
        """The `outcome` for a reader. "held" is kept for a run in which everything was checked."""
        if self.refuted and self.outcome != "violated":
            return "refuted"
        if self.complete or self.outcome in ("violated", "unchecked"):
            return self.outcome
        return "partly checked" if self.outcome == "held" else f"{self.outcome}, partly checked"

    @property
    def failure(self) -> Finding | None:
        """The first violated claim; or, under `strict`, the first that was excused or unchecked."""
        violated = [finding for finding in self.findings if finding.verdict == "violated"]
        if violated or not self.options.strict:
            return next(iter(violated), None)
        unchecked = (
            Finding(id, "unchecked", 0, "", None, (), None, "≤", None, self.claims[id].reason or "", None)
            for id in self.unchecked
            if id not in self.waived
        )
        return next(iter(self.findings), None) or next(unchecked, None)

    @property
    def no_policy_because(self) -> str | None:
        if self.policy or not (failure := self.failure):
            return None
        when = f" in call {failure.call:,}" if failure.call else "" if self.episodes else " at its start"
        cause = f"{failure.claim} was {failure.verdict}"
        strict = "" if failure.verdict == "violated" else ", which fails under --strict"
        return f"the run stopped{when} without a policy, because {cause}{strict}"

    @property
    def guarantee_void(self) -> tuple[str, ...]:
        """The assumptions that were false, so that Theorem 1 says nothing about this run."""
        return tuple(finding.claim for finding in self.findings if finding.claim.startswith("assumption."))

    @property
    def upper_rests_on(self) -> str | None:
        """The first assumption that a bound on V* needs, and that no model showed true."""
        unproved = (id for id in self.options.upper_needs if self.assumptions.get(id) != "checked")
        return next(unproved, None) if self.certificate else None

    @property
    def assumed(self) -> tuple[str, ...]:
        """The names that the caller vouched for, and that no model decided."""
        ids = (id for id, status in self.assumptions.items() if status == "assumed")
        undecided = {self.options.upper_needs.get(id, id.removeprefix("assumption.")) for id in ids}
        return tuple(name for name in self.options.assume if name in undecided)

    @property
    def main_claims(self) -> dict[str, str]:
        """Title → id, for those of the algorithm's main claims that the run reached."""
        main = self.options.algorithm.main_claims
        return {title: id for title, id in main.items() if self.claims.get(id, Tally()) != Tally()}

    @property
    def epsilon_optimal(self) -> bool | None:
        if self.optimal_value is None or self.policy_value is None:
            return None
        return self.options.epsilon >= self.optimal_value - self.policy_value

    @property
    def own_units(self) -> dict[str, Fraction]:
        """ε and those values and bounds that are known, as returns of the environment's own rewards."""
        lower, upper = self.certificate or (None, None)
        values = {"policy_value": self.policy_value, "optimal_value": self.optimal_value}
        values |= {"lower": lower, "upper": upper, "class_upper": self.class_upper}
        own = {"epsilon": self.options.epsilon * self.units.scale}
        own |= {k: self.units.restore(rational(v), self.shape.H) for k, v in values.items() if v is not None}
        if self.class_gap is not None:
            own["class_gap"] = rational(self.class_gap) * self.units.scale
        return {name: as_fraction(number) for name, number in own.items()}

    def to_dict(self) -> dict[str, Any]:
        """What `lsvee run --json` prints."""

        def exact(value: Fraction | None) -> str | None:
            return None if value is None else str(rational(value))

        options = self.options
        return {
            "format": FORMAT,
            "outcome": self.outcome,
            "complete": self.complete,
            "problem": self.problem,
            "shape": self.shape._asdict(),
            "schedule": options.schedule,
            "epsilon": str(options.epsilon),
            "delta": str(options.delta),
            "seed": options.seed,
            "sample_scale": str(options.sample_scale),
            "regressor": self.regressor,
            "survivors": list(self.survivors),
            "survivor_count": self.survivor_count,
            "factors": self.factors and list(self.factors),
            "f_star": self.f_star,
            "f_star_survived": self.f_star_survived,
            "optimal_value": exact(self.optimal_value),
            "optimal_return": exact(self.optimal_return),
            "own_units": {name: exact(number) for name, number in self.own_units.items()},
            "attainable": self.attainable,
            "policy_value": exact(self.policy_value),
            "episodes": self.episodes,
            "stepped": self.stepped,
            "iterations": self.iterations,
            "calls": dict(self.calls),
            "sample_sizes": dict(self.sample_sizes),
            "certificate": self.certificate
            and dict(zip(("lower", "upper"), map(exact, self.certificate), strict=True)),
            "misspecification": str(options.misspecification),
            "class_upper": exact(self.class_upper),
            "class_gap": exact(self.class_gap),
            "gap_open": self.gap_open,
            "assumed": list(self.assumed),
            "assumptions": dict(self.assumptions),
            "upper_rests_on": self.upper_rests_on,
            "rests_on_model": self.rests_on_model,
            "refuted": self.refuted,
            "stopped": self.stopped,
            "no_policy_because": self.no_policy_because,
            "guarantee_void": list(self.guarantee_void),
            "claims": {id: {v: getattr(tally, v) for v in VERDICTS} for id, tally in self.claims.items()},
            "unchecked_because": {id: self.claims[id].reason for id in self.unchecked},
            "vacuous": {id: tally.vacuous for id, tally in self.claims.items() if tally.vacuous},
            "bound_used": {id: tally.share for id, tally in self.claims.items() if tally.share is not None},
            "main_claims": {
                title: {"id": id, "bound_used": self.claims[id].share}
                for title, id in self.main_claims.items()
            },
            "findings": [finding._asdict() for finding in self.findings],
            "replay": self.replay if self.failure else None,
        }

    def __repr__(self) -> str:
        verdict = (
            f"{self.heading}, {len(self.unchecked)} claims unchecked" if self.unchecked else self.heading
        )
        facts = [] if self.regressor is None else [reprlib.repr(self.regressor)]
        if not facts and not self.policy:
            facts.append("no policy")
        if self.policy_value is not None:
            facts.append(f"value {show(self.policy_value, 6)} of {show(self.optimal_value, 6)}")
        return f"<Result {verdict}: {', '.join([*facts, show(self.episodes, 4)])} episodes>"


class Violation(LsveeError):
    """A claim was false though its premises and good events held: a bug, or a false theorem.

    It is never bad luck, except under `strict`, where an excused or unchecked claim raises it too.
    `result` has the run up to that point, and `finding` the first claim at fault.
    """

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        assert result.failure is not None
        self.result, self.finding = result, result.failure

    def __str__(self) -> str:
        claim, first = self.result.claim(self.finding.claim), self.finding
        lines = [str(first), ": ".join(filter(None, (claim.source, claim.statement)))]
        if first.verdict != "violated":
            lines.append(f"Under strict, a claim that is {first.verdict} fails too.")
        others = [f for f in self.result.findings if f.verdict == "violated" and f is not first]
        if others:
            lines.append(f"Also violated: {', '.join(finding.claim for finding in others)}")
        return "\n".join([*lines, f"Replay: {self.result.replay}"])


class Refuted(AssumptionError):
    """A run's episodes contradict its bound on V*. `result` keeps its policy and lower bound."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        result, zeta = self.result, self.result.options.misspecification
        seen = (
            "a policy earned more than the survivors allow"
            if result.survivor_count != 0
            else "no regressor is left"
        )
        what = f"the data refute the class: after {result.episodes:,} episodes, {seen}."
        luck = f"this was bad luck, of probability at most δ = {result.options.delta}"
        if not result.options.algorithm.needs_class:
            return (
                f"after {result.episodes:,} episodes, a policy earned more than the bound on V*.\n"
                f"Either an assumption is false, as when observations are not Markov, or {luck}."
            )
        if result.upper_rests_on is None and result.certificate:
            other = ", or the environment does not follow its model" if result.stepped else ""
            return f"{what}\nBy the model the class is right, so {luck}{other}.\nTry another seed."
        meant = f"none is within {zeta} of Q*" if zeta else "Q* is not in it"
        if "assumption.deterministic" in result.options.upper_needs:
            meant += ", or moves are random (which --schedule betting allows)"
        advice = "Widen the class. A larger --misspecification may hide this, and leave the bound false."
        if result.assumptions.get(result.upper_rests_on or "") == "false":
            return f"{what}\nThe model gives the cause: {result.upper_rests_on} is false.\n{advice}\n{RACE}"
        return f"{what}\nEither {meant}, or {luck}.\n{advice}\n{RACE}"
