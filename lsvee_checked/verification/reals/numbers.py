"""The symbolic number. It goes wherever a `Num` does.

It is a polynomial in unknowns, so that two ways of writing one quantity give the same thing. An unknown is a
variable, or stands for a root, a logarithm, a divisor, a maximum or a rounding. What is assumed of such an
unknown is true of the thing that it stands for.
"""

from __future__ import annotations

import math
import sys
from collections import Counter
from collections.abc import Callable
from numbers import Rational
from typing import TYPE_CHECKING, Any, NoReturn

from lsvee_checked.guard import is_ours
from lsvee_checked.verification.reals.polynomials import Relation, Terms, add, multiply, subtract
from lsvee_contracts import exact
from lsvee_contracts.exact import ONE

if TYPE_CHECKING:
    from lsvee_checked.verification.reals.explorer import Explorer

_MOST_TERMS, _MOST_POWER = 200_000, 64


def _comparison(relation: Relation, sign: int) -> Callable[[Number, Any], Any]:
    def compare(a: Number, b: Any) -> Any:
        if relation in ("==", "!=") and (b is None or isinstance(b, str | tuple | list | dict)):
            return relation == "!="
        return a.explorer.compare((a - b) * sign, relation)

    return compare


class Number(exact.Symbolic):
    """It is `whole` where a run would have an int, and otherwise stands for an exact number.

    It is the product of its `factors` and of something that is 0 or more, such as a sum of squares.
    """

    explorer: Explorer
    terms: Terms
    whole: bool
    factors: frozenset[Terms]

    @classmethod
    def of(cls, explorer: Explorer, terms: Terms, whole: bool = False) -> Number:
        number = object.__new__(cls)
        number.explorer, number.terms, number.whole = explorer, terms, whole
        number.factors = frozenset([terms])
        return number

    def _combined(self, operation: Callable[[Terms, Terms], Terms], other: object) -> Any:
        """Each path repeats the arithmetic of the one before, so results are kept."""
        theirs = self.explorer.terms_of(other)
        key = operation, id(self.terms), id(theirs) if theirs[-1][0] else theirs
        if (kept := self.explorer.results.get(key)) is None:
            if len(self.terms) * len(theirs) > _MOST_TERMS:
                self.explorer.give_up("its polynomials grow too long")
            kept = self.explorer.results[key] = operation(self.terms, theirs), self.terms, theirs
        return self.explorer.number(kept[0], self.whole and is_whole(other))

    def __add__(self, other: Any) -> Any:
        total = self._combined(add, other)
        if isinstance(total, Number) and not self.factors and not self._factors_of(other):
            total.factors = frozenset()
        return total

    def _factors_of(self, other: Any) -> frozenset[Terms]:
        if isinstance(other, Number):
            return other.factors
        terms = self.explorer.terms_of(other)
        return frozenset() if not terms[-1][0] and terms[0][1] >= 0 else frozenset([terms])

    def __mul__(self, other: Any) -> Any:
        total = self._combined(multiply, other)
        if isinstance(total, Number):
            total.factors = self.factors ^ self._factors_of(other)
        return total

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Any:
        return self

    def __sub__(self, other: Any) -> Any:
        return self._combined(subtract, other)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __abs__(self) -> Any:
        return largest(self, -self)

    def _divisor(self, other: object) -> Number:
        if self.whole and is_whole(other) and self.explorer.has_ints:
            self.explorer.give_up("it divides one int by another, which gives a float; write Q(a, b)")
        return self.of(self.explorer, self.explorer.terms_of(other))

    def __truediv__(self, other: Any) -> Any:
        inverse = (divisor := self._divisor(other)).inverse()
        return self.explorer.number((((), ONE),)) if divisor.terms == self.terms else self * inverse

    def __rtruediv__(self, other: Any) -> Any:
        return self._divisor(other) * self.inverse()

    def __floordiv__(self, other: Any) -> Any:
        return math.floor(self * ONE / other)

    def __rfloordiv__(self, other: Any) -> Any:
        return math.floor(self.inverse() * other)

    def __mod__(self, other: Any) -> Any:
        return self - self // other * other

    def __pow__(self, exponent: int) -> Any:
        if type(exponent) is not int or abs(exponent) > _MOST_POWER:
            self.explorer.give_up("it takes a power that is not an int from -64 to 64; for a root, use sqrt")
        power: Any = math.prod([self] * abs(exponent))
        return power if exponent >= 0 else 1 / power

    def __ceil__(self) -> Any:
        if self.whole:
            return self
        ceiling = self.explorer.unknown("ceil", self, positive=self.plainly_positive(), whole=True)
        self.explorer.assume((ceiling - self, ">="), (self + 1 - ceiling, ">"))
        return ceiling

    def __floor__(self) -> Any:
        return -math.ceil(-self)

    def plainly_positive(self) -> bool:
        """Say whether every term is a product of positive things."""
        return all(c > 0 and all(u in self.explorer.positive for u, _ in m) for m, c in self.terms)

    def inverse(self) -> Any:
        explorer, (monomial, coefficient) = self.explorer, self.terms[-1]
        if len(self.terms) == 1 and all(u in explorer.positive for u, _ in monomial):
            return explorer.number(explorer.single(tuple((u, -k) for u, k in monomial), 1 / coefficient))
        scale = abs(coefficient)
        scaled = self / scale
        if explorer.always(self, ">"):
            divisor = explorer.unknown("divisor", scaled, positive=True)
            explorer.assume((divisor - scaled, "=="))
            return divisor.inverse() / scale
        unless = explorer.require(self, "!=", ZeroDivisionError("division by zero"))
        inverse = explorer.unknown("inverse", scaled)
        explorer.assume_any(*unless, (inverse * scaled - 1, "=="))
        return inverse / scale

    def root(self) -> Any:
        explorer, unless = self.explorer, []
        if not all(explorer.plainly(self.of(explorer, factor), ">=") for factor in self.factors):
            unless = explorer.require(self, ">=", ValueError("no square root of a negative number"))
        root = explorer.unknown("sqrt", self, positive=self.plainly_positive())
        explorer.assume((root, ">="))
        explorer.assume_any(*unless, (root * root - self, "=="))
        return root

    def logarithm(self) -> Any:
        """Take the logarithm, which is known to increase and to lie between 1 − 1/x and x − 1."""
        explorer = self.explorer
        unless = explorer.require(self, ">", ValueError("no logarithm of a number that is not positive"))
        splits = explorer.splits_logarithms and len(self.terms) == 1 and self.plainly_positive()
        log = self._sum_of_logs() if splits else self._bounded_log()
        for other, its_log, its_unless in explorer.logarithms.values():
            explorer.assume_any(*unless, (self - other, ">"), (its_log - log, ">="))
            explorer.assume_any(*its_unless, (other - self, ">"), (log - its_log, ">="))
        explorer.logarithms[self.terms] = self, log, unless
        return log

    def _sum_of_logs(self) -> Any:
        explorer, ((monomial, coefficient),) = self.explorer, self.terms
        primes = _primes(int(coefficient.numerator))
        primes.subtract(_primes(int(coefficient.denominator)))
        logs = [k * explorer.irrational(exact.log(p)) for p, k in primes.items()]
        logs += [k * explorer.number(explorer.single(((u, 1),), ONE))._bounded_log() for u, k in monomial]
        return sum(logs, self * 0)

    def _bounded_log(self) -> Any:
        explorer = self.explorer
        if explorer.always(1 - self, ">"):
            log = -explorer.unknown("minus_log", self, positive=True)
        else:
            log = explorer.unknown("log", self)
        unless: Any = [] if self.plainly_positive() else [(-self, ">=")]
        explorer.assume_any(*unless, (self - 1 - log, ">="))
        explorer.assume_any(*unless, (self * log - self + 1, ">="))
        return log

    __gt__, __ge__ = _comparison(">", 1), _comparison(">=", 1)
    __lt__, __le__ = _comparison(">", -1), _comparison(">=", -1)
    __eq__, __ne__ = _comparison("==", 1), _comparison("!=", 1)

    def __bool__(self) -> bool:
        return self.explorer.decide(self, "!=")

    def __float__(self) -> NoReturn:
        self.explorer.give_up("it makes a float, which is not exact")

    def __index__(self) -> NoReturn:
        self.explorer.give_up("it needs a plain int, as range(n) does")

    def __hash__(self) -> int:
        """Our own code hashes only to save work, so it may miss that two numbers are equal."""
        if not _called_by_us():
            self.explorer.give_up("it puts a number in a set, a cache or a dict's keys; use a list")
        return hash((self.explorer.path, self.terms))

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self.explorer.give_up(f"it reads a number's {name}")

    def __deepcopy__(self, memo: object) -> Number:
        return self

    def __format__(self, _: str = "") -> str:
        """Our own code may put a number in a message. Other code may branch on the text."""
        if self.explorer.has_ints and not _called_by_us():
            self.explorer.give_up("it turns a number into text")
        return "a symbolic number"

    __repr__ = __format__


def _called_by_us() -> bool:
    return is_ours(sys._getframe(2).f_globals.get("__name__"))


def is_whole(number: object) -> bool:
    return number.whole if isinstance(number, Number) else isinstance(number, int)


def never_negative(number: Any, whole: bool = False) -> Any:
    """Return the same number, marked as 0 or more."""
    if not isinstance(number, Number):
        return int(number) if whole else number
    known = number.of(number.explorer, number.terms, whole)
    known.factors = frozenset()
    return known


def _extreme(builtin: Callable[..., Any], sign: int) -> Callable[..., Any]:
    """Make a `max` or `min` that in a proof gives a new unknown and does not fork, for far fewer paths."""

    def extreme(*arguments: Any, **how: Any) -> Any:
        numbers = list(arguments[0]) if len(arguments) == 1 else arguments
        some = next((number for number in numbers if isinstance(number, Number)), None)
        if how or some is None or some.explorer.searching:
            return builtin(numbers, **how)
        if not all(isinstance(number, Number | Rational) and not is_whole(number) for number in numbers):
            return builtin(numbers)
        explorer = some.explorer
        distinct = sorted({explorer.terms_of(number * sign) for number in numbers})
        if len(distinct) == 1:
            return some
        cases = [some.of(explorer, terms) for terms in distinct]
        top = explorer.unknown("max", *cases)
        explorer.assume(*((top - case, ">=") for case in cases))
        explorer.assume_any(*((top - case, "==") for case in cases))
        return top * sign

    return extreme


largest, least = _extreme(max, 1), _extreme(min, -1)


def _primes(number: int) -> Counter[int]:
    """Split off a number's small primes."""
    factors: Counter[int] = Counter()
    for prime in 2, 3, 5, 7:
        while number % prime == 0:
            factors[prime], number = factors[prime] + 1, number // prime
    return factors + Counter([number] if number > 1 else [])
