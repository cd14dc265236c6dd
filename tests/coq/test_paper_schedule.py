"""Coq's test of the paper's schedule passes Python's numbers, and fails those that are barely wrong."""

from dataclasses import replace

from lsvee_checked.learner.transcripts.lsvee import numbers_of
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Shape
from lsvee_contracts.schedules.paper import PRINTED, Paper
from tools.proofs.lsvee_tie import unmet_in

SHAPE, EPSILON, DELTA = Shape(H=12, K=7, M=3, N=1000), Q(1, 20), Q(1, 100)
RIGHT = numbers_of(Paper(SHAPE), EPSILON, DELTA)


def unmet(coq, all_numbers):
    return unmet_in(coq, [("paper", SHAPE, EPSILON, DELTA, numbers) for numbers in all_numbers])


def test_one_episode_too_few_is_noticed(coq):
    def less(numbers, name):
        return numbers.model_copy(update={name: getattr(numbers, name) - 1})

    wrong = {name: less(RIGHT, name) for name in ("n1", "n2", "iterations")}
    for search, label in (("first", "first search"), ("later", "later searches")):
        for name in ("n_test", "n_train"):
            wrong[f"{label}: {name}"] = RIGHT.model_copy(update={search: less(getattr(RIGHT, search), name)})
    wrong["repeats"] = RIGHT.model_copy(update={"repeats": False})
    assert RIGHT.first.n_train > 10**14
    assert [names[:1] for names in unmet(coq, [RIGHT, *wrong.values()])] == [[], *([name] for name in wrong)]


def test_every_constant_is_pinned(coq):
    def lowered(name, value):
        constants = replace(PRINTED, **{name: value * (1 - Q(1, 10**3))})
        return numbers_of(Paper(SHAPE, constants=constants), EPSILON, DELTA)

    found = unmet(coq, [lowered(*constant) for constant in vars(PRINTED).items()])
    assert [name for name, names in zip(vars(PRINTED), found, strict=True) if not names] == []
