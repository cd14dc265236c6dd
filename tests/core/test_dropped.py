"""Lemmas that are false on every call, written so that Python would take them for true."""

import ast
import inspect
import linecache
import sys

import numpy as np
import pytest

import lsvee_checked as lsvee
from lsvee_checked import at_most
from lsvee_checked.experiments import audit
from lsvee_checked.verification.falsify import falsify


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


def is_negative(call):
    return call.phi < 0


def a_helpers_answer(call):
    is_negative(call)
    return True


def never_returned(call):
    negative = call.phi < 0  # noqa: F841
    return True


def gathered_and_forgotten(call):
    parts = []
    for f in call.F:
        parts.append(call.values[f] < 0)
    return True


def only_the_last_counts(call):
    for bound in -1, 1:
        holds = call.phi <= bound
    return holds


def overwritten(call):
    holds = call.phi < 0
    holds = call.phi > 0
    return holds  # noqa: RET504


def a_named_check(call):
    check = at_most(call.phi, -1)
    return [check] and call.phi > 0


def a_named_list(call):
    parts = [call.phi < 0 for f in call.F]
    return parts and call.phi > 0


def a_named_generator(call):
    parts = false_parts(call)
    return True if parts else None


def mapped(call):
    return all(map(false_parts, [call]))


class Lemmas:
    def dropping(self, call):
        np.array([float(call.phi)]) < 0  # noqa: B015
        return True


def in_a_method(call):
    return Lemmas().dropping(call)


def sound(call):
    negative, alive = is_negative(call), {f: f == call.F[0] for f in call.F}
    conclusion = call.phi < -1
    check = at_most(call.phi, -1)
    yield not negative or conclusion
    yield check if negative else None
    yield alive[call.F[0]] and sum(alive.values()) == 1 and (call.phi > 0) is True
    for bound in -1, 1, -2:
        found = call.phi <= bound
        if found:
            break
    yield found
    yield all(all(call.phi > 0 for f in call.F) for g in call.F)
    yield any(false_parts(call)) or True
    yield [call.phi > 0 for f in call.F]
    yield np.any([(call.phi < 0, call.phi > 0) for f in call.F], axis=1).all()


def checked(function):
    vars(function).pop("claim", None)
    return lsvee.run(lsvee.builtin("random"), conjectures=[lsvee.conjecture("consensus")(function)])


DROPPING = [
    nested_generators,
    generator_before_and,
    forgot_yield_from,
    nested_comparisons,
    forgot_to_yield_a_comparison,
    in_a_helper,
    a_helpers_answer,
    never_returned,
    gathered_and_forgotten,
    only_the_last_counts,
    overwritten,
    a_named_check,
    a_named_list,
    a_named_generator,
    mapped,
    in_a_method,
]


@pytest.mark.parametrize("lemma", DROPPING)
def test_it_is_refused(lemma):
    with pytest.raises(lsvee.UsageError, match=r"at line \d+, stated something .* never used it"):
        checked(lemma)


@pytest.mark.parametrize(
    "lemma",
    [
        lambda call: np.all(at_most(call.phi, -1) for f in call.F),
        lambda call: np.all([false_parts(call) for f in call.F]),
        lambda call: np.any(dict.fromkeys(call.F, call.phi < 0).values()),
        lambda call: all({f + 1: call.phi < 0 for f in call.F}),
    ],
    ids=["a generator", "generators in a list", "a dict's values", "a dict"],
)
def test_a_part_where_all_does_not_look_is_refused(lemma):
    with pytest.raises(lsvee.UsageError, match="never used it"):
        checked(lemma)


def test_a_forgotten_return_is_refused_even_while_its_check_is_true():
    def lemma(call):
        at_most(0, call.phi)

    with pytest.raises(lsvee.UsageError, match="never used it"):
        checked(lemma)


def test_sound_nesting_is_held():
    assert checked(sound).outcome == "held"


def test_a_search_refuses_it_too():
    vars(a_named_list).pop("claim", None)
    with pytest.raises(lsvee.UsageError, match="never used it"):
        falsify(conjectures=[lsvee.conjecture("consensus")(a_named_list)], examples=20)


def test_a_notebooks_cell_is_watched(monkeypatch):
    source, names = "import math\ndef lemma(call):\n    math.floor(call.phi) < 0\n    return True\n", {}
    monkeypatch.setitem(linecache.cache, "<cell>", (len(source), None, source.splitlines(True), "<cell>"))
    for statement in ast.parse(source).body:
        exec(compile(ast.Module([statement], []), "<cell>", "exec"), names)
    with pytest.raises(lsvee.UsageError, match="at line 3"):
        checked(names["lemma"])
    with pytest.raises(lsvee.UsageError, match="at line 3"):
        audit("random", 1, jobs=2, conjectures=[names["lemma"]])


def test_a_lemma_whose_asserts_pytest_rewrote_is_watched():
    def lemma(call):
        assert call.phi > 0
        call.phi < 0  # noqa: B015

    with pytest.raises(lsvee.UsageError, match="never used it"):
        checked(lemma)


def typed(source):
    """The names that the source defines, as the REPL would have them."""
    exec(source, names := {"__name__": "typed", "at_most": at_most})
    return names


TYPED = typed(inspect.getsource(sys.modules[__name__]).partition("\nDROPPING")[0])


@pytest.mark.parametrize("lemma", DROPPING)
def test_without_its_source_it_is_refused_or_unchecked(lemma):
    try:
        tally = checked(TYPED[lemma.__name__]).claims[f"conjecture.{lemma.__name__}"]
    except lsvee.UsageError as error:
        assert "never used it" in str(error)
    else:
        assert (tally.held, tally.unchecked > 0, "no source" in tally.reason) == (0, True, True)


@pytest.mark.parametrize(
    "answer",
    [
        "at_most(0, call.phi)",
        "0 < call.phi and call.phi < 1",
        "[call.values[f] >= 0 for f in call.F if f > 0]",
        "all(call.values[f] >= 0 for f in call.F)",
    ],
)
def test_without_its_source_one_that_can_drop_nothing_is_held(answer):
    result = checked(typed(f"def lemma(call): return {answer}")["lemma"])
    assert (result.outcome, result.unchecked) == ("held", ())


def test_without_its_source_a_false_one_is_still_violated():
    with pytest.raises(lsvee.Violation):
        checked(typed("def lemma(call):\n holds = call.phi < 0\n return holds")["lemma"])
