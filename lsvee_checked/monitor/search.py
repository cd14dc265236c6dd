"""The contracts of DFS-LEARN: Algorithm 5 and Theorem 5."""

from __future__ import annotations

from typing import Any

from lsvee_checked.monitor import listings
from lsvee_checked.monitor.frame import Frame, ListedFrame, World
from lsvee_checked.monitor.scoreboard import Checks
from lsvee_checked.monitor.td_elim import check_trained, read_trained
from lsvee_contracts.claims import pseudocode, search, tight
from lsvee_contracts.claims.td_elim import alive
from lsvee_contracts.exact import Num, Q, log
from lsvee_contracts.protocol import Path, Stopped, Survivors, Trained
from lsvee_contracts.schedules.base import Search


def _accessed(world: World, s: int | None, F: Survivors, plan: Search, trained: bool) -> Checks:
    schedule = world.schedule
    id = "thm5.bias" if schedule.name == "paper" else "tight.bias"
    if s is None:
        yield id, None
        return
    values, eta = world.known.predicted(s, F), schedule.shape.H - world.known.problem.states[s].level
    if schedule.name == "paper":
        yield id, search.thm5_bias(values, eta, plan.phi, schedule.sqrt_k)
    else:
        yield id, tight.bias(values, trained, eta, plan.phi, schedule.sqrt_k)


def _calls(world: World, T: int, states: tuple[int, ...]) -> Checks:
    H, _, M, _ = world.schedule.shape
    check = search.thm5_calls(T, states if world.truth else (), M, H)
    yield "thm5.calls", check if world.truth or not check.holds else None


def _per_call(world: World, epsilon: Q, delta: Q) -> Num:
    H, K, M, N = world.schedule.shape
    cells = N * M * H / delta
    bound: Num = search.episodes_per_call(H, K, epsilon, log(8 * cells), log(4 * K * cells))
    return bound


def _cost(world: World, states: tuple[int, ...], episodes: int, epsilon: Q, delta: Q) -> Checks:
    yield from _calls(world, len(states), states)
    if world.schedule.name == "paper":
        per_call = world.memo(_per_call)(epsilon, delta)
        yield "thm5.episodes", search.thm5_episodes(episodes, len(states), per_call)


def check_given(frame: Frame, epsilon: Q, delta: Q) -> None:
    """On entry to a call by the user: are the schedule's samples whole, and is f* among the regressors?"""
    if frame.parent is None:
        training = frame.world.schedule.search(epsilon, delta).training[1]
        frame.board.record("assumption.samples", pseudocode.enough_samples(training.n, training.needed))
        truth = frame.world.truth
        frame.board.record("thm3.pre.alive", alive(truth.f_star, frame.F) if truth else None)


class SearchFrame(ListedFrame):
    name = "dfs_learn"
    returns = "(survivors, estimates)"
    predicate = pseudocode.dfs_learn_steps
    path: Path

    def accept(self, path: Path, F: Survivors, epsilon: Q, delta: Q) -> None:
        self.path, self.F, self.epsilon, self.delta = tuple(path), tuple(F), epsilon, delta
        self.step = listings.dfs_learn_step(self.path, self.F, epsilon, delta)
        self.trained: list[int | None] = self.parent.trained if isinstance(self.parent, SearchFrame) else []
        """The states at which TD-ELIM has run since the outermost DFS-LEARN began."""
        self.first_training = len(self.trained)

    def enter(self) -> None:
        world = self.world
        self.plan = world.schedule.search(self.epsilon, self.delta)
        self.follow(listings.dfs_learn(world.schedule, self.path, self.F, self.epsilon, self.delta))
        check_given(self, self.epsilon, self.delta)

    def called(self, child: Frame, result: Any) -> None:
        self.took(result)
        if child.name == "td_elim":
            self.trained.append(child.state)
        elif child.name == "consensus" and result.agreed:
            self.board.record_from(_accessed, self.world, child.state, child.F, self.plan, False)

    read = staticmethod(read_trained)

    def finish(self, result: Trained) -> None:
        world, board = self.world, self.board
        check_trained(self, result)
        self.ends(listings.return_step(result))
        board.record_from(_accessed, world, self.state, result.survivors, self.plan, True)
        states, used = tuple(self.trained[self.first_training :]), world.episodes - self.first_episode
        board.record_from(_cost, world, states, used, self.epsilon, self.delta)

    def stopped(self, stop: Stopped) -> None:
        self.ends(None)
        if not isinstance(self.parent, SearchFrame):  # each call that began would have ended in a TD-ELIM
            self.board.record_from(_calls, self.world, stop.limit + 1, ())
