"""An environment without a model, seen through vectorised regressors.

LSVEE uses an observation only by way of the regressors' values at it. So each batch is evaluated at
once and then dropped, and observations with the same values are counted as one. Nothing is lost,
and a sample's size does not depend on how many observations there are or how large.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from lsvee_checked.environments.factors import Decoded, Factor
from lsvee_checked.environments.rounding import allowance, clipped, notify
from lsvee_checked.environments.stepped.interface import (
    Regressor,
    as_float,
    evaluate,
    outside_the_model,
    stack,
)
from lsvee_checked.environments.stepped.replay import Actor, Steps
from lsvee_checked.errors import BudgetError
from lsvee_checked.numerals import read_number
from lsvee_contracts.classes.product import Product
from lsvee_contracts.exact import ONE, ZERO, Q, rational
from lsvee_contracts.protocol import Path, Policy, Row
from lsvee_contracts.regressors import Regressors
from lsvee_contracts.units import UNCHANGED, Units

MAX_VALUES = 2_000_000
MAX_OUTCOMES = 200_000


@dataclass(slots=True, unsafe_hash=True)
class _Predictions:
    """An observation as the learner gets it: the steps taken, and K float64 values for each factor.

    A row becomes exact when it is first asked for, so an eliminated regressor's never does.
    """

    h: int
    values: bytes
    K: int = field(compare=False)
    exact: Callable[[int, bytes], Row] = field(compare=False, repr=False)
    rows: dict[int, Row] = field(compare=False, repr=False, default_factory=dict)

    def __getitem__(self, f: int) -> Row:
        if (row := self.rows.get(f)) is None:
            row = self.rows[f] = self.exact(self.h, self.values[8 * self.K * f : 8 * self.K * (f + 1)])
        return row


Functions: TypeAlias = Mapping[str, Regressor] | list[Mapping[str, Factor]]
"""Whole regressors, or the factors of each level."""


def names_of(functions: Functions) -> tuple[str, ...] | Product:
    return Product(tuple(map(tuple, functions))) if isinstance(functions, list) else tuple(functions)


def regressor_class(names: Sequence[str]) -> Regressors:
    """Each observation is its own table of rows."""
    return Regressors(names, lambda x: cast(Sequence[Row], x), remember=0, level=attrgetter("h"))


class PredictedView:
    """A sight is a copy of the observation, or None once the episode is over and every value is 0."""

    def __init__(self, functions: Functions, H: int, K: int, units: Units, copies: int) -> None:
        self.copies = copies
        self._functions, self._names = functions, names_of(functions)
        self._H, self._K, self._units = H, K, units
        self._reward = lru_cache(4096)(self._exact_reward)
        self._row = lru_cache(4096)(self._exact_row)
        self._types: set[type] = {np.float32}
        """Of the rewards and predictions so far. A Python float may have been a float32 once."""
        self._noticed = False

    def see(self, h: int, observation: Any) -> NDArray[Any] | None:
        return None if observation is None else np.array(observation)

    def identify(self, h: int, sights: list[Any]) -> list[_Predictions]:
        values = self._values(None, h, sights)
        for index in (values.argmin(), values.argmax()):
            value = self._units.convert(rational(values.flat[index]), self._H - h)
            if self._strays(value):
                who = self._who(h, int(np.unravel_index(index, values.shape)[1]))
                what = f"{who} predicts {values.flat[index]} after {h} steps"
                raise self._unbounded(what, value)
        return [_Predictions(h, table.tobytes(), self._K, self._row) for table in values]

    def actor(self, policy: Policy) -> Actor:
        """`argmax` is π_f: the change of units keeps the order of a row, and ties go to the first."""
        names, f = self._names, policy.regressor
        own = [names.factor(f, h) if isinstance(names, Product) else f for h in range(self._H)]
        return lambda h, sights: self._values(own[h], h, sights)[:, 0].argmax(axis=1).tolist()

    def reward(self, sight: object, action: int, reward: Any) -> Q:
        self._types.add(type(number := as_float(reward)))
        return self._reward(float(number))

    def total(self, steps: Steps) -> Q:
        earned = sum([reward for _, _, reward in steps], ZERO)
        if self._strays(earned):
            path = [a for _, a, _ in steps]
            raw = earned * self._units.scale - self._H * self._units.shift
            raise self._unbounded(f"the actions {path} earned {float(raw)} in one episode", earned)
        return min(earned, ONE)

    def admit(self, path: Path, observations: int, outcomes: int, lengths: set[int]) -> None:
        if len(lengths) > 1:
            ended = f"the actions {list(path[: min(lengths) + 1])} end only some episodes"
            raise outside_the_model(
                "deterministic",
                f"{ended}, which only the betting schedule allows",
            )
        names = self._names
        if (
            observations * (max(names.widths) if isinstance(names, Product) else len(names)) * self._K
            > MAX_VALUES
            or outcomes > MAX_OUTCOMES
        ):
            raise BudgetError(
                f"the sample at path {list(path)} has {observations:,} observations that the regressors tell "
                f"apart and {outcomes:,} distinct outcomes. One sample may hold {MAX_VALUES:,} values (those "
                f"observations × K × N, or × a level's factors) and {MAX_OUTCOMES:,} outcomes. "
                "Raise epsilon, or use fewer regressors"
            )

    def _level(self, h: int) -> tuple[str, ...]:
        return self._names.factors[h] if isinstance(self._names, Product) else self._names

    def _who(self, h: int, i: int) -> str:
        return f"{'factor' if isinstance(self._names, Product) else 'regressor'} {self._level(h)[i]!r}"

    def _values(self, only: int | None, h: int, sights: list[Any]) -> NDArray[np.float64]:
        """By sight, factor and action; for all the factors of the level, or `only` for one."""
        chosen = range(len(self._level(h))) if only is None else [only]
        values = np.zeros((len(sights), len(chosen), self._K))
        if live := [i for i, sight in enumerate(sights) if sight is not None]:
            batch = stack([sights[i] for i in live])
            level = self._functions[h] if isinstance(self._functions, list) else None
            if only is None and isinstance(level, Decoded):
                values[live] = level.at(batch)
            else:
                values[live] = np.stack([self._evaluate(h, i, batch) for i in chosen], axis=1)
        return values

    def _evaluate(self, h: int, i: int, batch: NDArray[Any]) -> NDArray[Any]:
        functions, name = self._functions, self._level(h)[i]
        returned = functions[h][name](batch) if isinstance(functions, list) else functions[name](h, batch)
        values = evaluate(self._who(h, i), returned, h, len(batch), self._K)
        self._types.add(values.dtype.type)
        return values

    def _strays(self, value: Q) -> bool:
        """Whether `value` is further outside [0, 1] than rounding explains."""
        if ZERO <= value <= ONE:
            return False
        slack = allowance(self._types, self._H)
        if not -slack <= value <= 1 + slack:
            return True
        if not self._noticed:
            self._noticed = True
            notify("a reward, return or prediction within {} outside [0, 1] is taken as 0 or 1", slack, [])
        return False

    def _exact_row(self, h: int, values: bytes) -> Row:
        row = [Q(repr(value)) for value in memoryview(values).cast("d")]
        return tuple([clipped(self._units.convert(value, self._H - h)) for value in row])

    def _exact_reward(self, reward: float) -> Q:
        earned = self._units.convert(read_number(reward, "the environment's reward"))
        if self._strays(earned):
            raise self._unbounded(f"a step earned {reward}", earned)
        return clipped(earned)

    def _unbounded(self, what: str, value: Q) -> Exception:
        converted = (
            "" if self._units == UNCHANGED else f", which is {float(value):.7g} with rewards {self._units}"
        )
        return outside_the_model(
            "bounded",
            f"{what}{converted}. Choose shift and scale so that every step's (r + shift) / scale, "
            "every episode's total and every prediction is in [0, 1]",
        )
