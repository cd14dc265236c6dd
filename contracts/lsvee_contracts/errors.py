"""The errors that the specification itself can raise. `lsvee_checked.errors` has the rest."""

from __future__ import annotations


class LsveeError(Exception):
    """Base of the errors whose message is meant for the user."""

    exit_code = 1


class UsageError(LsveeError, ValueError):
    """A bad argument or a malformed file. Nothing was learned about the algorithm."""

    exit_code = 2
