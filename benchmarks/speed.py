"""The time of a run against plain NumPy; how it grows; and memory.

    python benchmarks/speed.py

Both sides start from the same problem, already built, and are charged for all that follows. Times are the
least CPU time of three turns. Exits 1 if a target is missed.
"""

import multiprocessing
import resource
import sys
import time

from plain import Plain

import lsvee_checked as lsvee

SIZES = {"H": 10, "K": 4, "N": 256}
TURNS = 3


def plain(problem):
    learner = Plain(problem)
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
    print(f"{what:<72}{figure:>8.2f}" + (f"  (at most {most})" if most else ""), flush=True)
    return most is None or figure <= most


def against_numpy(name, N, most=None):
    problem = lsvee.builtin(name, **SIZES | {"N": N})
    calls = plain(problem)
    numpy, set_up, ours, bare = per_call(
        lambda: plain(problem),
        lambda: Plain(problem) and calls,
        lambda: checked(problem),
        lambda: checked(problem, contracts=False),
    )
    met = report(f"{name}, N = {N:,}, {calls:,} calls: contracts on / plain NumPy", ours / numpy, most)
    report("  contracts off / plain NumPy", bare / numpy)
    report("  the share of plain NumPy's time that is set-up", set_up / numpy)
    report("  contracts on, with set-up / plain NumPy, without", ours / (numpy - set_up))
    return met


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
        against_numpy("lock", 256, 3),
        against_numpy("random", 256, 5),
        against_numpy("random", 4096),
        against_numpy("random", 16384, 5),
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
