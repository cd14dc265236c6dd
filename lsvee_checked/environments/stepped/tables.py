"""Exact models of environments that list their transitions."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np

from lsvee_checked.environments.factors import Level, by_level, named
from lsvee_checked.environments.limits import check_product, check_size
from lsvee_checked.environments.reader import read_document
from lsvee_checked.environments.rewards import merged
from lsvee_checked.environments.rounding import Rounding
from lsvee_checked.environments.stepped.agreement import check_agreement
from lsvee_checked.environments.stepped.frequencies import ModelMismatch
from lsvee_checked.environments.stepped.interface import (
    Regressor,
    actions_of,
    default_label,
    evaluate,
    name_of,
    read_units,
)
from lsvee_checked.environments.stepped.transitions import (
    Outcome,
    Outcomes,
    Place,
    Table,
    outcomes_of,
    reachable,
    starts_of,
    table_of,
)
from lsvee_checked.environments.task import Env
from lsvee_checked.errors import Notice, UsageError
from lsvee_checked.numerals import read_whole
from lsvee_contracts.exact import ZERO, Q, rational
from lsvee_contracts.model import Problem
from lsvee_contracts.units import UNCHANGED, Units

Rows: TypeAlias = Mapping[Place, list[Q]]
"""One level of a regressor, in the environment's units."""

Predictor: TypeAlias = Callable[[int, list[list[Place]], int, Rounding], Rows]
"""From a level, the places of each level and K, to a regressor's rows there. It notes its floats' types."""


def from_gymnasium(
    env: Env,
    regressors: Mapping[str, Env | Regressor] | None = None,
    *,
    horizon: int,
    factors: Sequence[Level] | None = None,
    shift: float | str | Q = 0,
    scale: float | str | Q = 1,
) -> Problem:
    """The first `horizon` steps of an environment that lists its transitions in `P`, as an exact problem.

    Each of the `regressors`, or of a product's `factors`, is a function as for `stepped`, or a candidate
    environment, which stands for its own Q*. Without any, the class is Q* alone. Each step earns
    (r + `shift`) / `scale`. An environment that is found to depart from its table is refused.
    """
    actions, H, units = actions_of(env), read_whole(horizon, "horizon", 1), read_units(shift, scale)
    check_size(H, 1, len(actions), 1)
    rounding = Rounding()
    table, starts = table_of(env), starts_of(env, rounding)
    _check(env, starts, H, "the environment")
    candidates: dict[int, Predictor] = {}

    def predictor(what: str, name: str, given: Any) -> Predictor:
        if callable(given):
            function = given if what == "regressor" else lambda h, seen: given(seen)
            return partial(_evaluated, f"{what} {name!r}", function)
        if id(given) not in candidates:
            spaces = [(actions_of(e), e.unwrapped.observation_space) for e in (given, env)]
            if spaces[0] != spaces[1]:
                raise UsageError(
                    f"candidate {name!r} must have the same states and actions as the environment"
                )
            candidates[id(given)] = candidate(table_of(given))
            if given is not env:
                own = hasattr(given.unwrapped, "initial_state_distrib")
                _check(given, starts_of(given, Rounding()) if own else starts, H, f"candidate {name!r}")
        return candidates[id(given)]

    predictors: Mapping[str, Predictor] | list[Mapping[str, Predictor]] = {}
    if regressors is not None and factors is not None:
        raise UsageError("give the class as `regressors` or as `factors`, not both")
    if regressors is not None:
        regressors = named(regressors, "regressors")
        predictors = {name: predictor("regressor", name, given) for name, given in regressors.items()}
    elif factors is not None:
        levels = by_level(factors, H)
        check_product(list(map(len, levels)), [1] * H, len(actions))
        predictors = [{name: predictor("factor", name, f) for name, f in level.items()} for level in levels]
    return tabulate(name_of(env), table, starts, list(map(str, actions)), H, predictors, units, rounding)


def _check(env: Env, starts: Mapping[int, Q], H: int, what: str) -> None:
    """Refuse an environment that is found to depart from its table, as from any other model."""
    from lsvee_checked.environments.stepped import wrappers  # it imports Gymnasium

    wrappers.check_time_limit(env, H)
    if not (unknown := wrappers.unknown_code(env)):
        return
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Notice)  # the model that is returned gives its own
        actions = list(map(str, actions_of(env.unwrapped)))
        model = tabulate(what, table_of(env), starts, actions, H, {}, UNCHANGED)
    try:
        with (view := wrappers.StatesView(model)).watching(env):
            check_agreement(env, view)
    except ModelMismatch as mismatch:
        raise UsageError(
            f"{what} does not follow its table `unwrapped.P`: {mismatch.args[0]}. Step it without a model, "
            "with stepped(env, horizon=…). To rescale rewards, use shift and scale"
        ) from None
    message = f"{what} runs code that the table does not show ({', '.join(unknown)}). It followed the table "
    message += "when it was stepped, which is a test and no proof"
    if view.renamed:
        message += "; its observations stand for the table's states, which regressors get"
    warnings.warn(message, Notice, stacklevel=3)


def candidate(table: Table) -> Predictor:
    """The Q* that the problem would have if `table` were its transitions."""
    backwards: list[Rows] = []

    def predict(h: int, levels: list[list[Place]], K: int, rounding: Rounding) -> Rows:
        if not backwards:
            backwards.extend(_q_star(outcomes_of(table, rounding), levels, K))
        return backwards[-1 - h]

    return predict


def _q_star(outcomes: Outcomes, levels: list[list[Place]], K: int) -> list[Rows]:
    """From the last level to the first."""
    needed = [set(levels[0])]
    for level in levels[1:]:  # the candidate may lead where the truth never does
        needed.append({*reachable(outcomes, needed[-1], K), *level})
    ahead: Mapping[Place, Q] = defaultdict(Q)
    backwards: list[Rows] = []
    for places in reversed(needed):
        rows = {
            s: [sum((p * (r + ahead[t]) for p, t, r in outcomes(s, a)), ZERO) for a in range(K)]
            for s in places
        }
        backwards.append(rows)
        ahead = {s: max(row) for s, row in rows.items()}
    return backwards


def _evaluated(
    who: str, function: Regressor, h: int, levels: list[list[Place]], K: int, rounding: Rounding
) -> Rows:
    table: dict[Place, list[Q]] = {None: [ZERO] * K}
    if states := [s for s in levels[h] if s is not None]:
        values = evaluate(who, partial(function, h), np.array(states), h, K)
        rounding.predictions.add(values.dtype.type)
        table.update((s, list(map(rational, row))) for s, row in zip(states, values, strict=True))
    return table


def tabulate(
    name: str,
    table: Table,
    starts: Mapping[int, Q],
    actions: Sequence[str],
    H: int,
    predictors: Mapping[str, Predictor] | list[Mapping[str, Predictor]],
    units: Units,
    rounding: Rounding | None = None,
) -> Problem:
    """Unroll `table` for H steps. Each state shows itself, under the name that `default_label` gives it.

    A list of `predictors` holds the factors of each level.
    """
    K, rounding = len(actions), rounding or Rounding()
    outcomes = outcomes_of(table, rounding)
    levels: list[list[Place]] = [list(starts)]
    size = len(starts)
    while len(levels) < H:
        levels.append(reachable(outcomes, levels[-1], K))
        size += len(levels[-1])
        check_size(H, size, K, 1 if isinstance(predictors, list) else len(predictors))

    @cache
    def described(s: Place, last: bool) -> tuple[dict[str, Any], dict[str, Any]]:
        laws = {action: outcomes(s, a) for a, action in enumerate(actions)}
        moves = {action: [[_name(t), p] for p, t, _ in law] for action, law in laws.items()}
        return {} if last else moves, {action: _rewards(law, units, last) for action, law in laws.items()}

    def state(h: int, s: Place) -> dict[str, Any]:
        moves, rewards = described(s, h == H - 1)
        return {"next": moves, "observations": {default_label(h, s): {"probability": 1, "rewards": rewards}}}

    def tabulated(predict: Predictor, these: Sequence[int]) -> dict[str, list[Q]]:
        return {
            default_label(h, s): [units.convert(value, H - h) for value in rows[s]]
            for h, rows in ((h, predict(h, levels, K, rounding)) for h in these)
            for s in levels[h]
        }

    document: dict[str, Any] = {
        "name": units.title(name),
        "actions": list(actions),
        "start": [[_name(s), p] for s, p in starts.items()],
        "levels": [{_name(s): state(h, s) for s in level} for h, level in enumerate(levels)],
    }
    if isinstance(predictors, list):
        check_product(list(map(len, predictors)), list(map(len, levels)), K)
        document["factors"] = [
            {name: tabulated(predict, [h]) for name, predict in level.items()}
            for h, level in enumerate(predictors)
        ]
    else:
        document["regressors"] = {name: tabulated(predict, range(H)) for name, predict in predictors.items()}
    return replace(read_document(document, rounding), units=units)


def _name(s: Place) -> str:
    return "over" if s is None else str(s)


def _rewards(law: list[Outcome], units: Units, last: bool) -> object:
    """An action's entry in a document's `rewards`."""
    moves = dict(merged((o.target, o.probability) for o in law))
    if last or len(moves) == 1 or len({o.reward for o in law}) == 1:
        return [[units.convert(r), p] for p, _, r in law]
    return {_name(t): [[units.convert(r), p / moves[t]] for p, to, r in law if to == t] for t in moves}
