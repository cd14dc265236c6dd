"""The factors of a product class as users give them: arrays, functions, or decoders × latent tables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lsvee_checked.environments.limits import MAX_LEVEL_PAIRS
from lsvee_checked.errors import UsageError

Factor: TypeAlias = Callable[[NDArray[Any]], ArrayLike]
"""From B stacked observations of one level to B × K values, in the environment's units."""

Level: TypeAlias = Mapping[str, Any] | Iterable[Any]
"""One level's factors, by name or by position."""


def named(given: object, what: str) -> Mapping[str, Any]:
    """One or more things by name. Those of a list are named by their positions."""
    if (
        isinstance(given, Iterable)
        and not isinstance(given, Mapping | str)
        and getattr(given, "shape", None) != ()
    ):
        given = {str(i): item for i, item in enumerate(given)}
    if not (isinstance(given, Mapping) and given and all(isinstance(name, str) for name in given)):
        raise UsageError(f"{what} must be a list of one or more, or a dict by name, not {given!r:.80}")
    return given


def by_level(factors: object, H: int | None) -> list[Mapping[str, Any]]:
    if not isinstance(factors, Sequence | np.ndarray) or isinstance(factors, str) or not len(factors):
        raise UsageError(f"factors must be a list with one entry for each level, not {factors!r:.80}")
    if H not in (None, len(factors)):
        raise UsageError(f"factors must have one entry for each of the {H} levels, not {len(factors)}")
    return [named(level, f"factors[{h}]") for h, level in enumerate(factors)]


class Decoded(Mapping[str, Any]):
    """The factors "decoder/table" of one level. `at` calls each decoder once for all its tables."""

    def __init__(self, decoders: Mapping[str, Any], tables: Sequence[str], values: NDArray[Any]) -> None:
        self._decoders, self._values = dict(decoders), values
        self._names = {f"{d}/{table}": (d, t) for d in decoders for t, table in enumerate(tables)}
        if len(self._names) < len(decoders) * len(tables):
            raise UsageError("two pairs of a decoder and a table have one name; leave '/' out of the names")

    def __getitem__(self, name: str) -> Any:
        d, t = self._names[name]
        return partial(self._one, d, t) if callable(self._decoders[d]) else self._one(d, t, None)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    @property
    def actions(self) -> int:
        return int(self._values.shape[2])

    def at(self, batch: NDArray[Any]) -> NDArray[Any]:
        """By observation, factor and action."""
        by_factor = np.concatenate([self._values[:, self._decode(d, batch)] for d in self._decoders])
        return by_factor.swapaxes(0, 1)

    def _one(self, d: str, t: int, batch: NDArray[Any] | None) -> Any:
        return self._values[t, self._decode(d, batch)]

    def _decode(self, d: str, batch: NDArray[Any] | None) -> NDArray[np.intp]:
        decoder, M = self._decoders[d], self._values.shape[1]
        if batch is None:
            return latent_states(d, decoder, None, M)
        return latent_states(d, decoder(batch), len(batch), M)


def latent_states(decoder: str, returned: object, B: int | None, M: int) -> NDArray[np.intp]:
    """Check what a decoder `returned` for B observations: a whole number below M for each."""
    states = numbers(returned, f"the states of decoder {decoder!r}")
    if states.ndim != 1 or B not in (None, len(states)):
        raise UsageError(
            f"decoder {decoder!r} must give one state for each observation, not shape {states.shape}"
        )
    if wrong := [z for z in dict.fromkeys(states.tolist()) if not 0 <= z < M or z % 1]:
        raise UsageError(f"decoder {decoder!r} gave {wrong[0]}, and the latent states are 0 to {M - 1}")
    return states.astype(np.intp)


def decoded(decoders: Level, tables: Level) -> Mapping[str, Any]:
    """One level's factors: every decoder with every latent table, as `table[decoder(x)]`.

    A decoder gives a latent state for each observation. It is a function of a batch, or for
    `problem_from_arrays` an array. A table has a row of K values for each latent state.
    """
    decoders, tables = named(decoders, "decoders"), named(tables, "tables")
    if (count := len(decoders) * len(tables)) > MAX_LEVEL_PAIRS:
        raise UsageError(f"{count:,} factors are past the limit of {MAX_LEVEL_PAIRS:,} pairs a level")
    values = numbers(list(tables.values()), "the tables", exact=True)
    if values.ndim != 3 or not values.size:
        raise UsageError(f"a table must have shape (states, actions), not {values.shape[1:]}")
    return Decoded(decoders, list(tables), values)


def numbers(given: object, what: str, exact: bool = False) -> NDArray[Any]:
    """An array of finite numbers in their own dtype. With `exact` it may hold fractions."""
    try:
        array = np.asarray(given)
        rounded = array if array.dtype.kind in "biuf" else array.astype(float)
    except (TypeError, ValueError):
        raise UsageError(f"{what} must be an array of numbers, not {given!r:.80}") from None
    if not np.isfinite(rounded).all():
        raise UsageError(f"{what} must be finite, not {rounded[~np.isfinite(rounded)][0]}")
    return array if exact else rounded
