"""Bugs in the checker and the loop of `betting`. The strategy is free, so none is planted there."""

from lsvee_checked.learner.betting import settle
from lsvee_checked.learner.betting.context import Bettor
from lsvee_checked.verification.mutants.mutant import Mutant, MutantGroup
from lsvee_contracts.betting import FixedPlan, Round, Standing

mutants = MutantGroup("betting", "betting")

_HINDSIGHT = """\
        surprise = steps[h].reward - steps[h].values[steps[h].x, F.nodes(h)[-1], steps[h].action]
        weights = np.tile([S * np.sign(surprise @ steps[h].times), 0, 0], (len(bets.weights), 1))
        bets = bets._replace(weights=weights, cells={})
"""
_REOPENED = "{f: a if a.bound(delta) else type(a)() for f, a in last.standing.returns.items()}"


bug = mutants.at("learner.betting.checker:eliminate", caught_by="betting.wealth")
bug(
    "bets-after-the-outcome",
    "Each level's bet is chosen once its rewards have been seen",
    "        last = ",
    _HINDSIGHT + "        last = ",
    "betting.survival",
)
bug(
    "losses-forgiven",
    "A log wealth below 0 is set back to 0",
    "=kept",
    "=tuple(np.maximum(w, 0) for w in kept)",
)
bug(
    "reward-left-out",
    "The residual leaves out the reward",
    "steps[h],",
    "steps[h]._replace(reward=0 * steps[h].reward),",
    "betting.survival",
)
bug(
    "repeats-count-once",
    "A step that came up several times is settled once",
    "steps[h],",
    "steps[h]._replace(times=np.sign(steps[h].times)),",
)

bug = mutants.at("learner.betting.checker:eliminate", caught_by="betting.survivors")
bug("no-union-over-levels", "A pair goes at a wealth of 3/δ, and not 3H/δ", "delta, H", "delta, 1")

bug = mutants.at("learner.betting.checker:bound_optimum", caught_by="betting.upper_rule")
bug(
    "upper-is-the-mean",
    "U is the round's largest mean prediction, with no allowance for chance",
    "least + Q(1, S)",
    "Q(int((counts @ shortfalls).min()), S * n)",
    "betting.upper",
)
bug("upper-from-the-least", "U comes from the least optimistic survivor", "least = min(", "least = max(")

bug = mutants.at("learner.betting.checker:bound_return", caught_by="betting.lower_rule")
bug(
    "every-policy-is-the-first",
    "Only the account of the policy in play is kept, so each takes the first one's share of δ",
    "**standing.returns, ",
    "",
)
bug(
    "keeps-the-first-policy",
    "A better bound is kept, and its policy is not",
    ", regressor=f",
    "",
    "betting.lower",
)
bug("zero-returns-dropped", "Episodes that earned nothing are left out", "count)", "count if total else 0)")

bug = mutants.at("learner.betting.loop:betting", caught_by="betting.standing")
bug(
    "accounts-reset",
    "An account that has lost money is opened again for nothing",
    "last.standing, plan",
    f"replace(last.standing, returns={_REOPENED}), plan",
)

bug = mutants.at("learner.betting.loop:betting", caught_by="betting.delta")
bug(
    "delta-for-each-rule",
    "Each of the three rules gets the whole of δ",
    "H, zeta =",
    "delta *= 3; H, zeta =",
    "betting.delta",
)

bug = mutants.at("learner.betting.loop:betting", caught_by="betting.stop")
bug(
    "stops-at-twice-epsilon",
    "The loop allows ε on each side",
    "H, zeta =",
    "epsilon *= 2; H, zeta =",
    "betting.stop",
)

bug = mutants.at("learner.betting.checker:settle", caught_by="betting.lower_rule")
bug(
    "detours-count-as-returns",
    "Episodes with a detour count towards the policy's return",
    "episodes.get(None, {})",
    "{e: n for played in episodes.values() for e, n in played.items()}",
)

bug = mutants.at("learner.betting.arithmetic:total_gains", caught_by="betting.wealth")
bug(
    "gain-rounded-up",
    "A gain is rounded towards zero, and not down",
    "m * ((-m << _BITS) //",
    "-m * ((m << _BITS) //",
)

bug = mutants.at("learner.betting.arithmetic:winnings", caught_by="betting.wealth")
bug(
    "limits-swapped",
    "The limits on positive and negative bets are swapped",
    "asked.clip(least[:, i], most[:, i])",
    "asked.clip(-most[:, i], -least[:, i])",
)


def _best_of_two(run: Bettor, standing: Standing, plan: FixedPlan) -> Round:
    return max(settle(run, standing, plan), settle(run, standing, plan), key=lambda r: r.standing.lower)


_TWICE = "A round is played twice, and the one with the higher Lo is kept"
mutants.append(
    Mutant("betting.best-of-two", _TWICE, None, ("betting.standing",), "betting", {"settle": _best_of_two})
)
