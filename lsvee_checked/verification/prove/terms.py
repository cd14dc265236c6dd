"""Numbers that write SMT-LIB instead of computing, so that the code of a run can state its own proofs.

A `Term` goes wherever a `Num` does. Comparing two gives a `Formula`, and code that branches on one
is run once for each way that the branch can go.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable
from numbers import Rational
from typing import Any, TypeAlias, TypeVar

from lsvee_checked.errors import UsageError
from lsvee_contracts import exact
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.exact import Q, Real
from lsvee_contracts.schedules.adaptive import round_up

T = TypeVar("T")
MAX_BRANCHES = 200
"""On one path."""
MAX_PATHS = 5_000
_TAKEN = (
    "true false and or not xor ite distinct let as par match exists forall abs div mod rem pi exp sin cos tan"
)
_PLAIN = re.compile(rf"(?!({_TAKEN.replace(' ', '|')}|\w+_\d+)$)[A-Za-z]\w*", re.ASCII)
"""A name that neither SMT-LIB nor `Theory.applied` has a use for."""


class TooManyPaths(UsageError):
    pass


class Formula:
    def __init__(self, theory: Theory, text: str) -> None:
        self.theory, self.text = theory, text

    def __bool__(self) -> bool:
        return self.theory.branch(self)

    def _with(self, operator: str, other: Any) -> Formula:
        return Formula(self.theory, f"({operator} {self.text} {written(other)})")

    def __and__(self, other: Any) -> Formula:
        return self._with("and", other)

    def __or__(self, other: Any) -> Formula:
        return self._with("or", other)

    __rand__, __ror__ = __and__, __or__

    def __eq__(self, other: Any) -> Any:
        return self._with("=", other)

    def __ne__(self, other: Any) -> Any:
        return self._with("distinct", other)


Condition: TypeAlias = Formula | bool


def condition(value: object) -> Condition:
    """A comparison, a bool or a `Check`. Python would take a list or a number for true, too."""
    if isinstance(value, Check):
        return condition(value.holds)
    if not isinstance(value, Formula | bool):
        kind = "number" if isinstance(value, Term | Rational | Real) else type(value).__name__
        raise TypeError(f"a condition is a comparison, True, False or at_most(…), and this is a {kind}")
    return value


def written(value: object) -> str:
    known = condition(value)
    return known.text if isinstance(known, Formula) else str(known).lower()


def joined(operator: str, texts: Iterable[str]) -> str:
    """An `and` or an `or`, which SMT-LIB defines only for two or more."""
    neutral = "true" if operator == "and" else "false"
    parts = [text for text in dict.fromkeys(texts) if text != neutral] or [neutral]
    return parts[0] if len(parts) == 1 else f"({operator} {' '.join(parts)})"


def _implication(premises: Iterable[str], conclusion: str) -> str:
    premise = joined("and", premises)
    return conclusion if premise == "true" else f"(=> {premise} {conclusion})"


def merged(paths: Iterable[tuple[list[str], object]]) -> str:
    """True when the path that is taken ends in a true condition."""
    return joined("or", (joined("and", [*taken, written(end)]) for taken, end in paths if end is not False))


def symbol(name: str) -> str:
    """What SMT-LIB calls a variable."""
    return name if _PLAIN.fullmatch(name) else f"v.{name.encode().hex()}"


def numeral(value: int | Q) -> str:
    if not isinstance(value, Rational | Q):
        raise TypeError(f"{value!r} is not exact, so it cannot enter a proof; write x / 2 for 0.5 * x")
    top, bottom = abs(value.numerator), value.denominator
    size = f"{top}.0" if bottom == 1 else f"(/ {top}.0 {bottom}.0)"
    return size if value >= 0 else f"(- {size})"


def _comparison(operator: str) -> Callable[[Term, Any], Any]:
    return lambda a, b: Formula(a.theory, f"({operator} {a.text} {a.theory.term(b).text})")


class Term(exact.Symbolic):
    """A real number. `whole` marks one that rounding up leaves as it is."""

    def __init__(self, theory: Theory, text: str, whole: bool = False) -> None:
        self.theory, self.text, self.whole = theory, text, whole

    def _apply(self, operator: str, other: Any) -> Term:
        return Term(self.theory, f"({operator} {self.text} {self.theory.term(other).text})")

    def __add__(self, other: Any) -> Term:
        return self._apply("+", other)

    def __sub__(self, other: Any) -> Term:
        return self._apply("-", other)

    def __mul__(self, other: Any) -> Term:
        return self if isinstance(other, int | Q) and other == 1 else self._apply("*", other)

    def __truediv__(self, other: Any) -> Term:
        if isinstance(other, Term) or other == 0:
            self.theory.need(self.theory.term(other) != 0)
        return self._apply("/", other)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: Any) -> Term:
        return self.theory.term(other) - self

    def __rtruediv__(self, other: Any) -> Term:
        return self.theory.term(other) / self

    def __pow__(self, exponent: int) -> Any:
        if not isinstance(exponent, int) or abs(exponent) > 64:
            raise TypeError("an exponent in a proof is an int from -64 to 64; for a root, use sqrt")
        power: Any = math.prod([self] * abs(exponent))
        return power if exponent >= 0 else 1 / power

    def __neg__(self) -> Term:
        return Term(self.theory, f"(- {self.text})")

    def __abs__(self) -> Term:
        return Term(self.theory, f"(ite (>= {self.text} 0.0) {self.text} (- {self.text}))")

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __float__(self) -> float:
        raise TypeError("a float is not exact, so code that makes one cannot enter a proof")

    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))
    __eq__, __ne__ = map(_comparison, ("=", "distinct"))

    def __hash__(self) -> int:
        raise TypeError("a set or a dict cannot tell which symbolic numbers are equal; use a list")

    def __repr__(self) -> str:
        return "(a symbolic number)"


def _same(a: Real, b: Real) -> bool:
    try:
        return (a.low, a.high) == (b.low, b.high) and a == b
    except exact.Undecided:
        return False


class Theory:
    """The variables of one step and the `facts` about them. Each fact is true of the real thing.

    `needs` are the conditions under which every quotient, root and logarithm exists; a proof must
    establish them too. `relaxed` says that some variable is only bounded, where it stands for one number.
    """

    def __init__(self) -> None:
        self.meanings: dict[str, str] = {}
        self.facts: list[str] = []
        self.needs: list[str] = []
        self.relaxed = False
        self._applied: dict[str, dict[str, tuple[Term, Term]]] = {}
        self._irrationals: list[tuple[Real, Term]] = []
        self._paths: list[tuple[list[bool], list[str]]] = []

    def term(self, value: Term | int | Q | Real) -> Term:
        if isinstance(value, Real):
            return self._irrational(value)
        return value if isinstance(value, Term) else Term(self, numeral(value))

    def _irrational(self, value: Real) -> Term:
        """A variable that is known only to lie close to `value`."""
        known = next((term for other, term in self._irrationals if _same(other, value)), None)
        if known is None:
            known = self.variable(f"real_{len(self._irrationals) + 1}", repr(value))
            self._irrationals.append((value, known))
            self.fact(known >= value.low, known <= value.high)
            self.relaxed = True
        return known

    def variable(self, name: str, meaning: str, whole: bool = False) -> Term:
        self.meanings[name] = meaning
        return Term(self, name, whole)

    def fact(self, *conclusions: Formula, given: Iterable[Formula] = ()) -> None:
        self.facts.append(_implication(map(written, given), joined("and", map(written, conclusions))))

    def need(self, formula: Formula) -> None:
        self.needs.append(_implication((text for _, taken in self._paths for text in taken), formula.text))

    def applied(self, function: str, x: Term) -> Term:
        """The variable that stands for function(x)."""
        known = self._applied.setdefault(function, {})
        if x.text not in known:
            name = f"{function}_{len(known) + 1}"
            known[x.text] = x, self.variable(name, f"{function} of {x.text}", whole=function == "ceil")
        return known[x.text][1]

    def applications(self, function: str) -> list[tuple[Term, Term]]:
        """Each x so far, with the variable for function(x)."""
        return list(self._applied.get(function, {}).values())

    def explore(self, function: Callable[[], T]) -> list[tuple[list[str], T]]:
        """Every way through `function`, possible or not: the branches taken, and the result."""
        ends: list[tuple[list[str], T]] = []
        choices: list[bool] = []
        while True:
            taken: list[str] = []
            self._paths.append((choices, taken))
            try:
                ends.append((taken, function()))
            finally:
                self._paths.pop()
            if len(ends) > MAX_PATHS:
                raise TooManyPaths(f"the code has more than the limit of {MAX_PATHS:,} paths")
            while choices and not choices[-1]:
                choices.pop()
            if not choices:
                return ends
            choices[-1] = False

    def branch(self, formula: Formula) -> bool:
        choices, taken = self._paths[-1]
        if len(taken) >= MAX_BRANCHES:
            raise TooManyPaths(
                f"the code branches past the limit of {MAX_BRANCHES} times, as a loop on a symbol would"
            )
        if len(taken) == len(choices):
            choices.append(True)
        choice = choices[len(taken)]
        taken.append(formula.text if choice else f"(not {formula.text})")
        return choice


@exact.sqrt.register
def _sqrt(x: Term) -> Term:
    root = x.theory.applied("sqrt", x)
    x.theory.need(x >= 0)
    x.theory.fact(root >= 0, root * root == x, given=[x >= 0])
    return root


@exact.log.register
def _log(x: Term) -> Term:
    """Known only to be increasing, at most x − 1, positive past 1, and at least ½ from 2."""
    theory, log = x.theory, x.theory.applied("log", x)
    theory.relaxed = True
    theory.need(x > 0)
    theory.fact(log <= x - 1, given=[x > 0])
    theory.fact(log > 0, given=[x > 1])
    theory.fact(2 * log >= 1, given=[x >= 2])
    for y, other in theory.applications("log"):
        if other is not log:
            theory.fact(log <= other, given=[x > 0, x <= y])
            theory.fact(other <= log, given=[y > 0, y <= x])
    return log


@exact.ceil.register
def _ceil(x: Term) -> Any:
    if x.whole:
        return x
    ceiling = x.theory.applied("ceil", x)
    x.theory.relaxed = True
    x.theory.fact(x <= ceiling, ceiling < x + 1)
    return ceiling


@round_up.register
def _round_up(x: Term) -> Any:
    rounded = x.theory.applied("round_up", x)
    x.theory.relaxed = True
    x.theory.fact(x <= rounded)
    return rounded
