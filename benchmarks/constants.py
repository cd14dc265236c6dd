"""Episodes at the printed constants, and at those that `lsvee sharpen --together` proves."""

from statistics import median

import lsvee_checked as lsvee
from lsvee_checked.learner.context import schedule_for
from lsvee_checked.runs.options import Options
from lsvee_checked.verification.sharpen import sharpen_together

PROBLEMS = [
    ("random", {"H": 3, "K": 2, "M": 3, "N": 32}),
    ("random", {"H": 10, "K": 4, "M": 3, "N": 256}),
    ("lock", {"H": 4, "K": 3, "N": 32}),
]
SEEDS = range(5)


def episodes(problems, constants):
    """The worst-case bound, and the median of runs in which every claim must hold."""
    options = Options.read({"constants": constants})
    bound = schedule_for(options.schedule, problems[0].shape, options).episode_bound(
        options.epsilon, options.delta
    )
    return bound, median(lsvee.run(p, constants=constants, strict=True).episodes for p in problems)


if __name__ == "__main__":
    proved = sharpen_together()
    print("| problem | episodes | printed | proved together | ratio |\n|---|---|---|---|---|")
    for name, sizes in PROBLEMS:
        problems = [lsvee.builtin(name, **sizes, seed=seed) for seed in SEEDS]
        label = f"{name}:{','.join(f'{k}={v}' for k, v in sizes.items())}"
        for what, a, b in zip(
            ("bound", "median"), episodes(problems, {}), episodes(problems, proved), strict=True
        ):
            print(f"| `{label}` | {what} | {a:.1e} | {b:.1e} | {a / b:.0f} |".replace("e+", "e"), flush=True)
