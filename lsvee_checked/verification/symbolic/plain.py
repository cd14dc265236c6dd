"""What CrossHair's own commands see of a conjecture, and of CONSENSUS and TD-ELIM.

The arguments get registered types. To make them, CrossHair follows one symbolic path through the call and the
claim. The function then gets a real call that takes that path, and the real monitor's verdict on that call
is all that is ever reported. So no counterexample is false.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cache, cached_property, partial, wraps
from itertools import count
from random import Random
from typing import TYPE_CHECKING, Any, cast

from crosshair import IgnoreAttempt, NoTracing, SymbolicFactory, register_type
from crosshair.register_contract import register_contract
from crosshair.util import CrosshairUnsupported

from lsvee_checked.core.facts import Facts
from lsvee_checked.errors import UsageError
from lsvee_checked.verification.reals.explorer import CannotFollow
from lsvee_checked.verification.reals.solving import is_impossible
from lsvee_checked.verification.symbolic.engine import CrossHairExplorer

if TYPE_CHECKING:
    from lsvee_checked.verification.symbolic.calls.paths import Paths, RealCall

_FIRST_SEARCHES = 30


class _Example:
    """It stands for a conjecture's `call`, or for a subroutine's `run`. `_failure` is the verdict on it."""

    def __init__(self, text: str, failure: str | None, read: Callable[[str], Any]) -> None:
        self._text, self._failure, self._read = text, failure, read

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        with NoTracing():
            return self._read(name)

    def __deepcopy__(self, memo: object) -> _Example:
        return self

    __ch_deep_realize__ = __deepcopy__

    def __repr__(self) -> str:
        return self._text


class _Analysis:
    """CrossHair's paths are of two kinds: those of the proof, and those of searches, which have no end.

    The proof begins once a search has given a call that meets the premises, and ends at a path that fails.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.searches, self.proving = function, 0, True
        self.witness: RealCall | None = None
        self.arguments: dict[str, Any] = {}
        self.searcher = cache(lambda turn: CrossHairExplorer(rng=Random(turn)))
        self.prover = cache(lambda paths, sizes: CrossHairExplorer())

    @cached_property
    def claims(self) -> list[Paths]:
        """Import late: the learner is itself being imported when its contracts are made."""
        from lsvee_checked.verification.symbolic.calls.paths import Paths
        from lsvee_checked.verification.symbolic.calls.questions import questions_on

        return list(map(Paths, questions_on(self.function)))

    def search(self, turn: int) -> RealCall:
        self.searches += 1
        paths, explorer = self.claims[-1 - turn % len(self.claims)], self.searcher(turn)
        path = explorer.follow(partial(paths.follow, *paths.search(turn), True, explorer))
        if not path or isinstance(path, CannotFollow) or not (calls := list(paths.real_calls(path))):
            raise IgnoreAttempt
        call = max(calls, key=lambda call: (bool(call.failure), call.met))
        self.witness = call if call.met else self.witness
        return call

    def prove(self) -> RealCall:
        (chooser := CrossHairExplorer()).begin()
        paths = chooser.choose("claim", lambda: self.claims)
        sizes = chooser.choose("sizes", lambda: paths.sizes)
        explorer = self.prover(paths, sizes)
        path = explorer.follow(partial(paths.follow, sizes, paths.nothing_fixed, False, explorer))
        if isinstance(path, CannotFollow) or paths.doubt():
            self.proving = False
        elif path and path.end == "false":
            self.proving = is_impossible(explorer)
        if not (self.proving and self.witness):
            raise CrosshairUnsupported
        return self.witness

    def first_argument(self, factory: SymbolicFactory) -> _Example:
        space, ready = factory.space, self.proving and self.witness and self.searches >= _FIRST_SEARCHES
        try:
            if space.fork_parallel(false_probability=0.1 if ready else 1.0):
                real = self.prove()
            else:
                real = self.search(next(turn for turn in count() if space.smt_fork(probability_true=0.1)))
        except UsageError as error:
            return _Example("…", str(error), partial(getattr, None))
        session = real.session()
        call: Any = session._monitor.last
        self.arguments = call.arguments
        drawn = ", ".join(f"{o}: {count}" for sample in call.samples for o, count in sample.counts.items())
        text = f"<{'; '.join(map(str.strip, real.case.lines()))}; it drew {drawn}>"
        is_conjecture = "claim" in vars(self.function)
        read = partial(getattr, Facts(call, [])) if is_conjecture else partial(_of_run, session)
        return _Example(text, real.failure and real.failure.detail.partition("\n")[0], read)


def _of_run(session: Any, name: str) -> Any:
    """Read the `run` of a session that has ended. Its draws give the same samples again."""
    value = getattr(session._learner, name)

    def method(*arguments: Any) -> Any:
        with NoTracing(), session._monitor.active():
            return value(*arguments)

    return method if inspect.ismethod(value) else value


def offered(function: Callable[..., Any], subroutine: str, schedule: str) -> Callable[..., Any]:
    """Return the function with a contract that is registered with CrossHair, if its calls can be explored."""
    if subroutine not in ("consensus", "td_elim") or schedule not in ("paper", "tight"):
        return function

    @wraps(function)
    def judged(*arguments: Any, **keywords: Any) -> Any:
        if arguments and isinstance(arguments[0], _Example):
            return arguments[0]._failure
        return function(*arguments, **keywords)

    own = inspect.unwrap(function).__code__  # CrossHair reports at the place of the function's code
    moved = cast(Any, judged).__code__.replace(co_filename=own.co_filename, co_firstlineno=own.co_firstlineno)
    cast(Any, judged).__code__ = moved
    analysis, (first, *others) = _Analysis(judged), inspect.signature(function).parameters
    judged.__annotations__ = {name: type(name, (), {}) for name in (first, *others)} | {"return": object}
    register_type(judged.__annotations__[first], analysis.first_argument)
    for name in others:
        register_type(judged.__annotations__[name], partial(lambda name, _: analysis.arguments[name], name))
    register_contract(judged, post=lambda __return__: not isinstance(__return__, str), skip_body=False)
    return judged
