"""Exact binomial draws from random bits, at a cost that hardly grows with n.

Let v = npq, let m be the mode, and let f(k) = P(k)/P(m). The j-th step right from the mode multiplies
f by r = (1 − x)/(1 + y), where x = (t − 1)p/v, y = tq/v and t = m + j − np. So x + y = (t − p)/v,
with j − 1 ≤ t − p ≤ j. Steps to the left are the same with p and q exchanged.

1. The envelope. −log r ≥ 1 − r ≥ (j − 1)/(v + j + 1), and over w ≥ √(1.4v) + 3 steps that adds up to
   more than log 2. As r falls with j, f ≤ 2⁻ⁱ at a distance of iw or more from the mode.
2. The proposal. Each side is cut into blocks of w. Fair bits choose a side, block i with probability
   2⁻ⁱ⁻¹, and a k in it. That k is accepted if a uniform U is below 2ⁱf(k). So a trial yields k with
   probability f(k)/4w, which is in proportion to P(k). About half the trials yield.
3. The comparison is never rounded. U's bits are drawn, and 2ⁱf(k) is enclosed more narrowly, until the
   two intervals part.
4. The first enclosure needs only floats. |log(1 + z) − z| ≤ z² for |z| ≤ 2/3, so at a distance d with
   d + 1 ≤ 2v/3 the steps add up to |log f + d²/2v| ≤ d/2v + (d + 2)³/3v², which is at most s(d + 2)/2v
   for s = 1 + (d + 2)²/v. Working this out takes under 25 correctly rounded operations, and sums only
   of terms below 8s, since i ≤ d/√v. So rounding adds less than 10⁻¹³s, and 10⁻⁹s is allowed. The bounds
   on log U come from MPFR.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

import gmpy2

from lsvee_contracts.exact import Q

Bits: TypeAlias = Callable[[int], int]
"""Gives that many fair random bits, as a whole number."""

_CHUNK = 10
"""How many of U's bits are drawn at a time."""
_DOUBLE = gmpy2.context(precision=53)
_ROUNDING = 1e-9
_FITS_A_FLOAT = 2**1000
_LONGEST_PRODUCT = 128


def _log(u: int, known: int) -> float:
    """log(u/2^known), correctly rounded."""
    return float(_DOUBLE.log(gmpy2.mpfr(u / 2**known, 53)))


_LOGS = [_log(u, _CHUNK) for u in range(2**_CHUNK + 1)]
_LOG_2 = -_log(1, 1)


class Coin:
    """Odds of `heads` to `tails`, both positive, and what every draw with them needs."""

    __slots__ = ("heads", "tails", "terms")

    def __init__(self, heads: int, tails: int) -> None:
        self.heads, self.tails, whole = heads, tails, heads + tails
        self.terms = heads, whole, 7 * heads * tails, 5 * whole**2, heads * tails / whole**2

    @classmethod
    def of(cls, chance: Q) -> Coin:
        return cls(int(chance.numerator), int(chance.denominator - chance.numerator))


def binomial(bits: Bits, n: int, coin: Coin) -> int:
    """Draw the number of heads in n tosses."""
    heads, whole, above, below, pq = coin.terms
    mode = (n + 1) * heads // whole
    width = math.isqrt(n * above // below) + 4
    size = (width - 1).bit_length()
    variance = pq * n if n < _FITS_A_FLOAT else 0.0
    while True:
        if (distance := bits(size)) >= width:
            continue
        block = 0
        while bits(1):
            block += 1
            distance += width
        if bits(1):
            distance += 1
            k = mode - distance
        else:
            k = mode + distance
        if k < 0 or k > n:
            continue
        u, known = bits(_CHUNK), _CHUNK
        if variance > 2.0 and (reach := (d := distance + 2.0) / variance) <= 0.5:
            drop = distance / variance * distance * 0.5
            room = block * _LOG_2 - drop
            error = (0.5 * reach + _ROUNDING) * (1.0 + reach * d)
            if _LOGS[u] > (high := room + error):
                continue
            if _LOGS[u + 1] < (low := room - error):
                return k
            if _LOGS[u] < low and high < _LOGS[u + 1]:  # no enclosure could settle it without more of U
                u, known = u << _CHUNK | bits(_CHUNK), 2 * _CHUNK
                if _log(u, known) > high:
                    continue
                if _log(u + 1, known) < low:
                    return k
        if _accepts(bits, u, known, block, n, coin, mode, k):
            return k


def _accepts(bits: Bits, u: int, known: int, block: int, n: int, coin: Coin, mode: int, k: int) -> bool:
    """Decide whether the uniform number whose `known` first bits are `u` is below 2^block·f(k)."""
    enclose = _by_product if abs(k - mode) <= _LONGEST_PRODUCT else _by_log_gamma
    while True:
        low, high = enclose(n, coin, mode, k, block + known)
        if not low <= u < high:
            return u < low
        u, known = u << _CHUNK | bits(_CHUNK), known + _CHUNK


def _by_product(n: int, coin: Coin, mode: int, k: int, shift: int) -> tuple[int, int]:
    """Enclose 2^shift·f(k) between whole numbers, by multiplying out the steps from the mode."""
    heads, tails = coin.heads, coin.tails
    if k < mode:
        heads, tails, mode, k = tails, heads, n - mode, n - k
    d = k - mode
    low, rest = divmod(math.perm(n - mode, d) * heads**d << shift, math.perm(k, d) * tails**d)
    return low, low + 1 if rest else low


def _by_log_gamma(n: int, coin: Coin, mode: int, k: int, shift: int) -> tuple[int, int]:
    """Enclose 2^shift·f(k) between whole numbers, from terms that MPFR rounds correctly."""
    precision = shift + n.bit_length() + 64
    near, down, up = (
        gmpy2.context(precision=precision, round=direction)
        for direction in (gmpy2.RoundToNearest, gmpy2.RoundDown, gmpy2.RoundUp)
    )

    def log_factorial(whole: int) -> Q:
        return Q(near.lngamma(gmpy2.mpfr(whole + 1, precision)))

    def log(whole: int) -> Q:
        return Q(near.log(gmpy2.mpfr(whole, whole.bit_length() + 1)))

    terms = [log_factorial(mode), log_factorial(n - mode), -log_factorial(k), -log_factorial(n - k)]
    terms += [(k - mode) * log(coin.heads), (mode - k) * log(coin.tails)]
    centre, error = sum(terms, Q(0)), sum(map(abs, terms), Q(0)) / 2 ** (precision - 1)
    least, most = centre - error, centre + error
    low = Q(down.exp(down.div(least.numerator, least.denominator)))
    high = Q(up.exp(up.div(most.numerator, most.denominator)))
    return int(math.floor(low * 2**shift)), int(math.ceil(high * 2**shift))  # noqa: RUF046 (from mpz)
