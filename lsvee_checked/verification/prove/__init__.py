"""Solver proofs of the deterministic steps, for all sizes. See docs/solvers.md."""

from lsvee_checked.verification.prove.driver import prove
from lsvee_checked.verification.prove.step import Argument, step

__all__ = ["Argument", "prove", "step"]
