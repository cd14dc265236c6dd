"""Outside the paper's model the real learner violates nothing, and the run shows which step breaks."""

from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lsvee_checked as lsvee
from lsvee_checked.environments.rewards import with_rewards
from lsvee_contracts.exact import Q
from problems import verdicts


def slippery(problem, random):
    def move(state):
        below = [s for s, other in enumerate(problem.states) if other.level == state.level + 1]
        return tuple((s, Q(1, 2)) for s in sorted(random.sample(below, 2)))

    states = tuple(s._replace(moves=tuple(move(s) for _ in s.moves)) for s in problem.states)
    return lsvee.with_decoys(replace(problem, states=states), 7)


def without_q_star(problem, random):
    return replace(problem, regressors=problem.regressors[:-1], table=tuple(r[:-1] for r in problem.table))


def unbounded(problem, random):
    table = tuple(tuple(tuple(9 * v for v in row) for row in rows) for rows in problem.table)
    return replace(with_rewards(problem, lambda reward: 9 * reward), table=table)


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from([slippery, without_q_star, unbounded]), min_size=1, max_size=2, unique=True),
    st.sampled_from(["paper", "tight", "adaptive"]),
    st.integers(0, 999),
    st.randoms(use_true_random=False),
)
def test_a_broken_assumption_excuses_whatever_follows(breaks, schedule, seed, random):
    problem = lsvee.builtin("random", N=8, seed=seed)
    for change in breaks:
        problem = change(problem, random)
    session = lsvee.Session(problem, force=True, schedule=schedule, seed=seed, epsilon="1/2", max_calls=100)
    with suppress(lsvee.BudgetError):
        session.lsvee()
    assert "violated" not in verdicts(session.result()).values()


def test_random_moves_break_the_identity_of_lemma_1():
    session = lsvee.Session(lsvee.builtin("diabolical-lock", H=3), force=True, epsilon="1/2")
    session.dfs_learn()
    result = session.result()
    first, second, *_ = result.findings
    assert (first.claim, second.claim, second.because) == (
        "assumption.deterministic",
        "lemma1.mean",
        first.claim,
    )
    assert result.claims["thm3.bias"].unchecked == 0


@pytest.mark.parametrize(
    ("schedule", "step"),
    [("paper", "lemma1.mean"), ("tight", "tight.survival_event"), ("adaptive", "tight.error_event")],
)
def test_random_moves_are_refused_and_a_forced_run_shows_the_first_step_that_breaks(schedule, step):
    lake = lsvee.builtin("frozen-lake", size=3, H=5, N=4, slippery=True)
    problem, epsilon = (lsvee.builtin("diabolical-lock", H=3), 0.5) if schedule == "adaptive" else (lake, 0.1)
    with pytest.raises(lsvee.AssumptionError, match="--schedule betting allows random moves"):
        lsvee.run(problem, schedule=schedule)
    result = lsvee.run(problem, schedule=schedule, force=True, epsilon=epsilon)
    assert [finding.claim for finding in result.findings[:2]] == ["assumption.deterministic", step]
    assert result.outcome == "excused" and not result.unchecked
