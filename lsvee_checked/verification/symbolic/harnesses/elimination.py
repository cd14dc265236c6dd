"""Equation 6, Lemma 2, and steps 1 and 2 of `tight`. Regressor 0 is f*, and `rate` is L/n."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from lsvee_checked.learner.kernels import survive
from lsvee_checked.verification.symbolic.terms import Three, Two, hold, holds_below_root
from lsvee_contracts.claims import tight as ours
from lsvee_contracts.claims.pseudocode import td_elim_survivors
from lsvee_contracts.claims.registry import VACUOUS, Check
from lsvee_contracts.claims.td_elim import lemma1_variance, lemma2_event, lemma2_excess, thm3_survival
from lsvee_contracts.exact import Num
from lsvee_contracts.schedules import paper, tight


class Rival(NamedTuple):
    """Y(f) for one f: its sample mean R̃(f) − R̃(f*), its moments, and the root in Bernstein's bound."""

    sample_mean: int
    mean: int
    variance: int
    root: int


def concentrated(f: Rival, phi: int, rate: int) -> bool:
    """Lemma 1's bound on the variance, and Lemma 2's good event."""
    event = partial(lemma2_event, f.mean, f.variance, f.sample_mean, rate)
    return hold(lemma1_variance(f.mean, f.variance, phi * phi)) and holds_below_root(event, f.root)


def survivors(risks: Three, margin: Num) -> list[int]:
    return [f for f, stays in enumerate(survive(risks, margin)) if stays]


def paper_survivors(risk: int, rivals: Two, phi: int, rate: int, constants: paper.Constants) -> list[int]:
    """Where f* has this `risk`, and the others exceed it by `rivals`."""
    return survivors((risk, risk + rivals[0], risk + rivals[1]), paper.margin(constants, phi, rate))


def threshold(risks: Three, margin: int) -> list[Check]:
    """TD-ELIM keeps exactly the regressors within the margin of the least risk.

    post: hold(*_)
    """
    stays = survive(risks, margin)
    return [td_elim_survivors(stays[f], risks[f], min(risks), margin) for f in range(3)]


def survival(risk: int, f: Rival, g: Rival, phi: int, rate: int) -> Check:
    """Lemma 2: f* survives.

    pre: phi > 0 and rate > 0
    pre: concentrated(f, phi, rate) and concentrated(g, phi, rate)
    post: hold(_)
    """
    kept = paper_survivors(risk, (f.sample_mean, g.sample_mean), phi, rate, paper.PRINTED)
    return thm3_survival(0, kept)


def excess(risk: int, f: Rival, other: int, phi: int, rate: int) -> Check:
    """Lemma 2: a survivor's E[Y] is small.

    pre: phi > 0 and rate > 0
    pre: concentrated(f, phi, rate)
    post: _.holds
    """
    kept = paper_survivors(risk, (f.sample_mean, other), phi, rate, paper.PRINTED)
    return lemma2_excess({1: f.mean}, phi, rate) if 1 in kept else VACUOUS


def tight_survival(risks: Three, phi: int, rate: int) -> Check:
    """Step 1: f* survives the smaller margin.

    pre: phi > 0 and rate > 0
    pre: hold(*(ours.survival_event(risk - risks[0], phi * phi, rate) for risk in risks))
    post: hold(_)
    """
    return ours.survival(0, survivors(risks, tight.margin(phi, rate)))


def tight_error(risks: Three, error: int, phi: int, rate: int) -> Check:
    """Step 2: a survivor's E[Δ²] is small.

    pre: phi > 0 and rate > 0
    pre: hold(ours.error_event(error, risks[1] - risks[0], phi * phi, rate))
    post: _.holds
    """
    return ours.error({1: error}, phi, rate) if 1 in survivors(risks, tight.margin(phi, rate)) else VACUOUS
