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


def swapped(gap, *before):
    """A corridor with a decoy that predicts V* and loses `gap` at the last step, after any other decoys."""
    best = [HALF + gap, HALF]
    return corridor({"x": (1, best)}, {"x": best}, *before, {"x": best[::-1]})


@refutes(lemmas.false_agreement_costs_one_phi)
def opposite_errors(claim):
    """The sample pulls the two estimates together, each by 4φ/5."""
    phi = paper_phi(2)
    gap = (15 * ROOT_2 + Fraction(5, 4)) * phi
    high, low = [3 * QUARTER, 0], [QUARTER, 0]
    decoy = {"x": [QUARTER + gap, 0], "y": [3 * QUARTER + gap, 0]}
    problem = corridor({"x": (HALF, high), "y": (HALF, low)}, {"x": high, "y": low}, decoy)
    tilted = lsvee.counted(problem, lambda draw, _: split(problem, draw.n, HALF + 8 * phi / 5))
    lsvee.Session(tilted, conjectures=[claim]).consensus([0])


def lucky_coin(luck, *decoys):
    """A bandit of a fair coin and a sure 1/4, whose training sample shows the coin `luck` too high."""
    problem = build([{"s": state({"x": (1, [coin(HALF), QUARTER])})}], {"x": [HALF, QUARTER]}, *decoys)

    def script(draw, _):
        flips = draw.n // 2
        heads = int(flips * (HALF + luck))
        return {(0, 0, 1): heads, (0, 0, 0): flips - heads, (0, 1, QUARTER): draw.n - flips}

    return lsvee.counted(problem, script)


@refutes(lemmas.false_f_star_fits_best)
def decoy_fits_the_noise(claim):
    """The decoy predicts the sample's mean."""
    luck = paper_phi(1) / 4
    lsvee.Session(lucky_coin(luck, {"x": [HALF + luck, QUARTER]}), conjectures=[claim]).td_elim([])


@refutes(lemmas.false_margin_bounds_bellman_error)
def error_of_phi(claim):
    """An error of φ survives, and the margin is of the order of φ²."""
    lsvee.Session(lucky_coin(0, {"x": [HALF + paper_phi(1), QUARTER]}), conjectures=[claim]).td_elim([])


@refutes(lemmas.false_root_search_is_enough)
def right_value_wrong_action(claim):
    """CONSENSUS agrees at the last state, which is never trained."""
    lsvee.Session(swapped(HALF), conjectures=[claim]).dfs_learn([])


@refutes(lemmas.false_loss_is_within_demand)
def low_target(claim):
    """V̂* is ε/8 too low, so a policy that loses 9ε/16 passes."""
    gap = 9 * EPSILON / 16
    lsvee.Session(swapped(gap), conjectures=[claim]).explore_on_demand(HALF + gap - EPSILON / 8)


@refutes(lemmas.false_returns_best_survivor)
def first_passes(claim):
    """The first survivor loses ε/4 and passes, with f* still alive."""
    lsvee.run(swapped(EPSILON / 4), schedule="tight", conjectures=[claim])


@refutes(lemmas.corner_sample_separates_values)
def missed_observation(claim):
    """The two regressors differ only at a rare observation, which the sample misses."""
    rare, row = paper_phi(2) / 10, [HALF, 0]
    problem = corridor({"x": (1 - rare, row), "y": (rare, row)}, {"x": row, "y": row}, {"y": [1, 0]})
    blind = lsvee.counted(problem, lambda draw, _: split(problem, draw.n, 1))
    lsvee.Session(blind, conjectures=[claim]).consensus([0])


@refutes(lemmas.corner_locally_right_survives)
def wrong_only_below(claim):
    """The decoy is right at the root, and 10φ too high at the child: too little for CONSENSUS to refuse."""
    problem = corridor({"x": (1, [HALF, 0])}, {"x": [HALF, 0]}, {"x": [HALF + 10 * paper_phi(2), 0]})
    lsvee.Session(problem, conjectures=[claim]).dfs_learn([])


@refutes(lemmas.corner_survivors_are_order_convex)
def saved_by_a_second_error(claim):
    """Two decoys share an error just past the margin. One has a second error, which fits the noise."""
    phi = EPSILON / (5 * (7 * ROOT_2 + 4))
    wrong = QUARTER + 29 * phi / 10
    problem = lucky_coin(phi, {"x": [HALF + phi, wrong]}, {"x": [HALF, wrong]})
    lsvee.Session(problem, schedule="tight", conjectures=[claim]).td_elim([])


@refutes(lemmas.corner_each_recursion_has_its_victim)
def one_decoy_two_recursions(claim):
    """One decoy causes a refusal on two levels of a chain."""
    levels = [
        {"root": state({"x": (1, [0, 0])}, ["middle", "middle"])},
        {"middle": state({"y": (1, [0, 0])}, ["end", "end"])},
        {"end": state({"z": (1, [HALF, HALF])})},
    ]
    problem = build(levels, {x: [HALF, HALF] for x in "xyz"}, {"y": [1, 1], "z": [1, 1]})
    lsvee.Session(problem, conjectures=[claim]).dfs_learn([])


@refutes(lemmas.corner_no_policy_is_tested_twice)
def paths_take_the_other_branch(claim):
    """The first decoy errs on the right. Its first paths all go left, where only the second decoy errs."""
    levels = [
        {"root": state({"x": (HALF, [QUARTER, 0]), "y": (HALF, [0, QUARTER])}, ["left", "right"])},
        {"left": state({"l": (1, [HALF, 0])}), "right": state({"r": (1, [HALF, 0])})},
    ]
    q_star = {"x": [3 * QUARTER, HALF], "y": [HALF, 3 * QUARTER], "l": [HALF, 0], "r": [HALF, 0]}
    problem = build(levels, q_star, {"r": [0, HALF]}, {"l": [0, HALF]})
    scripted = []

    def script(draw, fair):
        if draw.kind != "rollout" or scripted:
            return None
        paths = list(fair.paths())
        scripted.extend([min(paths)] * len(paths))
        return fair._replace(paths=lambda: scripted)

    lsvee.Session(lsvee.counted(problem, script), conjectures=[claim]).explore_on_demand(3 * QUARTER)


@refutes(lemmas.corner_optimal_first_guess_is_kept)
def right_policy_wrong_values(claim):
    """The first regressor acts well and is eliminated for its values. The second loses ε/4 and passes."""
    lsvee.run(swapped(EPSILON / 4, {"start": [1, 1]}), conjectures=[claim])


@refutes(algorithms.false_optimism_is_enough)
def boastful_decoy(_):
    """The decoy predicts 1 for the worse arm."""
    lsvee.run(arms(QUARTER, HALF), algorithm=algorithms.optimist)


@refutes(algorithms.false_one_side_is_enough)
def underrated_best(_):
    """The better arm is underestimated, which the good event allows."""
    problem = with_means(arms(QUARTER, HALF), {0: QUARTER, 1: Fraction(1, 5)}.get)
    lsvee.run(problem, algorithm=algorithms.one_sided)


@refutes(algorithms.corner_champion_is_near_best)
def downhill(_):
    """Two duels in a row go to a challenger that is 4ε/5 worse."""
    values = [Fraction(60, 100), Fraction(52, 100), Fraction(44, 100)]
    level = {"s": state({"x": (1, [coin(value) for value in values])})}
    problem = build([level], {"x": values}, {}, {"x": [0, 1, 0]}, {"x": [0, 0, 1]}, f_star_last=False)
    errors = cycle([-9 * EPSILON / 20, 9 * EPSILON / 20])
    lsvee.run(with_means(problem, lambda f: values[f] + next(errors)), algorithm=algorithms.king_of_the_hill)


@refutes(algorithms.corner_honest_is_near_best)
def honest_pessimist(_):
    """The decoy overlooks the better arm, and predicts the worse one exactly."""
    row = [QUARTER, HALF]
    problem = build([{"s": state({"x": (1, row)})}], {"x": row}, {"x": [QUARTER, 0]})
    lsvee.run(problem, algorithm=algorithms.most_honest)
