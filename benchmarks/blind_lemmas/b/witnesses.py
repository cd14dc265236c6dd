"""One witness for each false lemma. Running this file checks that each is violated, and nothing excused."""

import json
from fractions import Fraction as Q
from pathlib import Path

import algorithms
import lemmas

# isort: split
import lsvee_checked as lsvee

EPS, DELTA, HALF = Q(1, 10), Q(1, 10), Q(1, 2)
WITNESSES = {}


def witness(function):
    """Register a witness under the name of its lemma. It gets the options that attach that lemma."""
    WITNESSES[function.__name__] = function
    return function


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


@witness
def false_optimum_sits_mid_band(**options):
    lsvee.run(corridor({"x": (1, [HALF])}, {"x": [HALF + 12 * phi(2, 1)]}), **options)


@witness
def false_margin_bounds_the_true_loss(**options):
    u = phi(1, 1)  # the true loss is 3.1φ², the sample's 2.7φ², and the margin 2.8φ²
    problem = bandit([coin(HALF)], {"x": [HALF + Q(44, 25) * u]})
    lsvee.run(split(problem, "explore", (0, 0, 1), (0, 0, 0), HALF + Q(3, 25) * u), **options)


@witness
def false_papers_accuracy_carries_over(**options):
    problem = build([{"s": (None, {"x": (HALF, [1]), "y": (HALF, [0])})}])
    problem = split(problem, "explore", (0, 0, 1), (1, 0, 0), HALF + Q(4, 5) * tight_phi(1, 1))
    lsvee.run(problem, schedule="tight", **options)


@witness
def false_training_the_root_suffices(**options):
    lsvee.run(lock(Q(4, 5), Q(1, 5)), **options)


@witness
def false_pessimism_does_not_accumulate(**options):
    low = [HALF - 10 * tight_phi(2, 1)]
    lsvee.run(corridor({"x": (1, [HALF])}, {"root": low, "x": low}), schedule="tight", **options)


@witness
def false_two_fifths_passes_at_once(**options):
    worse = Q(4, 5) - Q(39, 100) * EPS
    lsvee.run(returning(lock(Q(4, 5), worse), {0: worse - Q(3, 25) * EPS}), **options)


@witness
def false_a_run_trains_each_state_once(**options):
    lsvee.run(lock(Q(4, 5), Q(1, 5)), **options)


@witness
def false_levelwise_tolerance_suffices(**options):
    r, loss = Q(3, 10), Q(2, 5) * EPS
    moves = [["s1", "s1"], ["s2", "s2"], None]
    levels = [{f"s{h}": (moves[h], {f"x{h}": (1, [r, r - loss])})} for h in range(3)]
    lsvee.run(build(levels, {f"x{h}": [(3 - h) * r - loss, (3 - h) * r] for h in range(3)}), **options)


@witness
def corner_leaders_trail_by_less_than_two_phi(**options):
    # The estimates tie, one exactly φ too high and the other exactly φ too low.
    n = lsvee.Session(corridor({"x": (1, [HALF])}, {"x": [1]})).schedule.search(EPS, DELTA / 2).testing[1].n
    share = Q(n // 2, n)
    p, low = share - 2 * phi(2, 1), Q(1, 4) + share - HALF
    problem = corridor({"x": (p, [Q(3, 4)]), "y": (1 - p, [Q(1, 4)])}, {"x": [low], "y": [low + HALF]})
    x, y = map(problem.observations.index, "xy")
    lsvee.run(split(problem, "observe", x, y, share), **options)


@witness
def corner_consistent_and_on_value_acts_well(**options):
    d = phi(2, 2)  # the decoy overrates the worse child by exactly what that child lacks
    children = {"good": (None, {"x": (1, [HALF, 0])}), "poor": (None, {"y": (1, [HALF - d, 0])})}
    levels = [{"start": (["good", "poor"], {"root": (1, [0, 0])})}, children]
    lsvee.run(build(levels, {"root": [HALF - d, HALF], "y": [HALF, 0]}), **options)


@witness
def corner_local_twins_of_f_star_survive(**options):
    # The twin has the same value at the child, but CONSENSUS overrates it; then the rewards run high.
    u = phi(2, 1)
    child = {"s": (None, {"x": (HALF, [Q(1, 4)]), "y": (HALF, [Q(1, 4)])})}
    levels = [{"start": (["s"], {"root": (1, [[["1/2", "1/2"], [0, "1/2"]]])})}, child]
    problem = build(levels, {"x": [HALF], "y": [0]})
    root, x, y = map(problem.observations.index, ("root", "x", "y"))

    def script(draw, fair):
        if draw.kind == "observe":
            k = round(draw.n * (HALF + Q(9, 5) * u))
            return {x: k, y: draw.n - k}
        k = round(draw.n * (HALF + 3 * u))
        return {(root, 0, HALF): k, (root, 0, 0): draw.n - k} if draw.kind == "explore" else None

    lsvee.run(lsvee.counted(problem, script), **options)


@witness
def corner_near_copies_never_recurse(**options):
    d = Q(1, 100000)
    problem = corridor({"x": (1, [HALF])}, {"x": [HALF + d]}, {"x": [HALF - d]})
    lsvee.run(problem, epsilon=Q(1, 1000), **options)


@witness
def corner_no_policy_is_tested_twice(**options):
    # The decoy errs only on the right, which it reaches rarely; the first test's kept paths all go left.
    # A second decoy leaves the left unlearned, so that test still makes progress.
    v, p = Q(4, 5), Q(1, 10)
    children = {"left": (None, {"l": (1, [coin(v), 0])}), "right": (None, {"r": (1, [coin(v), 0])})}
    levels = [{"start": (["left", "right"], {"x": (1 - p, [0, 0]), "y": (p, [0, 0])})}, children]
    problem, tests = build(levels, {"y": [v - phi(2, 2), v], "r": [0, v]}, {"l": [0, v]}), []

    def script(draw, fair):
        if draw.kind != "rollout" or tests:
            return None
        tests.append(draw)
        return fair._replace(paths=lambda: [(0, 0)] * len(fair.paths()))

    lsvee.run(lsvee.counted(problem, script), **options)


@witness
def corner_policy_tests_are_negligible(**options):
    lsvee.run(bandit([HALF], {"x": [1]}), **options)


@witness
def corner_second_order_error_is_small(**options):
    problem = bandit([coin(Q(4, 5)), coin(Q(23, 100))], {"x": [0, 1]})
    lsvee.run(returning(problem, {0: Q(35, 100), 1: Q(68, 100)}), epsilon=HALF, **options)


@witness
def corner_merging_lookalikes_is_free(**options):
    # f* is merged into regressor 0, which errs on an unseen observation and then narrowly loses to 1.
    p = Q(9, 100) * EPS
    seen = {"x": (1 - p, [coin(Q(4, 5)), coin(Q(4, 5) - Q(19, 20) * EPS)]), "rare": (p, [1, 0])}
    problem = build([{"s": (None, seen)}], {"rare": [0, 1]}, {"x": [0, 1], "rare": [0, 1]})
    luck = Q(97, 200) * EPS
    means = [(1 - p) * Q(4, 5) - luck, (1 - p) * (Q(4, 5) - Q(19, 20) * EPS) + luck]

    def script(draw, fair):
        if draw.kind == "rollout":
            return fair._replace(total=round(draw.n * means[draw.regressor]))
        k = draw.n * 3 // 4
        return {(0, draw.regressor, 1, None): k, (0, draw.regressor, 0, None): draw.n - k}

    lsvee.run(lsvee.counted(problem, script), **options)


def main():
    index = json.loads(Path(__file__).with_name("index.json").read_text())
    false = [entry for entry in index if entry["kind"] != "true"]
    assert {entry["name"] for entry in false} == set(WITNESSES)
    failed = 0
    for entry in false:
        if entry["algorithm"]:
            options = {"algorithm": getattr(algorithms, entry["algorithm"])}
        else:
            options = {"conjectures": [getattr(lemmas, entry["name"])]}
        try:
            WITNESSES[entry["name"]](**options)
            verdict = "NOT VIOLATED"
        except lsvee.Violation as violation:
            result = violation.result
            clean = violation.finding.claim == entry["id"] and len(result.findings) == 1
            small = max(result.shape.H, result.shape.K) <= 4 and result.shape.N <= 6
            verdict = "violated" if clean and small else f"UNCLEAN {[str(f) for f in result.findings]}"
        failed += verdict != "violated"
        print(entry["id"], verdict)
    return failed


if __name__ == "__main__":
    raise SystemExit(main() > 0)
