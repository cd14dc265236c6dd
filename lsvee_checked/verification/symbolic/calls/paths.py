"""One path through a call and a claim about it, for any explorer, and the real calls that take that path."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from random import Random
from typing import Any, Literal, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from lsvee_checked.core.call import Call
from lsvee_checked.core.facts import Facts, answer_of
from lsvee_checked.core.scoreboard import Scoreboard, Site
from lsvee_checked.errors import UsageError
from lsvee_checked.guard import Breach, UserCodeError
from lsvee_checked.runs.session import Session
from lsvee_checked.verification.falsify.cases import Case
from lsvee_checked.verification.falsify.judging import CRASH
from lsvee_checked.verification.falsify.running import CaseRun
from lsvee_checked.verification.falsify.storage import Counterexample
from lsvee_checked.verification.reals.explorer import CannotFollow, Explorer
from lsvee_checked.verification.reals.solving import points
from lsvee_checked.verification.symbolic.calls.instance import SIZES, CallSizes, FixedNumbers, Instance
from lsvee_checked.verification.symbolic.calls.questions import CallQuestion
from lsvee_checked.verification.symbolic.own_code import OwnCode
from lsvee_checked.verification.symbolic.verdicts import Status, Verdict
from lsvee_contracts.claims.registry import HELD, Check, Unknown
from lsvee_contracts.exact import Q

_End: TypeAlias = Literal["holds", "met", "false"]
"""A path that is `met` holds, says something, and has no premise against it."""
_COSTLY = "lemma2.event", "tight.survival_event", "tight.error_event"
"""Premises of a high degree, which are brought in only on the paths that need them."""


class Path(NamedTuple):
    """How one path through the `instance` ended. `error` is what the code raised, if anything."""

    instance: Instance
    end: _End
    error: BaseException | None = None


class RealCall(NamedTuple):
    """`failure` is a refutation or crash. It is `met` if its premises held and the claim said something."""

    case: Case
    failure: Verdict | None
    met: bool = False

    def session(self) -> Session:
        """Make the call again, without the user's claims."""
        return CaseRun(self.case, {}).perform().session


class _SymbolicFacts(Facts):
    def __getattr__(self, name: str) -> Any:
        if name in ("problem", "truth", "decoders"):
            raise CannotFollow(f"it reads the call's {name}")
        return super().__getattr__(name)


class Paths:
    nothing_fixed = FixedNumbers()

    def __init__(self, question: CallQuestion) -> None:
        self.question, self.sizes = question, SIZES[question.subroutine]
        own = [claim.predicate for claim in question.own.values()]
        self.code = OwnCode([*question.options.replace.values(), *own])
        self._without, self._given = question.claims[question.id].without, question.given(question.id)
        premises = dict.fromkeys([*question.theorems, *question.premises(question.id)])
        self._premises = sorted(premises, key=lambda id: id in _COSTLY)
        self._needed = 0
        """The place of the last premise that some path has needed. The next explorer tries it first."""
        self._first = WeakKeyDictionary[Explorer, int]()

    def doubt(self) -> str:
        """Say why no exploration would prove the claim, if none would."""
        dropped = [id for id in self._without if id.startswith("assumption.")]
        if dropped:
            return f"it is claimed without {dropped[0]}, and only calls that meet that are explored"
        return self.code.doubt_after_calls()

    def search(self, turn: int) -> tuple[CallSizes, FixedNumbers]:
        """Fix enough numbers to make the rest easy for a solver."""
        rng, few = Random(turn), [Q(1, 1000), Q(1, 10)] if "assumption.samples" in self._without else []
        return self.sizes[turn % len(self.sizes)], FixedNumbers(
            rng.choice((Q(1, 10), Q(1, 100), Q(1, 100), Q(1, 3))),
            rng.choice((Q(1, 10), Q(1, 2), Q(1, 1000))),
            rng.choice([Q(1), Q(1), Q(100), *few]),
            turn,
            (("predictions",), ("law",), (), ("predictions",))[turn // len(self.sizes) % 4],
        )

    def follow(self, sizes: CallSizes, fixed: FixedNumbers, wants_witness: bool, explorer: Explorer) -> Path:
        instance = Instance(explorer, self.question.subroutine, sizes, self.question.options, fixed)
        try:
            with self.code.on_symbols():
                return Path(instance, self._end(instance.call(), explorer, wants_witness))
        except Breach:
            return Path(instance, "false")
        except (Exception, SystemExit) as error:
            cause = error.__cause__ if isinstance(error, UserCodeError) else error
            if cause and not isinstance(cause, Exception | SystemExit):  # the explorer's, caught by the guard
                raise cause from None
            return Path(instance, "false", cause or error)

    def _end(self, call: Call, explorer: Explorer, wants_witness: bool) -> _End:
        """Judge the call. Each premise forks the path, so it is evaluated only if the claim needs it."""
        question = self.question

        @cache
        def check(id: str) -> Check:
            claim = question.claims[id]
            explorer.trusting = id != question.id and not claim.plain
            try:
                if claim.plain:
                    return answer_of(id, claim.predicate, _SymbolicFacts(call, []))
                return HELD if (found := claim.on and claim.on(call)) is None else found
            except Unknown as reason:
                explorer.give_up(f"it cannot judge {id}: {reason}")

        explorer.lean = 0.1
        holds, explorer.lean = check(question.id).holds, 0.9
        if holds:
            met = wants_witness and not check(question.id).vacuous and all(map(check, self._given))
            return "met" if met else "holds"
        false = {question.id}
        first = self._first.setdefault(explorer, self._needed)
        order = self._premises[first : first + 1] + self._premises
        for premise in (id for id in order if not check(id).holds):
            false.add(premise)
            board = Scoreboard(question.claims.values(), blind=False)
            verdicts = {
                id: board.record(claim, check(id), Site(call.number), "")
                for id, claim in question.claims.items()
                if id in false
            }
            if premise in question.theorems or verdicts[question.id] == "excused":
                self._needed = max(self._needed, self._premises.index(premise))
                return "holds"
        return "false"

    def real_calls(self, path: Path) -> Iterator[RealCall]:
        """Make calls that should take a path of a search."""
        return (self._real_call(path.instance.case(point)) for point in points(path.instance.explorer))

    def _real_call(self, case: Case) -> RealCall:
        id, whole, theorem = self.question.id, self.question.whole_contract, self.question.theorems_only
        try:
            judged = self.question.judged(case)
        except UsageError as error:
            return RealCall(case, Verdict(Status.CRASHED, str(error).partition("\n")[0]))
        case, outcome = judged.run.record(), judged.outcomes.get(id)
        id = next(iter(judged.broken), id) if whole else id
        if id in judged.broken and not judged.crash:
            found = Counterexample(id, judged.broken[id], case, theorem, {}, None)
            return RealCall(case, Verdict(Status.REFUTED, found.why, counterexample=found))
        if CRASH in judged.broken:
            return RealCall(case, Verdict(Status.CRASHED, judged.broken[CRASH]))
        return RealCall(case, None, outcome is not None and outcome.status == "met")
