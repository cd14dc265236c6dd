from collections import Counter

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import lsvee_checked as lsvee
from lsvee_checked.verification.falsify import edges, run_case, strategies
from lsvee_checked.verification.falsify.cases import Request, Tilt
from lsvee_checked.verification.falsify.samples import expected, law_of, mean, tilted
from lsvee_contracts.assumptions import check_assumptions
from lsvee_contracts.exact import Q
from lsvee_contracts.truth import Truth

FIRST = settings(max_examples=500, phases=["generate"])


@given(strategies.problems(max_H=5, max_K=6, max_M=4, max_N=7))
@settings(max_examples=40)
def test_problems_meet_every_assumption_and_their_sizes(problem):
    assert all(check.holds for check in check_assumptions(Truth(problem)).values())
    assert all(size <= limit for size, limit in zip(problem.shape, (5, 6, 4, 7), strict=True))
    assert len(problem.reachable) == len(problem.states)


@given(strategies.problems(max_H=1, max_K=1, max_M=1, max_N=1))
@settings(max_examples=3)
def test_the_smallest_sizes_work(problem):
    assert problem.shape == (1, 1, 1, 1)


def emissions(problem):
    return [e for state in problem.states for e in state.emissions]


def has_a_near_twin(problem):
    star = Truth(problem).f_star
    cells = [(row, rows[star]) for rows in problem.table for row in rows]
    return 0 < max(abs(a - b) for row, best in cells for a, b in zip(row, best, strict=True)) < Q(1, 20)


@pytest.mark.parametrize(
    "feature",
    [
        lambda problem: max(Counter(e.observation for e in emissions(problem)).values()) > 1,
        lambda problem: any(len(law) > 1 for e in emissions(problem) for law in e.rewards),
        lambda problem: any(row.count(max(row)) > 1 for row in Truth(problem).q_star_rows.values()),
        has_a_near_twin,
    ],
    ids=["shared observation", "random reward", "tie", "near twin"],
)
def test_problems_have(feature):
    assert feature(find(strategies.problems(), feature, settings=FIRST))


def test_cases_reach_the_edge_of_each_premise_and_step_past_it():
    premises, on_the_edge, past = {"thm3.pre.estimation", "thm3.pre.bias", "thm3.estimation"}, set(), set()

    def all_seen(case):
        for id, tally in run_case(case).claims.items():
            if tally.excused:
                past.add(id)
            elif (tally.share or 0) > 0.99:
                on_the_edge.add(id)
        return premises <= on_the_edge & past

    find(strategies.cases("td_elim"), all_seen, settings=settings(FIRST, max_examples=3000))
    assert premises <= on_the_edge & past


@given(strategies.problems(), st.integers(1, 10**22))
@settings(max_examples=25)
def test_expected_counts_sum_to_n_and_a_rollouts_law_has_the_policys_value(problem, n):
    law = law_of(problem, Request("rollout", n, regressor=0))
    counts = expected(law, n)
    assert sum(counts.values()) == n
    assert all(abs(counts[outcome] - n * p) <= 1 for outcome, p in law.items())
    assert mean(law, lambda outcome: outcome[-1]) == Truth(problem).policy_value(0)


def test_a_tilt_stops_at_the_last_good_sample():
    law = {(0, Q(0)): Q(1, 2), (0, Q(1)): Q(1, 2)}
    events = edges.return_events("paper", law, Q(2, 5), Q(0))  # the mean may be off by 1/20
    counts = expected(law, 1000)
    assert list(tilted(counts, Tilt(0, 0, Q(1)), events).values()) == [450, 550]
    assert list(tilted(counts, Tilt(1, 0, Q(1000)), events).values()) == [1000, 0]


@pytest.mark.parametrize(
    "call",
    [
        lambda: strategies.problems(max_H=0),
        lambda: strategies.problems(unit=0),
        lambda: strategies.cases("train"),
        lambda: strategies.cases("td_elim", "loose"),
    ],
)
def test_bad_arguments_are_refused_at_once(call):
    with pytest.raises(lsvee.UsageError):
        call()
