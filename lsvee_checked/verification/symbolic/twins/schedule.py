"""The schedule, broken."""

from __future__ import annotations

from lsvee_checked.learner.kernels import agree
from lsvee_checked.verification.symbolic.harnesses.schedule import (
    Level,
    call_bound,
    phi_of,
    possible_prefixes,
    spent_by_search,
    trained,
)
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_checked.verification.symbolic.terms import Three, Two, by_regressor, estimated, hold
from lsvee_contracts.claims import tight as ours
from lsvee_contracts.claims.exploration import delta_spent
from lsvee_contracts.claims.registry import VACUOUS, Check
from lsvee_contracts.claims.search import cor1
from lsvee_contracts.claims.td_elim import thm3_estimation
from lsvee_contracts.schedules import paper


def after_training(values: Two, at: Level) -> Check:
    """Bias is taken not to grow from a child to its parent.

    pre: at.possible() and trained(at.in_phi(values), at.eta, 1, at.sqrt_k)
    post: hold(_)
    """
    return at._replace(eta=at.eta - 1).inductive_claim(values)


def after_agreement(values: Two, at: Level) -> Check:
    """ε_test is that of the parent.

    pre: at.possible()
    post: _.holds
    """
    return at.inductive_claim(values) if at._replace(eta=at.eta + 1).accepts(values) else VACUOUS


def retest(estimates: Two, values: Two, at: Level) -> bool:
    """ε_test has 20η − 10 for 20η − 5.

    pre: at.possible() and trained(at.in_phi(values), at.eta, 1, at.sqrt_k)
    pre: estimated(at.in_phi(estimates), at.in_phi(values), 1)
    post: _
    """
    return agree(at.in_phi(estimates), at.epsilon_test(paper.Constants(test_offset=10)))


def root_estimate(estimate: int, values: Two, epsilon: int, H: int, sqrt_k: Ratio) -> Check:
    """V̂* is said to be within ε/32.

    pre: epsilon > 0 and H >= 1 and sqrt_k >= 1
    pre: hold(thm3_estimation({1: estimate}, by_regressor(values), phi_of(epsilon, H, sqrt_k)))
    pre: trained(values, H, phi_of(epsilon, H, sqrt_k), sqrt_k)
    post: hold(_)
    """
    return cor1(estimate, values[0], Ratio(epsilon, 4))


def search_shares(delta: int, M: int, K: int, H: int) -> Check:
    """CONSENSUS's share is not divided by K.

    pre: delta > 0 and M >= 1 and K >= 1 and H >= 1
    post: hold(_)
    """
    return delta_spent(spent_by_search(paper.call_deltas(Ratio(delta), M, 1, H), M, K, H), delta)


def tight_calls(prefixes: Three, H: int, K: int, M: int, J: int) -> Check:
    """T counts one state a level.

    pre: 1 <= H <= 4 and K >= 1 and M >= 1 and J >= 1 and possible_prefixes(prefixes, H, K, J)
    post: hold(_)
    """
    return ours.calls(1 + M * (H - 1) + sum(prefixes), call_bound(H, K, 1, J))
