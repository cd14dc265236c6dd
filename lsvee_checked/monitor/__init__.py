"""Holds the truth, and judges each call by the contract above its subroutine.

It shares no arithmetic and no mutable object with the learner, and has its own copy of every formula.
"""
