"""Runs a case in a real `Session`: the product's subroutines, under the product's monitor."""

from __future__ import annotations

import inspect
import math
import warnings
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from lsvee_checked.core.call import Call
from lsvee_checked.core.claims import GIVEN
from lsvee_checked.core.events import Entered, Event, Judged
from lsvee_checked.environments.task import counted
from lsvee_checked.errors import LsveeError, Notice
from lsvee_checked.learner import kernels
from lsvee_checked.runs.algorithms import algorithm_named
from lsvee_checked.runs.session import Session
from lsvee_checked.verification.falsify.adversary import Adversary
from lsvee_checked.verification.falsify.cases import (
    Case,
    Counts,
    Deviations,
    PlannedCall,
    Request,
    Survivors,
    short,
    testing_for,
    training_for,
)
from lsvee_checked.verification.falsify.comparisons import Comparisons
from lsvee_checked.verification.falsify.random_bets import random_bets
from lsvee_contracts.claims.registry import Claim
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.protocol import Path, Stopped

_DECIDING = kernels.agree, kernels.passes
_FAR = 1000
_PARTS = "consensus", "td_elim", "dfs_learn", "explore_on_demand"


class CaseRun:
    """Makes the calls of a case. `error` is what ended them early, if anything did.

    `options` are keywords of `Session`. The comparisons of plain `subjects` are watched. If those are
    conjectures about a variant, the algorithm's other claims are `lenient`: excused, and the run goes on.
    A `quick` run leaves out the conclusions of ours that the subjects do not rest on.
    """

    def __init__(
        self, case: Case, options: Mapping[str, Any], subjects: Collection[str] = (), quick: bool = False
    ) -> None:
        self.case, self.error = case, cast(LsveeError | None, None)
        self.adversary = Adversary(case, lambda: bool(self.session.result().findings) and not case.samples)
        self.options, self.subjects = options, subjects
        self.calls: list[PlannedCall] = []
        self._returned: Any = None
        self._survivors: Survivors | None = case.calls[0].F if case.chained else None
        self._estimates: dict[Path, Any] = {}
        """The latest estimates at each path. The survivors only shrink, so old estimates still cover them."""
        self.began: dict[int, int] = {}
        """How many draws had been made before each call."""
        self._used: dict[tuple[Request, Q], tuple[float, Any]] = {}
        task = counted(case.problem)
        if case.seed is None:
            task = replace(task, environment=lambda rng: self.adversary)
        given: dict[str, Any] = {name: getattr(case, name) for name in ("epsilon", "delta", "constants")}
        given |= {"algorithm": case.algorithm or case.schedule, "seed": case.seed or 0}
        given |= {"max_calls": case.max_draws, **options}
        if case.seed is not None and (case.algorithm or algorithm_named(case.schedule)).plays_episodes:
            given.setdefault("max_episodes", 5 * case.max_draws)
        if case.schedule == "betting":
            given["replace"] = {"strategy": random_bets(case.seed or 0), **(given.get("replace") or {})}
        self.session = Session(task, **given)
        monitor = self.session._monitor
        self.adversary.running = lambda: monitor.call
        if any(call.log_term for call in case.calls):  # the lemmas must use the stand-in too
            vars(monitor.context.rules)["log_term"] = lambda training: training.log_term
        self.claims = monitor.judge.board.claims if monitor.judge else {}
        plain = [self.claims[id] for id in subjects if id in self.claims and self.claims[id].plain]
        self.comparisons = Comparisons(
            lambda: getattr(getattr(monitor.call, "parameters", case), "phi", case.epsilon)
        )
        self._premises = set[str]().union(*(rests_on(self.claims, claim.id) for claim in plain))
        self._about_a_part = case.of_lsvee and any(c.subroutine in _PARTS for c in plain)
        self._watched = [claim.predicate for claim in plain]
        if subjects:
            deciding: Any = case.algorithm.functions.values() if case.algorithm else _DECIDING
            self._watched += [f for f in map(inspect.unwrap, deciding) if inspect.isfunction(f)]
        self.lenient: set[str] = set()
        variant = options.get("replace") or case.constants
        if monitor.judge and variant and subjects and sum(bool(c.subroutine) for c in plain) == len(subjects):
            self.lenient = {id for id, c in self.claims.items() if not c.subroutine and c.kind not in GIVEN}
            self.lenient -= {"call.result", "environment.sample", *monitor.judge.board.excusable}
            monitor.judge.board.excusable = {*monitor.judge.board.excusable, *self.lenient}
        if quick and monitor.judge:
            needed = {"call.result", "delta.earned", *(id for c in plain for id in (*c.premises, *c.earlier))}
            unneeded = {id for id, c in self.claims.items() if not c.plain and c.kind not in GIVEN} - needed
            monitor.judge._left_out |= unneeded
        if case.deviations != Deviations() and any(claim.share is not None for claim in self.claims.values()):
            self.session.listen(self.listen, verdicts=True)

    def listen(self, event: Event) -> None:
        """Note how much of a plain good event's bound was used, for each request that may have used it."""
        if isinstance(event, Entered):
            self.began[event.call.number] = self.adversary.draws
        elif isinstance(event, Judged) and event.claim.share and event.call and event.check is not None:
            if self.case.deviations.unbounded and self._premises and event.claim.id not in self._premises:
                return
            used = share if (share := event.check.share) is not None else 0.5 if event.check.holds else 1.5
            draws = self.draws_of(event.call) or list(self.adversary.latest)
            if extent := max((abs(extent) for _, extent in draws), default=0):
                for draw in draws:
                    if used / float(extent) > self._used.get(draw, [-math.inf])[0]:
                        self._used[draw] = used / float(extent), event.check.bound

    def draws_of(self, call: Call) -> list[tuple[Request, Q]]:
        """List the requests since a call began, each with its extent."""
        return [draw for draw, turn in self.adversary.latest.items() if turn >= self.began[call.number]]

    def refitted(self, near: float) -> Case | None:
        """Scale each deviation to where its good events end if they are linear. None if all are `near`."""
        scales, unwatched = dict(self.case.scales), () if self.case.of_lsvee else self.adversary.latest
        for draw, (used, bound) in {**dict.fromkeys(unwatched, (0, None)), **self._used}.items():
            if not (room := self.adversary.rooms.get(draw[0])):
                continue
            scale = scales.get(draw, ONE)
            if used < 1e-6:  # as on the free side of a one-sided event
                if self.case.deviations.unbounded and scale == 1:
                    scales[draw] = Q(_FAR)
            elif not (0.5 if scale * room == bound else near) < used <= 1:
                scale = short(float(scale) * 0.997 / used, 6)
                is_radius = isinstance(bound, Q) and 0.9 < scale * room / bound < 1.2  # then meet it exactly
                scales[draw] = bound / room if bound and is_radius else scale
        if scales != self.case.scales:
            return replace(self.case, scales=scales)
        return self._with_whole_counts() if self.case.whole and self.adversary.rooms else None

    def _with_whole_counts(self) -> Case | None:
        """Lower δ until the first sample's size, if it is Hoeffding's, is a multiple of its denominators."""
        request, room = next(iter(self.adversary.rooms.items()))
        room *= next((scale for draw, scale in self.case.scales.items() if draw[0] == request), ONE)
        chances = self.adversary.chances(request._replace(n=0)).values()
        unit = math.lcm(*(int(number.denominator) for number in (room, *chances)))
        if not 0 < (more := -request.n % unit) * float(room) ** 2 < 5:
            return None
        return replace(self.case, delta=short(float(self.case.delta) * math.exp(-2 * more * room**2), 6))

    def regressors(self, call: PlannedCall) -> Survivors:
        return tuple(range(self.case.problem.shape.N)) if call.F is None else call.F

    def perform(self) -> CaseRun:
        try:
            # A case may break a precondition, and a loop's cap may end a call.
            quiet = warnings.catch_warnings(action="ignore", category=Notice)
            with quiet, suppress(Stopped), self.comparisons.watching(self._watched):
                for planned in self.case.calls:
                    self.calls.append(call := self._fed(planned) if self.case.chained else planned)
                    returned = self._returned = self._call(call)
                    if self.case.chained:
                        self._survivors = tuple(
                            map(int, getattr(returned, "survivors", self.regressors(call)))
                        )
                        self._estimates[call.path] = getattr(
                            returned, "estimates", self._estimates.get(call.path)
                        )
        except LsveeError as error:
            self.error = error
        return self

    def _fed(self, call: PlannedCall) -> PlannedCall:
        call, (H, K, _, _) = replace(call, F=self._survivors), self.case.problem.shape
        F = self.regressors(call)
        if call.subroutine == "td_elim" and len(call.path) < H - 1:
            below = (self._estimates[*call.path, a] for a in range(K))
            return replace(call, children=tuple(tuple(child[f] for f in F) for child in below))
        if call.subroutine == "explore_on_demand":
            return replace(call, v_star_estimate=self._estimates[()][F[0]])
        return call

    def _call(self, call: PlannedCall) -> Any:
        case, session, F = self.case, self.session, call.F
        match call.subroutine:
            case "consensus":
                testing = testing_for(session.schedule, case.epsilon, case.delta, call)
                return session.consensus(call.path, F, testing)
            case "td_elim":
                children = call.children and [
                    dict(zip(self.regressors(call), row, strict=True)) for row in call.children
                ]
                training = training_for(session.schedule, case.epsilon, case.delta, call)
                return session.td_elim(call.path, F, children or None, training)
            case "dfs_learn":
                return session.dfs_learn(call.path, F)
            case "explore_on_demand":
                return session.explore_on_demand(call.v_star_estimate or 0, F)
            case "lsvee":
                return session.lsvee(F)

    def record(self) -> Case:
        """Make a case of the calls so far, with every argument and sample spelt out."""
        samples = {request: _without_repeats(drawn) for request, drawn in self.adversary.drawn.items()}
        return replace(
            self.case, calls=tuple(self.calls), samples=samples, chained=False, deviations=Deviations()
        )

    @property
    def kind(self) -> tuple[object, ...]:
        """A summary of the case. The climb keeps a best example of each kind."""
        case, call, (H, _, M, N) = self.case, self.case.calls[0], self.case.problem.shape
        if call.phi:
            dwarfed = (call.tau1 or call.epsilon_test or 0) > 4 * call.phi
            return call.subroutine, len(call.path) < H - 1, dwarfed, call.n is None
        if call.subroutine == "lsvee" and self._about_a_part:
            return call.subroutine, self.session._monitor.context.iterations > 1
        f, model = getattr(self._returned, "regressor", None), self.session._monitor.context.model
        errs = isinstance(f, int) and model.policy_value(f) < model.optimal_value
        if case.of_lsvee:
            return call.subroutine, min(H, 3), H > 1 and M > 1, errs, self.session._monitor.context.iterations
        return H > 1, N > 3, errs, errs and 3 * case.epsilon > 1

    @property
    def work(self) -> int:
        """A count that grows like the time taken, so that limits on it leave a seed's result fixed."""
        problem = self.case.problem
        rows = (len(problem.table[e.observation]) for state in problem.states for e in state.emissions)
        cells = problem.shape.K * sum(rows)
        context, draws = self.session._monitor.context, self.adversary.draws
        if self.case.seed is not None or self.session.options.algorithm.plays_episodes:
            draws = max(draws, sum(context.calls.values())) + 10 * context.iterations
        return (
            300
            + 2 * cells
            + 60 * len(self.adversary.drawn)
            + self.comparisons.count // 2
            + draws * (10 + cells // (4 * len(problem.states)))
        )


def rests_on(claims: Mapping[str, Claim], id: str) -> set[str]:
    """Collect the claim, its premises, theirs, and so on."""
    found, pending = set(), [id]
    while pending:
        if (id := pending.pop()) not in found and id in claims:
            found.add(id)
            pending += claims[id].premises + claims[id].earlier
    return found


def _without_repeats(drawn: list[Counts]) -> tuple[Counts, ...]:
    end = len(drawn)
    while end > 1 and list(drawn[end - 1].items()) == list(drawn[end - 2].items()):
        end -= 1
    return tuple(drawn[:end])
