"""Two doors, with regressors that are as wrong as the paper's schedule lets a survivor be at ε = 1/10.

Behind each door a fair coin pays, and a corridor then uses up the other levels. The right door is slightly
worse. Errors are in units of √K·φ, in which the paper's thresholds are nearly rational.

- `misled` underrates the left room and overrates the right one, each by just under CONSENSUS's threshold,
  and errs at the start by nearly all of TD-ELIM's margin. It survives, and takes the wrong door.
- `flat` knows each room's value and ignores the coin. Its estimates have no noise, so it can beat f*.
- Each decoy thinks that other observations pay, so that its estimates are as noisy as any can be. They
  overrate the left door by more and more, and TD-ELIM's margin falls among them.
"""

from __future__ import annotations

from itertools import combinations

from lsvee_checked.environments.limits import check_size
from lsvee_checked.environments.rewards import NOTHING, bernoulli
from lsvee_checked.errors import UsageError
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Emission, Problem, State
from lsvee_contracts.protocol import Row

X, DECOYS = 8, 29


def close_call(H: int = 4) -> Problem:
    """Two doors, on which the paper's bias and risk bounds are nearly met."""
    if H < 2:
        raise UsageError("close-call needs H to be 2 or more")
    check_size(H, 2 * X + H, 2, DECOYS + 3)
    unit = Q(1, 3200 * H * H)
    unseen, slip = (20 * H - 25 - Q(3, 4)) * unit, Q(23, 20) * unit
    left, right = Q(1, 2), Q(1, 2) - 2 * (unseen + slip) + unit / 10
    paying, *guesses = list(combinations(range(X), X // 2))[: DECOYS + 1]

    def onward(level: int) -> tuple[tuple[tuple[int, Q], ...], ...]:
        return (((level + 2, ONE),),) * 2 if level < H - 1 else ()

    def idle(x: int) -> tuple[Emission]:
        return (Emission(x, ONE, (NOTHING, NOTHING)),)

    states = [State("hall", 0, idle(0), (((1, ONE),), ((2, ONE),)))]
    observations = ["doors"]
    hopes = [(left + i * unit / 8, right) for i in range(1, DECOYS + 1)]
    table: list[tuple[Row, ...]] = [
        ((left - unseen - slip, right + unseen + slip), (left, right), *hopes, (left, right))
    ]
    for side, value, error in ("left", left, -unseen), ("right", right, unseen):
        emissions = []
        for x in range(X):
            emissions.append(Emission(len(table), Q(1, X), (bernoulli(ONE, 2 * value * (x in paying)),) * 2))
            observations.append(f"{side}-{x + 1}")
            values = value + error, value, *(2 * value * (x in guess) for guess in (*guesses, paying))
            table.append(tuple((v, v) for v in values))
        states.append(State(f"{side} room", 1, tuple(emissions), onward(1)))
    for level in range(2, H):
        states.append(State("corridor", level, idle(len(table)), onward(level)))
        observations.append(f"wall-{level + 1}")
        table.append(((ZERO, ZERO),) * (DECOYS + 3))
    names = ("misled", "flat", *(f"decoy-{i}" for i in range(1, DECOYS + 1)), "true")
    return Problem("close-call", ("left", "right"), tuple(states), tuple(observations), names, tuple(table))
