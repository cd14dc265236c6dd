"""A strategy that tries to make `betting` fail on long-shot.json, as often as δ = 0.9 lets it."""

from lsvee_checked.learner.betting import Bets, Plan

TRUE, CHANCE = 1, 0.19


def gambler(position):
    """Stake everything against Q* on one episode. If that wins, Q* is gone, and only "gloomy" is left."""
    F = position.F
    if not position.steps:
        return Plan(TRUE, 1, bets={0: Bets([(0, 0, 0), (256, 0, 0)])})
    on_start = [(position.steps[0].values[0, f].max() + 0.02, 1) for f in F.nodes(0)]
    return Plan(max(F), 200, on_start=on_start, on_return=(CHANCE - 0.05, 0.3))
