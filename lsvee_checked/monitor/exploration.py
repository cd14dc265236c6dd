"""The contracts of EXPLORE-ON-DEMAND: Algorithm 8, with Theorem 6 or our own analysis."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import Any, ClassVar, NamedTuple

from lsvee_checked.monitor import listings, tails
from lsvee_checked.monitor.frame import Frame, ListedFrame, Step, World, check_learned
from lsvee_checked.monitor.search import check_given
from lsvee_contracts.claims import exploration as paper
from lsvee_contracts.claims import pseudocode, tight
from lsvee_contracts.claims.td_elim import risk_bound
from lsvee_contracts.exact import Q, rational, sqrt
from lsvee_contracts.protocol import Learned, Rollouts, Stopped, Survivors


class _Test(NamedTuple):
    """A policy test whose result the learner has yet to show, with the truth about it."""

    episodes: Rollouts
    value: Q
    q: Q
    inside: frozenset[int]


class ExplorationFrame(ListedFrame):
    name = "explore_on_demand"
    predicate = pseudocode.explore_on_demand_steps
    entry_claim: ClassVar[str]
    test_claims: ClassVar[tuple[str, ...]]

    def accept(self, F: Survivors, v_star_estimate: Q, epsilon: Q, delta: Q) -> None:
        self.F = self.survivors = tuple(F)
        self.v_star_estimate, self.epsilon, self.delta = rational(v_star_estimate), epsilon, delta
        self.step = listings.explore_step(self.F, self.v_star_estimate, epsilon, delta)
        self.iterations = 0
        self.test: _Test | None = None

    def enter(self) -> None:
        schedule = self.world.schedule
        self.plan, self.phi = schedule.exploring(self.epsilon, self.delta), schedule.phi(self.epsilon)
        self.follow(
            listings.explore_on_demand(schedule, self.F, self.v_star_estimate, self.epsilon, self.delta)
        )
        check_given(self, self.epsilon, self.delta)
        if self.world.truth:
            self.check_entry()
        else:
            self.board.skip(self.entry_claim)

    def takes(self, step: Step) -> None:
        if self._expected is listings.PAUSE and step["step"] != "return":
            self.took(None)
        super().takes(step)
        self._settle(passed=step["step"] == "return")

    def called(self, child: Frame, result: Any) -> None:
        self.took(result)
        self.survivors = getattr(result, "survivors", self.survivors)

    def rolled(self, f: int, n: int, keep: int, episodes: Rollouts) -> None:
        super().rolled(f, n, keep, episodes)
        self.iterations += 1
        self.world.spent += self.plan.delta
        self.board.record_from(tails.of_policy_test, self.world, self.epsilon, self.plan.delta, n, keep)
        if f not in self.survivors:  # the lemmas speak of survivors only
            self.board.record("call.result", pseudocode.well_formed((f,), self.survivors, covered=True))
        if truth := self.world.truth:
            inside = self.inside()
            self.test = _Test(episodes, truth.policy_value(f), truth.escape_probability(f, inside), inside)
            self.check_estimate(f, episodes.total / n, self.test)
        else:
            self.board.skip(*self.test_claims)

    def finish(self, result: Learned) -> None:
        check_learned(self, result)
        if self.test and self.world.truth:  # the bound is owed for the policy returned, whichever was tested
            self.test = self.test._replace(value=self.world.truth.policy_value(result.regressor))
        self.ends(listings.return_step(result))
        self.check_iterations(self.iterations)

    def stopped(self, stop: Stopped) -> None:
        self.ends(None)
        self._settle(passed=False)
        self.check_iterations(self.iterations + 1)  # the last test failed

    def _settle(self, passed: bool) -> None:
        if self.test is not None:
            test, self.test = self.test, None
            self.check_decision(passed, test)

    def visited(self, test: _Test) -> Iterator[int]:
        children = self.world.known.problem.children
        for path in test.episodes.paths():
            yield from accumulate(path[:-1], lambda s, a: children[s][a], initial=0)

    def inside(self) -> frozenset[int]:
        """The states that need no more training."""
        raise NotImplementedError

    def check_entry(self) -> None:
        raise NotImplementedError

    def check_estimate(self, f: int, estimate: Q, test: _Test) -> None:
        raise NotImplementedError

    def check_decision(self, passed: bool, test: _Test) -> None:
        raise NotImplementedError

    def check_iterations(self, iterations: int) -> None:
        raise NotImplementedError


def _learned(world: World, F: Survivors, epsilon: Q) -> frozenset[int]:
    schedule = world.schedule
    phi, sqrt_2k = schedule.phi(epsilon), sqrt(2 * schedule.shape.K)
    return world.known.learned(
        F, cache(lambda eta: risk_bound(phi, sqrt_2k, schedule.accessed_bias(eta - 1, phi)))
    )


class PaperExploration(ExplorationFrame):
    entry_claim = "thm6.pre"
    test_claims = ("thm6.event", "lemma8", "lemma6", "lemma7", "lemma9", "thm6.progress")

    def inside(self) -> frozenset[int]:
        return self.world.memo(_learned)(self.survivors, self.epsilon)

    def check_entry(self) -> None:
        truth = self.world.known
        ready = paper.thm6_pre(
            self.v_star_estimate, truth.v_star[0], self.epsilon, 0 in self.inside(), truth.f_star in self.F
        )
        self.board.record("thm6.pre", ready)

    def check_estimate(self, f: int, estimate: Q, test: _Test) -> None:
        schedule, v_star = self.world.schedule, self.world.known.v_star[0]
        self.board.record(
            "thm6.event", paper.thm6_event(estimate, test.value, self.epsilon)._replace(regressors=(f,))
        )
        risk = paper.lemma8(v_star, test.value, test.q, schedule.shape.H, self.phi, schedule.sqrt_k)
        self.board.record("lemma8", risk._replace(regressors=(f,)))

    def check_decision(self, passed: bool, test: _Test) -> None:
        board, v_star = self.board, self.world.known.v_star[0]
        board.record("lemma6", paper.lemma6(passed, v_star, test.value, self.epsilon))
        board.record("lemma7", paper.lemma7(passed, v_star, test.value, self.epsilon))
        board.record("lemma9", paper.lemma9(passed, test.q, self.epsilon))
        board.record("thm6.progress", paper.thm6_progress(passed, self.visited(test), test.inside))

    def check_iterations(self, iterations: int) -> None:
        H, _, M, _ = self.world.schedule.shape
        self.record_count("thm6.iterations", paper.thm6_iterations(iterations, M, H))


def _settled(world: World, F: Survivors, epsilon: Q) -> frozenset[int]:
    truth, schedule = world.known, world.schedule
    phi = schedule.phi(epsilon)
    return frozenset(
        s
        for s in truth.problem.reachable
        if tight.bellman(truth.bellman_errors(s, F), phi, schedule.sqrt_k).holds
    )


class TightExploration(ExplorationFrame):
    entry_claim = "tight.pre"
    test_claims = ("tight.policy_event", "tight.telescope", "tight.pass", "tight.fail")
    failures = hits = 0

    def enter(self) -> None:
        super().enter()
        self.board.record_from(
            tails.of_attempts, self.world, self.epsilon, self.delta, self.plan.max_iterations - 1
        )

    def inside(self) -> frozenset[int]:
        return self.world.memo(_settled)(self.survivors, self.epsilon)

    def check_entry(self) -> None:
        truth, schedule = self.world.known, self.world.schedule
        bias = schedule.accessed_bias(schedule.shape.H, self.phi)
        values = truth.predicted(0, self.F)
        ready = tight.pre(self.v_star_estimate, values, bias, 0 in self.inside(), truth.f_star in self.F)
        self.board.record("tight.pre", ready)

    def check_estimate(self, f: int, estimate: Q, test: _Test) -> None:
        schedule, predicted = self.world.schedule, self.world.known.predicted(0, (f,))[f]
        event = tight.policy_event(estimate, test.value, self.epsilon)
        self.board.record("tight.policy_event", event._replace(regressors=(f,)))
        gap = tight.telescope(predicted, test.value, test.q, schedule.shape.H, self.phi, schedule.sqrt_k)
        self.board.record("tight.telescope", gap._replace(regressors=(f,)))

    def check_decision(self, passed: bool, test: _Test) -> None:
        self.board.record(
            "tight.pass", tight.passing(passed, self.world.known.v_star[0], test.value, self.epsilon)
        )
        self.board.record("tight.fail", tight.failing(passed, test.q, self.epsilon))
        if not passed and self.failures < self.plan.max_iterations - 1:
            self.failures += 1
            self.hits += any(s not in test.inside for s in self.visited(test))

    def check_iterations(self, iterations: int) -> None:
        J, (H, _, M, _) = self.plan.max_iterations - 1, self.world.schedule.shape
        if self.world.truth:
            self.board.record(
                "tight.exploration", tight.exploration(self.failures, self.hits, J, M * (H - 1))
            )
        else:
            self.board.skip("tight.exploration")
        self.record_count("tight.iterations", tight.iterations(iterations, J))
