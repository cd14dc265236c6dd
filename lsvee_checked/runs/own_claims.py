"""Fits a user's conjectures and replacements to the algorithm that is run, or says why they do not fit."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from lsvee_checked.core.algorithm import Algorithm
from lsvee_checked.core.claims import GIVEN, Statement
from lsvee_checked.core.scoreboard import with_inherited
from lsvee_checked.errors import UsageError
from lsvee_checked.runs.algorithms import ALGORITHMS, algorithm_named
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Claim, claim_of

_ORDER = {id: i for i, id in enumerate(CLAIMS)}


def _subroutine(name: str, algorithm: Algorithm) -> Callable[..., Any]:
    """Find it in the algorithm, or else in another of ours: that is no misspelling, and goes uncalled."""
    if name in algorithm.functions:
        return algorithm.functions[name]
    for other in ALGORITHMS.values():
        if name in other.functions:
            return other.functions[name]
    raise UsageError(
        f"there is no subroutine {name!r:.80}; {algorithm.name} has {', '.join(algorithm.functions)}"
    )


def check_replacement(name: str, function: Callable[..., Any], algorithm: Algorithm) -> None:
    parameters = inspect.signature(_subroutine(name, algorithm)).parameters
    positional = [p for p in parameters.values() if p.kind is p.POSITIONAL_OR_KEYWORD]
    try:
        inspect.signature(function).bind(
            *positional, **{n: p for n, p in parameters.items() if p.kind is p.KEYWORD_ONLY}
        )
    except (TypeError, ValueError):
        raise UsageError(
            f"a replacement for {name} must be a function of ({', '.join(parameters)})"
        ) from None


def own_claims(statements: Iterable[Statement], algorithm: Algorithm) -> list[Claim]:
    """List each once, after those that it rests on. With `lsvee` or no subroutine, it is of a run."""
    found: dict[str, Claim] = {}

    def add(claim: Claim) -> None:
        if not claim.plain or claim.of_model:
            raise UsageError(f"{claim.id} is not a conjecture; only a contract can list it")
        for premise in claim.rests_on:
            if premise.subroutine:
                add(premise)
        if claim.subroutine in ("lsvee", None):
            claim = replace(claim, subroutine=algorithm.entry)
        _subroutine(claim.subroutine or "", algorithm)
        for schedule in claim.schedules:
            algorithm_named(schedule)
        if found.setdefault(claim.id, claim).predicate is not claim.predicate:
            raise UsageError(f"two different functions are named {claim.id}; rename one")

    for statement in statements:
        add(claim_of(statement))
    for subroutine in {claim.subroutine for claim in found.values()}:
        if (total := sum(c.share or 0 for c in found.values() if c.subroutine == subroutine)) > 1:
            raise UsageError(f"your good events share out {total} of the δ of {subroutine}; the most is 1")
    return list(found.values())


def all_claims(listed: Sequence[Claim], own: Sequence[Claim]) -> dict[str, Claim]:
    """Join the claims that contracts have `listed`, in the argument's order, and the user's `own`."""
    claims: dict[str, Claim] = {}
    for claim in *sorted(listed, key=lambda claim: _ORDER.get(claim.id, len(_ORDER))), *own:
        claims.setdefault(claim.id, claim)
    for claim in claims.values():
        if claim.plain:
            elsewhere = {c.id: c for c in claim.rests_on if "in_a_contract" in vars(c.predicate)}
            _check_premises(claim, CLAIMS | elsewhere | claims)
    return {id: with_inherited(claim, claims.values()) for id, claim in claims.items()}


def _check_premises(claim: Claim, known: dict[str, Claim]) -> None:
    for id in *claim.premises, *claim.earlier:
        if id not in known:
            raise UsageError(
                f"{claim.id} rests on {id}, and there is no claim of that id in a contract of this "
                "algorithm; `lsvee explain` lists ours"
            )
    for id in claim.without:
        if id not in (given := [other.id for other in known.values() if other.kind in GIVEN]):
            raise UsageError(f"{id!r} is not a premise; these are: {', '.join(given)}")
