"""Two workers against one: the wall time of a whole `lsvee audit`, start-up and results file included.

    python benchmarks/parallel.py

It takes about 90 seconds and needs two idle cores. It exits 1 below the target, or if the outputs differ.
"""

import argparse
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lsvee_checked.experiments import audit

TARGET = 1.6


def timed(problem, runs, jobs):
    """The seconds that the command takes, and all that it prints and writes."""
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "runs.jsonl")
        options = ["--runs", str(runs), "--jobs", str(jobs), "--results", str(results), "--json"]
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "lsvee_checked", "audit", problem, *options],
            capture_output=True,
            check=True,
        )
        return time.perf_counter() - start, done.stdout + results.read_bytes()


def runs_that_last(problem, seconds):
    audit(problem, 1)
    start = time.perf_counter()
    audit(problem, 4)
    return 2 * math.ceil(2 * seconds / (time.perf_counter() - start))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--problem", default="lock")
    parser.add_argument("--seconds", type=float, default=25, help="of work for one worker")
    arguments = parser.parse_args()
    runs = runs_that_last(arguments.problem, arguments.seconds)
    seconds, outputs = {1: 0.0, 2: 0.0}, set()
    for jobs in (1, 2, 2, 1):  # so that a drift in the machine's speed falls on both alike
        elapsed, output = timed(arguments.problem, runs, jobs)
        print(f"lsvee audit {arguments.problem} --runs {runs} --jobs {jobs}: {elapsed:.1f} s", flush=True)
        seconds[jobs] += elapsed
        outputs.add(output)
    speedup, same = seconds[1] / seconds[2], len(outputs) == 1
    print(f"two workers give {speedup:.2f}× one (target {TARGET}×); outputs {'agree' if same else 'DIFFER'}")
    return 0 if speedup >= TARGET and same else 1


if __name__ == "__main__":
    sys.exit(main())
