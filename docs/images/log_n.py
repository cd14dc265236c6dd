"""Makes log-n.png: episodes against log N at H = 30, from N = 10 to 1e60. Needs the extra `plots`."""

from dataclasses import replace
from pathlib import Path

import lsvee_checked as lsvee
from lsvee_checked.experiments import sweep
from lsvee_checked.reports.experiments import say_sweep
from lsvee_contracts.classes.product import Product

H = 30


def growing_class(N, seed):
    """One random problem for each seed. Only the class grows: by up to 99 decoy factors a level."""
    problem = lsvee.with_decoys(
        lsvee.builtin("random", H=H, K=2, M=2, N=1, seed=seed), 99, seed, product=True
    )
    widths, digits = [1] * H, len(str(N)) - 1
    for prime in [5] * digits + [2] * digits:  # as evenly as a product of N allows
        widths[widths.index(min(widths))] *= prime
    factors = tuple(names[-width:] for names, width in zip(problem.regressors.factors, widths, strict=True))
    table = tuple(rows[-widths[problem.levels[x]] :] for x, rows in enumerate(problem.table))
    return replace(problem, name=f"Random problems with H = {H}", regressors=Product(factors), table=table)


if __name__ == "__main__":
    sizes = [10, *(10**digits for digits in range(10, 61, 10))]
    result = sweep(growing_class, {"N": sizes, "schedule": ["paper", "tight"]}, runs=3)
    say_sweep(result)
    result.save_plot(Path(__file__).with_name("log-n.png"))
