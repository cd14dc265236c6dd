"""CrossHair harnesses: the learner's kernels and the claims' predicates, on symbolic integers.

An argument is a rational times a denominator that all arguments share (its square, for losses).
The claims are homogeneous, so a statement about all integers is one about all rationals.
"""
# crosshair: per_condition_timeout=120 per_path_timeout=120
