import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsvee_contracts.exact import Q
from lsvee_contracts.partition import constant, frozen, meet

tables = st.dictionaries(st.integers(0, 5), st.integers(0, 2), min_size=1)


@given(tables, tables)
def test_values_by_kind_behave_as_the_dict(a, b):
    assert list(frozen(a).items()) == list(a.items())
    assert (frozen(a) == frozen(b)) == (frozen(a) == b) == (a == b)
    assert hash(frozen(a)) == hash(frozen(dict(reversed(a.items()))))


@given(tables, tables)
def test_a_meet_joins_exactly_those_that_both_join(a, b):
    F = tuple(f for f in a if f in b)
    kind = meet(F, frozen(a).partition, frozen(b).partition).of
    for f in F:
        assert [kind[f] == kind[g] for g in F] == [(a[f], b[f]) == (a[g], b[g]) for g in F]


def test_choosing_and_restricting_keep_the_order():
    values = frozen({4: 1, 2: 0.5, 7: 1})
    assert values.distinct == (1, Q(1, 2))
    assert values.where([True, False]) == (4, 7)
    assert list(values.restricted((7, 2)).items()) == [(7, 1), (2, Q(1, 2))]
    assert constant((4, 7), Q(1)) == values.restricted((4, 7))
    with pytest.raises(KeyError):
        values.restricted((3,))
