"""Environments and regressors as people write them: odd seeding, shared state, rounding, odd spaces."""

import sys
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import lsvee_checked as lsvee
from lsvee_contracts.episodes import Detour


def rows(*values):
    return lambda h, x: np.tile(np.float32(values), (len(x), 1))


GUESSES = {"sure": rows(0, 1), "true": rows(0.2, 0.7)}


class Arms(gymnasium.Env):
    action_space, observation_space = spaces.Discrete(2), spaces.Discrete(1)
    shown = 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.shown, {}

    def step(self, action):
        chance = (0.2, 0.7)[action - int(self.action_space.start)]
        return self.shown, float(self.np_random.random() < chance), True, False, {}


def bet(env, regressors, seed=0, **keywords):
    task = lsvee.stepped(env, regressors, horizon=1, width=1, **keywords)
    return lsvee.run(task, schedule="betting", seed=seed, assume=["realizable"])


class DefaultSeed(Arms):
    def reset(self, seed=0, options=None):
        return super().reset(seed=seed)


class LastSeed(Arms):
    def reset(self, *, seed=None, options=None):
        self.last = self.last if seed is None else seed
        return super().reset(seed=self.last)


class DropsSeed(gymnasium.Wrapper):
    def reset(self, **arguments):
        return self.env.reset()


@pytest.mark.filterwarnings("error::lsvee_checked.Notice")
@pytest.mark.parametrize("make", [DefaultSeed, LastSeed, lambda: DropsSeed(Arms())])
def test_odd_seeding_gives_a_true_certificate_that_the_seed_fixes(make):
    first, other, again = (bet(make, GUESSES, seed).certificate for seed in (0, 1, 0))
    assert first == again != other
    assert first[0] <= 0.7 <= first[1] and other[0] <= 0.7 <= other[1]


def test_a_generator_that_no_seed_governs_gets_a_notice():
    class Own(Arms):
        generator = np.random.default_rng(3)

        def step(self, action):
            return 0, float(self.generator.random() < 0.5), True, False, {}

    with pytest.warns(lsvee.Notice, match="a run's seed does not fix its episodes"):
        lsvee.stepped(Own, horizon=1)


def test_copies_that_would_share_a_simulator_run_as_one_instance():
    class Shared(Arms):
        observation_space, connected = spaces.Discrete(2), True

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            Shared.side = int(self.np_random.integers(2))
            return Shared.side, {}

        def step(self, action):
            assert Shared.connected
            return 0, float(action == Shared.side), True, False, {}

        def close(self):
            Shared.connected = False

    guesses = {"left": rows(0.5, 0.4), "true": lambda h, x: np.eye(2)[x]}
    made, given = bet(Shared, guesses), bet(Shared(), guesses)
    assert made.to_dict() == given.to_dict()
    assert (made.regressor, made.certificate[1]) == ("true", 1)


class Generous(Arms):
    shown = np.zeros(1)

    def step(self, action):
        return self.shown, 1.0, True, False, {}


def by_batch_size(h, x):
    """Its rounding breaks a tie one way alone, and the other way in a batch."""
    return np.tile((1 - 1e-9, 1) if len(x) == 1 else (1, 1 - 1e-9), (len(x), 1))


@pytest.mark.filterwarnings("ignore:.*taken as 0 or 1")
@pytest.mark.parametrize("regressor", [rows(1, 1.0000001), rows(-1e-17, 0), by_batch_size])
def test_a_policy_acts_on_the_row_that_is_checked(regressor):
    task = lsvee.stepped(Generous, {"f": regressor}, horizon=1)
    regressors = task.regressors()
    played = task.environment(np.random.default_rng(0)).play(regressors.policy(0), {None: 9})[None]
    (((x, a, _),),) = played
    row = regressors.predict(x)[0]
    assert a == row.index(max(row))


def test_each_regressor_is_evaluated_once_at_each_observation(corridor, no_spot_tests):
    evaluated = Counter()

    def counting(name):
        def regressor(h, seen):
            evaluated.update((name, row.tobytes()) for row in seen)
            return np.tile((0, 1), (len(seen), 1))

        return regressor

    task = lsvee.stepped(corridor, {name: counting(name) for name in "fg"}, horizon=3)
    task.environment(np.random.default_rng(0)).play(task.regressors().policy(0), {None: 5, Detour(1, 1): 5})
    assert Counter(evaluated.values()) == {1: 2 * 3 * 10}


def test_observations_that_are_dicts_come_with_fields():
    class Grid(Arms):
        shown = {"image": np.ones((7, 7, 3), np.uint8), "direction": 2, "mission": "go"}  # noqa: RUF012

    def true(h, x):
        assert x["image"].shape == (len(x), 7, 7, 3) and set(x["mission"]) == {"go"}
        return np.outer(x["direction"], [0.1, 0.35])

    assert bet(Grid, {"sure": rows(1, 0), "true": true}).regressor == "true"


def test_actions_at_the_top_of_a_narrow_integer():
    class Narrow(Arms):
        action_space = spaces.Discrete(2, start=126, dtype=np.int8)

    assert bet(Narrow, GUESSES).certificate == bet(Arms, GUESSES).certificate


@pytest.mark.parametrize("method", ["reset", "step"])
@pytest.mark.parametrize("fault", [lambda: sys.exit(0), lambda: 1 / 0])
def test_an_environment_that_raises_or_exits_is_named(method, fault):
    task = lsvee.stepped(env := Arms(), GUESSES, horizon=1, width=1)
    setattr(env, method, lambda *arguments, **keywords: fault())
    with pytest.raises(lsvee.UsageError, match=f"the environment's `{method}` raised"):
        lsvee.run(task, schedule="betting")


def test_small_costs_are_not_taken_for_rounding(corridor, by_level):
    """Over 1,000 steps they would add up to 0.1. A regressor's narrow floats excuse no reward either."""
    coarse = {"walk": by_level(*[np.float16([0, 1])] * 1000)}
    task = lsvee.stepped(corridor([(0, -1e-4)] * 1000), coarse, horizon=1000)
    with pytest.raises(lsvee.AssumptionError, match=r"a step earned -0\.0001"):
        task.environment(np.random.default_rng(0)).rollout(task.regressors().policy(0), 1, 0)
