"""Stands between a learner and its environment: counts the episodes, and checks that each was possible."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import filterfalse
from types import MappingProxyType
from typing import Any, TypeAlias

from lsvee_checked.core.events import Sample
from lsvee_checked.core.monitor import Monitor
from lsvee_checked.environments.acting import action_law, check_level
from lsvee_checked.errors import UsageError
from lsvee_contracts.claims.pseudocode import greedy_actions, possible_sample
from lsvee_contracts.claims.registry import HELD, Check, claim_of
from lsvee_contracts.episodes import Actor, Detour, Episode, EpisodeCounts, Step, Transition
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Observation, ObservationCounts, Path, Policy, Rollouts, TransitionCounts
from lsvee_contracts.regressors import greedy
from lsvee_contracts.sums import total

Played: TypeAlias = Mapping[Detour | None, EpisodeCounts]
States: TypeAlias = frozenset[int | None]
CLAIMS = POSSIBLE, GREEDY = claim_of(possible_sample), claim_of(greedy_actions)


class Draws:
    """The learner gets a copy of each sample, and the call under way gets the sample itself."""

    def __init__(self, environment: Any, monitor: Monitor) -> None:
        self._environment, self._monitor, self._context = environment, monitor, monitor.context
        self._judge = monitor.judge
        self._onward = lru_cache(2**16)(self._states_after)
        self.earned: list[tuple[Hashable, int, Q]] = []
        """For each batch of whole episodes: the policy played, how many, and their total return."""

    def observe(self, path: Path, n: int) -> ObservationCounts:
        path = tuple(path)
        place = self._context.find(path)
        counts = dict(self._environment.observe(path, n))
        return self._counted(Sample("observe", path, n, counts), place.observable if place else None)

    def explore(self, path: Path, n: int, weights: Sequence[int]) -> TransitionCounts:
        path, weights, K = tuple(path), tuple(weights), self._context.shape.K
        place = self._context.find(path)
        if len(weights) != K or min(weights) < 0 or not (unit := math.gcd(*weights)):
            raise UsageError(f"explore needs {K} weights, none negative and not all 0, not {list(weights)}")
        reduced = weights if unit == 1 else tuple([weight // unit for weight in weights])
        counts = dict(self._environment.explore(path, n, weights))
        return self._counted(Sample("explore", path, n, counts, reduced), place.possible if place else None)

    def transitions(
        self, policy: Policy, h: int, n: int, weights: Sequence[int | Q] | None
    ) -> Mapping[Transition, int]:
        context, f = self._context, policy.regressor
        check_level(h, context.shape.H)
        if weights is not None:
            action_law(weights := tuple(weights), context.shape.K)
        counts = dict(self._environment.transitions(policy, h, n, weights))
        possible = frozenset(context.model.transitions(f, h, weights)) if context.truth else None
        return self._counted(Sample("transitions", (), n, counts, weights or (), f, level=int(h)), possible)

    def rollout(self, policy: Policy, n: int, keep: int) -> Rollouts:
        context, f = self._context, policy.regressor
        played: dict[Observation, int] = {}

        def act(x: Observation) -> int:
            played[x] = a = policy.act(x)
            return a

        earned, draw_paths = self._environment.rollout(Policy(f, act), n, keep)
        context.episodes += n
        context.iterations += 1
        self.earned.append((f, n, earned))
        if not 0 <= earned <= n and self._judge and self._judge.board.counts["assumption.bounded"].held:
            check = possible_sample(n, n, [f"{earned} as the total of {n} returns"])
            self._judge.record_now(POSSIBLE, check, self._monitor.call)
        if played and self._judge:  # without a model, the environment evaluates the regressor itself
            best = {x: greedy(context.regressors.predict(x)[f]) for x in played}
            self._judge.record_now(GREEDY, greedy_actions(played, best), self._monitor.call)
        paths = cache(lambda: tuple(map(tuple, draw_paths())))
        actions = MappingProxyType(played)
        self._monitor.drew(
            Sample("rollout", (), n, regressor=f, total=earned, keep=keep, paths=paths, actions=actions)
        )
        return Rollouts(earned, lambda: list(paths()))

    def episodes(self, act: Actor, n: int) -> EpisodeCounts:
        drawn = _positive(self._environment.episodes(act, n))
        earned = self._whole(object(), {None: drawn}, {None: n})  # a function may change between batches
        self._monitor.drew(Sample("episodes", (), n, drawn, total=earned))
        return dict(drawn)

    def play(self, policy: Policy, counts: Mapping[Detour | None, int]) -> Played:
        asked, f = dict(counts), policy.regressor
        played = self._environment.play(policy, dict(asked))
        drawn = {detour: MappingProxyType(_positive(played.get(detour, {}))) for detour in asked}
        earned = self._whole(f, drawn, asked)
        if self._judge:
            self._judge.record_now(GREEDY, self._greedy(drawn, f), self._monitor.call)
        self._monitor.drew(Sample("play", (), sum(asked.values()), drawn, regressor=f, total=earned))
        return {detour: dict(episodes) for detour, episodes in drawn.items()}

    def _counted(self, sample: Sample, possible: frozenset[object] | None) -> dict[Any, int]:
        """Check a sample of single outcomes. `possible` is None without a model."""
        counts, n, monitor = sample.counts, sample.n, self._monitor
        self._context.episodes += n
        check: Check | None = HELD
        numbers = counts.values()
        if not (possible and sum(numbers) == n and min(numbers) > 0 and possible.issuperset(counts)):
            sample = sample._replace(counts=(counts := _positive(counts)))
            negative = [outcome for outcome, count in counts.items() if count < 0]
            impossible = filterfalse(possible.__contains__, counts) if possible else ()
            found = possible_sample(sum(numbers), n, [*negative, *impossible])
            check = found if possible or not found.holds else None
        if self._judge:
            self._judge.record_now(POSSIBLE, check, monitor.call)
        monitor.drew(sample)
        return dict(counts)

    def _whole(self, policy: Hashable, drawn: Played, asked: Mapping[Detour | None, int]) -> Q:
        """Check a sample of whole episodes, and return the total of those without a detour."""
        self._context.episodes += sum(asked.values())
        self._context.iterations += 1
        if self._judge:
            self._judge.record_now(POSSIBLE, self._possible(drawn, asked), self._monitor.call)
        earned = total(r * n for episode, n in drawn.get(None, {}).items() for _, _, r in episode if r)
        self.earned.append((policy, asked.get(None, 0), earned))
        return earned

    def _possible(self, drawn: Played, asked: Mapping[Detour | None, int]) -> Check | None:
        """None if there is no model to hold them to, and nothing else is wrong."""
        truth, H = self._context.truth, self._context.shape.H
        start = frozenset(s for s, _ in truth.problem.start) if truth else None
        for detour, episodes in drawn.items():
            wrong = (e for e, n in episodes.items() if n < 0 or len(e) != H or not self._can_occur(start, e))
            if not (check := possible_sample(sum(episodes.values()), asked[detour], wrong)).holds:
                return check
        return HELD if truth else None

    def _greedy(self, drawn: Played, f: int) -> Check:
        best = cache(lambda x: greedy(self._context.regressors.predict(x)[f]))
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


def _positive(counts: Mapping[Any, int]) -> dict[Any, int]:
    return {outcome: n for outcome, n in counts.items() if n}
