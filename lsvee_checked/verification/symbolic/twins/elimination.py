"""Equation 6 and Lemma 2, broken."""

from __future__ import annotations

from lsvee_checked.verification.symbolic.harnesses.elimination import (
    Rival,
    concentrated,
    paper_survivors,
    survivors,
)
from lsvee_checked.verification.symbolic.terms import Three, hold
from lsvee_contracts.claims import tight as ours
from lsvee_contracts.claims.pseudocode import td_elim_survivors
from lsvee_contracts.claims.registry import VACUOUS, Check
from lsvee_contracts.claims.td_elim import lemma2_excess, thm3_survival
from lsvee_contracts.schedules import paper, tight


def threshold(risks: Three, margin: int) -> list[Check]:
    """Risks are compared with the first, not the least.

    post: hold(*_)
    """
    stays = [risk - risks[0] <= margin for risk in risks]
    return [td_elim_survivors(stays[f], risks[f], min(risks), margin) for f in range(3)]


def survival(risk: int, f: Rival, g: Rival, phi: int, rate: int) -> Check:
    """The margin lacks its 2φ².

    pre: phi > 0 and rate > 0
    pre: concentrated(f, phi, rate) and concentrated(g, phi, rate)
    post: hold(_)
    """
    kept = paper_survivors(risk, (f.sample_mean, g.sample_mean), phi, rate, paper.Constants(margin_phi=0))
    return thm3_survival(0, kept)


def excess(risk: int, f: Rival, other: int, phi: int, rate: int) -> Check:
    """The margin has 8φ² for 2φ².

    pre: phi > 0 and rate > 0
    pre: concentrated(f, phi, rate)
    post: _.holds
    """
    kept = paper_survivors(risk, (f.sample_mean, other), phi, rate, paper.Constants(margin_phi=8))
    return lemma2_excess({1: f.mean}, phi, rate) if 1 in kept else VACUOUS


def tight_survival(risks: Three, phi: int, rate: int) -> Check:
    """The margin lacks its L/n.

    pre: phi > 0 and rate > 0
    pre: hold(*(ours.survival_event(risk - risks[0], phi * phi, rate) for risk in risks))
    post: hold(_)
    """
    return ours.survival(0, survivors(risks, tight.margin(phi, 0)))


def tight_error(risks: Three, error: int, phi: int, rate: int) -> Check:
    """The paper's wider margin is used.

    pre: phi > 0 and rate > 0
    pre: hold(ours.error_event(error, risks[1] - risks[0], phi * phi, rate))
    post: _.holds
    """
    kept = survivors(risks, paper.margin(paper.PRINTED, phi, rate))
    return ours.error({1: error}, phi, rate) if 1 in kept else VACUOUS
