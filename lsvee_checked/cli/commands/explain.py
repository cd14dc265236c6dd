from __future__ import annotations

from itertools import groupby
from typing import Annotated, Any

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import FORMAT, print_json
from lsvee_checked.core.algorithm import Algorithm
from lsvee_checked.reports.terminal import say, say_facts, say_table
from lsvee_checked.runs.algorithms import ALGORITHMS
from lsvee_checked.runs.options import Options


def _say_result(result: dict[str, Any]) -> None:
    say(f"{result['id']}: {result['title']}" + (" (ours, not the paper's)" if result["ours"] else ""), "bold")
    say(result["statement"])
    outside = ", ".join(result["outside_coq"]) if result["coq"] else ""
    say_facts(
        [
            ("assumptions", result["assumptions"]),
            ("uses", ", ".join(result["uses"]) or "no other result"),
            ("kernel-checked", ", ".join(f"{t['name']} in {t['file']}" for t in result["coq"]) or "no"),
            *([("not stated in Coq", outside)] if outside else []),
            ("not machine-checked", result["trusted"]),
            ("notes", result["notes"]),
        ]
    )
    say()


def _say_symbols(contract: dict[str, Any], algorithm: Algorithm | None) -> None:
    from lsvee_checked.reports.html.symbols import meanings

    owner = algorithm or next(a for a in ALGORITHMS.values() if contract["subroutine"] in a.functions)
    if used := meanings(contract["help"], owner.symbols):
        say("\nSymbols:")
        say_facts([(f"    {name}", meaning) for name, meaning in used.items()])


def _say_claim(claim: dict[str, Any]) -> None:
    say(f"{claim['id']}: {claim['source']} ({claim['kind']})", "bold")
    say(claim["statement"])
    say_facts(
        [
            ("part of", ", ".join(claim["part_of"])),
            ("premises", ", ".join(claim["premises"]) or "no other claim"),
            ("predicate", claim["predicate"]),
            ("in a run", claim["in_a_run"]),
        ]
    )
    say("kernel-checked, by make proofs:" if claim["coq"] else "no Coq theorem states this claim")
    for theorem in claim["coq"]:
        scope = f", for {theorem['schedule']}" if theorem["schedule"] else ""
        say(f"  {theorem['name']} in {theorem['file']}{scope}: {theorem['summary']}")
    _say_evidence(claim["evidence"])


def _say_evidence(evidence: list[dict[str, Any]]) -> None:
    for (kind, layer), items in groupby(evidence, lambda item: (item["kind"], item["command"])):
        say(f"{kind}, by lsvee {layer}:")
        for item in items:
            say(f"  {item['id']}: {item['scope']}")
    say()


def command(
    id: Annotated[
        str | None,
        typer.Argument(
            metavar="[ID]",
            help='A subroutine (td_elim), a result (thm3, "Lemma 4"), a claim (thm3.bias) or an item.',
        ),
    ] = None,
    algorithm: options.AlgorithmName = None,
    as_json: options.Json = False,
) -> None:
    """Print one entry of the ledger: its statement, assumptions and evidence. No ID lists the results."""
    from lsvee_checked.verification.ledger.entries import explain

    chosen = Options.read({"algorithm": algorithm}).algorithm if algorithm else None
    entry = explain(id, chosen)
    if as_json:
        print_json({"format": FORMAT, **entry})
    elif "contract" in entry:
        for result in entry["results"]:
            _say_result(result)
        for line in entry["contract"]["help"].splitlines():
            say(line)
        _say_symbols(entry["contract"], chosen)
        say("\n`lsvee explain ID` gives a claim's premises, predicate and evidence.")
    elif id is None:
        rows = [[r["id"], r["title"], " ".join(c["id"] for c in r["claims"])] for r in entry["results"]]
        say_table(["id", "result", "claims"], rows, left=3)
    else:
        if entry["items"]:
            _say_evidence(entry["items"])
        for result in entry["results"]:
            _say_result(result)
        for claim in entry["claims"] + [claim for result in entry["results"] for claim in result["claims"]]:
            _say_claim(claim)
        say("These checks were listed, not run. To run one, give its id to its command.")
