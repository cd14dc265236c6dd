"""The tie for `tight` and `adaptive`: their runs replay in Coq, and their numbers meet their theorems."""

import random

import pytest
from pydantic import ValidationError

import lsvee_checked as lsvee
from lsvee_checked.learner.transcripts.lsvee import (
    AdaptiveNumbers,
    Transcript,
    numbers_of,
    rounded_up,
)
from lsvee_checked.verification.mutants.setups import setups
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.protocol import Shape
from lsvee_contracts.schedules.adaptive import Adaptive, step_delta
from lsvee_contracts.schedules.tight import Tight
from tools.proofs.lsvee_tie import unmet_in

LOCK = lsvee.builtin("lock", H=3, K=2, N=8)


def spread(count):
    """Shapes and accuracies, with K a square and not. In the first, rounding a margin shows."""
    draw = random.Random(0)
    yield Shape(H=1, K=2, M=1, N=4096), Q(1, 10**12), Q(1, 10)
    for _ in range(count):
        shape = Shape(
            H=draw.randint(2, 40),
            K=draw.choice([1, 2, 3, 4, 7, 100, 999]),
            M=draw.randint(1, 5),
            N=round(2 ** draw.uniform(0, 12)),
        )
        yield shape, Q(draw.randint(2, 100), 100), Q(draw.randint(1, 9), 10 ** draw.randint(1, 12))


def case(schedule, epsilon, delta, *steps, **changes):
    numbers = numbers_of(schedule, epsilon, delta).model_copy(update=changes)
    return schedule.name, schedule.shape, epsilon, delta, numbers, *steps


def steps_of(schedule, epsilon, delta, calls):
    """For each call (n, δ): a radius, and the margins at the last level and above it."""
    radii = [(share, n, schedule.probing(n, share).phi) for n, share in calls]
    margins = [
        (share, n, phi, rounded_up(schedule.eliminating(n, share, phi).margin))
        for share, n, radius in radii
        for phi in (ZERO, radius)
    ]
    budget = schedule.certificate_budget(epsilon, delta)
    return AdaptiveNumbers(
        first_size=schedule.first_size, certificate_budget=budget, radii=radii, margins=margins
    )


def test_runs_agree(coq, record):
    (fallback,) = [setup for setup in setups("adaptive") if setup.name == "fallback"]
    runs = [
        record(LOCK, schedule="tight"),
        record(lsvee.builtin("random", K=3, N=10), schedule="tight", seed=3),
        record(LOCK, schedule="adaptive"),
        record(lsvee.builtin("random", H=3, N=10), schedule="adaptive", seed=3),
        record(fallback.task, schedule="adaptive", epsilon=fallback.epsilon),
    ]
    assert [[item.status for item in items] for items in coq.replay(runs)] == [
        ["agrees", "agrees", "fits"]
    ] * 5
    assert sum(request.kind == "rollout" for request in runs[0].requests) > 1
    assert any(len({n for _, n, *_ in run.steps.margins}) > 1 for run in runs[2:4])
    assert runs[4].requests[-1].n == runs[4].numbers.n1


def test_the_numbers_meet_the_theorems_on_a_spread_of_sizes(coq):
    cases, draw = [], random.Random(1)
    for shape, epsilon, delta in spread(6):
        calls = [(32 << draw.randint(0, 50), step_delta(delta, 10 ** draw.randint(0, 6)) / 2)]
        taken = steps_of(Adaptive(shape), epsilon, delta, calls)
        cases += [case(Tight(shape), epsilon, delta), case(Adaptive(shape), epsilon, delta, taken)]
    assert unmet_in(coq, cases) == [[]] * len(cases)
    assert max(numbers.first.n_train for _, _, _, _, numbers, *_ in cases) > 2**64


def test_each_number_of_tight_fails_when_it_is_slightly_off(coq):
    schedule, epsilon, delta = Tight(Shape(H=8, K=7, M=3, N=4096)), Q(1, 20), Q(1, 100)
    right = numbers_of(schedule, epsilon, delta)
    plan, nudge = right.first, Q(1, 2**55)

    def searches(**changes):
        return dict.fromkeys(("first", "later"), plan.model_copy(update=changes))

    wrong = [
        ("n_test", searches(n_test=plan.n_test - 1)),
        ("n_train", searches(n_train=plan.n_train - 1)),
        ("margin", searches(margin=plan.margin * (1 - nudge))),
        ("margin", searches(margin=plan.margin * Q(102, 100))),
        ("epsilon_test", searches(epsilon_test=[q * (1 - nudge) for q in plan.epsilon_test])),
        ("epsilon_test", searches(epsilon_test=[q * (1 + nudge) for q in plan.epsilon_test])),
        ("later searches", {"later": plan.model_copy(update={"n_test": plan.n_test - 1})}),
        ("n1", {"n1": right.n1 - 1}),
        ("n2", {"n2": 2}),
        ("iterations", {"iterations": right.iterations - 1}),
        ("epsilon_demand", {"epsilon_demand": right.epsilon_demand + nudge}),
        ("repeats", {"repeats": True}),
    ]
    unmet = unmet_in(coq, [case(schedule, epsilon, delta, **changes) for _, changes in wrong])
    assert [names[:1] for names in unmet] == [[name] for name, _ in wrong]


def test_each_number_of_adaptive_fails_when_it_is_slightly_off(coq):
    schedule, epsilon, delta = Adaptive(Shape(H=3, K=2, M=3, N=8)), Q(1, 10), Q(1, 10)
    right = steps_of(schedule, epsilon, delta, [(32, Q(1, 80))])
    wrong = {
        "radius": {"radii": [(share, n, phi - Q(1, 10**4)) for share, n, phi in right.radii]},
        "margin": {"margins": [(*step, margin - Q(1, 2**55)) for *step, margin in right.margins[1:]]},
        "certificate_budget": {"certificate_budget": right.certificate_budget + 1},
    }
    cases = [case(schedule, epsilon, delta, right.model_copy(update=changes)) for changes in wrong.values()]
    cases.append(case(schedule, epsilon, delta, right, n2=2))
    assert unmet_in(coq, cases) == [[name] for name in (*wrong, "fallback: n2")]


@pytest.mark.parametrize(("schedule", "other"), [("tight", "adaptive"), ("adaptive", "tight")])
def test_steps_belong_to_adaptive_runs_alone(record, schedule, other):
    document = record(LOCK, schedule=schedule, epsilon="1/2").model_dump()
    with pytest.raises(ValidationError, match="`steps` must be there for an adaptive run"):
        Transcript.model_validate({**document, "schedule": other})
