"""From the paths of one claim to its verdict. A refutation is always a real call under the real monitor."""

from __future__ import annotations

import pickle
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from random import Random
from typing import Any

from lsvee_checked.errors import UsageError
from lsvee_checked.verification.reals.explorer import CannotFollow, OutOfTime
from lsvee_checked.verification.reals.solving import Z3Explorer, is_impossible, points
from lsvee_checked.verification.symbolic.calls.instance import CallSizes, FixedNumbers
from lsvee_checked.verification.symbolic.calls.paths import Path, Paths
from lsvee_checked.verification.symbolic.calls.questions import CallQuestion
from lsvee_checked.verification.symbolic.engine import CrossHairExplorer
from lsvee_checked.verification.symbolic.verdicts import Status, Tool, Verdict, out_of_time
from lsvee_checked.verification.symbolic.worker import LOADING_SECONDS, within
from lsvee_contracts.exact import Q

_FIRST_SEARCHES, _MOST_SEARCHES, _PATHS_A_SEARCH, _TRIES_A_SEARCH = 8, 240, 40, 3
_CROSSHAIR_SHARE = 1 / 6
"""CrossHair's time, as a share of the time that z3 gets after it."""
_SOLVER_SECONDS = 5
"""Extra time, for a question to z3 that was put just before the time ran out."""
_TENTHS = FixedNumbers(Q(1, 10), Q(1, 10))


class _Decider(Paths):
    def __init__(self, question: CallQuestion, seconds: float) -> None:
        super().__init__(question)
        self.tool: Tool = "crosshair"
        self.seconds, self.handover = seconds, time.process_time() + _CROSSHAIR_SHARE * seconds
        self.deadline = self.handover + seconds
        self.paths, self.met, self.searches = 0, False, 0
        self.proved: dict[CallSizes, str] = {}
        """For each size that is proved, the tools that proved it."""
        self.suspect: dict[str, Any] = {}
        """The φ, δ and n of a failure that z3 did not rule out. Most searches then have them."""

    def explore(
        self, sizes: CallSizes, fixed: FixedNumbers, deadline: float
    ) -> Iterator[Path | CannotFollow]:
        """Follow every path with CrossHair. Once its time is up, z3 takes over."""
        rng = None if fixed.seed is None else Random(fixed.seed)
        first = self.tool == "crosshair"
        explorer = CrossHairExplorer(self.handover, rng) if first else Z3Explorer(deadline, rng)
        follow = partial(self.follow, sizes, fixed, explorer.searching and not self.met, explorer)
        try:
            for path in explorer.explore(follow):
                self.paths += 1
                yield path
        except OutOfTime:
            if not first:
                raise
            self.tool = "z3"
            yield from self.explore(sizes, fixed, deadline)

    def refutation(self) -> Verdict | None:
        """Make the next search, which also looks for a call that meets the premises."""
        sizes, fixed = self.search(self.searches)
        fixed = fixed._replace(**self.suspect) if self.searches % 3 else fixed
        tries, paths = 0, self.explore(sizes, fixed, self.deadline)
        self.searches += 1
        for path in islice(paths, _PATHS_A_SEARCH):
            if isinstance(path, Path) and (path.end == "false" or (path.end == "met" and not self.met)):
                for call in self.real_calls(path):
                    if call.failure:
                        return call.failure
                    self.met |= call.met
                if (tries := tries + (path.end == "false")) == _TRIES_A_SEARCH:
                    break
        return None

    def obstacle(self, fixed: FixedNumbers) -> str | CannotFollow | None:
        """Say what stands in the way of a proof at the sizes that are left, if anything does."""
        for sizes in (sizes for sizes in self.sizes if sizes not in self.proved):
            helped = False
            for path in self.explore(sizes, fixed, self.deadline - self.seconds / 5):  # the rest is to search
                if isinstance(path, CannotFollow):
                    return path
                if path.end == "false" and not (helped := is_impossible(path.instance.explorer)):
                    if isinstance(path.error, UsageError):
                        return str(path.error)
                    if path.error:
                        return CannotFollow(f"on symbolic numbers it raises {path.error!r}")
                    for at in islice(points(path.instance.explorer), 0 if fixed.phi else 1):
                        n = min(int(at["n"]), 10**30)
                        self.suspect = {"phi": at["phi"], "delta": at["delta"], "least_n": n}
                    return f"z3 did not rule out a failure at {sizes}"
            self.proved[sizes] = "crosshair with z3" if helped and self.tool == "crosshair" else self.tool
        return None

    def confirmed(self, fixed: FixedNumbers) -> Verdict:
        given = [*self._given, *self.question.theorems]
        by = {tool: [str(s) for s in self.sizes if self.proved[s] == tool] for tool in self.proved.values()}
        parts = [
            "(H, N, K, observations) = "
            + " and ".join(f"{', '.join(s)} by {tool}" for tool, s in by.items()),
            f"rewards 0 or {Q(1, self.sizes[0].H)}",
            f"only φ = {fixed.phi}, δ = {fixed.delta} and the schedule's n"
            if fixed.phi
            else "any φ, δ and n",
            *([f"given {', '.join(given)}"] if given else []),
        ]
        self.tool = "z3" if "z3" in by else "crosshair"
        detail = f"Proved at fixed sizes, for a run's first call, at the root: {'; '.join(parts)}."
        return Verdict(Status.CONFIRMED, detail)

    def smaller(self, verdict: Verdict) -> Verdict:
        """Search a little more, for a counterexample with fewer regressors."""
        if found := verdict.counterexample:
            self.sizes = [sizes for sizes in self.sizes if sizes.N < found.case.problem.shape.N]
            with suppress(OutOfTime):
                for _ in range(_FIRST_SEARCHES if self.sizes else 0):
                    if (other := self.refutation()) and other.counterexample:
                        return other
        return verdict

    def decide(self) -> Verdict:
        while self.searches < _FIRST_SEARCHES:
            if verdict := self.refutation():
                return verdict
        fixed, late = FixedNumbers(), False
        try:
            if isinstance(obstacle := self.doubt() or self.obstacle(fixed), CannotFollow):
                obstacle = self.obstacle(fixed := _TENTHS)
        except OutOfTime:
            obstacle, late = None, True
        obstacle = self.doubt() or obstacle
        with suppress(OutOfTime):
            while self.searches < _MOST_SEARCHES and (obstacle or late or not self.met):
                if verdict := self.refutation():
                    return verdict
        if obstacle:
            return Verdict(Status.NOT_CONFIRMED, f"{obstacle}. No counterexample was found either")
        if late:
            raise OutOfTime
        if not self.met:
            return Verdict(
                Status.UNMET, "no call was found in which its premises hold and it claims something"
            )
        return self.confirmed(fixed)


def answer(question: bytes, folders: list[str], seconds: float) -> Verdict:
    """In the worker, decide a pickled question. The user's modules are in the `folders`."""
    sys.path += [folder for folder in folders if folder not in sys.path]
    with within(LOADING_SECONDS):
        asked = pickle.loads(question)
    with within(2 * seconds + _SOLVER_SECONDS):
        return decide(asked, seconds)


def decide(question: CallQuestion, seconds: float) -> Verdict:
    decider = _Decider(question, seconds)
    try:
        verdict = decider.smaller(decider.decide())
    except OutOfTime:
        verdict = out_of_time(seconds)
    return verdict._replace(paths=decider.paths, tool=decider.tool)
