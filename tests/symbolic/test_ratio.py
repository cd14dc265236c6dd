import operator
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsvee_checked.verification.symbolic import Ratio

ratios = st.builds(Ratio, st.integers(-6, 6), st.integers(1, 4))
numbers = ratios | st.integers(-3, 3)
BINARY = [
    getattr(operator, name) for name in ("add", "sub", "mul", "truediv", "lt", "le", "gt", "ge", "eq", "ne")
]


def plain(value):
    if not isinstance(value, Ratio):
        return value
    assert value.bottom > 0
    return Fraction(value.top, value.bottom)


@given(ratios, numbers)
def test_it_computes_what_fraction_does(a, b):
    for operation in (operator.neg, abs, bool, float):
        assert plain(operation(a)) == operation(plain(a))
    for x, y in ((a, b), (b, a)):
        for operation in BINARY:
            if operation is operator.truediv and plain(y) == 0:
                with pytest.raises(ZeroDivisionError):
                    operation(x, y)
            else:
                assert plain(operation(x, y)) == operation(plain(x), plain(y))


@pytest.mark.parametrize("bottom", [0, -1])
def test_the_bottom_is_positive(bottom):
    with pytest.raises(ValueError, match="positive"):
        Ratio(1, bottom)
