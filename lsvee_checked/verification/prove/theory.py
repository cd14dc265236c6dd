"""The explorer as `prove` uses it. It asks no solver, so that the exported question is the whole proof.

Comparing two numbers gives a `Formula`, and code that branches on one is run once for each way.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from numbers import Rational
from typing import Any, NoReturn, TypeAlias, TypeVar

from lsvee_checked.errors import UsageError
from lsvee_checked.verification.reals import explorer
from lsvee_checked.verification.reals.numbers import Number
from lsvee_checked.verification.reals.polynomials import (
    Clause,
    Constraint,
    Relation,
    formula,
    joined,
    polynomial,
)
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.exact import Real
from lsvee_contracts.schedules.adaptive import round_up

T = TypeVar("T")
MAX_PATHS = 5_000
_TAKEN = (
    "true false and or not xor ite distinct let as par match exists forall abs div mod rem pi exp sin cos tan"
)
_PLAIN = re.compile(rf"(?!({_TAKEN.replace(' ', '|')}|\w+_\d+)$)[A-Za-z]\w*", re.ASCII)
"""A name that neither SMT-LIB nor `Theory.name` has a use for."""


class Formula:
    def __init__(self, theory: Theory, text: str) -> None:
        self.theory, self.text = theory, text

    def __bool__(self) -> bool:
        answer = self.theory.choose(self.text, lambda: [True, False])
        self.theory.branches.append(self.text if answer else f"(not {self.text})")
        return answer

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
    """Accept a comparison, a bool or a `Check`. Python would take a list or a number for true, too."""
    if isinstance(value, Check):
        return condition(value.holds)
    if not isinstance(value, Formula | bool):
        kind = "number" if isinstance(value, Number | Rational | Real) else type(value).__name__
        raise TypeError(f"a condition is a comparison, True, False or at_most(…), and this is a {kind}")
    return value


def written(value: object) -> str:
    known = condition(value)
    return known.text if isinstance(known, Formula) else str(known).lower()


def merged(paths: Iterable[tuple[list[str], object]]) -> str:
    """Write that the path which is taken ends in a true condition."""
    return joined("or", (joined("and", [*taken, written(end)]) for taken, end in paths if end is not False))


def symbol(name: str) -> str:
    """Give a variable its name in SMT-LIB."""
    return name if _PLAIN.fullmatch(name) else f"v.{name.encode().hex()}"


class Theory(explorer.Explorer):
    """What it has `assumed` is true on every path.

    `needs` are the conditions under which every quotient, root and logarithm exists; a proof must establish
    them too.
    """

    most_forks, has_ints = 200, False
    splits_logarithms = False  # cvc5 does not finish some steps with the extra unknowns

    def __init__(self) -> None:
        super().__init__()
        self.needs: list[str] = []
        self.branches: list[str] = []

    def name(self, unknown: int) -> str:
        name, *of = list(self.meanings)[unknown]
        return f"{name}_{unknown}" if of else symbol(name)

    def derived(self) -> dict[str, str]:
        """Say what each unknown stands for that is not a variable."""
        return {
            self.name(unknown): f"{name} of {', '.join(polynomial(terms, self.name) for terms in of)}"
            for (name, *of), unknown in self.meanings.items()
            if of
        }

    def text(self, clause: Clause) -> str:
        return formula(clause, self.name)

    def compare(self, number: Any, relation: Relation) -> Condition:
        case = self.constraint(number, relation)
        return case if isinstance(case, bool) else Formula(self, self.text((case,)))

    def decide(self, number: Any, relation: Relation) -> bool:
        return bool(self.compare(number, relation))

    def require(self, number: Number, relation: Relation, error: Exception) -> list[explorer.Condition]:
        if self.always(number, relation):
            return []
        need = Constraint(number.terms, relation)
        self.needs.append(f"(=> {joined('and', self.branches)} {self.text((need,))})")
        return [(self.number(need.negated().terms), need.negated().relation)]

    def give_up(self, reason: str) -> NoReturn:
        raise TypeError(reason)

    def paths(self, function: Callable[[], T]) -> list[tuple[list[str], T]]:
        """List every way through `function`: the branches taken, and the result."""
        before, ends = len(self.branches), list[Any]()
        for end in self.explore(function):
            ends.append((self.branches[before:], end))
            del self.branches[before:]
            if len(ends) > MAX_PATHS:
                raise UsageError(f"the code has more than the limit of {MAX_PATHS:,} paths")
        return ends


@round_up.register
def _round_up(x: Number) -> Any:
    rounded = x.explorer.unknown("round_up", x, positive=x.plainly_positive())
    x.explorer.assume((rounded - x, ">="))
    return rounded
