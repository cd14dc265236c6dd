"""What the witnesses of the false lemmas are built from. `python check.py FOLDER` runs them."""

from fractions import Fraction as Q

import lsvee_checked as lsvee

EPS, DELTA, HALF = Q(1, 10), Q(1, 10), Q(1, 2)


def coin(mean):
    return [[1, str(mean)], [0, str(1 - mean)]]


def build(levels, *decoys):
    """A level maps state -> (next states, {observation: (probability, rewards)}).

    A decoy is Q* with the given rows changed, or Q* itself if empty. Q* comes last if no decoy is empty.
    """
    K = len(next(iter(next(iter(levels[0].values()))[1].values()))[1])
    actions, q_star, value, written = [f"a{a}" for a in range(K)], {}, {}, []
    for level in reversed(levels):
        states = {}
        for state, (moves, seen) in level.items():
            states[state] = {"observations": {}}
            if moves:
                states[state]["next"] = dict(zip(actions, moves, strict=True))
            for x, (p, rewards) in seen.items():
                means = [sum(Q(v) * Q(w) for v, w in r) if isinstance(r, list) else Q(r) for r in rewards]
                q_star[x] = [m + (value[moves[a]] if moves else 0) for a, m in enumerate(means)]
                paid = [r if isinstance(r, list) else str(r) for r in rewards]
                paid = dict(zip(actions, paid, strict=True))
                states[state]["observations"][x] = {"probability": str(p), "rewards": paid}
            value[state] = sum(p * max(q_star[x]) for x, (p, _) in seen.items())
        written.insert(0, states)
    regressors = {
        f"f{i}": {x: [str(v) for v in row] for x, row in (q_star | decoy).items()}
        for i, decoy in enumerate(decoys if {} in decoys else (*decoys, {}))
    }
    data = {"actions": actions, "levels": written, "regressors": regressors}
    return lsvee.problem_from_dict(data, exact=True)


def bandit(rewards, *decoys):
    """H = 1, with one observation x."""
    return build([{"s": (None, {"x": (1, rewards)})}], *decoys)


def corridor(seen, *decoys):
    """H = 2: a root with one observation and no reward, whose every action leads to the same state."""
    K = len(next(iter(seen.values()))[1])
    return build([{"start": (["s"] * K, {"root": (1, [0] * K)})}, {"s": (None, seen)}], *decoys)


def lock(best, worse):
    """Two arms behind a root. Regressor 0 swaps them, which only training the second level can reveal."""
    return corridor({"x": (1, [coin(best), coin(worse)])}, {"x": [worse, best]})


def phi(H, root_k, epsilon=EPS):
    return epsilon / (320 * H**2 * root_k)


def tight_phi(H, root_k):
    return EPS / (5 * H * (7 * root_k + 4))


def returning(problem, means):
    """Rollouts of regressor f have the mean return means[f], to the nearest whole total."""

    def script(draw, fair):
        if draw.kind == "rollout" and draw.regressor in means:
            return fair._replace(total=round(draw.n * means[draw.regressor]))
        return None

    return lsvee.counted(problem, script)


def split(problem, kind, first, second, share):
    """Samples of this kind hold two outcomes, the first in the given share."""

    def script(draw, fair):
        k = round(draw.n * share)
        return {first: k, second: draw.n - k} if draw.kind == kind else None

    return lsvee.counted(problem, script)
