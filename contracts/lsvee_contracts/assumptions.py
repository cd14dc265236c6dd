"""The paper's assumptions about a problem. A check that fails gives a witness."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable

from lsvee_contracts.claims.registry import BETTING, EVERY, Check, Kind, Predicate, at_most, claim
from lsvee_contracts.classes.product import Product
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Row
from lsvee_contracts.truth import Truth


def _assumption(name: str, schedules: tuple[str, ...]) -> Callable[[Predicate], Predicate]:
    return claim(
        f"assumption.{name}",
        "The model",
        Kind.ASSUMPTION,
        schedules=schedules,
        of_model=name,
        on=lambda check, run: check(run.known),
    )


def _show(row: Row) -> str:
    return f"({', '.join(map(str, row))})"


def _named(problem: Problem, x: int, i: int) -> str:
    """Whose row `table[x][i]` is."""
    if isinstance(problem.regressors, Product):
        return f"factor {problem.regressors.factors[problem.levels[x]][i]!r}"
    return f"regressor {problem.regressors[i]!r}"


def best_episode(problem: Problem) -> tuple[Q, tuple[int, ...]]:
    """The largest total that an episode can earn, and actions that can earn it."""
    best: dict[int | None, tuple[Q, int, int | None]] = {None: (ZERO, 0, None)}
    for s in reversed(problem.reachable):
        state = problem.states[s]
        best[s] = max(
            (
                (reward + best[target][0], a, target)
                for a in range(len(problem.actions))
                for e in state.emissions
                for reward, target, _ in state.outcomes(e, a)
            ),
            key=lambda option: option[0],
        )
    at = max((best[s] for s, _ in problem.start), key=lambda option: option[0])
    total, actions = at[0], []
    for _ in range(problem.shape.H):
        actions.append(at[1])
        at = best[at[2]]
    return total, tuple(actions)


@_assumption("bounded", EVERY + BETTING)
def bounded(truth: Truth) -> Check:
    """Every reward, every episode's total and every regressor's value is in [0, 1]."""
    problem = truth.problem
    for s in problem.reachable:
        for e in problem.states[s].emissions:
            where = f"at observation {problem.observations[e.observation]!r}"
            for action, reward in zip(problem.actions, e.rewards, strict=True):
                for value, _ in reward:
                    if not 0 <= value <= 1:
                        return Check(
                            False,
                            witness=f"action {action!r} can earn {value} {where} of {problem.describe(s)}",
                        )
    total, path = best_episode(problem)
    if total > 1:
        actions = ", ".join(repr(problem.actions[a]) for a in path)
        return Check(False, total, 1, witness=f"the actions {actions} can earn {total} in one episode")
    for x in truth.q_star_rows:
        values = problem.column(x).values
        if values and (values[0] < ZERO or values[-1] > ONE):
            i, row = next((i, r) for i, r in enumerate(problem.table[x]) if min(r) < 0 or max(r) > 1)
            where = f"at observation {problem.observations[x]!r}"
            return Check(False, witness=f"{_named(problem, x, i)} predicts {_show(row)} {where}")
    return Check(True)


@_assumption("deterministic", EVERY)
def deterministic(truth: Truth) -> Check:
    """There is one start state, and a state and an action fix the next state."""
    problem = truth.problem
    if len(problem.start) > 1:
        return Check(False, witness=f"episodes begin in any of {len(problem.start):,} states, not in one")
    for s in problem.reachable:
        for action, move in zip(problem.actions, problem.states[s].moves, strict=False):
            if len(move) > 1:
                ends = " or ".join(f"{problem.states[t].name!r} (probability {p})" for t, p in move)
                return Check(False, witness=f"action {action!r} in {problem.describe(s)} leads to {ends}")
    return Check(True)


@_assumption("reactive", EVERY + BETTING)
def reactive(truth: Truth) -> Check:
    """States that share an observation agree on its row of Q*."""
    problem = truth.problem
    seen: dict[int, tuple[int, Row]] = {}
    for s in problem.reachable:
        for x, row in zip(truth.support[s], truth.q_star[s], strict=True):
            other, other_row = seen.setdefault(x, (s, row))
            if other_row != row:
                return Check(
                    False,
                    witness=f"at observation {problem.observations[x]!r}, Q* is {_show(other_row)} in "
                    f"{problem.describe(other)} but {_show(row)} in {problem.describe(s)}",
                )
    return Check(True)


@_assumption("realizable", EVERY + BETTING)
def realizable(truth: Truth) -> Check:
    """One of the regressors, f*, equals Q*."""
    if truth.f_star is not None:
        return Check(True)
    problem = truth.problem
    _, x, best, i = max(_nearest(truth))
    nearest = _named(problem, x, i).removeprefix("regressor ")
    return Check(
        False,
        witness=f"no regressor equals Q*; the nearest, {nearest}, predicts "
        f"{_show(problem.table[x][i])} at observation {problem.observations[x]!r}, where Q* is {_show(best)}",
    )


@claim(
    "assumption.close",
    "Ours: betting, the setting",
    Kind.ASSUMPTION,
    schedules=BETTING,
    of_model="realizable",
    on=lambda check, run: check(run.known, run.settings.misspecification),
)
def close(truth: Truth, zeta: Q) -> Check:
    """One of the regressors, f*, is within the declared misspecification ζ of Q* everywhere."""
    distance = misspecification(truth)
    witness = f"the nearest is {distance} (≈{float(distance):.3g}) from Q*, and ζ is {zeta}"
    return at_most(distance, zeta)._replace(witness=witness if distance > zeta else "")


def _nearest(truth: Truth) -> list[tuple[Q, int, Row, int]]:
    """The largest error of the regressor nearest to Q*: its size, observation, row of Q*, and factor.

    A product has one for each level.
    """
    problem, parts = truth.problem, defaultdict[int, list[tuple[int, Row]]](list)
    for s in problem.reachable:
        part = problem.states[s].level if isinstance(problem.regressors, Product) else 0
        parts[part] += zip(truth.support[s], truth.q_star[s], strict=True)

    def error(i: int, x: int, best: Row) -> tuple[Q, int, Row, int]:
        return max(abs(a - b) for a, b in zip(problem.table[x][i], best, strict=True)), x, best, i

    return [
        min(max(error(i, x, best) for x, best in part) for i in range(len(problem.table[part[0][0]])))
        for part in parts.values()
    ]


def nearest(truth: Truth) -> tuple[Q, int]:
    """The least ζ such that some regressor is within ζ of Q* everywhere, and that regressor."""
    if truth.f_star is not None:
        return ZERO, truth.f_star
    errors, product = _nearest(truth), truth.regressors.product
    factors = [i for *_, i in errors]
    return max(errors)[0], factors[0] if product is None else product.regressor(factors)


def misspecification(truth: Truth) -> Q:
    """Return the least ζ such that some regressor is within ζ of Q* everywhere."""
    return nearest(truth)[0]


def check_assumptions(truth: Truth) -> dict[str, Check]:
    """All four, by id."""
    return {
        "assumption.bounded": bounded(truth),
        "assumption.deterministic": deterministic(truth),
        "assumption.reactive": reactive(truth),
        "assumption.realizable": realizable(truth),
    }
