"""A call of DFS-LEARN, as its claims see it. The paper leaves the order of the actions free."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from lsvee_checked.core.call import Call, Inputs
from lsvee_checked.learner.checks.consensus import ConsensusCall
from lsvee_checked.learner.checks.subroutine import ListingCall
from lsvee_checked.learner.checks.td_elim import TdElimCall
from lsvee_checked.truth.path_truth import PathTruth
from lsvee_checked.truth.predictions import read_estimates
from lsvee_checked.truth.sets import Members
from lsvee_checked.truth.values import Values
from lsvee_contracts.claims.registry import Unknown, errors_at_most
from lsvee_contracts.claims.search import episodes_per_call
from lsvee_contracts.classes.estimates import Estimates
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import ZERO, Num, Q, log
from lsvee_contracts.protocol import Path, Stopped, Trained
from lsvee_contracts.schedules.base import Testing, Training


@lru_cache(1 << 16)
def same_parameters(used: Testing | Training, prescribed: Testing | Training) -> bool:
    return used == prescribed


class Accessed(NamedTuple):
    """A path with η actions left, where TD-ELIM has run or else CONSENSUS has returned true."""

    values: Values
    trained: bool
    eta: int


@dataclass
class _Descent:
    """An outermost DFS-LEARN: how many calls of itself it has had, and where TD-ELIM has run in it."""

    searches: int = 0
    places: list[PathTruth | None] = field(default_factory=list)


class SearchCall(ListingCall):
    path: Path

    def accept(self, path: Path, F: Survivors, epsilon: Q, delta: Q) -> None:
        self.path, self.place, self.epsilon, self.delta = path, self.context.find(path), epsilon, delta
        self.given = self._survivors = self.context.members(F)
        self.phi = self.rules.phi(epsilon)
        self._eta = self.H - len(path)
        self._testing = self.rules.testing(epsilon, delta, max(1, self._eta - 1))
        self._outer: _Descent = self.parent._outer if isinstance(self.parent, SearchCall) else _Descent()
        self._outer.searches += 1
        self._first = len(self._outer.places)
        self._estimates: dict[int, Estimates] = {}
        self._disagree: set[int] = set()
        self._trained: tuple[Members, Estimates] | None = None
        self._agreeing: Call | None = None

    def returned(self, result: Trained) -> None:
        self.result, self.kept = result, self.context.members(result.survivors)

    # Algorithm 5

    def calling(self, child: Call) -> None:
        if self._trained or not self.following:
            self.depart("next step", child.name, "return")
            return
        if child.given is not self._survivors:
            self.expect_survivors(child.name, child.given, self._survivors)
        path = child.path
        a = path[-1] if path and path[:-1] == self.path else None
        if isinstance(child, ConsensusCall):
            if a is None or a in self._estimates:
                self.depart("path at consensus", path, "a child not yet tested")
            self._expect_parameters(child, self._testing)
        elif isinstance(child, SearchCall):
            self.expect("path at dfs_learn", path, "a child that did not agree", a in self._disagree)
            self.expect("ε and δ at dfs_learn", (child.epsilon, child.delta), (self.epsilon, self.delta))
        elif isinstance(child, TdElimCall):
            done = self._eta == 1 or (len(self._estimates) == self.K and not self._disagree)
            self.expect("next step", "td_elim", "to test or train a child", done)
            self.expect("path at td_elim", path, self.path)
            self._expect_parameters(child, self.rules.training(self.epsilon, self.delta, self._eta))
            for a, used in enumerate(child.child_estimates):
                if used is not (expected := self._estimates.get(a)):
                    self._expect_estimates("child estimates at td_elim", used, expected, 1)
        else:
            self.expect("next step", child.name, "consensus, dfs_learn or td_elim")

    def called(self, child: Call) -> None:
        self._survivors = child.kept
        if isinstance(child, ConsensusCall) and child.path:
            self._estimates[child.path[-1]] = child.result.estimates
            if not child.agreed:
                self._disagree.add(child.path[-1])
                return
            self._agreeing = child
            self.reached("child that agrees", (child.place, [child.given, self.epsilon]))
            self._agreeing = None
        elif isinstance(child, TdElimCall):
            self._outer.places.append(child.place)
            self._trained = child.kept, child.result.estimates
        elif isinstance(child, SearchCall) and child.path:
            self._estimates[child.path[-1]] = child.result.estimates
            self._disagree.discard(child.path[-1])

    def expect_result(self) -> None:
        if self.expect("next step", "return", "td_elim", self._trained is not None):
            assert self._trained is not None
            if self.expect_survivors("return", self.kept, self._trained[0]):
                self._expect_estimates("result", self.result.estimates, self._trained[1], 0)

    def _expect_parameters(self, child: ConsensusCall | TdElimCall, prescribed: Testing | Training) -> None:
        if not same_parameters(child.parameters, prescribed):
            used, wanted = vars(child.parameters), vars(prescribed)
            name = next(name for name in used if used[name] != wanted[name])
            self.expect(f"{name} at {child.name}", used[name], wanted[name])

    def _expect_estimates(self, what: str, used: Estimates, expected: Estimates | None, below: int) -> None:
        """None expects zeros."""
        if used is expected or not self.following or (expected is None and used.means == (ZERO,)):
            return
        level, members = len(self.path) + below, self._survivors
        together = self.context.predictions(members, level).grouping
        given = read_estimates(used, together)
        wanted = read_estimates(Estimates.zeros(members.F, level) if expected is None else expected, together)
        assert given is not None
        assert wanted is not None
        if not (check := errors_at_most(given, wanted, ZERO)).holds:
            (f,) = check.regressors
            self.expect(what, given[f], wanted[f])

    def at_cap(self) -> bool:
        return self._outer.searches >= self.context.shape.M * self.context.shape.H

    def on_entry(self) -> Inputs | None:
        return None if self.parent is None else (self.given, [])

    def on_exit(self) -> Inputs | None:
        if self.cut_short or self.kept is not self.given or len(self._outer.places) != self._first + 1:
            return None
        return (self.place, self.kept), [self.epsilon, self.delta, self.episodes]

    # What claims read

    @property
    def estimates(self) -> Values | None:
        together = self.context.predictions(self.kept, len(self.path)).grouping
        return read_estimates(self.result.estimates, together)

    def covered(self) -> bool:
        if self._trained and self._trained[0] is self.kept and self._trained[1] is self.result.estimates:
            return True  # as TD-ELIM returned them
        return self.estimates is not None

    @property
    def accessed(self) -> Accessed:
        if self.cut_short:
            raise Unknown(Unknown.CUT_SHORT)
        at = self._agreeing or self
        return Accessed(at.values, at is self, self.H - at.here.level)

    def stopped(self, stop: Stopped) -> None:
        self.cut_short, self.kept = True, self._survivors

    @property
    def trainings(self) -> int:
        """T. Where the cap ended it, each call that began would have ended in a TD-ELIM."""
        if self.cut_short and not isinstance(self.parent, SearchCall):
            return self._outer.searches + 1
        return len(self._outer.places) - self._first

    @property
    def trained(self) -> list[PathTruth]:
        return [place for place in self._outer.places[self._first :] if place]

    @property
    def episodes_per_call(self) -> Num:
        if self.cut_short:
            raise Unknown(Unknown.CUT_SHORT)
        H, K, M, N = self.context.shape
        cells = N * M * H / self.delta
        bound: Num = episodes_per_call(H, K, self.epsilon, log(8 * cells), log(4 * K * cells))
        return bound
