"""What one of LSVEE's schedules asks for, worked out without running, and what its symbols mean."""

from __future__ import annotations

from lsvee_checked.core.algorithm import Figure
from lsvee_checked.learner.context import schedule_for
from lsvee_checked.numerals import show
from lsvee_checked.settings import Settings
from lsvee_contracts.claims.tight import bellman_bound
from lsvee_contracts.protocol import Shape
from lsvee_contracts.schedules.tight import Tight


def budget(name: str, shape: Shape, settings: Settings) -> dict[str, Figure]:
    """List the sample sizes and the bounds on episodes. The upper bounds hold on the good events."""
    schedule, epsilon, delta = schedule_for(name, shape, settings), settings.epsilon, settings.delta
    episodes = {
        "least_episodes": Figure("episodes, at least", schedule.least_episodes(epsilon, delta)),
        "most_episodes": Figure("episodes, at most", schedule.most_episodes(epsilon, delta)),
    }
    if not schedule.sample_sizes(epsilon, delta):
        return episodes
    first, exploring = schedule.search(epsilon, delta / 2), schedule.exploring(epsilon, delta / 2)
    later, figures = schedule.search(epsilon, exploring.search_delta), {"phi": Figure("φ", first.phi)}
    if shape.H > 1:
        figures["epsilon_test"] = Figure(
            "ε_test at the root's children", first.testing[shape.H - 1].epsilon_test
        )
    return {
        **figures,
        "margin": Figure("elimination margin", first.training[1].margin),
        "n_train": Figure("n_train, first DFS-LEARN", first.training[1].n),
        "n_test": Figure("n_test, first DFS-LEARN", first.testing[1].n),
        "n1": Figure("n₁", exploring.n1),
        "n2": Figure("n₂", exploring.n2),
        "later_n_train": Figure("n_train, later calls", later.training[1].n),
        "later_n_test": Figure("n_test, later calls", later.testing[1].n),
        "max_iterations": Figure("iterations, at most", exploring.max_iterations),
        **episodes,
    }


def symbol_values(name: str, shape: Shape, settings: Settings) -> dict[str, str]:
    schedule, H, half = schedule_for(name, shape, settings), shape.H, settings.delta / 2
    values = {"η": f"{H} at the start, down to 1"}
    if not (sizes := schedule.sample_sizes(settings.epsilon, settings.delta)):
        return values | dict.fromkeys(("φ", "n_train", "n_test", "margin", "radius"), "varies by call")
    search = schedule.search(settings.epsilon, half)
    values |= {"φ": show(search.phi, 4), "τ₁": f"{show(search.training[H].tau1, 4)} at the start"}
    values["margin"] = f"{show(search.training[H].margin, 4)} at first"
    if H > 1:
        values["ε_test"] = f"{show(search.testing[H - 1].epsilon_test, 4)} at level 2"
    values |= {n: f"{show(sizes[n], 4)} at first" for n in ("n_train", "n_test")}
    values |= {"n₁": show(sizes["n1"], 4), "n₂": show(sizes["n2"], 4)}
    if isinstance(schedule, Tight):
        values["b"] = show(bellman_bound(search.phi, schedule.sqrt_k), 4)
        values["B_η"] = f"{show(schedule.accessed_bias(H, search.phi), 4)} at the start"
        values |= {"I": f"{schedule.unsettled:,}", "J": show(schedule.attempts(settings.epsilon, half), 4)}
    return values


SYMBOLS = {
    "TD-ELIM": "Trains at one path: it samples transitions there, and eliminates regressors.",
    "CONSENSUS": "Estimates each survivor's V^f at a path, and answers whether they agree.",
    "DFS-LEARN": "Goes down wherever CONSENSUS disagrees, and trains on its way back.",
    "EXPLORE-ON-DEMAND": "Tests a survivor's policy, and trains along its paths if it fails.",
    "p": "A path: the actions taken from the start. p∘a is p and then the action a.",
    "r": "A reward.",
    "g": "A second regressor, to compare with f.",
    "V^{f*}(p, π_f)": "What is earned from p by taking π_f's action there, and acting optimally afterwards.",
    "V̂": "An estimate from a sample. V̂* is that of V*, and V̂(π_f) is the mean return of a policy's rollouts.",
    "η": "How many actions are left after a path.",
    "φ": "The accuracy to which values are estimated.",
    "τ₁": "How far the survivors' predictions may differ at the children of a path that TD-ELIM trains.",
    "ε_test": "CONSENSUS returns true if its estimates are this close together. It grows with η.",
    "n_train": "Episodes in one call of TD-ELIM.",
    "n_test": "Episodes in one call of CONSENSUS.",
    "n": "Episodes in the sample of the call in question.",
    "n₁": "Episodes in one test of a policy.",
    "n₂": "How many paths of a policy that fails its test are trained.",
    "R̃": "A regressor's risk on TD-ELIM's sample: the mean of (f(x, a) − r − V̂^f(p∘a))².",
    "margin": "How far above the least R̃ a regressor may be and survive.",
    "Y": "f's squared error on one transition, less that of f*. Ȳ is its mean over the sample.",
    "Δ_f": "f's error at one observation and action: f(x, a) − V̂^f(p∘a) − E[r | x, a].",
    "L": "In a bound, the logarithm in the margin, of a multiple of N/δ. As a set, the learned states.",
    "q": "The chance that the policy under test visits a state that is not yet learned, or not yet settled.",
    "T": "A number of calls of TD-ELIM.",
    "b": "A state is settled once every survivor's Bellman error there is at most this in size.",
    "B_η": "How far the survivors' predictions may differ at a path with η actions left.",
    "I": "How many states can be unsettled once the start is trained.",
    "J": "How many failed policy tests it may take to settle every state.",
    "radius": "How far from the truth an estimate may be, by its sample's size and its share of δ.",
}
