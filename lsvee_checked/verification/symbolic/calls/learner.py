"""The `run` that a subroutine gets when its numbers are symbolic."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from lsvee_checked.learner.context import Learner, Subroutine
from lsvee_checked.verification.reals.numbers import largest
from lsvee_checked.verification.symbolic.calls.instance import Instance
from lsvee_contracts.classes.estimates import Estimates, Groups
from lsvee_contracts.classes.survivors import Layer, Survivors, sealed
from lsvee_contracts.protocol import Path
from lsvee_contracts.regressors import Regressors


def _singly(members: Sequence[int], N: int) -> Groups:
    """Each in a group of its own: symbolic numbers cannot be grouped by their values."""
    return Groups(sealed([members.index(f) if f in members else -1 for f in range(N)]), len(members))


class _Table:
    def __init__(self, rows: list[Any]) -> None:
        self.rows = rows

    @cached_property
    def values(self) -> list[Any]:
        return [tuple(map(largest, rows)) for rows in self.rows]


class _Tables:
    def __init__(self, table: Any) -> None:
        self._table = table

    def at(self, observations: tuple[int, ...], layer: Layer) -> tuple[_Table, list[int], Groups]:
        members = layer.nodes.tolist()
        rows = [tuple(self._table[x][f] for x in observations) for f in members]
        return _Table(rows), list(range(len(members))), _singly(members, layer.width)


class _SymbolicLearner(Learner):
    def __init__(self, instance: Instance) -> None:
        names = [f"f{f}" for f in range(instance.sizes.N)]
        environment: Any = instance
        regressors = Regressors(names, instance.table.__getitem__)
        super().__init__(instance.sizes.shape, regressors, lambda: None, instance.options, environment, 0)
        self.schedule = instance.schedule
        self.tables, self._explorer = _Tables(instance.table), instance.explorer  # type: ignore[assignment]

    def estimates(self, path: Path, F: Survivors, by_factor: Mapping[int, Any]) -> Estimates:
        F = self.subset(F)
        return Estimates(F, len(path), _singly(F, self.shape.N), tuple(by_factor[f] for f in F))

    def _spend(self, n: Any) -> Any:
        self.episodes += n
        return n

    def _call(self, name: str, *_: Any) -> Any:
        self._explorer.give_up(f"it calls run.{name}")


def call_at_root(subroutine: Subroutine, instance: Instance) -> tuple[dict[str, Any], Any]:
    """Call it on the whole class. Return its arguments by name, and its result."""
    run = _SymbolicLearner(instance)
    arguments: dict[str, Any] = {"path": (), "F": run.survivors}
    if children := instance.children:
        arguments["children"] = [
            run.estimates((a,), run.survivors, dict(enumerate(v))) for a, v in enumerate(children)
        ]
    arguments["training" if children else "testing"] = instance.parameters
    return arguments, subroutine(run, *arguments.values())
