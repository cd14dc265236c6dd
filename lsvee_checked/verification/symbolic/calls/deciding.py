"""From the paths of one claim to its verdict. A refutation is always a real call under the real monitor."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count, islice
from random import Random
from typing import Any, Literal, TypeAlias

from lsvee_checked.core.facts import answer_of
from lsvee_checked.verification.symbolic.calls.instance import SIZES, Instance, Pins, Sizes
from lsvee_checked.verification.symbolic.calls.learner import call_at_root
from lsvee_checked.verification.symbolic.calls.own_code import OwnCode
from lsvee_checked.verification.symbolic.calls.paths import CannotFollow, Explorer, OutOfTime
from lsvee_checked.verification.symbolic.calls.questions import Question
from lsvee_checked.verification.symbolic.calls.replaying import replay
from lsvee_checked.verification.symbolic.calls.view import SymbolicFacts, SymbolicView
from lsvee_checked.verification.symbolic.verdicts import Status, Verdict, out_of_time
from lsvee_contracts.claims.registry import HELD, Check, Kind, Unknown
from lsvee_contracts.exact import Q

_End: TypeAlias = Literal["holds", "met", "nothing", "false", "raises"]
"""A path that is `met` holds, says something, and has no premise against it."""

_PROOF_STEPS, _SEARCH_STEPS = 2_000_000, 100_000
_FIRST_SEARCHES, _MOST_SEARCHES, _PATHS_A_SEARCH, _TRIES_A_SEARCH = 8, 240, 40, 3
_COSTLY = "lemma2.event", "tight.survival_event", "tight.error_event"
"""Premises of a high degree, which are brought in only on the paths that need them."""
_FIXED = Pins(Q(1, 10), Q(1, 10))


class _Decider:
    def __init__(self, question: Question, seconds: float) -> None:
        self.question, self.options, self.seconds = question, question.options, seconds
        self.start, self.paths, self.met = time.process_time(), 0, False
        replacement = self.options.replace.get(question.subroutine)
        self.subroutine = replacement or self.options.algorithm.functions[question.subroutine]
        self.code = OwnCode([self.subroutine, *(own.predicate for own in question.own.values())])
        self._searches = count()
        excuses = dict.fromkeys([*question.theorems, *question.premises(question.id)])
        self._excuses = sorted(excuses, key=lambda id: id in _COSTLY)
        """Each forks the paths on which it is tried, so the one that served last is tried first."""

    def _ends(self, sizes: Sizes, pins: Pins, share: float) -> Iterator[tuple[Instance, _End | CannotFollow]]:
        explorer, chosen = Explorer(self.start + share * self.seconds, pins.rng), dict[Any, Any]()
        latest: list[Instance] = []

        def path() -> _End:
            latest[:] = [Instance(explorer, self.question.subroutine, sizes, self.options, pins, chosen)]
            try:
                with self.code.on_symbols():
                    return self._end(latest[0], wants_witness=bool(pins.rng) and not self.met)
            except (Exception, SystemExit) as error:
                self.raised = f"{type(error).__name__}: {error}"
                return "raises"

        for end in explorer.explore(path):
            self.paths += 1
            yield latest[0], end

    def _end(self, instance: Instance, wants_witness: bool) -> _End:
        """Make the call, and judge it by the monitor's rule for excuses."""
        question, explorer = self.question, instance.explorer

        def own(function: Callable[..., Any], *arguments: Any) -> Any:
            explorer.in_own_code = True
            try:
                return function(*arguments)
            finally:
                explorer.in_own_code = False

        view: Any = own(lambda: SymbolicView(instance, call_at_root(self.subroutine, instance)))
        if not view.well_formed().holds:
            return "false"

        @cache
        def check(id: str) -> Check:
            if id in question.own:
                mine: Check = own(answer_of, id, question.own[id].predicate, SymbolicFacts(view, []))
                return mine
            on = question.claims[id].on
            try:
                return HELD if (found := on and on(view)) is None else found
            except Unknown:
                explorer.give_up(f"it draws no sample by which to judge {id}")

        def excused(id: str) -> bool:
            if question.claims[id].kind is Kind.PSEUDOCODE or check(id).holds:
                return False
            given = question.claims[id].kind in (Kind.ASSUMPTION, Kind.PRECONDITION, Kind.EVENT)
            return (given and not check(id).owed) or any(map(excused, question.premises(id)))

        if not check(question.id).holds:
            for id in explorer.choose("excuses", lambda: [tuple(self._excuses)]):
                if not check(id).holds if id in question.theorems else excused(id):
                    self._excuses.sort(key=lambda other: other != id)
                    return "nothing"
            return "false"
        if check(question.id).vacuous:
            return "nothing"
        return (
            "met"
            if wants_witness and all(check(p).holds for p in sorted(question.given(question.id)))
            else "holds"
        )

    def search(self, times: int) -> Verdict | None:
        """Pin enough numbers to make the rest easy for z3, and replay the points that it finds."""
        sizes = SIZES[self.question.subroutine]
        conjecture = self.question.own.get(self.question.id)
        few = [Q(1, 1000), Q(1, 10)] if conjecture and "assumption.samples" in conjecture.without else []
        for turn in islice(self._searches, times):
            rng = Random(turn)
            pins = Pins(
                rng.choice((Q(1, 10), Q(1, 100), Q(1, 100), Q(1, 3))),
                rng.choice((Q(1, 10), Q(1, 2), Q(1, 1000))),
                rng.choice([Q(1), Q(1), Q(100), *few]),
                rng,
                (("predictions",), ("law",), (), ("predictions",))[turn // len(sizes) % 4],
            )
            tries = 0
            for instance, end in islice(self._ends(sizes[turn % len(sizes)], pins, 1), _PATHS_A_SEARCH):
                if end in ("holds", "nothing"):
                    continue
                for point in instance.explorer.points(_SEARCH_STEPS):
                    if isinstance(outcome := replay(self.question, instance.case(point)), Verdict):
                        return outcome
                    self.met |= outcome
                    if end == "met" and self.met:
                        break
                if (tries := tries + (end != "met")) == _TRIES_A_SEARCH:
                    break
        return None

    def obstacle(self, pins: Pins) -> str | CannotFollow | None:
        """What stands in the way of a proof at all of the sizes, if anything."""
        for sizes in SIZES[self.question.subroutine]:
            for instance, end in self._ends(sizes, pins, 0.8):
                if end in ("holds", "nothing") or instance.explorer.is_impossible(_PROOF_STEPS):
                    continue
                if end == "raises":
                    return CannotFollow(f"on symbolic numbers it raises {self.raised}")
                return end if isinstance(end, CannotFollow) else f"z3 did not rule out a failure at {sizes}"
        return None

    def scope(self, pins: Pins) -> str:
        question = self.question
        sizes, given = (
            SIZES[question.subroutine],
            [*sorted(question.given(question.id)), *question.theorems],
        )
        numbers = (
            f"only φ = {pins.phi}, δ = {pins.delta} and the schedule's n" if pins.phi else "any φ, δ and n"
        )
        return (
            "Proved at fixed sizes, for a run's first call, at the root: "
            f"(H, N, K, observations) = {', '.join(map(str, sizes))}; "
            f"rewards 0 or {Q(1, sizes[0].H)}; {numbers}" + f"; given {', '.join(given)}" * bool(given) + "."
        )

    def decide(self) -> Verdict:
        if verdict := self.search(_FIRST_SEARCHES):
            return verdict
        conjecture, pins = self.question.own.get(self.question.id), Pins()
        dropped = [id for id in (conjecture.without if conjecture else ()) if id.startswith("assumption.")]
        obstacle: str | CannotFollow | None = self.code.doubt or None
        if dropped:
            obstacle = f"it is claimed without {dropped[0]}, and only calls that meet that are explored"
        late = False
        try:
            if not obstacle and isinstance(obstacle := self.obstacle(pins), CannotFollow):
                obstacle = self.obstacle(pins := _FIXED)
        except OutOfTime:
            late = True
        if self.code.kept_state():
            obstacle = "it keeps something from one call to the next"
        try:
            for _ in range(_MOST_SEARCHES):
                if self.met and not obstacle and not late:
                    return Verdict(Status.CONFIRMED, self.scope(pins))
                if verdict := self.search(1):
                    return verdict
        except OutOfTime:
            pass
        if obstacle:
            return Verdict(Status.NOT_CONFIRMED, f"{obstacle}. No counterexample was found either")
        if late:
            raise OutOfTime
        return Verdict(Status.UNMET, "no call was found in which its premises hold and it claims something")


def decide(question: Question, seconds: float) -> Verdict:
    decider = _Decider(question, seconds)
    try:
        return decider.decide()._replace(paths=decider.paths)
    except OutOfTime:
        return out_of_time(seconds, decider.paths)
