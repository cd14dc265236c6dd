"""Writing down a run as it goes, for a transcript. The learner's draws and decisions do not change."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from lsvee_checked.environments.task import Task
from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.files import check_outputs
from lsvee_checked.guard import Breach
from lsvee_checked.learner import Subroutine
from lsvee_checked.runs.certificates import Status
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.transcript import (
    Transcript,
    describe,
    numbers_of,
    rounded_up,
    save_transcript,
)
from lsvee_checked.runs.transcript_parts import MAX_NUMBERS, MAX_REGRESSORS
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import (
    Environment,
    Observation,
    ObservationCounts,
    Path,
    Policy,
    Rollouts,
    Stopped,
    TransitionCounts,
)
from lsvee_contracts.schedules.adaptive import Adaptive
from lsvee_contracts.schedules.base import Schedule, Testing, Training

SCHEDULES = ("paper", "tight", "adaptive")
"""Those whose learner has a Coq program to be replayed through."""

_ENTRIES = ("lsvee", "certified_search")
_POSITION_OF_F = {
    **dict.fromkeys((*_ENTRIES, "explore_on_demand", "certify"), 0),
    **dict.fromkeys(("dfs_learn", "consensus", "td_elim"), 1),
}


class Recorder:
    """Stands between the learner and its environment, and around each subroutine to see the survivors.

    It writes `file` when the whole algorithm returns, stops at a cap, or breaks a claim.
    """

    def __init__(
        self,
        file: str | os.PathLike[str],
        task: Task,
        options: Options,
        assumptions: Mapping[str, Status],
        schedule: Schedule,
        environment: Environment,
    ) -> None:
        if options.schedule not in SCHEDULES:
            raise UsageError(f"a transcript needs one of the schedules {', '.join(SCHEDULES)}")
        if isinstance(schedule, Adaptive) and options.sample_scale != 1:
            raise UsageError("Coq's adaptive loop has no sample-scale, so such a run has no transcript")
        if task.shape.N > MAX_REGRESSORS:
            raise UsageError(f"a transcript lists every regressor, and allows {MAX_REGRESSORS:,} of them")
        check_outputs(file)
        self._file, self._task, self._environment = file, task, environment
        self._head = {
            "problem": task.name,
            "shape": task.shape._asdict(),
            "schedule": options.schedule,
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

    def watching(self, subroutines: Mapping[str, Subroutine]) -> dict[str, Subroutine]:
        return {
            name: self._watch(name, routine) if name in _POSITION_OF_F else routine
            for name, routine in subroutines.items()
        }

    def _watch(self, name: str, routine: Subroutine) -> Subroutine:
        def nested(run: Any, *arguments: Any) -> Any:
            self._survivors = arguments[_POSITION_OF_F[name]]
            if "lsvee" not in self._open:
                self._note_step(arguments[-1])
            self._open.append(name)
            try:
                returned = routine(run, *arguments)
            finally:
                self._open.pop()
            if name in ("dfs_learn", "td_elim"):
                self._survivors = returned[0]
            return returned

        def whole(run: Any, *arguments: Any) -> Any:
            if self._open:
                return nested(run, *arguments)
            self._begin()
            try:
                returned = nested(run, *arguments)
            except Stopped as stop:
                self._save({"regressor": None, "survivors": list(map(int, stop.survivors))})
                raise
            except Breach:
                self._save(None)
                raise
            self._save({"regressor": int(returned[0]), "survivors": list(map(int, returned[1]))})
            return returned

        return whole if name in _ENTRIES else nested

    def observe(self, path: Path, n: int) -> ObservationCounts:
        sample = self._environment.observe(path, n)
        cells = [(self._position(x), int(count)) for x, count in sample.items() if count]
        self._note("observe", n, 2 * len(cells), path=list(map(int, path)), sample=cells)
        return sample

    def explore(self, path: Path, n: int, weights: Sequence[int]) -> TransitionCounts:
        sample = self._environment.explore(path, n, weights)
        cells = [(self._position(x), int(a), r, int(count)) for (x, a, r), count in sample.items() if count]
        uniform = len(weights) == self._task.shape.K and len(set(weights)) == 1
        self._note("explore", n, 4 * len(cells), path=list(map(int, path)), uniform=uniform, sample=cells)
        return sample

    def rollout(self, policy: Policy, n: int, keep: int) -> Rollouts:
        f = int(policy.regressor)

        def act(x: Observation) -> int:
            action = policy.act(x)
            self._choices.add((f, self._position(x), int(action)))
            return action

        self._grow(min(keep, n) * self._task.shape.H)
        episodes = self._environment.rollout(policy._replace(act=act), n, keep)
        paths = [list(map(int, path)) for path in episodes.paths()]
        self._note("rollout", n, 1, regressor=f, keep=int(keep), total=episodes.total, paths=paths)
        return episodes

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
        try:
            transcript = Transcript.model_validate(
                {
                    **self._head,
                    "steps": steps,
                    "rows": [[table[f] for f in range(N)] for table in tables],
                    "choices": sorted(self._choices),
                    "survivor_sets": list(self._survivor_sets),
                    "requests": self._requests,
                    "ending": ending,
                }
            )
        except ValidationError as error:
            raise UsageError(f"this run has no transcript: {describe(error)}") from None
        save_transcript(transcript, self._file)
