"""For each claim, a run in which the monitor finds it false."""

from dataclasses import replace

import pytest

import lsvee_checked as lsvee
from lsvee_checked import learner
from lsvee_checked.learner.checks import residuals
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.estimators import Moments
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Policy, Rollouts
from lsvee_contracts.regressors import Regressors
from problems import bandit, coin, corridor, result_of, verdicts

SCENARIOS = []
LOCK = lsvee.builtin("lock", H=3, K=2, N=4)
SWAPPED = bandit([0, 1], swapped=[1, 0], true=[0, 1])
FAIR = bandit([coin("1/2"), "1/4"], low=[0, "1/4"], true=["1/2", "1/4"])
TWINS = corridor([1, 0], flat=[[0, 0]] * 3, true=[["1/2", "1/2"], [1, 0], [0, 0]])


def fires(violated="", excused=""):
    def register(scenario):
        expected = dict.fromkeys(violated.split(), "violated") | dict.fromkeys(excused.split(), "excused")
        SCENARIOS.append((scenario, expected))
        return scenario

    return register


def alone(problem, call, **options):
    session = lsvee.Session(problem, **options)
    try:
        with pytest.warns(lsvee.Notice, match="a precondition, which your call broke"):
            call(session)
    except lsvee.Violation as violation:
        return violation.result
    return session.result()


def variant(problem, function, **options):
    return result_of(problem, replace={function.__name__: function}, **options)


def unlucky(problem, kind, sample, **options):
    """Every draw of one `kind` gives `sample(draw, fair)`."""
    task = lsvee.counted(problem, lambda draw, fair: sample(draw, fair) if draw.kind == kind else None)
    return result_of(task, **options)


def no_reward(draw, fair):
    return Rollouts(Q(0), fair.paths)


def keep_all(run, path, F, children, training):
    sample = run.explore(path, training.n, [1] * run.shape.K)
    return F, learner.statistics.estimate_values(run, path, F, learner.statistics.observations_in(sample))


def careless(problem, **options):
    return result_of(problem, replace={"td_elim": keep_all}, theorems_only=True, **options)


# Assumptions


@fires(excused="assumption.bounded thm3.pre.range lemma8")
def rewards_past_one():
    wrong = [[9, 9], [0, 9], [0, 9]]
    return result_of(corridor([9, 9], wrong=wrong, true=[[9, 9], [9, 0], [9, 0]]), force=True)


@fires(excused="tight.telescope")
def rewards_past_one_under_tight():
    problem = corridor([9, 9], wrong=[[9, 9], [0, 9], [0, 9]], true=[[9, 9], [9, 0], [9, 0]])
    return result_of(problem, force=True, schedule="tight")


@fires(excused="assumption.deterministic")
def a_random_transition():
    end = {"observations": {"end": {"probability": 1}}}
    top = {"next": {"go": [["a", 0.5], ["b", 0.5]]}, "observations": {"top": {"probability": 1}}}
    problem = lsvee.problem_from_dict({"actions": ["go"], "levels": [{"top": top}, {"a": end, "b": end}]})
    return result_of(problem, force=True)


@fires(excused="assumption.reactive assumption.realizable thm3.pre.alive")
def the_needle():
    return result_of(lsvee.builtin("needle"), force=True, sample_scale="1e-3", schedule="tight")


@fires(excused="assumption.samples delta.earned")
def small_samples():
    return result_of(LOCK, sample_scale="1e-9")


# Bad luck


@fires(violated="environment.sample")
def an_impossible_reward():
    return unlucky(SWAPPED, "explore", lambda draw, fair: {(0, 0, Q(1)): draw.n})


@fires(excused="lemma2.event lemma2.excess thm3.survival lemma5 thm3.risk cor1 thm6.pre lemma6 thm1.optimal")
def the_good_arm_never_pays():
    return unlucky(FAIR, "explore", lambda draw, fair: {(0, 0, Q(0)): draw.n})


@fires(excused="tight.survival_event tight.survival tight.error_event tight.error tight.pre tight.pass")
def the_good_arm_never_pays_under_tight():
    return unlucky(FAIR, "explore", lambda draw, fair: {(0, 0, Q(0)): draw.n}, schedule="tight")


@fires(excused="thm4.estimation thm4.sound thm5.bias thm3.pre.estimation thm3.pre.bias")
def consensus_sees_one_observation():
    return unlucky(TWINS, "observe", lambda draw, fair: {2: draw.n})


@fires(excused="tight.bias tight.bellman")
def consensus_sees_one_observation_under_tight():
    return unlucky(TWINS, "observe", lambda draw, fair: {2: draw.n}, schedule="tight")


@fires(excused="lemma4 thm3.bias")
def td_elim_sees_one_observation():
    return unlucky(TWINS, "explore", lambda draw, fair: draw.path and {(2, 0, Q(0)): draw.n})


def stubborn(**options):
    """CONSENSUS keeps disagreeing about two regressors of equal value, which training cannot tell apart."""
    problem = corridor([1, 0], true=[["1/2", "1/2"], [1, 0], [0, 0]], twin=[["1/2", "1/2"], [0, 0], [1, 0]])

    def script(draw, fair):
        return {"observe": {1: draw.n}, "explore": draw.path and {(1, 1, Q(0)): draw.n}}.get(draw.kind)

    return result_of(lsvee.counted(problem, script), **options)


@fires(excused="thm4.complete thm5.calls thm3.estimation")
def consensus_never_agrees():
    return stubborn()


@fires(excused="tight.estimation")
def consensus_never_agrees_under_tight():
    return stubborn(schedule="tight")


@fires(excused="thm6.event lemma7 lemma9 thm6.progress thm6.iterations")
def the_best_policy_never_earns():
    return unlucky(FAIR, "rollout", no_reward)


@fires(excused="tight.policy_event tight.fail tight.exploration tight.iterations")
def the_best_policy_never_earns_under_tight():
    return unlucky(TWINS, "rollout", no_reward, schedule="tight", epsilon="1/2")


@fires(excused="adaptive.return_event adaptive.lower")
def a_policy_always_earns():
    return unlucky(FAIR, "rollout", lambda draw, fair: Rollouts(Q(draw.n), fair.paths), schedule="adaptive")


@fires(excused="adaptive.upper")
def a_certificate_without_f_star():
    return result_of(bandit([1, "1/4"], low=[0, "1/4"]), force=True, schedule="adaptive")


@fires(excused="lemma1.variance")
def a_caller_whose_estimates_are_off():
    return alone(FAIR, lambda session: session.td_elim(children=[{0: 0, 1: 1}, {0: 0, 1: 1}]))


@fires(excused="thm4.pre")
def a_caller_whose_threshold_is_too_small():
    return alone(FAIR, lambda s: s.consensus(testing=s.schedule.any_testing(Q(1, 10), Q(1, 10), Q(1, 10))))


# Bugs


@fires(violated="rollout.policy")
def the_learner_plays_another_policy():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Regressors, "policy", lambda self, f: Policy(f, lambda x: 0))
        return result_of(SWAPPED)


@fires(violated="td_elim.trimming")
def td_elim_drops_one_regressor_of_a_pair_that_it_keeps():
    def td_elim(run, path, F, children, training):
        survivors, estimates = learner.td_elim(run, path, F, children, training)
        return survivors[1:], estimates

    return variant(lsvee.builtin("product-lock", H=4, K=2), td_elim, schedule="tight")


@fires(violated="call.result")
def nobody_survives():
    def td_elim(run, path, F, children, training):
        return (), {}

    return variant(SWAPPED, td_elim)


@fires(violated="consensus.sample")
def consensus_draws_too_few():
    def consensus(run, path, F, testing):
        return learner.consensus(run, path, F, replace(testing, n=testing.n - 1))

    return variant(LOCK, consensus)


@fires(violated="consensus.estimates")
def consensus_is_off_by_dust():
    def consensus(run, path, F, testing):
        agreed, estimates = learner.consensus(run, path, F, testing)
        return agreed, {**estimates, F[-1]: estimates[F[-1]] + Q(1, 10**40)}

    return variant(LOCK, consensus)


@fires(violated="consensus.decision")
def consensus_always_agrees():
    def consensus(run, path, F, testing):
        return True, learner.consensus(run, path, F, testing).estimates

    return variant(TWINS, consensus)


@fires(violated="td_elim.sample")
def td_elim_favours_an_action():
    def td_elim(run, path, F, children, training):
        run.explore(path, training.n, [2, 1])
        return F, dict.fromkeys(F, 1)

    return variant(SWAPPED, td_elim)


@fires(violated="td_elim.estimates")
def td_elim_returns_zeros():
    def td_elim(run, path, F, children, training):
        return learner.td_elim(run, path, F, children, training).survivors, dict.fromkeys(F, 0)

    return variant(SWAPPED, td_elim)


@fires(violated="td_elim.survivors")
def td_elim_keeps_all():
    return result_of(SWAPPED, replace={"td_elim": keep_all})


@fires(violated="lemma2.excess")
def td_elim_keeps_all_against_the_theorems():
    return careless(SWAPPED)


@fires(violated="tight.error")
def td_elim_keeps_all_against_our_theorems():
    return careless(SWAPPED, schedule="tight")


@fires(violated="delta.earned")
def n_test_is_too_small():
    return result_of(LOCK, constants={"n_test": "0.49"})


@fires(violated="dfs_learn.steps")
def dfs_learn_spends_more_delta():
    def dfs_learn(run, path, F, epsilon, delta):
        return learner.dfs_learn(run, path, F, epsilon, 2 * delta)

    return variant(LOCK, dfs_learn)


@fires(violated="explore_on_demand.steps")
def explore_on_demand_does_not_test():
    def explore_on_demand(run, F, v_star_estimate, epsilon, delta):
        return F[0], F

    return variant(LOCK, explore_on_demand)


def generous(run, F, epsilon, delta):
    """Gives each phase all of δ, and trains the root again and again."""
    for _ in range(12):
        F, estimates = run.dfs_learn((), F, epsilon, delta)
    return run.explore_on_demand(F, estimates[F[0]], epsilon, delta)


@fires(violated="lsvee.steps")
def lsvee_does_not_split_delta():
    return result_of(SWAPPED, replace={"lsvee": generous})


@fires(violated="thm1.episodes")
def lsvee_trains_too_often():
    return result_of(SWAPPED, replace={"lsvee": generous}, theorems_only=True)


@fires(violated="tight.calls")
def lsvee_trains_too_often_under_tight():
    return result_of(SWAPPED, replace={"lsvee": generous}, theorems_only=True, schedule="tight")


@fires(violated="delta.spent")
def lsvee_overspends():
    def lsvee(run, F, epsilon, delta):
        return learner.lsvee(run, F, epsilon, 2 * delta)

    return variant(SWAPPED, lsvee, theorems_only=True)


@fires(violated="tight.episodes")
def lsvee_aims_too_high():
    def lsvee(run, F, epsilon, delta):
        return learner.lsvee(run, F, epsilon / 2, delta)

    return variant(SWAPPED, lsvee, theorems_only=True, schedule="tight")


@fires(violated="thm5.episodes")
def n_train_is_too_large():
    return result_of(SWAPPED, constants={"n_train": 240})


@fires(violated="lemma1.mean")
def the_monitor_miscounts_a_moment():
    """Lemma 1 is an identity, so only the monitor's own arithmetic can break it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(residuals, "excess_moments", lambda *_: Moments(Q(1, 7), Q(1)))
        return result_of(SWAPPED)


@fires(violated="adaptive.parameters")
def a_certificate_claims_half_its_radius():
    def certified_search(run, F, epsilon, delta):
        testing = run.schedule.probing(100, delta / 8)
        return run.certify(F, replace(testing, phi=testing.phi / 2), 1).regressor, F

    return variant(SWAPPED, certified_search, schedule="adaptive")


@fires(violated="adaptive.survivors")
def the_search_drops_a_regressor():
    def certified_search(run, F, epsilon, delta):
        return learner.certified_search(run, F[:1], epsilon, delta)

    return variant(SWAPPED, certified_search, schedule="adaptive")


@fires(violated="adaptive.certificate")
def a_certificate_forgets_a_radius():
    def certify(run, F, testing, keep):
        certificate = learner.certify(run, F, testing, keep)
        return certificate._replace(upper=certificate.upper - testing.phi)

    return variant(SWAPPED, certify, schedule="adaptive")


@fires(violated="adaptive.stop")
def the_search_stops_early():
    def certified_search(run, F, epsilon, delta):
        return learner.certified_search(run, F, 2 * epsilon, delta)

    return variant(SWAPPED, certified_search, schedule="adaptive")


@fires(violated="adaptive.episodes")
def the_search_has_no_fallback():
    def certified_search(run, F, epsilon, delta):
        return run.certify(F, run.schedule.probing(10**12, delta / 8), 1).regressor, F

    return variant(bandit([0, 1]), certified_search, schedule="adaptive")


@pytest.mark.parametrize(("scenario", "expected"), SCENARIOS, ids=[s.__name__ for s, _ in SCENARIOS])
def test_the_claims_fall_with_their_verdicts(scenario, expected):
    result = scenario()
    assert expected.items() <= verdicts(result).items()
    assert result.outcome == ("violated" if "violated" in expected.values() else "excused")


def test_every_claim_of_a_run_has_a_scenario():
    """Those of betting or backups alone are in the tests of those."""
    assert {id for _, expected in SCENARIOS for id in expected} == {
        id
        for id, claim in CLAIMS.items()
        if claim.schedules and set(claim.schedules) - {"betting", "backups"}
    }
