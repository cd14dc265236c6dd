"""The contracts of a whole run of LSVEE: Algorithm 4, Corollary 1 and Theorem 1."""

from __future__ import annotations

from typing import Any

from lsvee_checked.monitor import listings
from lsvee_checked.monitor.frame import Frame, ListedFrame, check_learned
from lsvee_checked.monitor.search import check_given
from lsvee_contracts.claims import exploration, pseudocode, tight
from lsvee_contracts.claims.search import cor1
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Learned, Stopped, Survivors
from lsvee_contracts.schedules.tight import Tight


def check_optimal(frame: Frame, f: int, epsilon: Q) -> None:
    if truth := frame.world.truth:
        check = exploration.thm1_optimal(truth.v_star[0], truth.policy_value(f), epsilon)
        frame.board.record("thm1.optimal", check._replace(regressors=(f,)))
    else:
        frame.board.skip("thm1.optimal")


class LsveeFrame(ListedFrame):
    name = "lsvee"
    predicate = pseudocode.lsvee_steps

    def accept(self, F: Survivors, epsilon: Q, delta: Q) -> None:
        self.F, self.epsilon, self.delta = tuple(F), epsilon, delta
        self.step = {"step": self.name}
        self.first_training, self.first_spent = self.world.trainings, self.world.spent

    def enter(self) -> None:
        self.follow(listings.lsvee(self.F, self.epsilon, self.delta))
        check_given(self, self.epsilon, self.delta / 2)

    def called(self, child: Frame, result: Any) -> None:
        self.took(result)
        if child.name == "dfs_learn" and child.path == () and self.world.schedule.name == "paper":
            if truth := self.world.truth:
                f = result.survivors[0]
                check = cor1(result.estimates[f], truth.v_star[0], self.epsilon)
                self.board.record("cor1", check._replace(regressors=(f,)))
            else:
                self.board.skip("cor1")

    def finish(self, result: Learned) -> None:
        check_learned(self, result)
        self.ends(listings.return_step(result))
        self._conclude(result.regressor)

    def stopped(self, stop: Stopped) -> None:
        self.ends(None)
        self._conclude(stop.survivors[0])

    def _conclude(self, f: int) -> None:
        world, board, schedule = self.world, self.board, self.world.schedule
        if self.parent is None:
            check_optimal(self, f, self.epsilon)
        used, bound = world.episodes - self.first_episode, schedule.episode_bound(self.epsilon, self.delta)
        if isinstance(schedule, Tight):
            T = schedule.call_bound(self.epsilon, self.delta / 2)
            self.record_count("tight.calls", tight.calls(world.trainings - self.first_training, T))
            self.record_count("tight.episodes", tight.episodes(used, bound))
        else:
            self.record_count("thm1.episodes", exploration.thm1_episodes(used, bound))
        board.record("delta.spent", exploration.delta_spent(world.spent - self.first_spent, self.delta))
