"""CrossHair harnesses: the learner's kernels and the claims' predicates, on symbolic numbers.

An int argument is a rational times a denominator that all arguments share. Those claims are homogeneous, so
a statement about all integers is one about all rationals.
"""
# crosshair: per_condition_timeout=120 per_path_timeout=120
