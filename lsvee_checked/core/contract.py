"""`@contract`, which holds each call of a function to its claims."""

from __future__ import annotations

import functools
import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar, cast

from lsvee_checked.core.call import ACTIVE, Call
from lsvee_checked.core.claims import for_crosshair, several
from lsvee_checked.errors import UsageError
from lsvee_contracts.claims.registry import EVERY, Claim, Kind, claim_of

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Claims = Iterable[Any]
"""Functions that are marked as claims."""


class Form(NamedTuple):
    """What a replacement must return, in `words`. `read(returned, *arguments)` gives the original's types."""

    words: str
    read: Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Contract:
    """What is checked as a call of `body` begins, at each moment that `during` names, and as it ends."""

    body: Callable[..., Any]
    requires: tuple[Claim, ...]
    during: Mapping[str, tuple[Claim, ...]]
    ensures: tuple[Claim, ...]
    call: type[Call]
    returns: Form | None

    @property
    def name(self) -> str:
        return self.body.__name__

    @property
    def claims(self) -> list[Claim]:
        return [claim for _, claims in self.sections() for claim in claims]

    def sections(self) -> list[tuple[str, tuple[Claim, ...]]]:
        """The claims under their headings, in the order in which they are evaluated."""
        moments = [(f"At each {moment}", claims) for moment, claims in self.during.items()]
        sections = [("Requires", self.requires), *moments, ("Ensures", self.ensures)]
        return [(heading, claims) for heading, claims in sections if claims]

    def __str__(self) -> str:
        def entry(claim: Claim) -> str:
            everywhere = not claim.schedules or claim.of_model or set(EVERY) <= set(claim.schedules)
            only = "" if everywhere else f" ({', '.join(claim.schedules)})"
            line = f"{claim.id}{only}: {claim.statement}".removesuffix(": ")
            return textwrap.fill(line, 100, initial_indent="    ", subsequent_indent="        ")

        return "\n\n".join(
            "\n".join([f"{heading}:", *map(entry, claims)]) for heading, claims in self.sections()
        )


def contract(
    requires: _Claims = (),
    ensures: _Claims = (),
    *,
    during: Mapping[str, _Claims] | None = None,
    call: type[Call] = Call,
    returns: Form | None = None,
) -> Callable[[_Function], _Function]:
    """Hold every call of a function to the claims that it `requires` and `ensures`, and add them to its help.

    Outside a run, a false claim raises `LsveeError`, and those that read the truth are left out.
    `call` is a subclass of `Call` for claims that need more than it has, or moments `during` the call.
    """
    if callable(requires) and "claim" not in vars(requires):
        raise UsageError("a contract lists its claims, as in @contract(ensures=[my_claim])")
    before = tuple(map(_precondition, _listed(requires, "requires")))
    after = tuple(_owed(claim, before) for claim in _listed(ensures, "ensures"))
    moments = {moment: tuple(_listed(claims, "during")) for moment, claims in (during or {}).items()}
    if moments and call is Call:
        raise UsageError("`during` needs a `call` of your own, which says when it has reached each moment")

    def attach(body: _Function) -> _Function:
        if not inspect.isfunction(body) or inspect.isgeneratorfunction(body) or "contract" in vars(body):
            raise UsageError("a contract goes above a plain function that returns, and one function has one")
        terms = Contract(body, before, moments, after, call, returns)
        for claim in terms.claims:
            vars(claim.predicate)["in_a_contract"] = True

        @functools.wraps(body)
        def enforced(*arguments: Any, **keywords: Any) -> Any:
            return _enforce(terms, arguments, keywords)

        vars(enforced)["contract"] = terms
        enforced.__doc__ = f"{inspect.getdoc(body) or ''}\n\n{terms}".strip()
        return cast(_Function, enforced if call is Call else for_crosshair(enforced, terms.name))

    return attach


def _listed(functions: _Claims, what: str) -> list[Claim]:
    return list({claim.id: claim for claim in map(claim_of, several(functions, what))}.values())


def _precondition(claim: Claim) -> Claim:
    return replace(claim, kind=Kind.PRECONDITION) if claim.plain and claim.kind is Kind.CONCLUSION else claim


def _owed(claim: Claim, requires: tuple[Claim, ...]) -> Claim:
    """What a function ensures is owed only if what it requires was true."""
    if claim.of_model:
        raise UsageError(f"{claim.id} is about the problem, so list it under requires")
    if not claim.plain or claim.kind is not Kind.CONCLUSION:
        return claim
    return replace(claim, premises=(*claim.premises, *(premise.id for premise in requires)))


def _enforce(terms: Contract, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if monitor := ACTIVE.get():
        return monitor.called_directly(terms, arguments, keywords)
    if terms.call is not Call:  # its claims read a run, and there is none
        return terms.body(*arguments, **keywords)
    from lsvee_checked.core.monitor import outside_a_run

    return outside_a_run(terms, arguments, keywords)


def contract_of(function: Callable[..., Any]) -> Contract:
    terms: Contract = vars(function)["contract"]
    return terms
