"""Clopper-Pearson bounds on a probability. They invert the binomial's tail, and approximate nothing."""

from __future__ import annotations

import math

ALPHA = 0.05


def upper_bound(failures: int, runs: int, alpha: float = ALPHA) -> float:
    """The p at which P[Bin(runs, p) ≤ failures] = alpha."""
    from scipy.special import betaincinv

    return 1.0 if failures == runs else float(betaincinv(failures + 1, runs - failures, 1 - alpha))


def lower_bound(failures: int, runs: int, alpha: float = ALPHA) -> float:
    """The p at which P[Bin(runs, p) ≥ failures] = alpha."""
    from scipy.special import betaincinv

    return float(betaincinv(failures, runs - failures + 1, alpha)) if failures else 0.0


def runs_needed(p: float) -> int:
    """The fewest runs that, with no failure among them, have an upper bound of at most p."""
    return math.ceil(math.log(ALPHA) / math.log1p(-p))
