"""Where the paper's appendix is wrong: each failure computed as printed, and then with its repair."""

from lsvee_checked.verification.errata.catalogue import CATALOGUE
from lsvee_checked.verification.errata.erratum import check_erratum

__all__ = ["CATALOGUE", "check_erratum"]
