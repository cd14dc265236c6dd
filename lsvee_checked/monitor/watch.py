"""Puts the contracts around the subroutines and the environment."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import filterfalse
from typing import Any, NamedTuple

from lsvee_checked.errors import UsageError
from lsvee_checked.monitor.certificates import CertifiedSearchFrame, CertifyFrame
from lsvee_checked.monitor.consensus import ConsensusFrame
from lsvee_checked.monitor.exploration import PaperExploration, TightExploration
from lsvee_checked.monitor.frame import Frame, World
from lsvee_checked.monitor.guarantee import LsveeFrame
from lsvee_checked.monitor.scoreboard import Failure, Site
from lsvee_checked.monitor.search import SearchFrame
from lsvee_checked.monitor.td_elim import TdElimFrame
from lsvee_contracts.claims.pseudocode import possible_sample
from lsvee_contracts.protocol import (
    Environment,
    ObservationCounts,
    Path,
    Policy,
    Rollouts,
    Stopped,
    TransitionCounts,
)


class Call(NamedTuple):
    """A call that has ended. Calls are numbered as they start, so a parent comes after its children.

    `state` is the hidden state's position in the model. `survivors` is None if the call eliminates
    nothing or did not return, and `failed` lists its false claims.
    """

    number: int
    parent: int | None
    subroutine: str
    path: Path | None
    state: int | None
    episodes: int
    regressors: int
    survivors: int | None
    agreed: bool | None
    failed: tuple[str, ...]


def _possible(world: World, s: int) -> frozenset[object]:
    emissions = world.known.problem.states[s].emissions
    outcomes = {(e.observation, a, r) for e in emissions for a, law in enumerate(e.rewards) for r, _ in law}
    return frozenset(outcomes).union(world.known.support[s])


class Monitor:
    """Stands between the learner and its `environment`, and is itself an `Environment`."""

    def __init__(
        self, world: World, environment: Environment, on_call: Callable[[Call], None] | None
    ) -> None:
        self._world, self._environment, self._on_call = world, environment, on_call
        self._frame: Frame | None = None
        self._calls = 0
        exploration = PaperExploration if world.schedule.name == "paper" else TightExploration
        frames = (
            LsveeFrame,
            SearchFrame,
            ConsensusFrame,
            TdElimFrame,
            exploration,
            CertifiedSearchFrame,
            CertifyFrame,
        )
        self._frames: dict[str, type[Frame]] = {frame.name: frame for frame in frames}
        self._state_at = lru_cache(4096)(self._find_state)
        self._possible = world.memo(_possible)
        world.board.locate, world.board.on_failure = self._site, self._note

    def watch(self, name: str, subroutine: Callable[..., Any]) -> Callable[..., Any]:
        """`subroutine` with the contracts of the one called `name`."""
        world, kind = self._world, self._frames[name]

        def watched(run: object, *arguments: Any) -> Any:
            parent = self._frame
            frame = kind(world, parent, self._calls + 1)
            frame.accept(*arguments)
            if parent is None:
                world.board.forget_luck()
            else:
                parent.calling(frame)
            if frame.path is not None:
                frame.state = self._state_at(frame.path)
            self._calls, self._frame, result = frame.number, frame, None
            try:
                frame.enter()
                returned = subroutine(run, *arguments)
                try:
                    result = frame.read(returned)
                except (AttributeError, TypeError, ValueError):
                    raise UsageError(f"{name} must return {frame.returns}, not {returned!r:.200}") from None
                frame.finish(result)
            except Stopped as stop:
                frame.cut_short = True
                frame.stopped(stop)
                raise
            finally:
                self._frame = parent
                if self._on_call:
                    self._on_call(self._describe(frame, result))
            if parent is not None:
                parent.called(frame, result)
            return returned

        return watched

    def observe(self, path: Path, n: int) -> ObservationCounts:
        path = tuple(path)
        s = self._request(path, n)
        sample = self._environment.observe(path, n)
        self._drew(("observe", path), s, n, sample)
        return sample

    def explore(self, path: Path, n: int, weights: Sequence[int]) -> TransitionCounts:
        path, K = tuple(path), self._world.schedule.shape.K
        s = self._request(path, n)
        if len(weights) != K or min(weights) < 0 or not (unit := math.gcd(*weights)):
            raise UsageError(f"explore needs {K} weights, none negative and not all 0, not {weights}")
        sample = self._environment.explore(path, n, weights)
        self._drew(("explore", path, tuple([weight // unit for weight in weights])), s, n, sample)
        return sample

    def rollout(self, policy: Policy, n: int, keep: int) -> Rollouts:
        self._request((), n)
        episodes = self._environment.rollout(policy, n, keep)
        self._world.episodes += n
        if self._frame:
            self._frame.rolled(policy.regressor, n, keep, episodes)
        return episodes

    def _request(self, path: Path, n: int) -> int | None:
        if not isinstance(n, int) or n < 1:
            raise UsageError(f"a sample size must be a positive int, not {n!r}")
        return self._state_at(path)

    def _find_state(self, path: Path) -> int | None:
        H, K, _, _ = self._world.schedule.shape
        if path and (len(path) >= H or min(path) < 0 or max(path) >= K):
            raise UsageError(
                f"the path {path} names no state: a path has under {H} actions, each from 0 to {K - 1}"
            )
        return self._world.truth.problem.state_at(path) if self._world.truth else None

    def _drew(self, request: tuple[object, ...], s: int | None, n: int, sample: Mapping[Any, int]) -> None:
        world = self._world
        world.episodes += n
        sample = {o: c for o, c in sample.items() if c} if 0 in sample.values() else dict(sample)
        impossible = () if s is None else filterfalse(self._possible(s).__contains__, sample)
        check = possible_sample(sum(sample.values()), n, impossible)
        world.board.record("environment.sample", None if s is None and check.holds else check)
        if self._frame:
            self._frame.drew(request, n, sample)

    def _site(self) -> Site:
        frame = self._frame
        return Site(frame.number, frame.name, frame.path, frame.parent is None) if frame else Site()

    def _note(self, failure: Failure) -> None:
        if self._frame and failure.claim not in self._frame.failed:
            self._frame.failed += (failure.claim,)

    def _describe(self, frame: Frame, result: Any) -> Call:
        return Call(
            frame.number,
            frame.parent.number if frame.parent else None,
            frame.name,
            frame.path,
            frame.state,
            self._world.episodes - frame.first_episode,
            len(frame.F),
            len(result.survivors) if hasattr(result, "survivors") else None,
            getattr(result, "agreed", None),
            frame.failed,
        )
