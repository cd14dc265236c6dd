"""The results file: one JSON line for each run, appended as it ends, and put in order at the finish.

Every line carries two digests, of the arguments and of the problem and code behind them. Nothing is
written or cut until the whole file has proved to be this experiment's.
"""

from __future__ import annotations

import codecs
import importlib.metadata
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pydantic import TypeAdapter

from lsvee_checked.errors import UsageError
from lsvee_checked.experiments.fingerprint import fingerprint
from lsvee_checked.experiments.jobs import Setting
from lsvee_checked.experiments.records import FORMAT, Record
from lsvee_checked.files import MAX_FILE_BYTES, check_outputs, replacing

_RECORD = TypeAdapter(Record)
_OPENING = f'{{"format": {FORMAT}, "arguments": "'.encode()
_STAMP = ("arguments", "contents", "release")


def _stamp(settings: Sequence[Setting], runs: int) -> dict[str, object]:
    arguments = [
        (task.arguments, options.arguments(), options.contracts, redrawn)
        for task, options, redrawn in settings
    ]
    # A named task counts by its model alone, so that the digest does not move with our private code.
    contents = [(task.model if task.arguments else task, options.replace) for task, options, _ in settings]
    return {
        "format": FORMAT,
        "arguments": fingerprint((runs, arguments)),
        "contents": fingerprint(contents),
        "release": importlib.metadata.version("lsvee-checked"),
    }


def _refusal(path: Path, reason: str) -> UsageError:
    return UsageError(f"{str(path)!r} {reason}. It was left as it is")


def _lines(file: BinaryIO, opening: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each line's number, its bytes, and its text without what editors and crashes add.

    A half-written last line is left out: it starts as `opening` does, and has no end.
    """
    for number, line in enumerate(iter(lambda: file.readline(MAX_FILE_BYTES), b""), 1):
        text = line.removeprefix(codecs.BOM_UTF8).strip(b" \r\n\0")
        if line.endswith(b"\n") or not opening.startswith(text[: len(opening)]) or _is_json(text):
            yield number, line, text


def _is_json(text: bytes) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _parse(path: Path, number: int, text: bytes) -> tuple[dict[str, object], Record]:
    """A line's stamp and its run."""
    try:
        row = json.loads(text)
        if (version := row["format"]) == FORMAT:
            return {key: row[key] for key in _STAMP}, _RECORD.validate_python(row)
        newer = version > FORMAT
    except (ValueError, KeyError, TypeError, RecursionError):
        newer = False
    if newer:
        raise _refusal(path, f"has format {version}, which is newer than this release's {FORMAT}")
    raise _refusal(path, f"is damaged or is not a results file: line {number} is not a run")


def load_results(name: str | os.PathLike[str]) -> tuple[Record, ...]:
    """The runs in a results file, in order, whatever arguments and release wrote it."""
    path = Path(name)
    try:
        with path.open("rb") as file:
            lines = _lines(file, _OPENING)
            records = [_parse(path, number, text)[1] for number, _, text in lines if text]
    except OSError as error:
        raise UsageError(f"cannot read {str(path)!r}: {error.strerror}") from None
    return tuple(sorted(records, key=lambda record: record.run))


class Journal:
    """`records` are those that the file held when it was opened."""

    def __init__(self, path: Path, file: BinaryIO, stamp: dict[str, object], total: int) -> None:
        self._path, self._file, self._stamp, self._total = path, file, stamp, total
        self.records: dict[int, Record] = {}
        file.seek(0)
        whole, release = 0, stamp["release"]
        ended = True
        for number, line, text in _lines(file, json.dumps(stamp).encode()[:-1]):
            if text:
                theirs, record = _parse(path, number, text)
                self._admit(theirs, record, number)
                self.records[record.run], release = record, theirs["release"]
            whole, ended = whole + len(line), line.endswith(b"\n")
        if release != stamp["release"] and len(self.records) < total:  # its draws may differ from ours
            raise self._refusal(f"was begun by release {release!r} of lsvee-checked, and only that can go on")
        self._stamp = {**stamp, "release": release}
        file.truncate(whole)
        file.write(b"" if ended else b"\n")

    def _line(self, record: Record) -> bytes:
        return json.dumps({**self._stamp, **vars(record)}).encode() + b"\n"

    def _refusal(self, reason: str) -> UsageError:
        return UsageError(f"{_refusal(self._path, reason)}: name another file, or delete it")

    def _admit(self, stamp: dict[str, object], record: Record, number: int) -> None:
        if stamp["arguments"] != self._stamp["arguments"] or record.run not in range(self._total):
            example = f"line {number} is `{record.replay}`"
            raise self._refusal(f"holds runs from other arguments or another number of runs ({example})")
        if stamp["contents"] != self._stamp["contents"]:
            raise self._refusal("was written before the problem or your own code changed")

    def append(self, record: Record) -> None:
        with _writing(self._path):
            self._file.write(self._line(record))
            self._file.flush()

    def finish(self, records: Iterable[Record]) -> None:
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

    path, stamp = Path(name), _stamp(settings, runs)
    if path.suffix.lower() == ".csv":
        raise UsageError(f"a results file holds JSON Lines, so {str(path)!r} would mislead; end it in .jsonl")
    check_outputs(path)
    with _writing(path):
        file = path.open("a+b")
    try:
        with _writing(path):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            journal = Journal(path, file, stamp, len(settings) * runs)
        yield journal
    finally:
        with _writing(path):
            file.close()
