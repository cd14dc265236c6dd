"""What one TD-ELIM must have achieved: Theorem 3 and its lemmas, or our own analysis."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from lsvee_checked.monitor.consensus import with_truth
from lsvee_checked.monitor.frame import World
from lsvee_checked.monitor.lesson import Lesson, law_at
from lsvee_checked.monitor.scoreboard import Checks
from lsvee_contracts.claims import td_elim as paper
from lsvee_contracts.claims import tight
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.estimators import excess_moments, total_loss
from lsvee_contracts.exact import Num, sqrt
from lsvee_contracts.protocol import Survivors
from lsvee_contracts.schedules.base import Schedule, Training


class _Scales(NamedTuple):
    phi: Num
    phi_squared: Num
    rate: Num
    radius: Num


def _scales(world: World, training: Training, n: int) -> _Scales:
    phi = training.phi
    return _Scales(phi, phi * phi, training.log_term / n, paper.estimation_radius(phi))


class Analysis:
    sampled: ClassVar[tuple[str, ...]]
    """The claims that need both the truth and a sample, in the order of `of_sample`."""
    concluded: ClassVar[tuple[str, ...]]
    """The claims that need only the truth and the survivors, in the order of `of_survivors`."""

    @classmethod
    def evaluate(
        cls, world: World, s: int, training: Training, n: int, F: Survivors, lesson: Lesson | None
    ) -> Checks:
        if lesson is None:
            yield from dict.fromkeys(cls.sampled).items()
        else:
            checks = cls.of_sample(world, s, world.memo(_scales)(training, n), lesson)
            yield from zip(cls.sampled, checks, strict=True)
        yield from zip(cls.concluded, world.memo(cls.of_survivors)(s, training, n, F), strict=True)

    @staticmethod
    def of_sample(world: World, s: int, scales: _Scales, lesson: Lesson) -> Iterator[Check]:
        raise NotImplementedError

    @staticmethod
    def of_survivors(world: World, s: int, training: Training, n: int, F: Survivors) -> list[Check]:
        raise NotImplementedError


class PaperAnalysis(Analysis):
    sampled = ("lemma1.mean", "lemma1.variance", "lemma2.event", "lemma2.excess", "thm3.estimation")
    concluded = ("thm3.survival", "lemma4", "lemma5", "thm3.bias", "thm3.risk")

    @staticmethod
    def of_sample(world: World, s: int, scales: _Scales, lesson: Lesson) -> Iterator[Check]:
        law, star = world.memo(law_at)(s), lesson.setting.star
        means, identities, variances, events = [], [], [], []
        for forecast, excess in zip(lesson.setting.forecasts, lesson.excesses.distinct, strict=True):
            mean, square = excess_moments(forecast, star, law.outcomes)
            variance = square - mean * mean
            means.append(mean)
            identities.append(paper.lemma1_mean(mean, forecast, star, law.means))
            variances.append(paper.lemma1_variance(mean, variance, scales.phi_squared))
            events.append(paper.lemma2_event(mean, variance, excess, scales.rate))
        yield from map(lesson.worst_of, (identities, variances, events))
        yield paper.lemma2_excess(lesson.of_survivors(means), scales.phi, scales.rate)
        yield paper.thm3_estimation(*with_truth(world, s, lesson.means), scales.radius)

    @staticmethod
    def of_survivors(world: World, s: int, training: Training, n: int, F: Survivors) -> list[Check]:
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

    @staticmethod
    def of_sample(world: World, s: int, scales: _Scales, lesson: Lesson) -> Iterator[Check]:
        phi, phi_squared, rate, _ = scales
        law, excesses = world.memo(law_at)(s), lesson.excesses.distinct
        errors = [total_loss(forecast, law.means) for forecast in lesson.setting.forecasts]
        yield lesson.worst_of([tight.survival_event(y, phi_squared, rate) for y in excesses])
        pairs = zip(errors, excesses, strict=True)
        yield lesson.worst_of([tight.error_event(error, y, phi_squared, rate) for error, y in pairs])
        yield tight.error(lesson.of_survivors(errors), phi, rate)

    @staticmethod
    def of_survivors(world: World, s: int, training: Training, n: int, F: Survivors) -> list[Check]:
        return [tight.survival(world.known.f_star, F)]


class TightAnalysis(AdaptiveAnalysis):
    """What holds besides once n ≥ L/(2φ²)."""

    sampled = (*AdaptiveAnalysis.sampled, "tight.estimation")
    concluded = (*AdaptiveAnalysis.concluded, "tight.bellman")

    @staticmethod
    def of_sample(world: World, s: int, scales: _Scales, lesson: Lesson) -> Iterator[Check]:
        yield from AdaptiveAnalysis.of_sample(world, s, scales, lesson)
        yield tight.estimation(*with_truth(world, s, lesson.means), scales.phi)

    @staticmethod
    def of_survivors(world: World, s: int, training: Training, n: int, F: Survivors) -> list[Check]:
        bellman = tight.bellman(world.known.bellman_errors(s, F), training.phi, world.schedule.sqrt_k)
        return [*AdaptiveAnalysis.of_survivors(world, s, training, n, F), bellman]


def analysis_for(schedule: Schedule, training: Training) -> type[Analysis]:
    if schedule.name == "paper":
        return PaperAnalysis
    return AdaptiveAnalysis if training.tau1 is None else TightAnalysis
