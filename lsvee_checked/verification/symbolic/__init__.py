"""Symbolic execution of the kernels and the predicates, by CrossHair. See docs/symbolic.md."""

from lsvee_checked.verification.symbolic.checking import check
from lsvee_checked.verification.symbolic.ratio import Ratio

__all__ = ["Ratio", "check"]
