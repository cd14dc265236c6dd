"""The summary says how near the main claims came, and `close-call` takes them near."""

import json
from fractions import Fraction

import pytest

import lsvee_checked as lsvee
from lsvee_checked.reports import text
from lsvee_checked.runs.algorithms import ALGORITHMS
from lsvee_checked.runs.options import Options


def line(result):
    return dict(text.facts(result)).get("bound used")


@pytest.mark.parametrize("seed", range(5))
def test_close_call_comes_close_under_fair_samples(seed):
    result = lsvee.run(lsvee.builtin("close-call"), seed=seed, strict=True)
    used = {title: main["bound_used"] for title, main in result.to_dict()["main_claims"].items()}
    assert list(used) == ["estimation", "bias", "survival of f*", "risk"]
    assert 0.1 < used["estimation"] < 0.5 and 0.8 < used["bias"] < 1 and used["survival of f*"] < 0.05
    # In units of √2·φ, the wrong door costs 110.7, and the bound is 4√2 + √2 + 120.
    assert used["risk"] == pytest.approx(110.7 / (5 * 2**0.5 + 120))
    assert result.regressor == "misled" and 1 < result.survivor_count < 32


@pytest.mark.parametrize("H", [2, 3, 10])
def test_close_call_is_a_problem_that_a_file_can_hold(H, cli):
    assert cli("problems", f"close-call:H={H}", "-o", "saved.json").code == 0
    assert json.loads(cli("run", "saved.json", "--strict", "--json").out)["regressor"] == "misled"


def test_close_call_needs_two_levels(cli):
    assert cli("run", "close-call:H=1").code == 2


def test_survival_is_measured_against_the_margin():
    """f*'s estimates at both children are off by e, and `flat` has none wrong, so it is better by e²."""
    problem, e = lsvee.builtin("close-call", H=2), Fraction(1, 40_000)
    session = lsvee.Session(problem)
    flat, true = problem.regressors.index("flat"), problem.regressors.index("true")
    children = [{flat: value, true: value + e} for value in problem.table[0][true]]
    training = session.schedule.training(phi=2 * e, delta=Fraction(1, 10), tau1=0)
    session.td_elim([], [flat, true], children, training)
    share = session.result().claims["thm3.survival"].share
    assert share == pytest.approx(float(e * e) / float(training.margin))


@pytest.mark.parametrize("name", ALGORITHMS)
def test_main_claims_are_claims_of_their_algorithm(name):
    options = Options.read({"algorithm": name})
    assert set(options.algorithm.main_claims.values()) <= set(options.claims())


def test_a_claim_that_did_not_hold_throughout_gets_no_share(two_doors):
    assert line(lsvee.run(two_doors, contracts=False)) is None
    result = lsvee.run(lsvee.builtin("close-call"), sample_scale="1/1000")
    assert line(result).startswith("estimation (excused), ")
