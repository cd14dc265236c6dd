from __future__ import annotations

from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import FORMAT, print_json
from lsvee_checked.environments.limits import MAX_HORIZON
from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import show
from lsvee_checked.reports import text
from lsvee_checked.reports.terminal import say_facts
from lsvee_checked.runs.options import Options
from lsvee_contracts.protocol import Shape

_MOST = 10**18


def command(
    H: Annotated[int, typer.Option("-H", "--horizon", min=1, max=MAX_HORIZON, help="Levels.")],
    K: Annotated[int, typer.Option("-K", "--actions", min=1, max=_MOST, help="Actions.")],
    M: Annotated[int, typer.Option("-M", "--states", min=1, max=_MOST, help="Hidden states a level.")],
    N: Annotated[int, typer.Option("-N", "--regressors", min=1, help="Regressors.")],
    epsilon: options.Epsilon = "0.1",
    delta: options.Delta = "0.1",
    schedule: options.ScheduleName = "paper",
    as_json: options.Json = False,
) -> None:
    """Print a schedule's sample sizes and episode bounds, without running."""
    chosen = Options.read({"epsilon": epsilon, "delta": delta, "schedule": schedule})
    shape = Shape(H, K, M, N)
    if N > 10**4000:
        raise UsageError("N is past the limit of 10^4000")
    if chosen.algorithm.budget is None:
        raise UsageError(f"{chosen.schedule} has no figures that are known before a run")
    figures = chosen.algorithm.budget(shape, chosen)
    if as_json:
        head = {"format": FORMAT, "schedule": schedule, "shape": shape._asdict()}
        shown = {name: v if isinstance(v, int) else show(v) for name, (_, v) in figures.items()}
        print_json({**head, "epsilon": str(chosen.epsilon), "delta": str(chosen.delta), **shown})
    else:
        say_facts(
            [
                ("schedule", f"{schedule}, {text.sizes(shape)}, ε = {chosen.epsilon}, δ = {chosen.delta}"),
                *(
                    (meaning, text.count(v) if isinstance(v, int) else show(v))
                    for meaning, v in figures.values()
                ),
            ]
        )
