"""From the solvers' answers to a result. Only a z3 proof that passes every cross-check is `proved`."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

from lsvee_checked.verification.items import Item
from lsvee_checked.verification.prove.obligation import Obligation, Question
from lsvee_checked.verification.prove.solvers import ask_cvc5, ask_z3, has_cvc5
from lsvee_contracts.exact import Q

_MORE_TIME = "A larger --seconds may settle it."
_CROSS_CHECKS = 27
"""Replays of a proved step, which catch code that treats a symbol unlike a number."""


def decide(obligation: Obligation, seconds: float) -> Item:
    step, script = obligation.step, obligation.script(Question.PROOF)
    solvers = {"z3": ask_z3(script, seconds).verdict, "cvc5": "not asked" if has_cvc5() else "not installed"}
    neighbour = step.neighbour if obligation.has_neighbour else None
    data: dict[str, Any] = {"solvers": solvers, "neighbour": neighbour, "trusts": list(step.trusts)}

    def result(status: str, remark: str) -> Item:
        detail = f"{step.statement} {remark}".strip()
        return Item(step.id, status == "proved", status, detail, step.claims, data, status == "unknown")

    def find(question: Question, key: str) -> tuple[str, dict[str, Q] | None]:
        """A point that has been replayed exactly, if one is found, and what z3 said of the search."""
        verdict, points = ask_z3(obligation.script(question, whole=True), seconds, obligation.names)
        if verdict == "unsat":  # it may need other sizes than the few that were tried
            points = ask_z3(obligation.script(question), seconds, obligation.names).points
        candidates = itertools.chain(points, obligation.samples() if obligation.relaxed else ())
        point = next((point for point in candidates if obligation.answers(question, point)), None)
        data[key] = point and {name: str(value) for name, value in point.items()}
        return verdict, point

    if solvers["z3"] == "unknown":
        return result("unknown", f"z3 gave no answer. {_MORE_TIME}")
    if solvers["z3"] == "sat":
        _, point = find(Question.PROOF, "counterexample")
        if point is not None:
            return result("refuted", f"False, in exact arithmetic, at {_shown(point)}.")
        return result(
            "not proved",
            "z3 has a counterexample, but none was confirmed with whole sizes and true logarithms. "
            "The step may still be true.",
        )

    if has_cvc5():
        solvers["cvc5"] = ask_cvc5(script, seconds)
    if solvers["cvc5"] == "sat":
        return result("disputed", "z3 has a proof, and cvc5 a counterexample.")
    verdict, witness = find(Question.HYPOTHESES, "hypotheses_hold_at")
    if witness is None:
        if verdict == "unknown":
            return result("unknown", f"z3 did not find where the hypotheses hold. {_MORE_TIME}")
        return result("vacuous", "No point was found where the hypotheses hold, so its proof shows nothing.")
    against = None
    if obligation.has_neighbour:
        verdict, against = find(Question.NEIGHBOUR, "neighbour_fails_at")
    for point in (witness, against, *obligation.samples(_CROSS_CHECKS)):
        if point is not None and obligation.answers(Question.PROOF, point):
            return result("disputed", f"z3 has a proof, yet it is false at {_shown(point)}.")
    proof = f"By z3{' and cvc5' if solvers['cvc5'] == 'unsat' else ' alone'}; hypotheses satisfiable;"
    if not obligation.has_neighbour:
        return result("proved", f"{proof[:-1]}.")
    if against is not None:
        return result("proved", f"{proof} neighbour refuted: {step.neighbour}.")
    if obligation.changed:  # a neighbour is chosen to be false at the paper's constants only
        return result("proved", f"{proof} neighbour not refuted at these constants.")
    if verdict == "unknown":
        return result("unknown", f"z3 did not refute the neighbour: {step.neighbour}. {_MORE_TIME}")
    return result("too easy", f"Its neighbour should be false and was not refuted: {step.neighbour}.")


def _shown(point: Mapping[str, Q]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items()) or "every point"
