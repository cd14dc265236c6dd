"""`make proofs`."""

import sys
from itertools import chain

from lsvee_checked.errors import LsveeError
from lsvee_checked.verification.coq.replay import compiled
from tools.proofs import betting_tie, checkers_tie, library, lsvee_tie

if __name__ == "__main__":
    try:
        with compiled() as coq:
            ties = (part.check(coq) for part in (lsvee_tie, betting_tie, checkers_tie))
            for passed in chain(library.check(), *ties):
                print(passed, flush=True)
    except LsveeError as error:
        sys.exit(f"error: {error}")
