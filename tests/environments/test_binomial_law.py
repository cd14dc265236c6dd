"""The law of a binomial draw, worked out from the bits that it reads. Nothing here is statistical."""

import math
from collections import Counter
from fractions import Fraction

import gmpy2
import pytest

from lsvee_checked.environments.binomial import Coin, binomial


class Wants(Exception):
    """The draw asked for more bits than it was given."""


def play(n, coin, answers):
    """The draw, and the sizes of its requests. The draw is None if it wants more than `answers`."""
    sizes = []

    def bits(size):
        sizes.append(size)
        if len(sizes) > len(answers):
            raise Wants
        return answers[len(sizes) - 1]

    try:
        return binomial(bits, n, coin), sizes
    except Wants:
        return None, sizes


def first_trial(n, coin, depth):
    """Follow every string of up to `depth` bits: the mass that yields each k, and that is still open."""
    mass, pending = Counter(), [((), 0)]
    while pending:
        answers, used = pending.pop()
        k, sizes = play(n, coin, answers)
        if k is not None:
            mass[k] += 2 ** (depth - used)
        elif answers and sizes[-1] == sizes[0]:
            mass["rejected"] += 2 ** (depth - used)
        elif used + sizes[-1] > depth:
            mass["open"] += 2 ** (depth - used)
        else:
            pending += [((*answers, value), used + sizes[-1]) for value in range(2 ** sizes[-1])]
    return mass


@pytest.mark.parametrize(("n", "heads", "tails"), [(0, 1, 1), (1, 1, 2), (5, 2, 5), (9, 99, 1), (24, 3, 4)])
def test_every_string_of_bits_adds_up_to_the_binomial_law(n, heads, tails):
    """Trials are independent, so the law is that of the first, given that it yields."""
    mass = first_trial(n, Coin(heads, tails), 40)
    unsettled, _ = mass.pop("open"), mass.pop("rejected")
    total = mass.total()
    assert unsettled < total / 10**6 and mass.keys() <= set(range(n + 1))
    for k in range(n + 1):
        chance = Fraction(math.comb(n, k) * heads**k * tails ** (n - k), (heads + tails) ** n)
        assert Fraction(mass[k], total + unsettled) <= chance <= Fraction(mass[k] + unsettled, total)


def ratio(n, coin, k, mode):
    """P(k)/P(mode): exact where that is feasible, and otherwise by Stirling's series, to 10⁻³⁵."""
    if n <= 10**5:
        return gmpy2.mpq(gmpy2.comb(n, k), gmpy2.comb(n, mode)) * gmpy2.mpq(coin.heads, coin.tails) ** (
            k - mode
        )
    with gmpy2.context(precision=2 * n.bit_length() + 200):

        def log_factorial(x):
            x = gmpy2.mpfr(x)
            return (x + 0.5) * gmpy2.log(x) - x + 1 / (12 * x) - 1 / (360 * x**3) + 1 / (1260 * x**5)

        logs = log_factorial(mode) + log_factorial(n - mode) - log_factorial(k) - log_factorial(n - k)
        return gmpy2.mpq(gmpy2.exp(logs + (k - mode) * gmpy2.log(gmpy2.mpq(coin.heads, coin.tails))))


@pytest.mark.parametrize("n", [30, 200, 3000, 10**5, 10**9, 10**20, 10**60, 10**320], ids=int.bit_length)
@pytest.mark.parametrize("odds", [(1, 1), (1, 29), (10**30 + 1, 10**29)], ids=str)
def test_a_proposal_is_accepted_up_to_its_exact_threshold(n, odds):
    """A uniform number 2⁻⁷⁹ or 2⁻¹⁹ to either side goes the right way, whichever enclosure decides."""
    coin = Coin(*odds)
    mode = (n + 1) * coin.heads // sum(odds)
    width = math.isqrt(math.floor(Fraction(7 * n * coin.heads * coin.tails, 5 * sum(odds) ** 2))) + 4
    offsets = {0, 1, width // 3, width // 2, width - 1} if n < 10**100 else {width // 2}
    for block, left, offset in ((b, side, o) for b in range(4) for side in (0, 1) for o in offsets):
        k = mode + (-1) ** left * (block * width + offset + left)
        if not 0 <= k <= n:
            continue
        threshold = int(ratio(n, coin, k, mode) * 2 ** (block + 80))
        assert threshold <= 2**80, "the envelope is too low"
        for u, drawn in ((threshold + gap, k if gap < 0 else None) for gap in (-2, 2, -(2**61), 2**61)):
            if 0 <= u < 2**80:
                chunks = [u >> shift & 1023 for shift in range(70, -1, -10)]
                proposal = [offset, *[1] * block, 0, left]
                given = (play(n, coin, proposal + chunks[:length]) for length in range(1, 9))
                ends = (
                    k for k, sizes in given if k is not None or sizes.count(10) < len(sizes) - len(proposal)
                )
                assert next(ends) == drawn
