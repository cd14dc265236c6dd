"""A counterexample in words, and the command that replays it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from lsvee_checked.numerals import show
from lsvee_checked.reports.text import sizes
from lsvee_checked.runs.replay import shell_command
from lsvee_checked.verification.falsify.cases import Case, PlannedCall
from lsvee_checked.verification.falsify.storage import Counterexample
from lsvee_contracts.model import Problem, Reward

_SYMBOLS = {"phi": "φ", "epsilon_test": "ε_test", "tau1": "τ₁", "v_star_estimate": "V̂*"}


def replay_command(found: Counterexample, file: str | os.PathLike[str]) -> str:
    name = os.fspath(file)
    words = ["lsvee", "replay", f"./{name}" if name.startswith("-") else name]
    for subroutine, reference in found.replace.items():
        words += ["--replace", f"{subroutine}={reference}"]
    return shell_command(*words, *(("--conjecture", found.conjecture) if found.conjecture else ()))


def describe(case: Case) -> str:
    lines = [f"{sizes(case.problem.shape)}; {case.schedule} schedule, ε = {case.epsilon}, δ = {case.delta}"]
    return "\n  ".join([*lines, *_problem(case.problem), *map(_call, case.calls)])


def _problem(problem: Problem) -> Iterator[str]:
    for state in problem.states:
        emissions = [
            f"{problem.observations[x]} w.p. {p} pays {_row(map(_reward, rewards))}"
            for x, p, rewards, _ in state.emissions
        ]
        moves = [f"next {_row(problem.states[move[0][0]].name for move in state.moves)}"] * bool(state.moves)
        yield f"{state.name}, level {state.level + 1}: {'; '.join(emissions + moves)}"
    for f, name in enumerate(problem.regressors):
        rows = (f"{x} {_value(rows[f])}" for x, rows in zip(problem.observations, problem.table, strict=True))
        yield f"{name}: {', '.join(rows)}"


def _call(call: PlannedCall) -> str:
    given = {name: value for name, value in vars(call).items() if value is not None and value != ()}
    subroutine = given.pop("subroutine")
    return f"{subroutine}({', '.join(f'{_SYMBOLS.get(k, k)} = {_value(v)}' for k, v in given.items())})"


def _reward(law: Reward) -> str:
    return show(law[0][0]) if len(law) == 1 else " or ".join(f"{show(r)} w.p. {show(p)}" for r, p in law)


def _value(value: object) -> str:
    return _row(map(_value, value)) if isinstance(value, tuple) else show(value)


def _row(texts: Iterable[str]) -> str:
    return f"({', '.join(texts)})"
