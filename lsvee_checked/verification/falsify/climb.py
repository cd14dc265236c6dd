"""The Hypothesis backend `lsvee`. It climbs towards a higher `hypothesis.target`, with any strategies.

For each target it keeps the best example. It redraws a few of that example's choices, or slides several of
its numbers together along a line. A choice is known by its strategy's label and not by its position.
Targets whose labels agree up to " | " are ways to one goal, and share its part of the effort.
"""

from __future__ import annotations

import math
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partialmethod
from itertools import count
from random import Random
from typing import Any, TypeAlias

from hypothesis.control import current_build_context
from hypothesis.internal.conjecture.providers import (
    AVAILABLE_PROVIDERS,
    HypothesisProvider,
    PrimitiveProvider,
)

BACKEND = "lsvee"
REACHED = sys.float_info.max
"""As a target's score, it says that there is nothing more to gain there."""
CHEAPNESS = "cheapness"
"""A target of this name is not climbed. It says how often an example is worth varying."""

Key: TypeAlias = tuple[int, int]
"""A strategy's label, and how many choices it has made before."""
Values: TypeAlias = Mapping[Key, Any]
STARTS: ContextVar[Sequence[Values]] = ContextVar("starts", default=())
"""Examples to try first."""

_RANDOM_SHARE = 0.3
_WIDE = 2000
"""An integer with more values than this is moved as a float is."""
_PATIENCE = 400
"""After so many tries that gained nothing, a target starts afresh."""


@dataclass
class ClimbPoint:
    values: dict[Key, Any] = field(default_factory=dict)
    ranges: dict[Key, tuple[float, float]] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)
    cheapness: float = 1


class Climb(PrimitiveProvider):
    """`example` is the one being drawn, and `target` is the one that it is meant to raise, if any."""

    def __init__(self, conjecturedata: None, /) -> None:
        super().__init__(conjecturedata)
        self.example, self.target = ClimbPoint(), ""
        self.best: dict[str, ClimbPoint] = {}
        self._idle: Counter[str] = Counter()
        self._plan, self._given = self._examples(), dict[Key, Any]()
        self._push: dict[str, dict[Key, float]] = {}
        """For each target, the direction of the last slide that gained."""
        self._spans: list[int] = []
        self._made: Counter[int] = Counter()
        self._changed, self._mattered = Counter[Key](), Counter[Key]()
        self._data: Any = None
        self._rng = Random()

    def _examples(self) -> Iterator[Values]:
        """Yield the choices to keep in each example. Once it has run, `self.example` is that example."""
        yield from STARTS.get()
        for tries in count(30 * len(STARTS.get())):
            rng, self.target = self._rng, ""
            scores = {t: best.scores[t] for t, best in self.best.items() if best.scores[t] < REACHED}
            if not scores or rng.random() < max(_RANDOM_SHARE, 30 / (30 + tries)):
                yield {}
                continue
            goal = rng.choice(list(dict.fromkeys(t.partition(" | ")[0] for t in scores)))
            kinds = [t for t in scores if t.partition(" | ")[0] == goal]
            ranked = sorted(kinds, key=lambda t: (self._idle[t] // 40, -scores[t]))
            weights = [self.best[t].cheapness / (1 + rank) ** 1.5 for rank, t in enumerate(ranked)]
            (self.target,) = rng.choices(ranked, weights)
            best = self.best[self.target]
            yield from self._slide(best) if rng.random() < 0.2 else self._redraw(best)
            if self._idle[self.target] > _PATIENCE:
                del self.best[self.target], self._idle[self.target]

    def _some(self, keys: list[Key], count: int) -> list[Key]:
        """Pick keys, and mostly those whose changes have changed a score."""
        weights = [((1 + self._mattered[key]) / (1 + self._changed[key])) ** 3 + 0.04 for key in keys]
        return list(dict.fromkeys(self._rng.choices(keys, weights, k=count))) if keys else []

    def _gain(self, best: ClimbPoint, keys: list[Key]) -> float:
        gain = self.example.scores.get(self.target, -math.inf) - best.scores[self.target]
        changed = [key for key in keys if self.example.values.get(key) != best.values[key]]
        self._changed.update(changed)
        self._mattered.update(changed if gain else ())
        return gain

    def _redraw(self, best: ClimbPoint) -> Iterator[Values]:
        """Give a few choices other values: a neighbour, an end of their range, 0, or any."""
        rng, values = self._rng, dict(best.values)
        keys = self._some(list(values), rng.choice((1, 1, 2, 2, 3)))
        keys += rng.sample(list(values), min(len(values), rng.choice((0, 0, 1, 2, 4))))
        for key in keys:
            value, (low, high) = best.values[key], best.ranges[key]
            moved = rng.choice((value + 1, value - 1, 2 * value + 1, rng.choice((low, high, 0))))
            values[key] = moved if rng.random() < 0.4 and low <= moved <= high and moved != value else None
        if (push := self._push.get(self.target)) and rng.random() < 0.5:
            # The best number is just short of a threshold. Another choice may move that threshold.
            size = 10 ** rng.uniform(-3, -1.5)
            yield {**values, **{key: best.values.get(key, 0) + size * step for key, step in push.items()}}
        else:
            yield values
            self._gain(best, keys)

    def _slide(self, best: ClimbPoint) -> Iterator[Values]:
        """Move some numbers in longer and longer steps, and then bisect: the best is at a threshold."""
        rng = self._rng
        wide = [k for k, (a, b) in best.ranges.items() if b - a > _WIDE or isinstance(best.values[k], float)]
        keys = self._some(wide, rng.choice((1, 1, 1, 2, 2, 3, len(wide))))
        widths = {key: best.ranges[key][1] - best.ranges[key][0] for key in keys}
        line = {key: rng.gauss(0, width / math.sqrt(len(keys))) for key, width in widths.items()}
        step, factor = 10 ** rng.uniform(-2.5, -0.5), -1.0
        for attempt in range(10):
            yield {**best.values, **{key: best.values[key] + step * line[key] for key in keys}}
            gain = self._gain(best, keys)
            if gain > 0 and self.example.values.keys() >= set(keys):
                best, factor = self.example, 0.5 if factor == 0.5 else 3
                self._push[self.target] = {key: math.copysign(1, step) * line[key] for key in keys}
            elif gain == 0 or (attempt and factor == -1):
                return
            elif factor != -1:
                factor = 0.5
            step *= factor

    @contextmanager
    def per_test_case_context_manager(self) -> Iterator[None]:
        self._given, self.example = dict(next(self._plan)), ClimbPoint()
        self._spans, self._made, self._data = [0], Counter(), None
        yield
        self.example.scores = dict(self._data.target_observations) if self._data else {}
        self.example.cheapness = self.example.scores.pop(CHEAPNESS, 1)
        self._idle[self.target] += 1
        for target, score in self.example.scores.items():
            before = self.best[target].scores[target] if target in self.best else -REACHED
            if score >= before:
                self.best[target] = self.example
            if score > before + abs(before) / 50:
                self._idle[target] = 0

    def span_start(self, label: int, /) -> None:
        self._spans.append(label)

    def span_end(self, discard: bool, /) -> None:
        self._spans.pop()

    def _key(self) -> Key:
        if self._data is None:
            self._data = current_build_context().data
            self._rng = self._data._random  # so that @seed and derandomize apply
        self._made[label := self._spans[-1]] += 1
        return label, self._made[label]

    def _number(self, kind: type, low: Any, high: Any, fresh: Any) -> Any:
        key = self._key()
        given = self._given.get(key)
        value = max(low, min(high, kind(given))) if isinstance(given, int | float) else fresh()
        self.example.values[key], self.example.ranges[key] = value, (low, high)
        return value

    def _other(self, kind: str, *arguments: Any, **constraints: Any) -> Any:
        """Leave what has no bounds to the default backend."""
        self._key()
        return getattr(HypothesisProvider(self._data), kind)(*arguments, **constraints)

    def draw_boolean(self, p: float = 0.5) -> bool:
        return bool(self._number(int, int(p == 1), int(p > 0), lambda: int(self._rng.random() < p)))

    def draw_integer(
        self, min_value: int | None = None, max_value: int | None = None, *, weights: Any = None, **rest: Any
    ) -> Any:
        if min_value is None or max_value is None or max_value - min_value > 2**53:
            return self._other("draw_integer", min_value, max_value, weights=weights, **rest)

        def fresh() -> int:
            rng, chances = self._rng, weights or {}
            if rng.random() < sum(chances.values()):
                return int(rng.choices(list(chances), list(chances.values()))[0])
            values = (rng.randint(min_value, max_value) for _ in range(20))
            return next((value for value in values if value not in chances), min_value)

        return self._number(int, min_value, max_value, fresh)

    def draw_float(self, *, min_value: float = -math.inf, max_value: float = math.inf, **rest: Any) -> Any:
        if (
            not 0 < max_value - min_value < math.inf
            or rest["smallest_nonzero_magnitude"] > sys.float_info.min
        ):
            return self._other("draw_float", min_value=min_value, max_value=max_value, **rest)
        return self._number(float, min_value, max_value, lambda: self._rng.uniform(min_value, max_value))

    draw_string = partialmethod(_other, "draw_string")
    draw_bytes = partialmethod(_other, "draw_bytes")


AVAILABLE_PROVIDERS[BACKEND] = Climb
