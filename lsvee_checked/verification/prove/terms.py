"""Numbers that write SMT-LIB instead of computing, so that the code of a run can state its own proofs.

A `Term` goes wherever a `Num` does. Comparing two gives a `Formula`, and code that branches on one
is run once for each way that the branch can go.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias, TypeVar

from lsvee_contracts import exact
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.adaptive import round_up

T = TypeVar("T")


class Formula:
    def __init__(self, theory: Theory, text: str) -> None:
        self.theory, self.text = theory, text

    def __bool__(self) -> bool:
        return self.theory.branch(self)


Condition: TypeAlias = Formula | bool


def written(condition: Condition) -> str:
    return condition.text if isinstance(condition, Formula) else {True: "true", False: "false"}[condition]


def joined(operator: str, texts: Iterable[str]) -> str:
    """An `and` or an `or`, which SMT-LIB defines only for two or more."""
    neutral = "true" if operator == "and" else "false"
    parts = [text for text in dict.fromkeys(texts) if text != neutral] or [neutral]
    return parts[0] if len(parts) == 1 else f"({operator} {' '.join(parts)})"


def _implication(premises: Iterable[str], conclusion: str) -> str:
    premise = joined("and", premises)
    return conclusion if premise == "true" else f"(=> {premise} {conclusion})"


def merged(paths: Iterable[tuple[list[str], Condition]]) -> str:
    """True when the path that is taken ends in a true condition."""
    return joined("or", (joined("and", [*taken, written(end)]) for taken, end in paths if end is not False))


def numeral(value: int | Q) -> str:
    if not isinstance(value, int | Q):
        raise TypeError(f"{value!r} is not exact, so it cannot enter a proof")
    top, bottom = abs(value.numerator), value.denominator
    size = f"{top}.0" if bottom == 1 else f"(/ {top}.0 {bottom}.0)"
    return size if value >= 0 else f"(- {size})"


def _comparison(operator: str) -> Callable[[Term, Any], Any]:
    return lambda a, b: Formula(a.theory, f"({operator} {a.text} {a.theory.term(b).text})")


class Term:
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
    __hash__ = object.__hash__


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
        self._paths: list[tuple[list[bool], list[str]]] = []

    def term(self, value: Term | int | Q) -> Term:
        return value if isinstance(value, Term) else Term(self, numeral(value))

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
            ends.append((taken, function()))
            self._paths.pop()
            while choices and not choices[-1]:
                choices.pop()
            if not choices:
                return ends
            choices[-1] = False

    def branch(self, formula: Formula) -> bool:
        choices, taken = self._paths[-1]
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
