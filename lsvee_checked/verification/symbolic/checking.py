"""Choose the harnesses to run, and judge each verdict against what should have come out."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_seconds
from lsvee_checked.runs.options import Options
from lsvee_checked.verification.items import Item, select
from lsvee_checked.verification.symbolic.catalogue import CATALOGUE
from lsvee_checked.verification.symbolic.verdicts import Status, Tool, Verdict
from lsvee_checked.verification.symbolic.worker import LOADING_SECONDS, answers

SECONDS = 30


class Job(NamedTuple):
    """A twin is right to be refuted. `note` is the sizes of a harness, or the bug of a twin."""

    id: str
    harness: tuple[str | Path, str, dict[str, bool]]
    """A module or a file, a function in it, and keywords for that."""
    twin: bool
    claims: tuple[str, ...] = ()
    note: str = ""


def _built_in() -> Iterator[Job]:
    for id, claims, scope, bug in CATALOGUE:
        module, _, name = f"{__package__}.harnesses.{id}".rpartition(".")
        yield Job(id, (module, name, {}), False, claims, scope)
        yield Job(f"{id}.twin", (module, name, {"bug": True}), True, claims, bug)


def _in_file(file: Path) -> list[Job]:
    if not os.path.isfile(file):  # noqa: PTH113 - Path.is_file raises on a name that is too long
        raise UsageError(f"there is no file {str(file)!r}")
    (names,) = answers("analysis:names_of_harnesses", [(file,)], LOADING_SECONDS)
    if isinstance(names, Verdict):
        why = f"it runs for more than {LOADING_SECONDS} s" if names.out_of_budget else names.detail
        raise UsageError(f"cannot load {str(file)!r}: {why}")
    if not names:
        raise UsageError(f"{str(file)!r} has no harness: no function in it has `post:` in its docstring")
    return [Job(name, (file, name, {}), name.endswith("_twin")) for name in names]


def plan(ids: Sequence[str], file: str | os.PathLike[str] | None) -> list[Job]:
    return select(ids, _built_in() if file is None else _in_file(Path(file)))


def _item(job: Job, verdict: Verdict) -> Item:
    expected = Status.REFUTED if job.twin else Status.CONFIRMED
    ok = verdict.status is expected
    if not ok:
        surprise = "a twin must be refuted" if verdict.status is Status.CONFIRMED else ""
        detail = ": ".join(filter(None, [verdict.call, verdict.detail, surprise]))
    elif job.twin:
        detail = job.note or f"{verdict.call}: {verdict.detail}"
    else:
        detail = job.note
    data = {
        "twin": job.twin,
        "tool": verdict.tool,
        "paths": verdict.paths,
        "counterexample": verdict.call,
        "replayed": verdict.status is Status.REFUTED,
        "replay": verdict.detail if verdict.call else None,
    }
    return Item(job.id, ok, verdict.status.value, detail, job.claims, data, verdict.out_of_budget)


def run_jobs(jobs: Sequence[Job], seconds: float) -> Iterator[Item]:
    def by(tool: Tool, some: Sequence[Job]) -> Iterator[Verdict]:
        return answers("analysis:answer", [(*job.harness, seconds, tool) for job in some], seconds)

    for job, verdict in zip(jobs, by("crosshair", jobs), strict=True):
        if verdict.out_of_budget:
            (second,) = by("z3", [job])
            verdict = second if second.status in (Status.CONFIRMED, Status.REFUTED) else verdict
        yield _item(job, verdict)


def check(
    *ids: str,
    file: str | os.PathLike[str] | None = None,
    conjectures: Iterable[Callable[..., Any]] = (),
    replace: Mapping[str, Callable[..., Any]] | None = None,
    theorems_only: bool = False,
    waive: Iterable[str] = (),
    seconds: float = SECONDS,
    save_to: str | os.PathLike[str] | None = None,
) -> list[Item]:
    """Run the built-in harnesses and their twins, or those of `file`, each with `seconds` of CPU time.

    With `conjectures` or `replace`, explore those functions instead. Their counterexamples are written to
    the folder `save_to`, if given.
    """
    seconds = read_seconds(seconds)
    if not (statements := list(conjectures)) and not replace:
        if theorems_only or waive:
            raise UsageError("--theorems-only and --waive are about a replacement, and there is none")
        return list(run_jobs(plan(ids, file), seconds))
    if file is not None:
        raise UsageError("--file runs harnesses, so it does not go with --conjecture or --replace")
    from lsvee_checked.verification.symbolic.calls.checking import check_calls

    options = Options.read({"replace": replace or {}, "theorems_only": theorems_only, "waive": waive})
    return check_calls(ids, statements, options, seconds, save_to)
