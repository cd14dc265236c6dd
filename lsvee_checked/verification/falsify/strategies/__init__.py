"""Hypothesis strategies for problems, and for calls on the edge of their premises.

Every integer drawn here is below 100 in size. Hypothesis mixes in larger ones from whatever source
files are loaded, which would make a seed's examples depend on the program around them.
"""

from lsvee_checked.verification.falsify.strategies.calls import cases
from lsvee_checked.verification.falsify.strategies.models import problems

__all__ = ["cases", "problems"]
