"""One CONSENSUS or TD-ELIM, with φ, n and the thresholds free, and on the edge of its premises."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from hypothesis import strategies as st

from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify import edges
from lsvee_checked.verification.falsify.cases import Case, Request, Step, margin_at, training_for
from lsvee_checked.verification.falsify.samples import expected, law_of, mean, tilted
from lsvee_checked.verification.falsify.strategies.models import blueprints, build
from lsvee_checked.verification.falsify.strategies.parts import (
    DELTAS,
    HAIR,
    ZOOMS,
    among,
    oversteps,
    paths,
    short,
    tilts,
)
from lsvee_checked.verification.falsify.strategies.twins import clipped
from lsvee_contracts.exact import ONE, ZERO, Q, ceil
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Estimates, Survivors
from lsvee_contracts.truth import Truth

_PHIS = among(Q(1, 100), Q(1, 10), Q(1, 32), Q(1, 1000), Q(1, 4), Q(1, 10**9))
_FEW = st.integers(1, 24)
_WIDE = Q(1, 4)


def _spread(values: Iterable[Q]) -> Q:
    ordered = sorted(values)
    return ordered[-1] - ordered[0]


@st.composite
def consensus_cases(draw: st.DrawFn, options: Options, style: str) -> Case:
    phi, delta, n = draw(_PHIS), draw(DELTAS), draw(st.none() | _FEW)
    past = draw(oversteps(style)) == "luck"
    threshold, nudge = draw(st.integers(0, 5)), draw(among(0, 0, -HAIR, HAIR))
    unit, gap, rivals = draw(among(1, 8)) * phi, draw(among(_WIDE, 0)) or phi, draw(st.integers(1, 3))
    problem = build(draw(blueprints(2, 3, 2, 4, rivals)), unit, gap)
    case = Case(problem, options.schedule, options.epsilon, delta, options.constants)
    path, tilt = draw(paths(problem.shape)), draw(tilts(past))
    request = Request("observe", case.plan().testing(ZERO, phi, delta, n).n, path)
    law, F = law_of(problem, request), tuple(range(problem.shape.N))
    counts = tilted(expected(law, request.n), tilt, edges.estimation_events(problem, law, F, phi))
    values, estimates = edges.values_in(problem, law, F), edges.values_in(problem, counts, F)
    if n and not past:  # the least φ for which this sample is good
        phi = max(abs(estimates[f] - values[f]) for f in F) or phi
    true, seen = _spread(values.values()), _spread(estimates.values())
    # On the edge of the decision, of each half of Theorem 4, and of the agreement of the closer pairs.
    distances = sorted({abs(a - b) for a in estimates.values() for b in estimates.values()})
    thresholds = seen, true + 2 * phi, true - 2 * phi, distances[-2:][0], distances[-3:][0], 3 * seen / 4
    epsilon_test = max(ZERO, thresholds[threshold] + nudge * phi)
    step = Step("consensus", path, phi=phi, n=n, epsilon_test=epsilon_test)
    return replace(case, steps=(step,), samples={request: (counts,)}, tilts=(tilt,))


@st.composite
def td_elim_cases(draw: st.DrawFn, options: Options, style: str) -> Case:
    phi, delta, past = draw(_PHIS), draw(DELTAS), draw(oversteps(style))
    ties, without_star = style == "ties", past == "f*"
    size, few = draw(among(1, 1, 1, 1, 64, Q(1, 4), Q(1, 64), 0)), draw(_FEW)
    slack = draw(among(0, Q(1, 2), 1 - HAIR) if past == "tau1" else among(1, 1, 2))
    misses = among(0, 1, -1, 1, -1, Q(1, 2), *(1 + HAIR, -3, 16, -16) * (past == "estimates"))
    errors = [[phi * draw(misses) for _ in range(4)] for _ in range(2)]
    gap, aimed = draw(among(0, 1, 2, 4)), draw(st.booleans()) and not ties
    plan, tilt, zoom = draw(blueprints(2, 4, 2, 4, rivals=1)), draw(tilts(past == "luck")), draw(ZOOMS)

    def sized(unit: Q) -> Problem:
        return build(plan, unit, 4 * gap * unit if aimed and gap else gap * unit or _WIDE)

    unit = phi / 1024 if aimed else zoom * phi
    case = Case(sized(unit), options.schedule, options.epsilon, delta, options.constants, tilts=(tilt,))
    schedule = case.plan()
    n = None if size == 1 else ceil(size * schedule.training(phi, delta, None).n) or few
    step = Step("td_elim", phi=phi, n=n)
    if aimed:  # scale the errors so that the worst twin's risk is close to the threshold
        excess, margin = _largest_excess(case.problem), training_for(case, schedule, step).margin
        factor = math.sqrt(float(margin) / float(excess)) * float(zoom + 7) / 9 if excess else 0
        case = replace(case, problem=sized(short(factor * float(unit)) or phi))

    truth = Truth(case.problem)
    F = tuple(f for f in range(schedule.shape.N) if not (without_star and f == truth.f_star))
    values = _child_values(truth, F)
    children = [{f: clipped(true[f] + errors[a % 2][f]) for f in F} for a, true in enumerate(values)]
    step = replace(
        step,
        F=F if without_star else None,
        tau1=slack * max(_spread(true.values()) for true in values),
        children=tuple(tuple(child.values()) for child in children) if plan.H > 1 else None,
    )
    case = replace(case, steps=(step,))
    return _tied(case, children if plan.H > 1 else values, draw(among(1, 1, 1 - HAIR))) if ties else case


def _child_values(truth: Truth, F: Survivors) -> list[Estimates]:
    values: list[Estimates] = [truth.predicted(child, F) for child in truth.problem.children[0]]
    return values or [dict.fromkeys(F, ZERO)] * truth.problem.shape.K


def _largest_excess(problem: Problem) -> Q:
    """The largest E[Y] at the root, with exact child values."""
    _, K, _, N = problem.shape
    law = law_of(problem, Request("explore", 1, weights=(1,) * K))
    values = _child_values(Truth(problem), tuple(range(N)))
    return _spread(mean(law, edges.losses(problem, law, f, values).__getitem__) for f in range(N))


def _tied(case: Case, children: Sequence[Estimates], nudge: Q) -> Case:
    """Raise the logarithm until a regressor's risk is exactly on the threshold, or a hair past it."""
    (step,), schedule = case.steps, case.plan()
    training = training_for(case, schedule, step)
    request = Request("explore", training.n, weights=(1,) * len(children))
    law = law_of(case.problem, request)
    counts = expected(law, request.n)
    risks = [mean(counts, edges.losses(case.problem, law, f, children).__getitem__) for f in children[0]]
    assert step.phi is not None
    floor = margin_at(schedule, step.phi, ZERO)
    slope = margin_at(schedule, step.phi, ONE) - floor
    logs = [nudge * (risk - min(risks) - floor) * request.n / slope for risk in risks if slope]
    log_term = min((log for log in logs if log >= training.log_term), default=None)
    return replace(case, steps=(replace(step, n=request.n, log_term=log_term),), samples={request: (counts,)})
