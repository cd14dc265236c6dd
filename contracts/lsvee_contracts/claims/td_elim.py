"""Theorem 3 and Lemmas 1 to 5: one call of TD-ELIM. `rate` is log(2N/δ)/n_train."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any

from lsvee_contracts.claims.consensus import ESTIMATION, estimated
from lsvee_contracts.claims.registry import (
    HELD,
    PAPER,
    Check,
    Kind,
    at_most,
    claim,
    equal,
    errors_at_most,
    largest_at_most,
    spread_at_most,
    worst,
)
from lsvee_contracts.estimators import Cell, Forecasts, total_loss
from lsvee_contracts.exact import Num, sqrt

Root = Callable[[Any], Any]
_CONDITIONS = "thm3.pre.estimation thm3.pre.bias"


def bias_bound(phi: Num, sqrt_k: Num, tau1: Num) -> Any:
    """The right side of equation 7."""
    return 8 * phi * sqrt_k + 2 * phi + tau1


def risk_bound(phi: Num, sqrt_2k: Num, tau1: Num) -> Any:
    """The right side of equation 8, and of equation 12."""
    return sqrt_2k * (4 * phi) + 2 * (phi + tau1)


def excess_bound(phi: Num, rate: Num) -> Any:
    """Lemma 2's bound on E[Y]."""
    return 120 * rate + 6 * phi * phi


def estimation_radius(phi: Num, root: Root = sqrt) -> Any:
    """The right side of equation 9."""
    return 1 / root(12) * phi


def lemma1_identity(forecast: Forecasts, star: Forecasts, means: Iterable[Cell]) -> Any:
    """The right side of Lemma 1, where each cell of `means` has f*(x, a) − V^{f*}(p∘a) for its reward."""
    cells = list(means)
    return total_loss(forecast, cells) - total_loss(star, cells)


@claim(
    "thm3.pre.alive",
    "Theorem 3, left unsaid",
    Kind.PRECONDITION,
    premises="assumption.realizable",
    earlier="thm3.pre.alive thm3.survival tight.survival",
    on=lambda check, call: check(call.f_star, call.given),
)
def alive(f_star: int | None, F: Container[int]) -> Check:
    """f* is in the current F."""
    return Check(f_star in F, witness="f* is not among the regressors")


@claim(
    "thm3.pre.range",
    "Lemma 1, left unsaid",
    Kind.PRECONDITION,
    premises="assumption.bounded",
    on=lambda check, call: check([value for child in call.children for value in child.extremes()]),
)
def in_range(estimates: Iterable[Num]) -> Check:
    """Every child estimate is in [0, 1]."""
    for estimate in estimates:
        if not 0 <= estimate <= 1:
            return Check(False, witness=f"a child's estimate is {estimate}")
    return HELD


@claim(
    "thm3.pre.estimation",
    "Theorem 3, Condition 1",
    Kind.PRECONDITION,
    earlier=ESTIMATION,
    on=lambda check, call: worst([check(*child, call.phi) for child in call.children_and_values]),
)
def condition1(estimates: Mapping[int, Num], values: Mapping[int, Num], phi: Num) -> Check:
    """|V̂^f(p∘a) − V^f(p∘a)| ≤ φ for every f and a."""
    return errors_at_most(estimates, values, phi)


@claim(
    "thm3.pre.bias",
    "Theorem 3, Condition 2",
    Kind.PRECONDITION,
    earlier="thm5.bias tight.bias",
    on=lambda check, call: worst(
        [check(values, call.tau1) for values in call.child_values if call.tau1 is not None]
    ),
)
def condition2(values: Mapping[int, Num], tau1: Num) -> Check:
    """|V^f(p∘a) − V^g(p∘a)| ≤ τ₁ for every f, g and a."""
    return spread_at_most(values, tau1)


@claim(
    "lemma1.mean",
    "Lemma 1",
    schedules=PAPER,
    premises="assumption.deterministic",
    on=lambda check, call: call.residuals.identity(check),
)
def lemma1_mean(mean: Num, forecast: Forecasts, star: Forecasts, means: Iterable[Cell]) -> Check:
    """E[Y] = E(f − V̂^f − f* + V^{f*})² − E(V̂^{f*} − V^{f*})²."""
    return equal(mean, lemma1_identity(forecast, star, means))


@claim(
    "lemma1.variance",
    "Lemma 1",
    premises="assumption.bounded thm3.pre.range thm3.pre.estimation lemma1.mean",
    schedules=PAPER,
    on=lambda check, call: call.residuals.mean.every(check, call.residuals.variance, call.phi_squared),
)
def lemma1_variance(mean: Num, variance: Num, phi_squared: Num) -> Check:
    """Var Y ≤ 32 E[Y] + 64φ²."""
    return at_most(variance, 32 * mean + 64 * phi_squared)


@claim(
    "lemma2.event",
    "Lemma 2, Bernstein's inequality",
    Kind.EVENT,
    schedules=PAPER,
    premises="delta.earned",
    on=lambda check, call: call.residuals.mean.every(
        check, call.residuals.variance, call.sample_excess, call.rate
    ),
)
def lemma2_event(mean: Num, variance: Num, sample_mean: Num, rate: Num, root: Root = sqrt) -> Check:
    """3(E[Y] − Ȳ) ≤ 3√(2 Var Y·L/n) + 16L/n for every f, where L = log(2N/δ)."""
    return at_most(3 * (mean - sample_mean), rate * 16 + root(rate * (18 * variance)))


_LEMMA2 = "thm3.pre.alive lemma1.variance lemma2.event"


@claim(
    "lemma2.excess",
    "Lemma 2",
    premises=_LEMMA2,
    schedules=PAPER,
    on=lambda check, call: check(call.of_survivors(call.residuals.mean), call.phi, call.rate),
)
def lemma2_excess(means: Mapping[int, Num], phi: Num, rate: Num) -> Check:
    """E[Y(f)] ≤ 6φ² + 120 log(2N/δ)/n for every survivor."""
    return largest_at_most(means, excess_bound(phi, rate))


@claim(
    "lemma4",
    "Lemma 4",
    premises=f"{_CONDITIONS} lemma2.excess",
    schedules=PAPER,
    on=lambda check, call: check(call.values, call.phi, call.sqrt_k, call.child_bias, call.rate),
)
def lemma4(
    values: Mapping[int, Num], phi: Num, sqrt_k: Num, tau1: Num, rate: Num, root: Root = sqrt
) -> Check:
    """V^f(p) − V^g(p) ≤ 2√K·√(7φ² + 120 log(2N/δ)/n) + 2φ + τ₁ for all survivors."""
    return spread_at_most(values, root(excess_bound(phi, rate) + phi * phi) * (2 * sqrt_k) + (2 * phi + tau1))


@claim(
    "lemma5",
    "Lemma 5",
    premises=f"{_CONDITIONS} thm3.pre.alive lemma2.excess",
    schedules=PAPER,
    on=lambda check, call: check(call.risks, call.phi, call.sqrt_2k, call.child_bias, call.rate),
)
def lemma5(
    risks: Mapping[int, Num], phi: Num, sqrt_2k: Num, tau1: Num, rate: Num, root: Root = sqrt
) -> Check:
    """V*(p) − V^{f*}(p, π_f) ≤ √(2K)·√(7φ² + 120 log(2N/δ)/n) + 2(φ + τ₁) for every survivor."""
    return largest_at_most(risks, root(excess_bound(phi, rate) + phi * phi) * sqrt_2k + 2 * (phi + tau1))


@claim(
    "thm3.survival",
    "Theorem 3 (1), by Lemma 2",
    premises=_LEMMA2,
    schedules=PAPER,
    on=lambda check, call: call.against_margin(check(call.f_star, call.kept)),
)
def thm3_survival(f_star: int | None, survivors: Container[int]) -> Check:
    """TD-ELIM keeps f*."""
    return Check(f_star in survivors, witness="f* is not among the survivors")


@claim(
    "thm3.bias",
    "Theorem 3, equation 7",
    premises="lemma4 assumption.samples",
    schedules=PAPER,
    on=lambda check, call: check(call.values, call.phi, call.sqrt_k, call.child_bias),
)
def thm3_bias(values: Mapping[int, Num], phi: Num, sqrt_k: Num, tau1: Num) -> Check:
    """|V^f(p) − V^g(p)| ≤ 8φ√K + 2φ + τ₁ for all survivors."""
    return spread_at_most(values, bias_bound(phi, sqrt_k, tau1))


@claim(
    "thm3.risk",
    "Theorem 3, equation 8",
    premises="lemma5 assumption.samples",
    schedules=PAPER,
    on=lambda check, call: check(call.risks, call.phi, call.sqrt_2k, call.child_bias),
)
def thm3_risk(risks: Mapping[int, Num], phi: Num, sqrt_2k: Num, tau1: Num) -> Check:
    """V*(p) − V^{f*}(p, π_f) ≤ 4φ√(2K) + 2φ + 2τ₁ for every survivor."""
    return largest_at_most(risks, risk_bound(phi, sqrt_2k, tau1))


@claim(
    "thm3.estimation",
    "Theorem 3, equation 9, by Lemma 3",
    Kind.EVENT,
    schedules=PAPER,
    premises="delta.earned",
    earlier=ESTIMATION,
    on=lambda check, call: estimated(call, check, estimation_radius(call.phi)),
)
def thm3_estimation(estimates: Mapping[int, Num], values: Mapping[int, Num], radius: Num) -> Check:
    """|V̂^f(p) − V^f(p)| ≤ φ/√12 for every survivor, from TD-ELIM's sample."""
    return errors_at_most(estimates, values, radius)
