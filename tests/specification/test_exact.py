import math
from decimal import Decimal, localcontext
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsvee_contracts.exact import Q, Undecided, ceil, exp, log, rational, sqrt

positive = st.builds(Q, st.integers(1, 10**30), st.integers(1, 10**30))


def test_numbers_are_read_as_written():
    assert [rational(x) for x in (0.1, "1/3", Fraction(2, 6), 2)] == [Q(1, 10), Q(1, 3), Q(1, 3), 2]


def test_roots_cancel_exactly():
    phi = Q(1, 10) / (320 * sqrt(3))
    assert sqrt(3) * phi == Q(1, 3200)
    assert type(phi * phi) is Q
    assert sqrt(8) == 2 * sqrt(2)
    assert sqrt(Q(9, 4)) == Q(3, 2)
    assert (7 * sqrt(2) + 4) * (1 / (7 * sqrt(2) + 4)) == 1
    assert sqrt(2) ** -2 == Q(1, 2)


def test_a_tie_is_a_tie():
    a, b = sqrt(2) + sqrt(3), sqrt(3) + sqrt(2)
    assert (a <= b, a >= b, a < b, a > b) == (True, True, False, False)


def test_comparisons_go_on_past_the_first_enclosure():
    with localcontext(prec=220):
        near = Q(str(Decimal(2).ln()))
    assert near - Q(1, 10**200) < log(2) < near + Q(1, 10**200)
    assert sqrt(10**100 + 1) > 10**50


def test_equal_numbers_written_differently_are_never_guessed_at():
    with pytest.raises(Undecided):
        assert log(4) <= 2 * log(2)


@given(positive)
def test_enclosures_hold_the_value(x):
    with localcontext(prec=120):
        number = Decimal(int(x.numerator)) / int(x.denominator)
        pairs = [
            (log(x), number.ln()),
            (sqrt(x), number.sqrt()),
            (exp(1 / (1 + x)), (1 / (1 + number)).exp()),
        ]
    for ours, theirs in pairs:
        assert Q(str(theirs)) - Q(1, 10**100) < ours < Q(str(theirs)) + Q(1, 10**100)


def test_ceilings_are_exact_past_two_to_the_63():
    assert ceil(log(2) * 10**30) == 693147180559945309417232121459
    assert ceil(sqrt(2) * 10**30) == math.isqrt(2 * 10**60) + 1
    assert ceil(Q(6, 3)) == 2
    assert type(ceil(log(3))) is int


@pytest.mark.parametrize(("function", "value"), [(sqrt, -1), (log, 0)])
def test_values_outside_the_domain_are_refused(function, value):
    with pytest.raises(ValueError, match=r"no (square root|logarithm)"):
        function(value)
