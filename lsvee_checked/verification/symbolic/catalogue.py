"""Which claims each harness bears on, and at what sizes."""

from __future__ import annotations

from typing import NamedTuple


class Harness(NamedTuple):
    """`id` is MODULE.FUNCTION, in `harnesses` and again in `twins`. Numbers not named in `scope` are free."""

    id: str
    claims: tuple[str, ...]
    scope: str


def _harness(id: str, claims: str, scope: str) -> Harness:
    return Harness(id, tuple(claims.split()), scope)


_STATE = "N = 2, K = 2, one observation"
_LEVEL = "N = 2, any K and η"

CATALOGUE = (
    _harness("consensus.decision", "consensus.decision", "N = 3"),
    _harness("consensus.complete", "thm4.complete", "N = 3"),
    _harness("consensus.sound", "thm4.sound", "N = 3"),
    _harness("elimination.threshold", "td_elim.survivors", "N = 3"),
    _harness("elimination.survival", "thm3.survival", "N = 3, any n"),
    _harness("elimination.excess", "lemma2.excess", "N = 3, any n"),
    _harness("elimination.tight_survival", "tight.survival", "N = 3, any n"),
    _harness("elimination.tight_error", "tight.error", "N = 3, any n"),
    _harness("lemma1.mean", "lemma1.mean", "K = 2, two observations, two-valued rewards"),
    _harness(
        "lemma1.variance",
        "lemma1.variance",
        "K = 1, one observation or a rare one of two, reward 0 or 1 with mean i/4, numbers in millionths",
    ),
    _harness("theorem3.bias_square", "lemma4", "the quadratic step; K = 3, one observation"),
    _harness("theorem3.risk_square", "lemma5", "the quadratic step; K = 3, one observation"),
    _harness("theorem3.lemma4", "lemma4", f"the linear step; {_STATE}"),
    _harness("theorem3.lemma5", "lemma5", f"the linear step; {_STATE}"),
    _harness("theorem3.bias", "thm3.bias", "from Lemma 4; N = 2, any K"),
    _harness("theorem3.risk", "thm3.risk", "from Lemma 5; N = 2, any K"),
    _harness("schedule.after_training", "thm5.bias", f"the inductive step after TD-ELIM; {_LEVEL}"),
    _harness("schedule.after_agreement", "thm5.bias", f"the inductive step after CONSENSUS; {_LEVEL}"),
    _harness("schedule.retest", "thm5.calls", f"a trained state passes CONSENSUS; {_LEVEL}"),
    _harness("schedule.root_estimate", "cor1", "N = 2, any K and H"),
    _harness("schedule.search_shares", "delta.spent", "one DFS-LEARN; any M, K and H"),
    _harness("schedule.tight_calls", "tight.calls", "H ≤ 4; any M, K and J"),
    _harness("termination.lemma6", "lemma6", "one test"),
    _harness("termination.lemma7", "lemma7", "one test"),
    _harness("termination.lemma9", "lemma9", "one test; any K and H"),
    _harness("termination.tight_pass", "tight.pass", "one test; H is 1 or 10, K is 1, 4 or 10⁶"),
    _harness("termination.tight_fail", "tight.fail", "one test; H is 1 or 10, K is 1, 4 or 10⁶"),
    _harness("adaptive.upper", "adaptive.upper adaptive.certificate", "one certificate; N = 3, any n"),
    _harness("adaptive.lower", "adaptive.lower", "one certificate; N = 3, any n"),
    _harness("adaptive.optimal", "adaptive.stop thm1.optimal", "one certificate; N = 3, any n"),
    _harness("adaptive.shares", "delta.spent", "the inductive step; any j"),
    _harness("betting.rounding", "betting.fair", "one outcome; ζ = 1/100, values in hundredths of 2⁻²⁶"),
    _harness("betting.solvent", "betting.wealth", "one step; ζ = 1/100, a prediction of 1/3 or 9/10"),
    _harness("betting.telescope", "betting.progress", "one episode; H = 3"),
    _harness("betting.optimal", "betting.optimal", "one certificate"),
    _harness("betting.shares", "betting.delta", "the inductive step over policies; any k"),
    _harness("equivalence.agree", "consensus.decision", "equal to the reference; N = 3"),
    _harness("equivalence.survive", "td_elim.survivors", "equal to the reference; N = 3"),
    _harness("equivalence.passes", "explore_on_demand.steps", "equal to the reference; one test"),
    _harness(
        "equivalence.total_risk", "td_elim.survivors", "equal to the reference; K = 2, one set of 6 draws"
    ),
    _harness(
        "equivalence.total_value",
        "consensus.estimates td_elim.estimates",
        "equal to the monitor's sum; three observations",
    ),
)
