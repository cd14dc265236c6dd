"""What a run's options ask to have checked: the assumptions first, and then each call."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from lsvee_checked.environments.task import Task
from lsvee_checked.errors import AssumptionError
from lsvee_checked.monitor.conjectures import Conjecture
from lsvee_checked.monitor.context import Context
from lsvee_checked.monitor.judge import Judge
from lsvee_checked.monitor.scoreboard import Scoreboard
from lsvee_checked.monitor.watch import Call, Monitor
from lsvee_checked.runs.options import Options
from lsvee_contracts.assumptions import bounded, close
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Check, Kind
from lsvee_contracts.protocol import Environment
from lsvee_contracts.truth import Truth

_PAYS = "delta.earned"


def assumptions_of(options: Options, truth: Truth | None) -> dict[str, Check | None]:
    """The algorithm's assumptions about the problem. Without a truth, each is None."""
    if zeta := options.misspecification:
        return {
            "assumption.bounded": bounded(truth) if truth else None,
            "assumption.close": close(truth, zeta) if truth else None,
        }
    return {id: CLAIMS[id].predicate(truth) if truth else None for id in options.algorithm.assumptions}


def require(checks: Mapping[str, Check | None]) -> None:
    """Raise `AssumptionError`, with a witness for each, if any of the assumptions' `checks` failed."""
    broken = {id: check for id, check in checks.items() if check is not None and not check.holds}
    if broken:
        lines = [
            "the problem is outside the paper's model.",
            *(f"{id}: {CLAIMS[id].statement} Here {check.witness}." for id, check in broken.items()),
            *_advice(set(broken)),
            "--force runs it without the guarantee.",
        ]
        raise AssumptionError("\n".join(lines))


def _advice(broken: set[str]) -> list[str]:
    if "assumption.bounded" in broken:
        return []
    if broken & {"assumption.reactive", "assumption.realizable"}:
        return ["--schedule betting --misspecification ZETA allows a class that is within ZETA of Q*."]
    return ["--schedule betting allows random moves and starts."] * ("assumption.deterministic" in broken)


def _own_claims(options: Options) -> list[Conjecture]:
    """List the user's claims. `lsvee` stands for a whole run, whatever the loop is called."""
    entry = options.algorithm.entry
    return [replace(c, subroutine=entry) if c.subroutine == "lsvee" else c for c in options.own_claims()]


def _waived(options: Options) -> set[tuple[str, str]]:
    """Pairs of a claim and a subroutine in which it goes unchecked.

    `theorems_only` leaves out the pseudocode, but still asks whether a sample pays for its δ by the paper's
    tail bound, unless the user has a good event of their own for that subroutine.
    """
    waived = {(id, name) for id in options.waive for name in options.replace}
    if options.theorems_only:
        listing = [id for id, claim in CLAIMS.items() if claim.kind is Kind.PSEUDOCODE and id != _PAYS]
        waived |= {(id, name) for id in listing for name in options.algorithm.subroutines}
        waived |= {(_PAYS, own.subroutine) for own in _own_claims(options) if own.share is not None}
    return waived


def monitor_for(
    task: Task,
    options: Options,
    truth: Truth | None,
    environment: Environment,
    on_call: Callable[[Call], None] | None,
) -> Monitor:
    """It gets regressors and formulas of its own."""
    rules, excusable = options.rules_for(task.shape), [_PAYS] * options.theorems_only
    context = Context(
        task.shape, rules, task.regressors(), truth, options.epsilon, options.delta, options.misspecification
    )
    board = Scoreboard(options.claims().values(), truth is None, excusable)
    judge = Judge(board, _own_claims(options), _waived(options), options.strict)
    return Monitor(context, judge, environment, on_call)
