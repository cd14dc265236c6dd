"""Which claims each harness bears on, at what sizes, and which bug its twin has."""

from __future__ import annotations

from typing import NamedTuple


class Harness(NamedTuple):
    """`id` is MODULE.FUNCTION in `harnesses`. Numbers not named in `scope` are free."""

    id: str
    claims: tuple[str, ...]
    scope: str
    bug: str


def _harness(id: str, claims: str, scope: str, bug: str) -> Harness:
    return Harness(id, tuple(claims.split()), scope, bug)


_EQUAL = "equal to the reference"

CATALOGUE = (
    _harness("consensus.decision", "consensus.decision", "N = 3", "The test is strict: < for ≤"),
    _harness("consensus.sound", "thm4.sound", "N = 3", "The last regressor is left out of the test"),
    _harness("elimination.threshold", "td_elim.survivors", "N = 3", "Risks are compared with the first"),
    _harness("elimination.survival", "thm3.survival", "N = 3, any n", "The margin lacks its 2φ²"),
    _harness(
        "lemma1.mean",
        "lemma1.mean",
        "K = 2, two observations, two-valued rewards",
        "f*'s child estimates are taken for exact",
    ),
    _harness(
        "lemma1.variance",
        "lemma1.variance",
        "K = 1, one observation or a rare one of two, reward 0 or 1 with mean i/4, numbers in millionths",
        "The bound is 2E[Y] + 4φ², which is true with one observation",
    ),
    _harness("theorem3.bias", "thm3.bias", "from Lemma 4; N = 2, any K", "The bound has 6φ√K for 8φ√K"),
    _harness("schedule.tight_calls", "tight.calls", "H ≤ 4; any M, K and J", "T counts no path"),
    _harness("termination.lemma6", "lemma6", "one test", "The test allows ε for ε/2"),
    _harness("adaptive.lower", "adaptive.lower", "one certificate; N = 3, any n", "Lo lacks its radius"),
    _harness(
        "betting.rounding",
        "betting.fair",
        "one outcome; ζ = 1/100, values in hundredths of 2⁻²⁶",
        "The fee pays for ζ, and not for the rounding",
    ),
    _harness(
        "betting.solvent",
        "betting.wealth",
        "one step; ζ = 1/100, a prediction of 1/3 or 9/10",
        "The limit on a bet forgets the fee",
    ),
    _harness("betting.telescope", "betting.progress", "one episode; H = 3", "The second action is a detour"),
    _harness("betting.optimal", "betting.optimal", "one certificate", "The lower bound is one too high"),
    _harness("betting.shares", "betting.delta", "one more policy; any k", "It takes the first one's share"),
    _harness("equivalence.agree", "consensus.decision", f"{_EQUAL}; N = 3", "Only neighbours are compared"),
    _harness("equivalence.survive", "td_elim.survivors", f"{_EQUAL}; N = 3", "The filter has < for ≤"),
    _harness("equivalence.passes", "explore_on_demand.steps", f"{_EQUAL}; one test", "The test is one-sided"),
    _harness(
        "equivalence.total_risk",
        "td_elim.survivors",
        f"{_EQUAL}; K = 2, one set of 6 draws",
        "The children's estimates are swapped",
    ),
    _harness(
        "equivalence.total_value",
        "consensus.estimates td_elim.estimates",
        "equal to the monitor's sum; three observations",
        "The counts are ignored",
    ),
)
