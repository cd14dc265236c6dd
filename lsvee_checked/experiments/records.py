"""One flat row for each run: the same in Python, in JSON Lines and in CSV."""

from __future__ import annotations

import csv
import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Literal

from lsvee_checked.files import replacing
from lsvee_checked.runs.result import Result
from lsvee_contracts.claims.registry import Kind

FORMAT = 3
FORMATS = (1, 2, 3)
"""Those that can be read."""


@dataclass(frozen=True)
class Record:
    """One run. Lists of claims are ids with spaces between, and None is unknown or does not apply.

    The floats are for reading and plotting: `epsilon_optimal` was decided on the exact values.
    """

    run: int
    problem: str
    H: int
    K: int
    M: int
    N: int
    epsilon: float
    delta: float
    schedule: str
    sample_scale: float
    seed: int
    outcome: Literal["held", "open", "excused", "violated", "unchecked", "budget"]
    epsilon_optimal: bool | None
    optimal_value: float | None
    policy_value: float | None
    regressor: str | None
    episodes: int
    iterations: int
    td_elim_calls: int | None
    consensus_calls: int | None
    failed_events: str
    """In the order in which they first failed."""
    checked_events: str
    """Evaluated at least once, and not vacuously."""
    unchecked_events: str
    unchecked_claims: int
    """How many claims, of any kind, went unchecked at least once."""
    guarantee_void: str
    message: str | None
    """The violation, budget, loop cap or refutation that ended the run."""
    replay: str
    allotted: str = ""
    """For each plain good event ID=FRACTION: its shares of δ, summed over this run's calls."""
    uncalled: str = ""
    """The replaced subroutines that this run never called."""
    strict_failure: str | None = None
    """Under `strict`, the first claim that was excused or unchecked."""
    within_certificate: bool | None = None
    """Whether V* − V(π) ≤ U − Lo. Where a misspecification keeps that gap above ε, it is the promise."""
    lower: float | None = None
    upper: float | None = None
    """The certificate, rounded outwards."""
    assumed: str = ""
    unchecked_assumptions: str = ""
    """Those of the algorithm that were neither checked against a model nor assumed."""
    refuted: bool | None = None
    gap_open: bool | None = None
    own_algorithm: bool = False
    """Whether `schedule` is the name of a user's function."""
    calls: str = ""
    """NAME=COUNT for each of the algorithm's subroutines."""
    false_conclusions: str = ""
    """The claims that a whole run ensures, and that were false, excused or not."""
    unchecked_conclusions: bool = False
    """Whether one of those went unchecked, or none said anything."""
    class_upper: float | None = None
    class_gap: float | None = None
    has_policy: bool = False
    """In formats 1 and 2, only `regressor` tells."""
    shift: float | None = None
    scale: float | None = None
    """A value v is a return of v·scale − H·shift in the environment's own units."""
    first_failures: str = ""
    """ID=CALL:SHARE:SUM for each plain good event that failed: the first call in which it did, its share of δ
    there, and the sum of its shares of that `magnitude` over the run."""

    @property
    def complete(self) -> bool:
        """Whether every claim that applied was evaluated."""
        return not self.unchecked_claims and self.outcome != "unchecked"

    @property
    def finished(self) -> bool:
        """Whether the run returned a policy, and was not refuted."""
        answered = self.has_policy or self.regressor is not None
        return self.outcome not in ("violated", "budget") and answered and not self.refuted


def record_of(run: int, result: Result, out_of_budget: str | None, replay: str) -> Record:
    options, failure = result.options, result.failure
    events = {id: tally for id, tally in result.claims.items() if result.claim(id).kind is Kind.EVENT}
    promised = [result.claims[id] for id in options.algorithm.conclusions if id in result.claims]
    violations = (str(finding) for finding in result.findings if finding.verdict == "violated")
    return Record(
        run,
        result.problem,
        *result.shape,
        epsilon=float(options.epsilon),
        delta=float(options.delta),
        schedule=options.schedule,
        sample_scale=float(options.sample_scale),
        seed=options.seed,
        outcome="budget" if out_of_budget else result.outcome,
        epsilon_optimal=result.epsilon_optimal,
        optimal_value=None if result.optimal_value is None else float(result.optimal_value),
        policy_value=None if result.policy_value is None else float(result.policy_value),
        regressor=result.regressor,
        episodes=result.episodes,
        iterations=result.iterations,
        td_elim_calls=result.calls.get("td_elim"),
        consensus_calls=result.calls.get("consensus"),
        failed_events=" ".join(finding.claim for finding in result.findings if finding.claim in events),
        checked_events=" ".join(id for id, t in events.items() if t.held + t.excused > t.vacuous),
        unchecked_events=" ".join(id for id, tally in events.items() if tally.unchecked),
        unchecked_claims=len(result.unchecked),
        guarantee_void=" ".join(result.guarantee_void),
        message=out_of_budget
        or next(violations, "the data refute the class" if result.refuted else result.stopped),
        replay=replay,
        allotted=" ".join(f"{id}={tally.allotted}" for id, tally in events.items() if tally.allotted),
        uncalled=" ".join(result.uncalled),
        strict_failure=str(failure) if failure and failure.verdict != "violated" else None,
        within_certificate=_within_certificate(result),
        lower=result.certificate and _rounded(result.certificate[0], towards=0),
        upper=result.certificate and _rounded(result.certificate[1], towards=1),
        class_upper=None if result.class_upper is None else _rounded(result.class_upper, towards=1),
        class_gap=None if result.class_gap is None else _rounded(result.class_gap, towards=1),
        has_policy=result.policy is not None,
        shift=float(result.units.shift),
        scale=float(result.units.scale),
        assumed=" ".join(result.assumed),
        unchecked_assumptions=" ".join(id for id, s in result.assumptions.items() if s == "unchecked"),
        refuted=result.refuted,
        gap_open=result.gap_open,
        unchecked_conclusions=any(t.unchecked for t in promised)
        or all(t.held + t.excused + t.violated == t.vacuous for t in promised),
        own_algorithm=options.own_algorithm is not None,
        calls=" ".join(f"{name}={n}" for name, n in result.calls.items()),
        false_conclusions=" ".join(
            dict.fromkeys(f.claim for f in result.findings if f.claim in options.algorithm.conclusions)
        ),
        first_failures=" ".join(_first_failures(result)),
    )


def magnitude(share: float) -> int:
    """The k for which 2^-k ≤ share < 2^(1 − k). It is at least 1."""
    return max(1, 1 - math.frexp(share)[1])


def _first_failures(result: Result) -> Iterator[str]:
    for id, call in {finding.claim: finding.call for finding in reversed(result.findings)}.items():
        if shares := result.claims[id].by_call:
            alike = (share for share in shares.values() if magnitude(share) == magnitude(shares[call]))
            yield f"{id}={call}:{shares[call]}:{math.fsum(alike)}"


def _rounded(bound: Fraction, towards: int) -> float:
    nearest = float(bound)
    falls_short = abs(towards - Fraction(nearest)) > abs(towards - bound)
    return math.nextafter(nearest, towards) if falls_short else nearest


def _within_certificate(result: Result) -> bool | None:
    if result.certificate is None or result.optimal_value is None or result.policy_value is None:
        return None
    lower, upper = result.certificate
    return result.optimal_value - result.policy_value <= upper - lower


def _cell(value: object) -> object:
    """A name that a spreadsheet would take for a formula gets the quote that makes it text."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r\n")) else value


def write_csv(records: Iterable[Record], path: str | os.PathLike[str]) -> None:
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(["format", *(column.name for column in fields(Record))])
        writer.writerows([FORMAT, *map(_cell, vars(record).values())] for record in records)
