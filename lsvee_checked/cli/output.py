"""How commands print JSON, and how the verification commands report their items."""

from __future__ import annotations

import json
from collections.abc import Iterable

import typer
from rich.text import Text

from lsvee_checked.cli.process import print_result
from lsvee_checked.errors import BudgetError
from lsvee_checked.reports.terminal import progress, say, say_table
from lsvee_checked.verification.items import Item

FORMAT = 1


def print_json(value: object) -> None:
    print_result(json.dumps(value, indent=1))


def report_items(items: Iterable[Item], total: int, as_json: bool, footer: str = "") -> list[Item]:
    """Show progress while `items` are made, and print them. Exit with 1 if one failed, 4 if one ran out."""
    done: list[Item] = []
    with progress(total) as meter:
        for item in items:
            done.append(item)
            meter.update(item.id, len(done))
    wrong = [item for item in done if not item.ok]
    if as_json:
        print_json({"format": FORMAT, "results": [item.to_dict() for item in done]})
    else:
        rows: list[list[str | Text]] = [
            [
                item.id,
                Text(item.status, "green" if item.ok else "bold red"),
                item.detail if item.ok else "see below",
            ]
            for item in done
        ]
        say_table(["id", "result", "detail"], rows, left=3)
        for item in wrong:
            say(f"\n{item.id}: {item.status}\n{item.detail}")
        if not wrong:
            say(f"\nAll {len(done)} passed. {footer}".rstrip() if len(done) > 1 else f"\n{footer}".rstrip())
        elif len(done) > 1:
            say(f"\n{len(wrong)} of {len(done)} did not pass. {footer}".rstrip())
    if wrong:
        raise typer.Exit(BudgetError.exit_code if all(item.out_of_budget for item in wrong) else 1)
    return done
