"""What each verification layer attempts for a claim, read from the layers' own catalogues."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from lsvee_checked.verification.coq import sources
from lsvee_checked.verification.errata import catalogue as errata
from lsvee_checked.verification.falsify import catalogue as falsify
from lsvee_checked.verification.ledger.results import OURS, PaperResult, theorems
from lsvee_checked.verification.lower_bound import checks as lower_bound
from lsvee_checked.verification.mutants import catalogue as mutants
from lsvee_checked.verification.prove import steps as prove
from lsvee_checked.verification.symbolic import catalogue as symbolic
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Claim, Kind

LAYERS: dict[str, tuple[str, Sequence[Any]]] = {
    "prove": ("steps proved at all sizes", prove.CATALOGUE),
    "symbolic": ("steps proved at fixed sizes", symbolic.CATALOGUE),
    "lower-bound": ("computed at fixed sizes", lower_bound.CATALOGUE),
    "falsify": ("searched", falsify.CATALOGUE),
    "mutants": ("bugs caught", mutants.CATALOGUE),
    "errata": ("errata", errata.CATALOGUE),
}
"""For each command, the kind of evidence that it gives, and its items."""


class Evidence(NamedTuple):
    """One entry of a layer's catalogue. `lsvee COMMAND ID` runs it."""

    command: str
    kind: str
    id: str
    scope: str
    claims: tuple[str, ...]
    schedule: str


def _schedule(entry: Any) -> str:
    """An entry names its schedule, or else its id starts with one of ours, or else it is the paper's."""
    prefix = entry.id.partition(".")[0]
    return getattr(entry, "schedule", prefix if prefix in {result.id for result in OURS} else "paper")


@cache
def everything() -> tuple[Evidence, ...]:
    return tuple(
        Evidence(command, kind, entry.id, entry.scope, tuple(entry.claims), _schedule(entry))
        for command, (kind, catalogue) in LAYERS.items()
        for entry in catalogue
    )


def _counts(claim: Claim, schedule: str | None, found_under: str | None) -> bool:
    """Where the paper and we share a claim, evidence under one `schedule` does not count for another."""
    shared = schedule is not None and "paper" in claim.schedules and len(claim.schedules) > 1
    return not shared or found_under == schedule


def for_claim(claim: Claim, schedule: str | None = None) -> list[Evidence]:
    return [e for e in everything() if claim.id in e.claims and _counts(claim, schedule, e.schedule)]


def about(theorem: sources.Theorem) -> str | None:
    """The schedule that a theorem's folder or name starts with, or the paper's. Those of Model/ fit any."""
    if theorem.file.startswith("Model/"):
        return None
    named = (r.id for r in OURS if theorem.name.startswith(r.id) or theorem.file.lower().startswith(r.id))
    return next(named, "paper")


def in_coq(claim: Claim, schedule: str | None = None) -> list[sources.Theorem]:
    """The theorems that name the claim."""
    return [t for t in theorems() if claim.id in t.claims and _counts(claim, schedule, about(t) or schedule)]


def outside_coq(result: PaperResult) -> list[Claim]:
    """The conclusions and good events of a result that no theorem states."""
    asserted = (claim for claim in result.claims if claim.kind in (Kind.CONCLUSION, Kind.EVENT))
    return [claim for claim in asserted if not in_coq(claim, result.schedule)]


def in_a_run(claim: Claim) -> str:
    """What `lsvee run` does with the claim."""
    if not claim.schedules and claim.id in CLAIMS:
        return "not checked"
    where = f"under {', '.join(claim.schedules) or 'its algorithm'}"
    if claim.kind is Kind.EVENT:
        return f"{where}: checked for whether it happened, not for its probability"
    return f"checked {where}"
