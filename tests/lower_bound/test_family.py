from dataclasses import replace

import pytest

from lsvee_checked.verification.lower_bound import family
from lsvee_contracts import lower_bounds as claims
from lsvee_contracts.exact import Q

GAP, HIGH, HALF = Q(1, 5), Q(7, 10), Q(1, 2)
BEST = (1, 0)


@pytest.fixture
def truth():
    return dict(family.members(2, 2, GAP))[BEST]


def laws(problem):
    return {path: family.episode_law(problem, path) for path in family.paths(2, 2)}


def test_there_are_k_to_the_h_different_problems():
    assert len({truth.problem.states for _, truth in family.members(3, 3, GAP)}) == 27


def test_policy_values(truth):
    values = family.policy_values(truth)
    assert values == {(0, 0): HALF, (0, 1): HALF, (1, 0): HIGH, (1, 1): HALF}
    assert claims.prop1(values, BEST, 2, GAP).holds
    assert not claims.prop1(values, (0, 0), 2, GAP).holds
    assert not claims.prop1({BEST: HIGH}, BEST, 2, GAP).holds


def test_q_star_depends_on_the_history(truth):
    q_star = family.q_star_by_history(truth)
    assert q_star == {(0,): HALF, (1,): HIGH, (0, 0): HALF, (0, 1): HALF, (1, 0): HIGH, (1, 1): HALF}
    assert [p for p in family.paths(2, 2) if claims.prop2(q_star, p, GAP).holds] == [BEST]
    assert not claims.prop2({}, BEST, GAP).holds


def test_an_episode_is_one_pull(truth):
    assert family.episode_law(truth.problem, BEST) == {((0, 0), (1, 0)): Q(3, 10), ((0, 0), (1, 1)): HIGH}
    assert claims.prop1_bandit(laws(truth.problem), BEST, 2, GAP).holds


def test_a_telling_observation_breaks_the_equivalence(truth):
    start, good, bad = truth.problem.states
    telling = bad._replace(emissions=(bad.emissions[0]._replace(observation=2),))
    leaky = replace(truth.problem, states=(start, good, telling))
    assert not claims.prop1_bandit(laws(leaky), BEST, 2, GAP).holds


def test_the_greedy_policy_needs_a_gap():
    assert claims.prop2_greedy(family.greedy_path(BEST, 2, GAP), BEST).holds
    assert not claims.prop2_greedy(family.greedy_path(BEST, 2, Q(0)), BEST).holds
