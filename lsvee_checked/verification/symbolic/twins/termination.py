"""Algorithm 8's test, broken."""

from __future__ import annotations

from lsvee_checked.verification.symbolic.harnesses.schedule import phi_of
from lsvee_checked.verification.symbolic.harnesses.termination import PolicyTest, sizes
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_checked.verification.symbolic.terms import hold
from lsvee_contracts.claims import exploration
from lsvee_contracts.claims import tight as ours
from lsvee_contracts.claims.registry import Check


def lemma6(t: PolicyTest) -> Check:
    """ε_demand is ε.

    pre: t.good()
    post: _.holds
    """
    return exploration.lemma6(t.within(t.epsilon), t.v_star, t.value, t.epsilon)


def lemma7(t: PolicyTest) -> Check:
    """ε_demand is ε/3.

    pre: t.good()
    post: _.holds
    """
    return exploration.lemma7(t.within(Ratio(t.epsilon, 3)), t.v_star, t.value, t.epsilon)


def lemma9(t: PolicyTest, q: int, H: int, sqrt_k: Ratio) -> Check:
    """ε_demand is ε/3.

    pre: H >= 1 and sqrt_k >= 1 and t.good()
    pre: hold(exploration.lemma8(t.v_star, t.value, q, H, phi_of(t.epsilon, H, sqrt_k), sqrt_k))
    post: _.holds
    """
    return exploration.lemma9(t.within(Ratio(t.epsilon, 3)), q, t.epsilon)


def tight_pass(t: PolicyTest, size: int) -> Check:
    """ε_demand is 0.679ε, which is sound from K = 4.

    pre: t.tightly_good(t.v_star, *sizes(size))
    post: _.holds
    """
    return ours.passing(t.within(Ratio(679 * t.epsilon, 1000)), t.v_star, t.value, t.epsilon)


def tight_fail(t: PolicyTest, predicted: int, q: int, size: int) -> Check:
    """ε_demand is 0.65ε, which is enough up to K = 4.

    pre: t.tightly_good(predicted, *sizes(size))
    pre: t.telescopes(predicted, q, *sizes(size))
    post: _.holds
    """
    return ours.failing(t.within(Ratio(13 * t.epsilon, 20)), q, t.epsilon)
