"""Steps 1 to 4 of proofs_notes/tight.md: TD-ELIM and DFS-LEARN. Ours, not the paper's."""

from __future__ import annotations

from typing import Any

from lsvee_checked.learner.kernels import survive
from lsvee_checked.verification.prove.step import Argument, step
from lsvee_checked.verification.prove.steps.shared import ALONE, hoeffding, numbered, spread
from lsvee_checked.verification.prove.symbols import Symbols
from lsvee_contracts.claims import consensus
from lsvee_contracts.claims import tight as claims
from lsvee_contracts.claims.td_elim import condition1
from lsvee_contracts.estimators import excess_moments
from lsvee_contracts.exact import Q, log, sqrt
from lsvee_contracts.schedules.tight import margin

_CHORD = Q(5, 8)


def _exponent(s: Symbols, lam: Q) -> tuple[list[Any], Any, Any, Any]:
    """Condition 1 at one (x, a), then Hoeffding's bound on ln E exp(−λY) there, Δ_f and φ."""
    (error, star_error), (reward,) = s.real("error star_error"), s.unit("reward")
    (phi,) = s.nonnegative("phi")

    def y(r: Any) -> Any:
        return excess_moments([[reward + error]], [[reward + star_error]], [(0, 0, r, 1)]).first

    width = lam * (y(1) - y(0))
    return (
        [s.holds(condition1, numbered(star_error), ALONE, phi)],
        width * width / 8 - lam * y(reward),
        error,
        phi,
    )


@step("tight.survival-exponent", "tight.survival_event", false="1.9φ² for 2φ²", trusts="hoeffding chernoff")
def survival_exponent(s: Symbols) -> Argument:
    """At λ = 1 the exponent is at most 2φ², so Markov's inequality gives the survival event."""
    given, exponent, _, phi = _exponent(s, Q(1))
    (rate,) = s.nonnegative("rate")
    return Argument(
        given,
        [s.holds(claims.survival_event, -exponent - rate, phi * phi, rate)],
        s.holds(claims.survival_event, -exponent - rate, Q(19, 20) * phi * phi, rate),
    )


@step("tight.kept", "tight.survival", false="it survives 19/20 of the margin")
def kept(s: Symbols) -> Argument:
    """On the survival event f* survives the filter, for any n."""
    (sample_mean,), (phi, rate) = s.real("sample_mean"), s.nonnegative("phi rate")

    def stays(share: Any) -> bool:
        return survive([0, sample_mean], share * margin(phi, rate))[0]

    return Argument(
        [s.holds(claims.survival_event, sample_mean, phi * phi, rate)],
        [s.holds(stays, 1)],
        s.holds(stays, Q(19, 20)),
    )


@step("tight.chord", "tight.error_event", false="0.63 for 5/8")
def chord(s: Symbols) -> Argument:
    """(1 − 5u/8)(1 + u + u²/2 + u³/6) ≥ 1 on [0, 1], so e^−u ≤ 1 − 5u/8 there."""
    (u,) = s.unit("u")
    series = 1 + u + u * u / 2 + u * u * u / 6
    return Argument([], [(1 - _CHORD * u) * series >= 1], (1 - Q(63, 100) * u) * series >= 1)


@step("tight.error-exponent", "tight.error_event", false="0.49φ² for φ²/2", trusts="hoeffding")
def error_exponent(s: Symbols) -> Argument:
    """At λ = 1/3 the exponent is at most φ²/2 − Δ_f²/4."""
    given, exponent, error, phi = _exponent(s, Q(1, 3))
    rest = exponent + error * error / 4
    return Argument(given, [rest <= phi * phi / 2], rest <= Q(49, 100) * phi * phi)


@step("tight.markov", "tight.error_event", false="19/20 of the rate", trusts="chernoff averaging")
def markov(s: Symbols) -> Argument:
    """With the chord, Markov's inequality at λ = 1/3 gives the error event."""
    (sample_mean,), (error, phi, rate) = s.real("sample_mean"), s.nonnegative("error phi rate")
    return Argument(
        [-sample_mean / 3 <= phi * phi / 2 - _CHORD * error / 4 + rate],
        [s.holds(claims.error_event, error, sample_mean, phi * phi, rate)],
        s.holds(claims.error_event, error, sample_mean, phi * phi, Q(19, 20) * rate),
    )


@step("tight.survivors", "tight.error", false="19/20 of the rate")
def survivors(s: Symbols) -> Argument:
    """On the error event, a survivor has 15 E[Δ_f²] ≤ 112φ² + 128L/n."""
    (sample_mean, least), (error, phi, rate) = s.real("sample_mean least"), s.nonnegative("error phi rate")
    return Argument(
        [
            s.holds(claims.error_event, error, sample_mean, phi * phi, rate),
            s.holds(lambda: survive([0, sample_mean, least], margin(phi, rate))[1]),
        ],
        [s.holds(claims.error, numbered(error), phi, rate)],
        s.holds(claims.error, numbered(error), phi, Q(19, 20) * rate),
    )


@step(
    "tight.sizes",
    "tight.estimation thm4.estimation tight.survival_event tight.error_event",
    false="TD-ELIM's radius is 9/10 of φ",
    trusts="hoeffding union",
)
def sizes(s: Symbols) -> Argument:
    """The sample sizes pay for CONSENSUS's 2N events and TD-ELIM's 4N, and make L/n at most 2φ²."""
    schedule = s.tight()
    (phi,), (delta,), N = s.positive("phi"), s.fraction("delta"), schedule.shape.N
    testing, training = schedule.any_testing(0, phi, delta), schedule.any_training(phi, delta, None)
    tested, trained = hoeffding(testing.n, 2 * N, delta), hoeffding(training.n, 4 * N, delta)
    rate = training.log_term / training.n
    return Argument(
        [],
        [
            s.holds(consensus.thm4_estimation, numbered(tested), ALONE, phi),
            s.holds(claims.estimation, numbered(trained), ALONE, phi),
            training.log_term >= log(4 * N / delta),
            training.margin == margin(phi, rate),
            rate <= 2 * phi * phi,
        ],
        s.holds(claims.estimation, numbered(trained), ALONE, Q(9, 10) * phi),
    )


def _small_error(s: Symbols, f: str, K: Any, phi: Any) -> tuple[list[Any], Any]:
    """What steps 2 and 3 know of a survivor, then E Δ_f(x, π(x)) for some policy π."""
    (error,), (on_policy,) = s.nonnegative(f"error_{f}"), s.real(f"on_policy_{f}")
    given = [s.holds(claims.error, numbered(error), phi, 2 * phi * phi), on_policy * on_policy <= K * error]
    return given, on_policy


@step("tight.settled", "tight.bellman", false="9/10 of b", trusts="averaging")
def settled(s: Symbols) -> Argument:
    """A survivor's Bellman error at a trained state is at most b = (5√K + 1)φ in size."""
    (K,), (phi,), (ahead,) = s.whole("K"), s.positive("phi"), s.real("ahead")
    given, on_policy = _small_error(s, "f", K, phi)
    return Argument(
        [*given, s.holds(condition1, numbered(ahead), ALONE, phi)],
        [s.holds(claims.bellman, numbered(on_policy + ahead), phi, sqrt(K))],
        s.holds(claims.bellman, numbered(on_policy + ahead), Q(9, 10) * phi, sqrt(K)),
    )


@step("tight.trained", "tight.bias", false="η − 0.1 for η", trusts="induction averaging")
def trained(s: Symbols) -> Argument:
    """TD-ELIM turns a spread of B_{η−1} at the children into B_η − 4φ."""
    schedule, (eta,), (phi,), (gap,) = (
        s.tight(),
        s.whole("eta"),
        s.positive("phi"),
        s.nonnegative("gap"),
    )
    (of_f, f), (of_g, g) = (_small_error(s, name, schedule.shape.K, phi) for name in "fg")
    return Argument(
        [
            eta <= schedule.shape.H,
            *of_f,
            *of_g,
            gap <= f - g + 2 * phi + schedule.accessed_bias(eta - 1, phi),
        ],
        [s.holds(claims.bias, spread(gap), True, eta, phi, schedule.sqrt_k)],
        s.holds(claims.bias, spread(gap), True, eta - Q(1, 10), phi, schedule.sqrt_k),
    )


@step("tight.threshold", "tight.bias thm5.calls", false="true means B_η − 4φ", trusts="induction")
def threshold(s: Symbols) -> Argument:
    """At ε_test, true means a spread of at most B_η, and a trained state cannot get false."""
    schedule, (eta,), (phi,) = s.tight(), s.whole("eta"), s.positive("phi")
    agreed, trained = map(spread, s.real("agreed trained"))
    epsilon_test, sqrt_k = schedule.epsilon_test(eta, phi), schedule.sqrt_k
    return Argument(
        [
            eta <= schedule.shape.H - 1,
            s.holds(consensus.thm4_sound, True, agreed, epsilon_test, phi),
            s.holds(claims.bias, trained, True, eta, phi, sqrt_k),
        ],
        [
            s.holds(claims.bias, agreed, False, eta, phi, sqrt_k),
            s.holds(lambda: not consensus.thm4_complete(False, trained, epsilon_test, phi).holds),
        ],
        s.holds(claims.bias, agreed, True, eta, phi, sqrt_k),
    )
