"""One subroutine call under watch, and what all such calls share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from types import MappingProxyType
from typing import Any, ClassVar, TypeAlias, TypeVar

from lsvee_checked.monitor.scoreboard import Scoreboard
from lsvee_contracts.claims.pseudocode import well_formed
from lsvee_contracts.claims.registry import HELD, Check
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.protocol import Certificate, Learned, Path, Rollouts, Stopped, Survivors
from lsvee_contracts.regressors import Regressors
from lsvee_contracts.schedules.base import Schedule
from lsvee_contracts.truth import Truth

T = TypeVar("T")
Step: TypeAlias = dict[str, object]
"""Something that a subroutine does, under "step", with its arguments."""

Listing: TypeAlias = Generator[Step, Any, None]
"""Yields each step that the pseudocode takes next, and is sent what came of it."""


@dataclass(eq=False)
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
        """`function(world, …)`, remembered. For what depends on the truth and not on the sample."""
        if function not in self._memos:
            self._memos[function] = lru_cache(self.schedule.shape.cache_size)(partial(function, self))
        return self._memos[function]

    @property
    def known(self) -> Truth:
        assert self.truth is not None
        return self.truth


class Frame:
    """The contracts of one call. The monitor calls `accept`, `enter`, and then `finish` or `stopped`."""

    name: ClassVar[str]
    returns: ClassVar[str]
    samples: ClassVar[str] = ""
    """The experiment that the pseudocode runs at the call's path."""
    path: Path | None = None
    state: int | None = None
    """The hidden state at `path`, if there is a truth."""
    F: Survivors
    step: Step
    failed: tuple[str, ...] = ()
    cut_short = False
    sample: Mapping[Any, int] = MappingProxyType({})
    """All that the experiment `samples` gave at `path`."""

    def __init__(self, world: World, parent: Frame | None, number: int) -> None:
        self.world, self.board, self.parent, self.number = world, world.board, parent, number
        self.first_episode = world.episodes
        self.drawn: dict[object, int] = {}
        """How many episodes went to each request."""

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

    def record_count(self, id: str, check: Check) -> None:
        """A bound on a count. If a cap cut the call short, the count can break the bound but not meet it."""
        self.board.record(id, None if self.cut_short and check.holds else check)

    def calling(self, child: Frame) -> None:
        """This call is making another."""

    def called(self, child: Frame, result: Any) -> None:
        """That other call has returned."""

    def drew(self, request: tuple[object, ...], n: int, sample: Mapping[Any, int]) -> None:
        self.drawn[request] = self.drawn.get(request, 0) + n
        if request[0] == self.samples and request[1] == self.path:
            self.sample = Counter(self.sample) + Counter(sample) if self.sample else sample

    def rolled(self, f: int, n: int, keep: int, episodes: Rollouts) -> None:
        self.drew(("rollout", f), n, {})


class ListedFrame(Frame):
    """A call that only makes other calls. They are held to its listing one by one, as they start."""

    predicate: ClassVar[Callable[[object, object], Check]]
    returns = "(regressor, survivors)"

    def follow(self, listing: Listing) -> None:
        self._listing: Listing | None = listing
        self._expected = next(listing)

    def takes(self, step: Step) -> None:
        if self._listing is not None and not type(self).predicate(step, self._expected).holds:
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
            self.board.record(f"{self.name}.steps", HELD)

    def calling(self, child: Frame) -> None:
        self.takes(child.step)

    def called(self, child: Frame, result: Any) -> None:
        self.took(result)

    def drew(self, request: tuple[object, ...], n: int, sample: Mapping[Any, int]) -> None:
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
