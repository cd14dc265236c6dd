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
from types import SimpleNamespace
from typing import Any, get_args, get_type_hints

from crosshair.condition_parser import ConditionExpr, Conditions, NoEnforce, default_counterexample
from crosshair.core import ConditionCheckable, SyntaxErrorCheckable, deep_realize
from crosshair.core_and_libs import MessageType, analyze_function
from crosshair.diff_behavior import diff_behavior
from crosshair.enforce import PostconditionFailed
from crosshair.fnutil import FunctionInfo
from crosshair.options import DEFAULT_OPTIONS, AnalysisKind, AnalysisOptionSet
from crosshair.statespace import context_statespace
from crosshair.util import IdKeyedDict

from lsvee_checked.errors import UsageError
from lsvee_checked.verification.symbolic.conditions import refuse_unread_lines, strict
from lsvee_checked.verification.symbolic.doubts import MISUNDERSTOOD, Doubts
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
    jobs = analyze_function(inspect.unwrap(function), _options(seconds))
    for job in jobs:
        if isinstance(job, SyntaxErrorCheckable):
            error = job.messages[0]
            raise UsageError(f"{error.filename!r}, line {error.line}: bad condition: {error.message}")
    return [job for job in jobs if isinstance(job, ConditionCheckable) and job.conditions.post[0].expr_source]


class _Paths:
    """Wraps a contract to learn what CrossHair does not report: how each path ended, and a call on it."""

    def __init__(self, function: Function) -> None:
        self.function, self.doubts = function, Doubts()
        self.calls: list[dict[str, Any]] = []
        self.tested = False
        """Whether some path reached the postcondition with a result that claims something."""

    def _noting(self, function: Function) -> Function:
        def noted(*arguments: object, **named: object) -> object:
            try:
                return NoEnforce(function)(*arguments, **named)  # type: ignore[no-untyped-call]
            except PostconditionFailed:
                self.doubts.reason = (
                    "it calls a function that breaks its own `post:`, and CrossHair skips those paths"
                )
                raise
            except MISUNDERSTOOD as error:
                self.doubts.reason = f"CrossHair skips the paths that raise {type(error).__name__}"
                raise

        return noted

    def watch(self, conditions: Conditions) -> Conditions:
        (post,) = conditions.post
        self.doubts.called(conditions.src_fn)

        def concluded(names: Mapping[str, Any]) -> bool:
            if not (post.evaluate and post.evaluate(names)):
                return False
            self.tested |= not (isinstance(names["_"], Check) and names["_"].vacuous)
            context_statespace().detach_path()
            given = {name: getattr(names["__old__"], name) for name in conditions.sig.parameters}
            self.calls.append(deep_realize(given))
            return True

        return replace(
            conditions,
            fn=self._noting(self.function),
            pre=[
                replace(pre, evaluate=pre.evaluate and self._noting(pre.evaluate)) for pre in conditions.pre
            ],
            post=[replace(post, evaluate=concluded)],
        )


def _replay(function: Function, conditions: Conditions, arguments: inspect.BoundArguments) -> Verdict:
    """Make one call in plain Python."""
    call, _ = default_counterexample(function.__name__, arguments, None, IdKeyedDict())
    names = {"__old__": SimpleNamespace(**copy.deepcopy(arguments.arguments)), **arguments.arguments}

    def true(condition: ConditionExpr) -> bool:
        return bool(condition.evaluate and condition.evaluate(names))

    try:
        if not all(map(true, conditions.pre)):
            return Verdict(Status.NOT_REPRODUCED, "the call does not meet `pre:` in plain Python", call=call)
        result = names["_"] = names["__return__"] = function(*arguments.args, **arguments.kwargs)
        if not true(conditions.post[0]):
            return Verdict(Status.REFUTED, _failure(result, conditions.post[0]), call=call)
    except Exception as error:
        return Verdict(Status.CRASHED, f"{type(error).__name__}: {error}", call=call)
    return Verdict(Status.CONFIRMED, call=call)


def _second_opinion(function: Function, conditions: Conditions, paths: _Paths) -> Verdict:
    """CrossHair confirmed every path. Plain Python must agree at one call from each."""
    for given in paths.calls:
        before = copy.deepcopy(given)
        verdict = _replay(function, conditions, inspect.BoundArguments(conditions.sig, given))
        if verdict.status is not Status.CONFIRMED:
            return verdict
        kinds = Counter(map(type, given.values()))
        for name, value in given.items():
            if isinstance(value, list | dict | set) and kinds[type(value)] > 1 and value != before[name]:
                paths.doubts.reason = f"it changes {name}, and CrossHair never passes one object twice"
    if paths.doubts.reason:
        return Verdict(Status.NOT_CONFIRMED, paths.doubts.reason)
    if not paths.tested:
        return Verdict(
            Status.UNMET, "every call raises or claims nothing, so `post:` was never put to a test"
        )
    return Verdict(Status.CONFIRMED)


def _variables(function: Function) -> dict[str, str]:
    """The plain data that one call could leave for the next."""
    plain = inspect.unwrap(function)
    names = {**plain.__globals__, **inspect.getclosurevars(plain).nonlocals, **vars(plain)}
    return {
        name: repr(value) if type(value) in (int, float, bool, str) else str(len(value))
        for name, value in names.items()
        if type(value) in (int, float, bool, str, list, dict, set) and not name.startswith("__")
    }


def _failure(result: object, post: ConditionExpr) -> str:
    if isinstance(result, Check) and not result.holds:
        measured, bound = (
            Fraction(side.top, side.bottom) if isinstance(side, Ratio) else side
            for side in (result.measured, result.bound)
        )
        return result.witness or f"{measured} {result.relation} {bound} is false"
    return f"`{post.expr_source}` is false"


def _explore(function: Function, job: ConditionCheckable) -> Verdict:
    found: list[tuple[inspect.BoundArguments, str]] = []
    seconds, names = job.options.per_condition_timeout, inspect.unwrap(function).__globals__

    def keep(arguments: inspect.BoundArguments, result: object, reprs: Any) -> tuple[str, str]:
        call, returned = default_counterexample(function.__name__, arguments, result, reprs)
        found.append((arguments, call))
        return call, returned

    conditions = replace(
        job.conditions,
        pre=[strict(condition, names, premise=True) for condition in job.conditions.pre],
        post=[strict(condition, names, premise=False) for condition in job.conditions.post],
        counterexample_description_maker=keep,
    )
    watched, before = _Paths(function), _variables(function)
    job.options.stats = counts = Counter[str]()
    job.conditions, doubts = watched.watch(conditions), watched.doubts
    with doubts.watching():
        message = max(job.analyze(), key=lambda message: message.state)
    if changed := [name for name, value in _variables(function).items() if before.get(name) != value]:
        doubts.reason = f"it changes {changed[0]}, so a call depends on the calls before it"
    paths, exhausted = counts["num_paths"], counts["exhaustion"] > 0
    match message.state:
        case MessageType.CONFIRMED:
            return _second_opinion(function, conditions, watched)._replace(paths=paths)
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
        arguments, call = found[-1]
        verdict = _replay(function, conditions, arguments)._replace(paths=paths, call=call)
        if verdict.status is Status.CONFIRMED:
            detail = "the call meets its contract in plain Python"
            return verdict._replace(status=Status.NOT_REPRODUCED, detail=detail)
        return verdict
    return Verdict(Status.CRASHED, message.message, paths)


def _resolve_named_tuples(owner: Any) -> None:
    """CrossHair reads a named tuple's fields from `__new__`, where postponed annotations are unresolved."""
    if hasattr(owner, "_fields"):
        owner.__new__.__annotations__ = get_type_hints(owner)
    annotated = hasattr(owner, "_fields") or inspect.isfunction(owner)
    for part in get_type_hints(owner).values() if annotated else get_args(owner):
        _resolve_named_tuples(part)


def check_contract(function: Function, seconds: float) -> Verdict:
    """Confirmed if every postcondition is; otherwise a refutation if there is one, or the first trouble."""
    if inspect.isgeneratorfunction(function):
        return Verdict(Status.REFUSED, "it yields, so a call runs none of its code; return a list")
    try:
        refuse_unread_lines(function)
        _resolve_named_tuples(inspect.unwrap(function))
        each = seconds / len(postconditions(function))
        verdicts = [_explore(function, job) for job in postconditions(function, each)]
    except UsageError as error:
        return Verdict(Status.REFUSED, str(error))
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
