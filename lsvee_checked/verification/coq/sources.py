"""Where the Coq files are, and which of their theorems state which claims. Nothing here needs Coq."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

LIBRARY = "Lsvee"
STATEMENTS = "Statements.v"
FOLDER = "proofs_notes/coq"

_IN_A_WHEEL = Path(__file__).parent / "library"
ROOT = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else Path(__file__).parents[3] / FOLDER

_DECLARATION = re.compile(
    r"""^(?: \(\*[ ] (?P<comment> (?:(?!\*\)).)*? ) \s* (?: claims: (?P<claims> [\w.\s]+ ) )? \*\) \n )?
    (?P<keyword> Definition|Theorem|Lemma|Corollary ) [ ] (?P<name> [\w']+ )
    (?P<closed> [ ]:[ ]Prop[ ]:= )?""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)


class Theorem(NamedTuple):
    """A statement of Statements.v, or a lemma elsewhere that names `claims`. `summary` is its comment."""

    name: str
    file: str
    summary: str
    claims: tuple[str, ...]


def files(root: Path = ROOT) -> list[str]:
    return sorted(path.relative_to(root).as_posix() for path in root.rglob("*.v"))


def theorems(root: Path = ROOT) -> list[Theorem]:
    """Those of Statements.v come first."""
    found = []
    for file in sorted(files(root), key=lambda file: file != STATEMENTS):
        for match in _DECLARATION.finditer((root / file).read_text(encoding="utf-8")):
            stated = file == STATEMENTS and match["closed"]
            if stated or (match["claims"] and match["keyword"] != "Definition"):
                summary = " ".join((match["comment"] or "").split())
                found.append(Theorem(match["name"], file, summary, tuple((match["claims"] or "").split())))
    return found
