"""The monitor's side of `betting`. It settles every bet again, from the raw episodes, with its own code."""
