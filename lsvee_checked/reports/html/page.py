"""Runs an algorithm while taking notes, and writes the page."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Unpack

from lsvee_checked.core.events import MOST_ELIMINATED, Trace
from lsvee_checked.environments.task import Task, counted
from lsvee_checked.files import replacing
from lsvee_checked.reports.html.chart import linear
from lsvee_checked.reports.html.diagram import draw_tree
from lsvee_checked.reports.html.paths import PathTree
from lsvee_checked.reports.html.render import render
from lsvee_checked.reports.html.rounds import Rounds, draw_certificate, draw_wealth
from lsvee_checked.reports.html.survivors import History, draw_chart
from lsvee_checked.reports.html.symbols import symbols
from lsvee_checked.runs.options import OptionArguments
from lsvee_checked.runs.result import Refuted, Result, Violation
from lsvee_checked.runs.session import Session, all_called
from lsvee_contracts.model import Problem
from lsvee_contracts.truth import Truth


class Notes:
    """What the page keeps of a run's calls. Its size does not grow with their number."""

    def __init__(self) -> None:
        self.tree, self.history, self.rounds = PathTree(), History(), Rounds()

    def add(self, call: Trace, episodes: int) -> None:
        self.tree.add(call, self.history.add(call, episodes))
        self.rounds.add(call)


def render_page(result: Result, task: Task, notes: Notes) -> str:
    regressors, played = task.regressors(), notes.rounds.kept
    truth = Truth(task.model) if task.model else None
    x = linear("episodes", 0, result.episodes) if played else linear("call", 0, notes.history.calls)
    return render(
        "page.html",
        result,
        task=task,
        names=regressors.names,
        product=regressors.product,
        f_star=truth.f_star if truth and regressors.product else None,
        MOST_ELIMINATED=MOST_ELIMINATED,
        diagram=draw_tree(notes.tree, task, result, truth),
        history=notes.history,
        rounds=notes.rounds,
        closing=played and draw_certificate(notes.rounds, result, x),
        bets=played and played[0].round.threshold and draw_wealth(notes.rounds, x),
        chart=draw_chart(notes.history, task.shape.N, x, by_episodes=bool(played)),
        symbols=symbols(result),
    )


def run_to_html(
    problem: Problem | Task,
    file: str | os.PathLike[str],
    *,
    on_call: Callable[[Trace], None] | None = None,
    transcript: str | os.PathLike[str] | None = None,
    **options: Unpack[OptionArguments],
) -> Result:
    """Like `run`, and writes the report to `file`.

    `Violation` and `Refuted` are raised after the page is written. Any other error leaves `file` as it was.
    """
    notes, violation = Notes(), None

    def note(call: Trace) -> None:
        notes.add(call, session.episodes)
        if on_call:
            on_call(call)

    with replacing(file) as scratch:
        try:
            session = Session(problem, on_call=note, transcript=transcript, **options)
            session.lsvee()
            result = all_called(session.result())
        except Violation as error:
            violation, result = error, error.result
        task = counted(problem) if isinstance(problem, Problem) else problem
        scratch.write_text(render_page(result, task, notes), encoding="utf-8")
    if violation:
        raise violation
    if result.refuted:
        raise Refuted(result)
    return result
