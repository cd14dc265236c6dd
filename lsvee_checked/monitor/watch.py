"""Puts the contracts around the subroutines and the environment."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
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
        world.board.on_failure = self._note

    def watch(self, name: str, subroutine: Callable[..., Any]) -> Callable[..., Any]:
        """`subroutine` with the contracts of the one called `name`."""
        world, board, kind = self._world, self._world.board, self._frames[name]

        def watched(run: object, *arguments: Any) -> Any:
            parent = self._frame
            frame = kind(world, parent, *arguments)
            if parent is None:
                board.forget_luck()
            else:
                parent.calling(frame)
            self._check_path(frame.path)
            self._calls += 1
            self._frame = frame
            board.site = frame.site = Site(self._calls, name, frame.path, parent is None)
            result = None
            try:
                frame.enter()
                returned = subroutine(run, *arguments)
                result = frame.result_of(returned)
                frame.finish(result)
            except Stopped as stop:
                frame.stopped(stop)
                raise
            finally:
                self._frame, board.site = parent, parent.site if parent else Site()
                if self._on_call:
                    self._on_call(self._describe(frame, result))
            if parent is not None:
                parent.called(frame, result)
            return returned

        return watched

    def observe(self, path: Path, n: int) -> ObservationCounts:
        path = self._request(path, n)
        sample = self._environment.observe(path, n)
        self._drew(("observe", path), path, n, sample)
        return sample

    def explore(self, path: Path, n: int, weights: Sequence[int]) -> TransitionCounts:
        path, K = self._request(path, n), self._world.schedule.shape.K
        if len(weights) != K or min(weights) < 0 or not (unit := math.gcd(*weights)):
            raise UsageError(f"explore needs {K} weights, none negative and not all 0, not {weights}")
        sample = self._environment.explore(path, n, weights)
        self._drew(("explore", path, tuple([weight // unit for weight in weights])), path, n, sample)
        return sample

    def rollout(self, policy: Policy, n: int, keep: int) -> Rollouts:
        self._request((), n)
        episodes = self._environment.rollout(policy, n, keep)
        self._world.episodes += n
        if self._frame:
            self._frame.rolled(policy.regressor, n, keep, episodes)
        return episodes

    def _request(self, path: Path, n: int) -> Path:
        if not isinstance(n, int) or n < 1:
            raise UsageError(f"a sample size must be a positive int, not {n!r}")
        if self._frame is None or path != self._frame.path:
            self._check_path(path)
        return tuple(path)

    def _check_path(self, path: Path | None) -> None:
        H, K, _, _ = self._world.schedule.shape
        if path and (len(path) >= H or min(path) < 0 or max(path) >= K):
            raise UsageError(
                f"the path {path} names no state: a path has under {H} actions, each from 0 to {K - 1}"
            )

    def _drew(self, request: tuple[object, ...], path: Path, n: int, sample: Mapping[Any, int]) -> None:
        world = self._world
        world.episodes += n
        sample = {outcome: count for outcome, count in sample.items() if count}
        impossible = sample.keys() - world.memo(_possible)(world.truth.state_at(path)) if world.truth else ()
        check = possible_sample(sum(sample.values()), n, impossible)
        if world.truth or not check.holds:
            world.board.record("environment.sample", check)
        else:
            world.board.skip("environment.sample")
        if self._frame:
            self._frame.drew(request, sample)

    def _note(self, failure: Failure) -> None:
        if self._frame and failure.claim not in self._frame.failed:
            self._frame.failed.append(failure.claim)

    def _describe(self, frame: Frame, result: Any) -> Call:
        truth, path = self._world.truth, frame.path
        return Call(
            frame.site.call,
            frame.parent.site.call if frame.parent else None,
            frame.name,
            path,
            truth.state_at(path) if truth and path is not None else None,
            self._world.episodes - frame.first_episode,
            len(frame.F),
            len(result.survivors) if hasattr(result, "survivors") else None,
            getattr(result, "agreed", None),
            tuple(frame.failed),
        )
