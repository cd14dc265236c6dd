"""An environment seen through its exact model, so that every claim can be checked."""

from __future__ import annotations

from collections import defaultdict
from functools import cache, lru_cache
from typing import Any

from lsvee_checked.environments.rounding import FLOAT64_ALLOWANCE, allowance, notify
from lsvee_checked.environments.stepped.frequencies import Frequencies, Law, ModelMismatch, Trial
from lsvee_checked.environments.stepped.interface import Label, as_float
from lsvee_checked.environments.stepped.views import Steps, View
from lsvee_checked.guard import guarding
from lsvee_checked.numerals import read_number, show
from lsvee_contracts.episodes import Actor
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Emission, Move, Problem
from lsvee_contracts.protocol import Policy
from lsvee_contracts.units import Units

CLOSE = Q(1, 10**6)
"""Rewards this close may be one float32, so they count as one outcome."""

_LABELLING = guarding("`label`")


class ModelledView(View):
    """Observations become positions in the model's, and floats become the model's own rewards.

    Unless the environment was `made_from` the model, whole episodes and their frequencies are held to it.
    A `belief` is the law of the hidden state, given all that an episode has shown.
    """

    def __init__(self, model: Problem, label: Label, units: Units, made_from: bool = False) -> None:
        self.model, self.H, self._label, self._units = model, model.shape.H, label, units
        self._positions: dict[tuple[int, str], int] = {}
        self._emitters: dict[int, dict[int, Emission]] = defaultdict(dict)
        """For each observation, the states that can show it."""
        for s, state in enumerate(model.states):
            for e in state.emissions:
                self._positions[state.level, model.observations[e.observation]] = e.observation
                self._emitters[e.observation][s] = e
        self._reward = lru_cache(65_536, typed=True)(self._nearest_reward)
        self.observations = lru_cache(16_384)(self._observations)
        self._trials = lru_cache(16_384)(self._trials_of_step)
        self._noticed, self._made_from, self.frequencies = False, made_from, Frequencies()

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
        belief, cause, drawn = self.model.start, None, list[Trial]()
        for h, (x, a, reward) in enumerate(() if self._made_from else steps):
            trials, belief = self._trials(h, belief, cause, x, a, reward)
            drawn += trials
            cause = x, a
        self.frequencies.episode(drawn)
        return steps

    def where(self, x: int, a: int) -> str:
        return f"action {self.model.actions[a]!r} at observation {self.model.observations[x]!r}"

    def rewards(self, belief: Move, x: int, a: int) -> tuple[Law, dict[Q, Q], dict[Q, Move]]:
        """Return the reward's law, the outcome that each reward counts as, and the belief after each."""
        emitters, same, last = self._emitters[x], dict[Q, Q](), None
        for r in sorted({r for e in emitters.values() for r, _ in e.rewards[a]}):
            same[r] = same[last] if last is not None and r - last <= CLOSE * max(ONE, abs(r)) else r
            last = r
        targets = defaultdict[Q, dict[Any, Q]](lambda: defaultdict(Q))
        for s, p in belief:
            for r, target, q in self.model.states[s].outcomes(emitters[s], a) if s in emitters else ():
                targets[same[r]][target] += p * emitters[s].probability * q
        chances = {r: sum(ahead.values(), ZERO) for r, ahead in targets.items()}
        onward = {r: tuple((t, p / chance) for t, p in targets[r].items()) for r, chance in chances.items()}
        return Law(chances, show), same, onward

    def _observations(self, belief: Move) -> Law:
        chances = defaultdict[int, Q](Q)
        for s, p in belief:
            for e in self.model.states[s].emissions:
                chances[e.observation] += p * e.probability
        return Law(chances, lambda x: repr(self.model.observations[x]))

    def _trials_of_step(
        self, h: int, belief: Move, cause: tuple[int, int] | None, x: int, a: int, reward: Q
    ) -> tuple[list[Trial], Move]:
        """Return the observation and the reward, where they were left to chance, and the next belief."""
        rewards, same, onward = self.rewards(belief, x, a)
        came = f"{self.where(*cause)} led to" if cause else "episodes began at"
        trials = [
            Trial((belief, cause), came, h, self.observations(belief), x),
            Trial((belief, x, a), f"{self.where(x, a)} earned", h, rewards, same[reward]),
        ]
        for _, what, _, law, outcome in trials:
            if outcome not in law.places:
                raise ModelMismatch(f"{what} {law.name(outcome)}, which the episode so far rules out")
        return [trial for trial in trials if len(trial.law.places) > 1], onward[same[reward]]

    def _nearest_reward(self, x: int, a: int, reward: Any) -> Q:
        raw, units = read_number(reward, "the environment's reward"), self._units
        earned = units.convert(raw)
        possible = (value for e in self._emitters[x].values() for value, _ in e.rewards[a])
        nearest = min(possible, key=lambda value: abs(value - earned))
        if (gap := abs(nearest - earned)) <= FLOAT64_ALLOWANCE:
            return nearest
        size = allowance([type(reward)]) * max(ONE, abs(raw) / units.scale)
        if gap > size:
            advice = [] if units == self.model.units else ["Check that both have the same shift and scale"]
            raise ModelMismatch(
                f"{self.where(x, a)} earned {units} = {float(earned)}, and the model's nearest "
                f"reward there is {nearest}",
                *advice,
            )
        if not self._noticed:
            self._noticed = True
            notify("a reward within {} of the model's is taken as that", size, [self.where(x, a)])
        return nearest
