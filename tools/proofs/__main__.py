"""`make proofs`."""

import sys
from itertools import chain

from lsvee_checked.errors import LsveeError
from tools.proofs import betting_tie, library, tie

if __name__ == "__main__":
    try:
        for passed in chain(library.check(), tie.check(), betting_tie.check()):
            print(passed, flush=True)
    except LsveeError as error:
        sys.exit(f"error: {error}")
