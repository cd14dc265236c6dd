"""What each symbol on the page means, and its value in the run."""

from __future__ import annotations

import re
from typing import NamedTuple

from lsvee_checked.numerals import show
from lsvee_checked.reports import text
from lsvee_checked.runs.result import Result
from lsvee_contracts.claims.tight import bellman_bound
from lsvee_contracts.schedules.base import Schedule
from lsvee_contracts.schedules.tight import Tight

_ALWAYS = {
    "H": "The horizon: how many actions an episode has, one at each level.",
    "K": "How many actions there are to choose from.",
    "M": "The most hidden states at one level. The learner sees only observations of them.",
    "N": "How many regressors there are. Each, f, guesses the value f(x, a) of action a at observation x.",
    "ε": "How far below the best value the returned policy may be.",
    "δ": "The probability with which it may be further. In a claim about one call, that call's share of it.",
    "Q*": "The true value of each action when the best policy is followed afterwards.",
    "f*": "The regressor that equals Q*.",
    "V*": "The value of the best policy. V*(p) is its value from the path p on.",
    "π_f": "The policy that takes f's best action at each observation.",
    "V(π)": "The true value of a policy. π alone is the one that the run returned.",
    "F": "The survivors: the regressors that have not been eliminated.",
}
_WHERE_USED = {
    "p": "A path: the actions taken from the start. p∘a is p and then the action a.",
    "r": "A reward.",
    "g": "A second regressor, to compare with f.",
    "V^f": "What f predicts that its own policy earns from a path on: the mean of f(x, π_f(x)) there.",
    "V̂": "An estimate from a sample. V̂* is that of V*, and V̂(π_f) is the mean return of a policy's rollouts.",
    "η": "How many actions are left after a path.",
    "φ": "The accuracy to which values are estimated.",
    "τ₁": "How far the survivors' predictions may differ at the children of a path that TD-ELIM trains.",
    "ε_test": "CONSENSUS returns true if its estimates are this close together. It grows with η.",
    "n_train": "Episodes in one call of TD-ELIM.",
    "n_test": "Episodes in one call of CONSENSUS.",
    "n": "Episodes in the sample of the call in question.",
    "n₁": "Episodes in one test of a policy.",
    "n₂": "How many paths of a policy that fails its test are trained.",
    "R̃": "A regressor's risk on TD-ELIM's sample: the mean of (f(x, a) − r − V̂^f(p∘a))².",
    "margin": "How far above the least R̃ a regressor may be and survive.",
    "Y": "f's squared error on one transition, less that of f*. Ȳ is its mean over the sample.",
    "Δ_f": "f's error at one observation and action: f(x, a) − V̂^f(p∘a) − E[r | x, a].",
    "L": "In a bound, the logarithm in the margin, of a multiple of N/δ. As a set, the learned states.",
    "q": "The chance that the policy under test visits a state that is not yet learned, or not yet settled.",
    "T": "A number of calls of TD-ELIM.",
    "b": "A state is settled once every survivor's Bellman error there is at most this in size.",
    "B_η": "How far the survivors' predictions may differ at a path with η actions left.",
    "I": "How many states can be unsettled once the start is trained.",
    "J": "How many failed policy tests it may take to settle every state.",
    "U": "The certificate's upper bound on V*.",
    "Lo": "The certificate's lower bound on V(π).",
    "radius": "How far from the truth an estimate may be, by its sample's size and its share of δ.",
}
_BETTING = {
    "ζ": "How far from Q* the best regressor is declared to be. If ζ > 0, the claims call that one f*.",
    "pair": "A regressor's predictions at one level and the next. Each pair has a wealth of its own.",
    "wealth": "What the bets against a pair have multiplied a stake of 1 by.",
    "D": "A pair's error on one step: min(1, r + max f(x′, ·)) − f(x, a), for the reward r and the next x′.",
    "λ": "The size of a bet.",
    "fee": "What each unit of a bet pays, to allow for ζ and for rounding.",
    "gain": "A lower bound on ln(1 + y), which can be computed in integers.",
    "x₁": "An episode's first observation.",
    "stage": "Episodes with fixed bets, which the run falls back on if its strategy makes no progress.",
    "U": _WHERE_USED["U"],
    "Lo": _WHERE_USED["Lo"],
}


class Symbol(NamedTuple):
    name: str
    value: str
    meaning: str


def symbols(result: Result, schedule: Schedule) -> list[Symbol]:
    """The problem's own, and those in the statement of a claim that the run reached."""
    reached = " ".join(result.claim(id).statement for id, tally in result.claims.items() if text.label(tally))
    used = meanings(reached, result.options.algorithm.bets)
    values = _values(result, schedule)
    return [Symbol(name, values.get(name, ""), meaning) for name, meaning in (_ALWAYS | used).items()]


def meanings(statements: str, betting: bool) -> dict[str, str]:
    """Of the symbols in some `statements`, beyond the problem's own."""
    known = _BETTING if betting else _WHERE_USED
    return {name: meaning for name, meaning in known.items() if _occurs(name, statements)}


def _occurs(symbol: str, statements: str) -> bool:
    statements = statements.replace("Ȳ", "Y")
    alone = rf"(?<![A-Za-z_-]){symbol}(?![A-Za-z_₁₂])|(?<=[\dH]){symbol}\b"
    return (
        bool(re.search(alone, statements)) if symbol.isascii() and symbol.isalpha() else symbol in statements
    )


def _values(result: Result, schedule: Schedule) -> dict[str, str]:
    options, H = result.options, result.shape.H
    values = {name: text.size(size) for name, size in result.shape._asdict().items()}
    values |= {"ε": show(options.epsilon), "δ": show(options.delta), "η": f"{H} at the start, down to 1"}
    values["ζ"] = show(options.misspecification)
    values["F"] = f"{text.size(result.survivor_count)} at the end"
    if result.f_star is not None:
        values["f*"] = f"‘{text.clip(result.f_star, 32)}’"
    for name, value in ("V*", result.optimal_value), ("V(π)", result.policy_value):
        values[name] = "unknown" if value is None else show(value, 4)
    if result.certificate:
        values["Lo"], values["U"] = (f"≈{float(bound):.4f}" for bound in result.certificate)
    if not options.algorithm.fixed_sizes:
        return values | dict.fromkeys(("φ", "n_train", "n_test", "margin", "radius"), "varies by call")
    half = options.delta / 2
    search = schedule.search(options.epsilon, half)
    values |= {"φ": show(search.phi, 4), "τ₁": f"{show(search.training[H].tau1, 4)} at the start"}
    values["margin"] = f"{show(search.training[H].margin, 4)} at first"
    if H > 1:
        values["ε_test"] = f"{show(search.testing[H - 1].epsilon_test, 4)} at level 2"
    sizes = result.sample_sizes
    values |= {name: f"{show(sizes[name], 4)} at first" for name in ("n_train", "n_test")}
    values |= {"n₁": show(sizes["n1"], 4), "n₂": show(sizes["n2"], 4)}
    if isinstance(schedule, Tight):
        values["b"] = show(bellman_bound(search.phi, schedule.sqrt_k), 4)
        values["B_η"] = f"{show(schedule.accessed_bias(H, search.phi), 4)} at the start"
        values |= {"I": f"{schedule.unsettled:,}", "J": show(schedule.attempts(options.epsilon, half), 4)}
    return values
