"""Elimination by betting. It is ours, not the paper's. See docs/betting.md and proofs_notes/betting.md."""

from lsvee_checked.learner.betting.checker import bound_optimum, bound_return, eliminate, settle
from lsvee_checked.learner.betting.loop import betting
from lsvee_checked.learner.betting.strategy import strategy
from lsvee_contracts.betting import Bets, Plan, Position

__all__ = [
    "Bets",
    "Plan",
    "Position",
    "betting",
    "bound_optimum",
    "bound_return",
    "eliminate",
    "settle",
    "strategy",
]
