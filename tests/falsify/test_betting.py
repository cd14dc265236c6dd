"""The contracts of betting on generated problems with random moves and starts, under wild strategies."""

import json
from dataclasses import replace

import pytest
from hypothesis import find, given, settings

import lsvee_checked as lsvee
from lsvee_checked.learner import betting
from lsvee_checked.verification.falsify import at_most, conjecture, falsify, replay, run_case, strategies
from lsvee_contracts.assumptions import check_assumptions
from lsvee_contracts.exact import Q
from lsvee_contracts.truth import Truth

pytestmark = pytest.mark.usefixtures("unshrunk")


@given(strategies.problems(max_H=4, max_M=4, stochastic=True))
@settings(max_examples=40)
def test_stochastic_problems_meet_every_other_assumption(problem):
    broken = {id for id, check in check_assumptions(Truth(problem)).items() if not check.holds}
    assert broken == (set() if problem.deterministic else {"assumption.deterministic"})
    assert len(problem.reachable) == len(problem.states)


def test_some_cases_have_both_random_starts_and_random_moves():
    def random_twice(case):
        return len(case.problem.start) > 1 and any(len(move) > 1 for move in case.problem.states[0].moves)

    case = find(strategies.cases("lsvee", "betting"), random_twice, settings=settings(phases=["generate"]))
    assert run_case(case).claims["betting.stop"].held == 1


@given(strategies.cases("lsvee", "betting"))
@settings(max_examples=20)
def test_a_run_violates_nothing_and_with_fair_luck_its_certificate_is_true(case):
    result = run_case(case)
    assert result.complete
    if result.outcome == "held":
        lower, upper = result.certificate
        assert lower <= result.policy_value <= result.optimal_value <= upper <= lower + case.epsilon


def moving(name, field, by):
    def moved(run, *arguments):
        standing = getattr(betting, name)(run, *arguments)
        return replace(standing, **{field: getattr(standing, field) + by})

    return {name: moved}


@pytest.mark.parametrize(
    ("claim", "bug"),
    [
        ("betting.upper_rule", moving("bound_optimum", "upper", -Q(1, 1000))),
        ("betting.lower_rule", moving("bound_return", "lower", Q(1, 1000))),
    ],
)
def test_a_planted_bug_is_found_and_replays(claim, bug, tmp_path):
    (item,) = falsify(claim, replace=bug, examples=4, save_to=tmp_path)
    assert item.status == "counterexample"
    assert replay(item.data["file"], replace=bug).status == "reproduced"


def test_a_counterexample_with_random_moves_replays_and_needs_its_seed(tmp_path):
    @conjecture("lsvee", schedule="betting")
    def easy_if_random(call):
        return call.problem.deterministic or at_most(call.episodes, 0)

    (item,) = falsify(conjectures=[easy_if_random], save_to=tmp_path)
    assert replay(item.data["file"], conjecture=easy_if_random).status == "reproduced"
    document = {key: value for key, value in item.data["counterexample"].items() if key != "seed"}
    (tmp_path / "case.json").write_text(json.dumps(document))
    with pytest.raises(lsvee.UsageError, match="a case of betting has a seed"):
        replay(tmp_path / "case.json", conjecture=easy_if_random)


def test_the_default_search_is_conclusive():
    """Fixed bets need very many episodes at a tiny δ, and such a case must not count as too long."""
    assert [item.id for item in falsify(schedule="betting") if not item.ok] == []
