"""The contracts of TD-ELIM that every schedule shares: Algorithm 7, and Conditions 1 and 2."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from lsvee_checked.errors import UsageError
from lsvee_checked.monitor import tails
from lsvee_checked.monitor.consensus import sample_means
from lsvee_checked.monitor.frame import Frame, World
from lsvee_checked.monitor.lesson import Lesson, Setting, excess_risks, setting_at
from lsvee_checked.monitor.listings import td_elim_step
from lsvee_checked.monitor.scoreboard import Checks
from lsvee_checked.monitor.td_analysis import analysis_for
from lsvee_contracts.claims import pseudocode
from lsvee_contracts.claims.registry import VACUOUS, Check, worst
from lsvee_contracts.claims.td_elim import alive, condition1, condition2, in_range
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.partition import ByKind, frozen
from lsvee_contracts.protocol import Estimates, Observation, Path, Survivors, Trained
from lsvee_contracts.schedules.base import Training


def _child_values(world: World, s: int, F: Survivors) -> list[dict[int, Q]]:
    """V^f at each child of s; 0 past level H."""
    values = [world.known.predicted(child, F) for child in world.known.problem.children[s]]
    return values or [dict.fromkeys(F, ZERO)] * world.schedule.shape.K


def _condition2(world: World, s: int, F: Survivors, training: Training) -> Check:
    tau1 = training.tau1
    return VACUOUS if tau1 is None else worst([condition2(v, tau1) for v in _child_values(world, s, F)])


def _preconditions(world: World, s: int, setting: Setting, training: Training) -> Checks:
    F = setting.partition.F
    given = [{f: child[f] for f in setting.partition.first} for child in setting.children]
    yield "thm3.pre.alive", alive(world.known.f_star, F)
    yield "thm3.pre.range", in_range([value for child in given for value in child.values()])
    pairs = zip(given, _child_values(world, s, F), strict=True)
    errors = [condition1(child, true, training.phi) for child, true in pairs]
    yield "thm3.pre.estimation", max(errors, key=lambda check: check.measured)
    yield "thm3.pre.bias", world.memo(_condition2)(s, F, training)


def _pseudocode(training: Training, result: Trained, excesses: ByKind, means: ByKind) -> Checks:
    kept, least, partition = set(result.survivors), min(excesses.distinct), excesses.partition
    fates = {(kind, True): f for kind, f in enumerate(partition.first)}
    if len(kept) < len(partition.F):
        fates = {(kind, f in kept): f for f, kind in partition.of.items()}
    decisions = [
        pseudocode.td_elim_survivors(stays, excesses[f], least, training.margin)._replace(regressors=(f,))
        for (_, stays), f in fates.items()
    ]
    yield "td_elim.survivors", worst(decisions)
    yield "td_elim.estimates", pseudocode.td_elim_estimates(result.estimates, means)


class TdElimFrame(Frame):
    name = "td_elim"
    returns = "(survivors, estimates)"
    samples = "explore"
    path: Path

    def accept(self, path: Path, F: Survivors, children: Sequence[Estimates], training: Training) -> None:
        self.path, self.F, self.training = tuple(path), tuple(F), training
        K = self.world.schedule.shape.K
        try:
            self.children = tuple([frozen(child).restricted(self.F) for child in children])
        except KeyError as missing:
            raise UsageError(f"td_elim needs a child estimate for regressor {missing}") from None
        if len(self.children) != K:
            raise UsageError(f"td_elim needs estimates for {K} children, not {len(self.children)}")
        self.step = td_elim_step(self.path, self.F, self.children, training)

    def enter(self) -> None:
        world, board, training = self.world, self.board, self.training
        world.spent += training.delta
        world.trainings += 1
        if self.parent is None:
            board.record("assumption.samples", pseudocode.enough_samples(training.n, training.needed))
        if self.state is None:
            board.skip("thm3.pre.alive", "thm3.pre.range", "thm3.pre.estimation", "thm3.pre.bias")
        else:
            self.setting = world.memo(setting_at)(self.state, self.F, self.children)
            board.record_from(_preconditions, world, self.state, self.setting, training)

    def read(self, returned: Any) -> Trained:
        return read_trained(returned)

    def finish(self, result: Trained) -> None:
        world, board, training, s = self.world, self.board, self.training, self.state
        check_trained(self, result)
        asked: dict[object, int] = {("explore", self.path, (1,) * len(self.children)): training.n}
        board.record("td_elim.sample", pseudocode.td_elim_sample(self.drawn, asked))
        analysis, n, lesson = analysis_for(world.schedule, training), sum(self.sample.values()), None
        board.record_from(tails.of_training, world, training, n)
        if self.sample:  # do Algorithm 7 again from the raw sample
            seen: dict[Observation, int] = {}
            for (x, _, _), count in self.sample.items():
                seen[x] = seen.get(x, 0) + count
            setting = Setting(world, tuple(seen), self.F, self.children) if s is None else self.setting
            means = sample_means(world, result.survivors, seen)
            lesson = Lesson(setting, excess_risks(setting, self.sample), means)
            board.record_from(_pseudocode, training, result, lesson.excesses, means)
        else:
            board.skip("td_elim.survivors", "td_elim.estimates")
        if s is None:
            board.skip(*analysis.sampled, *analysis.concluded)
        else:
            board.record_from(
                analysis.evaluate, world, s, training, n or training.n, result.survivors, lesson
            )


def read_trained(returned: Any) -> Trained:
    """Estimates of regressors that did not survive are dropped."""
    survivors, estimates = returned
    survivors, estimates = tuple(survivors), frozen(estimates)
    if survivors != estimates.partition.F:
        estimates = frozen({f: estimates[f] for f in survivors if f in estimates})
    return Trained(survivors, estimates)


def check_trained(frame: Frame, result: Trained) -> None:
    survivors = frame.F if result.survivors == frame.F else result.survivors
    covered = len(result.estimates) == len(survivors)
    frame.board.record("call.result", pseudocode.well_formed(survivors, frame.F, covered))
