"""Transcripts of LSVEE: every request with its answer, and the numbers of the schedule.

Observations go by their position in `rows`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from lsvee_checked.core.call import Call
from lsvee_checked.core.events import Sample
from lsvee_checked.errors import UsageError
from lsvee_checked.guard import Breach
from lsvee_checked.learner.context import schedule_for
from lsvee_checked.learner.transcripts.parts import (
    MAX_REGRESSORS,
    MAX_UNARY,
    Count,
    Head,
    Index,
    Number,
    Part,
    Small,
    need,
    predictions_in,
)
from lsvee_checked.learner.transcripts.recorder import Recorder
from lsvee_contracts.exact import Q, Real, ceil
from lsvee_contracts.protocol import Observation, Stopped
from lsvee_contracts.schedules.adaptive import Adaptive
from lsvee_contracts.schedules.base import Schedule, SearchParameters, Testing, Training


class StoredSizes(Part):
    H: Small
    K: Small
    M: Small
    N: Annotated[Small, Field(le=MAX_REGRESSORS)]


class SearchNumbers(Part):
    """`epsilon_test` starts at one action left."""

    n_test: Count
    n_train: Count
    epsilon_test: list[Number]
    margin: Number


class Numbers(Part):
    """What LSVEE runs with: in the `first` call of DFS-LEARN, in `later` ones, and in Algorithm 8."""

    first: SearchNumbers
    later: SearchNumbers
    n1: Count
    n2: Index
    epsilon_demand: Number
    iterations: Index
    repeats: bool


class AdaptiveNumbers(Part):
    """What the adaptive loop ran with before its fallback.

    `radii` are (δ, n, radius), and `margins` are (δ, n, the children's radius, margin).
    """

    first_size: Count
    certificate_budget: Count
    radii: list[tuple[Number, Count, Number]]
    margins: list[tuple[Number, Count, Number, Number]]


class _Request(Part):
    survivors: Index
    """A position in `survivor_sets`."""
    n: Count


class Observe(_Request):
    kind: Literal["observe"] = "observe"
    path: list[Index]
    sample: list[tuple[Index, Count]]


class ExploreRequest(_Request):
    kind: Literal["explore"] = "explore"
    path: list[Index]
    uniform: bool
    sample: list[tuple[Index, Index, Number, Count]]


class Rollout(_Request):
    kind: Literal["rollout"] = "rollout"
    regressor: Index
    keep: Index
    total: Number
    paths: list[list[Index]]


class Ending(Part):
    """`regressor` is None if a cap stopped the run."""

    regressor: Index | None
    survivors: list[Index]


class Transcript(Head):
    """`rows[x][f][a]` is f(x, a). `choices` are the (f, x, a) with which policies were seen to act.

    `ending` is None if a violation cut the run short. Only an adaptive run has `steps`, and its
    `numbers` are those of its fallback.
    """

    shape: StoredSizes
    numbers: Numbers
    steps: AdaptiveNumbers | None = None
    rows: list[list[list[Number]]]
    choices: list[tuple[Index, Index, Index]]
    survivor_sets: list[list[Index]]
    requests: list[Annotated[Observe | ExploreRequest | Rollout, Field(discriminator="kind")]]
    ending: Ending | None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        """What an environment and a class guarantee. Whether the learner was right is for Coq to say."""
        H, K, N, observations = self.shape.H, self.shape.K, self.shape.N, len(self.rows)
        need(self.shape.M * H <= MAX_UNARY, f"M·H is past the limit of {MAX_UNARY:,}")
        adaptive = self.schedule == Adaptive.name
        need((self.steps is not None) == adaptive, "`steps` must be there for an adaptive run, and no other")
        for x, table in enumerate(self.rows):
            need([len(row) for row in table] == [K] * N, f"rows[{x}] must have {N} rows of {K} values")
        need(all(f < N and x < observations for f, x, _ in self.choices), "a choice is out of range")
        need(all(f < N for F in self.survivor_sets for f in F), "a survivor is not in the class")
        for i, request in enumerate(self.requests):
            need(request.survivors < len(self.survivor_sets), f"requests[{i}] names no set of survivors")
            if isinstance(request, Rollout):
                fits = len(request.paths) == min(request.keep, request.n) and all(
                    len(path) == H and max(path) < K for path in request.paths
                )
                need(fits, f"requests[{i}] must have `keep` paths, each of {H} actions below {K}")
            else:
                drawn = sum(cell[-1] for cell in request.sample)
                need(drawn == request.n, f"requests[{i}] has {drawn} draws for n = {request.n}")
                known = all(c[0] < observations and (len(c) == 2 or c[1] < K) for c in request.sample)
                need(known, f"requests[{i}] has an observation or an action that is out of range")
        return self

    def bounded(self) -> Iterator[tuple[str, Q]]:
        yield from predictions_in(self.rows)
        for i, request in enumerate(self.requests):
            if isinstance(request, ExploreRequest):
                yield from ((f"requests[{i}] has a reward", r) for _, _, r, _ in request.sample)
            elif isinstance(request, Rollout):
                yield f"requests[{i}] has episodes with a mean total", request.total / request.n


def rounded_up(value: Any) -> Q:
    """A rational as it is. A root or a logarithm goes up by between 2⁻⁶⁴ and 2⁻⁶² of its size."""
    if not isinstance(value, Real):
        return Q(value)
    _, high = value.enclose(128)
    unit = Q(2) ** (high.numerator.bit_length() - high.denominator.bit_length() - 66)
    return ceil((high + abs(high) / 2**64) / unit) * unit


def numbers_of(schedule: Schedule, epsilon: Q, delta: Q) -> Numbers:
    """The parameters that Algorithms 4, 5 and 8 take from `schedule` in a run at (ε, δ)."""
    if isinstance(schedule, Adaptive):  # they are its fallback
        delta /= 2

    def search(plan: SearchParameters) -> SearchNumbers:
        tests = [plan.testing[eta].epsilon_test for eta in range(1, schedule.shape.H)]
        return SearchNumbers(
            n_test=plan.testing[1].n,
            n_train=plan.training[1].n,
            epsilon_test=list(map(rounded_up, tests)),
            margin=rounded_up(plan.training[1].margin),
        )

    plan = schedule.exploring(epsilon, delta / 2)
    if max(plan.n2, plan.max_iterations) > MAX_UNARY:
        raise UsageError(f"a transcript allows {MAX_UNARY:,} tests and paths a test; raise --epsilon")
    return Numbers(
        first=search(schedule.search(epsilon, delta / 2)),
        later=search(schedule.search(epsilon, plan.search_delta)),
        n1=plan.n1,
        n2=plan.n2,
        epsilon_demand=plan.epsilon_demand,
        iterations=plan.max_iterations,
        repeats=plan.repeats,
    )


class LsveeRecorder(Recorder):
    kind = Transcript

    def begin(self, F: Any) -> None:
        self._schedule = schedule_for(self.algorithm.name, self.task.shape, self.settings)
        if isinstance(self._schedule, Adaptive) and self.settings.sample_scale != 1:
            raise UsageError("Coq's adaptive loop has no sample-scale, so such a run has no transcript")
        if self.task.shape.N > MAX_REGRESSORS:
            raise UsageError(f"a transcript lists every regressor, and allows {MAX_REGRESSORS:,} of them")
        self._numbers = numbers_of(self._schedule, self.settings.epsilon, self.settings.delta)
        self._survivors, self._in_lsvee = F, False
        self._observations: dict[Observation, int] = {}
        self._survivor_sets: dict[tuple[int, ...], int] = {}
        self._choices: set[tuple[int, int, int]] = set()
        self._requests: list[dict[str, Any]] = []
        self._radii: dict[tuple[Q, int, Q], None] = {}
        self._margins: dict[tuple[Q, int, Q, Q], None] = {}

    def entered(self, call: Call) -> None:
        """The adaptive loop picks its parameters as it goes, so they are read off its calls."""
        self._survivors = call.arguments.get("F", self._survivors)
        self._in_lsvee |= call.name == "lsvee"
        given = call.arguments.get("testing") or call.arguments.get("training")
        if isinstance(given, Testing | Training) and not self._in_lsvee:
            step = given.delta, int(given.n), rounded_up(given.phi)
            if isinstance(given, Testing):
                self._radii[step] = None
            else:
                self._margins[*step, rounded_up(given.margin)] = None

    def returned(self, call: Call) -> None:
        self._survivors = getattr(call.result, "survivors", self._survivors)

    def drew(self, sample: Sample) -> None:
        path, counts = list(map(int, sample.path)), sample.counts.items()
        if sample.kind == "observe":
            self.grow(2 * len(counts))
            self._note(sample, path=path, sample=[(self._position(x), int(n)) for x, n in counts])
        elif sample.kind == "explore":
            self.grow(4 * len(counts))
            cells = [(self._position(x), int(a), r, int(n)) for (x, a, r), n in counts]
            self._note(sample, path=path, uniform=len(set(sample.weights)) == 1, sample=cells)
        elif sample.kind == "rollout":
            self.grow(1 + min(sample.keep, sample.n) * self.task.shape.H)
            f, paths = sample.regressor or 0, [list(map(int, taken)) for taken in sample.paths()]
            self._choices.update((f, self._position(x), int(a)) for x, a in sample.actions.items())
            self._note(sample, regressor=f, keep=int(sample.keep), total=sample.total, paths=paths)
        else:
            raise UsageError(f"Coq's LSVEE draws no {sample.kind}, so this run has no transcript")

    def _position(self, x: Observation) -> int:
        if x not in self._observations:
            self.grow(self.task.shape.N * self.task.shape.K)
        return self._observations.setdefault(x, len(self._observations))

    def _note(self, drawn: Sample, /, **answer: Any) -> None:
        F = self._survivor_sets.setdefault(tuple(map(int, self._survivors)), len(self._survivor_sets))
        self._requests.append({"kind": drawn.kind, "survivors": F, "n": int(drawn.n), **answer})

    def document(self, run: Call, error: Stopped | Breach | None) -> dict[str, Any]:
        ending = steps = None
        if error is None:
            ending = Ending(regressor=int(run.result[0]), survivors=list(map(int, run.result[1])))
        elif isinstance(error, Stopped):
            ending = Ending(regressor=None, survivors=list(map(int, error.survivors)))
        if isinstance(schedule := self._schedule, Adaptive):
            steps = {
                "first_size": schedule.first_size,
                "certificate_budget": schedule.certificate_budget(self.settings.epsilon, self.settings.delta),
                "radii": list(self._radii),
                "margins": list(self._margins),
            }
        tables = map(self.task.regressors().predict, self._observations)
        return {
            "shape": self.task.shape._asdict(),
            "numbers": self._numbers,
            "steps": steps,
            "rows": [[table[f] for f in range(self.task.shape.N)] for table in tables],
            "choices": sorted(self._choices),
            "survivor_sets": list(self._survivor_sets),
            "requests": self._requests,
            "ending": ending,
        }
