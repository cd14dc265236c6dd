"""Makes a counterexample as simple as it can be, one choice at a time."""

from __future__ import annotations

import math
from collections.abc import Iterator

from lsvee_checked.verification.falsify.cases import Case
from lsvee_checked.verification.falsify.choices import Choices, short
from lsvee_checked.verification.falsify.search import Example, Search
from lsvee_contracts.exact import Q

_WORK = 400_000
"""In the units of `CaseRun.work`: a few seconds."""


def shrunk(search: Search, claim: str) -> Example:
    best, work, changed = search.found[claim], 0, True

    def accepts(name: str, value: int | Q) -> bool:
        nonlocal best, work, changed
        if work >= _WORK:
            return False
        choices = Choices(given={**best.choices.answers, name: value})
        verdict = search.judge(search.generate(choices, best.large), best.theorems_only)
        work += verdict.run.work
        if claim not in verdict.broken or _size(verdict.run.case) > _size(best.verdict.run.case):
            return False
        best, changed = best._replace(choices=choices, verdict=verdict), True
        return True

    while changed:
        changed = False
        for name in list(best.choices.answers):
            value = best.choices.answers.get(name, 0)
            if name in best.choices.ranges:
                any(
                    accepts(name, simpler)
                    for simpler in _simpler(Q(value), best.choices.ranges[name].notable)
                )
            elif not any(accepts(name, simpler) for simpler in range(min(int(value), 3))):
                low, high = 2, int(value)
                while high - low > 1:
                    middle = (low + high) // 2
                    low, high = (low, middle) if accepts(name, middle) else (middle, high)
    return best


def _size(case: Case) -> int:
    return sum(case.problem.shape) + len(case.problem.observations)


def _simpler(value: Q, notable: tuple[Q, ...]) -> Iterator[Q]:
    """The notable values before this one, and then it with fewer digits, rounded either way."""
    for candidate in dict.fromkeys(notable):
        if candidate == value:
            return
        yield candidate
    for digits in range(1, 7):
        if (down := short(value, digits)) == value:
            return
        yield down
        yield down + Q(10) ** (math.floor(math.log10(float(value))) + 1 - digits)
