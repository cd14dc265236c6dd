"""Time and peak memory of a checked run on a product class, against its number of pairs of factors.

    python benchmarks/products.py [WIDTH ...]

Each size runs `random:H=10,K=4` under `tight`, in a process of its own. Each level has WIDTH factors from
`with_decoys`, nearly all different, so that few pairs can be worked out together.
"""

from __future__ import annotations

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import lsvee_checked as lsvee

H, K = 10, 4


def measure(width: int) -> tuple[float, float, int]:
    began = time.process_time()
    problem = lsvee.with_decoys(lsvee.builtin("random", H=H, K=K), width - 1, product=True)
    result = lsvee.run(problem, schedule="tight")
    assert result.heading == "held" and result.epsilon_optimal
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return time.process_time() - began, megabytes, result.calls["td_elim"]


if __name__ == "__main__":
    print("| width | pairs | CPU seconds | peak MB | TD-ELIM calls |\n|---|---|---|---|---|")
    for width in map(int, sys.argv[1:] or (100, 316, 1000, 1490)):
        with ProcessPoolExecutor(1) as pool:
            seconds, megabytes, calls = pool.submit(measure, width).result()
        pairs = (H - 1) * width**2 + width
        print(f"| {width} | {pairs:,} | {seconds:.1f} | {megabytes:.0f} | {calls} |", flush=True)
