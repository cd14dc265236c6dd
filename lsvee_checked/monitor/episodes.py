"""Whether whole episodes are ones that the model can give, under the policy that was asked for."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import TypeAlias

from lsvee_checked.monitor.context import Context
from lsvee_contracts.claims.pseudocode import greedy_actions, possible_sample
from lsvee_contracts.claims.registry import HELD, Check
from lsvee_contracts.episodes import Detour, Episode, EpisodeCounts, Step
from lsvee_contracts.regressors import greedy

Drawn: TypeAlias = Mapping[Detour | None, EpisodeCounts]
States: TypeAlias = frozenset[int | None]


class EpisodeChecks:
    def __init__(self, context: Context) -> None:
        self._context, self._onward = context, lru_cache(2**16)(self._states_after)

    def possible(self, drawn: Drawn, asked: Mapping[Detour | None, int]) -> Check | None:
        """None if there is no model to hold them to, and nothing else is wrong."""
        truth, H = self._context.truth, self._context.shape.H
        start = frozenset(s for s, _ in truth.problem.start) if truth else None
        for detour, episodes in drawn.items():
            wrong = (e for e, n in episodes.items() if n < 0 or len(e) != H or not self._can_occur(start, e))
            if not (check := possible_sample(sum(episodes.values()), asked[detour], wrong)).holds:
                return check
        return HELD if truth else None

    def greedy(self, drawn: Drawn, f: int) -> Check:
        best = lru_cache(None)(lambda x: greedy(self._context.regressors.predict(x)[f]))
        for detour, episodes in drawn.items():
            for h, x, a in {(h, x, a): None for e in episodes for h, (x, a, _) in enumerate(e)}:
                due = detour.action if detour and detour.level == h else best(x)
                if not (check := greedy_actions({x: a}, {x: due})).holds:
                    return check
        return HELD

    def _can_occur(self, states: States | None, episode: Episode) -> bool:
        for step in episode:
            states = states and self._onward(states, step)
        return states is None or bool(states)

    def _states_after(self, states: States, step: Step) -> States:
        """Where one of the `states` can be once it has shown this step."""
        (x, a, r), problem = step, self._context.known.problem
        return frozenset(
            target
            for s in states
            if s is not None and 0 <= a < len(problem.actions)
            for e in problem.states[s].emissions
            if e.observation == x
            for reward, target, _ in problem.states[s].outcomes(e, a)
            if reward == r
        )
