"""A problem in a few lines of text, for a counterexample or a failing test."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from lsvee_contracts.classes.product import Product
from lsvee_contracts.exact import Q

if TYPE_CHECKING:
    from lsvee_contracts.model import Problem

_MOST = 12
"""Of the items of any one list."""


def printable(text: str) -> str:
    """Spell out control characters, so that a name cannot drive a terminal or start a line."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def first_few(items: Iterable[str]) -> list[str]:
    few = list(islice(items, _MOST + 1))
    return [*few[:_MOST], "…"] if len(few) > _MOST else few


def row(items: Iterable[str]) -> str:
    return f"({', '.join(first_few(items))})"


def problem_lines(problem: Problem, show: Callable[[Q], str] = str) -> list[str]:
    """Each state, and then each regressor or factor. A row goes by action."""
    states, observations = problem.states, problem.observations

    def law(outcomes: Iterable[tuple[str, Q]]) -> str:
        return " or ".join(first_few(text if p == 1 else f"{text} w.p. {show(p)}" for text, p in outcomes))

    def state_lines() -> Iterator[str]:
        for state in states:
            emissions = first_few(
                f"{observations[e.observation]} w.p. {show(e.probability)} pays "
                + row(law((show(r), p) for r, p in reward) for reward in e.rewards)
                for e in state.emissions
            )
            moves = row(law((states[s].name, p) for s, p in move) for move in state.moves)
            parts = [*emissions, f"next {moves}"] if state.moves else emissions
            yield f"{state.name}, level {state.level + 1}: {'; '.join(parts)}"

    def class_lines() -> Iterator[str]:
        for h, (names, seen) in enumerate(problem.parts):
            for i, name in enumerate(names):
                cells = (f"{observations[x]} {row(map(show, problem.table[x][i]))}" for x in seen)
                label = f"factor {name}, level {h + 1}" if isinstance(problem.regressors, Product) else name
                yield f"{label}: {', '.join(first_few(cells))}"

    start = [f"start: {law((states[s].name, p) for s, p in problem.start)}"] if len(problem.start) > 1 else []
    return list(map(printable, [*start, *first_few(state_lines()), *first_few(class_lines())]))
