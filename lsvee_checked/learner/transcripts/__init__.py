from __future__ import annotations

from typing import Any

from lsvee_checked.core.events import Listener


def record_checker(*arguments: Any) -> Listener:
    """Make a `CheckerRecorder`. Only a run with a transcript pays for importing it."""
    from lsvee_checked.learner.transcripts.checker_recorder import CheckerRecorder

    return CheckerRecorder(*arguments)
