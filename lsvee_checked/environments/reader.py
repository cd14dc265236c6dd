"""From a problem document to a `Problem`: names resolved, and float dust swept up with a notice."""

from __future__ import annotations

import os
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from lsvee_checked.environments.decoys import with_decoys
from lsvee_checked.environments.limits import check_denominators, check_size
from lsvee_checked.environments.rewards import NOTHING
from lsvee_checked.environments.schema import FORMAT, JSON_HOOKS, Document, StateDocument, place, validate
from lsvee_checked.errors import Notice, UsageError
from lsvee_checked.files import read_json
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.model import Emission, Move, Problem, State
from lsvee_contracts.protocol import Row
from lsvee_contracts.truth import Truth

T = TypeVar("T")
DUST = Q(1, 10**12)


def load_problem(path: str | os.PathLike[str]) -> Problem:
    """Read a problem file. It need not meet the paper's assumptions; a run checks those."""
    data = read_json(path, **JSON_HOOKS)
    try:
        document = validate(data)
        if not document.regressors:
            raise UsageError("regressors: must not be empty")
        problem = _Reader(document, DUST).problem()
    except UsageError as error:
        raise UsageError(f"{os.fspath(path)!r}: {error}") from None
    stem = os.fsencode(Path(path).stem).decode(errors="replace")
    return replace(problem, name=problem.name or stem, source=os.fspath(path))


def problem_from_dict(data: Mapping[str, Any], *, exact: bool = False) -> Problem:
    """Build a problem from a dict laid out like a file. Without `regressors`, the class is Q* alone.

    With `exact`, nothing is rescaled or taken as Q*, however near it is.
    """
    complete = {"format": FORMAT, "regressors": {}, **data} if isinstance(data, Mapping) else data
    problem = _Reader(validate(complete), ZERO if exact else DUST).problem()
    return problem if problem.regressors else with_decoys(problem, 0)


def _same_names(given: Collection[str], known: Collection[str], what: str, *where: object) -> None:
    _known_names(given, known, what, *where)
    for name in known:
        if name not in given:
            raise UsageError(f"{place(*where)}: {what} {name!r} is missing")


def _known_names(given: Iterable[str], known: Collection[str], what: str, *where: object) -> None:
    for name in given:
        if name not in known:
            raise UsageError(f"{place(*where)}: unknown {what} {name!r}")


class _Reader:
    def __init__(self, document: Document, dust: Q) -> None:
        self.document, self.dust = document, dust
        self.actions = Counter(document.actions)
        names = [(h, name) for h, level in enumerate(document.levels) for name in level]
        self.states = {name: s for s, name in enumerate(names)}
        self.levels: dict[str, int] = {}
        """The level of each observation that is named."""
        self.emitted: dict[str, int] = {}
        """The position of each observation that has a positive probability."""
        self.rescaled: list[str] = []

    def problem(self) -> Problem:
        document = self.document
        self._check_outline()
        states = tuple(
            self._state(h, name, state)
            for h, level in enumerate(document.levels)
            for name, state in level.items()
        )
        if self.rescaled:
            _notify("probabilities within 1e-12 of summing to 1 were rescaled", self.rescaled)
        problem = Problem(
            document.name,
            tuple(self.actions),
            states,
            tuple(self.emitted),
            tuple(document.regressors),
            self._table(),
        )
        return _snap_to_q_star(problem, self.dust) if self.dust and problem.regressors else problem

    def _check_outline(self) -> None:
        levels = self.document.levels
        action, times = self.actions.most_common(1)[0]
        if times > 1:
            raise UsageError(f"actions: {action!r} is repeated")
        if len(levels[0]) != 1:
            raise UsageError(f"levels[0]: the first level must have one state, not {len(levels[0])}")
        emissions = [[e for state in level.values() for e in state.observations.values()] for level in levels]
        check_size(len(levels), sum(map(len, emissions)), len(self.actions), 1)
        check_denominators(
            (
                [e.probability for e in found]
                + [n for e in found for reward in e.rewards.values() for pair in reward for n in pair]
                + [p for state in level.values() for move in state.next.values() for _, p in move]
                for level, found in zip(levels, emissions, strict=True)
            ),
            "the probabilities and rewards",
        )

    def _state(self, h: int, name: str, state: StateDocument) -> State:
        where = ("levels", h, name, "observations")
        rewards = {}
        for x, emission in state.observations.items():
            if self.levels.setdefault(x, h) != h:
                raise UsageError(
                    f"{place(*where, x)}: an observation belongs to one level, and this one is also in "
                    f"levels[{self.levels[x]}]"
                )
            _known_names(emission.rewards, self.actions, "action", *where, x, "rewards")
            rewards[x] = tuple(
                self._law(emission.rewards[a], *where, x, "rewards", a) if a in emission.rewards else NOTHING
                for a in self.actions
            )
        chances = self._law([(x, e.probability) for x, e in state.observations.items()], *where)
        emissions = tuple(
            Emission(self.emitted.setdefault(x, len(self.emitted)), p, rewards[x]) for x, p in chances
        )
        return State(name, h, emissions, self._moves(h, name, state))

    def _moves(self, h: int, name: str, state: StateDocument) -> tuple[Move, ...]:
        where = ("levels", h, name, "next")
        if h + 1 == len(self.document.levels):
            if state.next:
                raise UsageError(f"{place(*where)}: the last level has no next states")
            return ()
        _same_names(state.next, self.actions, "action", *where)
        for a, move in state.next.items():
            for target, _ in move:
                if (h + 1, target) not in self.states:
                    raise UsageError(f"{place(*where, a)}: there is no state {target!r} in levels[{h + 1}]")
        return tuple(
            self._law([(self.states[h + 1, target], p) for target, p in state.next[a]], *where, a)
            for a in self.actions
        )

    def _law(self, pairs: list[tuple[T, Q]], *where: object) -> tuple[tuple[T, Q], ...]:
        """Distinct outcomes with positive probabilities that sum to exactly 1."""
        total = sum((p for _, p in pairs), ZERO)
        if abs(total - 1) > self.dust:
            raise UsageError(f"{place(*where)}: the probabilities sum to {total}, not 1")
        if total != 1:
            self.rescaled.append(place(*where))
        law: dict[T, Q] = {}
        for outcome, p in pairs:
            if p:
                law[outcome] = law.get(outcome, ZERO) + p / total
        return tuple(law.items())

    def _table(self) -> tuple[tuple[Row, ...], ...]:
        regressors, K = self.document.regressors, len(self.actions)
        check_size(len(self.document.levels), len(self.levels), K, len(regressors))
        for name, rows in regressors.items():
            _same_names(rows, self.levels, "observation", "regressors", name)
            for x, row in rows.items():
                if len(row) != K:
                    raise UsageError(
                        f"{place('regressors', name, x)}: expected {K} values, one an action, not {len(row)}"
                    )
            check_denominators(
                [(v for row in rows.values() for v in row)], f"the values of regressor {name!r}"
            )
        return tuple(tuple(tuple(rows[x]) for rows in regressors.values()) for x in self.emitted)


def _snap_to_q_star(problem: Problem, dust: Q) -> Problem:
    best = Truth(problem).q_star_rows
    near = {
        f
        for f in range(len(problem.regressors))
        if all(abs(a - b) <= dust for x in best for a, b in zip(problem.table[x][f], best[x], strict=True))
        and any(problem.table[x][f] != best[x] for x in best)
    }
    if not near:
        return problem
    _notify(
        "a regressor within 1e-12 of Q* is taken as Q*", [repr(problem.regressors[f]) for f in sorted(near)]
    )
    table = tuple(
        tuple(best.get(x, row) if f in near else row for f, row in enumerate(rows))
        for x, rows in enumerate(problem.table)
    )
    return replace(problem, table=table)


def _notify(what: str, places: list[str]) -> None:
    more = f" and {len(places) - 1} more" if len(places) > 1 else ""
    warnings.warn(f"{what}: {places[0]}{more}", Notice, stacklevel=2)
