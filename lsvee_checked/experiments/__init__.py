"""Many runs: audits of the probabilities, and sweeps of the parameters."""
