"""Lemmas that are false on every call, written so that Python would take them for true."""

import pytest

import lsvee_checked as lsvee
from lsvee_checked import at_most


def false_parts(call):
    yield at_most(call.phi, -1)


def nested_generators(call):
    return all((at_most(call.phi, -1) for f in call.F) for g in call.F)


def generator_before_and(call):
    return false_parts(call) and at_most(0, call.phi)


def forgot_yield_from(call):
    false_parts(call)
    yield at_most(0, call.phi)


def nested_comparisons(call):
    return all([[call.phi <= -1 for f in call.F] for g in call.F])  # noqa: C419


def forgot_to_yield_a_comparison(call):
    call.phi < 0  # noqa: B015
    return True


def in_a_helper(call):
    return nested_generators(call)


def sound(call):
    yield all(all(call.phi > 0 for f in call.F) for g in call.F)
    yield any(false_parts(call)) or True
    yield [call.phi > 0 for f in call.F]


def checked(function):
    return lsvee.run(lsvee.builtin("random"), conjectures=[lsvee.conjecture("consensus")(function)])


@pytest.mark.parametrize(
    "lemma",
    [
        nested_generators,
        generator_before_and,
        forgot_yield_from,
        nested_comparisons,
        forgot_to_yield_a_comparison,
        in_a_helper,
    ],
)
def test_it_is_refused(lemma):
    with pytest.raises(lsvee.UsageError, match=r"at line \d+ of \w+ and never uses it"):
        checked(lemma)


def test_sound_nesting_is_held():
    assert checked(sound).outcome == "held"
