"""Theorem 3's bias and risk, in the paper's three steps, since z3 does not finish them as one.

Δ_a = f(x, a) − V̂^f(p∘a) − E[r(a)]. Lemma 2 bounds the squares of Δ; bounds on Δ give Lemmas 4
and 5; and n_train turns those into equations 7 and 8.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_checked.verification.symbolic.terms import (
    Three,
    Two,
    by_regressor,
    hold,
    holds_below_root,
    with_root,
)
from lsvee_contracts.claims import td_elim
from lsvee_contracts.claims.registry import Check, at_most
from lsvee_contracts.schedules import paper


class Terms(NamedTuple):
    """φ, τ₁, log(2N/δ)/n, and a stand-in for the root in Lemmas 4 and 5."""

    phi: int
    tau1: int
    rate: int
    root: int

    def possible(self) -> bool:
        return all([self.phi > 0, self.tau1 >= 0, self.rate > 0, self.root >= 0])

    def enough_samples(self) -> bool:
        """n ≥ n_train, where log(2N/δ) ≤ log(4N/δ)."""
        return bool(self.rate * paper.n_train(paper.PRINTED, Ratio(self.phi), 1) <= 1)


class Regressor(NamedTuple):
    """By action, at one observation: f(x, a), V̂^f(p∘a) and V^f(p∘a)."""

    row: Two
    estimates: Two
    values: Two

    def errors(self, rewards: Two) -> list[int]:
        return [self.row[a] - self.estimates[a] - rewards[a] for a in range(2)]

    def condition1(self, phi: int) -> bool:
        return hold(*(td_elim.condition1({0: self.estimates[a]}, {0: self.values[a]}, phi) for a in range(2)))

    def condition2(self, other: Two, tau1: int) -> bool:
        """Against a regressor with the `other` child values. Passing the gap itself saves branches."""
        return hold(*(td_elim.condition2({0: abs(self.values[a] - other[a]), 1: 0}, tau1) for a in range(2)))


def survived(errors: Sequence[int], star: Sequence[int], phi: int, rate: int) -> bool:
    """Lemma 2's bound for an f with these Δ. Those of f* are its estimation errors, under Condition 1."""
    K = len(errors)
    excess = td_elim.lemma1_identity([errors], [star], [(0, a, 0, 1) for a in range(K)])
    return hold(
        *(td_elim.condition1({0: error}, {0: 0}, phi) for error in star),
        td_elim.lemma2_excess({0: Ratio(excess, K)}, phi, rate),
    )


def radicand(lemma: Callable[..., Check], phi: int, rate: int) -> Any:
    """What Lemma 4 or 5 has under its root."""
    return with_root(partial(lemma, {0: 0}, phi, 0, 0, rate), 0)[1]


def given(lemma: Callable[..., Check], values: Two, factor: Ratio, t: Terms) -> bool:
    """Lemma 4 or 5 as a premise, with √K or √(2K) for `factor`."""
    return holds_below_root(partial(lemma, by_regressor(values), t.phi, factor, t.tau1, t.rate), t.root)


def risk_of(f: Regressor, rewards: Two, optimal: Two) -> dict[int, int]:
    """V*(p) − V^{f*}(p, π_f), given V* at the children."""
    q = [rewards[a] + optimal[a] for a in range(2)]
    return {1: max(q) - q[f.row.index(max(f.row))]}


def bias_square(errors: Three, star: Three, phi: int, rate: int) -> Check:
    """A survivor's Δ at any one action is at most √K·root, in squares.

    pre: survived(errors, star, phi, rate)
    post: hold(_)
    """
    return at_most(errors[0] * errors[0], len(errors) * radicand(td_elim.lemma4, phi, rate))


def risk_square(middle: int, half_gap: int, third: int, star: Three, phi: int, rate: int) -> Check:
    """A survivor's Δ at two actions differ by at most √(2K)·root, in squares.

    pre: survived((middle + half_gap, middle - half_gap, third), star, phi, rate)
    post: hold(_)
    """
    return at_most(4 * half_gap * half_gap, 2 * len(star) * radicand(td_elim.lemma5, phi, rate))


def lemma4(rewards: Two, f: Regressor, g: Regressor, sqrt_k: int, t: Terms) -> Check:
    """Two regressors with small Δ predict close values.

    pre: t.possible() and sqrt_k >= 1
    pre: f.condition1(t.phi) and g.condition1(t.phi) and f.condition2(g.values, t.tau1)
    pre: all(abs(error) <= sqrt_k * t.root for error in f.errors(rewards) + g.errors(rewards))
    post: hold(_)
    """
    return td_elim.lemma4({0: max(f.row), 1: max(g.row)}, t.phi, sqrt_k, t.tau1, t.rate, lambda _: t.root)


def lemma5(rewards: Two, optimal: Two, f: Regressor, sqrt_2k: int, t: Terms) -> Check:
    """A regressor whose Δ are close takes a nearly optimal action.

    pre: t.possible() and sqrt_2k >= 1
    pre: f.condition1(t.phi) and f.condition2(optimal, t.tau1)
    pre: abs(f.errors(rewards)[0] - f.errors(rewards)[1]) <= sqrt_2k * t.root
    post: hold(_)
    """
    return td_elim.lemma5(risk_of(f, rewards, optimal), t.phi, sqrt_2k, t.tau1, t.rate, lambda _: t.root)


def bias(values: Two, sqrt_k: Ratio, t: Terms) -> Check:
    """Lemma 4 and n_train give equation 7.

    pre: t.possible() and t.enough_samples() and sqrt_k >= 1
    pre: given(td_elim.lemma4, values, sqrt_k, t)
    post: hold(_)
    """
    return td_elim.thm3_bias(by_regressor(values), t.phi, sqrt_k, t.tau1)


def risk(risks: Two, sqrt_2k: Ratio, t: Terms) -> Check:
    """Lemma 5 and n_train give equation 8.

    pre: t.possible() and t.enough_samples() and sqrt_2k >= 1
    pre: given(td_elim.lemma5, risks, sqrt_2k, t)
    post: hold(_)
    """
    return td_elim.thm3_risk(by_regressor(risks), t.phi, sqrt_2k, t.tau1)
