"""Running Coq's programs."""

from __future__ import annotations

import re
import shutil
import subprocess
import warnings
from pathlib import Path

from lsvee_checked.errors import BudgetError, LsveeError, Notice, UsageError

VERSION = "8.16"
INSTALL = "on Debian 12, `apt-get install --no-install-recommends coq make`"


class Rejected(LsveeError):
    """Coq does not accept a file, or a proof rests on more than it may."""

    exit_code = 2  # 1 would say that a replay differs


def call(program: str, *arguments: str | Path, folder: Path, timeout: float | None = None) -> str:
    """Run a program, and return what it printed on either stream."""
    if shutil.which(program) is None:
        raise UsageError(f"this needs Coq {VERSION}, and `{program}` is not on the PATH; {INSTALL}")
    done = subprocess.run(
        [program, *arguments],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=timeout,
    )
    if done.returncode < 0 or (done.returncode and re.search("Stack overflow|Out of memory", done.stdout)):
        raise BudgetError(f"{program} ran out of memory or stack, or was killed, and gave no answer")
    if done.returncode:
        raise Rejected(f"{program} failed:\n{done.stdout[-3000:].strip()}")
    return done.stdout


def check_version() -> None:
    """Give notice of a Coq that the library is not tested with."""
    found = call("coqc", "--print-version", folder=Path()).partition(" ")[0]
    if not found.startswith(f"{VERSION}."):
        text = f"this is Coq {found}, and only {VERSION} is supported. If Coq fails below, install {VERSION}"
        warnings.warn(text, Notice, stacklevel=2)
