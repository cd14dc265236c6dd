"""Tiny problems and helpers that several test folders share."""

import itertools
from dataclasses import replace

import lsvee_checked as lsvee
from lsvee_contracts.exact import Q


def bandit(rewards, **regressors):
    """One state with one observation. The class is Q* alone unless `regressors` are given."""
    actions = [f"a{a}" for a in range(len(rewards))]
    state = {"observations": {"x": {"probability": 1, "rewards": dict(zip(actions, rewards, strict=True))}}}
    table = {name: {"x": row} for name, row in regressors.items()}
    return lsvee.problem_from_dict(
        {"actions": actions, "levels": [{"s": state}], "regressors": table}, exact=True
    )


def coin(chance):
    """A reward of 1 with probability `chance`."""
    return [[1, Q(chance)], [0, 1 - Q(chance)]]


def corridor(prizes, **regressors):
    """Two actions that both lead on, to two observations at which action 0 earns `prizes`."""
    top = {"next": {"a": "end", "b": "end"}, "observations": {"top": {"probability": 1}}}
    end = {x: {"probability": "1/2", "rewards": {"a": prize}} for x, prize in zip("uv", prizes, strict=True)}
    table = {name: dict(zip(("top", "u", "v"), rows, strict=True)) for name, rows in regressors.items()}
    levels = [{"top": top}, {"end": {"observations": end}}]
    return lsvee.problem_from_dict({"actions": ["a", "b"], "levels": levels, "regressors": table}, exact=True)


def result_of(problem, **options):
    """The result of a run, whether or not it ends in a violation or a refutation."""
    try:
        return lsvee.run(problem, **options)
    except (lsvee.Violation, lsvee.Refuted) as error:
        return error.result


def verdicts(result):
    """The claims that were false, each with its verdict."""
    return {finding.claim: finding.verdict for finding in result.findings}


def expanded(problem):
    """A product class written out as a table, in the order of `itertools.product`."""
    factors = problem.regressors.factors
    choices = list(itertools.product(*(range(len(level)) for level in factors)))
    names = tuple(" ".join(level[i] for level, i in zip(factors, choice, strict=True)) for choice in choices)
    table = tuple(
        tuple(rows[choice[problem.levels[x]]] for choice in choices) for x, rows in enumerate(problem.table)
    )
    return replace(problem, regressors=names, table=table)
