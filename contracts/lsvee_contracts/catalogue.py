"""Every claim that a run can check, by id, in the order of the argument."""

from __future__ import annotations

from lsvee_contracts import assumptions
from lsvee_contracts.claims import adaptive, consensus, exploration, pseudocode, search, td_elim, tight
from lsvee_contracts.claims.registry import REGISTERED, Claim

CLAIMS: dict[str, Claim] = {
    claim.id: claim
    for module in (assumptions, pseudocode, td_elim, consensus, search, exploration, tight, adaptive)
    for claim in REGISTERED
    if claim.predicate.__module__ == module.__name__
}
