"""DFS-LEARN, EXPLORE-ON-DEMAND, whole runs and interleaved calls, at the schedule's own parameters."""

from __future__ import annotations

import math
from dataclasses import replace

from lsvee_checked.learner.context import schedule_for
from lsvee_checked.verification.falsify import edges
from lsvee_checked.verification.falsify.cases import (
    LSVEE,
    MAX_DRAWS,
    Case,
    Deviations,
    PlannedCall,
    Request,
    short,
)
from lsvee_checked.verification.falsify.choices import Choices
from lsvee_checked.verification.falsify.generate.common import (
    NUDGE,
    Domain,
    draw_delta,
    draw_deviations,
    draw_regressors,
)
from lsvee_checked.verification.falsify.generate.problems import ProblemKind, Source
from lsvee_checked.verification.falsify.generate.rivals import Thresholds
from lsvee_checked.verification.falsify.generate.sizes import LOOPS, SEARCH, Limits, Sizes
from lsvee_checked.verification.falsify.samples import apportion, chances_of
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.protocol import Path
from lsvee_contracts.truth import Truth

_CALLS = 2_000
"""About the most that one failed test should lead to."""
_SHORT = 200
"""The samples that a case may draw if it is likely to need far too many."""


def _setting(
    choose: Choices, domain: Domain, loops: bool, hidden: bool, false_premise: str = ""
) -> tuple[Case, Source]:
    """Choose a problem and its deviations, with no calls yet. With `loops`, policies will be tested."""
    limits, lsvee = LOOPS if loops else SEARCH, domain.schedule in LSVEE
    if not lsvee:
        limits = limits._replace(usual=limits.usual._replace(K=4))
    if false_premise == "estimate":  # then every test may fail, up to the loop's cap
        limits = Limits(*[Sizes(H=2, K=2, M=1, N=3, X=2)] * 2)  # type: ignore[arg-type]
    focus = (-1, -1, -1, 1, None) if hidden else (1, 1, 0, -1, -1, None)
    kind = ProblemKind(focus, hidden, one_for_each=("state",) * (3 if hidden else 2))
    if not lsvee:
        kind = kind._replace(
            trains_root=False,
            one_for_each=("state", "action", "action"),
            likeliest=Sizes(H=1, K=3, M=1, N=0, X=1),
        )
    source = domain.source(choose, limits, kind)
    notable = Q(1, 2), Q(1, 2), Q(1, 4), Q(9, 10), Q(1, 10), Q(1, 10), Q(1, 100), Q(1, 10**5)
    epsilon, delta = choose.number("epsilon", 1e-9, 0.999, *notable), draw_delta(choose)
    if hidden and domain.schedule == "paper" and not choose.rarely("any accuracy", 4):
        epsilon, delta = max(epsilon, Q(1, 2)), max(delta, Q(9, 10))  # a failed test costs n₂(H − 1) calls
    experiments = ("observe", "explore", "rollout") if loops else ("observe", "explore")
    deviations = draw_deviations(choose, false_premise, *experiments, turns=4 if lsvee else 6)
    (H, K, _, _), size, long = source.shape, float(epsilon), loops and (epsilon < Q(1, 10) or not lsvee)

    thresholds, demand = Thresholds((size / 4) ** 2, lambda eta: size, epsilon / 16), epsilon / 2
    if lsvee:
        schedule = schedule_for(domain.schedule, source.shape, domain.options)
        plan, testing = schedule.search(epsilon, delta / 2), schedule.exploring(epsilon, delta / 2)
        demand, long = testing.epsilon_demand, long or (loops and testing.n2 * (H - 1) * (K + 1) * 2 > _CALLS)
        if not loops or domain.options.algorithm.entry == "lsvee":  # the others stop at errors of about ε
            margin, phi = float(plan.training[1].margin), short(float(plan.phi), 12)
            thresholds = Thresholds(margin, lambda eta: float(plan.testing[eta].epsilon_test), phi)
    if not lsvee:
        gaps = [epsilon * Q(share, 100) for share in (24, 24, 49, 49, 74, 99, 149, 300, 0, 12, 12)] + [ONE]
    elif hidden:  # the gap is what the first policy loses: at each end of the band where the test may fail
        gaps = [
            demand,
            epsilon / 4,
            demand + epsilon / 4,
            abs(demand - epsilon / 4),
            epsilon,
            2 * epsilon,
            ONE,
            ONE,
        ]
    else:
        overlooked = math.sqrt(2 * K * thresholds.margin), thresholds.epsilon_test(1)
        gaps = [
            ZERO,
            *(short(0.99 * error) for error in overlooked),
            *[thresholds.phi] * 2,
            epsilon / 2,
            Q(1, 4),
        ]
    gap = choose.pick("gap", *gaps) * choose.number(
        "gap ratio", 1 / 16, 16, 1, 1, Q(101, 100), Q(199, 200), 2
    )
    case = domain.case(source.problem(thresholds, min(ONE, gap), scales=gaps), epsilon, delta, deviations)
    draws = _SHORT * (1 if lsvee else 10) if long else MAX_DRAWS
    return replace(case, max_draws=draws, grouped=loops and lsvee and choose.rarely("grouped", 2)), source


def dfs_learn_case(choose: Choices, domain: Domain) -> Case:
    case, source = _setting(
        choose, domain, False, choose.rarely("hidden", 5), domain.premise_to_break(choose, "event")
    )
    start = choose.unusual("start", "root", *["root"] * 3, "parent", "focus")
    path = {"root": (), "parent": source.path[:-1], "focus": source.path}[start]
    call = PlannedCall("dfs_learn", path, draw_regressors(choose, source, listed=False))
    seed = choose.pick("seed", *range(64)) if choose.unusual("sampled", False, *[False] * 5, True) else None
    return replace(case, calls=(call,), seed=seed)


def lsvee_case(choose: Choices, domain: Domain) -> Case:
    """Choose a whole run of any algorithm. With a seed, its samples are really drawn."""
    hidden = (
        choose.pick("hidden", False, True) if domain.schedule in LSVEE else not choose.rarely("not hidden", 3)
    )
    case, source = _setting(choose, domain, True, hidden, domain.premise_to_break(choose, "event"))
    F = draw_regressors(choose, source, listed=False) if case.of_lsvee else None
    if case.schedule == "betting":  # the seed also sets its strategy
        coarse = Q(9, 10)
        epsilon = choose.pick("accuracy", coarse, coarse, max(case.epsilon, Q(1, 10)))
        draws = MAX_DRAWS if epsilon >= coarse and case.delta >= Q(1, 1000) else 10 * _SHORT
        seed = choose.pick("seed", *range(64))
        case = replace(case, epsilon=epsilon, seed=seed, deviations=Deviations(), max_draws=draws)
    elif (
        not case.of_lsvee and case.epsilon >= Q(1, 4) and choose.unusual("sampled", False, *[False] * 4, True)
    ):
        case = replace(case, seed=choose.pick("seed", *range(64)), deviations=Deviations())
    whole = not case.of_lsvee and choose.rarely("whole counts", 4)
    return replace(case, calls=(PlannedCall("lsvee", F=F),), whole=whole)


def explore_on_demand_case(choose: Choices, domain: Domain) -> Case:
    false_premise = domain.premise_to_break(choose, "event", "estimate")
    case, source = _setting(choose, domain, True, True, false_premise)
    truth, schedule, epsilon = Truth(case.problem), case.plan(), case.epsilon
    # The root must count as trained, so keep the rivals that are about as good as f* there.
    everyone, phi = draw_regressors(choose, source) or tuple(range(source.shape.N)), schedule.phi(epsilon)
    risks, errors = truth.risks(0, everyone), truth.bellman_errors(0, everyone)
    F = tuple(f for f in everyone if max(risks[f], abs(errors[f])) <= 5 * phi)
    v_star, room = truth.v_star[0], epsilon / 8
    if case.schedule != "paper":
        room, values = short(float(schedule.accessed_bias(source.shape.H, phi))), truth.predicted(0, F)
        F = tuple(f for f in F if abs(values[f] - v_star) <= room)
        room -= max(abs(values[f] - v_star) for f in F)
    estimate = v_star + room * choose.around("miss", -1, 1, 0, 1, -1)
    plan = schedule.exploring(epsilon, case.delta / 2)
    if false_premise == "estimate" or choose.rarely("tie", 4):  # put the first test on its threshold
        request = Request("rollout", plan.n1, regressor=F[-1] if F[0] == truth.f_star else F[0])
        counts = apportion(chances_of(case.problem, request), plan.n1)
        beyond = (-ONE, -1 - NUDGE, Q(-3, 2), Q(2)) if false_premise else ()
        factor = choose.pick("tie factor", ONE, 1 + NUDGE, *beyond)
        tied = edges.mean(counts, edges.returns(counts)) + factor * plan.epsilon_demand
        if false_premise == "estimate" or abs(tied - v_star) <= room:
            estimate, case = tied, replace(case, deviations=case.deviations._replace(rollout=()))
    return replace(case, calls=(PlannedCall("explore_on_demand", F=F, v_star_estimate=estimate),))


def interleaved_case(choose: Choices, domain: Domain) -> Case:
    """Call subroutines in any order in one session, each on what the others returned."""
    case, source = _setting(choose, domain._replace(large=False), True, choose.rarely("hidden", 4))
    (H, K, _, _), calls = source.shape, list[PlannedCall]()

    def path(i: int) -> Path:
        length = choose.pick(f"call {i} length", *range(H))
        return tuple(choose.pick(f"call {i} action {h}", *range(K)) for h in range(length))

    for i in range(6):
        match choose.pick(f"call {i}", "", "consensus", "td_elim", "dfs_learn", "root", "root", "explore"):
            case "consensus" | "dfs_learn" as name:
                calls.append(PlannedCall(name, path(i)))
            case "td_elim":
                calls += [PlannedCall("consensus", (*path(i), a)) for a in range(K) if len(path(i)) < H - 1]
                calls.append(PlannedCall("td_elim", path(i)))
            case "root":
                calls.append(PlannedCall("dfs_learn"))
            case "explore":
                calls += [PlannedCall("dfs_learn"), PlannedCall("explore_on_demand")]
    first, *rest = calls or [PlannedCall("dfs_learn")]
    return replace(case, calls=(replace(first, F=draw_regressors(choose, source)), *rest), chained=True)
