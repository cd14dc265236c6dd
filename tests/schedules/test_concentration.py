"""The probabilistic steps of proofs_notes/tight.md, by listing every sample at small n.

The chances are exact rationals and the events are the predicates that a run uses. Each check has a
twin with a bolder constant that must fail, so the cases are hard enough to tell.
"""

from collections import Counter
from functools import cache
from itertools import combinations_with_replacement, product
from math import comb, factorial, prod

import pytest

from lsvee_contracts.claims import tight
from lsvee_contracts.estimators import total_loss
from lsvee_contracts.exact import Q, exp
from lsvee_contracts.protocol import Shape
from lsvee_contracts.schedules import adaptive
from lsvee_contracts.schedules.tight import Tight

HALF = Q(1, 2)
LOG_TERMS = (Q(1, 2), Q(2), Q(4))


@cache
def samples(chances, n):
    """Every vector of counts, with its probability."""
    listed = []
    for draws in combinations_with_replacement(range(len(chances)), n):
        counts = [Counter(draws)[i] for i in range(len(chances))]
        chance = factorial(n) * prod(p**c / factorial(c) for p, c in zip(chances, counts, strict=True))
        listed.append((counts, chance))
    assert sum(chance for _, chance in listed) == 1
    return listed


def calls():
    """Coin rewards, with f* off by all of φ either way. Yields n, φ², E[Δ_f²] and the law of Ȳ."""
    errors = [Q(k, 4) for k in (-6, -2, -1, 1, 2)]
    one_action = [((HALF,), (e,), n) for e in errors for n in (1, 4, 16, 64)]
    two_actions = [((HALF, Q(1, 4)), pair, n) for pair in product(errors[::2], [0, HALF]) for n in (2, 7)]
    for (means, deltas, n), star in product(one_action + two_actions, (Q(0), Q(1, 8), Q(-1, 8), Q(-1, 2))):
        outcomes = [(a, r, (m if r else 1 - m) / len(means)) for a, m in enumerate(means) for r in (0, 1)]
        forecast, ideal = [[m + d for m, d in zip(means, deltas, strict=True)]], [[m + star for m in means]]
        law = []
        for counts, chance in samples(tuple(p for *_, p in outcomes), n):
            cells = [(0, a, r, count) for (a, r, _), count in zip(outcomes, counts, strict=True)]
            law.append(((total_loss(forecast, cells) - total_loss(ideal, cells)) / n, chance))
        yield n, star * star, sum(d * d for d in deltas) / len(means), law


@pytest.mark.parametrize(
    ("event", "valid"),
    [
        (lambda error, y, phi2, rate: tight.survival_event(y, phi2, rate), True),
        (lambda error, y, phi2, rate: tight.survival_event(y, phi2, rate / 4), False),
        (lambda error, y, phi2, rate: tight.survival_event(y, phi2 / 4, rate), False),
        (tight.error_event, True),
        (lambda error, y, phi2, rate: tight.error_event(error, y, phi2, rate / 8), False),
        (lambda error, y, phi2, rate: tight.error_event(3 * error, y, phi2, rate), False),
    ],
    ids=["step 1", "less L", "less φ", "step 2", "less L", "more error"],
)
def test_steps_1_and_2_fail_with_probability_at_most_e_to_the_minus_l(event, valid):
    within = all(
        sum((chance for y, chance in law if not event(error, y, phi2, L / n).holds), Q(0)) <= exp(-L)
        for n, phi2, error, law in calls()
        for L in LOG_TERMS
    )
    assert within == valid


def lower_tail(n, p, k):
    return sum((comb(n, i) * p**i * (1 - p) ** (n - i) for i in range(k + 1)), Q(0))


@pytest.mark.parametrize(("shrink", "valid"), [(1, True), (2, False)])
def test_the_radius_covers_a_mean(shrink, valid):
    def miss(n, p, L):
        radius = adaptive.radius(L, n) / shrink
        return lower_tail(n, p, sum(p - Q(k, n) > radius for k in range(n + 1)) - 1)

    cases = product((1, 2, 5, 32, 64), (Q(1, 10), HALF, Q(9, 10)), LOG_TERMS)
    assert all(miss(n, p, L) <= exp(-L) for n, p, L in cases) == valid


@pytest.mark.parametrize(("H", "M"), [(2, 1), (3, 2), (10, 3)])
@pytest.mark.parametrize(("epsilon", "delta"), [(Q(1, 10), Q(1, 10)), (Q(9, 10), Q(1, 1000))])
def test_step_7_leaves_enough_attempts(H, M, epsilon, delta):
    J = Tight(Shape(H, 2, M, 2)).attempts(epsilon, delta / 2)
    assert (
        lower_tail(J, epsilon / 5, M * (H - 1) - 1)
        <= delta / 4
        < lower_tail(J // 3, epsilon / 5, M * (H - 1) - 1)
    )
