"""How small a constant can be: a value at which the proofs go through, and one that a case breaks.

docs/sharpen.md is the manual.
"""

from lsvee_checked.verification.sharpen.bracket import Bracket, sharpen
from lsvee_checked.verification.sharpen.proved import sharpen_together

__all__ = ["Bracket", "sharpen", "sharpen_together"]
