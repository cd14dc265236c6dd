"""What a certificate says, what it rests on, and how often it is false."""

import gc
import json
import runpy

import gymnasium
import numpy as np
import pytest

import lsvee_checked as lsvee
from lsvee_checked.experiments import audit
from lsvee_checked.learner.betting import Plan
from lsvee_checked.reports.run import say_result
from lsvee_contracts.exact import Q
from problems import bandit, coin, verdicts


def lake_predicting(value):
    """V* is 1, and there is no model to say so."""
    lake = gymnasium.make("FrozenLake-v1", is_slippery=False)
    return lsvee.stepped(lake, {"flat": lambda h, x: np.full((len(x), 4), value)}, horizon=6, width=16)


def test_a_class_that_promises_too_much_is_refuted_without_a_model():
    with pytest.raises(lsvee.Refuted, match="no regressor is left") as refuted:
        lsvee.run(lake_predicting(1), schedule="betting")
    result = refuted.value.result
    assert (result.refuted, result.regressor, result.certificate) == (True, "flat", (0, 1))


def test_a_policy_that_earns_more_than_the_class_allows_refutes_it():
    def never_eliminates(position):
        return Plan(0, 200, on_start=[(0.3, 1)], on_return=(0.5, 1))

    with pytest.raises(lsvee.Refuted, match="a policy earned more than the survivors allow"):
        lsvee.run(
            bandit([1], low=["1/5"]), schedule="betting", force=True, replace={"strategy": never_eliminates}
        )


def test_a_refutation_does_not_blame_a_class_that_the_model_vouches_for():
    fair = bandit([coin("1/2")])
    env = gymnasium.Wrapper(lsvee.as_gymnasium(fair))
    never_pays = lsvee.stepped(env, model=fair, label=lambda h, x: "x")
    env.env = lsvee.as_gymnasium(bandit([coin("1/1000")]))  # after it was tested
    with pytest.raises(lsvee.Refuted, match=r"bad luck.*or the environment does not follow its model"):
        lsvee.run(never_pays, schedule="betting")


def test_a_refuted_class_exits_3(cli):
    lsvee.save_problem(bandit([coin("1/2")], hopeful=[1]), "hopeful.json")
    code, out, err = cli("run", "hopeful.json", "--schedule", "betting", "--force", "--json")
    assert code == 3 and "the data refute the class" in err and "Widen the class" in err
    assert (json.loads(out)["refuted"], json.loads(out)["regressor"]) == (True, "hopeful")


@pytest.mark.parametrize("value", [0, 1])
@pytest.mark.parametrize(
    "options",
    [{"schedule": "adaptive"}, {"schedule": "betting"}, {"schedule": "betting", "misspecification": 0.3}],
)
def test_a_certificate_at_an_end_of_the_range_stays_inside(value, options):
    lower, upper = lsvee.run(bandit([value]), epsilon="1/4", **options).certificate
    assert 0 <= lower <= value <= upper <= 1


def test_the_misspecification_keeps_a_low_class_from_a_false_bound():
    arms = bandit(["1/2", "2/5"], low=["3/10", "1/5"])
    result = lsvee.run(arms, schedule="betting", misspecification="1/5", epsilon="1/20")
    assert result.outcome == "held" and result.certificate[1] >= Q(1, 2)
    with pytest.raises(lsvee.AssumptionError, match=r"assumption\.close"):
        lsvee.run(arms, schedule="betting", misspecification="19/100")


def test_an_audit_holds_a_policy_to_the_wider_gap_that_was_certified():
    arms = bandit(["3/10", "3/5"], level=["9/20", "9/20"])
    report = audit(arms, 3, schedule="betting", misspecification="2/5")
    assert [record.epsilon_optimal for record in report.records] == [False] * 3
    assert (report.failures, report.verdict) == (0, "undecided")


@pytest.fixture(scope="module")
def gamble(root):
    gambler = runpy.run_path(root / "examples" / "gambler.py")["gambler"]
    problem = lsvee.load_problem(root / "examples" / "long-shot.json")
    return problem, {"schedule": "betting", "delta": "9/10", "replace": {"strategy": gambler}}


def test_a_gambler_makes_it_fail_but_no_more_often_than_delta_allows(gamble):
    problem, options = gamble
    report = audit(problem, 60, **options)
    rate = report.rates["betting.wealth_event"]
    assert 5 <= rate.failures <= 17  # Bin(60, 0.19), against a share of 0.285
    assert set(rate.seeds) <= set(report.rates["thm1.optimal"].seeds)
    assert report.verdict != "failed" and not report.violations
    lost = lsvee.run(problem, seed=rate.seeds[0], **options)
    assert (lost.regressor, lost.epsilon_optimal) == ("gloomy", False)
    assert verdicts(lost)["betting.optimal"] == "excused"


def test_an_audit_fails_a_wheel_that_favours_the_gambler(gamble):
    def rigged(draw, fair):
        return {None: {((0, 0, 1),): 1}} if draw.n == 1 else None

    report = audit(lsvee.counted(gamble[0], rigged), 10, **gamble[1])
    assert (report.verdict, report.rates["betting.wealth_event"].verdict) == ("failed", "exceeded")


@pytest.mark.parametrize("event", ["betting.upper_event", "betting.lower_event"])
def test_bold_bets_on_a_bound_fail_no_more_often_than_delta_allows(event):
    """Each first round is the boldest that can push its bound past V*, where the next one closes the gap."""
    poor = Q(19, 100) if event == "betting.upper_event" else Q(7, 10)
    rooms = {"rich": {"probability": 1 - poor, "rewards": {"a": 1}}, "poor": {"probability": poor}}
    problem = lsvee.problem_from_dict({"actions": ["a"], "levels": [{"s": {"observations": rooms}}]})
    value = float(1 - poor)

    def bold(position):
        if position.steps:
            return Plan(0, 60, on_start=[(value + 0.1, 0.5)], on_return=(value - 0.1, 0.5))
        if event == "betting.upper_event":
            return Plan(0, 1, on_start=[(value, 256)])
        return Plan(0, 2, on_return=(value, 256))

    report = audit(problem, 100, schedule="betting", epsilon="1/2", delta="9/10", replace={"strategy": bold})
    assert 3 <= report.rates[event].failures <= 100 * 0.285 and not report.violations


def test_explain_gives_the_theorem_and_the_loop_that_share_the_name(cli):
    out = cli("explain", "betting").out
    assert "betting_sound" in out and "Requires:" in out


def one_step(rewards, row):
    return lsvee.problem_from_arrays([], [[[1]]], [[[rewards]]], regressors={"only": [[row]]})


def test_a_forced_run_does_not_call_a_false_assumption_unchecked(capsys):
    say_result(lsvee.run(one_step([0.3, 0.9], [0.3, 0.1]), schedule="betting", force=True))
    summary = capsys.readouterr().out
    assert "assumption.realizable did not hold" in summary and "not checked" not in summary


def test_a_policy_that_earns_less_than_a_close_class_predicts_still_gets_a_lower_bound():
    result = lsvee.run(one_step([0.3, 0.7], [0.51, 0.49]), schedule="betting", misspecification=0.21)
    assert 0.25 < result.certificate[0] <= result.policy_value == Q(3, 10)


def test_a_class_past_the_limit_on_pairs_is_refused_before_any_is_made():
    with pytest.raises(lsvee.UsageError, match="2,048,238 pairs of factors are past betting's limit"):
        lsvee.Session(lsvee.builtin("diabolical-lock", D=53, X=1), schedule="betting")


def test_a_finished_round_is_freed_without_the_garbage_collector():
    gc.collect()
    gc.disable()
    try:
        result = lsvee.run(lsvee.builtin("lock", H=2, N=4), schedule="betting")
        rounds = sum(type(each).__name__ == "SettleCall" for each in gc.get_objects())
    finally:
        gc.enable()
    assert rounds <= 1 < result.iterations


def test_validate_checks_the_assumptions_of_the_schedule(cli):
    lake = "frozen-lake:size=2,H=3,N=2,slippery=true"
    assert (cli("validate", lake).code, cli("validate", lake, "--schedule", "betting").code) == (3, 0)
    lsvee.save_problem(one_step([0.3, 0.7], [0.31, 0.68]), "close.json")
    close = ("validate", "close.json", "--schedule", "betting", "--misspecification")
    assert [cli(*close, zeta).code for zeta in ("0", "0.01", "0.02")] == [3, 3, 0]
    assert cli("validate", lake, "--schedule", "other").code == 2
