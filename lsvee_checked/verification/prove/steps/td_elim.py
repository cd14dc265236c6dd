"""Appendix E: Lemmas 1 to 5 and Theorem 3.

Δ_f is f(x, a) − V̂^f(p∘a) − E[r | x, a], and `rate` is log(2N/δ)/n_train.
"""

from __future__ import annotations

from typing import Any

from lsvee_checked.learner.kernels import survive, total_risk
from lsvee_checked.verification.prove.step import Argument, step
from lsvee_checked.verification.prove.steps.shared import ALONE, hoeffding, numbered, spread
from lsvee_checked.verification.prove.symbols import Symbols
from lsvee_contracts.claims import td_elim as claims
from lsvee_contracts.estimators import excess_moments, forecasts
from lsvee_contracts.exact import Q, log, sqrt
from lsvee_contracts.schedules import paper

_RANGE = 8
"""Of Y, and so a bound on |Y − E[Y]|."""


@step("lemma1.loss", "lemma1.mean td_elim.survivors", false="Y is never negative", trusts="averaging")
def loss(s: Symbols) -> Argument:
    """On each outcome, Y is the learner's loss for f less that for f*, and lies in [−4, 4]."""
    f, ahead, star, star_ahead, r = s.unit("f ahead star star_ahead r")
    cell = [(0, 0, r, 1)]
    y = excess_moments(forecasts([[f]], [ahead]), forecasts([[star]], [star_ahead]), cell).first
    difference = total_risk([[f]], [ahead], cell) - total_risk([[star]], [star_ahead], cell)
    return Argument([], [y == difference, 2 * abs(y) <= _RANGE], y >= 0)


@step("lemma1.identity", "lemma1.mean", false="the same without f*'s own error", trusts="averaging")
def identity(s: Symbols) -> Argument:
    """At each (x, a), Y is affine in the reward, and its mean is Δ_f² − Δ_{f*}²."""
    forecast, star, low, high = s.real("forecast star low high")
    (p,) = s.unit("p")
    mean = excess_moments([[forecast]], [[star]], [(0, 0, low, p), (0, 0, high, 1 - p)]).first
    reward = p * low + (1 - p) * high
    means = [(0, 0, reward, 1)]
    return Argument(
        [],
        [s.holds(claims.lemma1_mean, mean, [[forecast]], [[star]], means)],
        s.holds(claims.lemma1_mean, mean, [[forecast]], [[reward]], means),
    )


@step("lemma1.floor", "lemma1.mean", false="it is at least −0.99φ²", trusts="averaging")
def floor(s: Symbols) -> Argument:
    """At each (x, a), Condition 1 makes the mean of Y at least −φ²."""
    (error, star_error), (phi,) = s.real("error star_error"), s.positive("phi")
    mean = claims.lemma1_identity([[error]], [[star_error]], [(0, 0, 0, 1)])
    given = [s.holds(claims.condition1, numbered(star_error), ALONE, phi)]
    return Argument(given, [_above_floor(mean, phi)], _above_floor(Q(100, 99) * mean, phi))


def _above_floor(mean: Any, phi: Any) -> Any:
    return mean >= -phi * phi


@step("lemma1.square", "lemma1.variance", false="15 for 16", trusts="averaging")
def square(s: Symbols) -> Argument:
    """On each outcome, Y² ≤ 16(Δ_f − Δ_{f*})²."""
    forecast, star = s.real("forecast star")
    (r,) = s.unit("r")
    second = excess_moments([[forecast]], [[star]], [(0, 0, r, 1)]).second
    gap = (forecast - star) * (forecast - star)
    return Argument([abs(forecast) <= 1, abs(star) <= 1], [second <= 16 * gap], second <= 15 * gap)


@step("lemma1.second-moment", "lemma1.variance", false="63φ² for 64φ²", trusts="averaging")
def second_moment(s: Symbols) -> Argument:
    """At each (x, a), Condition 1 gives 16(Δ_f − Δ_{f*})² ≤ 32(Δ_f² − Δ_{f*}²) + 64φ²."""
    (error, star_error), (phi,) = s.real("error star_error"), s.positive("phi")
    mean, second = error * error - star_error * star_error, 16 * (error - star_error) * (error - star_error)
    return Argument(
        [s.holds(claims.condition1, numbered(star_error), ALONE, phi)],
        [s.holds(claims.lemma1_variance, mean, second, phi * phi)],
        s.holds(claims.lemma1_variance, mean, second, Q(63, 64) * phi * phi),
    )


@step("lemma2.bernstein", "lemma2.event", false="9/10 of the rate", trusts="bernstein")
def bernstein(s: Symbols) -> Argument:
    """Bernstein's radius for |Y − E[Y]| ≤ 8 is within the good event."""
    (mean, sample_mean), (variance, rate) = s.real("mean sample_mean"), s.nonnegative("variance rate")
    return Argument(
        [mean - sample_mean <= sqrt(2 * variance * rate) + Q(2, 3) * _RANGE * rate],
        [s.holds(claims.lemma2_event, mean, variance, sample_mean, rate)],
        s.holds(claims.lemma2_event, mean, variance, sample_mean, Q(9, 10) * rate),
    )


@step("lemma2.rate", "lemma2.event thm3.survival", false="δ/4 is enough for them", trusts="union")
def rate_in_use(s: Symbols) -> Argument:
    """TD-ELIM's margin is equation 6 at a rate that gives the N events of Lemma 2 at most δ/2."""
    schedule, (phi,), (delta,) = s.paper(), s.positive("phi"), s.fraction("delta")
    training, N = schedule.any_training(phi, delta, None), schedule.shape.N
    margin = paper.margin(s.constants, phi, training.log_term / training.n)
    return Argument(
        [],
        [training.log_term >= log(2 * N / delta), training.margin == margin],
        training.log_term >= log(4 * N / delta),
    )


def _concentrated(s: Symbols) -> tuple[list[Any], Any, Any, Any, Any]:
    """Lemma 1 and the good event for one f, then E[Y], Ȳ, φ and the rate."""
    mean, sample_mean = s.real("mean sample_mean")
    (variance,), (phi, rate) = s.nonnegative("variance"), s.positive("phi rate")
    given = [
        _above_floor(mean, phi),
        s.holds(claims.lemma1_variance, mean, variance, phi * phi),
        s.holds(claims.lemma2_event, mean, variance, sample_mean, rate),
    ]
    return given, mean, sample_mean, phi, rate


@step("lemma2.survival", "thm3.survival", false="it survives 21/22 of the margin")
def survival(s: Symbols) -> Argument:
    """On the good event, f* survives the filter, whichever f has the least risk."""
    given, _, sample_mean, phi, rate = _concentrated(s)
    margin = paper.margin(s.constants, phi, rate)

    def kept(margin: Any) -> bool:
        return survive([0, sample_mean], margin)[0]

    return Argument(given, [s.holds(kept, margin)], s.holds(kept, Q(21, 22) * margin))


@step("lemma2.survivors", "lemma2.excess", false="half of that bound")
def survivors(s: Symbols) -> Argument:
    """On the good event, a survivor has E[Y] ≤ 6φ² + 120·rate."""
    given, mean, sample_mean, phi, rate = _concentrated(s)
    (least,) = s.real("least")
    kept = s.holds(lambda: survive([0, sample_mean, least], paper.margin(s.constants, phi, rate))[1])
    return Argument(
        [*given, kept],
        [s.holds(claims.lemma2_excess, numbered(mean), phi, rate)],
        s.holds(claims.lemma2_excess, numbered(2 * mean), phi, rate),
    )


@step("lemma3.radius", "thm3.estimation", false="49/100 of that radius", trusts="hoeffding union")
def estimation(s: Symbols) -> Argument:
    """At n_train, Hoeffding's radius on [0, 1] for δ/2 is at most φ/√12."""
    schedule, (phi,), (delta,) = s.paper(), s.positive("phi"), s.fraction("delta")
    error = numbered(hoeffding(schedule.any_training(phi, delta, None).n, 4 * schedule.shape.N, delta))
    radius = claims.estimation_radius(phi, s.sqrt)
    return Argument(
        [],
        [s.holds(claims.thm3_estimation, error, ALONE, radius)],
        s.holds(claims.thm3_estimation, error, ALONE, Q(49, 100) * radius),
    )


@step(
    "lemma4.jensen",
    "lemma4 lemma5 tight.bellman thm2.success",
    false="9/10 of the mean square",
    trusts="induction",
)
def jensen(s: Symbols) -> Argument:
    """Jensen's inequality, (E X)² ≤ E[X²], passes from two distributions to any mixture of them."""
    (a, b), (variance_a, variance_b), (p,) = (
        s.real("a b"),
        s.nonnegative("variance_a variance_b"),
        s.unit("p"),
    )
    mean, mean_square = p * a + (1 - p) * b, p * (a * a + variance_a) + (1 - p) * (b * b + variance_b)
    return Argument([], [mean * mean <= mean_square], mean * mean <= Q(9, 10) * mean_square)


def _child(s: Symbols, action: str, phi: Any, tau1: Any) -> tuple[list[Any], list[Any], list[Any]]:
    """Conditions 1 and 2 for two regressors at one child, then their estimates and their values there."""
    estimates = s.real(f"estimate_f_{action} estimate_g_{action}")
    values = s.real(f"value_f_{action} value_g_{action}")
    given = [
        s.holds(claims.condition1, numbered(*estimates), numbered(*values), phi),
        s.holds(claims.condition2, numbered(*values), tau1),
    ]
    return given, estimates, values


@step("lemma4.pointwise", "lemma4 tight.bias", false="φ + τ₁ for 2φ + τ₁", trusts="averaging")
def bias_pointwise(s: Symbols) -> Argument:
    """At each x, with a = π_f(x), max f − max g ≤ Δ_f − Δ_g + 2φ + τ₁."""
    (phi, tau1), (f, g, g_best, reward) = s.nonnegative("phi tau1"), s.real("f g g_best reward")
    given, (f_ahead, g_ahead), _ = _child(s, "a", phi, tau1)
    rest = (f - g_best) - (f - f_ahead - reward) + (g - g_ahead - reward)
    return Argument([*given, g <= g_best], [rest <= 2 * phi + tau1], rest <= phi + tau1)


@step("lemma4.sum", "lemma4", false="the same without τ₁", trusts="averaging")
def bias_sum(s: Symbols) -> Argument:
    """Lemma 4, from Lemma 2 and (E Δ(x, π_f(x)))² ≤ K(E[Y] + φ²) for f and for g."""
    (K,), (phi, tau1, rate) = s.whole("K"), s.nonnegative("phi tau1 rate")
    gap, error_f, error_g, mean_f, mean_g = s.real("gap error_f error_g mean_f mean_g")
    return Argument(
        [
            s.holds(claims.lemma2_excess, numbered(mean_f, mean_g), phi, rate),
            error_f * error_f <= K * (mean_f + phi * phi),
            error_g * error_g <= K * (mean_g + phi * phi),
            gap >= 0,
            gap <= error_f - error_g + 2 * phi + tau1,
        ],
        [s.holds(claims.lemma4, spread(gap), phi, sqrt(K), tau1, rate)],
        s.holds(claims.lemma4, spread(gap), phi, sqrt(K), 0, rate),
    )


@step("lemma5.pointwise", "lemma5", false="2φ + τ₁ for 2(φ + τ₁)", trusts="averaging")
def risk_pointwise(s: Symbols) -> Argument:
    """At each x, with a = π_f(x) and b = π*(x), f*(b) − f*(a) ≤ Δ_f(a) − Δ_f(b) + 2(φ + τ₁)."""
    (phi, tau1), (f_a, f_b, star_a, star_b) = s.nonnegative("phi tau1"), s.real("f_a f_b star_a star_b")
    at_a, (ahead_a, _), (_, best_a) = _child(s, "a", phi, tau1)
    at_b, (ahead_b, _), (_, best_b) = _child(s, "b", phi, tau1)
    rest = (star_b - star_a) - (f_a - ahead_a - star_a + best_a) + (f_b - ahead_b - star_b + best_b)
    return Argument([*at_a, *at_b, f_b <= f_a], [rest <= 2 * (phi + tau1)], rest <= 2 * phi + tau1)


@step("lemma5.two-actions", "lemma5", false="Δ(a)² + Δ(b)² ≤ ΣΔ² when a = b too, as printed")
def two_actions(s: Symbols) -> Argument:
    """(Δ(a) − Δ(b))² ≤ 2ΣΔ², summed over the actions, with the repair same-action."""
    (a, b), (index_a, index_b), (others,) = s.real("a b"), s.whole("index_a index_b"), s.nonnegative("others")
    same = bool(index_a == index_b)
    total = a * a + others + (0 if same else b * b)
    return Argument([a == b if same else True], [(a - b) * (a - b) <= 2 * total], a * a + b * b <= total)


@step("lemma5.sum", "lemma5", false="√K for √(2K)", trusts="averaging")
def risk_sum(s: Symbols) -> Argument:
    """Lemma 5, from Lemma 2 and (E[Δ(a) − Δ(b)])² ≤ 2K(E[Y] + φ²)."""
    (K,), (phi, tau1, rate) = s.whole("K"), s.nonnegative("phi tau1 rate")
    risk, error, mean = s.real("risk error mean")
    return Argument(
        [
            s.holds(claims.lemma2_excess, numbered(mean), phi, rate),
            error * error <= 2 * K * (mean + phi * phi),
            risk <= error + 2 * (phi + tau1),
        ],
        [s.holds(claims.lemma5, numbered(risk), phi, sqrt(2 * K), tau1, rate)],
        s.holds(claims.lemma5, numbered(risk), phi, sqrt(K), tau1, rate),
    )


def _at_n_train(s: Symbols, lemma: Any, theorem: Any, actions: int) -> Argument:
    schedule, (phi,), (delta,), (tau1,) = (
        s.paper(),
        s.positive("phi"),
        s.fraction("delta"),
        s.nonnegative("tau1"),
    )
    training, root = schedule.any_training(phi, delta, tau1), sqrt(actions * schedule.shape.K)
    shown = lemma(ALONE, phi, root, tau1, training.log_term / training.n).bound
    claimed = theorem(ALONE, phi, root, tau1).bound
    return Argument([], [shown <= claimed], shown <= Q(4, 5) * claimed)


@step("thm3.equation-7", "thm3.bias", false="4/5 of equation 7's")
def bias(s: Symbols) -> Argument:
    """At n_train, Lemma 4's bound is at most equation 7's."""
    return _at_n_train(s, claims.lemma4, claims.thm3_bias, 1)


@step("thm3.equation-8", "thm3.risk", false="4/5 of equation 8's")
def risk(s: Symbols) -> Argument:
    """At n_train, Lemma 5's bound is at most equation 8's."""
    return _at_n_train(s, claims.lemma5, claims.thm3_risk, 2)
