"""Plausible bugs, planted in the learner, that the runtime contracts must catch."""

from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.checking import check_mutant
from lsvee_checked.verification.mutants.mutant import Mutant

__all__ = ["Edit", "Mutant", "check_mutant"]
