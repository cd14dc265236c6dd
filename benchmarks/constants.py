"""Episodes at the printed constants, and at those that `lsvee sharpen --together` proves."""

from statistics import median

import lsvee_checked as lsvee
from lsvee_checked.runs.options import Options
from lsvee_checked.verification.sharpen import sharpen_together

PROBLEMS = "lock", "random", "needle"
SEEDS = range(5)

if __name__ == "__main__":
    proved = sharpen_together()
    print("| problem | | printed | proved together | ratio |\n|---|---|---|---|---|")
    for name in PROBLEMS:
        problem, rows = lsvee.builtin(name), {"bound": [], "median": []}
        for constants in {}, proved:
            options = Options.read({"constants": constants})
            runs = [lsvee.run(problem, constants=constants, seed=seed, strict=True) for seed in SEEDS]
            rows["bound"].append(
                options.schedule_for(problem.shape).episode_bound(options.epsilon, options.delta)
            )
            rows["median"].append(median(run.episodes for run in runs))
        for what, (before, after) in rows.items():
            print(f"| `{name}` | {what} | {before:.2e} | {after:.2e} | {before / after:.0f} |", flush=True)
