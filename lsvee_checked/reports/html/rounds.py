"""The rounds of a run: its certificate as it closes, and any wealth against its threshold."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, SupportsFloat

from lsvee_checked.core.events import RoundTrace, Trace
from lsvee_checked.numerals import show
from lsvee_checked.reports.html.chart import Axis, Chart, Line, linear
from lsvee_checked.runs.certificates import lacking
from lsvee_checked.runs.result import Result

MAX_ROUNDS = 1_000


class Kept(NamedTuple):
    """`richest` is the largest log wealth of a pair in that round, also of one that then went."""

    round: RoundTrace
    richest: float


class Rounds:
    """Every `stride`-th round and the last. Each has the most wealth of those that it stands for."""

    def __init__(self) -> None:
        self.kept: list[Kept] = []
        self.count, self.stride = 0, 1

    def add(self, call: Trace) -> None:
        if call.round is None:
            return
        richest = max((item[-1] or 0 for item in (*call.round.wealth, *call.eliminated)), default=0.0)
        if self.count == MAX_ROUNDS * self.stride:
            pairs = zip(self.kept[::2], self.kept[1::2], strict=True)
            self.kept = [Kept(b.round, max(a.richest, b.richest)) for a, b in pairs]
            self.stride *= 2
        if self.count % self.stride:
            richest = max(richest, self.kept.pop().richest)
        self.kept.append(Kept(call.round, richest))
        self.count += 1


def draw_wealth(rounds: Rounds, x: Axis) -> Chart:
    """A wealth that is far past the threshold, or far below 0, is drawn at the edge."""
    kept = rounds.kept
    thresholds = [(each.round.episodes, each.round.threshold or 0) for each in kept]
    most = max(y for _, y in thresholds)

    def line(label: str, style: str, values: list[float | None]) -> Line:
        pairs = zip(kept, values, strict=True)
        points = [(each.round.episodes, min(max(-most, y), 2 * most)) for each, y in pairs if y is not None]
        return Line(label, style, points and [(0, 0), *points])

    lines = [
        line("the most won against any regressor", "steps", [each.richest for each in kept]),
        line("against the regressor nearest Q*", "truth", [each.round.f_star_wealth for each in kept]),
        Line("the threshold", "limit", [(0, thresholds[0][1]), *thresholds], steps=True),
    ]
    heights = [y for each in lines for _, y in each.points]
    return Chart(x, linear("log wealth", min(heights), 1.05 * max(heights)), lines)


def draw_certificate(rounds: Rounds, result: Result, x: Axis) -> tuple[Chart, Chart]:
    """Draw the bounds, and the gap that is to come down to ε. A U that may not be shown is left out."""
    played, y = [each.round for each in rounds.kept], linear("value", 0, 1, whole=False)
    upper = not lacking(result.options.upper_needs, result.assumptions) and played[-1].class_gap is None

    def line(label: str, style: str, start: float, values: Iterable[float | None]) -> Line:
        pairs = zip(played, values, strict=False)
        points = [(r.episodes, min(1, max(0, value))) for r, value in pairs if value is not None]
        return Line(label, style, points and [(0, start), *points], steps=True)

    def level(label: str, style: str, value: SupportsFloat | None) -> Line:
        return Line(label, style, [] if value is None else [(0, min(1, max(0, float(value))))], steps=True)

    bounds = [
        line("U, the bound on V*", "limit solid", 1, (r.upper for r in played if upper)),
        line("the bound on the class's best policy", "limit solid", 1, (r.class_upper for r in played)),
        line("Lo, the bound on V(π)", "steps", 0, (r.lower for r in played)),
        level("V*, from the model", "truth", result.optimal_value),
    ]
    gaps = [
        line("U − Lo", "steps", 1, (r.upper - r.lower for r in played if upper)),
        line("how far π may be behind the class's best policy", "steps", 1, (r.class_gap for r in played)),
        level(f"ε = {show(result.options.epsilon, 4)}", "limit", result.options.epsilon),
    ]
    return Chart(x, y, bounds), Chart(x, y._replace(title="gap"), gaps)
