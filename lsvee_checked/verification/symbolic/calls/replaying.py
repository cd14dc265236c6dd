"""Makes a case's one call for real, under the monitor of `lsvee run`."""

from __future__ import annotations

import warnings
from contextlib import suppress
from dataclasses import replace

from lsvee_checked.environments.task import counted
from lsvee_checked.errors import Notice, UsageError
from lsvee_checked.runs.result import Violation
from lsvee_checked.runs.session import Session
from lsvee_checked.verification.falsify.adversary import Adversary
from lsvee_checked.verification.falsify.cases import Case, testing_for, training_for
from lsvee_checked.verification.falsify.storage import Counterexample
from lsvee_checked.verification.symbolic.calls.questions import Question
from lsvee_checked.verification.symbolic.verdicts import Status, Verdict
from lsvee_contracts.claims.registry import Kind


def replay(question: Question, case: Case) -> Verdict | bool:
    """A refutation or a crash; or else whether the claim said something while its premises held."""
    id, options, (call,) = question.id, question.options, case.calls
    theorem, adversary = question.claims[id].kind is not Kind.PSEUDOCODE, Adversary(case, lambda: False)
    session = Session(
        replace(counted(case.problem), environment=lambda rng: adversary),
        epsilon=case.epsilon,
        delta=case.delta,
        schedule=case.schedule,
        replace=options.replace,
        conjectures=options.conjectures,
        theorems_only=theorem,
    )
    made_for = session.schedule, case.epsilon, case.delta, call
    try:
        with (
            suppress(Violation),
            warnings.catch_warnings(action="ignore", category=Notice),
        ):
            if call.children is None:
                session.consensus(testing=testing_for(*made_for))
            else:
                children = [dict(enumerate(child)) for child in call.children]
                session.td_elim(children=children, training=training_for(*made_for))
    except UsageError as error:
        return Verdict(Status.CRASHED, str(error))
    result = session.result()
    violated = {finding.claim: str(finding) for finding in result.findings if finding.verdict == "violated"}
    if id in violated:
        samples = {request: tuple(drawn) for request, drawn in adversary.drawn.items()}
        found = Counterexample(id, violated[id], replace(case, samples=samples), theorem, {}, None)
        return Verdict(Status.REFUTED, found.why, counterexample=found)
    if "call.result" in violated:
        return Verdict(Status.CRASHED, violated["call.result"])
    fallen = {finding.claim for finding in result.findings} & question.given(id)
    return not fallen and result.claims[id].held > result.claims[id].vacuous
