"""An environment seen through its exact model, so that every claim can be checked."""

from __future__ import annotations

from collections import defaultdict
from functools import cache, lru_cache
from typing import Any

from lsvee_checked.environments.rounding import FLOAT64_ALLOWANCE, allowance, notify
from lsvee_checked.environments.stepped.expected import Expected
from lsvee_checked.environments.stepped.frequencies import Frequencies, ModelMismatch
from lsvee_checked.environments.stepped.interface import Label, as_float
from lsvee_checked.environments.stepped.replay import Steps, View
from lsvee_checked.guard import guarding
from lsvee_checked.numerals import read_number
from lsvee_contracts.episodes import Actor
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.model import Emission, Problem
from lsvee_contracts.protocol import Policy
from lsvee_contracts.units import Units

_LABELLING = guarding("`label`")


class ModelledView(View):
    """Observations become positions in the model's, and floats become the model's own rewards.

    Unless the environment was `made_from` the model, whole episodes and their frequencies are held to it.
    """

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
        self._noticed = False
        self.expected = Expected(model, self._emitters)
        self.frequencies = None if made_from else Frequencies()

    def see(self, h: int, observation: Any) -> int:
        with _LABELLING:
            name = self._label(h, observation)
        if (x := self._positions.get((h, name))) is None:
            known = next(other for level, other in self._positions if level == h)
            raise ModelMismatch(
                f"after {h} steps it shows {name!r:.80}, and level {h + 1} of the model has only others, "
                f"such as {known!r}",
                "`label` sets the names",
            )
        return x

    def actor(self, policy: Policy) -> Actor:
        choose = cache(policy.act)
        return lambda h, x: choose(x)

    def reward(self, x: int, action: int, reward: Any) -> Q:
        return self._reward(x, action, as_float(reward))

    def finish(self, steps: Steps) -> Steps:
        """Hold the moves to the model here, since the monitor may see only the total."""
        if self.frequencies:
            self.frequencies.episode(self.expected.draws(steps))
        return steps

    def _nearest_reward(self, x: int, a: int, reward: Any) -> Q:
        raw, units = read_number(reward, "the environment's reward"), self._units
        earned = units.convert(raw)
        possible = (value for e in self._emitters[x].values() for value, _ in e.rewards[a])
        nearest = min(possible, key=lambda value: abs(value - earned))
        if (gap := abs(nearest - earned)) <= FLOAT64_ALLOWANCE:
            return nearest
        size = allowance([type(reward)]) * max(ONE, abs(raw) / units.scale)
        if gap > size:
            advice = [] if units == self._model.units else ["Check that both have the same shift and scale"]
            raise ModelMismatch(
                f"{self.expected.where(x, a)} earned {units} = {float(earned)}, and the model's nearest "
                f"reward there is {nearest}",
                *advice,
            )
        if not self._noticed:
            self._noticed = True
            notify("a reward within {} of the model's is taken as that", size, [self.expected.where(x, a)])
        return nearest
