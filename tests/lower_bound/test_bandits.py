"""Theorem 2's computations, against a literal enumeration that shares no code with them."""

import math
from fractions import Fraction
from itertools import combinations_with_replacement, product

import pytest

from lsvee_checked.verification.lower_bound.best_error import best_error, table_size
from lsvee_checked.verification.lower_bound.divergence import algorithms, comparisons
from lsvee_checked.verification.lower_bound.sizes import covered_pulls
from lsvee_contracts import lower_bounds as claims
from lsvee_contracts.exact import ONE, Q, log


def every_algorithm(K, T):
    histories = [h for t in range(T) for h in product((0, 1), repeat=t)]
    return (dict(zip(histories, arms, strict=True)) for arms in product(range(K), repeat=len(histories)))


def chance(algorithm, rewards, best, gap):
    means = [Fraction(1, 2) + gap * (algorithm[rewards[:t]] == best) for t in range(len(rewards))]
    return math.prod(mean if r else 1 - mean for mean, r in zip(means, rewards, strict=True))


@pytest.mark.parametrize(("K", "T"), [(2, 0), (2, 1), (2, 2), (2, 3), (3, 2), (3, 3), (5, 2)])
def test_the_best_error_is_that_of_the_best_of_all_algorithms(K, T):
    sequences = list(product((0, 1), repeat=T))
    success = max(
        sum(max(chance(algorithm, r, i, Fraction(1, 5)) for i in range(K)) for r in sequences)
        for algorithm in every_algorithm(K, T)
    )
    assert str(best_error(K, T, Q(1, 5))) == str(1 - Fraction(success, K))


def test_one_pull_of_two_arms_gains_half_the_gap():
    assert best_error(2, 1, Q(1, 10)) == Q(9, 20)


@pytest.mark.parametrize(("K", "T"), [(2, 0), (2, 7), (3, 5), (6, 3)])
def test_the_table_size_counts_unordered_records(K, T):
    arms = [(wins, losses) for wins in range(T + 1) for losses in range(T + 1 - wins)]
    records = [r for r in combinations_with_replacement(arms, K) if sum(map(sum, r)) <= T]
    assert table_size(K, T) == len(records)


def test_the_listing_covers_every_algorithm_on_three_arms():
    T, gap, sequences = 3, Fraction(1, 5), list(product((0, 1), repeat=3))
    expected = set()
    for algorithm in every_algorithm(3, T):
        law = [chance(algorithm, r, 1, gap) for r in sequences]
        pulls = Fraction(sum(algorithm[r[:t]] == 1 for r in sequences for t in range(T)), 8)
        distance = sum(abs(p - Fraction(1, 8)) for p in law) / 2
        expected.add((str(pulls), str(distance), str(math.prod(1 / (8 * p) for p in law))))
    assert {(str(c.pulls), str(c.distance), str(c.ratios)) for c in comparisons(T, Q(1, 5))} == expected
    assert algorithms(T) == len(list(every_algorithm(2, T)))


def test_the_advantage_is_that_of_the_best_final_answers():
    sequences = list(product((0, 1), repeat=2))
    expected = {
        max(
            sum(
                says * (chance(algorithm, r, 0, Fraction(1, 5)) - Fraction(1, 4))
                for says, r in zip(answers, sequences, strict=True)
            )
            for answers in product((0, 1), repeat=4)
        )
        for algorithm in every_algorithm(2, 2)
    }
    assert {str(c.advantage) for c in comparisons(2, Q(1, 5))} == set(map(str, expected))


def test_one_pull_of_the_best_arm():
    _, pulled = comparisons(1, Q(1, 4))
    assert (pulled.pulls, pulled.distance, pulled.ratios) == (1, Q(1, 4), Q(4, 3))
    assert float(pulled.divergence) == pytest.approx(math.log(4 / 3) / 2)
    assert pulled.divergence_in(Q(4, 3)) == Q(1, 2)


@pytest.mark.parametrize("base", [Q(4, 3) + Q(1, 10**40), Q(16, 9), Q(2)])
def test_the_identity_fails_with_any_other_logarithm(base):
    _, pulled = comparisons(1, Q(1, 4))
    assert not claims.thm2_kl(pulled.divergence_in(base), pulled.pulls, ONE).holds


@pytest.mark.parametrize(
    ("check", "on_the_bound"),
    [
        (lambda x: claims.thm2_pinsker(x, Q(1, 8)), Q(1, 4)),
        (lambda x: claims.thm2_advantage(x, 4, Q(1, 9)), Q(1, 3)),
        (lambda x: claims.thm2_success(x, 3, 3, Q(1, 4)), Q(7, 12)),
        (lambda x: claims.thm2_log_gap(x, Q(1, 4)), Q(1, 2)),
        (lambda x: claims.thm2(1 - x, 4, 2, Q(1, 12)), Q(2, 3)),
    ],
)
def test_each_step_holds_on_its_bound_and_fails_just_past_it(check, on_the_bound):
    assert check(on_the_bound).holds
    assert not check(on_the_bound + Q(1, 10**30)).holds


@pytest.mark.parametrize(("T", "K", "gap"), [(5, 2, Q(1, 12)), (0, 1, Q(1, 12)), (1, 100, Q(9, 25))])
def test_the_theorem_is_silent_outside_its_premises(T, K, gap):
    assert claims.thm2(0, T, K, gap).vacuous


def test_the_series_needs_a_small_gap():
    gap = Q(49, 100)
    log_gap = log(1 / (1 - 4 * gap * gap))
    assert log_gap > claims.log_gap_bound(gap)
    assert claims.thm2_log_gap(log_gap, gap).vacuous


def test_the_covered_pulls_round_down_and_include_a_tie():
    assert [covered_pulls(2, gap) for gap in (Q(1, 5), Q(1, 10), Q(1, 12))] == [0, 2, 4]
