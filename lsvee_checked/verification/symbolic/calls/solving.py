"""z3 on polynomial constraints."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import z3

from lsvee_checked.verification.prove.terms import joined, numeral
from lsvee_checked.verification.symbolic.calls.polynomials import Constraint, Either, Monomial, product
from lsvee_contracts.exact import ONE, Q

_DIGITS = 20
_STEPS_A_MILLISECOND = 400
"""z3 does not count its work on algebraic numbers, so the clock limits it too."""


def _comparison(terms: Iterable[tuple[list[str], Q]], relation: str) -> str:
    total = " ".join(f"(* {numeral(c)} {' '.join(factors) or '1.0'})" for factors, c in terms)
    operator = {"==": "=", "!=": "distinct"}.get(relation, relation)
    return f"({operator} (+ 0.0 {total}) 0.0)"


def _script(names: Iterable[str], formulas: Iterable[str]) -> str:
    return "".join(
        [*(f"(declare-const {name} Real)" for name in names), *(f"(assert {f})" for f in formulas)]
    )


class Linear:
    """Takes each monomial for a variable of its own. What it rules out is impossible; the rest may be too."""

    def __init__(self, positive: Collection[int], constants: Mapping[int, tuple[Q, Q]]) -> None:
        self._constants = constants
        self._solver, self._positive = z3.SolverFor("QF_LRA"), positive
        self._formula = cache(self._translate)

    def _translate(self, constraint: Constraint | Either) -> Any:
        """It, and what is known of its monomials."""
        if isinstance(constraint, Either):
            return z3.Or(*map(self._formula, constraint.cases))
        names: dict[Monomial, str] = {}

        def linear(terms: Iterable[tuple[Monomial, Q]], relation: str) -> str:
            named = [
                ([names.setdefault(m, f"m{''.join(f'_{u}^{k}' for u, k in m)}")] if m else [], c)
                for m, c in terms
            ]
            return _comparison(named, relation)

        formulas = [linear(*constraint)]
        formulas += [linear(*fact) for m, _ in constraint.terms for fact in self._known_of(m)]
        (formula,) = z3.parse_smt2_string(_script(names.values(), [joined("and", formulas)]))
        return formula

    def _known_of(self, monomial: Monomial) -> Iterator[Constraint]:
        """Its sign; and if it has an irrational constant for a factor, its ratio to the rest."""
        if monomial and all(u in self._positive or k % 2 == 0 for u, k in monomial):
            yield Constraint(
                ((monomial, ONE),), ">" if all(u in self._positive for u, _ in monomial) else ">="
            )
            for u, k in monomial:
                if u in self._constants:
                    rest = product(monomial, ((u, -k),))
                    low, high = sorted(end**k for end in self._constants[u])
                    yield Constraint(((monomial, ONE), (rest, -low)), ">=")
                    yield Constraint(((monomial, -ONE), (rest, high)), ">=")
                    yield from self._known_of(rest)

    def start(self) -> None:
        self._solver.pop(self._solver.num_scopes())
        self._solver.push()

    def add(self, constraint: Constraint | Either) -> None:
        z3.Z3_solver_assert(self._solver.ctx.ref(), self._solver.solver, self._formula(constraint).as_ast())

    def allows(self, constraint: Constraint) -> bool:
        self._solver.push()
        self.add(constraint)
        answer = self._solver.check()
        self._solver.pop()
        return bool(answer != z3.unsat)


def _without_divisors(constraint: Constraint | Either) -> str:
    """Only positive unknowns have negative powers, so multiplying by them keeps the sign."""
    if isinstance(constraint, Either):
        return joined("or", map(_without_divisors, constraint.cases))
    lowest: dict[int, int] = {}
    for monomial, _ in constraint.terms:
        lowest.update({u: max(-k, lowest.get(u, 0)) for u, k in monomial if k < 0})
    common: Monomial = tuple(sorted(lowest.items()))
    terms = (([f"u{u}" for u, k in product(m, common) for _ in range(k)], c) for m, c in constraint.terms)
    return _comparison(terms, constraint.relation)


def solve(
    constraints: Collection[Constraint | Either], steps: int, wanted: Mapping[str, int] = {}
) -> tuple[str, dict[str, Q]]:
    """sat, unsat or unknown. After sat, the `wanted` unknowns by name, with irrational ones rounded."""
    names = [f"u{u}" for u in sorted(set().union(*(c.unknowns for c in constraints)))]
    context, script = z3.Context(), _script(names, map(_without_divisors, constraints))
    for tactic in "qfnra-nlsat", "smt":
        solver = z3.Tactic(tactic, context).solver()
        solver.set(rlimit=steps, timeout=steps // _STEPS_A_MILLISECOND, ctrl_c=False)
        solver.from_string(script)
        if (verdict := str(solver.check())) != "unknown":
            break
    if verdict != "sat":
        return verdict, {}

    def value(unknown: int) -> Q:
        found = solver.model().eval(z3.Real(f"u{unknown}", context), model_completion=True)
        return Q((found.approx(_DIGITS) if z3.is_algebraic_value(found) else found).as_string())

    return verdict, {name: value(unknown) for name, unknown in wanted.items()}
