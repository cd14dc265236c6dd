"""An environment whose draws you choose: for bad luck on demand, and for samples on a boundary."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, cast

from lsvee_contracts.episodes import Actor, Detour, EpisodeCounts, Episodic, Transition
from lsvee_contracts.exact import Q, rational
from lsvee_contracts.protocol import Environment, ObservationCounts, Path, Policy, Rollouts, TransitionCounts


class Draw(NamedTuple):
    """A request for `n` episodes. A rollout or a play has the empty path, and names its `regressor`."""

    kind: Literal["observe", "explore", "rollout", "transitions", "episodes", "play"]
    path: Path
    n: int
    regressor: int | None = None
    level: int | None = None


class ScriptedEnvironment:
    """Returns `script(draw, fair)`, where `fair` is what `base` drew. None keeps the fair sample."""

    def __init__(self, base: Environment, script: Callable[[Draw, Any], Any]) -> None:
        self._base, self._script = base, script

    def observe(self, path: Path, n: int) -> ObservationCounts:
        fair = self._base.observe(path, n)
        return self._script(Draw("observe", path, n), fair) or fair

    def explore(self, path: Path, n: int, weights: Sequence[int]) -> TransitionCounts:
        fair = self._base.explore(path, n, weights)
        chosen = self._script(Draw("explore", path, n), fair) or fair
        return {(x, a, rational(reward)): count for (x, a, reward), count in chosen.items()}

    def rollout(self, policy: Policy, n: int, keep: int) -> Rollouts:
        fair = self._base.rollout(policy, n, keep)
        total, paths = self._script(Draw("rollout", (), n, policy.regressor), fair) or fair
        return Rollouts(rational(total), paths)

    def transitions(
        self, policy: Policy, h: int, n: int, weights: Sequence[int | Q] | None = None
    ) -> Mapping[Transition, int]:
        fair = cast(Any, self._base).transitions(policy, h, n, weights)
        chosen = self._script(Draw("transitions", (), n, policy.regressor, h), fair) or fair
        return {(x, a, rational(reward), after): count for (x, a, reward, after), count in chosen.items()}

    def episodes(self, act: Actor, n: int) -> EpisodeCounts:
        fair = cast(Any, self._base).episodes(act, n)
        chosen = self._script(Draw("episodes", (), n), fair) or fair
        return {tuple((x, a, rational(r)) for x, a, r in steps): count for steps, count in chosen.items()}

    def play(
        self, policy: Policy, counts: Mapping[Detour | None, int]
    ) -> Mapping[Detour | None, EpisodeCounts]:
        fair = cast(Episodic, self._base).play(policy, counts)
        chosen = self._script(Draw("play", (), sum(counts.values()), policy.regressor), fair) or fair
        return {
            detour: {tuple((x, a, rational(r)) for x, a, r in steps): n for steps, n in episodes.items()}
            for detour, episodes in chosen.items()
        }
