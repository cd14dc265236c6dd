"""Exact reals as a type that is registered with CrossHair. They mix with its symbolic ints."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NoReturn

import gmpy2
from crosshair import IgnoreAttempt, NoTracing, register_type, smt
from crosshair.libimpl.builtinslib import SymbolicBool, SymbolicInt, SymbolicIntable, setup_binop
from crosshair.statespace import context_statespace
from crosshair.tracers import is_tracing
from crosshair.util import CrosshairUnsupported

from lsvee_checked.verification.reals.numbers import Number
from lsvee_checked.verification.reals.polynomials import Clause, Relation, Terms
from lsvee_checked.verification.reals.solving import rounded
from lsvee_checked.verification.symbolic.engine import CrossHairExplorer, polynomial
from lsvee_contracts.exact import ONE, Q, is_rounded

_TRACED = "add radd sub rsub mul rmul truediv rtruediv floordiv rfloordiv mod pow neg abs ceil floor"
_TRACED += " lt le gt ge eq ne bool"


class Ratio(Number):
    """As an argument's type, any real number. `Ratio(top, bottom)` is their exact quotient.

    It is the symbolic number, with its arithmetic kept from CrossHair's tracer. In plain Python the quotient
    is a plain rational.
    """

    explorer: _Reals

    def __new__(cls, top: Any, bottom: Any = 1) -> Any:
        tracing = is_tracing()
        with NoTracing():
            if is_rounded(top) or is_rounded(bottom):
                raise TypeError("a Ratio is exact, and a float is not")
            return (_reals().number((((), ONE),)) if tracing else ONE) * top / bottom

    def __ch_realize__(self) -> Fraction:
        """Settle on a value. CrossHair then confirms nothing, and replays a failure before reporting it."""
        space = self.explorer.space
        space._detach_path(None)
        space.mark_approximate()
        if (model := space.witness()) is None:
            raise IgnoreAttempt
        value = smt.model_eval(model, term := polynomial(self.terms, self.explorer.term))
        space.add(smt.or_(smt.eq(term, value)))
        return _Realized(str(rounded(value)))

    def __format__(self, _: str = "") -> str:
        with NoTracing():
            return str(self.__ch_realize__())

    __repr__ = __format__


class _Realized(Fraction):
    def __repr__(self) -> str:
        return f"Ratio({self.numerator}, {self.denominator})"


class _Reals(CrossHairExplorer):
    """Constants stay symbolic here, since a plain rational cannot meet one of CrossHair's ints."""

    has_ints = False

    def __init__(self, _: object) -> None:
        super().__init__()
        self._ints: dict[int, Any] = {}
        self.begin()

    def term(self, unknown: int) -> Any:
        return self._ints.get(unknown, super().term(unknown))

    def linearised(self, clause: Clause) -> list[Clause]:
        """Leave it exact, since CrossHair reports the values that its solver finds."""
        return [clause]

    def give_up(self, reason: str) -> NoReturn:
        raise CrosshairUnsupported(reason)

    def number(self, terms: Terms, whole: bool = False) -> Any:
        return Ratio.of(self, terms, whole)

    def terms_of(self, value: object) -> Terms:
        if isinstance(value, SymbolicBool):
            value = int(bool(value))
        if isinstance(value, SymbolicInt):
            term, value = smt.to_real(value.var), self.variable(name := f"int {value.var.sexpr()}")
            self._ints[self.variables[name]] = term
        return super().terms_of(value)

    def compare(self, number: Any, relation: Relation) -> Any:
        case = self.constraint(number, relation)
        return case if isinstance(case, bool) else SymbolicBool(self.expression(case))


def _reals() -> _Reals:
    return context_statespace().extra(_Reals)


def _untraced(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(*operands: Any) -> Any:
        with NoTracing():
            return method(*operands)

    return call


def _against_gmpy(compare: Any, a: SymbolicIntable, b: Q | gmpy2.mpz) -> Any:  # type: ignore[name-defined]
    """CrossHair alone takes an int and a gmpy2 number for unequal."""
    return compare(Ratio(a), b)


for _name in [*(f"__{name}__" for name in _TRACED.split()), "root", "logarithm"]:
    setattr(Ratio, _name, _untraced(getattr(Number, _name)))
register_type(Ratio, lambda factory: _reals().variable(factory.get_suffixed_varname("")))
setup_binop(_against_gmpy, {operator.eq, operator.ne})  # type: ignore[arg-type]
