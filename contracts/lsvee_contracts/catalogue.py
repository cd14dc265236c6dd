"""Every claim by id, in the order of the argument. A run checks those that name its schedule."""

from __future__ import annotations

from lsvee_contracts import assumptions, latent, lower_bounds
from lsvee_contracts.claims import (
    adaptive,
    betting,
    consensus,
    exploration,
    pseudocode,
    search,
    td_elim,
    tight,
)
from lsvee_contracts.claims.registry import REGISTERED, Claim

_MODULES = (
    assumptions,
    latent,
    pseudocode,
    td_elim,
    consensus,
    search,
    exploration,
    lower_bounds,
    tight,
    adaptive,
    betting,
)

CLAIMS: dict[str, Claim] = {
    claim.id: claim
    for module in _MODULES
    for claim in REGISTERED
    if claim.predicate.__module__ == module.__name__
}
