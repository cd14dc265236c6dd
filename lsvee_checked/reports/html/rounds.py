"""The rounds of `betting`: wealth against its threshold, and the certificate as it closes."""

from __future__ import annotations

from typing import NamedTuple

from lsvee_checked.core.events import Round, Trace
from lsvee_checked.reports.html.chart import Chart, Line, linear
from lsvee_checked.runs.result import Result

MAX_ROUNDS = 1_000


class Kept(NamedTuple):
    """`richest` is the largest log wealth of a pair in that round, also of one that then went."""

    round: Round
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
            self.kept, self.stride = (
                [Kept(b.round, max(a.richest, b.richest)) for a, b in pairs],
                2 * self.stride,
            )
        if self.count % self.stride:
            richest = max(richest, self.kept.pop().richest)
        self.kept.append(Kept(call.round, richest))
        self.count += 1


def draw_wealth(rounds: Rounds) -> Chart:
    """A wealth that is far past the threshold, or far below 0, is drawn at the edge."""
    kept = rounds.kept
    most = max(each.round.threshold or 0 for each in kept)

    def line(label: str, style: str, values: list[float | None]) -> Line:
        pairs = zip(kept, values, strict=True)
        points = [(each.round.episodes, min(max(-most, y), 2 * most)) for each, y in pairs if y is not None]
        return Line(label, style, points and [(0, 0), *points])

    thresholds = [
        (0, kept[0].round.threshold or 0),
        *((each.round.episodes, each.round.threshold or 0) for each in kept),
    ]
    lines = [
        line("the most won against any regressor", "steps", [each.richest for each in kept]),
        line("the most won against f*", "truth", [each.round.f_star_wealth for each in kept]),
        Line("the threshold", "limit", thresholds, steps=True),
    ]
    heights = [y for each in lines for _, y in each.points]
    y = linear("log wealth", min(heights), 1.05 * max(heights))
    return Chart(linear("episodes", 0, kept[-1].round.episodes), y, lines)


def draw_certificate(rounds: Rounds, result: Result) -> Chart:
    played = [each.round for each in rounds.kept]
    best = [] if result.optimal_value is None else [(0, min(max(0.0, float(result.optimal_value)), 1))]
    lines = [
        Line("U, at least V*", "limit solid", [(0, 1), *((r.episodes, r.upper) for r in played)], steps=True),
        Line("Lo, at most V(π)", "steps", [(0, 0), *((r.episodes, r.lower) for r in played)], steps=True),
        Line("V*, from the model", "truth", best, steps=True),
    ]
    return Chart(linear("episodes", 0, played[-1].episodes), linear("value", 0, 1, whole=False), lines)
