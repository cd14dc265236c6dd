"""The environment of `decoder-lock` without a model."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from lsvee_checked.environments.builtin.bit_lock_env import BitLockEnv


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
