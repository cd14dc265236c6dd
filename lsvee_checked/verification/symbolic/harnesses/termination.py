"""Algorithm 8's test: Lemmas 6, 7 and 9, and step 6 of `tight`."""

from __future__ import annotations

from typing import NamedTuple

from lsvee_checked.learner.kernels import passes
from lsvee_checked.verification.symbolic.harnesses.schedule import phi_of
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_checked.verification.symbolic.terms import hold
from lsvee_contracts.claims import exploration
from lsvee_contracts.claims import tight as ours
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.exact import Num
from lsvee_contracts.schedules import paper, tight

SIZES = [(H, sqrt_k) for H in (1, 10) for sqrt_k in (1, 2, 1000)]
"""For `tight`, whose test has least room at K = 1 if it passes, and at large K if it fails.

With H and K free, the time that z3 takes varies tenfold with its seed.
"""


def sizes(choice: int) -> tuple[int, int]:
    """H and √K, one path for each."""
    return next((pair for i, pair in enumerate(SIZES) if i == choice), SIZES[0])


class PolicyTest(NamedTuple):
    """One test of a policy: V̂(π_f), V(π_f), V̂*, V* and ε."""

    estimate: int
    value: int
    v_star_estimate: int
    v_star: int
    epsilon: int

    def good(self) -> bool:
        """Theorem 6's precondition and its good event."""
        return self.possible() and hold(
            exploration.thm6_pre(self.v_star_estimate, self.v_star, self.epsilon, True, True),
            exploration.thm6_event(self.estimate, self.value, self.epsilon),
        )

    def telescopes(self, predicted: int, q: int, H: int, sqrt_k: int) -> bool:
        """Step 5 of `tight`, where the tested regressor has `predicted` for V^f."""
        phi = tight.phi(Ratio(self.epsilon), H, sqrt_k)
        return hold(ours.telescope(predicted, self.value, q, H, phi, sqrt_k))

    def tightly_good(self, predicted: int, H: int, sqrt_k: int) -> bool:
        """The precondition and the good event of `tight`."""
        bias = ours.accessed_bias(H, tight.phi(Ratio(self.epsilon), H, sqrt_k), sqrt_k)
        return self.possible() and hold(
            *(ours.pre(self.v_star_estimate, {0: v}, bias, True, True) for v in (self.v_star, predicted)),
            ours.policy_event(self.estimate, self.value, self.epsilon),
        )

    def possible(self) -> bool:
        return self.epsilon > 0 and self.value <= self.v_star

    def within(self, epsilon_demand: Num) -> bool:
        return passes(self.estimate, self.v_star_estimate, epsilon_demand)

    def passed(self) -> bool:
        return self.within(paper.epsilon_demand(paper.PRINTED, Ratio(self.epsilon)))

    def tightly_passed(self) -> bool:
        return self.within(tight.epsilon_demand(Ratio(self.epsilon)))


def lemma6(t: PolicyTest) -> Check:
    """A policy that passes is ε-optimal.

    pre: t.good()
    post: _.holds
    """
    return exploration.lemma6(t.passed(), t.v_star, t.value, t.epsilon)


def lemma7(t: PolicyTest) -> Check:
    """A policy within ε/4 of V* passes.

    pre: t.good()
    post: _.holds
    """
    return exploration.lemma7(t.passed(), t.v_star, t.value, t.epsilon)


def lemma9(t: PolicyTest, q: int, H: int, sqrt_k: Ratio) -> Check:
    """A policy that fails often reaches an unlearned state.

    pre: H >= 1 and sqrt_k >= 1 and t.good()
    pre: hold(exploration.lemma8(t.v_star, t.value, q, H, phi_of(t.epsilon, H, sqrt_k), sqrt_k))
    post: _.holds
    """
    return exploration.lemma9(t.passed(), q, t.epsilon)


def tight_pass(t: PolicyTest, size: int) -> Check:
    """A policy that passes the looser test is ε-optimal.

    pre: t.tightly_good(t.v_star, *sizes(size))
    post: _.holds
    """
    return ours.passing(t.tightly_passed(), t.v_star, t.value, t.epsilon)


def tight_fail(t: PolicyTest, predicted: int, q: int, size: int) -> Check:
    """A policy that fails it often reaches an unsettled state.

    pre: t.tightly_good(predicted, *sizes(size))
    pre: t.telescopes(predicted, q, *sizes(size))
    post: _.holds
    """
    return ours.failing(t.tightly_passed(), q, t.epsilon)
