"""Appendix A by exact computation at small sizes: Theorem 2, and the family behind Propositions 1 and 2."""

from lsvee_checked.verification.lower_bound.checks import CATALOGUE

__all__ = ["CATALOGUE"]
