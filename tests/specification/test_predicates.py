"""Each predicate on literal inputs: true on its bound, and false just past it. Bounds are worked by hand."""

from dataclasses import astuple

import pytest

from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims import adaptive, consensus, exploration, pseudocode, search, td_elim, tight
from lsvee_contracts.claims.registry import HELD, VACUOUS, Check, above, at_most, equal, worst
from lsvee_contracts.estimators import excess_moments, forecasts, total_loss, weighted_sum
from lsvee_contracts.exact import Q

DUST = Q(1, 10**40)
S = Q(13, 7)  # an offset with no relation to any bound


def spread(x):
    return {4: S + x / 2, 5: S + x, 6: S}


def largest(x):
    return {4: x - 1, 5: x, 6: x - 2}


def over(x):
    return {4: S, 5: S + x}, {4: S + x / 2, 5: S}


def under(x):
    return over(x)[::-1]


# (the check as a function of one quantity, the largest value of that quantity at which it holds)
AT_MOST = {
    "condition1": (lambda x: td_elim.condition1(*over(x), 3), 3),
    "condition1 below": (lambda x: td_elim.condition1(*under(x), 3), 3),
    "condition2": (lambda x: td_elim.condition2(spread(x), 3), 3),
    "range above": (lambda x: td_elim.in_range([Q(1, 2), x]), 1),
    "range below": (lambda x: td_elim.in_range([Q(1, 2), -x]), 0),
    "lemma1.variance": (lambda x: td_elim.lemma1_variance(3, x, 5), 416),
    "lemma2.event": (lambda x: td_elim.lemma2_event(S + x, 6, S, Q(3)), 22),
    "lemma2.excess": (lambda x: td_elim.lemma2_excess(largest(x), 3, 5), 654),
    "lemma4": (lambda x: td_elim.lemma4(spread(x), 3, 5, 7, Q(29, 60)), 123),
    "lemma5": (lambda x: td_elim.lemma5(largest(x), 3, 5, 7, Q(29, 60)), 75),
    "thm3.bias": (lambda x: td_elim.thm3_bias(spread(x), 3, 5, 7), 133),
    "thm3.risk": (lambda x: td_elim.thm3_risk(largest(x), 3, 5, 7), 80),
    "thm3.estimation": (lambda x: td_elim.thm3_estimation(*over(x), 3), 3),
    "thm4.estimation": (lambda x: consensus.thm4_estimation(*under(x), 3), 3),
    "thm4.sound": (lambda x: consensus.thm4_sound(True, spread(x), 11, 3), 17),
    "thm4.complete": (lambda x: consensus.thm4_complete(False, spread(10 - x + DUST), 11, 3), 5),
    "thm5.bias": (lambda x: search.thm5_bias(spread(x), 7, 3, 5), 2100),
    "thm5.calls": (lambda x: search.thm5_calls(x, [1, 2], 3, 5), 15),
    "thm5.episodes": (lambda x: search.thm5_episodes(x, 3, 5), 15),
    "cor1": (lambda x: search.cor1(S + x, S, 24), 3),
    "cor1 below": (lambda x: search.cor1(S - x, S, 24), 3),
    "thm6.pre": (lambda x: exploration.thm6_pre(S + x, S, 24, True, True), 3),
    "thm6.event": (lambda x: exploration.thm6_event(S + x, S, 24), 3),
    "thm6.event below": (lambda x: exploration.thm6_event(S - x, S, 24), 3),
    "lemma6": (lambda x: exploration.lemma6(True, S + x, S, 3), 3),
    "lemma7": (lambda x: exploration.lemma7(False, S + 6 - x + DUST, S, 12), 3),
    "lemma8": (lambda x: exploration.lemma8(S + x, S, 11, 7, 3, 5), 29411),
    "lemma9": (lambda x: exploration.lemma9(False, 6 - x + DUST, 24), 3),
    "thm6.iterations": (lambda x: exploration.thm6_iterations(x, 3, 5), 15),
    "thm1.optimal": (lambda x: exploration.thm1_optimal(S + x, S, 3), 3),
    "thm1.episodes": (lambda x: exploration.thm1_episodes(x, 3), 3),
    "delta.spent": (lambda x: exploration.delta_spent(x, 3), 3),
    "delta.earned": (lambda x: pseudocode.delta_earned(x, pseudocode.hoeffding_exponent(5, 3)), 90),
    "samples": (lambda x: pseudocode.enough_samples(3, x), 3),
    "decision true": (lambda x: pseudocode.consensus_decision(True, spread(x), 3), 3),
    "decision false": (lambda x: pseudocode.consensus_decision(False, spread(6 - x + DUST), 3), 3),
    "survivors kept": (lambda x: pseudocode.td_elim_survivors(True, S + x, S, 3), 3),
    "survivors dropped": (lambda x: pseudocode.td_elim_survivors(False, S + 6 - x + DUST, S, 3), 3),
    "tight.survival_event": (lambda x: tight.survival_event(-x, 3, 5), 11),
    "tight.error_event": (lambda x: tight.error_event(x, 7, 3, 5), Q(848, 15)),
    "tight.estimation": (lambda x: tight.estimation(*over(x), 3), 3),
    "tight.error": (lambda x: tight.error(largest(x), 3, 5), Q(1648, 15)),
    "tight.bellman": (lambda x: tight.bellman({4: -x, 5: 1}, 3, 7), 108),
    "tight.bias": (lambda x: tight.bias(spread(x), False, 11, 3, 7), 2508),
    "tight.bias trained": (lambda x: tight.bias(spread(x), True, 11, 3, 7), 2496),
    "tight.pre": (lambda x: tight.pre(S, {4: S, 5: S - x}, 3, True, True), 3),
    "tight.policy_event": (lambda x: tight.policy_event(S + x, S, 96), 3),
    "tight.policy_event below": (lambda x: tight.policy_event(S - x, S, 96), 3),
    "tight.telescope": (lambda x: tight.telescope(S + x, S, 13, 11, 3, 7), 1201),
    "tight.pass": (lambda x: tight.passing(True, S + x, S, 3), 3),
    "tight.fail": (lambda x: tight.failing(False, 6 - x + DUST, 15), 3),
    "tight.exploration": (lambda x: tight.exploration(7, 3, 7, x), 3),
    "tight.iterations": (lambda x: tight.iterations(x, 7), 8),
    "tight.calls": (lambda x: tight.calls(x, 3), 3),
    "tight.episodes": (lambda x: tight.episodes(x, 3), 3),
    "adaptive.return_event": (lambda x: adaptive.return_event(S + x, S, 3), 3),
    "adaptive.upper": (lambda x: adaptive.upper(x, 3), 3),
    "adaptive.lower": (lambda x: adaptive.lower(x, 3), 3),
    "adaptive.stop": (lambda x: adaptive.stop(True, x, 3), 3),
    "adaptive.episodes": (lambda x: adaptive.episodes(x, 7), 14),
}


@pytest.mark.parametrize("name", AT_MOST)
def test_it_holds_up_to_its_bound_and_no_further(name):
    check, edge = AT_MOST[name]
    points = (edge - Q(1, 3), Q(edge), edge + DUST, edge + Q(1, 3))
    assert [check(x).holds for x in points] == [True, True, False, False]
    assert not check(edge + DUST).vacuous


VACUOUS_CASES = {
    "thm4.complete": consensus.thm4_complete(False, spread(Q(6)), 11, 3),
    "thm4.sound": consensus.thm4_sound(False, spread(Q(99)), 11, 3),
    "lemma6": exploration.lemma6(False, 9, 0, 1),
    "lemma7": exploration.lemma7(False, 9, 0, 1),
    "lemma9": exploration.lemma9(True, 0, 1),
    "thm6.progress": exploration.thm6_progress(True, [0], {0}),
    "tight.pass": tight.passing(False, 9, 0, 1),
    "tight.fail": tight.failing(True, 0, 1),
    "tight.exploration": tight.exploration(6, 0, 7, 3),
}


@pytest.mark.parametrize("name", VACUOUS_CASES)
def test_an_implication_without_its_condition_is_marked_vacuous(name):
    assert astuple(VACUOUS_CASES[name]) == astuple(VACUOUS) == astuple(Check(True, vacuous=True))


FORECAST, STAR = [[Q(3), Q(5)], [Q(7), Q(2)]], [[Q(1), Q(2)], [Q(4), Q(1)]]
CELLS = [(0, 1, Q(1), 3), (1, 0, Q(2), 5)]

# (checks that hold, checks that do not)
CASES = {
    "alive": ([td_elim.alive(2, (1, 2))], [td_elim.alive(0, (1, 2)), td_elim.alive(None, (0,))]),
    "survival": ([tight.survival(2, (1, 2))], [tight.survival(0, (1, 2))]),
    "lemma1.mean": (
        [td_elim.lemma1_mean(150, FORECAST, STAR, iter(CELLS))],
        [td_elim.lemma1_mean(150 + d, FORECAST, STAR, CELLS) for d in (DUST, -DUST)],
    ),
    "thm4.complete": ([consensus.thm4_complete(True, spread(Q(5)), 11, 3)], []),
    "lemma7": ([exploration.lemma7(True, 3, 0, 12)], []),
    "once a state": (
        [search.thm5_calls(2, [1, 2], 3, 5)],
        [search.thm5_calls(T, [1, 1], 3, 5) for T in (14, 15)],
    ),
    "ready": ([], [exploration.thm6_pre(0, 0, 1, *flags) for flags in ((True, False), (False, True))]),
    "progress": (
        [exploration.thm6_progress(False, [0, 1], {0})],
        [exploration.thm6_progress(False, [0], {0})],
    ),
    "exploration": ([], [tight.exploration(8, 0, 7, 3)]),
    "sample": (
        [pseudocode.possible_sample(3, 3, [])],
        [pseudocode.possible_sample(*case) for case in ((2, 3, []), (4, 3, []), (3, 3, ["x"]))],
    ),
    "result": (
        [pseudocode.well_formed(s, tuple(range(300)), True) for s in ((2, 0), tuple(range(300)))],
        [
            *(pseudocode.well_formed(s, (0, 1, 2), True) for s in ((), (0, 0), (0, 3), (3, 4, 5))),
            pseudocode.well_formed((0,), (0, 1), False),
        ],
    ),
    "certificate": (
        [adaptive.certificate(10, 2, [7, 6], 5, 3)],
        [adaptive.certificate(*ends, [7, 6], 5, 3) for ends in ((9, 2), (10, 1), (11, 2), (10, 3))],
    ),
    "stop": ([], [adaptive.stop(False, 0, 1)]),
}


@pytest.mark.parametrize("name", CASES)
def test_literal_cases(name):
    true, false = CASES[name]
    assert [(c.holds, c.vacuous) for c in true + false] == [(True, False)] * len(true) + [
        (False, False)
    ] * len(false)


@pytest.mark.parametrize(
    "id",
    [
        *(f"{name}.{part}" for name in ("consensus", "td_elim") for part in ("sample", "estimates")),
        *(f"{name}.steps" for name in ("dfs_learn", "explore_on_demand", "lsvee")),
        "adaptive.parameters",
        "adaptive.survivors",
    ],
)
def test_equalities_have_no_tolerance(id):
    same = CLAIMS[id].predicate
    assert [same({0: S, 1: S + d}, {0: S, 1: S}).holds for d in (-DUST, 0, DUST)] == [False, True, False]


def test_a_failure_names_its_regressors_and_both_sides():
    assert astuple(td_elim.thm3_bias(spread(Q(134)), 3, 5, 7)) == astuple(Check(False, 134, 133, (5, 6), "≤"))
    assert astuple(td_elim.condition1(*over(Q(4)), 3)) == astuple(Check(False, 4, 3, (5,)))
    assert astuple(pseudocode.td_elim_estimates({0: 1, 1: 2}, {0: 1, 1: 3}))[:5] == (False, 2, 3, (1,), "=")
    assert astuple(pseudocode.td_elim_survivors(True, 9, 2, 3))[:6] == (False, 7, 3, (), "≤", "it was kept")
    assert astuple(pseudocode.td_elim_survivors(False, 4, 3, 3))[:6] == (
        False,
        1,
        3,
        (),
        ">",
        "it was eliminated",
    )
    assert astuple(search.thm5_calls(3, [0, 1, 1], 3, 3)) == astuple(
        Check(False, witness="a state was trained twice")
    )
    assert astuple(search.thm5_calls(16, [1, 1], 3, 5))[:3] == (False, 16, 15)
    assert exploration.lemma7(False, 7, 5, 12).witness == "a policy 2 from V* failed"
    assert search.thm5_calls(300, range(300), 300, 5).holds


def test_shares_of_a_bound():
    checks = (at_most(1, 4), above(8, 2), at_most(3, 2), at_most(Q(1, 8), Q(1, 2)))
    assert [check.share for check in checks] == [0.25, 0.25, 1.5, 0.25]
    assert [check.share for check in (at_most(0, 0), at_most(-2, -1), equal(1, 2), HELD)] == [None] * 4
    assert tight.exploration(7, 4, 7, 3).share == 0.75


def test_the_worst_check_is_a_false_one_or_else_the_nearest():
    near, far, false = at_most(3, 4), at_most(1, 4), Check(False)
    assert worst([far, near, HELD]) is worst([HELD, near]) is worst([near]) is near
    assert worst([near, false, far]) is false
    assert worst([]) is VACUOUS


def test_formulas():
    assert td_elim.estimation_radius(Q(6)) ** 2 == 3
    assert search.episodes_per_call(3, 5, Q(7), 11, 13) == Q(405 * 52_500_000, 49)
    assert weighted_sum([3, 5], [7, 11]) == 76
    assert forecasts([[7, 11], [13, 17]], [3, 5]) == [[4, 6], [10, 12]]
    assert total_loss(FORECAST, CELLS) == 173
    assert excess_moments(FORECAST, STAR, CELLS) == (150, 3 * 15**2 + 5 * 21**2)


def test_every_claim_has_a_statement_and_known_premises():
    for claim in CLAIMS.values():
        assert claim.statement.endswith(".")
        assert {*claim.premises, *claim.earlier} <= CLAIMS.keys()
    assert CLAIMS["cor1"].statement == "8|V̂* − V*| ≤ ε."
