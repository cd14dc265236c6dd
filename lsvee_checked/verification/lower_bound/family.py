"""The K^H problems of Appendix A.1, and what is true of each, read from its tables by the exact model."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from lsvee_checked.environments.builtin.needle import needle_at
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.lower_bounds import Episode, history_regressor
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Path
from lsvee_contracts.regressors import greedy
from lsvee_contracts.truth import Truth


def paths(H: int, K: int) -> list[Path]:
    return list(product(range(K), repeat=H))


def members(H: int, K: int, gap: Q) -> Iterator[tuple[Path, Truth]]:
    """Each path with its problem. The problem's greedy policies are all K^H reactive policies."""
    every = paths(H, K)
    return ((best, Truth(needle_at(best, K, gap, every))) for best in every)


def policy_values(truth: Truth) -> dict[Path, Q]:
    """The value of each policy, named by its action at each observation."""
    H, _, _, N = truth.problem.shape
    return {tuple(map(truth.regressors.policy(f).act, range(H))): truth.policy_value(f) for f in range(N)}


def episode_law(problem: Problem, path: Path) -> dict[Episode, Q]:
    """The chance of each sequence of observations and rewards, when the actions are `path`."""
    law: dict[Episode, Q] = {(): ONE}
    for h, action in enumerate(path):
        longer: dict[Episode, Q] = defaultdict(lambda: ZERO)
        for (seen, before), emission in product(
            law.items(), problem.states[problem.state_at(path[:h])].emissions
        ):
            for reward, chance in emission.rewards[action]:
                longer[(*seen, (emission.observation, reward))] += before * emission.probability * chance
        law = dict(longer)
    return law


def q_star_by_history(truth: Truth) -> dict[Path, Q]:
    """Q* of each history's last action, at the state that its earlier actions reach."""
    H, K, _, _ = truth.problem.shape
    return {
        (*before, action): value
        for h in range(H)
        for before in paths(h, K)
        for row in truth.q_star[truth.state_at(before)]
        for action, value in enumerate(row)
    }


def greedy_path(path: Path, K: int, gap: Q) -> Path:
    """The actions of the policy that is greedy in the regressor f_path on histories."""
    taken: Path = ()
    for _ in path:
        taken += (greedy(tuple(history_regressor(path, (*taken, a), gap) for a in range(K))),)
    return taken
