"""The numbers that a step is written in: variables for a solver, or exact values for a replay."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from lsvee_checked.verification.prove.theory import Condition, Formula, Theory, condition, merged
from lsvee_checked.verification.reals.numbers import Number
from lsvee_checked.verification.reals.polynomials import Relation
from lsvee_contracts.exact import Q, sqrt
from lsvee_contracts.protocol import Shape
from lsvee_contracts.schedules.paper import Constants, Paper
from lsvee_contracts.schedules.tight import Tight


class Range(NamedTuple):
    """Where a variable lies, and some `samples` from there. A proof lets a `whole` one be any real."""

    meaning: str
    bounds: Callable[[Any], list[tuple[Any, Relation]]]
    samples: tuple[Q, ...]
    positive: bool = False
    whole: bool = False


_ANY = Range("any real", lambda x: [], (Q(0), Q(1), Q(-1)))
_UNIT = Range("in [0, 1]", lambda x: [(x, ">="), (1 - x, ">=")], (Q(0), Q(1, 2), Q(1)))
_FRACTION = Range("in (0, 1)", lambda x: [(x, ">"), (1 - x, ">")], (Q(1, 5), Q(99, 100), Q(1, 10**12)), True)
_POSITIVE = Range("above 0", lambda x: [(x, ">")], (Q(1, 10), Q(1, 3), Q(1, 10**12)), True)
_NONNEGATIVE = Range("0 or more", lambda x: [(x, ">=")], (Q(0), Q(1, 10), Q(1)))


def _whole(least: int) -> Range:
    samples = Q(least), Q(4), Q(10**12)
    return Range(f"a whole number, {least} or more", lambda x: [(x - least, ">=")], samples, least > 0, True)


def uncached(schedule: Any) -> Any:
    """Remove a schedule's caches, which would hash symbolic numbers."""
    for name, member in vars(schedule).items():
        setattr(schedule, name, getattr(member, "__wrapped__", member))
    return schedule


class Symbols(ABC):
    """Each method that takes `names` splits them at spaces, and gives a number for each."""

    def __init__(self, constants: Constants) -> None:
        self.constants = constants
        self.declared: set[str] = set()
        """The names declared on this run of the step."""

    @abstractmethod
    def variable(self, name: str, within: Range) -> Any: ...

    @abstractmethod
    def holds(self, predicate: Callable[..., Any], *arguments: Any) -> Any:
        """Whether a claim's predicate, or a kernel, comes out true."""

    def sqrt(self, value: Any) -> Any:
        """Take the root of a plain number exactly, where `exact.sqrt` would give the solver only bounds."""
        return sqrt(value)

    def real(self, names: str) -> list[Any]:
        return self._each(names, _ANY)

    def unit(self, names: str) -> list[Any]:
        return self._each(names, _UNIT)

    def fraction(self, names: str) -> list[Any]:
        return self._each(names, _FRACTION)

    def positive(self, names: str) -> list[Any]:
        return self._each(names, _POSITIVE)

    def nonnegative(self, names: str) -> list[Any]:
        return self._each(names, _NONNEGATIVE)

    def whole(self, names: str, least: int = 1) -> list[Any]:
        return self._each(names, _whole(least))

    def shape(self) -> Shape:
        return Shape(*(self.variable(name, _whole(1)) for name in "HKMN"))

    def paper(self) -> Any:
        """The schedule that a run uses, at any sizes."""
        return uncached(Paper(self.shape(), constants=self.constants))

    def tight(self) -> Any:
        return uncached(Tight(self.shape()))

    def _each(self, names: str, within: Range) -> list[Any]:
        for name in names.split():
            if name in self.declared:
                raise ValueError(
                    f"{name} is declared twice. Declare it once, or give the second another name"
                )
            self.declared.add(name)
        return [self.variable(name, within) for name in names.split()]


class Variables(Symbols):
    def __init__(self, constants: Constants) -> None:
        super().__init__(constants)
        self.theory = Theory()
        self.ranges: dict[str, Range] = {}

    def variable(self, name: str, within: Range) -> Any:
        if (before := self.ranges.setdefault(name, within)).meaning != within.meaning:
            raise ValueError(f"{name} is declared both {before.meaning} and {within.meaning}")
        number = self.theory.variable(name, within.positive, within.whole)
        self.theory.assume(*within.bounds(number))
        return number

    def holds(self, predicate: Callable[..., Any], *arguments: Any) -> Condition:
        return Formula(self.theory, merged(self.theory.paths(lambda: condition(predicate(*arguments)))))

    def sqrt(self, value: Any) -> Any:
        return sqrt(Number.of(self.theory, self.theory.terms_of(value)))


class PointValues(Symbols):
    def __init__(self, constants: Constants, point: Mapping[str, Q]) -> None:
        super().__init__(constants)
        self.point = point

    def variable(self, name: str, within: Range) -> Q:
        value = self.point[name]
        inside = all(x > 0 or (x == 0 and relation == ">=") for x, relation in within.bounds(value))
        if not inside or (within.whole and value.denominator != 1):
            raise ValueError(f"{name} = {value} is out of its range")
        return value

    def holds(self, predicate: Callable[..., Any], *arguments: Any) -> bool:
        return bool(condition(predicate(*arguments)))
