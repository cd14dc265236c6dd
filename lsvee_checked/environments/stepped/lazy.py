"""Observations that the learner knows only through a user's functions: regressors, factors or decoders.

A policy must act before the next step, so it gets a `LazyObservation`, which evaluates only the functions
that it looks at. The others are evaluated later, in batches. What a policy acted on is never worked out
again, since a function's rounding may depend on the size of its batch.
"""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lsvee_checked.environments.stepped.interface import batch_of_one, stack
from lsvee_checked.environments.stepped.views import UnmodelledView
from lsvee_checked.errors import UsageError
from lsvee_contracts.protocol import Observation
from lsvee_contracts.units import Units

_Function: TypeAlias = Callable[[NDArray[Any]], NDArray[Any]]
_REPEATS = 20


def _reads_its_batch(function: _Function, batch: NDArray[Any], values: NDArray[Any], size: int) -> bool:
    """Put the observations of the least and the largest value each in a batch of `size` copies of itself.

    At the same size and place a row is rounded alike. A function with noise gives no difference repeatably.
    """
    rounding = 1e-6 + abs(values).max() / 50 if values.dtype.kind == "f" else 0
    for j in {extreme // values[0].size for extreme in (values.argmin(), values.argmax())}:
        copies = stack([batch[j : j + 1]] * size)
        if all(
            not np.allclose(values[j], function(copies)[j % size], rtol=0, atol=rounding)
            and np.array_equal(values, function(batch))
            for _ in range(_REPEATS)
        ):
            return True
    return False


class LazyObservation:
    """An observation in an episode under way. It reads, compares and hashes as its `whole` will."""

    __slots__ = ("_items", "_view", "batch", "found", "h", "whole")

    def __init__(self, view: LazyView, h: int, observation: Any) -> None:
        self._view, self.h, self.batch = view, h, batch_of_one(observation)
        self.found: dict[int, Any] = {}
        """What each function returned, if it has been called."""
        self._items: dict[int, Any] = {}
        self.whole: Any = None

    def __getitem__(self, i: int) -> Any:
        if self.whole is not None:
            return self.whole[i]
        if i not in self._items:
            position = range(len(self))[i]
            if position not in self.found:
                self.found[position] = self._view.ask(self.h, position, self.batch)[0]
            self._items[i] = self._view.item(self.h, position, self.found[position])
        return self._items[i]

    def __len__(self) -> int:
        return self._view.count(self.h)

    def __iter__(self) -> Iterator[Any]:
        yield from self._completed()

    def __hash__(self) -> int:
        return hash(self._completed())

    def __eq__(self, other: object) -> bool:
        return bool(self._completed() == other)

    def _completed(self) -> Any:
        return self._view.identify(self.h, [self])[0]


class LazyView(UnmodelledView):
    """Keeps up to `remember` observations that are whole numbers, since those recur."""

    def __init__(self, H: int, units: Units, remember: int) -> None:
        super().__init__(H, units)
        self._recurring = lru_cache(remember)(lambda h, observation: LazyObservation(self, h, observation))
        self._batches = Counter[tuple[int, str]]()

    @abstractmethod
    def count(self, h: int) -> int:
        """Return how many functions level h has."""

    @abstractmethod
    def evaluate(self, h: int, i: int, batch: NDArray[Any]) -> NDArray[Any]:
        """Call function i, and check what it returns."""

    @abstractmethod
    def who(self, h: int, i: int) -> str:
        """Name function i in a message."""

    def ask(self, h: int, i: int, batch: NDArray[Any]) -> NDArray[Any]:
        return self.call(h, self.who(h, i), partial(self.evaluate, h, i), batch)

    def call(self, h: int, who: str, function: _Function, batch: NDArray[Any]) -> NDArray[Any]:
        """Call a user's function. At whole numbers its answers are remembered, so it must give them again.

        At other observations only its 1st, 2nd, 4th, … batch of a level is tested.
        """
        values, whole = function(batch).copy(), batch.ndim == 1 and batch.dtype.kind in "iub"
        if whole and not np.array_equal(values, function(batch)):
            raise UsageError(f"{who} gives other answers each time. Turn off its noise, such as dropout")
        if len(batch) > 1:
            self._batches[h, who] += 1
            due = whole or self._batches[h, who].bit_count() == 1
            if due and _reads_its_batch(function, batch, values, 1 if whole else len(batch)):
                raise UsageError(f"what {who} gives for an observation depends on the rest of its batch")
        return values

    @abstractmethod
    def item(self, h: int, i: int, value: Any) -> Any:
        """Turn what function i returned for one observation into what the learner reads."""

    @abstractmethod
    def wholes(self, h: int, waiting: list[LazyObservation]) -> Sequence[Observation]:
        """Return the learner's observation for each that is `waiting`."""

    @abstractmethod
    def over(self, h: int) -> Observation:
        """Return the observation of an episode that has ended."""

    def see(self, h: int, observation: Any) -> Any:
        if observation is None:
            return self.over(h)
        if isinstance(observation, int | np.integer):
            x = self._recurring(h, observation)
            return x if x.whole is None else x.whole
        return LazyObservation(self, h, observation)

    def identify(self, h: int, seen: list[Any]) -> list[Observation]:
        distinct = {id(x): x for x in seen if type(x) is LazyObservation and x.whole is None}
        if waiting := list(distinct.values()):
            for x, whole in zip(waiting, self.wholes(h, waiting), strict=True):
                x.whole = whole
        return [x.whole if type(x) is LazyObservation else x for x in seen]

    def fill(self, values: NDArray[Any], h: int, waiting: list[LazyObservation]) -> None:
        """Set `values[j, i]` to function i at `waiting[j]`, and call it only where it has not been."""
        batch, known = stack([x.batch for x in waiting]), np.zeros(values.shape[:2], bool)
        for j, x in enumerate(waiting):
            for i, value in x.found.items():
                values[j, i], known[j, i] = value, True
        for i in range(values.shape[1]):
            if not known[:, i].any():
                values[:, i] = self.ask(h, i, batch)
            elif not known[:, i].all():
                values[~known[:, i], i] = self.ask(h, i, stack([batch[~known[:, i]]]))
