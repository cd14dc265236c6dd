"""Episodes under each schedule, beside two rivals, at δ = 0.1 with every contract on.

    python benchmarks/episodes.py [METHOD ...]

METHOD keeps only some columns: paper, tight, adaptive, betting, monte-carlo or successive-elimination.
Each figure is the median over seeded problems, one run each, and is the same on every machine. Exits 1 if a
target is missed. LOKY_MAX_CPU_COUNT limits the workers.
"""

import math
import sys
import time
from collections import Counter
from functools import cache
from statistics import median

from joblib import Parallel, delayed
from rivals import monte_carlo, successive_elimination

import lsvee_checked as lsvee
from lsvee_checked.environments.catalogue import split_name
from lsvee_contracts.truth import Truth

EPSILON = DELTA = 0.1
PROBLEMS, FEW = 20, 5
RIVALS = {"monte-carlo": monte_carlo, "successive-elimination": successive_elimination}
METHODS = ("paper", "tight", "adaptive", "betting", *RIVALS)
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
HORIZONS = {H: f"lock:H={H},K=4,N=256" for H in (2, 4, 6, 7, 8, 10, 15, 20, 30, 40)}
SIZES = {N: f"lock:H=10,K=4,N={N}" for N in (8, 16, 32, 48, 64, 128, 256, 1024, 4096)}
DIABOLICAL = "diabolical-lock:H=40"
STOCHASTIC = [
    ("diabolical-lock:H=10", EPSILON),
    (DIABOLICAL, EPSILON),
    ("frozen-lake:slippery=true,H=30", EPSILON),
    ("taxi", 0.02),
]
runs, failures, refutations = Counter(), Counter(), Counter()


def once(text, method, epsilon, seed):
    """Episodes; CPU seconds, with building the problem; and whether its policy, if any, is ε-optimal."""
    start, (name, sizes) = time.process_time(), split_name(text)
    problem = lsvee.builtin(name, **sizes, seed=seed)
    if method in RIVALS:
        episodes, f = RIVALS[method](problem, seed, epsilon, DELTA)
        truth = Truth(problem)
        good = truth.optimal_value - truth.policy_value(f) <= epsilon
    else:
        try:
            result = lsvee.run(problem, schedule=method, epsilon=epsilon, delta=DELTA, seed=seed)
        except lsvee.Refuted as refuted:
            result = refuted.result
        episodes, good = result.episodes, result.epsilon_optimal
    return episodes, time.process_time() - start, good


@cache
def measure(text, method, epsilon):
    slow = method in RIVALS or (method == "betting" and (text not in ROWS or epsilon != EPSILON))
    problems = FEW if slow else PROBLEMS
    outcomes = Parallel(-1)(delayed(once)(text, method, epsilon, seed) for seed in range(problems))
    episodes, seconds, good = zip(*outcomes, strict=True)
    runs[method] += problems
    failures[method] += good.count(False)
    refutations[method] += good.count(None)
    return episodes, seconds


def middle(text, method, epsilon=EPSILON):
    return median(measure(text, method, epsilon)[0])


def columns(text, methods, epsilon=EPSILON):
    return {method: middle(text, method, epsilon) for method in methods}


def betting_in_full(text, methods, epsilon=EPSILON):
    if "betting" not in methods:
        return {}
    episodes, seconds = measure(text, "betting", epsilon)
    return {"betting, most": max(episodes), "betting, CPU s": f"{median(seconds):.1f}"}


def uniform(H, K, prize=0.9):
    """Episodes of uniform actions until the prize has been seen once, with probability 1 − δ. Computed."""
    return math.ceil(math.log(DELTA) / math.log1p(-prize / K**H))


def cell(figure):
    if isinstance(figure, str):
        return figure
    return f"{figure:,.0f}" if figure < 1e4 else f"{figure:.1e}".replace("+0", "").replace("+", "")


def table(rows):
    for i, row in enumerate(rows):
        if not i:
            print(f"\n| {' | '.join(row)} |\n{'|---' * len(row)}|")
        print(f"| {' | '.join(map(cell, row.values()))} |", flush=True)


def tables(methods):
    def starting_at(first):
        return [method for method in METHODS[METHODS.index(first) :] if method in methods]

    few = starting_at("betting")
    table({"problem": f"`{t}`", **columns(t, methods), **betting_in_full(t, methods)} for t in ROWS)
    table({"N (H = 10, K = 4)": str(N), **columns(t, starting_at("adaptive"))} for N, t in SIZES.items())
    table(
        {
            "problem": f"`{t}`",
            "ε": str(epsilon),
            **{m: "–" if m in RIVALS and "diabolical" in t else middle(t, m, epsilon) for m in few},
            **betting_in_full(t, methods, epsilon),
        }
        for t, epsilon in STOCHASTIC
        if few
    )
    table(
        {"problem, at ε = 0.01": f"`{t}`", **columns(t, few, 0.01), **betting_in_full(t, few, 0.01)}
        for t in ROWS
        if few
    )
    table(
        {"H (K = 4, N = 256)": str(H), **columns(t, starting_at("tight")), "uniform": uniform(H, 4)}
        for H, t in HORIZONS.items()
    )


def targets(methods):
    """Whether each is met, of those that `methods` decide."""
    yield all(failures[method] + refutations[method] <= DELTA * runs[method] for method in methods)
    if {"paper", "tight"} <= methods:
        saving = min(middle(t, "paper") / middle(t, "tight") for t in ROWS if t.startswith("random"))
        print(f"On random problems, tight takes at least {saving:,.0f} times fewer episodes than paper.")
        yield saving >= 1000
    if "adaptive" in methods:
        yield middle(BIG_LOCK, "adaptive") <= 5e5 and middle(RANDOM, "adaptive") <= 5e6
    if "betting" in methods:
        yield all(middle(t, "betting") <= 3000 for t in ROWS)
        yield middle(DIABOLICAL, "betting") <= 5000
    if {"betting", "monte-carlo"} <= methods:
        yield all(middle(t, "betting") < middle(t, "monte-carlo") for t in [*ROWS, *SIZES.values()])


def main(chosen):
    if unknown := set(chosen) - set(METHODS):
        return f"there is no method {min(unknown)!r}; there are {', '.join(METHODS)}"
    methods = [method for method in METHODS if method in chosen or not chosen]
    tables(methods)
    print("\nRuns not ε-optimal:", ", ".join(f"{m} {failures[m]} of {runs[m]}" for m in methods))
    print("Runs that refuted a true class:", refutations.total())
    return not all([*targets(set(methods))])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
