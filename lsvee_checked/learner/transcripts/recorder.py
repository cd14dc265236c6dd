"""Writing down a run as it goes. The learner's draws and decisions do not change."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from lsvee_checked.core.algorithm import Algorithm
from lsvee_checked.core.call import Call
from lsvee_checked.core.events import Drew, Entered, Event, Left, Sample
from lsvee_checked.environments.task import Task
from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.files import MAX_FILE_BYTES, Name, check_outputs, replacing
from lsvee_checked.guard import Breach
from lsvee_checked.learner.transcripts.parts import MAX_NUMBERS, Head
from lsvee_checked.settings import Settings
from lsvee_contracts.protocol import Stopped


class Recorder(ABC):
    """A listener that writes `file` when a whole run returns, stops at a cap, or breaks a claim.

    Each algorithm has a subclass, which makes its own `kind` of transcript from the calls and the draws.
    """

    kind: type[Head]

    def __init__(
        self, file: Name, algorithm: Algorithm, task: Task, settings: Settings, assumptions: Mapping[str, str]
    ) -> None:
        check_outputs(file)
        self.algorithm, self.task, self.settings = algorithm, task, settings
        self._file, self._assumptions, self._in_a_run = file, assumptions, False

    @abstractmethod
    def begin(self, F: Any) -> None:
        """Start afresh for a run on F, or refuse it."""

    @abstractmethod
    def entered(self, call: Call) -> None: ...

    @abstractmethod
    def drew(self, sample: Sample) -> None: ...

    @abstractmethod
    def returned(self, call: Call) -> None: ...

    @abstractmethod
    def document(self, run: Call, error: Stopped | Breach | None) -> dict[str, Any]:
        """Give the keys of the transcript that are not those of `Head`."""

    def grow(self, numbers: int) -> None:
        self._size += numbers
        if self._size > MAX_NUMBERS:
            raise BudgetError(
                f"the transcript would hold more than {MAX_NUMBERS:,} numbers. "
                "Try a smaller problem or a larger --epsilon"
            )

    def __call__(self, event: Event) -> None:
        if isinstance(event, Entered) and event.call.alone:
            self._in_a_run, self._size = event.call.name == self.algorithm.entry, 0
            if self._in_a_run:
                self.begin(event.call.arguments["F"])
        match event if self._in_a_run else None:
            case Entered(call):
                self.entered(call)
            case Drew(_, sample):
                self.drew(sample)
            case Left(call, error):
                if error is None:
                    self.returned(call)
                if call.alone and isinstance(error, Stopped | Breach | None):
                    self._save(self.document(call, error))

    def _save(self, document: dict[str, Any]) -> None:
        head = {
            "problem": self.task.name,
            "epsilon": self.settings.epsilon,
            "delta": self.settings.delta,
            "assumptions": self._assumptions,
            "schedule": self.algorithm.name,
        }
        data = self.kind.read(head | document, "this run has no transcript").model_dump_json().encode()
        if len(data) >= MAX_FILE_BYTES:
            raise UsageError(f"the transcript is past the limit of {MAX_FILE_BYTES >> 20} MiB for a file")
        with replacing(self._file) as scratch:
            scratch.write_bytes(data + b"\n")
