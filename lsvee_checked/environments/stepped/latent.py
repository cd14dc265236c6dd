"""An environment without a model or a class, seen through decoders or as its own latent states."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsvee_checked.environments.factors import latent_states
from lsvee_checked.environments.stepped.interface import Decoder, actions_of, frozen
from lsvee_checked.environments.stepped.lazy import LazyObservation, LazyView
from lsvee_checked.environments.stepped.source import EnvSource
from lsvee_checked.environments.stepped.views import UnmodelledView
from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.guard import guarding
from lsvee_contracts.episodes import OVER
from lsvee_contracts.protocol import Observation
from lsvee_contracts.units import Units

MAX_STATES = 100_000
"""Distinct observations in a run, where each is its own latent state."""

MAX_DECODED = 50_000_000
"""Distinct observations × decoders, in one sample."""


def as_decoded(x: Any) -> Sequence[Hashable] | None:
    return None if x is OVER else x


def as_itself(x: Observation) -> Sequence[Hashable] | None:
    return None if x is OVER else (x,)


def size_of(space: Any) -> int | None:
    """Count the observations of a Gymnasium space that is made of discrete ones."""
    from gymnasium import spaces

    if isinstance(space, spaces.Discrete):
        return int(space.n)
    if isinstance(space, spaces.MultiDiscrete):
        return int(math.prod(space.nvec.ravel().tolist()))
    if isinstance(space, spaces.MultiBinary):
        return 1 << int(math.prod(space.shape))
    if isinstance(space, spaces.Tuple | spaces.Dict):
        sizes = list(map(size_of, space.values() if isinstance(space, spaces.Dict) else space))
        return None if None in sizes else math.prod(filter(None, sizes))
    return None


class DiscreteView(UnmodelledView):
    """Each observation is itself, frozen. There are at most `size` of them, if that is known."""

    def __init__(self, size: int | None, H: int, units: Units) -> None:
        super().__init__(H, units)
        self._size, self._met = size, dict[Hashable, Hashable]()

    def see(self, h: int, observation: Any) -> Observation:
        if observation is None:
            return OVER
        x = frozen(observation)
        if len(self._met) == self._size and x not in self._met:
            raise UsageError(f"the environment showed more than the {self._size} observations of its space")
        x = self._met.setdefault(x, x)
        if len(self._met) > MAX_STATES:
            raise BudgetError(
                f"the environment showed more than {MAX_STATES:,} distinct observations, too many for each "
                "to be its own state. Give `decoders` that map them to a few latent states"
            )
        return x

    def recognise(self, h: int, observation: Any) -> Observation:
        return frozen(observation)


class DecodedView(LazyView):
    """An observation is a sequence with each decoder's state, which is below M. Bytes keep it small."""

    def __init__(self, decoders: Mapping[str, Decoder], M: int, H: int, units: Units) -> None:
        super().__init__(H, units, min(65_536, MAX_DECODED // len(decoders)))
        self._decoders, self._M = list(decoders.items()), M

    def count(self, h: int) -> int:
        return len(self._decoders)

    def evaluate(self, h: int, i: int, batch: NDArray[Any]) -> NDArray[Any]:
        name, decoder = self._decoders[i]
        with guarding(self.who(h, i)):
            returned = decoder(h, batch)
        return latent_states(name, returned, len(batch), self._M)

    def who(self, h: int, i: int) -> str:
        return f"decoder {self._decoders[i][0]!r}"

    def item(self, h: int, i: int, value: Any) -> int:
        return int(value)

    def wholes(self, h: int, waiting: list[LazyObservation]) -> list[Observation]:
        states = np.zeros((len(waiting), len(self._decoders)), np.intp)
        self.fill(states, h, waiting)
        return list(map(bytes if self._M <= 256 else tuple, states.tolist()))

    def over(self, h: int) -> Observation:
        return OVER

    def admit(self, observations: int, outcomes: int) -> None:
        if observations * len(self._decoders) > MAX_DECODED:
            raise BudgetError(
                f"a sample has {observations:,} observations that the {len(self._decoders):,} decoders tell "
                f"apart, and may hold {MAX_DECODED:,} of their states. Use fewer decoders"
            )


def using_the_level(
    source: EnvSource, decoders: Mapping[str, Decoder], M: int, H: int, units: Units
) -> list[str]:
    """Name the decoders that, in a few random episodes, give an observation another state than at level 0."""
    names, rng, K = list(decoders), np.random.default_rng(0), len(actions_of(source.env))
    at_first = {f"{name} at level 0": lambda h, x, f=f: f(0, x) for name, f in decoders.items()}
    environment = source.seen_by(lambda: DecodedView({**decoders, **at_first}, M, H, units), rng)
    episodes = environment.episodes(lambda h, x: int(rng.integers(K)), 32)
    seen = [z for episode in episodes for x, _, _ in episode if (z := as_decoded(x))]
    return [name for d, name in enumerate(names) if any(z[d] != z[len(names) + d] for z in seen)]
