"""What a session returns: the subroutine's own values, which print with names and decimals."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

from lsvee_checked.numerals import as_fraction, decimal
from lsvee_checked.runs.naming import Names
from lsvee_contracts.classes.estimates import Estimates
from lsvee_contracts.exact import Q

if TYPE_CHECKING:
    from lsvee_checked.runs.steps import Step


class ReadableFraction(Fraction):
    """An exact rational that prints as a decimal."""

    def __repr__(self) -> str:
        return decimal(self)

    def __mpq__(self) -> Q:
        return Q(self.numerator, self.denominator)


@dataclass(frozen=True, eq=False, repr=False)
class NamedEstimates(Estimates):
    names: Names

    def __getitem__(self, f: int | str) -> Any:
        return ReadableFraction(as_fraction(super().__getitem__(self.names.position(f))))

    def __repr__(self) -> str:
        return self.names.write(self)


class _Shown:
    """Mixed into a tuple, list or dict. Its copies are of the plain type, and print as that does."""

    step: Step | None = None
    names: Names | None = None

    def __repr__(self) -> str:
        return repr(self.step) if self.step else self.names.write(self) if self.names else super().__repr__()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str | None:
        return self.step._repr_html_() if self.step else None

    def __reduce_ex__(self: Any, protocol: object) -> tuple[Any, ...]:
        plain = type(self).__bases__[1]
        return getattr(plain, "_make", plain), (list(getattr(self, "items", lambda: self)()),)


@cache
def _shown(plain: Any) -> Any:
    return type(plain.__name__, (_Shown, plain), {})


def readable(value: Any, names: Names, step: Step | None = None) -> Any:
    """Return an equal value. If it is a collection, it prints as the `step` that made it."""
    if isinstance(value, Q):
        return ReadableFraction(as_fraction(value))
    if type(value) is Estimates:
        return NamedEstimates(value.F, value.level, value.groups, value.means, names)
    if type(value) is dict:
        shown = _shown(dict)({key: readable(part, names) for key, part in value.items()})
    elif type(value) in (list, tuple) or hasattr(value, "_make"):
        kind = _shown(value.__class__)
        shown = getattr(kind, "_make", kind)(readable(part, names) for part in value)
    else:
        return value
    shown.step, shown.names = step, names
    return shown
