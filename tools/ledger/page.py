"""The ledger as Markdown."""

from __future__ import annotations

import re

import jinja2

from lsvee_checked.verification.ledger.entries import Entry, claim_entry, result_entry
from lsvee_checked.verification.ledger.evidence import LAYERS
from lsvee_checked.verification.ledger.results import RESULTS, every_claim
from lsvee_contracts.catalogue import CLAIMS

FILE = "proofs_notes/ledger.md"
REGENERATE = f"python -m {__package__}"


def _anchor(heading: str) -> str:
    return "#" + re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _text(formula: str) -> str:
    """V*, |x| and a_b are mathematics, not markup. Code spans stay as they are."""
    return re.sub(r"(`[^`]*`)|([*|<\[\]\\]|(?<!\w)_|_(?!\w))", lambda m: m[1] or f"\\{m[2]}", formula)


def _predicate_link(name: str) -> str:
    module, _, function = name.rpartition(".")
    folder = "contracts/" if module.startswith("lsvee_contracts") else ""
    return f"[`{function}`](../{folder}{module.replace('.', '/')}.py)"


def _edges(claims: list[Entry], schedule: str) -> list[tuple[str, str]]:
    """From premise to claim, among those that a run under `schedule` checks."""
    within = {id for id, claim in CLAIMS.items() if schedule in claim.schedules}
    return [(p, c["id"]) for c in claims for p in c["premises"] if {p, c["id"]} <= within]


def render() -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(str(__package__), "."),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        text=_text,
        predicate=_predicate_link,
        theorem=lambda theorem: f"[`{theorem['name']}`](../{theorem['file']})",
        claim=lambda id: f"[`{id}`]({_anchor(id)})",
        result=lambda id: f"[{RESULTS[id].title}]({_anchor(RESULTS[id].title)})",
        node=lambda id: f'{id.replace(".", "_")}_["{id}"]',
    )
    claims = [claim_entry(claim) for claim in every_claim().values()]
    return environment.get_template("ledger.md.jinja").render(
        regenerate=REGENERATE,
        kinds={command: kind for command, (kind, _) in LAYERS.items()},
        results=[result_entry(result) for result in RESULTS.values()],
        claims={claim["id"]: claim for claim in claims},
        graphs={
            "paper": _edges(claims, "paper"),
            "tight and adaptive": _edges(claims, "adaptive"),
            "betting": _edges(claims, "betting"),
        },
    )
