"""Small algorithms with one claim each: three false and one true."""

import lsvee_checked as lsvee


@lsvee.good_event(share=1)
def accurate(call):
    """The estimate is within `radius` of the policy's value."""
    return lsvee.at_most(abs(call.result - call.truth.policy_value(call.args.f)), call.args.radius)


@lsvee.contract(ensures=[accurate])
def evaluate(run, f, radius, delta):
    n = lsvee.ceil(lsvee.log(2 / delta) / (2 * radius**2))
    return run.rollout(f, n).total / n


def regret(call):
    """How far the policy returned is below the best of the class."""
    value = call.truth.policy_value
    return max(value(f) for f in call.args.F) - value(call.result)


@lsvee.claim(premises=[accurate])
def false_any_leader_will_do(call):
    """The first policy whose estimate is within one radius of the best is within ε of the best."""
    return lsvee.at_most(regret(call), call.args.epsilon)


@lsvee.contract(ensures=[false_any_leader_will_do])
def first_leader(run, F, epsilon, delta):
    score = {f: evaluate(run, f, epsilon / 2, delta / len(F)) for f in F}
    return next(f for f in F if score[f] >= max(score.values()) - epsilon / 2)


def duel(run, holder, challenger, radius, delta):
    """The one with the higher fresh estimate; the holder on a tie."""
    held = evaluate(run, holder, radius, delta / 2)
    return challenger if evaluate(run, challenger, radius, delta / 2) > held else holder


@lsvee.claim(premises=[accurate])
def corner_ladder_does_not_drift(call):
    """The last holder of a ladder of duels at radius ε/4 is within ε of the best."""
    return lsvee.at_most(regret(call), call.args.epsilon)


@lsvee.contract(ensures=[corner_ladder_does_not_drift])
def ladder(run, F, epsilon, delta):
    holder, *rest = F
    for f in rest:
        holder = duel(run, holder, f, epsilon / 4, delta / len(F))
    return holder


@lsvee.claim(premises=[accurate])
def corner_a_switch_strictly_improves(call):
    """If the baseline is replaced, its replacement is strictly better."""
    baseline, value = call.args.F[0], call.truth.policy_value
    return bool(call.result == baseline or value(call.result) > value(baseline))


@lsvee.contract(ensures=[corner_a_switch_strictly_improves])
def safe_switch(run, F, epsilon, delta):
    radius = epsilon / 4
    score = {f: evaluate(run, f, radius, delta / len(F)) for f in F}
    best = max(F, key=score.get)
    return best if score[best] - radius >= score[F[0]] + radius else F[0]


# Proof. A duel's winner is at most two radii below its loser, so each round lowers the best value left by
# at most ε/rounds, and there are ⌈log₂|F|⌉ rounds. Tight: the best one left loses narrowly in each round.
@lsvee.claim(premises=[accurate])
def true_knockout_is_near_best(call):
    """The winner of a knockout at radius ε/(2⌈log₂|F|⌉) is within ε of the best."""
    return lsvee.at_most(regret(call), call.args.epsilon)


@lsvee.contract(ensures=[true_knockout_is_near_best])
def knockout(run, F, epsilon, delta):
    left, rounds = list(F), (len(F) - 1).bit_length()
    while len(left) > 1:
        pairs = zip(left[::2], left[1::2], strict=False)
        bye = left[-1:] if len(left) % 2 else []
        left = [duel(run, f, g, epsilon / (2 * rounds), delta / len(F)) for f, g in pairs] + bye
    return left[0]
