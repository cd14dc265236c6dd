"""A class may hold Q* more than once, and any copy counts as f*."""

import pytest

import lsvee_checked as lsvee
from lsvee_contracts.truth import Truth

ROWS = {"first": [[[0.2, 0.7]]], "wrong": [[[0.9, 0.1]]], "second": [[[0.2, 0.7]]]}
TWICE = lsvee.problem_from_arrays([], [[[1]]], [[[[0.2, 0.7]]]], regressors=ROWS)


@pytest.mark.parametrize("schedule", ["paper", "tight", "adaptive", "betting"])
def test_a_run_on_the_second_copy_holds(schedule):
    session = lsvee.Session(TWICE, schedule=schedule)
    session.lsvee([1, 2])
    result = session.result()
    assert (result.outcome, result.f_star, result.f_star_survived) == ("held", "second", True)


def test_a_call_without_any_copy_breaks_its_precondition():
    session = lsvee.Session(TWICE)
    with pytest.warns(lsvee.Notice, match=r"thm3\.pre\.alive"):
        session.td_elim(F=[1])


def test_a_copy_is_found_among_the_paths_of_a_product():
    factors = [{"a": [[0.2, 0.7]], "b": [[0.9, 0.1]], "c": [[0.2, 0.7]]}]
    truth = Truth(lsvee.problem_from_arrays([], [[[1]]], [[[[0.2, 0.7]]]], factors=factors))
    F = truth.regressors.everyone()
    kept = [True, True, True], [False, True, True], [False, True, False], [False] * 3
    assert [truth.f_star_in(F.keep(0, mask)) for mask in kept] == [0, 2, None, None]
