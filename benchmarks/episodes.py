"""Episodes under each algorithm, beside two rivals, at δ = 0.1 with every contract on.

    python benchmarks/episodes.py [METHOD ...]

METHOD keeps only some columns. Each figure is the median over seeded problems, one run each. Exits 1 if a
target is missed. LOKY_MAX_CPU_COUNT limits the workers.
"""

import sys
from collections import Counter
from functools import cache
from statistics import median

from joblib import Parallel, delayed
from rivals import lucb, monte_carlo

import lsvee_checked as lsvee
from lsvee_checked.environments.catalogue import split_name
from lsvee_contracts.truth import Truth

EPSILON = DELTA = 0.1
ALONE = "betting-alone"
"""`betting` with Q* for its whole class, which leaves it only that policy's value to measure."""
RIVALS = {"lucb": lucb, "monte-carlo": monte_carlo}
SUBROUTINES, BETTING, LISTED = ("paper", "tight", "olive", "adaptive"), ("betting", ALONE), ("race", *RIVALS)
METHODS = (*SUBROUTINES, *BETTING, *LISTED)

BIG_LOCK, RANDOM, DIABOLICAL = "lock:H=10,K=4,N=256", "random:H=4,K=3,M=3,N=32", "diabolical-lock:H=40"
FAINT_LOCK, LAKE = "lock:H=4,K=3,N=32,prize=0.101", "frozen-lake:slippery=true,H=30"
HARD = [f"near-miss:H=10,K=4,N={N}" for N in (2, 16, 256)]
DETERMINISTIC = [RANDOM, BIG_LOCK, FAINT_LOCK, HARD[1]]
ROWS = [
    *(
        (text, EPSILON)
        for text in (RANDOM, "lock:H=10,K=4,N=8", BIG_LOCK, FAINT_LOCK, *HARD, LAKE, DIABOLICAL)
    ),
    ("taxi", 0.02),
    ("lock:H=4,K=3,N=32", 0.01),
]
runs, failures = Counter(), Counter()


def once(text, method, epsilon, seed):
    """Episodes, and whether the policy is ε-optimal and the class unrefuted."""
    name, sizes = split_name(text)
    problem = lsvee.builtin(name, **sizes, seed=seed)
    if method in RIVALS:
        episodes, f = RIVALS[method](problem, seed, epsilon, DELTA)
        truth = Truth(problem)
        return episodes, truth.optimal_value - truth.policy_value(f) <= epsilon
    if method == ALONE:
        problem, method = lsvee.with_decoys(problem, 0), "betting"
    try:
        result = lsvee.run(problem, algorithm=method, epsilon=epsilon, delta=DELTA, seed=seed)
    except lsvee.Refuted as refuted:
        return refuted.result.episodes, False
    return result.episodes, result.epsilon_optimal


@cache
def middle(text, method, epsilon):
    """The median of 3 runs where one takes many seconds, of 5 under LSVEE and OLIVE, and otherwise of 11."""
    slow = text in (HARD[-1], DIABOLICAL, "taxi")
    seeds = range(100, 103 if slow else 105 if method in SUBROUTINES else 111)  # race was tuned on lower ones
    episodes, good = zip(*Parallel(-1)(delayed(once)(text, method, epsilon, s) for s in seeds), strict=True)
    runs[method] += len(good)
    failures[method] += good.count(False)
    return median(episodes)


def cell(text, method, epsilon):
    if text == DIABOLICAL and method in LISTED:  # it has 1.8e62 regressors
        return "–"
    figure = middle(text, method, epsilon)
    return f"{figure:,.0f}" if figure < 1e5 else f"{figure:.1e}".replace("+0", "").replace("+", "")


def table(rows, methods):
    if not methods:
        return
    print(f"\n| problem | ε | {' | '.join(methods)} |\n{'|---' * (2 + len(methods))}|")
    for text, epsilon in rows:
        print(f"| `{text}` | {epsilon} | {' | '.join(cell(text, m, epsilon) for m in methods)} |", flush=True)


def targets(methods):
    """What is aimed at, and whether it is met, as far as `methods` decide."""
    yield "at most δ of the runs fail", all(failures[method] <= DELTA * runs[method] for method in methods)
    if {"paper", "tight"} <= methods:
        yield (
            "tight saves 1,000 times",
            middle(RANDOM, "paper", EPSILON) >= 1000 * middle(RANDOM, "tight", EPSILON),
        )
    if "adaptive" in methods:
        yield (
            "adaptive's",
            middle(BIG_LOCK, "adaptive", EPSILON) <= 5e5 and middle(RANDOM, "adaptive", EPSILON) <= 5e6,
        )
    if "betting" in methods:
        yield "betting's", all(middle(t, "betting", EPSILON) <= 3000 for t in (RANDOM, BIG_LOCK, FAINT_LOCK))
        yield "betting's on the diabolical lock", middle(DIABOLICAL, "betting", EPSILON) <= 5000
    if {"race", "lucb"} <= methods:
        for text, epsilon in (row for row in ROWS if row[0] != DIABOLICAL):
            yield (
                f"race within LUCB on {text}",
                middle(text, "race", epsilon) <= middle(text, "lucb", epsilon),
            )


def main(chosen):
    if unknown := set(chosen) - set(METHODS):
        return f"there is no method {min(unknown)!r}; there are {', '.join(METHODS)}"
    methods = [method for method in METHODS if method in chosen or not chosen]
    table(ROWS, [method for method in methods if method not in SUBROUTINES])
    table([(text, EPSILON) for text in DETERMINISTIC], [m for m in methods if m in SUBROUTINES])
    print("\nRuns refuted or not ε-optimal:", ", ".join(f"{m} {failures[m]} of {runs[m]}" for m in methods))
    missed = [target for target, met in targets(set(methods)) if not met]
    return f"Missed: {'; '.join(missed)}" if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
