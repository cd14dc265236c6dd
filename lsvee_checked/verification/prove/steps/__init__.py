"""The steps, in the order of the paper and then of our own schedules.

A step calls the predicates, kernels and schedules of a run and repeats none of their constants. The
numbers written here belong to the trusted inequalities, to intermediate results, or to neighbours.
"""

from types import ModuleType

from lsvee_checked.verification.prove.step import ProofStep
from lsvee_checked.verification.prove.steps import (
    adaptive,
    exploration,
    lower_bound,
    search,
    td_elim,
    tight_run,
    tight_training,
)


def _steps(*modules: ModuleType) -> tuple[ProofStep, ...]:
    return tuple(
        entry for module in modules for entry in vars(module).values() if isinstance(entry, ProofStep)
    )


PAPER = _steps(td_elim, search, exploration)
"""The analysis of the paper's schedule."""
CATALOGUE = (*_steps(lower_bound), *PAPER, *_steps(tight_training, tight_run, adaptive))
