"""Runs over a grid of sizes, accuracies, schedules and sample scales."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

from lsvee_checked.experiments.batch import read_runs, run_all
from lsvee_checked.experiments.curves import Curve, Point, curves_through
from lsvee_checked.experiments.grid import combinations, read_axes, settings_at, swept_values
from lsvee_checked.experiments.records import Record, write_csv
from lsvee_checked.runs.options import OptionArguments
from lsvee_checked.runs.recipes import Family, ProblemSource, recipe_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT = 1
DEFAULT_RUNS = 10


@dataclass(frozen=True)
class Sweep:
    """The runs at each point of a grid."""

    points: tuple[Point, ...]

    @property
    def records(self) -> tuple[Record, ...]:
        return tuple(record for point in self.points for record in point.records)

    @cached_property
    def curves(self) -> tuple[Curve, ...]:
        """One for each numeric parameter and each combination of the others."""
        return curves_through(self.points)

    def to_dict(self) -> dict[str, Any]:
        """What `lsvee sweep --json` prints."""
        return {
            "format": FORMAT,
            "complete": all(record.complete for record in self.records),
            "assumed": self.records[0].assumed.split(),
            "problem": self.points[0].records[0].problem,
            "points": [point.to_dict() for point in self.points],
            "slopes": [curve.to_dict() for curve in self.curves],
        }

    def save_csv(self, path: str | os.PathLike[str]) -> None:
        """One row for each run."""
        write_csv(self.records, path)

    def figure(self) -> Figure:
        """Episodes against each parameter, and failure rates against the sample scale."""
        from lsvee_checked.reports.plots import draw

        return draw(self.curves)

    def save_plot(self, path: str | os.PathLike[str]) -> None:
        """`figure()` as PNG, SVG or PDF, by the ending of `path`."""
        from lsvee_checked.reports.plots import save

        save(self.figure(), path)

    def __repr__(self) -> str:
        return f"<Sweep: {len(self.points):,} points of {len(self.points[0].records):,} runs>"


def sweep(
    problem: ProblemSource | Family,
    over: Mapping[str, Any],
    runs: int = DEFAULT_RUNS,
    *,
    one_at_a_time: bool = False,
    stepped: bool = False,
    jobs: int = 1,
    dask: str | None = None,
    results: str | os.PathLike[str] | None = None,
    on_progress: Callable[[int, int], None] | None = None,
    **options: Unpack[OptionArguments],
) -> Sweep:
    """Make `runs` runs at each combination of the values in `over`, such as {"H": [2, 4, 8]}.

    It can vary `epsilon` or `own_epsilon`, `delta`, `algorithm` and `sample_scale`, and the `H`, `K`, `M` and
    `N` of a built-in given by name or of a function that takes those sizes by keyword and returns a problem.
    Either is drawn anew from each run's seed if it takes a `seed` that is not fixed. With `one_at_a_time`,
    each numeric parameter varies while the others keep their first values.
    The other keywords are those of `audit`.
    """
    axes = read_axes(over)
    grid = combinations(axes, one_at_a_time)
    runs = read_runs(runs, len(grid))
    settings = settings_at(grid, recipe_of(problem, stepped), options)
    records = run_all(settings, runs, jobs, dask, results, on_progress)
    return Sweep(
        tuple(Point(swept_values(axes, at), records[i * runs : (i + 1) * runs]) for i, at in enumerate(grid))
    )
