"""Episodes, CPU time and memory of `backups`, really stepped and with every contract on.

Usage: backups.py lake SEEDS | taxi SEEDS [ε] | lock SEEDS [DECODERS [H]]. Memory is the whole process's peak.
"""

import resource
import runpy
import sys
import time
from pathlib import Path
from statistics import median

import gymnasium

import lsvee_checked as lsvee

BOTH = ["realizable", "stationary"]


def lake(seed):
    return lsvee.stepped(gymnasium.make("FrozenLake-v1"), horizon=30), {"assume": BOTH}


def taxi(seed, epsilon="0.1"):
    return lsvee.builtin("taxi", N=1, stepped=True), {"assume": BOTH, "epsilon": epsilon}


def lock(seed, decoders=32, horizon=20):
    example = runpy.run_path(Path(__file__).parents[1] / "examples" / "homer_lock.py")
    return example["task"](int(horizon), decoders=int(decoders), seed=seed), {"assume": ["realizable"]}


def main(name, seeds, *arguments):
    rows = []
    for seed in range(int(seeds)):
        start = time.process_time()
        task, options = {"lake": lake, "taxi": taxi, "lock": lock}[name](seed, *arguments)
        result = lsvee.run(task, algorithm="backups", seed=seed, **options)
        rows.append((result.episodes, time.process_time() - start))
        bounds = [round(float(bound), 3) for bound in result.certificate]
        print(
            f"seed {seed}: {result.outcome}, {bounds}, {rows[-1][0]:,} episodes, {rows[-1][1]:.0f} s",
            flush=True,
        )
    episodes, seconds = map(median, zip(*rows, strict=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"median: {episodes:,.0f} episodes, {seconds:.0f} CPU s; peak {peak:.2f} GB")


if __name__ == "__main__":
    main(*sys.argv[1:])
