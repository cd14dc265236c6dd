"""The schedules' thresholds and counts. η counts the actions left."""

from typing import Any

from lsvee_checked.learner.kernels import agree
from lsvee_checked.verification.symbolic.harnesses.shared import Bug, Three, by_regressor, estimated, hold
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_contracts.claims import tight as ours
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.claims.search import accessed_bias
from lsvee_contracts.claims.td_elim import thm3_bias
from lsvee_contracts.exact import ONE
from lsvee_contracts.protocol import Shape
from lsvee_contracts.schedules import paper
from lsvee_contracts.schedules.tight import Tight

Pair = tuple[Ratio, Ratio]


def possible_prefixes(prefixes: Three, H: int, K: int, J: int) -> bool:
    """By length from 1 to 3, how many different prefixes J paths can have."""
    most = (K, K * K, K * K * K)
    return all(0 <= prefixes[i] <= (min(most[i], J) if i + 1 < H else 0) for i in range(3))


def retest(estimates: Pair, values: Pair, eta: int, phi: Ratio, sqrt_k: Ratio, bug: Bug = False) -> bool:
    """A trained state passes CONSENSUS, so it is not trained twice.

    pre: eta >= 1 and sqrt_k >= 1 and phi > 0 and estimated(estimates, values, phi)
    pre: hold(thm3_bias(by_regressor(values), phi, sqrt_k, accessed_bias(eta - 1, phi, sqrt_k)))
    post: _
    """
    return agree(estimates, paper.epsilon_test(paper.PRINTED, Ratio(eta - 1 if bug else eta), phi, sqrt_k))


def tight_calls(prefixes: Three, H: int, K: int, M: int, J: int, bug: Bug = False) -> Check:
    """The root, every other state once, and every prefix once are within the T of `tight`.

    pre: 1 <= H <= 4 and K >= 1 and M >= 1 and J >= 1 and possible_prefixes(prefixes, H, K, J)
    post: hold(_)
    """
    schedule: Any = object.__new__(Tight)  # its constructor would take the root of K
    schedule.shape, schedule.attempts = Shape(H, K, M, 1), lambda *_: 0 if bug else J
    return ours.calls(1 + M * (H - 1) + sum(prefixes), schedule.call_bound(ONE, ONE))
