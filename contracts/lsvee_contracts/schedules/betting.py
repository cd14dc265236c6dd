"""The rules of `betting`, on one number at a time. Proofs: proofs_notes/betting.md.

Rewards, predictions and bets are whole multiples of 1/S, and are written as those integers. A product of
two of them, and so a logarithm of wealth, is a multiple of 1/S².
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from lsvee_contracts.exact import ONE, ZERO, Q, ceil, log

S = 2**26
LIMIT = 15 * S // 16
"""The most of its wealth that a bet may lose."""
CAP = 256 * S
"""The largest bet. It keeps every product within 64 bits."""
MAX_ROUND = 2**16
"""The most episodes in one round."""


def grid(value: Q) -> int:
    """`value`, held to [0, 1] and rounded down."""
    return min(S, max(0, int(value.numerator * S // value.denominator)))


def fee(zeta: Q) -> int:
    """What a unit bet pays: Q*'s residual has mean 0, and ζ and the rounding move that by less."""
    return ceil(2 * zeta * S) + 3


def residual(prediction: int, reward: int, ahead: int) -> int:
    """D = min(1, r + max f(x′, ·)) − f(x, a)."""
    return min(S, reward + ahead) - prediction


def largest_bet(loss: int) -> int:
    """The largest bet on something that can lose `loss` a unit."""
    return min(CAP, LIMIT * S // max(loss, 1))


def admissible(bet: int, prediction: int, fee: int) -> int:
    """The nearest bet on a residual that cannot lose more than LIMIT."""
    return max(-largest_bet(S - prediction + fee), min(bet, largest_bet(prediction + fee)))


def gain(y: int) -> int:
    """A lower bound on ln(1 + y): y − y²/(2 + y) for y ≥ 0, and y − y²/(2 + 2y) below, rounded down."""
    m = -(-abs(y) // S)
    return y + m * (-m * S // (2 * S + m if y >= 0 else 2 * (S - m)))


@lru_cache(1024)
def threshold(alpha: Q) -> int:
    """ln(1/α), rounded up. A fair game ever reaches that log wealth with probability at most α."""
    return ceil(S * S * log(1 / alpha))


def pair_share(delta: Q, H: int) -> Q:
    """For each of f*'s H pairs."""
    return delta / (3 * H)


def upper_share(delta: Q) -> Q:
    """For f*'s first factor."""
    return delta / 3


def lower_share(delta: Q, k: int) -> Q:
    """For the k-th policy whose return is bet on, from k = 1. The shares sum to δ/3."""
    return delta / (3 * k * (k + 1))


class Account(NamedTuple):
    """Bets on draws of some X in [0, 1]. Against a mean of μ they have won `evidence` − μ·`stake`."""

    evidence: int = 0
    stake: int = 0

    def __str__(self) -> str:
        return f"evidence {self.evidence / S**2:.6g} on a stake of {self.stake / S:.6g}"

    def after(self, centre: int, bet: int, x: int, count: int = 1) -> Account:
        """With `count` more draws of x, under a bet between 0 and `largest_bet(centre)`."""
        won = gain(bet * (x - centre)) + bet * centre
        return Account(self.evidence + count * won, self.stake + count * bet)

    def bound(self, alpha: Q) -> Q:
        """With probability 1 − α, the mean is never below this."""
        return max(ZERO, Q(self.evidence - threshold(alpha), S * self.stake)) if self.stake else ZERO


def first_delta(delta: Q) -> Q:
    """For the checker that the strategy plays against."""
    return 9 * delta / 10


@dataclass(frozen=True)
class Fallback:
    """The fixed bets that take over from a strategy. They bound the episodes of a run.

    Each of at most `stages` stages has a new checker with its own `delta`, and stakes `bet` on 2`n`
    episodes. It certifies a gap of `accuracy` or eliminates a pair.
    """

    accuracy: Q
    stages: int
    delta: Q
    bet: int
    n: int

    @classmethod
    def of(cls, H: int, pairs: int, epsilon: Q, delta: Q, zeta: Q) -> Fallback:
        """`pairs` is N for a table, and Σ |F_h|·|F_h+1| for a product."""
        accuracy = min(ONE, max(epsilon, 2 * (H * Q(fee(zeta), S) + zeta) + Q(80 * H + 96, S)))
        bet, share = grid(accuracy / (10 * H + 12)), delta / (20 * pairs)
        log_term = ceil(log(max(6 * H, pairs + 2) / share))
        return cls(accuracy, pairs, share, bet, ceil(Q(log_term * S * S, bet * bet)))

    @property
    def episodes(self) -> int:
        """The most that the stages use. The strategy may use as many first."""
        return 2 * self.n * self.stages
