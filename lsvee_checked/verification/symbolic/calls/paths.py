"""Runs a function once for each way that its comparisons can go."""

from __future__ import annotations

import operator
import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any, NoReturn, TypeVar

from lsvee_checked.verification.symbolic.calls.polynomials import (
    Constraint,
    Either,
    Polynomial,
    Relation,
    Terms,
    product,
)
from lsvee_checked.verification.symbolic.calls.solving import Linear, solve
from lsvee_contracts.exact import ONE, Q, Real, Undecided

T = TypeVar("T")
MAX_FORKS = 500
"""On one path."""
_SIGN_STEPS = 200_000
_TESTS = {">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne}


class CannotFollow(BaseException):
    """The code did something that a symbolic number cannot stand in for."""


class OutOfTime(BaseException):
    pass


class _Impossible(BaseException):
    pass


@dataclass
class _Fork:
    question: Hashable
    answers: list[Any]
    """The one being followed, then those still to follow."""


class Explorer:
    """It stops at the CPU time `deadline`. With an `rng` it only searches: it takes forks in a random order,
    and rounds irrational constants.
    """

    def __init__(self, deadline: float, rng: Random | None = None) -> None:
        self.deadline, self._rng, self.searching = deadline, rng, rng is not None
        self.positive: set[int] = set()
        self.variables: dict[str, int] = {}
        self.in_own_code = False
        """Whether the user's code is running."""
        self.results: dict[Hashable, tuple[Terms, Terms, Terms]] = {}
        self.single = cache(lambda monomial, coefficient: ((monomial, coefficient),))
        self._unknowns: dict[Hashable, int] = {}
        self._irrationals: list[Real] = []
        self._always: dict[Constraint, list[Constraint | Either] | None] = {}
        self._constants: dict[int, tuple[Q, Q]] = {}
        self._linear = Linear(self.positive, self._constants)
        self._forks: list[_Fork] = []
        self._begin()

    def _begin(self) -> None:
        self.assumed: dict[Constraint | Either, None] = {}
        """On this path: ranges and definitions."""
        self.taken: dict[Constraint, None] = {}
        """On this path: how the comparisons went."""
        self._depth, self._reason = 0, ""
        self._linear.start()

    def explore(self, function: Callable[[], T]) -> Iterator[T | CannotFollow]:
        """What it returns on each path that linear reasoning cannot rule out."""
        while True:
            self._begin()
            try:
                end = function()
                if self._depth < len(self._forks):
                    self.give_up("its arguments do not decide what it does")
                yield CannotFollow(self._reason) if self._reason else end
            except CannotFollow as error:
                yield error
            except _Impossible:
                pass
            while self._forks and len(self._forks[-1].answers) <= 1:
                self._forks.pop()
            if not self._forks:
                return
            del self._forks[-1].answers[0]

    def give_up(self, reason: str) -> NoReturn:
        self._reason = self._reason or reason  # in case the code catches the error
        raise CannotFollow(self._reason)

    def _index(self, meaning: Hashable) -> int:
        return self._unknowns.setdefault(meaning, len(self._unknowns))

    def unknown(self, meaning: Hashable, positive: bool = False, whole: bool = False) -> Polynomial:
        index = self._index(meaning)
        unknown = Polynomial(self, self.single(((index, 1),), ONE), whole)
        if positive:
            self.positive.add(index)
            self.assume((unknown, ">"))
        return unknown

    def variable(self, name: str, positive: bool = False, whole: bool = False) -> Polynomial:
        unknown = self.unknown(name, positive, whole)
        self.variables[name] = self._unknowns[name]
        return unknown

    def irrational(self, value: Real) -> Any:
        """An unknown that lies between the constant's bounds."""
        if self._rng:
            return Q(int(value.low * 10**15), 10**15)
        index = next((i for i, known in enumerate(self._irrationals) if _same(known, value)), None)
        if index is None:
            index = len(self._irrationals)
            self._irrationals.append(value)
        if value.low > 0:
            self._constants[self._index(("constant", index))] = value.low, value.high
        unknown = self.unknown(("constant", index), positive=value.low > 0)
        self.assume((unknown - value.low, ">="), (value.high - unknown, ">="))
        return unknown

    def assume(self, *conditions: tuple[Any, Relation]) -> None:
        """Leave out the calls in which these numbers do not compare with 0 as given."""
        for number, relation in conditions:
            if not isinstance(number, Polynomial):
                if not _TESTS[relation](number, 0):
                    raise _Impossible
            elif (constraint := Constraint(number.terms, relation)) not in self.assumed:
                self.assumed[constraint] = None
                self._linear.add(constraint)

    def assume_one_is_zero(self, numbers: list[Polynomial]) -> None:
        """And that the others are 0 or more."""
        if (
            either := Either(tuple(Constraint(number.terms, "==") for number in numbers))
        ) not in self.assumed:
            self.assume(*((number, ">=") for number in numbers))
            self.assumed[either] = None
            self._linear.add(either)

    def choose(self, question: Hashable, answers: Callable[[], list[T]]) -> T:
        """Follow each of the `answers` in turn."""
        if time.process_time() > self.deadline:
            raise OutOfTime
        if self._depth == len(self._forks):
            if self._depth == MAX_FORKS:
                self.give_up(
                    f"it compares numbers over {MAX_FORKS} times on one path, as a loop up to n does"
                )
            self._forks.append(_Fork(question, answers()))
            if self._rng:
                self._rng.shuffle(self._forks[-1].answers)
        fork = self._forks[self._depth]
        if fork.question != question:
            self.give_up("its arguments do not decide what it does")
        self._depth += 1
        if not fork.answers:
            raise _Impossible
        answer: T = fork.answers[0]
        return answer

    def decide(self, number: Any, relation: Relation) -> bool:
        """Whether `number` compares with 0 in this way, on this path."""
        if not isinstance(number, Polynomial):
            return bool(_TESTS[relation](number, 0))
        yes = self._reduced(number, relation)
        if yes in self.taken or (no := yes.negated()) in self.taken:
            return yes in self.taken
        answer = self.choose(
            yes, lambda: [a for a, c in ((True, yes), (False, no)) if self._linear.allows(c)]
        )
        self.taken[yes if answer else no] = None
        self._linear.add(yes if answer else no)
        return answer

    def _reduced(self, number: Polynomial, relation: Relation) -> Constraint:
        """Divided by whatever positive factor its terms share, such as n."""
        powers = [dict(monomial) for monomial, _ in number.terms]
        least = {u: min(term.get(u, 0) for term in powers) for u in powers[0] if u in self.positive}
        shared, scale = tuple((u, -k) for u, k in least.items() if k > 0), abs(number.terms[-1][1])
        return Constraint(tuple(sorted((product(m, shared), c / scale) for m, c in number.terms)), relation)

    def never_negative(self, terms: Terms) -> bool:
        """On this path, by linear reasoning."""
        return self._ruled_out(Constraint(terms, ">=").negated())

    def _ruled_out(self, constraint: Constraint) -> bool:
        return self.choose(constraint, lambda: [not self._linear.allows(constraint)])

    def always(self, number: Polynomial, relation: Relation) -> bool:
        """Whether the ranges of its own unknowns show that it compares with 0 in this way."""
        opposite = Constraint(number.terms, relation).negated()
        if self._ruled_out(opposite):
            return True
        if opposite not in self._always:
            unknowns = opposite.unknowns
            facts = [c for c in self.assumed if c.unknowns <= unknowns]
            self._always[opposite] = facts if solve([opposite, *facts], _SIGN_STEPS)[0] == "unsat" else None
        needs = self._always[opposite]
        return needs is not None and all(fact in self.assumed for fact in needs)

    def is_impossible(self, steps: int) -> bool:
        """Whether z3 proves that no numbers take this path."""
        return solve([*self.assumed, *self.taken], steps)[0] == "unsat"

    def points(self, steps: int) -> Iterator[dict[str, Q]]:
        """Values of the variables that should take this path: well inside it, and then on its edge."""
        inside = [c._replace(relation=">") if c.relation == ">=" else c for c in self.taken]
        for taken in dict.fromkeys([tuple(inside), tuple(self.taken)]):
            verdict, point = solve([*self.assumed, *taken], steps, self.variables)
            if verdict == "sat":
                yield point


def _same(a: Real, b: Real) -> bool:
    try:
        return (a.low, a.high) == (b.low, b.high) and a == b
    except Undecided:
        return False
