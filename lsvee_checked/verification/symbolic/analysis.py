"""Ask CrossHair about one function, and check its answer before passing it on."""

from __future__ import annotations

import copy
import inspect
import math
from ast import literal_eval
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from types import GeneratorType, SimpleNamespace
from typing import Any

from crosshair.condition_parser import ConditionExpr, Conditions, NoEnforce, default_counterexample
from crosshair.core import ConditionCheckable, SyntaxErrorCheckable
from crosshair.core_and_libs import MessageType, analyze_function
from crosshair.diff_behavior import diff_behavior
from crosshair.enforce import PostconditionFailed
from crosshair.fnutil import FunctionInfo
from crosshair.options import DEFAULT_OPTIONS, AnalysisKind, AnalysisOptionSet
from crosshair.tracers import PushedModule, TracingModule

from lsvee_checked.errors import UsageError
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_checked.verification.symbolic.verdicts import Status, Verdict, out_of_time
from lsvee_contracts.claims.registry import Check

Function = Callable[..., Any]


def _options(seconds: float) -> AnalysisOptionSet:
    """The limit on a condition is CPU time. That on a path reaches z3 as wall time, so there is none."""
    return AnalysisOptionSet(
        analysis_kind=[AnalysisKind.PEP316], per_condition_timeout=seconds, per_path_timeout=math.inf
    )


def postconditions(function: Function, seconds: float = math.inf) -> list[ConditionCheckable]:
    """One job for each `post:` line."""
    jobs = analyze_function(function, _options(seconds))
    for job in jobs:
        if isinstance(job, SyntaxErrorCheckable):
            error = job.messages[0]
            raise UsageError(f"{error.filename!r}, line {error.line}: bad condition: {error.message}")
    return [job for job in jobs if isinstance(job, ConditionCheckable) and job.conditions.post[0].expr_source]


class _Doubts(TracingModule):  # type: ignore[no-untyped-call]
    """Notices the calls after which CrossHair is known to confirm false statements."""

    reason = ""

    def trace_call(self, frame: Any, fn: Function, binding_target: object) -> None:
        owner = fn if binding_target is None else binding_target
        home = getattr(fn, "__module__", None) or type(owner).__module__
        if home == "numpy" or home.startswith("numpy."):
            self.reason = "it calls numpy, whose integers overflow where CrossHair's do not"

    def watching(self, function: Function) -> Function:
        def watched(*arguments: object, **named: object) -> object:
            try:
                return NoEnforce(function)(*arguments, **named)  # type: ignore[no-untyped-call]
            except PostconditionFailed:
                self.reason = (
                    "it calls a function that breaks its own `post:`, and CrossHair skips those paths"
                )
                raise

        return watched


def _strict(condition: ConditionExpr) -> ConditionExpr:
    """Refuse the results that Python takes for true whatever they say."""

    def evaluate(bindings: Mapping[str, object]) -> bool:
        result: Any = condition.evaluate and condition.evaluate(bindings)
        if isinstance(result, Check | GeneratorType):
            raise TypeError(f"`{condition.expr_source}` is always true: use .holds on a Check, or all(...)")
        return result  # type: ignore[no-any-return]

    return replace(condition, evaluate=evaluate)


def _replay(conditions: Conditions, arguments: inspect.BoundArguments, call: str, paths: int) -> Verdict:
    """Run CrossHair's counterexample as plain Python."""
    names = {"__old__": SimpleNamespace(**copy.deepcopy(arguments.arguments)), **arguments.arguments}

    def true(condition: ConditionExpr) -> bool:
        return bool(condition.evaluate and condition.evaluate(names))

    try:
        if all(map(true, conditions.pre)):
            result = names["_"] = names["__return__"] = conditions.src_fn(*arguments.args, **arguments.kwargs)
            if not true(conditions.post[0]):
                return Verdict(Status.REFUTED, _failure(result, conditions.post[0]), paths, call)
    except Exception as error:
        return Verdict(Status.CRASHED, f"{type(error).__name__}: {error}", paths, call)
    return Verdict(Status.NOT_REPRODUCED, "the call meets its contract in plain Python", paths, call)


def _failure(result: object, post: ConditionExpr) -> str:
    if isinstance(result, Check) and not result.holds:
        measured, bound = (
            Fraction(side.top, side.bottom) if isinstance(side, Ratio) else side
            for side in (result.measured, result.bound)
        )
        return result.witness or f"{measured} {result.relation} {bound} is false"
    return f"`{post.expr_source}` is false"


def _explore(job: ConditionCheckable) -> Verdict:
    found: list[tuple[inspect.BoundArguments, str]] = []
    name, seconds = job.conditions.src_fn.__name__, job.options.per_condition_timeout

    def keep(arguments: inspect.BoundArguments, result: object, reprs: Any) -> tuple[str, str]:
        call, returned = default_counterexample(name, arguments, result, reprs)
        found.append((arguments, call))
        return call, returned

    job.options.stats = counts = Counter[str]()
    doubts = _Doubts()
    job.conditions = replace(
        job.conditions,
        fn=doubts.watching(job.conditions.fn),
        pre=[_strict(condition) for condition in job.conditions.pre],
        post=[_strict(condition) for condition in job.conditions.post],
        counterexample_description_maker=keep,
    )
    with PushedModule(doubts):
        message = max(job.analyze(), key=lambda message: message.state)
    paths, exhausted = counts["num_paths"], counts["exhaustion"] > 0
    match message.state:
        case MessageType.CONFIRMED if doubts.reason:
            return Verdict(Status.NOT_CONFIRMED, doubts.reason, paths)
        case MessageType.CONFIRMED:
            return Verdict(Status.CONFIRMED, paths=paths)
        case MessageType.CANNOT_CONFIRM if exhausted:
            detail = doubts.reason or "CrossHair could not follow some path; floats and C code do that"
            return Verdict(Status.NOT_CONFIRMED, detail, paths)
        case MessageType.CANNOT_CONFIRM:
            return out_of_time(seconds, paths)
        case MessageType.PRE_UNSAT if exhausted:
            return Verdict(Status.UNMET, f"line {message.line}: {message.message}", paths)
        case MessageType.PRE_UNSAT:
            return out_of_time(seconds, paths, Status.UNMET)
    if found:
        return _replay(job.conditions, *found[-1], paths)
    return Verdict(Status.CRASHED, message.message, paths)


def check_contract(function: Function, seconds: float) -> Verdict:
    """Confirmed if every postcondition is; otherwise a refutation if there is one, or the first trouble."""
    each = seconds / len(postconditions(function))
    verdicts = [_explore(job) for job in postconditions(function, each)]
    worst = max(verdicts, key=lambda v: (v.status is Status.REFUTED, v.status is not Status.CONFIRMED))
    return worst._replace(paths=sum(verdict.paths or 0 for verdict in verdicts))


def check_against(function: Function, reference: Function, seconds: float) -> Verdict:
    """Run diffbehavior. If it finds no difference, the equality in the contract must be confirmed too."""
    options = DEFAULT_OPTIONS.overlay(_options(seconds / 2))
    options.stats = counts = Counter[str]()
    differences = diff_behavior(FunctionInfo.from_fn(function), FunctionInfo.from_fn(reference), options)
    if isinstance(differences, str):
        return Verdict(Status.CRASHED, differences)
    if not differences:
        return check_contract(function, seconds / 2)
    shown = differences[0].args.values()
    arguments = [literal_eval(argument) for argument in shown]
    ours, theirs = function(*arguments), reference(*arguments)
    return Verdict(
        Status.REFUTED if ours != theirs else Status.NOT_REPRODUCED,
        f"diffbehavior: it returns {ours}, and the reference {theirs}",
        counts["num_paths"],
        f"{function.__name__}({', '.join(shown)})",
    )
