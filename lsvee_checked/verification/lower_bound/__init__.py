"""Appendix A by exact computation at small sizes: Theorem 2, and the family behind Propositions 1 and 2."""
