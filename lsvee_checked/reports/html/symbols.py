"""What each symbol on the page means, and its value in the run."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from lsvee_checked.numerals import show
from lsvee_checked.reports import text
from lsvee_checked.runs.result import Result

_ALWAYS = {
    "H": "The horizon: how many actions an episode has, one at each level.",
    "K": "How many actions there are to choose from.",
    "M": "The most hidden states at one level. The learner sees only observations of them.",
    "ε": "How far below the best value the returned policy may be.",
    "δ": "The probability with which it may be further. In a claim about one call, that call's share of it.",
    "Q*": "The true value of each action when the best policy is followed afterwards.",
    "V*": "The value of the best policy. V*(p) is its value from the path p on.",
    "V(π)": "The true value of a policy. π alone is the one that the run returned.",
}
_OF_A_CLASS = {
    "N": "How many regressors there are. Each, f, guesses the value f(x, a) of action a at observation x.",
    "f*": "The regressor that equals Q*.",
    "π_f": "The policy that takes f's best action at each observation.",
}
_OF_SURVIVORS = {"F": "The survivors: the regressors that have not been eliminated."}
_WHERE_USED = {
    "U": "The certificate's upper bound on V*.",
    "Lo": "The certificate's lower bound on V(π).",
    "V^f": "What f predicts that its own policy earns, at the start or a path: the mean of f(x, π_f(x)).",
    "Bellman error": "The mean of f(x, a) − r − max f(x′, ·), for a = π_f(x), its reward r and the next x′.",
}


class Symbol(NamedTuple):
    name: str
    value: str
    meaning: str


def symbols(result: Result) -> list[Symbol]:
    """The problem's own, and those in the algorithm's introduction or in a claim that the run reached."""
    algorithm, values = result.options.algorithm, _values(result)
    reached = [result.claim(id).statement for id, tally in result.claims.items() if text.label(tally)]
    charted = ("U, Lo" if result.class_upper is None else "Lo") if result.certificate else ""
    known = _ALWAYS | (_OF_A_CLASS if algorithm.needs_class else {})
    known |= {} if result.survivor_count is None else _OF_SURVIVORS
    known |= meanings(" ".join([algorithm.about, *reached, charted]), algorithm.symbols)
    return [Symbol(name, values.get(name, ""), meaning) for name, meaning in known.items()]


def meanings(statements: str, symbols: Mapping[str, str]) -> dict[str, str]:
    """Of the symbols in some `statements` and in those meanings, beyond the problem's own."""
    known = {**symbols, **_WHERE_USED}
    used = {name: meaning for name, meaning in known.items() if _occurs(name, statements)}
    more = " ".join(meaning for meaning in used.values() if meaning not in statements)
    return meanings(f"{statements} {more}", symbols) if more else used


def _occurs(symbol: str, statements: str) -> bool:
    statements = statements.replace("Ȳ", "Y")
    alone = rf"(?<![A-Za-z_-]){symbol}(?![A-Za-z_₁₂])|(?<=[\dH]){symbol}\b"
    is_letter = len(symbol) <= 2 and symbol.isascii() and symbol.isalpha()
    return bool(re.search(alone, statements)) if is_letter else symbol in statements


def _values(result: Result) -> dict[str, str]:
    options = result.options
    values = {name: text.size(size) for name, size in result.shape._asdict().items()}
    values |= {"ε": show(options.epsilon), "δ": show(options.delta)}
    values["ζ"] = show(options.misspecification)
    if result.survivor_count is not None:
        values["F"] = f"{text.size(result.survivor_count)} at the end"
    if result.f_star is not None:
        values["f*"] = f"‘{text.clip(result.f_star, 32)}’"
    for name, value in ("V*", result.optimal_value), ("V(π)", result.policy_value):
        values[name] = "unknown" if value is None else show(value, 4)
    if result.certificate:
        values["Lo"], values["U"] = (f"≈{float(bound):.4f}" for bound in result.certificate)
    return values | dict(options.algorithm.symbol_values(result.shape, options))
