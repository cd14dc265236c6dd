"""Writing down a run as it goes, for a transcript. The learner's draws and decisions do not change."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from lsvee_checked.core.call import Call
from lsvee_checked.core.events import Drew, Entered, Event, Left, Sample
from lsvee_checked.environments.task import Task
from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.files import check_outputs
from lsvee_checked.guard import Breach
from lsvee_checked.learner.context import schedule_for
from lsvee_checked.learner.transcripts.lsvee import (
    Transcript,
    numbers_of,
    rounded_up,
    save_transcript,
)
from lsvee_checked.learner.transcripts.parts import MAX_NUMBERS, MAX_REGRESSORS
from lsvee_checked.settings import Settings
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import (
    Observation,
    Stopped,
)
from lsvee_contracts.schedules.adaptive import Adaptive
from lsvee_contracts.schedules.base import Testing, Training

_ENTRIES = ("lsvee", "certified_search")


class Recorder:
    """A listener that writes `file` when the whole algorithm returns, stops at a cap, or breaks a claim."""

    def __init__(
        self,
        name: str,
        file: str | os.PathLike[str],
        task: Task,
        options: Settings,
        assumptions: Mapping[str, str],
    ) -> None:
        schedule = schedule_for(name, task.shape, options)
        if isinstance(schedule, Adaptive) and options.sample_scale != 1:
            raise UsageError("Coq's adaptive loop has no sample-scale, so such a run has no transcript")
        if task.shape.N > MAX_REGRESSORS:
            raise UsageError(f"a transcript lists every regressor, and allows {MAX_REGRESSORS:,} of them")
        check_outputs(file)
        self._file, self._task = file, task
        self._head = {
            "problem": task.name,
            "shape": task.shape._asdict(),
            "schedule": schedule.name,
            "epsilon": options.epsilon,
            "delta": options.delta,
            "assumptions": assumptions,
            "numbers": numbers_of(schedule, options.epsilon, options.delta),
        }
        self._adaptive: dict[str, object] | None = None
        if isinstance(schedule, Adaptive):
            budget = schedule.certificate_budget(options.epsilon, options.delta)
            self._adaptive = {"first_size": schedule.first_size, "certificate_budget": budget}
        self._open: list[str] = []
        self._begin()

    def _begin(self) -> None:
        self._observations: dict[Observation, int] = {}
        self._survivor_sets: dict[tuple[int, ...], int] = {}
        self._choices: set[tuple[int, int, int]] = set()
        self._requests: list[dict[str, Any]] = []
        self._survivors: Iterable[int] = ()
        self._radii: dict[tuple[Q, int, Q], None] = {}
        self._margins: dict[tuple[Q, int, Q, Q], None] = {}
        self._size = 0

    def __call__(self, event: Event) -> None:
        match event:
            case Entered(call):
                self._entered(call)
            case Drew(_, sample):
                self._drew(sample)
            case Left(call, error):
                self._left(call, error)

    def _entered(self, call: Call) -> None:
        if call.alone:
            self._begin()
        self._survivors = call.arguments.get("F", self._survivors)
        if "lsvee" not in self._open:
            self._note_step(call.arguments.get("testing") or call.arguments.get("training"))
        self._open.append(call.name)

    def _left(self, call: Call, error: BaseException | None) -> None:
        self._open.pop()
        if not call.alone or call.name not in _ENTRIES:
            self._survivors = getattr(call.result, "survivors", self._survivors)
        elif error is None:
            f, F = call.result
            self._save({"regressor": int(f), "survivors": list(map(int, F))})
        elif isinstance(error, Stopped):
            self._save({"regressor": None, "survivors": list(map(int, error.survivors))})
        elif isinstance(error, Breach):
            self._save(None)

    def _drew(self, sample: Sample) -> None:
        n, path, counts = sample.n, list(map(int, sample.path)), sample.counts.items()
        if sample.kind == "observe":
            seen = [(self._position(x), int(count)) for x, count in counts]
            self._note("observe", n, 2 * len(seen), path=path, sample=seen)
        elif sample.kind == "explore":
            cells = [(self._position(x), int(a), r, int(count)) for (x, a, r), count in counts]
            self._note(
                "explore", n, 4 * len(cells), path=path, uniform=len(set(sample.weights)) == 1, sample=cells
            )
        elif sample.kind == "rollout":
            f = sample.regressor or 0
            self._choices.update((f, self._position(x), int(a)) for x, a in sample.actions.items())
            self._grow(min(sample.keep, n) * self._task.shape.H)
            paths = [list(map(int, taken)) for taken in sample.paths()]
            self._note("rollout", n, 1, regressor=f, keep=int(sample.keep), total=sample.total, paths=paths)
        else:
            raise UsageError(f"Coq's LSVEE draws no {sample.kind}, so this run has no transcript")

    def _position(self, x: Observation) -> int:
        if x not in self._observations:
            self._grow(self._task.shape.N * self._task.shape.K)
        return self._observations.setdefault(x, len(self._observations))

    def _note(self, kind: str, n: int, size: int, **request: Any) -> None:
        self._grow(size)
        F = self._survivor_sets.setdefault(tuple(map(int, self._survivors)), len(self._survivor_sets))
        self._requests.append({"kind": kind, "survivors": F, "n": int(n), **request})

    def _note_step(self, parameters: Any) -> None:
        """The adaptive loop picks its parameters as it goes, so they are read off its calls."""
        if isinstance(parameters, Testing | Training):
            phi: Any = parameters.phi
            step = parameters.delta, int(parameters.n), rounded_up(phi)
            if isinstance(parameters, Testing):
                self._radii[step] = None
            else:
                margin: Any = parameters.margin
                self._margins[*step, rounded_up(margin)] = None

    def _grow(self, numbers: int) -> None:
        self._size += numbers
        if self._size > MAX_NUMBERS:
            raise BudgetError(
                f"the transcript would hold more than {MAX_NUMBERS:,} numbers. "
                "Try a smaller problem, a larger --epsilon or --schedule tight"
            )

    def _save(self, ending: dict[str, Any] | None) -> None:
        predict, N = self._task.regressors().predict, self._task.shape.N
        tables = map(predict, self._observations)
        steps = self._adaptive and {**self._adaptive, "radii": [*self._radii], "margins": [*self._margins]}
        document = {
            **self._head,
            "steps": steps,
            "rows": [[table[f] for f in range(N)] for table in tables],
            "choices": sorted(self._choices),
            "survivor_sets": list(self._survivor_sets),
            "requests": self._requests,
            "ending": ending,
        }
        save_transcript(Transcript, document, self._file)
