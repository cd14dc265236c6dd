"""Whether a policy can earn V*. Where states that look alike disagree on Q*, V* may need the hidden state."""

from __future__ import annotations

from itertools import product

from lsvee_contracts.truth import Truth

MAX_STEPS = 200_000


def attainable(truth: Truth) -> bool | None:
    """Whether some choice of an action for each observation earns V*; None if the search gave up.

    A policy earns V* just if it takes a best action of Q*_s wherever it goes. The search follows, level
    by level, each set of states that such a policy can reach.
    """
    problem, steps = truth.problem, 0

    def best_actions(states: frozenset[int]) -> dict[int, set[int]]:
        """By observation, those that are best in all of the `states` that show it."""
        actions: dict[int, set[int]] = {}
        for s in states:
            for x, row in zip(truth.support[s], truth.q_star[s], strict=True):
                most = max(row)
                best = {a for a, value in enumerate(row) if value == most}
                actions[x] = actions.get(x, best) & best
        return actions

    shown = [x for s in problem.reachable for x in truth.support[s]]
    if len(set(shown)) == len(shown) or all(best_actions(frozenset(problem.reachable)).values()):
        return True
    pending = [frozenset(s for s, _ in problem.start)]
    seen = set(pending)
    while pending:
        actions = best_actions(states := pending.pop())
        for choice in product(*actions.values()):
            if not problem.states[min(states)].moves:
                return True
            policy = dict(zip(actions, choice, strict=True))
            moves = [problem.states[s].moves[policy[x]] for s in states for x in truth.support[s]]
            if (steps := steps + len(moves)) > MAX_STEPS:
                return None
            if (ahead := frozenset(t for move in moves for t, _ in move)) not in seen:
                seen.add(ahead)
                pending.append(ahead)
    return False


CAVEATS = {
    False: "V* needs the hidden state, and no policy of the observations attains it.",
    None: "V* may need the hidden state; no policy of the observations was found that attains it.",
}
"""What must be said beside V*, for each answer but True."""
