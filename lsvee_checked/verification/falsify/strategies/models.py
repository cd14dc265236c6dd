"""Problems that meet the paper's assumptions by construction, so that nothing is filtered out.

Hypothesis draws a blueprint, in which every part makes sense whatever the others are. It can then
drop a level, an action or a regressor and keep the rest, which is what makes counterexamples small.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from hypothesis import strategies as st

from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_number, read_whole
from lsvee_checked.runs.options import Numeric
from lsvee_checked.verification.falsify.strategies.twins import Twin, rows_of, twins
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Emission, Problem, Reward, State
from lsvee_contracts.protocol import Row


class _Sight(NamedTuple):
    """An observation: each action's merit from 0 to 2, and how noisy its rewards are."""

    merits: int
    noise: int


class _Room(NamedTuple):
    """A state. A `shared` first observation is the previous state's last."""

    routes: int
    shared: bool
    first: _Sight
    second: tuple[_Sight, Q] | None


class Blueprint(NamedTuple):
    K: int
    floor: int
    star_place: int
    root: _Room
    below: Sequence[Sequence[_Room]]
    twins: Sequence[Twin]

    @property
    def H(self) -> int:
        return 1 + len(self.below)


def _digit(pattern: int, a: int) -> int:
    """A pattern has four digits in base 3, one for each action, and repeats after them."""
    return int(pattern // 3 ** (a % 4) % 3)


_PATTERNS = st.integers(0, 3**4 - 1)
_CHANCES = st.sampled_from((Q(1, 2), Q(1, 4), Q(3, 4), Q(1, 8), Q(1, 3), Q(7, 8), Q(1, 64)))
_UNTIED = st.sampled_from([pattern for pattern in range(3**4) if _digit(pattern, 0) != _digit(pattern, 1)])


def _rooms(merits: st.SearchStrategy[int]) -> st.SearchStrategy[_Room]:
    sights = st.tuples(merits, st.integers(0, 2)).map(_Sight._make)
    return st.tuples(_PATTERNS, st.booleans(), sights, st.none() | st.tuples(sights, _CHANCES)).map(
        _Room._make
    )


def problems(
    *, max_H: int = 3, max_K: int = 3, max_M: int = 2, max_N: int = 4, unit: Numeric = "1/100"
) -> st.SearchStrategy[Problem]:
    """Bounded, deterministic, reactive and realizable problems.

    They have shared and rare observations, random rewards, tied actions, and regressors that are copies
    of f* or differ from it by small multiples of `unit`.
    """
    limits = {"max_H": max_H, "max_K": max_K, "max_M": max_M, "max_N": max_N}
    H, K, M, N = (read_whole(size, name, 1) for name, size in limits.items())
    step = read_number(unit, "unit")
    if step <= 0:
        raise UsageError(f"unit must be above 0, not {unit}")
    return st.builds(build, blueprints(H, K, M, N), st.just(step), st.sampled_from((Q(1, 4), step)))


@cache
def blueprints(
    H: int, K: int, M: int, N: int, rivals: int = 0, hidden: bool = False
) -> st.SearchStrategy[Blueprint]:
    """Up to those sizes, with at least `rivals` twins. With `hidden`, the first shows only in a rollout."""
    level = st.lists(_rooms(_UNTIED if hidden else _PATTERNS), min_size=1, max_size=M)
    return st.tuples(
        st.integers(1 + hidden, K),
        st.sampled_from((1, 0, 2)),
        st.just(0) if hidden else st.integers(0, N - 1),
        _rooms(_PATTERNS),
        st.lists(level, min_size=int(hidden), max_size=H - 1),
        twins(H, rivals, N - 1, hidden),
    ).map(Blueprint._make)


def build(plan: Blueprint, unit: Q, gap: Q) -> Problem:
    """Twins err by fractions of `unit`, and one step of merit is worth `gap`."""
    outline, sights = _outline(plan)
    states, q_star = _with_rewards(outline, sights, plan.K, Q(plan.floor, 4 * plan.H), gap)
    columns = [rows_of(twin, states, q_star, unit) for twin in plan.twins]
    place = max(0, len(columns) - plan.star_place)
    columns.insert(place, q_star)
    return Problem(
        "generated",
        tuple(f"a{a}" for a in range(plan.K)),
        states,
        tuple(f"x{x}" for x in range(len(q_star))),
        tuple("f*" if f == place else f"f{f}" for f in range(len(columns))),
        tuple(zip(*columns, strict=True)),
    )


def _outline(plan: Blueprint) -> tuple[list[State], list[_Sight]]:
    """Reachable states with their moves and observations, and no rewards yet."""
    states: list[State] = []
    sights: list[_Sight] = []
    rooms: Sequence[_Room] = [plan.root]
    for level, below in enumerate([*plan.below, ()]):
        ahead, start = below[: len(rooms) * plan.K], len(states) + len(rooms)
        for i, room in enumerate(rooms):
            if not (i and room.shared):
                sights.append(room.first)
            chances = {len(sights) - 1: ONE}
            if room.second:
                chances = {len(sights) - 1: 1 - room.second[1], len(sights): room.second[1]}
                sights.append(room.second[0])
            # The level's first moves reach each next state once, and the rest follow the routes.
            slots = [(i * plan.K + a, _digit(room.routes, a)) for a in range(plan.K) if ahead]
            targets = [slot if slot < len(ahead) else route % len(ahead) for slot, route in slots]
            emissions = tuple(Emission(x, p, ()) for x, p in chances.items())
            states.append(
                State(f"s{len(states)}", level, emissions, tuple(((start + t, ONE),) for t in targets))
            )
        rooms = ahead
    return states, sights


def _with_rewards(
    states: list[State], sights: list[_Sight], K: int, floor: Q, gap: Q
) -> tuple[tuple[State, ...], list[Row]]:
    """Choose Q* from the last level up, and give each state the rewards that make it so."""
    q_star: dict[int, Row] = {}
    value: dict[int, Q] = {}
    most: dict[int, Q] = {}

    def ahead(state: State, a: int, of: dict[int, Q]) -> Q:
        return of[state.moves[a][0][0]] if state.moves else ZERO

    for s, state in reversed(list(enumerate(states))):
        emissions = []
        for x, probability, *_ in state.emissions:
            merits, noise = sights[x]
            sharers = [other for other in states if any(e.observation == x for e in other.emissions)]
            q_star[x] = tuple(
                max(ahead(other, a, value) for other in sharers) + floor + gap * _digit(merits, a)
                for a in range(K)
            )
            rewards = tuple(_reward(q_star[x][a] - ahead(state, a, value), noise) for a in range(K))
            emissions.append(Emission(x, probability, rewards))
        states[s] = state._replace(emissions=tuple(emissions))
        value[s] = sum((e.probability * max(q_star[e.observation]) for e in emissions), ZERO)
        most[s] = max(e.rewards[a][-1][0] + ahead(state, a, most) for e in emissions for a in range(K))

    # Scaling every reward keeps the problem reactive, and brings the best episode down to 1.
    scale = 1 / max(ONE, most[0])

    def scaled(e: Emission) -> Emission:
        return e._replace(rewards=tuple(tuple((scale * r, p) for r, p in law) for law in e.rewards))

    return (
        tuple(state._replace(emissions=tuple(map(scaled, state.emissions))) for state in states),
        [tuple(scale * q for q in q_star[x]) for x in range(len(q_star))],
    )


def _reward(mean: Q, noise: int) -> Reward:
    """Sure, a fair coin, or 0 and 1: the law with the most variance."""
    top = (mean, 2 * mean, max(ONE, mean))[noise]
    return ((mean, ONE),) if mean in (0, top) else ((ZERO, 1 - mean / top), (top, mean / top))
