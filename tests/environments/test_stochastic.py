"""Several starts, random moves, and rewards that depend on where a move leads."""

from collections import Counter

import numpy as np
import pytest

import lsvee_checked as lsvee
from lsvee_checked.environments.counted import CountedEnvironment
from lsvee_contracts.assumptions import check_assumptions
from lsvee_contracts.episodes import Detour
from lsvee_contracts.exact import Q
from lsvee_contracts.truth import Truth


def broken(problem):
    return {id: c.witness for id, c in check_assumptions(Truth(problem)).items() if not c.holds}


def test_the_diabolical_lock():
    problem = lsvee.builtin("diabolical-lock", H=40)
    truth = Truth(problem)
    assert (problem.shape.N, truth.optimal_value, truth.policy_value(truth.f_star)) == (36**40, 1, 1)
    assert broken(problem) == {"assumption.deterministic": "episodes begin in any of 2 states, not in one"}


def test_counts_follow_random_starts_and_moves():
    problem, n = lsvee.builtin("diabolical-lock", H=3), 10**22
    environment, truth = CountedEnvironment(problem, np.random.default_rng(0)), Truth(problem)
    assert all(abs(Q(c, n) - Q(1, 8)) < Q(1, 10**10) for c in environment.observe((), n).values())
    for f in (0, 777, 40_000, truth.f_star):
        total, paths = environment.rollout(truth.regressors.policy(f), n, 50)
        assert abs(total / n - truth.policy_value(f)) < Q(1, 10**10)
        assert Counter(map(len, paths())) == {3: 50}


@pytest.mark.parametrize(
    ("options", "N"),
    [
        ({"H": 100, "K": 4}, 4**100),
        ({"H": 60, "K": 10, "N": 10}, 10),
        ({"H": 60, "K": 10, "N": "1e60"}, 10**60),
        ({"H": 5, "K": 4, "N": 40}, 32),
        ({"H": 2, "K": 3, "N": 1e30}, 9),
    ],
)
def test_the_product_lock_holds_one_combination_that_opens_it(options, N):
    problem = lsvee.builtin("product-lock", **options)
    truth = Truth(problem)
    assert (problem.shape.N, broken(problem), truth.policy_value(truth.f_star)) == (N, {}, Q(9, 10))
    assert truth.policy_value((truth.f_star + 1) % N) == 0


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("diabolical-lock:H=2,D=300", "7,290,000 pairs of factors, past the limit of 4,000,000 a level"),
        ("diabolical-lock:H=40,D=100", "past the limit of 20,000,000 in all"),
        ("diabolical-lock:X=10000", "values (observations × actions × factors)"),
        ("product-lock:H=1e9", "levels are past the limit"),
        ("product-lock:H=10000", "about 1e6021 regressors are past the limit"),
        ("decoder-lock:d=13", "add model=false"),
        ("product-lock:N=0.5", "1 or more, or all"),
    ],
)
def test_a_product_past_a_limit_is_refused(cli, name, message):
    finished = cli("validate", name)
    assert (finished.code, message in finished.err) == (2, True)


@pytest.mark.parametrize("task", [lsvee.counted, lsvee.stepped])
def test_whole_episodes_follow_the_policy_but_for_their_detour(task):
    problem = lsvee.builtin("diabolical-lock", H=3)
    truth = Truth(problem)
    policy = truth.regressors.policy(truth.f_star)
    played = task(problem).environment(np.random.default_rng(0)).play(policy, {None: 400, Detour(1, 2): 300})
    assert [sum(episodes.values()) for episodes in played.values()] == [400, 300]
    assert {sum(r for _, _, r in steps) for steps in played[None]} == {1}
    assert len({steps[0][0] for steps in played[None]}) == 8
    for steps in played[Detour(1, 2)]:
        assert [a for _, a, _ in steps] == [policy.act(steps[0][0]), 2, policy.act(steps[2][0])]
        assert problem.observations[steps[2][0]].startswith("dead") == (policy.act(steps[1][0]) != 2)


def test_whole_episodes_without_a_model():
    task = lsvee.builtin("bit-lock", N=2, prize=1)
    regressors, environment = task.regressors(), task.environment(np.random.default_rng(0))
    policy = regressors.policy(1)
    played = environment.play(policy, {None: 300, **{Detour(2, a): 5 for a in range(3)}})
    returns = [{sum(r for _, _, r in steps) for steps in episodes} for episodes in played.values()]
    assert (returns[0], sorted(map(sum, returns[1:]))) == ({1}, [0, 0, 1])
    assert all(a == policy.act(x) for steps in played[None] for x, a, _ in steps)
