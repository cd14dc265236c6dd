"""Episodes, CPU time and memory of `backups`, really stepped with no model, and with every contract on.

Usage: backups.py lake SEEDS | taxi SEEDS [POINTS] | lock SEEDS [DECODERS [H]]. POINTS is ε in Taxi's units.
Bounds and values are in the environment's units. Memory is the whole process's peak.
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


def taxi(seed, points=20):
    task = lsvee.stepped(gymnasium.make("Taxi-v4"), horizon=18, shift=10, scale=200)
    return task, {"assume": BOTH, "own_epsilon": points}


def lock(seed, decoders=32, horizon=20):
    example = runpy.run_path(Path(__file__).parents[1] / "examples" / "homer_lock.py")
    task = example["task"](int(horizon), decoders=int(decoders), seed=seed)
    return task, {"assume": ["realizable"], "max_episodes": 65_000}


def true_value(task, policy):
    """Work out the policy's mean return from the environment's table, which the run never saw."""
    env = lsvee.as_gymnasium(task).unwrapped
    values = dict.fromkeys(env.P, 0)
    for h in reversed(range(task.shape.H)):
        values = {
            s: sum(p * (r + (0 if over else values[t])) for p, t, r, over in env.P[s][policy(h, s)])
            for s in env.P
        }
    return sum(p * values[s] for s, p in enumerate(env.initial_state_distrib))


def main(name, seeds, *arguments):
    rows = []
    for seed in range(int(seeds)):
        start = time.process_time()
        task, options = {"lake": lake, "taxi": taxi, "lock": lock}[name](seed, *arguments)
        result = lsvee.run(task, algorithm="backups", seed=seed, **options)
        rows.append((result.episodes, time.process_time() - start))
        lower, upper = (float(task.units.restore(bound, task.shape.H)) for bound in result.certificate)
        value = "" if name == "lock" else f"; its policy earns {true_value(task, result.policy):.3f}"
        print(
            f"seed {seed}: {result.outcome}, [{lower:.3f}, {upper:.3f}], {rows[-1][0]:,} episodes, "
            f"{rows[-1][1]:.0f} s{value}",
            flush=True,
        )
    episodes, seconds = map(median, zip(*rows, strict=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"median: {episodes:,.0f} episodes, {seconds:.0f} CPU s; peak {peak:.2f} GB")


if __name__ == "__main__":
    main(*sys.argv[1:])
