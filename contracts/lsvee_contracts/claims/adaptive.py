"""Our own stopping rule, not the paper's. Proofs: proofs_notes/adaptive.md.

Only the certificate matters to the guarantee. Where to train and how much to sample are free
choices, so no claim constrains them.
"""

from __future__ import annotations

from collections.abc import Iterable

from lsvee_contracts.claims.registry import ADAPTIVE, Check, Kind, at_most, claim, equal
from lsvee_contracts.exact import Num


@claim(
    "adaptive.parameters",
    "Ours: adaptive, step 1",
    schedules=ADAPTIVE,
    on=lambda check, call: check(*call.parameters) if call.parameters else None,
)
def parameters(used: object, expected: object) -> Check:
    """Each call's radius and margin are those that its sample size and its share of δ justify."""
    return equal(used, expected)


@claim(
    "adaptive.survivors",
    "Ours: adaptive, step 2",
    schedules=ADAPTIVE,
    on=lambda check, call: check(*call.handed_on),
)
def survivors(used: tuple[int, ...], current: tuple[int, ...]) -> Check:
    """Each call gets all the survivors: only TD-ELIM eliminates."""
    return equal(used, current)


@claim(
    "adaptive.certificate",
    "Ours: adaptive, step 3",
    Kind.PSEUDOCODE,
    schedules=ADAPTIVE,
    on=lambda check, call: call.certified_by(check),
)
def certificate(upper: Num, lower: Num, estimates: Iterable[Num], mean_return: Num, radius: Num) -> Check:
    """U is the largest root estimate plus the radius, and Lo the policy's mean return less the radius."""
    return equal((upper, lower), (max(estimates) + radius, mean_return - radius))


@claim(
    "adaptive.return_event",
    "Ours: adaptive, Hoeffding's inequality",
    Kind.EVENT,
    schedules=ADAPTIVE,
    on=lambda check, call: call.test.named(check(call.test.estimate, call.test.value, call.phi)),
)
def return_event(mean_return: Num, value: Num, radius: Num) -> Check:
    """V̂(π_f) − V(π_f) ≤ the radius."""
    return at_most(mean_return - value, radius)


@claim(
    "adaptive.upper",
    "Ours: adaptive, step 3",
    premises="assumption.realizable",
    earlier="thm4.estimation tight.survival thm3.pre.alive",
    schedules=ADAPTIVE,
    on=lambda check, call: check(call.v_star, call.upper),
)
def upper(v_star: Num, bound: Num) -> Check:
    """V* ≤ U."""
    return at_most(v_star, bound)


@claim(
    "adaptive.lower",
    "Ours: adaptive, step 3",
    premises="adaptive.return_event",
    schedules=ADAPTIVE,
    on=lambda check, call: call.named(check(call.lower, call.policy_value)),
)
def lower(bound: Num, value: Num) -> Check:
    """Lo ≤ V(π_f)."""
    return at_most(bound, value)


@claim(
    "adaptive.stop",
    "Ours: adaptive, step 4",
    schedules=ADAPTIVE,
    on=lambda check, call: check(call.certified, call.width, call.epsilon),
)
def stop(certified: bool, width: Num, epsilon: Num) -> Check:
    """The run returns the policy of its last certificate, which has U − Lo ≤ ε, or that of the fallback."""
    return at_most(width, epsilon) if certified else Check(False, witness="that policy has no certificate")


@claim(
    "adaptive.episodes",
    "Ours: adaptive, step 5",
    earlier="tight.episodes",
    schedules=ADAPTIVE,
    on=lambda check, call: call.counted(check(call.episodes, call.fallback_bound)),
)
def episodes(count: Num, fallback_bound: Num) -> Check:
    """The run uses at most twice the bound of `tight` at δ/2."""
    return at_most(count, 2 * fallback_bound)
