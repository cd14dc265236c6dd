"""Each good event's share of δ, summed over every call that a run may make.

The proofs bound an event's failure given that none failed before it (the paper's equation 13). So a
share bounds the probability that its event is the first to fail.
"""

from __future__ import annotations

from fractions import Fraction

_PAPER = {
    # The first DFS-LEARN has δ/2 and the later ones δ/6 in all. Half of that goes to CONSENSUS, and
    # Theorem 3 halves the rest between Lemmas 2 and 3.
    "lemma2.event": Fraction(1, 6),
    "thm3.estimation": Fraction(1, 6),
    "thm4.estimation": Fraction(1, 3),
    # Appendix H.1: a third of EXPLORE-ON-DEMAND's δ/2 each.
    "thm6.event": Fraction(1, 6),
    "thm6.progress": Fraction(1, 6),
}

_CERTIFYING = ("thm4.estimation", "tight.survival_event", "tight.error_event", "adaptive.return_event")
_BETTING = {
    # Each kind of bet has a third of what the checkers get, and the stages' own event has the rest.
    **dict.fromkeys(("betting.wealth_event", "betting.upper_event", "betting.lower_event"), Fraction(19, 60)),
    "betting.stage_event": Fraction(1, 20),
}


def _tight(K: int) -> dict[str, Fraction]:
    unit = Fraction(1, 2 * (K + 2))  # of the pool of δ/2: one for each child, and two for TD-ELIM
    return {
        "thm4.estimation": K * unit,
        "tight.survival_event": unit / 2,
        "tight.error_event": unit / 2,
        "tight.estimation": unit,
        "tight.policy_event": Fraction(1, 4),
        "tight.exploration": Fraction(1, 4),
    }


def shares(schedule: str, K: int) -> dict[str, Fraction]:
    """They sum to 1, but for `adaptive`: its steps draw on one pool of δ/2 as the run sees fit, so each
    of their events is held to the whole pool, plus its share of the fallback's δ/2.
    """
    if schedule != "adaptive":
        return {"paper": _PAPER, "tight": _tight(K), "betting": _BETTING}[schedule]
    fallback = _tight(K)
    return {id: (fallback.get(id, Fraction(0)) + (id in _CERTIFYING)) / 2 for id in (*_CERTIFYING, *fallback)}
