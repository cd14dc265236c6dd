"""Monte Carlo estimates from counts. Regressors that predict alike are computed with once."""

from __future__ import annotations

from collections.abc import Sequence

from lsvee_checked.learner.kernels import total_risk, total_value
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Estimates, Observation, ObservationCounts, Survivors, TransitionCounts
from lsvee_contracts.regressors import Regressors, refine


def observations_in(sample: TransitionCounts) -> dict[Observation, int]:
    """How often each observation was drawn."""
    counts: dict[Observation, int] = {}
    for (x, _, _), count in sample.items():
        counts[x] = counts.get(x, 0) + count
    return counts


def estimate_values(regressors: Regressors, F: Survivors, sample: ObservationCounts) -> dict[int, Q]:
    """V̂^f(p, π_f) for each f in F."""
    counts = sample.values()
    n = sum(counts)
    kinds = regressors.by_values(F, tuple(sample))
    return kinds.by_regressor([total_value(counts, values) / n for values in kinds.keys])


def empirical_risks(
    regressors: Regressors, F: Survivors, children: Sequence[Estimates], sample: TransitionCounts
) -> dict[int, Q]:
    """R̃(f) of equation 6 for each f in F."""
    position: dict[Observation, int] = {}
    cells = [(position.setdefault(x, len(position)), a, r, count) for (x, a, r), count in sample.items()]
    n = sum(sample.values())
    columns = (list(map(child.__getitem__, F)) for child in children)
    kinds = refine(regressors.by_rows(F, tuple(position)), F, columns)
    return kinds.by_regressor(
        [
            total_risk(rows, [child[f] for child in children], cells) / n
            for f, rows in zip(kinds.first, kinds.keys, strict=True)
        ]
    )
