"""Each harness again, under the same contract, with one bug that CrossHair must find."""
# crosshair: per_condition_timeout=120 per_path_timeout=120
