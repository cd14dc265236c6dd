"""From a `Problem` to its document and its file."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import Any

from lsvee_checked import files
from lsvee_checked.environments.limits import digits
from lsvee_checked.environments.reader import problem_from_dict
from lsvee_checked.environments.rewards import by_target
from lsvee_checked.environments.rounding import shortened, substituted
from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import MAX_DIGITS
from lsvee_contracts.classes.product import Product
from lsvee_contracts.model import Emission, Move, Problem, Reward, State
from lsvee_contracts.truth import Truth


def problem_to_dict(problem: Problem) -> dict[str, Any]:
    """The document of `problem`, with every number exact, in the earliest format that can hold it."""

    def sure(law: Reward) -> object:
        return str(law[0][0]) if len(law) == 1 else [[str(value), str(p)] for value, p in law]

    def reward(state: State, e: Emission, a: int) -> object:
        given = by_target(e, a, state.moves[a]) if e.joint else {}
        if len(set(given.values())) <= 1:
            return sure(e.rewards[a])
        return {problem.states[t].name: sure(law) for t, law in given.items()}

    def pairs(law: Move) -> list[list[str]]:
        return [[problem.states[target].name, str(p)] for target, p in law]

    def document(state: State) -> dict[str, Any]:
        targets = (pairs(law)[0][0] if len(law) == 1 else pairs(law) for law in state.moves)
        moves = {"next": dict(zip(problem.actions, targets, strict=True))} if state.moves else {}
        observations: dict[str, Any] = {}
        for e in state.emissions:
            earned = {name: r for a, name in enumerate(problem.actions) if (r := reward(state, e, a)) != "0"}
            entry = {"probability": str(e.probability)}
            observations[problem.observations[e.observation]] = (
                {**entry, "rewards": earned} if earned else entry
            )
        return {**moves, "observations": observations}

    def rows(names: Sequence[str], observations: Sequence[int]) -> dict[str, Any]:
        functions: dict[str, Any] = {name: {} for name in names}
        for x in observations:
            for function, row in zip(functions.values(), problem.table[x], strict=True):
                function[problem.observations[x]] = list(map(str, row))
        return functions

    levels: list[dict[str, Any]] = [{} for _ in range(problem.shape.H)]
    for state in problem.states:
        levels[state.level][state.name] = document(state)
    parts = [rows(*part) for part in problem.parts]
    product, start = isinstance(problem.regressors, Product), len(levels[0]) > 1
    tied = any(e.joint for state in problem.states for e in state.emissions)
    return {
        "format": 2 if product or start or tied else 1,
        "name": problem.name,
        "actions": list(problem.actions),
        **({"start": pairs(problem.start)} if start else {}),
        "levels": levels,
        **({"factors": parts} if product else {"regressors": parts[0]}),
    }


def save_problem(problem: Problem, path: str | os.PathLike[str]) -> None:
    """Write `problem` as a file that `load_problem` and `lsvee run` read, or refuse if they could not."""
    if not isinstance(problem, Problem):
        raise UsageError(f"only a finite problem can be saved, not {problem!r:.80}")
    if not _fits(problem, files.MAX_FILE_BYTES // 4):
        # Q* gains digits with every level. The reader works it out again from a regressor that is near it.
        best = Truth(problem).q_star_rows
        problem = substituted(problem, best, {x: shortened(row) for x, row in best.items()})
    document = problem_to_dict(problem) if _fits(problem, files.MAX_FILE_BYTES) else {}
    for indent in (1, None) if document else ():
        text = (json.dumps(document, indent=indent, ensure_ascii=False) + "\n").encode()
        if len(text) <= files.MAX_FILE_BYTES:
            problem_from_dict(document, exact=True)  # it holds the document to the other limits
            with files.replacing(path) as scratch:
                scratch.write_bytes(text)
            return
    raise UsageError(
        f"cannot write {os.fspath(path)!r}: it could not be read again, for a file holds at most "
        f"{files.MAX_FILE_BYTES >> 20} MiB and a number {MAX_DIGITS:,} digits"
    )


def _fits(problem: Problem, room: int) -> bool:
    """Tell whether the class's numbers can each be read, and together take no more than `room`."""
    lengths = [digits(value) for column in problem.table for row in column for value in row]
    return sum(lengths) <= room and max(lengths, default=0) <= MAX_DIGITS
