import pkgutil
import subprocess
import sys

import pytest

from lsvee_checked.cli import commands


def printed(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout


def test_help_lists_every_command_and_imports_none():
    out = printed(
        "import atexit, sys; from lsvee_checked.cli import main\n"
        "atexit.register(lambda: print({'numpy', 'rich', 'gmpy2', 'pydantic'} & set(sys.modules)))\n"
        "main(['--help'])"
    )
    assert out.endswith("\nset()\n")
    for module in pkgutil.iter_modules(commands.__path__):
        assert f"\n  {module.name.replace('_', '-')} " in out


def test_a_mistyped_command_is_refused(cli):
    done = cli("falsfy")
    assert (done.code, "Did you mean 'falsify'" in done.err) == (2, True)


def test_the_public_names_are_there_at_first_use():
    assert (
        printed("from lsvee_checked import *; print(run.__name__, Result._repr_html_ is None)")
        == "run False\n"
    )
    import lsvee_checked

    assert "conjecture" in dir(lsvee_checked)
    with pytest.raises(AttributeError, match="no attribute 'rnu'"):
        lsvee_checked.rnu  # noqa: B018
