"""Each call's good events as functions of its sample, to find their edges. Verdicts are the monitor's."""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter

from lsvee_checked.verification.falsify.cases import Counts, Outcome
from lsvee_checked.verification.falsify.samples import Events, Law, mean
from lsvee_contracts.claims import adaptive, exploration, td_elim, tight
from lsvee_contracts.claims.consensus import thm4_estimation
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.exact import Num, Q
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Estimates, Survivors
from lsvee_contracts.schedules.base import Training
from lsvee_contracts.truth import Truth


def values_in(problem: Problem, weights: Law | Counts, F: Survivors) -> dict[int, Q]:
    """V^f under a law, or V̂^f in a sample."""

    def value(f: int) -> Q:
        return mean(weights, lambda outcome: max(problem.table[int(outcome[0])][f]))

    return {f: value(f) for f in F}


def losses(problem: Problem, law: Law, f: int, children: Sequence[Estimates]) -> dict[Outcome, Q]:
    """The squared TD error of f at each outcome."""
    return {(x, a, r): (problem.table[int(x)][f][int(a)] - children[int(a)][f] - r) ** 2 for x, a, r in law}


def estimation_events(problem: Problem, law: Law, F: Survivors, radius: Num) -> Events:
    values = values_in(problem, law, F)
    return lambda counts: [thm4_estimation(values_in(problem, counts, F), values, radius)]


def training_events(
    truth: Truth, schedule: str, law: Law, F: Survivors, children: Sequence[Estimates], training: Training
) -> Events:
    problem, phi, rate = truth.problem, training.phi, training.log_term / training.n
    radius = td_elim.estimation_radius(phi) if schedule == "paper" else 1 if schedule == "adaptive" else phi
    estimation = estimation_events(problem, law, F, radius)
    if truth.f_star is None or truth.f_star not in F:
        return estimation
    star = losses(problem, law, truth.f_star, children)

    def risk_events(f: int) -> Events:
        own = losses(problem, law, f, children)
        y = {outcome: own[outcome] - star[outcome] for outcome in law}.__getitem__
        if schedule == "paper":
            excess = mean(law, y)
            variance = mean(law, lambda outcome: (y(outcome) - excess) ** 2)
            return lambda counts: [td_elim.lemma2_event(excess, variance, mean(counts, y), rate)]
        error = mean(law, own.__getitem__) - _reward_variance(law)
        return lambda counts: [
            tight.survival_event(mean(counts, y), phi * phi, rate),
            tight.error_event(error, mean(counts, y), phi * phi, rate),
        ]

    parts = [estimation, *(risk_events(f) for f in F if f != truth.f_star)]
    return lambda counts: [check for part in parts for check in part(counts)]


def _reward_variance(law: Law) -> Q:
    """E[Var(r | x, a)]: the part of a risk that no regressor can remove."""
    means = {
        cell: mean({outcome: p for outcome, p in law.items() if outcome[:2] == cell}, itemgetter(2))
        for cell in {outcome[:2] for outcome in law}
    }
    return mean(law, lambda outcome: (outcome[2] - means[outcome[:2]]) ** 2)


def return_events(schedule: str, law: Law, epsilon: Q, radius: Num) -> Events:
    """Of a rollout. `radius` is that of the certificate, under `adaptive`."""
    value = mean(law, itemgetter(-1))

    def events(counts: Counts) -> list[Check]:
        estimate = mean(counts, itemgetter(-1))
        if schedule == "adaptive":  # its event is one-sided; the mirror image keeps bad luck as small
            return [adaptive.return_event(*sides, radius) for sides in ((estimate, value), (value, estimate))]
        event = exploration.thm6_event if schedule == "paper" else tight.policy_event
        return [event(estimate, value, epsilon)]

    return events
