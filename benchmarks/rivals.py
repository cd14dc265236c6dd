"""Ways to pick a policy that ignore the regressors' values, and treat each distinct policy as an arm.

Each returns its episodes and a regressor whose policy is, with probability 1 − δ, within ε of the best one.
"""

import math
from itertools import count

import numpy as np
from scipy.special import rel_entr

import lsvee_checked as lsvee


def arms(problem, seed):
    """The distinct policies, and a function for the total return of n episodes of one."""
    task = lsvee.counted(problem)
    regressors, environment = task.regressors(), task.environment(np.random.default_rng(seed))
    policies = [regressors.policy(f) for f in range(problem.shape.N)]
    distinct = {tuple(map(policy.act, range(len(problem.observations)))): policy for policy in policies}
    return list(distinct.values()), lambda policy, n: environment.rollout(policy, n, 0).total


def monte_carlo(problem, seed, epsilon, delta):
    """Roll out each policy n times, and take the best mean.

    By Hoeffding's inequality, one that is ε worse beats the best with probability at most e^(−nε²) = δ/N.
    """
    policies, roll_out = arms(problem, seed)
    n = math.ceil(math.log(len(policies) / delta) / epsilon**2)
    return n * len(policies), max(policies, key=lambda policy: roll_out(policy, n)).regressor


def successive_elimination(problem, seed, epsilon, delta):
    """Roll out the live policies equally often, and drop each that is surely below the leader.

    It stops once the leader is surely within ε of the others, or at Monte Carlo's n for δ/2. Only the best
    policy's upper bound and the others' lower bounds must hold, so the k-th look gives each δ/(2N·k(k + 1)).
    """
    policies, roll_out = arms(problem, seed)
    N, live, totals, n, episodes = len(policies), np.arange(len(policies)), np.zeros(len(policies)), 0, 0
    enough = math.ceil(math.log(2 * N / delta) / epsilon**2)
    for k in count(1):
        if len(live) == 1:
            break
        more = min(max(4, n // 3), enough - n)
        totals[live] += [float(roll_out(policies[i], more)) for i in live]
        n, episodes = n + more, episodes + more * len(live)
        means, divergence = totals[live] / n, math.log(2 * N * k * (k + 1) / delta) / n
        lower, upper = (chernoff_bound(means, divergence, end) for end in (0, 1))
        leader = means.argmax()
        done = n == enough or np.delete(upper, leader).max() - lower[leader] <= epsilon
        live = live[[leader]] if done else live[upper >= lower[leader]]
    return episodes, policies[live[0]].regressor


def chernoff_bound(means, divergence, end):
    """The furthest q toward `end` with KL(mean, q) ≤ `divergence`. It is tighter than Hoeffding's."""
    inside, outside = means, np.full_like(means, end)
    for _ in range(40):
        q = (inside + outside) / 2
        near = rel_entr(means, q) + rel_entr(1 - means, 1 - q) <= divergence
        inside, outside = np.where(near, q, inside), np.where(near, outside, q)
    return outside
