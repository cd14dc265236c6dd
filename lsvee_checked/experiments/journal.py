"""The results file: one JSON line for each run, appended as it ends, and put in order at the finish.

Every line carries two digests: of all the arguments, and of the problem and code behind that run.
(In format 1 the second is of every problem of the sweep.) Nothing is written or cut until the
whole file has proved to be this experiment's.
"""

from __future__ import annotations

import codecs
import importlib.metadata
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import BinaryIO

from pydantic import TypeAdapter, ValidationError

from lsvee_checked.errors import UsageError
from lsvee_checked.experiments.fingerprint import fingerprint
from lsvee_checked.experiments.jobs import Setting
from lsvee_checked.experiments.records import FORMAT, FORMATS, Record
from lsvee_checked.files import MAX_FILE_BYTES, check_outputs, replacing

_RECORD = TypeAdapter(Record)
_STAMP = ("format", "arguments", "contents", "release", "runs")


def _arguments(settings: Sequence[Setting], runs: int | None = None) -> str:
    """From format 3 on, the number of runs stands beside the digest, so that more can be added."""
    each = [(s.arguments, s.options.arguments(), s.options.contracts, s.redrawn) for s in settings]
    return fingerprint((runs, each))


def _own_code(settings: Sequence[Setting]) -> list[str]:
    """Digest the user's code and what it holds, if there is any. Settings share all but their algorithms."""
    setting = settings[0]
    algorithms = {(s.options.schedule, s.options.own_reference): s.options for s in settings}
    task, options = setting.task(), setting.options
    # A built-in or a file counts by its model alone, so that the digest does not move with our code.
    named = task.arguments and ".py:" not in task.arguments[0]
    own: list[object] = [
        None if named else task,
        setting.recipe.function,
        options.replace,
        options.conjectures,
    ]
    own += [each.own_algorithm for each in algorithms.values()]
    return [fingerprint(own)] if any(own) else []


def _refusal(path: Path, reason: str) -> UsageError:
    return UsageError(f"{str(path)!r} {reason}. It was left as it is")


def _lines(file: BinaryIO, arguments: str = "") -> Iterator[tuple[int, bytes, bytes]]:
    """Each line's number, its bytes, and its text without what editors and crashes add.

    A half-written last line is left out: it starts as a line with these `arguments` does, and has no end.
    """
    openings = [f'{{"format": {version}, "arguments": "{arguments}'.encode() for version in FORMATS]
    chunks = iter(lambda: file.readline(MAX_FILE_BYTES), b"")
    for number, line in enumerate((line for chunk in chunks for line in chunk.splitlines(True)), 1):
        text = line.removeprefix(codecs.BOM_UTF8).strip(b" \r\n\0")
        ours = any(opening.startswith(text[: len(opening)]) for opening in openings)
        if line.endswith((b"\n", b"\r")) or not ours or _is_json(text):
            yield number, line, text


def _is_json(text: bytes) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _parse(path: Path, number: int, text: bytes) -> tuple[dict[str, object], Record]:
    """A line's stamp and its run."""
    why = ""
    try:
        row = json.loads(text)
        if (version := row["format"]) in FORMATS:
            return {key: row[key] for key in _STAMP[: 4 + (version > 2)]}, _RECORD.validate_python(row)
        newer = version > FORMAT
    except ValidationError as error:
        newer, why = False, " ({loc[0]}: {msg})".format_map(error.errors()[0])
    except (ValueError, KeyError, TypeError, RecursionError):
        newer = False
    if newer:
        raise _refusal(path, f"has format {version}, which is newer than this release's {FORMAT}")
    raise _refusal(path, f"is damaged or is not a results file: line {number} is not a run{why}")


def load_results(name: str | os.PathLike[str]) -> tuple[Record, ...]:
    """The runs in a results file, in order, whatever arguments and release wrote it."""
    path = Path(name)
    try:
        with path.open("rb") as file:
            lines = _lines(file)
            records = [_parse(path, number, text)[1] for number, _, text in lines if text]
    except OSError as error:
        raise UsageError(f"cannot read {str(path)!r}: {error.strerror}") from None
    return tuple(sorted(records, key=lambda record: record.run))


class Journal:
    """`records` are those that the file held when it was opened."""

    def __init__(self, path: Path, file: BinaryIO, settings: Sequence[Setting], runs: int) -> None:
        self._path, self._file, self._runs, self._total = path, file, runs, len(settings) * runs
        self._arguments, self._with_runs = _arguments(settings), _arguments(settings, runs)
        code = _own_code(settings)  # now, before a run or an edit can change it

        @cache
        def contents(*which: int) -> str:
            return fingerprint([(settings[i].task().model, {}, *code) for i in which])

        self._contents, self._every = contents, range(len(settings))
        self._release = importlib.metadata.version("lsvee-checked")
        self.records: dict[int, Record] = {}
        file.seek(0)
        whole, ended, release, formats = 0, True, self._release, set()
        for number, line, text in _lines(file, self._arguments):
            if text:
                stamp, record = _parse(path, number, text)
                record = self._admit(stamp, record, number)
                self.records[record.run], release = record, str(stamp["release"])
                formats.add(stamp["format"])
            whole, ended = whole + len(line), line.endswith(b"\n")
        self._ours = formats <= {FORMAT}
        if len(self.records) < self._total and (release != self._release or not self._ours):  # other draws
            raise self._refusal(f"was begun by release {release!r} of lsvee-checked, and only that can go on")
        self._release = release
        file.truncate(whole)
        file.write(b"" if ended else b"\n")

    def _line(self, record: Record) -> bytes:
        stamp = FORMAT, self._arguments, self._contents(record.run // self._runs), self._release, self._runs
        return json.dumps({**dict(zip(_STAMP, stamp, strict=True)), **vars(record)}).encode() + b"\n"

    def _refusal(self, reason: str) -> UsageError:
        return UsageError(f"{_refusal(self._path, reason)}: name another file, or delete it")

    def _admit(self, stamp: dict[str, object], record: Record, number: int) -> Record:
        """Number the run as this experiment does, which may have more runs of each setting."""
        runs = stamp.get("runs", self._runs)
        setting, i = divmod(record.run, runs) if type(runs) is int and 0 < runs <= self._runs else (-1, 0)
        ours = self._arguments if "runs" in stamp else self._with_runs
        if stamp["arguments"] != ours or setting not in self._every:
            example = f"line {number} is `{record.replay}`"
            raise self._refusal(f"holds runs from other arguments, or more runs than you ask for ({example})")
        which = self._every if stamp["format"] == 1 else [setting]
        if stamp["contents"] != self._contents(*which):
            older = ", or by a release that compared code in another way (`load_results` still reads it)"
            also = "" if stamp["format"] == FORMAT else older
            raise self._refusal(f"was written before the problem or your own code changed{also}")
        return replace(record, run=setting * self._runs + i)

    def append(self, record: Record) -> None:
        with _writing(self._path):
            self._file.write(self._line(record))
            self._file.flush()

    def finish(self, records: Iterable[Record]) -> None:
        """Put the lines in order. A file of an earlier format stays as it is."""
        if self._ours:
            with replacing(self._path) as scratch, scratch.open("wb") as file:
                file.writelines(map(self._line, records))


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except BlockingIOError:
        raise UsageError(f"{str(path)!r} is being written by another audit or sweep") from None
    except OSError as error:
        raise UsageError(f"cannot write {str(path)!r}: {error.strerror}") from None


@contextmanager
def open_journal(name: str | os.PathLike[str], settings: Sequence[Setting], runs: int) -> Iterator[Journal]:
    import fcntl  # POSIX only, and needed only to write

    path = Path(name)
    if path.suffix.lower() == ".csv":
        raise UsageError(f"a results file holds JSON Lines, so {str(path)!r} would mislead; end it in .jsonl")
    check_outputs(path)
    with _writing(path):
        file = path.open("a+b")
    try:
        with _writing(path):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            journal = Journal(path, file, settings, runs)
        yield journal
    finally:
        with _writing(path):
            file.close()
