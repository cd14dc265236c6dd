"""The results file: one JSON line for each run, appended as it ends, and put in order at the finish.

Every line carries two digests, of the arguments and of the problem and code behind them. Nothing is
written or cut until the whole file has proved to be this experiment's.
"""

from __future__ import annotations

import codecs
import fcntl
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
from lsvee_checked.files import MAX_FILE_BYTES, replacing

_RECORD = TypeAdapter(Record)


def _stamp(settings: Sequence[Setting], runs: int) -> dict[str, object]:
    arguments = [
        (task.arguments, options.arguments(), options.contracts, redrawn)
        for task, options, redrawn in settings
    ]
    contents = [(task, options.replace) for task, options, _ in settings]
    return {
        "format": FORMAT,
        "arguments": fingerprint((runs, arguments)),
        "contents": fingerprint((importlib.metadata.version("lsvee-checked"), contents)),
    }


class Journal:
    """`records` are those that the file held when it was opened."""

    def __init__(self, path: Path, file: BinaryIO, stamp: dict[str, object], total: int) -> None:
        self._path, self._file, self._stamp, self._total = path, file, stamp, total
        self.records: dict[int, Record] = {}
        file.seek(0)
        whole = 0
        for number, line in enumerate(iter(lambda: file.readline(MAX_FILE_BYTES), b""), 1):
            text = line.removeprefix(codecs.BOM_UTF8).strip(b" \r\n\0")
            if not line.endswith(b"\n") and self._may_be_torn(text):
                break
            if text:
                record = self._read(text, number)
                self.records[record.run] = record
            whole += len(line)
        file.truncate(whole)

    def _line(self, record: Record) -> bytes:
        return json.dumps({**self._stamp, **vars(record)}).encode() + b"\n"

    def _may_be_torn(self, text: bytes) -> bool:
        """Whether a last line with no end is the start of one of ours."""
        opening = json.dumps(self._stamp).encode()[:-1]
        return opening.startswith(text[: len(opening)])

    def _refusal(self, reason: str) -> UsageError:
        return UsageError(
            f"{str(self._path)!r} {reason}. It was left as it is: name another file, or delete it"
        )

    def _read(self, text: bytes, number: int) -> Record:
        try:
            row = json.loads(text)
            stamp = {key: row[key] for key in self._stamp if row["format"] == FORMAT}
            record = _RECORD.validate_python(row) if stamp else None
            newer = row["format"] > FORMAT
        except (ValueError, KeyError, TypeError, RecursionError):
            record, newer = None, False
        if newer:
            raise self._refusal(f"has format {row['format']}, which is newer than this release's {FORMAT}")
        if record is None:
            raise self._refusal(f"is damaged or is not a results file: line {number} is not a run")
        if stamp["arguments"] != self._stamp["arguments"] or record.run not in range(self._total):
            example = f"line {number} is `{record.replay}`"
            raise self._refusal(f"holds runs from other arguments or another number of runs ({example})")
        if stamp != self._stamp:
            raise self._refusal("was written before the problem, your own code or lsvee-checked changed")
        return record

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
    path, stamp = Path(name), _stamp(settings, runs)
    if path.suffix.lower() == ".csv":
        raise UsageError(f"a results file holds JSON Lines, so {str(path)!r} would mislead; end it in .jsonl")
    with _writing(path):
        if path.exists() and not path.is_file():
            raise UsageError(f"cannot write {str(path)!r}: it is not a regular file")
        file = path.open("a+b")
    try:
        with _writing(path):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            journal = Journal(path, file, stamp, len(settings) * runs)
        yield journal
    finally:
        with _writing(path):
            file.close()
