"""Monte Carlo estimates from counts. Regressors that predict alike are computed with once."""

from __future__ import annotations

from collections.abc import Sequence

from lsvee_checked.learner.kernels import total_risk, total_value
from lsvee_contracts.partition import ByKind, by_kind, frozen, meet
from lsvee_contracts.protocol import Estimates, Observation, ObservationCounts, Survivors, TransitionCounts
from lsvee_contracts.regressors import Regressors


def observations_in(sample: TransitionCounts) -> dict[Observation, int]:
    """How often each observation was drawn."""
    counts: dict[Observation, int] = {}
    for (x, _, _), count in sample.items():
        counts[x] = counts.get(x, 0) + count
    return counts


def estimate_values(regressors: Regressors, F: Survivors, sample: ObservationCounts) -> ByKind:
    """V̂^f(p, π_f) for each f in F."""
    counts = sample.values()
    n = sum(counts)
    partition, predictions = regressors.by_values(tuple(F), tuple(sample))
    return by_kind(partition, tuple([total_value(counts, values) / n for values in predictions]))


def empirical_risks(
    regressors: Regressors, F: Survivors, children: Sequence[Estimates], sample: TransitionCounts
) -> ByKind:
    """R̃(f) of equation 6 for each f in F."""
    position: dict[Observation, int] = {}
    cells = [(position.setdefault(x, len(position)), a, r, count) for (x, a, r), count in sample.items()]
    n = sum(sample.values())
    here, rows = regressors.by_rows(tuple(F), tuple(position))
    ahead = list(map(frozen, children))
    partition = meet(here.F, here, *[child.partition for child in ahead])
    risks = [total_risk(rows[here.of[f]], [child[f] for child in ahead], cells) / n for f in partition.first]
    return ByKind(partition, tuple(risks))
