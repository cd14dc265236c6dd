"""What a run's options ask to have checked: the assumptions first, and then each call."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from lsvee_checked.core.judge import Judge
from lsvee_checked.core.scoreboard import Scoreboard
from lsvee_checked.environments.task import Task, counted
from lsvee_checked.errors import AssumptionError
from lsvee_checked.runs.algorithms import advice
from lsvee_checked.runs.options import Options
from lsvee_checked.settings import Status
from lsvee_checked.truth.context import Context
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Check, Claim, Kind, Unknown
from lsvee_contracts.model import Problem
from lsvee_contracts.truth import Truth


def context_for(task: Task, options: Options, truth: Truth | None) -> Context:
    """It gets regressors and formulas of its own."""
    rules = options.algorithm.rules(task.shape, options)
    return Context(task.shape, task.regressors(), truth, options, task.decoders, rules)


def broken_assumptions(options: Options, problem: Problem) -> Iterator[tuple[str, Check]]:
    """List the algorithm's assumptions that are false of a problem, by id."""
    context = context_for(counted(problem), options, Truth(problem))
    for claim, check in assumptions_of(options, context).items():
        if check is not None and not check.holds:
            yield claim.id, check


def assumptions_of(options: Options, context: Context) -> dict[Claim, Check | None]:
    """Judge the algorithm's assumptions about the problem. Without a model, each is None."""
    return {claim: _judged(claim, context) for claim in options.algorithm.assumptions(options)}


def _judged(claim: Claim, context: Context) -> Check | None:
    with suppress(Unknown):
        return claim.on(context) if context.truth and claim.on else None
    return None


def require(checks: Mapping[Claim, Check | None]) -> None:
    """Raise `AssumptionError`, with a witness for each, if any of the assumptions' `checks` failed."""
    broken = {claim: check for claim, check in checks.items() if check is not None and not check.holds}
    if broken:
        lines = [
            "the problem is outside the paper's model.",
            *(
                f"{c.id}: {c.statement} Here {check.witness or 'that is false'}."
                for c, check in broken.items()
            ),
            *advice({claim.id for claim in broken}),
            "--force runs it without the guarantee.",
        ]
        raise AssumptionError("\n".join(lines))


def statuses(checks: Mapping[Claim, Check | None], options: Options, context: Context) -> dict[str, Status]:
    """Give the status of each of an algorithm's assumptions, and of any other that the caller makes.

    `checks` has the model's verdicts on the former. A model overrules the caller.
    """
    verdicts = {claim.id: (claim.of_model, check) for claim, check in checks.items()}
    for name in options.assume:
        if all(claim.of_model != name for claim in checks):
            id = f"assumption.{name}"
            check = _judged(CLAIMS[id], context) if id in CLAIMS else None
            if check is not None and not check.holds and not options.force:
                raise AssumptionError(f"--assume {name} is false of this problem: {check.witness}")
            verdicts[id] = name, check

    def status(name: str, check: Check | None) -> Status:
        if check is not None:
            return "checked" if check.holds else "false"
        return "assumed" if name in options.assume else "unchecked"

    return {id: status(name, check) for id, (name, check) in verdicts.items()}


def judge_for(options: Options, blind: bool) -> Judge:
    """`theorems_only` leaves out the pseudocode, but still asks whether a sample pays for its δ by the
    algorithm's tail bound, unless the user has a good event of their own for that subroutine.
    """
    algorithm, own = options.algorithm, options.own_claims()
    with_own_event = {claim.subroutine for claim in own if claim.kind is Kind.EVENT}

    def waived(claim: Claim, subroutine: str) -> str | None:
        if claim.kind is not Kind.PSEUDOCODE:
            return None
        if claim.id in options.waive and subroutine in options.replace:
            return f"--waive leaves it out in your {subroutine}"
        if options.theorems_only and (claim.id not in algorithm.tail_bounds or subroutine in with_own_event):
            return "--theorems-only leaves it out; to leave out only some claims, waive those"
        return None

    board = Scoreboard(
        options.claims().values(), blind, algorithm.tail_bounds if options.theorems_only else ()
    )
    whole_run = [replace(claim, subroutine=algorithm.entry) for claim in algorithm.whole_run]
    return Judge(board, [*own, *whole_run], algorithm.left_out, waived, options.strict)
