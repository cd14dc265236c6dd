"""What several steps say in the same way."""

from __future__ import annotations

from typing import Any

from lsvee_contracts.exact import log, sqrt


def hoeffding(n: Any, events: Any, delta: Any) -> Any:
    """The radius of a mean of n draws from [0, 1], for `events` one-sided bounds that share δ."""
    return sqrt(log(events / delta) / (2 * n))


def spread(gap: Any) -> dict[int, Any]:
    """Two regressors whose values differ by `gap`."""
    return {0: gap, 1: 0}


def numbered(*values: Any) -> dict[int, Any]:
    """A value for each of the regressors 0, 1, and so on."""
    return dict(enumerate(values))


ALONE = numbered(0)
"""One regressor. A predicate called on it gives its bound without branching."""
