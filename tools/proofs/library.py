"""What `make proofs` checks. Coq itself exits 0 on an admitted proof, so building is not enough."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from lsvee_checked.verification.coq import sources
from lsvee_checked.verification.coq.programs import Rejected, call, check_version
from lsvee_checked.verification.coq.sources import LIBRARY, STATEMENTS, Theorem
from lsvee_checked.verification.ledger.results import every_claim

AXIOMS = (
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "Classical_Prop.classic",
    "FunctionalExtensionality.functional_extensionality_dep",
)
"""The four behind the standard library's real numbers."""

_SWITCHES = ("type-in-type", "unsafe (co)fixpoints", "positivity is assumed")


def check(root: Path = sources.ROOT) -> Iterator[str]:
    """Say each check as it passes. The first that fails raises `Rejected`."""
    theorems, modules = sources.theorems(root), [_module(file) for file in sources.files(root)]
    for theorem in theorems:
        if unknown := [claim for claim in theorem.claims if claim not in every_claim()]:
            raise Rejected(f"{theorem.file}: {theorem.name} names {unknown[0]}, which is not a claim")
    check_version()
    call("make", "-s", f"-j{os.cpu_count() or 1}", folder=root)
    yield f"coqc built {len(modules)} files"

    stated = _statements(root)
    used = _axioms(stated, [t for t in theorems if t.file != STATEMENTS], modules, root)
    if unlisted := [axiom for axiom in used if axiom not in AXIOMS]:
        raise Rejected(f"admitted, or an axiom that is not listed: {', '.join(unlisted)}")
    if unlisted := [name for name in stated if name not in {theorem.name for theorem in theorems}]:
        raise Rejected(f"the ledger would miss {unlisted[0]}: write it as `Definition NAME : Prop :=`")
    yield f"every statement has its proof: {', '.join(stated)}"
    yield f"they, and the lemmas that state claims, use: {', '.join(used) or 'no axiom'}"

    report = call("coqchk", "-silent", "-o", "-Q", ".", LIBRARY, *modules, folder=root)
    if ours := re.findall(rf"^\s+({LIBRARY}\.\S+)$", report, re.MULTILINE):
        raise Rejected(f"admitted, assumed or exempt from a check of the kernel: {', '.join(ours)}")
    if not all(f"{switch}: <none>" in report for switch in _SWITCHES):
        raise Rejected(f"a check of the kernel is switched off:\n{report}")
    yield "coqchk accepted every file, and nothing in any of them is admitted"


def _print(script: str, root: Path) -> str:
    with TemporaryDirectory() as scratch:
        Path(scratch, "Script.v").write_text(script, encoding="utf-8")
        return call("coqc", "-q", "-noglob", "-Q", root, LIBRARY, "Script.v", folder=Path(scratch))


def _module(file: str) -> str:
    return ".".join([LIBRARY, *file.removesuffix(".v").split("/")])


def _statements(root: Path) -> list[str]:
    """Ask Coq for everything in Statements.v that is a proposition with no parameter."""
    module = _module(STATEMENTS)
    script = (
        f'Require Import {module}. Remove Search Blacklist "Private_". SearchPattern Prop inside {module}.'
    )
    return sorted(re.findall(r"^(?:Statements\.)?(\S+): Prop$", _print(script, root), re.MULTILINE))


def _axioms(stated: list[str], lemmas: list[Theorem], modules: list[str], root: Path) -> list[str]:
    """List what the proofs rest on. Each must have the type that is stated, with no further hypothesis."""
    proofs = [f"(@{name}_proved : {_module(STATEMENTS)}.{name})" for name in stated]
    proofs += [f"@{_module(lemma.file)}.{lemma.name}" for lemma in lemmas]
    script = (
        f"Module Proofs. Require Import {' '.join(modules)}.\n"
        f"Definition all := ({', '.join(['tt', *proofs])}). End Proofs.\n"
        "Print Assumptions Proofs.all.\n"
    )
    printed = _print(script, root)
    if "Closed under the global context" in printed:
        return []
    return sorted(re.findall(r"^\S+", printed[printed.index("Axioms:") :], re.MULTILINE)[1:])
