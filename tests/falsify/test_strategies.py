from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lsvee_checked as lsvee
from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify import edges, run_case, strategies
from lsvee_checked.verification.falsify.cases import Deviation, Request
from lsvee_checked.verification.falsify.generate.common import Domain
from lsvee_checked.verification.falsify.samples import apportion, can_happen, chances_of
from lsvee_contracts.assumptions import check_assumptions
from lsvee_contracts.exact import Q
from lsvee_contracts.truth import Truth


def examples_of(strategy, count):
    drawn = []

    @given(strategy)
    @settings(max_examples=count, backend="lsvee")
    def collect(example):
        drawn.append(example)

    collect()
    return drawn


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


@pytest.fixture(scope="module")
def drawn():
    return examples_of(strategies.problems(), 100)


def emissions(problem):
    return [e for state in problem.states for e in state.emissions]


def has_a_near_rival(problem):
    star = Truth(problem).f_star
    cells = [(row, rows[star]) for rows in problem.table for row in rows]
    return 0 < max(abs(a - b) for row, best in cells for a, b in zip(row, best, strict=True)) < Q(1, 20)


@pytest.mark.parametrize(
    "feature",
    [
        lambda problem: max(Counter(e.observation for e in emissions(problem)).values()) > 1,
        lambda problem: any(len(law) > 1 for e in emissions(problem) for law in e.rewards),
        lambda problem: any(row.count(max(row)) > 1 for row in Truth(problem).q_star_rows.values()),
        has_a_near_rival,
    ],
    ids=["shared observation", "random reward", "tie", "near rival"],
)
def test_problems_have(feature, drawn):
    assert {bool(feature(problem)) for problem in drawn} == {True, False}


def test_cases_reach_the_edge_of_each_premise_and_step_past_it():
    premises, on_the_edge, past = {"thm3.pre.estimation", "thm3.pre.bias", "thm3.estimation"}, set(), set()
    for case, _ in examples_of(
        strategies.drawn("td_elim", Domain(Options(), false_premises=True), None, None), 150
    ):
        for id, tally in run_case(case).claims.items():
            if tally.excused:
                past.add(id)
            elif (tally.share or 0) > 0.99:
                on_the_edge.add(id)
    assert premises - on_the_edge == premises - past == set()


@given(strategies.problems(stochastic=True), st.integers(1, 10**22))
@settings(max_examples=25)
def test_expected_counts_sum_to_n_and_a_rollout_has_the_policys_value(problem, n):
    chances = chances_of(problem, request := Request("rollout", n, regressor=0))
    counts = apportion(chances, n)
    assert sum(counts.values()) == n
    assert all(abs(counts[outcome] - n * p) <= 1 for outcome, p in chances.items())
    assert sum(p * episode[-1] for episode, p in chances.items()) == Truth(problem).policy_value(0)
    assert all(can_happen(problem, request, episode) for episode in chances)
    assert not any(can_happen(problem, request, (*episode[:-1], Q(2))) for episode in chances)


def test_a_deviation_stops_at_the_last_good_sample():
    coin = {(0, Q(0)): Q(1, 2), (0, Q(1)): Q(1, 2)}

    def counts(n, extent):
        statistics = edges.Statistics([edges.Statistic(edges.returns(coin), Q(1, 20))])
        return list(apportion(edges.deviated(coin, n, Deviation(extent=Q(extent)), statistics), n).values())

    assert counts(1000, 1) == [450, 550]
    assert counts(1001, -1) == [550, 451]
    assert counts(1000, -1000) == [1000, 0]


@pytest.mark.parametrize("strategy", [strategies.problems(), strategies.cases("td_elim")])
def test_a_shrunk_example_prints_as_a_table(strategy):
    @given(strategy)
    def fails(example):
        assert getattr(example, "problem", example).shape.K < 2

    with pytest.raises(AssertionError) as failure:
        fails()
    printed = "\n".join(failure.value.__notes__)
    assert "s0, level 1: x0 w.p. 1 pays (" in printed
    assert "f*: x0 (" in printed
    assert "mpq" not in printed


@pytest.mark.parametrize(
    "call",
    [
        lambda: strategies.problems(max_H=0),
        lambda: strategies.problems(unit=0),
        lambda: strategies.cases("train"),
        lambda: strategies.cases("td_elim", "loose"),
        lambda: strategies.cases("td_elim", "betting"),
    ],
)
def test_bad_arguments_are_refused_at_once(call):
    with pytest.raises(lsvee.UsageError):
        call()
