"""Symbolic real numbers, and the explorer that runs code on them. `prove` and `symbolic` share both."""
