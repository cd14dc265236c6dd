"""Cases that z3 designs: it solves for the errors in a two-level problem, and its model becomes a case.

The root has K actions that all lead to one child, and in both only the first pays. Two rivals stand beside
f*. In units of φ, a rival's value is `bias` too high at the child, its estimate there is a further `error`
too high, and its prediction for the first action has the Bellman error `residual`. The root's sample has its
rewards raised by `noise`, and every estimate by `drift`. The monitor judges the case like any other.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import permutations, product
from typing import Any, NamedTuple

from lsvee_checked.environments.rounding import clipped
from lsvee_checked.learner.context import schedule_for
from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.cases import (
    Case,
    Counts,
    Name,
    Outcome,
    PlannedCall,
    Request,
    short,
    testing_for,
    training_for,
)
from lsvee_checked.verification.falsify.samples import apportion
from lsvee_contracts.claims.search import accessed_bias
from lsvee_contracts.claims.td_elim import bias_bound, estimation_radius, excess_bound
from lsvee_contracts.exact import ONE, ZERO, Q, ceil, rational
from lsvee_contracts.model import Emission, Problem, State
from lsvee_contracts.protocol import Shape

_CALLS: dict[str, Name] = {"td_elim": "td_elim", "dfs_learn": "dfs_learn", "lsvee": "lsvee"}
_RIVALS = "f0", "f1"
_NAMES = *_RIVALS, "f*"
_HALF, _QUARTER, _EPSILON, _DELTA = Q(1, 2), Q(1, 4), Q(1, 10), Q(1, 10**6)
_KS = 1, 16
"""The values of K. They are squares, so that φ is rational."""
_SLACK = 2e-4
"""The relative slack left in each inequality, since the sample's counts will be rounded."""
_STEPS = 30_000
"""z3's own count of its work. Unlike a time limit, it gives the same answer on every run."""


class Parameters(NamedTuple):
    """The call, and its thresholds in units of φ or φ²."""

    call: PlannedCall
    phi: Q
    n_test: int
    n_train: int
    epsilon_test: float
    margin: float
    rate: float


def _parameters(options: Options, family: str, shape: Shape, sample: str) -> Parameters:
    schedule, call = schedule_for(options.schedule, shape, options), PlannedCall(_CALLS[family])
    if family == "td_elim":
        call = replace(call, phi=Q(1, 1000))
        if sample == "small":  # the margin is then nearly all its logarithm
            call = replace(call, phi=Q(1, 10**6), n=10**7)
        elif sample == "large":
            call = replace(call, n=10 ** (6 + len(str(training_for(schedule, _EPSILON, _DELTA, call).n))))
    training = training_for(schedule, _EPSILON, _DELTA, call)
    testing = testing_for(schedule, _EPSILON, _DELTA, PlannedCall("consensus", (0,)))
    phi = float(training.phi)
    return Parameters(
        call,
        rational(training.phi),
        testing.n,
        training.n,
        float(testing.epsilon_test) / phi,
        float(training.margin) / phi**2,
        float(training.log_term) / training.n / phi**2,
    )


def solved_cases(options: Options, family: str, claims: Collection[str]) -> Iterator[Case]:
    """Make cases for each of the `claims` that z3 can break under changed constants, the roundest first."""
    if family not in _CALLS or not options.constants:
        return
    import z3

    context, unbroken = z3.Context(), set(claims)
    for K, sample, star_error in product(
        _KS, ("large", "usual", "small") if family == "td_elim" else ["usual"], (1, -1, 0)
    ):
        parameters = _parameters(options, family, Shape(2, K, 1, len(_NAMES)), sample)
        if parameters.phi > Q(1, 16) or (sample == "small" and (K > 1 or star_error)):
            continue
        unknowns, run, goals = _question(z3, context, parameters, K, star_error, sample == "small")
        for claim in [claim for claim in goals if claim in unbroken]:
            solver = z3.SimpleSolver(ctx=context)
            solver.set(rlimit=_STEPS, ctrl_c=False)
            solver.add(*run, goals[claim])
            if solver.check() == z3.sat:
                values = {name: solver.model().eval(u, model_completion=True) for name, u in unknowns.items()}
                unbroken.remove(claim)
                for digits, names in product((1, 2, 4, 8), (_NAMES[::2], _NAMES)):
                    numbers = {
                        name: short(Q(v.as_decimal(12).rstrip("?")), digits) for name, v in values.items()
                    }
                    yield _case(options, family, Shape(2, K, 1, len(names)), sample, numbers)


def _question(
    z3: Any, context: Any, parameters: Parameters, K: int, star_error: int, small: bool
) -> tuple[dict[str, Any], list[Any], dict[str, Any]]:
    """Give the unknowns, what a run guarantees of them, and the negation of each claim."""
    call, phi, _, _, epsilon_test, margin, rate = parameters
    unknowns: dict[str, Any] = {}
    run: list[Any] = []
    inside, outside, root_k = 1 - _SLACK, 1 + _SLACK, math.isqrt(K)

    def unknown(name: str, most: float) -> Any:
        unknowns[name] = z3.Real(name, context)
        run.extend([-most <= unknowns[name], unknowns[name] <= most])
        return unknowns[name]

    far, alone = 1 / (8 * float(phi)), call.subroutine == "td_elim"
    error = [*(unknown(f"{f} error", 0 if small else 1) for f in _RIVALS), star_error]
    bias = [*(unknown(f"{f} bias", 0 if alone else far) for f in _RIVALS), 0]
    noise, drift = (
        unknown("noise", far if small else 4),
        unknown("drift", 0 if small else inside * float(estimation_radius(ONE))),
    )

    # The TD error of the first action, in the sample. With these as the unknowns, the rest is linear.
    missed = [unknown(f"{f} missed", far) for f in _RIVALS]
    residual = [*(m + e + noise for m, e in zip(missed, error, strict=False)), 0]
    unknowns |= {f"{f} residual": u for f, u in zip(_RIVALS, residual, strict=False)}
    run += [z3.Or(u >= 1e-3, u <= -1e-3) for u in residual[:2]]  # or the rival would itself be f*
    unknowns["f* error"] = z3.RealVal(star_error, context)
    # K times each risk. f* errs on the other actions too, and the rivals do not.
    seen = [*(m * m for m in missed), (noise + star_error) * (noise + star_error) + (K - 1) * star_error**2]
    excess = (missed[0] + noise) * (missed[0] + noise) - K * star_error**2
    # Bernstein's event holds for every regressor. The reward's standard deviation is 1/4, or if `small` 1/2.
    for u, side in product(residual[:2], (1, -1)):
        room = z3.Abs(u) * math.sqrt(2 * rate) + 16 * rate / 3
        run.append(
            2 * side * u * noise <= inside * room
            if small
            else side * noise <= inside * math.sqrt(K * rate / 8)
        )
    estimates = [b + e for b, e in zip(bias, error, strict=True)]
    agreed = [f - g <= inside * epsilon_test for f, g in permutations(estimates, 2) if not alone]
    kept = [z3.And(*(own - other <= inside * K * margin for other in seen)) for own in seen]
    value = [b + u for b, u in zip(bias, residual, strict=True)]

    def apart(bound: Any) -> Any:
        return z3.And(kept[0], kept[1], value[0] - value[1] > outside * float(bound))

    at_child = bias[0] - bias[1] > outside * accessed_bias(1, 1, root_k)
    goals = {
        "thm3.survival": seen[2] - seen[0] > outside * K * margin,
        "lemma2.excess": z3.And(kept[0], excess > outside * K * excess_bound(1, rate)),
        "thm5.bias": z3.Or(at_child, apart(accessed_bias(2, 1, root_k))),
        "cor1": z3.And(kept[0], value[0] + drift > outside * float(_EPSILON / 8 / phi)),
    }
    if alone and not small:
        goals["thm3.bias"] = apart(bias_bound(1, root_k, 0))
    goals = {claim: z3.And(*agreed, goal) for claim, goal in goals.items()}
    if K > 1 and not star_error:  # both survive the child's training, and still disagree at its next visit
        trained = (
            z3.And(b * b <= inside * K * margin, e == 0) for b, e in zip(bias[:2], error, strict=False)
        )
        goals["thm5.calls"] = z3.And(*trained, bias[0] - bias[1] > outside * epsilon_test)
    return unknowns, run, goals


def _case(options: Options, family: str, shape: Shape, sample: str, numbers: Mapping[str, Q]) -> Case:
    """Build the case. Whatever is 0 is left out, so that rounder numbers give a smaller problem."""
    K, names = shape.K, (*_RIVALS[: shape.N - 1], "f*")
    call, phi, n_test, n_train, *_ = _parameters(options, family, shape, sample)
    error, bias, residual = (
        [phi * numbers.get(f"{f} {what}", 0) for f in names] for what in ("error", "bias", "residual")
    )
    noise, drift = phi * numbers["noise"], phi * numbers["drift"]

    # The root's observations differ by a bonus, and its first action tosses a coin. Each goes with its
    # frequency in the sample.
    bonuses = {Q(1, 8): _HALF + 8 * drift, ZERO: _HALF - 8 * drift} if drift else {ZERO: ONE}
    prize, later = (ONE, ZERO) if sample == "small" else (_HALF, _QUARTER)
    coin = {ZERO: _HALF - noise / prize, prize: _HALF + noise / prize} if noise else {prize / 2: ONE}
    ahead = [clipped(later + b + e) for b, e in zip(bias, error, strict=True)]
    table, root, frequencies = [], [], dict[Outcome, Q]()
    for x, (bonus, seen) in enumerate(bonuses.items()):
        first = [clipped(_HALF + bonus + b + u) for b, u in zip(bias, residual, strict=True)]
        others = [*ahead[:-1], later]
        table.append(tuple((q, *[other] * (K - 1)) for q, other in zip(first, others, strict=True)))
        paid = tuple((bonus + r, Q(1, len(coin))) for r in coin)
        root.append(Emission(x, Q(1, len(bonuses)), (paid, *[((ZERO, ONE),)] * (K - 1))))
        frequencies |= {(x, 0, bonus + r): clipped(seen) * clipped(share) for r, share in coin.items()}
        frequencies |= {(x, a, ZERO): clipped(seen) for a in range(1, K)}
    explored: Counts = apportion(frequencies, n_train)
    samples = {Request("explore", n_train, (), (1,) * K): (explored,)}

    # The child's first observation is drawn too often. A regressor's swing there gives it its error.
    often = min(n_test, ceil(n_test * (_HALF + 4 * phi)))
    counts = {1: often, -1: n_test - often} if family != "td_elim" and any(error) else {0: n_test}
    swings, child = [e / (Q(2 * often, n_test) - 1) for e in error], []
    for side in counts:
        values = [clipped(later + b + side * swing) for b, swing in zip(bias, swings, strict=True)]
        child.append(
            Emission(len(table), Q(1, len(counts)), (((values[-1], ONE),), *[((ZERO, ONE),)] * (K - 1)))
        )
        table.append(tuple((value, *[ZERO] * (K - 1)) for value in values))
    if family == "td_elim":
        call = replace(call, children=(tuple(ahead),) * K, tau1=max(bias) - min(bias))
    else:
        drawn: Counts = {(e.observation,): count for e, count in zip(child, counts.values(), strict=True)}
        samples |= {Request("observe", n_test, (a,)): (drawn,) for a in range(K)}

    states = State("s0", 0, tuple(root), (((1, ONE),),) * K), State("s1", 1, tuple(child), ())
    actions, observations = (
        tuple(f"{letter}{i}" for i in range(n)) for letter, n in (("a", K), ("x", len(table)))
    )
    problem = Problem("solved", actions, states, observations, names, tuple(table))
    return Case(problem, options.schedule, _EPSILON, _DELTA, options.constants, (call,), samples)
