"""What a claim sees of one call: its arguments, samples and result, and the truth about them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar
from numbers import Integral, Rational
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from lsvee_checked.core.copies import copied
from lsvee_checked.core.events import MOST_ELIMINATED, RoundTrace, Sample, Trace
from lsvee_checked.errors import UsageError
from lsvee_contracts.claims.registry import Check, Unknown
from lsvee_contracts.classes.survivors import as_survivors, is_subset
from lsvee_contracts.exact import Q, is_rounded, rational
from lsvee_contracts.lazy import once
from lsvee_contracts.protocol import Path, Stopped

if TYPE_CHECKING:
    from lsvee_checked.core.monitor import Monitor
    from lsvee_checked.truth.context import Context
    from lsvee_checked.truth.path_truth import PathTruth
    from lsvee_checked.truth.sets import Members
    from lsvee_checked.truth.values import Values

ACTIVE: ContextVar[Monitor | None] = ContextVar("monitor", default=None)
"""The monitor of the run under way. There is none while a claim is being evaluated."""

Inputs: TypeAlias = tuple[Hashable, list[Any]]
"""All that some claims can read of a call: where it was made, and the numbers that it had there."""

MOST_REMEMBERED = 100_000
"""Of a run's finished calls, for the claims that read `earlier` or `calls`."""


class Call:
    """The monitor makes one for each call under contract, tells it what happens, and evaluates claims on it.

    This class serves any function. A subclass may work out more for its own claims: it takes the arguments in
    `accept` and the result in `returned`, and says when it has `reached` a moment that the contract names.
    Reading what the run lacks raises `Unknown`.
    """

    shows: ClassVar[Sequence[str]] = ()
    """The attributes of a subclass that claims written with `@claim` or `@conjecture` may read."""
    path: Path | None = None
    place: PathTruth | None = None
    """The truth at `path`, if the run has one."""
    given: Members
    kept: Members
    """The regressors that it was given, and those left once it has returned."""
    result: Any = None
    regressor: int | None = None
    finished = sound = cut_short = violated = False
    """Whether it returned; with a well-formed result; whether a loop's cap ended it; or it broke a claim."""
    form: Check | None = None
    """Whether its result is `well_formed`, once that has been judged."""
    failed: tuple[str, ...] = ()
    epsilon: Q
    delta: Q
    """The call's own, where it was given them, and otherwise the run's."""
    _ends: tuple[int, int, int] | None = None

    def __init__(
        self,
        name: str,
        names: tuple[str, ...],
        arguments: tuple[Any, ...],
        context: Context,
        parent: Call | None,
        number: int,
        moments: Mapping[str, Callable[[Call, Inputs | None], None]],
    ) -> None:
        self.name, self.context, self.number = name, context, number
        self._names, self._arguments = names, arguments
        self.parent, self._moments = parent, moments
        self.samples: list[Sample] = []
        self._starts = context.episodes, context.iterations, len(context.history)

    # What the monitor tells it

    def begin(self) -> None:
        """Take the `arguments`. A subclass gets them by name, in `accept`."""
        if hasattr(self, "accept"):
            self.accept(**self.arguments)
            return
        context = self.context
        self._arguments = copied(self._arguments, f"the arguments of {self.name}")
        arguments = self.arguments
        self.given = self.kept = self._members(arguments.get("F")) or context.members(context.everyone)
        self.epsilon, self.delta = context.settings.epsilon, context.settings.delta
        with suppress(KeyError, TypeError, UsageError):
            path = tuple(arguments["path"])
            self.place, self.path = context.find(path), path

    def returned(self, result: Any) -> None:
        self.result = result = copied(result, f"the result of {self.name}")
        self.kept = self._members(getattr(result, "survivors", None)) or self.given
        chosen = getattr(result, "regressor", result if self.alone else None)
        self.regressor = int(chosen) if isinstance(chosen, Integral) else None

    def _members(self, F: Any) -> Members | None:
        with suppress(TypeError):
            if not (survivors := as_survivors(F, self.context.everyone)) or is_subset(survivors):
                return self.context.members(survivors)
        return None

    def well_formed(self) -> Check | None:
        """A result that fails this is judged no further."""
        return None

    def finishing(self) -> None:
        """The result is well formed, or a cap ended the call. Its conclusions come next."""

    def stopped(self, stop: Stopped) -> None:
        self.cut_short, self.kept = True, self.context.members(stop.survivors)
        self.regressor = stop.survivors[0]

    def calling(self, child: Call) -> None:
        """It is making another call."""

    def called(self, child: Call) -> None:
        """That other call has returned."""

    def drew(self, sample: Sample) -> None:
        self.samples.append(sample)

    def at_cap(self) -> bool:
        """Whether it has run as long as its proof allows, by the monitor's own count."""
        return False

    def on_entry(self) -> Inputs | None:
        """All that the contract's preconditions can read, if that is cheap to compare; else None."""
        return None

    def on_exit(self) -> Inputs | None:
        """The same for its conclusions. A call that repeats the latest at its place gets its verdicts."""
        return None

    def reached(self, moment: str, inputs: Inputs | None = None) -> None:
        """Have the claims of that moment evaluated. `inputs` are as for `on_exit`."""
        self._moments[moment](self, inputs)

    def remember(self) -> None:
        """Add the finished call to the run's history, without what it can work out again."""
        if len(history := self.context.history) < MOST_REMEMBERED:
            self._ends = self.context.episodes, self.context.iterations, len(history)
            for name in [name for name in vars(self) if isinstance(getattr(type(self), name, None), once)]:
                delattr(self, name)
            history.append(self)

    # What claims read

    H = property(attrgetter("context.shape.H"))
    K = property(attrgetter("context.shape.K"))
    M = property(attrgetter("context.shape.M"))
    N = property(attrgetter("context.shape.N"))

    @property
    def arguments(self) -> dict[str, Any]:
        """By name, all but `run`."""
        return dict(zip(self._names, self._arguments, strict=True))

    @property
    def caller(self) -> int | None:
        return self.parent.number if self.parent else None

    @property
    def alone(self) -> bool:
        """Whether the user made the call, and not a subroutine."""
        return self.parent is None

    @property
    def call_delta(self) -> Q:
        """The δ of which its good events have their shares."""
        if "delta" not in self._names:
            return getattr(self, "delta", self.context.settings.delta)
        delta = self.arguments["delta"]
        if not (isinstance(delta, Rational | Q) or (self.alone and is_rounded(delta))) or delta <= 0:
            raise UsageError(f"the delta of {self.name} must be exact and above 0, not {delta!r:.80}")
        return rational(delta)

    @property
    def episodes(self) -> int:
        return (self._ends[0] if self._ends else self.context.episodes) - self._starts[0]

    @property
    def iterations(self) -> int:
        return (self._ends[1] if self._ends else self.context.iterations) - self._starts[1]

    def history(self, stop: int | None = None) -> Sequence[Call]:
        """Return the run's first finished calls, in the order in which they ended."""
        history = self.context.history
        if (len(history) if stop is None else stop) >= MOST_REMEMBERED:
            raise Unknown(f"it reads other calls, and a run keeps only its first {MOST_REMEMBERED:,}")
        return history

    @property
    def earlier(self) -> range:
        """The places in the history of the calls that had finished before it began."""
        self.history(self._starts[2])
        return range(self._starts[2])

    @property
    def calls(self) -> list[int]:
        """The places in the history of the calls that it made."""
        history = self.history(self._ends and self._ends[2])
        since = range(self._starts[2], self._ends[2] if self._ends else len(history))
        return [i for i in since if history[i].caller == self.number]

    @property
    def knows_truth(self) -> bool:
        return self.context.truth is not None

    @property
    def here(self) -> PathTruth:
        """The truth at the call's path, or at the start if it has none."""
        if (place := self.place or self.context.find(self.path or ())) is None:
            raise Unknown(Unknown.NO_MODEL)
        return place

    @property
    def f_star(self) -> int | None:
        """A regressor that equals Q*: one that the call kept, or else was given, if there is such a copy."""
        truth = self.context.known
        for members in (getattr(self, "kept", self.given), self.given):
            if (f := truth.f_star_in(members.F)) is not None:
                return f
        return truth.f_star

    @property
    def v_star(self) -> Q:
        return self.here.v_star

    @property
    def values(self) -> Values:
        """V^f at the path, for each survivor."""
        return self.context.values(self.place or self.here, self.kept)

    @property
    def risks(self) -> Values:
        return self.context.risks(self.here, self.kept)

    @property
    def bellman_errors(self) -> Values:
        return self.context.bellman_errors(self.here, self.kept)

    @property
    def policy_value(self) -> Q:
        """Of the policy returned."""
        assert self.regressor is not None
        return self.context.model.policy_value(self.regressor)

    def named(self, check: Check) -> Check:
        return check._replace(regressors=(self.regressor,))

    # What listeners read

    def trace(self) -> Trace:
        """Describe the call, which has ended. A result with a `certificate` gives a round."""
        survivors = None if getattr(self.result, "survivors", None) is None else self.kept.size
        listed = type(self) is Call and survivors is not None and self.given.F.product is None
        gone = sorted({*self.given.F} - {*self.kept.F})[:MOST_ELIMINATED] if listed else []
        return Trace(
            self.number,
            self.caller,
            self.name,
            self.path,
            self.place.state if self.place else None,
            self.episodes,
            self.given.size,
            survivors,
            None,
            self.failed,
            tuple((f, None) for f in gone),
            f_star_went=survivors is not None and self.eliminated_f_star(),
            round=self.round() if self.sound else None,
        )

    def round(self) -> RoundTrace | None:
        if not (bounds := getattr(self.result, "certificate", None)):
            return None
        of_class = [getattr(self.result, name, None) for name in ("class_upper", "class_gap")]
        best, gap = (None if bound is None else float(bound) for bound in of_class)
        lower, upper = map(float, bounds)
        if gap is None and best is not None:
            gap = best - lower
        return RoundTrace(
            self.context.episodes, self.regressor, lower, upper, class_upper=best, class_gap=gap
        )

    def about(self, f: int) -> dict[str, Any]:
        """Give figures of one of the regressors that it was given, for a step's table."""
        return {}

    def eliminated_f_star(self) -> bool:
        if self.kept is self.given or not (truth := self.context.truth):
            return False
        return truth.f_star_in(self.given.F) is not None and truth.f_star_in(self.kept.F) is None

    def factors_left(self) -> tuple[int, ...] | None:
        """Count the factors of each level that some survivor has, if the class is a product."""
        F = self.kept.F
        return None if F.product is None else tuple(len(F.nodes(h)) for h in range(self.H))


class Unwatched(Call):
    """A call in a run whose contracts are off. It only carries its arguments and result to listeners."""

    def begin(self) -> None:
        pass

    def returned(self, result: Any) -> None:
        self.result = result

    def stopped(self, stop: Stopped) -> None:
        pass

    def drew(self, sample: Sample) -> None:
        pass

    def at_cap(self) -> bool:
        return True
