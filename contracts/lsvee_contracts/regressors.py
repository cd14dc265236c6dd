"""The regressor class F, read one observation at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

from lsvee_contracts.classes.product import Product
from lsvee_contracts.classes.survivors import Indices, Listed, Trellis, sealed
from lsvee_contracts.classes.table import Block, Column
from lsvee_contracts.protocol import Observation, Policy, Row


def greedy(row: Row) -> int:
    """π_f(x): the best action, ties to the first."""
    return row.index(max(row))


class _ByRegressor:
    """The rows of a level's factors, looked up by whole regressor."""

    def __init__(self, rows: Sequence[Row], product: Product, level: int) -> None:
        self._rows, self._product, self._level = rows, product, level

    def __getitem__(self, f: int) -> Row:
        if not 0 <= f < self._product.size:
            raise IndexError(f"there is no regressor {f}")
        return self._rows[self._product.factor(int(f), self._level)]

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, range(len(self._product)))

    def __len__(self) -> int:
        return len(self._product)


class Regressors:
    """N named functions from an observation and an action to a rational.

    `rows(x)[i]` is the row of factor i at x, and a product needs the `level(x)` too. `remember` is for
    how many sets of observations it is worth keeping work; use 0 when observations seldom repeat.
    """

    def __init__(
        self,
        names: Sequence[str],
        rows: Callable[[Any], Sequence[Row]],
        remember: int = 4096,
        level: Callable[[Any], int] = lambda x: 0,
    ) -> None:
        self.product = names if isinstance(names, Product) else None
        self.names = tuple(names) if self.product is None else self.product
        self.rows, self.remember, self._level = rows, remember, level

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def everyone(self) -> Listed | Trellis:
        """The whole class."""
        if self.product is not None:
            return Trellis.whole(self.product)
        return Listed(range(len(self.names)), len(self.names))

    def block(self, observations: Sequence[Observation], nodes: Indices) -> Block:
        """Gather the rows of these factors. Where no table holds them, only these are evaluated."""
        found = [self.rows(x) for x in observations]
        if stored := tuple([rows for rows in found if type(rows) is Column]):
            return Block(stored, nodes)
        chosen = nodes.tolist()
        return Block(
            tuple([Column.of([rows[i] for i in chosen]) for rows in found]), sealed(range(len(chosen)))
        )

    def predict(self, x: Observation) -> Sequence[Row] | _ByRegressor:
        """`predict(x)[f][a]` is f(x, a)."""
        if self.product is None:
            return self.rows(x)
        return _ByRegressor(self.rows(x), self.product, self._level(x))

    def policy(self, f: int) -> Policy:
        """π_f, as the learner plays it."""

        def act(x: Observation) -> int:
            row = self.predict(x)[f]
            return max(range(len(row)), key=row.__getitem__)

        return Policy(f, act)
