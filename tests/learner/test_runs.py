"""Whole runs, under each schedule."""

from collections import Counter
from fractions import Fraction

import pytest

import lsvee_checked as lsvee
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Rollouts
from problems import bandit, corridor

SCHEDULES = ["paper", "tight", "adaptive"]
LOCK = lsvee.builtin("lock", H=3, K=2, N=8)
PROBLEMS = {
    "lock": LOCK,
    "random": lsvee.builtin("random", H=3, K=3, N=8),
    "shared": lsvee.builtin("shared", N=8),
    "H = K = N = 1": bandit(["1/3"]),
    "K = 1": lsvee.builtin("random", K=1, N=4),
    "N = 1": lsvee.builtin("lock", N=1),
    "ties": bandit([1, 1, 0], wrong=[0, 0, 1], true=[1, 1, 0]),
    "duplicates": bandit([0, 1], a=[1, 0], b=[1, 0], true=[0, 1], again=[0, 1]),
    "nothing to earn": corridor([0, 0]),
}


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("name", PROBLEMS)
def test_the_policy_is_near_optimal_and_contracts_change_no_decision(name, schedule):
    checked = lsvee.run(PROBLEMS[name], schedule=schedule, seed=3)
    assert (checked.outcome, checked.epsilon_optimal, checked.unchecked) == ("held", True, ())
    bare = lsvee.run(PROBLEMS[name], schedule=schedule, seed=3, contracts=False)
    assert bare.outcome == "unchecked"
    for field in ("regressor", "survivors", "episodes", "iterations", "calls"):
        assert getattr(bare, field) == getattr(checked, field)


def test_two_doors(two_doors):
    result = lsvee.run(two_doors)
    assert (result.regressor, result.survivors) == ("true", ("true",))
    assert result.optimal_value == result.policy_value == Fraction(17, 20)


def test_a_thousand_levels():
    result = lsvee.run(lsvee.builtin("random", H=1000, K=1, M=1, N=2, X=1, seed=1))
    assert (result.outcome, result.epsilon_optimal) == ("held", True)
    assert result.sample_sizes["n_train"] > 2**63


def test_recursion_a_thousand_levels_deep():
    def level(h):
        more = {"next": {"go": "s"}} if h < 999 else {}
        return {"s": {"observations": {f"x{h}": {"probability": 1}}, **more}}

    regressors = {name: {f"x{h}": [v] for h in range(1000)} for name, v in (("high", 1), ("true", 0))}
    levels = [level(h) for h in range(1000)]
    result = lsvee.run(
        lsvee.problem_from_dict({"actions": ["go"], "levels": levels, "regressors": regressors})
    )
    assert (result.outcome, result.regressor, result.calls["td_elim"]) == ("held", "true", 1000)


def no_reward(draw, fair):
    return Rollouts(Q(0), fair.paths) if draw.kind == "rollout" else None


def calls_of(problem, **options):
    calls = []
    return lsvee.run(problem, on_call=calls.append, **options), calls


def test_the_paper_trains_every_prefix_of_every_path_again():
    result, calls = calls_of(LOCK)
    assert result.iterations > 1
    assert result.calls["td_elim"] == 1 + (result.iterations - 1) * result.sample_sizes["n2"] * 2
    counted = Counter(call.subroutine for call in calls)
    assert result.calls == {name: counted[name] for name in ("td_elim", "consensus")}
    assert result.episodes == calls[-1].episodes


def test_tight_trains_a_prefix_once():
    result, calls = calls_of(lsvee.builtin("lock", H=5, K=2, N=32), schedule="tight")
    paths = [call.path for call in calls if call.subroutine == "td_elim"]
    assert result.iterations > 2
    assert len(paths) == len(set(paths))


def test_budgets_are_exact():
    result = lsvee.run(LOCK, schedule="tight")
    episodes, calls = result.episodes, result.calls["td_elim"]
    assert lsvee.run(LOCK, schedule="tight", max_episodes=episodes).episodes == episodes
    with pytest.raises(lsvee.BudgetError, match=f"at least {episodes:,} episodes"):
        lsvee.run(LOCK, schedule="tight", max_episodes=episodes - 1)
    assert lsvee.run(LOCK, schedule="tight", max_calls=calls + 2).calls == result.calls
    with pytest.raises(lsvee.BudgetError, match="calls of TD-ELIM"):
        lsvee.run(LOCK, schedule="tight", max_calls=calls - 1)


def test_the_calls_of_a_failed_test_are_refused_before_they_are_made():
    problem = lsvee.builtin("lock", H=4, K=2, N=8)
    calls = 1 + 3 * lsvee.run(problem, sample_scale="1/50", contracts=False).sample_sizes["n2"]
    session = lsvee.Session(problem, sample_scale="1/50", max_calls=calls - 1)
    with pytest.raises(lsvee.BudgetError, match=f"needs {calls} calls"):
        session.lsvee()
    assert session.result().calls["td_elim"] == 1


@pytest.mark.parametrize("H", [1, 2])
def test_a_failed_test_is_charged_a_call_a_path_on_short_problems(H):
    task = lsvee.counted(lsvee.builtin("lock", H=H, N=1), no_reward)
    paths = lsvee.run(task, epsilon=0.5).sample_sizes["n2"]
    with pytest.raises(lsvee.BudgetError, match=f"needs {1 + paths} calls"):
        lsvee.run(task, epsilon=0.5, max_calls=paths)


def test_the_limit_on_calls_holds_inside_a_search(two_doors):
    assert lsvee.run(two_doors, max_calls=2).calls["td_elim"] == 2
    with pytest.raises(lsvee.BudgetError, match="needs 2 calls"):
        lsvee.run(two_doors, max_calls=1)


def test_each_exploration_has_a_cap_of_its_own():
    session = lsvee.Session(lsvee.counted(lsvee.builtin("lock", H=3, N=1), no_reward), epsilon=0.9)
    for done in (6, 12):
        with pytest.raises(lsvee.Stopped, match="more than the 6 iterations"):
            session.explore_on_demand("9/10")
        assert session.result().iterations == done


def test_a_tiny_epsilon_is_refused_and_does_not_hang():
    with pytest.raises(lsvee.BudgetError):
        lsvee.run(LOCK, epsilon="1e-30")


def test_a_policy_that_never_passes_ends_at_the_cap():
    task = lsvee.counted(corridor([1, 1]), no_reward)
    result = lsvee.run(task, epsilon=0.5)
    assert (result.outcome, result.iterations, result.regressor) == ("excused", 2, "true")
    assert result.stopped == "explore_on_demand needed more than the 2 iterations that the proof allows"
