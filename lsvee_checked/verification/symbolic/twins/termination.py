"""Algorithm 8's test, broken."""

from __future__ import annotations

from lsvee_checked.verification.symbolic.harnesses.schedule import phi_of
from lsvee_checked.verification.symbolic.harnesses.termination import Trial
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_checked.verification.symbolic.terms import hold
from lsvee_contracts.claims import exploration
from lsvee_contracts.claims import tight as ours
from lsvee_contracts.claims.registry import Check


def lemma6(t: Trial) -> Check:
    """ε_demand is ε.

    pre: t.good()
    post: _.holds
    """
    return exploration.lemma6(t.within(t.epsilon), t.v_star, t.value, t.epsilon)


def lemma7(t: Trial) -> Check:
    """ε_demand is ε/3.

    pre: t.good()
    post: _.holds
    """
    return exploration.lemma7(t.within(Ratio(t.epsilon, 3)), t.v_star, t.value, t.epsilon)


def lemma9(t: Trial, q: int, H: int, sqrt_k: Ratio) -> Check:
    """ε_demand is ε/3.

    pre: H >= 1 and sqrt_k >= 1 and t.good()
    pre: hold(exploration.lemma8(t.v_star, t.value, q, H, phi_of(t.epsilon, H, sqrt_k), sqrt_k))
    post: _.holds
    """
    return exploration.lemma9(t.within(Ratio(t.epsilon, 3)), q, t.epsilon)


def tight_pass(t: Trial) -> Check:
    """ε_demand is ε.

    pre: t.tightly_good(t.v_star)
    post: _.holds
    """
    return ours.passing(t.within(t.epsilon), t.v_star, t.value, t.epsilon)


def tight_fail(t: Trial, predicted: int, q: int) -> Check:
    """The paper's ε_demand is used.

    pre: t.tightly_good(predicted)
    pre: t.telescopes(predicted, q)
    post: _.holds
    """
    return ours.failing(t.passed(), q, t.epsilon)
