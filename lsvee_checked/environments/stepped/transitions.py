"""A transition table in the form of Gymnasium's `env.unwrapped.P`, read exactly."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeAlias

from lsvee_checked.environments.rounding import Rounding
from lsvee_checked.environments.stepped.interface import actions_of, name_of
from lsvee_checked.environments.task import Env
from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_number
from lsvee_contracts.exact import ONE, ZERO, Q, rational

Table: TypeAlias = Callable[[int, int], Iterable[tuple[Any, int, Any, bool]]]
"""From a state and an action's position to every (probability, next state, reward, terminated)."""

Place: TypeAlias = int | None
"""A state of the environment, or None once the episode is over."""


class Outcome(NamedTuple):
    probability: Q
    target: Place
    reward: Q


Outcomes: TypeAlias = Callable[[Place, int], list[Outcome]]


def table_of(env: Env) -> Table:
    P, actions = _listed(env, "P"), actions_of(env.unwrapped)
    return lambda s, a: P[s][actions[a]]


def starts_of(env: Env, rounding: Rounding) -> dict[int, Q]:
    chances = {s: _chance(p, rounding) for s, p in enumerate(_listed(env, "initial_state_distrib"))}
    if not any(chances.values()):
        raise UsageError("`unwrapped.initial_state_distrib` gives no state any probability")
    return {s: p for s, p in chances.items() if p}


def outcomes_of(table: Table, rounding: Rounding) -> Outcomes:
    """The types of the table's numbers are noted in `rounding`."""

    @cache
    def outcomes(s: Place, a: int) -> list[Outcome]:
        if s is None:
            return [Outcome(ONE, None, ZERO)]
        try:
            listed = [(p, None if over else int(t), r) for p, t, r, over in table(s, a)]
        except (LookupError, TypeError, ValueError):
            listed = []
        if not listed:
            raise UsageError(
                f"`unwrapped.P` must list (probability, next state, reward, terminated) for action {a} in "
                f"state {s}"
            )
        rounding.rewards.update(type(r) for _, _, r in listed)
        return [Outcome(q, t, intended(r)) for p, t, r in listed if (q := _chance(p, rounding))]

    return outcomes


def reachable(outcomes: Outcomes, places: Iterable[Place], K: int) -> list[Place]:
    """Where one step can lead."""
    return list(dict.fromkeys(o.target for s in places for a in range(K) for o in outcomes(s, a)))


@lru_cache(1024, typed=True)
def intended(number: float) -> Q:
    """The number that a table means: 0.33333333333333337 is 1/3."""
    written = read_number(number, "the transition table")
    simple = rational(Fraction(str(written)).limit_denominator(10_000))
    return simple if abs(simple - written) <= abs(written) / 10**15 else written


def _chance(p: Any, rounding: Rounding) -> Q:
    return rounding.probability(intended(p), type(p)) if p else ZERO


def _listed(env: Env, attribute: str) -> Any:
    if not hasattr(env.unwrapped, attribute):
        raise UsageError(
            f"{name_of(env)} has no `unwrapped.{attribute}` to read a model from; "
            "stepped(env, horizon=…) needs none"
        )
    return getattr(env.unwrapped, attribute)
