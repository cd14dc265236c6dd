"""How close a case came to breaking a claim that has no bound of its own.

Each is the share of its threshold that the pseudocode's statistic took, in the first sample of the case.
"""

from __future__ import annotations

from collections.abc import Callable

from lsvee_checked.verification.falsify import edges
from lsvee_checked.verification.falsify.cases import Counts, training_for
from lsvee_checked.verification.falsify.running import CaseRun
from lsvee_contracts.exact import ZERO, Num


def _first_sample(run: CaseRun, experiment: str) -> Counts:
    drawn = run.adversary.drawn
    return next((drawn[request][0] for request in drawn if request.experiment == experiment), {})


def _share(used: Num, threshold: Num | None) -> float | None:
    return float(used) / float(threshold) if threshold is not None and float(threshold) > 0 else None


def _survival(run: CaseRun) -> float | None:
    """How much of the margin f* needed."""
    case, call, counts, truth = run.case, run.calls[0], _first_sample(run, "explore"), run.session.truth
    F = run.regressors(call)
    if not counts or not truth or truth.f_star not in F:
        return None
    assert truth.f_star is not None
    rows = call.children or [[ZERO] * len(F)] * case.problem.shape.K
    children = [dict(zip(F, row, strict=True)) for row in rows]
    risks = {f: edges.mean(counts, edges.losses(case.problem, counts, f, children)) for f in F}
    margin = training_for(run.session.schedule, case.epsilon, case.delta, call).margin
    return _share(risks[truth.f_star] - min(risks.values()), margin)


def _agreement(run: CaseRun) -> float | None:
    """How much of ε_test the estimates needed."""
    call, counts = run.calls[0], _first_sample(run, "observe")
    if not counts or call.subroutine != "consensus":
        return None
    statistics = edges.estimates(run.case.problem, counts, run.regressors(call), ZERO)
    estimates = [edges.mean(counts, statistic.values) for statistic in statistics.estimates]
    return _share(max(estimates) - min(estimates), call.epsilon_test)


def _passing(run: CaseRun) -> float | None:
    """How much of ε_demand a good policy needed."""
    case, call, counts, truth = run.case, run.calls[0], _first_sample(run, "rollout"), run.session.truth
    if not counts or not truth or call.v_star_estimate is None:
        return None
    if 4 * (truth.v_star[0] - truth.policy_value(run.regressors(call)[0])) > case.epsilon:
        return None
    demand = run.session.schedule.exploring(case.epsilon, case.delta / 2).epsilon_demand
    return _share(abs(edges.mean(counts, edges.returns(counts)) - call.v_star_estimate), demand)


CLOSENESS: dict[str, Callable[[CaseRun], float | None]] = {
    "thm3.survival": _survival,
    "tight.survival": _survival,
    "thm4.complete": _agreement,
    "lemma7": _passing,
}
