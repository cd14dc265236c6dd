"""The cases of each subroutine, by name."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import get_args

from hypothesis import strategies as st

from lsvee_checked.errors import UsageError
from lsvee_checked.runs.options import Numeric, Options
from lsvee_checked.verification.falsify.cases import Case, Name
from lsvee_checked.verification.falsify.strategies import nested, single


def cases(
    subroutine: Name, schedule: str = "paper", *, constants: Mapping[str, Numeric] | None = None
) -> st.SearchStrategy[Case]:
    """One call of `subroutine` on a small problem, for `run_case`.

    Parameters, estimates and samples lie on the edge of their premises, and now and then just past it.
    """
    if subroutine not in get_args(Name):
        raise UsageError(f"there are cases of {', '.join(get_args(Name))}, and none of {subroutine!r:.80}")
    return styled_cases(subroutine, Options.read({"schedule": schedule, "constants": constants or {}}))


def styled_cases(subroutine: str, options: Options, style: str = "edges") -> st.SearchStrategy[Case]:
    """`style` is that of a `Property`, or "past" to break a premise in most cases."""
    scenes: dict[str, Callable[[Options, str], st.SearchStrategy[Case]]] = {
        "consensus": single.consensus_cases,
        "td_elim": single.td_elim_cases,
        "dfs_learn": nested.dfs_learn_cases,
        "explore_on_demand": nested.explore_on_demand_cases,
        "lsvee": nested.lsvee_cases,
    }
    return scenes[subroutine](options, style)
