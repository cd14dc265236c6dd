"""From a problem document to a `Problem`: names resolved, and rounding allowed for."""

from __future__ import annotations

import gc
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from lsvee_checked.environments.decoys import with_decoys
from lsvee_checked.environments.limits import check_denominators, check_product, check_size
from lsvee_checked.environments.pomdp.loading import load_pomdp
from lsvee_checked.environments.rewards import NOTHING, merged, tied
from lsvee_checked.environments.rounding import Rounding, notify
from lsvee_checked.environments.schema import (
    FORMATS,
    JSON_HOOKS,
    EmissionDocument,
    StateDocument,
    place,
    prediction_reader,
    validate,
)
from lsvee_checked.errors import UsageError
from lsvee_checked.files import read_json
from lsvee_checked.numerals import show
from lsvee_contracts.classes.product import Product
from lsvee_contracts.classes.table import Column
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.model import Emission, Move, Problem, Reward, State
from lsvee_contracts.protocol import Row
from lsvee_contracts.sums import total

T = TypeVar("T")
_Table = tuple[tuple[Row, ...], ...]


@contextmanager
def _without_collection() -> Iterator[None]:
    """A class is millions of small objects with no cycle, which the collector would scan again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collection()
def load_problem(
    path: str | os.PathLike[str], *, horizon: int | None = None, discount: object = None
) -> Problem:
    """Read a problem file, or `horizon` steps of a `.pomdp` or `.mdp` file, whose `discount` may be changed.

    A run checks the paper's assumptions.
    """
    if os.fspath(path).lower().endswith((".pomdp", ".mdp")):
        return load_pomdp(path, horizon, discount)
    if horizon is not None or discount is not None:
        raise UsageError(f"only a .pomdp file takes a horizon or a discount, and {os.fspath(path)!r} is none")
    data = read_json(path, **JSON_HOOKS)
    try:
        reader = _Reader(data, Rounding())
        if not (reader.document.regressors or reader.document.factors):
            why = "missing" if reader.document.regressors is None else "must not be empty"
            raise UsageError(f"regressors: {why}")
        problem = reader.problem()
    except UsageError as error:
        raise UsageError(f"{os.fspath(path)!r}: {error}") from None
    stem = os.fsencode(Path(path).stem).decode(errors="replace")
    return replace(problem, name=problem.name or stem, source=os.fspath(path))


def problem_from_dict(data: Mapping[str, Any], *, exact: bool = False) -> Problem:
    """Build a problem from a dict laid out like a file. Without a class, it gets Q* alone.

    With `exact`, nothing is rescaled or taken as Q*, however near it is.
    """
    return read_document(data, Rounding(exact))


def read_document(data: Mapping[str, Any], rounding: Rounding) -> Problem:
    """`rounding` may already know of floats that the document's numbers were made from."""
    complete = {"format": FORMATS[-1], **data} if isinstance(data, Mapping) else data
    problem = _Reader(complete, rounding).problem()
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


def _laws(emission: EmissionDocument) -> Iterator[list[tuple[Q, Q]]]:
    for reward in emission.rewards.values():
        yield from reward.values() if isinstance(reward, dict) else [reward]


class _Reader:
    def __init__(self, data: object, rounding: Rounding) -> None:
        self.document = document = validate(data, rounding)
        self.rounding, self.allowance = rounding, rounding.of_sums
        self.actions = Counter(document.actions)
        names = [(h, name) for h, level in enumerate(document.levels) for name in level]
        self.states = {name: s for s, name in enumerate(names)}
        self.levels: dict[str, int] = {}
        """The level of each observation that is named."""
        self.emitted: dict[str, int] = {}
        """The position of each observation that has a positive probability."""
        self.rescaled: list[str] = []
        self._prediction = prediction_reader(rounding)

    def problem(self) -> Problem:
        document = self.document
        self._check_outline()
        states = tuple(
            self._state(h, name, state)
            for h, level in enumerate(document.levels)
            for name, state in level.items()
        )
        start = ((0, ONE),) if document.start is None else self._move(0, document.start, "start")
        if self.rescaled:
            notify("probabilities within {} of summing to 1 were rescaled", self.allowance, self.rescaled)
        names, table = self._table() if document.factors is None else self._product(document.factors)
        observations = tuple(self.emitted)
        problem = Problem(document.name, tuple(self.actions), states, observations, names, table, start=start)
        return self.rounding.settle(problem)

    def _needs_format_2(self, *where: object) -> None:
        if self.document.format < 2:
            raise UsageError(f'{place(*where)}: this needs "format": 2')

    def _check_outline(self) -> None:
        levels = self.document.levels
        action, times = self.actions.most_common(1)[0]
        if times > 1:
            raise UsageError(f"actions: {action!r} is repeated")
        for key in ("start", "factors"):
            if getattr(self.document, key) is not None:
                self._needs_format_2(key)
        if len(levels[0]) != 1 and self.document.start is None:
            raise UsageError(
                f"levels[0]: the first level must have one state, not {len(levels[0])}, unless `start` "
                "gives their probabilities"
            )
        emissions = [[e for state in level.values() for e in state.observations.values()] for level in levels]
        check_size(len(levels), sum(map(len, emissions)), len(self.actions), 1)
        check_denominators(
            (
                [e.probability for e in found]
                + [n for e in found for law in _laws(e) for pair in law for n in pair]
                + [p for state in level.values() for move in state.next.values() for _, p in move]
                for level, found in zip(levels, emissions, strict=True)
            ),
            "the probabilities and rewards",
        )

    def _state(self, h: int, name: str, state: StateDocument) -> State:
        where = ("levels", h, name, "observations")
        moves, rewards = self._moves(h, name, state), {}
        for x, emission in state.observations.items():
            if self.levels.setdefault(x, h) != h:
                raise UsageError(
                    f"{place(*where, x)}: an observation belongs to one level, and this one is also in "
                    f"levels[{self.levels[x]}]"
                )
            _known_names(emission.rewards, self.actions, "action", *where, x, "rewards")
            rewards[x] = [
                self._reward(h, emission.rewards.get(a), *where, x, "rewards", a) for a in self.actions
            ]
        chances = self._law([(x, e.probability) for x, e in state.observations.items()], *where)
        emissions = (
            _emission(self.emitted.setdefault(x, len(self.emitted)), p, moves, rewards[x]) for x, p in chances
        )
        return State(name, h, tuple(emissions), moves)

    def _reward(self, h: int, given: Any, *where: object) -> Reward | dict[int, Reward]:
        if not isinstance(given, dict):
            return NOTHING if given is None else self._law(given, *where)
        self._needs_format_2(*where)
        if h + 1 == len(self.document.levels):
            raise UsageError(f"{place(*where)}: the last level has no next states for a reward to depend on")
        return {self._position(h + 1, t, *where): self._law(law, *where, t) for t, law in given.items()}

    def _moves(self, h: int, name: str, state: StateDocument) -> tuple[Move, ...]:
        where = ("levels", h, name, "next")
        if h + 1 == len(self.document.levels):
            if state.next:
                raise UsageError(f"{place(*where)}: the last level has no next states")
            return ()
        _same_names(state.next, self.actions, "action", *where)
        return tuple(self._move(h + 1, state.next[a], *where, a) for a in self.actions)

    def _move(self, h: int, pairs: list[tuple[str, Q]], *where: object) -> Move:
        return self._law([(self._position(h, target, *where), p) for target, p in pairs], *where)

    def _position(self, h: int, state: str, *where: object) -> int:
        if (h, state) not in self.states:
            raise UsageError(f"{place(*where)}: there is no state {state!r} in levels[{h}]")
        return self.states[h, state]

    def _law(self, pairs: list[tuple[T, Q]], *where: object) -> tuple[tuple[T, Q], ...]:
        """Distinct outcomes with positive probabilities that sum to exactly 1."""
        whole = total(p for _, p in pairs)
        if whole == 1:
            return merged(pairs)
        if abs(whole - 1) > self.allowance:
            raise UsageError(f"{place(*where)}: the probabilities sum to {show(whole, 17)}, not 1")
        self.rescaled.append(place(*where))
        return merged((outcome, p / whole) for outcome, p in pairs)

    def _table(self) -> tuple[tuple[str, ...], _Table]:
        regressors = self.document.regressors or {}
        check_size(len(self.document.levels), len(self.levels), len(self.actions), len(regressors))
        columns = self._columns(regressors, self.levels, "regressors")
        return tuple(regressors), tuple(columns[x] for x in self.emitted)

    def _product(self, factors: list[dict[str, dict[str, list[Any]]]]) -> tuple[Product, _Table]:
        H = len(self.document.levels)
        if self.document.regressors is not None:
            raise UsageError("give the class as `regressors` or as `factors`, not both")
        if len(factors) != H:
            raise UsageError(f"factors: expected one object for each of the {H} levels, not {len(factors)}")
        observations: list[dict[str, None]] = [{} for _ in factors]
        for x, h in self.levels.items():
            observations[h][x] = None
        check_product(list(map(len, factors)), list(map(len, observations)), len(self.actions))
        columns = [self._columns(level, observations[h], "factors", h) for h, level in enumerate(factors)]
        return Product(tuple(map(tuple, factors))), tuple(columns[self.levels[x]][x] for x in self.emitted)

    def _columns(
        self, functions: dict[str, dict[str, list[Any]]], observations: Mapping[str, object], *where: object
    ) -> dict[str, Column]:
        """Read some regressors or factors, an observation at a time."""
        K, columns = len(self.actions), {}
        for name, rows in functions.items():
            if rows.keys() != observations.keys():
                _same_names(rows, observations, "observation", *where, name)
        for x in observations:
            written = [rows[x] for rows in functions.values()]
            try:
                if set(map(len, written)) - {K}:
                    raise ValueError
                columns[x] = Column(
                    zip(*[map(self._prediction, chain.from_iterable(written))] * K, strict=True)
                )
            except (TypeError, ValueError):
                for name, row in zip(functions, written, strict=True):
                    self._check_row(row, *where, name, x)
                raise
        try:
            check_denominators([chain.from_iterable(column.values for column in columns.values())], "")
        except UsageError:  # the limit is on each one's own values
            for i, name in enumerate(functions):
                values = (value for column in columns.values() for value in column[i])
                check_denominators([values], f"the values of {place(*where, name)}")
        return columns

    def _check_row(self, row: list[Any], *where: object) -> None:
        for a, value in enumerate(row):
            try:
                self._prediction.__wrapped__(value)
            except UsageError as error:
                raise UsageError(f"{place(*where, a)}: {error}") from None
        if len(row) != (K := len(self.actions)):
            raise UsageError(f"{place(*where)}: expected {K} values, one an action, not {len(row)}")


def _emission(x: int, chance: Q, moves: tuple[Move, ...], rewards: list[Any]) -> Emission:
    """Each of the `rewards` is a law, or a law for each next state that earns anything."""
    if not any(isinstance(given, dict) for given in rewards):
        return Emission(x, chance, tuple(rewards))
    laws = [
        {t: given.get(t, NOTHING) if isinstance(given, dict) else given for t, _ in move}
        for move, given in zip(moves, rewards, strict=True)
    ]
    return tied(x, chance, moves, laws)
