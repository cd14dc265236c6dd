"""The search for counterexamples. docs/falsify.md is its manual."""

from lsvee_checked.core.claims import conjecture
from lsvee_checked.core.facts import Facts
from lsvee_checked.verification.falsify.falsifier import falsify
from lsvee_checked.verification.falsify.rerun import load_case, replay, run_case
from lsvee_contracts.claims.registry import at_most
from lsvee_contracts.exact import log, sqrt

__all__ = ["Facts", "at_most", "conjecture", "falsify", "load_case", "log", "replay", "run_case", "sqrt"]
