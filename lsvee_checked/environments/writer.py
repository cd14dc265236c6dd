"""From a `Problem` to its document and its file."""

from __future__ import annotations

import json
import os
from typing import Any

from lsvee_checked.environments.schema import FORMAT
from lsvee_checked.files import replacing
from lsvee_contracts.model import Move, Problem, Reward, State


def problem_to_dict(problem: Problem) -> dict[str, Any]:
    """The document of `problem`, with every number exact."""

    def reward(law: Reward) -> object:
        return str(law[0][0]) if len(law) == 1 else [[str(value), str(p)] for value, p in law]

    def move(law: Move) -> object:
        named = [[problem.states[target].name, str(p)] for target, p in law]
        return named[0][0] if len(law) == 1 else named

    def document(state: State) -> dict[str, Any]:
        moves = (
            {"next": dict(zip(problem.actions, map(move, state.moves), strict=True))} if state.moves else {}
        )
        observations: dict[str, Any] = {}
        for e in state.emissions:
            earned = {a: r for a, r in zip(problem.actions, map(reward, e.rewards), strict=True) if r != "0"}
            entry = {"probability": str(e.probability)}
            observations[problem.observations[e.observation]] = (
                {**entry, "rewards": earned} if earned else entry
            )
        return {**moves, "observations": observations}

    levels: list[dict[str, Any]] = [{} for _ in range(problem.shape.H)]
    for state in problem.states:
        levels[state.level][state.name] = document(state)
    regressors = {
        name: {
            x: list(map(str, rows[f])) for x, rows in zip(problem.observations, problem.table, strict=True)
        }
        for f, name in enumerate(problem.regressors)
    }
    return {
        "format": FORMAT,
        "name": problem.name,
        "actions": list(problem.actions),
        "levels": levels,
        "regressors": regressors,
    }


def save_problem(problem: Problem, path: str | os.PathLike[str]) -> None:
    """Write `problem` as a file that `load_problem` and `lsvee run` read."""
    text = json.dumps(problem_to_dict(problem), indent=1, ensure_ascii=False)
    with replacing(path) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8")
