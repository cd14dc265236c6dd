"""One witness for each false lemma, under its name. It gets the options that attach that lemma."""

from fractions import Fraction as Q

from witnessing import DELTA, EPS, HALF, bandit, build, coin, corridor, lock, phi, returning, split, tight_phi

import lsvee_checked as lsvee


def false_agreement_costs_one_phi(**options):
    u = phi(2, 1)
    d = Q(33, 2) * u  # ε_test is 15φ, and the sample hides 1.8φ of this
    seen = {"x": (HALF, [Q(3, 4)]), "y": (HALF, [Q(1, 4)])}
    problem = corridor(seen, {"x": [Q(1, 4) + d], "y": [Q(3, 4) + d]})
    x, y = map(problem.observations.index, "xy")
    lsvee.run(split(problem, "observe", x, y, HALF + Q(9, 5) * u), **options)


def false_risk_is_free_of_k(**options):
    u = phi(1, 2)
    decoy = {"x": [HALF - Q(221, 100) * u, HALF - Q(219, 100) * u, 0, 0]}
    lsvee.run(bandit([HALF, HALF - Q(22, 5) * u, 0, 0], decoy), **options)


def false_bellman_error_has_unit_constant(**options):
    problem = bandit([HALF, 0, 0, 0], {"x": [HALF + Q(7, 2) * tight_phi(1, 2), 0, 0, 0]})
    lsvee.run(problem, schedule="tight", **options)


def false_spread_counts_only_later_levels(**options):
    d = Q(3, 2) * phi(1, 1)
    lsvee.run(bandit([HALF], {"x": [HALF + d]}, {"x": [HALF - d]}), **options)


def false_passing_means_half_epsilon(**options):
    worse = Q(4, 5) - Q(11, 20) * EPS
    lsvee.run(returning(lock(Q(4, 5), worse), {0: worse + EPS / 10}), **options)


def false_one_test_for_each_later_state(**options):
    lsvee.run(lock(Q(4, 5), Q(1, 5)), **options)


def false_optimum_is_known_to_phi(**options):
    lsvee.run(bandit([HALF], {"x": [HALF + Q(3, 2) * tight_phi(1, 1)]}), schedule="tight", **options)


def false_any_leader_will_do(**options):
    worse = Q(4, 5) - Q(6, 5) * EPS
    problem = bandit([coin(Q(4, 5)), coin(worse)], {"x": [0, 1]})
    lsvee.run(returning(problem, {0: worse + Q(2, 5) * EPS, 1: Q(4, 5) - Q(2, 5) * EPS}), **options)


def corner_agreement_is_strict(**options):
    lsvee.run(corridor({"x": (1, [HALF])}, {"x": [HALF + 15 * phi(2, 1)]}), **options)


def corner_survivors_are_pointwise_sane(**options):
    p = phi(1, 1) ** 2
    lsvee.run(build([{"s": (None, {"x": (1 - p, [HALF]), "rare": (p, [0])})}], {"rare": [1]}), **options)


def corner_margin_is_eleven_quarters(**options):
    # At δ = 0.9 and N = 2 the margin is 2.739φ², and 1.657² = 2.746.
    lsvee.run(bandit([HALF], {"x": [HALF + Q(1657, 1000) * phi(1, 1)]}), delta=Q(9, 10), **options)


def corner_fewer_trainings_than_leaves(**options):
    lsvee.run(corridor({"x": (1, [HALF])}, {"x": [1]}), **options)


def corner_earns_a_fifth_of_a_large_optimum(**options):
    lsvee.run(returning(lock(HALF, Q(9, 100)), {0: Q(9, 100)}), epsilon=Q(9, 10), **options)


def corner_five_eighths_optimal(**options):
    # V̂* is a little low, the rollouts are ε/8 too high, and the test passes with nothing to spare.
    n = lsvee.Session(lock(HALF, Q(1, 4))).schedule.exploring(EPS, DELTA / 2).n1
    mean, low = Q(n // 2, n), phi(2, 2)
    best, worse = mean + EPS / 2 + low, mean - EPS / 8
    decoy = {"root": [best - low] * 2, "x": [worse, best]}
    lsvee.run(returning(corridor({"x": (1, [coin(best), coin(worse)])}, decoy), {0: mean}), **options)


def corner_ladder_does_not_drift(**options):
    values = [Q(4, 5) - Q(2, 5) * EPS * a for a in range(4)]
    decoys = [{"x": [int(a == b) for b in range(4)]} for a in (1, 2, 3)]
    signs = iter([-1, 1] * 3)  # each holder is unlucky, and each challenger lucky

    def script(draw, fair):
        return fair._replace(total=round(draw.n * (values[draw.regressor] + next(signs) * Q(11, 50) * EPS)))

    lsvee.run(lsvee.counted(bandit([coin(v) for v in values], {}, *decoys), script), **options)


def corner_a_switch_strictly_improves(**options):
    # Here n = 120, so both estimates can be exactly one radius, 1/8, from 1/2.
    problem = returning(bandit([coin(HALF)] * 2, {"x": [0, 1]}), {0: Q(3, 8), 1: Q(5, 8)})
    lsvee.run(problem, epsilon=HALF, delta=Q(19, 200), **options)
