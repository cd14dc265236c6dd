from itertools import product

import pytest

import lsvee_checked as lsvee
from lsvee_contracts.assumptions import check_assumptions
from lsvee_contracts.exact import Q
from lsvee_contracts.regressors import greedy
from lsvee_contracts.truth import Truth
from problems import bandit, corridor

DECOY, TRUE = 0, 1
HALL, VAULT, CELLAR = 0, 1, 2


def test_two_doors_by_hand(two_doors):
    truth = Truth(two_doors)
    assert truth.v_star == [Q(17, 20), Q(17, 20), Q(1, 5)]
    assert truth.f_star == TRUE
    assert [truth.policy_value(f) for f in (DECOY, TRUE)] == [Q(1, 4), Q(17, 20)]
    assert truth.predicted(HALL, (DECOY, TRUE)) == {DECOY: Q(9, 10), TRUE: Q(17, 20)}
    assert truth.risks(HALL, (DECOY, TRUE)) == {DECOY: Q(3, 5), TRUE: 0}
    assert truth.bellman_errors(CELLAR, (DECOY, TRUE)) == {DECOY: Q(13, 20), TRUE: 0}
    assert truth.learned((DECOY, TRUE), lambda eta: Q(3, 10) * eta) == {HALL, VAULT, CELLAR}
    assert truth.learned((DECOY, TRUE), lambda eta: Q(1, 2)) == {VAULT, CELLAR}
    assert [truth.escape_probability(f, {HALL, VAULT}) for f in (DECOY, TRUE)] == [1, 0]


def episodes(problem, act, s=0):
    """Every episode of a policy: its probability, mean return and states."""
    for e in problem.states[s].emissions:
        a = act(e.observation)
        rest = episodes(problem, act, problem.children[s][a]) if problem.children[s] else [(1, 0, ())]
        for chance, total, states in rest:
            yield e.probability * chance, e.mean_reward(a) + total, (s, *states)


@pytest.mark.parametrize("name", ["random", "shared"])
def test_values_agree_with_listing_every_episode_of_every_policy(name):
    problem = lsvee.builtin(name, H=2, K=2, M=2, N=5)
    truth = Truth(problem)
    policies = product(range(2), repeat=len(problem.observations))
    assert truth.v_star[0] == max(
        sum(p * r for p, r, _ in episodes(problem, a.__getitem__)) for a in policies
    )
    for f in range(5):
        listed = list(episodes(problem, lambda x, f=f: greedy(problem.table[x][f])))
        assert truth.policy_value(f) == sum(p * r for p, r, _ in listed)
        assert truth.escape_probability(f, {0, 1}) == sum(p for p, _, states in listed if 2 in states)


def test_ties_go_to_the_first_action():
    assert greedy((Q(0), Q(1), Q(1))) == 1


def two_rewards(first, second):
    def state(x, reward, **more):
        return {x: {"observations": {x: {"probability": 1, "rewards": {"go": reward}}}, **more}}

    levels = [state("a", first, next={"go": "b"}), state("b", second)]
    return lsvee.problem_from_dict({"actions": ["go"], "levels": levels}, exact=True)


@pytest.mark.parametrize(
    ("problem", "id", "witness"),
    [
        (bandit(["-1/9", 1]), "bounded", "action 'a0' can earn -1/9 at observation 'x'"),
        (two_rewards([[0.6, 0.5], [0, 0.5]], 0.5), "bounded", "'go', 'go' can earn 11/10 in one episode"),
        (bandit([1], true=[1], high=["9/8"]), "bounded", "regressor 'high' predicts (9/8)"),
        (bandit([1], true=[1], low=["-1/8"]), "bounded", "regressor 'low' predicts (-1/8)"),
        (bandit([0, 1], far=[1, 0], near=[0, 0.9]), "realizable", "the nearest, 'near', predicts (0, 9/10)"),
        (lsvee.builtin("needle"), "reactive", "Q* is ("),
    ],
)
def test_a_broken_assumption_has_a_witness(problem, id, witness):
    check = check_assumptions(Truth(problem))[f"assumption.{id}"]
    assert not check.holds
    assert witness in check.witness


@pytest.mark.parametrize("problem", [two_rewards(0.5, 0.5), corridor([0, 1]), lsvee.builtin("shared")])
def test_the_assumptions_hold_up_to_their_edges(problem):
    assert all(check.holds for check in check_assumptions(Truth(problem)).values())
