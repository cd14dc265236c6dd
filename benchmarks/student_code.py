"""The subroutines as a student might write them: wrongly, in `BUGS`, and rightly, in `REWRITES`.

Each is a plain version with one step swapped. They are model-written, with the generators in sight.
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations, groupby, pairwise

from lsvee_contracts.exact import Q, ceil, log


def means(run, F, counts, value=max):
    n, at = sum(counts.values()), run.regressors.predict
    return {f: sum(count * value(at(x)[f]) for x, count in counts.items()) / n for f in F}


def spread(values):
    return max(values) - min(values)


def consensus(
    draw=lambda run, path, testing: run.observe(path, testing.n),
    estimate=means,
    agree=lambda values, limit: spread(values) <= limit,
):
    def consensus(run, path, F, testing):
        estimates = estimate(run, F, draw(run, path, testing))
        return agree(list(estimates.values()), testing.epsilon_test), estimates

    return {"replace": {"consensus": consensus}}


def td_elim(
    loss=lambda row, a, r, ahead: (row[a] - r - ahead) ** 2,
    margin=lambda run, F, training: training.margin,
    keep=lambda risks, margin: [
        f for least in [min(risks.values())] for f in risks if risks[f] - least <= margin
    ],
    child=lambda children, a, f, F: children[a][f],
    edit=lambda sample: sample,
):
    def td_elim(run, path, F, children, training):
        sample, at = run.explore(path, training.n, [1] * run.shape.K), run.regressors.predict
        seen, used = Counter(), edit(sample)
        for (x, _, _), count in sample.items():
            seen[x] += count
        risks = {
            f: sum(c * loss(at(x)[f], a, r, child(children, a, f, F)) for (x, a, r), c in used.items())
            / training.n
            for f in F
        }
        kept = keep(risks, margin(run, F, training))
        return kept, means(run, kept, seen)

    return {"replace": {"td_elim": td_elim}}


def dfs_learn(
    test=lambda run, path, F, plan, eta: run.consensus(path, F, plan.testing[eta]),
    recurse=lambda run, path, F, failures: True,
    narrow=lambda before, after, failures: after,
    refresh=lambda old, new: new,
):
    def dfs_learn(run, path, F, epsilon, delta):
        plan, eta, children, failures = run.schedule.search(epsilon, delta), run.shape.H - len(path), [], 0
        for a in range(run.shape.K):
            agreed, estimates = (
                (True, dict.fromkeys(F, Q(0))) if eta == 1 else test(run, (*path, a), F, plan, eta - 1)
            )
            if not agreed and recurse(run, (*path, a), F, failures):
                after, new = run.dfs_learn((*path, a), F, epsilon, delta)
                F, estimates, failures = narrow(F, after, failures), refresh(estimates, new), failures + 1
            children.append(estimates)
        return run.td_elim(path, F, children, plan.training[eta])

    return {"replace": {"dfs_learn": dfs_learn}}


def explore(
    passes=lambda value, estimate, limit: abs(value - estimate) <= limit,
    paths=lambda paths: paths,
    lengths=lambda H: range(1, H),
    name=lambda prefix: prefix,
    tests=10**9,
):
    def explore_on_demand(run, F, v_star_estimate, epsilon, delta):
        plan, trained = run.schedule.exploring(epsilon, delta), set()
        for _ in range(tests):
            episodes = run.rollout(F[0], plan.n1, plan.n2)
            if passes(episodes.total / plan.n1, v_star_estimate, plan.epsilon_demand):
                break
            for path in paths(list(episodes.paths())):
                for prefix in (path[:length] for length in lengths(run.shape.H)):
                    if plan.repeats or name(prefix) not in trained:
                        F = run.dfs_learn(prefix, F, epsilon, plan.search_delta).survivors
                    trained.add(name(prefix))
        return F[0], F

    return {"replace": {"explore_on_demand": explore_on_demand}}


def lsvee(estimate=lambda F, estimates: estimates[F[0]], done=lambda run, F: False):
    def lsvee(run, F, epsilon, delta):
        F, estimates = run.dfs_learn((), F, epsilon, delta / 2)
        return (
            (F[0], F)
            if done(run, F)
            else run.explore_on_demand(F, estimate(F, estimates), epsilon, delta / 2)
        )

    return {"replace": {"lsvee": lsvee}}


def constant(**constants):
    return {"constants": constants}


def theorems(variant):
    return {**variant, "theorems_only": True}


def tight(variant):
    """`paper` trains every prefix again, so there a wrong record of the trained ones changes nothing."""
    return {**variant, "schedule": "tight"}


def memory(run):
    return vars(run).setdefault("memory", {})


def cached_by(key):
    def estimate(run, F, counts):
        known = memory(run).setdefault(key(counts), {})
        known.update(means(run, [f for f in F if f not in known], counts))
        return {f: known[f] for f in F}

    return estimate


def tested_once(key):
    def test(run, path, F, plan, eta):
        name = key(path), tuple(F), plan.testing[eta].delta
        if name not in memory(run) or memory(run)[name][0] == path:
            memory(run)[name] = path, run.consensus(path, F, plan.testing[eta])
        return memory(run)[name][1]

    return test


def by_cell(sample, combine):
    cells = {}
    for (x, a, r), count in sample.items():
        cells.setdefault((x, a), {})[r] = count
    return {(x, a, combine(rewards)): sum(rewards.values()) for (x, a), rewards in cells.items()}


def digits(path):
    return "".join(map(str, path))


def within(risks, margin, least):
    return [f for f in risks if risks[f] - least <= margin]


def own_margin(run, F, t, N, phi=2):
    """The paper's formula under its schedule, which gives no other's."""
    if run.schedule.name != "paper":
        return t.margin
    return phi * t.phi * t.phi + 22 * log(2 * N / t.delta) / t.n


BUGS = {
    # Size
    "compares 8 regressors": consensus(agree=lambda v, limit: spread(v[:8]) <= limit),
    "compares 100 regressors": consensus(agree=lambda v, limit: spread(v[:100]) <= limit),
    "compares in blocks of 32": consensus(
        agree=lambda v, limit: all(spread(v[i : i + 32]) <= limit for i in range(0, len(v), 32))
    ),
    "trims outliers of a large class": consensus(
        agree=lambda v, limit: spread(sorted(v)[len(v) // 20 : len(v) - len(v) // 20]) <= limit
    ),
    "best of 16 actions": consensus(estimate=lambda run, F, c: means(run, F, c, lambda row: max(row[:16]))),
    "50 commonest observations": consensus(
        estimate=lambda run, F, c: means(run, F, dict(Counter(c).most_common(50)))
    ),
    "observation in a byte": consensus(
        estimate=lambda run, F, c: means(run, F, {x % 256: n for x, n in c.items()})
    ),
    "sample capped at 2^63": consensus(draw=lambda run, path, t: run.observe(path, min(t.n, 2**63 - 1))),
    "path cut at 10": consensus(draw=lambda run, path, t: run.observe(path[:10], t.n)),
    "keeps 64 survivors": td_elim(keep=lambda r, m: within(r, m, min(r.values()))[:64]),
    "keeps 1000 survivors": td_elim(keep=lambda r, m: within(r, m, min(r.values()))[:1000]),
    "least of the first 10": td_elim(keep=lambda r, m: within(r, m, min(list(r.values())[:10]))),
    "child of action mod 8": td_elim(child=lambda children, a, f, F: children[a % 8][f]),
    "children sorted as text": td_elim(
        child=lambda children, a, f, F: children[sorted(range(len(children)), key=str)[a]][f]
    ),
    "paths cached as digits": dfs_learn(test=tested_once(digits)),
    "recursion stops at depth 6": dfs_learn(recurse=lambda run, path, F, failures: len(path) < 6),
    "recursion stops at depth 20": dfs_learn(recurse=lambda run, path, F, failures: len(path) < 20),
    "trains 2 children": dfs_learn(recurse=lambda run, path, F, failures: failures < 2),
    "trains 5 children": dfs_learn(recurse=lambda run, path, F, failures: failures < 5),
    "trains actions below 10": dfs_learn(recurse=lambda run, path, F, failures: path[-1] < 10),
    "20 trainings in all": dfs_learn(recurse=lambda run, path, F, failures: run.td_elim_calls < 20),
    "gives up after 3 tests": explore(tests=3),
    "gives up after 10 tests": explore(tests=10),
    "trains 100 paths": explore(paths=lambda paths: paths[:100]),
    "trains 8 distinct paths": explore(
        paths=lambda paths: [p for first in [list(dict.fromkeys(paths))[:8]] for p in paths if p in first]
    ),
    "trains 5 levels": explore(lengths=lambda H: range(1, min(H, 6))),
    "trained prefixes as digits": tight(explore(name=digits)),
    # Structure
    "estimates cached by support": consensus(estimate=cached_by(frozenset)),
    "estimates cached by first observation": consensus(estimate=cached_by(min)),
    "tests cached by last action": dfs_learn(test=tested_once(lambda path: (len(path), path[-1]))),
    "tests cached by sorted path": dfs_learn(test=tested_once(lambda path: tuple(sorted(path)))),
    "trained prefixes as sets": tight(explore(name=lambda prefix: tuple(sorted(prefix)))),
    "compares neighbours": consensus(agree=lambda v, limit: all(abs(a - b) <= limit for a, b in pairwise(v))),
    "compares sorted neighbours": consensus(
        agree=lambda v, limit: all(b - a <= limit for a, b in pairwise(sorted(v)))
    ),
    "drops rare observations": consensus(
        estimate=lambda run, F, c: means(run, F, {x: n for x, n in c.items() if n * 10**5 > sum(c.values())})
    ),
    "drops singletons": consensus(
        estimate=lambda run, F, c: means(run, F, {x: n for x, n in c.items() if n > 1} or c)
    ),
    "sums tied best actions": consensus(
        estimate=lambda run, F, c: means(run, F, c, lambda row: sum(q for q in row if q == max(row)))
    ),
    "commonest reward": td_elim(edit=lambda sample: by_cell(sample, lambda r: max(r, key=r.get))),
    "skips zero rewards if others exist": td_elim(edit=lambda s: {o: n for o, n in s.items() if o[2]} or s),
    "two rewards a cell": td_elim(
        edit=lambda s: dict(o for _, g in groupby(s.items(), lambda o: o[0][:2]) for o in list(g)[:2])
    ),
    "clips the target": td_elim(loss=lambda row, a, r, ahead: (row[a] - min(1, r + ahead)) ** 2),
    "one survivor for each risk": td_elim(
        keep=lambda r, m: sorted({r[f]: f for f in within(r, m, min(r.values()))}.values())
    ),
    "running least": td_elim(
        keep=lambda r, m: [f for i, f in enumerate(r) if r[f] - min(list(r.values())[: i + 1]) <= m]
    ),
    "margin from the survivors": td_elim(margin=lambda run, F, t: own_margin(run, F, t, len(F))),
    "stale estimates": dfs_learn(refresh=lambda old, new: old),
    "second narrowing lost": dfs_learn(
        narrow=lambda before, after, failures: before if failures else after,
        refresh=lambda old, new: {**old, **new},
    ),
    "no recursion for two": dfs_learn(recurse=lambda run, path, F, failures: len(F) > 2),
    "one-sided test": explore(passes=lambda value, estimate, limit: estimate - value <= limit),
    "skips exploring for few": lsvee(done=lambda run, F: len(F) == 1),
    "mean estimate of V*": lsvee(estimate=lambda F, e: sum(e[f] for f in F) / len(F)),
    # Reach
    "strict agreement": consensus(agree=lambda v, limit: spread(v) < limit),
    "agreement with 1e-9 to spare": consensus(agree=lambda v, limit: spread(v) - Q(1, 10**9) <= limit),
    "agreement in floats": consensus(agree=lambda v, limit: spread(list(map(float, v))) <= float(limit)),
    "strict survival": td_elim(
        keep=lambda r, m: [f for least in [min(r.values())] for f in r if r[f] - least < m]
    ),
    "margin 0.1% wide": td_elim(margin=lambda run, F, t: t.margin * Q(1001, 1000)),
    "margin 1e-6 narrow": td_elim(margin=lambda run, F, t: t.margin * Q(999999, 10**6)),
    "strict test": explore(passes=lambda value, estimate, limit: abs(value - estimate) < limit),
    "theorems: margin cut twentyfold": theorems(td_elim(margin=lambda run, F, t: t.margin / 20)),
    "theorems: margin halved": theorems(td_elim(margin=lambda run, F, t: t.margin / 2)),
    "theorems: margin times 3.1": theorems(td_elim(margin=lambda run, F, t: t.margin * Q(31, 10))),
    "theorems: absolute loss": theorems(td_elim(loss=lambda row, a, r, ahead: abs(row[a] - r - ahead))),
    "theorems: threshold 1% wide": theorems(consensus(agree=lambda v, e: spread(v) <= e * Q(101, 100))),
    "theorems: against the first": theorems(
        consensus(agree=lambda v, limit: all(abs(a - v[0]) <= limit for a in v))
    ),
    "theorems: parent's threshold": theorems(
        dfs_learn(test=lambda run, path, F, plan, eta: run.consensus(path, F, plan.testing[eta + 1]))
    ),
    "theorems: last level's threshold": theorems(
        dfs_learn(test=lambda run, path, F, plan, eta: run.consensus(path, F, plan.testing[1]))
    ),
    "theorems: first path only": theorems(explore(paths=lambda paths: paths[:1])),
    "theorems: last level untrained": theorems(explore(lengths=lambda H: range(1, H - 1))),
    "theorems: test 60% loose": theorems(explore(passes=lambda v, e, limit: abs(v - e) <= limit * Q(8, 5))),
    "theorems: skips exploring for few": theorems(lsvee(done=lambda run, F: len(F) <= 2)),
    "phi=32": constant(phi=32),
    "phi=3200": constant(phi=3200),
    "test_offset=0": constant(test_offset=0),
    "test_slope=10": constant(test_slope=10),
    "test_slope=24": constant(test_slope=24),
    "margin_phi=99/100": constant(margin_phi="99/100"),
    "margin_phi=20": constant(margin_phi=20),
    "margin_log=220": constant(margin_log=220),
    "n_test=2/5": constant(n_test="2/5"),
    "n_train=4": constant(n_train=4),
    "demand=1": constant(demand=1),
    "demand=5": constant(demand=5),
    "n1=31": constant(n1=31),
    "n2=7": constant(n2=7),
}

REWRITES = {
    "plain consensus": consensus(),
    "every pair": consensus(
        agree=lambda v, limit: all(abs(a - b) <= limit for a, b in combinations(set(v), 2))
    ),
    "two batches": consensus(
        draw=lambda run, path, t: sum(
            (Counter(run.observe(path, n)) for n in (t.n // 2, t.n - t.n // 2) if n), Counter()
        )
    ),
    "sample size from its formula": consensus(
        draw=lambda run, path, t: run.observe(path, ceil(2 * log(2 * run.shape.N / t.delta) / t.phi / t.phi))
    ),
    "estimates cached by sample": consensus(estimate=cached_by(lambda counts: frozenset(counts.items()))),
    "fractions": consensus(
        estimate=lambda run, F, c: means(run, F, c, lambda row: Fraction(str(max(row)))),
    ),
    "plain td_elim": td_elim(),
    "mean rewards": td_elim(
        edit=lambda s: by_cell(
            s, lambda rewards: sum(r * n for r, n in rewards.items()) / sum(rewards.values())
        )
    ),
    "survivors by risk": td_elim(keep=lambda r, m: sorted(within(r, m, min(r.values())), key=r.get)),
    "margin from its formula": td_elim(margin=lambda run, F, t: own_margin(run, F, t, run.shape.N)),
    "plain dfs_learn": dfs_learn(),
    "plain explore_on_demand": explore(),
    "paths in order": explore(paths=sorted),
    "plain lsvee": lsvee(),
    "largest estimate of V*": lsvee(estimate=lambda F, estimates: max(estimates[f] for f in F)),
    "n1=64": constant(n1=64),
}
