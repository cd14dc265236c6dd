"""How a claim that is a plain function is asked: the read-only call that it gets, and what it may answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np

from lsvee_checked.core.call import ACTIVE, Call
from lsvee_checked.core.copies import copied
from lsvee_checked.core.dropped import watched, watching
from lsvee_checked.errors import UsageError
from lsvee_checked.guard import guarding, is_ours
from lsvee_contracts.claims.registry import VACUOUS, Check, Unknown, worst
from lsvee_contracts.classes.product import TooManyToList
from lsvee_contracts.exact import Q, Undecided
from lsvee_contracts.protocol import Stopped

Statement: TypeAlias = Callable[[Any], Any]


class Arguments:
    """A call's arguments by name, all but `run`."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        vars(self).update(values)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the call has no argument {name!r}; it has {', '.join(vars(self)) or 'none'}")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a call cannot be changed")

    def __repr__(self) -> str:
        return f"({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


class _PolicyValues(Mapping[int, Q]):
    def __init__(self, call: Call) -> None:
        self._F, self._value = call.kept.F, call.context.model.policy_value

    def __getitem__(self, f: int) -> Q:
        if f not in self._F:
            raise KeyError(f)
        return self._value(f)

    def __iter__(self) -> Iterator[int]:
        return iter(self._F)

    def __len__(self) -> int:
        return len(self._F)


class _Calls(Sequence["Facts"]):
    """Some of a run's finished calls, each wrapped when it is read."""

    def __init__(self, history: Sequence[Call], places: Sequence[int], lacked: list[Unknown]) -> None:
        self._history, self._places, self._lacked = history, places, lacked

    def __getitem__(self, i: Any) -> Any:
        if isinstance(i, slice):
            return _Calls(self._history, self._places[i], self._lacked)
        return Facts(self._history[self._places[i]], self._lacked)

    def __len__(self) -> int:
        return len(self._places)


def _result(call: Call) -> Any:
    if not call.finished:
        raise UsageError(f"a claim that {call.name} requires cannot read its result; list it under ensures")
    return copied(call.result, f"the result of {call.name}")


def _representatives(call: Call) -> tuple[int, ...]:
    F, level = call.kept.F, len(call.path or ())
    return tuple(F) if F.product is None else tuple(F.through(level, i) for i in F.nodes(level).tolist())


def _shown(call: Call, name: str) -> Any:
    value = getattr(call, name) if hasattr(type(call), name) or name in vars(call) else None
    if isinstance(value, list | dict):
        return tuple(value) if isinstance(value, list) else MappingProxyType(value)
    return value


_ATTRIBUTES = "name number H K M N call_delta episodes iterations regressor f_star v_star values risks"
_READERS: dict[str, Callable[[Any], Any]] = {
    "args": lambda call: Arguments(copied(call.arguments, f"the arguments of {call.name}")),
    "result": _result,
    "samples": lambda call: tuple(s._replace(counts=MappingProxyType(s.counts)) for s in call.samples),
    "truth": lambda call: call.context.model,
    "epsilon": lambda call: call.context.settings.epsilon,
    "delta": lambda call: call.context.settings.delta,
    "settings": lambda call: call.context.settings,
    "decoders": lambda call: call.context.decoders(),
    "path": lambda call: call.path or (),
    "F": lambda call: call.given.F,
    "predict": lambda call: call.context.regressors.predict,
    "survivors": lambda call: call.kept.F,
    "representatives": _representatives,
    "problem": lambda call: call.context.known.problem,
    "policy_values": _PolicyValues,
    "law": lambda call: MappingProxyType(call.here.law),
    "q_star": lambda call: MappingProxyType(dict(zip(call.here.support, call.here.q_star, strict=True))),
}


class Facts:
    """A call as a claim gets it: its arguments, samples and result, and the truth. It cannot be changed.

    Reading a truth that the run lacks leaves the claim unchecked. docs/reference.md has the attributes.
    """

    def __init__(self, call: Call, lacked: list[Unknown]) -> None:
        vars(self).update(_call=call, _lacked=lacked)

    def __getattr__(self, name: str) -> Any:
        call, lacked = vars(self)["_call"], vars(self)["_lacked"]
        try:
            if name in _READERS:
                value = _READERS[name](call)
            elif name in ("calls", "earlier"):
                value = _Calls(call.context.history, getattr(call, name), lacked)
            elif name in dir(self):
                value = _shown(call, name)
            else:
                raise AttributeError(f"a call has no {name!r}; it has {', '.join(dir(self))}")
        except Unknown as unknown:
            lacked.append(unknown)  # in case the claim catches it
            raise
        return vars(self).setdefault(name, value)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a call cannot be changed")

    def __dir__(self) -> list[str]:
        return [*_READERS, "calls", "earlier", *_ATTRIBUTES.split(), "bellman_errors", *self._call.shows]

    def __repr__(self) -> str:
        return f"<call {self.number}: {self.name}{self.args}>"


def ask(id: str, statement: Statement, call: Call) -> Check:
    """Evaluate a claim on a call. One that reads what the run lacks is unchecked, whatever it does next."""
    lacked: list[Unknown] = []
    try:
        check = answer_of(id, statement, Facts(call, lacked))
    except Exception:
        if not lacked:
            raise
    if lacked:
        raise lacked[0]
    return check


def answer_of(id: str, statement: Statement, subject: object) -> Check:
    """Run a claim's function outside the run, so that it can draw nothing, and read its answer."""
    token = ACTIVE.set(None)
    try:
        with guarding(id):
            if is_ours(statement.__module__):
                return as_check(statement(subject), id)
            with watching(id) as refuse_dropped:
                check = as_check(watched(statement)(subject), id)
                if check.holds and (unseen := refuse_dropped(check.vacuous)):
                    raise unseen
                return check
    except (Stopped, TooManyToList) as error:
        raise UsageError(f"{id}: {error}") from error
    except Undecided as error:
        raise UsageError(f"{id} {UNDECIDED}") from error
    finally:
        ACTIVE.reset(token)


UNDECIDED = (
    "compares two numbers that seem equal but are written differently, as log(4) and 2 * log(2) are. "
    "No precision can settle that: write both sides alike. For ⌈log₂ n⌉, take (n - 1).bit_length()"
)


def as_check(answer: object, id: str) -> Check:
    """Several checks must all hold. None, like no check at all, claims nothing."""
    if answer is None:
        return VACUOUS
    if isinstance(answer, bool | np.bool_):
        return Check(True) if answer else Check(False, witness="it returned False")
    if isinstance(answer, Check):
        answer.require_exact()
        if isinstance(answer.holds, bool | np.bool_):
            return answer._replace(holds=bool(answer.holds), vacuous=answer.vacuous and bool(answer.holds))
    elif isinstance(answer, Iterable) and not isinstance(answer, str | bytes | Mapping):
        checks = []
        for part in _parts(answer):
            checks.append(check := as_check(part, id))
            if not check.holds and isinstance(answer, Iterator):
                break  # so that nothing which it goes on to do can hide this
        return worst([check for check in checks if not check.vacuous] or [VACUOUS])
    raise UsageError(f"{id} must return at_most(…), True, False, None or a list of those, not {answer!r:.80}")


def _parts(answer: Iterable[object]) -> Iterator[object]:
    """What a generator returns counts as much as what it yields."""
    returned = yield from answer  # type: ignore[func-returns-value]
    yield returned
