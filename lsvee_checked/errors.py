"""The ways in which a request can fail. Each has the exit code that the command gives it."""

from __future__ import annotations


class LsveeError(Exception):
    """Base of the errors whose message is meant for the user."""

    exit_code = 1


class UsageError(LsveeError, ValueError):
    """A bad argument or a malformed file. Nothing was learned about the algorithm."""

    exit_code = 2


class AssumptionError(LsveeError):
    """A well-formed problem that the paper's guarantee does not cover. It may still be solvable."""

    exit_code = 3


class BudgetError(LsveeError):
    """A budget would run out before the answer. No claim failed."""

    exit_code = 4


class Notice(UserWarning):
    """Input was adjusted in a small, documented way."""
