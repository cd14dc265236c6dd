"""Many runs: audits of the probabilities, and sweeps of the parameters."""

from lsvee_checked.experiments.auditing import Audit, audit
from lsvee_checked.experiments.journal import load_results
from lsvee_checked.experiments.records import Record
from lsvee_checked.experiments.sweeping import Sweep, sweep

__all__ = ["Audit", "Record", "Sweep", "audit", "load_results", "sweep"]
