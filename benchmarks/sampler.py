"""The CPU time of one exact binomial draw, beside NumPy's inexact one at n = 10⁷."""

import random
import time
import timeit
from functools import partial

import numpy as np

from lsvee_checked.environments.binomial import Coin, binomial

DRAWS = 20_000


def microseconds(draw):
    return min(timeit.repeat(draw, timer=time.process_time, number=DRAWS, repeat=3)) / DRAWS * 1e6


if __name__ == "__main__":
    numpy = microseconds(partial(np.random.default_rng(0).binomial, 10**7, 1 / 3))
    print(f"NumPy: {numpy:.2f} µs")
    for exponent in (0, 1, 2, 3, 4, 5, 7, 12, 20, 60):
        exact = microseconds(partial(binomial, random.Random(0).getrandbits, 10**exponent, Coin(1, 2)))
        print(f"n = 1e{exponent}, p = 1/3: {exact:.1f} µs, {exact / numpy:.1f} times NumPy's")
