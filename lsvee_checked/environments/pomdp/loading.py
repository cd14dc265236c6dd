"""From a `.pomdp` file and a horizon to a problem."""

from __future__ import annotations

import json
import os
import re
import warnings
from dataclasses import replace
from pathlib import Path

from lsvee_checked.environments.decoys import with_decoys
from lsvee_checked.environments.limits import MAX_TABLE, check_size
from lsvee_checked.environments.pomdp.beliefs import MAX_BELIEFS, unroll
from lsvee_checked.environments.pomdp.parser import parse
from lsvee_checked.errors import Notice, UsageError
from lsvee_checked.files import read_bytes
from lsvee_checked.numerals import read_number, show
from lsvee_contracts.model import Problem

MAX_FILE_BYTES = 8 * 2**20
DECOYS = 15

_NAME = re.compile(r"(?P<path>.*\.pomdp)(?::(?P<options>\w+=[^:/]*))?", re.IGNORECASE | re.DOTALL)


def split_pomdp(text: str) -> tuple[str, dict[str, str]] | None:
    """The path and the options of FILE.pomdp or FILE.pomdp:H=4, or None if `text` is neither."""
    if not (named := _NAME.fullmatch(text)):
        return None
    key, _, value = (named["options"] or "").partition("=")
    if key not in ("", "H") or "," in value:
        raise UsageError(f"{text!r}: a .pomdp file takes only its horizon, as in {named['path']}:H=4")
    return named["path"], {key: value} if key else {}


def load_pomdp(path: str | os.PathLike[str], horizon: object) -> Problem:
    """The first `horizon` steps, over beliefs, with Q* and decoys for a class."""
    data, file = read_bytes(path, MAX_FILE_BYTES), os.fspath(path)
    if horizon is None:
        raise UsageError(
            f"{file!r} has no horizon of its own; give one with --horizon, or horizon= in Python"
        )
    if (number := read_number(horizon, "horizon")).denominator != 1 or number < 1:
        raise UsageError(f"horizon must be a whole number, 1 or more, not {horizon}")
    check_size(H := int(number), 1, 1, 1)
    try:
        pomdp = parse(data.decode(json.detect_encoding(data), errors="replace"))
        most = min(MAX_BELIEFS, MAX_TABLE // (len(pomdp.actions) * (DECOYS + 1)))
        problem = with_decoys(
            unroll(pomdp, os.fsencode(Path(path).stem).decode(errors="replace"), H, most), DECOYS
        )
    except UsageError as error:
        raise UsageError(f"{file!r}: {error}") from None
    ignored = "" if pomdp.discount == 1 else f" (the file has {show(pomdp.discount)})"
    warnings.warn(
        f"the learner observes its belief, for {H} steps with no discount{ignored} and no observation before "
        f"the first action. {'A reward r is minus a cost. ' * pomdp.costs}"
        f"A value of 1 stands for {show(problem.units.scale)} in the file's units",
        Notice,
        stacklevel=3,
    )
    return replace(problem, source=f"{file}:H={H}")
