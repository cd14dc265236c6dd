"""The algorithms that `--algorithm` and `--schedule` can name. Each is imported at its first use."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from importlib import import_module

from lsvee_checked.core.algorithm import Algorithm
from lsvee_checked.errors import UsageError

_HOMES = {
    "paper": "schedules:PAPER",
    "tight": "schedules:TIGHT",
    "adaptive": "schedules:ADAPTIVE",
    "betting": "betting.algorithm:BETTING",
    "backups": "backups.algorithm:BACKUPS",
    "olive": "olive:OLIVE",
    "race": "race.checker:RACE",
}
SCHEDULES = "paper", "tight", "adaptive", "betting"
"""Those that a command names with `--schedule`."""
RACE = "--algorithm race assumes nothing, and finds a policy within ε of the best of a listed class."


class _BuiltIn(Mapping[str, Algorithm]):
    def __getitem__(self, name: str) -> Algorithm:
        module, _, record = _HOMES[name].partition(":")
        algorithm: Algorithm = getattr(import_module(f"lsvee_checked.learner.{module}"), record)
        return algorithm

    def __iter__(self) -> Iterator[str]:
        return iter(_HOMES)

    def __len__(self) -> int:
        return len(_HOMES)


ALGORITHMS = _BuiltIn()


def algorithm_named(name: object) -> Algorithm:
    if not isinstance(name, str) or name not in _HOMES:
        raise UsageError(
            f"there is no schedule {name!r:.80}; there are {', '.join(_HOMES)}, or give "
            "your own as --algorithm FILE.py:NAME"
        )
    return ALGORITHMS[name]


def advice(broken: set[str]) -> list[str]:
    """Say which algorithm does without the `broken` assumptions."""
    if "assumption.bounded" in broken:
        return []
    if broken & {"assumption.reactive", "assumption.realizable"}:
        return ["--schedule betting --misspecification ZETA allows a class that is within ZETA of Q*.", RACE]
    if "assumption.deterministic" in broken:
        return ["--schedule betting allows random moves and starts."]
    return []
