"""DFS-LEARN, EXPLORE-ON-DEMAND and whole runs, at the schedule's own parameters."""

from __future__ import annotations

from dataclasses import replace
from operator import itemgetter

from hypothesis import strategies as st

from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.cases import Case, Request, Step
from lsvee_checked.verification.falsify.samples import expected, law_of, mean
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
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Shape
from lsvee_contracts.truth import Truth

_EPSILONS = among(Q(1, 2), Q(1, 4), Q(1, 3), Q(1, 5))
"""Large, because the paper's n₂, and so the number of calls, grows as 1/ε."""


@st.composite
def settings(
    draw: st.DrawFn, options: Options, style: str, max_K: int = 2, hidden: bool | None = None
) -> Case:
    """A problem and its luck, with no calls yet.

    With `hidden`, CONSENSUS cannot tell the first regressor from f*, and its policy loses about ε_demand.
    """
    epsilon, delta, past = draw(_EPSILONS), draw(DELTAS), draw(oversteps(style)) == "luck"
    hidden = draw(st.booleans()) if hidden is None else hidden
    gap = draw(among(Q(1, 2), Q(1, 8), 0)) * epsilon
    plan = draw(blueprints(3, max_K, 2, 4, int(not hidden), hidden))
    luck, zoom = tuple(draw(st.lists(tilts(past), min_size=1, max_size=3))), draw(ZOOMS)
    schedule = options.schedule_for(Shape(plan.H, plan.K, 1, 1))
    # The thresholds of DFS-LEARN are multiples of √K·φ; `adaptive` stops at errors of the order of ε.
    unit = (
        epsilon / 8
        if schedule.name == "adaptive"
        else short(float(2 * schedule.sqrt_k * schedule.phi(epsilon)))
    )
    if hidden:
        probe = Truth(build(plan, unit, HAIR))
        loss = (probe.v_star[0] - probe.policy_value(0)) / HAIR
        wanted = schedule.exploring(epsilon, delta / 2).epsilon_demand + (zoom - 1) * epsilon / 3
        problem = build(plan, unit, short(abs(wanted) / loss) if loss else gap)
    else:
        problem = build(plan, zoom * unit, zoom * (gap or unit))
    return Case(problem, options.schedule, epsilon, delta, options.constants, tilts=luck)


def lsvee_cases(options: Options, style: str) -> st.SearchStrategy[Case]:
    return settings(options, style).map(lambda case: replace(case, steps=(Step("lsvee"),)))


@st.composite
def dfs_learn_cases(draw: st.DrawFn, options: Options, style: str) -> Case:
    seed, below = draw(st.integers(0, 99)) if style == "fair" else None, draw(st.integers(0, 7)) == 7
    case = draw(settings(options, style, 3, hidden=False))
    path = draw(paths(case.problem.shape)) if below else ()
    return replace(case, steps=(Step("dfs_learn", path),), seed=seed)


@st.composite
def explore_on_demand_cases(draw: st.DrawFn, options: Options, style: str) -> Case:
    miss = draw(among(0, 1, -1, 1, -1, 1, -1, 1 + HAIR, *(4, -4, 32, -32) * (style == "past")))
    case = draw(settings(options, style, hidden=True))
    truth, schedule = Truth(case.problem), case.plan()
    H, _, _, N = schedule.shape
    # The root must count as trained, so keep the twins that are about as good as f* there.
    everyone, phi = tuple(range(N)), schedule.phi(case.epsilon)
    risks, errors = truth.risks(0, everyone), truth.bellman_errors(0, everyone)
    F = tuple(f for f in everyone if max(risks[f], abs(errors[f])) <= 5 * phi)
    room = (
        case.epsilon / 8 if case.schedule == "paper" else short(0.99 * float(schedule.accessed_bias(H, phi)))
    )
    estimate = truth.v_star[0] + miss * room
    if style == "ties":
        plan = schedule.exploring(case.epsilon, case.delta / 2)
        counts = expected(law_of(case.problem, Request("rollout", plan.n1, regressor=F[0])), plan.n1)
        estimate, case = mean(counts, itemgetter(-1)) + miss * plan.epsilon_demand, replace(case, tilts=())
    return replace(case, steps=(Step("explore_on_demand", F=F, v_star_estimate=estimate),))
