"""Seeded distribution tests. Each compares with an exact law, or with a limit too close to tell from it."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from lsvee_checked.environments.binomial import Coin, binomial
from lsvee_checked.environments.sampler import Distribution, Intervals, Sampler
from lsvee_contracts.exact import Q

DRAWS, LEVEL = 8000, 1e-4


def binomials(n, p):
    bits, coin = random.Random(n % 1009).getrandbits, Coin.of(p)
    return [binomial(bits, n, coin) for _ in range(DRAWS)]


def fits(draws, law):
    edges = np.unique(law.ppf(np.linspace(0.05, 0.95, 19)))
    seen = np.bincount(np.searchsorted(edges, draws), minlength=len(edges) + 1)
    return stats.chisquare(seen, DRAWS * np.diff([0, *law.cdf(edges), 1])).pvalue > LEVEL


@pytest.mark.parametrize("n", [10, 1000, 10**6, 4 * 10**9, 10**10, 10**11])
@pytest.mark.parametrize("p", [Q(1, 3), Q(3, 5)])
def test_against_the_binomial(n, p):
    assert fits(binomials(n, p), stats.binom(n, float(p)))


@pytest.mark.parametrize("n", [10**13, 10**16, 2**63 - 1, 2**63 + 1, 10**20, 10**22, 10**60])
@pytest.mark.parametrize("p", [Q(1, 3), Q(999, 1000)])
def test_huge_samples_have_the_right_shape_and_low_bits(n, p):
    draws = binomials(n, p)
    assert fits([float(k - n * p) / math.sqrt(n * p * (1 - p)) for k in draws], stats.norm)
    assert stats.chisquare(np.bincount([k % 16 for k in draws], minlength=16)).pvalue > LEVEL


@pytest.mark.parametrize("n", [10**9, 10**12, 10**22])
@pytest.mark.parametrize("mean", [3, 5000])
def test_rare_outcomes_are_poisson(n, mean):
    assert fits(binomials(n, Q(mean, n)), stats.poisson(mean))
    assert fits([n - k for k in binomials(n, 1 - Q(mean, n))], stats.poisson(mean))


def test_the_tests_can_fail():
    assert not fits(binomials(10**6, Q(1, 3) + Q(1, 10**4)), stats.binom(10**6, 1 / 3))


@pytest.mark.parametrize("n", [1, 10, 10**15, 10**22])
def test_counts_add_up_and_no_impossible_outcome_is_drawn(n):
    sampler = Sampler(np.random.default_rng(0))
    law = Distribution([("never", Q(0)), ("a", Q(1, 3)), ("b", Q(1, 3)), ("c", Q(1, 3)), ("nor", Q(0))])
    for _ in range(500):
        counts = sampler.counts(n, law)
        assert counts.keys() <= {"a", "b", "c"}
        assert sum(counts.values()) == n
        assert all(type(count) is int and count > 0 for count in counts.values())


def test_the_joint_law_of_a_small_sample():
    sampler, chances = Sampler(np.random.default_rng(0)), [Q(1, 2), Q(1, 3), Q(1, 6)]
    law = Distribution(enumerate(chances))
    seen = Counter(tuple(map(sampler.counts(3, law).get, range(3), [0] * 3)) for _ in range(DRAWS))
    expected = [DRAWS * stats.multinomial(3, list(map(float, chances))).pmf(cell) for cell in seen]
    assert stats.chisquare(list(seen.values()), expected).pvalue > LEVEL


def test_outcomes_with_many_denominators_are_split_in_halves():
    weights = {i: Q(1, i) for i in range(1, 1001)}
    law, sampler, n = Distribution(weights.items()), Sampler(np.random.default_rng(0)), 10**30
    counts, whole = sampler.counts(n, law), sum(weights.values())
    assert (law.halves is not None, sum(counts.values()), list(counts)) == (True, n, list(weights))
    assert all(abs(Q(counts[i], n) - weight / whole) < Q(1, 10**14) for i, weight in weights.items())
    assert list(sampler.counts(1, law).values()) == [1]


@pytest.mark.parametrize(("last", "outcome"), [(0.25, "a"), (0.5, "b"), (0.75, "c")])
def test_a_single_draw_reads_on_until_it_is_clear_of_every_cut(last, outcome):
    """The cuts are at 1/2 plus 1/3 and 2/3 of 2⁻¹⁰⁶, which no float tells from 1/2."""
    tiny = Q(1, 3 * 2**106)
    law = Intervals([("a", Q(1, 2) + tiny), ("never", Q(0)), ("b", tiny), ("c", Q(1, 2) - 2 * tiny)])
    assert law.draw(iter([0.5, 0.0, last]).__next__) == outcome
