"""What one TD-ELIM must have achieved: Theorem 3 and its lemmas, or our own analysis."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from lsvee_checked.monitor.frame import World
from lsvee_contracts.claims import td_elim as paper
from lsvee_contracts.claims import tight
from lsvee_contracts.claims.registry import Check, worst
from lsvee_contracts.estimators import Cell, Forecasts, excess_moments, total_loss
from lsvee_contracts.exact import Num, Q, sqrt
from lsvee_contracts.protocol import Path, Row, Survivors
from lsvee_contracts.regressors import Kinds
from lsvee_contracts.schedules.base import Schedule, Training


class Lesson(NamedTuple):
    """A TD-ELIM call as the monitor worked it out. Lists go by kind of regressor."""

    n: int
    cells: Sequence[Cell]
    kinds: Kinds[tuple[Row, ...]]
    forecasts: list[Forecasts]
    risks: list[Q]
    survivors: dict[int, int]
    """One survivor of each surviving kind, with that kind."""
    estimates: dict[int, Q]


class _Law(NamedTuple):
    """D_s with a uniform action: every outcome, the same with mean rewards, and those means alone."""

    outcomes: list[Cell]
    means: list[Cell]
    ideal: Forecasts


class _Scales(NamedTuple):
    phi_squared: Num
    rate: Num
    radius: Num


def _law(world: World, s: int) -> _Law:
    K, emissions = world.schedule.shape.K, world.known.problem.states[s].emissions
    ideal = [[e.mean_reward(a) for a in range(K)] for e in emissions]
    pairs = [(x, a, e) for x, e in enumerate(emissions) for a in range(K)]
    return _Law(
        [(x, a, reward, e.probability * chance / K) for x, a, e in pairs for reward, chance in e.rewards[a]],
        [(x, a, ideal[x][a], e.probability / K) for x, a, e in pairs],
        ideal,
    )


def _scales(world: World, training: Training, n: int) -> _Scales:
    return _Scales(training.phi * training.phi, training.log_term / n, paper.estimation_radius(training.phi))


def _star(world: World, law: _Law, lesson: Lesson) -> tuple[Forecasts, Q]:
    """f*'s forecasts and risk. Where f* is gone or never was, Q*_s with exact child values stands in."""
    if world.known.f_star in lesson.kinds.of:
        kind = lesson.kinds.of[world.known.f_star]
        return lesson.forecasts[kind], lesson.risks[kind]
    return law.ideal, total_loss(law.ideal, lesson.cells) / lesson.n


def _for_each(lesson: Lesson, checks: list[Check]) -> Check:
    """The worst of one check for each kind, naming a regressor of that kind."""
    check = worst(checks)
    return check if check.holds else check._replace(regressors=(lesson.kinds.first[checks.index(check)],))


class Analysis:
    sampled: ClassVar[tuple[str, ...]]
    """The claims that need both the truth and a sample."""
    concluded: ClassVar[tuple[str, ...]]
    """The claims that need only the truth and the survivors."""

    def check(
        self, world: World, path: Path, training: Training, survivors: Survivors, lesson: Lesson | None
    ) -> None:
        if world.truth is None:
            world.board.skip(*self.sampled, *self.concluded)
            return
        s = world.truth.state_at(path)
        if lesson is None:
            world.board.skip(*self.sampled)
        else:
            self.check_sample(world, s, training, survivors, lesson)
        n = lesson.n if lesson else training.n
        checks = world.memo(type(self).conclude)(s, training, n, survivors)
        world.board.record_all(zip(self.concluded, checks, strict=True))

    def check_sample(self, world: World, s: int, training: Training, F: Survivors, lesson: Lesson) -> None:
        raise NotImplementedError

    @staticmethod
    def conclude(world: World, s: int, training: Training, n: int, F: Survivors) -> list[Check]:
        raise NotImplementedError


class PaperAnalysis(Analysis):
    sampled = ("lemma1.mean", "lemma1.variance", "lemma2.event", "lemma2.excess", "thm3.estimation")
    concluded = ("thm3.survival", "lemma4", "lemma5", "thm3.bias", "thm3.risk")

    def check_sample(self, world: World, s: int, training: Training, F: Survivors, lesson: Lesson) -> None:
        board, law = world.board, world.memo(_law)(s)
        phi_squared, rate, radius = world.memo(_scales)(training, lesson.n)
        star, star_risk = _star(world, law, lesson)
        means, identities, variances, events = [], [], [], []
        for forecast, risk in zip(lesson.forecasts, lesson.risks, strict=True):
            mean, square = excess_moments(forecast, star, law.outcomes)
            variance = square - mean * mean
            means.append(mean)
            identities.append(paper.lemma1_mean(mean, forecast, star, law.means))
            variances.append(paper.lemma1_variance(mean, variance, phi_squared))
            events.append(paper.lemma2_event(mean, variance, risk - star_risk, rate))
        board.record("lemma1.mean", _for_each(lesson, identities))
        board.record("lemma1.variance", _for_each(lesson, variances))
        board.record("lemma2.event", _for_each(lesson, events))
        surviving = {f: means[kind] for f, kind in lesson.survivors.items()}
        board.record("lemma2.excess", paper.lemma2_excess(surviving, training.phi, rate))
        board.record(
            "thm3.estimation", paper.thm3_estimation(lesson.estimates, world.known.predicted(s, F), radius)
        )

    @staticmethod
    def conclude(world: World, s: int, training: Training, n: int, F: Survivors) -> list[Check]:
        truth, phi, rate = world.known, training.phi, training.log_term / n
        tau1 = 1 if training.tau1 is None else training.tau1
        sqrt_k, sqrt_2k = world.schedule.sqrt_k, sqrt(2 * world.schedule.shape.K)
        values, risks = truth.predicted(s, F), truth.risks(s, F)
        return [
            paper.thm3_survival(truth.f_star, F),
            paper.lemma4(values, phi, sqrt_k, tau1, rate),
            paper.lemma5(risks, phi, sqrt_2k, tau1, rate),
            paper.thm3_bias(values, phi, sqrt_k, tau1),
            paper.thm3_risk(risks, phi, sqrt_2k, tau1),
        ]


class AdaptiveAnalysis(Analysis):
    """What holds for any n."""

    sampled: ClassVar[tuple[str, ...]] = ("tight.survival_event", "tight.error_event", "tight.error")
    concluded: ClassVar[tuple[str, ...]] = ("tight.survival",)

    def check_sample(self, world: World, s: int, training: Training, F: Survivors, lesson: Lesson) -> None:
        board, law = world.board, world.memo(_law)(s)
        phi_squared, rate, _ = world.memo(_scales)(training, lesson.n)
        star_risk = _star(world, law, lesson)[1]
        errors = [total_loss(forecast, law.means) for forecast in lesson.forecasts]
        excesses = [risk - star_risk for risk in lesson.risks]
        survival = [tight.survival_event(excess, phi_squared, rate) for excess in excesses]
        board.record("tight.survival_event", _for_each(lesson, survival))
        events = [tight.error_event(e, y, phi_squared, rate) for e, y in zip(errors, excesses, strict=True)]
        board.record("tight.error_event", _for_each(lesson, events))
        surviving = {f: errors[kind] for f, kind in lesson.survivors.items()}
        board.record("tight.error", tight.error(surviving, training.phi, rate))

    @staticmethod
    def conclude(world: World, s: int, training: Training, n: int, F: Survivors) -> list[Check]:
        return [tight.survival(world.known.f_star, F)]


class TightAnalysis(AdaptiveAnalysis):
    """What holds besides once n ≥ L/(2φ²)."""

    sampled = (*AdaptiveAnalysis.sampled, "tight.estimation")
    concluded = (*AdaptiveAnalysis.concluded, "tight.bellman")

    def check_sample(self, world: World, s: int, training: Training, F: Survivors, lesson: Lesson) -> None:
        super().check_sample(world, s, training, F, lesson)
        values = world.known.predicted(s, F)
        world.board.record("tight.estimation", tight.estimation(lesson.estimates, values, training.phi))

    @staticmethod
    def conclude(world: World, s: int, training: Training, n: int, F: Survivors) -> list[Check]:
        bellman = tight.bellman(world.known.bellman_errors(s, F), training.phi, world.schedule.sqrt_k)
        return [*AdaptiveAnalysis.conclude(world, s, training, n, F), bellman]


_PAPER, _TIGHT, _ADAPTIVE = PaperAnalysis(), TightAnalysis(), AdaptiveAnalysis()


def analysis_for(schedule: Schedule, training: Training) -> Analysis:
    if schedule.name == "paper":
        return _PAPER
    return _ADAPTIVE if training.tau1 is None else _TIGHT
