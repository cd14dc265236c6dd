"""Which claims to explore for a user's conjectures and replacements."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from lsvee_checked.core.claims import GIVEN, claim_of
from lsvee_checked.core.contract import contract_of
from lsvee_checked.errors import UsageError
from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.cases import Case
from lsvee_checked.verification.falsify.judging import CaseVerdict, judge
from lsvee_checked.verification.items import select
from lsvee_contracts.claims.registry import Claim, Kind

_SUBROUTINES = "consensus", "td_elim"
_SCHEDULES = "paper", "tight"
_THEOREMS = "thm3.survival", "thm3.bias", "thm3.risk", "tight.survival", "tight.bellman"


@dataclass(frozen=True)
class CallQuestion:
    """Does the claim `id` hold of every call of `subroutine`, under these `options`?"""

    id: str
    subroutine: str
    options: Options
    whole_contract: bool = False
    """Whether a real call that breaks any other claim refutes it too."""

    @cached_property
    def own(self) -> dict[str, Claim]:
        return {c.id: c for c in self.options.own_claims() if c.subroutine == self.subroutine}

    @cached_property
    def claims(self) -> dict[str, Claim]:
        """The claims of one call, in the order in which the monitor evaluates them."""
        contract, known = (
            contract_of(self.options.algorithm.functions[self.subroutine]),
            self.options.claims(),
        )
        ids = [*(claim.id for claim in (*contract.requires, *contract.ensures)), *self.own]
        return {id: known[id] for id in ids if id in known}

    def premises(self, id: str) -> list[str]:
        """List the call's claims that can excuse `id`, directly or through a conclusion."""
        order, claim, found = list(self.claims), self.claims[id], list[str]()
        for p in (p for p in order[: order.index(id)] if p in claim.premises + claim.earlier):
            found += [p, *([] if self.claims[p].kind in GIVEN else self.premises(p))]
        return list(dict.fromkeys(found))

    @cached_property
    def theorems(self) -> list[str]:
        """The paper's conclusions that a conjecture about the paper's own TD-ELIM may take as known.

        Coq proves them, so where one is false, one of the conjecture's premises is false too.
        """
        if self.id not in self.own or self.subroutine in self.options.replace:
            return []
        given = set(self.given(self.id))
        return [id for id in _THEOREMS if id in self.claims and given.issuperset(self.given(id))]

    @property
    def theorems_only(self) -> bool:
        """Whether a real call is judged without the claims of the pseudocode."""
        return self.claims[self.id].kind is not Kind.PSEUDOCODE and not self.whole_contract

    def judged(self, case: Case) -> CaseVerdict:
        """Make a real call under the real monitor."""
        chosen = {"replace": self.options.replace, "conjectures": self.options.conjectures}
        return judge(case, {**chosen, "theorems_only": self.theorems_only}, [self.id])

    def given(self, id: str) -> list[str]:
        """List the preconditions and good events among its premises."""
        return sorted(p for p in self.premises(id) if self.claims[p].kind in (Kind.PRECONDITION, Kind.EVENT))


def _refuse_unless(name: str, known: tuple[str, ...]) -> None:
    if name not in known:
        raise UsageError(
            f"symbolic explores {' and '.join(known)}, and not {name}; `lsvee falsify` searches that"
        )


def _about_conjecture(statement: Callable[..., Any], options: Options) -> CallQuestion:
    own = claim_of(statement)
    if own.share is not None:
        raise UsageError(f"{own.id} is a good event, which may fail; `lsvee audit` measures how often")
    (schedule,), subroutine = own.schedules or ("paper",), own.subroutine or "lsvee"
    _refuse_unless(subroutine, _SUBROUTINES)
    _refuse_unless(schedule, _SCHEDULES)
    return CallQuestion(own.id, subroutine, replace(options, schedule=schedule, conjectures=(statement,)))


def _about_replacement(subroutine: str, options: Options, named: bool) -> Iterable[CallQuestion]:
    """Unless they are `named`, TD-ELIM's theorems are left to `prove`, which has them from its pseudocode."""
    for id, claim in CallQuestion("", subroutine, options).claims.items():
        if claim.kind is Kind.PSEUDOCODE:
            wanted = not options.theorems_only and id not in (*options.waive, "td_elim.trimming")
        else:
            theorems = named or options.theorems_only or bool(options.waive) or subroutine == "consensus"
            wanted = claim.kind is Kind.CONCLUSION and (theorems or id == "call.result")
        if wanted:
            yield CallQuestion(id, subroutine, options)


def questions(
    ids: Sequence[str], statements: Sequence[Callable[..., Any]], options: Options
) -> list[CallQuestion]:
    """Ask about each conjecture, and the replacements' claims `ids`; with neither, all their claims."""
    conjectures = [_about_conjecture(statement, options) for statement in dict.fromkeys(statements)]
    if len({question.id for question in conjectures}) < len(conjectures):
        raise UsageError("two conjectures have the same name")
    for name in options.replace:
        _refuse_unless(name, _SUBROUTINES)
    if ids and not options.replace:
        raise UsageError("beside --conjecture, an id names a claim about a replacement, and there is none")
    contracts = [q for name in options.replace for q in _about_replacement(name, options, bool(ids))]
    chosen = [*(select(ids, contracts, lambda q: [q.id]) if ids or not conjectures else ()), *conjectures]
    if idle := min(options.replace.keys() - {question.subroutine for question in chosen}, default=None):
        raise UsageError(f"none of the claims asked for is about {idle}, so its replacement would never run")
    return chosen


def questions_on(function: Callable[..., Any]) -> list[CallQuestion]:
    """Ask about a conjecture, or about all that one of our subroutines ensures."""
    if "claim" in vars(function):
        return [_about_conjecture(function, Options.read({}))]
    asked = _about_replacement(function.__name__, Options.read({}), named=True)
    return [replace(question, whole_contract=True) for question in asked]
