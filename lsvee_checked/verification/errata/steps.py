"""Cases for the errata in the proofs of Lemma 5, Lemma 9 and Theorem 6."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations_with_replacement, product
from math import comb

from lsvee_checked.environments.catalogue import builtin
from lsvee_checked.learner.kernels import passes
from lsvee_checked.numerals import show
from lsvee_checked.runs.session import Session, run
from lsvee_checked.verification.errata.erratum import Assessment, ErratumCase
from lsvee_checked.verification.tiny_problems import chain, layered
from lsvee_contracts.claims.exploration import thm6_event
from lsvee_contracts.claims.td_elim import risk_bound
from lsvee_contracts.exact import ONE, ZERO, Q, exp, sqrt
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Shape
from lsvee_contracts.regressors import greedy
from lsvee_contracts.schedules.paper import Paper
from lsvee_contracts.truth import Truth

_HALF = Q(1, 2)


def _mean_square(errors: Sequence[Q]) -> Q:
    """E_a[Δ²], for a uniform action."""
    return sum((error * error for error in errors), ZERO) / len(errors)


def same_action(size: int) -> ErratumCase:
    """On the last level Δ = f − f*. The repair is tried wherever each Δ is a multiple of 1/2."""
    K = size + 1
    row, star = chain("agreeing", [(ZERO,) * K], {"f": {"x0": (ONE, *[ZERO] * size)}}).table[0]
    errors = [value - best for value, best in zip(row, star, strict=True)]
    left, right = _mean_square(errors), (errors[greedy(row)] ** 2 + errors[greedy(star)] ** 2) / K
    grid = combinations_with_replacement([Q(halves, 2) for halves in range(-4, 5)], K)
    repaired = [
        _mean_square(point) >= max((a - b) ** 2 for a, b in product(set(point), repeat=2)) / (2 * K)
        for point in grid
    ]
    return ErratumCase(
        f"K = {K}, Δ = ({', '.join(map(str, errors))}), and both f and f* choose the first action",
        Assessment(left >= right, f"E_a[Δ²] ≥ (Δ_πf² + Δ_π*²)/K reads {left} ≥ {right}"),
        Assessment(
            all(repaired),
            f"E_a[Δ²] ≥ (Δ_a − Δ_b)²/(2K) for all a and b at {sum(repaired)} of {len(repaired)} grid points",
        ),
    )


_STAYING, _STRAYING = Q(2, 5), _HALF
"""What the decoy of `_detour` earns in an episode that stays in L, and in one that leaves it."""


def _detour(q: Q) -> Problem:
    """With probability q the best action leads to a state where the decoy, right elsewhere, loses 2/5."""
    prize = (ZERO, Q(2, 5))
    start = {"usual": (1 - q, (_STAYING, ZERO)), "rare": (q, (ZERO, _STRAYING))}
    ends = {"home": ((), {"bare": (ONE, (ZERO, ZERO))}), "away": ((), {"prize": (ONE, prize)})}
    return layered("detour", [{"root": (["home", "away"], start)}, ends], {"f": {"prize": prize[::-1]}})


def _about(chance: Q) -> str:
    """Rounded, even where a float would be 0."""
    return f"≈ {Decimal(int(chance.numerator)) / int(chance.denominator):.3g}"


def conditioned_paths(size: int) -> ErratumCase:
    """The decoy's test fails only if no episode strays. So a failure makes a miss certain, not unlikely.

    The probabilities are exact sums over k, the number of the n₁ episodes that leave L.
    """
    epsilon, delta, shape = Q(1, size + 1), Q(1, 10), Shape(H=2, K=2, M=2, N=2)
    schedule = Paper(shape)
    plan, phi = schedule.exploring(epsilon, delta), schedule.phi(epsilon)
    n1, n2, problem = plan.n1, plan.n2, _detour(epsilon + Q(1, 10**6))
    truth, F = Truth(problem), Session(problem, epsilon=epsilon).dfs_learn().survivors
    learned = truth.learned(
        F, lambda eta: risk_bound(phi, sqrt(2 * shape.K), schedule.accessed_bias(eta - 1, phi))
    )
    q, value = truth.escape_probability(F[0], learned), truth.policy_value(F[0])
    failed = missed = ZERO
    for k in range(n1 + 1):
        mean = (k * _STRAYING + (n1 - k) * _STAYING) / n1
        if not passes(mean, truth.v_star[0], plan.epsilon_demand) and thm6_event(mean, value, epsilon).holds:
            each = q**k * (1 - q) ** (n1 - k)
            failed, missed = failed + comb(n1, k) * each, missed + comb(n1 - n2, k) * each
    bound, given_failure = exp(-epsilon * n2 / 8), missed / (failed or 1)
    return ErratumCase(
        f"H = K = M = N = 2, ε = {epsilon}, δ = {delta}, n₁ = {n1}, n₂ = {n2}, q = {q}, V̂* = V*",
        Assessment(
            given_failure <= bound,
            f"P[miss | accurate, failed] = {show(given_failure)}, against exp(−εn₂/8) {_about(bound.low)}",
        ),
        Assessment(
            missed <= (1 - q) ** n2 <= bound,
            f"P[miss, accurate, failed] {_about(missed)}, against (1 − q)^n₂ {_about((1 - q) ** n2)}",
        ),
    )


def terminal_event(size: int) -> ErratumCase:
    """A run with nothing wrong. `thm6.progress` is the repaired event, and vacuous where a test passes."""
    H = size + 1
    result = run(builtin("lock", H=H, K=2, N=2**H), epsilon=_HALF)
    progress, iterations = result.claims["thm6.progress"], result.iterations
    strayed = progress.held - progress.vacuous
    return ErratumCase(
        f"a lock with H = {H}, K = 2 and N = {2**H}, in a run that ends {result.outcome}",
        Assessment(strayed == iterations, f"B⁽³⁾ holds in {strayed} of {iterations} iterations"),
        Assessment(progress.held == iterations, f"it holds in {progress.held} of {iterations}"),
    )
