"""Hypothesis strategies for problems, and for calls on the edge of their premises.

They use the generators of `falsify` at small sizes, with Hypothesis making the choices.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import get_args

from hypothesis import strategies as st

from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_number, read_whole
from lsvee_checked.runs.options import Numeric, Options
from lsvee_checked.verification.falsify.cases import Case, Name
from lsvee_checked.verification.falsify.catalogue import SCENES
from lsvee_checked.verification.falsify.choices import Choices, Range
from lsvee_checked.verification.falsify.generate.common import Domain
from lsvee_checked.verification.falsify.generate.problems import Generated, Wishes
from lsvee_checked.verification.falsify.generate.rivals import Thresholds
from lsvee_checked.verification.falsify.generate.sizes import Limits, Sizes
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem

__all__ = ["cases", "problems"]


class _Drawn(Choices):
    def __init__(self, draw: st.DrawFn) -> None:
        super().__init__()
        self._draw = draw

    def _uniform(self, count: int) -> int:
        return self._draw(st.sampled_from(range(count)))

    def _number(self, within: Range) -> Q:
        index = self._uniform(len(within.notable) * 3 // 2 + 1)
        return within.notable[index] if index < len(within.notable) else within.at(self._uniform(65) / 64)


def problems(
    *,
    max_H: int = 3,
    max_K: int = 3,
    max_M: int = 2,
    max_N: int = 4,
    unit: Numeric = "1/100",
    stochastic: bool = False,
) -> st.SearchStrategy[Problem]:
    """Bounded, reactive and realizable problems. If `stochastic`, some have random moves and starts.

    They have shared and rare observations, states that look alike, random rewards, tied actions, and
    regressors that are copies of f* or differ from it by small multiples of `unit`.
    """
    limits = {"max_H": max_H, "max_K": max_K, "max_M": max_M, "max_N": max_N}
    H, K, M, N = (read_whole(size, name, 1) for name, size in limits.items())
    step = read_number(unit, "unit")
    if not Q(1, 10**100) <= step <= 10**100:
        raise UsageError(f"unit must be above 0, and from 1e-100 to 1e100, not {unit}")
    size = float(step)
    thresholds = Thresholds(size * size, lambda eta: 16 * size, size)

    @st.composite
    def problems(draw: st.DrawFn) -> Problem:
        choose = _Drawn(draw)
        source = Generated(
            choose, Limits(Sizes(H, K, M, N, X=2)), False, Wishes((-1, 0, None)), stochastic=stochastic
        )
        return source.problem(thresholds, choose.pick("gap", Q(1, 4), step, Q(0)))

    return problems()


def cases(
    subroutine: Name, schedule: str = "paper", *, constants: Mapping[str, Numeric] | None = None
) -> st.SearchStrategy[Case]:
    """One call of `subroutine` on a small problem, for `run_case`.

    Parameters, estimates and samples lie on the edge of their premises, and now and then just past it.
    """
    if subroutine not in get_args(Name):
        raise UsageError(f"there are cases of {', '.join(get_args(Name))}, and none of {subroutine!r:.80}")
    domain = Domain(Options.read({"schedule": schedule, "constants": constants or {}}))
    if domain.options.algorithm.plays_episodes and subroutine != "lsvee":
        raise UsageError(f'{schedule} has no {subroutine}; its cases are whole runs, named "lsvee"')

    @st.composite
    def cases(draw: st.DrawFn) -> Case:
        return SCENES[subroutine].generate(_Drawn(draw), domain)

    return cases()
