"""The numbers and limits that all transcripts share."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator

from lsvee_checked.numerals import read_number
from lsvee_checked.settings import Status, read_accuracy
from lsvee_contracts.exact import Q

MAX_NUMBERS = 2 * 10**6
MAX_REGRESSORS = 4096
MAX_UNARY = 10**6
"""Coq counts levels, actions, paths and tests in unary."""

Number = Annotated[Q, PlainValidator(lambda value: read_number(value)), PlainSerializer(str)]
Accuracy = Annotated[Q, PlainValidator(lambda value: read_accuracy(value, "it")), PlainSerializer(str)]
Index = Annotated[int, Field(strict=True, ge=0, le=MAX_UNARY)]
Small = Annotated[int, Field(strict=True, ge=1, le=MAX_UNARY)]
Count = Annotated[int, Field(strict=True, ge=1, lt=2**1000)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, arbitrary_types_allowed=True)


class Head(Part):
    """What every transcript opens with. Format 1 has no `assumptions`."""

    format: Literal[1, 2] = 2
    kind: Literal["transcript"] = "transcript"
    problem: str
    epsilon: Accuracy
    delta: Accuracy
    assumptions: dict[str, Status] = {}


def need(condition: bool, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)
