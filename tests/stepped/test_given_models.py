"""A model that the user gives is held to the environment."""

import random

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import TransformReward

import lsvee_checked as lsvee
from lsvee_checked.environments.stepped import agreement, frequencies
from lsvee_checked.environments.stepped.frequencies import Frequencies, Law, ModelMismatch, Trial
from lsvee_checked.reports import text
from lsvee_contracts.exact import Q

pytestmark = pytest.mark.filterwarnings("error::lsvee_checked.Notice")


class Arms(gymnasium.Env):
    action_space, observation_space = gymnasium.spaces.Discrete(2), gymnasium.spaces.Discrete(1)

    def __init__(self, chances=(0.5, 0.2)):
        self.chances = chances

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 0, float(self.np_random.random() < self.chances[action]), True, False, {}


def arms_against_their_model(env):
    rewards = {"a": [[1, "1/2"], [0, "1/2"]], "b": [[1, "1/5"], [0, "4/5"]]}
    levels = [{"s": {"observations": {"1:0": {"probability": 1, "rewards": rewards}}}}]
    return lsvee.stepped(env, model=lsvee.problem_from_dict({"actions": ["a", "b"], "levels": levels}))


@pytest.mark.parametrize("rate", [0.6, 0.334])
def test_a_table_is_compared_exactly(lake, rate):
    model = lsvee.from_gymnasium(lake(is_slippery=True), horizon=10)
    with pytest.raises(lsvee.UsageError, match=r"by its table, .* where the model has 2/3"):
        lsvee.stepped(lake(is_slippery=True, success_rate=rate), model=model)


def test_the_starts_of_a_table_are_compared(lake):
    model, env = lsvee.from_gymnasium(lake(desc=["SS", "FG"]), horizon=2), lake(desc=["SS", "FG"])
    env.unwrapped.initial_state_distrib = np.array([0.4, 0.6, 0, 0])
    with pytest.raises(lsvee.UsageError, match="episodes begin at '1:0' with probability 2/5"):
        lsvee.stepped(env, model=model)


def test_behind_a_wrapper_the_steps_decide_and_not_the_table(lake, monkeypatch):
    monkeypatch.setattr(agreement, "EPISODES", 600)

    def halved(**options):
        return TransformReward(lake(is_slippery=True, desc=["SF", "FG"], **options), lambda r: r / 2)

    model = lsvee.from_gymnasium(halved(reward_schedule=(0.5, 0, 0)).env, horizon=4)
    assert lsvee.stepped(halved(), model=model).rests_on_model
    with pytest.raises(lsvee.UsageError, match="tries, where the model has"):
        lsvee.stepped(halved(success_rate=0.6), model=model)


def test_an_arm_that_a_run_would_never_pull_is_tested():
    with pytest.raises(lsvee.UsageError, match=r"action 'b' .* tries, where the model has"):
        arms_against_their_model(Arms((0.5, 0.95)))


def test_a_run_says_what_it_rests_on_and_its_own_episodes_can_refute_that():
    task = arms_against_their_model(env := Arms())
    result = lsvee.run(task, schedule="betting", strict=True)
    assert result.to_dict()["rests_on_model"]
    assert ["following its model: tested, not proved" in line for line in text.caveats(result)] == [True]
    assert not text.caveats(lsvee.run(lsvee.stepped(task.model), schedule="betting"))
    env.chances = (0.05, 0.2)
    with pytest.raises(lsvee.UsageError, match=r"action 'a' .* tries, where the model has 1/2"):
        task.environment(np.random.default_rng(0)).play(task.regressors().policy(0), {None: 200})


def test_a_hidden_state_may_tie_the_steps_of_an_episode_if_the_model_says_so(monkeypatch):
    monkeypatch.setattr(agreement, "EPISODES", 600)

    def two_coins(then):
        def state(h, pays, **moves):
            return {"observations": {f"x{h}": {"probability": 1, "rewards": {"go": pays}}}, **moves}

        first = {s: state(1, pays, next={"go": then(s)}) for s, pays in (("rich", 0.5), ("poor", 0))}
        levels = [first, {"rich": state(2, 0.5), "poor": state(2, 0)}]
        return lsvee.problem_from_dict({"actions": ["go"], "start": either, "levels": levels})

    either = [["rich", 0.5], ["poor", 0.5]]
    tied, loose = two_coins(lambda s: s), two_coins(lambda s: either)

    def against(real, model):
        return lsvee.stepped(lsvee.as_gymnasium(real), model=model, label=lambda h, x: real.observations[x])

    assert against(tied, tied).model is tied and against(loose, loose).model is loose
    with pytest.raises(lsvee.UsageError, match=r"after .* tries, where the model has 1/2"):
        against(tied, loose)
    with pytest.raises(lsvee.UsageError, match="which the episode so far rules out"):
        against(loose, tied)


def test_true_laws_are_refused_no_more_often_than_the_level(monkeypatch):
    monkeypatch.setattr(frequencies, "LEVEL", 0.2)
    law, rng = Law({0: Q(1, 4), 1: Q(3, 4)}, str), random.Random(0)

    def refused(chance):
        test = Frequencies()
        try:
            for _ in range(60):
                test.episode(Trial(h % 2, "it gave", h, law, int(rng.random() < chance)) for h in range(3))
            test.finish()
        except ModelMismatch:
            return True
        return False

    assert sum(refused(0.75) for _ in range(100)) <= 20
    assert all(refused(0.45) for _ in range(20))
