"""Exact models from transition tables in the form of Gymnasium's `env.unwrapped.P`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from lsvee_checked.environments.limits import check_size
from lsvee_checked.environments.reader import problem_from_dict
from lsvee_checked.environments.stepped.interface import (
    Regressor,
    actions_of,
    check_names,
    default_label,
    evaluate,
    name_of,
    outside_the_model,
    read_units,
    stack,
)
from lsvee_checked.environments.task import Env
from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_number, read_whole
from lsvee_contracts.exact import ZERO, Q, rational
from lsvee_contracts.model import Problem
from lsvee_contracts.units import Units

Table: TypeAlias = Callable[[int, int], Iterable[tuple[Any, int, Any, bool]]]
"""From a state and an action's position to every (probability, next state, reward, terminated)."""

Place: TypeAlias = int | None
"""A state of the environment, or None once the episode is over."""

Rows: TypeAlias = dict[Place, list[Q]]
"""One level of a regressor, in the environment's units."""

Predictor: TypeAlias = Callable[[list[list[Place]], int], list[Rows]]
"""From the places of each level, and K, to a regressor's rows there."""


class _Outcome(NamedTuple):
    probability: Q
    target: Place
    reward: Q


def from_gymnasium(
    env: Env,
    regressors: Mapping[str, Env | Regressor] | None = None,
    *,
    horizon: int,
    shift: float | str | Q = 0,
    scale: float | str | Q = 1,
) -> Problem:
    """The first `horizon` steps of an environment that lists its transitions in `P`, as an exact problem.

    Each of the `regressors` is a function, as for `stepped`, or a candidate environment, which stands for
    its own Q*. Without any, the class is Q* alone. Each step earns (r + `shift`) / `scale`.
    """
    actions, H, units = actions_of(env), read_whole(horizon, "horizon", 1), read_units(shift, scale)
    table = table_of(env)
    starts = np.flatnonzero(_listed(env, "initial_state_distrib")).tolist()
    if len(starts) != 1:
        raise outside_the_model("deterministic", f"episodes begin in any of {len(starts)} states, not in one")
    if env.spec and (limit := env.spec.max_episode_steps or H) < H:
        raise UsageError(f"the environment truncates after {limit} steps, before the horizon of {H}")
    if regressors is not None:
        check_names(regressors)
    predictors = {name: _predictor(name, given, env) for name, given in (regressors or {}).items()}
    return tabulate(name_of(env), table, starts[0], list(map(str, actions)), H, predictors, units)


def table_of(env: Env) -> Table:
    P, actions = _listed(env, "P"), actions_of(env)
    return lambda s, a: P[s][actions[a]]


def candidate(table: Table) -> Predictor:
    """The Q* that the problem would have if `table` were its transitions."""

    def predict(levels: list[list[Place]], K: int) -> list[Rows]:
        outcomes, needed = _outcomes(table), [set(levels[0])]
        for level in levels[1:]:  # the candidate may lead where the truth never does
            needed.append(
                {o.target for s in needed[-1] for a in range(K) for o in outcomes(s, a)}.union(level)
            )
        ahead: Mapping[Place, Q] = defaultdict(Q)
        backwards = []
        for places in reversed(needed):
            rows = {
                s: [sum((p * (r + ahead[t]) for p, t, r in outcomes(s, a)), ZERO) for a in range(K)]
                for s in places
            }
            backwards.append(rows)
            ahead = {s: max(row) for s, row in rows.items()}
        return backwards[::-1]

    return predict


def tabulate(
    name: str,
    table: Table,
    start: int,
    actions: Sequence[str],
    H: int,
    predictors: Mapping[str, Predictor],
    units: Units,
) -> Problem:
    """Unroll `table` for H steps. Each state shows itself, under the name that `default_label` gives it."""
    K, outcomes = len(actions), _outcomes(table)
    levels: list[list[Place]] = [[start]]
    size = 1
    while len(levels) < H:
        levels.append(
            list(dict.fromkeys(o.target for s in levels[-1] for a in range(K) for o in outcomes(s, a)))
        )
        size += len(levels[-1])
        check_size(H, size, K, len(predictors))

    def state(h: int, s: Place) -> dict[str, Any]:
        laws = {action: outcomes(s, a) for a, action in enumerate(actions)}
        rewards = {action: [[units.convert(r), p] for p, _, r in law] for action, law in laws.items()}
        observations = {default_label(h, s): {"probability": 1, "rewards": rewards}}
        if h == H - 1:
            return {"observations": observations}
        for action, law in laws.items():
            _check_untied(s, action, law)
        moves = {action: [[_name(t), p] for p, t, _ in law] for action, law in laws.items()}
        return {"next": moves, "observations": observations}

    def regressor(rows: list[Rows]) -> dict[str, list[Q]]:
        return {
            default_label(h, s): [units.convert(value, H - h) for value in rows[h][s]]
            for h, level in enumerate(levels)
            for s in level
        }

    problem = problem_from_dict(
        {
            "name": units.title(name),
            "actions": list(actions),
            "levels": [{_name(s): state(h, s) for s in level} for h, level in enumerate(levels)],
            "regressors": {name: regressor(predict(levels, K)) for name, predict in predictors.items()},
        }
    )
    return replace(problem, units=units)


def _name(s: Place) -> str:
    return "over" if s is None else str(s)


def _check_untied(s: Place, action: str, law: list[_Outcome]) -> None:
    """A problem draws the reward and the next state apart, so it cannot stand for a law that ties them."""
    if len({o.reward for o in law}) > 1 and len({o.target for o in law}) > 1:
        ends = " or ".join(f"{_name(t)!r} (probability {p}, reward {r})" for p, t, r in law)
        raise outside_the_model("deterministic", f"action {action!r} in state {_name(s)!r} leads to {ends}")


def _outcomes(table: Table) -> Callable[[Place, int], list[_Outcome]]:
    @cache
    def outcomes(s: Place, a: int) -> list[_Outcome]:
        listed = [(1, 0, 0, True)] if s is None else table(s, a)
        return [_Outcome(_meant(p), None if over else int(t), _meant(r)) for p, t, r, over in listed if p]

    return outcomes


@lru_cache(1024)
def _meant(number: float) -> Q:
    """The number that a table means: 0.33333333333333337 is 1/3."""
    written = read_number(number, "the transition table")
    simple = rational(Fraction(str(written)).limit_denominator(10_000))
    return simple if abs(simple - written) <= abs(written) / 10**15 else written


def _listed(env: Env, attribute: str) -> Any:
    if not hasattr(env.unwrapped, attribute):
        raise UsageError(
            f"{name_of(env)} has no `unwrapped.{attribute}` to read a model from; "
            "stepped(env, regressors, horizon=…, width=…) needs none"
        )
    return getattr(env.unwrapped, attribute)


def _predictor(name: str, given: Env | Regressor, env: Env) -> Predictor:
    if not callable(given):
        if (actions_of(given), given.observation_space) != (actions_of(env), env.observation_space):
            raise UsageError(f"candidate {name!r} must have the same states and actions as the environment")
        return candidate(table_of(given))

    def predict(levels: list[list[Place]], K: int) -> list[Rows]:
        tables: list[Rows] = [{None: [ZERO] * K} for _ in levels]
        for h, level in enumerate(levels):
            if states := [s for s in level if s is not None]:
                values = evaluate(name, given, h, stack(states), K).tolist()
                tables[h].update((s, list(map(rational, row))) for s, row in zip(states, values, strict=True))
        return tables

    return predict
