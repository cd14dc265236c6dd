"""Regressor classes and their subsets, whether listed or too large to list.

A *product* class has one list of *factors* for each level, and a regressor is one factor of each.
A *table* lists whole regressors; there a regressor is its own factor at every level.
"""
