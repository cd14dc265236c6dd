"""Whole episodes, which is all that `betting` asks of an environment. Moves may be random."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, Protocol, TypeAlias

from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Observation, Policy

Step: TypeAlias = tuple[Observation, int, Q]
"""(x, a, r). The reward is drawn together with the move to the next step's observation."""

Episode: TypeAlias = tuple[Step, ...]
"""Exactly H steps. After the environment has ended, they show its observation for that."""

EpisodeCounts: TypeAlias = Mapping[Episode, int]
"""How often each episode was played. Equal observations have equal rows in `Regressors.rows`."""


class Detour(NamedTuple):
    """Take `action` at `level`, from 0, whatever is seen there. Follow the policy before and after."""

    level: int
    action: int


class Episodic(Protocol):
    def play(
        self, policy: Policy, counts: Mapping[Detour | None, int]
    ) -> Mapping[Detour | None, EpisodeCounts]:
        """`counts[d]` new, independent episodes with each detour d; with None, of `policy` alone."""
