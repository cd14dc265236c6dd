"""Each schedule against its formulas, written out again in floats."""

import math
from math import log, sqrt

import pytest

from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Shape
from lsvee_contracts.schedules.adaptive import Adaptive, step_delta
from lsvee_contracts.schedules.paper import Paper
from lsvee_contracts.schedules.tight import Tight

H, K, M, N = SHAPE = Shape(5, 3, 7, 11)
EPSILON, DELTA = Q(1, 4), Q(1, 8)
e, d = float(EPSILON), float(DELTA)


def near(*values):
    return pytest.approx(values, rel=1e-11)


def test_paper():
    search, exploring = Paper(SHAPE).search(EPSILON, DELTA), Paper(SHAPE).exploring(EPSILON, DELTA)
    phi, test, train = e / (320 * H**2 * sqrt(K)), search.testing[2], search.training[3]
    assert (test.delta, train.delta) == (DELTA / (2 * M * K * H), DELTA / (2 * M * H))
    assert test.n == math.ceil(2 * log(4 * N * M * K * H / d) / phi**2)
    assert train.n == math.ceil(24 * log(8 * N * M * H / d) / phi**2)
    margin = 2 * phi**2 + 22 * log(4 * N * M * H / d) / train.n
    assert tuple(map(float, (test.epsilon_test, train.tau1, train.margin * 10**10))) == near(
        35 * sqrt(K) * phi, 40 * sqrt(K) * phi, margin * 10**10
    )
    n2 = math.ceil(8 * log(3 * M * H / d) / e)
    assert (exploring.n1, exploring.n2) == (math.ceil(32 * log(6 * M * H / d) / e**2), n2)
    assert (exploring.epsilon_demand, exploring.search_delta) == (EPSILON / 2, DELTA / (3 * M * H**2 * n2))


def test_tight():
    schedule, unsettled, ell = Tight(SHAPE), M * (H - 1), log(4 / d)
    J = math.ceil(5 * (unsettled - 1 + ell + sqrt(ell**2 + 2 * ell * (unsettled - 1))) / e)
    T = 1 + unsettled + sum(min(K**level, J) for level in range(1, H))
    phi = e / (5 * H * (7 * sqrt(K) + 4))
    n, n1 = (
        math.ceil(log(4 * N * T * (K + 2) / d) / (2 * phi**2)),
        math.ceil(512 * log(8 * (J + 1) / d) / e**2),
    )
    search = schedule.search(EPSILON, DELTA / 2)
    assert search.testing[1].n == search.training[1].n == n
    assert (float(search.testing[2].epsilon_test),) == near((2 * (10 * sqrt(K) + 6) - 2) * phi)
    assert schedule.episode_bound(EPSILON, DELTA) == T * (K + 1) * n + (J + 1) * n1


def test_the_bound_of_tight_is_a_million_times_lower():
    shape, tenth = Shape(10, 4, 3, 256), Q(1, 10)
    assert Paper(shape).episode_bound(tenth, tenth) > 10**6 * Tight(shape).episode_bound(tenth, tenth)


@pytest.mark.parametrize("n", [1, 32, 10**9])
def test_an_adaptive_radius_is_rounded_up_a_little(n):
    assert 1 <= Adaptive(SHAPE).probing(n, DELTA).phi / sqrt(log(2 * N / d) / (2 * n)) <= 1.001


def test_adaptive_steps_never_spend_half_of_delta():
    assert sum(step_delta(DELTA, j) for j in range(1, 100)) == DELTA / 2 * Q(99, 100)


def test_any_scale_below_one_shrinks_the_sample():
    assert [Paper(SHAPE, Q(s)).size(1000) for s in (1, "0.999999", "0.0015", "1e-9")] == [1000, 999, 2, 1]
