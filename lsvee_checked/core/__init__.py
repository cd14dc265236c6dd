"""Enforces the contracts of any algorithm, and knows none.

A learner gets a `Run`, which gives it no truth. The `Monitor` makes a `Call` for each call under contract,
has the `Judge` evaluate the claims on it, and tells its listeners.
"""
