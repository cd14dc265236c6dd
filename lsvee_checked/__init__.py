"""LSVEE (Krishnamurthy, Agarwal and Langford, 2016), with the paper's claims as runtime contracts.

The public surface is the names in `public.py` and those that docs/reference.md lists. The rest may change.
They are imported at their first use, so that `lsvee --help` need not wait for them.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lsvee_checked.public import *  # noqa: F403
else:

    def __getattr__(name):
        # `from lsvee_checked import files` asks here first, and then imports the submodule.
        if name.isidentifier() and not find_spec(f"{__name__}.{name}"):
            if name == "__all__":
                return __dir__()
            if name in __dir__():
                return globals().setdefault(name, getattr(import_module(f"{__name__}.public"), name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return [name for name in dir(import_module(f"{__name__}.public")) if not name.startswith("_")]
