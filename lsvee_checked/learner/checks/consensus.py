"""A call of CONSENSUS, as its claims see it."""

from __future__ import annotations

from lsvee_checked.core.call import Inputs
from lsvee_checked.core.events import Trace
from lsvee_checked.learner.checks.rules import Tail, means_tail
from lsvee_checked.learner.checks.sampling import SamplingCall
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.protocol import Agreement, Path
from lsvee_contracts.schedules.base import Testing


class ConsensusCall(SamplingCall):
    experiment = "observe"
    parameters: Testing

    def accept(self, path: Path, F: Survivors, testing: Testing) -> None:
        context = self.context
        self.path, self.place, self.parameters, self.delta = path, context.find(path), testing, testing.delta
        self.given = self.kept = context.members(F)
        self.phi, self.epsilon_test = testing.phi, testing.epsilon_test
        context.spent += testing.delta

    def returned(self, result: Agreement) -> None:
        self.result, self.agreed = result, result.agreed
        self.seen = self.sample

    @property
    def tails(self) -> list[Tail]:
        return [means_tail(self.N, self.size, self.phi, self.delta)]

    def trace(self) -> Trace:
        return super().trace()._replace(agreed=self.result and self.result.agreed)

    def on_entry(self) -> Inputs:
        return self.parameters, [self.parent is None]
