import gymnasium
import numpy as np
import pytest

from lsvee_checked.environments.stepped import lazy


class Corridor(gymnasium.Env):
    """Action 1 walks on and action 0 quits. `rewards[h][a]` is earned. It shows only noise, in one buffer."""

    def __init__(self, rewards=((0.25, 0), (0, 0), (0, 1)), first_action=0, log=None):
        self.rewards, self.first_action, self.log = rewards, first_action, [] if log is None else log
        self.action_space = gymnasium.spaces.Discrete(2, start=first_action)
        self.observation_space = gymnasium.spaces.Box(0, 1, (3,), float)
        self.buffer, self.over = np.zeros(3), True

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.log.append(("reset", seed))
        self.h, self.over = 0, False
        return self.np_random.random(out=self.buffer), {}

    def step(self, action):
        assert not self.over and self.action_space.contains(action)
        a = action - self.first_action
        reward = self.rewards[self.h][a]
        self.h += 1
        self.over = a == 0 or self.h == len(self.rewards)
        return self.np_random.random(out=self.buffer), reward, self.over, False, {}

    def close(self):
        self.log.append(("close", None))


@pytest.fixture
def corridor():
    return Corridor


@pytest.fixture
def no_spot_tests(monkeypatch):
    """For counting a function's calls, without those that test whether it reads its whole batch."""
    monkeypatch.setattr(lazy, "_reads_its_batch", lambda *_: False)


@pytest.fixture
def by_level():
    """A regressor that ignores what it sees, and predicts `rows[h]`."""
    return lambda *rows: lambda h, seen: np.tile(rows[h], (len(seen), 1))


@pytest.fixture
def guesses(by_level):
    """For the default corridor. They differ by level alone, and the decoy comes first."""
    return {"decoy": by_level((0.25, 1), (0, 1), (1, 0)), "true": by_level((0.25, 1), (0, 1), (0, 1))}


@pytest.fixture
def lake():
    return lambda **options: gymnasium.make("FrozenLake-v1", **{"is_slippery": False, **options})
