"""Time per call of TD-ELIM, its CONSENSUS calls included, against plain NumPy; how it grows; and memory.

    python benchmarks/speed.py

Times are the least CPU time of three turns. Exits 1 if a target is missed.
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
    """A run that is not charged for turning the problem into floats. Ours is charged for all its set-up."""
    learners = [Plain(problem) for _ in range(TURNS)]

    def run():
        learner = learners.pop()
        learner.lsvee()
        return learner.calls

    return run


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
    """Microseconds for each of the `runs`, which take turns."""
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


def main():
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        (few, small), (many, large) = pool.map(peak, ["0.1", "0.02"], chunksize=1)
    met = [
        report(f"peak MB, {few:,} calls", small, 300),
        report(f"peak memory at {many:,} calls / at {few:,}", large / small, 1.1),
    ]
    lock, wide, rich = (lsvee.builtin("lock", **SIZES | more) for more in ({}, {"N": 2560}, {"X": 20}))
    numpy, ours, bare, with_n, with_x = per_call(
        plain(lock),
        lambda: checked(lock),
        lambda: checked(lock, contracts=False),
        lambda: checked(wide),
        lambda: checked(rich),
    )
    coarse, fine = per_call(lambda: searches(lock, "0.1"), lambda: searches(lock, "1e-6"))
    varied = lsvee.builtin("random", **SIZES)
    numpy_varied, ours_varied = per_call(plain(varied), lambda: checked(varied))
    met += [
        report(f"lock: contracts on / plain NumPy ({ours:.0f} / {numpy:.0f} µs)", ours / numpy, 3),
        report("lock: contracts off / plain NumPy", bare / numpy),
        report("10× N / 1×", with_n / ours, 10),
        report("10× observations / 1×", with_x / ours, 10),
        report("10^10× n / 1×", fine / coarse, 1.25),
        report(
            f"random, {checked(varied)} calls: on / NumPy ({ours_varied:.0f} / {numpy_varied:.0f} µs)",
            ours_varied / numpy_varied,
        ),
    ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
