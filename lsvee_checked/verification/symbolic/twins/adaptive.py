"""The certificate of `adaptive`, broken."""

from __future__ import annotations

from lsvee_checked.verification.symbolic.harnesses.adaptive import Probe, within_shares
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_checked.verification.symbolic.terms import hold
from lsvee_contracts.claims import adaptive as ours
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.schedules.adaptive import step_delta


def upper(p: Probe) -> list[Check]:
    """f* is left out of the maximum.

    pre: p.good()
    post: hold(*_)
    """
    return [ours.upper(p.predicted[1], p.certificate((0, 2)).upper)]


def lower(p: Probe) -> Check:
    """The first survivor's policy is returned, not the one that was tested.

    pre: p.good()
    post: hold(_)
    """
    return ours.lower(p.certificate().lower, p.values[0])


def optimal(p: Probe, epsilon: int) -> Check:
    """The width has one radius for two.

    pre: p.good()
    post: _.holds
    """
    _, high, low, _ = p.certificate()
    return p.optimal_if_closed(high - low - p.radius, epsilon)


def shares(delta: int, j: int) -> list[Check]:
    """Each step takes twice its share.

    pre: delta > 0 and j >= 1
    post: hold(*_)
    """
    return within_shares(Ratio(delta * (j - 1), 2 * j) + step_delta(Ratio(2 * delta), j), delta, j)
