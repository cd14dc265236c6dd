"""The flags that `run`, `step`, `audit` and `sweep` share. A new option of a run is one more field here."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from lsvee_checked.cli import options
from lsvee_checked.runs.recipes import Recipe, recipe_of
from lsvee_checked.runs.user_code import load_function
from lsvee_checked.settings import MAX_CALLS


@dataclass(frozen=True)
class RunFlags:
    """Each field is a flag. The last three belong to the problem, and the others are keywords of `run`."""

    epsilon: options.Epsilon = "0.1"
    own_epsilon: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="ε in the environment's own units of reward.")
    ] = None
    delta: options.Delta = "0.1"
    seed: options.Seed = 0
    schedule: options.ScheduleName = "paper"
    algorithm: options.AlgorithmName = None
    sample_scale: Annotated[
        str, typer.Option(metavar="NUMBER", help="Shrink every sample by this factor. Voids the guarantee.")
    ] = "1"
    misspecification: options.Misspecification = "0"
    assume: Annotated[
        list[str] | None,
        typer.Option(
            metavar="realizable|deterministic|stationary",
            help="Vouch for this where no model can decide it. A bound on V* needs it. May be repeated.",
        ),
    ] = None
    force: Annotated[
        bool, typer.Option("--force", help="Run a problem that breaks an assumption. Voids the guarantee.")
    ] = False
    replace: options.Replace = None
    constant: options.Constant = None
    theorems_only: options.TheoremsOnly = False
    conjecture: options.Conjectures = None
    waive: options.Waive = None
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit 1 also if a claim is excused or unchecked.")
    ] = False
    max_episodes: Annotated[
        int | None,
        typer.Option(
            help="Stop with exit code 4 rather than use more. Stepped and betting runs default to 10^7."
        ),
    ] = None
    max_calls: Annotated[
        int, typer.Option(help="Stop with exit code 4 rather than call TD-ELIM more often.")
    ] = MAX_CALLS
    horizon: options.Horizon = None
    discount: options.Discount = None
    stepped: Annotated[
        bool, typer.Option("--stepped", help="Really step through every episode, and do not draw counts.")
    ] = False

    def recipe(self, problem: str) -> Recipe:
        return recipe_of(problem, self.stepped, self.horizon, self.discount)

    def keywords(self, *without: str) -> dict[str, Any]:
        """The keywords of `run`, but for those named. This loads the user's code."""
        left_out = ("horizon", "discount", "stepped", *without)
        given = {name: value for name, value in vars(self).items() if name not in left_out}
        given["replace"] = options.replacements(given["replace"])
        given["constants"] = options.assignments("--constant", given.pop("constant"))
        given["conjectures"] = [load_function(name) for name in given.pop("conjecture") or ()]
        return given


def with_run_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `RunFlags` in place of the command's parameter `flags`.

    A parameter of the command's own takes the place of the field of that name.
    """
    own = inspect.signature(command, eval_str=True).parameters
    fields = inspect.signature(RunFlags, eval_str=True).parameters
    shared = {name: field for name, field in fields.items() if name not in own}
    parameters = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name in own
        for parameter in (shared.values() if name == "flags" else [own[name]])
    ]

    @functools.wraps(command)
    def gathered(**given: Any) -> None:
        flags = RunFlags(**{name: given.pop(name) for name in shared})
        command(flags=flags, **given)

    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathered
