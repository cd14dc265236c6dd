"""Models read from transition tables, and environments stepped against a model."""

from fractions import Fraction

import gymnasium
import numpy as np
import pytest

import lsvee_checked as lsvee

OTHER_MAP = ["SFFF", "FFFF", "FFFF", "FFHG"]


@pytest.mark.parametrize(("horizon", "value"), [(1, 0), (5, 0), (6, 1), (9, 1)])
def test_the_goal_is_six_steps_away(lake, horizon, value):
    result = lsvee.run(lsvee.from_gymnasium(lake(), horizon=horizon))
    assert (result.outcome, result.optimal_value, result.policy_value) == ("held", value, value)


def test_a_candidate_stands_for_its_own_q_star_even_where_the_truth_never_goes(lake):
    model = lsvee.from_gymnasium(lake(), {"other": lake(desc=OTHER_MAP), "real": lake()}, horizon=6)
    rows = dict(zip(model.observations, model.table, strict=True))
    assert rows["2:1"] == ((0, 1, 1, 0), (0, 0, 1, 0))  # only the other map has ice below cell 1
    assert rows["3:over"] == ((0,) * 4,) * 2
    result = lsvee.run(lsvee.stepped(lake(), model=model), schedule="adaptive", epsilon=0.3)
    assert (result.survivors, result.policy_value) == (("real",), 1)


def test_a_function_is_tabulated_by_level_and_state(lake):
    def mine(h, states):
        return np.outer(states + h, [1, 0, 0, 0]) / 100

    model = lsvee.from_gymnasium(lake(), {"mine": mine}, horizon=3)
    assert str(model.table[model.observations.index("3:8")][0][0]) == "1/10"
    with pytest.raises(lsvee.AssumptionError, match=r"assumption\.realizable"):
        lsvee.run(model)


def test_cliff_walking_once_rescaled():
    env, units = gymnasium.make("CliffWalking-v1"), {"shift": 100, "scale": 1500}
    with pytest.raises(lsvee.AssumptionError, match="can earn -1"):
        lsvee.run(lsvee.from_gymnasium(env, horizon=15))
    model = lsvee.from_gymnasium(env, {"itself": env}, horizon=15, **units)
    result = lsvee.run(lsvee.stepped(env, model=model, **units), schedule="adaptive", epsilon=0.5)
    assert result.policy_value * 1500 - 15 * 100 == -13
    assert result.certificate[0] < Fraction(1487, 1500) < result.certificate[1] == 1
    with pytest.raises(lsvee.UsageError, match="same shift and scale"):
        lsvee.run(lsvee.stepped(env, model=model), schedule="adaptive")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("horizon", [6, 7])
def test_a_slippery_lake_is_refused_with_its_transition(lake, horizon):
    witness = (
        r"action '0' in state '0' of level 1 leads to '0' \(probability 2/3\) or '4' \(probability 1/3\)"
    )
    with pytest.raises(lsvee.AssumptionError, match=f"assumption.deterministic: .*{witness}"):
        lsvee.run(lsvee.from_gymnasium(lake(is_slippery=True), horizon=horizon))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"is_slippery": True}, "'1:0' leads to '2:0' with probability 2/3, where the model has 1"),
        ({"desc": ["SFFF", "HFFF", "FFFF", "FFFG"]}, "after 1 steps it shows '2:over'"),
        ({"reward_schedule": (0.5, 0, 0)}, "earned r = 0.5, and the model's nearest reward there is 1"),
    ],
)
def test_an_environment_that_departs_from_its_model_is_caught(lake, options, message):
    model = lsvee.from_gymnasium(lake(), horizon=6)
    with pytest.raises(lsvee.UsageError, match=f"does not describe the environment: .*{message}"):
        lsvee.stepped(lake(**options), model=model)
    task = lsvee.stepped(env := lake(), model=model)
    env.unwrapped.P = lake(**options).unwrapped.P
    with pytest.raises(lsvee.UsageError, match="does not describe the environment"):
        lsvee.run(task, schedule="adaptive")


def test_rewards_that_are_one_float_stay_apart():
    rewards = {"a": "1/3", "b": 1 / 3}
    levels = [{"s": {"observations": {"x": {"probability": 1, "rewards": rewards}}}}]
    task = lsvee.stepped(lsvee.problem_from_dict({"actions": ["a", "b"], "levels": levels}))
    sample = task.environment(np.random.default_rng(0)).explore((), 50, [1, 1])
    assert {(a, str(r)) for _, a, r in sample} == {(0, "1/3"), (1, "3333333333333333/10000000000000000")}


def test_what_cannot_be_imported(lake):
    with pytest.raises(lsvee.UsageError, match=r"CartPole-v1 has no `unwrapped\.P`"):
        lsvee.from_gymnasium(gymnasium.make("CartPole-v1"), horizon=3)
    with pytest.raises(lsvee.UsageError, match="truncates after 100 steps"):
        lsvee.from_gymnasium(lake(), horizon=101)
    with pytest.raises(lsvee.UsageError, match="candidate 'big' must have the same states"):
        lsvee.from_gymnasium(lake(), {"big": lake(map_name="8x8")}, horizon=3)
    with pytest.raises(lsvee.UsageError, match="the model has 3 actions and the environment 4"):
        lsvee.stepped(lake(), model=lsvee.builtin("lock"))
