"""One search: Hypothesis runs a strategy of cases under the climbing backend, and shrinks what breaks."""

from __future__ import annotations

import gc
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

import hypothesis
from hypothesis import HealthCheck, Phase, configuration
from hypothesis.strategies import SearchStrategy

from lsvee_checked.errors import AssumptionError, LsveeError, UsageError
from lsvee_checked.verification.falsify.cases import MAX_DRAWS, Case, Deviations
from lsvee_checked.verification.falsify.choices import Choice
from lsvee_checked.verification.falsify.climb import BACKEND, STARTS, Climb, Values, climbing
from lsvee_checked.verification.falsify.generate.sizes import Sizes
from lsvee_checked.verification.falsify.judging import CaseVerdict
from lsvee_contracts.claims.registry import Claim, Kind

Made = Mapping[Choice, int]
WORK_PER_EXAMPLE = 1_000
_DRAWING_WORK, _SHRINKING_WORK = 200, 150_000
"""The work of drawing a case, and the budget for shrinking one, in the units of `CaseRun.work`."""
_SMALL = 60
"""A case is small if H + K + M + N and its number of observations sum to at most this."""
_SIZES = re.compile(r"[HKMNX]|rival \d|one for each")
_MOST_TOO_LONG, _ALWAYS_CRASHES = 5, 12


class _Found(Exception):
    """Makes Hypothesis shrink the case."""


class _Stop(BaseException):
    """Ends a run of Hypothesis, which would take an `Exception` for a failure to shrink."""


class Example(NamedTuple):
    """A case that `tool` found. `values` has its choices by the backend's keys, and `made` by `Choice`."""

    verdict: CaseVerdict
    theorems_only: bool
    tool: str
    values: Values
    made: Made


@dataclass
class SearchTally:
    """What the examples showed about one claim. `blockers` are other claims whose violation ended one."""

    statuses: Counter[str] = field(default_factory=Counter)
    blockers: Counter[str] = field(default_factory=Counter)
    closest: float | None = None


def _key(case: Case) -> int:
    sampling = case.deviations, case.seed, case.grouped, case.whole
    return hash((case.problem, case.epsilon, case.delta, case.calls, sampling))


@dataclass
class Search:
    """Looks for cases that break any of the `claims`, and steers towards the bounds of the `subjects`.

    After a case that departs from the pseudocode, it goes on with `theorems_only` to see what is lost.
    """

    cases: Callable[[Sequence[Choice] | None], SearchStrategy[tuple[Case, Made]]]
    judge: Callable[[Case, bool], CaseVerdict]
    claims: Mapping[str, Claim]
    subjects: Sequence[str]
    budget: int
    work_left: float
    seed: str
    theorems_only: bool = False
    first_only: bool = False
    """Stop at the first case that breaks anything."""
    examples: int = 0
    """How many distinct cases were judged."""
    too_long: int = 0
    tallies: dict[str, SearchTally] = field(default_factory=lambda: defaultdict(SearchTally))
    found: dict[str, Example] = field(default_factory=dict)
    """For each claim that was broken, the least costly example."""
    typical: int = 0
    failed_events: Counter[str] = field(default_factory=Counter)
    """The good events that failed in the `typical` examples, whose samples were their expectations."""
    called: set[str] = field(default_factory=set)
    """The replacements that have run."""
    notes: Counter[str] = field(default_factory=Counter)
    crashes: list[LsveeError] = field(default_factory=list)
    unchecked: str = ""
    solver: str = ""
    """The solvers' answer in words, if they were asked."""
    wanted: Callable[[Case], bool] = bool
    """A filter on the cases to judge."""
    _climb: Climb | None = None

    def run(self, solved: Iterable[Case] = (), starts: Sequence[Values] = ()) -> None:
        """Try the cases that z3 has `solved` for, and then let Hypothesis go on, from the `starts`."""
        for case in solved:
            self.try_case(case, "z3")
            if self._done:
                return
        seen: dict[int, list[tuple[str, float]]] = {}

        def test(case: Case, made: Made) -> None:
            self._climb = climbing() or self._climb
            self.work_left -= _DRAWING_WORK
            if (key := _key(case)) not in seen:
                stage, values = (self._climb.stage, self._climb.example.values) if self._climb else ("", {})
                seen[key] = (
                    self.try_case(case, stage or "hypothesis", values, made) if self.wanted(case) else []
                )
            if self._climb:  # `hypothesis.target` would do, at a cost that grows with the labels
                self._climb.example.scores.update(seen[key])
            if self._done:
                raise _Stop

        self._drive(None, test, starts, 5 * self.budget + 50)

    def shrunk(self, claim: str) -> Example:
        """Shrink the example. Then search for one with fewer regressors, or as many and smaller sizes."""
        best = self.found[claim]
        if _size(best.verdict.run.case) > _SMALL:  # shrinking cannot pick one regressor out of a thousand
            best = self._smaller(claim, best, self.budget * WORK_PER_EXAMPLE) or best
        while smaller := self._smaller(claim, best := self._shrink(claim, best), _SHRINKING_WORK):
            best = smaller
        return best

    def _smaller(self, claim: str, found: Example, work: float) -> Example | None:
        """Search again among small cases, first with one of the example's rivals or sizes cut."""
        again = Search(
            self.cases,
            self.judge,
            self.claims,
            [claim],
            10 * self.budget,
            work,
            self.seed,
            found.theorems_only,
        )
        limit = found.verdict.run.case.problem.shape.N, _size(found.verdict.run.case)
        again.wanted = lambda case: _size(case) <= _SMALL and (case.problem.shape.N, _size(case)) < limit
        sizes = {
            (choice.label, 1): answer
            for choice, answer in found.made.items()
            if _SIZES.fullmatch(choice.name)
        }
        if work and (cut := [{**sizes, key: 0} for key, answer in sizes.items() if answer]):
            again.run((), [*({**found.values, **smaller} for smaller in cut), *cut * (100 // len(cut))])
        return again.found.get(claim)

    def _shrink(self, claim: str, best: Example) -> Example:
        """Let Hypothesis shrink the example. Its choices keep their places, so that each can move alone."""
        work, breaks = 0, dict[int, bool]()

        def test(case: Case, made: Made) -> None:
            nonlocal best, work
            if (work := work + 100 + 20 * _size(case)) > _SHRINKING_WORK:
                raise _Stop
            if (key := _key(case)) not in breaks:
                breaks[key] = False
                with suppress(AssumptionError):
                    verdict = self.judge(case, best.theorems_only)
                    breaks[key], work = claim in verdict.broken, work + verdict.work
                    if breaks[key] and _size(case) <= _size(best.verdict.run.case):
                        values = {**best.values, **{(choice.label, 1): a for choice, a in made.items()}}
                        best = best._replace(verdict=verdict, values=values, made=made)
            if breaks[key]:
                raise _Found

        if best.values:
            layout = [choice for choice, answer in best.made.items() if answer]
            sizes = [(choice.label, 1) for choice in layout if choice.name in Sizes._fields]
            smaller = [
                {**best.values, **{key: min(best.values[key], most) for key in sizes}} for most in (1, 2, 5)
            ]
            self._drive(layout, test, [*smaller, best.values], 5)  # large cases are slow to shrink
        return best

    def _drive(
        self,
        layout: Sequence[Choice] | None,
        test: Callable[[Case, Made], None],
        starts: Sequence[Values],
        count: int,
    ) -> None:
        @hypothesis.seed(self.seed)
        @hypothesis.settings(
            hypothesis.settings.get_profile("default"),
            backend=BACKEND,
            max_examples=count,
            phases=(Phase.generate, Phase.shrink),
            database=None,
            deadline=None,
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(self.cases(layout))
        def tested(drawn: tuple[Case, Made]) -> None:
            try:
                test(*drawn)
            except _Found:
                raise
            except Exception as error:
                raise _Stop from error

        home, token = (
            configuration.storage_directory(intent_to_write=False).home_directory,
            STARTS.set(starts),
        )
        with tempfile.TemporaryDirectory() as scratch:  # or Hypothesis leaves a cache in the working folder
            configuration.set_hypothesis_home_dir(scratch)
            gc.freeze()  # or a tenth of the time goes to scanning the modules
            try:
                tested()
            except (_Stop, _Found) as stop:
                if stop.__cause__:
                    raise stop.__cause__ from stop.__cause__.__cause__
            except hypothesis.errors.HypothesisException as error:
                raise UsageError(f"the strategy of problems failed: {error}") from error
            finally:
                configuration.set_hypothesis_home_dir(home)
                STARTS.reset(token)
                gc.unfreeze()

    def is_pseudocode(self, id: str) -> bool:
        return id in self.claims and self.claims[id].kind is Kind.PSEUDOCODE

    def best_values(self) -> list[Values]:
        """List where a search with nearly the same constants should start."""
        climbers = sorted(self._climb.best.values(), key=lambda c: -c.score) if self._climb else []
        best = [c.example.values for c in climbers if c.target.startswith("climb") and c.score < 0][:4]
        # A case that broke one value may say nothing at the next, so some of its choices are made afresh.
        found, rng = [example.values for example in self.found.values() if example.values], Random(self.seed)
        near = [
            {k: v for k, v in values.items() if rng.random() > 0.15}
            for values in found[:1] * (self.budget // 3)
        ]
        return found + best + near

    @property
    def always_crashes(self) -> bool:
        return len(self.crashes) == self.examples >= min(self.budget, _ALWAYS_CRASHES)

    @property
    def _done(self) -> bool:
        spent = self.examples >= self.budget or self.work_left <= 0
        if spent or self.too_long >= _MOST_TOO_LONG or self.always_crashes:
            return True
        if self.first_only:
            return bool(self.found)
        settled = (s in self.found or (self.theorems_only and self.is_pseudocode(s)) for s in self.subjects)
        return all(settled) and not all(map(self.is_pseudocode, self.found))

    def try_case(
        self, case: Case, tool: str, values: Values | None = None, made: Made | None = None
    ) -> list[tuple[str, float]]:
        """Judge a new case, and return its targets."""
        while True:
            try:
                verdict = self.judge(case, self.theorems_only)
            except AssumptionError:  # one of the user's own, which the generator does not know
                return []
            self.work_left -= verdict.work
            for claim in verdict.broken:
                if claim not in self.found or verdict.run.work < self.found[claim].verdict.run.work:
                    self.found[claim] = Example(verdict, self.theorems_only, tool, values or {}, made or {})
            if self.first_only or self.theorems_only or not any(map(self.is_pseudocode, verdict.broken)):
                break
            self.theorems_only = True
        if verdict.too_long and case.max_draws < MAX_DRAWS:  # it was only worth a short try
            return []
        self._count(case, verdict)
        return list(verdict.targets())

    def _count(self, case: Case, verdict: CaseVerdict) -> None:
        self.examples += 1
        self.too_long += verdict.too_long
        self.crashes += [verdict.crash] if verdict.crash else []
        self.called |= verdict.run.session.options.replace.keys() - verdict.uncalled
        self.notes.update(verdict.notes)
        self.unchecked = verdict.unchecked or self.unchecked
        false = verdict.false_premises
        events = [id for id in false if id == "delta.earned" or verdict.run.claims[id].kind is Kind.EVENT]
        if case.deviations == Deviations() and case.seed is None and len(events) == len(false):
            self.typical += 1
            self.failed_events.update(events[:1])
        for subject in self.subjects:
            tally = self.tallies[subject]
            if subject in verdict.broken:
                tally.statuses["met"] += 1
            elif verdict.broken:
                tally.blockers[next(iter(verdict.broken))] += 1
            elif outcome := verdict.outcomes.get(subject):
                tally.statuses[outcome.status] += 1
                if outcome.share is not None:
                    tally.closest = max(outcome.share, tally.closest or 0.0)


def _size(case: Case) -> int:
    return sum(case.problem.shape) + len(case.problem.observations)
