"""The time of a run against plain NumPy's loop; of the command against a bare process; and memory.

    python benchmarks/speed.py

The yardstick's arrays are built before its clock starts. Ours are built with the problem, and a run is
charged for all that follows. Times are the least CPU time of three turns. Exits 1 if a target is missed.
"""

import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from plain import Plain

import lsvee_checked as lsvee

SIZES = {"H": 10, "K": 4, "N": 256}
TEN_CALLS = {"N": 4096, "seed": 4}
TURNS = 3


def loop(learner):
    learner.calls, learner.rng = 0, np.random.default_rng(0)
    learner.lsvee()
    return learner.calls


def checked(problem, **options):
    result = lsvee.run(problem, **options)
    assert result.epsilon_optimal
    return result.calls["td_elim"]


def searches(problem, epsilon):
    """The same 3,000 calls at any ε, so that only n changes."""
    session = lsvee.Session(problem, epsilon=epsilon)
    for _ in range(3000):
        session.dfs_learn([0])
    return session.result().calls["td_elim"]


def per_call(*runs):
    """Microseconds for each call of TD-ELIM in each of the `runs`, which take turns."""
    times = [[] for _ in runs]
    for _ in range(TURNS):
        for run, taken in zip(runs, times, strict=True):
            start = time.process_time()
            calls = run()
            taken.append(1e6 * (time.process_time() - start) / calls)
    return map(min, times)


def peak(epsilon):
    calls = checked(lsvee.builtin("lock", **SIZES), epsilon=epsilon)
    return calls, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def report(what, figure, most=None):
    print(f"{what:<80}{figure:>8.2f}" + (f"  (at most {most})" if most else ""), flush=True)
    return most is None or figure <= most


def against_numpy(name, most, **sizes):
    problem = lsvee.builtin(name, **SIZES | sizes)
    learner = Plain(problem)
    numpy, ours = per_call(lambda: loop(learner), lambda: checked(problem))
    return report(
        f"{name}, N = {problem.shape.N:,}, {learner.calls:,} calls / plain NumPy's loop", ours / numpy, most
    )


def process(folder, *arguments):
    """The CPU time of a Python process that finds its modules compiled, as they are once installed."""
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
    times = []
    for _ in range(1 + TURNS):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    return min(times)


def commands():
    with tempfile.TemporaryDirectory() as folder:
        file = str(Path(folder, "problem.json"))
        lsvee.save_problem(lsvee.builtin("random", **SIZES | TEN_CALLS), file)
        read = process(folder, "-c", f"import json, numpy; json.load(open({file!r}))")
        run, usage = (process(folder, "-m", "lsvee_checked", *words) for words in (["run", file], ["--help"]))
        yield report(
            "from that file of N = 4,096 to its verdict / import NumPy and read the JSON", run / read, 5
        )
        yield report("lsvee --help / import numpy", usage / process(folder, "-c", "import numpy"), 2)


def denominators(count):
    """One state, at each of whose `count` observations the rewards have denominators of their own."""
    rows = {f"x{i}": [f"1/{i + 2}", f"1/{i + 3}"] for i in range(count)}
    shown = {x: {"probability": f"1/{count}", "rewards": dict(zip("ab", rows[x], strict=True))} for x in rows}
    rivals = {f"rival-{j}": {x: [f"{j}/{i + 9}", 0] for i, x in enumerate(rows)} for j in range(8)}
    levels, regressors = [{"start": {"observations": shown}}], {"true": rows} | rivals
    return lsvee.problem_from_dict(
        {"format": 1, "actions": ["a", "b"], "levels": levels, "regressors": regressors}
    )


def main():
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        (few, small), (many, large) = pool.map(peak, ["0.1", "0.02"], chunksize=1)
    met = [
        report(f"peak MB, {few:,} calls", small, 300),
        report(f"peak memory at {many:,} calls / at {few:,}", large / small, 1.1),
        against_numpy("lock", 3),
        against_numpy("random", 25),
        against_numpy("random", 15, **TEN_CALLS),
        against_numpy("random", 5, N=16384),
        *commands(),
    ]
    lock, wide, rich = (lsvee.builtin("lock", **SIZES | more) for more in ({}, {"N": 2560}, {"X": 20}))
    ours, with_n, with_x = per_call(lambda: checked(lock), lambda: checked(wide), lambda: checked(rich))
    coarse, fine = per_call(lambda: searches(lock, "0.1"), lambda: searches(lock, "1e-6"))
    fewer, more = denominators(1000), denominators(10000)
    thousand, ten_thousand = per_call(lambda: checked(fewer), lambda: checked(more))
    met += [
        report("lock: 10× N / 1×", with_n / ours, 10),
        report("lock: 10× observations / 1×", with_x / ours, 10),
        report("lock: 10^10× n / 1×", fine / coarse, 1.25),
        report("10,000 distinct denominators / 1,000", ten_thousand / thousand),
    ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
