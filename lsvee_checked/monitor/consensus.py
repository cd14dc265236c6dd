"""The contracts of CONSENSUS: Algorithm 6 and Theorem 4."""

from __future__ import annotations

from typing import Any

from lsvee_checked.monitor import tails
from lsvee_checked.monitor.frame import Frame, World
from lsvee_checked.monitor.listings import consensus_step
from lsvee_checked.monitor.scoreboard import Checks
from lsvee_contracts.claims import pseudocode
from lsvee_contracts.claims.consensus import thm4_complete, thm4_estimation, thm4_sound
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.estimators import weighted_sum
from lsvee_contracts.exact import Q
from lsvee_contracts.partition import ByKind, by_kind, frozen, meet
from lsvee_contracts.protocol import Agreement, ObservationCounts, Path, Survivors
from lsvee_contracts.schedules.base import Testing


def sample_means(world: World, F: Survivors, sample: ObservationCounts) -> ByKind:
    """V̂^f by its definition."""
    counts = sample.values()
    observations, n = tuple(sample), sum(counts)
    partition, predictions = world.regressors.by_values(F, observations)
    return by_kind(partition, tuple([weighted_sum(counts, values) / n for values in predictions]))


def with_truth(world: World, s: int, means: ByKind) -> tuple[dict[int, Q], dict[int, Q]]:
    """The `means` of enough regressors to stand for all, and the true values at s."""
    F, truth = means.partition.F, world.known
    partition = meet(F, means.partition, truth.regressors.by_values(F, truth.support[s])[0])
    return {f: means[f] for f in partition.first}, truth.predicted(s, F)


def _theorem4(world: World, s: int, F: Survivors, testing: Testing, agreed: bool) -> tuple[Check, Check]:
    values = world.known.predicted(s, F)
    return (
        thm4_complete(agreed, values, testing.epsilon_test, testing.phi),
        thm4_sound(agreed, values, testing.epsilon_test, testing.phi),
    )


def _conclusions(
    world: World, s: int | None, F: Survivors, testing: Testing, result: Agreement, means: ByKind | None
) -> Checks:
    agreed, estimates = result
    yield "call.result", pseudocode.well_formed(F, F, set(estimates) == set(F))
    if means is None:
        yield from (("consensus.estimates", None), ("consensus.decision", None))
    else:
        yield "consensus.estimates", pseudocode.consensus_estimates(estimates, means)
        decision = pseudocode.consensus_decision(agreed, means.one_of_each(), testing.epsilon_test)
        yield "consensus.decision", decision
    if s is None or means is None:
        yield "thm4.estimation", None
    else:
        yield "thm4.estimation", thm4_estimation(*with_truth(world, s, means), testing.phi)
    verdicts = (None, None) if s is None else world.memo(_theorem4)(s, F, testing, agreed)
    yield from zip(("thm4.complete", "thm4.sound"), verdicts, strict=True)


class ConsensusFrame(Frame):
    name = "consensus"
    returns = "(agreed, estimates)"
    samples = "observe"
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
        if type(returned) is Agreement and type(agreed) is bool and type(estimates) is ByKind:
            return returned
        return Agreement(bool(agreed), frozen(estimates))

    def finish(self, result: Agreement) -> None:
        board, F, testing = self.board, self.F, self.testing
        asked: dict[object, int] = {("observe", self.path): testing.n}
        board.record("consensus.sample", pseudocode.consensus_sample(self.drawn, asked))
        board.record_from(tails.of_estimates, self.world, testing, sum(self.sample.values()))
        means = sample_means(self.world, F, self.sample) if self.sample else None
        board.record_from(_conclusions, self.world, self.state, F, testing, result, means)
