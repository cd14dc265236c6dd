"""Runs LSVEE while taking notes, and writes the page."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Unpack

from lsvee_checked.core.events import MOST_ELIMINATED, Trace
from lsvee_checked.environments.task import Task
from lsvee_checked.files import replacing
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


def render_page(
    result: Result, task: Task, tree: PathTree, history: History, rounds: Rounds, f_star: int | None = None
) -> str:
    regressors = task.regressors()
    return render(
        "page.html",
        result,
        task=task,
        names=regressors.names,
        product=regressors.product,
        truth_factors=None
        if f_star is None or not regressors.product
        else regressors.product.factor_names(f_star),
        MOST_ELIMINATED=MOST_ELIMINATED,
        diagram=draw_tree(tree, task, result),
        history=history,
        rounds=rounds,
        bets=(draw_wealth(rounds), draw_certificate(rounds, result))
        if rounds.kept and rounds.kept[0].round.threshold
        else None,
        chart=draw_chart(history, task.shape.N),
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
    tree, history, rounds, violation = PathTree(), History(), Rounds(), None

    def note(call: Trace) -> None:
        tree.add(call)
        history.add(call)
        rounds.add(call)
        if on_call:
            on_call(call)

    with replacing(file) as scratch:
        session = Session(problem, on_call=note, transcript=transcript, **options)
        try:
            session.lsvee()
        except Violation as error:
            violation = error
        result = session.result() if violation else all_called(session.result())
        f_star = session.truth.f_star if session.truth else None
        scratch.write_text(render_page(result, session.task, tree, history, rounds, f_star), encoding="utf-8")
    if violation:
        raise violation
    if result.refuted:
        raise Refuted(result)
    return result
