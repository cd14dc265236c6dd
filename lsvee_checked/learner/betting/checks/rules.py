"""The formulas of proofs_notes/betting.md, written apart from the learner's. Values count in 1/UNIT."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from lsvee_contracts.exact import ONE, ZERO, Q, ceil, log

UNIT = 1 << 26
LONGEST_ROUND = 1 << 16


def rounded(value: Q) -> int:
    return int(min(ONE, max(ZERO, value)) * UNIT)


def fee(zeta: Q) -> int:
    return 3 + ceil(zeta * 2 * UNIT)


@lru_cache(256)
def evidence_needed(delta: Q, parts: int) -> int:
    """ln(3·parts/δ), in 1/UNIT²."""
    return ceil(UNIT**2 * log(3 * parts / delta))


def most(loss: Any) -> Any:
    """The largest bet: 256, or what can lose 15/16 of the wealth."""
    return np.minimum((15 << 48) // np.maximum(1, loss), 256 * UNIT)


def log_gains(y: Any, counts: Any) -> Any:
    """Σ counts[i]·gain(y[i]), exactly. `y` has a row for each i, in 1/UNIT²."""
    size = -(-abs(y) // UNIT)
    divisor = 2 * UNIT + np.where(y < 0, -2 * size, size)
    gains = y - size * ((size * UNIT + divisor - 1) // divisor)
    return ((counts @ (gains >> 30)).astype(object) << 30) + (counts @ (gains % (1 << 30))).astype(object)


def accounts_won(centres: Any, bets: Any, draws: Any, counts: Any) -> list[tuple[int, int]]:
    """Work out the evidence and stake that each column of `draws` adds to its account."""
    centres = np.clip(centres, 0, UNIT)
    bets = np.clip(bets, 0, most(centres))
    stakes = bets.astype(object) * int(counts.sum())
    evidence = log_gains(bets * (draws - centres), counts) + stakes * centres.astype(object)
    return list(zip(evidence, stakes, strict=True))


def added(account: tuple[int, int] | None, won: tuple[int, int]) -> tuple[int, int]:
    return (account[0] + won[0], account[1] + won[1]) if account else won


def lower_bound(account: tuple[int, int], needed: int) -> Q:
    """The mean against which an account has won just the evidence `needed`."""
    evidence, stake = account
    return Q(evidence - needed, stake * UNIT) if stake and evidence > needed else ZERO


class Stages(NamedTuple):
    """Theorem 2's numbers: the accuracy, each stage's δ and bet λ, and the n episodes of each half."""

    accuracy: Q
    delta: Q
    bet: Q
    n: int

    @classmethod
    def of(cls, H: int, pairs: int, epsilon: Q, delta: Q, zeta: Q) -> Stages:
        accuracy = min(max(2 * zeta + Q(2 * H * fee(zeta) + 8 * (10 * H + 12), UNIT), epsilon), ONE)
        bet, each = Q(rounded(accuracy / (10 * H + 12)), UNIT), delta / 20 / pairs
        return cls(accuracy, each, bet, ceil(ceil(log(max(pairs + 2, 6 * H) / each)) / bet**2))
