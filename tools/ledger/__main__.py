"""Rewrite proofs_notes/ledger.md."""

from lsvee_checked.files import replacing
from tools.ledger.page import FILE, render

if __name__ == "__main__":
    with replacing(FILE) as scratch:
        scratch.write_text(render(), encoding="utf-8", newline="\n")
