"""Does a sample make its good events as likely as the δ charged for them says?

Worked out from the sample's real size and the tail bounds, and not from the schedule's formulas.
"""

from __future__ import annotations

from lsvee_checked.monitor.frame import World
from lsvee_checked.monitor.scoreboard import Checks
from lsvee_contracts.claims.pseudocode import delta_earned, hoeffding_exponent
from lsvee_contracts.claims.registry import Check, worst
from lsvee_contracts.claims.td_elim import estimation_radius
from lsvee_contracts.exact import Num, Q, log
from lsvee_contracts.schedules.base import Testing, Training


def _earned(log_term: Num, exponent: Num) -> Check:
    witness = "its sample is too small for its δ (left: log(events/δ); right: the tail bound's exponent)"
    return delta_earned(log_term, exponent)._replace(witness=witness)


def _means(count: int, n: int, radius: Num, delta: Q) -> Check:
    """`count` sample means, each within `radius` on both sides."""
    return _earned(log(2 * count / delta), hoeffding_exponent(n, radius))


def of_estimates(world: World, testing: Testing, n: int) -> Checks:
    yield "delta.earned", _means(world.schedule.shape.N, n, testing.phi, testing.delta)


def of_training(world: World, training: Training, n: int) -> Checks:
    """Half of δ is for the risks, and half for the estimates. `adaptive` has no use for the estimates."""
    N, half = world.schedule.shape.N, training.delta / 2
    if world.schedule.name == "paper":
        events, radius = N, estimation_radius(training.phi)
    else:
        events, radius = (N, None) if training.tau1 is None else (2 * N, training.phi)
    risks = _earned(log(events / half), training.log_term)
    yield "delta.earned", risks if radius is None else worst([risks, _means(N, n, radius, half)])


def of_policy_test(world: World, epsilon: Q, delta: Q, n: int, paths: int) -> Checks:
    """Half of δ is for the mean return. Under `paper` the rest is for paths that each escape with ε/8."""
    paper = world.schedule.name == "paper"
    mean = _means(1, n, epsilon / (8 if paper else 32), delta / 2)
    yield "delta.earned", worst([mean, _earned(log(2 / delta), paths * epsilon / 8)]) if paper else mean


def of_attempts(world: World, epsilon: Q, delta: Q, J: int) -> Checks:
    """Chernoff's bound, with half of δ, that fewer than M(H − 1) of J paths escape, at ε/5 each."""
    H, _, M, _ = world.schedule.shape
    if H > 1:
        mean = J * epsilon / 5
        room = mean - (M * (H - 1) - 1)
        yield "delta.earned", _earned(log(2 / delta), room * room / (2 * mean) if room > 0 else 0)
