"""How many regressors were left after each call, which calls removed them, and the chart of it."""

from __future__ import annotations

import heapq

from lsvee_checked.core.events import Trace
from lsvee_checked.reports.html.chart import Axis, Chart, Line, linear, logarithmic

MAX_STEPS = 2_000
MAX_ELIMINATIONS = 40


class History:
    """`steps` are (call, episodes, survivors) at each change; past `MAX_STEPS` they are `thinned`."""

    def __init__(self) -> None:
        self.calls = self.eliminations = 0
        self.steps: list[tuple[int, int, int]] = []
        self.thinned = False
        self.latest: Trace | None = None
        """The last call that returned survivors."""
        self.f_star_went: Trace | None = None
        self._largest: list[tuple[bool, float, int, Trace]] = []

    def add(self, call: Trace, episodes: int) -> int:
        """Return how many regressors the call removed itself, and not through the calls that it made."""
        self.calls = max(self.calls, call.number)
        if call.survivors is None:
            return 0
        if self.latest and self.latest.number > call.number:  # that call was inside this one
            call = call._replace(regressors=self.latest.survivors or 0)
        left, self.latest = call.survivors or 0, call
        if left != (self.steps[-1][-1] if self.steps else call.regressors):
            if len(self.steps) == MAX_STEPS:
                self._thin()
            # A caller may remove some after the calls that it made, which have higher numbers.
            self.steps.append((max(call.number, self.steps[-1][0] if self.steps else 0), episodes, left))
        if removed := max(0, call.regressors - left):
            self.eliminations += 1
            if call.f_star_went and not self.f_star_went:
                self.f_star_went = call
            keep = heapq.heappush if len(self._largest) < MAX_ELIMINATIONS else heapq.heappushpop
            keep(self._largest, (call is self.f_star_went, removed / call.regressors, -call.number, call))
        return removed

    @property
    def largest(self) -> list[Trace]:
        """In order: the call that removed f*, and those that removed the largest share."""
        return sorted((call for *_, call in self._largest), key=lambda call: call.number)

    def _thin(self) -> None:
        """Keep the last step in each of equal spans of calls, each about a pixel wide."""
        spans = {step[0] * (MAX_STEPS // 2) // self.calls: step for step in self.steps}
        self.steps, self.thinned = list(spans.values()), True


def draw_chart(history: History, N: int, x: Axis, by_episodes: bool) -> Chart:
    steps = [(0, N), *((episodes if by_episodes else call, left) for call, episodes, left in history.steps)]
    y = logarithmic("survivors", N) if N > 16 else linear("survivors", 0, N)
    return Chart(x, y, [Line("", "steps", steps, steps=True)])
