"""The construction of Appendix A.1, behind the paper's lower bounds.

A lock that shows one observation a level, whether it is open or not. The last action wins 1 with
probability 1/2 + `gap` after the right path, and 1/2 after any other. The good and the bad state
share an observation and differ on Q*, so for H > 1 the problem is not reactive.

Each regressor predicts 1/2 + `gap` on the actions of one path. The right path's comes last.
"""

from __future__ import annotations

from collections.abc import Sequence

from lsvee_checked.environments.builtin.lock import combinations
from lsvee_checked.environments.limits import check_size
from lsvee_checked.environments.rewards import NOTHING, bernoulli
from lsvee_checked.errors import UsageError
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.model import Emission, Problem, State
from lsvee_contracts.protocol import Path

HALF = Q(1, 2)


def needle(H: int = 3, K: int = 2, N: int = 8, gap: Q = Q(1, 5), seed: int = 0) -> Problem:  # noqa: B008
    """Appendix A.1: one good path among K^H, and observations that tell nothing. Not reactive."""
    check_size(H, 2 * H, K, N)
    paths = combinations(H, K, N, seed)
    return needle_at(paths[-1], K, gap, paths)


def needle_at(best: Path, K: int, gap: Q, candidates: Sequence[Path]) -> Problem:
    """The member of the family whose right path is `best`, with a regressor for each candidate."""
    if gap > HALF:
        raise UsageError(f"gap must be at most 1/2, not {gap}")
    H = len(best)
    states = []
    for h, right in enumerate(best):
        for name in ("good", "bad") if h else ("good",):
            keeps = [name == "good" and a == right for a in range(K)]
            rewards = tuple(bernoulli(HALF + gap * kept) if h == H - 1 else NOTHING for kept in keeps)
            moves = tuple(((2 * h + (1 if kept else 2), ONE),) for kept in keeps if h < H - 1)
            states.append(State(name, h, (Emission(h, ONE, rewards),), moves))
    rows = [tuple(HALF + gap * (a == right) for a in range(K)) for right in range(K)]
    return Problem(
        "needle",
        tuple(map(str, range(K))),
        tuple(states),
        tuple(f"x{h + 1}" for h in range(H)),
        tuple(f"path-{i + 1}" for i in range(len(candidates))),
        tuple(tuple(rows[path[h]] for path in candidates) for h in range(H)),
    )
