"""Theorem 3, broken."""

from __future__ import annotations

from lsvee_checked.verification.symbolic.harnesses.theorem3 import (
    Regressor,
    Terms,
    given,
    radicand,
    risk_of,
    survived,
)
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_checked.verification.symbolic.terms import Three, Two, by_regressor, hold
from lsvee_contracts.claims import td_elim
from lsvee_contracts.claims.registry import Check, at_most


def bias_square(errors: Three, star: Three, phi: int, rate: int) -> Check:
    """The bound has 2 for K.

    pre: survived(errors, star, phi, rate)
    post: hold(_)
    """
    return at_most(errors[0] * errors[0], 2 * radicand(td_elim.lemma4, phi, rate))


def risk_square(middle: int, half_gap: int, third: int, star: Three, phi: int, rate: int) -> Check:
    """The bound has K for 2K.

    pre: survived((middle + half_gap, middle - half_gap, third), star, phi, rate)
    post: hold(_)
    """
    return at_most(4 * half_gap * half_gap, len(star) * radicand(td_elim.lemma5, phi, rate))


def lemma4(rewards: Two, f: Regressor, g: Regressor, sqrt_k: int, t: Terms) -> Check:
    """The bound lacks its τ₁.

    pre: t.possible() and sqrt_k >= 1
    pre: f.condition1(t.phi) and g.condition1(t.phi) and f.condition2(g.values, t.tau1)
    pre: all(abs(error) <= sqrt_k * t.root for error in f.errors(rewards) + g.errors(rewards))
    post: hold(_)
    """
    return td_elim.lemma4({0: max(f.row), 1: max(g.row)}, t.phi, sqrt_k, 0, t.rate, lambda _: t.root)


def lemma5(rewards: Two, optimal: Two, f: Regressor, sqrt_2k: int, t: Terms) -> Check:
    """The bound has τ₁ for 2τ₁.

    pre: t.possible() and sqrt_2k >= 1
    pre: f.condition1(t.phi) and f.condition2(optimal, t.tau1)
    pre: abs(f.errors(rewards)[0] - f.errors(rewards)[1]) <= sqrt_2k * t.root
    post: hold(_)
    """
    risks = risk_of(f, rewards, optimal)
    return td_elim.lemma5(risks, t.phi, sqrt_2k, Ratio(t.tau1, 2), t.rate, lambda _: t.root)


def bias(values: Two, sqrt_k: Ratio, t: Terms) -> Check:
    """The bound has 6φ√K for 8φ√K.

    pre: t.possible() and t.enough_samples() and sqrt_k >= 1
    pre: given(td_elim.lemma4, values, sqrt_k, t)
    post: hold(_)
    """
    return td_elim.thm3_bias(by_regressor(values), t.phi, sqrt_k * 3 / 4, t.tau1)


def risk(risks: Two, sqrt_2k: Ratio, t: Terms) -> Check:
    """The bound has 3φ√(2K) for 4φ√(2K).

    pre: t.possible() and t.enough_samples() and sqrt_2k >= 1
    pre: given(td_elim.lemma5, risks, sqrt_2k, t)
    post: hold(_)
    """
    return td_elim.thm3_risk(by_regressor(risks), t.phi, sqrt_2k * 3 / 4, t.tau1)
