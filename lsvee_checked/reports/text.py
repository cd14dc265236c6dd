"""Plain-text pieces that every report shares."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from math import ceil, floor

from lsvee_checked.core.scoreboard import Tally
from lsvee_checked.guard import is_ours
from lsvee_checked.numerals import show
from lsvee_checked.runs.algorithms import RACE
from lsvee_checked.runs.certificates import lacking
from lsvee_checked.runs.result import Result
from lsvee_contracts.attainable import CAVEATS
from lsvee_contracts.problem_text import printable as printable
from lsvee_contracts.protocol import Shape
from lsvee_contracts.units import UNCHANGED


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - most // 3 - 1]}…{text[-(most // 3) :]}"


def size(n: int, exact_below: int = 10**7) -> str:
    """A number of regressors, which may be past the range of a float."""
    if n < exact_below:
        return str(n)
    rounded = Context(3).create_decimal(n).normalize()
    return ("" if rounded == n else "≈") + f"{rounded:e}".replace("+", "")


def sizes(shape: Shape) -> str:
    return ", ".join(
        f"{name} {'=' if size(n)[0] != '≈' else '≈'} {size(n).lstrip('≈')}"
        for name, n in shape._asdict().items()
        if n
    )


def count(n: int) -> str:
    return f"{n:,}" if n < 10**7 else f"{n:,} (≈{n:.2e})" if n < 10**24 else f"≈{n:.3e}"


def value(number: Fraction) -> str:
    shown = show(number)
    return f"{shown} (≈{float(number):.6g})" if "/" in shown and abs(number) < 1e300 else shown


def share(used: float | None) -> str:
    """The share of a bound that was used."""
    if used is None:
        return ""
    percent = max(0.0, 100 * used)
    if 0 < percent < 0.01:
        return "<0.01%"
    return f"{percent:.3g}%" if percent < 999 else ">999%"


def label(tally: Tally) -> str | None:
    """One word for all the evaluations of a claim, or None if the run never reached it."""
    for word in ("violated", "excused", "unchecked"):
        if getattr(tally, word):
            return word
    return None if not tally.held else "vacuous" if tally.vacuous == tally.held else "held"


def census(result: Result) -> str:
    counts = Counter(map(label, result.claims.values()))
    words = ("violated", "excused", "unchecked", "held", "vacuous")
    return ", ".join(f"{counts[word]} {word}" for word in words if counts[word]) or "none was reached"


def hue(result: Result) -> str:
    """The verdict whose colour a run gets."""
    if result.outcome == "open":
        return "excused"
    return "unchecked" if result.outcome == "held" and not result.complete else result.outcome


def headline(result: Result) -> str:
    """The outcome, in a sentence that claims no more than was checked."""
    unchecked = len(result.unchecked)
    sentence = {
        "held": "every claim that was checked was true" if unchecked else "every claim was true in this run",
        "open": "no claim was false, but the run stopped with its bounds more than ε apart",
        "excused": "some claims were false, each after a premise or good event failed; none was violated",
        "violated": "a claim was false though its premises and good events held",
        "unchecked": "the algorithm claimed nothing of this run"
        if result.claims
        else "the contracts were off",
    }[result.outcome]
    if result.heading == "refuted":
        sentence = "the run's own episodes contradict what its bound on V* needs"
    some = "1 claim was" if unchecked == 1 else f"{unchecked} claims were"
    return f"{sentence}; {some} unchecked" if unchecked else sentence


def survival(result: Result) -> str:
    if result.survivor_count is None:
        return f"one of {size(result.shape.N)} regressors"
    left = f"{size(result.survivor_count)} of {size(result.shape.N)} regressors left"
    if result.f_star is None:
        return left
    which = "f*" if result.f_star == result.regressor else f"f* = {clip(result.f_star, 60)!r}"
    return f"{left}, {which} {'among' if result.f_star_survived else 'NOT among'} them"


def facts(result: Result) -> list[tuple[str, str]]:
    """The figures of a run, as labelled lines."""
    options = result.options
    zeta = f" ζ = {options.misspecification}," if options.misspecification else ""
    accuracy = f"ε = {options.epsilon}, δ = {options.delta},{zeta}"
    lines = [
        ("problem", f"{result.problem}: {sizes(result.shape)}"),
        (
            "algorithm" if options.algorithm.shares is None else "schedule",
            f"{options.schedule}, {accuracy} seed {options.seed}",
        ),
    ]
    if result.regressor is not None:
        lines.append(("policy", f"greedy in {clip(result.regressor, 60)!r}; {survival(result)}"))
    elif result.policy:
        lines.append(("policy", "learned from the episodes; --save-policy FILE keeps it"))
    if result.policy_value is not None and result.optimal_value is not None:
        verdict = "within ε" if result.epsilon_optimal else "NOT within ε"
        if result.class_gap is not None and not result.epsilon_optimal:
            verdict += ", but the aim was the best of the class"
        lines.append(
            ("value", f"{value(result.policy_value)} against V* = {value(result.optimal_value)}: {verdict}")
        )
    elif result.policy:
        lines.append(("value", "unknown without a model"))
    if result.certificate:
        lower, upper = result.certificate
        bound, lack = (f" and V* ≤ {_up(upper)}", "") if _has_upper(result) else ("", "; no bound on V*")
        lack = "; the bound on V* only if what you assumed is true" if _on_trust(result) else lack
        lines.append(("certificate", f"V(π) ≥ {_down(lower)}{bound}, with probability 1 − δ{lack}"))
    if result.class_upper is not None and result.class_gap is not None:
        most = f", and at most {_up(result.class_upper)}" if result.class_upper < 1 else ""
        lines.append(("class", f"its best policy is worth at most V(π) + {_up(result.class_gap)}{most}"))
    if result.units != UNCHANGED:
        lines.append(("return", f"{_in_own_units(result)}, in the environment's units"))
    if result.assumed:
        premises = (f"{name} ({_premise(name, result)})" for name in result.assumed)
        lines.append(("assumed", f"{', '.join(premises)}: your word, not checked"))
    lines.append(("episodes", count(result.episodes) + (", really stepped" if result.stepped else "")))
    titles, batches = options.algorithm.counts or {}, options.algorithm.iterations
    if calls := [f"{titles.get(name, name)} {n:,}" for name, n in result.calls.items()]:
        lines.append(("calls", ", ".join([*calls, f"{batches} {result.iterations:,}"] if batches else calls)))
    elif batches:
        lines.append((batches, f"{result.iterations:,}"))
    if near := [f"{title} {_nearness(result.claims[id])}" for title, id in result.main_claims.items()]:
        lines.append(("bound used", ", ".join(near)))
    if result.stopped:
        lines.append(("stopped", f"{result.stopped}; the policy is the first survivor's"))
    return lines


def _nearness(tally: Tally) -> str:
    """A share alone means that the claim held at every call."""
    word = label(tally)
    return share(tally.share) if word == "held" and tally.share is not None else f"({word})"


def _in_own_units(result: Result) -> str:
    forms: dict[str, tuple[str, Callable[[Fraction], str]]] = {
        "epsilon": ("ε =", _near),
        "policy_value": ("V(π) =", _near),
        "optimal_value": ("V* =", _near),
        "lower": ("V(π) ≥", _down),
        "upper": ("V* ≤", _up),
        "class_upper": ("the class's best ≤", _up),
        "class_gap": ("π is behind it by ≤", _up),
    }
    own = result.own_units
    shown = (name for name in forms if name in own and (name != "upper" or _has_upper(result)))
    return ", ".join(f"{forms[name][0]} {forms[name][1](own[name])}" for name in shown)


def _near(number: Fraction) -> str:
    return f"{Context(6).divide(number.numerator, number.denominator):f}"


def _down(bound: Fraction) -> str:
    return f"{Decimal(floor(bound * 10**4)).scaleb(-4):f}"


def _up(bound: Fraction) -> str:
    return f"{Decimal(ceil(bound * 10**4)).scaleb(-4):f}"


def _has_upper(result: Result) -> bool:
    if result.class_upper is not None and result.certificate and result.certificate[1] == 1:
        return False
    return not result.refuted and not lacking(result.options.upper_needs, result.assumptions)


def _on_trust(result: Result) -> bool:
    """Tell whether a bound on V* is shown that rests on what the caller assumed."""
    return bool(result.assumed and result.upper_rests_on and _has_upper(result))


def _premise(name: str, result: Result) -> str:
    zeta = result.options.misspecification
    if name == "realizable" and not result.options.algorithm.needs_class:
        return "Q* depends only on the observation, or on one decoder's state"
    return {
        "realizable": f"a regressor is within {zeta} of Q* everywhere" if zeta else "a regressor equals Q*",
        "deterministic": "the start and every move are certain",
        "stationary": "a state and an action have one law of moves and rewards on all levels",
    }.get(name) or f"assumption.{name} holds"


def _on_assumptions(result: Result) -> str:
    """Say what a bound on V* needs and no model showed true, and which algorithm does without."""
    ids = lacking(result.options.upper_needs, result.assumptions)
    names = [result.options.upper_needs[id] for id in ids] or result.assumed
    premises = " and that ".join(_premise(name, result) for name in names)
    if not ids:
        return (
            f"The bound on V* rests on your word that {premises}. If that is false the bound may be too, "
            "and the episodes need not show it."
        )
    if any(result.assumptions[id] == "false" for id in ids):
        return f"A bound on V* needs that {premises}, which is false here."
    flags = " ".join(f"--assume {name}" for name in names)
    return (
        f"A bound on V* needs that {premises}. Nothing checked that, so the policy may be poor. "
        f"Only if you know it, give {flags}."
    )


def caveats(result: Result) -> list[str]:
    """What the verdict does not cover, such as why Theorem 1 says nothing of this run."""
    options, lines = result.options, []
    if stop := result.no_policy_because:
        lines.append(f"{stop[0].upper()}{stop[1:]}.")
    if result.refuted:
        what = "class" if options.algorithm.needs_class else "assumptions"
        lines.append(f"The data refute the {what}, so the bound on V* is withdrawn.")
    elif result.certificate and (lacking(options.upper_needs, result.assumptions) or _on_trust(result)):
        lines.append(_on_assumptions(result) + (f" {RACE}" if result.shape.N else ""))
    elif result.policy and result.assumptions.get("assumption.realizable") == "unchecked":
        lines.append(f"Nothing checked that a regressor equals Q*, so the policy may be poor. {RACE}")
    if result.certificate and options.own_algorithm:
        lines.append("The certificate is your algorithm's own word. Nothing here proves its probability.")
    if result.guarantee_void:
        gone = f"The guarantee is gone: {', '.join(result.guarantee_void)} did not hold."
        if options.sample_scale < 1:
            gone += f" --sample-scale {float(options.sample_scale):g} shrank the samples."
        if options.force and result.guarantee_void != ("assumption.samples",):
            gone += " --force ran the problem all the same."
        lines.append(gone)
    if result.optimal_value is not None and result.attainable in CAVEATS:
        lines.append(CAVEATS[result.attainable])
    if result.rests_on_model:
        also = " and the bound on V*" if result.certificate and _has_upper(result) else ""
        lines.append(
            f"The true values{also} rest on the environment following its model: tested, not proved."
        )
    if result.gap_open:
        zeta = " Its bounds may stay about (4H + 2)ζ apart." if options.misspecification else ""
        best = "V*" if result.class_upper is None else "the best of the class"
        lines.append(
            f"The certificate did not close to ε, so the policy may not be within ε of {best}.{zeta}"
        )
    replaced = [name for name in options.replace if name not in options.algorithm.free]
    if changed := ", ".join([*replaced, *options.constants]):
        lines.append(f"This is a variant ({changed}). The guarantee is proved for the original only.")
    if result.uncalled and not result.failure:
        lines.append(f"Your {', '.join(result.uncalled)} was never called.")
    vacuous = (result.claim(id) for id, tally in result.claims.items() if label(tally) == "vacuous")
    if silent := [claim.id for claim in vacuous if not is_ours(claim.predicate.__module__)]:
        lines.append(f"{', '.join(silent)} claimed nothing of any call: it returned no check.")
    for reason in dict.fromkeys(result.claims[id].reason for id in result.unchecked):
        ids = [id for id in result.unchecked if result.claims[id].reason == reason]
        named = ", ".join(ids) if len(ids) <= 3 else f"{ids[0]}, {ids[1]} and {len(ids) - 2} more"
        lines.append(f"{named} went unchecked, {'each ' if ids[1:] else ''}because {reason}.")
    return lines
