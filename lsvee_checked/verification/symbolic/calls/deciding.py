"""From the paths of one claim to its verdict. A refutation is always a real call under the real monitor."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from random import Random
from typing import Literal, NamedTuple, TypeAlias

from lsvee_checked.core.scoreboard import Scoreboard, Site
from lsvee_checked.errors import UsageError
from lsvee_checked.guard import UserCodeError
from lsvee_checked.verification.reals.explorer import CannotFollow, Explorer, OutOfTime
from lsvee_checked.verification.reals.solving import Z3Explorer, is_impossible, points
from lsvee_checked.verification.symbolic.calls.instance import SIZES, CallSizes, Instance, Pins
from lsvee_checked.verification.symbolic.calls.learner import call_at_root
from lsvee_checked.verification.symbolic.calls.questions import CallQuestion
from lsvee_checked.verification.symbolic.calls.replaying import RealCall
from lsvee_checked.verification.symbolic.calls.view import recorded
from lsvee_checked.verification.symbolic.engine import call_paths
from lsvee_checked.verification.symbolic.own_code import OwnCode
from lsvee_checked.verification.symbolic.verdicts import Status, Tool, Verdict, out_of_time
from lsvee_contracts.claims.registry import HELD, Check, Unknown
from lsvee_contracts.exact import Q

_End: TypeAlias = Literal["holds", "met", "nothing", "false", "raises"]
"""A path that is `met` holds, says something, and has no premise against it."""

_FIRST_SEARCHES, _MOST_SEARCHES, _PATHS_A_SEARCH, _TRIES_A_SEARCH = 8, 240, 40, 3
_CROSSHAIR_SHARE = 1 / 6
"""Of the time that z3 gets after it."""
_COSTLY = "lemma2.event", "tight.survival_event", "tight.error_event"
"""Premises of a high degree, which are brought in only on the paths that need them."""
_FIXED = Pins(Q(1, 10), Q(1, 10))


class Path(NamedTuple):
    instance: Instance
    end: _End
    error: BaseException | None = None

    @property
    def fails(self) -> bool:
        return self.end in ("false", "raises")


class Paths:
    """The paths of one `question`, for either explorer."""

    no_pins = Pins()

    def __init__(self, question: CallQuestion) -> None:
        self.question, self.sizes, options = question, SIZES[question.subroutine], question.options
        self.subroutine = (
            options.replace.get(question.subroutine) or options.algorithm.functions[question.subroutine]
        )
        self.code = OwnCode([self.subroutine, *(own.predicate for own in question.own.values())])
        self._without = question.own[question.id].without if question.id in question.own else ()
        excuses = dict.fromkeys([*question.theorems, *question.premises(question.id)])
        self._excuses = sorted(excuses, key=lambda id: id in _COSTLY)
        """Each forks the paths on which it is tried, so the one that served last is tried first."""

    def doubt(self) -> str:
        """Say why no exploration would prove the claim, if none would."""
        dropped = [id for id in self._without if id.startswith("assumption.")]
        if dropped:
            return f"it is claimed without {dropped[0]}, and only calls that meet that are explored"
        return self.code.doubt_after_calls()

    def search(self, turn: int) -> tuple[CallSizes, Pins]:
        """Pin enough numbers to make the rest easy for a solver."""
        rng, few = Random(turn), [Q(1, 1000), Q(1, 10)] if "assumption.samples" in self._without else []
        return self.sizes[turn % len(self.sizes)], Pins(
            rng.choice((Q(1, 10), Q(1, 100), Q(1, 100), Q(1, 3))),
            rng.choice((Q(1, 10), Q(1, 2), Q(1, 1000))),
            rng.choice([Q(1), Q(1), Q(100), *few]),
            turn,
            (("predictions",), ("law",), (), ("predictions",))[turn // len(self.sizes) % 4],
        )

    def follow(self, sizes: CallSizes, pins: Pins, wants_witness: bool, explorer: Explorer) -> Path:
        instance = Instance(explorer, self.question.subroutine, sizes, self.question.options, pins)
        try:
            with self.code.on_symbols():
                end = self._end(instance, wants_witness)
        except (Exception, SystemExit) as error:
            cause = error.__cause__ if isinstance(error, UserCodeError) else error
            if cause and not isinstance(cause, Exception | SystemExit):  # the explorer's, caught by the guard
                raise cause from None
            return Path(instance, "raises", cause or error)
        if explorer.reason:
            explorer.give_up(explorer.reason)
        return Path(instance, end)

    def _end(self, instance: Instance, wants_witness: bool) -> _End:
        """Make the call and judge it. A premise is evaluated only when the claim is false without it."""
        question, explorer = self.question, instance.explorer
        call = recorded(instance, *call_at_root(self.subroutine, instance))
        if not call.well_formed().holds:
            return "false"

        @cache
        def check(id: str) -> Check:
            on = question.claims[id].on
            try:
                return HELD if (found := on and on(call)) is None else found
            except Unknown:
                explorer.give_up(f"it draws no sample by which to judge {id}")

        def excuses(id: str) -> bool:
            return not check(id).holds and (
                _excused(id) or any(excuses(p) and _excused(id) for p in question.premises(id))
            )

        def _excused(id: str) -> bool:
            return board.record(question.claims[id], check(id), Site(call.number), "") == "excused"

        explorer.lean = 0.1
        holds, explorer.lean = check(question.id).holds, 0.9
        if not holds:
            board = Scoreboard(question.claims.values(), blind=False)
            for id in explorer.choose("excuses", lambda: [tuple(self._excuses)]):
                if not check(id).holds if id in question.theorems else excuses(id) and _excused(question.id):
                    if isinstance(explorer, Z3Explorer):  # CrossHair needs the same order on every path
                        self._excuses.sort(key=lambda other: other != id)
                    return "nothing"
            return "false"
        if check(question.id).vacuous:
            return "nothing"
        met = wants_witness and all(check(p).holds for p in sorted(question.given(question.id)))
        return "met" if met else "holds"

    def real_calls(self, path: Path) -> Iterator[RealCall]:
        """Make calls that should take a path of a search."""
        return (
            RealCall(self.question, path.instance.case(point)) for point in points(path.instance.explorer)
        )


class _Decider(Paths):
    def __init__(self, question: CallQuestion, seconds: float) -> None:
        super().__init__(question)
        self.tool: Tool = "crosshair"
        self.seconds, self.deadline = seconds, time.process_time() + _CROSSHAIR_SHARE * seconds
        self.paths, self.met, self.searches = 0, False, 0
        self.proved: dict[CallSizes, Tool] = {}

    def explore(self, sizes: CallSizes, pins: Pins, deadline: float) -> Iterator[Path | CannotFollow]:
        rng = None if pins.seed is None else Random(pins.seed)
        follow = partial(self.follow, sizes, pins, rng is not None and not self.met)
        if self.tool == "crosshair":
            paths = call_paths(follow, deadline - time.process_time(), rng)
        else:
            explorer = Z3Explorer(deadline, rng)
            paths = explorer.explore(partial(follow, explorer))
        for path in paths:
            self.paths += 1
            yield path

    def refutation(self, turns: int) -> Verdict | None:
        for _ in range(turns):
            tries = 0
            for path in islice(self.explore(*self.search(self.searches), self.deadline), _PATHS_A_SEARCH):
                if isinstance(path, Path) and (path.fails or (path.end == "met" and not self.met)):
                    for call in self.real_calls(path):
                        if call.failure:
                            return call.failure
                        self.met |= call.met
                    if (tries := tries + path.fails) == _TRIES_A_SEARCH:
                        break
            self.searches += 1
        return None

    def obstacle(self, pins: Pins, deadline: float) -> str | CannotFollow | None:
        """Say what stands in the way of a proof at the sizes that are left, if anything does."""
        for sizes in (sizes for sizes in self.sizes if sizes not in self.proved):
            for path in self.explore(sizes, pins, deadline):
                if isinstance(path, CannotFollow):
                    return path
                if path.fails and (self.tool == "crosshair" or not is_impossible(path.instance.explorer)):
                    if isinstance(path.error, UsageError):
                        return str(path.error)
                    if path.error:
                        return CannotFollow(f"on symbolic numbers it raises {path.error!r}")
                    return f"z3 did not rule out a failure at {sizes}"
            self.proved[sizes] = self.tool
        return None

    def confirmed(self, pins: Pins) -> Verdict:
        question = self.question
        given = [*sorted(question.given(question.id)), *question.theorems]
        by = {tool: [str(s) for s in self.sizes if self.proved[s] == tool] for tool in self.proved.values()}
        parts = [
            "(H, N, K, observations) = "
            + " and ".join(f"{', '.join(s)} by {tool}" for tool, s in by.items()),
            f"rewards 0 or {Q(1, self.sizes[0].H)}",
            f"only φ = {pins.phi}, δ = {pins.delta} and the schedule's n" if pins.phi else "any φ, δ and n",
            *([f"given {', '.join(given)}"] if given else []),
        ]
        self.tool = "z3" if "z3" in by else "crosshair"
        detail = f"Proved at fixed sizes, for a run's first call, at the root: {'; '.join(parts)}."
        return Verdict(Status.CONFIRMED, detail)

    def decide(self) -> Verdict:
        pins, late = Pins(), False
        with suppress(OutOfTime):
            if verdict := self.refutation(len(self.sizes)):
                return verdict
            if not self.doubt():
                self.obstacle(pins, self.deadline)
        self.tool, self.deadline, self.searches = "z3", time.process_time() + self.seconds, 0
        if len(self.proved) < len(self.sizes) and (verdict := self.refutation(_FIRST_SEARCHES)):
            return verdict
        obstacle: str | CannotFollow | None = None
        try:
            until = self.deadline - self.seconds / 5  # the rest is for the search
            if not self.doubt() and isinstance(obstacle := self.obstacle(pins, until), CannotFollow):
                obstacle = self.obstacle(pins := _FIXED, until)
        except OutOfTime:
            obstacle, late = None, True
        obstacle = self.doubt() or obstacle
        with suppress(OutOfTime):
            while self.searches < _MOST_SEARCHES and (obstacle or late or not self.met):
                if verdict := self.refutation(1):
                    return verdict
        if obstacle:
            return Verdict(Status.NOT_CONFIRMED, f"{obstacle}. No counterexample was found either")
        if late:
            raise OutOfTime
        if not self.met:
            return Verdict(
                Status.UNMET, "no call was found in which its premises hold and it claims something"
            )
        return self.confirmed(pins)


def decide(question: CallQuestion, seconds: float) -> Verdict:
    decider = _Decider(question, seconds)
    try:
        verdict = decider.decide()
    except OutOfTime:
        verdict = out_of_time(seconds)
    return verdict._replace(paths=decider.paths, tool=decider.tool)
