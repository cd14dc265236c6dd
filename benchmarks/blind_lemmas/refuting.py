"""What the witnesses of the sets c and d are built from. Each gives its own Q*, and names its claim."""

from fractions import Fraction

from witnessing import coin

import lsvee_checked as lsvee

EPSILON = Fraction(1, 10)
HALF = Fraction(1, 2)
QUARTER = Fraction(1, 4)
ROOT_2 = Fraction(141421, 100000)
WITNESSES = {}


def refutes(claim):
    """Register a witness: a function of the claim that makes the product check it."""

    def register(witness):
        WITNESSES[claim.__name__] = lambda: witness(claim)
        return witness

    return register


def paper_phi(H):
    """The paper's φ with two actions, to five digits."""
    return EPSILON / (320 * H**2 * ROOT_2)


def state(observations, successors=None):
    """A state, from observation → (probability, a reward for each action) and each action's next state."""

    def rewards(row):
        return {f"a{a}": r if isinstance(r, list) else str(r) for a, r in enumerate(row)}

    data = {
        "observations": {
            x: {"probability": str(p), "rewards": rewards(row)} for x, (p, row) in observations.items()
        }
    }
    if successors:
        data["next"] = {f"a{a}": name for a, name in enumerate(successors)}
    return data


def build(levels, q_star, *decoys, f_star_last=True):
    """A problem whose class is the decoys and, by default, Q*. A decoy lists only its wrong rows."""
    K = len(next(iter(q_star.values())))
    regressors = {
        f"f{i}": {x: [str(value) for value in row] for x, row in (q_star | wrong).items()}
        for i, wrong in enumerate([*decoys, {}] if f_star_last else decoys)
    }
    actions = [f"a{a}" for a in range(K)]
    return lsvee.problem_from_dict({"actions": actions, "levels": levels, "regressors": regressors})


def arms(*means):
    """A bandit with coin rewards, whose i-th regressor plays arm i. The last arm must be the best."""
    decoys = [{"x": [int(a == i) for a in range(len(means))]} for i in range(len(means) - 1)]
    return build([{"s": state({"x": (1, [coin(mean) for mean in means])})}], {"x": means}, *decoys)


def corridor(observations, q_star, *decoys):
    """A root with no reward, whose two actions lead to one last state with these observations."""
    value = sum(p * max(q_star[x]) for x, (p, _) in observations.items())
    levels = [{"root": state({"start": (1, [0, 0])}, ["end", "end"])}, {"end": state(observations)}]
    return build(levels, {"start": [value, value]} | q_star, *decoys)


def split(problem, n, share):
    """A sample of n observations, of which this share is x and the rest y."""
    x, y = (list(problem.observations).index(name) for name in "xy")
    count = int(n * share)
    return {key: value for key, value in {x: count, y: n - count}.items() if value}


def with_means(problem, mean):
    """The problem, with each rollout's mean return set by `mean(regressor)` unless that is None."""

    def script(draw, fair):
        wanted = mean(draw.regressor) if draw.kind == "rollout" else None
        return None if wanted is None else fair._replace(total=int(wanted * draw.n))

    return lsvee.counted(problem, script)
