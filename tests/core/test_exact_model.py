"""`call.truth` on a problem small enough to work out on paper, and the draws that are held to it."""

from fractions import Fraction as F

import pytest

import lsvee_checked as lsvee
from lsvee_checked.truth.model import ExactModel
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Emission, Problem, State
from lsvee_contracts.truth import Truth


def state(name, level, x, rewards, moves=()):
    return State(name, level, (Emission(x, ONE, tuple(((Q(r), ONE),) for r in rewards)),), moves)


def rows(*values):
    return tuple(tuple(map(Q, row)) for row in values)


# Action 0 leads left with probability 3/4, and action 1 leads right. Regressor 0 is Q*.
FORK = Problem(
    "fork",
    ("a", "b"),
    (
        state("root", 0, 0, [0, "1/10"], (((1, Q(3, 4)), (2, Q(1, 4))), ((2, ONE),))),
        state("left", 1, 1, ["4/5", 0]),
        state("right", 1, 2, [0, "2/5"]),
    ),
    ("start", "l", "r"),
    ("true", "wrong"),
    (rows(["7/10", "1/2"], [0, 1]), rows(["4/5", 0], [0, "1/2"]), rows([0, "2/5"], ["3/5", 0])),
)
MODEL = ExactModel(Truth(FORK), lambda: None)


def test_values():
    assert (MODEL.optimal_value, MODEL.f_star, MODEL.q_star(0)) == (F(7, 10), 0, (F(7, 10), F(1, 2)))
    assert [MODEL.policy_value(f) for f in (0, 1)] == [F(7, 10), F(1, 10)]
    assert [MODEL.predicted_value(f) for f in (0, 1)] == [F(7, 10), 1]
    assert MODEL.policy_value(lambda h, x: 0) == F(3, 5)


def test_laws():
    assert MODEL.occupancy(0, 1) == {1: F(3, 4), 2: F(1, 4)}
    assert MODEL.transitions(1, 0, [1, 3]) == {
        (0, 0, 0, 1): F(3, 16),
        (0, 0, 0, 2): F(1, 16),
        (0, 1, Q(1, 10), 2): F(3, 4),
    }
    assert MODEL.transitions(1, 1) == {(2, 0, 0, None): 1}


def test_bellman_errors():
    assert [MODEL.bellman_error(0, f, h) for f in (0, 1) for h in (0, 1)] == [0] * 4
    assert MODEL.bellman_error(1, 0, 0) == 1 - F(1, 10) - F(3, 5)
    assert MODEL.bellman_error(1, 0, 1) == F(3, 4) * F(1, 2) + F(1, 4) * F(3, 5)
    assert MODEL.bellman_error(1, 1, 1) == F(3, 5)


@pytest.mark.parametrize(
    "read", [lambda: MODEL.policy_value(-1), lambda: MODEL.occupancy(0, 2), lambda: MODEL.q_star(9)]
)
def test_what_does_not_exist_is_refused(read):
    with pytest.raises(lsvee.UsageError):
        read()


@pytest.mark.parametrize(
    ("draw", "impossible"),
    [
        (lambda run: run.transitions(1, 1, 5), {(1, 1, ZERO, None): 5}),
        (lambda run: run.transitions(0, 0, 5), {(0, 0, ZERO, 1): 4}),
        (lambda run: run.play(lambda h, x: 1, 5), {((0, 1, Q(1, 10)), (1, 1, ZERO)): 5}),
    ],
)
def test_an_impossible_sample_is_violated(draw, impossible):
    def algorithm(run, F, epsilon, delta):
        assert sum(draw(run).values()) == 5
        return 0

    assert lsvee.run(FORK, algorithm=algorithm).claims["environment.sample"].held == 1
    with pytest.raises(lsvee.Violation, match=r"environment\.sample"):
        lsvee.run(lsvee.counted(FORK, lambda draw, fair: impossible), algorithm=algorithm)
