"""The count of calls under `tight`."""

from typing import Any

from lsvee_checked.verification.symbolic.harnesses.shared import Bug, Three, hold
from lsvee_contracts.claims import tight as ours
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.exact import ONE
from lsvee_contracts.protocol import Shape
from lsvee_contracts.schedules.tight import Tight


def possible_prefixes(prefixes: Three, H: int, K: int, J: int) -> bool:
    """By length from 1 to 3, how many different prefixes J paths can have."""
    most = (K, K * K, K * K * K)
    return all(0 <= prefixes[i] <= (min(most[i], J) if i + 1 < H else 0) for i in range(3))


def tight_calls(prefixes: Three, H: int, K: int, M: int, J: int, bug: Bug = False) -> Check:
    """The root, every other state once, and every prefix once are within the T of `tight`.

    pre: 1 <= H <= 4 and K >= 1 and M >= 1 and J >= 1 and possible_prefixes(prefixes, H, K, J)
    post: hold(_)
    """
    schedule: Any = object.__new__(Tight)  # its constructor would take the root of K
    schedule.shape, schedule.attempts = Shape(H, K, M, 1), lambda *_: 0 if bug else J
    return ours.calls(1 + M * (H - 1) + sum(prefixes), schedule.call_bound(ONE, ONE))
