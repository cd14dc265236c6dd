"""Stands between the learner and its environment, and holds each call to its contract."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache
from itertools import filterfalse
from typing import Any, cast

from lsvee_checked.errors import UsageError
from lsvee_checked.guard import Breach
from lsvee_checked.monitor.context import Context
from lsvee_checked.monitor.episodes import EpisodeChecks
from lsvee_checked.monitor.judge import Judge
from lsvee_checked.monitor.trace import Call, describe
from lsvee_checked.monitor.view import CallView, Sample
from lsvee_contracts.claims.contract import Contract
from lsvee_contracts.claims.pseudocode import greedy_actions, possible_sample
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.episodes import Detour, EpisodeCounts, Episodic
from lsvee_contracts.protocol import (
    Environment,
    Observation,
    ObservationCounts,
    Path,
    Policy,
    Rollouts,
    Stopped,
    TransitionCounts,
)
from lsvee_contracts.regressors import greedy

__all__ = ["Call", "Monitor"]


class Monitor:
    """It is itself an `Environment`. The learner gets copies of all that it draws."""

    def __init__(
        self, context: Context, judge: Judge, environment: Environment, on_call: Callable[[Call], None] | None
    ) -> None:
        self.context, self.judge, self.environment, self._on_call = context, judge, environment, on_call
        self.view: CallView | None = None
        """Of the call under way."""
        self._episodes = EpisodeChecks(context)
        self._calls = 0
        self._capped: Stopped | None = None

    def assume(self, assumptions: Mapping[str, Check | None]) -> None:
        """Count the verdicts on the problem itself."""
        for id, check in assumptions.items():
            self.judge.record(id, check, None)

    def watch_all(
        self, contracts: Mapping[type[CallView], Contract], subroutines: Mapping[str, Callable[..., Any]]
    ) -> dict[str, Callable[..., Any]]:
        """The `subroutines`, each under its contract if it has one."""
        return dict(subroutines) | {
            kind.name: self._watch(kind, terms, subroutines[kind.name]) for kind, terms in contracts.items()
        }

    def _watch(self, kind: type[CallView], contract: Contract, subroutine: Callable[..., Any]) -> Any:
        """`subroutine` under the `contract`, whose claims read a view of this `kind`."""
        context, judge = self.context, self.judge
        requires, during, ensures, conjectures = judge.sections(kind.name, contract)

        def reached(view: CallView, moment: str, key: Hashable = None) -> None:
            judge.evaluate(during[moment], view, key)

        kind = type(kind.__name__, (kind,), {"reached": reached})

        def watched(run: object, *arguments: Any) -> Any:
            parent = self.view
            if parent is None:
                judge.begin()
            elif judge.failing:
                judge.go_on()
            view = kind(context, parent, self._calls + 1)
            view.accept(*arguments)
            if parent is not None:
                parent.calling(view)
            self._calls, self.view, well_formed = view.number, view, False
            try:
                judge.evaluate(requires, view, view.on_entry())
                judge.stop_if_failed(view)
                try:
                    result = subroutine(run, *arguments)
                except Stopped as stop:
                    self._confirm(stop, view)
                    view.stopped(stop)
                    view.finishing()
                    judge.evaluate(ensures, view, None)
                    judge.skip(conjectures, view)
                    judge.stop_if_failed(view)
                    raise
                if judge.failing:
                    judge.go_on()
                view.returned(result)
                well_formed = judge.conclude(ensures, conjectures, view)
                judge.stop_if_failed(view)
            except Exception:
                if judge.failing:  # the violation came first, and is the likely cause
                    raise Breach from None
                raise
            finally:
                self.view = parent
                if self._on_call:
                    self._on_call(describe(view, well_formed))
            if parent is not None:
                parent.called(view)
            return result

        return watched

    def _confirm(self, stop: Stopped, view: CallView) -> None:
        if stop is not self._capped and not (view.name == stop.subroutine and view.at_cap()):
            raise UsageError(f"{view.name} raised Stopped, though no loop had reached its cap") from None
        self._capped = stop

    def observe(self, path: Path, n: int) -> ObservationCounts:
        path = tuple(path)
        place = self.context.find(path)
        return self._drew("observe", path, n, (), place, self.environment.observe(path, n))

    def explore(self, path: Path, n: int, weights: Sequence[int]) -> TransitionCounts:
        path, weights, K = tuple(path), tuple(weights), self.context.shape.K
        place = self.context.find(path)
        if len(weights) != K or min(weights) < 0 or not (unit := math.gcd(*weights)):
            raise UsageError(f"explore needs {K} weights, none negative and not all 0, not {list(weights)}")
        reduced = weights if unit == 1 else tuple([weight // unit for weight in weights])
        return self._drew("explore", path, n, reduced, place, self.environment.explore(path, n, weights))

    def rollout(self, policy: Policy, n: int, keep: int) -> Rollouts:
        context, f = self.context, policy.regressor
        played: dict[Observation, int] = {}

        def act(x: Observation) -> int:
            played[x] = a = policy.act(x)
            return a

        total, draw_paths = self.environment.rollout(Policy(f, act), n, keep)
        context.episodes += n
        context.iterations += 1
        if played:  # without a model, the environment evaluates the regressor itself
            best = {x: greedy(context.regressors.predict(x)[f]) for x in played}
            self.judge.record_now("rollout.policy", greedy_actions(played, best), self.view)
        paths = cache(lambda: tuple(map(tuple, draw_paths())))
        if self.view:
            self.view.rolled(Sample("rollout", (), n, regressor=f, total=total), keep, paths)
        if self.judge.failing:
            self.judge.go_on()
        return Rollouts(total, lambda: list(paths()))

    def play(self, policy: Policy, counts: Mapping[Detour | None, int]) -> dict[Detour | None, EpisodeCounts]:
        asked, f = dict(counts), policy.regressor
        played = cast(Episodic, self.environment).play(policy, dict(asked))
        drawn = {detour: {e: n for e, n in played.get(detour, {}).items() if n} for detour in asked}
        self.context.episodes += sum(asked.values())
        self.context.iterations += 1
        self.judge.record_now("environment.sample", self._episodes.possible(drawn, asked), self.view)
        self.judge.record_now("rollout.policy", self._episodes.greedy(drawn, f), self.view)
        if self.view:
            self.view.drew_episodes(f, drawn)
        if self.judge.failing:
            self.judge.go_on()
        return {detour: dict(episodes) for detour, episodes in drawn.items()}

    def _drew(
        self, kind: str, path: Path, n: int, weights: tuple[int, ...], place: Any, drawn: Any
    ) -> dict[Any, int]:
        self.context.episodes += n
        counts = {outcome: c for outcome, c in drawn.items() if c} if 0 in drawn.values() else dict(drawn)
        if (
            place
            and sum(counts.values()) == n
            and place.possible.issuperset(counts)
            and min(counts.values()) > 0
        ):
            self.judge.possible_samples.times += 1
        else:
            negative = [outcome for outcome, count in counts.items() if count < 0]
            impossible = filterfalse(place.possible.__contains__, counts) if place else ()
            check = possible_sample(sum(counts.values()), n, [*negative, *impossible])
            self.judge.record_now("environment.sample", None if check.holds else check, self.view)
        if self.view:
            self.view.drew(Sample(kind, path, n, counts, weights))
        if self.judge.failing:
            self.judge.go_on()
        return dict(counts)
