"""proofs_notes/adaptive.md. Ours, not the paper's. That f* survives is `tight.kept`."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from lsvee_checked.learner.adaptive import certify
from lsvee_checked.verification.prove.step import Argument, step
from lsvee_checked.verification.prove.steps.shared import ALONE, hoeffding, numbered
from lsvee_checked.verification.prove.symbols import Symbols
from lsvee_contracts.claims import adaptive as claims
from lsvee_contracts.claims.consensus import thm4_estimation, threshold
from lsvee_contracts.claims.exploration import delta_spent, thm1_optimal
from lsvee_contracts.claims.tight import survival_event
from lsvee_contracts.classes.survivors import Listed
from lsvee_contracts.exact import Q, log
from lsvee_contracts.schedules.adaptive import Adaptive, step_delta
from lsvee_contracts.schedules.base import Testing


@step("adaptive.shares", "delta.spent", false="they stay below 0.49δ", trusts="induction union")
def shares(s: Symbols) -> Argument:
    """The first j shares sum to at most δj/(2(j + 1)), which leaves δ/2 for the fallback."""
    (j,), (delta,), (before,) = s.whole("j"), s.fraction("delta"), s.nonnegative("before")
    spent = before + step_delta(delta, j)
    return Argument(
        [before <= delta * (j - 1) / (2 * j)],
        [spent <= delta * j / (2 * (j + 1)), s.holds(delta_spent, spent + delta / 2, delta)],
        spent <= Q(49, 100) * delta,
    )


@step(
    "adaptive.radius",
    "adaptive.parameters adaptive.return_event thm4.estimation thm4.pre",
    false="9/10 of the radius",
    trusts="hoeffding union",
)
def radius(s: Symbols) -> Argument:
    """For any n, a probe has ε_test ≥ 2φ, and φ covers N two-sided estimates or one mean return."""
    schedule, (n,), (delta,) = Adaptive(s.shape()), s.whole("n"), s.fraction("delta")
    testing = schedule.probing(n, delta)
    error = numbered(hoeffding(testing.n, 2 * schedule.shape.N, delta))
    return Argument(
        [],
        [
            s.holds(threshold, testing.epsilon_test, testing.phi),
            s.holds(thm4_estimation, error, ALONE, testing.phi),
            s.holds(claims.return_event, hoeffding(testing.n, 1, delta), 0, testing.phi),
        ],
        s.holds(thm4_estimation, error, ALONE, Q(9, 10) * testing.phi),
    )


@step("adaptive.margin", "adaptive.parameters tight.survival", false="δ/4 is enough for them", trusts="union")
def margin(s: Symbols) -> Argument:
    """For any n and φ, the margin is the bound of the survival event, whose N cases get half the share."""
    schedule, (n,), (delta,), (phi,) = Adaptive(s.shape()), s.whole("n"), s.fraction("delta"), s.unit("phi")
    training, N = schedule.eliminating(n, delta, phi), schedule.shape.N
    return Argument(
        [],
        [
            training.margin == survival_event(0, phi * phi, training.log_term / training.n).bound,
            training.log_term >= log(2 * N / delta),
        ],
        training.log_term >= log(4 * N / delta),
    )


@step(
    "adaptive.bounds",
    "adaptive.certificate adaptive.upper adaptive.lower",
    false="V* ≤ U less a tenth of the radius",
)
def bounds(s: Symbols) -> Argument:
    """On the good events, with f* alive, the learner's certificate has Lo ≤ V(π_f) and V* ≤ U."""
    estimates, values = numbered(*s.real("estimate_f estimate_star")), numbered(*s.real("predicted v_star"))
    (total, value), (n,), (phi,) = s.real("total value"), s.whole("n"), s.positive("phi")
    run: Any = SimpleNamespace(
        consensus=lambda *_: SimpleNamespace(estimates=estimates),
        rollout=lambda *_: SimpleNamespace(total=total, paths=None),
    )
    _, upper, lower, _ = certify(run, Listed([0, 1], 2), Testing(1, phi, Q(1), n, n), 1)
    return Argument(
        [
            s.holds(thm4_estimation, estimates, values, phi),
            s.holds(claims.return_event, total / n, value, phi),
        ],
        [
            s.holds(claims.certificate, upper, lower, list(estimates.values()), total / n, phi),
            s.holds(claims.upper, values[1], upper),
            s.holds(claims.lower, lower, value),
        ],
        s.holds(claims.upper, values[1], upper - phi / 10),
    )


@step("adaptive.closed", "adaptive.stop thm1.optimal", false="it is 0.99ε-optimal")
def closed(s: Symbols) -> Argument:
    """The policy of a true certificate with U − Lo ≤ ε is ε-optimal."""
    (v_star, value, upper, lower), (epsilon,) = s.real("v_star value upper lower"), s.fraction("epsilon")
    return Argument(
        [
            s.holds(claims.upper, v_star, upper),
            s.holds(claims.lower, lower, value),
            s.holds(claims.stop, True, upper - lower, epsilon),
        ],
        [s.holds(thm1_optimal, v_star, value, epsilon)],
        s.holds(thm1_optimal, v_star, value, Q(99, 100) * epsilon),
    )
