"""Runs a function on symbolic numbers, once for each way that its comparisons can go."""

from __future__ import annotations

import math
import operator
import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cache
from numbers import Rational
from random import Random
from typing import Any, NoReturn, TypeAlias, TypeVar

from lsvee_checked.verification.reals.numbers import Number
from lsvee_checked.verification.reals.polynomials import Clause, Constraint, Relation, Terms, times
from lsvee_contracts.exact import ONE, Q, Real, Undecided, rational

T = TypeVar("T")
Condition: TypeAlias = tuple[Any, Relation]
"""A number, and how it compares with 0."""
_TESTS = {">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne}
_BOUNDED = "log", "minus_log", "ceil", "round_up", "constant"


class CannotFollow(BaseException):
    """The code did something that a symbolic number cannot stand in for."""


class OutOfTime(BaseException):
    pass


class Impossible(BaseException):
    """No numbers take this path."""


@dataclass
class _Fork:
    question: Hashable
    answers: list[Any]
    """The one being followed, then those still to follow."""


class Explorer:
    """It holds the unknowns and follows every path, possible or not. A subclass asks a solver which are.

    It stops at the CPU time `deadline`. With an `rng` it only searches: it takes forks in a random order,
    and rounds irrational constants.
    """

    most_forks = 500
    """The limit on the forks of one path."""
    has_ints = True
    """Whether a whole number stands for a Python int, as in a run."""
    splits_logarithms = True
    """Whether the logarithm of a product of positive things is written as a sum."""
    lean: float | None = None
    """In a search, the chance with which the next comparisons should come out true."""
    trusting = False
    """Whether the code under way is known to take only roots, logarithms and quotients that exist."""
    path = 0
    """A number of its own for each path."""

    def __init__(self, deadline: float = math.inf, rng: Random | None = None) -> None:
        self.deadline, self._rng, self.searching = deadline, rng, rng is not None
        self.meanings: dict[tuple[Any, ...], int] = {}
        """Each unknown's index, by a variable's name or by a function's name and its arguments."""
        self.variables: dict[str, int] = {}
        self.positive: set[int] = set()
        self.constants: dict[int, tuple[Q, Q]] = {}
        """The bounds of the unknowns that stand for positive irrational constants."""
        self.results: dict[Hashable, tuple[Terms, Terms, Terms]] = {}
        self.single = cache(lambda monomial, coefficient: ((monomial, coefficient),))
        self.assumed: dict[Clause, None] = {}
        """Ranges and definitions."""
        self.taken: dict[Constraint, None] = {}
        """How the comparisons went on this path."""
        self.logarithms: dict[Terms, tuple[Number, Any, list[Condition]]] = {}
        self.reason = ""
        """Why it gave up on this path, if it did."""
        self._irrationals: list[Real] = []
        self._forks: list[_Fork] = []
        self._depth = 0

    # What a solver adds

    def begin(self) -> None:
        """Start a path."""
        self.reason = ""

    def add(self, clause: Clause) -> None:
        """Take note that this holds on the path."""

    def allows(self, constraint: Constraint) -> bool:
        return True

    def always(self, number: Number, relation: Relation) -> bool:
        """Say whether it is known, without a fork, to compare with 0 in this way."""
        return self.plainly(number, relation)

    # Numbers

    def number(self, terms: Terms, whole: bool = False) -> Any:
        if terms[-1][0]:
            return Number.of(self, terms, whole)
        return int(terms[0][1]) if whole and self.has_ints else terms[0][1]

    def terms_of(self, value: object) -> Terms:
        if isinstance(value, Real):
            value = self.irrational(value)
        if isinstance(value, Number):
            return value.terms
        if not isinstance(value, Rational):
            self.give_up(f"{value!r:.40} is not exact; write x / 2 for 0.5 * x")
        return (((), rational(value)),)

    def unknown(self, name: str, *of: Number, positive: bool = False, whole: bool = False) -> Any:
        """Return the unknown that stands for the function `name` of those numbers."""
        index = self.meanings.setdefault((name, *(number.terms for number in of)), len(self.meanings))
        unknown = self.number(self.single(((index, 1),), ONE), whole)
        if positive:
            self.positive.add(index)
            self._assume((Constraint(unknown.terms, ">"),))
        return unknown

    def variable(self, name: str, positive: bool = False, whole: bool = False) -> Any:
        unknown = self.unknown(name, positive=positive, whole=whole)
        self.variables[name] = self.meanings[name,]
        return unknown

    def irrational(self, value: Real) -> Any:
        """Return an unknown that lies between the constant's bounds."""
        if self.searching:
            return Q(int(value.low * 10**15), 10**15)
        place = next((i for i, known in enumerate(self._irrationals) if _same(known, value)), None)
        if place is None:
            place = len(self._irrationals)
            self._irrationals.append(value)
        bounds = [Number.of(self, (((), Q(end)),)) for end in (value.low, value.high, place)]
        unknown = self.unknown("constant", *bounds, positive=value.low > 0)
        if value.low > 0:
            self.constants[unknown.terms[0][0][0][0]] = value.low, value.high
        self.assume((unknown - value.low, ">="), (value.high - unknown, ">="))
        return unknown

    @property
    def relaxed(self) -> bool:
        """Whether some unknown is only bounded, where it stands for one number."""
        return any(name in _BOUNDED and of for name, *of in self.meanings)

    # Conditions

    def constraint(self, number: Any, relation: Relation) -> Constraint | bool:
        """Divide by any positive factor that the terms share, such as n, and answer if that settles it."""
        terms = self.terms_of(number)
        if terms[-1][0]:
            powers = [dict(monomial) for monomial, _ in terms]
            least = {u: min(term.get(u, 0) for term in powers) for u in powers[0] if u in self.positive}
            shared, scale = tuple((u, -k) for u, k in least.items() if k > 0), abs(terms[-1][1])
            terms = tuple(sorted((times(m, shared), c / scale) for m, c in terms))
        return Constraint(terms, relation) if terms[-1][0] else bool(_TESTS[relation](terms[0][1], 0))

    def assume(self, *conditions: Condition) -> None:
        """Leave out the calls in which one of these is false."""
        for condition in conditions:
            self.assume_any(condition)

    def assume_any(self, *conditions: Condition) -> None:
        """Leave out the calls in which all of these are false."""
        cases: list[Constraint] = []
        for number, relation in conditions:
            if (terms := self.terms_of(number))[-1][0]:
                cases.append(Constraint(terms, relation))
            elif _TESTS[relation](terms[0][1], 0):
                return
        if not cases:
            raise Impossible
        self._assume(tuple(cases))

    def _assume(self, clause: Clause) -> None:
        if clause not in self.assumed:
            self.assumed[clause] = None
            self.add(clause)

    def plainly(self, number: Number, relation: Relation) -> bool:
        """Say whether its form shows that it compares with 0 in this way."""
        return relation != "==" and number.plainly_positive()

    def require(self, number: Number, relation: Relation, error: Exception) -> list[Condition]:
        """Raise `error` unless the condition holds. Return the ways in which it may still be false."""
        if self.trusting:
            self.assume((number, relation))
        elif not (self.always(number, relation) or self.decide(number, relation)):
            raise error
        return []

    def compare(self, number: Any, relation: Relation) -> Any:
        """Give the result of a comparison. A subclass may put off the fork until its truth is asked."""
        return self.decide(number, relation)

    def decide(self, number: Any, relation: Relation) -> bool:
        """Say whether `number` compares with 0 in this way, on this path."""
        if isinstance(yes := self.constraint(number, relation), bool):
            return yes
        if yes in self.taken or (no := yes.negated()) in self.taken:
            return yes in self.taken
        answer = self.fork(yes)
        self.taken[yes if answer else no] = None
        self.add((yes if answer else no,))
        return answer

    # Paths

    def fork(self, yes: Constraint) -> bool:
        return self.choose(
            yes, lambda: [a for a in (True, False) if self.allows(yes if a else yes.negated())]
        )

    def choose(self, question: Hashable, answers: Callable[[], list[T]]) -> T:
        """Follow each of the `answers` in turn."""
        if time.process_time() > self.deadline:
            raise OutOfTime
        if self._depth == len(self._forks):
            if self._depth == self.most_forks:
                self.give_up(f"it branches past the limit of {self.most_forks} times, as a loop up to n does")
            self._forks.append(_Fork(question, answers()))
            if self._rng:
                self._rng.shuffle(self._forks[-1].answers)
        fork = self._forks[self._depth]
        if fork.question != question:
            self.give_up("its arguments do not decide what it does")
        self._depth += 1
        if not fork.answers:
            raise Impossible
        answer: T = fork.answers[0]
        return answer

    def explore(self, function: Callable[[], T]) -> Iterator[T | CannotFollow]:
        """Yield what `function` returns on each path. It may itself explore a part of its work."""
        outer = self._forks, self._depth
        self._forks = forks = list[_Fork]()
        try:
            while True:
                self._depth = 0
                self.begin()
                try:
                    end = function()
                    if self._depth < len(forks):
                        self.give_up("its arguments do not decide what it does")
                    yield CannotFollow(self.reason) if self.reason else end
                except CannotFollow as error:
                    yield error
                except Impossible:
                    pass
                while forks and len(forks[-1].answers) <= 1:
                    forks.pop()
                if not forks:
                    return
                del forks[-1].answers[0]
        finally:
            self._forks, self._depth = outer

    def give_up(self, reason: str) -> NoReturn:
        self.reason = self.reason or reason  # in case the code catches the error
        raise CannotFollow(self.reason)


def _same(a: Real, b: Real) -> bool:
    try:
        return (a.low, a.high) == (b.low, b.high) and a == b
    except Undecided:
        return False
