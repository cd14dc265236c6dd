"""Pauses a run after each call. The run has a stack of its own, a greenlet, and no thread."""

from __future__ import annotations

import atexit
from collections import defaultdict
from collections.abc import Callable, Generator
from contextlib import suppress

from greenlet import getcurrent, greenlet

from lsvee_checked.core.events import Event, Judged, Left, Listener
from lsvee_checked.core.scoreboard import Tally
from lsvee_checked.runs.naming import Names
from lsvee_checked.runs.steps import Step
from lsvee_contracts.claims.registry import Kind


class _Abandoned(KeyboardInterrupt):
    """Unwinds a paused run that nobody will resume, as Ctrl-C would."""


def stepping(
    work: Callable[[], object], audiences: list[list[Listener]], names: Names
) -> Generator[Step, None, None]:
    """Do the `work` only as far as steps are asked for. Closing or dropping the generator ends it.

    For that long it is one of each list of listeners in `audiences`.
    """
    verdicts: defaultdict[int, dict[str, Tally]] = defaultdict(dict)
    abandoned = False

    def hear(event: Event) -> None:
        if abandoned:
            raise _Abandoned
        if type(event) is Judged and event.call:
            _count(verdicts[event.call.number].setdefault(event.claim.id, Tally()), event)
        elif type(event) is Left and not isinstance(event.error, KeyboardInterrupt):
            ending = "" if event.call.finished else f"none: {str(event.error) or 'a claim stopped the run'}"
            reader = getcurrent().parent
            assert reader is not None
            reader.switch(Step(event.call, names, verdicts.pop(event.call.number, {}), ending))

    def abandon() -> None:
        nonlocal abandoned
        if not abandoned and run:
            abandoned = True
            run.parent = getcurrent()  # the collector may get here inside another run
            with suppress(_Abandoned):
                run.throw(_Abandoned)

    run = greenlet(work)
    atexit.register(abandon)  # later than that, a greenlet can no longer be unwound
    for listeners in audiences:
        listeners.append(hear)
    try:
        step = run.switch()
        while not run.dead:
            yield step
            run.parent = getcurrent()
            step = run.switch()
    finally:
        atexit.unregister(abandon)
        abandon()
        for listeners in audiences:
            listeners.remove(hear)


def _count(tally: Tally, event: Judged) -> None:
    """Keep as `closest` the first false check, or else the one nearest to its bound."""
    tally.count(event.verdict)  # type: ignore[arg-type]
    check, closest = event.check, tally.closest
    if check is None or (closest is not None and not closest.holds):
        return
    if closest is None or not check.holds or (check.share or 0) > (tally.share or 0):
        tally.closest, tally.share = check, None if event.claim.kind is Kind.PSEUDOCODE else check.share
