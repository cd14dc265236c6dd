from __future__ import annotations

from lsvee_checked.cli import options
from lsvee_checked.cli.output import FORMAT, print_json
from lsvee_checked.environments.task import counted
from lsvee_checked.numerals import as_fraction
from lsvee_checked.reports import text
from lsvee_checked.reports.terminal import say, say_facts
from lsvee_checked.runs.checking import assumptions_of, context_for, require
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.recipes import recipe_of
from lsvee_contracts.attainable import CAVEATS, attainable
from lsvee_contracts.truth import Truth
from lsvee_contracts.units import UNCHANGED


def command(
    problem: options.ProblemName,
    horizon: options.Horizon = None,
    discount: options.Discount = None,
    schedule: options.ScheduleName = "paper",
    algorithm: options.AlgorithmName = None,
    misspecification: options.Misspecification = "0",
    as_json: options.Json = False,
) -> None:
    """Check that a problem is well formed and meets the assumptions of a schedule."""
    chosen = Options.read(
        {"schedule": schedule, "algorithm": algorithm, "misspecification": misspecification}
    )
    model = recipe_of(problem, horizon=horizon, discount=discount).problem()
    truth = Truth(model)
    judged = assumptions_of(chosen, context_for(counted(model), chosen, truth))
    checks = {claim.id: check for claim, check in judged.items() if check is not None}
    attained = attainable(truth)
    f_star = None if truth.f_star is None else model.regressors[truth.f_star]
    if as_json:
        print_json(
            {
                "format": FORMAT,
                "problem": model.name,
                "shape": model.shape._asdict(),
                "optimal_value": str(truth.optimal_value),
                "optimal_return": str(truth.optimal_return),
                "attainable": attained,
                "f_star": f_star,
                "results": [
                    {"id": id, "ok": check.holds, "witness": None if check.holds else check.witness}
                    for id, check in checks.items()
                ],
            }
        )
    else:
        if warning := CAVEATS.get(attained):
            say(warning, "yellow")
        facts = [
            ("problem", f"{model.name}: {text.sizes(model.shape)}, {len(model.observations)} observations"),
            ("V*", text.value(as_fraction(truth.optimal_value))),
        ]
        if model.units != UNCHANGED:
            facts += [
                ("return", f"{text.value(as_fraction(truth.optimal_return))}, in the environment's units")
            ]
        facts += [("f*", "none" if f_star is None else repr(f_star))]
        say_facts(facts + [(id, "held" if check.holds else "false") for id, check in checks.items()])
    require(judged)
