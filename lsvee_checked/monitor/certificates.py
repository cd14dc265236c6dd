"""The contracts of our adaptive loop and of its certificates."""

from __future__ import annotations

from typing import Any

from lsvee_checked.monitor.consensus import ConsensusFrame, sample_means
from lsvee_checked.monitor.frame import Frame, check_learned, read_learned
from lsvee_checked.monitor.guarantee import LsveeFrame, check_optimal
from lsvee_checked.monitor.search import check_given
from lsvee_checked.monitor.td_elim import TdElimFrame
from lsvee_contracts.claims import adaptive
from lsvee_contracts.claims.exploration import delta_spent
from lsvee_contracts.claims.pseudocode import well_formed
from lsvee_contracts.claims.td_elim import alive
from lsvee_contracts.exact import ZERO, Num, Q, rational
from lsvee_contracts.protocol import Certificate, Learned, Path, Rollouts, Stopped, Survivors
from lsvee_contracts.schedules.adaptive import Adaptive
from lsvee_contracts.schedules.base import Testing


class _AdaptiveFrame(Frame):
    @property
    def schedule(self) -> Adaptive:
        assert isinstance(self.world.schedule, Adaptive)
        return self.world.schedule

    def check_probe(self, testing: Testing) -> None:
        justified = self.schedule.probing(testing.needed, testing.delta)
        self.board.record("adaptive.parameters", adaptive.parameters(testing, justified))


class CertifyFrame(_AdaptiveFrame):
    name = "certify"
    returns = "(regressor, upper, lower, paths)"

    def accept(self, F: Survivors, testing: Testing, keep: int) -> None:
        self.F, self.testing = tuple(F), testing
        self.step = {"step": self.name}
        self.estimates: dict[int, Q] = {}
        self.means: dict[int, Q] = {}
        """The mean return of each policy that was rolled out."""

    def enter(self) -> None:
        self.check_probe(self.testing)
        if self.parent is None and self.world.truth:
            self.board.record("thm3.pre.alive", alive(self.world.truth.f_star, self.F))

    def calling(self, child: Frame) -> None:
        used = (child.name, child.path, child.F, getattr(child, "testing", None))
        self.board.record(
            "adaptive.parameters", adaptive.parameters(used, ("consensus", (), self.F, self.testing))
        )

    def called(self, child: Frame, result: Any) -> None:
        if child.sample:
            self.estimates = sample_means(self.world, self.F, child.sample).one_of_each()

    def rolled(self, f: int, n: int, keep: int, episodes: Rollouts) -> None:
        self.board.record("adaptive.parameters", adaptive.parameters(n, self.testing.n))
        self.world.spent += self.testing.delta
        self.means[f] = episodes.total / n
        if truth := self.world.truth:
            event = adaptive.return_event(self.means[f], truth.policy_value(f), self.testing.phi)
            self.board.record("adaptive.return_event", event._replace(regressors=(f,)))
        else:
            self.board.skip("adaptive.return_event")

    def read(self, returned: Any) -> Certificate:
        f, upper, lower, paths = returned
        return Certificate(int(f), rational(upper), rational(lower), paths)

    def finish(self, result: Certificate) -> None:
        board, (f, upper, lower, _) = self.board, result
        board.record(
            "call.result",
            well_formed(self.F, self.F, f in self.F and f in self.means and bool(self.estimates)),
        )
        board.record(
            "adaptive.certificate",
            adaptive.certificate(upper, lower, self.estimates, self.means[f], self.testing.phi),
        )
        if truth := self.world.truth:
            board.record("adaptive.upper", adaptive.upper(truth.v_star[0], upper))
            board.record(
                "adaptive.lower", adaptive.lower(lower, truth.policy_value(f))._replace(regressors=(f,))
            )
        else:
            board.skip("adaptive.upper", "adaptive.lower")


class CertifiedSearchFrame(_AdaptiveFrame):
    name = "certified_search"
    returns = "(regressor, survivors)"

    def accept(self, F: Survivors, epsilon: Q, delta: Q) -> None:
        self.F = self.survivors = tuple(F)
        self.epsilon, self.delta = epsilon, delta
        self.step = {"step": self.name}
        self.first_spent = self.world.spent
        self.radii: dict[Path, Num] = {}
        """Of the estimates made since the last TD-ELIM."""
        self.last: tuple[int, Q] | None = None
        """The policy that may be returned, and the width of its certificate."""

    def enter(self) -> None:
        check_given(self, self.epsilon, self.delta / 4)

    def calling(self, child: Frame) -> None:
        board = self.board
        board.record("adaptive.survivors", adaptive.survivors(child.F, self.survivors))
        if isinstance(child, ConsensusFrame):
            self.check_probe(child.testing)
            self.radii[child.path] = child.testing.phi
        elif isinstance(child, TdElimFrame):
            H, K, _, _ = self.schedule.shape
            radii = [self.radii.pop((*child.path, a), 1) for a in range(K) if len(child.path) < H - 1]
            justified = self.schedule.eliminating(
                child.training.needed, child.training.delta, max(radii, default=ZERO)
            )
            board.record("adaptive.parameters", adaptive.parameters(child.training, justified))
        elif isinstance(child, LsveeFrame):
            board.record(
                "adaptive.parameters",
                adaptive.parameters((child.epsilon, child.delta), (self.epsilon, self.delta / 2)),
            )

    def called(self, child: Frame, result: Any) -> None:
        self.survivors = getattr(result, "survivors", self.survivors)
        if isinstance(child, LsveeFrame):
            self.last = result.regressor, ZERO
            self.board.record("delta.spent", delta_spent(self.world.spent - self.first_spent, self.delta))
            return
        if isinstance(child, CertifyFrame):
            self.last = result.regressor, result.upper - result.lower
            self.certificate = result
        self.board.record("delta.spent", delta_spent(self.world.spent - self.first_spent, self.delta / 2))

    def read(self, returned: Any) -> Learned:
        return read_learned(returned)

    def finish(self, result: Learned) -> None:
        check_learned(self, result)
        f, width = self.last or (None, ZERO)
        self.board.record("adaptive.stop", adaptive.stop(f == result.regressor, width, self.epsilon))
        if width:
            self.world.certificate = self.certificate
        self._conclude(result.regressor)

    def stopped(self, stop: Stopped) -> None:
        self._conclude(stop.survivors[0])

    def _conclude(self, f: int) -> None:
        check_optimal(self, f, self.epsilon)
        used, bound = (
            self.world.episodes - self.first_episode,
            self.schedule.episode_bound(self.epsilon, self.delta / 2),
        )
        self.record_count("adaptive.episodes", adaptive.episodes(used, bound))
