from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import print_json
from lsvee_checked.errors import UsageError
from lsvee_checked.reports.terminal import say
from lsvee_checked.runs.user_code import load_function

if TYPE_CHECKING:
    from lsvee_checked.verification.sharpen import Bracket

_MOVED = {
    "inductive_slope": "the 20 of the inductive claim's 20η√K·φ",
    "least_escape": "the 1/8 of Lemma 9's q > ε/8",
}


def command(
    name: Annotated[
        str | None,
        typer.Argument(metavar="CONSTANT", help="One of the paper's, or a number in your file."),
    ] = None,
    together: Annotated[
        bool, typer.Option("--together", help="Lower all of the paper's constants, proved at once.")
    ] = False,
    conjecture: Annotated[
        str | None, typer.Option(metavar="FILE.py:NAME", help="Your claim, whose file sets CONSTANT.")
    ] = None,
    replace: options.Replace = None,
    constant: options.Constant = None,
    algorithm: options.AlgorithmName = None,
    examples: Annotated[int, typer.Option(help="How many to try at each value.")] = 300,
    seed: options.Seed = 0,
    save_to: options.SaveTo = Path("counterexamples"),
    as_json: options.Json = False,
) -> None:
    """Find how small a constant can be: a value that is proved, and one that a counterexample breaks."""
    from lsvee_checked.verification.sharpen import sharpen, sharpen_together
    from lsvee_checked.verification.sharpen.bracket import FORMAT

    if together == (name is not None) or (together and (conjecture or replace or constant or algorithm)):
        raise UsageError("name one constant, such as margin_phi, or give --together alone")
    if name is None:
        values = {name: str(value) for name, value in sharpen_together().items()}
        if as_json:
            print_json({"format": FORMAT, "proved": values})
        else:
            say("Every step is proved for all sizes with all of these at once:")
            say(" ".join(f"--constant {name}={value}" for name, value in values.items()))
        return
    bracket = sharpen(
        name,
        conjecture=load_function(conjecture) if conjecture else None,
        replace=options.replacements(replace),
        constants=options.assignments("--constant", constant),
        algorithm=algorithm,
        examples=examples,
        seed=seed,
        save_to=save_to,
    )
    if as_json:
        print_json(bracket.to_dict())
    else:
        say("\n".join(_lines(bracket)))


def _lines(bracket: Bracket) -> list[str]:
    def shown(value: object) -> str:
        return f"{value}" + (f" ≈ {float(value):.4g}" if "/" in str(value) else "")  # type: ignore[arg-type]

    lines = [f"{bracket.constant} is written as {shown(bracket.printed)}."]
    if bracket.proved is None:
        lines += ["proved:     no value; the steps of `lsvee prove` are about the paper's constants"]
    else:
        fails = f"; just below, {', '.join(bracket.limited_by)} fails" if bracket.limited_by else ""
        lines += [f"proved:     {shown(bracket.proved)}, for all sizes{fails}"]
        lines += [f"            with {value} for {_MOVED[name]}" for name, value in bracket.moved.items()]
    if bracket.none_found is not None:
        lines += [f"none found: {shown(bracket.none_found)}, which is not a proof"]
    if bracket.broken is None:
        return [*lines, "broken:     no value was found at which a claim fails on its good events"]
    broken = f"broken:     {shown(bracket.broken)}, where {bracket.claim} fails"
    if bracket.proved is not None:
        broken += "\n            on this proof's good events; another proof may still give the theorem there"
    return [*lines, broken, "", f"{bracket.detail}", f"Found by: {bracket.tool}", f"Replay: {bracket.replay}"]
