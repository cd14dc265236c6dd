"""The environments of `bit-lock`, and of `decoder-lock` without a model."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from lsvee_contracts.protocol import Path


class BitLockEnv(gymnasium.Env[NDArray[np.int8], Any]):
    """After h steps, entry 2h of an observation says open and entry 2h + 1 jammed. The last d are noise."""

    def __init__(self, code: Path, K: int, d: int, prize: float) -> None:
        self._code, self._prize, self._size = code, prize, 2 * len(code) + d
        self.action_space = gymnasium.spaces.Discrete(K)
        self.observation_space = gymnasium.spaces.MultiBinary(self._size)
        self.spec = EnvSpec("BitLock", partial(BitLockEnv, code, K, d, prize))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int8], dict[str, Any]]:
        super().reset(seed=seed)
        self._h, self._jammed = 0, False
        return self._observation(), {}

    def step(self, action: int) -> tuple[NDArray[np.int8], float, bool, bool, dict[str, Any]]:
        self._jammed |= bool(action != self._code[self._h])
        self._h += 1
        over = self._h == len(self._code)
        won = over and not self._jammed and self.np_random.random() < self._prize
        return self._observation(), float(won), over, False, {}

    def _observation(self) -> NDArray[np.int8]:
        observation = (self.np_random.random(self._size) < 0.5).view(np.int8)
        observation[: 2 * len(self._code)] = 0
        if self._h < len(self._code):
            observation[2 * self._h + self._jammed] = 1
        return observation


class DecoderLockEnv(BitLockEnv):
    """After h steps, the parity of the bits `secrets[h]` says whether the lock is jammed."""

    def __init__(self, code: Sequence[int], K: int, secrets: list[NDArray[np.bool_]], prize: float) -> None:
        super().__init__(tuple(code), K, 0, prize)
        self._secrets = secrets
        self.observation_space = gymnasium.spaces.MultiBinary(len(secrets[0]))
        self.spec = EnvSpec("DecoderLock", partial(DecoderLockEnv, code, K, secrets, prize))

    def _observation(self) -> Any:
        bits = self.np_random.random(len(self._secrets[0])) < 0.5
        if self._h < len(self._secrets):
            secret = self._secrets[self._h]
            bits[secret.argmax()] ^= np.count_nonzero(bits & secret) % 2 != self._jammed
        return bits.view(np.int8)
