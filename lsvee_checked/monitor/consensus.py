"""The contracts of CONSENSUS: Algorithm 6 and Theorem 4."""

from __future__ import annotations

from typing import Any

from lsvee_checked.monitor.frame import Frame, World, exact_estimates
from lsvee_checked.monitor.listings import consensus_step
from lsvee_contracts.claims import pseudocode
from lsvee_contracts.claims.consensus import thm4_complete, thm4_estimation, thm4_sound
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.estimators import weighted_sum
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Agreement, ObservationCounts, Path, Survivors
from lsvee_contracts.schedules.base import Testing


def sample_means(
    world: World, path: Path, F: Survivors, sample: ObservationCounts
) -> tuple[dict[int, Q], dict[int, Q]]:
    """V̂^f by the definition: for every f, and for one f of each kind that the truth tells apart."""
    observations = world.truth.support[world.truth.state_at(path)] if world.truth else tuple(sample)
    counts = [sample.get(x, 0) for x in observations]
    n = sum(counts)
    kinds = world.regressors.by_values(F, observations)
    means = [weighted_sum(counts, values) / n for values in kinds.keys]
    return kinds.by_regressor(means), dict(zip(kinds.first, means, strict=True))


def _conclusions(
    world: World, s: int, F: Survivors, testing: Testing, agreed: bool
) -> list[tuple[str, Check]]:
    values = world.known.predicted(s, F)
    return [
        ("thm4.complete", thm4_complete(agreed, values, testing.epsilon_test, testing.phi)),
        ("thm4.sound", thm4_sound(agreed, values, testing.epsilon_test, testing.phi)),
    ]


class ConsensusFrame(Frame):
    name = "consensus"
    returns = "(agreed, estimates)"
    path: Path

    def accept(self, path: Path, F: Survivors, testing: Testing) -> None:
        self.path, self.F, self.testing = tuple(path), tuple(F), testing
        self.step = consensus_step(self.path, self.F, testing)

    def enter(self) -> None:
        self.world.spent += self.testing.delta
        if self.parent is None:
            self.board.record(
                "assumption.samples", pseudocode.enough_samples(self.testing.n, self.testing.needed)
            )

    def read(self, returned: Any) -> Agreement:
        agreed, estimates = returned
        return Agreement(bool(agreed), exact_estimates(estimates))

    def finish(self, result: Agreement) -> None:
        world, board, F, testing = self.world, self.board, self.F, self.testing
        agreed, estimates = result
        board.record("call.result", pseudocode.well_formed(F, F, estimates.keys() == set(F)))
        asked: dict[object, int] = {("observe", self.path): testing.n}
        board.record("consensus.sample", pseudocode.consensus_sample(self.totals(), asked))
        means: dict[int, Q] = {}
        if sample := self.sample("observe"):
            expected, means = sample_means(world, self.path, F, sample)
            board.record("consensus.estimates", pseudocode.consensus_estimates(estimates, expected))
            board.record(
                "consensus.decision", pseudocode.consensus_decision(agreed, means, testing.epsilon_test)
            )
        else:
            board.skip("consensus.estimates", "consensus.decision")
        if world.truth is None:
            board.skip("thm4.estimation", "thm4.complete", "thm4.sound")
            return
        s = world.truth.state_at(self.path)
        if means:
            board.record("thm4.estimation", thm4_estimation(means, world.truth.predicted(s, F), testing.phi))
        else:
            board.skip("thm4.estimation")
        board.record_all(world.memo(_conclusions)(s, F, testing, agreed))
