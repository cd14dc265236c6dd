"""The positions of a problem's states, observations and regressors, apart from the order of JSON keys.

A counterexample's calls and samples go by position, and JSON tools are free to sort an object's keys.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from lsvee_checked.errors import UsageError
from lsvee_contracts.classes.product import Product
from lsvee_contracts.model import Emission, Move, Problem, State


class Order(NamedTuple):
    """Names, by position. States are listed level by level, and so are a product's factors."""

    states: Sequence[Sequence[str]]
    observations: Sequence[str]
    regressors: Sequence[Sequence[str]]


def order_of(problem: Problem) -> Order:
    levels: list[list[str]] = [[] for _ in range(problem.shape.H)]
    for state in problem.states:
        levels[state.level].append(state.name)
    return Order(levels, list(problem.observations), [list(names) for names, _ in problem.parts])


def order_in_names(problem: Problem) -> Order | None:
    """Read the order from generated names, which are s0, x0 and f0 onwards, with f* in the gap."""
    states, observations, regressors = order_of(problem)
    numbered = [[f"f{f}" if f"f{f}" in part else "f*" for f in range(len(part))] for part in regressors]
    names = [*observations, *(name for level in states for name in level)]
    if list(map(sorted, numbered)) != list(map(sorted, regressors)) or not all(
        re.fullmatch(r"[sx](0|[1-9][0-9]*)", n) for n in names
    ):
        return None

    def by_number(names: Sequence[str]) -> list[str]:
        return sorted(names, key=lambda name: (len(name), name))

    return Order(list(map(by_number, states)), by_number(observations), numbered)


def reordered(problem: Problem, order: Order) -> Problem:
    """Renumber the problem in that `order`, and sort each state's emissions by observation."""
    states = _positions(
        [(state.level, state.name) for state in problem.states],
        [(level, name) for level, names in enumerate(order.states) for name in names],
        "states",
    )
    observations = _positions(problem.observations, order.observations, "observations")
    if len(order.regressors) != len(problem.parts):
        raise UsageError("order: it must have one list of regressors, or one of factors for each level")
    table = list(problem.table)
    for (names, seen), wanted in zip(problem.parts, order.regressors, strict=True):
        positions = _positions(names, wanted, "regressors")
        for x in seen:
            table[x] = tuple(table[x][i] for i in positions)
    parts = tuple(map(tuple, order.regressors))

    def renumbered(move: Move) -> Move:
        return tuple(sorted((states[target], p) for target, p in move))

    def emitted(e: Emission) -> Emission:
        joint = tuple(tuple((r, s if s is None else states[s], p) for r, s, p in law) for law in e.joint)
        return e._replace(observation=observations[e.observation], joint=joint)

    def moved(state: State) -> State:
        return state._replace(
            emissions=tuple(sorted(map(emitted, state.emissions))), moves=tuple(map(renumbered, state.moves))
        )

    return replace(
        problem,
        states=tuple(moved(problem.states[s]) for s in states),
        observations=tuple(order.observations),
        regressors=Product(parts) if isinstance(problem.regressors, Product) else parts[0],
        table=tuple(table[x] for x in observations),
        start=renumbered(problem.start),
    )


def _positions(names: Sequence[object], wanted: Sequence[object], what: str) -> dict[int, int]:
    """Map each old position to the new one, in the new order."""
    old = {name: position for position, name in enumerate(names)}
    if len(wanted) != len(names) or set(wanted) != old.keys():
        raise UsageError(f"order: it must list each of the problem's {what} once")
    return {old[name]: position for position, name in enumerate(wanted)}
