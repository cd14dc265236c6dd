"""Which properties to search for a request, and the searches that answer it."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from hypothesis.strategies import SearchStrategy

from lsvee_checked.core.claims import GIVEN, Statement, claim_of, several
from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_whole
from lsvee_checked.runs.algorithms import ALGORITHMS
from lsvee_checked.runs.options import Numeric, Options
from lsvee_checked.runs.own_claims import own_claims
from lsvee_checked.runs.user_code import reference_to
from lsvee_checked.verification.falsify.cases import LSVEE, OWN, STATEFUL, Case
from lsvee_checked.verification.falsify.catalogue import CATALOGUE, FAMILIES, Property, properties, reached
from lsvee_checked.verification.falsify.climb import Values
from lsvee_checked.verification.falsify.generate.common import Domain
from lsvee_checked.verification.falsify.generate.solved import solved_cases
from lsvee_checked.verification.falsify.judging import CaseVerdict, judge
from lsvee_checked.verification.falsify.reporting import Report
from lsvee_checked.verification.falsify.reproducing import Snapshot, reproduces
from lsvee_checked.verification.falsify.search import WORK_PER_EXAMPLE, Example, Search
from lsvee_checked.verification.falsify.storage import Counterexample, check_folder, from_document
from lsvee_checked.verification.falsify.strategies import drawn
from lsvee_checked.verification.items import Item, select
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Claim, Kind
from lsvee_contracts.classes.product import Product
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem

_WORK_SHARES = {OWN: 2, "consensus": 0.75, "td_elim": 0.75}
"""A user's algorithm has fewer claims to check, and single calls leave time for the solver."""
OWN_EXAMPLES, OWN_WORK, _SOLVER_SECONDS = 6000, 3_800_000, 15
"""The default for a user's own lemma or algorithm, which has a search to itself."""
_WHY_NONE = {
    Kind.ASSUMPTION: "it is an assumption, so a case that breaks it refutes nothing",
    Kind.EVENT: "it is a good event, which may fail; `lsvee audit` measures how often",
}


def falsify(
    *ids: str,
    conjectures: Iterable[Statement] = (),
    replace: Mapping[str, Callable[..., Any]] | None = None,
    constants: Mapping[str, Numeric] | None = None,
    theorems_only: bool = False,
    waive: Iterable[str] = (),
    schedule: str | None = None,
    algorithm: Any = None,
    problems: SearchStrategy[Problem] | None = None,
    examples: int | None = None,
    seed: int = 0,
    save_to: str | os.PathLike[str] | None = None,
) -> list[Item]:
    """Search for counterexamples to the claims `ids` and to the `conjectures`; with neither, to every claim.

    `problems` is a Hypothesis strategy whose problems take the place of the generated ones. `examples` is
    the budget of each search. Counterexamples are written to the folder `save_to`, if given. With a
    `schedule` or an `algorithm`, no other is searched.
    """
    given: dict[str, Any] = {"replace": replace, "constants": constants, "waive": waive}
    given |= {"theorems_only": theorems_only, "schedule": schedule, "algorithm": algorithm, "seed": seed}
    falsifier = Falsifier(given, examples, save_to, problems)
    return list(falsifier.items(falsifier.groups(ids, conjectures)))


class Group(NamedTuple):
    """The `properties` that share one search: ours of a family and schedule, or one `conjecture`."""

    family: str
    schedule: str
    properties: tuple[Property, ...]
    conjecture: Claim | None = None

    @property
    def name(self) -> str:
        return self.conjecture.id if self.conjecture else f"{self.schedule} {self.family}"

    @property
    def subjects(self) -> list[str]:
        return [p.subject for p in self.properties]


class Falsifier:
    """Searches under the `given` options of a run."""

    def __init__(
        self,
        given: Mapping[str, Any],
        examples: int | None = None,
        folder: str | os.PathLike[str] | None = None,
        problems: SearchStrategy[Problem] | None = None,
    ) -> None:
        waive, chosen = several(given.get("waive"), "waive"), given.get("schedule") or given.get("algorithm")
        # The default schedule is the first that has every claim to be waived.
        having = (name for name in ALGORITHMS if all(id in Options(schedule=name).claims() for id in waive))
        schedule = given.get("schedule") or ("paper" if chosen else next(having, "paper"))
        self.options = Options.read({**given, "waive": waive, "schedule": schedule})
        self.schedule = Domain(self.options).schedule if chosen else None
        """If there is one, no other is searched."""
        self.examples = None if examples is None else read_whole(examples, "examples", 1)
        check_folder(folder)
        self.folder, self.problems = folder, problems
        self.memory: dict[tuple[str, str], list[Values]] = {}
        """The examples from which each search starts."""
        self._snapshot = Snapshot(self.options.replace)
        self._isolated = False
        """Whether each case gets a new copy of the replacements."""

    def _domain(self, schedule: str) -> Domain:
        return Domain(
            self.options if schedule == OWN else replace(self.options, schedule=schedule), large=True
        )

    def groups(self, ids: Sequence[str], statements: Iterable[Statement]) -> list[Group]:
        """Plan the searches for the claims `ids` and the conjectures, or refuse those that cannot run."""
        options, conjectures = self.options, [claim_of(statement) for statement in statements]
        if len({conjecture.id for conjecture in conjectures}) < len(conjectures):
            raise UsageError("two conjectures have the same name")
        known = replace(options, conjectures=tuple(c.predicate for c in conjectures)).claims()
        lemmas = [conjecture for conjecture in conjectures if conjecture.share is None]
        used = {claim.id for claim in own_claims([c.predicate for c in lemmas], options.algorithm)}
        if event := next((c for c in conjectures if c.id not in used), None):
            raise UsageError(f"{event.id} cannot be refuted: {_WHY_NONE[Kind.EVENT]}")
        for lemma in lemmas:
            if options.constants and (schedule := self._about(lemma).schedule) != "paper":
                raise UsageError(f"{lemma.id} is about {schedule}, whose constants are fixed")
        catalogue = tuple(properties(options)) if self.schedule == OWN else CATALOGUE
        for id in ids:
            if not isinstance(id, str):
                raise UsageError(f"an id is text, not {id!r:.80}; your own claims go in conjectures=[…]")
            claim = known.get(id) or CLAIMS.get(id)
            if claim and not any(name.startswith(id) for p in catalogue for name in p.claims):
                reason = _WHY_NONE.get(claim.kind, "`lsvee lower-bound` checks it")
                if options.replace and claim.kind is Kind.EVENT:
                    reason += ". If your code breaks it on a good sample, the theorems' searches report that"
                raise UsageError(f"{id} has no property: {reason}")
        chosen = []
        if ids or not lemmas:
            chosen = select(ids, catalogue, lambda p: (p.id, *(p.claims if p.family != STATEFUL else ())))
            only = "paper" if options.constants else self.schedule or (None if ids else self.default_schedule)
            if not (
                chosen := [p for p in chosen if only in (None, p.schedule) and self._bears_on_changes(p)]
            ):
                raise UsageError(
                    "none of those properties applies: constants change only the paper schedule, a "
                    "replacement must run in the calls searched, and --theorems-only leaves out the "
                    "pseudocode's claims"
                )
        groups = [
            Group(*key, tuple(p for p in chosen if (p.family, p.schedule) == key))
            for key in dict.fromkeys((p.family, p.schedule) for p in chosen)
        ]
        groups += map(self._about, lemmas)
        calls = {name for g in groups for name in reached(g.family, self._domain(g.schedule))}
        if missed := options.replace.keys() - calls:
            raise UsageError(
                f"these searches never call {min(missed)}, so they would say nothing about yours"
            )
        return groups

    @property
    def default_schedule(self) -> str | None:
        """The schedule to search if none is named. Code can be right under one and wrong under another."""
        for name in ALGORITHMS if self.options.replace and not self.schedule else ():
            calls, claims = reached("lsvee", self._domain(name)), Options(schedule=name).claims()
            if self.options.replace.keys() <= set(calls) and claims.keys() >= set(self.options.waive):
                return name
        return None

    def _bears_on_changes(self, p: Property) -> bool:
        options, domain = self.options, self._domain(p.schedule)
        claim = options.theorems_only and domain.options.claims().get(p.subject)
        if claim and claim.kind is Kind.PSEUDOCODE:
            return False
        unreached = options.replace and options.replace.keys().isdisjoint(reached(p.family, domain))
        return p.subject not in options.waive and not unreached

    def _about(self, conjecture: Claim) -> Group:
        """Find the smallest family that calls its subroutine, and one of any replacements."""
        name, replaced = conjecture.subroutine or "lsvee", self.options.replace.keys()
        for schedule in [self.schedule] if self.schedule else [*conjecture.schedules, *ALGORITHMS]:
            domain = self._domain(schedule)
            families = [f for f in FAMILIES if schedule in LSVEE and f in domain.options.algorithm.functions]
            for family in (*families, "lsvee"):
                calls = reached(family, domain)
                if name in (family, *calls) and (not replaced or not replaced.isdisjoint(calls)):
                    stated = Property(conjecture.id, (), family, schedule)
                    return Group(family, schedule, (stated,), conjecture)
        raise UsageError(
            f"no search calls {' with '.join([name, *replaced])}, so {conjecture.id} is untested"
        )

    def items(self, groups: Iterable[Group], first_only: bool = False) -> Iterator[Item]:
        """Search, shrink and report. With `first_only`, each search ends at its first find."""
        report = Report(self.folder)
        for group in groups:
            search, found = self._reproduced(group, report, first_only)
            expected = self.options.replace.keys() & reached(group.family, self._domain(group.schedule))
            yield from report.items(group.properties, search, found, sorted(expected - search.called))

    def _reproduced(
        self, group: Group, report: Report, first_only: bool
    ) -> tuple[Search, list[tuple[Counterexample, Example]]]:
        """Shrink a counterexample to each subject that broke, and to any other claim that is news."""
        search = self.search(group, first_only)
        if search.always_crashes and not report.refuted:
            raise search.crashes[0]
        wanted = [claim for claim in search.found if claim in search.subjects or claim not in report.refuted]
        shrunk = {claim: search.shrunk(claim) for claim in wanted}
        found = [(self.counterexample(group, claim, example), example) for claim, example in shrunk.items()]
        if all(reproduces(one, self._snapshot, group.conjecture) for one, _ in found):
            return search, found
        if self.options.replace and not self._isolated:  # a cache that outlives a run may fail within one too
            self._isolated = True
            if (again := self._reproduced(group, report, first_only))[1]:
                return again
        raise UsageError(
            "the same case gave two results. Your functions must depend only on their arguments, and keep "
            "nothing from one run to the next"
        )

    def search(self, group: Group, first_only: bool = False) -> Search:
        domain, conjecture = self._domain(group.schedule), group.conjecture
        fewer_premises = conjecture and (conjecture.without or conjecture.inherits != GIVEN)
        domain = domain._replace(
            false_premises=bool(fewer_premises),
            whole_runs=bool(conjecture) and group.family != "lsvee",
        )
        options, key = domain.options, (group.name, group.family)
        usual, work = (
            OWN_EXAMPLES,
            OWN_WORK * _WORK_SHARES.get(OWN if group.schedule == OWN else group.family, 1),
        )
        if not conjecture and group.schedule != OWN:
            usual = FAMILIES[group.family].examples
            work = usual * WORK_PER_EXAMPLE
        search = Search(
            partial(drawn, group.family, domain, self.problems),
            partial(self._judged, group, claims := options.claims()),
            claims,
            group.subjects,
            self.examples or usual,
            math.inf if self.examples else work,
            f"{options.seed} {group.name}",
            options.theorems_only,
            first_only,
        )
        solved = () if self.problems is not None else solved_cases(options, group.family, group.subjects)
        search.run(solved, self.memory.get(key, ()))
        if search.found or key not in self.memory:
            self.memory[key] = search.best_values()
        default = not (self.examples or options.constants or options.replace) and self.problems is None
        if conjecture and default and group.family in ("consensus", "td_elim") and not search.found:
            self._solve(search, conjecture)
        return search

    def _solve(self, search: Search, conjecture: Claim) -> None:
        """Have `symbolic` explore a conjecture. Its counterexample is judged like any other case."""
        from lsvee_checked.verification.symbolic import check  # it imports this package

        try:
            items = check(conjectures=[conjecture.predicate], seconds=_SOLVER_SECONDS)
        except UsageError:
            search.solver = "; `symbolic` cannot take it"
            return
        for item in items:
            search.solver = f"; `symbolic`, at fixed sizes: {item.status}"
            if document := item.data["counterexample"]:
                search.try_case(from_document(document).case, item.data.get("tool", "z3"))

    def _judged(
        self, group: Group, claims: Mapping[str, Claim], case: Case, theorems_only: bool
    ) -> CaseVerdict:
        options = {
            "replace": self._snapshot.restore() if self._isolated else self.options.replace,
            "theorems_only": theorems_only,
            "waive": [id for id in self.options.waive if id in claims],
            "conjectures": [group.conjecture.predicate] if group.conjecture else [],
        }
        quick = bool(group.conjecture) and case.of_lsvee and not (self.options.replace or case.constants)
        verdict, call = judge(case, options, group.subjects, quick), case.calls[0]
        if verdict.crash and self.problems is None and isinstance(case.problem.regressors, Product):
            return CaseVerdict(verdict.run, verdict.work, notes=["your code failed on a product class"])
        # A stand-in for log(2N/δ), or a sample size of our own, is unfair to code that works them out itself.
        fairer = [replace(call, log_term=call.log_term * (1 + Q(1, 10**6)))] if call.log_term else []
        if (
            call.n
            and case.schedule != "adaptive"
            and {"consensus.sample", "td_elim.sample"} & {*verdict.broken}
        ):
            fairer.append(replace(call, n=None, log_term=None))
        for other in fairer if verdict.broken else ():
            # The stand-in serves only for a tie. So a failure that outlasts the tie is the stand-in's doing.
            if bool(judge(replace(case, calls=(other,)), options, group.subjects).broken) == bool(
                other.log_term
            ):
                return CaseVerdict(verdict.run, verdict.work)
        return verdict

    def counterexample(self, group: Group, claim: str, example: Example) -> Counterexample:
        own = group.conjecture and (claim not in CLAIMS or group.conjecture.premises)
        return Counterexample(
            claim,
            example.verdict.broken[claim],
            example.verdict.run.record(),
            example.theorems_only,
            {name: reference_to(function) for name, function in self.options.replace.items()},
            reference_to(group.conjecture.predicate) if own and group.conjecture else None,
            waive=example.verdict.run.session.options.waive,
            algorithm=self.options.own_reference or None,
        )
