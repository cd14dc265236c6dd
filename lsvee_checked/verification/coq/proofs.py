"""What `make proofs` checks. Coq itself exits 0 on an admitted proof, so building is not enough."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from lsvee_checked.verification.coq import sources
from lsvee_checked.verification.coq.sources import LIBRARY, STATEMENTS, Theorem
from lsvee_checked.verification.coq.tools import Rejected, call, evaluate
from lsvee_contracts.catalogue import CLAIMS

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
    theorems, modules = sources.theorems(root), [sources.module(file) for file in sources.files(root)]
    for theorem in theorems:
        if unknown := [claim for claim in theorem.claims if claim not in CLAIMS]:
            raise Rejected(f"{theorem.file}: {theorem.name} names {unknown[0]}, which is not a claim")
    call("make", "-s", f"-j{os.cpu_count() or 1}", folder=root)
    yield f"coqc built {len(modules)} files"

    used = _axioms(theorems, modules, root)
    if unlisted := [axiom for axiom in used if axiom not in AXIOMS]:
        raise Rejected(f"admitted, or an axiom that is not listed: {', '.join(unlisted)}")
    stated = [theorem.name for theorem in theorems if theorem.file == STATEMENTS]
    yield f"every statement has its proof: {', '.join(stated)}"
    yield f"they, and the lemmas that state claims, use: {', '.join(used) or 'no axiom'}"

    report = call("coqchk", "-silent", "-o", "-Q", ".", LIBRARY, *modules, folder=root)
    if ours := re.findall(rf"^\s+({LIBRARY}\.\S+)$", report, re.MULTILINE):
        raise Rejected(f"admitted, assumed or exempt from a check of the kernel: {', '.join(ours)}")
    if not all(f"{switch}: <none>" in report for switch in _SWITCHES):
        raise Rejected(f"a check of the kernel is switched off:\n{report}")
    yield "coqchk accepted every file, and nothing in any of them is admitted"


def _axioms(theorems: list[Theorem], modules: list[str], root: Path) -> list[str]:
    """What the proofs rest on. Each proof must have the type that is stated, with no further hypothesis."""
    names = [(t, f"{sources.module(t.file)}.{t.name}") for t in theorems]
    proofs = [f"(@{t.name}_proved : {name})" if t.file == STATEMENTS else f"@{name}" for t, name in names]
    script = (
        f"Module Proofs. Require Import {' '.join(modules)}.\n"
        f"Definition all := ({', '.join(['tt', *proofs])}). End Proofs.\n"
        "Print Assumptions Proofs.all.\n"
    )
    with TemporaryDirectory() as scratch:
        printed = evaluate(script, root, Path(scratch))
    if "Closed under the global context" in printed:
        return []
    return sorted(re.findall(r"^\S+", printed[printed.index("Axioms:") :], re.MULTILINE)[1:])
