from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import print_json
from lsvee_checked.cli.run_flags import RunFlags, with_run_flags
from lsvee_checked.core.events import Trace
from lsvee_checked.environments.catalogue import with_horizon
from lsvee_checked.errors import BudgetError
from lsvee_checked.experiments.families import task_named
from lsvee_checked.files import check_kind, check_outputs, replacing
from lsvee_checked.reports import text
from lsvee_checked.reports.html import run_to_html
from lsvee_checked.reports.run import say_result
from lsvee_checked.reports.terminal import Meter, progress, say
from lsvee_checked.reports.trace import trace_to
from lsvee_checked.runs.result import Refuted, Violation
from lsvee_checked.runs.session import run


def _counter(meter: Meter) -> Callable[[Trace], None]:
    calls = 0

    def count(call: Trace) -> None:
        nonlocal calls
        calls += 1
        if calls < 1000 or calls % 100 == 0:
            meter.update(f"{calls:,} calls, {text.size(call.regressors)} regressors left")

    return count


@with_run_flags
def command(
    problem: options.ProblemName,
    flags: RunFlags,
    horizon: options.Horizon = None,
    discount: options.Discount = None,
    stepped: options.Stepped = False,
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
    with ExitStack() as stack:
        listeners = [_counter(stack.enter_context(progress()))]
        task = task_named(with_horizon(problem, horizon, discount), stepped)
        if trace:
            file = stack.enter_context(stack.enter_context(replacing(trace)).open("w", encoding="utf-8"))
            listeners.append(trace_to(file, task))

        def on_call(call: Trace) -> None:
            for listener in listeners:
                listener(call)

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
