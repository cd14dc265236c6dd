"""Every path through one call of a subroutine and a claim about it, at fixed sizes.

CrossHair has no roots, logarithms or exact quotients, so these numbers are polynomials that go to z3.
"""
