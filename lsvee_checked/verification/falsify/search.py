"""One search of a scene: generate cases, and climb from the closest ones towards each bound."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from lsvee_checked.errors import UsageError
from lsvee_checked.verification.falsify.cases import Case, Luck
from lsvee_checked.verification.falsify.catalogue import STATEFUL
from lsvee_checked.verification.falsify.choices import LARGEST, SIZES, Answers, Choices, Hints, short
from lsvee_checked.verification.falsify.generate.common import REACHES
from lsvee_checked.verification.falsify.judging import CRASH, Verdict
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Kind
from lsvee_contracts.exact import Q

_LARGE = 0.2
"""The share of new cases that may be large."""
_HINTED = 0.3
_GROWN = 0.03
_CLIMBABLE_WORK = 5_000
_MOST_TOO_LONG = 5
_ALWAYS_CRASHES = 12
_LUCK = {"delta.earned", *(id for id, claim in CLAIMS.items() if claim.kind is Kind.EVENT)}


def is_pseudocode(claim: str) -> bool:
    return claim in CLAIMS and CLAIMS[claim].kind is Kind.PSEUDOCODE


def _niche(case: Case) -> Hashable:
    """A bound such as 8φ√K + τ₁ is nearly met whenever τ₁ dwarfs φ, which is no step towards passing it."""
    call, (H, K, _, _) = case.calls[0], case.problem.shape
    inherited = call.tau1 or call.epsilon_test or 0
    return H, min(K, 2), bool(call.phi and inherited > 4 * call.phi), call.n is None


def _on_the_edge(choices: Choices, verdict: Verdict) -> Answers | None:
    """The same case with its luck scaled to where the user's good events end, if they are about linear."""
    reaches = {name: r for name, r in choices.answers.items() if name in REACHES and r}
    silent = all(reading.standing == "vacuous" for reading in verdict.readings.values())
    if silent or not reaches or not 1e-6 < verdict.own_luck < 1e6 or 0.99 < verdict.own_luck <= 1:
        return None
    scaled = {name: short(0.999 * float(reach) / verdict.own_luck, 4) for name, reach in reaches.items()}
    return {**choices.answers, **scaled}


class Example(NamedTuple):
    choices: Choices
    large: bool
    theorems_only: bool
    verdict: Verdict


@dataclass
class Tally:
    """What the examples showed about one claim. `blockers` are other claims whose violation ended one."""

    standings: Counter[str] = field(default_factory=Counter)
    blockers: Counter[str] = field(default_factory=Counter)
    closest: float | None = None


@dataclass
class Search:
    """Looks for cases that break any claim, and steers towards the bounds of the `subjects`.

    After a case that departs from the pseudocode, it goes on with `theorems_only` to see what is lost.
    """

    generate: Callable[[Choices, bool], Case]
    extremes: Sequence[Hints]
    judge: Callable[[Case, bool], Verdict]
    subjects: Sequence[str]
    budget: int
    rng: Random
    theorems_only: bool = False
    first_only: bool = False
    """Stop at the first case that breaks anything."""
    examples: int = 0
    """Distinct ones."""
    too_long: int = 0
    tallies: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    found: dict[str, Example] = field(default_factory=dict)
    """For each claim that was broken, the least costly example."""
    typical: int = 0
    unlucky: Counter[str] = field(default_factory=Counter)
    """The good events that failed in the `typical` examples, whose samples were their expectations."""
    called: set[str] = field(default_factory=set)
    """The replacements that have run."""
    needs_a_table: list[UsageError] = field(default_factory=list)
    """Crashes on a generated product class, which code that is written for tables may have."""
    crashes: list[UsageError] = field(default_factory=list)
    _closest: dict[str, dict[Hashable, tuple[float, Choices]]] = field(default_factory=dict)
    """For each subject, the best small example of each niche: one niche's best is often a dead end."""
    _seen: set[int] = field(default_factory=set)

    def run(self, starts: Iterable[Answers] = ()) -> None:
        for answers in starts:
            self._try(Choices(self.rng, answers))
        small = [hints for hints in self.extremes if "large" not in hints]
        large = [hints for hints in self.extremes if "large" in hints]
        for hints in small[: self.budget // 4]:
            self._try(Choices(hints=hints))
        for _ in range(self.budget // 10):  # a small counterexample is quicker to shrink
            self._try(Choices(self.rng))
        for hints in large[: self.budget // 12]:
            self._try(Choices(self.rng, hints=hints), large=True)
        for _ in range(20 * self.budget):  # a user's few problems may have fewer cases than the budget
            if self._done:
                break
            climbable = [subject for subject in self._open if subject in self._closest]
            if not climbable or self.examples < 0.4 * self.budget or self.rng.random() < 0.3:
                self._try_afresh()
            else:
                self._climb(self.rng.choice(climbable))

    def counts(self, claim: str) -> bool:
        """Say whether breaking `claim` answers the search. Only its own failure refutes a conjecture."""
        return claim in (*self.subjects, CRASH) or any(s in CLAIMS or s == STATEFUL for s in self.subjects)

    def best_answers(self) -> list[Answers]:
        """Where a search with nearly the same constants should start."""
        closest = [max(niches.values(), key=lambda best: best[0])[1] for niches in self._closest.values()]
        return [choices.answers for choices in (*(e.choices for e in self.found.values()), *closest)]

    @property
    def always_crashes(self) -> bool:
        return len(self.crashes) == self.examples >= min(self.budget, _ALWAYS_CRASHES)

    @property
    def _open(self) -> list[str]:
        return [
            s for s in self.subjects if s not in self.found and not (self.theorems_only and is_pseudocode(s))
        ]

    @property
    def _done(self) -> bool:
        if self.examples >= self.budget or self.too_long >= _MOST_TOO_LONG or self.always_crashes:
            return True
        if self.first_only:
            return any(map(self.counts, self.found))
        return not self._open and not all(map(is_pseudocode, self.found))

    def _try_afresh(self) -> None:
        hinted = self.extremes and self.rng.random() < _HINTED
        extreme = self.rng.choice(self.extremes) if hinted else {}
        hints = {name: value for name, value in extreme.items() if self.rng.random() < 0.95}
        if "large" in hints:  # the corner itself has been tried
            hints = {name: value for name, value in hints.items() if value != LARGEST}
            if self.rng.random() < 0.7:
                del hints["large"]
        self._try(Choices(self.rng, hints=hints), large="large" in hints or self.rng.random() < _LARGE)

    def _climb(self, subject: str) -> None:
        ranked = sorted(self._closest[subject].values(), key=lambda best: -best[0])
        share, choices = ranked[int(len(ranked) * self.rng.random() ** 2)]
        if choices.ranges and share < 1 and self.rng.random() < 0.1:
            self._slide(subject, share, choices, self.rng.choice(list(choices.ranges)))
            return
        if self.rng.random() < _GROWN:
            self._grow(choices, self.rng.choice(list(SIZES)))
            return
        names = self.rng.sample(list(choices.answers), self.rng.randint(1, 5))
        self._try(Choices(self.rng, {name: v for name, v in choices.answers.items() if name not in names}))

    def _grow(self, choices: Choices, way: str) -> None:
        """The same case at the most of one size: a bound that lacks a factor of that size fails there."""
        kept = {name: value for name, value in choices.answers.items() if name != SIZES[way]}
        self._try(Choices(self.rng, kept, {"large": way, SIZES[way]: LARGEST}), large=True)

    def _slide(self, subject: str, share: float, choices: Choices, name: str) -> None:
        """Move one number in longer and longer steps, and then bisect: the best is at a threshold."""
        value, (low, high, _) = Q(choices.answers[name]), choices.ranges[name]
        step, factor = self.rng.choice((1, -1)) * 10 ** self.rng.uniform(-2.5, -0.3), -1.0
        for attempt in range(12):
            moved = short(min(high, max(low, float(value) * math.exp(step))), 7)
            reached = self._try(Choices(self.rng, {**choices.answers, name: moved})).get(subject, -math.inf)
            if reached > share:
                value, share, factor = moved, reached, 0.5 if factor == 0.5 else 2
            elif reached == share or (attempt and factor == -1):
                return
            elif factor != -1:
                factor = 0.5
            step *= factor

    def _try(self, choices: Choices, large: bool = False, adjusted: bool = False) -> dict[str, float]:
        """The share of its bound that each subject used, here or with the luck then `adjusted`."""
        if self._done:
            return {}
        case = self.generate(choices, large)
        key = hash((case.problem, case.epsilon, case.delta, case.luck, case.seed, case.calls))
        if key in self._seen:
            return {}
        self._seen.add(key)
        self.examples += 1
        verdict = self._judged(choices, large, case)
        if any(map(is_pseudocode, verdict.broken)) and not self.first_only:
            self.theorems_only = True
            verdict = self._judged(choices, large, case)
        self._count(case, verdict)
        shares = {
            s: r.share for s, r in verdict.readings.items() if r.standing == "met" and r.share is not None
        }
        for subject, share in shares.items():
            tally = self.tallies[subject]
            tally.closest = max(share, tally.closest or 0.0)
            if not large and verdict.run.work <= _CLIMBABLE_WORK:
                niches, niche = self._closest.setdefault(subject, {}), _niche(case)
                if niche not in niches or share >= niches[niche][0]:
                    niches[niche] = share, choices
        if not adjusted and not large and (answers := _on_the_edge(choices, verdict)):
            for subject, share in self._try(Choices(self.rng, answers), adjusted=True).items():
                shares[subject] = max(share, shares.get(subject, share))
        return shares

    def _judged(self, choices: Choices, large: bool, case: Case) -> Verdict:
        verdict = self.judge(case, self.theorems_only)
        for claim in verdict.broken:
            if claim not in self.found or verdict.run.work < self.found[claim].verdict.run.work:
                self.found[claim] = Example(choices, large, self.theorems_only, verdict)
        return verdict

    def _count(self, case: Case, verdict: Verdict) -> None:
        self.too_long += verdict.too_long
        self.crashes += [verdict.crash] if verdict.crash else []
        self.called |= verdict.run.session.options.replace.keys() - verdict.uncalled
        self.needs_a_table += [verdict.needs_a_table] if verdict.needs_a_table else []
        events = [id for id in verdict.fallen if id in _LUCK]
        if case.luck == Luck() and len(events) == len(verdict.fallen):
            self.typical += 1
            self.unlucky.update(events[:1])
        for subject in self.subjects:
            tally = self.tallies[subject]
            if subject in verdict.broken:
                tally.standings["met"] += 1
            elif verdict.broken:
                tally.blockers[next(iter(verdict.broken))] += 1
            if subject in verdict.readings and not (verdict.broken and subject in CLAIMS):
                tally.standings[verdict.readings[subject].standing] += 1
