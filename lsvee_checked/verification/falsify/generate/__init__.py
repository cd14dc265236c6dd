"""From named choices to cases that sit on the edge of the premises and of the thresholds."""
