"""The paper's F: a set of regressors, read one level at a time.

CONSENSUS at level h reads only a regressor's factor there, a *node*. TD-ELIM reads only the *pair* of
its factors at h and h + 1. So the survivors of a product are the paths through a layered graph, a
*trellis*, and those of a table are paths that share no node. Levels count from 0.

Nothing here can be changed once it is made, so the learner and the monitor may hold the same object.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from operator import index
from types import MappingProxyType
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lsvee_contracts.classes.product import Product, listable
from lsvee_contracts.errors import UsageError

Indices: TypeAlias = NDArray[np.int32]


def sealed(indices: ArrayLike) -> Indices:
    """A copy that nobody can write to."""
    return np.frombuffer(np.asarray(indices, dtype=np.int32).tobytes(), dtype=np.int32)


@dataclass(frozen=True, eq=False)
class Layer:
    """The pairs of one level: factor `here[e]` goes on to factor `ahead[e]` of the next level."""

    here: Indices
    ahead: Indices
    nodes: Indices
    width: int
    """How many factors the level has in all, alive or not."""

    @classmethod
    def of(cls, here: ArrayLike, ahead: ArrayLike, width: int) -> Layer:
        starts = sealed(here)
        return cls(starts, sealed(ahead), sealed(np.flatnonzero(np.bincount(starts))), width)

    def where(self, kept: NDArray[np.bool_]) -> Layer:
        return self if kept.all() else Layer.of(self.here[kept], self.ahead[kept], self.width)

    def after(self, node: int) -> Indices:
        """The factors that follow `node`, in a trellis: its pairs are sorted."""
        start, stop = self.here.searchsorted(np.array([node, node + 1], dtype=np.int32))
        return self.ahead[start:stop]

    @cached_property
    def first_ahead(self) -> Mapping[int, int]:
        nodes, first = np.unique(self.here, return_index=True)
        return MappingProxyType(dict(zip(nodes.tolist(), self.ahead[first].tolist(), strict=True)))

    @cached_property
    def first_behind(self) -> Mapping[int, int]:
        nodes, first = np.unique(self.ahead, return_index=True)
        return MappingProxyType(dict(zip(nodes.tolist(), self.here[first].tolist(), strict=True)))


_END = Layer.of([0], [0], 1)


class _Levels:
    """What the two forms of F have in common."""

    product: Product | None

    def layer(self, h: int) -> Layer:
        """Level h. Past the last level, a product has the one factor 0."""
        raise NotImplementedError

    def nodes(self, h: int) -> Indices:
        """The factors of level h that some member has."""
        return self.layer(h).nodes

    def pairs(self, h: int) -> tuple[Indices, Indices]:
        """Two arrays of one length: the factors at h and at h + 1 that some member has together."""
        layer = self.layer(h)
        return layer.here, layer.ahead

    def factor(self, f: int, h: int) -> int:
        """Regressor f's factor at level h."""
        return f if self.product is None else self.product.factor(f, h)

    def _mask(self, h: int, kept: ArrayLike) -> NDArray[np.bool_]:
        mask, count = np.asarray(kept), len(self.layer(h).here)
        if mask.shape != (count,) or mask.dtype != bool:
            raise UsageError(f"keep needs one True or False for each of the {count} pairs of level {h}")
        return mask

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a set of regressors cannot be changed")

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Listed(_Levels, tuple[int, ...]):
    """Regressors written out, of a table of N or of a `product`. There is one pair for each, in order."""

    N: int
    _layers: dict[int, Layer]

    def __new__(cls, members: Sequence[int], N: int, product: Product | None = None) -> Listed:
        listed = super().__new__(cls, members)
        vars(listed).update(N=N, product=product, _layers={})
        return listed

    def __reduce__(self) -> tuple[Any, ...]:
        return Listed, (tuple(self), self.N, self.product)

    @property
    def first(self) -> int:
        return self[0]

    @property
    def size(self) -> int:
        return len(self)

    @cached_property
    def _members(self) -> frozenset[int]:
        return frozenset(self)

    def __contains__(self, f: object) -> bool:
        return f in self._members

    def layer(self, h: int) -> Layer:
        h = h if self.product is not None else 0
        if h not in self._layers:
            if self.product is None:
                members = sealed(np.fromiter(self, np.int32, len(self)))
                self._layers[h] = Layer(members, members, members, self.N)
            else:
                here, ahead = ([self.factor(f, level) for f in self] for level in (h, h + 1))
                self._layers[h] = Layer.of(here, ahead, (*self.product.widths, 1)[h])
        return self._layers[h]

    def keep(self, h: int, kept: ArrayLike) -> Listed:
        """The members whose pair at level h is `kept`, which has a bool for each of `pairs(h)`."""
        mask = self._mask(h, kept)
        if mask.all():
            return self
        return Listed([self[e] for e in np.flatnonzero(mask).tolist()], self.N, self.product)

    def through(self, h: int, node: int, ahead: int | None = None) -> int:
        """A member with that factor at level h, and with the factor `ahead` next if one is given."""
        if self.product is None:
            return node
        return next(f for f in self if self.factor(f, h) == node and ahead in (None, self.factor(f, h + 1)))


@dataclass(frozen=True, eq=False, repr=False)
class _Paths:
    product: Product
    layers: tuple[Layer, ...]


class Trellis(_Levels, _Paths, Sequence[int]):
    """The paths through `layers`, in the order of their numbers. Every pair lies on a whole path.

    It is a sequence of regressors for as long as there are few enough to list.
    """

    product: Product

    @classmethod
    def whole(cls, product: Product) -> Trellis:
        shapes = list(zip(product.widths, (*product.widths[1:], 1), strict=True))
        full = {(m, n): Layer.of(np.arange(m * n) // n, np.arange(m * n) % n, m) for m, n in set(shapes)}
        return cls(product, tuple(full[shape] for shape in shapes))

    def layer(self, h: int) -> Layer:
        return self.layers[h] if h < len(self.layers) else _END

    def keep(self, h: int, kept: ArrayLike) -> Trellis:
        """The members whose pair at level h is `kept`, which has a bool for each of `pairs(h)`."""
        layers = list(self.layers)
        layers[h] = layers[h].where(self._mask(h, kept))
        return self if layers[h] is self.layers[h] else Trellis(self.product, trimmed(layers, h))

    @property
    def first(self) -> int:
        return self.through(0, int(self.layers[0].nodes[0]))

    def through(self, h: int, node: int, ahead: int | None = None) -> int:
        """A member with that factor at level h, and with the factor `ahead` next if one is given."""
        choice = [node]
        for layer in reversed(self.layers[:h]):
            choice.append(layer.first_behind[choice[-1]])
        choice.reverse()
        choice.append(self.layers[h].first_ahead[node] if ahead is None else ahead)
        for layer in self.layers[h + 1 :]:
            choice.append(layer.first_ahead[choice[-1]])
        return self.product.regressor(choice)

    @cached_property
    def _onward(self) -> list[NDArray[np.object_]]:
        """By level and node, how many paths go on from it."""
        counts = [np.ones(1, dtype=object)]
        for layer in reversed(self.layers):
            counts.append(np.zeros(layer.width, dtype=object))
            np.add.at(counts[-1], layer.here, counts[-2][layer.ahead])
        return counts[::-1]

    @property
    def size(self) -> int:
        return int(self._onward[0].sum())

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            positions = range(self.size)[position]
            listable(max(0, -((positions.start - positions.stop) // positions.step)))
            return tuple(self[i] for i in positions)
        if index(position) == 0 and self:
            return self.first
        left, choice, options = range(self.size)[position], [], self.layers[0].nodes
        for layer, onward in zip(self.layers, self._onward, strict=False):
            for node in options.tolist():
                if left < onward[node]:
                    break
                left -= onward[node]
            choice.append(node)
            options = layer.after(node)
        return self.product.regressor(choice)

    def __iter__(self) -> Iterator[int]:
        listable(self.size)
        return self.in_order()

    def in_order(self) -> Iterator[int]:
        """Every member, however many there are: take only the first few."""
        choice: list[int] = []
        pending = [iter(self.layers[0].nodes.tolist())]
        while pending:
            node, h = next(pending[-1], None), len(pending) - 1
            if node is None:
                pending.pop()
                continue
            choice[h:] = [node]
            if h + 1 == len(self.layers):
                yield self.product.regressor(choice)
            else:
                pending.append(iter(self.layers[h].after(node).tolist()))

    def __array__(self, dtype: Any = None, copy: object = None) -> NDArray[Any]:
        """NumPy would swallow the refusal of `len`, and take the whole set for one object."""
        return np.array(tuple(self), dtype=dtype)

    def __reversed__(self) -> Iterator[int]:
        return reversed(tuple(self))

    def __contains__(self, f: object) -> bool:
        if not isinstance(f, int | np.integer) or not 0 <= int(f) < self.product.size:
            return False
        choice = [self.factor(int(f), h) for h in range(len(self.layers) + 1)]
        return all(choice[h + 1] in layer.after(choice[h]) for h, layer in enumerate(self.layers))

    def __len__(self) -> int:
        return listable(self.size)

    def __bool__(self) -> bool:
        return len(self.layers[0].here) > 0

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Trellis):
            return self.product == other.product and all(
                a is b or (np.array_equal(a.here, b.here) and np.array_equal(a.ahead, b.ahead))
                for a, b in zip(self.layers, other.layers, strict=True)
            )
        return isinstance(other, tuple) and len(other) == self.size and tuple(self.in_order()) == other

    def __hash__(self) -> int:
        return len(self.layers[0].here)

    def __repr__(self) -> str:
        return f"<Trellis of {self.size} regressors>"


def trimmed(layers: list[Layer], h: int) -> tuple[Layer, ...]:
    """Without the pairs that lie on no whole path, when only level h has lost any."""
    for above in reversed(range(h)):
        goes_on = np.isin(layers[above].ahead, layers[above + 1].nodes)
        if goes_on.all():
            break
        layers[above] = layers[above].where(goes_on)
    for below in range(h + 1, len(layers)):
        reached = np.isin(layers[below].here, layers[below - 1].ahead)
        if reached.all():
            break
        layers[below] = layers[below].where(reached)
    return tuple(layers)


Survivors: TypeAlias = Listed | Trellis


def as_survivors(members: Iterable[int], like: Survivors) -> Survivors:
    """`members`, of the class that `like` is part of. A set, which has no order, gets the class's."""
    if type(members) is Listed or type(members) is Trellis:
        return members
    listed = tuple(map(index, sorted(members) if isinstance(members, Set) else members))
    if like == listed:
        return like
    return Listed(listed, like.N if isinstance(like, Listed) else like.product.size, like.product)


def is_subset(F: Survivors) -> bool:
    """Whether F has members, each once and each of its class."""
    return bool(F) and (isinstance(F, Trellis) or (len(set(F)) == len(F) and 0 <= min(F) <= max(F) < F.N))
