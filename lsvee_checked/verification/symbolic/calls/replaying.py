"""Makes a case's one call for real, under the monitor of `lsvee run`."""

from __future__ import annotations

import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lsvee_checked.core.call import Call
from lsvee_checked.core.facts import Facts
from lsvee_checked.environments.task import counted
from lsvee_checked.errors import Notice, UsageError
from lsvee_checked.runs.result import Violation
from lsvee_checked.runs.session import Session
from lsvee_checked.verification.falsify.adversary import Adversary
from lsvee_checked.verification.falsify.cases import Case, testing_for, training_for
from lsvee_checked.verification.falsify.storage import Counterexample
from lsvee_checked.verification.symbolic.calls.questions import CallQuestion
from lsvee_checked.verification.symbolic.verdicts import Status, Verdict
from lsvee_contracts.claims.registry import Kind


class RealCall:
    """`failure` is a refutation or crash. It is `met` if its premises held and the claim said something."""

    call: Call

    def __init__(self, question: CallQuestion, case: Case) -> None:
        self.case, self.met, self.failure = case, False, None
        id, options, (planned,) = question.id, question.options, case.calls
        theorem = question.claims[id].kind is not Kind.PSEUDOCODE and not question.whole_contract
        adversary = Adversary(case, lambda: False)
        session = self._session(
            adversary, replace=options.replace, conjectures=options.conjectures, theorems_only=theorem
        )
        session.listen(lambda event: setattr(self, "call", event.call))
        made_for = session.schedule, case.epsilon, case.delta, planned
        try:
            with suppress(Violation), warnings.catch_warnings(action="ignore", category=Notice):
                if planned.children is None:
                    session.consensus(testing=testing_for(*made_for))
                else:
                    children = [dict(enumerate(child)) for child in planned.children]
                    session.td_elim(children=children, training=training_for(*made_for))
        except UsageError as error:
            self.failure = Verdict(Status.CRASHED, str(error))
            return
        self.case = replace(
            case, samples={request: tuple(drawn) for request, drawn in adversary.drawn.items()}
        )
        result = session.result()
        violated = {
            finding.claim: str(finding) for finding in result.findings if finding.verdict == "violated"
        }
        id = next(iter(violated), id) if question.whole_contract else id
        if id in violated:
            found = Counterexample(id, violated[id], self.case, theorem, {}, None)
            self.failure = Verdict(Status.REFUTED, found.why, counterexample=found)
        elif "call.result" in violated:
            self.failure = Verdict(Status.CRASHED, violated["call.result"])
        else:
            false = {finding.claim for finding in result.findings} & question.given(id)
            self.met = not false and result.claims[id].held > result.claims[id].vacuous

    def _session(self, adversary: Adversary, **options: Any) -> Session:
        case, task = self.case, replace(counted(self.case.problem), environment=lambda rng: adversary)
        return Session(task, epsilon=case.epsilon, delta=case.delta, schedule=case.schedule, **options)

    @property
    def facts(self) -> Facts:
        return Facts(self.call, [])

    def learner(self) -> Any:
        """Return a fresh `run` that draws the same samples."""
        return self._session(Adversary(self.case, lambda: False), contracts=False)._learner

    def __str__(self) -> str:
        drawn = [f"{o}: {count}" for sample in self.call.samples for o, count in sample.counts.items()]
        return "; ".join([*map(str.strip, self.case.lines()), f"it drew {', '.join(drawn)}"])
