"""Polynomials in a normal form, constraints on them, and their text in SMT-LIB."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, TypeAlias

from lsvee_contracts.exact import ZERO, Q

Monomial: TypeAlias = tuple[tuple[int, int], ...]
"""Unknowns in order, each with its power. Only an unknown that is positive may have a negative power."""
Terms: TypeAlias = tuple[tuple[Monomial, Q], ...]
Relation: TypeAlias = Literal[">", ">=", "==", "!="]


class Constraint(NamedTuple):
    """How a polynomial compares with 0."""

    terms: Terms
    relation: Relation

    def negated(self) -> Constraint:
        if self.relation in ("==", "!="):
            return Constraint(self.terms, "!=" if self.relation == "==" else "==")
        return Constraint(tuple((m, -c) for m, c in self.terms), ">" if self.relation == ">=" else ">=")


Clause: TypeAlias = tuple[Constraint, ...]
"""At least one of them holds."""


def unknowns_of(clause: Clause) -> set[int]:
    return {unknown for case in clause for monomial, _ in case.terms for unknown, _ in monomial}


def times(a: Monomial, b: Monomial) -> Monomial:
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
    return tuple(sorted(term for term in total.items() if term[1])) or (((), ZERO),)


def add(a: Terms, b: Terms) -> Terms:
    return _collected((*a, *b))


def subtract(a: Terms, b: Terms) -> Terms:
    return _collected((*a, *((m, -c) for m, c in b)))


def multiply(a: Terms, b: Terms) -> Terms:
    return _collected((times(m, n), c * d) for m, c in a for n, d in b)


def without_divisors(terms: Terms) -> Terms:
    """Multiply by the unknowns that have negative powers. They are positive, so this keeps the sign."""
    lowest: dict[int, int] = {}
    for monomial, _ in terms:
        lowest.update({u: max(-k, lowest.get(u, 0)) for u, k in monomial if k < 0})
    common = tuple(sorted(lowest.items()))
    return tuple((times(m, common), c) for m, c in terms)


def numeral(value: int | Q) -> str:
    top, bottom = abs(value.numerator), value.denominator
    size = f"{top}.0" if bottom == 1 else f"(/ {top}.0 {bottom}.0)"
    return size if value >= 0 else f"(- {size})"


def joined(operator: str, texts: Iterable[str]) -> str:
    """Write an `and` or an `or`, which SMT-LIB defines only for two or more."""
    neutral = "true" if operator == "and" else "false"
    parts = [text for text in dict.fromkeys(texts) if text != neutral] or [neutral]
    return parts[0] if len(parts) == 1 else f"({operator} {' '.join(parts)})"


def polynomial(terms: Terms, name: Callable[[int], str]) -> str:
    def term(monomial: Monomial, coefficient: Q) -> str:
        factors = [name(u) if k > 0 else f"(/ 1.0 {name(u)})" for u, k in monomial for _ in range(abs(k))]
        if coefficient != 1 or not factors:
            factors.insert(0, numeral(coefficient))
        return factors[0] if len(factors) == 1 else f"(* {' '.join(factors)})"

    return term(*terms[0]) if len(terms) == 1 else f"(+ {' '.join(term(*each) for each in terms)})"


def formula(clause: Clause, name: Callable[[int], str] = "u{}".format) -> str:
    def comparison(case: Constraint) -> str:
        operator = {"==": "=", "!=": "distinct"}.get(case.relation, case.relation)
        return f"({operator} {polynomial(without_divisors(case.terms), name)} 0.0)"

    return joined("or", map(comparison, clause))
