"""The search for counterexamples, with Hypothesis."""

from lsvee_checked.verification.falsify.catalogue import CATALOGUE

__all__ = ["CATALOGUE"]
