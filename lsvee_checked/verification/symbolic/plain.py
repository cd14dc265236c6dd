"""What CrossHair's own commands see of a conjecture, and of CONSENSUS and TD-ELIM.

The arguments get registered types. To make them, CrossHair follows one symbolic path through the call and the
claim. The function then gets a real call that takes that path, and the real monitor's verdict on that call
is all that is ever reported. So no counterexample is false.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, wraps
from itertools import count
from random import Random
from typing import TYPE_CHECKING, Any, cast

from crosshair import IgnoreAttempt, NoTracing, SymbolicFactory, register_type
from crosshair.register_contract import register_contract
from crosshair.util import CrosshairUnsupported, UnexploredPath

from lsvee_checked.verification.reals.explorer import Impossible
from lsvee_checked.verification.symbolic.engine import CrossHairExplorer

if TYPE_CHECKING:
    from lsvee_checked.verification.symbolic.calls.deciding import Paths
    from lsvee_checked.verification.symbolic.calls.replaying import RealCall

_FIRST_SEARCHES = 8


class _Example:
    """A real call. It stands for a conjecture's `call`, or for a subroutine's `run`."""

    def __init__(self, real: RealCall, subject: object) -> None:
        self._real, self._subject = real, subject

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        with NoTracing():
            return getattr(self._subject, name)

    def __deepcopy__(self, memo: object) -> _Example:
        return self

    __ch_deep_realize__ = __deepcopy__

    def __repr__(self) -> str:
        with NoTracing():
            return f"<{self._real}>"


class _Violation(str):
    pass


class _Arguments(dict[str, Any]):
    """Those of one path."""

    def __init__(self, _: object) -> None:
        super().__init__()


class _Progress:
    """Once a path of the proof has failed it is `stuck`, and only searches are worth the time."""

    paths, stuck = 0, False

    def share_of_searches(self) -> float:
        self.paths += 1
        return 0.99 if self.stuck else 0.5 if self.paths < 4 * _FIRST_SEARCHES else 0.05


@cache
def _claims(function: Callable[..., Any]) -> list[Paths]:
    """Import late: the learner is itself being imported when its contracts are made."""
    from lsvee_checked.verification.symbolic.calls.deciding import Paths
    from lsvee_checked.verification.symbolic.calls.questions import questions_on

    return list(map(Paths, questions_on(function)))


def _real_call(claims: list[Paths], progress: _Progress) -> RealCall:
    """Follow one path, of a search or of the proof.

    A path of the proof that holds gives no call. So CrossHair confirms a claim only once every such path has
    ended, and one of the first searches has given a call that meets the premises.
    """
    explorer = CrossHairExplorer()
    space = explorer.space
    first = space.fork_parallel(false_probability=progress.share_of_searches())
    turns = range(_FIRST_SEARCHES) if first else count(_FIRST_SEARCHES)
    turn = next((turn for turn in turns if space.smt_fork(probability_true=1.0 if first else 0.1)), None)
    if turn is None:
        stuck, progress.stuck = progress.stuck, True  # unless this path ends well
        paths = explorer.choose("claim", lambda: claims)
        sizes = explorer.choose("sizes", lambda: list(paths.sizes))
        with suppress(Impossible):
            if explorer.follow(partial(paths.follow, sizes, paths.no_pins, False)).fails or paths.doubt():
                raise CrosshairUnsupported
        progress.stuck = stuck
        raise IgnoreAttempt
    if first:
        space._detach_path(None)  # so that this search is one path, which the proof need not wait for
    paths = claims[-1 - turn % len(claims)]
    try:
        path = paths.follow(*paths.search(turn + 1), first, CrossHairExplorer(Random(turn)))
    except UnexploredPath:
        raise IgnoreAttempt from None
    calls = list(paths.real_calls(path))
    if not calls:
        raise IgnoreAttempt
    return max(calls, key=lambda call: (bool(call.failure), call.met))


def _argument(function: Callable[..., Any], progress: _Progress, name: str, factory: SymbolicFactory) -> Any:
    if not (arguments := factory.space.extra(_Arguments)):
        try:
            real = _real_call(_claims(function), progress)
        except Impossible:
            raise IgnoreAttempt from None
        arguments.update(real.call.arguments)
        return _Example(real, real.facts if "claim" in vars(function) else real.learner())
    return arguments[name]


def _unbroken(__return__: object) -> bool:
    return not isinstance(__return__, _Violation)


def offered(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return the function with a contract that is registered with CrossHair."""

    @wraps(function)
    def judged(*arguments: Any, **keywords: Any) -> Any:
        if not (arguments and isinstance(arguments[0], _Example)):
            return function(*arguments, **keywords)
        with NoTracing():
            real = arguments[0]._real
            if not (real.failure or real.met):
                raise IgnoreAttempt
            return real.failure and _Violation(real.failure.detail)

    own = inspect.unwrap(function).__code__  # CrossHair reports at the place of the function's code
    moved = cast(Any, judged).__code__.replace(co_filename=own.co_filename, co_firstlineno=own.co_firstlineno)
    cast(Any, judged).__code__ = moved
    types = {name: type(name, (), {}) for name in inspect.signature(function).parameters}
    argument = partial(_argument, function, _Progress())
    for name, kind in types.items():
        register_type(kind, partial(argument, name))
    judged.__annotations__ = {**types, "return": object}
    register_contract(judged, post=_unbroken, skip_body=False)
    return judged
