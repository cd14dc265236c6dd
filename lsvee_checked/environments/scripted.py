"""An environment whose draws you choose: for bad luck on demand, and for samples on a boundary."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from lsvee_checked.environments.counted import CountedEnvironment
from lsvee_checked.guard import guarding
from lsvee_contracts.episodes import Actor, Detour, EpisodeCounts, Transition
from lsvee_contracts.exact import Q, rational
from lsvee_contracts.protocol import ObservationCounts, Path, Policy, Rollouts, TransitionCounts

_T = TypeVar("_T")


class Draw(NamedTuple):
    """A request for `n` episodes. A rollout or a play has the empty path, and names its `regressor`."""

    kind: Literal["observe", "explore", "rollout", "transitions", "episodes", "play"]
    path: Path
    n: int
    regressor: int | None = None
    level: int | None = None


class ScriptedEnvironment:
    """Returns `script(draw, fair)`, where `fair` is what `base` drew. None keeps the fair sample."""

    def __init__(self, base: CountedEnvironment, script: Callable[[Draw, Any], Any]) -> None:
        self._base, self._script = base, script

    def observe(self, path: Path, n: int) -> ObservationCounts:
        return self._chosen(Draw("observe", path, n), self._base.observe(path, n), dict)

    def explore(self, path: Path, n: int, weights: Sequence[int]) -> TransitionCounts:
        return self._chosen(Draw("explore", path, n), self._base.explore(path, n, weights), _exact_steps)

    def rollout(self, policy: Policy, n: int, keep: int) -> Rollouts:
        draw, fair = Draw("rollout", (), n, policy.regressor), self._base.rollout(policy, n, keep)
        return self._chosen(draw, fair, lambda pair: Rollouts(rational(pair[0]), pair[1]))

    def transitions(
        self, policy: Policy, h: int, n: int, weights: Sequence[int | Q] | None = None
    ) -> Mapping[Transition, int]:
        fair = self._base.transitions(policy, h, n, weights)
        return self._chosen(Draw("transitions", (), n, policy.regressor, h), fair, _exact_steps)

    def episodes(self, act: Actor, n: int) -> EpisodeCounts:
        return self._chosen(Draw("episodes", (), n), self._base.episodes(act, n), _exact_episodes)

    def play(self, policy: Policy, counts: Mapping[Detour | None, int]) -> dict[Detour | None, EpisodeCounts]:
        draw, fair = Draw("play", (), sum(counts.values()), policy.regressor), self._base.play(policy, counts)
        return self._chosen(draw, fair, lambda played: {d: _exact_episodes(e) for d, e in played.items()})

    def in_own_terms(self, act: Actor) -> Actor:
        return self._base.in_own_terms(act)

    def _chosen(self, draw: Draw, fair: _T, exact: Callable[[Any], _T]) -> _T:
        with guarding("the script"):
            return exact(self._script(draw, fair) or fair)


def _exact_steps(counts: Mapping[Any, int]) -> dict[Any, int]:
    return {(x, a, rational(r), *after): n for (x, a, r, *after), n in counts.items()}


def _exact_episodes(counts: EpisodeCounts) -> EpisodeCounts:
    return {tuple((x, a, rational(r)) for x, a, r in steps): n for steps, n in counts.items()}
