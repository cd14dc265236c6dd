"""What a claim sees of one call: its arguments, samples and result, and the truth about them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

from lsvee_checked.monitor.context import Context
from lsvee_checked.monitor.path_truth import PathTruth
from lsvee_checked.monitor.sets import Members
from lsvee_checked.monitor.values import Values
from lsvee_contracts.claims import pseudocode
from lsvee_contracts.claims.registry import HELD, Check, Unknown
from lsvee_contracts.classes.survivors import Listed
from lsvee_contracts.episodes import Detour, EpisodeCounts
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Path, Stopped


class Sample(NamedTuple):
    """What one request for `n` episodes gave: `counts`, or for a rollout of `regressor` a `total` return."""

    kind: str
    path: Path
    n: int
    counts: Mapping[Any, int] = MappingProxyType({})
    weights: tuple[int, ...] = ()
    regressor: int | None = None
    total: Q | None = None


class PolicyTest:
    """A rollout of π_f, made while the survivors were `members`. `paths()` gives the first `keep`."""

    passed = False

    def __init__(
        self, context: Context, sample: Sample, keep: int, paths: Callable[[], Sequence[Path]]
    ) -> None:
        assert sample.regressor is not None
        assert sample.total is not None
        self.context, self.f, self.n, self.keep, self.paths = context, sample.regressor, sample.n, keep, paths
        self.estimate = sample.total / sample.n

    @cached_property
    def value(self) -> Q:
        return self.context.known.policy_value(self.f)

    def named(self, check: Check) -> Check:
        return check._replace(regressors=(self.f,))


class CallView:
    """The monitor makes one for each call, tells it what happens, and evaluates claims on it.

    A subclass takes the subroutine's arguments in `accept` and its result in `returned`, and says when it
    has `reached` a moment that the contract names. Reading what the run lacks raises `Unknown`.
    """

    name: ClassVar[str]
    path: Path | None = None
    place: PathTruth | None = None
    """The truth at `path`, if the run has one."""
    given: Members
    kept: Members
    """The survivors, once the call has returned."""
    result: Any = None
    cut_short = violated = False
    """Whether a loop's cap ended it; whether one of its claims was violated."""
    failed: tuple[str, ...] = ()
    epsilon: Q
    delta: Q
    regressor: int | None = None
    reached: Callable[..., None]

    def __init__(self, context: Context, parent: CallView | None, number: int) -> None:
        self.context, self.parent, self.number = context, parent, number
        self.samples: list[Sample] = []
        self._first_episode, self._first_test = context.episodes, context.iterations

    # What the monitor tells it

    def accept(self, *arguments: Any, **unused: Any) -> None:
        raise NotImplementedError

    def returned(self, result: Any) -> None:
        self.result, self.regressor = result, result.regressor
        self.kept = self.context.members(result.survivors)

    def finishing(self) -> None:
        """The result is well formed, or a cap ended the call. Its conclusions come next."""

    def stopped(self, stop: Stopped) -> None:
        self.cut_short, self.kept = True, self.context.members(stop.survivors)
        self.regressor = stop.survivors[0]

    def calling(self, child: CallView) -> None:
        """It is making another call."""

    def called(self, child: CallView) -> None:
        """That other call has returned."""

    def drew(self, sample: Sample) -> None:
        self.samples.append(sample)

    def rolled(self, sample: Sample, keep: int, paths: Callable[[], Sequence[Path]]) -> None:
        self.samples.append(sample)

    def drew_episodes(self, f: int, drawn: Mapping[Detour | None, EpisodeCounts]) -> None:
        """It has played whole episodes of π_f."""

    def at_cap(self) -> bool:
        """Whether it has run as long as its proof allows, by the monitor's own count."""
        return False

    def on_entry(self) -> Hashable:
        """All that the contract's preconditions can read, if that is cheap to compare; else None."""
        return None

    def on_exit(self) -> Hashable:
        """The same for its conclusions. A call that repeats another in this gets the other's verdicts."""
        return None

    # What claims read

    @property
    def alone(self) -> bool:
        """Whether the user made the call, and not a subroutine."""
        return self.parent is None

    H = property(lambda self: self.context.shape.H)
    K = property(lambda self: self.context.shape.K)
    M = property(lambda self: self.context.shape.M)
    N = property(lambda self: self.context.shape.N)
    sqrt_k = property(lambda self: self.context.rules.sqrt_k)
    sqrt_2k = property(lambda self: self.context.rules.sqrt_2k)

    @property
    def phi(self) -> Any:
        return self.context.rules.phi(self.epsilon)

    @property
    def episodes(self) -> int:
        return self.context.episodes - self._first_episode

    @property
    def iterations(self) -> int:
        return self.context.iterations - self._first_test

    @property
    def knows_truth(self) -> bool:
        return self.context.truth is not None

    @property
    def truth(self) -> PathTruth:
        """At the call's path, or at the start if it has none."""
        if (place := self.place or self.context.find(self.path or ())) is None:
            raise Unknown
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
        return self.truth.v_star

    @property
    def values(self) -> Values:
        """V^f at the path, for each survivor."""
        return self.context.values(self.truth, self.kept)

    @property
    def risks(self) -> Values:
        return self.context.risks(self.truth, self.kept)

    @property
    def bellman_errors(self) -> Values:
        return self.context.bellman_errors(self.truth, self.kept)

    @property
    def policy_value(self) -> Q:
        """Of the policy returned."""
        assert self.regressor is not None
        return self.context.known.policy_value(self.regressor)

    def named(self, check: Check) -> Check:
        return check._replace(regressors=(self.regressor,))

    def counted(self, check: Check, complete: bool = True) -> Check:
        """A bound on a count. A count that a cap cut short can break its bound, but not meet it."""
        if check.holds and (self.cut_short or not complete):
            raise Unknown
        return check

    def covered(self) -> bool:
        """Whether the result has the estimates or the choice that it owes."""
        return self.regressor in self.kept

    def well_formed(self) -> Check | None:
        if self.cut_short:
            return None
        if self.kept.within(self.given):
            return HELD if self.covered() else pseudocode.well_formed(self.given.F, self.given.F, False)
        if isinstance(self.kept.F, Listed) and isinstance(self.given.F, Listed):
            return pseudocode.well_formed(self.kept.F, self.given.F, True)
        return Check(False, witness="it returned no regressor, or one that it was not given")


class ListingView(CallView):
    """A call that only makes other calls, which are held to its pseudocode one by one as they start."""

    _departure: tuple[str, object, object] | None = None

    def expect(self, what: str, taken: object, expected: object, same: bool | None = None) -> bool:
        """Note a departure unless the two are the `same`. Past one, the pseudocode cannot be followed."""
        if self._departure is None and not (taken == expected if same is None else same):
            self._departure = what, taken, expected
            self.reached("step")
        return self._departure is None

    @property
    def following(self) -> bool:
        return self._departure is None

    def expect_survivors(self, where: str, used: Members, current: Members) -> bool:
        return used is current or self.expect(f"F at {where}", used, current, used.same(current))

    def drew(self, sample: Sample) -> None:
        super().drew(sample)
        self.expect("next step", sample.kind, "a call")

    def rolled(self, sample: Sample, keep: int, paths: Callable[[], Sequence[Path]]) -> None:
        self.drew(sample)

    def finishing(self) -> None:
        if self.following and not self.cut_short:
            self.expect_result()
        if self.following:
            self.reached("step", key="followed")

    def expect_result(self) -> None:
        raise NotImplementedError

    def step_by(self, predicate: Callable[[object, object], Check]) -> Check:
        if self._departure is None:
            return HELD
        what, taken, expected = self._departure
        check = predicate(taken, expected)
        return Check(False, check.measured, check.bound, (), "=", f"its {what} is not the pseudocode's")
