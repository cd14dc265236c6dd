"""From a `.pomdp` file and a horizon to a problem."""

from __future__ import annotations

import json
import os
import warnings
from dataclasses import replace

from lsvee_checked.environments.decoys import with_decoys
from lsvee_checked.environments.limits import MAX_TABLE, check_size
from lsvee_checked.environments.pomdp.beliefs import MAX_BELIEFS, unroll
from lsvee_checked.environments.pomdp.parser import parse
from lsvee_checked.errors import Notice, UsageError
from lsvee_checked.files import read_bytes, stem_of
from lsvee_checked.numerals import read_number, show
from lsvee_contracts.model import Problem

MAX_FILE_BYTES = 8 * 2**20
DECOYS = 15


def load_pomdp(path: str | os.PathLike[str], horizon: object, discount: object = None) -> Problem:
    """Unroll `horizon` steps over beliefs, with Q* and decoys for a class. `discount` replaces the file's."""
    data, file = read_bytes(path, MAX_FILE_BYTES), os.fspath(path)
    if horizon is None:
        raise UsageError(
            f"{file!r} has no horizon of its own; give one with --horizon, or horizon= in Python"
        )
    if (number := read_number(horizon, "horizon")).denominator != 1 or number < 1:
        raise UsageError(f"horizon must be a whole number, 1 or more, not {horizon}")
    check_size(H := int(number), 1, 1, 1)
    chosen = None if discount is None else read_number(discount, "discount")
    if chosen is not None and not 0 <= chosen <= 1:
        raise UsageError(f"discount must be between 0 and 1, not {discount}")
    try:
        pomdp = parse(data.decode(json.detect_encoding(data), errors="replace"))
        if chosen is not None:
            pomdp = replace(pomdp, discount=chosen)
        most = min(MAX_BELIEFS, MAX_TABLE // (len(pomdp.actions) * (DECOYS + 1)))
        problem = with_decoys(unroll(pomdp, stem_of(path), H, most), DECOYS)
    except UsageError as error:
        raise UsageError(f"{file!r}: {error}") from None
    seen = "its state" if pomdp.observed else "its belief, with no observation before the first action"
    costs = "A reward r is minus a cost. " if pomdp.costs else ""
    warnings.warn(
        f"the learner observes {seen}, for {H} steps with discount {show(pomdp.discount)}. {costs}"
        f"A value of 1 stands for {show(problem.units.scale)} in the file's units",
        Notice,
        stacklevel=3,
    )
    source = f"{file}:H={H}"
    return replace(problem, source=source if chosen is None else f"{source},discount={chosen}")
