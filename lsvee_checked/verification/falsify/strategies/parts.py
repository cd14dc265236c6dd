"""What the cases of every subroutine draw."""

from __future__ import annotations

from functools import cache

from hypothesis import strategies as st

from lsvee_checked.verification.falsify.cases import Tilt
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Path, Shape

HAIR = Q(1, 10**12)
DELTAS = st.sampled_from((Q(1, 2), Q(1, 10), Q(9, 10), Q(1, 1000)))
ZOOMS = st.integers(-15, 32).map(lambda k: Q(16 + k, 16))
"""A factor from 1/16 to 3. Drawn last, it is the first thing that `target` turns towards a bound."""


@cache
def among(*values: int | Q) -> st.SearchStrategy[Q]:
    """Repeats make a value likelier. Shrinks towards the first."""
    return st.sampled_from(tuple(map(Q, values)))


@cache
def oversteps(style: str) -> st.SearchStrategy[str]:
    """Which premise a case may break, if any. There a false claim must be excused, and not violated."""
    return st.sampled_from(("",) * (1 if style == "past" else 20) + ("luck", "estimates", "tau1", "f*"))


@cache
def tilts(past: bool) -> st.SearchStrategy[Tilt]:
    reaches = among(0, 1, 1, 1, Q(1, 2), *(Q(1001, 1000), 2, 64) * past)
    return st.tuples(st.integers(0, 11), st.integers(0, 11), reaches).map(Tilt._make)


def paths(shape: Shape) -> st.SearchStrategy[Path]:
    return st.lists(st.integers(0, shape.K - 1), max_size=shape.H - 1).map(tuple)


def short(value: float | Q) -> Q:
    """To three digits, so that a counterexample stays readable."""
    return Q(f"{float(value):.2e}")
