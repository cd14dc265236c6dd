"""Both sides of one constant: the paper's, or a number in a user's conjecture."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from lsvee_checked.errors import UsageError
from lsvee_checked.learner import Subroutine
from lsvee_checked.numerals import read_whole
from lsvee_checked.runs.options import Numeric, Options
from lsvee_checked.verification.falsify.catalogue import CATALOGUE
from lsvee_checked.verification.falsify.describe import replay_command
from lsvee_checked.verification.falsify.numbers import number_in, own_function, with_numbers
from lsvee_checked.verification.falsify.storage import check_folder, save
from lsvee_checked.verification.sharpen.broken import BreakingSearch, BrokenValue, Target
from lsvee_checked.verification.sharpen.proved import Prover, confirm, moved
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Kind
from lsvee_contracts.exact import Q

FORMAT = 1
EXAMPLES = 300
_DOWN = Q(1, 2), Q(1, 8), Q(1, 64), Q(1, 4096)


@dataclass(frozen=True)
class Bracket:
    """What is known of a constant whose value is written as `printed`.

    At `proved` every step is proved for all sizes, with the numbers of the proof that have `moved`; just
    below it the steps `limited_by` fail. At `broken` a case that `tool` found breaks `claim`, and
    `counterexample` is its file. At `none_found` a search found nothing, which proves nothing.
    """

    constant: str
    printed: Q
    proved: Q | None = None
    limited_by: tuple[str, ...] = ()
    moved: Mapping[str, Q] = field(default_factory=dict)
    broken: Q | None = None
    none_found: Q | None = None
    claim: str | None = None
    tool: str | None = None
    detail: str | None = None
    counterexample: str | None = None
    replay: str | None = None
    ok: bool = True
    """False if a case breaks the value as it is written. The bracket is true or false as this is."""

    def __bool__(self) -> bool:
        return self.ok

    def to_dict(self) -> dict[str, Any]:
        plain = {name: str(value) if isinstance(value, Q) else value for name, value in vars(self).items()}
        moved = {name: str(value) for name, value in self.moved.items()}
        return {"format": FORMAT, **plain, "limited_by": list(self.limited_by), "moved": moved}


def sharpen(
    constant: str,
    *,
    conjecture: Callable[..., Any] | None = None,
    replace: Mapping[str, Subroutine] | None = None,
    constants: Mapping[str, Numeric] | None = None,
    algorithm: Any = None,
    examples: int = EXAMPLES,
    seed: int = 0,
    save_to: str | os.PathLike[str] | None = None,
) -> Bracket:
    """Bracket one of the paper's constants, or a number in the file of a `conjecture` or `algorithm`.

    `constants` hold others at new values. `examples` is the budget of each search. The counterexample
    is written to the folder `save_to`, if given.
    """
    options = Options.read(
        {"constants": constants or {}, "replace": replace, "algorithm": algorithm, "seed": seed}
    )
    read_whole(examples, "examples", 1)
    check_folder(save_to)
    if conjecture is not None or callable(algorithm := own_function(algorithm)):
        bracket, broken = _of_own(constant, conjecture, algorithm, options, examples)
    elif algorithm not in (None, "paper"):
        raise UsageError("only the paper's constants have names; for a number of yours, give FILE.py:NAME")
    elif options.replace:
        raise UsageError("the proofs are of the paper's subroutines, so --replace needs --conjecture")
    else:
        bracket, broken = _of_paper(constant, options, examples)
    if broken is None:
        return bracket
    found = broken.counterexample
    file = None if save_to is None else save(found, Path(save_to))
    return dataclasses.replace(
        bracket,
        broken=broken.value,
        none_found=None if broken.unbroken in (bracket.proved, broken.value) else broken.unbroken,
        ok=bracket.ok and broken.value != bracket.printed,
        claim=found.claim,
        tool=broken.tool,
        detail=broken.detail,
        counterexample=os.fspath(file) if file else None,
        replay=replay_command(found, file) if file else None,
    )


def _of_paper(name: str, options: Options, examples: int) -> tuple[Bracket, BrokenValue | None]:
    Options.read({"constants": {name: 1}})
    if name in options.constants:
        raise UsageError(f"{name} is the constant to sharpen, so --constant cannot hold it")
    prover = Prover(name, options.constants)
    if (proved := prover.least()) is None:
        failing = ", ".join(step.id for step in prover.failing(prover.printed))
        raise UsageError(f"with those constants, these steps fail even at the printed {name}: {failing}")
    confirm(prover.at(proved))
    theorems = {
        p.id
        for p in CATALOGUE
        if p.id in CLAIMS and CLAIMS[p.id].kind is not Kind.PSEUDOCODE and p.schedule == "paper"
    }

    def target(value: Q) -> Target:
        """Only a claim whose proof fails can be the first to break."""
        unproved = {id for step in prover.failing(value) for id in step.claims}
        return Target(prover.at(value), sorted(unproved & theorems))

    limits = tuple(sorted(step.id for step in prover.failing(proved * Q(999, 1000))))
    ladder = [proved * share for share in _DOWN]
    lowest = ladder[-1] if target(ladder[-1]).ids else None
    bracket = Bracket(name, prover.printed, proved, limits, moved(prover.at(proved)), none_found=lowest)
    return bracket, BreakingSearch(target, examples, options.seed).nearest(proved, ladder)


def _of_own(
    name: str, conjecture: Any, algorithm: Any, options: Options, examples: int
) -> tuple[Bracket, BrokenValue | None]:
    """Bracket a user's number. Either direction may be the sharper, so try down and then up."""
    written = number_in(conjecture or algorithm, name)

    def target(value: Q) -> Target:
        edited = with_numbers({name: value}, conjecture, options.replace, algorithm)
        return Target(options.constants, (), *edited, {name: value})

    search = BreakingSearch(target, examples, options.seed)
    ladders = [written * share for share in _DOWN], [written / share for share in _DOWN]
    if not search.breaks(written):
        search.require_tested(written)
        found = (search.nearest(written, ladder) for ladder in ladders)
        return Bracket(name, written, none_found=written), next(filter(None, found), None)
    for value in chain.from_iterable(zip(*ladders, strict=True)):
        if not search.breaks(value):
            search.require_tested(value)
            return Bracket(name, written, ok=False), search.nearest(value, [written])
    raise UsageError(
        f"your claim breaks at {name} = {written}, and at every value tried from {ladders[0][-1]} to "
        f"{ladders[1][-1]}; `lsvee falsify` shows how"
    )
