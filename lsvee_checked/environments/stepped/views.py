"""How raw observations and rewards become the learner's."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from lsvee_checked.environments.rounding import allowance, clipped, notify
from lsvee_checked.environments.stepped.interface import as_float
from lsvee_checked.errors import AssumptionError
from lsvee_checked.numerals import read_number
from lsvee_contracts.episodes import Actor
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.protocol import Observation, Path, Policy
from lsvee_contracts.units import UNCHANGED, Units

_OUTSIDE = "the environment is outside the paper's model.\nassumption."

Steps: TypeAlias = list[tuple[Any, int, Q]]
"""One episode as it was played: what the view kept of each observation, the action and the reward."""


class View(ABC):
    """`h` is the number of steps taken, of an episode's `H`."""

    H: int

    @abstractmethod
    def see(self, h: int, observation: Any) -> Any:
        """Keep what a policy acts on. `observation` is None once the episode is over."""

    @abstractmethod
    def reward(self, seen: Any, action: int, reward: Any) -> Q:
        """Convert a reward to the paper's units."""

    @abstractmethod
    def finish(self, steps: Steps) -> Steps:
        """Refuse a whole episode that should not be possible."""

    def recognise(self, h: int, observation: Any) -> Any:
        """As `see`, for a policy that is used after its run."""
        return self.see(h, observation)

    def identify(self, h: int, seen: list[Any]) -> Sequence[Observation]:
        """Turn a batch of what was kept into the learner's observations."""
        return seen

    def actor(self, policy: Policy) -> Actor:
        """Return π_f as a function of the level and what was kept."""
        return lambda h, x: policy.act(x)

    def admit(self, observations: int, outcomes: int) -> None:  # noqa: B027
        """Refuse a sample with too many distinct contents."""

    def admit_path(self, path: Path, lengths: set[int]) -> None:  # noqa: B027
        """Refuse a path that names no state, by how many of its steps the episodes survived."""


class UnmodelledView(View):
    """Holds rewards and returns to [0, 1]."""

    def __init__(self, H: int, units: Units) -> None:
        self.H, self._units = H, units
        self._reward = lru_cache(4096, typed=True)(self._exact_reward)
        self._reward_types: set[type] = {np.float32}
        """A Python float may have been a float32 once."""
        self._noticed = False

    def reward(self, seen: object, action: int, reward: Any) -> Q:
        return self._reward(as_float(reward))

    def finish(self, steps: Steps) -> Steps:
        """Refuse a total above 1. One that only rounding explains is cut off there."""
        if (earned := sum([r for _, _, r in steps], ZERO)) <= ONE:
            return steps
        what = f"the actions {[a for _, a, _ in steps]} earned {float(self._units.restore(earned, self.H))}"
        self._check_range(f"{what} in one episode", earned, ZERO, allowance(self._reward_types, self.H))
        left, trimmed = ONE, list[tuple[Any, int, Q]]()
        for seen, a, r in steps:
            trimmed.append((seen, a, min(r, left)))
            left -= min(r, left)
        return trimmed

    def admit_path(self, path: Path, lengths: set[int]) -> None:
        if len(lengths) > 1:
            raise AssumptionError(
                f"{_OUTSIDE}deterministic: the actions {list(path[: min(lengths) + 1])} end only some "
                "episodes, which only an algorithm that plays whole episodes allows, such as betting."
            )

    def _exact_reward(self, reward: float) -> Q:
        """A reward that is raised to 0 flatters the policy, so the H steps share one allowance for that."""
        units = self._units
        self._reward_types.add(type(reward))
        earned = units.convert(read_number(float(reward), "the environment's reward"))
        slack = allowance(self._reward_types)
        share = min(ONE, max(Q(1, self.H), abs(units.shift) / units.scale))
        what = f"a step earned {float(reward)}" + (
            "" if reward else ", as each does after the episode has ended"
        )
        self._check_range(what, earned, slack * share, slack)
        return clipped(earned)

    def _check_range(self, what: str, value: Q, below: Q, above: Q) -> None:
        """Refuse a `value` that is further outside [0, 1] than rounding explains."""
        if not -below <= value <= 1 + above:
            if self._units != UNCHANGED:
                what += f", which is {float(value):.7g} with rewards {self._units}"
            raise AssumptionError(
                f"{_OUTSIDE}bounded: {what}. Choose shift and scale so that every step's "
                "(r + shift) / scale, every episode's total and every prediction is in [0, 1]."
            )
        if not (ZERO <= value <= ONE or self._noticed):
            self._noticed = True
            notify("a reward, return or prediction within {} outside [0, 1] is taken as 0 or 1", above, [])
