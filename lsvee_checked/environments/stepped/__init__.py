"""Environments that are really stepped, through Gymnasium's interface. Importing this needs no extra."""

from lsvee_checked.environments.stepped.tables import from_gymnasium
from lsvee_checked.environments.stepped.tasks import as_gymnasium, stepped

__all__ = ["as_gymnasium", "from_gymnasium", "stepped"]
