"""`betting`, as the commands know it."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from lsvee_checked.core.algorithm import Algorithm, Answer, Figure
from lsvee_checked.learner.betting import betting, bound_optimum, bound_return, eliminate, settle, strategy
from lsvee_checked.learner.betting.context import Bettor
from lsvee_checked.settings import Settings
from lsvee_contracts.assumptions import close, reactive, realizable
from lsvee_contracts.exact import ZERO, ceil, log
from lsvee_contracts.protocol import Shape
from lsvee_contracts.schedules.betting import MAX_ROUND, Account, Fallback, S

_SHARES = {
    # Each kind of bet has a third of what the checkers get, and the stages' own event has the rest.
    **dict.fromkeys(("betting.wealth_event", "betting.upper_event", "betting.lower_event"), Fraction(19, 60)),
    "betting.stage_event": Fraction(1, 20),
}
_SYMBOLS = {
    "ζ": "How far from Q* the best regressor is declared to be. If ζ > 0, the claims call that one f*.",
    "pair": "A regressor's predictions at one level and the next. Each pair has a wealth of its own.",
    "wealth": "What the bets against a pair have multiplied a stake of 1 by.",
    "checker": "The exact code that settles the bets and moves the bounds, whatever the strategy plans. The "
    "first has 9/10 of δ, and each stage has a new one with a share of the rest.",
    "threshold": "ln(3H/δ), for the checker's share of δ.",
    "detour": "One action that an episode takes in place of its policy's, at a chosen level.",
    "D": "A pair's error on one step: min(1, r + max f(x′, ·)) − f(x, a), for the reward r and the next x′.",
    "λ": "The size of a bet.",
    "fee": "What each unit of a bet pays, to allow for ζ and for rounding.",
    "gain": "A lower bound on ln(1 + y), which can be computed in integers.",
    "x₁": "An episode's first observation.",
    "stage": "Episodes with fixed bets, which the run falls back on if its strategy makes no progress.",
}


def _budget(shape: Shape, settings: Settings) -> dict[str, Figure]:
    """To move either bound takes a wealth of 3/δ, and an episode adds less than 2 to its logarithm.

    The most is for a table. A product has its pairs in place of N.
    """
    fallback = Fallback.of(shape.H, shape.N, settings.epsilon, settings.delta, ZERO)
    return {
        "least_episodes": Figure("episodes, at least", ceil(log(3 / settings.delta) / 2)),
        "most_episodes": Figure("episodes, at most", 2 * fallback.episodes + MAX_ROUND),
    }


def _shown(label: str, value: Any, names: Sequence[str]) -> Any:
    """Give a step's whole numbers as the fractions that they stand for."""
    match label:
        case "wealth":
            return {f"log on level {h}": level / S**2 for h, level in enumerate(value, 1)}
        case "bets":
            return {f"weights on level {h + 1}": (bets.weights / S).tolist() for h, bets in value.items()}
        case "on_start" | "on_return":
            return (np.array(value) / S).tolist()
        case "counts":
            return {
                f"action {d.action} on level {d.level + 1}" if d else "no detour": n for d, n in value.items()
            }
        case "starts":
            return {f"factor {i}": str(account) for i, account in value.items()}
        case "returns":
            accounts = any(isinstance(v, Account) for v in value.values())
            return {names[k] if accounts else f"count of {k / S:.4g}": str(v) for k, v in value.items()}
        case "steps":
            return f"the {sum(len(level.times) for level in value):,} distinct steps of the round's episodes"
    return value


BETTING = Algorithm(
    name="betting",
    entry="betting",
    functions={f.__name__: f for f in (betting, strategy, settle, eliminate, bound_optimum, bound_return)},
    run=Bettor,
    answer=lambda last, call: Answer(last.regressor, last.F, (last.lower, last.upper), refuted=not last.F),
    free=frozenset({"strategy"}),
    takes=frozenset({"misspecification"}),
    plays_episodes=True,
    assumes=lambda settings: [close] if settings.misspecification else [reactive, realizable],
    whole_run=(),
    shares=lambda shape: _SHARES,
    about="Before each round, our betting algorithm bets that regressors' predictions are wrong. Against "
    "f* no bet is better than fair, so a regressor is eliminated when its log wealth reaches the threshold.",
    counts={},
    main_claims={"wealth against f*": "betting.wealth_event", "optimality": "betting.optimal"},
    iterations="rounds",
    budget=_budget,
    shown=_shown,
    symbols=_SYMBOLS,
    transcript="lsvee_checked.learner.transcripts.betting:BettingRecorder",
)
