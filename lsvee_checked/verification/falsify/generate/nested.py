"""DFS-LEARN, EXPLORE-ON-DEMAND, whole runs and interleaved calls, at the schedule's own parameters."""

from __future__ import annotations

import math
from dataclasses import replace

from lsvee_checked.learner.context import schedule_for
from lsvee_checked.runs.algorithms import ALGORITHMS
from lsvee_checked.verification.falsify import edges
from lsvee_checked.verification.falsify.cases import Case, PlannedCall, Request, Tilt
from lsvee_checked.verification.falsify.choices import Choices, short
from lsvee_checked.verification.falsify.generate.common import (
    HAIR,
    Domain,
    draw_delta,
    draw_luck,
    draw_regressors,
)
from lsvee_checked.verification.falsify.generate.problems import Source, Wishes
from lsvee_checked.verification.falsify.generate.rivals import Thresholds
from lsvee_checked.verification.falsify.generate.sizes import Limits, Sizes
from lsvee_checked.verification.falsify.samples import apportion, chances_of
from lsvee_contracts.classes.product import Product
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.protocol import Path
from lsvee_contracts.truth import Truth

LIMITS = Limits(
    Sizes(H=3, K=3, M=3, N=4, X=2),
    {
        "H": Sizes(H=40, K=2, M=2, N=4, X=2),
        "K": Sizes(H=2, K=70, M=3, N=4, X=2),
        "M": Sizes(H=4, K=4, M=36, N=40, X=1),
        "N": Sizes(H=2, K=2, M=2, N=300, X=2),
        "X": Sizes(H=2, K=2, M=2, N=4, X=130),
        "wide": Sizes(H=3, K=20, M=20, N=44, X=1),
        "deep": Sizes(H=12, K=2, M=2, N=26, X=1),
        "branching": Sizes(H=3, K=13, M=3, N=4, X=40),
        "all": Sizes(H=6, K=6, M=4, N=10, X=3),
    },
)
PAPER_LOOP_LIMITS = Limits(
    Sizes(H=3, K=2, M=2, N=4, X=2),
    {
        "H": Sizes(H=12, K=2, M=2, N=2, X=1),
        "K": Sizes(H=2, K=12, M=2, N=4, X=1),
        "M": Sizes(H=3, K=3, M=6, N=8, X=1),
        "N": Sizes(H=2, K=2, M=2, N=70, X=1),
        "X": Sizes(H=2, K=2, M=2, N=4, X=20),
        "wide": Sizes(H=2, K=18, M=18, N=22, X=1),
        "branching": Sizes(H=2, K=12, M=2, N=3, X=12),
    },
)
"""Under `paper`, each failed test is followed by n₂(H − 1) calls of DFS-LEARN."""

STAGED_LIMITS = Limits(
    LIMITS.small,
    {
        "H": Sizes(H=12, K=2, M=2, N=4, X=2),
        "K": Sizes(H=2, K=20, M=3, N=4, X=2),
        "M": Sizes(H=3, K=3, M=9, N=12, X=1),
        "N": Sizes(H=2, K=2, M=2, N=300, X=2),
        "X": Sizes(H=2, K=2, M=2, N=4, X=130),
        "all": Sizes(H=5, K=5, M=3, N=10, X=3),
    },
)
"""The schedules with a loop of their own go through the problem again in every round."""

_CALLS = 2_000
"""About the most that one failed test should lead to."""


def limits_of(schedule: str, loops: bool) -> Limits:
    if loops and ALGORITHMS[schedule].entry != "lsvee":
        return STAGED_LIMITS
    return PAPER_LOOP_LIMITS if loops and schedule == "paper" else LIMITS


def _setting(
    choose: Choices, domain: Domain, loops: bool, hidden: bool, overstep: str = ""
) -> tuple[Case, Source]:
    """A problem and its luck, with no calls yet. With `loops`, policies will be tested."""
    options = domain.options
    limits = limits_of(options.schedule, loops)
    if overstep == "estimate":  # then every test may fail, up to the loop's cap
        limits = Limits(Sizes(H=2, K=2, M=1, N=3, X=2))
    focus = (-1, -1, -1, 1, None) if hidden else (1, 1, 0, -1, -1, None)
    source = domain.source(choose, limits, Wishes(focus, hidden))
    (H, K, _, _), schedule = source.shape, schedule_for(options.schedule, source.shape, options)
    epsilon = choose.pick("epsilon", Q(1, 2), Q(1, 2), Q(1, 4), Q(9, 10), Q(1, 10), Q(1, 100), Q(1, 10**5))
    epsilon = max(epsilon, Q(1, 100)) if loops else epsilon  # the cap on iterations grows as 1/ε
    delta = draw_delta(choose)
    if loops and schedule.exploring(epsilon, delta / 2).n2 * (H - 1) * (K + 1) * 2 > _CALLS:
        epsilon, delta = max(epsilon, Q(1, 2)), max(delta, Q(1, 2))
    luck = draw_luck(choose, overstep, "observe", "explore", *["rollout"] * loops)

    if loops and options.algorithm.entry != "lsvee":  # these stop at errors of the order of ε
        size = float(epsilon)
        thresholds = Thresholds((size / 4) ** 2, lambda eta: size, size / 16)
    else:
        plan = schedule.search(epsilon, delta / 2)
        thresholds = Thresholds(
            float(plan.training[1].margin), lambda eta: float(plan.testing[eta].epsilon_test), float(plan.phi)
        )
    if hidden:  # the gap is what the first policy loses: at each end of the band where the test may fail
        demand = schedule.exploring(epsilon, delta / 2).epsilon_demand
        losses = {
            "demand": demand,
            "good": epsilon / 4,
            "lucky pass": demand + epsilon / 4,
            "unlucky fail": abs(demand - epsilon / 4),
            "bad": epsilon,
            "all": ONE,
        }
        gap = losses[choose.pick("loss", *losses, "all")] * choose.number(
            "gap ratio", 1 / 4, 4, 1, 1, Q(101, 100), 2
        )
    else:
        unnoticed = short(0.99 * math.sqrt(2 * K * thresholds.margin))
        gap = choose.pick("gap", ZERO, ZERO, unnoticed, epsilon / 2, Q(1, 4))
    problem = source.problem(thresholds, min(ONE, gap))
    return Case(problem, options.schedule, epsilon, delta, options.constants, luck=luck), source


def dfs_learn_case(choose: Choices, domain: Domain) -> Case:
    case, source = _setting(choose, domain, False, False, domain.overstep(choose, "luck"))
    start = choose.pick("start", *["root"] * 5, "parent", "focus")
    path = {"root": (), "parent": source.path[:-1], "focus": source.path}[start]
    call = PlannedCall("dfs_learn", path, draw_regressors(choose, source, listed=False))
    seed = choose.whole("seed", 0, 99) if choose.rarely("sampled", 10) else None
    return replace(case, calls=(call,), seed=seed)


def lsvee_case(choose: Choices, domain: Domain) -> Case:
    hidden = choose.pick("hidden", False, False, True)
    case, source = _setting(choose, domain, True, hidden, domain.overstep(choose, "luck"))
    F = draw_regressors(choose, source, listed=False)
    if (
        domain.options.algorithm.plays_episodes
    ):  # its episodes are really drawn, and the seed also sets its strategy
        epsilon = choose.pick("accuracy", Q(9, 10), Q(9, 10), max(case.epsilon, Q(1, 10)))
        case = replace(case, epsilon=epsilon, seed=choose.pick("draws", *range(64)))
        if isinstance(case.problem.regressors, Product):  # it takes no list of a product's members
            F = None
    return replace(case, calls=(PlannedCall("lsvee", F=F),))


def explore_on_demand_case(choose: Choices, domain: Domain) -> Case:
    overstep = domain.overstep(choose, "luck", "estimate")
    case, source = _setting(choose, domain, True, True, overstep)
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
    estimate = v_star + room * choose.pick("miss", 0, 1, -1)
    plan = schedule.exploring(epsilon, case.delta / 2)
    if overstep == "estimate" or choose.rarely("tie", 4):  # put the first test on its threshold
        request = Request("rollout", plan.n1, regressor=F[-1] if F[0] == truth.f_star else F[0])
        counts = apportion(chances_of(case.problem, request), plan.n1)
        factor = choose.pick("tie factor", ONE, 1 + HAIR, *(-ONE, -1 - HAIR, Q(-3, 2), Q(2)) * bool(overstep))
        tied = edges.mean(counts, edges.returns(counts)) + factor * plan.epsilon_demand
        if overstep == "estimate" or abs(tied - v_star) <= room:
            estimate, case = tied, replace(case, luck=case.luck._replace(rollout=Tilt()))
    return replace(case, calls=(PlannedCall("explore_on_demand", F=F, v_star_estimate=estimate),))


def interleaved_case(choose: Choices, domain: Domain) -> Case:
    """Subroutines in any order in one session, each fed what the others returned."""
    case, source = _setting(choose, domain._replace(large=False), True, choose.rarely("hidden", 4))
    (H, K, _, _), calls = source.shape, list[PlannedCall]()

    def path(i: int) -> Path:
        length = choose.whole(f"call {i} length", 0, H - 1)
        return tuple(choose.whole(f"call {i} action {h}", 0, K - 1) for h in range(length))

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
