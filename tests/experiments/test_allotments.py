"""The table of shares, against what the schedules hand to each call."""

from fractions import Fraction

import pytest

from lsvee_checked.learner.context import SCHEDULES
from lsvee_checked.numerals import as_fraction
from lsvee_checked.runs.algorithms import ALGORITHMS
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Kind
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Shape

EPSILON, DELTA = Q(1, 5), Q(1, 7)
SHAPES = [Shape(3, 2, 2, 8), Shape(5, 7, 3, 100)]


def shares(name, K):
    return ALGORITHMS[name].shares(Shape(2, K, 2, 2))


def of_delta(totals):
    return {id: as_fraction(total / DELTA) for id, total in totals.items()}


@pytest.mark.parametrize("schedule", [name for name, each in ALGORITHMS.items() if each.shares])
def test_every_good_event_has_a_share(schedule):
    events = {id for id, c in CLAIMS.items() if c.kind is Kind.EVENT and schedule in c.schedules}
    assert shares(schedule, 3).keys() == events


@pytest.mark.parametrize("shape", SHAPES)
def test_the_papers_shares(shape):
    H, K, M, _ = shape
    schedule = SCHEDULES["paper"](shape)
    plan = schedule.exploring(EPSILON, DELTA / 2)
    searches = [(1, DELTA / 2), (plan.max_iterations * H * plan.n2, plan.search_delta)]
    testing = sum(n * M * H * K * schedule.search(EPSILON, d).testing[1].delta for n, d in searches)
    training = sum(n * M * H * schedule.search(EPSILON, d).training[1].delta for n, d in searches)
    iterating = plan.max_iterations * plan.delta
    assert shares("paper", K) == of_delta(
        {
            "thm4.estimation": testing,
            **dict.fromkeys(["lemma2.event", "thm3.estimation"], training / 2),
            **dict.fromkeys(["thm6.event", "thm6.progress"], iterating / 2),
        }
    )
    assert sum(shares("paper", K).values()) == 1


@pytest.mark.parametrize("shape", SHAPES)
def test_the_tight_shares(shape):
    schedule = SCHEDULES["tight"](shape)
    T, search = schedule.call_bound(EPSILON, DELTA / 2), schedule.search(EPSILON, DELTA / 2)
    plan, training = schedule.exploring(EPSILON, DELTA / 2), T * search.training[1].delta
    iterating = plan.max_iterations * plan.delta
    assert shares("tight", shape.K) == of_delta(
        {
            "thm4.estimation": T * shape.K * search.testing[1].delta,
            "tight.estimation": training / 2,
            **dict.fromkeys(["tight.survival_event", "tight.error_event"], training / 4),
            **dict.fromkeys(["tight.policy_event", "tight.exploration"], iterating / 2),
        }
    )
    assert sum(shares("tight", shape.K).values()) == 1


def test_adaptive_adds_its_pool_to_half_of_tight():
    adaptive = shares("adaptive", 2)
    assert adaptive["adaptive.return_event"] == Fraction(1, 2)
    assert adaptive["thm4.estimation"] == Fraction(1, 2) + Fraction(1, 8)
    assert adaptive["tight.policy_event"] == Fraction(1, 8)
