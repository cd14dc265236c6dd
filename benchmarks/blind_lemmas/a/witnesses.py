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
def false_agreement_costs_one_phi(**options):
    u = phi(2, 1)
    d = Q(33, 2) * u  # ε_test is 15φ, and the sample hides 1.8φ of this
    seen = {"x": (HALF, [Q(3, 4)]), "y": (HALF, [Q(1, 4)])}
    problem = corridor(seen, {"x": [Q(1, 4) + d], "y": [Q(3, 4) + d]})
    x, y = map(problem.observations.index, "xy")
    lsvee.run(split(problem, "observe", x, y, HALF + Q(9, 5) * u), **options)


@witness
def false_risk_is_free_of_k(**options):
    u = phi(1, 2)
    decoy = {"x": [HALF - Q(221, 100) * u, HALF - Q(219, 100) * u, 0, 0]}
    lsvee.run(bandit([HALF, HALF - Q(22, 5) * u, 0, 0], decoy), **options)


@witness
def false_bellman_error_has_unit_constant(**options):
    problem = bandit([HALF, 0, 0, 0], {"x": [HALF + Q(7, 2) * tight_phi(1, 2), 0, 0, 0]})
    lsvee.run(problem, schedule="tight", **options)


@witness
def false_spread_counts_only_later_levels(**options):
    d = Q(3, 2) * phi(1, 1)
    lsvee.run(bandit([HALF], {"x": [HALF + d]}, {"x": [HALF - d]}), **options)


@witness
def false_passing_means_half_epsilon(**options):
    worse = Q(4, 5) - Q(11, 20) * EPS
    lsvee.run(returning(lock(Q(4, 5), worse), {0: worse + EPS / 10}), **options)


@witness
def false_one_test_for_each_later_state(**options):
    lsvee.run(lock(Q(4, 5), Q(1, 5)), **options)


@witness
def false_optimum_is_known_to_phi(**options):
    lsvee.run(bandit([HALF], {"x": [HALF + Q(3, 2) * tight_phi(1, 1)]}), schedule="tight", **options)


@witness
def false_any_leader_will_do(**options):
    worse = Q(4, 5) - Q(6, 5) * EPS
    problem = bandit([coin(Q(4, 5)), coin(worse)], {"x": [0, 1]})
    lsvee.run(returning(problem, {0: worse + Q(2, 5) * EPS, 1: Q(4, 5) - Q(2, 5) * EPS}), **options)


@witness
def corner_agreement_is_strict(**options):
    lsvee.run(corridor({"x": (1, [HALF])}, {"x": [HALF + 15 * phi(2, 1)]}), **options)


@witness
def corner_survivors_are_pointwise_sane(**options):
    p = phi(1, 1) ** 2
    lsvee.run(build([{"s": (None, {"x": (1 - p, [HALF]), "rare": (p, [0])})}], {"rare": [1]}), **options)


@witness
def corner_margin_is_eleven_quarters(**options):
    # At δ = 0.9 and N = 2 the margin is 2.739φ², and 1.657² = 2.746.
    lsvee.run(bandit([HALF], {"x": [HALF + Q(1657, 1000) * phi(1, 1)]}), delta=Q(9, 10), **options)


@witness
def corner_fewer_trainings_than_leaves(**options):
    lsvee.run(corridor({"x": (1, [HALF])}, {"x": [1]}), **options)


@witness
def corner_earns_a_fifth_of_a_large_optimum(**options):
    lsvee.run(returning(lock(HALF, Q(9, 100)), {0: Q(9, 100)}), epsilon=Q(9, 10), **options)


@witness
def corner_five_eighths_optimal(**options):
    # V̂* is a little low, the rollouts are ε/8 too high, and the test passes with nothing to spare.
    n = lsvee.Session(lock(HALF, Q(1, 4))).schedule.exploring(EPS, DELTA / 2).n1
    mean, low = Q(n // 2, n), phi(2, 2)
    best, worse = mean + EPS / 2 + low, mean - EPS / 8
    decoy = {"root": [best - low] * 2, "x": [worse, best]}
    lsvee.run(returning(corridor({"x": (1, [coin(best), coin(worse)])}, decoy), {0: mean}), **options)


@witness
def corner_ladder_does_not_drift(**options):
    values = [Q(4, 5) - Q(2, 5) * EPS * a for a in range(4)]
    decoys = [{"x": [int(a == b) for b in range(4)]} for a in (1, 2, 3)]
    signs = iter([-1, 1] * 3)  # each holder is unlucky, and each challenger lucky

    def script(draw, fair):
        return fair._replace(total=round(draw.n * (values[draw.regressor] + next(signs) * Q(11, 50) * EPS)))

    lsvee.run(lsvee.counted(bandit([coin(v) for v in values], {}, *decoys), script), **options)


@witness
def corner_a_switch_strictly_improves(**options):
    # Here n = 120, so both estimates can be exactly one radius, 1/8, from 1/2.
    problem = returning(bandit([coin(HALF)] * 2, {"x": [0, 1]}), {0: Q(3, 8), 1: Q(5, 8)})
    lsvee.run(problem, epsilon=HALF, delta=Q(19, 200), **options)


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
