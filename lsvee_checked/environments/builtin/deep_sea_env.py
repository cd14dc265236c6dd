"""bsuite's DeepSea behind Gymnasium's interface. bsuite's own wrapper is for the older `gym`."""

from __future__ import annotations

from functools import partial
from typing import Any

import gymnasium
import numpy as np
from bsuite.environments.deep_sea import DeepSea
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray


class DeepSeaEnv(gymnasium.Env[NDArray[np.float32], Any]):
    def __init__(self, size: int, mapping_seed: int) -> None:
        self._sea = DeepSea(size, mapping_seed=mapping_seed)  # its `seed` is for wind, which is off
        self.action_space = gymnasium.spaces.Discrete(2)
        self.observation_space = gymnasium.spaces.Box(0, 1, (size, size), np.float32)
        self.spec = EnvSpec("DeepSea", partial(DeepSeaEnv, size, mapping_seed))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        super().reset(seed=seed)
        return self._sea.reset().observation, {}

    def step(self, action: int) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        step = self._sea.step(action)
        return step.observation, step.reward, step.last(), False, {}
