"""Our own analysis of the same algorithm, not the paper's. Proofs: proofs_notes/tight.md.

Δ_f = f(x, a) − V̂^f(p∘a) − E[r | x, a], `error` is E[Δ_f²], and `rate` is L/n. A state is *settled*
when every survivor's Bellman error there is at most b in size; `q` is the chance of leaving those.
"""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import Any

from lsvee_contracts.claims.consensus import ESTIMATION, estimated
from lsvee_contracts.claims.exploration import ready
from lsvee_contracts.claims.registry import (
    TIGHT,
    VACUOUS,
    Check,
    Kind,
    above,
    at_most,
    claim,
    each,
    errors_at_most,
    largest_at_most,
    spread_at_most,
)
from lsvee_contracts.claims.td_elim import thm3_survival
from lsvee_contracts.exact import Num

_TEST = "tight.pre tight.policy_event"
_STEP = "tight.error thm3.pre.estimation assumption.samples"


def bellman_bound(phi: Num, sqrt_k: Num) -> Any:
    """b = (5√K + 1)φ."""
    return (5 * sqrt_k + 1) * phi


def accessed_bias(eta: Num, phi: Num, sqrt_k: Num) -> Any:
    """B_η = η(2b + 4φ): how far survivors can differ at an accessed path. At η − 1 it is τ₁."""
    return eta * (2 * bellman_bound(phi, sqrt_k) + 4 * phi)


@claim(
    "tight.survival_event",
    "Ours: tight, step 1",
    Kind.EVENT,
    schedules=TIGHT,
    premises="delta.earned",
    on=lambda check, call: call.sample_excess.every(check, call.phi_squared, call.rate),
)
def survival_event(sample_mean: Num, phi_squared: Num, rate: Num) -> Check:
    """−Ȳ(f) ≤ 2φ² + L/n for every f."""
    return at_most(-sample_mean, 2 * phi_squared + rate)


@claim(
    "tight.error_event",
    "Ours: tight, step 2",
    Kind.EVENT,
    schedules=TIGHT,
    premises="delta.earned",
    on=lambda check, call: call.residuals.error.every(check, call.sample_excess, call.phi_squared, call.rate),
)
def error_event(error: Num, sample_mean: Num, phi_squared: Num, rate: Num) -> Check:
    """15 E[Δ_f²] − 32Ȳ(f) ≤ 48φ² + 96L/n for every f."""
    return at_most(15 * error - 32 * sample_mean, 48 * phi_squared + 96 * rate)


@claim(
    "tight.estimation",
    "Ours: tight, Hoeffding's inequality",
    Kind.EVENT,
    schedules=TIGHT,
    premises="delta.earned",
    earlier=ESTIMATION,
    on=lambda check, call: None if call.tau1 is None else estimated(call, check, call.phi),
)
def estimation(estimates: Mapping[int, Num], values: Mapping[int, Num], phi: Num) -> Check:
    """|V̂^f(p) − V^f(p)| ≤ φ for every survivor, from TD-ELIM's sample."""
    return errors_at_most(estimates, values, phi)


@claim(
    "tight.survival",
    "Ours: tight, step 1",
    premises="thm3.pre.alive tight.survival_event",
    schedules=TIGHT,
    on=lambda check, call: call.against_margin(check(call.f_star, call.kept)),
)
def survival(f_star: int | None, survivors: Container[int]) -> Check:
    """TD-ELIM keeps f*."""
    return thm3_survival(f_star, survivors)


@claim(
    "tight.error",
    "Ours: tight, step 2",
    premises="thm3.pre.alive tight.error_event",
    schedules=TIGHT,
    on=lambda check, call: check(call.of_survivors(call.residuals.error), call.phi, call.rate),
)
def error(errors: Mapping[int, Num], phi: Num, rate: Num) -> Check:
    """15 E[Δ_f²] ≤ 112φ² + 128L/n for every survivor; so E[Δ_f²] ≤ 25φ² once n ≥ L/(2φ²)."""
    return largest_at_most(each(lambda value: 15 * value, errors), 112 * phi * phi + 128 * rate)


@claim(
    "tight.bellman",
    "Ours: tight, step 3",
    premises=_STEP,
    schedules=TIGHT,
    on=lambda check, call: None if call.tau1 is None else check(call.bellman_errors, call.phi, call.sqrt_k),
)
def bellman(errors: Mapping[int, Num], phi: Num, sqrt_k: Num) -> Check:
    """At a trained state, every survivor's Bellman error is at most b = (5√K + 1)φ in size."""
    return largest_at_most(each(abs, errors), bellman_bound(phi, sqrt_k))


@claim(
    "tight.bias",
    "Ours: tight, step 4",
    earlier=f"{_STEP} thm3.pre.bias thm4.sound",
    schedules=TIGHT,
    on=lambda check, call: check(*call.accessed, call.phi, call.sqrt_k),
)
def bias(values: Mapping[int, Num], trained: bool, eta: Num, phi: Num, sqrt_k: Num) -> Check:
    """Survivors differ by at most B_η where CONSENSUS returned true, and B_η − 4φ where TD-ELIM ran."""
    return spread_at_most(values, accessed_bias(eta, phi, sqrt_k) - (4 * phi if trained else 0))


@claim(
    "tight.pre",
    "Ours: tight, step 6",
    Kind.PRECONDITION,
    earlier="tight.estimation tight.survival tight.bellman tight.bias",
    schedules=TIGHT,
    on=lambda check, call: check(
        call.v_star_estimate,
        call.given_values,
        accessed_bias(call.H, call.phi, call.sqrt_k),
        call.root_trained,
        call.f_star in call.given,
    ),
)
def pre(
    v_star_estimate: Num, values: Mapping[int, Num], root_bias: Num, root_settled: bool, f_star_alive: bool
) -> Check:
    """V̂* is within B_H of every survivor's V^f, the root is settled, and f* is in F."""
    close = largest_at_most(each(lambda value: abs(value - v_star_estimate), values), root_bias)
    return ready(f_star_alive, root_settled, close)


@claim(
    "tight.policy_event",
    "Ours: tight, Hoeffding's inequality",
    Kind.EVENT,
    schedules=TIGHT,
    premises="delta.earned",
    on=lambda check, call: call.test.named(check(call.test.estimate, call.test.value, call.epsilon)),
)
def policy_event(estimate: Num, value: Num, epsilon: Num) -> Check:
    """32|V̂(π_f) − V(π_f)| ≤ ε."""
    return at_most(32 * abs(estimate - value), epsilon)


@claim(
    "tight.telescope",
    "Ours: tight, step 5",
    premises="assumption.bounded assumption.deterministic",
    schedules=TIGHT,
    on=lambda check, call: call.test.named(
        check(call.test.predicted, call.test.value, call.test.q, call.H, call.phi, call.sqrt_k)
    ),
)
def telescope(predicted: Num, value: Num, q: Num, H: Num, phi: Num, sqrt_k: Num) -> Check:
    """V^f − V(π_f) ≤ Hb + q."""
    return at_most(predicted - value, H * bellman_bound(phi, sqrt_k) + q)


@claim(
    "tight.pass",
    "Ours: tight, step 6",
    earlier=_TEST,
    schedules=TIGHT,
    on=lambda check, call: check(call.test.passed, call.v_star, call.chosen_value, call.epsilon),
)
def passing(passed: bool, v_star: Num, value: Num, epsilon: Num) -> Check:
    """A policy that passes the test has V* − V(π_f) ≤ ε."""
    return at_most(v_star - value, epsilon) if passed else VACUOUS


@claim(
    "tight.fail",
    "Ours: tight, step 6",
    earlier=f"{_TEST} tight.telescope",
    schedules=TIGHT,
    on=lambda check, call: check(call.test.passed, call.test.q, call.epsilon),
)
def failing(passed: bool, q: Num, epsilon: Num) -> Check:
    """After a failed test, 5q > ε."""
    return VACUOUS if passed else above(5 * q, epsilon)


@claim(
    "tight.exploration",
    "Ours: tight, step 7",
    Kind.EVENT,
    schedules=TIGHT,
    on=lambda check, call: check(*call.failures_and_hits, call.J, call.M * (call.H - 1)),
)
def exploration(failures: int, hits: int, J: int, unsettled: int) -> Check:
    """If J tests fail, the paths of at least I = M(H − 1) of the first J visit an unsettled state."""
    return VACUOUS if failures < J else Check(hits >= unsettled, hits, unsettled, relation="≥")


@claim(
    "tight.iterations",
    "Ours: tight, step 7",
    earlier="tight.pre tight.exploration tight.bellman tight.fail",
    schedules=TIGHT,
    on=lambda check, call: call.counted(check(call.tests_needed, call.J)),
)
def iterations(count: Num, J: Num) -> Check:
    """EXPLORE-ON-DEMAND needs at most J + 1 iterations."""
    return at_most(count, J + 1)


_LOOPS = "tight.iterations tight.bias thm4.complete"


@claim(
    "tight.calls",
    "Ours: tight, step 8",
    earlier=_LOOPS,
    schedules=TIGHT,
    on=lambda check, call: call.counted(check(call.trainings, call.call_bound)),
)
def calls(count: Num, T: Num) -> Check:
    """The run calls TD-ELIM at most T = 1 + I + Σ_{0<l<H} min(K^l, J) times."""
    return at_most(count, T)


@claim(
    "tight.episodes",
    "Ours: tight, step 8",
    earlier="thm5.calls tight.calls tight.iterations",
    schedules=TIGHT,
    on=lambda check, call: call.counted(check(call.episodes, call.episode_bound)),
)
def episodes(count: Num, bound: Num) -> Check:
    """The run uses at most T(K + 1)n + (J + 1)n₁ episodes."""
    return at_most(count, bound)
