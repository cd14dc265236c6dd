"""A call of TD-ELIM as the monitor works it out from the raw sample, without the learner's arithmetic."""

from __future__ import annotations

from typing import NamedTuple

from lsvee_checked.monitor.frame import World
from lsvee_contracts.claims.registry import Check, worst
from lsvee_contracts.estimators import Cell, Forecasts, forecasts, total_loss
from lsvee_contracts.exact import ZERO, Num
from lsvee_contracts.partition import ByKind, Partition, by_kind, meet
from lsvee_contracts.protocol import Observation, Survivors, TransitionCounts


class Law(NamedTuple):
    """D_s with a uniform action: every outcome, the same with mean rewards, and those means alone."""

    outcomes: list[Cell]
    means: list[Cell]
    ideal: Forecasts


def law_at(world: World, s: int) -> Law:
    K, emissions = world.schedule.shape.K, world.known.problem.states[s].emissions
    ideal = [[e.mean_reward(a) for a in range(K)] for e in emissions]
    pairs = [(x, a, e) for x, e in enumerate(emissions) for a in range(K)]
    return Law(
        [(x, a, reward, e.probability * chance / K) for x, a, e in pairs for reward, chance in e.rewards[a]],
        [(x, a, ideal[x][a], e.probability / K) for x, a, e in pairs],
        ideal,
    )


class Setting:
    """The `forecasts` of each kind of regressor at some `observations`. No kind straddles those of `apart`.

    Risks are measured from that of `star`.
    """

    def __init__(
        self,
        world: World,
        observations: tuple[Observation, ...],
        F: Survivors,
        children: tuple[ByKind, ...],
        *apart: Partition,
    ) -> None:
        here, rows = world.regressors.by_rows(F, observations)
        self.children = children
        self.position = {x: i for i, x in enumerate(observations)}
        self.partition = meet(F, here, *[child.partition for child in children], *apart)
        self.forecasts = [
            forecasts(rows[here.of[f]], [child[f] for child in children]) for f in self.partition.first
        ]
        self.star = self.forecasts[0]


def setting_at(world: World, s: int, F: Survivors, children: tuple[ByKind, ...]) -> Setting:
    """`star` is f*'s forecasts. Where f* is gone or never was, Q*_s with exact child values stands in."""
    truth = world.known
    below = [truth.regressors.by_values(F, truth.support[child])[0] for child in truth.problem.children[s]]
    setting = Setting(world, truth.support[s], F, children, *below)
    kind = setting.partition.of.get(truth.f_star)  # type: ignore[arg-type]
    setting.star = world.memo(law_at)(s).ideal if kind is None else setting.forecasts[kind]
    return setting


def excess_risks(setting: Setting, sample: TransitionCounts) -> ByKind:
    """Ȳ(f) = R̃(f) − R̃(`star`)."""
    if len(setting.forecasts) == 1 and setting.forecasts[0] is setting.star:
        return by_kind(setting.partition, (ZERO,))
    cells = [(setting.position[x], a, reward, count) for (x, a, reward), count in sample.items()]
    n, base = sum(sample.values()), total_loss(setting.star, cells)
    excesses = [(total_loss(forecast, cells) - base) / n for forecast in setting.forecasts]
    return by_kind(setting.partition, tuple(excesses))


class Lesson(NamedTuple):
    """All that the claims need of the sample: each regressor's Ȳ, and each survivor's V̂."""

    setting: Setting
    excesses: ByKind
    means: ByKind

    def of_survivors(self, values: list[Num]) -> dict[int, Num]:
        """From one value for each kind, the values of enough survivors to stand for all."""
        partition = self.setting.partition
        return {f: values[partition.of[f]] for f in meet(self.means.partition.F, partition).first}

    def worst_of(self, checks: list[Check]) -> Check:
        """The worst of one check for each kind, naming a regressor of that kind."""
        check = worst(checks)
        first = self.setting.partition.first
        return check if check.holds else check._replace(regressors=(first[checks.index(check)],))
