"""A sweep as a figure: episodes against each parameter, and failure rates as the samples shrink."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lsvee_checked.errors import UsageError
from lsvee_checked.experiments.binomial import ALPHA, lower_bound, upper_bound
from lsvee_checked.experiments.curves import Curve, describe
from lsvee_checked.extras import needing
from lsvee_checked.files import replacing
from lsvee_checked.reports.text import printable

with needing("plots"):
    import matplotlib
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

_UNDATED: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_AXES = {
    "H": "horizon H",
    "K": "actions K",
    "M": "hidden states a level M",
    "N": "log₁₀ of the number of regressors N",
    "epsilon": "accuracy ε",
    "own_epsilon": "accuracy ε, in the environment's units",
    "delta": "failure probability δ",
    "sample_scale": "sample scale",
}
_RATES = {"failures": "Policy not ε-optimal", "event_failures": "Some good event failed"}
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
"""From Okabe and Ito's palette, for colour-blind readers; the markers serve in grey."""
_MARKERS = "os^Dv*"
_MOST_TICKS = 8


def format_of(path: str | os.PathLike[str]) -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _UNDATED:
        raise UsageError(f"a plot's name must end in .png, .svg or .pdf, and {os.fspath(path)!r} does not")
    return kind


def _legible(curves: list[Curve]) -> list[Curve]:
    """All of them, or if they are too many, those with the other numbers at their first values."""
    if len(curves) <= len(_COLOURS):
        return curves
    first = {name: value for name, value in curves[0].fixed.items() if name != "schedule"}
    return [curve for curve in curves if first.items() <= curve.fixed.items()]


def _band(axes: Axes, i: int, label: str, rows: list[tuple[float, Sequence[float]]]) -> None:
    """Each row is x and (low, middle, high)."""
    x, (low, middle, high) = [x for x, _ in rows], ([y[j] for _, y in rows] for j in range(3))
    axes.fill_between(x, low, high, color=_COLOURS[i], alpha=0.2, linewidth=0)
    axes.plot(x, middle, color=_COLOURS[i], marker=_MARKERS[i], markersize=4, label=label)


def _own(curve: Curve, curves: list[Curve]) -> str:
    """What tells `curve` from the other `curves`."""
    return describe({k: v for k, v in curve.fixed.items() if any(c.fixed[k] != v for c in curves)})


def _finish(axes: Axes, curves: list[Curve], title: str, measure: str) -> None:
    parameter = curves[0].parameter
    shared = describe({k: v for k, v in curves[0].fixed.items() if all(c.fixed[k] == v for c in curves)})
    axes.set(xlabel=_AXES[parameter] + (f"  ({shared})" if shared else ""), ylabel=measure)
    if parameter != "N":
        axes.set_xscale("log")
    if parameter == "sample_scale":
        axes.invert_xaxis()
    elif parameter != "N" and len(curves[0].points) <= _MOST_TICKS:
        ticks = [float(point.values[parameter]) for point in curves[0].points]
        axes.set_xticks(ticks, [f"{tick:.6g}" for tick in ticks])
        axes.set_xticks([], minor=True)
    axes.set_title(title, fontsize="medium")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    ncols = 2 if max(map(len, axes.get_legend_handles_labels()[1])) <= 30 else 1
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), fontsize="small", frameon=False, ncols=ncols)


def _episodes(axes: Axes, curves: list[Curve]) -> None:
    for i, curve in enumerate(curves):
        fit = f"slope {curve.describe_fit()}"
        _band(axes, i, ": ".join(filter(None, (_own(curve, curves), fit))), curve.along("episodes"))
    drawn = [(rows, curve.exponent) for curve in curves if (rows := curve.along("episodes"))]
    if covered := [(rows, exponent) for rows, exponent in drawn if exponent is not None]:
        rows, exponent = covered[0]
        rows.sort(reverse=exponent < 0)
        (start, (_, episodes, _)), end = rows[0], rows[-1][0]
        label = f"Theorem 1's slope: {exponent}"
        axes.plot([start, end], [episodes, episodes * (end / start) ** exponent], ":", c="0.3", label=label)
    if drawn:
        axes.set_yscale("log")
        low, high = axes.get_ylim()
        spare = math.sqrt(max(1, 10 * low / high))  # a decade at least, so that flat looks flat
        axes.set_ylim(low / spare, high * spare)
    _finish(axes, curves, "Geometric mean, with 10th to 90th percentile", "episodes")


def _against_log_n(axes: Axes, curves: list[Curve]) -> None:
    """Both axes are linear, so that growth as log N is a straight line. The `curves` share a schedule."""
    top = 1.0
    for i, curve in enumerate(curves):
        rows = [(math.log10(N), episodes) for N, episodes in curve.along("episodes")]
        _band(axes, i, _own(curve, curves) or "measured", rows)
        top = max([top, *(episodes[2] for _, episodes in rows)])
    first = curves[0].points[0].records[0]
    if bounds := curves[0].along("bound"):
        # A bound is often thousands of times what a run takes, and drawn whole it would flatten the run.
        power = max(0, math.ceil(math.log10(max(bound for _, bound in bounds) / (5 * top))))
        x, y = [math.log10(N) for N, _ in bounds], [bound / 10**power for _, bound in bounds]
        label = "its theorem's bound" + (f" ÷ $10^{{{power}}}$" if power else "")
        axes.plot(x, y, ":", c="0.3", label=f"{label} ({_own(curves[0], curves)})" if curves[1:] else label)
        top = max(top, *y)
    sizes = [math.log10(point.N) for point in curves[0].points]
    last = min(max(sizes), math.log10(top) + 1)
    x = np.linspace(min(sizes), last, 200).tolist() if min(sizes) < 200 else []
    y = [10**e * math.log(10**e / first.delta) / first.epsilon**2 for e in x]
    seen = "" if y and y[0] < top else ", above the frame"
    axes.plot(x, y, "--", c="0.1", linewidth=1, label=f"Monte Carlo{seen}")
    axes.set_ylim(0, 1.05 * top)
    if max(sizes) > min(sizes):
        axes.set_xlim(min(sizes) - (spare := (max(sizes) - min(sizes)) / 30), max(sizes) + spare)
    axes.xaxis.set_major_locator(MaxNLocator(_MOST_TICKS, steps=[1, 2, 5, 10], integer=True))
    axes.ticklabel_format(axis="y", useMathText=True)
    _finish(axes, curves, f"Schedule {first.schedule}", "episodes")


def _rates(axes: Axes, curves: list[Curve], measure: str) -> None:
    records = curves[0].points[0].records
    n = len(records)
    for i, curve in enumerate(curves):
        rows: list[tuple[float, Sequence[float]]] = [
            (x, (lower_bound(k, n, ALPHA / 2), k / n, upper_bound(k, n, ALPHA / 2)))
            for x, k in curve.along(measure)
        ]
        _band(axes, i, _own(curve, curves) or "observed", rows)
    axes.axhline(records[0].delta, linestyle=":", color="0.3", label=f"δ = {records[0].delta:g}")
    axes.set_ylim(-0.03, 1.03)
    _finish(axes, curves, _RATES[measure], "share of runs, with 95% interval")


def require_an_axis(numeric: bool) -> None:
    if not numeric:
        raise UsageError("a plot needs two or more values of H, K, M, N, epsilon, delta or the sample scale")


def draw(curves: Sequence[Curve]) -> Figure:
    require_an_axis(bool(curves))
    groups = {p: _legible(group) for p in _AXES if (group := [c for c in curves if c.parameter == p])}
    scales = groups.get("sample_scale", [])
    measures = [measure for measure in _RATES if any(curve.along(measure) for curve in scales)]
    by_schedule: dict[object, list[Curve]] = {}
    for curve in groups.pop("N", []):
        by_schedule.setdefault(curve.fixed.get("schedule"), []).append(curve)
    panels = len(groups) + len(by_schedule) + len(measures)
    columns = 2 if panels == 4 else min(panels, 3)
    rows = math.ceil(panels / columns)
    figure = Figure(figsize=(4.8 * columns, 4.1 * rows + 0.3))
    figure.set_layout_engine("constrained", w_pad=0.1, h_pad=0.1)
    places = (figure.add_subplot(rows, columns, i + 1) for i in range(panels))
    for group in groups.values():
        _episodes(next(places), group)
    for group in by_schedule.values():
        _against_log_n(next(places), group)
    for measure in measures:
        _rates(next(places), scales, measure)
    records = curves[0].points[0].records
    name = printable(records[0].problem.replace("\n", " "))
    name = name if len(name) <= 30 * columns else f"{name[: 30 * columns]}…"
    runs = "1 run" if len(records) == 1 else f"{len(records):,} runs"
    figure.suptitle(f"{name}: {runs} a point", parse_math=False, usetex=False)
    return figure


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """The same figure gives the same bytes. A PDF embeds TrueType fonts, as publishers ask."""
    kind = format_of(path)
    with replacing(path) as scratch, matplotlib.rc_context({"svg.hashsalt": "lsvee", "pdf.fonttype": 42}):
        figure.savefig(scratch, format=kind, dpi=150, metadata=_UNDATED[kind])
