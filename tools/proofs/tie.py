"""The test of any algorithm's tie to Coq: real runs agree, and planted bugs do not."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lsvee_checked.environments.task import Task
from lsvee_checked.runs.session import Session
from lsvee_checked.verification.coq.programs import Rejected
from lsvee_checked.verification.coq.replay import Coq, load_transcript
from lsvee_checked.verification.items import Item
from lsvee_checked.verification.mutants.catalogue import CATALOGUE
from lsvee_checked.verification.mutants.mutant import Mutant
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Shape

SIZES = 30
HARMLESS = {
    "shared.untrimmed-above": "it changes how a set of survivors is stored, and not the set",
    "shared.untrimmed-below": "it changes how a set of survivors is stored, and not the set",
    "shared.inflated-tests": "Theorem 1 allows larger samples, and its bound on episodes grows with them",
}
"""The mutants that leave a run within its theorem, so that a replay is right to accept them."""


@dataclass(frozen=True, eq=False)
class TieRun:
    """A run with the `options` of `lsvee.run`, made inside the block that `within` opens."""

    name: str
    problem: Problem | Task
    options: dict[str, Any] = field(default_factory=dict)
    within: Callable[[], AbstractContextManager[Any]] = nullcontext

    def record(self, schedule: str, mutant: Mutant | None = None) -> Any:
        """Make its transcript. The contracts are off, so that only Coq can object."""
        with TemporaryDirectory() as folder, (mutant or Mutant("", "")).planted() as planted, self.within():
            file = Path(folder, "run.json")
            options: Any = self.options | {"replace": {**self.options.get("replace", {}), **planted}}
            Session(
                self.problem, schedule=schedule, contracts=False, force=True, transcript=file, **options
            ).lsvee()
            return load_transcript(file)


def spread(count: int) -> Iterator[tuple[Shape, Q, Q]]:
    """Shapes with an ε and a δ, each log-uniform. The same every time."""
    draw = random.Random(0)

    def up_to(largest: float) -> int:
        return int((largest + 1) ** draw.random())

    for _ in range(count):
        shape = Shape(H=up_to(50), K=up_to(100), M=up_to(100), N=up_to(4096))
        yield shape, Q(draw.randint(50, 99), 100 * up_to(50)), Q(draw.randint(50, 99), 100 * up_to(1e12))


def check_runs(
    coq: Coq, schedule: str, runs: Sequence[TieRun], more_bugs: Sequence[Mutant] = (), ignored: str = ""
) -> Iterator[str]:
    """Replay the `runs`, and then each bug of the catalogue and `more_bugs`. One item may be `ignored`."""
    honest, agreed = {run: run.record(schedule) for run in runs}, 0
    for run, items in zip(honest, coq.replay(list(honest.values())), strict=True):
        if wrong := [item.detail for item in items if not item.ok and item.id != ignored]:
            raise Rejected(f"{schedule} on {run.name}: {wrong[0]}")
        agreed += items[0].data["agreed"]
    yield f"{schedule}: Coq agrees on all {agreed:,} requests or moves of {len(honest)} runs"

    mutants = [m for m in (*CATALOGUE, *more_bugs) if m.schedule == schedule and m.id not in HARMLESS]
    shortest_first = dict(sorted(honest.items(), key=lambda pair: len(pair[1].model_dump_json())))
    if missed := unnoticed(coq, mutants, shortest_first, ignored):
        raise Rejected(f"the tie does not notice {', '.join(mutant.id for mutant in missed)}")
    yield f"{schedule}: each of {len(mutants)} planted bugs breaks the tie"


def tied(items: Iterable[Item], ignored: str = "") -> bool:
    """Say whether a run is one of Coq's program. A cap or a false assumption is not the code's fault."""
    return all(item.ok for item in items if item.id not in ("ending", "assumptions", ignored))


def unnoticed(
    coq: Coq, mutants: list[Mutant], honest: Mapping[TieRun, Any], ignored: str = ""
) -> list[Mutant]:
    """List the mutants of which Coq accepts every run."""
    left, missed = {mutant: _changed_runs(mutant, honest) for mutant in mutants}, []
    while left:
        runs = {mutant: changed for mutant, rest in left.items() if (changed := next(rest, None))}
        missed += [mutant for mutant in left if mutant not in runs]
        verdicts = zip(runs, coq.replay(list(runs.values())), strict=True)
        left = {mutant: left[mutant] for mutant, items in verdicts if tied(items, ignored)}
    return missed


def _changed_runs(mutant: Mutant, honest: Mapping[TieRun, Any]) -> Iterator[Any]:
    for run, expected in honest.items():
        try:
            transcript = run.record(mutant.schedule, mutant)
        except Exception:  # a crash is not a catch: Coq never saw it
            continue
        if transcript != expected:
            yield transcript
