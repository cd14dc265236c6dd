"""Monte Carlo estimates from counts.

With few groups of regressors, everything is worked out exactly by the kernels. With more, floats settle
whatever their error bound allows, and the kernels get the rest. So every decision is the exact one.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsvee_checked.learner.context import Learner
from lsvee_checked.learner.kernels import survive, total_risk, total_value
from lsvee_checked.learner.tables import grouped
from lsvee_contracts.classes.estimates import Estimates, Groups, SampleMeans
from lsvee_contracts.classes.survivors import Layer, Survivors
from lsvee_contracts.exact import Num, Q, Real
from lsvee_contracts.protocol import Observation, ObservationCounts, Path, TransitionCounts

FEW = 6
ROUNDING = 2.0**-52
"""No conversion or operation errs by more than this share of its result, underflow aside."""


def observations_in(sample: TransitionCounts) -> dict[Observation, int]:
    """How often each observation was drawn."""
    counts: dict[Observation, int] = {}
    for (x, _, _), count in sample.items():
        counts[x] = counts.get(x, 0) + count
    return counts


def estimate_values(run: Learner, path: Path, F: Survivors, sample: ObservationCounts) -> Estimates:
    """V̂^f(p, π_f) for each f in F."""
    F, h, counts = run.subset(F), len(path), tuple(sample.values())
    table, live, groups = run.tables.at(observations := tuple(sample), F.layer(h))
    if len(live) > FEW:
        return Estimates(F, h, table.groups, SampleMeans(observations, counts, table.rows))
    n, means = sum(counts), []
    for g in live:
        means.append(total_value(counts, table.values[g]) / n)
    return Estimates(F, h, groups, tuple(means))


def _rounded(estimates: Estimates) -> tuple[NDArray[np.float64], float, int]:
    """The estimates by group; a bound on the terms of each; and how many roundings each went through."""
    means = estimates.means
    if isinstance(means, tuple):
        floats = np.array(means, dtype=float)
        return floats, float(abs(floats).max()), 1
    values, n = means.rows.floats().max(axis=2), sum(means.counts)
    return values @ [count / n for count in means.counts], float(abs(values).max()), len(means.counts) + 2


def _leaders(F: Survivors, estimates: Estimates, signs: tuple[int, ...]) -> list[int]:
    """Groups among which are all with the largest estimate, and with the sign −1 all with the least."""
    live = np.flatnonzero(np.bincount(estimates.groups.of[F.nodes(estimates.level)]))
    floats, size, roundings = _rounded(estimates)
    floats, doubt = floats[live], 4 * (roundings + 1) * ROUNDING * max(1.0, size)
    return [g for sign in signs for g in live[sign * floats >= (sign * floats).max() - doubt].tolist()]


def extremes(run: Learner, estimates: Estimates) -> Sequence[Q]:
    """Some of the estimates, with the largest and the least among them."""
    if isinstance(means := estimates.means, tuple):
        return means
    leaders = means.rows.part(np.array(_leaders(estimates.F, estimates, (1, -1))))
    distinct = {tuple(maxima): g for g, maxima in enumerate(leaders.ranks().max(axis=2).tolist())}
    return [total_value(means.counts, map(max, leaders[g])) / sum(means.counts) for g in distinct.values()]


def most_optimistic(run: Learner, F: Survivors, estimates: Estimates) -> int:
    """The first regressor with the largest estimate at the root."""
    if isinstance(F, tuple) and len(F) <= FEW:
        return max(F, key=estimates.__getitem__)
    F = run.subset(F)
    means = {g: estimates.means[g] for g in _leaders(F, estimates, (1,))}
    best, nodes = max(means.values()), F.nodes(0)
    leading = np.isin(estimates.groups.of[nodes], [g for g, mean in means.items() if mean == best])
    return F.through(0, int(nodes[leading.argmax()]))


class _Pairs(NamedTuple):
    """A level's pairs in groups of equal risk. `of[e]` is pair e's group, and `parts[g]` holds that group's
    own group at the level and then at each child.
    """

    of: NDArray[np.intp]
    parts: NDArray[np.int32]
    few: list[list[int]] | None


def _group_pairs(layer: Layer, here: Groups, *children: Groups) -> _Pairs:
    labels = [here.of[layer.here], *(child.of[layer.ahead] for child in children)]
    distinct = dict(zip((here, *children), labels, strict=True))
    first, of = grouped([(label, groups.count) for groups, label in distinct.items()], len(layer.here))
    parts = np.stack([label[first] for label in labels], axis=1)
    return _Pairs(of, parts, parts.tolist() if len(parts) <= FEW else None)


_group_few_pairs = lru_cache(256)(_group_pairs)


class Risks:
    """R̃(f) of equation 6 for each f in F. It depends only on f's factors at the path's level and the next."""

    def __init__(
        self, run: Learner, h: int, F: Survivors, children: Sequence[Estimates], sample: TransitionCounts
    ) -> None:
        position: dict[Observation, int] = {}
        self._cells = [(position.setdefault(x, len(position)), a, r, c) for (x, a, r), c in sample.items()]
        self._h, self._F, self._children, self._n = h, F, children, sum(sample.values())
        layer = F.layer(h)
        self._table, self._live, here = run.tables.at(tuple(position), layer)
        group = _group_few_pairs if len(layer.here) <= 4096 else _group_pairs
        self._pairs = group(layer, here, *[child.groups for child in children])

    def within(self, margin: Num) -> Survivors:
        """The regressors whose risk is at most `margin` above the least."""
        if self._pairs.few is not None:
            kept = survive([self._exact(parts) for parts in self._pairs.few], margin)
            return self._F if all(kept) else self._F.keep(self._h, np.array(kept)[self._pairs.of])
        risks, error = self._floats()
        excess, limit = risks - risks.min(), float(margin)
        width = float(margin.high - margin.low) if isinstance(margin, Real) else 0.0
        doubt = 2 * error + 2 * (width + ROUNDING * abs(limit))
        stays, doubtful = excess <= limit, ~(abs(excess - limit) > doubt)
        if doubtful.any():
            settled = np.flatnonzero(doubtful | (excess <= doubt))  # the least risk is among these
            stays[settled] = survive([self._exact(p) for p in self._pairs.parts[settled].tolist()], margin)
        return self._F.keep(self._h, stays[self._pairs.of])

    def _exact(self, parts: list[int]) -> Q:
        ahead = [child.means[g] for child, g in zip(self._children, parts[1:], strict=True)]
        risk: Q = total_risk(self._table.exact[self._live[parts[0]]], ahead, self._cells) / self._n
        return risk

    def _floats(self) -> tuple[NDArray[np.float64], float]:
        """Each group's risk less a constant, as Σw(f² − 2fr) + 2Σv·w(r − f) + Σv²·w, and its error bound.

        If no number passes B ≥ 1 in size, the terms' sizes sum to at most 8B². Each term goes through
        fewer than `roundings` conversions and operations, so the sum is off by under 9B²·roundings·2⁻⁵².
        """
        f, parts = self._table.rows.part(np.array(self._live)).floats(), self._pairs.parts
        x, a, rewards, counts = zip(*self._cells, strict=True)
        shares, r = np.array([count / self._n for count in counts]), np.array(rewards, dtype=float)
        weight, earned = np.zeros(f.shape[1:]), np.zeros(f.shape[1:])
        np.add.at(weight, (x, a), shares)
        np.add.at(earned, (x, a), shares * r)
        rounded = [_rounded(child) for child in self._children]
        v = np.stack([floats[parts[:, 1 + a]] for a, (floats, _, _) in enumerate(rounded)], axis=1)
        own, cross = ((weight * f - 2 * earned) * f).sum(axis=(1, 2)), (earned - weight * f).sum(axis=1)
        risks = own[parts[:, 0]] + ((2 * cross[parts[:, 0]] + weight.sum(axis=0) * v) * v).sum(axis=1)
        B = max(1.0, float(abs(f).max()), float(abs(r).max()), *(size for _, size, _ in rounded))
        roundings = len(shares) + weight.size + len(rounded) + 2 * max(k for _, _, k in rounded) + 16
        return risks, 9 * B * B * roundings * ROUNDING


def empirical_risks(
    run: Learner, path: Path, F: Survivors, children: Sequence[Estimates], sample: TransitionCounts
) -> Risks:
    F = run.subset(F)
    return Risks(run, len(path), F, run.child_estimates(path, F, children), sample)
