"""Episodes under each algorithm, beside two rivals, at δ = 0.1 with every contract on.

    python benchmarks/episodes.py [METHOD ...]

METHOD keeps only some columns. Each figure is the median over seeded problems, one run each. Exits 1 if a
target is missed. LOKY_MAX_CPU_COUNT limits the workers.
"""

import math
import sys
import time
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
RACED = [
    *((text, EPSILON) for text in (RANDOM, "lock:H=10,K=4,N=8", BIG_LOCK, FAINT_LOCK, *HARD, LAKE)),
    ("taxi", 0.02),
    ("lock:H=4,K=3,N=32", 0.01),
]
DETERMINISTIC = [
    "random:H=3,K=2,M=3,N=32",
    RANDOM,
    "random:H=10,K=4,M=3,N=256",
    "shared:H=4,K=3,M=3,N=32",
    BIG_LOCK,
    # A decoy loses the whole prize, so these have gaps just below, just above and well above ε.
    *(f"lock:H=4,K=3,N=32,prize={prize}" for prize in ("0.09", "0.099", "0.101", "0.12", "0.2", "0.9")),
    "lock:H=10,K=4,N=256,prize=0.101",
]
STOCHASTIC = [("diabolical-lock:H=10", EPSILON), (DIABOLICAL, EPSILON), (LAKE, EPSILON), ("taxi", 0.02)]
HORIZONS = {H: f"lock:H={H},K=4,N=256" for H in (2, 4, 6, 7, 8, 10, 15, 20, 30, 40)}
SIZES = {N: f"lock:H=10,K=4,N={N}" for N in (8, 16, 32, 48, 64, 128, 256, 1024, 4096)}
runs, failures = Counter(), Counter()


def once(text, method, epsilon, seed):
    """Episodes; CPU seconds, with building the problem; and whether the run is ε-optimal and unrefuted."""
    start, (name, sizes) = time.process_time(), split_name(text)
    problem = lsvee.builtin(name, **sizes, seed=seed)
    if method == ALONE:
        problem, method = lsvee.with_decoys(problem, 0), "betting"
    if method in RIVALS:
        episodes, f = RIVALS[method](problem, seed, epsilon, DELTA)
        truth = Truth(problem)
        good = truth.optimal_value - truth.policy_value(f) <= epsilon
    else:
        try:
            result = lsvee.run(problem, algorithm=method, epsilon=epsilon, delta=DELTA, seed=seed)
        except lsvee.Refuted as refuted:
            result = refuted.result
        episodes, good = result.episodes, result.epsilon_optimal and not result.refuted
    return episodes, time.process_time() - start, good


@cache
def measure(text, method, epsilon):
    """Make 11 runs where `race` meets LUCB, 3 where one takes many seconds, and otherwise 5."""
    raced = (text, epsilon) in RACED and method not in SUBROUTINES
    count = 3 if text in (HARD[-1], DIABOLICAL, "taxi") else 11 if raced else 5
    seeds = range(100, 100 + count)  # race was tuned on others
    outcomes = Parallel(-1)(delayed(once)(text, method, epsilon, seed) for seed in seeds)
    episodes, seconds, good = zip(*outcomes, strict=True)
    runs[method] += count
    failures[method] += good.count(False)
    return episodes, seconds


def middle(text, method, epsilon=EPSILON):
    return median(measure(text, method, epsilon)[0])


def uniform(H, K, prize=0.9):
    """Episodes of uniform actions until the prize has been seen once, with probability 1 − δ. Computed."""
    return math.ceil(math.log(DELTA) / math.log1p(-prize / K**H))


def written(figure):
    return f"{figure:,.0f}" if figure < 1e5 else f"{figure:.1e}".replace("+0", "").replace("+", "")


def cell(text, column, epsilon):
    if column == "betting, most":
        return written(max(measure(text, "betting", epsilon)[0]))
    if column == "betting, CPU s":
        return f"{median(measure(text, 'betting', epsilon)[1]):.1f}"
    if column == "uniform":
        return written(uniform(int(split_name(text)[1]["H"]), 4))
    if "diabolical" in text and column in LISTED:  # it has over 10¹⁵ regressors
        return "–"
    return written(middle(text, column, epsilon))


def table(title, rows, columns, methods):
    """Print those of the `columns` that belong to the `methods`. A row is a label, a problem and ε."""
    columns = [column for column in columns if column.partition(",")[0] in (*methods, "uniform")]
    if set(columns) <= {"uniform"}:
        return
    print(f"\n| {title} | {' | '.join(columns)} |\n{'|---' * (1 + len(columns))}|")
    for label, text, epsilon in rows:
        print(f"| {label} | {' | '.join(cell(text, column, epsilon) for column in columns)} |", flush=True)


def tables(methods):
    def named(problems):
        return [(f"`{t}`" + ("" if e == EPSILON else f", ε = {e}"), t, e) for t, e in problems]

    def numbered(problems):
        return [(number, text, EPSILON) for number, text in problems.items()]

    few = *BETTING, "betting, most", "betting, CPU s", "monte-carlo", "race"
    table("problem", named([*RACED, (DIABOLICAL, EPSILON)]), (*BETTING, *LISTED), methods)
    table("problem", named((t, EPSILON) for t in [*DETERMINISTIC, HARD[1]]), (*SUBROUTINES, *few), methods)
    table("problem, at ε = 0.01", [(f"`{t}`", t, 0.01) for t in DETERMINISTIC], few, methods)
    table("problem", named(STOCHASTIC), few, methods)
    others = "adaptive", *BETTING, "monte-carlo", "race"
    table("H (K = 4, N = 256)", numbered(HORIZONS), ("tight", *others, "uniform"), methods)
    table("N (H = 10, K = 4)", numbered(SIZES), others, methods)


def targets(methods):
    """What is aimed at, and whether it is met, as far as `methods` decide."""
    yield "at most δ of the runs fail", all(failures[method] <= DELTA * runs[method] for method in methods)
    if {"paper", "tight"} <= methods:
        for text in (text for text in DETERMINISTIC if text.startswith("random")):
            yield f"tight saves 1,000 times on {text}", middle(text, "paper") >= 1000 * middle(text, "tight")
    if "adaptive" in methods:
        yield "adaptive's", middle(BIG_LOCK, "adaptive") <= 5e5 and middle(RANDOM, "adaptive") <= 5e6
    if "betting" in methods:
        yield "betting's", all(middle(text, "betting") <= 3000 for text in DETERMINISTIC)
        yield "betting's on the diabolical lock", middle(DIABOLICAL, "betting") <= 5000
    if {"betting", "monte-carlo"} <= methods:
        for text in (*DETERMINISTIC, *SIZES.values()):
            yield (
                f"betting beats Monte Carlo on {text}",
                middle(text, "betting") < middle(text, "monte-carlo"),
            )
    if {"race", "lucb"} <= methods:
        for text, epsilon in RACED:
            yield (
                f"race within LUCB on {text}",
                middle(text, "race", epsilon) <= middle(text, "lucb", epsilon),
            )


def main(chosen):
    if unknown := set(chosen) - set(METHODS):
        return f"there is no method {min(unknown)!r}; there are {', '.join(METHODS)}"
    methods = [method for method in METHODS if method in chosen or not chosen]
    tables(methods)
    print("\nRuns refuted or not ε-optimal:", ", ".join(f"{m} {failures[m]} of {runs[m]}" for m in methods))
    missed = [target for target, met in targets(set(methods)) if not met]
    return f"Missed: {'; '.join(missed)}" if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
