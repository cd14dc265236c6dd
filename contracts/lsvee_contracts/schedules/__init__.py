"""Schedules: the accuracies, thresholds, sample sizes and δ splits that the algorithm runs with."""
