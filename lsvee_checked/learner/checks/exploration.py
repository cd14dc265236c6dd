"""A call of EXPLORE-ON-DEMAND, as its claims see it. It may test any survivor, and train in any order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from lsvee_checked.core.call import Call
from lsvee_checked.core.events import Sample
from lsvee_checked.learner.checks.rules import Tail, TightRules
from lsvee_checked.learner.checks.subroutine import ListingCall, PolicyTest
from lsvee_checked.truth.path_truth import PathTruth
from lsvee_checked.truth.sets import Members
from lsvee_checked.truth.values import Values
from lsvee_contracts.claims import search, tight
from lsvee_contracts.claims.registry import Unknown, largest_at_most
from lsvee_contracts.claims.td_elim import risk_bound
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.protocol import Path
from lsvee_contracts.reference import terminates


class TrainedStates:
    """The states at which some survivors need no more training. Each is judged when it is first asked for."""

    def __init__(self, call: ExplorationCall, members: Members) -> None:
        self._call, self._members = call, members
        self._known: dict[int, bool] = {}

    def __contains__(self, s: object) -> bool:
        assert isinstance(s, int)
        if s not in self._known:
            self._known[s] = self._call.trained(self._call.context.mixture(((s, ONE),)), self._members)
        return self._known[s]


class ExplorationTest(PolicyTest):
    trained: TrainedStates

    @cached_property
    def q(self) -> Q:
        """The chance that the policy visits a state that is not `trained`."""
        return self.context.known.escape_probability(self.f, self.trained)

    @property
    def predicted(self) -> Q:
        """V^f at the start."""
        truth = self.context.known
        return sum((p * truth.predicted(s, [self.f])[self.f] for s, p in truth.problem.start), Q(0))

    def visited(self) -> Iterator[int]:
        """The states along its paths; where moves are random, those that they may have gone through."""
        if (root := self.context.find(())) is None:
            raise Unknown(Unknown.NO_MODEL)
        for path in dict.fromkeys(self.paths()):
            here = root
            for a in path:
                yield from (s for s, _ in here.states)
                here = here.children[a] if here.children else here


class ExplorationCall(ListingCall):
    test: ExplorationTest

    def accept(self, F: Survivors, v_star_estimate: Q, epsilon: Q, delta: Q) -> None:
        self.given = self._survivors = self.context.members(F)
        self.v_star_estimate, self.epsilon, self.delta = v_star_estimate, epsilon, delta
        self.phi, self.plan = self.rules.phi(epsilon), self.rules.exploring(epsilon, delta)
        self._undecided = self._tested = False
        self._owed: Counter[Path] = Counter()
        """The prefixes of the latest failed test that are still to be trained."""
        self._done: set[Path] = set()
        self._failures: list[bool] = []
        """For each failed test, whether its paths left the trained states."""

    def trained(self, at: PathTruth, members: Members) -> bool:
        """Whether a state is settled, or under `paper` whether it is in the L of equation 12."""
        if isinstance(self.rules, TightRules):
            return tight.bellman(self.context.bellman_errors(at, members), self.phi, self.sqrt_k).holds
        tau1 = search.accessed_bias(self.H - at.level - 1, self.phi, self.sqrt_k)
        bound = risk_bound(self.phi, self.sqrt_2k, tau1)
        return largest_at_most(self.context.risks(at, members), bound).holds

    # Algorithm 8

    def drew(self, sample: Sample) -> None:
        if sample.kind != "rollout":
            super().drew(sample)
            return
        self.samples.append(sample)
        self._decide(passed=False)
        self.expect("next step", "rollout", "dfs_learn", not self._owed)
        self.test = test = ExplorationTest(self.context, sample)
        test.trained, self._undecided, self._tested = TrainedStates(self, self._survivors), True, True
        self.context.spent += self.plan.delta
        self._survivor_tested = test.f in self._survivors
        self.expect("regressor at rollout", test.f, "a survivor", self._survivor_tested)
        self.expect("n1 and n2 at rollout", (test.n, test.keep), (self.plan.n1, self.plan.n2))

    def calling(self, child: Call) -> None:
        if self._undecided:
            self._decide(passed=False)
        if not self.following or not self.expect("next step", child.name, "dfs_learn"):
            return
        assert child.path is not None
        if self.expect("path at dfs_learn", child.path, "a prefix still owed", child.path in self._owed):
            self._owed[child.path] -= 1
            if not self._owed[child.path]:
                del self._owed[child.path]
        self.expect_survivors("dfs_learn", child.given, self._survivors)
        self.expect(
            "ε and δ at dfs_learn", (child.epsilon, child.delta), (self.epsilon, self.plan.search_delta)
        )

    def called(self, child: Call) -> None:
        self._survivors = child.kept

    def finishing(self) -> None:
        self._decide(passed=not self.cut_short)
        super().finishing()

    def expect_result(self) -> None:
        if self.expect("next step", "return", "rollout", self._tested and self.test.passed):
            self.expect("regressor at return", self.regressor, self.test.f)
            self.expect_survivors("return", self.kept, self._survivors)

    def _decide(self, passed: bool) -> None:
        """The learner has shown what it made of the latest test."""
        if not self._undecided:
            return
        test, self._undecided = self.test, False
        test.passed = passed
        due = terminates(test.estimate, self.v_star_estimate, self.plan.epsilon_demand)
        if self.expect("decision to return", passed, due) and not passed and not self.cut_short:
            prefixes = Counter(path[:length] for path in test.paths() for length in range(1, self.H))
            self._owed = prefixes if self.plan.repeats else Counter(prefixes.keys() - self._done)
            self._done.update(() if self.plan.repeats else prefixes)
        self.reached("policy test")
        if not passed and self.knows_truth and not self.plan.repeats:
            self._failures.append(any(s not in test.trained for s in test.visited()))

    def at_cap(self) -> bool:
        return self.iterations >= self.plan.max_iterations

    # What claims read

    @property
    def tails(self) -> list[Tail]:
        return self.rules.test_tails(self.epsilon, self.delta, self.test.n, self.test.keep)

    @property
    def given_values(self) -> Values:
        return self.context.values(self.here, self.given)

    @property
    def root_trained(self) -> bool:
        return self.trained(self.here, self.given)

    @property
    def chosen_value(self) -> Q:
        """A bound is owed for the policy that is returned, whichever was tested."""
        return self.policy_value if self.test.passed else self.test.value

    @property
    def tests_needed(self) -> int:
        return self.iterations + self.cut_short  # at the cap, the last test failed

    @property
    def J(self) -> int:
        return self.plan.max_iterations - 1

    @property
    def failures_and_hits(self) -> tuple[int, int]:
        if not self.knows_truth:
            raise Unknown(Unknown.NO_MODEL)
        return min(len(self._failures), self.J), sum(self._failures[: self.J])
