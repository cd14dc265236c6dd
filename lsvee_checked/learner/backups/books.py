"""The episodes of a run, as counts of steps between latent states. Numbers are multiples of 1/S."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable
from functools import cache
from itertools import count
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from lsvee_checked.core.run import Run
from lsvee_checked.environments.stepped.latent import MAX_STATES
from lsvee_checked.errors import AssumptionError, UsageError
from lsvee_contracts.episodes import EpisodeCounts, TablePolicy
from lsvee_contracts.exact import ONE, ZERO
from lsvee_contracts.schedules.betting import Account, S, grid

Array: TypeAlias = NDArray[Any]
START = -1
"""A level before the first. Its one step goes from state 0, by action 0, to the first observation."""

MAX_DECODERS = 400
MAX_TERMS = 5_000_000


def _check_size(D: int, M: int, K: int) -> None:
    """An entry is checked under each of the D decoders of the next level, on one of M bins."""
    if D > MAX_DECODERS:
        raise UsageError(f"{D:,} decoders are past the limit of {MAX_DECODERS} for backups")
    if D > 1 and D * M * K * max(D, M) > MAX_TERMS:
        raise UsageError(
            f"with D = {D} decoders, M = {M:,} latent states and K = {K:,} actions, D·M·K·max(D, M) is past "
            f"the limit of {MAX_TERMS:,} for backups. Use fewer decoders or latent states"
        )


class SeenSteps(NamedTuple):
    """Distinct steps, and how many `times` each was seen. `here` and `after` have a column a decoder."""

    here: Array
    action: Array
    reward: Array
    after: Array
    times: Array

    def targets(self, ahead: Array, decoders: Any) -> Array:
        """Return min(1, r + U(x′)) for each step and each of the `decoders`, whose rows `ahead` has."""
        values = ahead[np.arange(len(ahead)), self.after.take(decoders, 1)]
        return np.asarray(np.minimum(S, self.reward[:, None] + values))

    def tally(self, bins: Array, size: int, chosen: Array | None = None) -> Any:
        """Return a matrix that sums over bins. Step t is in each `bins[t, i]` where `chosen[t, i]`."""
        chosen = np.ones(bins.shape, bool) if chosen is None else chosen
        each = chosen.sum(1)
        entries = np.repeat(self.times, each), bins[chosen], np.r_[0, each.cumsum()]
        return csc_array(entries, shape=(size, len(bins)))


class Books:
    """All that the checker remembers. States are numbered from 1 as they appear, and 0 is the end."""

    def __init__(self, run: Run) -> None:
        if (decoders := run.decoders()) is None:
            raise UsageError("backups needs latent states, and this task has none")
        self.decoders, self.H, self.K, self.D = decoders, run.shape.H, run.shape.K, len(decoders.names)
        self.M = decoders.states or MAX_STATES
        _check_size(self.D, self.M, self.K)
        self.number = defaultdict[Hashable, int](count(1).__next__)
        self.shift = 0
        """What each step earns once an episode has ended."""
        self.accounts: list[tuple[TablePolicy, Account]] = []
        self.lower, self.upper = ZERO, ONE
        self.policy = TablePolicy(decoders, [(0, {})] * self.H)
        self.returns: Array = np.zeros(0)
        """Of the latest episodes that were bet on."""
        self._type = np.min_scalar_type(min(self.H * self.M, 2**31))
        self._levels = [Counter[tuple[bytes, int, int, bytes]]() for _ in range(self.H + 1)]
        stationary = "stationary" in run.settings.assume
        if stationary and (varying := self.decoders.by_level()):
            raise AssumptionError(
                f"--assume stationary needs each state to have one name on all levels, and the decoder "
                f"{varying[0]!r:.80} depends on the level. Make it ignore h, or leave that assumption out"
            )
        self.pooled = self.H - 1 if stationary else 0
        """So many first levels are served by the same steps."""
        if stationary:  # a step of the last level shows no next state, so it serves no other
            self._levels[: self.H - 1] = [Counter()] * (self.H - 1)

    @property
    def shape(self) -> tuple[int, int, int]:
        """Of a level's table: decoders, states and actions."""
        return self.D, len(self.number) + 1, self.K

    def add(self, episodes: EpisodeCounts) -> None:
        levels, last, end = self._levels, self.H - 1, np.zeros(self.D, self._type).tobytes()
        rounded_up = cache(lambda r: S - grid(1 - r))

        @cache
        def row(x: Any) -> bytes:
            if (states := self.decoders.decode(x)) is None:
                return end
            return np.fromiter(map(self.number.__getitem__, states), self._type).tobytes()

        for episode, n in episodes.items():
            rows = [*(row(x) for x, _, _ in episode), end]
            levels[START][end, 0, 0, rows[0]] += n
            for h, (_, a, r) in enumerate(episode):
                if rows[h] is end:
                    self.shift = max(self.shift, rounded_up(r))
                    break
                step = rows[h], a, rounded_up(r), rows[h + 1]
                levels[h][step] += n
                if h < self.pooled:
                    levels[last][step] += n

    def steps(self, h: int) -> SeenSteps:
        """Return the steps that serve level h. They are sorted by action, which speeds up a tally."""
        counts = self._levels[h]
        here, action, reward, after = zip(*counts, strict=True) if counts else [()] * 4
        rows = [np.frombuffer(b"".join(column), self._type).reshape(-1, self.D) for column in (here, after)]
        numbers = [np.fromiter(column, np.int64) for column in (action, reward, counts.values())]
        order = np.argsort(numbers[0], kind="stable")
        return SeenSteps(
            *(column[order] for column in (rows[0], numbers[0], numbers[1], rows[1], numbers[2]))
        )

    def cells(self, steps: SeenSteps, decoders: Any) -> Array:
        """Return each step's place in a flat table that has a row for each of the `decoders`."""
        here, (_, M, K) = steps.here.take(decoders, 1), self.shape
        cells: Array = np.arange(here.shape[1]) * M + here
        cells *= K
        cells += steps.action[:, None]
        return cells

    def values(self, h: int, bounds: Array) -> Array:
        """Turn bounds on Q* at level h into bounds on V*."""
        values: Array = bounds.max(-1)
        values[:, 0] = min(S, (self.H - h) * self.shift)
        return values
