"""The learner's experiments on a Gymnasium environment. One copy plays each episode from a new seed."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

import numpy as np

from lsvee_checked.environments.acting import check_level, checked, random_actions, with_detour
from lsvee_checked.environments.stepped.interface import actions_of, begin, cut_short, seed_generator, step
from lsvee_checked.environments.stepped.views import Steps, View
from lsvee_checked.environments.task import Env
from lsvee_contracts.episodes import Actor, Detour, Episode, EpisodeCounts, Transition
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.protocol import Observation, ObservationCounts, Path, Policy, Rollouts, TransitionCounts


class Prefix(NamedTuple):
    """Some first `steps` of an episode, what was seen `after` them, and how many of them it `survived`."""

    steps: Steps
    after: Any
    survived: int


class SteppedEnvironment:
    """At most `batch` episodes wait at once for their observations to be identified."""

    def __init__(self, env: Env, view: View, batch: int, rng: np.random.Generator) -> None:
        self._env, self._view, self._H, self._batch = env, view, view.H, batch
        self._actions = actions_of(env)
        self._random = random.Random(rng.bytes(32))
        self._begun = False

    def observe(self, path: Path, n: int) -> ObservationCounts:
        counts: Counter[Observation] = Counter()
        for batch in self._batches(repeat(lambda h, x: path[h], n), len(path), path):
            counts.update(self._view.identify(len(path), [played.after for played in batch]))
            self._view.admit(len(counts), len(counts))
        return counts

    def explore(self, path: Path, n: int, weights: Sequence[int]) -> TransitionCounts:
        return self._steps(lambda h, x: path[h], len(path), n, weights, path)

    def transitions(
        self, policy: Policy, h: int, n: int, weights: Sequence[int | Q] | None = None
    ) -> Mapping[Transition, int]:
        check_level(h, self._H)
        return self._steps(self._view.actor(policy), h, n, weights, None)

    def rollout(self, policy: Policy, n: int, keep: int) -> Rollouts:
        act, total = self._view.actor(policy), ZERO
        kept: list[Path] = []
        for _ in range(n):
            steps = self.episode(act)
            total += sum([r for _, _, r in steps], ZERO)
            if len(kept) < keep:
                kept.append(tuple([a for _, a, _ in steps]))
        return Rollouts(total, lambda: kept)

    def episodes(self, act: Actor, n: int) -> EpisodeCounts:
        return Counter(self._identified(repeat(checked(act, len(self._actions)), n)))

    def play(self, policy: Policy, counts: Mapping[Detour | None, int]) -> dict[Detour | None, EpisodeCounts]:
        act = self._view.actor(policy)
        actors = (repeat(with_detour(act, detour), n) for detour, n in counts.items())
        episodes = self._identified(chain.from_iterable(actors))
        return {detour: Counter(islice(episodes, n)) for detour, n in counts.items()}

    def in_own_terms(self, act: Actor) -> Actor:
        act = checked(act, len(self._actions))

        def own(h: int, observation: Any) -> int:
            check_level(h, self._H)
            return self._actions[act(h, self._view.recognise(h, observation))]

        return own

    def episode(self, act: Actor) -> Steps:
        """Play one whole episode, and leave its observations as the view kept them."""
        return self._view.finish(self._play(act, self._H).steps)

    def _identified(self, actors: Iterator[Actor]) -> Iterator[Episode]:
        """Yield a whole episode of each actor. Equal observations are one object."""
        view, distinct = self._view, dict[Observation, Observation]()
        for batch in self._batches(actors, self._H):
            episodes = [view.finish(played.steps) for played in batch]
            levels = [view.identify(h, [steps[h][0] for steps in episodes]) for h in range(self._H)]
            levels = [list(map(distinct.setdefault, level, level)) for level in levels]
            view.admit(len(distinct), 0)
            for steps, observations in zip(episodes, zip(*levels, strict=True), strict=True):
                yield tuple([(x, a, r) for x, (_, a, r) in zip(observations, steps, strict=True)])

    def _steps(
        self, follow: Actor, h: int, n: int, weights: Sequence[int | Q] | None, path: Path | None
    ) -> Counter[Any]:
        """Count the steps (x, a, r) of level h. Unless they follow a `path`, each has its x′ too."""
        choose = None if weights is None else random_actions(weights, len(self._actions), self._random)

        def act(level: int, x: Any) -> int:
            return choose() if choose and level == h else follow(level, x)

        view, counts, distinct = self._view, Counter[Any](), set[Observation]()
        for batch in self._batches(repeat(act, n), h + 1, path or ()):
            seen, actions, rewards = zip(*[played.steps[h] for played in batch], strict=True)
            here, after = view.identify(h, list(seen)), [played.after for played in batch]
            ahead = [] if path is not None else [view.identify(h + 1, after)]
            counts.update(zip(here, actions, rewards, *ahead, strict=True))
            distinct.update(here, *ahead)
            view.admit(len(distinct), len(counts))
        return counts

    def _batches(self, actors: Iterator[Actor], length: int, path: Path = ()) -> Iterator[list[Prefix]]:
        """If the episodes begin with a `path`, it must end all of them or none."""
        lengths: set[int] = set()
        while batch := [self._play(act, length) for act in islice(actors, self._batch)]:
            lengths.update(min(played.survived, len(path)) for played in batch)
            self._view.admit_path(path, lengths)
            yield batch

    def _play(self, act: Actor, length: int) -> Prefix:
        """Take the first `length` steps of a new episode."""
        env, actions, see, reward, H = self._env, self._actions, self._view.see, self._view.reward, self._H
        if not self._begun:
            self._begun = True
            seed_generator(env, self._random.getrandbits(128))
        seen = see(0, begin(env, self._random.getrandbits(31)))  # some simulators take no larger seed
        steps, survived = [], length
        for h in range(length):
            a, observation, earned = act(h, seen), None, 0
            if h < survived:
                observation, earned, terminated, truncated, _ = step(env, actions[a])
                if terminated:
                    observation, survived = None, h
                elif truncated and h + 1 < H:
                    raise cut_short(h + 1, H)
            steps.append((seen, a, reward(seen, a, earned)))
            seen = see(h + 1, observation) if h + 1 < H else None
        return Prefix(steps, seen, survived)
