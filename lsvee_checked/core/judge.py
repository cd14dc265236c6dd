"""Evaluates a contract's claims on a call, and decides when a run must stop."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

from lsvee_checked.core.call import Call, Inputs
from lsvee_checked.core.contract import Contract
from lsvee_checked.core.events import Judged, Listener
from lsvee_checked.core.scoreboard import Scoreboard, Site, Tally, Verdict, with_inherited
from lsvee_checked.errors import UsageError
from lsvee_checked.guard import Breach
from lsvee_contracts.claims.pseudocode import well_formed
from lsvee_contracts.claims.registry import HELD, Check, Claim, OnCall, Unknown, claim_of
from lsvee_contracts.classes.product import TooManyToList
from lsvee_contracts.exact import Undecided

_REMEMBERED = 4096
_GRACE = 2000
"""How many more calls and draws a call with a violation may make, so that its theorems get judged too."""


@dataclass(slots=True)
class Repeat:
    """The `numbers` of a call whose claims all held, and how many `times` it has come again uncounted."""

    numbers: list[Any]
    held: list[Tally]
    vacuous: list[Tally]
    times: int = 0

    def count(self) -> None:
        for tally in self.held:
            tally.held += self.times
        for tally in self.vacuous:
            tally.vacuous += self.times
        self.times = 0


class Section:
    """Claims that are evaluated together, each with its tally and the function that evaluates it."""

    def __init__(self, rows: Iterable[tuple[Claim, Tally, OnCall]]) -> None:
        self.rows = tuple(rows)
        self.claims = tuple(claim for claim, _, _ in self.rows)
        self.latest: dict[Hashable, Repeat] = {}

    def count_repeats(self) -> None:
        for repeat in self.latest.values():
            repeat.count()


class _Waived(Unknown):
    """The user chose to leave a claim unchecked."""


class Sections(NamedTuple):
    requires: Section
    during: dict[str, Section]
    ensures: Section
    conjectures: Section


class Judge:
    """The `conjectures` join the contracts of their subroutines, and the claims `left_out` leave them.

    `waived(claim, subroutine)` gives the reason for leaving a claim unchecked there, if there is one.
    Under `strict`, an excused claim stops the run as a violated one does.
    """

    def __init__(
        self,
        board: Scoreboard,
        conjectures: Sequence[Claim] = (),
        left_out: frozenset[str] = frozenset(),
        waived: Callable[[Claim, str], str | None] = lambda claim, subroutine: None,
        strict: bool = False,
    ) -> None:
        self.board, self._conjectures, self._left_out = board, conjectures, left_out
        self._waived, self._strict = waived, strict
        self.listeners: list[Listener] = []
        self.failing = False
        self._lacking: set[str] = set()
        self._grace = _GRACE
        self._sections: list[Section] = []

    def sections(self, contract: Contract) -> Sections:
        """Take on a contract, at its first call. What it assumes of the model was judged before the run."""

        def section(claims: Iterable[Claim]) -> Section:
            kept = [claim for claim in claims if claim.id not in self._left_out]
            for claim in kept:
                if claim.of_model and claim.id not in self.board.claims:
                    raise UsageError(
                        f"{contract.name} requires {claim.id}, so the algorithm must require it too"
                    )
                self.board.add(claim)
            board = self.board
            rows = (
                (with_inherited(c, board.claims.values()), board.counts[c.id], self._asking(c, contract.name))
                for c in kept
                if not c.of_model
            )
            self._sections.append(made := Section(rows))
            return made

        listed = {claim.id for claim in contract.claims}
        own = [c for c in self._conjectures if c.subroutine == contract.name and c.id not in listed]
        during = {moment: section(claims) for moment, claims in contract.during.items()}
        return Sections(section(contract.requires), during, section(contract.ensures), section(own))

    def _asking(self, claim: Claim, subroutine: str) -> OnCall:
        """Make the function that evaluates a claim there, and gives a good event its share of δ."""
        on, share, reason = claim.on, claim.share, self._waived(claim, subroutine)
        assert on is not None

        def waived(call: Call) -> NoReturn:
            raise _Waived(reason)

        if reason or share is None:
            return waived if reason else on

        def allotting(call: Call) -> Check | None:
            if (check := on(call)) is not None:
                more = self.board.allot(claim, call.number, share * call.call_delta)
                call.context.allotted += 0 if claim.subroutine else more
            return check

        return allotting

    def tallies(self, finished: bool) -> dict[str, Tally]:
        """Once a run has `finished`, a claim that no call can have reached is unchecked."""
        for section in self._sections:
            section.count_repeats()
        tallies = self.board.tallies()
        for claim in self._conjectures if finished else ():
            if claim.plain and tallies[claim.id] == Tally():
                tallies[claim.id] = Tally(unchecked=1, reason=f"the run never called {claim.subroutine}")
        for id, claim in self.board.claims.items() if finished else ():
            if claim.plain and tallies[id] == Tally() and "in_a_contract" not in vars(claim.predicate):
                tallies[id] = Tally(unchecked=1, reason="no @contract above a function lists it")
        return tallies

    def only_waived(self, ids: Iterable[str]) -> tuple[str, ...]:
        """Those of the `ids` that went unchecked for no other reason than a waiver."""
        return tuple(id for id in ids if id not in self._lacking)

    def begin(self) -> None:
        """Before a call by the user."""
        self.board.forget_luck()
        self.failing, self._grace = False, _GRACE

    def go_on(self) -> None:
        """At each step after a violation."""
        self._grace -= 1
        if self._grace < 0:
            raise Breach

    def stop(self) -> NoReturn:
        """End the run, as a call that broke a claim has ended."""
        self._grace = 0
        raise Breach

    def conclude(self, sections: Sections, call: Call) -> None:
        """Judge a call that has returned. A result that is not well formed is judged no further."""
        call.form = check = call.well_formed()
        if check is not None and not check.holds:
            self.record(claim_of(well_formed), check, call)
            return
        call.finishing()
        self.evaluate(sections.ensures, call, call.on_exit())
        if sections.conjectures.claims:
            self.evaluate(sections.conjectures, call, None)
        call.sound = True

    def evaluate(self, section: Section, call: Call, inputs: Inputs | None) -> None:
        """`inputs` hold all that the claims can read, so equal ones have the same verdicts."""
        if inputs:
            where, numbers = inputs
            if (latest := section.latest.get(where)) and latest.numbers == numbers and not self.listeners:
                latest.times += 1
                return
        held, vacuous, quiet = [], [], not self.listeners
        for claim, tally, on in section.rows:
            try:
                check = on(call)
            except (Unknown, Undecided, TooManyToList) as error:
                self._lacking.update(() if type(error) is _Waived else [claim.id])
                self.record(claim, None, call, str(error))
                inputs = None
                continue
            except Exception:  # whoever called may catch it and go on
                self.skip(section.claims[section.claims.index(claim) :], call, f"{claim.id} raised an error")
                raise
            if check is None:
                continue
            if quiet and check.holds:
                tally.held += 1
                held.append(tally)
                if check.vacuous:
                    tally.vacuous += 1
                    vacuous.append(tally)
                if check.bound is not None:
                    tally.measure(check)
            else:
                self.record(claim, check, call)
                inputs = None
        if inputs:
            if latest and latest.times:
                latest.count()
            elif len(section.latest) == _REMEMBERED:
                section.count_repeats()
                section.latest.clear()
            section.latest[where] = Repeat(numbers, held, vacuous)

    def skip(self, claims: Iterable[Claim], call: Call | None, reason: str) -> None:
        for claim in claims:
            self.record(claim, None, call, reason)

    def record(
        self, claim: Claim, check: Check | None, call: Call | None, reason: str | None = None
    ) -> Verdict:
        """Count a verdict. With no `check`, it is unchecked for the `reason`, or for want of a model."""
        site = (
            Site(call.number, call.name, call.path, call.parent.name if call.parent else None)
            if call
            else Site()
        )
        verdict = self.board.record(claim, check, site, reason or Unknown.NO_MODEL)
        if verdict == "violated" or verdict == "excused":
            stops = verdict == "violated" or self._strict
            self.failing = self.failing or stops
            if call:
                call.violated = call.violated or stops
                call.failed = tuple(dict.fromkeys((*call.failed, claim.id)))
        for listener in self.listeners:
            listener(Judged(call, claim, verdict, check))
        return verdict

    def record_now(self, claim: Claim, check: Check | None, call: Call | None) -> None:
        """A claim about a draw. Nothing can be judged on a draw that breaks one."""
        if check is HELD and not self.listeners:
            self.board.counts[claim.id].held += 1
        elif self.record(claim, check, call) == "violated":
            self.stop()
