"""Holds the truth, and checks every subroutine call against the claims.

It trusts nothing that the learner computes: good events and expected results come from the raw samples.
"""
