"""The ledger's entries as plain data. The page, `lsvee explain` and its JSON all show these."""

from __future__ import annotations

import difflib
import inspect
import reprlib
from collections import ChainMap
from typing import Any, TypeAlias

from lsvee_checked.core.algorithm import Algorithm
from lsvee_checked.core.contract import contract_of
from lsvee_checked.errors import UsageError
from lsvee_checked.learner import Subroutine
from lsvee_checked.runs.algorithms import ALGORITHMS
from lsvee_checked.settings import Settings
from lsvee_checked.verification.coq.sources import FOLDER, Theorem
from lsvee_checked.verification.ledger import evidence
from lsvee_checked.verification.ledger.evidence import Evidence
from lsvee_checked.verification.ledger.results import OURS, RESULTS, PaperResult, every_claim
from lsvee_contracts.claims.registry import Claim

Entry: TypeAlias = dict[str, Any]


def _evidence_entry(found: Evidence) -> Entry:
    return {"id": found.id, "command": found.command, "kind": found.kind, "scope": found.scope}


def _theorem_entry(theorem: Theorem) -> Entry:
    return {
        "name": theorem.name,
        "file": f"{FOLDER}/{theorem.file}",
        "summary": theorem.summary,
        "schedule": evidence.about(theorem),
    }


def claim_entry(claim: Claim, schedule: str | None = None) -> Entry:
    """With a `schedule`, only the evidence that counts for it."""
    return {
        "id": claim.id,
        "source": claim.source,
        "kind": str(claim.kind),
        "statement": claim.statement,
        "premises": [id for id in dict.fromkeys(claim.premises + claim.earlier) if id != claim.id],
        "part_of": [result.id for result in RESULTS.values() if claim in result.claims],
        "predicate": f"{claim.predicate.__module__}.{claim.predicate.__name__}",
        "in_a_run": evidence.in_a_run(claim),
        "coq": [_theorem_entry(theorem) for theorem in evidence.in_coq(claim, schedule)],
        "evidence": [_evidence_entry(found) for found in evidence.for_claim(claim, schedule)],
    }


def result_entry(result: PaperResult) -> Entry:
    return {
        "id": result.id,
        "title": result.title,
        "ours": result in OURS,
        "statement": result.statement,
        "assumptions": result.assumptions,
        "uses": result.uses.split(),
        "coq": [_theorem_entry(theorem) for theorem in result.theorems],
        "outside_coq": [claim.id for claim in evidence.outside_coq(result)],
        "trusted": result.trusted,
        "notes": f"proofs_notes/{result.notes or (result.schedule or 'paper') + '.md'}",
        "claims": [claim_entry(claim, result.schedule) for claim in result.claims],
    }


def _contract_entry(subroutine: Subroutine) -> Entry:
    sections = contract_of(subroutine).sections()
    return {
        "subroutine": subroutine.__name__,
        "help": inspect.getdoc(subroutine),
        "sections": {heading: [claim_entry(claim) for claim in claims] for heading, claims in sections},
    }


def _plain(name: str) -> str:
    return "".join(name.casefold().split())


def explain(name: str | None = None, algorithm: Algorithm | None = None) -> Entry:
    """Give the `results`, `claims` and `items` that an id, or a title such as "Lemma 4", stands for.

    An item of a layer, such as an erratum, comes with the claims that it bears on. None gives every result.
    A subroutine's name gives its `contract`. With an `algorithm`, only its own names are looked up.
    """
    entry: Entry = {"results": [], "claims": [], "items": []}
    if algorithm:
        id, functions = name or algorithm.entry, algorithm.functions
        claims = {claim.id: claim for claim in algorithm.claims(Settings())}
    else:
        id, claims = _plain(name or ""), every_claim()
        functions = ChainMap(*(dict(ours.functions) for ours in ALGORITHMS.values()))
        chosen = (r for r in RESULTS.values() if name is None or id in (r.id, _plain(r.title)))
        entry["results"] = list(map(result_entry, chosen))
    if subroutine := functions.get(id.replace("-", "_")):
        return entry | {"contract": _contract_entry(subroutine)}
    if entry["results"]:
        return entry
    if id in claims:
        return entry | {"claims": [claim_entry(claims[id])]}
    if algorithm:
        known = ", ".join([*functions, *claims])
        raise UsageError(f"{algorithm.name} has no {reprlib.repr(id)}; it has {known}")
    if items := [found for found in evidence.everything() if _plain(found.id) == id]:
        named = dict.fromkeys(claim for found in items for claim in found.claims)
        return entry | {
            "claims": [claim_entry(claims[c]) for c in named],
            "items": list(map(_evidence_entry, items)),
        }
    ids = {*functions, *RESULTS, *claims, *(found.id for found in evidence.everything())}
    near = difflib.get_close_matches(id[:100], ids, n=5)
    hint = f"similar: {', '.join(near)}" if near else "`lsvee explain` lists the results"
    raise UsageError(f"the ledger has no entry {reprlib.repr(name)}; {hint}")
