from fractions import Fraction

import pytest

import lsvee_checked as lsvee
from lsvee_checked import learner
from lsvee_contracts.classes.survivors import Listed
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Certificate, Rollouts
from lsvee_contracts.schedules.adaptive import Adaptive
from problems import bandit, corridor

LOCK = lsvee.builtin("lock", H=4, K=3, N=32)
TENTH = Q(1, 10)


def test_the_certificate_brackets_the_truth():
    result = lsvee.run(LOCK, schedule="adaptive")
    lower, upper = result.certificate
    assert lower <= result.policy_value <= result.optimal_value <= upper <= lower + Fraction(1, 10)
    assert result.episodes < 10**5


def test_certificates_that_never_close_fall_back_on_tight():
    """Every rollout earns nothing until the fallback begins."""
    calls = []

    def script(draw, fair):
        begun = any(call.subroutine == "dfs_learn" for call in calls)
        return Rollouts(Q(0), fair.paths) if draw.kind == "rollout" and not begun else None

    result = lsvee.run(lsvee.counted(LOCK, script), schedule="adaptive", on_call=calls.append)
    budget = Adaptive(LOCK.shape).certificate_budget(TENTH, TENTH)
    fallback = calls[-2]
    assert (fallback.subroutine, result.certificate) == ("lsvee", None)
    assert (result.outcome, result.epsilon_optimal) == ("held", True)
    assert budget / 4 < result.episodes - fallback.episodes <= budget
    assert result.claims["tight.episodes"].held == result.claims["adaptive.episodes"].held == 1


def test_a_class_without_q_star_ends_and_says_so():
    result = lsvee.run(bandit([0, 0], hopeful=[1, 0]), schedule="adaptive", force=True)
    assert (result.outcome, result.guarantee_void) == ("excused", ("assumption.realizable",))
    assert result.stopped


def test_it_needs_its_schedule():
    with pytest.raises(lsvee.UsageError, match="no subroutine certified_search"):
        lsvee.run(LOCK, replace={"lsvee": learner.certified_search}, contracts=False)


class Scripted:
    """Stands in for the learner: hands out certificates of the given widths, and logs each request."""

    def __init__(self, widths, budget=10**9):
        self.shape = corridor([0, 0], a=[[0, 0]] * 3).shape._replace(H=3, K=5)
        self.schedule = Adaptive(self.shape)
        self.schedule.certificate_budget = lambda epsilon, delta: budget
        self.widths, self.log, self.episodes = iter(widths), [], 7

    def certify(self, F, testing, keep):
        self.log.append(("certify", testing.n, keep, testing.delta))
        width, self.doomed = next(self.widths)
        paths = [(1, 0, 0), (0, 1, 0), (1, 1, 0)][:keep]
        return Certificate(F[-1], Q(1, 3) + width(testing.phi), Q(1, 3), lambda: paths)

    def consensus(self, path, F, testing):
        self.log.append(("consensus", path, testing.n))
        return learner.algorithms.Agreement(True, {})

    def td_elim(self, path, F, children, training):
        self.log.append(("td_elim", path, training.n, training.delta))
        return learner.algorithms.Trained(tuple(f for f in F if f != self.doomed), {})

    def zeros(self, F):
        return {}

    def subset(self, F):
        return Listed(F, 3)

    def lsvee(self, F, epsilon, delta):
        return "fallback", epsilon, delta

    def search(self, F=(0, 1, 2)):
        return learner.certified_search(self, F, TENTH, TENTH)

    def requests(self, kind):
        return [entry[1:] for entry in self.log if entry[0] == kind]


CLOSED, NEAR = (lambda radius: TENTH, None), (lambda radius: TENTH + 4 * radius, None)


def wide(doomed=None):
    return lambda radius: TENTH + 4 * radius + Q(1, 10**9), doomed


def test_training_goes_bottom_up_and_grows_only_when_the_optimist_survives():
    run = Scripted([wide(2), wide(), wide(), CLOSED])
    assert run.search() == (1, (0, 1))
    assert [(n, keep) for n, keep, _ in run.requests("certify")] == [(32, 1), (32, 1), (32, 2), (32, 3)]
    one, two = [(1, 0), (1,), ()], [(0, 1), (1, 0), (0,), (1,), ()]
    assert [r[:2] for r in run.requests("td_elim")] == [(p, 32) for p in one * 2] + [(p, 64) for p in two]
    assert run.requests("consensus")[:10] == [((*p, a), 32) for p in one[1:] for a in range(5)]
    assert [entry[-1] for entry in run.log if entry[0] != "consensus"][:3] == [
        Q(1, 80),
        Q(1, 720),
        Q(1, 1440),
    ]


def test_a_certificate_that_may_close_grows_while_it_costs_no_more_than_training():
    run = Scripted([(lambda radius: TENTH + radius, None)] * 5 + [CLOSED])
    run.search()
    assert [n for n, _, _ in run.requests("certify")] == [32, 64, 128, 256, 512, 512]
    run = Scripted([NEAR] * 5 + [CLOSED])
    run.shape = run.shape._replace(H=2, K=3)  # training costs 256
    run.search()
    assert [n for n, _, _ in run.requests("certify")] == [32, 64, 128, 256, 256, 512]


def test_a_lone_survivor_is_never_trained():
    run = Scripted([wide()] * 2 + [(lambda radius: Q(0), None)])
    assert run.search((2,)) == (2, (2,))
    assert [entry[:2] for entry in run.log] == [("certify", 32), ("certify", 64), ("certify", 128)]


@pytest.mark.parametrize(("budget", "certified"), [(639, False), (640, True), (641, True)])
def test_no_round_begins_that_could_pass_the_budget(budget, certified):
    """A first round may take 2·32 episodes to certify, and 3·6·32 to train."""
    assert Scripted([CLOSED], budget).search() == (
        (2, (0, 1, 2)) if certified else ("fallback", TENTH, TENTH / 2)
    )
