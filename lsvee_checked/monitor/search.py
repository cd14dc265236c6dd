"""The contracts of DFS-LEARN: Algorithm 5 and Theorem 5."""

from __future__ import annotations

from typing import Any

from lsvee_checked.monitor import listings
from lsvee_checked.monitor.frame import Frame, ListedFrame, World
from lsvee_checked.monitor.td_elim import check_trained, read_trained
from lsvee_contracts.claims import pseudocode, search, tight
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.claims.td_elim import alive
from lsvee_contracts.exact import Num, Q, log
from lsvee_contracts.protocol import Path, Stopped, Survivors, Trained
from lsvee_contracts.schedules.base import Search


def _bias(world: World, s: int, F: Survivors, plan: Search, trained: bool) -> Check:
    truth, schedule = world.known, world.schedule
    eta = schedule.shape.H - truth.problem.states[s].level
    if schedule.name == "paper":
        return search.thm5_bias(truth.predicted(s, F), eta, plan.phi, schedule.sqrt_k)
    return tight.bias(truth.predicted(s, F), trained, eta, plan.phi, schedule.sqrt_k)


def _per_call(world: World, epsilon: Q, delta: Q) -> Num:
    H, K, M, N = world.schedule.shape
    cells = N * M * H / delta
    bound: Num = search.episodes_per_call(H, K, epsilon, log(8 * cells), log(4 * K * cells))
    return bound


def _episodes(world: World, episodes: int, T: int, epsilon: Q, delta: Q) -> Check:
    return search.thm5_episodes(episodes, T, world.memo(_per_call)(epsilon, delta))


def check_samples(frame: Frame, epsilon: Q, delta: Q) -> None:
    """On entry to a call by the user: are the schedule's samples whole?"""
    if frame.parent is None:
        training = frame.world.schedule.search(epsilon, delta).training[1]
        frame.board.record("assumption.samples", pseudocode.enough_samples(training.n, training.needed))


class SearchFrame(ListedFrame):
    name = "dfs_learn"
    returns = "(survivors, estimates)"
    predicate = pseudocode.dfs_learn_steps
    path: Path

    def accept(self, path: Path, F: Survivors, epsilon: Q, delta: Q) -> None:
        self.path, self.F, self.epsilon, self.delta = tuple(path), tuple(F), epsilon, delta
        self.step = listings.dfs_learn_step(self.path, self.F, epsilon, delta)
        self.trained: list[Path] = self.parent.trained if isinstance(self.parent, SearchFrame) else []
        """Where TD-ELIM has run since the outermost DFS-LEARN began."""
        self.first_training = len(self.trained)

    def enter(self) -> None:
        world = self.world
        self.plan = world.schedule.search(self.epsilon, self.delta)
        self.follow(listings.dfs_learn(world.schedule, self.path, self.F, self.epsilon, self.delta))
        check_samples(self, self.epsilon, self.delta)
        if self.parent is None and world.truth:
            self.board.record("thm3.pre.alive", alive(world.truth.f_star, self.F))

    def called(self, child: Frame, result: Any) -> None:
        self.took(result)
        assert child.path is not None or child.name not in ("td_elim", "consensus")
        if child.name == "td_elim":
            self.trained.append(child.path or ())
        elif child.name == "consensus" and result.agreed:
            self._accessed(child.path or (), child.F, trained=False)

    def read(self, returned: Any) -> Trained:
        return read_trained(returned)

    def finish(self, result: Trained) -> None:
        world, board = self.world, self.board
        check_trained(self, result)
        self.ends(listings.return_step(result))
        self._accessed(self.path, result.survivors, trained=True)
        trained = self.trained[self.first_training :]
        self._count(len(trained), trained)
        if world.schedule.name == "paper":
            used = world.episodes - self.first_episode
            board.record("thm5.episodes", world.memo(_episodes)(used, len(trained), self.epsilon, self.delta))

    def stopped(self, stop: Stopped) -> None:
        self.ends(None)
        if not isinstance(self.parent, SearchFrame):
            self._count(stop.limit + 1, [])  # each call that began would have ended in a TD-ELIM

    def _accessed(self, path: Path, F: Survivors, trained: bool) -> None:
        world = self.world
        id = "thm5.bias" if world.schedule.name == "paper" else "tight.bias"
        if world.truth:
            self.board.record(id, world.memo(_bias)(world.truth.state_at(path), F, self.plan, trained))
        else:
            self.board.skip(id)

    def _count(self, T: int, trained: list[Path]) -> None:
        truth, (H, _, M, _) = self.world.truth, self.world.schedule.shape
        check = search.thm5_calls(T, list(map(truth.state_at, trained)) if truth else [], M, H)
        if truth or not check.holds:
            self.board.record("thm5.calls", check)
        else:
            self.board.skip("thm5.calls")
