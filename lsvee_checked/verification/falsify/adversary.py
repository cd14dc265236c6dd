"""The environment of a case. It returns only possible samples, and records them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import chain, count, islice, repeat, zip_longest
from typing import Any, SupportsInt

import numpy as np

from lsvee_checked.core.call import Call
from lsvee_checked.environments.acting import checked, with_detour
from lsvee_checked.environments.counted import CountedEnvironment
from lsvee_checked.errors import BudgetError
from lsvee_checked.numerals import read_number
from lsvee_checked.verification.falsify import edges
from lsvee_checked.verification.falsify.cases import Case, Counts, Deviation, Outcome, Request
from lsvee_checked.verification.falsify.samples import Chances, apportion, chances_of
from lsvee_contracts.episodes import Actor, Detour
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.protocol import ObservationCounts, Path, Policy, Rollouts
from lsvee_contracts.truth import Truth

_LONG = 1_000


def _ints(values: Iterable[SupportsInt]) -> tuple[int, ...]:
    return tuple(map(int, values))


class Adversary:
    """Draws a case's samples. It ends a long case that is already `excused`, whose loops may run on."""

    def __init__(self, case: Case, excused: Callable[[], bool]) -> None:
        self.case, self._truth, self._excused = case, Truth(case.problem), excused
        self.drawn: dict[Request, list[Counts]] = {}
        self.draws = 0
        self.latest: dict[tuple[Request, Q], int] = {}
        """For each request and extent, how many draws had been made before its last."""
        self.rooms: dict[Request, Q] = {}
        """How far the first statistic of each deviated request was allowed to stray."""
        self.running: Callable[[], Call | None] = lambda: None
        """Gives the call under way."""
        self.chances = cache(partial(chances_of, case.problem))
        self._fair = cache(lambda: CountedEnvironment(case.problem, np.random.default_rng(0)))
        self._turns, self._played = count(), set[int]()
        self._made: dict[tuple[Request, Deviation], tuple[Chances, Counts]] = {}
        self._requests: dict[str, dict[Request, int]] = defaultdict(dict)
        self._draws: Counter[str] = Counter()
        self._call: Call | None = None
        self._remainders: dict[Request, dict[Outcome, Q]] = {}

    def observe(self, path: Path, n: int) -> ObservationCounts:
        return {x: times for (x,), times in self._draw(Request("observe", n, _ints(path))).items()}

    def explore(self, path: Path, n: int, weights: Sequence[int]) -> Any:
        return dict(self._draw(Request("explore", n, _ints(path), _ints(weights))))

    def transitions(self, policy: Policy, h: int, n: int, weights: Sequence[int | Q] | None = None) -> Any:
        request = Request(
            "transitions", n, (), tuple(map(read_number, weights or ())), policy.regressor, int(h)
        )
        return {(*outcome, None)[:4]: times for outcome, times in self._draw(request).items()}

    def episodes(self, act: Actor, n: int) -> Any:
        problem = self.case.problem
        act, seen = checked(act, problem.shape.K), range(len(problem.observations))
        tables = {
            tuple(act(problem.levels[x], x) if x in problem.levels else 0 for x in seen) for _ in range(4)
        }
        if len(tables) > 1:  # a random policy has no law that we can read, so its episodes are really drawn
            self._spend(1 + n // 10)
            return self._fair().episodes(act, n)
        counts = self._draw(Request("episodes", n, actions=tables.pop()))
        return {tuple(zip(e[::3], e[1::3], e[2::3], strict=False)): times for e, times in counts.items()}

    def play(self, policy: Policy, counts: Mapping[Detour | None, int]) -> Any:
        act = cache(policy.act)
        return {d: self.episodes(with_detour(lambda h, x: act(x), d), n) for d, n in counts.items() if n}

    def rollout(self, policy: Policy, n: int, keep: int) -> Rollouts:
        if policy.regressor not in self._played:  # the monitor checks that these are π_f's actions
            self._played.add(policy.regressor)
            for x in self.case.problem.levels:
                policy.act(x)
        counts = self._draw(Request("rollout", n, regressor=int(policy.regressor)), keep)
        outcomes = [repeat(_ints(outcome[:-1]), min(times, keep)) for outcome, times in counts.items()]
        episodes = filter(
            None, chain(*outcomes) if self.case.grouped else chain.from_iterable(zip_longest(*outcomes))
        )
        total = n * edges.mean(counts, edges.returns(counts))
        return Rollouts(total, cache(lambda: list(islice(episodes, keep))))

    def _spend(self, draws: int) -> None:
        if self.draws + draws > self.case.max_draws or (self.draws % _LONG == _LONG - 1 and self._excused()):
            raise BudgetError(f"the case needs more than the limit of {self.case.max_draws:,} samples")
        self.draws += draws

    def _draw(self, request: Request, keep: int = 0) -> Counts:
        deviation = self.case.deviations.of(request, self._turn(request))
        self.latest[request, deviation.extent] = self.draws
        self._spend(1)
        earlier = self.drawn.setdefault(request, [])
        if saved := self.case.samples.get(request):
            counts = saved[min(len(earlier), len(saved) - 1)]
        else:
            counts = self._batch(request, deviation)
            order = list(counts.items())
            if keep and self.case.grouped:  # the last path first, and next time the first
                counts = dict(sorted(order, reverse=next(self._turns) % 2 == 0))
            elif 0 < keep < len(order):  # every path gets its turn
                first = next(self._turns) % len(order)
                counts = dict(order[first:] + order[:first])
        earlier.append({outcome: times for outcome, times in counts.items() if times})
        return earlier[-1]

    def _turn(self, request: Request) -> int:
        """Give the position, among the case's deviations, of the one that this draw gets."""
        by, kind, policy = self.case.deviations.by, request.experiment, request._replace(n=0)
        requests, played = self._requests[kind], policy in self._requests[kind]
        self._draws[kind] += 1
        turn = requests.setdefault(request if by == "request" else policy, len(requests))
        if by in ("request", "draw"):
            return turn if by == "request" else self._draws[kind] - 1
        if by == "policy" or (kind != "episodes" and request.regressor is None):
            return sum(request.path[-1:]) + (request.regressor or 0) + request.level + sum(request.actions)
        if request.regressor is None:
            value = edges.mean(self.chances(policy), edges.returns(self.chances(policy)))
        else:
            value = self._truth.policy_value(request.regressor)
        return value >= self._truth.optimal_value or (by == "novelty" and played)

    def _batch(self, request: Request, deviation: Deviation) -> Counts:
        """Make a sample that offsets the rounding of earlier ones. Under LSVEE, only the call's own count."""
        call, experiment = self.running(), request._replace(n=0)
        if call is not self._call and self.case.of_lsvee:
            self._call, self._remainders = call, {}
        if (request, deviation) not in self._made:  # F only shrinks, so a good sample mostly stays good
            chances = self.chances(experiment)
            if deviation.extent and len(chances) > 1:
                statistics = edges.statistics_of(self.case, self._truth, call, request, chances)
                self.rooms[request] = statistics.estimates[0].room
                scale = self.case.scales.get((request, deviation.extent), ONE)
                chances = edges.deviated(chances, request.n, deviation, statistics, scale)
            self._made[request, deviation] = chances, apportion(chances, request.n)
        chances, counts = self._made[request, deviation]
        remainder = self._remainders.setdefault(experiment, defaultdict(Q))
        if remainder:
            due = {o: max(ZERO, request.n * p + remainder[o]) for o, p in chances.items()}
            counts = apportion(due, request.n)
        for outcome, p in chances.items():
            remainder[outcome] += request.n * p - counts[outcome]
        return counts
