"""Ways to pick a policy that ignore the regressors' values, and treat each distinct policy as an arm.

Each returns its episodes and a regressor whose policy is, with probability 1 − δ, within ε of the best one.
"""

import math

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


def lucb(problem, seed, epsilon, delta):
    """KL-LUCB: play the best mean and the highest upper bound of the rest, until they are ε apart.

    A bound after n episodes has n·KL = ln(N(1 + ln n)/δ). A proof needs more, so this favours LUCB.
    """
    policies, roll_out = arms(problem, seed)
    N = len(policies)
    n, totals, lower, upper = np.zeros(N), np.zeros(N), np.zeros(N), np.ones(N)
    leader, chosen = 0, range(N)
    while N > 1:
        for i in chosen:
            n[i] += 1
            totals[i] += float(roll_out(policies[i], 1))
            divergence = math.log(N * (1 + math.log(n[i])) / delta) / n[i]
            lower[i], upper[i] = (chernoff_bound(totals[i] / n[i], divergence, end) for end in (0, 1))
        leader = (totals / n).argmax()
        rival = np.where(np.arange(N) == leader, -1, upper).argmax()
        if upper[rival] - lower[leader] <= epsilon:
            break
        chosen = leader, rival
    return int(n.sum()), policies[leader].regressor


def chernoff_bound(mean, divergence, end):
    """The furthest q toward `end` with KL(mean, q) ≤ `divergence`. It is tighter than Hoeffding's."""
    inside, outside = float(mean), end
    for _ in range(16):
        q = (inside + outside) / 2
        near = rel_entr(mean, q) + rel_entr(1 - mean, 1 - q) <= divergence
        inside, outside = (q, outside) if near else (inside, q)
    return outside
