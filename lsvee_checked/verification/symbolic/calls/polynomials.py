"""Symbolic numbers in a normal form, so that two ways of writing one quantity give the same thing.

A number is a polynomial in unknowns. An unknown is a variable, or stands for a root, a logarithm, a divisor
or a rounding; one that is positive may have negative powers. Comparing two numbers forks the path.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable
from numbers import Rational
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, NoReturn, TypeAlias

from lsvee_contracts import exact
from lsvee_contracts.exact import ONE, ZERO, Q, Real

if TYPE_CHECKING:
    from lsvee_checked.verification.symbolic.calls.paths import Explorer

Monomial: TypeAlias = tuple[tuple[int, int], ...]
"""Unknowns in order, each with its power."""
Terms: TypeAlias = tuple[tuple[Monomial, Q], ...]
Relation: TypeAlias = Literal[">", ">=", "==", "!="]
_MOST_TERMS = 200_000


class Constraint(NamedTuple):
    """How a polynomial compares with 0."""

    terms: Terms
    relation: Relation

    def negated(self) -> Constraint:
        if self.relation in ("==", "!="):
            return Constraint(self.terms, "!=" if self.relation == "==" else "==")
        return Constraint(tuple((m, -c) for m, c in self.terms), ">" if self.relation == ">=" else ">=")

    @property
    def unknowns(self) -> set[int]:
        return {unknown for monomial, _ in self.terms for unknown, _ in monomial}


class Either(NamedTuple):
    """At least one of the `cases` holds."""

    cases: tuple[Constraint, ...]

    @property
    def unknowns(self) -> set[int]:
        return {unknown for case in self.cases for unknown in case.unknowns}


def product(a: Monomial, b: Monomial) -> Monomial:
    if not a or not b:
        return a or b
    powers = dict(a)
    for unknown, power in b:
        powers[unknown] = powers.get(unknown, 0) + power
    return tuple(sorted(item for item in powers.items() if item[1]))


def _collected(terms: Iterable[tuple[Monomial, Q]]) -> Terms:
    total: dict[Monomial, Q] = {}
    for monomial, coefficient in terms:
        total[monomial] = total.get(monomial, ZERO) + coefficient
    return tuple(sorted(term for term in total.items() if term[1]))


def _sum(a: Terms, b: Terms) -> Terms:
    return _collected((*a, *b))


def _difference(a: Terms, b: Terms) -> Terms:
    return _collected((*a, *((m, -c) for m, c in b)))


def _product(a: Terms, b: Terms) -> Terms:
    return _collected((product(m, n), c * d) for m, c in a for n, d in b)


def _comparison(relation: Relation, sign: int) -> Callable[[Polynomial, Any], bool]:
    def compare(a: Polynomial, b: Any) -> bool:
        if relation in ("==", "!=") and (b is None or isinstance(b, str | tuple | list | dict)):
            return relation == "!="
        return a.explorer.decide((a - b) * sign, relation)

    return compare


class Polynomial(exact.Symbolic):
    """It is `whole` where a run would have an int, and otherwise stands for an exact number.

    It is the product of its `factors` and of something that is 0 or more, such as a sum of squares.
    """

    def __init__(self, explorer: Explorer, terms: Terms, whole: bool = False) -> None:
        self.explorer, self.terms, self.whole, self.factors = explorer, terms, whole, frozenset([terms])

    def _terms_of(self, other: object) -> Terms:
        if isinstance(other, Real):
            other = self.explorer.irrational(other)
        if isinstance(other, Polynomial):
            return other.terms
        if not isinstance(other, Rational):
            self.explorer.give_up(f"it mixes an exact number with a {type(other).__name__}")
        return (((), exact.rational(other)),)

    def _combined(self, operation: Callable[[Terms, Terms], Terms], other: object) -> Any:
        """Each path repeats the arithmetic of the one before, so results are kept."""
        theirs = self._terms_of(other)
        key = operation, id(self.terms), id(theirs) if theirs[0][0] or len(theirs) > 1 else theirs
        if (kept := self.explorer.results.get(key)) is None:
            if len(self.terms) * len(theirs) > _MOST_TERMS:
                self.explorer.give_up("its polynomials grow too long")
            kept = self.explorer.results[key] = operation(self.terms, theirs), self.terms, theirs
        terms, whole = kept[0], self.whole and is_whole(other)
        if terms and terms[-1][0]:
            return Polynomial(self.explorer, terms, whole)
        constant = terms[0][1] if terms else ZERO
        return int(constant) if whole else constant

    def __add__(self, other: Any) -> Any:
        total = self._combined(_sum, other)
        if isinstance(total, Polynomial) and not self.factors and not self._factors_of(other):
            total.factors = frozenset()
        return total

    def _factors_of(self, other: Any) -> frozenset[Terms]:
        if isinstance(other, Polynomial):
            return other.factors
        return frozenset() if other >= 0 else frozenset([(((), -ONE),)])

    def __mul__(self, other: Any) -> Any:
        total = self._combined(_product, other)
        if isinstance(total, Polynomial):
            total.factors = self.factors ^ self._factors_of(other)
        return total

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Any:
        return self

    def __sub__(self, other: Any) -> Any:
        return self._combined(_difference, other)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __abs__(self) -> Any:
        return largest(self, -self)

    def _exactly_divisible(self, other: object) -> None:
        if self.whole and is_whole(other):
            self.explorer.give_up("it divides one int by another, which gives a float; write Q(a, b)")
        self._terms_of(other)

    def __truediv__(self, other: Any) -> Any:
        self._exactly_divisible(other)
        return self * (other.inverse() if isinstance(other, Polynomial) else ONE / other)

    def __rtruediv__(self, other: Any) -> Any:
        self._exactly_divisible(other)
        return self.inverse() * other

    def __floordiv__(self, other: Any) -> Any:
        return math.floor(self * ONE / other)

    def __rfloordiv__(self, other: Any) -> Any:
        return math.floor(self.inverse() * other)

    def __mod__(self, other: Any) -> Any:
        return self - self // other * other

    def __pow__(self, exponent: int) -> Any:
        if type(exponent) is not int or abs(exponent) > 16:
            self.explorer.give_up("it takes a power that is not an int from -16 to 16; for a root, use sqrt")
        power: Any = math.prod([self] * abs(exponent))
        return power if exponent >= 0 else 1 / power

    def __ceil__(self) -> Any:
        if self.whole:
            return self
        ceiling = self.explorer.unknown(("ceil", self.terms), whole=True)
        self.explorer.assume((ceiling - self, ">="), (self + 1 - ceiling, ">"))
        return ceiling

    def __floor__(self) -> Any:
        return -math.ceil(-self)

    def _is_positive_monomial(self) -> bool:
        return len(self.terms) == 1 and all(u in self.explorer.positive for u, _ in self.terms[0][0])

    def inverse(self) -> Any:
        if self._is_positive_monomial():
            ((monomial, coefficient),) = self.terms
            return Polynomial(
                self.explorer, self.explorer.single(tuple((u, -k) for u, k in monomial), 1 / coefficient)
            )
        if self.explorer.always(self, ">") or self > 0:
            scale = abs(self.terms[-1][1])
            divisor = self.explorer.unknown(("divisor", (self / scale).terms), positive=True)
            self.explorer.assume((divisor * scale - self, "=="))
            return divisor.inverse() / scale
        if self < 0:
            return -(-self).inverse()
        raise ZeroDivisionError("division by zero")

    __gt__, __ge__ = _comparison(">", 1), _comparison(">=", 1)
    __lt__, __le__ = _comparison(">", -1), _comparison(">=", -1)
    __eq__, __ne__ = _comparison("==", 1), _comparison("!=", 1)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __float__(self) -> NoReturn:
        self.explorer.give_up("it makes a float")

    def __index__(self) -> NoReturn:
        self.explorer.give_up("it needs a plain int, as range(n) does")

    def __hash__(self) -> NoReturn:
        self.explorer.give_up("it puts a number in a set, a cache or a dict's keys")

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        self.explorer.give_up(f"it reads a number's {name}")

    def __format__(self, _: str = "") -> str:
        if self.explorer.in_own_code:
            self.explorer.give_up("it turns a number into text")
        return "a symbolic number"

    def __repr__(self) -> str:
        return format(self)


def is_whole(number: object) -> bool:
    return number.whole if isinstance(number, Polynomial) else isinstance(number, int)


def never_negative(number: Any, whole: bool = False) -> Any:
    """The same number, known to be 0 or more."""
    if not isinstance(number, Polynomial):
        return int(number) if whole else number
    known = Polynomial(number.explorer, number.terms, whole)
    known.factors = frozenset()
    return known


def largest(*arguments: Any, **how: Any) -> Any:
    """`max`. In a proof it gives a new unknown and does not fork, which leaves far fewer paths."""
    numbers = list(arguments[0]) if len(arguments) == 1 else list(arguments)
    some = next((number for number in numbers if isinstance(number, Polynomial)), None)
    plain = all(isinstance(number, Polynomial | Rational) for number in numbers)
    if how or some is None or some.explorer.searching or not plain or any(map(is_whole, numbers)):
        return max(numbers, **how)
    distinct = {some._terms_of(number): number for number in numbers}
    if len(distinct) == 1:
        return some
    top = some.explorer.unknown(("max", frozenset(distinct)))
    some.explorer.assume_one_is_zero([top - number for number in distinct.values()])
    return top


def least(*arguments: Any, **how: Any) -> Any:
    numbers = list(arguments[0]) if len(arguments) == 1 else list(arguments)
    if how or not numbers or not all(isinstance(number, Polynomial | Rational) for number in numbers):
        return min(numbers, **how)
    return -largest([-number for number in numbers])


@exact.sqrt.register
def _sqrt(x: Polynomial) -> Any:
    if not (all(map(x.explorer.never_negative, x.factors)) or x.explorer.always(x, ">=") or x >= 0):
        raise ValueError("no square root of a negative number")
    root = x.explorer.unknown(("sqrt", x.terms))
    x.explorer.assume((root, ">="), (root * root - x, "=="))
    return root


@exact.log.register
def _log(x: Polynomial) -> Any:
    """The logarithm of a product is written as a sum. Of the rest, 1 − 1/x ≤ log x ≤ x − 1 is known."""
    explorer, ((monomial, coefficient), *_) = x.explorer, x.terms
    if (
        x._is_positive_monomial()
        and coefficient > 0
        and (len(monomial) > 1 or monomial[0][1] != 1 or coefficient != 1)
    ):
        logs = [k * _log(Polynomial(explorer, explorer.single(((u, 1),), ONE))) for u, k in monomial]
        factors = _factors(int(coefficient.numerator))
        factors.subtract(_factors(int(coefficient.denominator)))
        return sum([k * explorer.irrational(exact.log(p)) for p, k in factors.items()], sum(logs))
    if not (explorer.always(x, ">") or x > 0):
        raise ValueError("no logarithm of a number that is not positive")
    if x == 1:
        return ZERO
    sign = 1 if x > 1 else -1
    log = sign * explorer.unknown(("log", x.terms, sign), positive=True)
    explorer.assume((x - 1 - log, ">="), (x * log - x + 1, ">="))
    return log


def _factors(number: int) -> Counter[int]:
    """Its small primes, and what is left."""
    factors: Counter[int] = Counter()
    for prime in 2, 3, 5, 7:
        while number % prime == 0:
            factors[prime], number = factors[prime] + 1, number // prime
    return factors + Counter([number] * (number > 1))


@exact.ceil.register
def _ceil(x: Polynomial) -> Any:
    return math.ceil(x)
