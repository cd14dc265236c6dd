"""Counterexample files. They hold data only: reading one never runs code that it names."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    StrictBool,
    ValidationError,
)

from lsvee_checked.environments.reader import problem_from_dict
from lsvee_checked.environments.schema import JSON_HOOKS, place
from lsvee_checked.environments.writer import problem_to_dict
from lsvee_checked.errors import AssumptionError, UsageError
from lsvee_checked.files import read_json, replacing
from lsvee_checked.numerals import read_number
from lsvee_checked.runs.checking import broken_assumptions
from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.cases import Case, Counts, Name, PlannedCall, Request
from lsvee_checked.verification.falsify.ordering import Order, order_in_names, order_of, reordered
from lsvee_checked.verification.falsify.samples import can_happen, chances_of
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Shape

FORMATS = (1, 2)
"""Format 2 adds `order` and `numbers`. A file that needs neither is still written as format 1."""


@dataclass(frozen=True)
class Counterexample:
    """A `case` that broke `claim`. `replace` and `conjecture` say, as text, which of the user's code ran."""

    claim: str
    why: str
    case: Case
    theorems_only: bool
    replace: Mapping[str, str]
    conjecture: str | None
    waive: tuple[str, ...] = field(default=(), kw_only=True)
    numbers: Mapping[str, Q] = field(default_factory=dict, kw_only=True)
    """Top-level numbers of the conjecture's file that had other values than are written there."""


def _between(least: str, most: str) -> PlainValidator:
    def read(value: object) -> Q:
        number = read_number(value)
        if not read_number(least) <= number <= read_number(most):
            raise UsageError(f"must be from {least} to {most}")
        return number

    return PlainValidator(read)


def _literal(text: str) -> int | Q:
    number = read_number(text)
    return int(number) if number.denominator == 1 else number


_AS_TEXT = PlainSerializer(str, return_type=str)
_Number = Annotated[Q, _between("-1e12", "1e12"), _AS_TEXT]
_Whole = Annotated[int, Field(strict=True, ge=0, le=10**200)]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", arbitrary_types_allowed=True, defer_build=True)


class _Call(_Entry):
    subroutine: Name
    path: tuple[_Whole, ...] = ()
    F: tuple[_Whole, ...] | None = None
    phi: Annotated[Q, _between("1e-60", "1"), _AS_TEXT] | None = None
    n: Annotated[_Whole, Field(ge=1)] | None = None
    epsilon_test: _Number | None = None
    tau1: _Number | None = None
    log_term: Annotated[Q, _between("1e-60", "1e200"), _AS_TEXT] | None = None
    children: tuple[tuple[_Number, ...], ...] | None = None
    v_star_estimate: _Number | None = None


class _Sample(_Entry):
    kind: Literal["observe", "explore", "rollout"]
    path: tuple[_Whole, ...] = ()
    weights: tuple[_Whole, ...] = ()
    regressor: _Whole | None = None
    counts: list[tuple[tuple[_Number, ...], _Whole]]


class _Order(_Entry):
    states: list[list[str]]
    observations: list[str]
    regressors: list[list[str]]


class _File(_Entry):
    format: Literal[1, 2]
    claim: str
    why: str = ""
    replace: dict[str, str] = {}
    conjecture: str | None = None
    numbers: dict[str, _Number] = {}
    theorems_only: StrictBool = False
    waive: tuple[str, ...] = ()
    constants: dict[str, _Number] = {}
    schedule: str
    epsilon: _Number
    delta: _Number
    seed: _Whole | None = None
    calls: Annotated[list[_Call], Field(min_length=1)]
    problem: dict[str, Any]
    order: _Order | None = None
    samples: list[_Sample] = []


def to_document(found: Counterexample) -> dict[str, Any]:
    case = found.case
    samples = [
        {"kind": kind, "path": path, "weights": weights, "regressor": f, "counts": list(counts.items())}
        for (kind, _, path, weights, f), drawn in case.samples.items()
        for counts in drawn
    ]
    fields = {**vars(found), **vars(case), "format": 1, "order": None, "samples": samples}
    if (order := order_of(case.problem)) != order_in_names(case.problem):
        fields.update(format=2, order=order._asdict())
    fields.update(problem=problem_to_dict(case.problem), calls=list(map(vars, case.calls)))
    if found.waive or found.numbers or fields["problem"].get("format", 1) != 1:
        fields.update(format=2)
    file = _File.model_validate({name: fields[name] for name in _File.model_fields})
    return file.model_dump(mode="json", exclude_defaults=True)


def save(found: Counterexample, folder: Path) -> Path:
    """Write it under its claim's name, with a number added rather than replace another file."""
    data = (json.dumps(to_document(found), indent=1) + "\n").encode()
    names = (folder / f"{found.claim}{f'-{i}' * (i > 1)}.json" for i in count(1))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path = next(
            name for name in names if not name.exists() or (name.is_file() and name.read_bytes() == data)
        )
    except OSError as error:
        raise UsageError(f"cannot write in {os.fspath(folder)!r}: {error.strerror}") from None
    with replacing(path) as scratch:
        scratch.write_bytes(data)
    return path


def load(path: str | os.PathLike[str]) -> Counterexample:
    data = read_json(path, **{**JSON_HOOKS, "parse_int": _literal, "parse_float": _literal})
    try:
        return from_document(data)
    except UsageError as error:
        raise UsageError(f"{os.fspath(path)!r}: {error}") from None


def from_document(data: object) -> Counterexample:
    try:
        if not isinstance(data, dict) or "format" not in data or "levels" in data:
            raise UsageError("not a counterexample; `lsvee falsify` writes those")
        if data["format"] not in FORMATS:
            raise UsageError(f"format: this release reads formats 1 and 2, not {data['format']!r:.40}")
        return _read(_File.model_validate(data))
    except ValidationError as failure:
        first = failure.errors()[0]
        reason = "this key is repeated" if type(first["input"]) is object else first["msg"]
        raise UsageError(f"{place(*first['loc'])}: {reason.removeprefix('Value error, ')}") from None


def _read(file: _File) -> Counterexample:
    options = Options.read(file.model_dump(include={"schedule", "epsilon", "delta", "constants"}))
    whole_runs = all(call.subroutine == "lsvee" for call in file.calls)
    if options.algorithm.plays_episodes and (file.seed is None or file.samples or not whole_runs):
        raise UsageError(f"a case of {file.schedule} has a seed, no samples, and only calls of lsvee")
    try:
        problem = problem_from_dict(file.problem, exact=True)
    except UsageError as error:
        raise UsageError(f"problem: {error}") from None
    order = Order(**dict(file.order)) if file.order else order_in_names(problem) or order_of(problem)
    problem = reordered(problem, order)
    for id, check in broken_assumptions(options, problem):
        if not check.holds:
            raise AssumptionError(f"the case's problem breaks {id}, so it refutes nothing: {check.witness}")
    case = Case(problem, options.schedule, options.epsilon, options.delta, options.constants, seed=file.seed)
    calls = tuple(_call(call, problem.shape, place("calls", i)) for i, call in enumerate(file.calls))
    samples: dict[Request, list[Counts]] = {}
    for i, sample in enumerate(file.samples):
        request, counts = _sample(sample, problem, place("samples", i))
        samples.setdefault(request, []).append(counts)
    case = replace(case, calls=calls, samples={request: tuple(drawn) for request, drawn in samples.items()})
    return Counterexample(
        file.claim,
        file.why,
        case,
        file.theorems_only,
        file.replace,
        file.conjecture,
        waive=file.waive,
        numbers=file.numbers,
    )


def _check_path(path: tuple[int, ...], shape: Shape, where: str) -> None:
    if len(path) >= shape.H or any(a >= shape.K for a in path):
        raise UsageError(f"{where}: the path {list(path)} names no state")


def _call(call: _Call, shape: Shape, where: str) -> PlannedCall:
    _check_path(call.path, shape, where)
    takes = {
        "consensus": {"path", "phi", "n", "epsilon_test"},
        "td_elim": {"path", "phi", "n", "tau1", "log_term", "children"},
        "dfs_learn": {"path"},
        "explore_on_demand": {"v_star_estimate"},
        "lsvee": set(),
    }[call.subroutine]
    given = set(call.model_dump(exclude_defaults=True)) - {"subroutine", "F"}
    for name in sorted(given - takes):
        raise UsageError(f"{where}: {call.subroutine} takes no {name}")
    needs = takes & {"v_star_estimate"}
    if given & {"phi", "n", "epsilon_test", "tau1", "log_term"}:
        needs |= takes & {"phi", "epsilon_test"}
    for name in sorted(needs - given):
        raise UsageError(f"{where}: {name} is missing")
    width = shape.N if call.F is None else len(call.F)
    if call.children is not None and list(map(len, call.children)) != [width] * shape.K:
        raise UsageError(f"{where}: children must have {shape.K} rows of {width} estimates")
    return PlannedCall(**dict(call))


def _sample(sample: _Sample, problem: Problem, where: str) -> tuple[Request, Counts]:
    kind, shape, f = sample.kind, problem.shape, sample.regressor
    _check_path(sample.path, shape, where)
    if (f is not None) != (kind == "rollout") or (f or 0) >= shape.N:
        raise UsageError(f"{where}: a rollout, and nothing else, has a regressor from 0 to {shape.N - 1}")
    if len(sample.weights) != shape.K * (kind == "explore") or (sample.weights and not any(sample.weights)):
        raise UsageError(f"{where}: exploring, and nothing else, has {shape.K} weights, not all 0")
    request = Request(kind, sum(n for _, n in sample.counts), sample.path, sample.weights, f)
    possible = {outcome: outcome for outcome in chances_of(problem, request)}
    counts = {}
    for outcome, n in sample.counts:
        if outcome not in possible and f is not None and outcome and can_happen(problem, f, outcome):
            possible[outcome] = outcome
        if outcome not in possible or outcome in counts:
            raise UsageError(
                f"{where}: the outcome ({', '.join(map(str, outcome))}) is impossible or repeated"
            )
        counts[possible[outcome]] = n
    return request, counts
