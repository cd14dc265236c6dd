"""One small problem for each false claim of this folder. `python ../check.py FOLDER` runs them."""

from fractions import Fraction
from itertools import cycle

import algorithms
import lemmas
from refuting import (
    EPSILON,
    HALF,
    QUARTER,
    ROOT_2,
    arms,
    build,
    corridor,
    paper_phi,
    refutes,
    split,
    state,
    with_means,
)
from witnessing import coin

import lsvee_checked as lsvee


def chain(rewards, q_star, *decoys):
    """Three levels of one state, with the observations x, y and z, and one reward for both actions."""
    levels = [
        {x: state({x: (1, [r, r])}, after and [after, after])}
        for x, after, r in zip("xyz", ["y", "z", None], rewards, strict=True)
    ]
    return build(levels, {x: [value, value] for x, value in zip("xyz", q_star, strict=True)}, *decoys)


def fork(*decoys):
    """A root with no reward, and two last states in which the first action earns 1/2."""
    levels = [
        {"root": state({"start": (1, [0, 0])}, ["left", "right"])},
        {"left": state({"l": (1, [HALF, 0])}), "right": state({"r": (1, [HALF, 0])})},
    ]
    return build(levels, {"start": [HALF, HALF], "l": [HALF, 0], "r": [HALF, 0]}, *decoys)


def high_and_low(*decoys):
    """A corridor whose last state is worth 3/4 at x and 1/4 at y, which are equally likely."""
    high, low = [3 * QUARTER, 0], [QUARTER, 0]
    return corridor({"x": (HALF, high), "y": (HALF, low)}, {"x": high, "y": low}, *decoys)


@refutes(lemmas.false_agreement_bounds_risk)
def same_value_other_action(claim):
    """The decoy predicts the right value for the wrong action."""
    lsvee.Session(fork({"l": [0, HALF]}), conjectures=[claim]).consensus([0])


@refutes(lemmas.false_top_estimate_is_optimistic)
def low_sample(claim):
    """The class is f* alone, and the sample has slightly too few of the better observation."""
    problem = high_and_low()
    tilted = lsvee.counted(problem, lambda draw, _: split(problem, draw.n, HALF - Fraction(1, 10**4)))
    lsvee.Session(tilted, schedule="tight", conjectures=[claim]).consensus([0])


@refutes(lemmas.false_backup_is_nonexpansive)
def one_high_one_low(claim):
    """On the last level, errors of 3φ/2 survive in both directions."""
    error = 3 * paper_phi(2) / 2
    problem = fork({"l": [HALF + error, 0]}, {"l": [HALF - error, 0]})
    lsvee.Session(problem, conjectures=[claim]).td_elim([0])


@refutes(lemmas.false_one_training_a_level)
def two_disputed_children(claim):
    """Each child has a decoy of its own."""
    lsvee.Session(fork({"l": [1, 0]}, {"r": [1, 0]}), conjectures=[claim]).dfs_learn([])


@refutes(lemmas.false_horizon_bounds_tests)
def two_failures_on_one_level(claim):
    """The two decoys go to different states, and fail there."""
    rightwards = {"start": [HALF, HALF + paper_phi(2)], "r": [0, HALF]}
    lsvee.Session(fork({"l": [0, HALF]}, rightwards), conjectures=[claim]).explore_on_demand(HALF)


@refutes(lemmas.false_certified_regressor_knows_v_star)
def hopeful_and_right(claim):
    """The decoy acts optimally and predicts ε/6 too much, which a certificate can absorb."""
    row = [HALF, 0]
    problem = build([{"s": state({"x": (1, row)})}], {"x": row}, {"x": [HALF + EPSILON / 6, 0]})
    lsvee.run(problem, schedule="adaptive", conjectures=[claim])


@refutes(lemmas.corner_estimate_is_at_least_half)
def value_below_phi(claim):
    """All the value is at a rare observation, which the sample misses."""
    rare = paper_phi(2) / 2
    problem = corridor({"x": (1 - rare, [0, 0]), "y": (rare, [1, 0])}, {"x": [0, 0], "y": [1, 0]})
    blind = lsvee.counted(problem, lambda draw, _: split(problem, draw.n, 1))
    lsvee.Session(blind, conjectures=[claim]).consensus([0])


@refutes(lemmas.corner_sampled_entries_are_learned)
def rare_but_seen(claim):
    """An error of 1 at an observation of probability φ² is within the margin."""
    rare = paper_phi(2) ** 2
    rows = {"x": [HALF, 0], "y": [0, 0]}
    problem = corridor({"x": (1 - rare, rows["x"]), "y": (rare, rows["y"])}, rows, {"y": [1, 0]})
    lsvee.Session(problem, conjectures=[claim]).td_elim([0])


@refutes(lemmas.corner_agreement_is_stable)
def on_the_threshold(claim):
    """Both actions lead to one state, whose spread is just under ε_test. Two samples fall either side."""
    phi = paper_phi(2)
    gap = (15 * ROOT_2 - HALF) * phi
    problem = high_and_low({"x": [QUARTER + gap, 0], "y": [3 * QUARTER + gap, 0]})
    shares = cycle([HALF, HALF - phi])

    def script(draw, _):
        return split(problem, draw.n, next(shares)) if draw.kind == "observe" else None

    lsvee.Session(lsvee.counted(problem, script), conjectures=[claim]).dfs_learn([])


@refutes(lemmas.corner_bias_ignores_depth)
def deep_slack(claim):
    """With two actions left ε_test is 35√K·φ, so a steady bias of 32√K·φ passes."""
    row = [HALF + 32 * ROOT_2 * paper_phi(3)] * 2
    problem = chain([0, 0, HALF], [HALF] * 3, {"x": row, "y": row})
    lsvee.Session(problem, conjectures=[claim]).dfs_learn([])


@refutes(lemmas.corner_failed_policy_loses_a_third)
def both_errors_against_it(claim):
    """A policy that loses 3ε/10 meets a high V̂* and a low mean return."""
    best = HALF + 3 * EPSILON / 10
    problem = corridor({"x": (1, [coin(best), coin(HALF)])}, {"x": [best, HALF]}, {"x": [HALF, best]})
    unlucky = with_means(problem, {0: HALF - EPSILON / 10, 1: best}.get)
    lsvee.Session(unlucky, conjectures=[claim]).explore_on_demand(best + EPSILON / 8)


@refutes(lemmas.corner_answer_is_consistent_by_level)
def errors_cancel(claim):
    """The decoy is wrong only on the third level, so its Bellman errors of -1/2 and 1/2 cancel."""
    lsvee.run(chain([0, 0, HALF], [HALF] * 3, {"z": [1, 1]}), conjectures=[claim])


@refutes(algorithms.false_cut_is_right_to_a_radius)
def scores_cross(_):
    """Two arms 4ε/5 apart change places."""
    means = {0: HALF + 9 * EPSILON / 20, 1: HALF + 7 * EPSILON / 20}
    lsvee.run(with_means(arms(HALF, HALF + 4 * EPSILON / 5), means.get), algorithm=algorithms.better_half)


@refutes(algorithms.false_one_policy_an_opening)
def same_opening(_):
    """The decoy opens as f* does, and errs at the second step."""
    lsvee.run(fork({"l": [0, HALF]}), algorithm=algorithms.by_opening)


@refutes(algorithms.corner_weighted_mean_is_a_reward)
def sure_reward_drawn_often(_):
    """An action that always earns 1 comes up slightly more than half of the time."""

    def script(draw, _):
        often = draw.n // 2 + 1
        return {(0, 0, 1): often, (0, 1, 0): draw.n - often}

    problem = build([{"s": state({"x": (1, [1, 0])})}], {"x": [1, 0]})
    lsvee.run(lsvee.counted(problem, script), algorithm=algorithms.off_policy_bandit)


@refutes(algorithms.corner_stopping_at_the_ceiling_is_safe)
def flattered_near_the_top(_):
    """An arm worth 0.87 scores 0.91, and the next is worth 0.99."""
    problem = with_means(arms(Fraction(87, 100), Fraction(99, 100)), {0: Fraction(91, 100)}.get)
    lsvee.run(problem, algorithm=algorithms.good_enough)
