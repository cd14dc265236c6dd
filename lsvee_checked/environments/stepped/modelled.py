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
from lsvee_checked.environments.stepped.replay import Steps
from lsvee_checked.guard import guarding
from lsvee_checked.numerals import read_number
from lsvee_contracts.episodes import Actor
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.model import Emission, Problem
from lsvee_contracts.protocol import Path, Policy
from lsvee_contracts.units import Units

_LABELLING = guarding("`label`")


def _certain(model: Problem) -> bool:
    """Whether nothing is left to chance."""
    return model.deterministic and all(
        len(state.emissions) == 1 and all(len(law) == 1 for law in state.emissions[0].rewards)
        for state in model.states
    )


class ModelledView:
    """Observations become positions in the model's, and floats become the model's own rewards.

    Unless the environment was `made_from` the model, the frequencies of whole episodes are held to it.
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
        self._rounding = DUST
        """The largest allowance that a reward has needed."""
        self._check = lru_cache(65_536)(self._check_move)
        self.expected = Expected(model, self._emitters)
        self.frequencies = None if made_from or _certain(model) else Frequencies()

    def see(self, h: int, observation: Any) -> int:
        with _LABELLING:
            name = self._label(h, observation)
        if (x := self._positions.get((h, name))) is None:
            known = next(other for level, other in self._positions if level == h)
            raise Departure(
                f"after {h} steps it shows {name!r:.80}, and level {h + 1} of the model has only others, "
                f"such as {known!r}",
                "`label` sets the names",
            )
        return x

    def identify(self, h: int, seen: list[int]) -> list[int]:
        return seen

    def actor(self, policy: Policy) -> Actor:
        choose = cache(policy.act)
        return lambda h, x: choose(x)

    def reward(self, x: int, action: int, reward: Any) -> Q:
        return self._reward(x, action, as_float(reward))

    def finish(self, steps: Steps) -> Steps:
        """Hold the moves to the model here, since the monitor may see only the total."""
        for step, (after, _, _) in pairwise(steps):
            self._check(step, after)
        if self.frequencies:
            self.frequencies.episode(self.expected.draws(steps))
        return steps

    def admit(self, observations: int, outcomes: int) -> None:
        """Admit any sample: the model bounds its size."""

    def admit_path(self, path: Path, lengths: set[int]) -> None:
        """Admit any path: the model's assumptions were checked before the run."""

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
            raise Departure(
                f"{self.expected.where(x, a)} led to {self._model.observations[after]!r}{earning}"
            )

    def _nearest_reward(self, x: int, a: int, reward: Any) -> Q:
        raw, units = read_number(reward, "the environment's reward"), self._units
        earned = units.convert(raw)
        possible = (value for e in self._emitters[x].values() for value, _ in e.rewards[a])
        nearest = min(possible, key=lambda value: abs(value - earned))
        if (gap := abs(nearest - earned)) <= DUST:
            return nearest
        size = allowance([type(reward)]) * max(ONE, abs(raw) / units.scale)
        if gap > size:
            advice = [] if units == self._model.units else ["Check that both have the same shift and scale"]
            raise Departure(
                f"{self.expected.where(x, a)} earned {units} = {float(earned)}, and the model's nearest "
                f"reward there is {nearest}",
                *advice,
            )
        if self._rounding == DUST:
            notify("a reward within {} of the model's is taken as that", size, [self.expected.where(x, a)])
        self._rounding = max(self._rounding, size)
        return nearest
