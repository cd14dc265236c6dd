"""How many regressors were left after each call of TD-ELIM, and the chart of it."""

from __future__ import annotations

import heapq
import math
from typing import NamedTuple

from lsvee_checked.monitor.watch import Call

MAX_STEPS = 2_000
MAX_ELIMINATIONS = 8


class History:
    """`steps` are (calls of TD-ELIM, survivors) at each change; past `MAX_STEPS` they are `thinned`."""

    def __init__(self) -> None:
        self.trainings = self.eliminations = 0
        self.steps: list[tuple[int, int]] = []
        self.thinned = False
        self.first_failure: int | None = None
        """How many calls of TD-ELIM had been made when a call at some path first had a false claim."""
        self._largest: list[tuple[int, int, Call]] = []

    def add(self, call: Call) -> None:
        self.trainings += call.subroutine == "td_elim"
        if call.failed and call.path is not None and self.first_failure is None:
            self.first_failure = self.trainings
        if call.subroutine != "td_elim" or call.survivors is None:
            return
        if call.survivors != (self.steps[-1][1] if self.steps else call.regressors):
            if len(self.steps) == MAX_STEPS:
                self._thin()
            self.steps.append((self.trainings, call.survivors))
        if call.survivors < call.regressors:
            self.eliminations += 1
            keep = heapq.heappush if len(self._largest) < MAX_ELIMINATIONS else heapq.heappushpop
            keep(self._largest, (call.regressors - call.survivors, -self.trainings, call))

    @property
    def largest(self) -> list[tuple[int, Call]]:
        """The calls that removed most, in order, each with its number among the calls of TD-ELIM."""
        return sorted((-negated, call) for _, negated, call in self._largest)

    def _thin(self) -> None:
        """Keep the last step in each of equal spans of calls, each about a pixel wide."""
        spans = {calls * (MAX_STEPS // 2) // self.trainings: (calls, left) for calls, left in self.steps}
        self.steps, self.thinned = list(spans.values()), True


class Chart(NamedTuple):
    """Positions are fractions of the plot's width and height, from its bottom left. Ticks have a value."""

    corners: list[tuple[float, float]]
    x_ticks: dict[int, float]
    y_ticks: dict[int, float]
    logarithmic: bool
    first_failure: float | None


def draw_chart(history: History, N: int) -> Chart:
    steps, width = [(0, N), *history.steps], max(1, history.trainings)
    top = max(left for _, left in steps)
    logarithmic = top > 16

    def height(left: int) -> float:
        return math.log(max(1, left), top) if logarithmic else left / top

    base = 2 if top <= 64 else 4 if top <= 4096 else 10
    marks = [base**i for i in range(len(f"{top:b}"))] if logarithmic else _round_numbers(top)
    return Chart(
        [(calls / width, height(left)) for calls, left in steps],
        {calls: calls / width for calls in _round_numbers(width)},
        {left: height(left) for left in marks if height(left) < 0.92} | {top: 1.0},
        logarithmic,
        None if history.first_failure is None else history.first_failure / width,
    )


def _round_numbers(top: int) -> list[int]:
    """At most seven, from 0 up to `top`."""
    strides = (digit * 10**power for power in range(len(str(top)) + 1) for digit in (1, 2, 5))
    return list(range(0, top + 1, next(stride for stride in strides if top <= 6 * stride)))
