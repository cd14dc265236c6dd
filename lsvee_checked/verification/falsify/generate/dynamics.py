"""Hidden states, observations and rewards that are bounded and reactive by construction."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, starmap
from random import Random
from typing import NamedTuple, TypeAlias

from lsvee_checked.environments.rounding import clipped
from lsvee_checked.verification.falsify.cases import short
from lsvee_checked.verification.falsify.choices import Choices
from lsvee_checked.verification.falsify.generate.sizes import Sizes
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Emission, Move, Reward, State
from lsvee_contracts.protocol import Row

Losses: TypeAlias = dict[int, Row]
"""For each observation and action, how far its mean reward is below the best of its level."""
SITES = 8
"""So many states have choices of their own. Later ones repeat those."""


class Dynamics(NamedTuple):
    """The states in level order, and Q* at each observation."""

    states: tuple[State, ...]
    q_star: list[Row]


def layout(choose: Choices, sizes: Sizes, stochastic: bool = False) -> list[State]:
    """Make reachable states with their moves and observations, and no rewards yet.

    If `stochastic`, there may be several starts, and a move may slip to the next state of its level.
    """
    H, K, M, _, X = sizes
    starts = choose.pick("starts", 1, M) if stochastic and M > 1 else 1
    slip = choose.number("slip", 1e-6, 0.99, 0, Q(1, 2), Q(1, 5)) if stochastic and M > 1 else ZERO
    widths = list(accumulate(range(H - 1), lambda width, _: min(M, width * K), initial=starts))
    looks = (
        choose.unusual("looks", "own", "own", "own", "same", "pairs", "overlap", "identical")
        if M > 1
        else "own"
    )
    routes = (
        choose.pick("routes", "cycle", "sink", "sink", "reversed", "random", "lanes") if M > 1 else "cycle"
    )
    uneven = X > 1 and choose.unusual("uneven", False, False, True)
    last = (
        choose.number("last chance", 1e-18, 1e3, 1, 1, 1, 1, 1, Q(1, 10), Q(1, 100), Q(1, 1000), Q(1, 10**6))
        if X > 1
        else ONE
    )

    def draw_weights(uneven: bool) -> list[Q]:
        return [(rng.randint(1, 7) if uneven else 1) * (last if j == X - 1 else ONE) for j in range(X)]

    rng, states, first_x = choose.stream("layout"), list[State](), 0
    for level, (width, ahead) in enumerate(zip(widths, [*widths[1:], 0], strict=True)):
        below, targets = len(states) + width, _targets(routes, width * K, ahead, rng)
        weights = draw_weights(uneven)
        for i in range(width):
            start = first_x + {"own": i * X, "pairs": i // 2 * X, "overlap": i * (X - 1)}.get(looks, 0)
            if i and looks != "identical":
                weights = draw_weights(uneven or looks != "own")
            total = sum(weights, ZERO)
            emissions = tuple(Emission(start + j, w / total, ()) for j, w in enumerate(weights))
            moves = tuple(_move(below, ahead, target, slip) for target in targets[i * K : i * K + K])
            states.append(State(f"s{len(states)}", level, emissions, moves))
        first_x = start + X
    return states


def _move(first: int, width: int, target: int, slip: Q) -> Move:
    if not slip or width == 1:
        return ((first + target, ONE),)
    return tuple(sorted([(first + target, 1 - slip), (first + (target + 1) % width, slip)]))


def start_of(states: Sequence[State]) -> Move:
    """Start in any state of the first level, with chances in the proportions 1 : 2 : 3 and so on."""
    count = sum(state.level == 0 for state in states)
    return tuple((s, Q(2 * (s + 1), count * (count + 1))) for s in range(count))


def expected(state: State, values: Sequence[Q]) -> list[Q]:
    """Average the `values` of the states that each action leads to."""
    return [
        values[move[0][0]] if len(move) == 1 else sum((p * values[s] for s, p in move), ZERO)
        for move in state.moves
    ]


def _targets(routes: str, slots: int, width: int, rng: Random) -> list[int]:
    """Choose where each move of a level leads, so that all `width` next states are reached."""
    if not width:
        return []
    if routes == "lanes":  # paths that have parted stay apart, so the search goes deep under every action
        return [slot * width // slots for slot in range(slots)]
    rest = (
        rng.randrange(width) if routes == "random" else slot % width if routes == "cycle" else width - 1
        for slot in range(width, slots)
    )
    targets = [*range(width), *rest]
    if routes == "random":
        rng.shuffle(targets)
    return targets[::-1] if routes == "reversed" else targets


def planned_losses(
    choose: Choices, states: Sequence[State], K: int, gaps: Mapping[int, Q], ranked: bool
) -> Losses:
    """At each level of `gaps`, the best action beats the worst by that much, at every observation.

    If they are `ranked`, each action is worse than the one before.
    """
    merits = choose.pick("merits", "first", "last", "falling", "random", "alternate") if K > 1 else "first"
    merits = "falling" if ranked and K > 1 else merits
    moved = [short(choose.offset(f"merit {a}"), choose.digits) for a in range(min(K, 6) if K > 1 else 0)]
    rng = choose.stream("merits of many")

    def row(x: int, gap: Q) -> Row:
        best = {"last": K - 1, "alternate": x % K}.get(merits, 0)
        shares = [Q(a != best) if merits != "falling" else Q(a, K - 1) for a in range(K)]
        if merits == "random":
            shares = [Q(rng.randint(0, 20), 20) for _ in shares]
        shares[: len(moved)] = (clipped(share - by) for share, by in zip(shares, moved, strict=False))
        return tuple(gap * share for share in shares)

    return {x: row(x, gaps.get(state.level, ZERO)) for state in states for x, *_ in state.emissions}


def free_losses(
    choose: Choices, states: Sequence[State], K: int, gap: Q, scales: Sequence[Q], tied_root: bool
) -> Losses:
    """Choose each reward apart. Most are whole multiples of the `gap`, so that they tie and cancel."""

    def row(name: str, ties: int) -> Row:
        unit = choose.pick(f"{name} unit", gap, gap, gap, *[ZERO] * ties, None)
        if unit is None:
            unit = choose.pick(f"{name} scale", *scales)
        if not unit:
            return (ZERO,) * K
        best, drop = choose.pick(f"{name} best", 0, 0, 1, -1) % K, choose.pick(f"{name} drop", 0, 0, 0, 1)
        shares = [
            ZERO if a == best else choose.around(f"{name} loss {a % 4}", 0, 4, 1, 1, 1, 0, 2, 2, 3, Q(1, 2))
            for a in range(K)
        ]
        return tuple(
            clipped(unit * (share if not drop else choose.around(f"{name} lower", 0, 4, 1) + share))
            for share in shares
        )

    losses: Losses = {}
    for s, state in enumerate(states):
        for j, (x, *_) in enumerate(state.emissions):
            apart = j and choose.rarely(f"state {s % SITES} differs at {j % 3}", 2)
            losses.setdefault(
                x, row(f"state {s % SITES}, observation {j % 3 * apart}", 8 if tied_root and not s else 1)
            )
    return losses


def with_rewards(choose: Choices, states: list[State], losses: Losses, unit: Q) -> Dynamics:
    """Pay each action what the worst of its level loses, less its own loss, on top of a floor.

    Some noise is a few `unit`s wide.
    """
    H, K = states[-1].level + 1, len(losses[0])
    paying = {"last": [H - 1], "first": [0], "all": list(range(H))}[
        choose.unusual("paying", "last", "last", "last", "first", "all")
    ]
    base = choose.around("base", 0, 1, *[Q(1, 2)] * 7, Q(1, 4), 0, 1)
    varying = choose.unusual(
        "varying",
        "alternate" if len(states[0].emissions) > 1 else "no",
        "no",
        "no",
        "alternate",
        "alternate",
        "random",
        "by state",
    )
    swing = choose.around("swing", -1, 1, Q(1, 4), Q(1, 4), Q(1, 2), 0) if varying != "no" else ZERO
    noise = choose.unusual(
        "noise", "widest", "none", "widest", "widest", "widest", "coin", "narrow", "three values"
    )
    width = unit * choose.number("noise width", 0.01, 100, 4, 8, 2, 1, 16) if noise == "narrow" else ONE

    emitters, worst = defaultdict(list), [ZERO] * H
    for s, state in enumerate(states):
        for e in state.emissions:
            emitters[e.observation].append(s)
            worst[state.level] = max(worst[state.level], *losses[e.observation])
    rng, spent = choose.stream("rewards"), sum(worst, ZERO)
    room = (ONE if spent <= Q(1, 4) else max(ZERO, 1 - spent)) / len(paying)

    def pay(x: int) -> Row:
        s = emitters[x][0]
        first = not s or states[s - 1].level < states[s].level
        side = {"random": Q(rng.randint(-25, 25), 25), "by state": Q(2 * first - 1)}.get(
            varying, Q(x % 2 * 2 - 1)
        )
        floor = room * clipped(base + side * swing) if states[s].level in paying else ZERO
        return tuple(floor + worst[states[s].level] - loss for loss in losses[x])

    # From the last level up. States that share an observation must share its Q*, so those with the
    # worse future are paid the difference.
    q_star: dict[int, Row] = {}
    value, most = [ZERO] * len(states), [ZERO] * len(states)
    means: list[list[Row]] = [[] for _ in states]
    beyond: dict[int, list[Q]] = {}

    def ahead(s: int) -> list[Q]:
        return expected(states[s], value) or [ZERO] * K

    for s in reversed(range(len(states))):
        own = ahead(s)
        beyond[s] = [max(most[target] for target, _ in move) for move in states[s].moves] or [ZERO] * K
        for x, p, *_ in states[s].emissions:
            if x not in q_star:
                futures = zip(*(ahead(other) for other in emitters[x]), strict=True)
                q_star[x] = tuple(max(future) + r for future, r in zip(futures, pay(x), strict=True))
            means[s].append(tuple(q - v for q, v in zip(q_star[x], own, strict=True)))
            value[s] += p * max(q_star[x])
            most[s] = max(most[s], *(r + rest for r, rest in zip(means[s][-1], beyond[s], strict=True)))

    # Scaling every reward keeps the problem reactive, and brings the best episode down to 1.
    highest = max(most[s] for s, _ in start_of(states))
    scale = 1 / max(ONE, highest)
    slack = (1 - scale * highest) / len(paying)

    def paid(s: int, state: State) -> State:
        """Add rewards. A high one may lift an episode to the best of its state, and `slack` beyond."""
        spare = slack if state.level in paying else ZERO
        tops = [scale * (most[s] - rest) + spare for rest in beyond[s]]

        def rewards(row: Row) -> tuple[Reward, ...]:
            return tuple(
                _reward(scale * r, noise, min(top - scale * r, width))
                for r, top in zip(row, tops, strict=True)
            )

        pairs = zip(state.emissions, means[s], strict=True)
        return state._replace(emissions=tuple(Emission(x, p, rewards(row)) for (x, p, *_), row in pairs))

    rows = [tuple(scale * q for q in q_star[x]) for x in range(len(q_star))]
    return Dynamics(tuple(starmap(paid, enumerate(states))), rows)


def _reward(mean: Q, noise: str, slack: Q) -> Reward:
    """Make a reward with that mean, and no value more than `slack` above it."""
    if noise == "none" or not mean or not slack:
        return ((mean, ONE),)
    if noise == "widest":
        chance = mean / (mean + slack)
        return (ZERO, 1 - chance), (mean + slack, chance)
    step = min(mean, slack)
    if noise != "three values":
        return (mean - step, Q(1, 2)), (mean + step, Q(1, 2))
    return (mean - step / 2, Q(1, 2)), (mean, Q(1, 4)), (mean + step, Q(1, 4))
