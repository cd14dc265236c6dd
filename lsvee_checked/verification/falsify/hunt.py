"""Which properties to search for a request, and the searches that answer it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from lsvee_checked.core.claims import GIVEN, Statement, claim_of, several
from lsvee_checked.errors import UsageError
from lsvee_checked.learner import Subroutine
from lsvee_checked.numerals import read_whole
from lsvee_checked.runs.algorithms import ALGORITHMS
from lsvee_checked.runs.options import Numeric, Options
from lsvee_checked.runs.own_claims import own_claims
from lsvee_checked.runs.user_code import reference_to
from lsvee_checked.verification.falsify.cases import Case
from lsvee_checked.verification.falsify.catalogue import (
    CATALOGUE,
    SCENES,
    STATEFUL,
    Property,
    default_examples,
    reached,
)
from lsvee_checked.verification.falsify.choices import Answers, Choices
from lsvee_checked.verification.falsify.generate.common import Domain
from lsvee_checked.verification.falsify.generate.solved import SOLVED, models, solved_case
from lsvee_checked.verification.falsify.judging import Verdict, judge
from lsvee_checked.verification.falsify.reporting import Report
from lsvee_checked.verification.falsify.reproducing import Snapshot, reproduces
from lsvee_checked.verification.falsify.running import Variant
from lsvee_checked.verification.falsify.search import Example, Search, is_pseudocode
from lsvee_checked.verification.falsify.shrinking import shrunk
from lsvee_checked.verification.falsify.storage import Counterexample
from lsvee_checked.verification.items import Item, select
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Claim, Kind
from lsvee_contracts.classes.product import Product
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from lsvee_checked.verification.falsify.own_problems import OwnProblems

_WHY_NONE = {
    Kind.ASSUMPTION: "it is an assumption, so a case that breaks it refutes nothing",
    Kind.EVENT: "it is a good event, which may fail; `lsvee audit` measures how often",
}
_SAMPLE_SIZES = {"consensus.sample", "td_elim.sample"}
_UNSTEADY = (
    "the same case gave two results. Your functions must depend only on their arguments, and keep nothing "
    "from one run to the next"
)

Memory: TypeAlias = dict[tuple[str, str], list[Answers]]
"""The best cases of each search, by its name and scene. The search that last found something comes first."""


def falsify(
    *ids: str,
    conjectures: Iterable[Statement] = (),
    replace: Mapping[str, Subroutine] | None = None,
    constants: Mapping[str, Numeric] | None = None,
    theorems_only: bool = False,
    waive: Iterable[str] = (),
    schedule: str | None = None,
    problems: SearchStrategy[Problem] | None = None,
    examples: int | None = None,
    seed: int = 0,
    save_to: str | os.PathLike[str] | None = None,
) -> list[Item]:
    """Search for counterexamples to the claims `ids` and to the `conjectures`; with neither, to every claim.

    `problems` is a Hypothesis strategy whose problems take the place of the generated ones. `examples` is
    the budget of each search. Counterexamples are written to the folder `save_to`, if given. With a
    `schedule`, no other is searched. With `replace` and no ids, the default is the first that calls it.
    """
    changes = {"replace": replace or {}, "constants": constants or {}, "theorems_only": theorems_only}
    options = read_options({**changes, "waive": waive, "seed": seed}, schedule)
    hunt = Hunt(options, examples, save_to, problems=problems, schedule=schedule)
    return list(hunt.items(hunt.subjects(ids, conjectures)))


def read_options(given: Mapping[str, Any], schedule: str | None) -> Options:
    """Under that schedule, or else under the first that has every claim to be waived."""
    waive = list(several(given["waive"], "waive"))
    having = (name for name in ALGORITHMS if all(id in Options(schedule=name).claims() for id in waive))
    return Options.read({**given, "waive": waive, "schedule": schedule or next(having, "paper")})


def first_counterexample(
    *ids: str,
    conjectures: Iterable[Statement] = (),
    replace: Mapping[str, Subroutine] | None = None,
    constants: Mapping[str, Numeric] | None = None,
    theorems_only: bool = False,
    examples: int | None = None,
    seed: int = 0,
    memory: Memory | None = None,
    shrink: bool = True,
) -> Counterexample | None:
    """The searches of `falsify`, ended by the first case that breaks anything.

    Pass one `memory`, empty at first, to each call of a bisection: each then starts where the last got to.
    """
    changes = {"replace": replace or {}, "constants": constants or {}, "theorems_only": theorems_only}
    options = Options.read({**changes, "seed": seed})
    hunt, memory = Hunt(options, examples, None), {} if memory is None else memory
    order = {key: place for place, key in enumerate(memory)}
    groups = sorted(
        hunt.groups(hunt.subjects(ids, conjectures)), key=lambda g: order.get((g.name, g.scene), len(order))
    )
    for group in chain.from_iterable(map(hunt.attempts, groups)):
        search, key = hunt.search(group, first_only=True), (group.name, group.scene)
        search.run(memory.get(key, ()))
        memory[key] = search.best_answers()
        for claim in filter(search.counts, search.found):
            for other in [other for other in memory if other != key]:
                memory[other] = memory.pop(other)
            return hunt.counterexample(group, claim, shrunk(search, claim) if shrink else search.found[claim])
    return None


class Group(NamedTuple):
    """What shares one search: the `properties` of a scene and schedule, or one `conjecture`."""

    scene: str
    schedule: str
    properties: tuple[Property, ...] = ()
    conjecture: Claim | None = None

    @property
    def name(self) -> str:
        return self.conjecture.id if self.conjecture else f"{self.schedule} {self.scene}"

    @property
    def overstepping(self) -> bool:
        """Whether the subject is claimed even where some premise of the paper is false."""
        return bool(self.conjecture and (self.conjecture.without or self.conjecture.inherits != GIVEN))

    @property
    def subjects(self) -> list[str]:
        return [self.conjecture.id] if self.conjecture else [p.subject for p in self.properties]


@dataclass
class Hunt:
    """`references` say how the user named their functions, for the replay command."""

    options: Options
    examples: int | None
    folder: str | os.PathLike[str] | None
    references: Mapping[Callable[..., Any], str] = field(default_factory=dict)
    problems: SearchStrategy[Problem] | None = None
    schedule: str | None = None

    def __post_init__(self) -> None:
        if self.examples is not None:
            read_whole(self.examples, "examples", 1)
        if self.folder is not None and os.path.lexists(self.folder) and not Path(self.folder).is_dir():
            raise UsageError(f"cannot save counterexamples in {os.fspath(self.folder)!r}: it is not a folder")
        self._snapshot = Snapshot(self.options.replace)
        self._drawn: dict[tuple[str, ...], OwnProblems] = {}
        self._isolated = False
        """Whether each case gets a new copy of the replacements."""
        self._remembers = False
        """Whether a replacement has used `run.state`, so that its later calls may differ from its first."""

    def subjects(self, ids: Sequence[str], statements: Iterable[Statement]) -> list[Property | Claim]:
        conjectures = [claim_of(statement) for statement in statements]
        replace(self.options, conjectures=tuple(c.predicate for c in conjectures)).claims()
        if len({conjecture.id for conjecture in conjectures}) < len(conjectures):
            raise UsageError("two conjectures have the same name")
        if events := [c for c in conjectures if c.share is not None]:
            premises = {
                own.id
                for c in conjectures
                if c.share is None
                for own in own_claims([c.predicate], self.options.algorithm)
            }
            for event in (event for event in events if event.id not in premises):
                raise UsageError(f"{event.id} cannot be refuted: {_WHY_NONE[Kind.EVENT]}")
        conjectures = [conjecture for conjecture in conjectures if conjecture.share is None]
        for conjecture in conjectures:
            if self.options.constants and (schedule := self._about(conjecture).schedule) != "paper":
                raise UsageError(f"{conjecture.id} is about {schedule}, whose constants are fixed")
        for id in ids:
            if not isinstance(id, str):
                raise UsageError(f"an id is text, not {id!r:.80}; your own claims go in conjectures=[…]")
            if id in CLAIMS and not any(name.startswith(id) for p in CATALOGUE for name in p.claims):
                reason = _WHY_NONE.get(CLAIMS[id].kind, "`lsvee lower-bound` checks it")
                if self.options.replace and CLAIMS[id].kind is Kind.EVENT:
                    reason += ". If your code breaks it on a good sample, the theorems' searches report that"
                raise UsageError(f"{id} has no property: {reason}")
        properties = []
        if ids or not conjectures:
            chosen = select(ids, CATALOGUE, lambda p: (p.id, *(p.claims if p.scene != STATEFUL else ())))
            if not ids and self.default_schedule:
                chosen = [p for p in chosen if p.schedule == self.default_schedule]
            if not (properties := list(filter(self._bears_on_changes, chosen))):
                raise UsageError(
                    "none of those properties applies: constants change only the paper schedule, a "
                    "replacement must run in the calls searched, and --theorems-only leaves out the "
                    "pseudocode's claims"
                )
        subjects: list[Property | Claim] = [*properties, *conjectures]
        calls = {name for group in self.groups(subjects) for name in reached(group.scene, group.schedule)}
        for name in sorted(self.options.replace.keys() - calls):
            raise UsageError(f"these searches never call {name}, so they would say nothing about yours")
        return subjects

    @property
    def default_schedule(self) -> str | None:
        """The one to search if nothing says which. Code can be right under one and wrong under another."""
        if self.schedule or not self.options.replace:
            return None
        for name in ALGORITHMS:
            calls, claims = reached("lsvee", name), Options(schedule=name).claims()
            if all(s in calls for s in self.options.replace) and all(
                id in claims for id in self.options.waive
            ):
                return name
        return None

    def _bears_on_changes(self, p: Property) -> bool:
        options = self.options
        if p.subject in options.waive or (options.theorems_only and all(map(is_pseudocode, p.claims))):
            return False
        if p.schedule != ("paper" if options.constants else self.schedule or p.schedule):
            return False
        return not options.replace or not options.replace.keys().isdisjoint(reached(p.scene, p.schedule))

    def _about(self, conjecture: Claim) -> Group:
        """The smallest scene that calls its subroutine, and one of the replacements if there are any."""
        name, replaced = conjecture.subroutine or "lsvee", self.options.replace.keys()
        for schedule in [self.schedule] if self.schedule else [*conjecture.schedules, *ALGORITHMS]:
            scenes = [
                scene for scene in SCENES if scene != STATEFUL and scene in ALGORITHMS[schedule].functions
            ]
            for scene in (*scenes, "lsvee"):
                calls = reached(scene, schedule)
                if name in (scene, *calls) and (not replaced or not replaced.isdisjoint(calls)):
                    return Group(scene, schedule, (), conjecture)
        raise UsageError(
            f"no search calls {' with '.join([name, *replaced])}, so {conjecture.id} is untested"
        )

    def groups(self, subjects: Sequence[Property | Claim]) -> Iterator[Group]:
        properties = [subject for subject in subjects if isinstance(subject, Property)]
        for key in dict.fromkeys((p.scene, p.schedule) for p in properties):
            yield Group(*key, tuple(p for p in properties if (p.scene, p.schedule) == key))
        yield from (self._about(c) for c in subjects if isinstance(c, Claim))

    def attempts(self, group: Group) -> Iterator[Group]:
        """`group`; then its conjecture in whole runs, if by then a replacement has used `run.state`."""
        yield group
        if group.conjecture and self._remembers and group.scene != "lsvee":
            yield group._replace(scene="lsvee")

    def items(self, subjects: Sequence[Property | Claim], first_only: bool = False) -> Iterator[Item]:
        """With `first_only`, each search ends at the first case that breaks anything."""
        report = Report(self.folder)
        for group in self.groups(subjects):
            results = (self._searched(attempt, report, first_only) for attempt in self.attempts(group))
            search, found = next(results)
            if not found:
                search, found = next((later for later in results if later[1]), (search, found))
            rows = [(p.id, p.subject, p.claims) for p in group.properties] or [(group.name, group.name, ())]
            expected = self.options.replace.keys() & reached(group.scene, group.schedule)
            yield from report.items(rows, search, found, sorted(expected - search.called))

    def _searched(
        self, group: Group, report: Report, first_only: bool
    ) -> tuple[Search, list[Counterexample]]:
        """With a shrunk counterexample to each subject that broke, and to any other claim that is news."""
        search = self.search(group, first_only)
        search.run()
        if search.always_crashes and not report.refuted:
            raise search.crashes[0]
        wanted = [claim for claim in search.found if claim in group.subjects or claim not in report.refuted]
        found = [self.counterexample(group, claim, self._smallest(group, search, claim)) for claim in wanted]
        if all(reproduces(one, self._snapshot, group.conjecture) for one in found):
            return search, found
        if self.options.replace and not self._isolated:  # a cache that outlives a run may fail within one too
            self._isolated = True
            search, found = self._searched(group, report, first_only)
            if found:
                return search, found
        raise UsageError(_UNSTEADY)

    def search(self, group: Group, first_only: bool = False) -> Search:
        options, conjecture = replace(self.options, schedule=group.schedule), group.conjecture
        problems = own.problems if (own := self._own(group.schedule)) else ()
        domain = Domain(options, problems, overstepping=group.overstepping, products=True)

        def judged(case: Case, theorems_only: bool) -> Verdict:
            functions = self._snapshot.restore() if self._isolated else options.replace
            variant = Variant(functions, theorems_only, options.waive)
            verdict = judge(case, variant, [p.subject for p in group.properties], conjecture)
            self._remembers |= bool(verdict.run.session._learner.state)
            if verdict.crash and not problems and isinstance(case.problem.regressors, Product):
                return Verdict(verdict.run, needs_a_table=verdict.crash)
            if verdict.broken and (log_term := case.calls[0].log_term):
                # A tie needs a stand-in for log(2N/δ), which is unfair to code that works that out itself.
                clear = replace(case.calls[0], log_term=log_term * (1 + Q(1, 10**6)))
                if judge(replace(case, calls=(clear,)), variant, (), conjecture).broken:
                    return Verdict(verdict.run)
            if case.calls[0].n and options.schedule != "adaptive" and _SAMPLE_SIZES & verdict.broken.keys():
                # So is a sample size of our own, to code that works out the schedule's.
                usual = replace(case.calls[0], n=None, log_term=None)
                if not judge(replace(case, calls=(usual,)), variant, (), conjecture).broken:
                    return Verdict(verdict.run)
            return verdict

        solved = [*models(options, group.scene, group.subjects)] if options.constants and not problems else []

        def generate(choose: Choices, large: bool) -> Case:
            if options.constants and choose.told(SOLVED):
                return solved_case(choose, options, group.scene)
            return SCENES[group.scene].generate(choose, domain._replace(large=large))

        return Search(
            generate,
            (*solved, *SCENES[group.scene].extremes),
            judged,
            group.subjects,
            self.examples or default_examples(group.scene, group.schedule),
            Random(f"{options.seed} {group.name}"),
            options.theorems_only,
            first_only,
        )

    def _smallest(self, group: Group, search: Search, claim: str) -> Example:
        example = shrunk(search, claim)
        if not (own := self._own(group.schedule)):
            return example
        domain = Domain(
            replace(self.options, schedule=group.schedule),
            overstepping=group.overstepping,
        )

        def breaks(problem: Problem) -> Example | None:
            choices = Choices(given=example.choices.answers)
            case = SCENES[group.scene].generate(choices, domain._replace(problems=[problem]))
            verdict = search.judge(case, example.theorems_only)
            return example._replace(verdict=verdict) if claim in verdict.broken else None

        return own.smallest(breaks) or example

    def counterexample(self, group: Group, claim: str, example: Example) -> Counterexample:
        own = (
            group.conjecture
            if group.conjecture and (claim not in CLAIMS or group.conjecture.premises)
            else None
        )
        return Counterexample(
            claim,
            example.verdict.broken[claim],
            example.verdict.run.record(),
            example.theorems_only,
            {name: self._reference(function) for name, function in self.options.replace.items()},
            self._reference(own.predicate) if own else None,
            waive=self.options.waive,
        )

    def _reference(self, function: Callable[..., Any]) -> str:
        return self.references.get(function) or reference_to(function)

    def _own(self, schedule: str) -> OwnProblems | None:
        if self.problems is None:
            return None
        from lsvee_checked.verification.falsify.own_problems import OwnProblems  # Hypothesis is slow to load

        assumptions = tuple(Options(schedule=schedule).upper_needs)
        if assumptions not in self._drawn:
            self._drawn[assumptions] = OwnProblems(self.problems, replace(self.options, schedule=schedule))
        return self._drawn[assumptions]
