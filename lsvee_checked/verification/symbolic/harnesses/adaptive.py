"""The certificate of `adaptive`, as the learner computes it, and its shares of δ. Regressor 1 is f*."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any, NamedTuple

from lsvee_checked.learner.adaptive import certify
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_checked.verification.symbolic.terms import Three, by_regressor, estimated, hold
from lsvee_contracts.claims import adaptive as ours
from lsvee_contracts.claims.exploration import delta_spent, thm1_optimal
from lsvee_contracts.claims.registry import VACUOUS, Check, at_most
from lsvee_contracts.classes.survivors import Listed
from lsvee_contracts.exact import ONE
from lsvee_contracts.protocol import Certificate
from lsvee_contracts.schedules.adaptive import step_delta
from lsvee_contracts.schedules.base import Testing


class Probe(NamedTuple):
    """By regressor: V̂^f and V^f at the root, the sum of n returns of π_f, and V(π_f). Then the radius."""

    estimates: Three
    predicted: Three
    totals: Three
    values: Three
    n: int
    radius: int

    def good(self) -> bool:
        """The good events of the root's estimates and of the returns."""
        return (
            self.n >= 1
            and estimated(self.estimates, self.predicted, self.radius)
            and hold(*(ours.return_event(self.mean(f), self.values[f], self.radius) for f in range(3)))
        )

    def mean(self, f: int) -> Ratio:
        return Ratio(self.totals[f], self.n)

    def certificate(self, F: tuple[int, ...] = (0, 1, 2)) -> Certificate:
        run: Any = SimpleNamespace(
            consensus=lambda *_: SimpleNamespace(estimates=by_regressor(self.estimates)),
            rollout=lambda f, *_: SimpleNamespace(total=Ratio(self.totals[f]), paths=None),
        )
        return certify(run, Listed(F, 3), Testing(1, self.radius, ONE, self.n, self.n), 1)

    def optimal_if_closed(self, width: Any, epsilon: int) -> Check:
        if not ours.stop(True, width, epsilon).holds:
            return VACUOUS
        return thm1_optimal(self.predicted[1], self.values[self.certificate().regressor], epsilon)


def within_shares(spent: Ratio, delta: int, j: int) -> list[Check]:
    """After j steps: the inductive claim, and that δ/2 is left for the fallback."""
    return [at_most(spent, Ratio(delta * j, 2 * (j + 1))), delta_spent(spent + Ratio(delta, 2), delta)]


def upper(p: Probe) -> list[Check]:
    """V* ≤ U, and the certificate is the one that the pseudocode gives.

    pre: p.good()
    post: hold(*_)
    """
    f, high, low, _ = p.certificate()
    listed = ours.certificate(high, low, by_regressor(p.estimates), p.mean(f), p.radius)
    return [ours.upper(p.predicted[1], high), listed]


def lower(p: Probe) -> Check:
    """Lo ≤ V(π_f).

    pre: p.good()
    post: hold(_)
    """
    f, _, low, _ = p.certificate()
    return ours.lower(low, p.values[f])


def optimal(p: Probe, epsilon: int) -> Check:
    """The policy of a certificate with U − Lo ≤ ε is ε-optimal.

    pre: p.good()
    post: _.holds
    """
    _, high, low, _ = p.certificate()
    return p.optimal_if_closed(high - low, epsilon)


def shares(delta: int, j: int) -> list[Check]:
    """If j − 1 steps spent δ(j − 1)/(2j), then j spend at most δj/(2(j + 1)).

    pre: delta > 0 and j >= 1
    post: hold(*_)
    """
    return within_shares(Ratio(delta * (j - 1), 2 * j) + step_delta(Ratio(delta), j), delta, j)
