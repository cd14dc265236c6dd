"""`race`: what it returns, that its sharing is sound, and a run in which each of its claims is false."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lsvee_checked as lsvee
from lsvee_checked import Q
from lsvee_checked.environments.rewards import bernoulli
from lsvee_checked.experiments import audit
from lsvee_checked.learner.race import checker
from lsvee_checked.learner.race.plans import RacePlan
from lsvee_checked.reports import text
from lsvee_checked.reports.html import run_to_html
from lsvee_checked.verification.tiny_problems import chain
from lsvee_contracts.schedules.betting import Account, S
from lsvee_contracts.truth import Truth


def listed(problem, *names):
    """The problem with only these regressors."""
    places = [problem.regressors.index(name) for name in names]
    return replace(problem, regressors=names, table=tuple(tuple(r[i] for i in places) for r in problem.table))


ARMS = chain(
    "arms",
    [[bernoulli(Q(1, 10)), bernoulli(Q(1, 2)), bernoulli(Q(9, 10))]],
    {"poor": {"x0": (Q(1), Q(0), Q(0))}, "fair": {"x0": (Q(0), Q(1, 100), Q(0))}},
)
WITHOUT_Q_STAR = listed(ARMS, "poor", "fair")


def race(problem, **options):
    return lsvee.run(problem, algorithm="race", **options)


def test_it_finds_the_best_of_a_class_without_q_star():
    result = race(WITHOUT_Q_STAR, strict=True)
    assert (result.regressor, result.outcome, result.epsilon_optimal) == ("fair", "held", False)
    assert result.certificate[0] <= Fraction(1, 2) <= result.class_upper and result.certificate[1] == 1
    assert result.class_gap <= Fraction(1, 10)
    assert Fraction(result.to_dict()["class_upper"]) == result.class_upper
    shown = dict(text.facts(result))
    assert "no bound on V*" in shown["certificate"] and "best policy is worth at most" in shown["class"]
    assert "the aim was the best of the class" in shown["value"] and not text.caveats(result)


def test_a_class_that_is_refused_points_to_it():
    with pytest.raises(lsvee.AssumptionError, match="--algorithm race"):
        lsvee.run(WITHOUT_Q_STAR, schedule="betting")


def test_policies_that_act_alike_share_their_episodes():
    assert race(lsvee.builtin("lock", H=6, K=4, N=1024), contracts=False).episodes < 1024
    twins = chain("twins", [[bernoulli(Q(1, 2))]], {"twin": {"x0": (Q(1, 3),)}})
    assert race(twins, epsilon="0.01").episodes < 1000  # to measure either within ε takes over 10,000


def test_out_of_episodes_it_is_open_and_keeps_its_bounds():
    result = race(lsvee.builtin("near-miss"), max_episodes=100)
    assert (result.outcome, result.episodes <= 100, result.class_gap > 0.1) == ("open", True, True)
    assert "best of the class" in text.caveats(result)[0]


def test_a_class_too_large_to_list_is_refused():
    with pytest.raises(lsvee.BudgetError, match="at most 4,096"):
        race(lsvee.builtin("product-lock", H=20))


def law_of_episodes(problem, act):
    law, ahead = Counter(), [((), s, p) for s, p in problem.start]
    while ahead:
        steps, s, p = ahead.pop()
        if s is None:
            law[steps] += p
            continue
        for e in problem.states[s].emissions:
            a = act(e.observation)
            for r, target, q in problem.states[s].outcomes(e, a):
                ahead.append(((*steps, (e.observation, a, r)), target, p * e.probability * q))
    return law


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from(["random", "shared"]))
def test_no_draw_has_a_mean_above_what_its_account_bounds(seed, name):
    """The lemma, on the checker's own draws: the exact law of π_f's episodes stands in for a sample."""
    problem = lsvee.builtin(name, H=3, K=2, N=5, seed=seed)
    value, regressors, F = Truth(problem).policy_value, problem.regressor_class(), range(5)

    class Exact:
        def play(self, f, n):
            return law_of_episodes(problem, regressors.policy(f).act)

    Exact.regressors = regressors
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Account, "after", lambda old, centre, bet, x, p: Account(old.evidence + p * x / S))
        for f in F:
            keys = [(f, None), *((None, g) for g in F), *((f, g) for g in F)]
            won = checker.play_round.__wrapped__(
                Exact(), F, RacePlan(f, f, 1, dict.fromkeys(keys, (0, 0)))
            ).won
            for g in F:
                assert won[None, g].evidence <= 1 - value(g)
                assert won[f, g].evidence <= value(f) + 1 - value(g)
            assert value(f) - Q(1, S) <= won[f, None].evidence <= value(f)
            assert won[None, f].evidence >= 1 - value(f) - Q(1, S)


def insists(f, key, centre):
    def strategy(run, F, epsilon, delta, bounds, last):
        return RacePlan(f, f, 50, {key: (centre, 1.0)})

    return {"plan_round": strategy}


TWO_COINS = chain("coins", [[bernoulli(Q(1, 10)), bernoulli(Q(9, 10))]], {"poor": {"x0": (Q(1), Q(0))}})
POOR, TRUE = map(TWO_COINS.regressors.index, ("poor", "true"))


@pytest.mark.parametrize(
    ("event", "f", "key", "reward"),
    [
        ("race.lower_event", POOR, (POOR, None), 1),
        ("race.upper_event", TRUE, (None, TRUE), 0),
        ("race.pair_event", POOR, (POOR, TRUE), 1),
    ],
)
def test_a_one_sided_sample_is_bad_luck(event, f, key, reward, monkeypatch):
    from lsvee_checked.environments.counted import CountedEnvironment

    episode = ((0, int(f == TRUE), Q(reward)),)
    monkeypatch.setattr(CountedEnvironment, "_episode", lambda *_: episode)
    result = race(TWO_COINS, replace=insists(f, key, 0.5), max_episodes=200)
    assert (result.outcome, result.findings[0].claim) == ("excused", event)


def test_a_bet_that_is_not_cut_down_is_a_violation(monkeypatch):
    monkeypatch.setattr(checker, "largest_bet", lambda centre: S)
    with pytest.raises(lsvee.Violation, match=r"race\.admissible"):
        race(TWO_COINS, replace=insists(POOR, (POOR, None), 1.0))


def test_a_gap_that_covers_no_rival_breaks_the_theorem(monkeypatch):
    monkeypatch.setattr(checker, "gap_of", lambda *_: Q(0))
    with pytest.raises(lsvee.Violation, match=r"race\.near_best"):
        race(TWO_COINS, replace=insists(POOR, (POOR, None), 0.5), theorems_only=True)


@pytest.mark.parametrize(
    "plan",
    [
        None,
        RacePlan(9, 0, 1, {}),
        RacePlan(0, 0, 1, {(1, None): (0.5, 1)}),
        RacePlan(0, 0, 1, {(0, 1): (0.5, 1e999)}),
    ],
)
def test_a_bad_plan_is_refused(plan):
    with pytest.raises(lsvee.UsageError, match="must return a RacePlan"):
        race(TWO_COINS, replace={"plan_round": lambda *_: plan})


def test_a_bound_on_the_class_that_the_episodes_contradict_is_withdrawn():
    def modest(run, F, epsilon, delta):
        run.rollout(TRUE, 200)
        return lsvee.Answer(TRUE, class_upper=0.05)

    result = lsvee.run(TWO_COINS, algorithm=modest, contracts=False)
    assert (result.class_upper, result.class_gap, result.gap_open) == (1, 1, True)


def test_an_audit_passes_and_the_records_have_the_bounds():
    report = audit(WITHOUT_Q_STAR, 30, algorithm="race", delta="0.9")
    assert report.rates["any conclusion"].verdict == "within" and report.verdict != "failed"
    assert all(0 < r.class_upper <= 1 and r.upper == 1 for r in report.records)


def test_every_decoy_of_near_miss_loses_the_gap_evenly():
    from lsvee_checked.truth.model import ExactModel

    model = ExactModel(Truth(lsvee.builtin("near-miss", H=5, K=3, N=8)), None)
    assert (model.optimal_value, model.f_star) == (Q(3, 5), 7)
    for f in range(7):
        assert (model.predicted_value(f), model.policy_value(f)) == (Q(3, 5), Q(49, 100))
        assert {model.bellman_error(f, f, h) for h in range(5)} == {Q(11, 500)}


def test_its_page_speaks_plainly_and_gives_no_share_to_a_claim_that_keeps_the_books(tmp_path):
    result = run_to_html(WITHOUT_Q_STAR, tmp_path / "race.html", algorithm="race")
    page = (tmp_path / "race.html").read_text("utf-8")
    assert "None" not in page and "survivors" not in page.partition("<body>")[2] and "100%</td>" not in page
    assert result.bound_used("race.gap") is None and 0 < result.bound_used("race.upper_event") < 1
    assert dict(text.facts(result))["bound used"] == "optimality in the class 0%"
