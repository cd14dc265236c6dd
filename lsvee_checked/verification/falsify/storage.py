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

from lsvee_checked.environments.document import JSON_HOOKS, place
from lsvee_checked.environments.reader import problem_from_dict
from lsvee_checked.environments.writer import problem_to_dict
from lsvee_checked.errors import AssumptionError, UsageError
from lsvee_checked.files import read_json, replacing
from lsvee_checked.numerals import read_number
from lsvee_checked.runs.checking import broken_assumptions
from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.cases import LSVEE, OWN, Case, Counts, Name, PlannedCall, Request
from lsvee_checked.verification.falsify.ordering import Order, order_in_names, order_of, reordered
from lsvee_checked.verification.falsify.samples import can_happen, chances_of
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Shape

FORMATS = (1, 2, 3)
"""Only the last is written. Format 2 added `order` and `numbers`, and format 3 any algorithm."""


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
    algorithm: str | None = field(default=None, kw_only=True)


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
    kind: Literal["observe", "explore", "rollout", "transitions", "episodes"]
    path: tuple[_Whole, ...] = ()
    weights: tuple[Annotated[Q, _between("0", "1e200"), _AS_TEXT], ...] = ()
    regressor: _Whole | None = None
    level: _Whole = 0
    actions: tuple[_Whole, ...] = ()
    counts: list[tuple[tuple[_Number, ...], _Whole]]


class _Order(_Entry):
    states: list[list[str]]
    observations: list[str]
    regressors: list[list[str]]


class _CaseFile(_Entry):
    format: Literal[1, 2, 3]
    claim: str
    why: str = ""
    replace: dict[str, str] = {}
    conjecture: str | None = None
    algorithm: str | None = None
    numbers: dict[str, _Number] = {}
    theorems_only: StrictBool = False
    waive: tuple[str, ...] = ()
    constants: dict[str, _Number] = {}
    schedule: str
    epsilon: _Number
    delta: _Number
    seed: _Whole | None = None
    grouped: StrictBool = False
    calls: Annotated[list[_Call], Field(min_length=1)]
    problem: dict[str, Any]
    order: _Order | None = None
    samples: list[_Sample] = []


def to_document(found: Counterexample) -> dict[str, Any]:
    case = found.case
    samples = [
        {**request._asdict(), "kind": request.experiment, "counts": list(counts.items())}
        for request, drawn in case.samples.items()
        for counts in drawn
    ]
    fields = {**vars(case), **vars(found), "format": FORMATS[-1], "order": order_of(case.problem)._asdict()}
    fields["samples"] = [{name: sample[name] for name in _Sample.model_fields} for sample in samples]
    fields.update(problem=problem_to_dict(case.problem), calls=list(map(vars, case.calls)))
    file = _CaseFile.model_validate({name: fields[name] for name in _CaseFile.model_fields})
    return file.model_dump(mode="json", exclude_defaults=True)


def check_folder(folder: str | os.PathLike[str] | None) -> None:
    if folder is not None and os.path.lexists(folder) and not Path(folder).is_dir():
        raise UsageError(f"cannot save counterexamples in {os.fspath(folder)!r}: it is not a folder")


def save(found: Counterexample, folder: Path) -> Path:
    """Write it under its claim's name, with a number added rather than replace another file."""
    data = (json.dumps(to_document(found), indent=1) + "\n").encode()
    names = (folder / f"{found.claim}{f'-{i}' if i > 1 else ''}.json" for i in count(1))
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
            raise UsageError(f"format: this release reads formats 1 to 3, not {data['format']!r:.40}")
        return _read(_CaseFile.model_validate(data))
    except ValidationError as failure:
        first = failure.errors()[0]
        reason = "this key is repeated" if type(first["input"]) is object else first["msg"]
        raise UsageError(f"{place(*first['loc'])}: {reason.removeprefix('Value error, ')}") from None


def _read(file: _CaseFile) -> Counterexample:
    options = Options.read(file.model_dump(include={"epsilon", "delta", "constants"}))
    if (file.schedule == OWN) != (file.algorithm is not None):
        raise UsageError(f"a case names an algorithm exactly if its schedule is {OWN!r}")
    if file.schedule not in LSVEE and any(call.subroutine != "lsvee" for call in file.calls):
        raise UsageError(f"a case of {file.schedule!r:.80} has only whole runs, which are calls of lsvee")
    if file.schedule == "betting" and (file.seed is None or file.samples):
        raise UsageError("a case of betting has a seed, and no samples")
    try:
        problem = problem_from_dict(file.problem, exact=True)
    except UsageError as error:
        raise UsageError(f"problem: {error}") from None
    order = Order(**dict(file.order)) if file.order else order_in_names(problem) or order_of(problem)
    problem = reordered(problem, order)
    assuming = None if file.algorithm else Options.read({"schedule": file.schedule})
    if assuming and (broken := next(broken_assumptions(assuming, problem), None)):
        raise AssumptionError(
            f"the case's problem breaks {broken[0]}, so it refutes nothing: {broken[1].witness}"
        )
    case = Case(problem, file.schedule, options.epsilon, options.delta, options.constants, seed=file.seed)
    calls = tuple(_call(call, problem.shape, place("calls", i)) for i, call in enumerate(file.calls))
    samples: dict[Request, list[Counts]] = {}
    for i, sample in enumerate(file.samples):
        request, counts = _sample(sample, problem, place("samples", i))
        samples.setdefault(request, []).append(counts)
    saved = {request: tuple(drawn) for request, drawn in samples.items()}
    case = replace(case, calls=calls, samples=saved, grouped=file.grouped)
    return Counterexample(
        file.claim,
        file.why,
        case,
        file.theorems_only,
        file.replace,
        file.conjecture,
        waive=file.waive,
        numbers=file.numbers,
        algorithm=file.algorithm,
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
    if extra := given - takes:
        raise UsageError(f"{where}: {call.subroutine} takes no {min(extra)}")
    needs = takes & {"v_star_estimate"}
    if given & {"phi", "n", "epsilon_test", "tau1", "log_term"}:
        needs |= takes & {"phi", "epsilon_test"}
    if missing := needs - given:
        raise UsageError(f"{where}: {min(missing)} is missing")
    width = shape.N if call.F is None else len(call.F)
    if call.children is not None and list(map(len, call.children)) != [width] * shape.K:
        raise UsageError(f"{where}: children must have {shape.K} rows of {width} estimates")
    return PlannedCall(**dict(call))


def _sample(sample: _Sample, problem: Problem, where: str) -> tuple[Request, Counts]:
    kind, shape, f = sample.kind, problem.shape, sample.regressor
    _check_path(sample.path, shape, where)
    if (f is not None) != (kind in ("rollout", "transitions")) or (f or 0) >= shape.N:
        raise UsageError(f"{where}: only a rollout or transitions have a regressor, from 0 to {shape.N - 1}")
    weighted = kind == "explore" or (kind == "transitions" and bool(sample.weights))
    if len(sample.weights) != shape.K * weighted or (weighted and not any(sample.weights)):
        raise UsageError(f"{where}: only exploring or transitions have weights: {shape.K}, not all 0")
    if (
        len(sample.actions) != len(problem.observations) * (kind == "episodes")
        or max((0, *sample.actions)) >= shape.K
    ):
        raise UsageError(f"{where}: only episodes have actions, one for each observation")
    if sample.level >= (shape.H if kind == "transitions" else 1) or (
        sample.path and kind not in ("observe", "explore")
    ):
        raise UsageError(f"{where}: only transitions have a level, below {shape.H}, and no policy has a path")
    total = sum(n for _, n in sample.counts)
    request = Request(kind, total, sample.path, sample.weights, f, sample.level, sample.actions)
    possible = {outcome: outcome for outcome in chances_of(problem, request)}
    counts = {}
    for outcome, n in sample.counts:
        if (
            outcome not in possible
            and kind in ("rollout", "episodes")
            and can_happen(problem, request, outcome)
        ):
            possible[outcome] = tuple(int(v) if v.denominator == 1 else v for v in outcome)
        if outcome not in possible or outcome in counts:
            raise UsageError(
                f"{where}: the outcome ({', '.join(map(str, outcome))}) is impossible or repeated"
            )
        counts[possible[outcome]] = n
    return request, counts
