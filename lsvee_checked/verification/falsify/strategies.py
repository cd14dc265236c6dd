"""Hypothesis strategies for problems, and for calls on the edge of their premises. `falsify` runs these.

Importing this registers the backend `lsvee`, which climbs towards the bounds that `run_case` reports.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, get_args

from hypothesis import strategies as st
from hypothesis.errors import HypothesisException, UnsatisfiedAssumption

from lsvee_checked.errors import AssumptionError, UsageError
from lsvee_checked.numerals import read_number, read_whole
from lsvee_checked.runs.checking import broken_assumptions
from lsvee_checked.runs.options import Numeric, Options
from lsvee_checked.verification.falsify import climb  # noqa: F401 (registers the backend)
from lsvee_checked.verification.falsify.cases import LSVEE, Case, Name
from lsvee_checked.verification.falsify.catalogue import FAMILIES
from lsvee_checked.verification.falsify.choices import Choice, Choices
from lsvee_checked.verification.falsify.generate.common import Domain
from lsvee_checked.verification.falsify.generate.problems import Generated, ProblemKind
from lsvee_checked.verification.falsify.generate.rivals import Thresholds
from lsvee_checked.verification.falsify.generate.sizes import Limits, Sizes
from lsvee_checked.verification.falsify.ordering import order_of, reordered
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem

__all__ = ["cases", "problems"]


def problems(
    *,
    max_H: int = 3,
    max_K: int = 3,
    max_M: int = 2,
    max_N: int = 4,
    unit: Numeric = "1/100",
    stochastic: bool = False,
) -> st.SearchStrategy[Problem]:
    """Make bounded, reactive and realizable problems. If `stochastic`, some have random moves and starts.

    They have shared and rare observations, states that look alike, random rewards, tied actions, and
    regressors that are copies of f* or differ from it by small multiples of `unit`.
    """
    limits = {"max_H": max_H, "max_K": max_K, "max_M": max_M, "max_N": max_N}
    H, K, M, N = (read_whole(size, name, 1) for name, size in limits.items())
    step, sizes = read_number(unit, "unit"), Sizes(H, K, M, N, X=2)
    if not Q(1, 10**100) <= step <= 10**100:
        raise UsageError(f"unit must be above 0, and from 1e-100 to 1e100, not {unit}")
    thresholds = Thresholds(float(step) ** 2, lambda eta: 16 * float(step), step)

    @st.composite
    def problems(draw: st.DrawFn) -> Problem:
        choose = Choices(draw)
        source = Generated(choose, Limits(sizes, sizes), ProblemKind((-1, 0, None), stochastic=stochastic))
        return source.problem(thresholds, choose.pick("gap", Q(1, 4), step, Q(0)))

    return problems()


def cases(
    subroutine: Name = "lsvee",
    schedule: str = "paper",
    *,
    algorithm: Any = None,
    constants: Mapping[str, Numeric] | None = None,
    problems: st.SearchStrategy[Problem] | None = None,
    large: bool = False,
) -> st.SearchStrategy[Case]:
    """Make one call of `subroutine` for `run_case`, or by default a whole run of the `algorithm`.

    Parameters, estimates and samples lie on the edge of their premises, and now and then just past it. The
    problem is one of the `problems`, if given. Otherwise it is small, or with `large` now and then is not.
    """
    if subroutine not in get_args(Name):
        raise UsageError(f"there are cases of {', '.join(get_args(Name))}, and none of {subroutine!r:.80}")
    options = Options.read({"schedule": schedule, "algorithm": algorithm, "constants": constants or {}})
    if (domain := Domain(options, large)).schedule not in LSVEE and subroutine != "lsvee":
        raise UsageError(f'the cases of {options.schedule} are whole runs, named "lsvee"')
    return drawn(subroutine, domain, problems, None).map(lambda pair: pair[0])


@st.composite
def drawn(
    draw: st.DrawFn,
    family: str,
    domain: Domain,
    problems: st.SearchStrategy[Problem] | None,
    layout: Iterable[Choice] | None,
) -> tuple[Case, dict[Choice, int]]:
    """Make a case of one of the `FAMILIES`, and give the choices that made it."""
    if problems is not None:
        domain = domain._replace(problem=_own(draw, problems, domain.options))
    choose = Choices(draw, layout)
    if domain.whole_runs and choose.rarely("whole run", 2 if domain.options.replace else 6):
        family = "lsvee"
    return FAMILIES[family].generate(choose, domain), choose.made


def _own(draw: st.DrawFn, problems: st.SearchStrategy[Problem], options: Options) -> Problem:
    if not isinstance(problems, st.SearchStrategy):
        raise UsageError(f"problems must be a Hypothesis strategy, not {problems!r:.80}; st.just makes one")
    try:
        problem = draw(problems)
    except (HypothesisException, UnsatisfiedAssumption):
        raise
    except Exception as error:
        raise UsageError(f"the strategy of problems failed: {type(error).__name__}: {error}") from error
    if not isinstance(problem, Problem):
        raise UsageError(f"the strategy must give problems, and gave {problem!r:.80}")
    if broken := next(broken_assumptions(options, problem), None):
        advice = " Search it with --schedule betting." if broken[0] == "assumption.deterministic" else ""
        raise AssumptionError(
            f"your problem {problem.name!r:.80} breaks {broken[0]}, which the {options.schedule} schedule "
            f"assumes: {broken[1].witness}.{advice}"
        )
    return reordered(problem, order_of(problem))
