"""A printed bound rests only on what was checked against a model or expressly assumed."""

import csv
import json
from fractions import Fraction

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Discrete

import lsvee_checked as lsvee
from lsvee_checked import learner
from lsvee_checked.experiments import audit, load_results, sweep
from lsvee_checked.learner.betting import Plan, checker
from lsvee_checked.reports.html import run_to_html
from lsvee_checked.reports.run import say_result
from lsvee_checked.runs.certificates import earned_more, review
from lsvee_checked.runs.options import Options
from lsvee_contracts.exact import Q
from problems import bandit, coin

TENTH = Q(1, 10)


class TwoArms(gymnasium.Env):
    """V* is 4/5, by the second arm."""

    action_space, observation_space = Discrete(2), Discrete(1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 0, float(self.np_random.random() < (0.25, 0.8)[action]), True, False, {}


def arms(*row):
    return lsvee.stepped(TwoArms, {"guess": lambda h, x: np.tile(row, (len(x), 1))}, horizon=1, width=1)


def summary(result, capsys):
    say_result(result)
    return " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("schedule", "assume", "advice"),
    [
        ("betting", [], "give --assume realizable."),
        ("betting", ["deterministic", "stationary"], "give --assume realizable."),
        ("adaptive", [], "give --assume realizable --assume deterministic."),
        ("adaptive", ["realizable"], "give --assume deterministic."),
        ("adaptive", ["deterministic"], "give --assume realizable."),
    ],
)
def test_an_estimate_gives_a_lower_bound_and_no_upper_one(schedule, assume, advice, capsys):
    result = lsvee.run(arms(0.25, 0.1), schedule=schedule, epsilon="1/4", assume=assume)
    assert 0 < result.certificate[0] <= Fraction(1, 4) and result.certificate[1] == 1
    assert (result.regressor, result.gap_open, result.heading) == ("guess", False, "partly checked")
    said = summary(result, capsys)
    assert "V* ≤" not in said and "no bound on V*" in said and advice in said


@pytest.mark.parametrize(
    ("schedule", "assume"), [("betting", ["realizable"]), ("adaptive", ["realizable", "deterministic"])]
)
def test_what_is_assumed_gives_the_bound_and_is_named_everywhere(schedule, assume, capsys, tmp_path):
    page = tmp_path / "run.html"
    result = run_to_html(arms(0.25, 0.8), page, schedule=schedule, epsilon="1/5", assume=assume)
    assert result.certificate[0] <= Fraction(4, 5) <= result.certificate[1] < 1
    assert result.to_dict()["assumed"] == assume and not result.complete
    assert result.to_dict()["assumptions"]["assumption.realizable"] == "assumed"
    assert "assumed realizable (a regressor equals Q*)" in summary(result, capsys)
    for said in summary(result, capsys), page.read_text("utf-8"):
        assert "your word, not checked" in said and "only if what you assumed is true" in said
        assert "rests on your word that a regressor equals Q*" in said and "--algorithm race" in said
    assert "--assume realizable" in " ".join(result.options.arguments())


def test_a_trace_has_no_unsupported_bound():
    calls = []
    lsvee.run(arms(0.25, 0.1), schedule="betting", on_call=calls.append)
    assert {call.round.upper for call in calls if call.round} == {1}


def test_a_model_overrules_the_caller(cli):
    lsvee.save_problem(bandit([coin("1/2")], low=["1/5"]), "low.json")
    assert cli("run", "low.json", "--schedule", "betting", "--assume", "realizable").code == 3
    slippery = ("run", "frozen-lake:size=2,H=3,N=2,slippery=true", "--schedule", "betting")
    refused = cli(*slippery, "--assume", "deterministic")
    assert refused.code == 3 and "--assume deterministic is false" in refused.err
    checked = json.loads(cli(*slippery, "--assume", "realizable", "--json").out)
    assert (checked["assumed"], checked["upper_rests_on"]) == ([], None)
    assert cli(*slippery, "--assume", "luck").code == 2


@pytest.mark.parametrize("contracts", [True, False])
def test_a_forced_run_keeps_only_the_bounds_that_stay_true(contracts):
    def certificate(rewards, row):
        problem = lsvee.problem_from_arrays([], [[[1]]], [[[rewards]]], regressors={"only": [[row]]})
        options = {"force": True, "assume": "realizable", "contracts": contracts}
        return lsvee.run(problem, schedule="betting", **options).certificate

    lower, upper = certificate([0.3, 0.9], [0.3, 0.1])
    assert 0.2 < lower <= 0.3 and upper == 1
    assert certificate([-1, -2], [0, 0]) is None  # even 0 would be a false lower bound


def test_shrunken_samples_give_no_certificate():
    assert lsvee.run(bandit(["1/2"]), schedule="adaptive", sample_scale="1/100").certificate is None


def test_a_variant_has_a_certificate_only_while_it_is_held_to_the_pseudocode():
    options = {"schedule": "betting", "replace": {"bound_optimum": checker.bound_optimum}}
    assert lsvee.run(bandit(["1/2"]), **options).certificate[1] < 1
    for loose in {"theorems_only": True}, {"contracts": False}, {"waive": ["betting.upper_rule"]}:
        assert lsvee.run(bandit(["1/2"]), **options, **loose).certificate is None


def test_a_violated_run_has_no_certificate():
    def boastful(run, F, testing, keep):
        return learner.certify(run, F, testing, keep)._replace(lower=1)

    with pytest.raises(lsvee.Violation) as violation:
        lsvee.run(bandit(["1/2"]), schedule="adaptive", replace={"certify": boastful})
    assert violation.value.result.certificate is None


def test_a_part_of_the_class_without_q_star_gives_no_bound_on_v_star():
    problem = bandit(["1/5", "4/5"], true=["1/5", "4/5"], low=["1/5", "1/10"])
    session = lsvee.Session(problem, schedule="betting")
    with pytest.warns(lsvee.Notice, match="is not in F"):
        session.lsvee([list(problem.regressors).index("low")])
    assert session.result().certificate[1] == 1


def test_returns_that_nobody_bet_on_withdraw_an_assumed_bound(capsys):
    def lazy(position):
        return Plan(position.F.first, 70, on_start=[(0.05, 1)])

    with pytest.raises(lsvee.Refuted, match="a policy earned more") as refuted:
        lsvee.run(arms(0.01, 0.02), schedule="betting", assume="realizable", replace={"strategy": lazy})
    result = refuted.value.result
    assert (result.regressor, result.certificate, result.outcome) == ("guess", (0, 1), "excused")
    said = summary(result, capsys)
    assert said.startswith("refuted") and "V* ≤" not in said


def test_adaptive_is_refuted_when_its_bounds_cross():
    with pytest.raises(lsvee.Refuted, match="or moves are random") as refuted:
        lsvee.run(arms(0, 0.01), schedule="adaptive", assume=["realizable", "deterministic"])
    assert refuted.value.result.certificate[1] == 1


def test_a_run_with_no_certificate_and_no_model_points_to_race_too(capsys):
    result = lsvee.run(arms(0.25, 0.1), schedule="tight", sample_scale="1e-7")
    assert "so the policy may be poor. --algorithm race" in summary(result, capsys)


def test_24_wins_in_71_contradict_a_bound_of_8_percent_and_8_wins_do_not():
    def shown(wins):
        answer, earned = lsvee.Answer(3, certificate=(Q(0), Q(76, 1000))), [(3, 40, Q(wins)), (3, 31, Q(0))]
        return review(answer, earned, [3], True, Options.read({"epsilon": TENTH, "delta": TENTH}))

    assert shown(24)[:3] == ((0, 1), True, False)
    assert shown(8)[:3] == ((0, Fraction(76, 1000)), False, False)


def test_a_true_bound_is_seldom_contradicted_wherever_the_run_stops():
    """The exact probability, over 30 flips of a coin whose mean is the bound itself."""
    p, alpha, quiet = Q(1, 3), Q(1, 2), {0: Q(1)}
    for n in range(1, 31):
        law = {s: quiet.get(s, 0) * (1 - p) + quiet.get(s - 1, 0) * p for s in range(n + 1)}
        quiet = {s: chance for s, chance in law.items() if not earned_more([(0, n, Q(s))], p, alpha)}
    assert 0 < 1 - sum(quiet.values()) <= alpha / 2


def test_an_open_gap_is_not_held(cli):
    lsvee.save_problem(bandit(["1/2"]), "half.json")
    command = ("run", "half.json", "--schedule", "betting", "--misspecification", "0.3")
    code, out, _ = cli(*command, "--strict")
    assert code == 4 and out.startswith("open") and "did not close to ε" in out
    told = json.loads(cli(*command, "--json").out)
    assert (told["outcome"], told["gap_open"]) == ("open", True)
    assert json.loads(cli(*command[:4], "--json").out)["gap_open"] is False


def test_a_schedule_that_is_too_long_advises_one_that_allows_random_moves():
    with pytest.raises(lsvee.BudgetError, match="try --schedule betting"):
        lsvee.run(arms(0.25, 0.8))


@pytest.mark.parametrize("assume", ["", "realizable"])
def test_a_csv_says_what_was_certified_assumed_and_unchecked(assume, tmp_path):
    results = tmp_path / "runs.jsonl"
    report = sweep(arms(0.25, 0.8), {"schedule": ["betting"]}, 1, assume=assume.split(), results=results)
    report.save_csv(tmp_path / "runs.csv")
    (row,) = csv.DictReader((tmp_path / "runs.csv").read_text("utf-8").splitlines())
    assert float(row["lower"]) <= 0.8 <= float(row["upper"]) and (row["upper"] == "1.0") == (not assume)
    assert (row["assumed"], "realizable" in row["unchecked_assumptions"]) == (assume, not assume)
    assert load_results(results) == report.records and report.to_dict()["assumed"] == assume.split()


def test_a_withheld_bound_does_not_pass_an_audit_for_a_poor_policy():
    problem = lsvee.problem_from_arrays([], [[[1]]], [[[[0.3, 0.9]]]], regressors={"only": [[[0.3, 0.1]]]})
    assert audit(problem, 2, schedule="betting", force=True).failures == 2
