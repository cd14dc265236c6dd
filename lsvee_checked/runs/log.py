"""What a session has come to so far, and the `Result` that says so."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from lsvee_checked.core.algorithm import Answer
from lsvee_checked.core.draws import CLAIMS as DRAW_CLAIMS
from lsvee_checked.core.monitor import Monitor
from lsvee_checked.core.run import Run
from lsvee_checked.core.scoreboard import Failure
from lsvee_checked.environments.task import Task
from lsvee_checked.numerals import as_fraction, sides
from lsvee_checked.runs.certificates import Review
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.policies import LearnedPolicy
from lsvee_checked.runs.replay import replay_command
from lsvee_checked.runs.result import Finding, Result
from lsvee_checked.settings import Status
from lsvee_contracts.attainable import attainable
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Kind
from lsvee_contracts.classes.survivors import Trellis

MOST_LISTED = 1000
"""Of a product's survivors, in a result."""


@dataclass
class Log:
    """The session fills in the last four fields as it goes. `greedy` is as in `LearnedPolicy`."""

    task: Task
    options: Options
    assumptions: dict[str, Status]
    learner: Run
    monitor: Monitor
    greedy: bool
    answer: Answer | None = None
    review: Review = field(default_factory=Review)
    stopped: str | None = None
    history: list[bool] = field(default_factory=list)
    """For each call by the user, whether it was a whole run."""

    def result(self, finished: bool) -> Result:
        task, learner, judge, truth = self.task, self.learner, self.monitor.judge, self.monitor.context.truth
        context, algorithm, answer = self.monitor.context, self.options.algorithm, self.answer or Answer()
        names, product, f = learner.regressors.names, learner.regressors.product, answer.regressor
        F: Any = answer.survivors if self.answer else learner.survivors
        members = F.in_order() if isinstance(F, Trellis) else F or ()
        listed = members if product is None else islice(members, MOST_LISTED)
        alive = truth.f_star_in(F) if truth and F is not None else None
        f_star = truth.f_star if truth and alive is None and task.shape.N else alive
        policy, tallies = answer.policy or f, judge.tallies(finished) if judge else {}
        counted = {**algorithm.functions, **context.calls} if algorithm.counts is None else algorithm.counts
        recursive = context.calls.get(algorithm.entry, 0) > len(self.history)
        uncounted = algorithm.free if recursive else {algorithm.entry, *algorithm.free}
        value = context.model.policy_value(policy) if truth and policy is not None else None
        claims = judge.board.claims if judge else {}
        common = *DRAW_CLAIMS, *algorithm.whole_run, *algorithm.assumptions(self.options)
        return Result(
            problem=task.name,
            shape=task.shape,
            options=self.options,
            regressor=None if f is None else names[f],
            factors=None if f is None or product is None else product.factor_names(f),
            survivors=tuple(names[g] for g in listed),
            survivor_count=None if F is None else F.size,
            f_star=None if f_star is None else names[f_star],
            f_star_survived=None if f_star is None or F is None else alive is not None,
            factors_left=None
            if product is None or F is None
            else tuple(tuple(level[i] for i in F.nodes(h)) for h, level in enumerate(product.factors)),
            optimal_value=as_fraction(truth.optimal_value) if truth else None,
            optimal_return=as_fraction(truth.optimal_return) if truth else None,
            attainable=attainable(truth) if truth else None,
            policy_value=None if value is None else as_fraction(value),
            episodes=context.episodes,
            iterations=context.iterations,
            calls={name: context.calls.get(name, 0) for name in counted if name not in uncounted},
            sample_sizes=learner.sample_sizes,
            claims=tallies,
            definitions={id: claim for id, claim in claims.items() if id not in CLAIMS},
            claimed_nothing=self.answer is not None and not _any_claimed(tallies, {c.id for c in common}),
            waived=judge.only_waived(self.options.waive) if judge else (),
            findings=tuple(map(self.finding, judge.board.failures.values())) if judge else (),
            stopped=self.stopped,
            policy=None if policy is None else LearnedPolicy(task, policy, self.greedy),
            units=task.units,
            **self.review._asdict(),
            assumptions=self.assumptions,
            uncalled=tuple(self.monitor.uncalled),
            replay=replay_command(task, self.options, self.history in ([], [True])),
            stepped=task.stepped,
            rests_on_model=task.rests_on_model,
        )

    def finding(self, failure: Failure) -> Finding:
        site, check, names = failure.site, failure.check, self.learner.regressors.names
        witness = check.witness
        measured, bound = (None, None) if check.measured is None else sides(check.measured, check.bound)
        if measured and measured == bound and measured.startswith("≈"):
            witness = witness or "the sides are rounded here, and were compared exactly"
        if failure.kind is Kind.PRECONDITION:
            blame = f"a precondition, which {site.caller or 'your call'} broke"
            if site.caller is None and self.history == [True]:
                blame = "a precondition of the whole run"
            witness = f"{blame}: {witness}" if witness else blame
        return Finding(
            failure.claim,
            failure.verdict,
            site.call,
            site.subroutine,
            None if site.path is None else tuple(self.task.actions[a] for a in site.path),
            tuple(names[f] for f in check.regressors),
            measured,
            check.relation,
            bound,
            witness,
            failure.because,
        )


def _any_claimed(tallies: dict[str, Any], common: set[str]) -> bool:
    """Tell whether any claim beyond those `common` to all algorithms applied and said something."""
    return any(
        t.held > t.vacuous or t.excused or t.violated or t.unchecked
        for id, t in tallies.items()
        if id not in common
    )
