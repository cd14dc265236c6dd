"""Tests "with probability 1 − δ" over many seeded runs."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple, Unpack

from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.experiments.batch import read_runs, run_all
from lsvee_checked.experiments.binomial import ALPHA, lower_bound, runs_needed, upper_bound
from lsvee_checked.experiments.jobs import Setting, checked
from lsvee_checked.experiments.records import Record, magnitude
from lsvee_checked.numerals import as_fraction
from lsvee_checked.runs.options import OptionArguments, Options
from lsvee_checked.runs.recipes import ProblemSource, recipe_of
from lsvee_contracts.protocol import Shape

GUARANTEE, CONCLUSIONS, ANY_EVENT = "thm1.optimal", "any conclusion", "any good event"
FORMAT = 1
DEFAULT_RUNS = 200
_LISTED = 20


class Rate(NamedTuple):
    """How often one claim failed, against the probability that it was `allotted`.

    `seeds` are the runs that count against it: for a good event, those in which it failed first.
    `ever` also counts the runs in which it failed after another.
    """

    allotted: Fraction
    seeds: tuple[int, ...]
    ever: int
    upper_bound: float | None
    verdict: Literal["within", "exceeded", "too few runs", "never arose", "unchecked"]

    @property
    def failures(self) -> int:
        return len(self.seeds)

    def to_dict(self) -> dict[str, Any]:
        listed = {"allotted": str(self.allotted), "seeds": list(self.seeds[:_LISTED])}
        return {"failures": self.failures, **self._asdict(), **listed}


@dataclass(frozen=True)
class Audit:
    """Runs of one problem with consecutive seeds, and what they show."""

    problem: str
    shape: Shape
    options: Options
    records: tuple[Record, ...] = field(repr=False)

    @property
    def runs(self) -> int:
        return len(self.records)

    @property
    def failures(self) -> int:
        """The runs that returned no ε-optimal policy, nor one within a wider gap that they certified.

        For an algorithm with no proof here, they are those in which a claim of the whole run was false.
        """
        return next(iter(self.rates.values())).failures

    @property
    def failing(self) -> str:
        """What those runs have in common, in words."""
        if CONCLUSIONS in self.rates:
            return "with a false conclusion"
        return "outside their certified gap" if self.options.misspecification else "not ε-optimal"

    @property
    def failure_upper_bound(self) -> float:
        """On the probability of such a run: Clopper-Pearson, one-sided, 95%."""
        return upper_bound(self.failures, self.runs)

    @cached_property
    def rates(self) -> Mapping[str, Rate]:
        """For the guarantee, for the good events together, and for each of them by its id."""
        algorithm = self.options.algorithm
        events = algorithm.shares(self.shape) if algorithm.shares else {}
        delta = as_fraction(self.options.delta)
        own = self._own_events()
        apart = {claim.id for claim in self.options.own_claims()}  # conjectures are outside the union bound
        failed = {
            record.seed: ids
            for record in self.records
            if (ids := [id for id in record.failed_events.split() if id not in apart])
        }
        checked = {id for record in self.records for id in record.checked_events.split()}
        unchecked = skipped = {id for record in self.records for id in record.unchecked_events.split()}
        if self.violations:  # a violation ends its run, and the events that were still to come go unseen
            unchecked = {*events, *own}
        alarm = ALPHA / (len(events) + 2 * len(own) + 2)  # the tests share one chance of a false alarm

        def rate(allotted: Fraction, seeds: list[int], ever: int, seen: bool, missed: bool) -> Rate:
            upper = upper_bound(len(seeds), self.runs)
            known = Rate(allotted, tuple(seeds), ever, upper, "within")
            if lower_bound(len(seeds), self.runs, alarm) > allotted:
                return known._replace(verdict="exceeded")
            if missed or not seen:
                return known._replace(upper_bound=None, verdict="unchecked" if missed else "never arose")
            return known if upper <= allotted else known._replace(verdict="too few runs")

        if algorithm.shares:
            bad = [r.seed for r in self.records if not _kept_its_promise(r)]
            rates = {GUARANTEE: rate(delta, bad, len(bad), True, False)}
        else:
            bad = [
                r.seed for r in self.records if r.false_conclusions or r.refuted or r.outcome == "violated"
            ]
            missed = any(r.unchecked_conclusions for r in self.records)
            rates = {CONCLUSIONS: rate(delta, bad, len(bad), True, missed)}
        rates[ANY_EVENT] = rate(
            delta, list(failed), len(failed), bool(checked - apart), bool(unchecked - apart)
        )
        for id, share in events.items():
            first = [seed for seed, ids in failed.items() if ids[0] == id]
            ever = sum(id in ids for ids in failed.values())
            rates[id] = rate(share * delta, first, ever, id in checked, id in unchecked)
        for id, allotted in own.items():
            seeds = [record.seed for record in self.records if id in record.failed_events.split()]
            rates[id] = rate(allotted, seeds, len(seeds), id in checked, id in unchecked)
            if id in skipped:  # a call in which it went unchecked has no share in the sums
                rates[id] = rates[id]._replace(upper_bound=None, verdict="unchecked")
            elif underfunded := self._underfunded(id, alarm):
                rates |= {id: rates[id]._replace(verdict="exceeded"), **underfunded}
        return rates

    def _underfunded(self, id: str, alarm: float) -> dict[str, Rate]:
        """Find a group of calls in which a plain good event fails more often than their own shares allow.

        A group is a run's k-th call, or its calls whose shares have magnitude k. The event first fails there,
        with a share of at most t for the group, with probability at most t. The runs are independent, so the
        i-th smallest such share has a binomial bound. The weights of all those tests sum to at most 1.
        """
        groups = defaultdict[tuple[str, int], list[tuple[float, int]]](list)
        for record in self.records:
            if failure := dict(item.split("=") for item in record.first_failures.split()).get(id):
                call, share, total = map(float, failure.split(":"))
                k = magnitude(share)
                groups[f"in call {call:.0f}", int(call)].append((share, record.seed))
                groups[f"at shares of 2^-{k} to 2^{1 - k}", k].append((total, record.seed))
        for (where, k), failures in groups.items():
            for i, (share, _) in reversed(list(enumerate(sorted(failures), 1))):
                if lower_bound(i, self.runs, alarm / (2 * k * (k + 1) * i * (i + 1))) > share:
                    seeds = tuple(seed for allotted, seed in failures if allotted <= share)
                    upper = upper_bound(i, self.runs)
                    return {f"{id} {where}": Rate(Fraction(str(share)), seeds, i, upper, "exceeded")}
        return {}

    def _own_events(self) -> dict[str, Fraction]:
        """The plain good events, each with the most of δ that a run allotted it.

        No proof orders them, so each counts wherever it failed, first or not.
        """
        most = {id: Fraction(0) for id, claim in self.options.claims().items() if claim.share is not None}
        for id, _, allotted in (item.partition("=") for r in self.records for item in r.allotted.split()):
            most[id] = max(most.get(id, Fraction(0)), Fraction(allotted))
        return most

    @property
    def complete(self) -> bool:
        """Whether no run left a claim unchecked."""
        return all(record.complete for record in self.records)

    @property
    def heading(self) -> str:
        """The `verdict` for a reader."""
        partly = self.verdict != "failed" and not self.complete
        return f"{self.verdict}, and only partly checked" if partly else self.verdict

    @property
    def violations(self) -> tuple[Record, ...]:
        return tuple(record for record in self.records if record.outcome == "violated")

    @property
    def verdict(self) -> Literal["passed", "failed", "undecided"]:
        verdicts = {rate.verdict for rate in self.rates.values()}
        if self.violations or "exceeded" in verdicts or any(r.strict_failure for r in self.records):
            return "failed"
        return "undecided" if verdicts & {"too few runs", "unchecked"} else "passed"

    @property
    def runs_needed(self) -> int:
        """The fewest runs with which this audit could pass."""
        arisen = (rate for rate in self.rates.values() if rate.verdict != "never arose" and rate.allotted)
        return runs_needed(float(min(rate.allotted for rate in arisen)))

    def to_dict(self) -> dict[str, Any]:
        """What `lsvee audit --json` prints."""
        options = self.options
        return {
            "format": FORMAT,
            "verdict": self.verdict,
            "complete": self.complete,
            "problem": self.problem,
            "shape": self.shape._asdict(),
            "schedule": options.schedule,
            **{name: str(getattr(options, name)) for name in ("epsilon", "delta", "sample_scale")},
            "seed": options.seed,
            "runs": self.runs,
            "failures": self.failures,
            "failure_upper_bound": self.failure_upper_bound,
            "runs_needed": self.runs_needed,
            "outcomes": dict(sorted(Counter(record.outcome for record in self.records).items())),
            "assumed": self.records[0].assumed.split(),
            "guarantee_void": self.records[0].guarantee_void.split(),
            "rates": {id: rate.to_dict() for id, rate in self.rates.items()},
            "violations": [
                {"seed": record.seed, "message": record.message, "replay": record.replay}
                for record in self.violations[:_LISTED]
            ],
            "replay": self.records[0].replay,
        }

    def __repr__(self) -> str:
        return f"<Audit {self.heading}: {self.failures:,} of {self.runs:,} runs {self.failing}>"


def _kept_its_promise(record: Record) -> bool:
    """Tell whether the policy is within ε, or within a wider gap that the run certified."""
    certified = record.within_certificate and not record.guarantee_void
    return not record.refuted and bool(record.epsilon_optimal or certified)


def _require_an_end(record: Record) -> None:
    """Leaving out the long runs would bias every rate."""
    if record.outcome == "budget":
        raise BudgetError(f"in the run with seed {record.seed}: {record.message}")


def audit(
    problem: ProblemSource,
    runs: int = DEFAULT_RUNS,
    *,
    stepped: bool = False,
    jobs: int = 1,
    dask: str | None = None,
    results: str | os.PathLike[str] | None = None,
    on_progress: Callable[[int, int], None] | None = None,
    **options: Unpack[OptionArguments],
) -> Audit:
    """Run `problem` with the seeds `seed`, `seed` + 1, …, and hold each failure rate to its share of δ.

    `options` are those of `run`. The runs go to `jobs` processes, or to the Dask scheduler at the
    address `dask`. Each is appended to the file `results` as it ends, and the same call resumes from
    there. `on_progress` gets the number of runs done, and of all.
    """
    chosen, runs, recipe = Options.read(options), read_runs(runs), recipe_of(problem, stepped)
    task = checked(recipe.task(), chosen)
    if task.model is None or not chosen.contracts:
        lack = "the contracts are off" if task.model else f"{task.name!r} has no model"
        raise UsageError(f"an audit compares each run with the truth, and {lack}")
    chosen = chosen.for_units(task.units)
    setting = Setting(recipe, lambda: task, task.arguments, chosen)
    records = run_all([setting], runs, jobs, dask, results, on_progress, _require_an_end)
    return Audit(task.name, task.shape, chosen, records)
