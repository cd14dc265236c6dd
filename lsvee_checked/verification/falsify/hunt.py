"""Which properties to search for a request, and what to report about each."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsvee_checked.errors import UsageError
from lsvee_checked.learner import Subroutine
from lsvee_checked.numerals import read_whole
from lsvee_checked.reports.text import share
from lsvee_checked.runs.options import Numeric, Options
from lsvee_checked.runs.user_code import blaming, reference_to
from lsvee_checked.verification.falsify.catalogue import CATALOGUE, SCENES, STATEFUL, Property
from lsvee_checked.verification.falsify.conjectures import Conjecture, Statement, conjecture_of
from lsvee_checked.verification.falsify.describe import describe, replay_command
from lsvee_checked.verification.falsify.storage import Counterexample, save, to_document
from lsvee_checked.verification.falsify.trial import Variant
from lsvee_checked.verification.items import Item, select
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Kind

if TYPE_CHECKING:
    from lsvee_checked.verification.falsify.search import Search

_WHY_NONE = {
    Kind.ASSUMPTION: "it is an assumption, so a case that breaks it refutes nothing",
    Kind.EVENT: "it is a good event, which may fail; `lsvee audit` measures how often",
}
_CONJECTURE_BUDGET = 3
"""Times a property's: a conjecture gets one search, where the claims of a scene share out many."""


def falsify(
    *ids: str,
    conjectures: Iterable[Statement] = (),
    replace: Mapping[str, Subroutine] | None = None,
    constants: Mapping[str, Numeric] | None = None,
    theorems_only: bool = False,
    examples: int | None = None,
    seed: int = 0,
    save_to: str | os.PathLike[str] | None = None,
) -> list[Item]:
    """Search for counterexamples to the claims `ids` and to the `conjectures`; with neither, to every claim.

    `examples` is the budget of each search. Counterexamples are written to the folder `save_to`, if given.
    """
    changes = {"replace": replace or {}, "constants": constants or {}, "theorems_only": theorems_only}
    hunt = Hunt(Options.read({**changes, "seed": seed}), examples, save_to)
    return list(hunt.items(hunt.subjects(ids, conjectures)))


@dataclass
class Hunt:
    """`references` say how the user named their functions, for the replay command."""

    options: Options
    examples: int | None
    folder: str | os.PathLike[str] | None
    references: Mapping[Callable[..., Any], str] = field(default_factory=dict)
    _refuted: dict[str, Item] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.examples is not None:
            read_whole(self.examples, "examples", 1)
        if self.folder is not None and os.path.lexists(self.folder) and not Path(self.folder).is_dir():
            raise UsageError(f"cannot save counterexamples in {os.fspath(self.folder)!r}: it is not a folder")

    def subjects(self, ids: Sequence[str], statements: Iterable[Statement]) -> list[Property | Conjecture]:
        conjectures = [conjecture_of(statement) for statement in statements]
        if len({conjecture.id for conjecture in conjectures}) < len(conjectures):
            raise UsageError("two conjectures have the same name")
        for conjecture in conjectures:
            if self.options.constants and conjecture.schedule != "paper":
                raise UsageError(f"{conjecture.id} is about {conjecture.schedule}, whose constants are fixed")
        for id in ids:
            if not isinstance(id, str):
                raise UsageError(f"an id is text, not {id!r:.80}; your own claims go in conjectures=[…]")
            if id in CLAIMS and not any(name.startswith(id) for p in CATALOGUE for name in p.claims):
                reason = _WHY_NONE.get(CLAIMS[id].kind, "`lsvee lower-bound` checks it")
                raise UsageError(f"{id} has no property: {reason}")
        if conjectures and not ids:
            return [*conjectures]
        chosen = select(ids, CATALOGUE, lambda p: (p.id, *(p.claims if p.scene != STATEFUL else ())))
        properties = list(filter(self._bears_on_changes, chosen))
        if not properties:
            raise UsageError(
                "none of those properties applies: constants change only the paper schedule, a replacement "
                "must run in the calls searched, and --theorems-only leaves out the pseudocode's claims"
            )
        return [*properties, *conjectures]

    def _bears_on_changes(self, p: Property) -> bool:
        options = self.options
        if options.theorems_only and all(CLAIMS[claim].kind is Kind.PSEUDOCODE for claim in p.claims):
            return False
        if options.constants:
            return p.schedule == "paper"
        return not options.replace or any(name in p.reaches for name in options.replace)

    def items(self, subjects: Iterable[Property | Conjecture]) -> Iterator[Item]:
        for subject in subjects:
            claims = subject.claims if isinstance(subject, Property) else ()
            yield replace(self._item(subject), id=subject.id, claims=claims)

    def _item(self, subject: Property | Conjecture) -> Item:
        if isinstance(subject, Conjecture):
            wanted = {subject.id}
        else:
            wanted = set() if subject.scene == STATEFUL else set(subject.claims)
        search = self._search(subject, wanted)
        if not search.found and (news := search.blockers.keys() - self._refuted.keys()):
            # No violation goes unreported: the same seed finds it again, and this time shrinks it.
            search = self._search(subject, news)
        counts = {"examples": search.examples, "premises_met": search.met, "closest": search.closest}
        if search.found:
            return self._refutation(subject, search, counts)
        if search.blockers:
            first = search.blockers.most_common(1)[0][0]
            detail = (
                f"{search.blockers.total()} of {search.examples} examples ended early at a violation, most "
                f"often of {first}; see {self._refuted[first].id}"
            )
            return Item(subject.id, False, "inconclusive", detail, data=counts)
        if known := next((self._refuted[claim] for claim in wanted & self._refuted.keys()), None):
            return Item(subject.id, False, "counterexample", f"see {known.id}", data={**known.data, **counts})
        if search.too_long:
            detail = f"{search.too_long} of {search.examples} examples were too long to finish"
            return Item(subject.id, False, "inconclusive", detail, data=counts, out_of_budget=True)
        if not search.met:
            detail = (
                f"none of {search.examples} examples met them, so nothing was tested. Try more --examples"
            )
            return Item(subject.id, False, "premises never met", detail, data=counts)
        detail = f"{search.met} met the premises"
        if search.closest is not None:
            detail += f"; closest {share(search.closest)} of the bound"
        return Item(subject.id, True, f"none found in {search.examples} examples", detail, data=counts)

    def _search(self, subject: Property | Conjecture, wanted: Container[str]) -> Search:
        from lsvee_checked.verification.falsify.search import Search  # Hypothesis is slow to import

        options, functions = self.options, list(self.options.replace.values())
        if isinstance(subject, Conjecture):
            functions.append(subject.statement)
            budget = _CONJECTURE_BUDGET * SCENES[subject.subroutine].examples
        else:
            budget = subject.examples
        search = Search(subject, wanted, self.examples or budget)
        with blaming(functions):
            search.run(
                replace(options, schedule=subject.schedule), Variant(options.replace, options.theorems_only)
            )
        return search

    def _refutation(self, subject: Property | Conjecture, search: Search, counts: dict[str, Any]) -> Item:
        assert search.found is not None
        case, verdict = search.found
        claim = str(verdict.broken)
        own = subject if isinstance(subject, Conjecture) and claim == subject.id else None
        found = Counterexample(
            claim,
            verdict.why,
            case,
            self.options.theorems_only,
            {name: self._reference(function) for name, function in self.options.replace.items()},
            self._reference(own.statement) if own else None,
        )
        lines = [found.why, describe(case)]
        if (
            (self.options.replace or self.options.constants)
            and not own
            and CLAIMS[claim].kind is Kind.PSEUDOCODE
        ):
            lines.append("To let the change depart from the pseudocode and search on, add --theorems-only.")
        data = {**counts, "counterexample": to_document(found)}
        if self.folder is not None:
            file = save(found, Path(self.folder))
            data.update(file=os.fspath(file), replay=replay_command(found, file))
            lines.append(f"Replay: {data['replay']}")
        direct = own or (isinstance(subject, Property) and subject.claims == (claim,))
        status = "counterexample" if direct else f"counterexample to {claim}"
        item = Item(subject.id, False, status, "\n".join(lines), data=data)
        self._refuted.setdefault(claim, item)
        return item

    def _reference(self, function: Callable[..., Any]) -> str:
        return self.references.get(function) or reference_to(function)
