"""OLIVE's runs and good events. Its lemmas are each violated by a mutant, but for the identity here."""

import ast
import inspect
import re
from itertools import product
from pathlib import Path

import pytest

import lsvee_checked as lsvee
from lsvee_checked.experiments import audit
from lsvee_checked.learner import olive
from lsvee_checked.truth.model import ExactModel

LOCK = lsvee.builtin("lock", H=2, K=2, N=4)


@pytest.mark.parametrize(
    "problem", [LOCK, lsvee.builtin("random"), lsvee.builtin("diabolical-lock", H=2, K=2, D=2)], ids=repr
)
def test_it_explores_and_ends_near_optimal(problem):
    result = lsvee.run(problem, algorithm="olive", strict=True)
    assert result.epsilon_optimal and result.f_star_survived and result.complete
    assert result.calls["estimate_own_errors"] - 1 == result.calls["eliminate"] > 0


def test_its_sample_sizes_are_those_of_the_note():
    """H = M = N = 1 and ε = δ = 1/2 give Δ = 1/4 and T = 11."""
    result = lsvee.run(lsvee.builtin("random", H=1, M=1, N=1), algorithm="olive", epsilon="1/2", delta="1/2")
    assert result.episodes == 319 + 5625  # ⌈128 log 12⌉ and ⌈1152 log 132⌉


@pytest.mark.parametrize(
    ("event", "kind"),
    [("olive.values", "observe"), ("olive.own_errors", "transitions"), ("olive.errors", "transitions")],
)
def test_a_one_sided_sample_is_bad_luck(event, kind):
    def script(draw, fair):
        uniform = draw.n > 10**7
        if draw.kind == kind and (kind == "observe" or uniform == (event == "olive.errors")):
            return {min(fair): draw.n}
        return None

    result = lsvee.run(lsvee.counted(lsvee.builtin("random"), script), algorithm="olive", max_calls=10**4)
    assert (result.outcome, result.findings[0].claim) == ("excused", event)


def test_the_telescope_fails_on_a_wrong_model(monkeypatch):
    monkeypatch.setattr(ExactModel, "policy_value", lambda model, f: 1)
    with pytest.raises(lsvee.Violation, match=r"olive\.telescope"):
        lsvee.run(LOCK, algorithm="olive")


def without_the_weight(run, F, f, h, phi, delta):
    errors = olive.estimate_errors.__wrapped__(run, F, f, h, phi, delta)
    return {g: error / run.shape.K for g, error in errors.items()}


def test_an_audit_passes_and_catches_an_estimator_without_its_weight():
    assert audit(LOCK, 30, algorithm="olive").rates["any conclusion"].verdict == "within"
    unweighted = audit(LOCK, 10, algorithm="olive", replace={"estimate_errors": without_the_weight})
    assert unweighted.rates["olive.errors"].verdict == "exceeded"


def test_a_hypothesis_that_the_caller_breaks_is_no_violation():
    without_f_star = lsvee.Session(LOCK, algorithm="olive")
    with pytest.warns(lsvee.Notice):
        without_f_star.lsvee([f for f in range(4) if f != without_f_star.truth.f_star])
    result = without_f_star.result()
    assert (result.outcome, result.findings[0].claim) == ("excused", "olive.given")

    wide = lsvee.Session(LOCK, algorithm="olive")
    with pytest.warns(lsvee.Notice):
        for f, h in product(range(4), range(2)):
            wide.eliminate(range(4), f, h, lsvee.Q(1), lsvee.Q(1, 10))
    assert (wide.result().outcome, wide.result().claims["olive.small_phi"].excused) == ("excused", 8)


def test_it_uses_public_names_only_and_the_manual_quotes_it():
    source = inspect.getsource(olive)
    imports = [
        node for node in ast.parse(source).body if isinstance(node, ast.ImportFrom) and "lsvee" in node.module
    ]
    assert [node.module for node in imports] == ["lsvee_checked"]
    assert {alias.name for alias in imports[0].names} <= set(lsvee.__all__)
    page = (Path(__file__).parents[2] / "docs" / "algorithms.md").read_text("utf-8")
    quoted = re.findall(r"^```py\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert quoted and all(block in source for block in quoted)
