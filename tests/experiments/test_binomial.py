from fractions import Fraction
from math import comb

import pytest

from lsvee_checked.experiments.binomial import lower_bound, runs_needed, upper_bound

TINY = Fraction(1, 10**12)


def at_most(k, n, p):
    return sum(comb(n, i) * p**i * (1 - p) ** (n - i) for i in range(k + 1))


@pytest.mark.parametrize(("k", "n"), [(0, 1), (0, 29), (1, 2), (3, 40), (39, 40), (17, 200)])
def test_the_upper_bound_is_where_the_exact_tail_crosses_five_percent(k, n):
    p = Fraction(upper_bound(k, n))
    assert at_most(k, n, p + TINY) < Fraction(1, 20) < at_most(k, n, p - TINY)


@pytest.mark.parametrize(("k", "n"), [(1, 1), (1, 29), (3, 40), (40, 40)])
def test_the_lower_bound_is_where_the_other_tail_does(k, n):
    p = Fraction(lower_bound(k, n, 0.01))
    assert 1 - at_most(k - 1, n, p - TINY) < Fraction(1, 100) < 1 - at_most(k - 1, n, p + TINY)


def test_the_ends():
    assert (lower_bound(0, 7), upper_bound(7, 7)) == (0, 1)


@pytest.mark.parametrize(("p", "runs"), [(0.1, 29), (1 / 60, 179), (0.001, 2995)])
def test_runs_needed_is_the_least_that_suffices(p, runs):
    assert runs_needed(p) == runs
    assert upper_bound(0, runs) <= p < upper_bound(0, runs - 1)
