"""Fills the templates. Whatever they print is escaped, free of control characters and of bounded length."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from lsvee_checked.reports import text
from lsvee_checked.reports.html.claims import claim_rows
from lsvee_checked.runs.result import Result
from lsvee_contracts.claims.registry import Kind

if TYPE_CHECKING:
    from jinja2 import Environment

MAX_NAME = 32
MAX_TEXT = 600


def clip(words: str, limit: int = MAX_NAME) -> str:
    """`words`, printable and with the middle left out if need be: long names often differ at the end."""
    half = limit // 2
    words = text.printable(words if len(words) <= 2 * limit else words[:limit] + words[-limit:])
    return words if len(words) <= limit else f"{words[: half - 1]}…{words[-half:]}"


def many(n: int) -> str:
    return f"{n:,}" if n < 10**7 else text.size(n)


def typeset(statement: str) -> str:
    """Raise and lower the scripts of single letters, as in V^{f*} and π_f, in escaped text."""

    def script(match: re.Match[str]) -> str:
        tag = "sup" if match[1] == "^" else "sub"
        return f"<{tag}>{match[2].strip('{}')}</{tag}>"

    return re.sub(r"(?<![A-Za-z]{2})([_^])(\{[^{}]*\}|[A-Za-z0-9α-ω]+)", script, statement)


def _finalize(value: object) -> object:
    return clip(value, MAX_TEXT) if isinstance(value, str) and not hasattr(value, "__html__") else value


@cache
def _templates() -> Environment:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        finalize=_finalize,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(clip=clip, commas="{:,}".format, many=many, share=text.share, typeset=typeset)
    templates.globals.update(text=text, Kind=Kind)
    return templates


def render(template: str, result: Result, **more: object) -> str:
    return _templates().get_template(template).render(result=result, rows=claim_rows(result), **more)
