"""`make proofs`."""

import sys

from lsvee_checked.errors import LsveeError
from lsvee_checked.verification.coq.proofs import check

if __name__ == "__main__":
    try:
        for passed in check():
            print(passed, flush=True)
    except LsveeError as error:
        sys.exit(f"error: {error}")
