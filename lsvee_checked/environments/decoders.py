"""The latent states of a finite problem, in which each observation is its own."""

from __future__ import annotations

from collections import Counter

from lsvee_contracts.episodes import Decoders
from lsvee_contracts.exact import ONE, ZERO
from lsvee_contracts.model import Problem

OWN = ("observation",)
"""The name of the one decoder that leaves each observation as it is."""


def labelled_observations(problem: Problem) -> dict[int, str]:
    """If all names begin with their level, as "3:5" does, give what follows it."""
    names = {x: problem.observations[x].partition(":") for x in problem.levels}
    labelled = all(names[x][:2] == (str(h + 1), ":") for x, h in problem.levels.items())
    return {x: name for x, (_, _, name) in names.items() if labelled}


def own_states(problem: Problem) -> Decoders:
    """Name each observation's state, without its level."""
    names = labelled_observations(problem) or {x: problem.observations[x] for x in problem.levels}
    ended = _ended(problem, {x for x, name in names.items() if name == "over"})
    states = {x: (name,) for x, name in names.items() if x not in ended}
    widths = Counter(problem.levels[x] for x in states)
    return Decoders(OWN, max(widths.values(), default=1), states.get)


def _ended(problem: Problem, named: set[int]) -> set[int]:
    """Return the observations that are `named` as the end, if nothing follows them but the shift."""
    shift = ((problem.units.convert(ZERO), ONE),)
    for state in problem.states:
        for e in state.emissions:
            if e.observation in named:
                ahead = (problem.states[t].emissions for move in state.moves for t, _ in move)
                if set(e.rewards) != {shift} or any(o.observation not in named for es in ahead for o in es):
                    return set()
    return named
