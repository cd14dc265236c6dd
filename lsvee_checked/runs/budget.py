"""What a schedule asks for, worked out without running."""

from __future__ import annotations

from lsvee_checked.runs.options import Options
from lsvee_contracts.exact import Num
from lsvee_contracts.protocol import Shape
from lsvee_contracts.schedules.base import Schedule

MEANINGS = {
    "phi": "φ",
    "epsilon_test": "ε_test at the root's children",
    "margin": "elimination margin",
    "n_train": "n_train, first DFS-LEARN",
    "n_test": "n_test, first DFS-LEARN",
    "later_n_train": "n_train, later calls",
    "later_n_test": "n_test, later calls",
    "n1": "n₁",
    "n2": "n₂",
    "max_iterations": "iterations, at most",
    "least_episodes": "episodes, at least",
    "most_episodes": "episodes, at most",
}


def sample_sizes(schedule: Schedule, options: Options) -> dict[str, int]:
    """Of the first DFS-LEARN and of EXPLORE-ON-DEMAND. `adaptive` picks its sizes as it goes."""
    if not options.algorithm.fixed_sizes:
        return {}
    search = schedule.search(options.epsilon, options.delta / 2)
    exploring = schedule.exploring(options.epsilon, options.delta / 2)
    return {
        "n_train": search.training[1].n,
        "n_test": search.testing[1].n,
        "n1": exploring.n1,
        "n2": exploring.n2,
    }


def budget(shape: Shape, options: Options) -> dict[str, Num]:
    """The figures named in `MEANINGS`. The upper bounds hold on the good events."""
    schedule, epsilon, delta = options.schedule_for(shape), options.epsilon, options.delta
    least = schedule.least_episodes(epsilon, delta)
    if not options.algorithm.fixed_sizes:
        return {"least_episodes": least, "most_episodes": schedule.most_episodes(epsilon, delta)}
    first, exploring = schedule.search(epsilon, delta / 2), schedule.exploring(epsilon, delta / 2)
    later = schedule.search(epsilon, exploring.search_delta)
    return {
        "phi": first.phi,
        **({"epsilon_test": first.testing[shape.H - 1].epsilon_test} if shape.H > 1 else {}),
        "margin": first.training[1].margin,
        **sample_sizes(schedule, options),
        "later_n_train": later.training[1].n,
        "later_n_test": later.testing[1].n,
        "max_iterations": exploring.max_iterations,
        "least_episodes": least,
        "most_episodes": schedule.most_episodes(epsilon, delta),
    }
