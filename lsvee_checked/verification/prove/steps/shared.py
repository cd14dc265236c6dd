"""What several steps say in the same way."""

from __future__ import annotations

from typing import Any

from lsvee_checked.verification.prove.symbols import Symbols
from lsvee_contracts.claims.exploration import lemma8
from lsvee_contracts.exact import ONE, Q, log, sqrt
from lsvee_contracts.schedules import paper
from lsvee_contracts.schedules.paper import PRINTED, Constants


def hoeffding(n: Any, events: Any, delta: Any) -> Any:
    """The radius of a mean of n draws from [0, 1], for `events` one-sided bounds that share δ."""
    return sqrt(log(events / delta) / (2 * n))


def inductive_slope(c: Constants) -> Any:
    """A slope below 20 in ε_test lowers the 20 in 20η√K·φ with it.

    That makes the claim stronger, so what is proved with it holds as printed too.
    """
    return ONE * min(c.test_slope, PRINTED.test_slope)


def shrunk(s: Symbols, phi: Any) -> Any:
    """φ as the inductive claim sees it."""
    return inductive_slope(s.constants) / PRINTED.test_slope * phi


def least_escape(c: Constants) -> Any:
    """q/ε after a failed test: ε_demand, less the errors of two estimates and Lemma 8's last term."""
    phi = inductive_slope(c) / PRINTED.test_slope * paper.phi(c, ONE, 1, 1)
    return paper.epsilon_demand(c, ONE) - Q(1, 4) - lemma8(0, 0, 0, 1, phi / 2, 1).bound


def spread(gap: Any) -> dict[int, Any]:
    """Two regressors whose values differ by `gap`."""
    return {0: gap, 1: 0}


def numbered(*values: Any) -> dict[int, Any]:
    """A value for each of the regressors 0, 1, and so on."""
    return dict(enumerate(values))


ALONE = numbered(0)
"""One regressor. A predicate called on it gives its bound without branching."""
