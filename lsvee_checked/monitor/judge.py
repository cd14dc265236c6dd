"""Evaluates claims on the view of a call, and decides when a run must stop."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

from lsvee_checked.guard import Breach
from lsvee_checked.monitor.conjectures import Conjecture
from lsvee_checked.monitor.scoreboard import Repeat, Scoreboard, Site, Tally, Verdict
from lsvee_checked.monitor.view import CallView
from lsvee_contracts.claims.contract import Contract
from lsvee_contracts.claims.registry import Check, Claim, Unknown
from lsvee_contracts.classes.product import TooManyToList
from lsvee_contracts.exact import Undecided

_REMEMBERED = 4096
_GRACE = 2000
"""How many more calls and draws a call with a violation may make, so that its theorems get judged too."""


class Section:
    """Claims that are evaluated together, and the verdicts that they gave on calls that may come again."""

    def __init__(self, claims: Iterable[Claim]) -> None:
        self.claims = tuple(claims)
        self.repeats: dict[Hashable, Repeat] = {}


class Sections(NamedTuple):
    requires: Section
    during: dict[str, Section]
    ensures: Section
    conjectures: Section


class Judge:
    """A claim goes unchecked in a subroutine if the pair of them is `waived`.

    Under `strict`, an excused claim stops the run as a violated one does.
    """

    def __init__(
        self,
        board: Scoreboard,
        conjectures: Sequence[Conjecture],
        waived: Collection[tuple[str, str]],
        strict: bool,
    ) -> None:
        self.board, self._conjectures, self._waived, self._strict = board, conjectures, waived, strict
        self.possible_samples = board.repeat((("environment.sample", "held"),))
        self.failing = False
        self._lacking: set[str] = set()
        self._grace = _GRACE

    def sections(self, subroutine: str, contract: Contract) -> Sections:
        def section(claims: Iterable[Claim]) -> Section:
            return Section(claim for claim in claims if claim.id in self.board.claims)

        own = [self.board.claims[c.id] for c in self._conjectures if c.subroutine == subroutine]
        during = {moment: section(claims) for moment, claims in contract.during.items()}
        return Sections(section(contract.requires), during, section(contract.ensures), Section(own))

    def tallies(self, finished: bool) -> dict[str, Tally]:
        """Once a run has `finished`, a conjecture that it never evaluated is unchecked."""
        tallies = self.board.tallies()
        for conjecture in self._conjectures if finished else ():
            if tallies[conjecture.id] == Tally():
                tallies[conjecture.id].unchecked = 1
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

    def stop_if_failed(self, view: CallView) -> None:
        if view.violated:
            self._grace = 0
            raise Breach

    def conclude(self, ensures: Section, conjectures: Section, view: CallView) -> bool:
        """Judge a call that has returned. A result that is not well formed is judged no further."""
        check = view.well_formed()
        if check is not None and not check.holds:
            self.record("call.result", check, view)
            return False
        view.finishing()
        self.evaluate(ensures, view, view.on_exit())
        if conjectures.claims:
            self.evaluate(conjectures, view, None)
        return True

    def evaluate(self, section: Section, view: CallView, key: Hashable) -> None:
        """A `key` holds all that the claims can read, so an equal one has the same verdicts."""
        if key is not None and (repeat := section.repeats.get(key)):
            repeat.times += 1
            return
        verdicts = []
        for claim in section.claims:
            assert claim.on is not None
            check = None
            try:
                if (claim.id, view.name) not in self._waived and (check := claim.on(view)) is None:
                    continue
            except (Unknown, Undecided, TooManyToList):
                self._lacking.add(claim.id)
            except Exception:  # whoever called may catch it and go on
                self.skip(Section(section.claims[section.claims.index(claim) :]), view)
                raise
            if claim.share is not None and check is not None:
                self.board.allot(claim.id, claim.share * view.delta)
            verdicts.append((claim.id, self.record(claim.id, check, view)))
        if key is not None and not any(verdict in ("violated", "excused") for _, verdict in verdicts):
            if len(section.repeats) == _REMEMBERED:
                section.repeats.clear()
            section.repeats[key] = self.board.repeat(tuple(verdicts))

    def skip(self, section: Section, view: CallView) -> None:
        for claim in section.claims:
            self.record(claim.id, None, view)

    def record(self, id: str, check: Check | None, view: CallView | None) -> Verdict:
        site = Site()
        if view:
            site = Site(view.number, view.name, view.path, view.parent.name if view.parent else None)
        verdict = self.board.record(id, check, site)
        if verdict == "violated" or verdict == "excused":
            stops = verdict == "violated" or self._strict
            self.failing = self.failing or stops
            if view:
                view.violated = view.violated or stops
                view.failed += (id,) * (id not in view.failed)
        return verdict

    def record_now(self, id: str, check: Check | None, view: CallView | None) -> None:
        """A claim about a draw. Nothing can be judged on a draw that breaks one."""
        if self.record(id, check, view) == "violated":
            self._grace = 0
            raise Breach
