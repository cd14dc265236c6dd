"""One witness for each false lemma, under its name. It gets the options that attach that lemma."""

from fractions import Fraction as Q

from witnessing import DELTA, EPS, HALF, bandit, build, coin, corridor, lock, phi, returning, split, tight_phi

import lsvee_checked as lsvee


def false_optimum_sits_mid_band(**options):
    lsvee.run(corridor({"x": (1, [HALF])}, {"x": [HALF + 12 * phi(2, 1)]}), **options)


def false_margin_bounds_the_true_loss(**options):
    u = phi(1, 1)  # the true loss is 3.1φ², the sample's 2.7φ², and the margin 2.8φ²
    problem = bandit([coin(HALF)], {"x": [HALF + Q(44, 25) * u]})
    lsvee.run(split(problem, "explore", (0, 0, 1), (0, 0, 0), HALF + Q(3, 25) * u), **options)


def false_papers_accuracy_carries_over(**options):
    problem = build([{"s": (None, {"x": (HALF, [1]), "y": (HALF, [0])})}])
    problem = split(problem, "explore", (0, 0, 1), (1, 0, 0), HALF + Q(4, 5) * tight_phi(1, 1))
    lsvee.run(problem, schedule="tight", **options)


def false_training_the_root_suffices(**options):
    lsvee.run(lock(Q(4, 5), Q(1, 5)), **options)


def false_pessimism_does_not_accumulate(**options):
    low = [HALF - 10 * tight_phi(2, 1)]
    lsvee.run(corridor({"x": (1, [HALF])}, {"root": low, "x": low}), schedule="tight", **options)


def false_two_fifths_passes_at_once(**options):
    worse = Q(4, 5) - Q(39, 100) * EPS
    lsvee.run(returning(lock(Q(4, 5), worse), {0: worse - Q(3, 25) * EPS}), **options)


def false_a_run_trains_each_state_once(**options):
    lsvee.run(lock(Q(4, 5), Q(1, 5)), **options)


def false_levelwise_tolerance_suffices(**options):
    r, loss = Q(3, 10), Q(2, 5) * EPS
    moves = [["s1", "s1"], ["s2", "s2"], None]
    levels = [{f"s{h}": (moves[h], {f"x{h}": (1, [r, r - loss])})} for h in range(3)]
    lsvee.run(build(levels, {f"x{h}": [(3 - h) * r - loss, (3 - h) * r] for h in range(3)}), **options)


def corner_leaders_trail_by_less_than_two_phi(**options):
    # The estimates tie, one exactly φ too high and the other exactly φ too low.
    n = lsvee.Session(corridor({"x": (1, [HALF])}, {"x": [1]})).schedule.search(EPS, DELTA / 2).testing[1].n
    share = Q(n // 2, n)
    p, low = share - 2 * phi(2, 1), Q(1, 4) + share - HALF
    problem = corridor({"x": (p, [Q(3, 4)]), "y": (1 - p, [Q(1, 4)])}, {"x": [low], "y": [low + HALF]})
    x, y = map(problem.observations.index, "xy")
    lsvee.run(split(problem, "observe", x, y, share), **options)


def corner_consistent_and_on_value_acts_well(**options):
    d = phi(2, 2)  # the decoy overrates the worse child by exactly what that child lacks
    children = {"good": (None, {"x": (1, [HALF, 0])}), "poor": (None, {"y": (1, [HALF - d, 0])})}
    levels = [{"start": (["good", "poor"], {"root": (1, [0, 0])})}, children]
    lsvee.run(build(levels, {"root": [HALF - d, HALF], "y": [HALF, 0]}), **options)


def corner_local_twins_of_f_star_survive(**options):
    # The twin has the same value at the child, but CONSENSUS overrates it; then the rewards run high.
    u = phi(2, 1)
    child = {"s": (None, {"x": (HALF, [Q(1, 4)]), "y": (HALF, [Q(1, 4)])})}
    levels = [{"start": (["s"], {"root": (1, [[["1/2", "1/2"], [0, "1/2"]]])})}, child]
    problem = build(levels, {"x": [HALF], "y": [0]})
    root, x, y = map(problem.observations.index, ("root", "x", "y"))

    def script(draw, fair):
        if draw.kind == "observe":
            k = round(draw.n * (HALF + Q(9, 5) * u))
            return {x: k, y: draw.n - k}
        k = round(draw.n * (HALF + 3 * u))
        return {(root, 0, HALF): k, (root, 0, 0): draw.n - k} if draw.kind == "explore" else None

    lsvee.run(lsvee.counted(problem, script), **options)


def corner_near_copies_never_recurse(**options):
    d = Q(1, 100000)
    problem = corridor({"x": (1, [HALF])}, {"x": [HALF + d]}, {"x": [HALF - d]})
    lsvee.run(problem, epsilon=Q(1, 1000), **options)


def corner_no_policy_is_tested_twice(**options):
    # The decoy errs only on the right, which it reaches rarely; the first test's kept paths all go left.
    # A second decoy leaves the left unlearned, so that test still makes progress.
    v, p = Q(4, 5), Q(1, 10)
    children = {"left": (None, {"l": (1, [coin(v), 0])}), "right": (None, {"r": (1, [coin(v), 0])})}
    levels = [{"start": (["left", "right"], {"x": (1 - p, [0, 0]), "y": (p, [0, 0])})}, children]
    problem, tests = build(levels, {"y": [v - phi(2, 2), v], "r": [0, v]}, {"l": [0, v]}), []

    def script(draw, fair):
        if draw.kind != "rollout" or tests:
            return None
        tests.append(draw)
        return fair._replace(paths=lambda: [(0, 0)] * len(fair.paths()))

    lsvee.run(lsvee.counted(problem, script), **options)


def corner_policy_tests_are_negligible(**options):
    lsvee.run(bandit([HALF], {"x": [1]}), **options)


def corner_second_order_error_is_small(**options):
    problem = bandit([coin(Q(4, 5)), coin(Q(23, 100))], {"x": [0, 1]})
    lsvee.run(returning(problem, {0: Q(35, 100), 1: Q(68, 100)}), epsilon=HALF, **options)


def corner_merging_lookalikes_is_free(**options):
    # f* is merged into regressor 0, which errs on an unseen observation and then narrowly loses to 1.
    p = Q(9, 100) * EPS
    seen = {"x": (1 - p, [coin(Q(4, 5)), coin(Q(4, 5) - Q(19, 20) * EPS)]), "rare": (p, [1, 0])}
    problem = build([{"s": (None, seen)}], {"rare": [0, 1]}, {"x": [0, 1], "rare": [0, 1]})
    luck = Q(97, 200) * EPS
    means = [(1 - p) * Q(4, 5) - luck, (1 - p) * (Q(4, 5) - Q(19, 20) * EPS) + luck]

    def script(draw, fair):
        if draw.kind == "rollout":
            return fair._replace(total=round(draw.n * means[draw.regressor]))
        k = draw.n * 3 // 4
        return {(0, draw.regressor, 1, None): k, (0, draw.regressor, 0, None): draw.n - k}

    lsvee.run(lsvee.counted(problem, script), **options)
