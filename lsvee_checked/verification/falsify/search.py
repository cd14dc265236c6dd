"""One Hypothesis search: generate, climb towards the bound, and shrink what breaks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase
from hypothesis.errors import Flaky
from hypothesis.stateful import run_state_machine_as_test

from lsvee_checked.errors import UsageError
from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.cases import Case
from lsvee_checked.verification.falsify.catalogue import STATEFUL, Property
from lsvee_checked.verification.falsify.conjectures import Conjecture
from lsvee_checked.verification.falsify.machine import Interleaving
from lsvee_checked.verification.falsify.strategies.calls import styled_cases
from lsvee_checked.verification.falsify.trial import Trial, Variant
from lsvee_checked.verification.falsify.verdicts import Verdict, judge

_SETTINGS = hypothesis.settings(
    hypothesis.settings.get_profile("default"),
    stateful_step_count=9,  # the first draws the problem
    phases=(Phase.generate, Phase.target, Phase.shrink),
    database=None,
    deadline=None,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
    verbosity=hypothesis.Verbosity.quiet,
)
_SHRINKING_WORK = 20_000
"""In samples drawn, with ten more for each case. Counted and not timed, so that a seed fixes the result."""


class _Found(Exception):
    """Makes Hypothesis shrink the case."""


class _Enough(BaseException):
    """Ends the search or the shrinking. Hypothesis would take an `Exception` for another failure."""


def _rounds() -> Iterator[int]:
    """Examples for each restart, in Luby's sequence 1, 1, 2, 1, 1, 2, 4, …

    One long run would soon be spending nearly every example on variations of earlier ones.
    """
    u = v = 1
    while True:
        yield 24 * v
        u, v = (u + 1, 1) if u & -u == v else (u, 2 * v)


@dataclass
class Search:
    """Looks for a case that breaks one of the `wanted`. The counts stop at the first that does."""

    subject: Property | Conjecture
    wanted: Container[str]
    budget: int
    examples: int = 0
    """Distinct ones."""
    met: int = 0
    too_long: int = 0
    closest: float | None = None
    blockers: Counter[str] = field(default_factory=Counter)
    """The other claims whose violation ended a case first."""
    found: tuple[Case, Verdict] | None = None
    _work: int = 0
    _seen: set[int] = field(default_factory=set)

    def run(self, options: Options, variant: Variant) -> None:
        try:
            for turn, size in enumerate(_rounds()):
                self._round(options, variant, f"{options.seed} {self.subject.id} {turn}", size)
        except (_Found, _Enough):  # from Python 3.12, `suppress` would also swallow the group that is Flaky
            pass
        except Flaky:
            raise UsageError(
                "the same case gave two results. Your functions must depend only on their arguments"
            ) from None

    def _round(self, options: Options, variant: Variant, seed: str, size: int) -> None:
        subject, seeded = self.subject, hypothesis.seed(seed)
        settings = hypothesis.settings(_SETTINGS, max_examples=size)
        if isinstance(subject, Conjecture):
            strategy = styled_cases(subject.subroutine, options, "past" if subject.without else "edges")
        elif subject.scene == STATEFUL:
            machine: Any = seeded(lambda: Interleaving(subject, options, variant, self._observe))
            run_state_machine_as_test(machine, settings=settings)
            return
        else:
            strategy = styled_cases(subject.scene, options, subject.style)

        @seeded
        @settings
        @hypothesis.given(strategy)
        def test(case: Case) -> None:
            trial = Trial(case, variant)
            self._observe(trial, judge(trial, subject))

        test()

    def _observe(self, trial: Trial, verdict: Verdict) -> None:
        refutes = verdict.broken is not None and verdict.broken in self.wanted
        if self.found:
            self._work += 10 + trial.adversary.tally.total()
            if self._work > _SHRINKING_WORK:
                raise _Enough
        else:
            self._count(trial, verdict, refutes)
        if refutes:
            self.found = trial.record(), verdict  # the shrinker tries only smaller ones, so the last is least
            raise _Found
        if not self.found and self.examples >= self.budget:
            raise _Enough
        if verdict.score is not None:
            hypothesis.target(verdict.score)

    def _count(self, trial: Trial, verdict: Verdict, refutes: bool) -> None:
        case = trial.case
        key = hash((case.problem, case.epsilon, case.delta, case.tilts, case.seed, *trial.steps))
        if key in self._seen:
            return
        self._seen.add(key)
        self.examples += 1
        self.met += verdict.met or refutes
        self.too_long += verdict.too_long
        if verdict.share is not None:
            self.closest = max(verdict.share, self.closest or 0.0)
        if verdict.broken and not refutes:
            self.blockers[verdict.broken] += 1
