"""Episodes under each schedule, beside two baselines, at ε = δ = 0.1 with every contract on.

    python benchmarks/episodes.py

Each figure is the median over 20 problems, one run each, and is the same on every machine. Exits 1 if a
target is missed.
"""

import math
import sys
from collections import Counter
from functools import cache
from statistics import median

import numpy as np
from joblib import Parallel, delayed

import lsvee_checked as lsvee
from lsvee_checked.environments.catalogue import split_name

EPSILON = DELTA = 0.1
PROBLEMS = 20
SCHEDULES = ("paper", "tight", "adaptive")
BIG_LOCK, RANDOM = "lock:H=10,K=4,N=256", "random:H=4,K=3,M=3,N=32"
ROWS = [
    "random:H=3,K=2,M=3,N=32",
    RANDOM,
    "random:H=10,K=4,M=3,N=256",
    "shared:H=4,K=3,M=3,N=32",
    BIG_LOCK,
    # A decoy loses the whole prize, so these have gaps just below, just above and well above ε.
    *(f"lock:H=4,K=3,N=32,prize={prize}" for prize in ("0.09", "0.099", "0.101", "0.12", "0.2", "0.9")),
    "lock:H=10,K=4,N=256,prize=0.101",
]
runs, failures = Counter(), Counter()


def monte_carlo(problem, seed):
    """Roll out each distinct policy n times, and take the best mean.

    By Hoeffding's inequality, one that is ε worse beats the best with probability at most e^(−nε²) = δ/N.
    """
    task = lsvee.counted(problem)
    regressors, environment = task.regressors(), task.environment(np.random.default_rng(seed))
    policies = [regressors.policy(f) for f in range(problem.shape.N)]
    distinct = {tuple(map(policy.act, range(len(problem.observations)))): policy for policy in policies}
    n = math.ceil(math.log(len(distinct) / DELTA) / EPSILON**2)
    best = max(distinct.values(), key=lambda policy: environment.rollout(policy, n, 0).total)
    truth = lsvee.Session(problem).truth
    return n * len(distinct), truth.v_star[0] - truth.policy_value(best.regressor) <= EPSILON


def once(text, method, seed):
    name, sizes = split_name(text)
    problem = lsvee.builtin(name, **sizes, seed=seed)
    if method == "Monte Carlo":
        return monte_carlo(problem, seed)
    result = lsvee.run(problem, schedule=method, seed=seed)
    return result.episodes, result.epsilon_optimal


@cache
def measure(text, method):
    episodes, good = zip(*Parallel(-1)(delayed(once)(text, method, s) for s in range(PROBLEMS)), strict=True)
    runs[method] += PROBLEMS
    failures[method] += good.count(False)
    return episodes


def middle(text, method):
    return median(measure(text, method))


def uniform(H, K, prize=0.9):
    """Episodes of uniform actions until the prize has been seen once, with probability 1 − δ. Computed."""
    return math.ceil(math.log(DELTA) / math.log1p(-prize / K**H))


def table(header, rows):
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for label, *figures in rows:
        cells = " | ".join(f"{figure:.1e}".replace("+0", "").replace("+", "") for figure in figures)
        print(f"| {label} | {cells} |", flush=True)


def main():
    methods = (*SCHEDULES, "Monte Carlo")
    table(
        ["problem", *SCHEDULES, "adaptive, most", "Monte Carlo"],
        (
            [
                f"`{t}`",
                *(middle(t, s) for s in SCHEDULES),
                max(measure(t, "adaptive")),
                middle(t, methods[-1]),
            ]
            for t in ROWS
        ),
    )
    table(
        ["H (K = 4, N = 256)", *methods[1:], "uniform"],
        (
            [H, *(middle(f"lock:H={H},K=4,N=256", m) for m in methods[1:]), uniform(H, 4)]
            for H in (2, 4, 6, 7, 8, 10, 15, 20, 30, 40)
        ),
    )
    table(
        ["N (H = 10, K = 4)", *methods[2:]],
        (
            [N, *(middle(f"lock:H=10,K=4,N={N}", m) for m in methods[2:])]
            for N in (8, 16, 32, 48, 64, 128, 256, 1024, 4096)
        ),
    )
    saving = min(middle(t, "paper") / middle(t, "tight") for t in ROWS if t.startswith("random"))
    print(f"\nOn random problems, tight takes at least {saving:,.0f} times fewer episodes than paper.")
    print("Runs not ε-optimal:", ", ".join(f"{m} {failures[m]} of {runs[m]}" for m in methods))
    met = saving >= 1000 and middle(BIG_LOCK, "adaptive") <= 5e5 and middle(RANDOM, "adaptive") <= 5e6
    return not (met and all(failures[m] <= DELTA * runs[m] for m in methods))


if __name__ == "__main__":
    sys.exit(main())
