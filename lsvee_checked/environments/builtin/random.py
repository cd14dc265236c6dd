"""Random realizable problems.

Transitions are uniform over the next level. Each state has X observations of its own, with random
probabilities and Bernoulli rewards, the largest on the last level. Rewards are then scaled so that
the luckiest episode earns 1. The class is Q* and N − 1 decoys.

In `shared`, the states of a level also have one observation in common. Its rewards make up for the
differences between their next states, so they agree on its Q* and the problem stays reactive.
"""

from __future__ import annotations

import numpy as np

from lsvee_checked.environments.decoys import with_decoys
from lsvee_checked.environments.limits import check_size
from lsvee_checked.environments.rewards import bernoulli, with_rewards
from lsvee_contracts.assumptions import best_episode
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Emission, Problem, Reward, State


def random(H: int = 3, K: int = 2, M: int = 3, N: int = 32, X: int = 2, seed: int = 0) -> Problem:
    """Random transitions and rewards, with Q* among decoys."""
    return _generate("random", H, K, M, N, X, seed)


def shared(H: int = 3, K: int = 2, M: int = 3, N: int = 32, X: int = 2, seed: int = 0) -> Problem:
    """Like random, and the states of each level share an observation."""
    return _generate("shared", H, K, M, N, X, seed)


def _generate(name: str, H: int, K: int, M: int, N: int, X: int, seed: int) -> Problem:
    check_size(H, (1 + (H - 1) * M) * X + H * (name == "shared"), K, N)
    rng = np.random.default_rng(seed)
    observations: dict[str, int] = {}
    levels: list[list[State]] = []
    ahead = [ZERO] * M
    for h in reversed(range(H)):
        width, size = M if h else 1, Q(H if h == H - 1 else 1)
        targets = rng.integers(M, size=(width, K)).tolist()
        common = [max(ahead[row[a]] for row in targets) + size * int(rng.integers(11)) / 20 for a in range(K)]
        level, values = [], []
        for s, row in enumerate(targets):
            rewards: dict[str, tuple[Reward, ...]] = {
                f"h{h + 1}s{s}x{x}": tuple(
                    bernoulli(Q(c, 10), size) for c in rng.integers(11, size=K).tolist()
                )
                for x in range(X)
            }
            if name == "shared":
                rewards[f"h{h + 1}common"] = tuple(((common[a] - ahead[row[a]], ONE),) for a in range(K))
            total = 10 * len(rewards)
            weights = (1 + rng.multinomial(total - len(rewards), rng.dirichlet([1] * len(rewards)))).tolist()
            emissions = tuple(
                Emission(observations.setdefault(x, len(observations)), Q(weight, total), earned)
                for (x, earned), weight in zip(rewards.items(), weights, strict=True)
            )
            moves = tuple(((1 + h * M + target, ONE),) for target in row if h < H - 1)
            level.append(State(f"s{s}", h, emissions, moves))
            best = (
                e.probability * max(e.mean_reward(a) + ahead[row[a]] for a in range(K)) for e in emissions
            )
            values.append(sum(best, ZERO))
        levels.insert(0, level)
        ahead = values
    states = tuple(state for level in levels for state in level)
    problem = Problem(name, tuple(map(str, range(K))), states, tuple(observations), (), ())
    most = best_episode(problem)[0] or ONE
    return with_decoys(with_rewards(problem, lambda reward: reward / most), N - 1, int(rng.integers(2**63)))
