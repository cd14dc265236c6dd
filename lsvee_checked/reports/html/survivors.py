"""How many regressors were left after each call, which calls removed them, and the chart of it."""

from __future__ import annotations

import heapq

from lsvee_checked.core.events import Trace
from lsvee_checked.reports.html.chart import Chart, Line, linear, logarithmic

MAX_STEPS = 2_000
MAX_ELIMINATIONS = 40
ELIMINATING = ("td_elim", "settle")
"""A caller of these returns fewer regressors too, but removed none itself."""


class History:
    """`steps` are (call, survivors) at each change; past `MAX_STEPS` they are `thinned`."""

    def __init__(self) -> None:
        self.calls = self.trainings = self.eliminations = 0
        self.steps: list[tuple[int, int]] = []
        self.thinned = False
        self.f_star_went: Trace | None = None
        self._largest: list[tuple[bool, float, int, Trace]] = []

    def add(self, call: Trace) -> None:
        self.calls = max(self.calls, call.number)
        if call.subroutine not in ELIMINATING:
            return
        self.trainings += 1
        if call.survivors is None:
            return
        if call.survivors != (self.steps[-1][1] if self.steps else call.regressors):
            if len(self.steps) == MAX_STEPS:
                self._thin()
            self.steps.append((call.number, call.survivors))
        if call.survivors < call.regressors:
            self.eliminations += 1
            if call.f_star_went and not self.f_star_went:
                self.f_star_went = call
            share = (call.regressors - call.survivors) / call.regressors
            keep = heapq.heappush if len(self._largest) < MAX_ELIMINATIONS else heapq.heappushpop
            keep(self._largest, (call is self.f_star_went, share, -self.trainings, call))

    @property
    def largest(self) -> list[Trace]:
        """In order: the call that removed f*, and those that removed the largest share."""
        return sorted((call for *_, call in self._largest), key=lambda call: call.number)

    def _thin(self) -> None:
        """Keep the last step in each of equal spans of calls, each about a pixel wide."""
        spans = {call * (MAX_STEPS // 2) // self.calls: (call, left) for call, left in self.steps}
        self.steps, self.thinned = list(spans.values()), True


def draw_chart(history: History, N: int) -> Chart:
    steps = [(0, N), *history.steps]
    top = max(left for _, left in steps)
    y = logarithmic("survivors", top) if top > 16 else linear("survivors", 0, top)
    return Chart(linear("call", 0, max(1, history.calls)), y, [Line("", "steps", steps, steps=True)])
