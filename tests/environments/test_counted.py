from collections import Counter

import numpy as np
import pytest
from scipy import stats

import lsvee_checked as lsvee
from lsvee_checked.environments.counted import CountedEnvironment
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Policy
from lsvee_contracts.truth import Truth


def test_huge_samples_sit_at_their_means():
    problem, n = lsvee.builtin("shared", N=4), 10**22
    environment, truth = CountedEnvironment(problem, np.random.default_rng(0)), Truth(problem)
    for f in range(4):
        mean = environment.rollout(truth.regressors.policy(f), n, 0).total / n
        assert abs(mean - truth.policy_value(f)) < Q(1, 10**10)
    sample = environment.explore((1,), n, [3, 1])
    for e in problem.states[problem.state_at((1,))].emissions:
        for reward, chance in e.rewards[1]:
            assert abs(Q(sample[e.observation, 1, reward], n) - e.probability * chance / 4) < Q(1, 10**10)


def test_kept_paths_are_episodes_of_the_very_sample():
    """Action 1 at the root is the only one that pays, so the paths tell the return."""
    top = {x: {"probability": p, "rewards": {"1": 1}} for x, p in (("u", "2/3"), ("v", "1/3"))}
    end = {x: {"probability": p} for x, p in (("w", "1/4"), ("z", "3/4"))}
    levels = [
        {"top": {"next": dict.fromkeys("01", "end"), "observations": top}},
        {"end": {"observations": end}},
    ]
    problem = lsvee.problem_from_dict({"actions": ["0", "1"], "levels": levels})
    environment, firsts = CountedEnvironment(problem, np.random.default_rng(0)), Counter()
    for _ in range(2000):
        total, paths = environment.rollout(Policy(0, lambda x: x % 2), 5, 5)
        assert total == sum(path[0] for path in paths())
        firsts[paths()[0]] += 1
    expected = np.array([2, 6, 1, 3]) * 2000 / 12
    assert stats.chisquare([firsts[path] for path in sorted(firsts)], expected).pvalue > 1e-4


@pytest.mark.parametrize("name", ["lock", "random", "shared"])
def test_a_saved_problem_runs_as_the_original(name, tmp_path):
    problem = lsvee.builtin(name, H=3, K=2, N=6, seed=4)
    lsvee.save_problem(problem, tmp_path / "p.json")
    runs = [
        lsvee.run(p, schedule="tight").to_dict() for p in (problem, lsvee.load_problem(tmp_path / "p.json"))
    ]
    assert runs[0] == runs[1]


def test_the_locks_decoys_are_as_optimistic_as_the_truth():
    truth = Truth(lsvee.builtin("lock", H=4, K=3, N=9))
    assert set(truth.predicted(0, tuple(range(9))).values()) == {Q(9, 10)}
    assert [truth.policy_value(f) for f in range(9)] == [0] * 8 + [Q(9, 10)]


def test_shared_states_share_an_observation():
    truth = Truth(lsvee.builtin("shared"))
    assert set(truth.support[1]) & set(truth.support[2])


def test_a_problem_from_float_arrays():
    rng = np.random.default_rng(0)
    emissions = [rng.dirichlet([1] * 3, size=2) for _ in range(3)]
    emissions = [
        np.kron(np.eye(2), np.ones(3)) * np.tile(e, 2) for e in emissions
    ]  # no observation is shared
    with pytest.warns(lsvee.Notice, match="rescaled"):
        problem = lsvee.problem_from_arrays(
            rng.integers(2, size=(2, 2, 2)), emissions, rng.random((3, 2, 6, 2)) / 3
        )
    result = lsvee.run(lsvee.with_decoys(problem, 15))
    assert (result.outcome, result.epsilon_optimal, result.shape) == ("held", True, (3, 2, 2, 16))


def test_arrays_of_the_wrong_shape_are_refused():
    with pytest.raises(lsvee.UsageError, match=r"rewards\[0\] must have shape \(1, 2, 3\)"):
        lsvee.problem_from_arrays([], [[[0.5, 0.5]]], [[[[0, 0, 0]]]])
