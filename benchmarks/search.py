"""How many bugs `falsify` finds at its default effort, and whether it flags a correct rewrite.

A folder holds Python files, and a list.tsv with the columns kind (bug or rewrite), subroutine, file and
function. Without one, the variants are those of student_code.py. Each search ends at its first
counterexample, which is shrunk and replayed as usual.
"""

import argparse
import csv
import time
from collections import Counter
from pathlib import Path

import student_code

from lsvee_checked.errors import LsveeError
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.user_code import load_function
from lsvee_checked.verification.falsify.hunt import Hunt


def variants(folder):
    """The kind, the name and the options of each."""
    if folder is None:
        yield from (("bug", *entry) for entry in student_code.BUGS.items())
        yield from (("rewrite", *entry) for entry in student_code.REWRITES.items())
        return
    with (folder / "list.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            function = load_function(f"{folder / row['file']}:{row['function']}")
            yield row["kind"], row["function"], {"replace": {row["subroutine"]: function}}


def outcome(options):
    """One of "refuted", "doubted" and "passed", with the reason. Doubted is any other failure."""
    hunt, doubt = Hunt(Options.read(options), None, None, schedule=options.get("schedule")), None
    try:
        for item in hunt.items(hunt.subjects((), ()), first_only=True):
            if found := item.data.get("counterexample"):
                return (
                    "refuted",
                    f"{found['claim']} under {found['schedule']}, example {item.data['examples']}",
                )
            if not item.ok:
                doubt = doubt or f"{item.id}: {item.status}: {item.detail.splitlines()[0]}"
    except LsveeError as error:
        doubt = str(error)
    return ("doubted", doubt) if doubt else ("passed", "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--kind", choices=["bug", "rewrite"])
    parser.add_argument("--names", nargs="+", default=[""], help="only those that contain one of these")
    arguments = parser.parse_args()
    for seed in arguments.seeds:
        counts = {"bug": Counter(), "rewrite": Counter()}
        for kind, name, options in variants(arguments.folder):
            if arguments.kind in (None, kind) and any(word in name for word in arguments.names):
                start = time.process_time()
                word, reason = outcome({**options, "seed": seed})
                counts[kind][word] += 1
                print(f"{kind:8}{name:40}{time.process_time() - start:6.1f} s  {word:8}{reason}", flush=True)
        bugs, rewrites = counts.values()
        print(
            f"seed {seed}: {bugs['refuted']} of {bugs.total()} bugs refuted and {bugs['doubted']} doubted; "
            f"{rewrites.total() - rewrites['passed']} of {rewrites.total()} rewrites flagged",
            flush=True,
        )


if __name__ == "__main__":
    main()
