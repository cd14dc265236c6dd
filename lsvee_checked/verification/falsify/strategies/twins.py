"""Near-twins of f*: regressors whose errors are shaped to use up the bounds of the proofs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from hypothesis import strategies as st

from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import State
from lsvee_contracts.protocol import Row
from lsvee_contracts.regressors import greedy

_Error: TypeAlias = Callable[[Row, Q, int], Row]
"""From a row with no Bellman error, a size and the observation, to the twin's row."""


def _shift(row: Row, size: Q, x: int) -> Row:
    return tuple(value + size for value in row)


def _spike(row: Row, size: Q, x: int) -> Row:
    """On the greedy action alone, where the proofs lose their √K."""
    return tuple(value + size * (a == greedy(row)) for a, value in enumerate(row))


def _overtake(row: Row, size: Q, x: int) -> Row:
    """The best and worst actions meet halfway, with the worst just ahead: the cheapest way to take a risk."""
    best, worst, middle = max(row), min(row), (max(row) + min(row)) / 2
    return tuple(
        middle + abs(size) / 32 if q == worst else middle if q == best else min(q, middle) for q in row
    )


def _seesaw(row: Row, size: Q, x: int) -> Row:
    """Up at one observation and down at the next, so that the sample decides the estimate."""
    return _shift(row, size if x % 2 else -size, x)


def _turn(row: Row, size: Q, x: int) -> Row:
    """The right values on the wrong actions: as optimistic as f*, so CONSENSUS cannot tell them apart."""
    return row[1:] + row[:1]


def _half_turn(row: Row, size: Q, x: int) -> Row:
    return _turn(row, size, x) if x % 2 else row


class _Flaw(NamedTuple):
    """A Bellman error at one level. `target` climbs from the last draw backwards, so the size comes last."""

    level: int
    error: _Error
    zoom: Q
    size: int


Twin: TypeAlias = Sequence[_Flaw]
_ERRORS = st.sampled_from((_shift, _spike, _overtake, _seesaw, _turn, _half_turn))
_ZOOMS = st.sampled_from((Q(1), Q(1, 4), Q(1, 8), Q(1, 16), Q(4), Q(64)))
_TURNS: st.SearchStrategy[_Error] = st.sampled_from((_turn, _half_turn))


def twins(H: int, least: int, most: int, hidden: bool) -> st.SearchStrategy[list[Twin]]:
    """Some come with their mirror image, which errs as far the other way.

    With `hidden`, the first keeps f*'s values and turns its actions at the last level, and maybe the second.
    """
    flaws = st.tuples(st.integers(0, H - 1), _ERRORS, _ZOOMS, st.integers(-32, 32)).map(_Flaw._make)
    families = st.lists(
        st.tuples(st.booleans(), st.lists(flaws, min_size=1, max_size=3)),
        min_size=least,
        max_size=most - hidden,
    )
    turns = st.lists(_TURNS, min_size=1, max_size=2) if hidden else st.just([])

    def flattened(turned: list[_Error], drawn: list[tuple[bool, list[_Flaw]]]) -> list[Twin]:
        found: list[Twin] = [
            [_Flaw(level, e, ZERO, 0) for level, e in zip((-1, 1), turned, strict=False)]
        ] * hidden
        for mirrored, twin in drawn:
            found += [twin] + [[flaw._replace(size=-flaw.size) for flaw in twin]] * mirrored
        return found[:most]

    return st.tuples(turns, families).map(lambda drawn: flattened(*drawn))


def rows_of(twin: Twin, states: Sequence[State], q_star: list[Row], unit: Q) -> list[Row]:
    """By observation. Errors below a state are carried up to it, so each level has only its own flaw."""
    flaws = {flaw.level % (states[-1].level + 1): flaw for flaw in twin}
    rows: dict[int, Row] = {}
    drift: dict[int, Q] = {}
    """V^f(s) − V*(s)."""
    for s, state in reversed(list(enumerate(states))):
        ahead = [drift[move[0][0]] for move in state.moves] or [ZERO] * len(q_star[0])
        for x, *_ in state.emissions:
            row = tuple(q + child for q, child in zip(q_star[x], ahead, strict=True))
            if flaw := flaws.get(state.level):
                row = flaw.error(row, flaw.zoom * flaw.size * unit, x)
            rows.setdefault(x, tuple(map(clipped, row)))
        drift[s] = sum((p * (max(rows[x]) - max(q_star[x])) for x, p, *_ in state.emissions), ZERO)
    return [rows[x] for x in range(len(q_star))]


def clipped(value: Q) -> Q:
    return min(ONE, max(ZERO, value))
