"""For each claim of betting, a run in which the monitor finds it false."""

from dataclasses import replace
from unittest.mock import patch

import pytest

import lsvee_checked as lsvee
from lsvee_checked.learner import betting
from lsvee_checked.learner.betting import Plan
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Kind
from lsvee_contracts.exact import Q
from problems import bandit, coin, result_of, verdicts

SCENARIOS = []
SWAPPED = bandit([0, 1], swapped=[1, 0], true=[0, 1])
FAIR = bandit([coin("1/2")], true=["1/2"])
ROOMS = {"rich": {"probability": "1/2", "rewards": {"a": 1}}, "poor": {"probability": "1/2"}}
TWO_ROOMS = lsvee.problem_from_dict({"actions": ["a"], "levels": [{"s": {"observations": ROOMS}}]})
RICH, POOR = ((0, 0, 1),), ((1, 0, 0),)


class changed:
    """`original` with some attributes in place of its own, to lie to a real subroutine."""

    def __init__(self, original, **changes):
        vars(self).update(changes, _original=original)

    def __getattr__(self, name):
        return getattr(self._original, name)


def fires(violated="", excused=""):
    def register(scenario):
        expected = dict.fromkeys(violated.split(), "violated") | dict.fromkeys(excused.split(), "excused")
        SCENARIOS.append((scenario, expected))
        return scenario

    return register


def run(problem, **options):
    return result_of(problem, schedule="betting", **options)


def always(problem, episode):
    return lsvee.counted(problem, lambda draw, fair: {d: {episode: sum(e.values())} for d, e in fair.items()})


def altering(name, problem=SWAPPED, **changes):
    """The subroutine returns its standing with some entries changed."""

    def altered(run, *arguments):
        standing = getattr(betting, name)(run, *arguments)
        return replace(standing, **{key: change(standing) for key, change in changes.items()})

    return run(problem, replace={name: altered})


def stages_without_bets(run, F, epsilon, delta):
    def settle(standing, plan):
        return run.settle(standing, Plan(plan.regressor, plan.episodes))

    return betting.betting(changed(run, settle=settle), F, epsilon, delta)


IDLE = {"betting": stages_without_bets, "strategy": lambda position: None}


@fires(excused="assumption.close betting.fair betting.wealth_event assumption.unrefuted")
def the_class_is_further_than_declared():
    return run(bandit([0], hopeful=[1]), misspecification=0.1, force=True)


@fires(excused="betting.alive betting.survival betting.refutation")
def the_caller_leaves_out_f_star():
    session = lsvee.Session(SWAPPED, schedule="betting")
    with pytest.warns(lsvee.Notice, match="which your call broke"):
        session.lsvee([0])
    return session.result()


@fires(excused="betting.wealth_event betting.survival assumption.unrefuted betting.refutation")
def the_coin_never_pays():
    return run(always(FAIR, ((0, 0, 0),)))


@fires(excused="betting.lower_event betting.lower")
def every_start_is_rich():
    return run(always(TWO_ROOMS, RICH))


@fires(excused="betting.upper_event betting.upper")
def every_start_is_poor():
    return run(always(TWO_ROOMS, POOR))


@fires(excused="betting.stage_event betting.progress betting.stop")
def the_starts_turn_poor_during_a_stage():
    drawn = []

    def script(draw, fair):
        drawn.append(draw.n)
        return {None: {RICH if sum(drawn) < 4000 else POOR: draw.n}}

    return run(lsvee.counted(TWO_ROOMS, script), epsilon=0.9, replace=IDLE)


@fires(violated="betting.progress betting.stop")
def a_stage_bets_nothing():
    return run(FAIR, epsilon=0.9, replace=IDLE)


@fires(violated="betting.fair")
def the_fee_leaves_out_the_rounding():
    with patch("lsvee_checked.learner.betting.checks.rules.fee", lambda zeta: 0):
        return run(bandit([coin("1/3")]))


@fires(violated="betting.delta")
def the_checker_takes_too_much():
    return run(FAIR, replace={"betting": lambda run, F, e, delta: betting.betting(run, F, e, 2 * delta)})


@fires(violated="betting.round")
def a_round_plays_another_policy():
    def settle(run, standing, plan):
        return betting.settle(
            changed(run, detours=lambda f, counts: run.detours(1 - f, counts)), standing, plan
        )

    return run(SWAPPED, replace={"settle": settle})


@fires(violated="betting.wealth")
def a_wealth_is_one_unit_too_large():
    return altering("eliminate", wealth=lambda standing: (standing.wealth[0] + 1,))


@fires(violated="betting.survivors betting.survival")
def everyone_is_eliminated():
    return altering("eliminate", F=lambda s: s.F.keep(0, [False] * 2), wealth=lambda s: (s.wealth[0][:0],))


@fires(violated="betting.upper_rule betting.upper")
def the_upper_bound_is_halved():
    return altering("bound_optimum", upper=lambda standing: standing.upper / 2)


@fires(violated="betting.lower_rule betting.lower")
def the_lower_bound_is_made_up():
    return altering("bound_return", lower=lambda _: Q(1, 2))


@fires(violated="betting.standing betting.optimal")
def another_policy_is_returned():
    return altering("betting", regressor=lambda _: 0)


@fires(violated="betting.refutation")
def a_true_class_is_called_refuted():
    return altering("betting", lower=lambda _: Q(2))


@fires(violated="betting.episodes")
def the_loop_has_no_budget():
    def loop(run, F, epsilon, delta):
        standing = betting.betting(run, F, epsilon, delta)
        for _ in range(2):
            standing = run.settle(standing, Plan(0, 50_000)).standing
        return standing

    return run(bandit([1]), epsilon=0.9, replace={"betting": loop})


@fires(violated="call.result")
def a_wealth_is_missing():
    return altering("eliminate", wealth=lambda _: ())


@fires(violated="environment.sample")
def an_episode_cannot_occur():
    return run(always(TWO_ROOMS, ((1, 0, 1),)))


@fires(violated="rollout.policy")
def the_environment_takes_another_action():
    return run(always(SWAPPED, ((0, 1, 1),)))


@pytest.mark.parametrize(("scenario", "expected"), SCENARIOS, ids=[s.__name__ for s, _ in SCENARIOS])
def test_the_claims_fall_with_their_verdicts(scenario, expected):
    result = scenario()
    assert expected.items() <= verdicts(result).items()
    assert result.outcome == ("violated" if "violated" in expected.values() else "excused")


def test_every_claim_falls_and_every_one_that_can_be_violated_is():
    own = {id: claim for id, claim in CLAIMS.items() if claim.schedules == ("betting",)}
    seen = {pair for _, expected in SCENARIOS for pair in expected.items()}
    given = (Kind.ASSUMPTION, Kind.EVENT, Kind.PRECONDITION)
    assert {(id, "excused" if claim.kind in given else "violated") for id, claim in own.items()} <= seen
