"""The points of a sweep, and the curves that run through them."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from decimal import Context
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from lsvee_checked.core.algorithm import Algorithm
from lsvee_checked.experiments.binomial import upper_bound
from lsvee_checked.experiments.records import Record
from lsvee_checked.runs.algorithms import ALGORITHMS
from lsvee_checked.runs.options import Options
from lsvee_contracts.protocol import Shape

SweptValues: TypeAlias = Mapping[str, int | float | str]
"""Of swept parameters, by name."""


def brief(number: float) -> str:
    """Also for a whole number past the range of a float."""
    if number < 10**7:
        return f"{number:.12g}"
    return f"{Context(12).create_decimal(number).normalize():e}".replace("+", "")


def describe(values: SweptValues) -> str:
    symbols = {"epsilon": "ε", "own_epsilon": "own ε", "delta": "δ", "sample_scale": "scale"}
    return ", ".join(
        value if isinstance(value, str) else f"{symbols.get(name, name)} = {brief(value)}"
        for name, value in values.items()
    )


class Point(NamedTuple):
    """The runs at one combination of `values`."""

    values: SweptValues
    records: tuple[Record, ...]

    @property
    def algorithm(self) -> Algorithm | None:
        """None if it is a user's."""
        return None if self.records[0].own_algorithm else ALGORITHMS.get(self.records[0].schedule)

    @property
    def unfinished(self) -> int:
        """The runs that were cut short. One that was refuted came to its own end."""
        return sum(not (r.finished or r.refuted) or r.outcome == "violated" for r in self.records)

    @property
    def log_episodes(self) -> list[float] | None:
        """By seed. None if a run was cut short, since the others are then a biased sample."""
        return None if self.unfinished else [math.log(max(1, record.episodes)) for record in self.records]

    @property
    def episodes(self) -> tuple[float, float, float] | None:
        """The 10th percentile, the geometric mean and the 90th percentile.

        A run that explores costs many times one that does not, so a median would jump between the two.
        """
        if (logs := self.log_episodes) is None:
            return None
        low, high = np.percentile(logs, (10, 90))
        return math.exp(low), math.exp(statistics.fmean(logs)), math.exp(high)

    @property
    def N(self) -> int:
        """The size of the class that was run, which a family may round from the size asked for."""
        return max(record.N for record in self.records)

    @property
    def bound(self) -> float | None:
        """The most episodes that the schedule's theorem allows at these sizes, on the good events."""
        first = self.records[0]
        shape = Shape(*(max(getattr(record, size) for record in self.records) for size in Shape._fields))
        if (algorithm := self.algorithm) is None or algorithm.budget is None:
            return None
        options = Options.read({name: getattr(first, name) for name in ("epsilon", "delta", "schedule")})
        most = algorithm.budget(shape, options).get("most_episodes")
        return None if most is None or most.value > 1e300 else float(most.value)

    @property
    def failures(self) -> int | None:
        """The runs that were refuted or not ε-optimal, if that is known of every run."""
        optimal = [not record.refuted and record.epsilon_optimal for record in self.records]
        return None if None in optimal else optimal.count(False)

    @property
    def event_failures(self) -> int | None:
        """The runs in which some good event failed, if that is known of every run."""
        if self.unfinished or any(r.unchecked_events or r.outcome == "unchecked" for r in self.records):
            return None
        return sum(bool(record.failed_events) for record in self.records)

    def to_dict(self) -> dict[str, Any]:
        runs, failures, episodes = len(self.records), self.failures, self.episodes
        return {
            "values": dict(self.values),
            "runs": runs,
            "unfinished": self.unfinished,
            "episodes": episodes and dict(zip(("p10", "geometric_mean", "p90"), episodes, strict=True)),
            "failures": failures,
            "failure_upper_bound": None if failures is None else upper_bound(failures, runs),
            "event_failures": self.event_failures,
        }


class Curve(NamedTuple):
    """The `points`, in rising order of `parameter`, at which the other swept ones are `fixed`."""

    parameter: str
    fixed: SweptValues
    points: tuple[Point, ...]

    @property
    def exponent(self) -> int | None:
        """Theorem 1's, for a worst case and without its logarithms, if it is about this algorithm."""
        algorithm = self.points[0].algorithm
        return algorithm.exponents.get(self.parameter.removeprefix("own_")) if algorithm else None

    def along(self, measure: str) -> list[tuple[float, Any]]:
        """(parameter, measure) at each point where that property of `Point` is known."""
        pairs = ((self._at(point), getattr(point, measure)) for point in self.points)
        return [(x, y) for x, y in pairs if y is not None]

    def _at(self, point: Point) -> Any:
        return point.N if self.parameter == "N" else point.values[self.parameter]

    def _slopes(self, scale: Callable[[float], float] = float) -> list[float]:
        """Of `scale`(log episodes) on log(parameter), by least squares: one for each seed."""
        logs = {math.log(x): map(scale, ys) for x, ys in self.along("log_episodes")}
        by_seed = zip(*logs.values(), strict=True) if len(logs) > 1 else ()
        return [statistics.linear_regression(list(logs), ys).slope for ys in by_seed]

    @property
    def slope(self) -> float | None:
        """The fit to all the runs, which is the mean of the seeds' fits."""
        return statistics.fmean(slopes) if (slopes := self._slopes()) else None

    @property
    def slope_error(self) -> float | None:
        """Its standard error. The seeds are independent; the points, which share them, are not."""
        slopes = self._slopes()
        return statistics.stdev(slopes) / math.sqrt(len(slopes)) if len(slopes) > 1 else None

    @property
    def per_decade(self) -> float | None:
        """The episodes that each tenfold of the parameter adds: the fit of episodes on its logarithm."""
        return math.log(10) * statistics.fmean(slopes) if (slopes := self._slopes(math.exp)) else None

    @property
    def bound_used(self) -> float | None:
        """The largest share of its point's `bound` that a run took."""
        shares = [r.episodes / bound for p in self.points if (bound := p.bound) for r in p.records]
        return max(shares, default=None)

    def describe_fit(self) -> str:
        slope, error = self.slope, self.slope_error
        return "unknown" if slope is None else f"{slope:z.2f}" + ("" if error is None else f" ± {error:.2f}")

    def to_dict(self) -> dict[str, Any]:
        fit = {"slope": self.slope, "slope_error": self.slope_error, "exponent": self.exponent}
        if self.parameter == "N":
            fit |= {"per_decade": self.per_decade, "bound_used": self.bound_used}
        return {"parameter": self.parameter, "fixed": dict(self.fixed), **fit}


def curves_through(points: Sequence[Point]) -> tuple[Curve, ...]:
    curves = []
    for parameter in (name for name in points[0].values if name != "schedule"):
        lines: dict[tuple[tuple[str, Any], ...], list[Point]] = {}
        for point in points:
            others = tuple(item for item in point.values.items() if item[0] != parameter)
            lines.setdefault(others, []).append(point)
        for others, line in lines.items():
            if len(line) > 1:
                line.sort(key=lambda point: point.values[parameter])
                curves.append(Curve(parameter, dict(others), tuple(line)))
    return tuple(curves)
