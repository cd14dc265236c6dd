"""A JSON document, or a dict laid out like one, read piece by piece with errors that say where and why."""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from numbers import Number
from typing import Any, TypeVar

from lsvee_checked.errors import UsageError

T = TypeVar("T")
_REPEATED = object()


@Number.register
@dataclass(frozen=True, eq=False, slots=True)
class JsonNumber:
    """A number of a file, still as it was written."""

    text: str

    def __repr__(self) -> str:
        return self.text


class JsonFloat(JsonNumber):
    """One with a point or an exponent, which is allowed a float's rounding."""

    __slots__ = ()


def _mark_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Give a repeated key a value that nothing accepts, so that it is reported with its place."""
    found = dict(pairs)
    if len(found) < len(pairs):
        found.update((key, _REPEATED) for key, times in Counter(key for key, _ in pairs).items() if times > 1)
    return found


JSON_HOOKS = {
    "parse_int": lru_cache(2**16)(JsonNumber),
    "parse_float": lru_cache(2**16)(JsonFloat),
    "parse_constant": JsonFloat,
    "object_pairs_hook": _mark_repeats,
}


def is_list(kind: type) -> bool:
    """Tell whether a value of this type may stand for a list, as a tuple or an array may."""
    return kind is list or (issubclass(kind, Iterable) and not issubclass(kind, str | bytes | Mapping))


def place(*steps: object) -> str:
    """A position in the document, such as levels[0].hall.next."""
    written = (f".{s}" if isinstance(s, str) and s.isidentifier() else f"[{s!r}]" for s in steps)
    return "".join(written).lstrip(".") or "the top level"


class Piece:
    """A `value` of the document, and the `steps` that lead to it."""

    def __init__(self, value: Any, steps: tuple[object, ...] = ()) -> None:
        self.value, self.steps = value, steps
        if value is _REPEATED:
            raise self.error("this key is repeated")

    def error(self, why: object) -> UsageError:
        return UsageError(f"{place(*self.steps)}: {why}")

    def unexpected(self, expected: str) -> UsageError:
        return self.error(f"expected {expected}, not {reprlib.repr(self.value)}")

    def text(self) -> str:
        if not isinstance(self.value, str) or self.value.encode(errors="replace").decode() != self.value:
            raise self.unexpected("text")
        return str(self.value)

    def number(self, read: Callable[[object], T]) -> T:
        try:
            return read(self.value)
        except UsageError as error:
            raise self.error(error) from None

    def items(self, expected: str = "a list", empty: bool = True) -> list[Piece]:
        if not is_list(type(self.value)) or getattr(self.value, "shape", None) == ():
            raise self.unexpected(expected)
        items = [Piece(item, (*self.steps, i)) for i, item in enumerate(self.value)]
        if not (items or empty):
            raise self.error("must not be empty")
        return items

    def pairs(self) -> Iterator[list[Piece]]:
        """Read a list of outcomes, each with its probability."""
        for item in self.items():
            if len(pair := item.items("a pair with its probability")) != 2:
                raise item.unexpected("a pair with its probability")
            yield pair

    def entries(self, empty: bool = True) -> dict[str, Piece]:
        if not isinstance(self.value, Mapping):
            raise self.unexpected("an object")
        if not (self.value or empty):
            raise self.error("must not be empty")
        steps = self.steps
        return {Piece(key, steps).text(): Piece(value, (*steps, key)) for key, value in self.value.items()}

    def keyed(self, known: Collection[str], what: str, every: bool = True) -> dict[str, Piece]:
        """Read an object whose keys are `known` names, and by default all of them."""
        entries = self.entries()
        if unknown := [name for name in entries if name not in known]:
            raise self.error(f"unknown {what} {unknown[0]!r}")
        if every and (missing := [name for name in known if name not in entries]):
            raise self.error(f"{what} {missing[0]!r} is missing")
        return entries

    def fields(self, *required: str, **defaults: object) -> dict[str, Piece]:
        """Read an object that has the `required` keys, may have those of `defaults`, and has no others."""
        entries = self.entries()
        if unknown := [
            piece for key, piece in entries.items() if key not in required and key not in defaults
        ]:
            raise unknown[0].error("unknown key")
        if missing := [key for key in required if key not in entries]:
            raise Piece(None, (*self.steps, missing[0])).error("missing")
        return {key: Piece(value, (*self.steps, key)) for key, value in defaults.items()} | entries
