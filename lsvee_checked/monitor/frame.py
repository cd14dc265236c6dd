"""One subroutine call under watch, and what all such calls share."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, ClassVar, TypeAlias, TypeVar

from lsvee_checked.errors import UsageError
from lsvee_checked.monitor.scoreboard import Scoreboard, Site
from lsvee_contracts.claims.pseudocode import well_formed
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.exact import ZERO, Q, rational
from lsvee_contracts.protocol import Certificate, Estimates, Learned, Path, Rollouts, Stopped, Survivors
from lsvee_contracts.regressors import Regressors
from lsvee_contracts.schedules.base import Schedule
from lsvee_contracts.truth import Truth

T = TypeVar("T")
Step: TypeAlias = dict[str, object]
"""Something that a subroutine does, under "step", with its arguments."""

Listing: TypeAlias = Generator[Step, Any, None]
"""Yields each step that the pseudocode takes next, and is sent what came of it."""


@dataclass
class World:
    """What every call's contracts read and add to. `truth` is None where there is no model."""

    board: Scoreboard
    schedule: Schedule
    regressors: Regressors
    truth: Truth | None
    episodes: int = 0
    trainings: int = 0
    spent: Q = ZERO
    """The failure probability given out so far."""
    certificate: Certificate | None = None
    _memos: dict[Callable[..., Any], Callable[..., Any]] = field(default_factory=dict)

    def memo(self, function: Callable[..., T]) -> Callable[..., T]:
        """`function(world, …)`, remembered. For claims that depend on the truth and not on the sample."""
        if function not in self._memos:
            self._memos[function] = lru_cache(1024)(partial(function, self))
        return self._memos[function]

    @property
    def known(self) -> Truth:
        assert self.truth is not None
        return self.truth


def exact_estimates(estimates: Mapping[int, object]) -> dict[int, Q]:
    """A private copy, in rationals whatever a replacement returned."""
    if set(map(type, estimates.values())) <= {Q}:
        return dict(estimates)  # type: ignore[arg-type]
    return {f: rational(value) for f, value in estimates.items()}


def columns(children: Sequence[Estimates], F: Survivors) -> list[list[Q]]:
    """Each child's estimates, in the order of F."""
    return [list(map(child.__getitem__, F)) for child in children]


class Frame:
    """The contracts of one call. The monitor calls `enter`, then `finish` or `stopped`."""

    name: ClassVar[str]
    returns: ClassVar[str]
    path: Path | None = None
    F: Survivors
    step: Step

    def __init__(self, world: World, parent: Frame | None, *arguments: Any) -> None:
        self.world, self.board, self.parent = world, world.board, parent
        self.first_episode = world.episodes
        self.site = Site()
        self.failed: list[str] = []
        self.draws: list[tuple[tuple[object, ...], Mapping[Any, int]]] = []
        self.accept(*arguments)

    def accept(self, *arguments: Any, **unused: Any) -> None:
        """Take the call's arguments, and set `F`, `step` and any `path`."""
        raise NotImplementedError

    def enter(self) -> None:
        """Check the preconditions."""

    def read(self, returned: Any) -> Any:
        """A private, exact copy of what the subroutine returned."""
        raise NotImplementedError

    def finish(self, result: Any) -> None:
        """Check the conclusions."""

    def stopped(self, stop: Stopped) -> None:
        """Check what can be checked of a call that a loop's cap cut short."""

    def calling(self, child: Frame) -> None:
        """This call is making another."""

    def called(self, child: Frame, result: Any) -> None:
        """That other call has returned."""

    def drew(self, request: tuple[object, ...], sample: Mapping[Any, int]) -> None:
        self.draws.append((request, sample))

    def rolled(self, f: int, n: int, keep: int, episodes: Rollouts) -> None:
        self.draws.append((("rollout", f), {None: n}))

    def result_of(self, returned: Any) -> Any:
        try:
            return self.read(returned)
        except (AttributeError, TypeError, ValueError):
            raise UsageError(f"{self.name} must return {self.returns}, not {returned!r:.200}") from None

    def totals(self) -> dict[object, int]:
        """How many episodes went to each request."""
        totals: dict[object, int] = {}
        for request, sample in self.draws:
            totals[request] = totals.get(request, 0) + sum(sample.values())
        return totals

    def sample(self, kind: str) -> Mapping[Any, int]:
        """Everything of one kind that was drawn at this call's path."""
        samples = [sample for request, sample in self.draws if request[:2] == (kind, self.path)]
        if len(samples) == 1:
            return samples[0]
        pooled: dict[Any, int] = {}
        for sample in samples:
            for outcome, count in sample.items():
                pooled[outcome] = pooled.get(outcome, 0) + count
        return pooled


class ListedFrame(Frame):
    """A call that only makes other calls. They are held to its listing one by one, as they start."""

    predicate: ClassVar[Callable[[object, object], Check]]
    returns = "(regressor, survivors)"

    def follow(self, listing: Listing) -> None:
        self._listing: Listing | None = listing
        self._expected = next(listing)

    def takes(self, step: Step) -> None:
        if self._listing is None:
            return
        if not type(self).predicate(step, self._expected).holds:
            # A listing cannot be followed past a departure, which only `theorems_only` survives.
            self._listing = None
            what = next(key for key in step if step[key] != self._expected[key])
            difference = type(self).predicate(step[what], self._expected[what])
            witness = f"its {what} at {step['step']} is not the pseudocode's"
            self.board.record(f"{self.name}.steps", difference._replace(witness=witness))

    def took(self, result: Any) -> None:
        if self._listing is not None:
            self._expected = self._listing.send(result)

    def ends(self, step: Step | None) -> None:
        """The last step, or None if a cap ended the call."""
        if step is not None:
            self.takes(step)
        if self._listing is not None:
            self.board.record(f"{self.name}.steps", Check(True))

    def calling(self, child: Frame) -> None:
        self.takes(child.step)

    def called(self, child: Frame, result: Any) -> None:
        self.took(result)

    def drew(self, request: tuple[object, ...], sample: Mapping[Any, int]) -> None:
        self.takes({"step": request[0]})

    def rolled(self, f: int, n: int, keep: int, episodes: Rollouts) -> None:
        self.takes({"step": "rollout", "regressor": f, "n1": n, "n2": keep})
        self.took(episodes)

    def read(self, returned: Any) -> Any:
        return read_learned(returned)


def read_learned(returned: Any) -> Learned:
    regressor, survivors = returned
    return Learned(int(regressor), tuple(survivors))


def check_learned(frame: Frame, result: Learned) -> None:
    frame.board.record(
        "call.result", well_formed(result.survivors, frame.F, result.regressor in result.survivors)
    )
