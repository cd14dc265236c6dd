"""One named predicate for each claim. Runs, Hypothesis, CrossHair and the solvers all call these.

The predicates are generic in their numbers and all but a few avoid division, so they accept rationals,
integers over a common denominator, and solver terms alike. Irrational inputs arrive as arguments:
`sqrt_k` is √K, and `rate` is the call's logarithm over its sample size.
"""
