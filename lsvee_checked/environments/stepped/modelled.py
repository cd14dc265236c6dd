"""An environment seen through its exact model, so that every claim can be checked."""

from __future__ import annotations

from collections import defaultdict
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from lsvee_checked.environments.rounding import DUST, allowance, notify
from lsvee_checked.environments.stepped.expected import Expected
from lsvee_checked.environments.stepped.frequencies import Departure, Frequencies
from lsvee_checked.environments.stepped.interface import Label, as_float
from lsvee_checked.environments.stepped.replay import Actor, Steps
from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_number
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.model import Emission, Problem
from lsvee_contracts.protocol import Path, Policy
from lsvee_contracts.units import Units


def mismatch(how: str) -> UsageError:
    return UsageError(f"the model does not describe the environment: {how}")


def _certain(model: Problem) -> bool:
    """Whether nothing is left to chance."""
    return model.deterministic and all(
        len(state.emissions) == 1 and all(len(law) == 1 for law in state.emissions[0].rewards)
        for state in model.states
    )


class ModelledView:
    """A sight is a position in the model's observations. Floats become the model's own rewards.

    Unless the environment was `made_from` the model, the frequencies of whole episodes are held to it.
    """

    copies = 1  # a policy is a look-up, which gains nothing from a batch

    def __init__(self, model: Problem, label: Label, units: Units, made_from: bool = False) -> None:
        self._model, self._label, self._units = model, label, units
        self._positions: dict[tuple[int, str], int] = {}
        self._emitters: dict[int, dict[int, Emission]] = defaultdict(dict)
        """For each observation, the states that can show it."""
        for s, state in enumerate(model.states):
            for e in state.emissions:
                self._positions[state.level, model.observations[e.observation]] = e.observation
                self._emitters[e.observation][s] = e
        self._reward = lru_cache(65_536, typed=True)(self._nearest_reward)
        self._rounding = DUST
        """The largest allowance that a reward has needed."""
        self._check = lru_cache(65_536)(self._check_move)
        self.expected = Expected(model, self._emitters)
        self._frequencies = None if made_from or _certain(model) else Frequencies("the model")

    def see(self, h: int, observation: Any) -> int:
        name = self._label(h, observation)
        if (x := self._positions.get((h, name))) is None:
            known = next(other for level, other in self._positions if level == h)
            raise mismatch(
                f"after {h} steps it shows {name!r:.80}, and level {h + 1} of the model has only others, "
                f"such as {known!r}. `label` sets the names"
            )
        return x

    def identify(self, h: int, sights: list[int]) -> list[int]:
        return sights

    def actor(self, policy: Policy) -> Actor:
        choose = cache(policy.act)
        return lambda h, sights: [choose(sights[0])]

    def reward(self, sight: int, action: int, reward: Any) -> Q:
        return self._reward(sight, action, as_float(reward))

    def total(self, steps: Steps) -> Q:
        """The monitor may see only the total, so the moves are held to the model here."""
        earned = steps[-1][2]
        for step, (after, _, _) in pairwise(steps):
            self._check(step, after)
            earned += step[2]
        if self._frequencies:
            try:
                self._frequencies.episode(self.expected.draws(steps))
            except Departure as departure:
                raise mismatch(str(departure)) from None
        return earned

    def admit(self, path: Path, observations: int, outcomes: int, lengths: set[int]) -> None:
        """The model bounds a sample's size, and its assumptions were checked before the run."""

    def _check_move(self, step: tuple[int, int, Q], after: int) -> None:
        x, a, reward = step
        possible = {
            r
            for s, e in self._emitters[x].items()
            for r, target, _ in self._model.states[s].outcomes(e, a)
            if target in self._emitters[after]
        }
        # Two rewards may be one float, and then either may have been meant.
        if not any(abs(r - reward) <= self._rounding for r in possible):
            earning = f" and earned {reward}" if possible else ""
            raise mismatch(f"{self.expected.where(x, a)} led to {self._model.observations[after]!r}{earning}")

    def _nearest_reward(self, x: int, a: int, reward: Any) -> Q:
        raw, units = read_number(reward, "the environment's reward"), self._units
        earned = units.convert(raw)
        possible = (value for e in self._emitters[x].values() for value, _ in e.rewards[a])
        nearest = min(possible, key=lambda value: abs(value - earned))
        if (gap := abs(nearest - earned)) <= DUST:
            return nearest
        size = allowance([type(reward)]) * max(ONE, abs(raw) / units.scale)
        if gap > size:
            advice = "" if units == self._model.units else ". Check that both have the same shift and scale"
            raise mismatch(
                f"{self.expected.where(x, a)} earned {units} = {float(earned)}, and the model's nearest "
                f"reward there is {nearest}{advice}"
            )
        if self._rounding == DUST:
            notify("a reward within {} of the model's is taken as that", size, [self.expected.where(x, a)])
        self._rounding = max(self._rounding, size)
        return nearest
