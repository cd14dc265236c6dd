"""Rewrites proofs_notes/ledger.md. Run it at the top of a checkout."""

import sys

from lsvee_checked.errors import LsveeError
from lsvee_checked.files import replacing
from lsvee_checked.verification.ledger.page import FILE, render

if __name__ == "__main__":
    try:
        with replacing(FILE) as scratch:
            scratch.write_text(render(), encoding="utf-8", newline="\n")
    except LsveeError as error:
        sys.exit(f"error: {error}; run this at the top of a checkout")
