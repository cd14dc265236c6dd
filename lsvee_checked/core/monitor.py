"""Makes each call of a function under contract: runs it or its replacement, and has it judged."""

from __future__ import annotations

import inspect
import reprlib
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from lsvee_checked.core.call import ACTIVE, Call, Inputs, Unwatched
from lsvee_checked.core.contract import Contract, contract_of
from lsvee_checked.core.events import Drew, Entered, Event, Left, Listener, Sample
from lsvee_checked.core.judge import Judge, Sections
from lsvee_checked.core.scoreboard import Scoreboard
from lsvee_checked.errors import BudgetError, LsveeError, UsageError
from lsvee_checked.guard import Breach, guarding
from lsvee_checked.numerals import show
from lsvee_checked.truth.context import Context
from lsvee_contracts.claims.registry import Unknown
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.protocol import Stopped

_Function = Callable[..., Any]
_RUNNING: dict[Monitor, int] = {}
"""The monitors of the runs under way, each with its thread."""


class _Subroutine(NamedTuple):
    """How to make the calls of one contract. `sections` is None if they are not judged."""

    name: str
    names: tuple[str, ...] | None
    """Those of its arguments, from the `first` that is not `run`, if each can be given by position."""
    first: int
    body: _Function
    sections: Sections | None
    moments: Mapping[str, Callable[[Call, Inputs | None], None]]


class Monitor:
    """Without a `judge`, the contracts are off.

    `replacements` stand in for the `functions` of those names. Calls of the `free` ones are not watched.
    """

    def __init__(
        self,
        context: Context,
        judge: Judge | None,
        functions: Mapping[str, _Function],
        replacements: Mapping[str, _Function],
        free: frozenset[str] = frozenset(),
    ) -> None:
        self.context, self.judge, self._replacements, self._free = context, judge, replacements, free
        self.contracts = {name: contract_of(function) for name, function in functions.items()}
        self.uncalled = dict.fromkeys(replacements)
        self.listeners: list[Listener] = []
        self.call: Call | None = None
        """The call under way."""
        self.last: Call | None = None
        """The latest that the user made."""
        self.kept: Survivors | None = None
        """The latest survivors that a call returned, even one that broke a claim."""
        self._remembers = bool(judge and any(claim.plain for claim in judge.board.claims.values()))
        self._subroutines: dict[Contract, _Subroutine] = {}
        self._count = 0
        self._replacing: str | None = None
        self._capped: Stopped | None = None

    @contextmanager
    def active(self) -> Iterator[None]:
        """Send here the calls of functions under contract that the block makes."""
        token, _RUNNING[self] = ACTIVE.set(self), threading.get_ident()
        try:
            yield
        finally:
            _RUNNING.pop(self, None)
            ACTIVE.reset(token)

    def called_directly(self, terms: Contract, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Take a call by the function's own name. A replacement that calls its original gets its body."""
        if self._replacing == terms.name and self._is_original(terms):
            return self._run(terms, None, *arguments, **keywords)
        if terms.call is not Call and arguments and hasattr(type(arguments[0]), terms.name):
            return getattr(arguments[0], terms.name)(*arguments[1:], **keywords)  # it checks the arguments
        return self.enforce(terms, arguments, keywords)

    def enforce(self, terms: Contract, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        name, names, first, body, sections, moments = self._subroutines.get(terms) or self._admit(terms)
        if name in self._free:
            return body(*arguments, **keywords)
        given = arguments[first:]
        if keywords or names is None or first + len(names) != len(arguments):
            bound = inspect.signature(terms.body).bind(*arguments, **keywords)
            bound.apply_defaults()
            body, arguments = partial(body, **bound.kwargs), bound.args
            bound.arguments.pop("run", None)
            names, given = tuple(bound.arguments), tuple(bound.arguments.values())

        parent, judge = self.call, self.judge
        if judge and parent is None:
            judge.begin()
        elif judge and judge.failing:
            judge.go_on()
        kind = terms.call if judge else Unwatched
        call = kind(name, names, given, self.context, parent, self._count + 1, moments)
        call.begin()
        self.context.calls[name] += 1
        if parent is None:
            self.last = call
        else:
            parent.calling(call)
        self._count, self.call, error = call.number, call, None
        try:
            if self.listeners:
                self._tell(Entered(call))
            if judge and sections:
                result = self._judged(judge, call, sections, body, arguments)
            else:
                call.returned(result := body(*arguments))
        except BaseException as raised:
            # After a violation, that is the likely cause of an error.
            error = Breach() if judge and judge.failing and isinstance(raised, Exception) else raised
            if error is raised:
                raise
            raise error from None
        finally:
            self.call = parent
            if self.listeners:
                self._tell(Left(call, error))
        if self._remembers:
            call.remember()
        if parent is not None:
            parent.called(call)
        return result

    def _judged(
        self, judge: Judge, call: Call, sections: Sections, body: _Function, arguments: tuple[Any, ...]
    ) -> Any:
        judge.evaluate(sections.requires, call, call.on_entry())
        if call.violated:
            judge.stop()
        try:
            result = body(*arguments)
        except Stopped as stop:
            if stop is not self._capped and not (call.name == stop.subroutine and call.at_cap()):
                raise UsageError(f"{call.name} raised Stopped, though no loop had reached its cap") from None
            self._capped = stop
            call.stopped(stop)
            call.finishing()
            if type(call) is Call:
                judge.skip(sections.ensures.claims, call, Unknown.CUT_SHORT)
            else:
                judge.evaluate(sections.ensures, call, None)
            judge.skip(sections.conjectures.claims, call, Unknown.CUT_SHORT)
            if call.violated:
                judge.stop()
            raise
        except BudgetError:
            raise
        except Exception:  # whoever called may catch it and go on
            owed = (*sections.ensures.claims, *sections.conjectures.claims)
            judge.skip(() if judge.failing else owed, call, f"a call of {call.name} raised an error")
            raise
        if judge.failing:
            judge.go_on()
        call.returned(result)
        call.finished = True
        judge.conclude(sections, call)
        if call.sound and call.kept is not call.given:
            self.kept = call.kept.F
        if call.violated:
            judge.stop()
        return result

    def _run(
        self, terms: Contract, replacement: _Function | None, /, *arguments: Any, **keywords: Any
    ) -> Any:
        outer, self._replacing = self._replacing, terms.name if replacement else None
        try:
            if replacement is None:
                return terms.body(*arguments, **keywords)
            self.uncalled.pop(terms.name, None)
            with guarding(what := f"the replacement for {terms.name}"):
                returned = replacement(*arguments, **keywords)
                try:
                    return terms.returns.read(returned, *arguments[1:]) if terms.returns else returned
                except LsveeError:
                    raise
                except (TypeError, ValueError, ArithmeticError) as error:
                    words = terms.returns and terms.returns.words
                    raise UsageError(
                        f"{what} must return {words}, and returned {reprlib.repr(returned)}: {error}"
                    ) from error
        finally:
            self._replacing = outer

    def _is_original(self, terms: Contract) -> bool:
        """Code is compared, since a file that is both loaded and imported makes two copies of a function."""
        return (
            terms.name in self.contracts and self.contracts[terms.name].body.__code__ == terms.body.__code__
        )

    def _admit(self, terms: Contract) -> _Subroutine:
        judge, parameters = self.judge, inspect.signature(terms.body).parameters
        sections = judge.sections(terms) if judge else None
        self._remembers |= bool(judge and any(claim.plain for claim in terms.claims))
        during = sections.during if sections else {}
        moments = {moment: partial(judge.evaluate, section) for moment, section in during.items() if judge}
        positional = all(p.kind is p.POSITIONAL_OR_KEYWORD for p in parameters.values())
        replacement = self._replacements.get(terms.name) if self._is_original(terms) else None
        body = partial(self._run, terms, replacement) if self._replacements else terms.body
        first = int(next(iter(parameters), None) == "run")
        names = tuple(parameters)[first:]
        by_position = names if positional and "run" not in names else None
        self._subroutines[terms] = _Subroutine(terms.name, by_position, first, body, sections, moments)
        return self._subroutines[terms]

    def drew(self, sample: Sample) -> None:
        if self.call:
            self.call.drew(sample)
        if self.listeners:
            self._tell(Drew(self.call, sample))
        if self.judge and self.judge.failing:
            self.judge.go_on()

    def _tell(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)


def outside_a_run(terms: Contract, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """Enforce a contract where there is no problem and no result, so that any false claim raises."""
    running = dict(_RUNNING)
    for owner in running if threading.get_ident() not in running.values() else ():
        if owner.judge and terms in owner.contracts.values():
            why = f"{terms.name} was called from another thread, and a run checks only its own"
            owner.judge.skip([c for c in terms.claims if not c.of_model], None, why)
            raise UsageError(why)
    board = Scoreboard(terms.claims, blind=True)
    monitor = Monitor(Context.of_no_problem(), Judge(board, strict=True), {}, {})
    try:
        with monitor.active():
            return monitor.enforce(terms, arguments, keywords)
    except Breach:
        failure = next(iter(board.failures.values()))
        check = failure.check
        why = check.witness or f"it needs {show(check.measured)} {check.relation} {show(check.bound)}"
        raise LsveeError(f"{failure.claim} is false in {failure.site.subroutine}: {why}") from None
