"""The Hypothesis backend `lsvee`. It climbs towards a higher `hypothesis.target`, with any strategies.

It redraws a few choices of a good example, or slides several of its numbers together along a line. A choice
is known by its strategy's label and not by its position. Half of the effort goes to the best examples so far,
and half to short climbs from new random ones, since the best is often a local maximum.

A target's label may read "STAGE: GOAL | KIND". Effort is shared out by stage, then by goal, and then by kind.
"""

from __future__ import annotations

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
EFFORT = "effort"
"""A target of this name is not climbed. It says how often an example is worth varying."""

Key: TypeAlias = tuple[int, int]
"""A strategy's label, and how many choices it has made before."""
Values: TypeAlias = Mapping[Key, Any]
STARTS: ContextVar[Sequence[Values]] = ContextVar("starts", default=())
"""Examples to try first."""

_RANDOM_SHARE = 0.3
_WIDE = 2000
"""An integer with more values than this is moved as a float is."""
_PATIENCE = 25
"""After so many tries that gained nothing, a climb from a random example ends."""
_STAGE_SHARES = {"climb": 6, "comparisons": 4}


@dataclass
class ClimbPoint:
    values: dict[Key, Any] = field(default_factory=dict)
    ranges: dict[Key, tuple[float, float]] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)
    effort: float = 1
    sizes: list[Key] = field(default_factory=list)
    """Integers whose values were given unequal weights, as sizes are."""


@dataclass
class Climber:
    """The best `example` of one climb, and how many tries since it gained."""

    target: str
    example: ClimbPoint
    idle: int = 0

    @property
    def score(self) -> float:
        return self.example.scores[self.target]

    def offer(self, example: ClimbPoint) -> None:
        """Move to an example that is no worse, so as to cross level ground too."""
        score = example.scores.get(self.target, -math.inf)
        if score > self.score + abs(self.score) / 50 + 1e-4:
            self.idle = 0
        if score > self.score or (score == self.score and 2 * example.effort > self.example.effort):
            self.example = example


def _goal(label: str) -> str:
    return label.partition(" | ")[0]


def _stage(label: str) -> str:
    return _goal(label).partition(":")[0]


class Climb(PrimitiveProvider):
    """`example` is the one being drawn, and `stage` is that of the target which it is meant to raise."""

    def __init__(self, conjecturedata: None, /) -> None:
        super().__init__(conjecturedata)
        self.example, self.stage = ClimbPoint(), ""
        self.best: dict[str, Climber] = {}
        self._unclimbed: dict[str, Climber] = {}
        """For each target, the best random example that no climb has started from."""
        self._climber: Climber | None = None
        self._spent: dict[str, float] = defaultdict(float)
        self._random_scores: Counter[tuple[str, str]] = Counter()
        self._lines: dict[str, list[dict[Key, float]]] = defaultdict(list)
        """For each goal, the directions in which slides have gained."""
        self._plan, self._given = self._examples(), dict[Key, Any]()
        self._spans: list[int] = []
        self._made: Counter[int] = Counter()
        self._changed, self._mattered, self._gained = Counter[Key](), Counter[Key](), Counter[Key]()
        self._data: Any = None
        self._rng = Random()

    def _examples(self) -> Iterator[Values]:
        """Yield the choices to keep in each example. Once it has run, `self.example` is that example."""
        yield from STARTS.get()
        newcomer = None
        for tries in count(min(100, 30 * len(STARTS.get()))):
            rng, self._climber, self.stage = self._rng, None, ""
            if rng.random() < max(_RANDOM_SHARE, 30 / (30 + tries)) or not (climber := self._pick(self.best)):
                yield {}
                continue
            if rng.random() < min(0.5, tries / 600):
                if not newcomer or newcomer.idle > _PATIENCE or newcomer.score == REACHED:
                    newcomer = self._newcomer()
                climber = newcomer or climber
            self._climber, self.stage = climber, _stage(climber.target)
            yield from self._move(climber)

    def _move(self, climber: Climber) -> Iterator[Values]:
        rng, best, lines = self._rng, climber.example, self._lines[_goal(climber.target)]
        line, move = rng.choice(lines[-8:] or [{}]), rng.random()
        if line and (move < 0.05 or not climber.idle):
            yield from self._slide(climber, best, line)
        if rng.random() < (0.02 if climber.idle else 0.4):
            yield from self._grow(climber)
        if move < 0.25 or (move < 0.5 and not line):
            yield from self._slide(climber, climber.example, self._line(climber.example))
        elif move < 0.5:  # the best numbers are just short of a threshold, which other choices may move
            size, values = 10 ** rng.uniform(-2.5, -1), self._redrawn(climber.example)
            yield {**values, **{key: climber.example.values.get(key, 0) + size * line[key] for key in line}}
        elif move < 0.57 and (other := self._pick(self.best)):
            yield {**best.values, **{key: v for key, v in other.example.values.items() if rng.random() < 0.3}}
        else:
            best = climber.example
            yield (values := self._redrawn(best))
            lost = (
                -math.inf
                < self._gain(climber.target, best, [k for k in values if values[k] != best.values[k]])
                < 0
            )
            if lost and line and move > 0.92:  # or they moved it the other way, for a gain beyond it
                yield from self._slide(climber, self.example, line)

    def _pick(self, climbers: Mapping[str, Climber]) -> Climber | None:
        """Favour those that are high, that have gained lately, and that are cheap to run."""
        rng, open = self._rng, [c for c in climbers.values() if self.best[c.target].score < REACHED]
        if not (stages := list(dict.fromkeys(_stage(c.target) for c in open))):
            return None
        stage = min(stages, key=lambda stage: self._spent[stage] / _STAGE_SHARES.get(stage, 1))
        goal = rng.choice(list(dict.fromkeys(_goal(c.target) for c in open if _stage(c.target) == stage)))
        ranked = sorted((c for c in open if _goal(c.target) == goal), key=lambda c: -c.score)
        weights = [
            c.example.effort / (1 + rank) ** 1.3 / (1 + c.idle / 30) ** 2 for rank, c in enumerate(ranked)
        ]
        return rng.choices(ranked, weights)[0]

    def _newcomer(self) -> Climber | None:
        if not (start := self._pick(self._unclimbed)):
            return None
        return self._unclimbed.pop(start.target)

    def _some(self, keys: list[Key], count: int) -> list[Key]:
        """Pick keys, and mostly those whose changes have changed a score, or better still raised it."""
        shares = [
            ((1 + self._mattered[k]) / (tries := 1 + self._changed[k]), self._gained[k] / tries) for k in keys
        ]
        weights = [0.04 + mattered**3 + 5 * gained for mattered, gained in shares]
        return list(dict.fromkeys(self._rng.choices(keys, weights, k=count))) if keys else []

    def _gain(self, target: str, before: ClimbPoint, keys: Iterable[Key]) -> float:
        gain = self.example.scores.get(target, -math.inf) - before.scores[target]
        changed = [key for key in keys if self.example.values.get(key) != before.values[key]]
        self._changed.update(changed)
        self._mattered.update(changed if gain else ())
        self._gained.update(changed if gain > abs(before.scores[target]) / 50 else ())
        return gain

    def _redrawn(self, before: ClimbPoint) -> Values:
        """Give a few choices other values: a neighbour, an end of their range, 0, or any."""
        rng, values = self._rng, dict(before.values)
        keys = self._some(list(values), rng.choice((1, 1, 1, 2, 2, 3)))
        keys += rng.sample(list(values), min(len(values), rng.choice((0, 0, 0, 0, 1, 3))))
        for key in keys:
            value, (low, high) = before.values[key], before.ranges[key]
            moved = rng.choice((value + 1, value - 1, 2 * value + 1, rng.choice((low, high, 0))))
            if high - low > _WIDE:
                moved = rng.choice((rng.uniform(low, high), -value, moved))
            near = rng.random() < (0.5 if high - low > _WIDE else 0.25)
            values[key] = moved if near and low <= moved <= high and moved != value else None
            if high - low == 1 and isinstance(value, int):
                values[key] = low + high - value
        return values

    def _grow(self, climber: Climber) -> Iterator[Values]:
        """Enlarge each of some sizes for as long as that gains."""
        for key in self._some(climber.example.sizes, 4):
            while key in (best := climber.example).values and best.values[key] < best.ranges[key][1]:
                yield {**best.values, key: self._rng.choice((1, 2, 2)) * best.values[key] + 1}
                if self._gain(climber.target, best, [key]) <= abs(best.scores[climber.target]) / 50:
                    break

    def _line(self, example: ClimbPoint) -> dict[Key, float]:
        widths = {key: high - low for key, (low, high) in example.ranges.items()}
        wide = [key for key in widths if widths[key] > _WIDE or isinstance(example.values[key], float)]
        keys = self._some(wide, self._rng.choice((1, 1, 1, 1, 2, 2, 3, len(wide))))
        return {key: self._rng.gauss(0, widths[key] / math.sqrt(len(keys))) for key in keys}

    def _slide(self, climber: Climber, best: ClimbPoint, line: Mapping[Key, float]) -> Iterator[Values]:
        """Move some numbers in longer and longer steps, and then bisect: the best is at a threshold."""
        step, factor = 10 ** self._rng.uniform(-2.3, -0.5), -1.0
        for attempt in range(8):
            if not (keys := [key for key in line if key in best.values]):
                return
            yield {**best.values, **{key: best.values[key] + step * line[key] for key in keys}}
            gain = self._gain(climber.target, best, keys)
            if gain > 0:
                best, factor = self.example, 0.5 if factor == 0.5 else 3
                if gain > abs(best.scores[climber.target]) / 50:
                    self._lines[_goal(climber.target)].append(
                        {k: math.copysign(1, step) * line[k] for k in keys}
                    )
            elif gain == 0 or (attempt and factor == -1):
                return
            elif factor != -1:
                factor = 0.5
            step *= factor

    @contextmanager
    def per_test_case_context_manager(self) -> Iterator[None]:
        self._given, self.example = dict(next(self._plan)), (example := ClimbPoint())
        self._spans, self._made, self._data = [0], Counter(), None
        yield
        example.scores.update(self._data.target_observations if self._data else {})
        example.effort = example.scores.pop(EFFORT, 1)
        if self._climber:
            self._climber.idle += 1
            level = self._is_level(self._climber.target, self._climber.score)
            self._spent[self.stage] += (3 if level else 1) / self._climber.example.effort
        for target, score in example.scores.items():
            self.best.setdefault(target, Climber(target, example)).offer(example)
            self._random_scores[_goal(target), f"{score:.4g}"] += not self._given
            if self._is_level(target, score):
                continue
            if not self._given:
                self._unclimbed.setdefault(target, Climber(target, example)).offer(example)
            elif self._climber and self._climber.target == target:
                self._climber.offer(example)

    def _is_level(self, target: str, score: float) -> bool:
        """A score that many random examples have is level ground, such as a tie, and no way up."""
        return score < REACHED and self._random_scores[_goal(target), f"{score:.4g}"] > 2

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

        value = self._number(int, min_value, max_value, fresh)
        if len(weights or ()) > 1:
            self.example.sizes.append(next(reversed(self.example.values)))
        return value

    def draw_float(self, *, min_value: float = -math.inf, max_value: float = math.inf, **rest: Any) -> Any:
        if (
            not 0 < max_value - min_value < math.inf
            or rest["smallest_nonzero_magnitude"] > sys.float_info.min
        ):
            return self._other("draw_float", min_value=min_value, max_value=max_value, **rest)
        return self._number(float, min_value, max_value, lambda: self._rng.uniform(min_value, max_value))

    draw_string = partialmethod(_other, "draw_string")
    draw_bytes = partialmethod(_other, "draw_bytes")


def climbing() -> Climb | None:
    """Give the backend of the test under way, if it is ours and is drawing this example."""
    provider = current_build_context().data.provider
    return provider if isinstance(provider, Climb) else None


AVAILABLE_PROVIDERS[BACKEND] = Climb
