"""Calls of each subroutine, with parameters, estimates and samples on the edge of their premises.

About one case in eight may step past an edge, where a false claim must be excused and not violated.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from operator import itemgetter
from typing import get_args

from hypothesis import strategies as st

from lsvee_checked.errors import UsageError
from lsvee_checked.runs.options import Numeric, Options
from lsvee_checked.verification.falsify import edges
from lsvee_checked.verification.falsify.cases import Case, Name, Request, Step, Tilt, margin_at, training_for
from lsvee_checked.verification.falsify.samples import expected, law_of, mean, tilted
from lsvee_checked.verification.falsify.strategies.models import blueprints, build
from lsvee_checked.verification.falsify.strategies.twins import clipped
from lsvee_contracts.exact import ONE, ZERO, Q, ceil
from lsvee_contracts.protocol import Path, Shape
from lsvee_contracts.truth import Truth

_PHIS = st.sampled_from((Q(1, 100), Q(1, 10), Q(1, 32), Q(1, 1000), Q(1, 4), Q(1, 10**9)))
_DELTAS = st.sampled_from((Q(1, 2), Q(1, 10), Q(9, 10), Q(1, 1000)))
_EPSILONS = st.sampled_from((Q(1, 2), Q(1, 4), Q(3, 4), Q(1, 8)))
_SOMETIMES = st.sampled_from((False,) * 7 + (True,))
_HAIR = Q(1, 10**12)


def cases(
    subroutine: Name, schedule: str = "paper", *, constants: Mapping[str, Numeric] | None = None
) -> st.SearchStrategy[Case]:
    """One call of `subroutine` on a small problem, for `run_case`."""
    if subroutine not in get_args(Name):
        raise UsageError(f"there are cases of {', '.join(get_args(Name))}, and none of {subroutine!r:.80}")
    return styled_cases(
        subroutine, Options.read({"schedule": schedule, "constants": constants or {}}), "edges"
    )


def styled_cases(subroutine: str, options: Options, style: str) -> st.SearchStrategy[Case]:
    """`style` is that of a `Property`."""
    if subroutine == "consensus":
        return _consensus(options)
    if subroutine == "td_elim":
        return _td_elim(options, style == "ties")
    if subroutine == "dfs_learn":
        return _dfs_learn(options, style == "fair")
    if subroutine == "explore_on_demand":
        return _explore_on_demand(options, style == "ties")
    return settings(options).map(lambda case: replace(case, steps=(Step("lsvee"),)))


def paths(shape: Shape) -> st.SearchStrategy[Path]:
    return st.lists(st.integers(0, shape.K - 1), max_size=shape.H - 1).map(tuple)


@cache
def _among(*values: int | Q) -> st.SearchStrategy[Q]:
    """Repeats make a value likelier. Shrinks towards the first."""
    return st.sampled_from(tuple(map(Q, values)))


def _tilts(draw: st.DrawFn, count: int, past: bool) -> tuple[Tilt, ...]:
    reaches = _among(0, 1, 1, 1, Q(1, 2), *(Q(1001, 1000), 2, 64) * past)
    return tuple(
        Tilt(draw(st.integers(0, 11)), draw(st.integers(0, 11)), draw(reaches)) for _ in range(count)
    )


def _spread(values: Iterable[Q]) -> Q:
    ordered = sorted(values)
    return ordered[-1] - ordered[0]


def _single_call(draw: st.DrawFn, options: Options, max_K: int, phi: Q, past: bool) -> Case:
    delta, tilts = draw(_DELTAS), _tilts(draw, 1, past)
    gap = draw(st.sampled_from((Q(1, 4), phi, 2 * phi, 5 * phi / 2)))
    problem = build(draw(blueprints(2, max_K, 2, 4, rivals=1)), phi, gap)
    return Case(problem, options.schedule, options.epsilon, delta, options.constants, tilts=tilts)


@st.composite
def _consensus(draw: st.DrawFn, options: Options) -> Case:
    phi, past = draw(_PHIS), draw(_SOMETIMES)
    n = draw(st.none() | st.integers(1, 24))
    threshold, nudge = draw(st.integers(0, 3)), draw(st.sampled_from((0, 0, -1, 1)))
    case = _single_call(draw, options, 3, phi, past)
    problem, path = case.problem, draw(paths(case.problem.shape))
    request = Request("observe", case.plan().testing(ZERO, phi, case.delta, n).n, path)
    law, F = law_of(problem, request), tuple(range(problem.shape.N))
    counts = tilted(expected(law, request.n), case.tilts[0], edges.estimation_events(problem, law, F, phi))
    values, estimates = edges.values_in(problem, law, F), edges.values_in(problem, counts, F)
    if n and not past:  # the least φ for which this sample is good
        phi = max(abs(estimates[f] - values[f]) for f in F) or phi
    true, seen = _spread(values.values()), _spread(estimates.values())
    epsilon_test = max(
        ZERO, (seen, true + 2 * phi, true - 2 * phi, 15 * phi)[threshold] + nudge * _HAIR * phi
    )
    step = Step("consensus", path, phi=phi, n=n, epsilon_test=epsilon_test)
    return replace(case, steps=(step,), samples={request: (counts,)})


@st.composite
def _td_elim(draw: st.DrawFn, options: Options, ties: bool) -> Case:
    phi, past = draw(_PHIS), draw(_SOMETIMES)
    size = draw(_among(1, 1, 1, 1, 64, Q(1, 4), Q(1, 64), 0))
    few = None if size else draw(st.integers(1, 24))
    misses = _among(0, 1, -1, 1, -1, Q(1, 2), *(1 + _HAIR, -3) * past)
    errors = [[phi * draw(misses) for _ in range(4)] for _ in range(2)]
    slack = draw(_among(1, 1, 1, 2, *(0, 1 - _HAIR) * past))
    case = _single_call(draw, options, 4, phi, past)
    truth, schedule = Truth(case.problem), case.plan()
    F = tuple(range(schedule.shape.N))
    if past and draw(_SOMETIMES):
        F = tuple(f for f in F if f != truth.f_star)
    values = [truth.predicted(child, F) for child in case.problem.children[0]]
    step = Step(
        "td_elim",
        F=F if len(F) < schedule.shape.N else None,
        phi=phi,
        n=few or (None if size == 1 else ceil(size * schedule.training(phi, case.delta, None).n)),
        tau1=slack * max((_spread(child.values()) for child in values), default=ZERO),
        children=tuple(tuple(clipped(v[f] + errors[a % 2][f]) for f in F) for a, v in enumerate(values))
        or None,
    )
    case = replace(case, steps=(step,))
    return _tied(draw, case, F) if ties else case


def _tied(draw: st.DrawFn, case: Case, F: tuple[int, ...]) -> Case:
    """Choose the logarithm so that some regressor's risk is exactly on the threshold, or a hair past it."""
    (step,), schedule, K = case.steps, case.plan(), case.problem.shape.K
    assert step.phi is not None
    request = Request("explore", training_for(case, schedule, step).n, weights=(1,) * K)
    law = law_of(case.problem, request)
    counts = expected(law, request.n)
    children = [dict(zip(F, row, strict=True)) for row in step.children or [(ZERO,) * len(F)] * K]
    risks = [mean(counts, edges.losses(case.problem, law, f, children).__getitem__) for f in F]
    floor = margin_at(schedule, step.phi, ZERO)
    slope = margin_at(schedule, step.phi, ONE) - floor
    gaps = sorted(risk - min(risks) - floor for risk in risks if risk - min(risks) > floor)
    if not gaps or not slope:
        return case
    rate = draw(st.sampled_from(gaps)) * draw(_among(1, 1, 1 - _HAIR)) / slope
    tied = replace(step, n=request.n, log_term=rate * request.n)
    return replace(case, steps=(tied,), samples={request: (counts,)})


@st.composite
def settings(draw: st.DrawFn, options: Options, max_K: int = 2, hidden: bool | None = None) -> Case:
    """A problem for the schedule's own parameters, with no calls yet. `hidden` is that of `twins`."""
    epsilon, delta = draw(_EPSILONS), draw(_DELTAS)
    tilts = _tilts(draw, draw(st.integers(1, 3)), draw(_SOMETIMES))
    if hidden is None:
        hidden = draw(st.sampled_from((False, False, True)))
    gap = draw(st.integers(0, 3 if hidden else 4))
    plan = draw(blueprints(3, max_K, 2, 4, hidden=hidden))
    # A rational near 2√K·φ, the scale of every threshold. `adaptive` stops at errors of the order of ε.
    schedule = options.schedule_for(Shape(plan.H, plan.K, 1, 1))
    unit = Q(1, ceil(1 / (2 * schedule.sqrt_k * schedule.phi(epsilon))))
    if options.schedule == "adaptive":
        unit = epsilon / 8
    problem = build(plan, unit, (epsilon / 2, epsilon, epsilon / 4, epsilon / 8, unit)[gap])
    return Case(problem, options.schedule, epsilon, delta, options.constants, tilts=tilts)


@st.composite
def _dfs_learn(draw: st.DrawFn, options: Options, fair: bool) -> Case:
    seed, below = draw(st.integers(0, 99)) if fair else None, draw(_SOMETIMES)
    case = draw(settings(options, 3, hidden=False))
    path = draw(paths(case.problem.shape)) if below else ()
    return replace(case, steps=(Step("dfs_learn", path),), seed=seed)


@st.composite
def _explore_on_demand(draw: st.DrawFn, options: Options, ties: bool) -> Case:
    miss = draw(_among(0, 1, -1, 1, -1, 1, -1, 1 + _HAIR))
    case = draw(settings(options, hidden=True))
    truth, schedule = Truth(case.problem), case.plan()
    H, _, _, N = schedule.shape
    # The root must count as trained, so keep the twins that are as good as f* there.
    everyone, phi = tuple(range(N)), schedule.phi(case.epsilon)
    risks, errors = truth.risks(0, everyone), truth.bellman_errors(0, everyone)
    F = tuple(f for f in everyone if max(risks[f], abs(errors[f])) <= 5 * phi)
    room = case.epsilon / 8 if case.schedule == "paper" else Q(1, ceil(1 / schedule.accessed_bias(H, phi)))
    estimate = truth.v_star[0] + miss * room
    if ties:
        plan = schedule.exploring(case.epsilon, case.delta / 2)
        counts = expected(law_of(case.problem, Request("rollout", plan.n1, regressor=F[0])), plan.n1)
        estimate, case = mean(counts, itemgetter(-1)) + miss * plan.epsilon_demand, replace(case, tilts=())
    return replace(case, steps=(Step("explore_on_demand", F=F, v_star_estimate=estimate),))
