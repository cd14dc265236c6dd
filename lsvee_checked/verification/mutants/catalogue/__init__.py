"""The planted bugs, one file for each subroutine or schedule."""

from importlib import import_module

_FILES = (
    "lsvee dfs_learn consensus td_elim explore_on_demand shared tight adaptive betting olive race backups"
)

CATALOGUE = tuple(m for name in _FILES.split() for m in import_module(f"{__name__}.{name}").mutants)
