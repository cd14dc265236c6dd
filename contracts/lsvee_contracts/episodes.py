"""Whole episodes and single transitions. Moves may be random."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple, TypeAlias

from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Observation

Step: TypeAlias = tuple[Observation, int, Q]
"""(x, a, r). The reward is drawn together with the move to the next step's observation."""

Episode: TypeAlias = tuple[Step, ...]
"""Exactly H steps. After the environment has ended, they show its observation for that."""

EpisodeCounts: TypeAlias = Mapping[Episode, int]
"""How often each episode was played. Equal observations have equal rows in `Regressors.rows`."""

Transition: TypeAlias = tuple[Observation, int, Q, Observation | None]
"""(x, a, r, x′). There is no x′ after the last level."""

Actor: TypeAlias = Callable[[int, Any], int]
"""Any policy: from the level, which counts from 0, and an observation to an action."""


class _Ending(Enum):
    OVER = "over"


OVER = _Ending.OVER
"""What an ended episode shows, where observations are latent states."""


class Decoders(NamedTuple):
    """Maps from observations to latent states.

    `decode(x)[d]` is decoder d's state. `decode(x)` is None once the episode has ended, and each step then
    earns the shift alone. One decoder gives at most `states` others on a level, if that is known, and
    at most that many in all if there are several decoders. `by_level()` names those that are seen to use the
    level, and so may name a state differently on each.
    """

    names: tuple[str, ...]
    states: int | None
    decode: Callable[[Any], Sequence[Hashable] | None]
    by_level: Callable[[], Sequence[str]] = tuple


class TablePolicy(NamedTuple):
    """An `Actor` that can be saved. `levels[h]` has a decoder's index, and the action at each of its states.

    It takes action 0 at a state that the table lacks, and once the episode has ended.
    """

    decoders: Decoders
    levels: Sequence[tuple[int, Mapping[Hashable, int]]]

    def __call__(self, h: int, x: Any) -> int:
        (d, table), states = self.levels[h], self.decoders.decode(x)
        return 0 if states is None else table.get(states[d], 0)


class Detour(NamedTuple):
    """Take `action` at `level`, from 0, whatever is seen there. Follow the policy before and after."""

    level: int
    action: int
