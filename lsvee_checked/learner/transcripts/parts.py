"""The numbers and limits that all transcripts share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, ValidationError

from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_number
from lsvee_checked.settings import Status, read_accuracy
from lsvee_contracts.exact import ZERO, Q

MAX_NUMBERS = 2 * 10**6
MAX_REGRESSORS = 4096
MAX_UNARY = 10**6
"""Coq counts levels, actions, paths and tests in unary."""

Number = Annotated[Q, PlainValidator(lambda value: read_number(value)), PlainSerializer(str)]
Accuracy = Annotated[Q, PlainValidator(lambda value: read_accuracy(value, "it")), PlainSerializer(str)]
Index = Annotated[int, Field(strict=True, ge=0, le=MAX_UNARY)]
Small = Annotated[int, Field(strict=True, ge=1, le=MAX_UNARY)]
Count = Annotated[int, Field(strict=True, ge=1, lt=2**1000)]
Integer = Annotated[int, Field(strict=True, gt=-(2**256), lt=2**256)]
Episode = list[tuple[Index, Index, Number]]
"""The observation, action and reward of each level."""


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
    schedule: str

    @classmethod
    def read(cls, document: object, refusal: str) -> Self:
        try:
            return cls.model_validate(document)
        except ValidationError as error:
            first = error.errors()[0]
            where = f"at {'.'.join(map(str, first['loc'])):.200}: " if first["loc"] else ""
            raise UsageError(f"{refusal}: {where}{first['msg'].removeprefix('Value error, ')}") from None

    @abstractmethod
    def bounded(self) -> Iterator[tuple[str, Q]]:
        """Yield each number that the model needs in [0, 1], after the words that say where it is."""


def predictions_in(rows: list[list[list[Q]]]) -> Iterator[tuple[str, Q]]:
    for x, table in enumerate(rows):
        for f, row in enumerate(table):
            yield from ((f"rows[{x}][{f}] has a prediction", value) for value in row)


def rewards_in(place: str, episode: Episode) -> Iterator[tuple[str, Q]]:
    yield from ((f"{place} has a reward", r) for _, _, r in episode)
    yield f"{place} has a total", total(episode)


def total(episode: Episode) -> Q:
    return sum((r for _, _, r in episode), ZERO)


def need(condition: bool, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)
