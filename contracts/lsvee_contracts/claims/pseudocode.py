"""Claims that a call did what its listing says. They need no truth, only the call's own sample."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice, starmap
from typing import Any

from lsvee_contracts.claims.registry import (
    BETTING,
    EVERY,
    HELD,
    Check,
    Kind,
    at_most,
    claim,
    equal,
    spread_at_most,
    worst,
)
from lsvee_contracts.exact import Num


def _same_estimates(returned: Mapping[int, Num], expected: Mapping[int, Num]) -> Check:
    if returned == expected:
        return HELD
    return worst([equal(estimate, expected[f], (f,)) for f, estimate in returned.items()])


@claim(
    "assumption.samples",
    "Theorems 3, 4 and 6",
    Kind.ASSUMPTION,
    on=lambda check, call: check(*call.sample_size) if call.alone else None,
)
def enough_samples(n: int, needed: int) -> Check:
    """Samples are as large as the schedule's proof needs."""
    return HELD if n >= needed else Check(False, witness=f"a sample of {n} where it needs {needed}")


@claim("environment.sample", "The model", schedules=EVERY + BETTING)
def possible_sample(total: int, n: int, impossible: Iterable[object]) -> Check:
    """The environment returned as many outcomes as were asked for, each one possible in the model."""
    if found := list(islice(impossible, 1)):
        return Check(False, witness=f"the outcome {found[0]} cannot occur here")
    return equal(total, n)


@claim("rollout.policy", "The model", schedules=EVERY + BETTING)
def greedy_actions(played: Mapping[object, int], greedy: Mapping[object, int]) -> Check:
    """The episodes of π_f take f's best action at every observation, with ties to the first."""
    return equal(played, greedy)


@claim("call.result", "Algorithms 4 to 8", schedules=EVERY + BETTING, on=lambda check, call: call.form)
def well_formed(survivors: Sequence[int], F: Sequence[int], covered: bool) -> Check:
    """A call returns some of the regressors it was given, each once, with the estimates or choice it owes."""
    if survivors is not F and not (survivors and len(set(survivors) & set(F)) == len(survivors)):
        given, returned = reprlib.repr(list(F)), reprlib.repr(list(survivors))
        return Check(False, witness=f"it was given {given} and returned {returned}")
    return (
        HELD if covered else Check(False, witness="an estimate is missing, or the choice is not a survivor")
    )


@claim(
    "consensus.sample",
    "Algorithm 6",
    Kind.PSEUDOCODE,
    on=lambda check, call: check(call.drawn, {("observe", call.path): call.n}),
)
def consensus_sample(drawn: Mapping[object, int], asked: Mapping[object, int]) -> Check:
    """CONSENSUS collects n_test observations at its path, and nothing else."""
    return equal(drawn, asked)


@claim(
    "consensus.estimates",
    "Algorithm 6",
    Kind.PSEUDOCODE,
    on=lambda check, call: check(*call.estimates_and_means),
)
def consensus_estimates(returned: Mapping[int, Num], expected: Mapping[int, Num]) -> Check:
    """CONSENSUS's estimates are the sample means of f(x, π_f(x))."""
    return _same_estimates(returned, expected)


@claim(
    "consensus.decision",
    "Algorithm 6",
    Kind.PSEUDOCODE,
    on=lambda check, call: check(call.agreed, call.sample_means, call.epsilon_test),
)
def consensus_decision(agreed: bool, estimates: Mapping[int, Num], epsilon_test: Num) -> Check:
    """CONSENSUS returns true exactly when its estimates are within ε_test of each other."""
    close = spread_at_most(estimates, epsilon_test)
    if agreed == close.holds:
        return HELD
    witness = f"it returned {agreed} with a spread of {close.measured} and ε_test = {epsilon_test}"
    return Check(False, regressors=close.regressors, witness=witness)


@claim(
    "td_elim.sample",
    "Algorithm 7",
    Kind.PSEUDOCODE,
    on=lambda check, call: check(call.drawn, {("explore", call.path, (1,) * call.K): call.n}),
)
def td_elim_sample(drawn: Mapping[object, int], asked: Mapping[object, int]) -> Check:
    """TD-ELIM collects n_train transitions at its path with uniform actions, and nothing else."""
    return equal(drawn, asked)


@claim(
    "td_elim.estimates",
    "Lemma 3",
    Kind.PSEUDOCODE,
    on=lambda check, call: check(*call.estimates_and_means),
)
def td_elim_estimates(returned: Mapping[int, Num], expected: Mapping[int, Num]) -> Check:
    """TD-ELIM's estimates are the sample means of f(x, π_f(x))."""
    return _same_estimates(returned, expected)


@claim(
    "td_elim.survivors",
    "Algorithm 7, equation 6",
    Kind.PSEUDOCODE,
    on=lambda check, call: call.each_decision(check),
)
def td_elim_survivors(kept: bool, risk: Num, least: Num, margin: Num) -> Check:
    """TD-ELIM keeps f exactly when R̃(f) ≤ min R̃ + the margin."""
    if kept == (margin >= risk - least):
        return HELD
    action = "kept" if kept else "eliminated"
    return Check(False, risk - least, margin, relation="≤" if kept else ">", witness=f"it was {action}")


@claim(
    "td_elim.trimming",
    "Algorithm 7, on a product class",
    Kind.PSEUDOCODE,
    on=lambda check, call: check(*call.paths_kept()),
)
def trimming(returned: object, expected: object) -> Check:
    """TD-ELIM returns every regressor of F whose pair of factors at its level it kept, and no other."""
    if returned == expected:
        return HELD
    return Check(False, witness=f"it returned {returned}, where the pairs that it kept leave {expected}")


def hoeffding_exponent(n: Num, radius: Num) -> Any:
    """A mean of n values in [0, 1] misses by `radius` on one side with probability at most e^−this."""
    return 2 * n * radius * radius


def _each_tail(predicate: Callable[[Num, Num], Check], call: Any) -> Check:
    check = worst([*starmap(predicate, call.tails)])
    witness = (
        "its sample does not pay for its δ: it is too small for the tail bound to reach that probability"
    )
    return check if check.holds else check._replace(witness=witness)


@claim("delta.earned", "Theorems 3, 4 and 6", Kind.PSEUDOCODE, premises="assumption.samples", on=_each_tail)
def delta_earned(log_term: Num, exponent: Num) -> Check:
    """Each sample is large enough for its δ: log(events/δ) is at most the exponent of its tail bound."""
    return at_most(log_term, exponent)


@claim(
    "dfs_learn.steps",
    "Algorithm 5, with the repair no-base-case",
    Kind.PSEUDOCODE,
    on=lambda check, call: call.step_by(check),
)
def dfs_learn_steps(step: object, expected: object) -> Check:
    """DFS-LEARN makes the calls of its listing, in any order of actions, and returns TD-ELIM's result."""
    return equal(step, expected)


@claim(
    "explore_on_demand.steps",
    "Algorithm 8",
    Kind.PSEUDOCODE,
    on=lambda check, call: call.step_by(check),
)
def explore_on_demand_steps(step: object, expected: object) -> Check:
    """EXPLORE-ON-DEMAND tests any survivor, and returns it or trains its paths' prefixes in any order."""
    return equal(step, expected)


@claim("lsvee.steps", "Algorithm 4", Kind.PSEUDOCODE, on=lambda check, call: call.step_by(check))
def lsvee_steps(step: object, expected: object) -> Check:
    """LSVEE trains the root, then explores from any survivor's estimate, each with δ/2."""
    return equal(step, expected)
