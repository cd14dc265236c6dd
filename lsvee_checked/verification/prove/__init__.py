"""Solver proofs of the deterministic steps, for all sizes. See docs/solvers.md."""

from lsvee_checked.verification.prove.driver import prove

__all__ = ["prove"]
