import pickle

import numpy as np
import pytest

import lsvee_checked as lsvee
from lsvee_contracts.classes.table import Column
from lsvee_contracts.exact import Q

LOW, HIGH, HUGE = Q(1, 3), Q(1, 3) + Q(1, 10**40), Q(10**400)
ROWS = ((HIGH, LOW), (HUGE, Q(0)), (HIGH, LOW), (LOW, HIGH))


def picked():
    numbers = [HIGH, HUGE, LOW, Q(0), Q(2, 6), Q(7)]
    (column,) = Column.picking(numbers, np.array([[[0, 2], [1, 3], [0, 4], [4, 0]]]))
    return column


@pytest.mark.parametrize("column", [Column.of(ROWS), picked(), pickle.loads(pickle.dumps(picked()))])
def test_a_column_ranks_exactly_what_floats_cannot_tell_apart(column):
    assert column.values == (0, LOW, HIGH, HUGE)
    assert column.ranks.tolist() == [[2, 3, 2, 1], [1, 0, 1, 2]]
    assert (column.label.tolist(), column.rounded[:3].tolist()) == ([0, 1, 0, 2], [0, 1 / 3, 1 / 3])
    assert (tuple(column), column[-1], column[1:3]) == (ROWS, ROWS[-1], ROWS[1:3])
    assert not any(array.flags.writeable for array in (column.ranks, column.label, column.rounded))


def test_equal_numbers_of_two_types_are_each_read_as_written():
    def first_row(row):
        levels = [{"s": {"observations": {"x": {"probability": 1}}}}]
        document = {"actions": ["a", "b"], "levels": levels, "regressors": {"f": {"x": row}}}
        return lsvee.problem_from_dict(document).table[0][0]

    assert first_row([0.1, Q(*(0.1).as_integer_ratio())]) == (Q(1, 10), Q(3602879701896397, 2**55))
    with pytest.raises(lsvee.UsageError, match="expected a number, not True"):
        first_row([1, True])
