"""What several steps say in the same way."""

from __future__ import annotations

from typing import Any

from lsvee_checked.verification.prove.symbols import Symbols
from lsvee_contracts.exact import ONE, log, sqrt
from lsvee_contracts.schedules.paper import PRINTED


def hoeffding(n: Any, events: Any, delta: Any) -> Any:
    """The radius of a mean of n draws from [0, 1], for `events` one-sided bounds that share δ."""
    return sqrt(log(events / delta) / (2 * n))


def shrunk(s: Symbols, phi: Any) -> Any:
    """φ as the inductive claim sees it. A slope below 20 in ε_test lowers the 20 in 20η√K·φ with it.

    That makes the claim stronger, so what is proved with it holds as printed too.
    """
    return min(ONE, ONE * s.constants.test_slope / PRINTED.test_slope) * phi


def spread(gap: Any) -> dict[int, Any]:
    """Two regressors whose values differ by `gap`."""
    return {0: gap, 1: 0}


def numbered(*values: Any) -> dict[int, Any]:
    """A value for each of the regressors 0, 1, and so on."""
    return dict(enumerate(values))


ALONE = numbered(0)
"""One regressor. A predicate called on it gives its bound without branching."""
