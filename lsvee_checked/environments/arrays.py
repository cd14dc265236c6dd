"""Problems from arrays, one for each level."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lsvee_checked.environments.factors import Level, by_level, named, numbers
from lsvee_checked.environments.limits import check_product, check_size
from lsvee_checked.environments.reader import problem_from_dict
from lsvee_checked.errors import UsageError
from lsvee_contracts.model import Problem


def problem_from_arrays(
    transitions: Sequence[ArrayLike],
    emissions: Sequence[ArrayLike],
    rewards: Sequence[ArrayLike],
    *,
    name: str = "arrays",
    start: ArrayLike | None = None,
    regressors: Level | None = None,
    factors: Sequence[Level] | None = None,
) -> Problem:
    """A problem from its arrays. For each level h:

    - `emissions[h][s, x]` is the probability of observation x in state s;
    - `rewards[h][s, x, a]` is the reward of action a, or `rewards[h][s, x, a, t]` if it leads to state t;
    - `transitions[h][s, a]` is the next state, or `transitions[h][s, a, t]` the probability of state t.
      The last level has none.

    Episodes begin in state s with probability `start[s]`. Without it they begin in state 0, and the first
    level's other states are ignored. The class is `regressors[name][h][x, a]`, or the product of
    `factors[h][name][x, a]`, or else Q* alone.
    """
    H = len(emissions)
    if not H or len(rewards) != H or len(transitions) != H - 1:
        raise UsageError(
            "H ≥ 1 levels need H emissions, H rewards and H − 1 transitions, not "
            f"{H}, {len(rewards)} and {len(transitions)}"
        )
    K = _array("rewards[0]", rewards[0], (None,) * 3, (None,) * 4).shape[2]
    chances = [_array(f"emissions[{h}]", emissions[h], (None, None)) for h in range(H)]
    widths = [level.shape[1] for level in chances]
    check_size(H, sum(widths), K, 1)
    document = _class(regressors, factors, widths, K)
    levels = []
    for h in range(H):
        (S, X), ahead = chances[h].shape, [len(level) for level in chances[h + 1 : h + 2]]
        earned = _array(f"rewards[{h}]", rewards[h], (S, X, K), *((S, X, K, T) for T in ahead))
        moves = _moves(f"transitions[{h}]", transitions[h], S, K, ahead[0]) if ahead else [[]] * S
        level = {
            f"s{s}": {
                "next": {f"a{a}": move for a, move in enumerate(moves[s])},
                "observations": {
                    f"h{h}x{x}": {
                        "probability": chances[h][s, x],
                        "rewards": {f"a{a}": _reward(earned[s, x, a]) for a in range(K)},
                    }
                    for x in range(X)
                },
            }
            for s in range(S if h or start is not None else min(S, 1))
        }
        levels.append(level)
    if start is not None:
        document["start"] = _law(_array("start", start, (len(chances[0]),)))
    return problem_from_dict(
        {"name": name, "actions": [f"a{a}" for a in range(K)], "levels": levels, **document}
    )


def _law(chances: Any) -> list[tuple[str, Any]]:
    return [(f"s{s}", p) for s, p in enumerate(chances) if p != 0] or [("s0", 0)]


def _reward(earned: Any) -> object:
    return {f"s{t}": r for t, r in enumerate(earned)} if np.ndim(earned) else earned


def _moves(name: str, value: ArrayLike, S: int, K: int, T: int) -> list[list[Any]]:
    array = _array(name, value, (S, K), (S, K, T))
    if array.ndim == 3:
        return [list(map(_law, row)) for row in array]
    targets = numbers(array, name)
    if len(wrong := np.argwhere((targets < 0) | (targets >= T) | (targets % 1 != 0))):
        s, a = wrong[0]
        raise UsageError(
            f"{name}[{s}, {a}] is {array[s, a]}, and the next level has no state of that number: they are "
            f"0 to {T - 1}. Probabilities of moves go in an array of shape {(S, K, T)}"
        )
    return [[f"s{target}" for target in row] for row in targets.astype(int).tolist()]


def _class(regressors: Level | None, factors: object, widths: list[int], K: int) -> dict[str, Any]:
    """The keys `regressors` and `factors` of the document, of those that were given."""

    def rows(name: str, value: ArrayLike, h: int) -> dict[str, list[Any]]:
        return {f"h{h}x{x}": list(row) for x, row in enumerate(_array(name, value, (widths[h], K)))}

    def whole(name: str, tables: Any) -> dict[str, list[Any]]:
        if isinstance(tables, Mapping) or not hasattr(tables, "__len__") or len(tables) != len(widths):
            raise UsageError(f"{name} must have one array for each of the {len(widths)} levels")
        return {x: row for h, t in enumerate(tables) for x, row in rows(f"{name}[{h}]", t, h).items()}

    document: dict[str, Any] = {}
    if regressors is not None:
        given = named(regressors, "regressors")
        check_size(len(widths), sum(widths), K, len(given))
        document["regressors"] = {name: whole(f"regressors[{name!r}]", f) for name, f in given.items()}
    if factors is not None:
        levels = by_level(factors, len(widths))
        check_product(list(map(len, levels)), widths, K)
        document["factors"] = [
            {name: rows(f"factors[{h}][{name!r}]", f, h) for name, f in level.items()}
            for h, level in enumerate(levels)
        ]
    return document


def _array(name: str, value: ArrayLike, *shapes: tuple[int | None, ...]) -> Any:
    """`value` as an array of one of the `shapes`."""
    if callable(value):
        raise UsageError(f"{name} must be an array; functions go to `stepped` and `from_gymnasium`")
    try:
        array = np.asarray(value)
    except ValueError:
        raise UsageError(f"{name} has rows of different lengths") from None
    for shape in shapes:
        if array.ndim == len(shape) and all(a in (None, b) for a, b in zip(shape, array.shape, strict=True)):
            return array
    wanted = (", ".join("any" if size is None else str(size) for size in shape) for shape in shapes)
    raise UsageError(f"{name} must have shape ({') or ('.join(wanted)}), not {array.shape}")
