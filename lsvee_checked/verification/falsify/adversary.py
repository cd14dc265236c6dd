"""The environment of a case. It returns only possible samples, and records them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from operator import itemgetter
from typing import Any, SupportsInt

from lsvee_checked.errors import BudgetError
from lsvee_checked.learner import Subroutine
from lsvee_checked.verification.falsify import edges
from lsvee_checked.verification.falsify.cases import Case, Counts, Request
from lsvee_checked.verification.falsify.samples import Events, Law, expected, law_of, mean, tilted
from lsvee_contracts.exact import ZERO, Num
from lsvee_contracts.protocol import ObservationCounts, Path, Policy, Rollouts, TransitionCounts
from lsvee_contracts.truth import Truth

MAX_DRAWS = 20_000
_TILTED_DRAWS = 12
"""Of each kind. Later ones mostly repeat earlier ones, and finding an edge costs more than a call."""


def _ints(values: Iterable[SupportsInt]) -> tuple[int, ...]:
    return tuple(map(int, values))


class Adversary:
    def __init__(self, case: Case) -> None:
        self.case, self._truth = case, Truth(case.problem)
        self.drawn: dict[Request, list[Counts]] = {}
        self.tally: Counter[str] = Counter()
        """How many draws there were of each kind."""
        self._law = cache(partial(law_of, case.problem))
        self._expected = cache(lambda request: expected(self._law(request), request.n))
        self._arguments: tuple[Any, ...] = ()

    def overhearing(self, subroutine: Subroutine) -> Subroutine:
        """CONSENSUS or TD-ELIM, with its arguments noted: they say where its good events end."""

        def overheard(run: object, *arguments: Any) -> Any:
            self._arguments = arguments
            return subroutine(run, *arguments)

        return overheard

    def observe(self, path: Path, n: int) -> ObservationCounts:
        return {x: count for (x,), count in self._draw(Request("observe", n, _ints(path))).items()}

    def explore(self, path: Path, n: int, weights: Sequence[int]) -> TransitionCounts:
        sample: Mapping[Any, int] = self._draw(Request("explore", n, _ints(path), _ints(weights)))
        return dict(sample)

    def rollout(self, policy: Policy, n: int, keep: int) -> Rollouts:
        counts = self._draw(Request("rollout", n, regressor=int(policy.regressor)))
        # The episodes come in rounds, each with one of every outcome that has any left.
        episodes = (
            _ints(outcome[:-1])
            for turn in range(max(counts.values()))
            for outcome, count in counts.items()
            if turn < count
        )
        return Rollouts(n * mean(counts, itemgetter(-1)), cache(lambda: list(islice(episodes, keep))))

    def _draw(self, request: Request) -> Counts:
        if self.tally.total() >= MAX_DRAWS:
            raise BudgetError(f"the case needs more than the limit of {MAX_DRAWS:,} samples")
        earlier = self.drawn.setdefault(request, [])
        if saved := self.case.samples.get(request):
            counts = saved[min(len(earlier), len(saved) - 1)]
        else:
            counts = self._made(request, len(earlier))
        self.tally[request.kind] += 1
        earlier.append({outcome: count for outcome, count in counts.items() if count})
        return earlier[-1]

    def _made(self, request: Request, repeats: int) -> Counts:
        counts, tilts, number = self._expected(request), self.case.tilts, self.tally[request.kind]
        if tilts and len(counts) > 1 and number < _TILTED_DRAWS:
            counts = tilted(counts, tilts[number % len(tilts)], self._events(request, self._law(request)))
        if request.kind != "rollout":
            return counts
        order, first = list(counts.items()), repeats % len(counts)  # so that every path gets its turn
        return dict(order[first:] + order[:first])

    def _events(self, request: Request, law: Law) -> Events:
        case = self.case
        match request.kind, self._arguments:
            case "rollout", _:
                radius: Num = self._arguments[-1].phi if self._arguments else ZERO
                return edges.return_events(case.schedule, law, case.epsilon, radius)
            case "explore", (path, F, children, training) if path == request.path:
                return edges.training_events(self._truth, case.schedule, law, F, children, training)
            case _, (_, F, *_, parameters):
                return edges.estimation_events(case.problem, law, F, parameters.phi)
        return lambda counts: []
