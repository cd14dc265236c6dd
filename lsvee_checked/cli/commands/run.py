from __future__ import annotations

from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import print_json
from lsvee_checked.cli.run_flags import RunFlags, with_run_flags
from lsvee_checked.core.events import Trace
from lsvee_checked.errors import BudgetError
from lsvee_checked.files import check_kind, check_outputs, replacing
from lsvee_checked.reports import text
from lsvee_checked.reports.html import run_to_html
from lsvee_checked.reports.run import say_result
from lsvee_checked.reports.terminal import progress, say
from lsvee_checked.reports.trace import trace_to
from lsvee_checked.runs.result import Refuted, Violation
from lsvee_checked.runs.session import run


@with_run_flags
def command(
    problem: options.ProblemName,
    flags: RunFlags,
    as_json: options.Json = False,
    claims: Annotated[
        bool, typer.Option("--claims", help="Print every false claim, and the verdicts on each claim.")
    ] = False,
    trace: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one JSON line for each call.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a report: one page that works offline.")
    ] = None,
    transcript: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every request and answer, for `lsvee coq`.")
    ] = None,
    save_policy: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the policy, for `load_policy` in Python.")
    ] = None,
) -> None:
    """Run an algorithm on a problem, and check every claim against the truth."""
    check_outputs(trace, html, transcript, save_policy, inputs=[problem])
    for path, kind in ((trace, "a trace"), (html, "a page"), (transcript, "a transcript")):
        check_kind(path, kind)
    check_kind(save_policy, "a policy")
    keywords = flags.keywords()
    start = partial(run_to_html, file=html) if html else run
    violation = None
    with progress() as meter, ExitStack() as stack:
        task, write, calls = flags.recipe(problem).task(), None, count(1)
        if trace:
            file = stack.enter_context(stack.enter_context(replacing(trace)).open("w", encoding="utf-8"))
            write = trace_to(file, task)

        def on_call(call: Trace) -> None:
            if (n := next(calls)) < 1000 or n % 100 == 0:
                meter.update(f"{n:,} calls, {text.size(call.regressors)} regressors left")
            if write:
                write(call)

        try:
            result = start(task, on_call=on_call, transcript=transcript, **keywords)
        except (Violation, Refuted) as error:
            violation, result = error, error.result
        except BaseException:
            if html and html.is_file():
                say(f"No page was written, so {html} is from an earlier run.", stderr=True)
            raise
    if as_json:
        print_json(result.to_dict())
        for caveat in text.caveats(result):
            say(caveat, stderr=True)
    else:
        say_result(result, claims)
    if save_policy and result.policy:
        result.policy.save(save_policy)
    if violation:
        raise violation
    if result.gap_open:
        raise typer.Exit(BudgetError.exit_code)
