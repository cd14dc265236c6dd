from lsvee_checked.learner.kernels import agree, passes, survive, total_risk, total_value


def test_totals():
    assert total_value([3, 5], [7, 11]) == 76
    assert total_risk([[0, 17], [29, 0]], [3, 5], [(0, 1, 7, 2), (1, 0, 11, 3)]) == 2 * 25 + 3 * 225


def test_decisions_include_their_thresholds():
    assert [agree([5, 12, 7], threshold) for threshold in (6, 7, 8)] == [False, True, True]
    assert survive([11, 3, 10, 9], 7) == [False, True, True, True]
    assert [passes(estimate, 9, 3) for estimate in (5, 6, 9, 12, 13)] == [False, True, True, True, False]
