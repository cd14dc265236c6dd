"""An environment without a model, seen through vectorised regressors.

LSVEE uses an observation only by way of the regressors' values at it. So each batch is evaluated at
once and then dropped, and observations with the same values are counted as one. Nothing is lost,
and a sample's size does not depend on how many observations there are or how large.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from operator import attrgetter
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from lsvee_checked.environments.factors import Decoded, Factor
from lsvee_checked.environments.rounding import allowance, clipped
from lsvee_checked.environments.stepped.interface import Regressor, evaluate, stack
from lsvee_checked.environments.stepped.lazy import LazyObservation, LazyView
from lsvee_checked.errors import BudgetError
from lsvee_checked.guard import guarding
from lsvee_contracts.classes.product import Product
from lsvee_contracts.episodes import Actor
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.protocol import Policy, Row
from lsvee_contracts.regressors import Regressors, greedy
from lsvee_contracts.units import Units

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
    exact: Callable[[int, int, bytes], Row] = field(compare=False, repr=False)
    rows: dict[int, Row] = field(compare=False, repr=False, default_factory=dict)

    def __getitem__(self, f: int) -> Row:
        if (row := self.rows.get(f)) is None:
            i, size = range(len(self))[f], 8 * self.K
            row = self.rows[f] = self.exact(self.h, i, self.values[size * i : size * (i + 1)])
        return row

    def __len__(self) -> int:
        return len(self.values) // (8 * self.K)

    def __repr__(self) -> str:
        return f"<an observation of level {self.h + 1}>"


Functions: TypeAlias = Mapping[str, Regressor] | list[Mapping[str, Factor]]
"""Whole regressors, or the factors of each level."""


def names_of(functions: Functions) -> tuple[str, ...] | Product:
    return Product(tuple(map(tuple, functions))) if isinstance(functions, list) else tuple(functions)


def regressor_class(names: Sequence[str]) -> Regressors:
    """Each observation is its own table of rows."""
    return Regressors(names, lambda x: cast(Sequence[Row], x), remember=0, level=attrgetter("h"))


class PredictedView(LazyView):
    """Every value is 0, in the environment's units, once the episode is over."""

    def __init__(self, functions: Functions, H: int, K: int, units: Units) -> None:
        self._functions, self._names, self._K = functions, names_of(functions), K
        self._most = MAX_VALUES // (K * max(map(self.count, range(H))))
        """How many distinct observations a sample may hold."""
        super().__init__(H, units, min(self._most, 65_536))
        self._row = lru_cache(4096)(self._exact_row)
        self._over = cache(lambda h: _Predictions(h, bytes(8 * K * self.count(h)), K, self._row))
        self._types: set[type] = {np.float32}
        """Of the predictions so far. A Python float may have been a float32 once."""

    def count(self, h: int) -> int:
        return len(self._level(h))

    def evaluate(self, h: int, i: int, batch: NDArray[Any]) -> NDArray[Any]:
        functions, name = self._functions, self._level(h)[i]
        function = functions[h][name] if isinstance(functions, list) else partial(functions[name], h)
        values = evaluate(self.who(h, i), function, batch, h, self._K)
        self._types.add(values.dtype.type)
        return values

    def item(self, h: int, i: int, value: NDArray[Any]) -> Row:
        return self._row(h, i, value.astype(float).tobytes())

    def wholes(self, h: int, waiting: list[LazyObservation]) -> list[_Predictions]:
        values = np.zeros((len(waiting), self.count(h), self._K))
        if isinstance(self._functions, list) and isinstance(level := self._functions[h], Decoded):
            with guarding(who := f"a decoder of factors[{h}]"):
                values[:] = self.call(h, who, level.at, stack([x.batch for x in waiting]))
            for j, x in enumerate(waiting):
                for i, row in x.found.items():
                    values[j, i] = row
        else:
            self.fill(values, h, waiting)
        for extreme in (values.argmin(), values.argmax()):  # making these exact checks the range of all
            at, of, _ = np.unravel_index(extreme, values.shape)
            self.item(h, int(of), values[at, of])
        return [_Predictions(h, table.tobytes(), self._K, self._row) for table in values]

    def over(self, h: int) -> _Predictions:
        return self._over(h)

    def actor(self, policy: Policy) -> Actor:
        """Act on the very row that the monitor will read. No other regressor is evaluated for it."""
        names, f = self._names, policy.regressor
        own = [names.factor(f, h) if isinstance(names, Product) else f for h in range(self.H)]
        return lambda h, x: greedy(x[own[h]])

    def admit(self, observations: int, outcomes: int) -> None:
        if observations > self._most or outcomes > MAX_OUTCOMES:
            raise BudgetError(
                f"a sample has {observations:,} observations that the regressors tell apart and "
                f"{outcomes:,} distinct outcomes. One sample may hold {MAX_VALUES:,} values (those "
                f"observations × K × N, or × a level's factors) and {MAX_OUTCOMES:,} outcomes. "
                "Raise epsilon, or use fewer regressors"
            )

    def _level(self, h: int) -> tuple[str, ...]:
        return self._names.factors[h] if isinstance(self._names, Product) else self._names

    def who(self, h: int, i: int) -> str:
        return f"{'factor' if isinstance(self._names, Product) else 'regressor'} {self._level(h)[i]!r}"

    def _exact_row(self, h: int, i: int, values: bytes) -> Row:
        row = []
        for value in memoryview(values).cast("d"):
            if not ZERO <= (exact := self._units.convert(Q(repr(value)), self.H - h)) <= ONE:
                slack = allowance(self._types | self._reward_types, self.H)
                self._check_range(f"{self.who(h, i)} predicts {value} after {h} steps", exact, slack, slack)
            row.append(clipped(exact))
        return tuple(row)


class GreedyView(PredictedView):
    """A row is 1 at the regressor's first best action and 0 elsewhere, so its values may have any size."""

    def _exact_row(self, h: int, i: int, values: bytes) -> Row:
        best = np.frombuffer(values).argmax()
        return tuple(ONE if a == best else ZERO for a in range(self._K))
