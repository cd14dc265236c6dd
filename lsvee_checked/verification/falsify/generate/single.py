"""One CONSENSUS or TD-ELIM, with φ, n and the thresholds free, and on the edge of its premises."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from lsvee_checked.environments.rounding import clipped
from lsvee_checked.learner.context import schedule_for
from lsvee_checked.verification.falsify import edges
from lsvee_checked.verification.falsify.cases import (
    Case,
    Deviations,
    Estimates,
    PlannedCall,
    Request,
    margin_at,
    short,
    training_for,
)
from lsvee_checked.verification.falsify.choices import Choices
from lsvee_checked.verification.falsify.generate.common import (
    NUDGE,
    Domain,
    draw_delta,
    draw_deviations,
    draw_regressors,
)
from lsvee_checked.verification.falsify.generate.problems import CROWD, STAR, ProblemKind, Source
from lsvee_checked.verification.falsify.generate.rivals import Thresholds
from lsvee_checked.verification.falsify.generate.sizes import SINGLE, Sizes
from lsvee_checked.verification.falsify.products import factor_of
from lsvee_checked.verification.falsify.samples import apportion, chances_of
from lsvee_contracts.exact import ONE, ZERO, Q, ceil
from lsvee_contracts.protocol import Row
from lsvee_contracts.truth import Truth


def _phi(choose: Choices) -> Q:
    return choose.number("phi", 1e-6, 0.99, Q(1, 100), Q(1, 100), Q(1, 1000), Q(1, 10), Q(1, 4), Q(1, 10**12))


def _n(choose: Choices, needed: int, false_premise: str) -> int | None:
    """Choose a sample size, or None for the schedule's. A round one lets a sample lie on an edge."""
    if false_premise == "samples":
        return ceil(
            needed * choose.number("n shrinks", 1e-6, 1, Q(1, 4), Q(1, 64), Q(1, 10**4), Q(1, 10**30))
        )
    zeros = choose.pick("n grows", None, None, None, 0, 1, 6)
    return (
        None
        if zeros is None
        else max(needed, ceil(10 ** (len(str(needed)) + zeros) * choose.number("n", 0.1, 10, 1)))
    )


def _spread(values: Collection[Q]) -> Q:
    return max(values) - min(values)


def consensus_case(choose: Choices, domain: Domain) -> Case:
    options, false_premise = domain.options, domain.premise_to_break(choose, "event", "samples", "threshold")
    source = domain.source(
        choose,
        SINGLE,
        ProblemKind((0, 0, -1, None), untrained=True, likeliest=Sizes(H=1, K=1, M=1, N=0, X=2)),
    )
    phi, delta = _phi(choose), draw_delta(choose)
    deviations = draw_deviations(choose, false_premise, "observe")
    apart = float(phi * choose.number("apart", 1 / 4, 1000, 8, 8, 8, 2, 1, 100))
    problem = source.problem(
        Thresholds(float(phi) ** 2, lambda eta: apart, phi), choose.pick("gap", ZERO, Q(1, 4), phi)
    )
    case = domain.case(problem, options.epsilon, delta, deviations)
    schedule, F = case.plan(), draw_regressors(choose, source)
    n = _n(choose, schedule.any_testing(ZERO, phi, delta).n, false_premise)
    request = Request("observe", n or schedule.any_testing(ZERO, phi, delta).n, source.path)
    chances, everyone = chances_of(problem, request), F or range(source.shape.N)
    statistics = edges.estimates(problem, chances, everyone, phi)
    counts = apportion(edges.deviated(chances, request.n, deviations.of(request), statistics), request.n)
    true = _spread([edges.mean(chances, s.values) for s in statistics.estimates])
    seen = sorted(edges.mean(counts, s.values) for s in statistics.estimates)
    without_an_end = seen[-2:][0] - seen[0], seen[-1] - seen[:2][-1]
    thresholds = {  # on the edge of the decision, and of each half of Theorem 4
        "tie": seen[-1] - seen[0],
        "complete": true + 2 * phi,
        "sound": true - 2 * phi,
        "all but one": max((gap for gap in without_an_end if gap < seen[-1] - seen[0]), default=ZERO),
        "near": (seen[-1] - seen[0]) * choose.number("threshold ratio", 1 / 4, 4, Q(3, 4), Q(3, 2)),
    }
    epsilon_test = thresholds[choose.pick("threshold", "tie", "tie", "complete", "sound", *thresholds)]
    epsilon_test = max(
        ZERO if false_premise == "threshold" else 2 * phi,
        epsilon_test + phi * choose.around("nudge", -2, 2, 0, -Q(1, 100), -NUDGE, 0, 0, NUDGE),
    )
    call = PlannedCall("consensus", source.path, F, phi, n, epsilon_test)
    return replace(case, calls=(call,))


def td_elim_case(choose: Choices, domain: Domain) -> Case:
    options = domain.options
    false_premise = domain.premise_to_break(choose, "event", "estimates", "tau1", "f*", "samples")
    source = domain.source(choose, SINGLE, ProblemKind((0, 0, 0, -2, -2, -1, None)))
    (H, K, _, N), path = source.shape, source.path
    phi, delta = _phi(choose), draw_delta(choose)
    deviations = draw_deviations(choose, false_premise, "explore")
    schedule = schedule_for(options.schedule, source.shape, options)
    n = _n(choose, schedule.any_training(phi, delta, None).n, false_premise)
    call = PlannedCall("td_elim", path, phi=phi, n=n)

    inner = len(path) < H - 1
    errors = (
        _child_errors(choose, source, phi, false_premise)
        if inner
        else dict.fromkeys(source.roles, (ZERO,) * K)
    )
    star = next(f for f, role in source.roles.items() if role == STAR)
    allowed = float(training_for(schedule, options.epsilon, delta, call).margin)
    allowed += float(sum(error * error for error in errors[star])) / K
    gap = choose.pick("gap", ZERO, Q(1, 4), None, None, ONE)
    if gap is None:  # the widest that a survivor can overlook
        ratio = choose.number("gap ratio", 1 / 64, 16, Q(99, 100), Q(1, 2))
        gap = short(min(0.5, float(ratio) * math.sqrt(2 * K * allowed)))
    tau = float(phi * choose.number("children apart", 1 / 4, 1000, 10, 1, 100))
    thresholds = Thresholds(allowed, lambda eta: tau, phi)
    problem = source.problem(thresholds, gap, errors)
    by_factor = {factor_of(problem, f, len(path) + 1): errors[f] for f in (*errors, star)}
    errors = {f: by_factor[factor_of(problem, f, len(path) + 1)] for f in errors}

    F = draw_regressors(choose, source)
    if false_premise == "f*":
        F = tuple(f for f in F or range(N) if f != star) or F
    everyone, truth = F or tuple(range(N)), Truth(problem)
    values: list[Estimates] = [
        truth.predicted(child, everyone) for child in problem.children[problem.state_at(path)]
    ] or [dict.fromkeys(everyone, ZERO)] * K
    children = [{f: clipped(true[f] + errors[f][a]) for f in everyone} for a, true in enumerate(values)]
    slack = (ZERO, Q(1, 2), 1 - NUDGE) if false_premise == "tau1" else (ONE, ONE, Q(2))
    call = replace(
        call,
        F=F,
        tau1=choose.pick("tau1", *slack) * max(_spread([true[f] for f in everyone]) for true in values),
        children=tuple(tuple(child.values()) for child in children) if inner else None,
    )
    case = replace(domain.case(problem, options.epsilon, delta, deviations), calls=(call,))
    tie = choose.pick("tie", *["no"] * 8, "near", "near", "near", "exact")
    return case if tie == "no" else _tied(choose, case, children, tie == "exact")


def _child_errors(choose: Choices, source: Source, phi: Q, false_premise: str) -> dict[int, Row]:
    """Choose V̂^f − V^f at each child, for each regressor."""
    K, rng = source.shape.K, choose.stream("child errors")
    most = phi * (
        choose.number("child past the edge", 1, 32, 3, 1 + NUDGE, 16) if false_premise == "estimates" else 1
    )
    pattern = choose.pick("child pattern", "same", "same", "alternate", "random") if K > 1 else "same"

    def errors(role: str) -> Row:
        sides = (0, 1, -1, 1, -1)
        side = most * (
            rng.choice(sides) if role == CROWD else choose.around(f"{role} misjudges", -1, 1, *sides)
        )
        if pattern == "random":
            return tuple(side * Q(rng.randint(-4, 4), 4) for _ in range(K))
        return tuple(-side if pattern == "alternate" and a % 2 else side for a in range(K))

    return {f: errors(role) for f, role in source.roles.items()}


def _tied(choose: Choices, case: Case, children: Sequence[Estimates], exactly: bool) -> Case:
    """Widen the margin until a regressor's risk is on the threshold, where any slip in it changes the result.

    A larger φ brings it very near. It takes a stand-in for the logarithm to get there `exactly`.
    """
    (call,), schedule = case.calls, case.plan()
    training = training_for(schedule, case.epsilon, case.delta, call)
    request = Request("explore", training.n, call.path, (1,) * len(children))
    counts = apportion(chances_of(case.problem, request), request.n)
    risks = [edges.mean(counts, edges.losses(case.problem, counts, f, children)) for f in children[0]]
    least, margin = min(risks), float(training.margin)
    beyond = sorted({risk - least for risk in risks if margin < risk - least < 1})
    assert call.phi is not None
    floor = margin_at(schedule, call.phi, ZERO)
    if not beyond or not (slope := margin_at(schedule, call.phi, ONE) - floor if exactly else floor):
        return case
    excess = beyond[choose.pick("tied", 0, -1, len(beyond) // 2)]
    if exactly:
        tied = replace(call, log_term=(excess - floor) * request.n / slope)
    else:
        growth = math.sqrt(1 + (float(excess) - margin) / float(floor))
        phi = short(float(call.phi) * growth, 14) * (1 + choose.pick("tie side", NUDGE, -NUDGE))
        tied = replace(call, phi=min(ONE, phi))
    return replace(case, calls=(replace(tied, n=request.n),), deviations=Deviations())
