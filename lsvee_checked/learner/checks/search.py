"""A call of DFS-LEARN, as its claims see it. The paper leaves the order of the actions free."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

from lsvee_checked.core.call import Call
from lsvee_checked.learner.checks.consensus import ConsensusCall
from lsvee_checked.learner.checks.subroutine import ListingCall
from lsvee_checked.learner.checks.td_elim import TdElimCall
from lsvee_checked.truth.path_truth import PathTruth
from lsvee_checked.truth.predictions import by_estimate, read_estimates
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


class SearchCall(ListingCall):
    path: Path

    def accept(self, path: Path, F: Survivors, epsilon: Q, delta: Q) -> None:
        self.path, self.place, self.epsilon, self.delta = path, self.context.find(path), epsilon, delta
        self.given = self._survivors = self.context.members(F)
        self._eta = self.context.shape.H - len(path)
        self._outer: SearchCall = self.parent._outer if isinstance(self.parent, SearchCall) else self
        if self._outer is self:
            self._places: list[PathTruth | None] = []
            """Where TD-ELIM has run since the outermost DFS-LEARN began."""
            self._searches = 0
        self._outer._searches += 1
        self._first = len(self._outer._places)
        self._estimates: dict[int, Estimates] = {}
        self._disagree: set[int] = set()
        self._trained: Call | None = None
        self._agreeing: Call | None = None

    def returned(self, result: Trained) -> None:
        self.result, self.kept = result, self.context.members(result.survivors)

    # Algorithm 5

    def calling(self, child: Call) -> None:
        if not self.following or not self.expect("next step", child.name, "return", self._trained is None):
            return
        self.expect_survivors(child.name, child.given, self._survivors)
        rules, path = self.rules, child.path
        a = path[-1] if path and path[:-1] == self.path else None
        if isinstance(child, ConsensusCall):
            fresh = a is not None and a not in self._estimates
            if self.expect("path at consensus", path, "a child not yet tested", fresh):
                self._expect_parameters(child, rules.testing(self.epsilon, self.delta, self._eta - 1))
        elif isinstance(child, SearchCall):
            self.expect("path at dfs_learn", path, "a child that did not agree", a in self._disagree)
            self.expect("ε and δ at dfs_learn", (child.epsilon, child.delta), (self.epsilon, self.delta))
        elif isinstance(child, TdElimCall):
            done = self._eta == 1 or (len(self._estimates) == self.K and not self._disagree)
            self.expect("next step", "td_elim", "to test or train a child", done)
            self.expect("path at td_elim", path, self.path)
            self._expect_parameters(child, rules.training(self.epsilon, self.delta, self._eta))
            for a, used in enumerate(child.child_estimates if self.following else ()):
                self._expect_estimates("child estimates at td_elim", used, self._estimates.get(a), 1)
        else:
            self.expect("next step", child.name, "consensus, dfs_learn or td_elim")

    def called(self, child: Call) -> None:
        if isinstance(child, TdElimCall):
            self._outer._places.append(child.place)
            self._trained, self._survivors = child, child.kept
        elif child.path and isinstance(child, ConsensusCall | SearchCall):
            a, self._survivors = child.path[-1], child.kept
            self._estimates[a] = child.result.estimates
            self._disagree.discard(a)
            if isinstance(child, ConsensusCall) and not child.agreed:
                self._disagree.add(a)
            elif isinstance(child, ConsensusCall):
                self._agreeing = child
                self.reached("child that agrees", (child.place, child.given, self.epsilon))
                self._agreeing = None

    def expect_result(self) -> None:
        if self.expect("next step", "return", "td_elim", self._trained is not None):
            assert self._trained is not None
            if self.expect_survivors("return", self.kept, self._trained.kept):
                self._expect_estimates("result", self.result.estimates, self._trained.result.estimates, 0)

    def _expect_parameters(self, child: ConsensusCall | TdElimCall, prescribed: Testing | Training) -> None:
        if not same_parameters(child.parameters, prescribed):
            used, wanted = vars(child.parameters), vars(prescribed)
            name = next(name for name in used if used[name] != wanted[name])
            self.expect(f"{name} at {child.name}", used[name], wanted[name])

    def _expect_estimates(self, what: str, used: Estimates, expected: Estimates | None, below: int) -> None:
        """None expects zeros."""
        if used is expected or (expected is None and used.means == (ZERO,)):
            return
        level, members = len(self.path) + below, self._survivors
        given = read_estimates(used, members, level)
        wanted = read_estimates(
            Estimates.zeros(members.F, level) if expected is None else expected, members, level
        )
        assert given is not None
        assert wanted is not None
        if not (check := errors_at_most(given, wanted, ZERO)).holds:
            (f,) = check.regressors
            self.expect(what, given[f], wanted[f])

    def at_cap(self) -> bool:
        return self._outer._searches >= self.context.shape.M * self.context.shape.H

    def on_entry(self) -> Hashable:
        return None if self.parent is None else self.given

    def on_exit(self) -> Hashable:
        if self.cut_short or self.kept is not self.given or len(self._outer._places) != self._first + 1:
            return None
        return self.place, self.kept, self.result.estimates.groups, self.epsilon, self.delta, self.episodes

    # What claims read

    @property
    def estimates(self) -> Values | None:
        return read_estimates(self.result.estimates, self.kept, len(self.path))

    def covered(self) -> bool:
        return by_estimate(self.result.estimates, self.kept, len(self.path)) is not None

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
        if self.cut_short and self._outer is self:
            return self._searches + 1
        return len(self._outer._places) - self._first

    @property
    def trained(self) -> list[PathTruth]:
        return [place for place in self._outer._places[self._first :] if place]

    @property
    def episodes_per_call(self) -> Num:
        if self.cut_short:
            raise Unknown(Unknown.CUT_SHORT)
        H, K, M, N = self.context.shape
        cells = N * M * H / self.delta
        bound: Num = episodes_per_call(H, K, self.epsilon, log(8 * cells), log(4 * K * cells))
        return bound
