"""Calls of our adaptive loop and of its certificates, as their claims see them."""

from __future__ import annotations

from collections.abc import Callable

from lsvee_checked.core.call import Call
from lsvee_checked.core.events import RoundTrace, Sample
from lsvee_checked.learner.checks.consensus import ConsensusCall
from lsvee_checked.learner.checks.guarantee import LsveeCall
from lsvee_checked.learner.checks.rules import AdaptiveRules
from lsvee_checked.learner.checks.subroutine import PolicyTest, SubroutineCall
from lsvee_checked.learner.checks.td_elim import TdElimCall
from lsvee_contracts.claims.registry import Check, Unknown
from lsvee_contracts.classes.estimates import Estimates
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import ONE, ZERO, Num, Q
from lsvee_contracts.protocol import Certificate, Path
from lsvee_contracts.schedules.base import Testing


class _AdaptiveCall(SubroutineCall):
    rules: AdaptiveRules
    parameters: tuple[object, object] | None = None
    """What its latest step used, and what that step's sample size and share of δ justify."""

    def probes(self, testing: Testing) -> tuple[Testing, Testing]:
        return testing, self.rules.probing(testing.needed, testing.delta)


class CertifyCall(_AdaptiveCall):
    def accept(self, F: Survivors, testing: Testing, keep: int) -> None:
        self.given = self.kept = self.context.members(F)
        self.testing, self.delta, self.parameters = testing, testing.delta, self.probes(testing)
        self.phi = testing.phi
        self._probe: ConsensusCall | None = None
        self._returns: dict[int, Q] = {}
        """The mean return of each policy that was rolled out."""

    def calling(self, child: Call) -> None:
        used = child.name, child.path, child.given.same(self.given), getattr(child, "parameters", None)
        self.parameters = used, ("consensus", (), True, self.testing)
        self.reached("call")

    def called(self, child: Call) -> None:
        if isinstance(child, ConsensusCall):
            self._probe = child

    def drew(self, sample: Sample) -> None:
        super().drew(sample)
        if sample.kind != "rollout":
            return
        self.test, self.parameters = PolicyTest(self.context, sample), (sample.n, self.testing.n)
        self.context.spent += self.testing.delta
        self._returns[self.test.f] = self.test.estimate
        self.reached("rollout")

    def returned(self, result: Certificate) -> None:
        self.result = result
        self.regressor, self.upper, self.lower, _ = result

    def round(self) -> RoundTrace:
        return RoundTrace(self.context.episodes, self.regressor, float(self.lower), float(self.upper))

    def certified_by(self, predicate: Callable[..., Check]) -> Check:
        if self._probe is None or self.regressor not in self._returns:
            return Check(
                False, witness="it did not both estimate the root and roll out the policy it returns"
            )
        estimates = self._probe.estimates.extremes()
        return predicate(self.upper, self.lower, estimates, self._returns[self.regressor], self.phi)


class CertifiedSearchCall(_AdaptiveCall):
    search_share = Q(1, 4)
    certificate: Certificate | None = None
    """The one on which it stopped, if it did."""

    def accept(self, F: Survivors, epsilon: Q, delta: Q) -> None:
        self.given = self._survivors = self.context.members(F)
        self.epsilon, self.delta, self.may_spend = epsilon, delta, delta / 2
        self.phi, self._first_spent = self.rules.phi(epsilon), self.context.spent
        self._radii: dict[Path, tuple[Num, Estimates]] = {}
        """Of the estimates made since their parent was last trained."""
        self._last: Call | None = None
        """The latest call whose policy may be returned."""

    def calling(self, child: Call) -> None:
        self.handed_on = (
            self._survivors if child.given.same(self._survivors) else child.given,
            self._survivors,
        )
        self.parameters = None
        if isinstance(child, ConsensusCall):
            self.parameters = self.probes(child.parameters)
        elif isinstance(child, TdElimCall):
            below = [(*child.path, a) for a in range(self.K) if len(child.path) < self.H - 1]
            radius = max((self._radii.pop(path, (ONE,))[0] for path in below), default=ZERO)
            training = child.parameters
            self.parameters = training, self.rules.eliminating(training.needed, training.delta, radius)
        elif isinstance(child, LsveeCall):
            self.parameters = (child.epsilon, child.delta), (self.epsilon, self.delta / 2)
        self.reached("call")

    def called(self, child: Call) -> None:
        self._survivors = child.kept
        if isinstance(child, ConsensusCall):
            self._radii[child.path] = child.phi, child.result.estimates
        elif isinstance(child, CertifyCall | LsveeCall):
            self._last = child
        if isinstance(child, LsveeCall):
            self.may_spend = self.delta
        self.reached("result of a call")

    def finishing(self) -> None:
        if isinstance(self._last, CertifyCall) and not self.cut_short and self.certified:
            self.certificate = self._last.result

    @property
    def spent(self) -> Q:
        return self.context.spent - self._first_spent

    @property
    def certified(self) -> bool:
        if self.cut_short:
            raise Unknown(Unknown.CUT_SHORT)
        return self._last is not None and self._last.regressor == self.regressor

    @property
    def width(self) -> Q:
        return self._last.upper - self._last.lower if isinstance(self._last, CertifyCall) else ZERO

    @property
    def fallback_bound(self) -> int:
        return self.rules.episode_bound(self.epsilon, self.delta / 2)
