"""Tiny problems with sure rewards, written in a few lines. Actions are named by their positions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from lsvee_checked.environments.reader import problem_from_dict
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Row

Emissions: TypeAlias = Mapping[str, tuple[Q, Sequence[object]]]
"""Each observation's probability, and its reward for each action, as in a problem file."""

Level: TypeAlias = Mapping[str, tuple[Sequence[str], Emissions]]
"""Each state's next state for each action, and what it emits."""


def layered(name: str, levels: Sequence[Level], decoys: Mapping[str, Mapping[str, Row]]) -> Problem:
    """Build a problem. Its class is the `decoys`, each Q* but for the rows given, and Q* as "true"."""
    document = [
        {
            state: {
                "next": {str(a): target for a, target in enumerate(targets)},
                "observations": {
                    x: {"probability": chance, "rewards": {str(a): r for a, r in enumerate(rewards)}}
                    for x, (chance, rewards) in emissions.items()
                },
            }
            for state, (targets, emissions) in level.items()
        }
        for level in levels
    ]
    [(_, start)] = levels[0].values()
    actions = [str(a) for a in range(max(len(rewards) for _, rewards in start.values()))]
    problem = problem_from_dict({"name": name, "actions": actions, "levels": document}, exact=True)
    table = tuple(
        (*(rows.get(x, true) for rows in decoys.values()), true)
        for x, (true,) in zip(problem.observations, problem.table, strict=True)
    )
    return replace(problem, regressors=(*decoys, "true"), table=table)


def chain(name: str, rewards: Sequence[Sequence[object]], decoys: Mapping[str, Mapping[str, Row]]) -> Problem:
    """One state a level, which pays `rewards[h]` and shows the observation "x0", "x1" and so on."""
    levels: list[Level] = [
        {"s": (["s"] * len(row) if h + 1 < len(rewards) else [], {f"x{h}": (ONE, row)})}
        for h, row in enumerate(rewards)
    ]
    return layered(name, levels, decoys)
