"""Transcripts: every request of one run with its answer, and the numbers of its schedule.

A transcript holds data only, and all that a learner saw. Observations go by their position in `rows`.
"""

from __future__ import annotations

import os
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import (
    Field,
    ValidationError,
    model_validator,
)

from lsvee_checked.errors import UsageError
from lsvee_checked.files import MAX_FILE_BYTES, read_json, replacing
from lsvee_checked.learner.transcripts.betting import BettingTranscript
from lsvee_checked.learner.transcripts.checkers import CheckerTranscript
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
)
from lsvee_contracts.exact import Exact, Q, Real, ceil
from lsvee_contracts.schedules.adaptive import Adaptive
from lsvee_contracts.schedules.base import Schedule, SearchParameters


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
    schedule: str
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


AnyTranscript: TypeAlias = Transcript | BettingTranscript | CheckerTranscript
_KINDS: dict[str, type[AnyTranscript]] = {
    "betting": BettingTranscript,
    "race": CheckerTranscript,
    "backups": CheckerTranscript,
}


def rounded_up(value: Exact) -> Q:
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
            epsilon_test=list(map(rounded_up, tests)),  # type: ignore[arg-type]
            margin=rounded_up(plan.training[1].margin),  # type: ignore[arg-type]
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


def describe(error: ValidationError) -> str:
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"]))
    return (f"at {where:.200}: " if where else "") + first["msg"].removeprefix("Value error, ")


def save_transcript(kind: type[AnyTranscript], document: object, path: str | os.PathLike[str]) -> None:
    try:
        data = kind.model_validate(document).model_dump_json().encode()
    except ValidationError as error:
        raise UsageError(f"this run has no transcript: {describe(error)}") from None
    if len(data) >= MAX_FILE_BYTES:
        raise UsageError(f"the transcript is past the limit of {MAX_FILE_BYTES >> 20} MiB for a file")
    with replacing(path) as scratch:
        scratch.write_bytes(data + b"\n")


def load_transcript(path: str | os.PathLike[str]) -> AnyTranscript:
    name = repr(os.fspath(path))

    def unrepeated(pairs: list[tuple[str, object]]) -> dict[str, object]:
        found: dict[str, object] = {}
        for key, value in pairs:
            if key in found:
                raise UsageError(f"{name}: the key {key!r:.80} is repeated")
            found[key] = value
        return found

    document = read_json(path, object_pairs_hook=unrepeated)
    if not isinstance(document, dict) or document.get("kind") != "transcript":
        raise UsageError(f"{name} is not a transcript; `lsvee run PROBLEM --transcript FILE` writes one")
    if document.get("format") not in (1, 2):
        raise UsageError(f"{name} has format {document.get('format')!r:.40}; this release reads 1 and 2")
    try:
        return _KINDS.get(str(document.get("schedule")), Transcript).model_validate(document)
    except ValidationError as error:
        raise UsageError(f"{name}: {describe(error)}") from None
