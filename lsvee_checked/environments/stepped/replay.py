"""The learner's experiments on a Gymnasium environment: replay a path and look, or play whole episodes."""

from __future__ import annotations

import warnings
import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np

from lsvee_checked.environments.stepped.interface import actions_of, begin, step
from lsvee_checked.environments.task import Env
from lsvee_checked.errors import Notice, UsageError
from lsvee_contracts.episodes import Detour, Episode
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.protocol import Observation, ObservationCounts, Path, Policy, Rollouts, TransitionCounts

Sight: TypeAlias = Any
"""What a view keeps of one raw observation until its batch is complete."""

Actor: TypeAlias = Callable[[int, list[Sight]], Sequence[int]]
"""A policy, from the number of steps taken and a batch of episodes to an action for each."""

Steps: TypeAlias = list[tuple[Sight, int, Q]]
"""One episode as it was played."""


class View(Protocol):
    """How raw observations and rewards become the learner's. `h` is the number of steps taken."""

    copies: int
    """How many episodes should follow a policy side by side, where the environment can be copied."""

    def see(self, h: int, observation: Any) -> Sight:
        """`observation` is None once the episode is over, and the environment may reuse its memory."""

    def identify(self, h: int, sights: list[Sight]) -> Sequence[Observation]:
        """What the learner gets for each."""

    def actor(self, policy: Policy) -> Actor:
        """The policy, on sights."""

    def reward(self, sight: Sight, action: int, reward: Any) -> Q:
        """In the paper's units."""

    def total(self, steps: Steps) -> Q:
        """The return of a whole episode. Refuses an episode that should not be possible."""

    def admit(self, path: Path, observations: int, outcomes: int, lengths: set[int]) -> None:
        """Refuse a sample that cannot be used, by its distinct contents and how far its episodes got."""


class SteppedEnvironment:
    """`source` is one environment, or a function that makes a new one. At most `batch` sights are held."""

    def __init__(
        self, source: Env | Callable[[], Env], view: View, H: int, batch: int, rng: np.random.Generator
    ) -> None:
        self._source, self._view, self._H, self._batch, self._rng = source, view, H, batch, rng
        self._width = min(batch, view.copies) if callable(source) else 1
        self._first_seed = int(rng.integers(2**31))
        self._envs: list[Env] = []
        self._actions = actions_of(self._copies(1)[0])
        self._truncated = False

    def observe(self, path: Path, n: int) -> ObservationCounts:
        counts: Counter[Observation] = Counter()
        lengths: set[int] = set()
        for size in _batches(n, self._batch):
            sights = [self._view.see(len(path), self._replay(path, lengths)) for _ in range(size)]
            counts.update(self._view.identify(len(path), sights))
            self._view.admit(path, len(counts), len(counts), lengths)
        return counts

    def explore(self, path: Path, n: int, weights: Sequence[int]) -> TransitionCounts:
        view, env, total = self._view, self._envs[0], sum(weights)
        counts: Counter[tuple[Observation, int, Q]] = Counter()
        seen: set[Observation] = set()
        lengths: set[int] = set()
        for size in _batches(n, self._batch):
            actions = self._rng.choice(len(weights), size, p=[weight / total for weight in weights]).tolist()
            sights, rewards = [], []
            for a in actions:
                observation = self._replay(path, lengths)
                sights.append(sight := view.see(len(path), observation))
                rewards.append(
                    view.reward(sight, a, 0 if observation is None else step(env, self._actions[a])[1])
                )
            observations = view.identify(len(path), sights)
            counts.update(zip(observations, actions, rewards, strict=True))
            seen.update(observations)
            view.admit(path, len(seen), len(counts), lengths)
        return counts

    def rollout(self, policy: Policy, n: int, keep: int) -> Rollouts:
        act, total = self._view.actor(policy), ZERO
        kept: list[Path] = []
        for size in _batches(n, self._width):
            for steps in self._follow(act, [None] * size):
                total += self._view.total(steps)
                if len(kept) < keep:
                    kept.append(tuple([a for _, a, _ in steps]))
        return Rollouts(total, lambda: kept)

    def play(
        self, policy: Policy, counts: Mapping[Detour | None, int]
    ) -> dict[Detour | None, Counter[Episode]]:
        view, act = self._view, self._view.actor(policy)
        played = {detour: Counter[Episode]() for detour in counts}
        wanted = [detour for detour, n in counts.items() for _ in range(n)]
        distinct: dict[Observation, Observation] = {}
        for detours in _slices(wanted, self._batch):
            episodes = [steps for some in _slices(detours, self._width) for steps in self._follow(act, some)]
            for steps in episodes:
                view.total(steps)
            levels = [view.identify(h, [steps[h][0] for steps in episodes]) for h in range(self._H)]
            for detour, steps, seen in zip(detours, episodes, zip(*levels, strict=True), strict=True):
                shared = map(distinct.setdefault, seen, seen)
                played[detour][tuple([(x, a, r) for x, (_, a, r) in zip(shared, steps, strict=True)])] += 1
            view.admit((), len(distinct), 0, set())
        return played

    def _replay(self, path: Path, lengths: set[int]) -> Any:
        """The observation after `path` in a new episode, or None. Adds how far it got to `lengths`."""
        env, actions = self._envs[0], self._actions
        observation, _ = env.reset()
        for h, a in enumerate(path):
            observation, _, terminated, truncated, _ = step(env, actions[a])
            if terminated or truncated:
                self._ended(h, terminated)
                lengths.add(h)
                return None
        lengths.add(len(path))
        return observation

    def _follow(self, act: Actor, detours: list[Detour | None]) -> list[Steps]:
        """An episode for each of `detours`, side by side, so that the policy sees batches."""
        if len(detours) == 1:
            return [self.episode(act, detours[0])]
        see, reward, actions = self._view.see, self._view.reward, self._actions
        envs = self._copies(len(detours))
        observations = [env.reset()[0] for env in envs]
        episodes: list[Steps] = [[] for _ in envs]
        for h in range(self._H):
            sights = [see(h, observation) for observation in observations]
            for i, (detour, greedy) in enumerate(zip(detours, act(h, sights), strict=True)):
                a = detour.action if detour and detour.level == h else greedy
                earned: Any = 0
                if observations[i] is not None:
                    observations[i], earned, terminated, truncated, _ = step(envs[i], actions[a])
                    if terminated or truncated:
                        self._ended(h, terminated)
                        observations[i] = None
                episodes[i].append((sights[i], a, reward(sights[i], a, earned)))
        return episodes

    def episode(self, act: Actor, detour: Detour | None) -> Steps:
        """A single episode, without the lists of `_follow`, which are slow beside a cheap step."""
        see, reward, env, actions = self._view.see, self._view.reward, self._envs[0], self._actions
        level, action = detour or (None, 0)
        observation, _ = env.reset()
        steps = []
        for h in range(self._H):
            sight = see(h, observation)
            a = action if h == level else act(h, [sight])[0]
            earned: Any = 0
            if observation is not None:
                observation, earned, terminated, truncated, _ = step(env, actions[a])
                if terminated or truncated:
                    self._ended(h, terminated)
                    observation = None
            steps.append((sight, a, reward(sight, a, earned)))
        return steps

    def _ended(self, h: int, terminated: bool) -> None:
        if not (terminated or self._truncated) and h + 1 < self._H:
            self._truncated = True
            message = f"an episode was truncated after {h + 1} of {self._H} steps; the rest earn 0"
            warnings.warn(message, Notice, stacklevel=2)

    def _copies(self, count: int) -> list[Env]:
        """Each is seeded once. Seeding every reset would cost more than most episodes do."""
        while len(self._envs) < count:
            if callable(self._source):
                env = self._source()
                if any(env.unwrapped is other.unwrapped for other in self._envs):
                    raise UsageError(
                        "the function must make a new environment each time; or pass the one itself"
                    )
                weakref.finalize(self, env.close)
            else:
                env = self._source
            begin(env, self._first_seed + len(self._envs))
            self._envs.append(env)
        return self._envs[:count]


def _slices(detours: list[Detour | None], most: int) -> Iterator[list[Detour | None]]:
    return (detours[done : done + most] for done in range(0, len(detours), most))


def _batches(n: int, most: int) -> Iterator[int]:
    return (min(most, n - done) for done in range(0, n, most))
