"""Cases for the three errata in which a loop runs for longer than the paper says, or for ever."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile
from typing import Any

from lsvee_checked.environments.scripted import Draw
from lsvee_checked.environments.task import counted
from lsvee_checked.learner.context import Learner
from lsvee_checked.learner.kernels import agree
from lsvee_checked.learner.schedules import PAPER
from lsvee_checked.numerals import show
from lsvee_checked.runs.result import Result
from lsvee_checked.runs.session import Session, run
from lsvee_checked.verification.errata.erratum import Assessment, ErratumCase
from lsvee_checked.verification.tiny_problems import chain, layered
from lsvee_contracts.claims.search import thm5_calls
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.protocol import Path, Stopped
from lsvee_contracts.schedules.paper import Paper

_HALF = Q(1, 2)
_FOLLOWED = 1000
"""How many levels of an endless recursion are computed."""


class _Uncapped(Learner):
    """Algorithm 5 as printed, with no cap on its calls."""

    def dfs_learn(self, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Any:
        return self.call("dfs_learn", self, path, F, epsilon, delta)


class _FromTheRoot(Learner):
    """The other reading of Algorithm 8, which trains the prefixes of lengths 0 to H − 2."""

    def dfs_learn(self, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Any:
        return super().dfs_learn(path if self._depth else path[:-1], F, epsilon, delta)


def _solved(result: Result) -> bool:
    return result.outcome == "held" and not result.stopped and result.policy_value == result.optimal_value


def no_base_case(H: int) -> ErratumCase:
    """Past level H the one regressor has value 0, and Algorithm 5 still asks CONSENSUS about it."""
    problem, epsilon = chain("single", [[ZERO]] * H, {}), Q(1, 10)
    schedule = Paper(problem.shape)
    phi = schedule.phi(epsilon)
    thresholds = [schedule.epsilon_test(H - length - 1, phi) for length in range(H - 1, H - 1 + _FOLLOWED)]
    recursions = len(list(takewhile(lambda threshold: not agree([ZERO], threshold), thresholds)))
    result = run(problem, epsilon=epsilon)
    return ErratumCase(
        f"H = {H}, K = M = N = 1, ε = {epsilon}",
        Assessment(
            recursions < _FOLLOWED,
            f"ε_test is {thresholds[0]}, then {thresholds[1]}, …; a lone regressor fails CONSENSUS "
            f"at {recursions} of the next {_FOLLOWED} depths",
        ),
        Assessment(
            _solved(result), f"the run ends {result.outcome}; TD-ELIM calls: {result.calls['td_elim']}"
        ),
    )


def _stuck(session: Session) -> bool:
    """Whether EXPLORE-ON-DEMAND, given the exact V*, reaches its cap with every regressor alive.

    Nothing in these problems is random but TD-ELIM's actions, so such a loop would repeat for ever.
    """
    try:
        session.explore_on_demand(ONE)
    except Stopped as stop:
        return len(stop.survivors) == session.task.shape.N
    return False


def untrained_root(H: int) -> ErratumCase:
    """The decoy has the two actions swapped on the one level that the H − 1 prefixes leave out."""
    prize, idle = (ZERO, ONE), [(ZERO, ZERO)] * (H - 1)
    at_root = chain("root", [prize, *idle], {"swapped": {"x0": prize[::-1]}})
    at_end = chain("end", [*idle, prize], {"swapped": {f"x{H - 1}": prize[::-1]}})
    other = Session(at_end, epsilon=_HALF, algorithm=replace(PAPER, run=_FromTheRoot), contracts=False)
    stuck = [_stuck(Session(at_root, epsilon=_HALF)), _stuck(other)]
    fates = ["repeats with F unchanged" if loops else "ends" for loops in stuck]
    results = [run(problem, epsilon=_HALF) for problem in (at_root, at_end)]
    return ErratumCase(
        f"H = {H}, K = N = 2, M = 1, one level pays (0, 1), F = {{swapped, f*}}, V̂* = V* = 1",
        Assessment(
            not all(stuck), f"with prefixes 1 to H − 1 the loop {fates[0]}; with 0 to H − 2 it {fates[1]}"
        ),
        Assessment(
            all(map(_solved, results)),
            f"with the root trained, the run ends {results[0].outcome} with value {results[0].policy_value}",
        ),
    )


def any_execution(size: int) -> ErratumCase:
    """Every action leads to one state. Its draws show the decoy to CONSENSUS and hide it from TD-ELIM."""
    K = size + 1
    nothing = (ZERO,) * K
    problem = layered(
        "hidden",
        [
            {"root": (["s"] * K, {"start": (ONE, nothing)})},
            {"s": ([], {"telling": (_HALF, nothing), "mute": (_HALF, nothing)})},
        ],
        {"decoy": {"telling": (ONE,) * K}},
    )
    telling, mute = map(problem.observations.index, ("telling", "mute"))

    def script(draw: Draw, fair: Any) -> Any:
        if not draw.path:
            return None
        return {telling: draw.n} if draw.kind == "observe" else {(mute, 0, ZERO): draw.n}

    task, (H, _, M, _) = counted(problem, script), problem.shape
    uncapped = Session(task, algorithm=replace(PAPER, run=_Uncapped), contracts=False)
    uncapped.dfs_learn()
    calls = thm5_calls(uncapped.result().calls["td_elim"], [], M, H)
    unlucky, fair = run(task), run(problem)
    cause = next((finding.claim for finding in unlucky.findings), "nothing")
    return ErratumCase(
        f"H = N = 2, M = 1, K = {K}, with draws that are possible and very unlikely",
        Assessment(calls.holds, f"T = {show(calls.measured)}, against MH = {show(calls.bound)}"),
        Assessment(
            _solved(fair) and bool(unlucky.stopped and unlucky.claims["thm5.calls"].excused),
            f"that run stops at the cap, {unlucky.outcome} by {cause}; "
            f"on fair draws it ends {fair.outcome} with T = {fair.calls['td_elim']}",
        ),
    )
