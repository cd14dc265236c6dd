"""The environment of a case. It returns only possible samples, and records them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import count, islice
from typing import Any, SupportsInt

from lsvee_checked.core.call import Call
from lsvee_checked.errors import BudgetError
from lsvee_checked.learner.checks.consensus import ConsensusCall
from lsvee_checked.learner.checks.td_elim import TdElimCall
from lsvee_checked.verification.falsify import edges
from lsvee_checked.verification.falsify.cases import Case, Counts, Outcome, Request
from lsvee_checked.verification.falsify.products import one_for_each_pair
from lsvee_checked.verification.falsify.samples import Chances, apportion, chances_of
from lsvee_contracts.exact import ZERO
from lsvee_contracts.protocol import ObservationCounts, Path, Policy, Rollouts, TransitionCounts
from lsvee_contracts.truth import Truth

MAX_DRAWS = 20_000
_LONG = 1_000


def _ints(values: Iterable[SupportsInt]) -> tuple[int, ...]:
    return tuple(map(int, values))


class Adversary:
    """A case that is long and already `excused` is ended early: its loops may well run to their caps."""

    def __init__(self, case: Case, excused: Callable[[], bool]) -> None:
        self._excused = excused
        self.case, self._truth = case, Truth(case.problem)
        self.drawn: dict[Request, list[Counts]] = {}
        self.draws = 0
        self._turns = count()
        self._chances = cache(partial(chances_of, case.problem))
        self._made: dict[Request, tuple[Chances, Counts]] = {}
        self.running: Callable[[], Call | None] = lambda: None
        """Gives the call under way."""
        self._call: ConsensusCall | TdElimCall | None = None
        """The latest of these to draw: its arguments say where its good events end."""
        self._batches: dict[Request, Counter[Outcome]] = {}
        """What that call has drawn so far from each experiment."""
        self._played: set[int] = set()

    def observe(self, path: Path, n: int) -> ObservationCounts:
        return {x: times for (x,), times in self._draw(Request("observe", n, _ints(path))).items()}

    def explore(self, path: Path, n: int, weights: Sequence[int]) -> TransitionCounts:
        sample: Mapping[Any, int] = self._draw(Request("explore", n, _ints(path), _ints(weights)))
        return dict(sample)

    def rollout(self, policy: Policy, n: int, keep: int) -> Rollouts:
        if policy.regressor not in self._played:  # the monitor checks that these are π_f's actions
            self._played.add(policy.regressor)
            for x in self.case.problem.levels:
                policy.act(x)
        counts = self._draw(Request("rollout", n, regressor=int(policy.regressor)), keep)
        # The episodes come in rounds, each with one of every outcome that has any left.
        episodes = (
            _ints(outcome[:-1])
            for turn in range(max(counts.values()))
            for outcome, times in counts.items()
            if turn < times
        )
        total = n * edges.mean(counts, edges.returns(counts))
        return Rollouts(total, cache(lambda: list(islice(episodes, keep))))

    def _draw(self, request: Request, keep: int = 0) -> Counts:
        if self.draws >= MAX_DRAWS or (self.draws % _LONG == _LONG - 1 and self._excused()):
            raise BudgetError(f"the case needs more than the limit of {MAX_DRAWS:,} samples")
        self.draws += 1
        if (call := self.running()) is not self._call and isinstance(call, ConsensusCall | TdElimCall):
            self._call, self._batches = call, {}
        earlier = self.drawn.setdefault(request, [])
        if saved := self.case.samples.get(request):
            counts = saved[min(len(earlier), len(saved) - 1)]
        elif request.experiment == "rollout":
            order = list(self._to_order(request)[1].items())
            first = next(self._turns) % len(order) if keep < len(order) else 0  # every path gets its turn
            counts = dict(order[first:] + order[:first])
        else:
            counts = self._batch(request)
        earlier.append({outcome: times for outcome, times in counts.items() if times})
        return earlier[-1]

    def _batch(self, request: Request) -> Counts:
        """A call may draw a little at a time. Each batch makes up for the rounding of those before."""
        frequencies, counts = self._to_order(request)
        if so_far := self._batches.setdefault(request._replace(n=0), Counter()):
            total = so_far.total() + request.n
            counts = apportion(
                {o: max(ZERO, total * p - so_far[o]) for o, p in frequencies.items()}, request.n
            )
        so_far.update(counts)
        return counts

    def _to_order(self, request: Request) -> tuple[Chances, Counts]:
        """Found once for each request. F only shrinks, so a sample that was good mostly stays so."""
        if request not in self._made:
            chances, tilt = self._chances(request._replace(n=0)), getattr(self.case.luck, request.experiment)
            if tilt.reach and len(chances) > 1:
                chances = edges.tilted(chances, request, tilt, self._statistics(request, chances))
            self._made[request] = chances, apportion(chances, request.n)
        return self._made[request]

    def _statistics(self, request: Request, chances: Chances) -> edges.Statistics:
        case, call = self.case, self._call
        if request.experiment == "rollout":
            if case.schedule == "adaptive" and isinstance(call, ConsensusCall):
                return edges.of_rollout(chances, call.parameters.phi)
            return edges.of_rollout(chances, case.epsilon / (8 if case.schedule == "paper" else 32))
        if call is None:
            return edges.Statistics()
        F = one_for_each_pair(call.given.F, len(request.path), self._truth.f_star)
        if request.experiment == "explore" and isinstance(call, TdElimCall) and call.path == request.path:
            children, training = call.child_estimates, call.parameters
            return edges.of_training(self._truth, case.schedule, request, chances, F, children, training)
        return edges.estimates(case.problem, chances, F, call.parameters.phi)
