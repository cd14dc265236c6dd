"""From a problem document, of format 1 or 2, to a `Problem`: names resolved, and rounding allowed for."""

from __future__ import annotations

import gc
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any, TypeVar

from lsvee_checked.environments.decoys import with_decoys
from lsvee_checked.environments.document import JSON_HOOKS, JsonFloat, JsonNumber, Piece, is_list, place
from lsvee_checked.environments.limits import check_denominators, check_product, check_size
from lsvee_checked.environments.pomdp.loading import load_pomdp
from lsvee_checked.environments.rewards import NOTHING, merged, tied
from lsvee_checked.environments.rounding import Rounding
from lsvee_checked.errors import UsageError
from lsvee_checked.files import read_json, stem_of
from lsvee_checked.numerals import read_number
from lsvee_contracts.classes.product import Product
from lsvee_contracts.classes.survivors import Indices
from lsvee_contracts.classes.table import Column, distinct
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.model import Emission, Move, Problem, Reward, State
from lsvee_contracts.sums import total

T = TypeVar("T")
FORMATS = (1, 2)


@contextmanager
def _without_collection() -> Iterator[None]:
    """Pause the garbage collector, which would keep scanning a class's millions of small objects."""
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
    file = os.fspath(path)
    if file.lower().endswith((".pomdp", ".mdp")):
        return load_pomdp(file, horizon, discount)
    if horizon is not None or discount is not None:
        raise UsageError(f"only a .pomdp file takes a horizon or a discount, and {file!r} is none")
    data = read_json(file, **JSON_HOOKS)
    try:
        problem = _Reader(data, Rounding()).problem()
        if not problem.regressors:
            raise UsageError(f"regressors: {'must not be empty' if 'regressors' in data else 'missing'}")
    except UsageError as error:
        raise UsageError(f"{file!r}: {error}") from None
    return replace(problem, name=problem.name or stem_of(file), source=file)


def problem_from_dict(data: Mapping[str, Any], *, exact: bool = False) -> Problem:
    """Build a problem from a dict laid out like a file. Without a class, it gets Q* alone.

    With `exact`, nothing is rescaled or taken as Q*, however near it is.
    """
    return read_document(data, Rounding(exact))


def read_document(data: Mapping[str, Any], rounding: Rounding) -> Problem:
    """Build a problem. `rounding` may already know of floats that its numbers were made from."""
    complete = {"format": FORMATS[-1], **data} if isinstance(data, Mapping) else data
    problem = _Reader(complete, rounding).problem()
    return problem if problem.regressors else with_decoys(problem, 0)


class _Reader:
    def __init__(self, data: object, rounding: Rounding) -> None:
        self.top = top = Piece(data).fields(
            "format", "actions", "levels", name="", start=None, regressors=None, factors=None
        )
        self.format = top["format"].number(lambda value: not isinstance(value, str) and read_number(value))
        if self.format not in FORMATS:
            raise top["format"].error(f"this release reads formats 1 and 2, not {top['format'].value!r:.40}")
        self.actions = Counter(action.text() for action in top["actions"].items(empty=False))
        if repeated := [action for action, times in self.actions.items() if times > 1]:
            raise top["actions"].error(f"{repeated[0]!r} is repeated")
        levels = top["levels"].items(empty=False)
        self.states = {
            (h, name): state.fields("observations", next={})
            for h, level in enumerate(levels)
            for name, state in level.entries(empty=False).items()
        }
        self.H, self.positions = len(levels), {state: s for s, state in enumerate(self.states)}
        self.rounding = rounding
        self.levels: dict[str, int] = {}
        """The level of each observation that is named."""
        self.emitted: dict[str, int] = {}
        """The position of each observation that has a positive probability."""
        self.numbers: list[list[Q]] = [[] for _ in levels]
        """The probabilities and rewards of each level."""

    def problem(self) -> Problem:
        shown = [state["observations"].entries(empty=False) for state in self.states.values()]
        check_size(self.H, sum(map(len, shown)), len(self.actions), 1)
        start = self._start(self.top["start"])
        states = tuple(self._state(h, name, xs) for (h, name), xs in zip(self.states, shown, strict=True))
        check_denominators(self.numbers, "the probabilities and rewards")
        self.rounding.check_sums()
        names, columns = self._table() if self.top["factors"].value is None else self._product()
        observations, table = tuple(self.emitted), tuple(columns[x] for x in self.emitted)
        name = self.top["name"].text()
        return self.rounding.settle(
            Problem(name, tuple(self.actions), states, observations, names, table, start=start)
        )

    def _needs_format_2(self, piece: Piece) -> None:
        if self.format < 2:
            raise piece.error('this needs "format": 2')

    def _start(self, start: Piece) -> Move:
        if start.value is not None:
            self._needs_format_2(start)
            return self._move(0, start)
        if (width := sum(h == 0 for h, _ in self.states)) != 1:
            raise UsageError(
                f"levels[0]: the first level must have one state, not {width}, unless `start` gives their "
                "probabilities"
            )
        return ((0, ONE),)

    def _state(self, h: int, name: str, observations: dict[str, Piece]) -> State:
        state, moves = self.states[h, name], tuple[Move, ...]()
        if h + 1 < self.H:
            targets = state["next"].keyed(self.actions, "action")
            moves = tuple(self._move(h + 1, targets[a]) for a in self.actions)
        elif state["next"].entries():
            raise state["next"].error("the last level has no next states")
        chances, rewards = [], {}
        for x, observation in observations.items():
            if self.levels.setdefault(x, h) != h:
                raise observation.error(
                    f"an observation belongs to one level, and this one is also in levels[{self.levels[x]}]"
                )
            emission = observation.fields("probability", rewards={})
            chances.append((x, emission["probability"]))
            earned = emission["rewards"].keyed(self.actions, "action", every=False)
            rewards[x] = [self._rewards(h, earned[a]) if a in earned else NOTHING for a in self.actions]
        emissions = (
            _emission(self.emitted.setdefault(x, len(self.emitted)), p, moves, rewards[x])
            for x, p in self._law(h, chances, state["observations"])
        )
        return State(name, h, tuple(emissions), moves)

    def _rewards(self, h: int, given: Piece) -> Reward | dict[int, Reward]:
        if not isinstance(given.value, Mapping):
            return self._reward(h, given)
        self._needs_format_2(given)
        if h + 1 == self.H:
            raise given.error("the last level has no next states for a reward to depend on")
        return {self._position(h + 1, t, given): self._reward(h, law) for t, law in given.entries().items()}

    def _reward(self, h: int, given: Piece) -> Reward:
        if is_list(type(given.value)):
            law = self._law(h, [(r.number(self.rounding.reward), p) for r, p in given.pairs()], given)
        else:
            law = ((given.number(self.rounding.reward), ONE),)
        self.numbers[h] += [reward for reward, _ in law]
        return law

    def _move(self, h: int, given: Piece) -> Move:
        """Read a law of the states of level h."""
        if isinstance(given.value, str):
            return ((self._position(h, given.value, given), ONE),)
        if not isinstance(given.value, list | tuple) or not given.value:
            raise given.unexpected("the name of a state")
        return self._law(
            max(0, h - 1), [(self._position(h, t.text(), given), p) for t, p in given.pairs()], given
        )

    def _position(self, h: int, state: str, where: Piece) -> int:
        if (h, state) not in self.positions:
            raise where.error(f"there is no state {state!r} in levels[{h}]")
        return self.positions[h, state]

    def _law(self, h: int, pairs: list[tuple[T, Piece]], where: Piece) -> tuple[tuple[T, Q], ...]:
        """Give distinct outcomes, with positive probabilities that sum to exactly 1."""
        chances = [p.number(self.rounding.probability) for _, p in pairs]
        if len(chances) > 1:  # before they are summed
            check_denominators([chances], "the probabilities and rewards")
        self.numbers[h] += chances
        if (whole := total(chances)) != 1:
            self.rounding.sums[place(*where.steps)] = whole
            chances = [p / (whole or ONE) for p in chances]
        return merged(zip((outcome for outcome, _ in pairs), chances, strict=True))

    def _table(self) -> tuple[tuple[str, ...], dict[str, Column]]:
        given = self.top["regressors"]
        regressors = {} if given.value is None else given.entries()
        check_size(self.H, len(self.levels), len(self.actions), len(regressors))
        return tuple(regressors), self._columns(regressors, self.levels)

    def _product(self) -> tuple[Product, dict[str, Column]]:
        self._needs_format_2(given := self.top["factors"])
        factors = [level.entries(empty=False) for level in given.items()]
        if self.top["regressors"].value is not None:
            raise UsageError("give the class as `regressors` or as `factors`, not both")
        if len(factors) != self.H:
            raise given.error(f"expected one object for each of the {self.H} levels, not {len(factors)}")
        observations: list[dict[str, int]] = [{} for _ in factors]
        for x, h in self.levels.items():
            observations[h][x] = h
        check_product(list(map(len, factors)), list(map(len, observations)), len(self.actions))
        columns = chain.from_iterable(level.items() for level in map(self._columns, factors, observations))
        return Product(tuple(map(tuple, factors))), dict(columns)

    def _columns(self, functions: dict[str, Piece], observations: dict[str, int]) -> dict[str, Column]:
        """Read some regressors or factors. Their many numbers get a `Piece` only if one is refused."""
        for function in functions.values():
            if not isinstance(function.value, Mapping) or function.value.keys() != observations.keys():
                function.keyed(observations, "observation")
        try:
            numbers, places = self._predictions(
                [f.value[x] for f in functions.values() for x in observations]
            )
        except (TypeError, ValueError):
            for function in functions.values():
                for row in function.entries().values():
                    self._check_row(row)
            raise
        by_observation = places.reshape(len(functions), len(observations), len(self.actions)).swapaxes(0, 1)
        columns = dict(zip(observations, Column.picking(numbers, by_observation), strict=True))
        try:
            check_denominators([numbers], "")
        except UsageError:  # the limit is on each one's own values
            for i, function in enumerate(functions.values()):
                values = (value for column in columns.values() for value in column[i])
                check_denominators([values], f"the values of {place(*function.steps)}")
        return columns

    def _predictions(self, rows: list[Any]) -> tuple[list[Q], Indices]:
        """Read each distinct number of the `rows` once. Give those, and each value's place among them."""
        if not all(map(is_list, set(map(type, rows)))) or set(map(len, rows)) - {len(self.actions)}:
            raise ValueError
        cells = list(chain.from_iterable(rows))
        self.rounding.predictions |= (kinds := set(map(type, cells)))
        if len(kinds - {str, JsonNumber, JsonFloat}) > 1:  # 1 equals True, and is read differently
            cells = list(map(read_number, cells))
        written, places = distinct(cells)
        return list(map(read_number, written)), places

    def _check_row(self, row: Piece) -> None:
        values = [value.number(read_number) for value in row.items()]
        if len(values) != len(self.actions):
            raise row.error(f"expected {len(self.actions)} values, one an action, not {len(values)}")


def _emission(x: int, chance: Q, moves: tuple[Move, ...], rewards: list[Any]) -> Emission:
    """Each of the `rewards` is a law, or a law for each next state that earns anything."""
    if not any(isinstance(given, dict) for given in rewards):
        return Emission(x, chance, tuple(rewards))
    laws = [
        {t: given.get(t, NOTHING) if isinstance(given, dict) else given for t, _ in move}
        for move, given in zip(moves, rewards, strict=True)
    ]
    return tied(x, chance, moves, laws)
