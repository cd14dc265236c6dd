"""The ways in which a request can fail. Each has the exit code that the command gives it."""

from __future__ import annotations

from lsvee_contracts.errors import LsveeError, UsageError

__all__ = ["AssumptionError", "BudgetError", "LsveeError", "Notice", "UsageError"]


class AssumptionError(LsveeError):
    """A well-formed problem that the paper's guarantee does not cover. It may still be solvable."""

    exit_code = 3


class BudgetError(LsveeError):
    """A budget would run out before the answer. No claim failed."""

    exit_code = 4


class Notice(UserWarning):
    """Input was adjusted in a small, documented way."""
