"""How far NumPy's binomial is from the true law, in the mass that it puts more than 20 from the mode.

That is where its rejection step turns from an exact recursion to Stirling's series. Usage: [DRAWS].
"""

import math
import sys

import numpy as np
from scipy.stats import binom

BATCH = 10**6
CASES = ((2**32, 100), (2**32, 400), (200, 100))

if __name__ == "__main__":
    batches = int(float(sys.argv[1]) if len(sys.argv) > 1 else 4e8) // BATCH
    print(f"NumPy {np.__version__}, {batches * BATCH:,} draws for each")
    for n, mean in CASES:
        rng, p = np.random.default_rng(0), mean / n
        true = binom.cdf(mean - 21, n, p) + binom.sf(mean + 20, n, p)
        seen = np.mean([np.mean(abs(rng.binomial(n, p, BATCH) - mean) > 20) for _ in range(batches)])
        error = math.sqrt(true * (1 - true) / (batches * BATCH))
        print(
            f"n = {n}, mean {mean}: true mass {true:.4f}, excess {seen - true:.1e} ± {error:.1e}", flush=True
        )
