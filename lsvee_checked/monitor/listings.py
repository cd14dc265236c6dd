"""The steps that Algorithms 4, 5 and 8 must take, given what each earlier step returned."""

from __future__ import annotations

from lsvee_checked.monitor.frame import Listing, Step
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.partition import ByKind, constant
from lsvee_contracts.protocol import Learned, Path, Survivors
from lsvee_contracts.reference import terminates
from lsvee_contracts.schedules.base import Schedule, Testing, Training


def consensus_step(path: Path, F: Survivors, testing: Testing) -> Step:
    return {"step": "consensus", "path": path, "F": F, "parameters": testing}


def td_elim_step(path: Path, F: Survivors, children: tuple[ByKind, ...], training: Training) -> Step:
    return {"step": "td_elim", "path": path, "F": F, "child estimates": children, "parameters": training}


def dfs_learn_step(path: Path, F: Survivors, epsilon: Q, delta: Q) -> Step:
    return {"step": "dfs_learn", "path": path, "F": F, "ε": epsilon, "δ": delta}


def explore_step(F: Survivors, v_star_estimate: Q, epsilon: Q, delta: Q) -> Step:
    return {"step": "explore_on_demand", "F": F, "estimate of V*": v_star_estimate, "ε": epsilon, "δ": delta}


def return_step(result: object) -> Step:
    return {"step": "return", "result": result}


def lsvee(F: Survivors, epsilon: Q, delta: Q) -> Listing:
    F, estimates = yield dfs_learn_step((), F, epsilon, delta / 2)
    yield return_step((yield explore_step(F, estimates[F[0]], epsilon, delta / 2)))


def dfs_learn(schedule: Schedule, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Listing:
    H, K, _, _ = schedule.shape
    plan, eta = schedule.search(epsilon, delta), H - len(path)
    children = []
    for a in range(K if eta > 1 else 0):
        child = (*path, a)
        agreed, estimates = yield consensus_step(child, F, plan.testing[eta - 1])
        if not agreed:
            F, estimates = yield dfs_learn_step(child, F, epsilon, delta)
        children.append(estimates)
    ahead = tuple([child.restricted(F) for child in children]) or (constant(F, ZERO),) * K
    yield return_step((yield td_elim_step(path, F, ahead, plan.training[eta])))


def explore_on_demand(schedule: Schedule, F: Survivors, v_star_estimate: Q, epsilon: Q, delta: Q) -> Listing:
    plan = schedule.exploring(epsilon, delta)
    skipped: set[Path] = set()
    while True:
        episodes = yield {"step": "rollout", "regressor": F[0], "n1": plan.n1, "n2": plan.n2}
        if terminates(episodes.total / plan.n1, v_star_estimate, plan.epsilon_demand):
            yield return_step(Learned(F[0], F))
        # Paths cost time to draw, so they wait until the learner has shown that it can afford them.
        yield PAUSE
        prefixes = (path[:length] for path in episodes.paths() for length in range(1, schedule.shape.H))
        for prefix in (prefix for prefix in prefixes if prefix not in skipped):
            F, _ = yield dfs_learn_step(prefix, F, epsilon, plan.search_delta)
            skipped.update(() if plan.repeats else [prefix])


PAUSE: Step = {"step": "go on after the failed test"}
