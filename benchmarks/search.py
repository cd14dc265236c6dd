"""How many bugs `falsify` finds at its default effort, and whether it flags a correct rewrite.

python benchmarks/search.py [--seed S] [--rewrites] [WORD…]

With words, only the variants that have one of them in their name.
"""

import argparse
import time

from student_code import BUGS, REWRITES

from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.hunt import Hunt


def first_flag(variant, seed):
    """The first result that is not "none found", without shrinking."""
    hunt = Hunt(Options.read({**variant, "seed": seed}), None, None)
    for group in hunt.groups(hunt.subjects((), ())):
        search = hunt.search(group, first_only=True)
        search.run()
        if search.found:
            return f"{next(iter(search.found))} in {group.name}, example {search.examples} of {search.budget}"
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rewrites", action="store_true")
    arguments = parser.parse_args()
    variants = REWRITES if arguments.rewrites else BUGS
    names = [name for name in variants if any(word in name for word in arguments.words or [""])]
    flagged = 0
    for name in names:
        start = time.process_time()
        flag = first_flag(variants[name], arguments.seed)
        flagged += flag is not None
        print(f"{name:40} {time.process_time() - start:5.1f} s  {flag or 'NONE FOUND'}", flush=True)
    print(f"{flagged} of {len(names)} flagged")


if __name__ == "__main__":
    main()
