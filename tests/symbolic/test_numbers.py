"""Symbolic arithmetic loses no path: what plain numbers can do, some path that z3 leaves open does too."""

import math
import operator
import time
from itertools import product
from random import Random

from lsvee_checked.verification.reals.explorer import CannotFollow
from lsvee_checked.verification.reals.numbers import largest, least
from lsvee_checked.verification.reals.solving import Z3Explorer, is_impossible
from lsvee_contracts.exact import ONE, Q, Real, Undecided, log, sqrt


def logarithm(x):
    if isinstance(x, Real):
        raise NotImplementedError("plain numbers have only the logarithms of rationals")
    return log(x)


UNARY = (
    operator.neg,
    abs,
    sqrt,
    logarithm,
    lambda x: x**2,
    lambda x: ONE * math.floor(x),
    lambda x: ONE * math.ceil(x),
)
BINARY = operator.add, operator.sub, operator.mul, operator.truediv, largest, least
RELATIONS = operator.lt, operator.le, operator.eq, operator.ne, operator.gt, operator.ge
REALS, POSITIVES = (Q(-3), Q(-1), Q(-1, 2), Q(0), Q(1, 4), Q(1), Q(4)), (Q(1, 4), Q(1), Q(3), Q(4))


def expression(rng, depth):
    if depth == 0:
        constant = rng.choice(REALS)
        return rng.choice([lambda x, p: x, lambda x, p: p] * 2 + [lambda x, p: constant])
    function, count = rng.choice([*((f, 1) for f in UNARY), *((f, 2) for f in BINARY * 2)])
    parts = [expression(rng, rng.randrange(depth) if i else depth - 1) for i in range(count)]
    return lambda x, p: function(*(part(x, p) for part in parts))


def program(seed):
    rng = Random(seed)
    relation, left, right = rng.choice(RELATIONS), expression(rng, rng.randint(1, 3)), expression(rng, 1)

    def outcome(x, p):
        try:
            return relation(left(x, p), right(x, p))
        except (ValueError, ZeroDivisionError):
            return "raises"

    return outcome


def possible(outcome, x, p):
    """With the variables tied to one point, so that a wrong rule cannot hide behind another point."""
    explorer = Z3Explorer(time.process_time() + 60)

    def path():
        a, b = explorer.variable("x"), explorer.variable("p", positive=True)
        end = outcome(a, b)
        explorer.assume((a - x, "=="), (b - p, "=="))
        return end

    return [end for end in explorer.explore(path) if not is_impossible(explorer, 100_000)]


def test_the_outcome_at_a_point_is_never_ruled_out():
    decided, seeds = 0, range(40)
    for seed in seeds:
        outcome, point = program(seed), Random(seed).choice([*product(REALS, POSITIVES)])
        try:
            expected = outcome(*point)
        except (Undecided, NotImplementedError):
            continue
        ends = possible(outcome, *point)
        assert expected in ends or any(isinstance(end, CannotFollow) for end in ends), (seed, point)
        decided += set(ends) == {expected}
    assert decided > len(seeds) * 3 // 4
