"""The contracts of TD-ELIM that every schedule shares: Algorithm 7, and Conditions 1 and 2."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from lsvee_checked.errors import UsageError
from lsvee_checked.monitor.consensus import sample_means
from lsvee_checked.monitor.frame import Frame, World, columns, exact_estimates
from lsvee_checked.monitor.listings import td_elim_step
from lsvee_checked.monitor.td_analysis import Lesson, analysis_for
from lsvee_contracts.claims import pseudocode
from lsvee_contracts.claims.registry import VACUOUS, Check, worst
from lsvee_contracts.claims.td_elim import alive, condition1, condition2, in_range
from lsvee_contracts.estimators import forecasts, total_loss
from lsvee_contracts.exact import ZERO, Num, Q
from lsvee_contracts.protocol import Estimates, Observation, Path, Row, Survivors, Trained
from lsvee_contracts.regressors import Kinds, refine
from lsvee_contracts.schedules.base import Training


def _child_values(world: World, s: int, F: Survivors) -> tuple[list[dict[int, Q]], Kinds[tuple[Row, ...]]]:
    """V^f at each child of s, and the regressors sorted by those and by their rows at s."""
    truth = world.known
    values = [truth.predicted(child, F) for child in truth.problem.children[s]]
    values = values or [dict.fromkeys(F, ZERO)] * world.schedule.shape.K
    return values, refine(world.regressors.by_rows(F, truth.support[s]), F, columns(values, F))


def _condition2(world: World, s: int, F: Survivors, training: Training) -> Check:
    tau1: Num | None = training.tau1
    if tau1 is None:
        return VACUOUS
    return worst([condition2(values, tau1) for values in world.memo(_child_values)(s, F)[0]])


class TdElimFrame(Frame):
    name = "td_elim"
    returns = "(survivors, estimates)"
    path: Path

    def accept(self, path: Path, F: Survivors, children: Sequence[Estimates], training: Training) -> None:
        self.path, self.F, self.training = tuple(path), tuple(F), training
        K = self.world.schedule.shape.K
        self.children = [exact_estimates(child) for child in children]
        try:
            self.columns = columns(self.children, self.F)
        except KeyError as missing:
            raise UsageError(f"td_elim needs a child estimate for regressor {missing}") from None
        if len(self.children) != K:
            raise UsageError(f"td_elim needs estimates for {K} children, not {len(self.children)}")
        self.step = td_elim_step(self.path, self.F, self.columns, training)

    def enter(self) -> None:
        world, board, F, training = self.world, self.board, self.F, self.training
        world.spent += training.delta
        world.trainings += 1
        if self.parent is None:
            board.record("assumption.samples", pseudocode.enough_samples(training.n, training.needed))
        if world.truth is None:
            board.skip("thm3.pre.alive", "thm3.pre.range", "thm3.pre.estimation", "thm3.pre.bias")
            return
        s = world.truth.state_at(self.path)
        values, base = world.memo(_child_values)(s, F)
        self.kinds = refine(base, F, self.columns)
        given = [{f: child[f] for f in self.kinds.first} for child in self.children]
        board.record("thm3.pre.alive", alive(world.truth.f_star, F))
        board.record("thm3.pre.range", in_range([value for child in given for value in child.values()]))
        errors = [condition1(child, true, training.phi) for child, true in zip(given, values, strict=True)]
        board.record("thm3.pre.estimation", max(errors, key=lambda check: check.measured))
        board.record("thm3.pre.bias", world.memo(_condition2)(s, F, training))

    def read(self, returned: Any) -> Trained:
        return read_trained(returned)

    def finish(self, result: Trained) -> None:
        world, board = self.world, self.board
        check_trained(self, result)
        asked: dict[object, int] = {("explore", self.path, (1,) * world.schedule.shape.K): self.training.n}
        board.record("td_elim.sample", pseudocode.td_elim_sample(self.totals(), asked))
        lesson = self._recompute(result) if self.sample("explore") else None
        if lesson is None:
            board.skip("td_elim.survivors", "td_elim.estimates")
        analysis_for(world.schedule, self.training).check(
            world, self.path, self.training, result.survivors, lesson
        )

    def _recompute(self, result: Trained) -> Lesson:
        """Do Algorithm 7 again from the raw sample, and compare."""
        world, board, F, sample = self.world, self.board, self.F, self.sample("explore")
        seen: dict[Observation, int] = {}
        for (x, _, _), count in sample.items():
            seen[x] = seen.get(x, 0) + count
        if world.truth:
            observations: tuple[Observation, ...] = world.truth.support[world.truth.state_at(self.path)]
            kinds = self.kinds
        else:
            observations = tuple(seen)
            kinds = refine(world.regressors.by_rows(F, observations), F, self.columns)
        position = {x: i for i, x in enumerate(observations)}
        cells = [(position[x], a, reward, count) for (x, a, reward), count in sample.items()]
        n = sum(seen.values())
        guesses = [
            forecasts(rows, [child[f] for child in self.children])
            for f, rows in zip(kinds.first, kinds.keys, strict=True)
        ]
        risks = [total_loss(guess, cells) / n for guess in guesses]
        least = min(risks)

        kept = set(result.survivors)
        fates = {(kind, True): f for kind, f in enumerate(kinds.first)}
        if len(kept) < len(F):
            fates = {(kind, f in kept): f for f, kind in kinds.of.items()}
        decisions = [
            pseudocode.td_elim_survivors(stays, risks[kind], least, self.training.margin)._replace(
                regressors=(f,)
            )
            for (kind, stays), f in fates.items()
        ]
        board.record("td_elim.survivors", worst(decisions))
        expected, means = sample_means(world, self.path, result.survivors, seen)
        board.record("td_elim.estimates", pseudocode.td_elim_estimates(result.estimates, expected))
        survivors = {f: kind for (kind, stays), f in fates.items() if stays}
        return Lesson(n, cells, kinds, guesses, risks, survivors, means)


def read_trained(returned: Any) -> Trained:
    """Estimates of regressors that did not survive are dropped."""
    survivors, estimates = tuple(returned[0]), exact_estimates(returned[1])
    if len(estimates) > len(survivors):
        estimates = {f: estimates[f] for f in survivors if f in estimates}
    return Trained(survivors, estimates)


def check_trained(frame: Frame, result: Trained) -> None:
    survivors = frame.F if result.survivors == frame.F else result.survivors
    covered = result.estimates.keys() == set(survivors)
    frame.board.record("call.result", pseudocode.well_formed(survivors, frame.F, covered))
