"""The certificate of `adaptive`, as the learner computes it."""

from types import SimpleNamespace
from typing import Any

from lsvee_checked.learner.adaptive import certify
from lsvee_checked.verification.symbolic.harnesses.shared import Bug, Three, by_regressor, hold
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_contracts.claims import adaptive as ours
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.classes.survivors import Listed
from lsvee_contracts.exact import ONE
from lsvee_contracts.schedules.base import Testing

Reals = tuple[Ratio, Ratio, Ratio]


def lower(estimates: Three, totals: Reals, values: Reals, n: int, radius: Ratio, bug: Bug = False) -> Check:
    """Lo ≤ V(π_f). By regressor, it has V̂^f at the root, the sum of n returns of π_f, and V(π_f).

    pre: n >= 1 and hold(*(ours.return_event(totals[f] / n, values[f], radius) for f in range(3)))
    post: hold(_)
    """
    run: Any = SimpleNamespace(
        consensus=lambda *_: SimpleNamespace(estimates=by_regressor(estimates)),
        rollout=lambda f, *_: SimpleNamespace(total=totals[f], paths=None),
    )
    f, _, low, _ = certify(run, Listed((0, 1, 2), 3), Testing(1, radius, ONE, n, n), 1)
    return ours.lower(low + radius if bug else low, values[f])
