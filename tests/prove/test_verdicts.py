"""Nothing but a checked proof is shown as proved."""

import pytest

from lsvee_checked.verification.prove import verdict
from lsvee_checked.verification.prove.obligation import Obligation
from lsvee_checked.verification.prove.solvers import SolverAnswer, ask_cvc5, ask_z3
from lsvee_checked.verification.prove.step import Argument, step
from lsvee_contracts.exact import Q, log, sqrt


def decide(argue, kind="real", changed=None, seconds=20):
    made = step("toy", "", false="its neighbour")(lambda s: Argument(*argue(*getattr(s, kind)("x"))))
    return verdict.decide(Obligation(made, changed or {}), seconds)


def sound(x):
    return [x >= 1], [x > 0], x > 1


def test_a_proof_comes_with_a_witness_and_a_refuted_neighbour():
    item = decide(sound)
    assert (item.ok, item.status, item.data["solvers"]) == (True, "proved", {"z3": "unsat", "cvc5": "unsat"})
    assert Q(item.data["hypotheses_hold_at"]["x"]) >= 1
    assert item.data["neighbour_fails_at"] == {"x": "1"}


@pytest.mark.parametrize(
    ("argue", "kind", "status"),
    [
        (lambda x: ([x >= 0], [x > 0], x > 1), "real", "refuted"),
        (lambda x: ([x > 1, x < 0], [x > 5], x > 6), "real", "vacuous"),
        (lambda x: ([x > 1, x < 2], [x > 0], x > 6), "whole", "vacuous"),
        (lambda x: ([x >= 1], [x > 0], x > -1), "real", "too easy"),
        (lambda x: ([x < 2], [x == 1], x > 6), "whole", "not proved"),
        (lambda x: ([], [log(x * x) == 2 * log(x)], x > 6), "whole", "not proved"),
        (lambda x: ([], [0 * (1 / x) == 0], x > 6), "real", "not proved"),
        (lambda x: ([], [0 * sqrt(x) == 0], x > 6), "real", "not proved"),
        (lambda x: ([], [0 * log(x) == 0], x > 6), "nonnegative", "not proved"),
    ],
)
def test_a_flawed_step_is_not_proved(argue, kind, status):
    item = decide(argue, kind)
    assert (item.ok, item.status, item.out_of_budget) == (False, status, False)


def test_a_division_is_needed_only_on_the_branch_that_makes_it():
    assert decide(lambda x: ([], [x * (1 / x) == 1 if x else True], x > 6)).status == "proved"


def test_an_irrational_witness_is_rounded_to_the_side_that_works():
    assert decide(lambda x: ([x * x >= 2, x * x <= 3], [x != 0], x * x > Q(5, 2))).status == "proved"


def test_at_changed_constants_a_neighbour_may_become_true():
    item = decide(lambda x: ([x >= 1], [x > 0], x > -1), changed={"n1": Q(64)})
    assert item.status == "proved"
    assert "neighbour not refuted" in item.detail


@pytest.mark.parametrize("silent", range(3), ids=["proof", "hypotheses", "neighbour"])
def test_unknown_on_any_question_is_unknown(monkeypatch, silent):
    asked = []

    def ask(*arguments):
        asked.append(arguments)
        return SolverAnswer("unknown", []) if len(asked) == silent + 1 else ask_z3(*arguments)

    monkeypatch.setattr(verdict, "ask_z3", ask)
    item = decide(sound)
    assert (item.ok, item.status, item.out_of_budget) == (False, "unknown", True)


@pytest.mark.parametrize("ask", [lambda *arguments: ask_z3(*arguments).verdict, ask_cvc5], ids=["z3", "cvc5"])
def test_a_solver_out_of_time_says_unknown(ask):
    pigeons = [f"p{i}" for i in range(13)]
    holes = "".join(
        f"(declare-const {p} Real)(assert (or {' '.join(f'(= {p} {hole}.0)' for hole in range(12))}))"
        for p in pigeons
    )
    assert (
        ask(f"(set-logic QF_NRA){holes}(assert (distinct {' '.join(pigeons)}))(check-sat)", 0.05) == "unknown"
    )


def test_a_second_opinion_can_dispute_a_proof(monkeypatch):
    monkeypatch.setattr(verdict, "ask_cvc5", lambda *_: "sat")
    item = decide(sound)
    assert (item.ok, item.status) == (False, "disputed")


def test_a_silent_second_opinion_is_not_credited(monkeypatch):
    monkeypatch.setattr(verdict, "ask_cvc5", lambda *_: "unknown")
    item = decide(sound)
    assert (item.status, item.data["solvers"]["cvc5"]) == ("proved", "unknown")
    assert "z3 alone" in item.detail


def test_the_replay_can_dispute_a_proof(monkeypatch, z3_alone):
    def ask(script, seconds, names=()):
        return ask_z3(script, seconds, names) if names else SolverAnswer("unsat", [])

    monkeypatch.setattr(verdict, "ask_z3", ask)
    assert decide(lambda x: ([x >= 0], [x > 1], x > 1)).status == "disputed"
