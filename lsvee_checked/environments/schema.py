"""The shape of a problem document, format 1, with errors that say where and why."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StrictStr,
    ValidationError,
)
from pydantic_core import ErrorDetails

from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_number
from lsvee_contracts.exact import Q

FORMAT = 1
_REPEATED = object()


@dataclass(frozen=True, slots=True)
class _Literal:
    """A JSON number, still as it was written."""

    text: str

    def __repr__(self) -> str:
        return self.text


def _mark_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A repeated key gets a value that nothing accepts, so validation reports it with its place."""
    found: dict[str, object] = {}
    for key, value in pairs:
        found[key] = _REPEATED if key in found else value
    return found


JSON_HOOKS = {
    "parse_int": _Literal,
    "parse_float": _Literal,
    "parse_constant": _Literal,
    "object_pairs_hook": _mark_repeats,
}


def _number(value: object) -> Q:
    return read_number(value.text if isinstance(value, _Literal) else value)


def _probability(value: object) -> Q:
    number = _number(value)
    if number < 0:
        raise UsageError(f"a probability cannot be negative, and this is {number}")
    return number


def _format(value: object) -> int:
    if isinstance(value, str) or _number(value) != FORMAT:
        raise UsageError(f"this release reads format {FORMAT}, not {reprlib.repr(value)}")
    return FORMAT


def _sure_reward(value: object) -> object:
    pairs = isinstance(value, Iterable) and not isinstance(value, str | dict)
    return value if pairs else [(_number(value), 1)]


def _sure_move(value: object) -> object:
    if isinstance(value, str):
        return [(value, 1)]
    if isinstance(value, list | tuple) and value:
        return value
    raise UsageError(f"expected the name of a state, not {reprlib.repr(value)}")


_Number = Annotated[Q, PlainValidator(_number)]
_Probability = Annotated[Q, PlainValidator(_probability)]
_Name = Annotated[StrictStr, Field(min_length=0)]  # any constraint makes pydantic refuse lone surrogates
_Reward = Annotated[list[tuple[_Number, _Probability]], BeforeValidator(_sure_reward)]
_Move = Annotated[list[tuple[_Name, _Probability]], BeforeValidator(_sure_move)]
_Row = Annotated[list[_Number], Field(fail_fast=True)]


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", arbitrary_types_allowed=True)


class EmissionDocument(_Closed):
    probability: _Probability
    rewards: dict[_Name, _Reward] = {}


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
    regressors: dict[_Name, dict[_Name, _Row]]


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


def validate(data: Any) -> Document:
    try:
        return Document.model_validate(data)
    except ValidationError as failure:
        errors = failure.errors(include_url=False)
        # A misspelt key is both unknown and missing, and the first says more.
        first = next((error for error in errors if error["type"] != "missing"), errors[0])
        raise UsageError(f"{place(*first['loc'])}: {_reason(first)}") from None
