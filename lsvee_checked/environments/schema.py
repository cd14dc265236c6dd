"""The shape of a problem document, formats 1 and 2, with errors that say where and why."""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    PlainValidator,
    StrictStr,
    Tag,
    ValidationError,
    ValidationInfo,
)
from pydantic_core import ErrorDetails

from lsvee_checked.environments.rounding import Rounding
from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_number
from lsvee_contracts.exact import Q

FORMATS = (1, 2)
_REPEATED = object()
_SHARED = 2**16
"""How many distinct numbers are each read once, however often they are written."""


@dataclass(frozen=True, eq=False, slots=True)
class _Literal:
    """A JSON number, still as it was written."""

    text: str
    kind: type = float

    def __repr__(self) -> str:
        return self.text


def _mark_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A repeated key gets a value that nothing accepts, so validation reports it with its place."""
    found = dict(pairs)
    if len(found) < len(pairs):
        found.update((key, _REPEATED) for key, times in Counter(key for key, _ in pairs).items() if times > 1)
    return found


JSON_HOOKS = {
    "parse_int": lru_cache(_SHARED)(lambda text: _Literal(text, int)),
    "parse_float": lru_cache(_SHARED)(_Literal),
    "parse_constant": _Literal,
    "object_pairs_hook": _mark_repeats,
}


def _written(value: object) -> tuple[object, type]:
    return (value.text, value.kind) if isinstance(value, _Literal) else (value, type(value))


def _rounding(info: ValidationInfo) -> Rounding:
    assert isinstance(info.context, Rounding)
    return info.context


def _earned(value: object, info: ValidationInfo) -> Q:
    value, kind = _written(value)
    _rounding(info).rewards.add(kind)
    return read_number(value)


def prediction_reader(rounding: Rounding) -> Any:
    @lru_cache(_SHARED, typed=True)
    def read(value: object) -> Q:
        value, kind = _written(value)
        rounding.predictions.add(kind)
        return read_number(value)

    return read


def _probability(value: object, info: ValidationInfo) -> Q:
    return _rounding(info).probability(*_written(value))


def _format(value: object) -> int:
    if isinstance(value, str) or (number := read_number(_written(value)[0])) not in FORMATS:
        raise UsageError(f"this release reads formats 1 and 2, not {reprlib.repr(value)}")
    return int(number)


def _sure_reward(value: object, info: ValidationInfo) -> object:
    if value is _REPEATED or (isinstance(value, Iterable) and not isinstance(value, str | dict)):
        return value
    return [(_earned(value, info), 1)]


def _sure_move(value: object) -> object:
    if isinstance(value, str):
        return [(value, 1)]
    if isinstance(value, list | tuple) and value:
        return value
    raise UsageError(f"expected the name of a state, not {reprlib.repr(value)}")


_Earned = Annotated[Q, PlainValidator(_earned)]
_Probability = Annotated[Q, PlainValidator(_probability)]
_Name = Annotated[StrictStr, Field(min_length=0)]  # any constraint makes pydantic refuse lone surrogates
_Reward = Annotated[list[tuple[_Earned, _Probability]], BeforeValidator(_sure_reward)]
_Move = Annotated[list[tuple[_Name, _Probability]], BeforeValidator(_sure_move)]
_Rows = dict[_Name, dict[_Name, list[Any]]]
"""A class may hold millions of numbers, so `prediction_reader` reads them."""

# pydantic puts these among the steps to an error's place.
_ALIKE, _BY_TARGET = "\0", "\0\0"
_Rewards = Annotated[
    Annotated[_Reward, Tag(_ALIKE)] | Annotated[dict[_Name, _Reward], Tag(_BY_TARGET)],
    Discriminator(lambda value: _BY_TARGET if isinstance(value, Mapping) else _ALIKE),
]


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", arbitrary_types_allowed=True)


class EmissionDocument(_Closed):
    probability: _Probability
    rewards: dict[_Name, _Rewards] = {}


class StateDocument(_Closed):
    next: dict[_Name, _Move] = {}
    observations: Annotated[dict[_Name, EmissionDocument], Field(min_length=1)]


class Document(_Closed):
    format: Annotated[int, PlainValidator(_format)]
    name: _Name = ""
    actions: Annotated[list[_Name], Field(min_length=1, fail_fast=True)]
    levels: Annotated[
        list[Annotated[dict[_Name, StateDocument], Field(min_length=1)]], Field(min_length=1, fail_fast=True)
    ]
    start: _Move | None = None
    regressors: _Rows | None = None
    factors: Annotated[list[Annotated[_Rows, Field(min_length=1)]], Field(fail_fast=True)] | None = None


def place(*steps: object) -> str:
    """A position in the document, such as levels[0].hall.next."""
    written = (f".{s}" if isinstance(s, str) and s.isidentifier() else f"[{s!r}]" for s in steps)
    return "".join(written).lstrip(".") or "the top level"


_EXPECTED = {
    "dict_type": "an object",
    "model_type": "an object",
    "list_type": "a list",
    "tuple_type": "a pair with its probability",
    "string_type": "text",
}


def _reason(error: ErrorDetails) -> str:
    kind, found = error["type"], error["input"]
    if found is _REPEATED:
        return "this key is repeated"
    if kind in _EXPECTED:
        return f"expected {_EXPECTED[kind]}, not {reprlib.repr(found)}"
    plain = {"missing": "missing", "extra_forbidden": "unknown key", "too_short": "must not be empty"}
    return plain.get(kind) or error["msg"].removeprefix("Value error, ")


def validate(data: Any, rounding: Rounding) -> Document:
    """The types of its numbers are noted in `rounding`."""
    try:
        return Document.model_validate(data, context=rounding)
    except ValidationError as failure:
        errors = failure.errors(include_url=False)
        # A misspelt key is both unknown and missing, and the first says more.
        first = next((error for error in errors if error["type"] != "missing"), errors[0])
        steps = (step for step in first["loc"] if step not in (_ALIKE, _BY_TARGET))
        raise UsageError(f"{place(*steps)}: {_reason(first)}") from None
