"""The positions of a problem's states, observations and regressors, apart from the order of JSON keys.

A counterexample's calls and samples go by position, and JSON tools are free to sort an object's keys.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from lsvee_checked.errors import UsageError
from lsvee_contracts.model import Problem, State


class Order(NamedTuple):
    """Names, by position. States are listed level by level."""

    states: Sequence[Sequence[str]]
    observations: Sequence[str]
    regressors: Sequence[str]


def order_of(problem: Problem) -> Order:
    levels: list[list[str]] = [[] for _ in range(problem.shape.H)]
    for state in problem.states:
        levels[state.level].append(state.name)
    return Order(levels, list(problem.observations), list(problem.regressors))


def order_in_names(problem: Problem) -> Order | None:
    """Generated names carry their position: s0, x0 and f0 onwards, with f* in the gap."""
    states, observations, regressors = order_of(problem)
    numbered = [f"f{f}" if f"f{f}" in regressors else "f*" for f in range(len(regressors))]
    names = [*observations, *(name for level in states for name in level)]
    if sorted(numbered) != sorted(regressors) or not all(
        re.fullmatch(r"[sx](0|[1-9][0-9]*)", n) for n in names
    ):
        return None

    def by_number(names: Sequence[str]) -> list[str]:
        return sorted(names, key=lambda name: (len(name), name))

    return Order(list(map(by_number, states)), by_number(observations), numbered)


def reordered(problem: Problem, order: Order) -> Problem:
    """With everything in that `order`, and each state's emissions in the order of their observations."""
    states = _positions(
        [(state.level, state.name) for state in problem.states],
        [(level, name) for level, names in enumerate(order.states) for name in names],
        "states",
    )
    observations = _positions(problem.observations, order.observations, "observations")
    regressors = _positions(problem.regressors, order.regressors, "regressors")

    def moved(state: State) -> State:
        return state._replace(
            emissions=tuple(
                sorted(e._replace(observation=observations[e.observation]) for e in state.emissions)
            ),
            moves=tuple(tuple((states[target], p) for target, p in move) for move in state.moves),
        )

    return replace(
        problem,
        states=tuple(moved(problem.states[s]) for s in states),
        observations=tuple(order.observations),
        regressors=tuple(order.regressors),
        table=tuple(tuple(problem.table[x][f] for f in regressors) for x in observations),
    )


def _positions(names: Sequence[object], wanted: Sequence[object], what: str) -> dict[int, int]:
    """From each old position to the new one, in the new order."""
    old = {name: position for position, name in enumerate(names)}
    if len(wanted) != len(names) or set(wanted) != old.keys():
        raise UsageError(f"order: it must list each of the problem's {what} once")
    return {old[name]: position for position, name in enumerate(wanted)}
