import gymnasium
import pytest

import lsvee_checked as lsvee


class Reseeded(gymnasium.Env):
    """Every reset has the same seed. It draws its prize then, and if `noisy` a coin at each step too."""

    action_space, observation_space = gymnasium.spaces.Discrete(2), gymnasium.spaces.Discrete(1)

    def __init__(self, noisy):
        self.noisy = noisy

    def reset(self, *, seed=None, options=None):
        super().reset(seed=3)
        self.prize = int(self.np_random.integers(2))
        return 0, {}

    def step(self, action):
        lucky = self.np_random.random() < 0.1 if self.noisy else True
        return 0, float(lucky and action == self.prize), True, False, {}


def test_a_constant_seed_may_fix_a_layout_but_not_the_noise():
    assert lsvee.stepped(Reseeded(noisy=False), horizon=1).shape.K == 2
    with pytest.raises(lsvee.UsageError, match="seeds itself alike at every reset"):
        lsvee.stepped(Reseeded(noisy=True), horizon=1)
